"""PostgreSQL's tokens, and the statements of a script as psql would send them.

Bytes, not text: a dump may be in any encoding that it declares, and larger than memory.
"""

import mmap
import re
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import dropwhile, islice
from pathlib import Path

from referee.errors import InputError

Source = bytes | mmap.mmap

_QUOTED = rb"""
    [eE]'(?:[^'\\]++|\\.|'')*+'? | (?:'[^']*+'?)++ | (?:"[^"]*+"?)++
  | (?P<tag>\$(?:[A-Za-z_\x80-\xff][\w\x80-\xff]*+)?\$) .*? (?:(?P=tag)|\Z)
"""
_WORD = rb"[A-Za-z_\x80-\xff][\w$\x80-\xff]*+"
_FLAGS = re.DOTALL | re.VERBOSE
_BLANK = re.compile(rb"(?:\s++|--[^\n\r]*+)*+")
_TOKEN = re.compile(rb"%b | %b | \d++ | :: | ." % (_QUOTED, _WORD), _FLAGS)
_TO_SEMICOLON = re.compile(
    rb"(?: [\d\s,().]++ | %b | %b | --[^\n\r]*+ | [^;/] | /(?!\*) )*+" % (_QUOTED, _WORD), _FLAGS
)
_COMMENT_MARK = re.compile(rb"/\*|\*/")
_LINE = re.compile(rb"[^\n]*+\n?")
_END_OF_ROWS = re.compile(rb"\n\\\.\r?(?:\n|\Z)")
_HARMLESS_COMMAND = re.compile(
    rb"\\(c|connect|(un)?restrict|(un)?set|pset|q?echo|timing|encoding)\b"
)
_NOT_PLAIN = re.compile(rb"--|/\*|\$|\b[eE]'|\s\[")
_ESCAPE = re.compile(
    rb"\\(?:([0-7]{1,3})|x([\da-fA-F]{1,2})|(u[\da-fA-F]{4}|U[\da-fA-F]{8})|(.))", re.DOTALL
)
_CONTROLS = {b"b": b"\b", b"f": b"\f", b"n": b"\n", b"r": b"\r", b"t": b"\t"}
_HEAD_WORDS = 12
_BOM = b"\xef\xbb\xbf"


@dataclass(frozen=True)
class Statement:
    sql: bytes
    """Without its semicolon."""
    rows: bytes | memoryview = b""
    """What follows a COPY FROM STDIN."""
    start: int = 0

    @property
    def head(self) -> str:
        """Its first words, in lower case and with one space between them."""
        first = islice(tokens(self.sql), _HEAD_WORDS)
        return b" ".join(token[0][:64] for token in first).decode("latin-1").lower()

    @property
    def name(self) -> bytes:
        """The table that a CREATE TABLE makes, as it is written there."""
        words = (token[0] for token in tokens(self.sql))
        next(word for word in words if word.lower() == b"table")
        named = dropwhile(lambda word: word.lower() in (b"if", b"not", b"exists"), words)
        first, dot, second = (next(named, b"") for _ in range(3))
        return first + dot + second if dot == b"." else first


def tokens(sql: Source, start: int = 0) -> Iterator[re.Match[bytes]]:
    while token := _TOKEN.match(sql, _after_blanks(sql, start)):
        yield token
        start = token.end()


def plain(sql: bytes) -> bytes:
    r"""Without comments, which may nest, and with `$$a$$` and `E'\x61'` written as `'a'`."""
    if not _NOT_PLAIN.search(sql):
        return sql
    pieces, end = [], 0
    for token in tokens(sql):
        text, gap = token[0], sql[end : token.start()]
        if tag := token["tag"]:
            text = b" '%b'" % text[len(tag) : -len(tag)].replace(b"'", b"''")
        elif text[:2].lower() == b"e'":
            text = b" " + _ESCAPE.sub(_unescaped, text[1:])
        # Strings on two lines are one string.
        pieces += [b"" if not gap or text == b"[" else b"\n" if b"\n" in gap else b" ", text]
        end = token.end()
    return b"".join(pieces)


def _unescaped(escape: re.Match[bytes]) -> bytes:
    octal, byte, code, other = escape.groups()
    if code:
        found = chr(min(int(code[1:], 16), 0x10FFFF)).encode(errors="replace")
    elif other:
        found = _CONTROLS.get(other, other)
    else:
        found = bytes([int(octal, 8) & 0xFF if octal else int(byte, 16)])
    return found.replace(b"'", b"''")


def statements(script: Path) -> Iterator[Statement]:
    """Raises `InputError` at a psql command that would reach outside the script."""
    source = _mapped(script)
    start = len(_BOM) * (source[: len(_BOM)] == _BOM)
    while (start := _after_blanks(source, start)) < len(source):
        if source[start : start + 1] == b"\\":
            if not _HARMLESS_COMMAND.match(source, start):
                raise InputError(
                    f"line {line_at(script, start)}: a script may not reach other files or "
                    "programs with psql's commands. Give one file, as pg_dump writes it."
                )
            start = _end(_LINE, source, start)
            continue
        end = _end_of_statement(source, start)
        sql, rows, after = source[start:end], memoryview(b""), end + 1
        if sql[:4].lower() == b"copy" and any(t[0].lower() == b"stdin" for t in tokens(sql)):
            first = _end(_LINE, source, end)
            mark = _END_OF_ROWS.search(source, first - 1)
            if not mark:
                raise InputError(
                    f"line {line_at(script, start)}: the rows of this COPY have no \\. at their "
                    "end. The dump was cut short: make it again."
                )
            rows, after = memoryview(source)[first : mark.start() + 1], mark.end()
        if sql:
            yield Statement(sql, rows, start)
        start = after


def line_at(script: Path, position: int) -> int:
    source, block = _mapped(script), 1 << 20
    starts = range(0, position, block)
    return 1 + sum(source[start : min(start + block, position)].count(b"\n") for start in starts)


def _mapped(script: Path) -> Source:
    with script.open("rb") as file:
        return mmap.mmap(file.fileno(), 0, prot=mmap.PROT_READ) if script.stat().st_size else b""


def _end_of_statement(source: Source, start: int) -> int:
    if source[start : start + 6].lower() == b"create":
        return _end_of_definition(source, start)
    end = _end(_TO_SEMICOLON, source, start)
    while source[end : end + 1] == b"/":
        end = _end(_TO_SEMICOLON, source, _after_blanks(source, end))
    return end


def _end_of_definition(source: Source, start: int) -> int:
    """A rule has semicolons in brackets, and a function between BEGIN ATOMIC and END."""
    brackets = blocks = 0
    previous = b""
    for token in tokens(source, start):
        word = token[0].lower()
        if word == b";" and brackets <= 0 and not blocks:
            return token.start()
        brackets += (word == b"(") - (word == b")")
        if blocks or (previous, word) == (b"begin", b"atomic"):
            blocks += (word in (b"atomic", b"case")) - (word == b"end")
        previous = word
    return len(source)


def _after_blanks(source: Source, start: int) -> int:
    """Block comments nest."""
    start = _end(_BLANK, source, start)
    while source[start : start + 2] == b"/*":
        depth = 0
        for mark in _COMMENT_MARK.finditer(source, start):
            if not (depth := depth + (1 if mark[0] == b"/*" else -1)):
                break
        start = len(source) if depth else _end(_BLANK, source, mark.end())
    return start


def _end(pattern: re.Pattern[bytes], source: Source, start: int) -> int:
    match = pattern.match(source, start)
    return match.end() if match else start
