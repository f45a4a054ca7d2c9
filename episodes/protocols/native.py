"""An episode in SQLArena's own fields. `referee.rules.observation` decides what they show."""

from collections.abc import Mapping
from typing import Any

from typing_extensions import TypedDict

from episodes.models import Episode
from episodes.play import EpisodeView
from referee.rules.episode import Progress, paid_rewards
from referee.rules.observation import Observation, State, observe, visible_reward, visible_state


class Metadata(TypedDict):
    episode_id: str
    suite: str
    suite_version: int
    task_id: str
    sample: int
    verdict: str | None
    solved: bool | None
    best_reward: float | None


class Reply(TypedDict):
    episode_id: str
    observation: Mapping[str, Any]
    reward: float | None
    done: bool
    metadata: Metadata


class Grade(TypedDict):
    episode_id: str | None
    reward: float
    verdict: str
    solved: bool
    official: bool | None
    feedback: str


def reply(view: EpisodeView) -> tuple[Reply, Observation]:
    """The reply to a reset or a step, and the observation in it."""
    episode, report = view.episode, view.report
    episode_id, rules = public_id(episode), episode.rules
    progress = Progress.of(rules, view.history)
    seen = observe(episode.snapshot.slug, episode.task, rules, progress, report)
    return {
        "episode_id": episode_id,
        "observation": seen,
        "reward": visible_reward(rules, view.history, report),
        "done": progress.done,
        "metadata": {
            "episode_id": episode_id,
            "suite": seen["suite"],
            "suite_version": episode.snapshot.version.number,
            "task_id": seen["task_id"],
            "sample": episode.sample,
            "verdict": seen["verdict"],
            "solved": seen["solved"],
            "best_reward": None if rules.held_out else progress.best_reward,
        },
    }, seen


def state(view: EpisodeView) -> State:
    episode = view.episode
    return visible_state(
        public_id(episode), episode.snapshot.slug, episode.task.slug, episode.rules, view.history
    )


def rewards(view: EpisodeView) -> list[float]:
    rules = view.episode.rules
    return [] if rules.held_out else paid_rewards(rules, view.history)


def grade(view: EpisodeView, stored: bool) -> Grade:
    step = view.step
    assert step is not None
    return {
        "episode_id": public_id(view.episode) if stored else None,
        "reward": step.reward,
        "verdict": step.verdict,
        "solved": step.verdict == "correct",
        "official": step.official,
        "feedback": step.details.feedback,
    }


def public_id(episode: Episode) -> str:
    return episode.name if episode.name_key else str(episode.id)
