"""Score a file of predictions. The run is ranked unless you say otherwise."""

import json
import sys
import time
from argparse import ArgumentParser, Namespace
from pathlib import Path

from sqlarena.client.cli import options as common
from sqlarena.client.cli import printing
from sqlarena.client.errors import ArenaError
from sqlarena.client.responses import Coverage, Run
from sqlarena.client.transport.http import Client
from sqlarena.console import terminal

FIRST_POLL_S, LONGEST_POLL_S = 0.05, 1.0
SPIDER_EX_POLLS = 30


def add_arguments(parser: ArgumentParser) -> None:
    add = parser.add_argument
    add("file", type=Path, help="lines, JSON, CSV, Parquet, xlsx, or a folder of TASK.sql files")
    common.add_common(parser)
    add(
        "--column",
        action="append",
        default=[],
        metavar="NAME=THEIRS",
        help="which column holds sql, task_id, question or database; may be repeated",
    )
    add("--replies", action="store_true", help="the answers are a model's whole replies")
    add("--yes", action="store_true", help="go on after a warning without asking")
    ranking = parser.add_mutually_exclusive_group().add_argument
    ranking("--ranked", action="store_true", default=None, help="put it on the board (the default)")
    ranking("--unranked", dest="ranked", action="store_false", default=None, help="keep it private")
    add("--json", action="store_true", help="print the run as the API gives it")


def execute(options: Namespace) -> None:
    address = common.address_of(options)
    common.require_token(address)
    with Client(address.site, address.token, retries=options.retries) as client:
        if options.resume:
            run = _resume(client, options)
        else:
            run = _declare(client, common.suite_of(options, address), options)
        try:
            if run.status == "open":
                _send(client, run, options)
            run = _with_spider_ex(client, _wait(client, run))
        except (ArenaError, KeyboardInterrupt) as error:
            error.add_note(common.how_to_resume(run))
            raise
        if run.status != "finished":
            raise ArenaError(f"The server could not grade run {run.id}. {run.error or ''}")
        if options.json:
            print(json.dumps(client.get(f"runs/{run.id}"), indent=2))
        else:
            printing.print_score(run, sys.stdout)


def _declare(client: Client, name: str, options: Namespace) -> Run:
    """The file is checked first: a ranked run counts even if it is never given any answers."""
    model, suite = common.model_of(options), client.suite(name)
    ranked = options.ranked is not False
    coverage = _check(client, suite.pinned, options, model=model, ranked=str(ranked).lower())
    declaration = common.credits_of(options)
    declaration.update({"ranked": ranked, "predictions": True, "samples": coverage.samples})
    return client.create_run(suite.pinned, model, **declaration)


def _resume(client: Client, options: Namespace) -> Run:
    run = client.run(options.resume)
    if not run.predictions:
        raise ArenaError(f"Run {run.id} is played by an agent. Resume it with `sqlarena run`.")
    common.check_resumed(run, options)
    if run.status == "open":
        _check(client, f"{run.suite}@{run.suite_version}", options, run=run.id)
    return run


def _check(client: Client, suite: str, options: Namespace, **target: str) -> Coverage:
    """Say what sending the file will do, and ask before doing anything doubtful."""
    coverage = client.check_predictions(suite, options.file, params=_reading(options) | target)
    samples = f", with {coverage.samples:,} samples each" if coverage.samples > 1 else ""
    terminal.note(
        f"{options.file} answers {coverage.answered:,} of {coverage.tasks:,} tasks{samples}."
    )
    for example in coverage.examples:
        terminal.note(f"Task {example.task_id}: {example.question}")
        terminal.note(f"Answer: {example.sql}")
    for note in (*coverage.notes, *(f"Warning: {warning}" for warning in coverage.warnings)):
        terminal.note(note)
    if coverage.warnings and not options.yes:
        if not (sys.stdin and sys.stdin.isatty()):
            raise ArenaError("Nothing was submitted. To go on despite a warning, add --yes.")
        # Standard output is for the result, which may be going to a file.
        print("Submit it? [y/N] ", end="", file=sys.stderr, flush=True)
        if sys.stdin.readline().strip().lower() not in ("y", "yes"):
            raise ArenaError("Nothing was submitted.")
    return coverage


def _reading(options: Namespace) -> dict[str, str | list[str]]:
    """How the server is to read the file."""
    return {"column": options.column} | ({"replies": "true"} if options.replies else {})


def _send(client: Client, run: Run, options: Namespace) -> None:
    try:
        client.send_predictions(run.id, options.file, params=_reading(options))
    except ArenaError as error:
        # If the reply to an upload was lost, the retry finds the run already taken.
        if error.status != 409 or client.run(run.id).status == "open":
            raise


def _wait(client: Client, run: Run) -> Run:
    pause = FIRST_POLL_S
    with terminal.progress_bar() as bar:
        grading = bar.add_task("Grading", total=run.progress.total)
        while (run := client.run(run.id)).status == "grading":
            bar.update(grading, completed=run.progress.done)
            time.sleep(pause)
            pause = min(pause * 1.5, LONGEST_POLL_S)
    return run


def _with_spider_ex(client: Client, run: Run) -> Run:
    """Spider's figure without DISTINCT is counted by a job, just after the run has finished."""
    for _ in range(SPIDER_EX_POLLS):
        score = run.score
        if not score or score.official_solved is None or score.spider_ex_solved is not None:
            break
        if client.suite(f"{run.suite}@{run.suite_version}").official != "spider":
            break
        time.sleep(LONGEST_POLL_S)
        run = client.run(run.id)
    return run
