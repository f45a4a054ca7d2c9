"""A base model does not stop at its answer: it repeats it, or invents the next question."""

import re
from collections.abc import Iterator
from itertools import islice

from referee.formats.replies.grammar import Syntax, serves_a_write_task, syntax
from referee.formats.replies.statements import OPENER, leading_statement

_QUESTION_HEADING = re.compile(
    r"^(?:[#*\[ ]*+(?:Question|QUESTION)|\#++ *+(?:Instruction|Task|Input|User))"
    r"(?: \d++)?(?:[*\]]*+[ \t\r]*+$|\**+:)",
    re.MULTILINE,
)
_MOST_TRIES = 20
_MOST_REPEATS_MEANT = 10


def without_repeats(reply: str) -> str:
    """If the reply only repeats itself from some statement on, that much of it once."""
    for opener in islice(OPENER.finditer(reply), _MOST_TRIES):
        rest = reply[opener.start() :]
        period = rest.find(rest[: len(rest) // 2], 1)
        if period < len(opener[0]) or not rest.startswith(rest[period:]):
            continue
        sql = leading_statement(once := rest[:period])
        repeats, cut = divmod(len(rest), period)
        # To run a write twice is another change, and may be meant.
        is_whole = cut == 0 or cut >= len(sql)
        is_meant = serves_a_write_task(sql) and is_whole and repeats < _MOST_REPEATS_MEANT
        if syntax(sql) == Syntax.COMPLETE and not is_meant:
            return reply[: opener.start()] + once.rstrip()
    return reply


def before_questions(text: str) -> Iterator[str]:
    """The text up to each heading that announces a question, the shortest first."""
    return (text[: found.start()] for found in islice(_QUESTION_HEADING.finditer(text), 3))
