"""`sqlarena run --benchmark`: playing with no server, into a trace file."""

import asyncio
from argparse import Namespace
from collections.abc import Sequence
from contextlib import closing
from typing import Any

from referee.formats import parse_columns
from sqlarena.client import training
from sqlarena.client.cli import options as common
from sqlarena.client.cli import playing, printing
from sqlarena.client.errors import ArenaError
from sqlarena.client.llm.on_file import FileArena
from sqlarena.client.llm.prompts import Prompter
from sqlarena.client.llm.sample_values import read_sample_values
from sqlarena.client.llm.trace_file import TraceFile
from sqlarena.client.local import LocalEnvironment
from sqlarena.client.responses import Task
from sqlarena.console import terminal


def execute(options: Namespace) -> None:
    if options.dry_run:
        with _environment(options) as environment:
            tasks = _tasks(environment, options)
            playing.print_prompts(_prompter(environment, tasks, options), tasks)
        return
    if not options.out or options.out.suffix.lower() != ".jsonl":
        raise ArenaError("Name a file for the traces with --out FILE.jsonl.")
    model = common.model_of(options)
    options.max_attempts = options.max_attempts or (1 if options.baseline else None)
    settings = playing.settings_of(
        options, model=model, max_attempts=options.max_attempts, exact_golds=options.exact_golds
    )
    with TraceFile(options.out) as file:
        if file.settings:
            playing.check_same_agent(file.settings, settings, str(file.path))
        try:
            with _environment(options) as environment:
                _check_same_benchmark(file, environment)
                asyncio.run(_play(environment, file, settings, model, options))
        except (ArenaError, KeyboardInterrupt) as error:
            if file.outcomes:
                error.add_note(f"{file.path} is kept. To go on, repeat the command.")
            raise
    if not file.outcomes:
        raise ArenaError(f"{options.benchmark}: none of its tasks can be played.")
    output = playing.score_output(options)
    printing.print_outcomes(f"{model} on {environment.slug}", file.outcomes, output)
    print(terminal.one_line(f"Traces: {file.path}"), file=output)


def _environment(options: Namespace) -> LocalEnvironment:
    return LocalEnvironment(
        options.benchmark if options.benchmark.exists() else str(options.benchmark),
        format=options.format,
        database=options.database,
        dialect=options.dialect or "sqlite",
        columns=parse_columns(options.column or []),
        exact_golds=options.exact_golds,
        max_attempts=options.max_attempts,
    )


def _tasks(environment: LocalEnvironment, options: Namespace) -> list[Task]:
    return training.choose_tasks(environment.slug, environment.tasks, options.split, options.limit)


def _prompter(environment: LocalEnvironment, tasks: Sequence[Task], options: Namespace) -> Prompter:
    count = options.sample_values
    values = read_sample_values(environment, environment.slug, tasks, count) if count else None
    return playing.prompter_of(options, values)


def _check_same_benchmark(file: TraceFile, environment: LocalEnvironment) -> None:
    """Ids are often only positions, so two benchmarks share them."""
    questions = {task.id: task.question for task in environment.tasks}
    for outcome in file.outcomes:
        if questions.get(outcome.task_id) != outcome.question:
            raise ArenaError(
                f"{file.path} holds another benchmark's task {outcome.task_id}. "
                "Name another file with --out."
            )


async def _play(
    environment: LocalEnvironment,
    file: TraceFile,
    settings: dict[str, Any],
    model: str,
    options: Namespace,
) -> None:
    tasks = _tasks(environment, options)
    prompter = _prompter(environment, tasks, options)
    ids = [task.id for task in tasks]
    with closing(FileArena(environment, file, settings, ids, options.samples or 1)) as arena:
        if arena.done:
            terminal.note(f"{file.path} has {arena.done:,} of the {arena.total:,} episodes.")
        async with playing.player_of(options, model, prompter) as player:
            await playing.play(arena, player, model, options)
    unread = [f"Task {question.id}: {question.reason}" for question in environment.skipped]
    if skipped := [*unread, *arena.skipped.values()]:
        terminal.note(f"Skipped {len(skipped):,} questions that cannot be graded. {skipped[0]}")
