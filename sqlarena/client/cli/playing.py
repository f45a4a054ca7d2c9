"""What `sqlarena run` does alike on a server and without one."""

import os
import sys
from argparse import Namespace
from collections.abc import AsyncIterator, Mapping, Sequence
from contextlib import aclosing, asynccontextmanager
from dataclasses import astuple
from typing import Any, TextIO

from referee.formats.traces import within_limit, without_keys
from sqlarena.client.cli import printing
from sqlarena.client.errors import ArenaError
from sqlarena.client.llm.baseline import FirstTable
from sqlarena.client.llm.conversation import Conversation, Player
from sqlarena.client.llm.model import ModelAgent
from sqlarena.client.llm.prompts import TOOLS, Prompter
from sqlarena.client.llm.providers import Endpoint, find_endpoint
from sqlarena.client.llm.runner import Arena, Runner
from sqlarena.client.responses import Task
from sqlarena.console import terminal

BASELINES = {"first-table": FirstTable}
# A stopped run may need more tokens or another address, and neither makes it another agent.
_MAY_CHANGE = {"endpoint", "max_tokens", "price"}


def prompter_of(options: Namespace, sample_values: Mapping[str, str] | None = None) -> Prompter:
    return Prompter(options.template, sample_values or {}, tools=options.tools, converses=True)


def settings_of(options: Namespace, **more: object) -> dict[str, Any]:
    """What tells this agent from another, as it is kept with its traces."""
    if options.baseline:
        return {"baseline": options.baseline, **more}
    settings = {
        **more,
        "endpoint": str(_endpoint(options)),
        "prompt": options.template or prompter_of(options).system("read"),
        "sample_values": options.sample_values or None,
        "max_turns": options.max_turns,
        "extra_body": options.extra_body,
        "price": options.price and [p for p in astuple(options.price) if p is not None],
        **_body(options),
    }
    return dict(within_limit(without_keys(_given(settings))) or {})


def check_same_agent(kept: Mapping[str, Any], now: Mapping[str, Any], place: str) -> None:
    """One score must not mix two agents' episodes."""
    if changed := sorted(n for n in {*kept, *now} - _MAY_CHANGE if kept.get(n) != now.get(n)):
        raise ArenaError(
            f"{place} was begun with other settings: {', '.join(changed)}. "
            "Give the same options again, or begin another."
        )


@asynccontextmanager
async def player_of(options: Namespace, model: str, prompter: Prompter) -> AsyncIterator[Player]:
    if options.baseline:
        yield Player(BASELINES[options.baseline](), prompter)
        return
    from sqlarena.client.llm.chat import Chat

    body = {**_body(options), **(options.extra_body or {})}
    async with aclosing(
        Chat(_endpoint(options), model, retries=options.retries, body=body)
    ) as chat:
        agent = ModelAgent(
            chat, tools=options.tools, price=options.price, grades_cut_off=options.skip_refused
        )
        yield Player(agent, prompter, options.max_turns)


async def play(arena: Arena, player: Player, model: str, options: Namespace) -> None:
    """Raises if an episode had no answer, unless `--skip-refused` keeps it as it stands."""
    with terminal.progress_bar() as bar:
        playing = bar.add_task("Playing", completed=arena.done, total=arena.total)

        def report(played: Conversation) -> None:
            bar.advance(playing)
            if options.log_format == "openenv":
                print(printing.openenv_log(played, model), flush=True)
            elif options.verbose:
                print(printing.transcript(played), flush=True)
            else:
                terminal.note(printing.summary(played))

        runner = Runner(arena, player, report)
        await runner.play(options.concurrency)
    for warning in player.agent.warnings() if isinstance(player.agent, ModelAgent) else ():
        terminal.note(f"Warning: {warning}")
    if runner.not_answered:
        first, error = runner.not_answered[0]
        cause = (
            f"Episodes not answered: {len(runner.not_answered)}, "
            f"the first on task {first.last.observation.task_id}. {error}"
        )
        if not options.skip_refused:
            raise ArenaError(f"{cause} (--skip-refused finishes the run with them as they stand.)")
        terminal.note(f"Warning: {cause}")
        for conversation, _ in runner.not_answered:
            arena.keep(conversation)


def print_prompts(prompter: Prompter, tasks: Sequence[Task]) -> None:
    for task in tasks:
        messages = (f"[{sent['role']}]\n{sent['content']}\n" for sent in prompter.opening(task))
        print(terminal.harmless("\n".join([f"=== {task.id} ===", *messages])))


def score_output(options: Namespace) -> TextIO:
    return sys.stderr if options.log_format == "openenv" else sys.stdout


def _endpoint(options: Namespace) -> Endpoint:
    return find_endpoint(options.provider, options.base_url, os.environ)


def _body(options: Namespace) -> dict[str, Any]:
    """Each field is sent only when asked for: some models refuse any value but their own."""
    return _given(
        {
            "temperature": options.temperature,
            "max_tokens": options.max_tokens,
            "reasoning_effort": options.reasoning_effort,
            "tools": TOOLS if options.tools else None,
        }
    )


def _given(fields: Mapping[str, Any]) -> dict[str, Any]:
    return {name: value for name, value in fields.items() if value is not None}
