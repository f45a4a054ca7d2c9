"""Facts about how an answer is written, most of them for the rubrics that give credit for form.

They are read from tokens. Parsing with sqlglot takes 0.4 ms, and a small query under 0.1 ms.
"""

from collections import Counter
from collections.abc import Iterable, Sequence, Set
from functools import lru_cache
from itertools import pairwise

from referee.answer_key import GoldKey
from referee.engines import Column, Result
from referee.engines.sqlite.grammar import KEYWORDS
from referee.engines.tokens import outermost, selects_star, words
from referee.types import QueryFeatures

_ENDS_SELECT_LIST = {"from", "where", "group", "order", "limit", "union", "except", "intersect"}


def wording(sql: str, golds: Iterable[GoldKey]) -> QueryFeatures:
    """How many tokens and keywords the answer has of the gold that it is closest to."""
    used = frozenset(words(sql))
    tokens, keywords = max(
        (_share(used, wanted), _share(used, wanted & KEYWORDS))
        for wanted in (_gold_words(gold.sql) for gold in golds)
    )
    return QueryFeatures(
        token_share=tokens, keyword_share=keywords, select_from={"select", "from"} <= used
    )


def sources(sql: str, result: Result, tables: Set[str], gold: GoldKey) -> QueryFeatures:
    """How many of the gold's tables the answer reads, and of its columns it selects."""
    table_share = _share(tables, set(gold.tables))
    if selects_star(sql):
        return QueryFeatures(star=True, table_share=table_share)
    if gold.tables and not tables:
        return QueryFeatures()
    offered = set().union(*_identities(sql, result.columns, result.rows))
    wanted = _identities(gold.sql, gold.columns, gold.expected[0].rows)
    selected = sum(not offered.isdisjoint(identity) for identity in wanted)
    return QueryFeatures(table_share=table_share, column_share=selected / len(wanted))


def restates(sql: str, gold: str) -> bool:
    """Whether a query that runs is the gold, but for layout, comments and letter case."""
    if sql == gold:
        return True
    wanted = _restatable_words(gold)
    # SQLite ignores the case of ASCII letters alone.
    return wanted is not None and sql.isascii() and words(sql) == wanted


@lru_cache(maxsize=4096)
def _restatable_words(gold: str) -> list[str] | None:
    """None where layout may matter: a subquery's column is named by its text, as `"a + b"` is."""
    found = words(gold)
    may_use_a_text = '"' in gold or "natural" in found
    return None if not gold.isascii() or (may_use_a_text and found.count("select") > 1) else found


@lru_cache(maxsize=1024)
def _gold_words(sql: str) -> frozenset[str]:
    return frozenset(words(sql))


def _share(used: Set[str], wanted: Set[str]) -> float:
    return len(used & wanted) / len(wanted) if wanted else 1.0


def _identities(
    sql: str, columns: Sequence[Column], rows: Sequence[Sequence[object]]
) -> list[set[object]]:
    """What each output column is known by: its source or expression, and its values.

    Never its name, which an agent cannot know and could fake.
    """
    computed = any(column.origin is None for column in columns)
    expressions = _expressions(sql) if computed else ()
    identities: list[set[object]] = []
    for index, column in enumerate(columns):
        identity: set[object] = set()
        if column.origin is not None:
            identity.add((column.table, column.origin))
        elif len(expressions) == len(columns):
            identity.add(expressions[index])
        if rows:
            identity.add(frozenset(Counter(row[index] for row in rows).items()))
        identities.append(identity)
    return identities


@lru_cache(maxsize=256)
def _expressions(sql: str) -> tuple[str, ...]:
    """The outermost select list, without aliases, table names or layout."""
    items = []
    start = None
    for token in outermost(sql):
        if start is None:
            start = token.end if token.text == "select" else None
        elif token.text == "," or token.text in _ENDS_SELECT_LIST:
            items.append(sql[start : token.start])
            start = token.end
            if token.text != ",":
                break
    else:
        items.append(sql[start:])
    return tuple(map(_bare, items))


def _bare(item: str) -> str:
    parts = words(item)
    if parts[-2:-1] == ["as"]:
        del parts[-2:]
    return " ".join(part for part, after in pairwise([*parts, ""]) if "." not in (part, after))
