"""What a model's reply asks for, whether by tool calls or in its text."""

import json
import re
from contextlib import suppress
from dataclasses import dataclass

from referee.formats.replies import extract_sql, without_reasoning
from referee.formats.replies.grammar import explores
from referee.formats.traces import Message, ToolCall
from sqlarena.client.llm.prompts import NO_CALL

_TOOL_NAMES = ("explore", "answer")
# A server with no parser for the model's tool calls passes them on as text.
_EXPLORE_IN_TEXT = re.compile(r'"name"\s*:\s*"explore"|<function=explore>')


@dataclass(frozen=True)
class Call:
    """One query to send. With a `problem` it is not sent, and the model is told that instead."""

    sql: str = ""
    explore: bool = False
    id: str | None = None
    problem: str | None = None

    def result(self, text: str) -> Message:
        if self.id is None:
            return Message(role="user", content=text)
        return Message(role="tool", content=text, tool_call_id=self.id)


def calls_in(message: Message, *, tools: bool, writes: bool) -> list[Call]:
    """At least one. Without `tools`, a reply with no query is an empty answer."""
    if tool_calls := message.get("tool_calls"):
        return [_call(tool_call, tools, writes) for tool_call in tool_calls]
    text = message.get("content") or ""
    sql = extract_sql(text, writes=writes)
    if tools and not sql:
        return [Call(problem=NO_CALL)]
    is_call = tools and _EXPLORE_IN_TEXT.search(without_reasoning(text)) is not None
    return [Call(sql, is_call or explores(sql))]


def _call(tool_call: ToolCall, tools: bool, writes: bool) -> Call:
    id, function = tool_call["id"], tool_call["function"]
    if tools and function["name"] not in _TOOL_NAMES:
        return Call(id=id, problem="There is no such tool. Call `explore` or `answer`.")
    sql = _argument(function["arguments"], writes)
    if not sql:
        return Call(id=id, problem='The call had no query. Its arguments are {"sql_query": "…"}.')
    return Call(sql, function["name"] == "explore" or explores(sql), id)


def _argument(arguments: str, writes: bool) -> str:
    """`sql_query` is taken as it stands, unless it is in a code block. Any other is searched."""
    with suppress(ValueError, RecursionError):
        match json.loads(arguments, strict=False):
            case {"sql_query": str(sql)} if not sql.lstrip().startswith("```"):
                return sql.strip()
            case {"sql_query": str(block)}:
                return extract_sql(block, writes=writes)
            case _:
                return extract_sql(arguments, writes=writes)
    return ""
