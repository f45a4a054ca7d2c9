"""Rows in TRL's conversational formats: for supervised tuning, and for preferences."""

import json
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from itertools import cycle
from typing import Any

from referee.formats.traces import Function, Message, ToolCall, encode, reasoning_of
from sqlarena.client.llm.calls import calls_in
from sqlarena.client.llm.prompts import fenced
from sqlarena.export.episodes import PlayedEpisode

Row = dict[str, Any]


def sft_rows(episodes: Iterable[PlayedEpisode]) -> Iterator[Row]:
    return (_row(episode, messages=episode.messages) for episode in episodes if episode.solved)


def preference_rows(episodes: Iterable[PlayedEpisode]) -> Iterator[Row]:
    """Each distinct pair once."""
    by_prompt = defaultdict(list)
    for episode in episodes:
        by_prompt[episode.task_id, encode([episode.prompt, episode.tools])].append(episode)
    for group in by_prompt.values():
        pairs = [*_between_episodes(group), *filter(None, map(_within_episode, group))]
        yield from {encode(pair): pair for pair in pairs}.values()


def _between_episodes(group: Sequence[PlayedEpisode]) -> Iterator[Row]:
    """Each failed episode, against one of those that solved the task in the fewest attempts."""
    solved = [episode for episode in group if episode.solved]
    fewest = min((len(episode.attempts) for episode in solved), default=0)
    best = cycle(episode for episode in solved if len(episode.attempts) == fewest)
    for failed, chosen in zip((e for e in group if not e.solved), best, strict=False):
        yield _row(
            chosen, prompt=chosen.prompt, chosen=chosen.completion, rejected=failed.completion
        )


def _within_episode(episode: PlayedEpisode) -> Row | None:
    """The right answer, in the place of the first wrong one.

    Both are bare queries, since the later reply may speak of feedback that the prompt lacks.
    """
    *earlier, last = episode.attempts
    wrong = next((step.sql_query for step in earlier if step.sql_query), None)
    if not (episode.solved and wrong):
        return None
    for at, message in enumerate(episode.messages):
        if message["role"] != "assistant":
            continue
        for call in calls_in(message, tools=False, writes=episode.kind == "write"):
            if call.sql == wrong and not call.explore:
                chosen, rejected = (_answer(sql, call.id) for sql in (last.sql_query, wrong))
                prompt = episode.messages[:at]
                return _row(episode, prompt=prompt, chosen=[chosen], rejected=[rejected])
    return None


def _answer(sql: str, call_id: str | None) -> Message:
    if call_id is None:
        return Message(role="assistant", content=fenced(sql))
    function = Function(name="answer", arguments=encode({"sql_query": sql}))
    return Message(role="assistant", tool_calls=[ToolCall(id=call_id, function=function)])


def _row(episode: PlayedEpisode, **conversations: Sequence[Message]) -> Row:
    row: Row = {name: list(map(_for_a_template, sent)) for name, sent in conversations.items()}
    return {
        **row,
        **({"tools": episode.tools} if episode.tools else {}),
        "task_id": episode.task_id,
    }


def _for_a_template(message: Message) -> dict[str, Any]:
    """Chat templates want text for content, and a call's arguments as an object."""
    calls = [
        {
            "id": call["id"],
            "type": "function",
            "function": {"name": call["function"]["name"], "arguments": _arguments(call)},
        }
        for call in message.get("tool_calls") or ()
    ]
    optional = {
        "reasoning_content": reasoning_of(message),
        "tool_calls": calls,
        "tool_call_id": message.get("tool_call_id"),
    }
    given = {name: value for name, value in optional.items() if value}
    return {"role": message["role"], "content": message.get("content") or "", **given}


def _arguments(call: ToolCall) -> dict[str, Any]:
    try:
        arguments = json.loads(call["function"]["arguments"], strict=False, parse_constant=str)
    except (ValueError, RecursionError):
        return {}
    return arguments if isinstance(arguments, dict) else {}
