"""`sqlarena run --suite`: declaring or resuming a run, playing it and finishing it."""

import asyncio
from argparse import Namespace
from dataclasses import dataclass

from sqlarena.client import training
from sqlarena.client.cli import options as common
from sqlarena.client.cli import playing, printing
from sqlarena.client.errors import ArenaError
from sqlarena.client.llm.conversation import Player
from sqlarena.client.llm.model import ANY_PROMPT, ModelAgent
from sqlarena.client.llm.on_server import ServerArena
from sqlarena.client.llm.prompts import Prompter
from sqlarena.client.llm.sample_values import read_sample_values
from sqlarena.client.responses import Run, Suite, Task
from sqlarena.client.transport.address import Address
from sqlarena.client.transport.http import AsyncClient, Client
from sqlarena.console import terminal


@dataclass
class _Plan:
    suite: Suite
    prompter: Prompter
    run: Run | None
    """The resumed run, or the new one once it is declared."""


def execute(options: Namespace) -> None:
    address = common.address_of(options)
    with Client(address.site, address.token, retries=options.retries) as client:
        if options.dry_run or options.export_prompts:
            _show_prompts(client, common.suite_of(options, address), options)
            return
        common.require_token(address)
        plan = _plan(client, address, options)
    if plan.run and plan.run.status != "open":
        printing.print_score(plan.run, playing.score_output(options))
        return
    if plan.run and plan.run.settings:
        settings = playing.settings_of(options)
        playing.check_same_agent(plan.run.settings, settings, f"Run {plan.run.id}")
    try:
        finished = asyncio.run(_play(address, plan, options))
    except (ArenaError, KeyboardInterrupt) as error:
        if plan.run:
            error.add_note(common.how_to_resume(plan.run))
        raise
    printing.print_score(finished, playing.score_output(options))


def _show_prompts(client: Client, name: str, options: Namespace) -> None:
    if options.export_prompts:
        rows = training.prompt_rows(
            name,
            split=options.split,
            limit=options.limit,
            sample_values=options.sample_values,
            template=options.template,
            tools=options.tools,
            client=client,
        )
        training.write_prompts(rows, options.export_prompts)
        terminal.note(f"Wrote {len(rows):,} prompts to {options.export_prompts}.")
        return
    suite = client.suite(name)
    if suite.held_out:
        raise ArenaError(f"{suite.slug} is held out: its tasks are seen only inside a ranked run.")
    playing.print_prompts(_prompter(client, suite, options), _tasks(client, suite, options))


def _plan(client: Client, address: Address, options: Namespace) -> _Plan:
    run = _resume(client, options) if options.resume else None
    name = f"{run.suite}@{run.suite_version}" if run else common.suite_of(options, address)
    suite, is_ranked = client.suite(name), run.ranked if run else options.ranked
    if suite.held_out and not is_ranked:
        raise ArenaError(f"{suite.slug} is held out, and is played only with --ranked.")
    if is_ranked and (options.split or options.limit):
        raise ArenaError("A ranked run plays its whole suite: drop --split and --limit.")
    return _Plan(suite, _prompter(client, suite, options), run)


def _resume(client: Client, options: Namespace) -> Run:
    run = client.run(options.resume)
    if run.predictions:
        raise ArenaError(f"Run {run.id} takes a file. Resume it with `sqlarena submit`.")
    common.check_resumed(run, options)
    return run


def _tasks(client: Client, suite: Suite, options: Namespace) -> list[Task]:
    tasks = client.tasks(suite.pinned)
    return training.choose_tasks(suite.slug, tasks, options.split, options.limit)


def _prompter(client: Client, suite: Suite, options: Namespace) -> Prompter:
    if not (count := options.sample_values):
        return playing.prompter_of(options)
    if suite.held_out:
        raise ArenaError(f"{suite.slug} is held out, so it gives no sample values.")
    values = read_sample_values(client, suite.pinned, _tasks(client, suite, options), count)
    return playing.prompter_of(options, values)


async def _play(address: Address, plan: _Plan, options: Namespace) -> Run:
    model = (options.model or plan.run.model) if plan.run else common.model_of(options)
    async with (
        AsyncClient(address.site, address.token, retries=options.retries) as client,
        playing.player_of(options, model, plan.prompter) as player,
    ):
        run = plan.run = plan.run or await _declare(client, plan.suite.pinned, player, options)
        terminal.note(f"Run {run.id}: {run.model} on {run.suite}@{run.suite_version}")
        if run.entry:
            terminal.note(run.entry.note)
        arena = ServerArena(client, run, await client.begun(run.id))
        await playing.play(arena, player, run.model, options)
        if (await client.run(run.id)).status != "open":
            raise ArenaError("The run was closed meanwhile, by its deadline or by someone else.")
        return await client.finish_run(run.id)


async def _declare(client: AsyncClient, suite: str, player: Player, options: Namespace) -> Run:
    if options.ranked and isinstance(player.agent, ModelAgent):
        # A ranked run counts even if it is abandoned, so a bad key or name must show before it.
        if tasks := await client.tasks(suite):
            await player.agent.check(player.prompter.opening(tasks[0]), tasks[0].kind)
        else:
            await player.agent.check(ANY_PROMPT, "read")
    declaration = common.credits_of(options)
    declaration["ranked"] = bool(options.ranked)
    declaration["samples"] = options.samples
    declaration["max_attempts"] = options.max_attempts or (1 if options.baseline else None)
    declaration["split"], declaration["limit"] = options.split, options.limit
    declaration["settings"] = playing.settings_of(options)
    return await client.create_run(suite, common.model_of(options), **declaration)
