"""Scores and episodes, as `run` and `submit` print them."""

from collections.abc import Iterable, Iterator, Sequence
from statistics import fmean
from typing import TextIO

import msgspec
from rich.console import Console
from rich.table import Column, Table

from referee.formats.traces import Usage, dollars
from referee.rules.standards import without_gold
from sqlarena.client.llm.conversation import Conversation
from sqlarena.client.llm.trace_file import EpisodeResult
from sqlarena.client.responses import Run, Score
from sqlarena.console.terminal import one_line


def print_score(run: Run, file: TextIO) -> None:
    kind = "withdrawn" if run.withdrawn else "ranked" if run.ranked else "not ranked"
    print(one_line(f"{run.model} on {run.suite}@{run.suite_version}, {kind}"), file=file)
    if run.score:
        _print_table(_figures(run.score), file)
        if run.score.official_note:
            print(one_line(run.score.official_note), file=file)
        if run.score.standard_note:
            print(one_line(run.score.standard_note), file=file)
        if run.score.tasks_without_gold:
            print(without_gold(run.score.tasks_without_gold, run.score.tasks), file=file)
    print(one_line(f"Run: {run.page_url}"), file=file)
    print(one_line(f"Leaderboard: {run.leaderboard_url}"), file=file)


def _print_table(figures: Iterable[tuple[str, str]], file: TextIO) -> None:
    table = Table(Column(), Column(justify="right"), show_header=False)
    for row in figures:
        table.add_row(*row)
    Console(file=file, markup=False, highlight=False).print(table)


def _figures(score: Score) -> Iterator[tuple[str, str]]:
    yield "Solved", _share(score.solved, score.tasks)
    for level in score.by_difficulty:
        yield f"  {level.difficulty}", _share(level.solved, level.tasks)
    yield "Solve rate", f"{score.solve_rate:.1%}"
    yield "95% interval", f"{score.ci_low:.1%} to {score.ci_high:.1%}"
    yield "At the first attempt", f"{score.first_attempt_rate:.1%}"
    for passes in score.passes:
        if passes.k > 1:
            yield f"pass@{passes.k}", f"{passes.pass_at_k:.1%}"
    if score.majority_rate is not None:
        yield "Majority vote", f"{score.majority_rate:.1%}"
    yield "Mean reward", f"{score.mean_reward:.3f}"
    if score.official_solved is not None:
        label = "By the benchmark's own rule"
        is_spider = score.spider_ex_solved is not None
        yield (
            "Spider EX, DISTINCT kept" if is_spider else label,
            _share(score.official_solved, score.tasks),
        )
    if score.spider_ex_solved is not None:
        yield "Spider EX, DISTINCT removed", _share(score.spider_ex_solved, score.tasks)
    yield from _spent(msgspec.convert(score, Usage, from_attributes=True))


def print_outcomes(heading: str, outcomes: Sequence[EpisodeResult], file: TextIO) -> None:
    """The score of a trace file."""
    tasks = len({outcome.task_id for outcome in outcomes})
    rate = fmean(outcome.solved for outcome in outcomes)
    figures = [
        ("Solved", _share(rate * tasks, tasks)),
        ("Solve rate", f"{rate:.1%}"),
        ("Mean reward", f"{fmean(outcome.best_reward for outcome in outcomes):.3f}"),
        *_spent(Usage.total(outcome.usage for outcome in outcomes)),
    ]
    print(one_line(heading), file=file)
    _print_table(figures, file)


def _spent(usage: Usage) -> Iterator[tuple[str, str]]:
    if usage.prompt_tokens or usage.completion_tokens:
        yield "Prompt tokens", f"{usage.prompt_tokens or 0:,}"
        if usage.cached_tokens:
            yield "  cached", f"{usage.cached_tokens:,}"
        yield "Completion tokens", f"{usage.completion_tokens or 0:,}"
        if usage.reasoning_tokens:
            yield "  reasoning", f"{usage.reasoning_tokens:,}"
    if usage.cost is not None:
        yield "Cost", dollars(usage.cost)


def _share(solved: float, tasks: int) -> str:
    return f"{round(solved, 2):,.10g} of {tasks:,}"


def summary(played: Conversation) -> str:
    seen, best = played.last.observation, played.last.metadata.best_reward
    result = {True: "solved", False: "not solved", None: "recorded"}[seen.solved]
    reward = "" if best is None else f", reward {best:.3f}"
    return one_line(f"{seen.task_id}: {result} at step {len(played.steps)}{reward}")


def transcript(played: Conversation) -> str:
    lines = [summary(played), f"  {one_line(played.last.observation.question)}"]
    for number, step in enumerate(played.steps, 1):
        result = f"{step.verdict}, {_number(step.reward)}: " if step.verdict else ""
        lines.append(f"  {number}. {one_line(step.sql_query)}")
        lines.append(f"     {result}{one_line(step.feedback)}")
    return "\n".join(lines)


def openenv_log(played: Conversation, model: str) -> str:
    """One episode's lines, printed together so that concurrent episodes never interleave."""
    last, steps = played.last, played.steps
    lines = [f"[START] task={last.observation.task_id} env={last.observation.suite} model={model}"]
    for number, step in enumerate(steps, 1):
        lines.append(
            f"[STEP] step={number} action={step.sql_query} reward={_number(step.reward)} "
            f"done={_flag(last.done and number == len(steps))} error={step.error or 'null'}"
        )
    lines.append(
        f"[END] success={_flag(last.observation.solved)} steps={len(steps)} "
        f"score={_number(last.metadata.best_reward)} "
        f"rewards={','.join(_number(step.reward) for step in steps)}"
    )
    return "\n".join(map(one_line, lines))


def _number(value: float | None) -> str:
    return "null" if value is None else f"{value:.3f}"


def _flag(value: bool | None) -> str:
    return "null" if value is None else str(value).lower()
