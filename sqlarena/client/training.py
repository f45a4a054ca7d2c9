"""Training against a server: prompts, rewards and tools in the shapes that TRL and verl call.

For rows of one's own, with no server, there is `sqlarena.rewards`.
"""

import json
import os
from collections.abc import Iterable, Sequence
from functools import cache
from pathlib import Path
from typing import Any

from typing_extensions import TypedDict

from referee.formats.replies import extract_sql
from referee.formats.replies.messages import Completion, text_of
from referee.formats.traces import Function, Message, ToolCall
from referee.rules.rubrics import RUBRICS
from referee.spec import ENGINE_NAMES
from sqlarena.client.errors import ArenaError
from sqlarena.client.llm import prompts
from sqlarena.client.llm.sample_values import read_sample_values
from sqlarena.client.requests import Answer
from sqlarena.client.responses import Grade, Reply, Suite, Task
from sqlarena.client.transport.batches import succeeded
from sqlarena.client.transport.http import Client

__all__ = [
    "Function",
    "Message",
    "PromptRow",
    "ToolCall",
    "ToolEnvironment",
    "prompt_rows",
    "trl_reward",
    "verl_result",
    "verl_reward",
    "write_prompts",
]

# About two and a half minutes in all: a training job should outlast a server's restart.
RETRIES = 10
USE_THE_TOOLS = "Answer with a {engine} query. Call `answer` to send it, or `explore` to look.\n\n"


class PromptRow(TypedDict):
    """TRL hands `suite` and `task` to a reward function. The last three are verl's names."""

    prompt: list[Message]
    suite: str
    task: str
    difficulty: str
    split: str
    blind: bool
    data_source: str
    reward_model: dict[str, str]
    extra_info: dict[str, int]


def prompt_rows(
    suite: str,
    *,
    split: str | None = None,
    limit: int | None = None,
    sample_values: int = 0,
    template: str | None = None,
    tools: bool = False,
    client: Client | None = None,
) -> list[PromptRow]:
    """A row for each task, pinned to the suite's present version.

    With `tools`, the prompts are for `ToolEnvironment`, whose reset adds the task to them.
    """
    if tools and (template or sample_values):
        raise ArenaError("With tools, the environment gives the task: drop the other options.")
    prompter = prompts.Prompter(template)
    client = client or _client()
    card = client.suite(suite)
    if card.held_out:
        raise ArenaError(f"{card.slug} is held out: its tasks are seen only inside a ranked run.")
    tasks = client.tasks(card.pinned)
    chosen = choose_tasks(card.slug, tasks, split, limit)
    if sample_values:
        prompter = prompts.Prompter(
            template, read_sample_values(client, card.pinned, chosen, sample_values)
        )
    indices = {task.id: index for index, task in enumerate(tasks)}
    return [_row(card, task, indices[task.id], None if tools else prompter) for task in chosen]


def choose_tasks(
    suite: str, tasks: Sequence[Task], split: str | None, limit: int | None
) -> list[Task]:
    """The first `limit` tasks of a split."""
    if chosen := [task for task in tasks if split in (None, task.split)]:
        return chosen[:limit]
    splits = ", ".join(sorted({task.split for task in tasks}))
    raise ArenaError(f"{suite} has no split {split!r}. It has: {splits}.")


def write_prompts(rows: Iterable[PromptRow], path: str | Path) -> None:
    Path(path).write_text("".join(f"{json.dumps(row)}\n" for row in rows), encoding="ascii")


def trl_reward(
    completions: Sequence[Completion],
    *,
    suite: Sequence[str],
    task: Sequence[str],
    url: str | None = None,
    **others: Any,
) -> list[float]:
    """For `GRPOTrainer(reward_funcs=...)`."""
    return [grade.reward for grade in _grades(suite, task, map(text_of, completions), url)]


def verl_reward(
    data_source: str,
    solution_str: str,
    ground_truth: str,
    extra_info: object = None,
    url: str | None = None,
    **others: Any,
) -> float:
    """The `score` of `verl_result`."""
    return verl_result(data_source, solution_str, ground_truth, url)["score"]


def verl_result(
    data_source: str, solution_str: str, ground_truth: str, url: str | None = None, **others: Any
) -> dict[str, float]:
    """For verl's `naive` reward manager, which logs a bare number as the accuracy too.

    The ground truth is the task's id, never its gold.
    """
    [grade] = _grades([data_source], [ground_truth], [solution_str], url)
    return {"score": grade.reward, "acc": float(grade.solved)}


class ToolEnvironment:
    """For `GRPOTrainer(environment_factory=...)`.

    TRL makes a tool of every public method but `reset` and `get_reward`, and shows the model its
    docstring.
    """

    _reply: Reply

    def __init__(self, url: str | None = None) -> None:
        self._client = _client(url)
        self._fault: ArenaError | None = None

    def reset(self, *, suite: str, task: str, **row: Any) -> str:
        self._reply = self._client.reset(suite, str(task))
        self._first, self._fault = self._reply.observation, None
        return prompts.Prompter().describe(self._first)

    def explore(self, sql_query: str) -> str:
        """Run a query and see its result. It is not graded and costs no attempt.

        Args:
            sql_query: One SELECT statement.
        """
        return self._step(sql_query, explore=True)

    def answer(self, sql_query: str) -> str:
        """Send a query as the answer to the question. It is graded and costs an attempt.

        Args:
            sql_query: One SELECT statement, or the statements of a change that is asked for.
        """
        return self._step(sql_query, explore=False)

    def get_reward(self) -> float:
        """The best attempt's reward. Never answering earns the rubric's lowest."""
        if self._fault:
            # TRL turns a tool's exception into text, so an outage would pass for a poor episode.
            raise self._fault
        seen, metadata = self._reply.observation, self._reply.metadata
        if seen.attempts_remaining < self._first.attempts_remaining:
            return metadata.best_reward or 0.0
        return _lowest(self._client, f"{seen.suite}@{metadata.suite_version}")

    def _step(self, sql: str, *, explore: bool) -> str:
        try:
            episode_id = self._reply.episode_id
            self._reply = self._client.step(sql, explore=explore, episode_id=episode_id)
        except ArenaError as error:
            if error.status in (409, 413, 422):
                return str(error)
            self._fault = error
            raise
        seen = self._reply.observation
        left = 0 if self._reply.done else seen.attempts_remaining
        return f"{prompts.outcome(seen)}\n\nAttempts left: {left}."


def _row(suite: Suite, task: Task, index: int, prompter: prompts.Prompter | None) -> PromptRow:
    tool_prompt = [
        Message(role="user", content=USE_THE_TOOLS.format(engine=ENGINE_NAMES[task.dialect]))
    ]
    return PromptRow(
        prompt=prompter.opening(task) if prompter else tool_prompt,
        suite=suite.pinned,
        task=task.id,
        difficulty=task.difficulty,
        split=task.split,
        blind=task.blind,
        data_source=suite.pinned,
        reward_model={"style": "rule", "ground_truth": task.id},
        extra_info={"index": index},
    )


def _grades(
    suites: Iterable[str], tasks: Iterable[str], replies: Iterable[str], url: str | None
) -> list[Grade]:
    """Raises rather than return a made-up reward."""
    client = _client(url)
    answers = [
        _answer(client, str(suite), str(task), reply)
        for suite, task, reply in zip(suites, tasks, replies, strict=True)
    ]
    return succeeded(client.grade(answers))


def _answer(client: Client, suite: str, task: str, reply: str) -> Answer:
    """A suite's tasks are fetched only once a reply's answer depends on the task's kind."""
    sql, write = extract_sql(reply), extract_sql(reply, writes=True)
    is_write = write != sql and task in _write_tasks(client, suite)
    return Answer(suite, task, write if is_write else sql)


@cache
def _write_tasks(client: Client, suite: str) -> frozenset[str]:
    return frozenset(task.id for task in client.tasks(suite) if task.kind == "write")


@cache
def _lowest(client: Client, suite: str) -> float:
    return RUBRICS[client.suite(suite).rubric].lowest


def _client(url: str | None = None) -> Client:
    return _shared(url or os.environ.get("SQLARENA_URL"), os.environ.get("SQLARENA_TOKEN", ""))


@cache
def _shared(url: str | None, token: str) -> Client:
    return Client(url, token, retries=RETRIES)


# A forked worker must not share its parent's connections.
os.register_at_fork(after_in_child=_shared.cache_clear)
