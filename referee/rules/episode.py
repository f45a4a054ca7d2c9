"""What a step does to an episode.

An episode is one task and the steps played on it. A step is an *attempt*, which is graded and
rewarded, or an *exploration*, which only shows a result. Each kind has its own budget. The
episode is done when an attempt is correct or the attempts run out, and its return is its best
attempt's reward, never the sum, so stalling does not pay.

Everything here is a pure function of the rules and the history. To play a step:

    check_open(rules, history, explore=False)
    [graded] = sandbox.grade([query])
    turn = advance(rules, history, graded)
    history.append(PastStep(turn.verdict, turn.reward, turn.base_reward))
"""

from collections.abc import Sequence
from typing import Literal, Self

from msgspec import Struct

from referee.rules.feedback import feedback
from referee.rules.rubrics import RUBRICS
from referee.types import Graded, Verdict

Rewards = Literal["step", "gain"]
"""What a reply's reward is: the step's own, or what it adds to the best so far."""


class Refused(Exception):
    """The episode cannot take this step. Nothing is spent."""


class CannotExplore(Refused):
    """The episode has no exploration left, but still takes an attempt."""


class Rules(Struct, frozen=True):
    rubric: str
    max_attempts: int
    max_explorations: int = 10
    blind: bool = False
    hints: bool = True
    held_out: bool = False
    rewards: Rewards | None = None
    """What the player asked for. None is the rubric's default."""
    dialect: str = "sqlite"

    @property
    def pays_gain(self) -> bool:
        return self.rewards == "gain" if self.rewards else RUBRICS[self.rubric].pays_gain

    def is_feedback(self, refusal: Refused) -> bool:
        """Whether a refusal is sent as an ordinary reply, which earns 0, and not as an error.

        The trainers that sum rewards also end a rollout at its first error. Only a player that
        asks for `gain` is spared it: any other might explore for ever.
        """
        return self.rewards == "gain" and isinstance(refusal, CannotExplore)


class PastStep(Struct, frozen=True):
    """A past step. `verdict` is None if it explored; `base_reward` is before any modifier."""

    verdict: Verdict | None
    reward: float
    base_reward: float


class Turn(Struct, frozen=True):
    """What a step earned."""

    verdict: Verdict | None
    reward: float
    base_reward: float
    breakdown: dict[str, float]
    feedback: str
    done: bool


class Progress(Struct, frozen=True):
    step_count: int
    attempts: int
    explorations: int
    attempts_remaining: int
    explorations_remaining: int
    accumulated_reward: float
    best_reward: float
    solved: bool
    done: bool

    @classmethod
    def of(cls, rules: Rules, history: Sequence[PastStep]) -> Self:
        if not history:  # Most calls: every reset, and twice for a first step.
            return cls(0, 0, 0, rules.max_attempts, rules.max_explorations, 0.0, 0.0, False, False)
        rewards = [step.reward for step in history if step.verdict is not None]
        explorations = len(history) - len(rewards)
        solved = Verdict.CORRECT in [step.verdict for step in history]
        best = max(rewards, default=0.0)
        return cls(
            step_count=len(history),
            attempts=len(rewards),
            explorations=explorations,
            attempts_remaining=max(0, rules.max_attempts - len(rewards)),
            explorations_remaining=max(0, rules.max_explorations - explorations),
            accumulated_reward=best if rules.pays_gain else round(sum(rewards, 0.0), 6),
            best_reward=best,
            solved=solved,
            done=solved or len(rewards) >= rules.max_attempts,
        )


def paid_rewards(rules: Rules, history: Sequence[PastStep]) -> list[float]:
    """Each step's reward as its reply gives it.

    Attempts that earn 0.3, 0.1 and 1 are paid 0.3, 0 and 0.7 under `gain`, which sum to the
    episode's return.
    """
    if not rules.pays_gain:
        return [step.reward for step in history]
    paid, best = [], None
    for step in history:
        if step.verdict is None or (best is not None and step.reward <= best):
            paid.append(0.0)
        else:
            paid.append(round(step.reward - (best or 0.0), 6))
            best = step.reward
    return paid


def check_open(rules: Rules, history: Sequence[PastStep], *, explore: bool) -> None:
    """Raise `Refused` unless the episode can take a step of this kind."""
    _check(rules, Progress.of(rules, history), explore)


def advance(rules: Rules, history: Sequence[PastStep], graded: Graded) -> Turn:
    """Reward a graded query.

    This too may raise `Refused`: that a query reads only the catalogue, and so explores, is
    known only once it has been through the sandbox.
    """
    progress = Progress.of(rules, history)
    _check(rules, progress, explore=graded.verdict is None)
    advice = feedback(
        graded,
        suggest_exploring=rules.blind and progress.explorations_remaining > 0,
        schema_known=not rules.blind or rules.max_explorations > 0,
        dialect=rules.dialect,
    )
    if graded.verdict is None:
        return Turn(None, 0.0, 0.0, {}, advice, done=False)
    earlier = [step.base_reward for step in history if step.verdict is not None]
    score = RUBRICS[rules.rubric].score(graded, earlier)
    done = graded.verdict == Verdict.CORRECT or progress.attempts_remaining == 1
    return Turn(graded.verdict, score.reward, score.base_reward, score.breakdown, advice, done)


def _check(rules: Rules, progress: Progress, explore: bool) -> None:
    if progress.done:
        raise Refused("This episode is done. Reset to start another.")
    if explore and not rules.max_explorations:
        raise CannotExplore("Exploring is turned off in this episode. Send an answer.")
    if explore and not progress.explorations_remaining:
        raise CannotExplore(f"All {rules.max_explorations} explorations are spent. Send an answer.")
