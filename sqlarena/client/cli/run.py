"""Play a suite with a language model behind any OpenAI-compatible endpoint."""

import asyncio
import os
import re
import sys
from argparse import ArgumentParser, ArgumentTypeError, Namespace
from contextlib import AsyncExitStack
from dataclasses import dataclass
from pathlib import Path

from sqlarena.client import training
from sqlarena.client.cli import options as common
from sqlarena.client.cli import terminal
from sqlarena.client.cli.options import whole_number
from sqlarena.client.errors import ArenaError
from sqlarena.client.llm.agent import Agent
from sqlarena.client.llm.baseline import FirstTable
from sqlarena.client.llm.chat import Chat
from sqlarena.client.llm.model import ModelAgent
from sqlarena.client.llm.prompts import Prompter
from sqlarena.client.llm.providers import CUSTOM, PROVIDERS, find_endpoint
from sqlarena.client.llm.runner import PlayedEpisode, Runner
from sqlarena.client.llm.sample_values import MOST_VALUES, read_sample_values
from sqlarena.client.responses import Run, Suite
from sqlarena.client.transport.address import Address
from sqlarena.client.transport.http import AsyncClient, Client

BASELINES = {"first-table": FirstTable}


@dataclass(frozen=True)
class _Plan:
    suite: Suite
    resumed: Run | None
    prompter: Prompter


def add_arguments(parser: ArgumentParser) -> None:
    common.add_common(parser)
    add = parser.add_argument_group("the model").add_argument
    add("--provider", choices=[*PROVIDERS, CUSTOM], help="whose endpoint and key to use")
    add("--base-url", metavar="URL", help="the model's endpoint (default: API_BASE_URL)")
    add("--temperature", type=_temperature, metavar="T", help="default: the endpoint's")
    add("--max-tokens", type=whole_number(1, 10**7), metavar="N", help="for each reply")
    add("--baseline", choices=BASELINES, help="play with no model")

    add = parser.add_argument_group("the run").add_argument
    add("--ranked", action="store_true", default=None, help="put it on the leaderboard")
    add("--max-attempts", type=whole_number(1, 100), metavar="N", help="default: the suite's")
    add("--samples", type=whole_number(1, 64), metavar="N", help="episodes for each task")
    add("--concurrency", type=whole_number(1, 1000), default=4, metavar="N", help="default: 4")
    add("--skip-refused", action="store_true", help="finish despite refused prompts and cut-offs")
    add("--split", help="only this split's tasks; not with --ranked")
    add("--limit", type=whole_number(1, 10**7), metavar="N", help="only the first N tasks")

    add = parser.add_argument_group("the prompt").add_argument
    add(
        "--sample-values",
        type=whole_number(0, MOST_VALUES),
        default=0,
        metavar="N",
        help="show N values of each column",
    )
    add("--template", type=_template, metavar="FILE", help="your own, with {schema} and {question}")

    add = parser.add_argument_group("output").add_argument
    add("--verbose", action="store_true", help="print every query and its feedback")
    add("--log-format", choices=["plain", "openenv"], default="plain")
    add("--dry-run", action="store_true", help="print the prompts; call no model, make no run")
    add("--export-prompts", type=Path, metavar="FILE", help="the same, to a JSON Lines file")


def _temperature(text: str) -> float:
    if re.fullmatch(r"[0-9]?\.?[0-9]{1,9}", text):
        return float(text)
    raise ArgumentTypeError(f"{text!r} is not a number such as 0 or 0.7")


def _template(path: str) -> str:
    try:
        return Path(path).read_text(encoding="utf-8-sig")
    except OSError as error:
        raise ArgumentTypeError(f"{path}: {error.strerror}") from None
    except UnicodeError:
        raise ArgumentTypeError(f"{path} is not UTF-8. Save it as UTF-8") from None


def execute(options: Namespace) -> None:
    address = common.address_of(options)
    if options.dry_run or options.export_prompts:
        _show_prompts(address, options)
        return
    common.require_token(address)
    options.model = options.model or options.baseline
    with Client(address.site, address.token, retries=options.retries) as client:
        plan = _plan(client, address, options)
    runs: list[Run] = []
    try:
        asyncio.run(_run(address, plan, options, runs))
    except (ArenaError, KeyboardInterrupt) as error:
        if runs:
            error.add_note(common.how_to_resume(runs[0]))
        raise


def _show_prompts(address: Address, options: Namespace) -> None:
    with Client(address.site, address.token, retries=options.retries) as client:
        suite = common.suite_of(options, address)
        rows = training.prompt_rows(
            suite,
            split=options.split,
            limit=options.limit,
            sample_values=options.sample_values,
            template=options.template,
            client=client,
        )
    if options.export_prompts:
        training.write_prompts(rows, options.export_prompts)
        terminal.note(f"Wrote {len(rows):,} prompts to {options.export_prompts}.")
        return
    for row in rows:
        messages = (f"[{message['role']}]\n{message['content']}\n" for message in row["prompt"])
        print(terminal.harmless("\n".join([f"=== {row['task']} ===", *messages])))


def _plan(client: Client, address: Address, options: Namespace) -> _Plan:
    prompter = Prompter(options.template)
    run = _resume(client, options) if options.resume else None
    name = f"{run.suite}@{run.suite_version}" if run else common.suite_of(options, address)
    suite, is_ranked = client.suite(name), run.ranked if run else options.ranked
    if suite.held_out and not is_ranked:
        raise ArenaError(f"{suite.slug} is held out, and is played only with --ranked.")
    tasks = None
    if options.split or options.limit:
        if is_ranked:
            raise ArenaError("A ranked run plays its whole suite: drop --split and --limit.")
        tasks = training.choose_tasks(suite, client.tasks(name), options.split, options.limit)
    if count := options.sample_values:
        values = read_sample_values(client, suite, tasks or client.tasks(suite.pinned), count)
        prompter = Prompter(options.template, values)
    return _Plan(suite, run, prompter)


def _resume(client: Client, options: Namespace) -> Run:
    run = client.run(options.resume)
    if run.predictions:
        raise ArenaError(f"Run {run.id} takes a file. Resume it with `sqlarena submit`.")
    common.check_resumed(run, options)
    return run


async def _run(address: Address, plan: _Plan, options: Namespace, open_runs: list[Run]) -> None:
    """`open_runs` tells the caller what to resume: Ctrl-C is raised there, outside the loop."""
    async with AsyncExitStack() as stack:
        client = AsyncClient(address.site, address.token, retries=options.retries)
        await stack.enter_async_context(client)
        run = plan.resumed
        if run is None or run.status == "open":
            model = (options.model or run.model) if run else common.model_of(options)
            agent = _agent(model, plan.prompter, options, stack)
            run = run or await _declare(client, plan, agent, options)
            open_runs.append(run)
            await _play(client, run, plan, agent, options)
            run = await client.finish_run(run.id)
        output = sys.stderr if options.log_format == "openenv" else sys.stdout
        terminal.print_score(run, output)


def _agent(model: str, prompter: Prompter, options: Namespace, stack: AsyncExitStack) -> Agent:
    if options.baseline:
        return BASELINES[options.baseline]()
    chat = Chat(
        find_endpoint(options.provider, options.base_url, os.environ),
        model,
        retries=options.retries,
        temperature=options.temperature,
        max_tokens=options.max_tokens,
    )
    stack.push_async_callback(chat.close)
    return ModelAgent(chat, prompter, grades_cut_off=options.skip_refused)


async def _declare(client: AsyncClient, plan: _Plan, agent: Agent, options: Namespace) -> Run:
    suite = plan.suite.pinned
    if options.ranked and isinstance(agent, ModelAgent):
        # A ranked run counts even if it is abandoned, so a bad key or name must show before it.
        await agent.check(next(iter(await client.tasks(suite)), None))
    declaration = common.credits_of(options)
    declaration["ranked"] = bool(options.ranked)
    declaration["samples"] = options.samples
    declaration["max_attempts"] = options.max_attempts or (1 if options.baseline else None)
    declaration["split"], declaration["limit"] = options.split, options.limit
    return await client.create_run(suite, common.model_of(options), **declaration)


async def _play(
    client: AsyncClient, run: Run, plan: _Plan, agent: Agent, options: Namespace
) -> None:
    terminal.note(f"Run {run.id}: {run.model} on {run.suite}@{run.suite_version}")
    if run.entry:
        terminal.note(run.entry.note)
    with terminal.progress_bar() as bar:
        playing = bar.add_task("Playing", completed=run.progress.done, total=run.progress.total)

        def report(played: PlayedEpisode) -> None:
            bar.advance(playing)
            if options.log_format == "openenv":
                print(terminal.openenv_log(played, run.model), flush=True)
            elif options.verbose:
                print(terminal.transcript(played), flush=True)
            else:
                terminal.note(terminal.summary(played))

        runner = Runner(client, run, agent, report)
        await runner.play(options.concurrency)
    for warning in agent.warnings() if isinstance(agent, ModelAgent) else ():
        terminal.note(f"Warning: {warning}")
    if runner.not_answered:
        task, error = runner.not_answered[0]
        cause = (
            f"Episodes not answered: {len(runner.not_answered)}, the first on task {task}. {error}"
        )
        if not options.skip_refused:
            raise ArenaError(f"{cause} (--skip-refused finishes the run with them as they stand.)")
        terminal.note(f"Warning: {cause}")
    if (await client.run(run.id)).status != "open":
        raise ArenaError("The run was closed meanwhile, by its deadline or by someone else.")
