"""Where a query begins and ends in text that does not mark it off.

A query is cut only at a semicolon, at a closing delimiter, at the end of a line or at a sentence.
"""

import ast
import json
import re
from contextlib import suppress
from enum import IntEnum
from itertools import islice
from string import ascii_letters

from referee.engines.tokens import is_blank, words
from referee.formats.replies import lines, steps
from referee.formats.replies.grammar import (
    TABLE_NAMED,
    WHOLE_TABLE,
    Syntax,
    begins_a_read,
    serves_a_write_task,
    syntax,
)
from referee.formats.replies.sentences import without_sentence

_COMMENTS = r"(?:\s|--[^\n]*+|/\*(?s:.*?)(?:\*/|\Z))*+"
_NAME = r"""(?:\w++|"[^"\n]*+"|`[^`\n]*+`|\[[^\[\]\n]*+\])"""
_GAP = r"(?:\s++|--[^\n]{0,300}+|/\*(?s:.{0,300}?)\*/){0,20}+"
_WRITE = (
    r"(?:INSERT|REPLACE)\s++(?:OR\s++\w++\s++)?INTO\b|DELETE\s++FROM\b|"
    rf"UPDATE\s++(?:OR\s++\w++\s++)?{_NAME}(?:\.{_NAME})?\s++(?:AS\s++{_NAME}\s++)?SET\b|"
    r"(?:CREATE|DROP|ALTER)\s++(?:TEMP\w*+\s++|UNIQUE\s++)?(?:TABLE|VIEW|INDEX|TRIGGER)\b|"
    r"BEGIN(?:\s++(?:DEFERRED|IMMEDIATE|EXCLUSIVE))?(?:\s++TRANSACTION)?\s*+;"
)
_OPENING = (
    r"(?:SELECT\b|VALUES\s*+\(|PRAGMA\s|EXPLAIN\s++(?:QUERY|SELECT)\b|"
    rf"(?-i:WITH)\b|WITH\b{_GAP}(?:RECURSIVE\b{_GAP})?{_NAME}\s*+(?:\([^()]*+\)\s*+)?"
    r"AS\s*+(?:\(|MATERIALIZED|NOT|\Z)|"
    rf"ATTACH\s++(?:DATABASE\b|')|{_WRITE})"
)
_FURTHER_WRITE = re.compile(rf"{_WRITE}|(?:COMMIT|ROLLBACK)\b|END\s*+(?:;|TRANSACTION)", re.I)
# Not \b, since some scripts put no space before a Latin word.
OPENER = re.compile(rf"(?<![A-Za-z0-9_]){_OPENING}", re.I)
_LEADING_OPENER = re.compile(rf"{_COMMENTS}[(\s]*+(?:{_OPENING}|{WHOLE_TABLE})", re.I)
_TABLE_ALONE = re.compile(rf"(?:^|(?<=`))(?:{WHOLE_TABLE}|(?=TABLE){TABLE_NAMED}$)", re.MULTILINE)
_BLANKS = re.compile(_COMMENTS)
# A fence; a closing tag, also a miswritten one; the end of LaTeX; a token that ends a model's turn.
_CLOSE = (
    r"```|</(?!\*)|<\\[A-Za-z]|<[|\uff5c]|\[/[A-Za-z]+\]|\\[\])]|\\end\{|\#\#\#|"
    r"<(?i:answer|solution|sql|eos|pad|unk|br|escape|end_of_\w++|\w++\|)>"
)
_BOUNDARY = re.compile(
    rf"""(?P<close>{_CLOSE}|\}}|(?:\*\*|^[ \t]*+(?:~{{3,}}+|``?|'{{3}}|"{{3}}))[ \t\r]*+$)
      | (?P<semicolon>;) | (?P<newline>\n) | \{{[^{{}}\n]*+\}}
      | (?<=[\s(,=|])(?:\$\$[^$\n]*+\$\$|E'(?:[^'\\\n]|\\.|'')*+')
      | '[^']*+'? | "[^"]*+"? | `[^`]*+`? | \[[^\]\n]*+\]? | --[^\n]*+ | /\*(?s:.*?)(?:\*/|\Z)""",
    re.VERBOSE | re.MULTILINE,
)
_LINE = re.compile(rf"(?:\{{[^{{}}]*+\}}|(?!{_CLOSE})[^;}}])*+")
_PYTHON_STRING = re.compile(r"""'(?:[^'\\\n]|\\[\\'"nrt])*+'""")
_STANDS_ALONE = re.compile(r"(?:^|[\n:\uff1a>\]])[ \t*]*+[\"'`“]*+\Z")
_COMMENT_LINES = re.compile(r"(?:^--[ \w][^\n]*+\n)+\Z", re.MULTILINE)
_NEXT_QUESTION = re.compile(
    r"^[#* ]*+(?:Question:|\w++ ?[:\uff1a][^\n]*[?\uff1f]\s*?$)", re.MULTILINE
)
_QUOTES = {mark: mark for mark in ('"""', "**", '"', "'", "``", "`", "$$", "$")}
_QUOTES |= {"“": "”", "„": "“", "\u2018": "\u2019", "«": "»", "「": "」", "『": "』", "【": "】"}
_BRACKETS = {"[": "]", "<<": ">>"}
# These bound the work on a reply that repeats itself for pages.
_MOST_OPENERS = 100
_MOST_PARSES = 30
_MOST_READINGS = 3


class _Certainty(IntEnum):
    """How sure it is that a stretch of a reply is the query which the model means."""

    NONE = 0
    DESCRIPTION = 1
    FRAGMENT = 2
    IN_A_SENTENCE = 3
    STANDS_ALONE = 4


def begins_a_statement(text: str) -> bool:
    return _LEADING_OPENER.match(text) is not None


def among_prose(text: str, *, writes: bool) -> str:
    """The last query that stands alone; else the last in a sentence; else the first fragment."""
    best, surest, position = "", _Certainty.NONE, 0
    pieces: list[tuple[int, str]] = []
    unread = _MOST_READINGS * len(text) + 10_000
    for _ in range(_MOST_OPENERS):
        if unread < 0 or not (opener := OPENER.search(text, position)):
            break
        start = opener.start()
        if surest == _Certainty.STANDS_ALONE and _NEXT_QUESTION.search(text, position, start):
            break  # The model has gone on to invent another example.
        before = text[max(0, start - 200) : start]
        sql, end = _quoted(text, start, before) or _enclosed(text, start, before)
        certainty, unread = _certainty(sql, before, writes=writes), unread - (end - start)
        if sql in best and any(map(str.isalpha, _line_at(text, end))):
            # An explanation quotes a part of the query.
            certainty = min(certainty, _Certainty.IN_A_SENTENCE)
        sql = _with_its_opening(sql, text[:start])
        if writes and not serves_a_write_task(sql):
            certainty = min(certainty, _Certainty.FRAGMENT)
        if certainty > surest or certainty == surest >= _Certainty.IN_A_SENTENCE:
            best, surest = sql, certainty
        if writes and certainty == _Certainty.STANDS_ALONE:
            pieces.append((start, sql))
        position = end if certainty > _Certainty.DESCRIPTION else opener.end()
    if surest < _Certainty.STANDS_ALONE and _is_misspelt_query(text):
        return leading_statement(text)
    if not best and (table := _TABLE_ALONE.search(text)):
        return leading_statement(text[table.start() :].partition("`")[0])
    return steps.joined(text, pieces) if pieces else best


def leading_statement(text: str) -> str:
    """The statement with which the text begins, without the prose after it."""
    return _unquoted(text, 0)[0]


def without_terminator(sql: str) -> str:
    """Without a final semicolon, and any comment after it."""
    if ";" in sql:
        semicolons = (found.start() for found in _BOUNDARY.finditer(sql) if found["semicolon"])
        ends = (end for end in islice(semicolons, _MOST_PARSES) if is_blank(sql[end:]))
        sql = sql[: next(ends, None)]
    return sql.strip()


def in_a_block(code: str, *, is_closed: bool) -> str:
    """What a closed code block holds stands as it is, but for prose after its semicolon."""
    if not is_closed and begins_a_statement(code):
        return leading_statement(code)
    if ";" in code.rstrip(";\n ") and begins_a_statement(code):
        sql, end = _unquoted(code, 0)
        rest = code[end:]
        if rest.startswith(";") and not OPENER.search(rest) and lines.is_prose(rest[1:500].strip()):
            return sql
    return without_terminator(code)


def _unquoted(text: str, start: int) -> tuple[str, int]:
    end = _end(text, start)
    return without_terminator(text[start:end]), end


def _enclosed(text: str, start: int, before: str) -> tuple[str, int]:
    """Without a bracket, or a quote set off by a space, that was opened just before the query."""
    sql, end = _unquoted(text, start)
    pairs = (_QUOTES | _BRACKETS).items()
    opener, closer = next((pair for pair in pairs if before.rstrip().endswith(pair[0])), ("", ""))
    inner = sql.removesuffix(".")
    unpaired = sql.count(closer) % 2 if opener == closer else sql.count(closer) - sql.count(opener)
    if closer and unpaired > 0 and inner.endswith(closer * unpaired):
        sql = inner.removesuffix(closer * unpaired).rstrip()
    query = without_sentence(sql, is_in_a_sentence=not _STANDS_ALONE.search(before))
    return query, end if query == sql else start + len(query)


def _end(text: str, start: int) -> int:
    parses, statement = 0, start
    next_line = _after_blanks(text, start)
    for boundary in _BOUNDARY.finditer(text, start):
        if boundary["close"]:
            return boundary.start()
        if boundary["semicolon"]:
            if not _is_second_statement(text, boundary.end()):
                return boundary.start()
            statement = boundary.end()
        if not boundary["newline"] or boundary.start() < next_line:
            continue
        next_line = _after_blanks(text, boundary.end())
        line = _line_at(text, next_line)
        if line and lines.is_prose(line) and (parses := parses + 1) <= _MOST_PARSES:
            sql = text[statement : boundary.start()]
            is_apart = "\n" in text[boundary.end() : next_line]
            if _is_write(text, next_line) or lines.continues(sql, line, after_blank_line=is_apart):
                continue
            following = _line_at(text, next_line + len(line) + 1)
            if is_apart or line.endswith(":") or not lines.resumes(sql, following):
                return boundary.start()
    return len(text)


def _is_second_statement(text: str, position: int) -> bool:
    """One is left in, for the grader to refuse. So is a clause after a stray semicolon."""
    start = _after_blanks(text, position)
    line = _line_at(text, start)
    first = (line.split() or [""])[0]
    is_sql = OPENER.match(text, start) or (first.isupper() and first.lower() in lines.CLAUSES)
    return _is_write(text, start) or (bool(is_sql) and not lines.is_description(line))


def _is_write(text: str, start: int) -> bool:
    """One in lower case may read like prose: `alter table boat add column town`."""
    is_opened = _FURTHER_WRITE.match(text, start) is not None
    return is_opened and syntax(_line_at(text, start)) != Syntax.BROKEN


def _quoted(text: str, start: int, before: str) -> tuple[str, int] | None:
    """The query up to the quote that closes the one before it. It may hold such quotes itself."""
    closer = next((_QUOTES[opener] for opener in _QUOTES if before.endswith(opener)), None)
    if closer is None:
        return None
    value, end = _string_literal(text, start - 1) if closer in ("'", '"') else ("", start)
    if "\\" in text[start:end]:
        return without_terminator(value), end
    closings = re.compile(rf"{re.escape(closer)}(?![A-Za-z0-9_])").finditer(text, start)
    ends = [found.start() for found in islice(closings, _MOST_PARSES)]
    ends = [end for end in ends if text.count(closer, start, end) % 2 == 0]
    complete = (end for end in ends if syntax(text[start:end]) == Syntax.COMPLETE)
    if not ends:
        return None
    end = next(complete, ends[0])
    return without_terminator(text[start:end]), end


def _string_literal(text: str, start: int) -> tuple[str, int]:
    """The value and the end of a tool call's argument, as JSON or as Python writes it."""
    with suppress(ValueError, SyntaxError):
        if literal := _PYTHON_STRING.match(text, start):
            return ast.literal_eval(literal[0]), literal.end()
        return json.JSONDecoder(strict=False).raw_decode(text, start)
    return "", start


def _certainty(sql: str, before: str, *, writes: bool) -> _Certainty:
    parsed, line = syntax(sql), _line_at(sql, 0)
    is_capitals, is_complete = sql[:4].isupper(), parsed == Syntax.COMPLETE
    stands_alone = _STANDS_ALONE.search(before) is not None
    tokens = words(sql)
    is_write = writes and is_complete and _is_write(sql, 0)
    has_source = is_write or "from" in tokens[:-1]
    if not (is_complete and has_source) and lines.is_description(line):
        is_written_as_sql = is_capitals or (stands_alone and sql[0].islower())
        return _Certainty.DESCRIPTION if is_written_as_sql else _Certainty.NONE
    is_sentence = not stands_alone and line != sql and lines.ends_a_sentence(line)
    if parsed == Syntax.BROKEN and (sql[:4].istitle() or is_sentence):
        return _Certainty.DESCRIPTION
    if not (is_capitals or stands_alone or (is_complete and has_source)):
        return _Certainty.NONE
    is_schema = not writes and tokens[0] in ("create", "insert")
    if is_schema or (before.endswith(("`", "*")) and not has_source):
        return _Certainty.FRAGMENT
    if stands_alone:
        return _Certainty.STANDS_ALONE
    return _Certainty.IN_A_SENTENCE if has_source else _Certainty.FRAGMENT


def _with_its_opening(sql: str, before: str) -> str:
    """With the comments just above it, which may say `-- explore`."""
    if is_blank(before) and ";" not in before:
        return f"{before}{sql}".strip()
    comments = _COMMENT_LINES.search(before[-500:])
    return f"{comments[0]}{sql}" if comments else sql


def _is_misspelt_query(text: str) -> bool:
    """As in `SLECT a FROM t`, or a query that begins with a parenthesis."""
    if begins_a_statement(text):
        return text.lstrip().startswith("(")
    first = _line_at(text, _after_blanks(text, 0))
    is_code = first[:1] in ascii_letters and (first[:3].isupper() or not lines.is_prose(first))
    return is_code and begins_a_read(first)


def _after_blanks(text: str, position: int) -> int:
    blanks = _BLANKS.match(text, position)
    return blanks.end() if blanks else position


def _line_at(text: str, position: int) -> str:
    """Up to the end of the line or of the statement, and no more than it takes to judge it."""
    line = _LINE.match(text[position : position + 500].partition("\n")[0])
    return line[0].rstrip() if line else ""
