"""Which part of a reply holds its answer."""

import json
import re
from collections.abc import Iterator
from itertools import islice

from referee.engines.tokens import words
from referee.formats.replies import steps
from referee.formats.replies.continuations import before_questions, without_repeats
from referee.formats.replies.grammar import Syntax, begins_a_read, serves_a_write_task, syntax
from referee.formats.replies.statements import (
    among_prose,
    begins_a_statement,
    in_a_block,
    leading_statement,
    without_terminator,
)

_ONE_PLAIN_LINE = re.compile(r"(?:SELECT|select) (?:[^\n;:`<{}\[◁]++|<(?=[ =>\d]))*+(?<![.!。]);?")
_PHRASE = re.compile(r" [A-Z][a-z']++(?: [a-z]++){4}")

_ASIDES = (
    r"(?:[a-z]{1,20}[:_-]){0,2}"
    r"(?:(?:re)?think(?:ing)?|thoughts?|reason(?:ing)?|analy(?:sis|ze)|scratch(?:_?pad)?|reflection|"
    r"monologue|plan(?:ning)?|draft|rationale|cot|working_out|思考|思考过程|"
    r"observation|tool_(?:response|result|output))(?:[_-](?:process|content|steps?|trace))?"
)
# What opens and what closes one. Brackets may also quote a column, such as `[reasoning]`.
_ASIDE_MARKERS = (
    (rf"<\|?(?!end_){_ASIDES}(?: \w++=[^<>\n]{{0,80}})? ?\|?>", rf"<\|?[/\\]{_ASIDES} ?\|?>"),
    (
        rf"<\|?(?:start{_ASIDES}|{_ASIDES}_(?:start|begin))\|?>",
        rf"<\|?(?:end_?{_ASIDES}|{_ASIDES}_end)\|?>",
    ),
    (r"\[think\]|\A\[(?:thinking|thought|reasoning)\]", rf"\[/{_ASIDES}\]"),
    ("◁think▷", "◁/think▷"),
    (r"<\|inner_prefix\|>", r"<\|inner_suffix\|>"),
    (r"<\|im_start\|>think", r"<\|im_start\|>answer"),
    ("<unused94>", "<unused95>"),
    (r"<\|channel\|>analysis", r"<\|channel\|>(?:final|commentary)"),
    (r"\Aanalysis(?=(?-i:[A-Z]))", "assistant(?:final|commentary)"),
    (r"<\|channel>thought", r"<channel\|>"),
    (r"\AThinking\.\.\.\n", r"\.\.\.done thinking\."),
)
_ASIDE = re.compile(
    "(?P<open>{})|{}".format(*map("|".join, zip(*_ASIDE_MARKERS, strict=True))), re.IGNORECASE
)
_ANSWERS = r"(?:final[_ -]?)?(?:answer|solution)|final(?:_sql|_query)?"
_ATTRIBUTES = r"(?:[ =][^<>\n]{0,80})?"
_ANSWER_OPENS = re.compile(rf"<(?:{_ANSWERS}){_ATTRIBUTES}>|<\|begin_of_solution\|>", re.I)
_ANSWER_CLOSES = re.compile(rf"</(?:{_ANSWERS})>|<\|end_of_solution\|>", re.IGNORECASE)
_MARK = re.compile(
    rf"""<(?:sql(?:[_-]?query)?|query|code|execute|result|output|response|arg_value|parameter)
        {_ATTRIBUTES}>(?:<!\[CDATA\[)?
      | \[SQL\] | \\boxed\s*+\{{(?:\s*+\\(?:text|texttt|mathrm|mathtt)\{{)?""",
    re.IGNORECASE | re.VERBOSE,
)
# Not in a comment, where it would head the last part of a query.
_FINAL_LABEL = re.compile(
    r"^(?:(?!--|/\*).){0,80}?"
    r"(?:final (?:answer|response|sql(?: query)?)|here is my response)[]:*\r\n]++",
    re.IGNORECASE | re.MULTILINE,
)
# A tilde is also an operator, so that fence has a line to itself.
_FENCE = re.compile(r"`{3,}+|^[ \t]*+~{3,}+(?=[ \t]*+\w*+[ \t]*+\r?$)", re.MULTILINE)
_LANGUAGE = re.compile(
    r"[ \t]*+(?:(?P<sql>sql(?:ite3?)?|mysql|postgres(?:ql)?)(?:\b|(?=(?-i:[A-Z]{4})))"
    r"|(?P<other>\w++)[ \t]*+\r?\n)",
    re.IGNORECASE,
)
_OBJECT = re.compile(r'\{\s*+"')
_SQL_KEYS = ("final_sql", "sql", "sql_query")
_LIKELY_KEY = re.compile("sql_?query|sql|query|answer|final")
# Bounds the work on a reply that repeats itself for pages.
_MOST_TRIES = 20


def extract_sql(reply: str, *, writes: bool = False) -> str:
    """The query in a model's reply, without a final semicolon, or "" if it gives none.

    Reasoning is never the answer. Of the rest, the last answer tag counts; else the last code
    block, query tag, tool call or `\\boxed{}`; else the last query among the prose.
    With `writes`, for a write task, statements that change something count before a query, and
    a block that goes on from an earlier one is joined to it.

    >>> extract_sql("<think>SELECT 1?</think> So:\\nSELECT name FROM boat;\\nVoilà.")
    'SELECT name FROM boat'
    """
    reply = reply.strip().removeprefix("\ufeff")
    if _ONE_PLAIN_LINE.fullmatch(reply) and not (reply[:30] in reply[1:] or _PHRASE.search(reply)):
        return reply.removesuffix(";").rstrip()
    reply = without_repeats(reply)
    if begins_a_statement(reply):
        # Tags and fences inside its strings are then only text.
        sql = leading_statement(reply)
        is_all = sql == without_terminator(reply) and not sql.endswith("。")
        if is_all and syntax(sql) == Syntax.COMPLETE:
            return sql
    parts, is_cut_off = _outside_reasoning(reply)
    parts = [_own_answer(part, writes) for part in parts[::-1][:_MOST_TRIES]]
    tagged = (sql for part in parts if (sql := _in_answer_tag(part, writes)))
    untagged = (sql for part in parts if not is_cut_off and (sql := _in_text(part, writes)))
    return next(tagged, "") or next(untagged, "")


def without_reasoning(reply: str) -> str:
    return "\n".join(_outside_reasoning(reply)[0])


def _outside_reasoning(reply: str) -> tuple[list[str], bool]:
    """The text around reasoning and tools' output, and whether the reply ends inside them."""
    parts: list[str] = []
    position, is_inside = 0, False
    for marker in _unquoted(_ASIDE, reply):
        # A block that closes without having opened was opened by the prompt.
        if marker["open"] and not is_inside:
            parts.append(reply[position : marker.start()])
        position, is_inside = marker.end(), bool(marker["open"])
    return (parts if is_inside else [*parts, reply[position:]]), is_inside


def _own_answer(text: str, writes: bool) -> str:
    """Without any question that the model invents after it has answered."""
    for head in before_questions(text):
        sql = _in_answer_tag(head, writes) or _in_text(head, writes)
        if _is_wanted(sql, writes) and syntax(sql) == Syntax.COMPLETE:
            return head
    return text


def _is_wanted(sql: str, writes: bool) -> bool:
    return serves_a_write_task(sql) if writes else begins_a_read(sql)


def _in_answer_tag(text: str, writes: bool) -> str:
    for tag in list(_unquoted(_ANSWER_OPENS, text))[::-1][:_MOST_TRIES]:
        rest = text[tag.end() :]
        closing = next(_unquoted(_ANSWER_CLOSES, rest), None)
        if sql := _in_text(rest[: closing.start() if closing else None], writes):
            return sql
    return ""


def _in_text(text: str, writes: bool) -> str:
    marked = [*_code_blocks(text), *_after_marks(text), *_in_json(text, writes)]
    marked += _after_label(text) if marked else ()
    queries = [(position, sql) for position, sql in marked if _is_wanted(sql, writes)]
    if queries and writes:
        framing = (piece for piece in marked if steps.frames_a_transaction(piece[1]))
        return steps.joined(text, list({*queries, *framing}))
    if queries:
        return max(queries)[1]
    unmarked = among_prose(text, writes=writes)
    return max(marked)[1] if marked and not _is_wanted(unmarked, writes) else unmarked


def _code_blocks(text: str) -> Iterator[tuple[int, str]]:
    """A reply cut off by a token limit leaves its last block open, and that one counts too."""
    fences = list(_unquoted(_FENCE, text))
    if not fences:
        return
    ends = [fence.start() for fence in fences[1:]] + [len(text)]
    blocks = [text[fence.end() : end] for fence, end in zip(fences, ends, strict=True)]
    head = text[: fences[0].start()]
    is_inside = _was_opened_by_the_prompt(head, blocks)
    if is_inside:
        yield 0, leading_statement(head)
    previous = ""
    for fence, block in zip(fences, blocks, strict=True):
        language = None if begins_a_statement(block) else _LANGUAGE.match(block)
        says_sql = bool(language and language["sql"])
        is_inside = not is_inside or (says_sql and not block[0].isspace())
        if not is_inside or (language and re.fullmatch(_ASIDES, language["other"] or "", re.I)):
            continue
        is_closed = fence is not fences[-1]
        code = in_a_block(block[language.end() if language else 0 :], is_closed=is_closed)
        if code and (says_sql or _is_code(code)) and not (is_closed and _is_piece(code, previous)):
            previous = code
            yield fence.end(), code


def _is_code(text: str) -> bool:
    """Rows of a result may begin like a query too: `Select Foods`, `selected`."""
    start = text[:2000].lstrip()
    if begins_a_statement(text) and not start[:4].istitle():
        return True
    is_opened = begins_a_statement(text) or begins_a_read(start[:40])
    return is_opened and (start[:3].isupper() or "from" in words(start))


def _is_piece(code: str, query: str) -> bool:
    """An explanation may go through the query clause by clause, with a block for each."""
    piece = words(code)
    return "from" not in piece and " ".join(piece) in " ".join(words(query[:5000]))


def _was_opened_by_the_prompt(head: str, blocks: list[str]) -> bool:
    if _LANGUAGE.match(blocks[0]) or (begins_a_statement(blocks[0]) and len(blocks) % 2 == 0):
        return False
    return begins_a_statement(head) and not head.rstrip().endswith(":")


def _after_marks(text: str) -> Iterator[tuple[int, str]]:
    for mark in list(_unquoted(_MARK, text))[-_MOST_TRIES:]:
        rest = text[mark.end() :].partition("]]>")[0]
        if _is_code(rest) and _is_code(sql := leading_statement(rest)):
            yield mark.end(), sql


def _after_label(text: str) -> Iterator[tuple[int, str]]:
    """A draft may be in a block, and the final query bare. One in a sentence is only a mention."""
    for label in list(_FINAL_LABEL.finditer(text))[-_MOST_TRIES:]:
        if _is_code(rest := text[label.end() :]):
            sql = leading_statement(rest)
            if syntax(sql) != Syntax.BROKEN and not sql.endswith("."):
                yield label.end(), sql


def _in_json(text: str, writes: bool) -> Iterator[tuple[int, str]]:
    end = 0
    for brace in islice(_OBJECT.finditer(text), _MOST_TRIES):
        if brace.start() >= end and not text.endswith("'", 0, brace.start()):
            try:
                value, end = json.JSONDecoder(strict=False).raw_decode(text, brace.start())
                sql = _in_value(value, writes)
            except (ValueError, RecursionError):
                continue
            if sql:
                yield end, sql


def _in_value(value: object, writes: bool) -> str:
    """The query in a JSON value, such as a tool call, whose arguments may be JSON again."""
    if isinstance(value, str):
        is_marked = value.lstrip().startswith("{") or "```" in value
        return _in_text(value, writes) if is_marked or begins_a_statement(value) else ""
    if isinstance(value, dict):
        fields = {key.lower(): field for key, field in value.items()}
        for key in _SQL_KEYS:
            if isinstance(sql := fields.get(key), str) and sql.strip():
                return _in_text(sql, writes) if "```" in sql else without_terminator(sql)
        likeliest_last = sorted(fields, key=lambda key: len(_LIKELY_KEY.findall(key)))
        value = [fields[key] for key in likeliest_last]
    items = reversed(value) if isinstance(value, list) else ()
    return next((sql for item in items if (sql := _in_value(item, writes))), "")


def _unquoted(marker: re.Pattern[str], text: str) -> Iterator[re.Match[str]]:
    """The markers, but for those that a string literal or a code span only mentions."""
    for found in marker.finditer(text):
        start, end = found.span()
        before, after = text[max(0, start - 2) : start], text[end : end + 2]
        in_string = before.endswith(("'", "%")) and after.startswith(("'", "%"))
        in_code_span = before[-1:] == after[:1] == "`" and "``" not in (before, after)
        if not (in_string or in_code_span):
            yield found
