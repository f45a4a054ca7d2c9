"""The four tools. They play as the routes of the same base URL do, and reply in its fields."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any

from pydantic import Field

from episodes import play, rates
from episodes.play import choosing
from episodes.player import Player
from episodes.protocols.base import Protocol
from episodes.protocols.bodies import AnyCaseDifficulty, Body, Count, Name, ResetBody, parse
from episodes.protocols.schemas import json_schema
from tasks_app.snapshots import snapshot_of

INSTRUCTIONS = (
    "Call reset to get a question about a SQL database. With the episode_id that it returns, "
    "call explore to look at the data, and answer to have a query graded."
)


class ListingArguments(Body):
    suite: Name | None = Field(None, description="One of the `suites` that this tool returns.")
    difficulty: AnyCaseDifficulty | None = None
    split: Name | None = None
    offset: Count = 0
    limit: int = Field(50, ge=1, le=1000)


class QueryArguments(Body):
    episode_id: Name = Field(description="As reset returned it.")
    sql_query: str = Field(description="One SQL statement.")
    request_id: Name | None = Field(None, description="Repeat it to retry a call safely.")


def list_tasks(player: Player, protocol: Protocol, arguments: object) -> Mapping[str, Any]:
    asked = parse(ListingArguments, arguments)
    own = snapshot_of(player.run.suite_version_id).slug if player.run else protocol.suite
    reference = asked.suite or own or choosing.DEFAULT_SUITE
    snapshot = choosing.listed_snapshot(player, protocol.suite, reference)
    positions = snapshot.index.matching(asked.difficulty, asked.split)
    tasks = snapshot.tasks_at(positions[asked.offset : asked.offset + asked.limit])
    return {
        "suites": [suite.slug for suite in choosing.listable_suites(player, protocol.suite)],
        "suite": snapshot.slug,
        "total": len(positions),
        "tasks": [
            {"id": t.slug, "question": t.question, "difficulty": t.difficulty, "split": t.split}
            for t in tasks
        ],
    }


def reset(player: Player, protocol: Protocol, arguments: object) -> Mapping[str, Any]:
    request = protocol.reset(arguments)
    rates.charge(player)
    return protocol.reply(play.reset(player, request))


def explore(player: Player, protocol: Protocol, arguments: object) -> Mapping[str, Any]:
    return protocol.reply(_step(player, parse(QueryArguments, arguments), explore=True))


def answer(player: Player, protocol: Protocol, arguments: object) -> Mapping[str, Any]:
    return protocol.reply(_step(player, parse(QueryArguments, arguments), explore=False))


def _step(player: Player, asked: QueryArguments, *, explore: bool) -> play.EpisodeView:
    rates.charge(player)
    action = play.Action(
        episode=play.Reference(asked.episode_id),
        sql=asked.sql_query,
        explore=explore,
        request_id=asked.request_id,
    )
    return play.step(player, action)


@dataclass(frozen=True)
class Tool:
    call: Callable[[Player, Protocol, object], Mapping[str, Any]]
    arguments: type[Body]
    description: str
    read_only: bool = False

    def listed(self) -> dict[str, Any]:
        return {
            "name": self.call.__name__,
            "description": self.description,
            "inputSchema": json_schema(self.arguments),
            "annotations": {
                "readOnlyHint": self.read_only,
                "destructiveHint": False,
                "openWorldHint": False,
            },
        }


TOOLS = {
    tool.call.__name__: tool
    for tool in (
        Tool(
            list_tasks,
            ListingArguments,
            "List the suites, and a page of one suite's tasks with their ids and questions.",
            read_only=True,
        ),
        Tool(
            reset,
            ResetBody,
            "Begin an episode, on a random task unless one is named. Returns its episode_id, the "
            "question and, unless the task is blind, the database's schema.",
        ),
        Tool(
            explore,
            QueryArguments,
            "Run a read-only query on an episode's database and see its first rows. It is not "
            "graded and costs no attempt, but an episode has few explorations.",
        ),
        Tool(
            answer,
            QueryArguments,
            "Spend one of an episode's attempts on a query that answers its question. Returns "
            "the verdict, the reward, feedback, and whether the episode is done.",
        ),
    )
}
