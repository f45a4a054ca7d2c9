"""Which column of a results file is the answer. Such a file often holds the gold as well."""

import re
from collections.abc import Iterator, Sequence

from referee.errors import InputError
from referee.formats.columns import listing
from referee.formats.records import Record

_SQL = r"(?:sql_?query|sql|query)"
_PREDICTED = re.compile(
    rf"(?:{_SQL}_?|model_?)?(?:preds?|predict(?:ed|ions?)?|gen|generat(?:ed|ion))"
    rf"(?:_?(?:{_SQL}|text|answer|output))?"
)
# Spider keeps its gold under `query`, BIRD under `SQL`, and tuning sets under the others.
_EITHER = re.compile(rf"{_SQL}|(?:model_?)?(?:output|answer|response|completion)|model_?{_SQL}")
# These count only in a file that has none of the names above them.
_SEVERAL_PREDICTED = re.compile(
    r"(?:pred(?:ict(?:ed)?)?|gen(?:erated)?|candidate|sampled)_?(?:sqls|queries)|final_?sql"
)
_SEVERAL_EITHER = re.compile(
    r"(?:model_?)?(?:outputs|answers|responses|completions|generations|repl(?:y|ies))"
    r"|sqls|queries|samples|candidates|messages"
)
_NO_ANSWER = re.compile(
    rf"(?:{_SQL}_?)?(?:gold(?:en)?|gt|ground_?truth|ref(?:erence)?|target|expected|label|broken)"
    rf"(?:_?{_SQL})?|question|evidence|hint|schema|prompt|instruction|input|error|feedback"
    r"|nlq|external_knowledge|instructions|cot|(?:in|out)put_seq|(?:query|question)_toks\w*"
    r"|sql_(?:prompt|context|explanation)|reward_(?:model|spec)"
)
_SQL_WORDS = re.compile(
    r"\b(?:select|insert\s+into|delete\s+from|update\s+\w+\s+set|alter\s+table)\b", re.IGNORECASE
)
# The keys by which a data set's own records are known, and the key of their gold.
_QUESTION_RECORDS = (
    ({"db_id", "question", "query"}, "query"),
    ({"db_id", "question", "evidence", "sql"}, "sql"),
    ({"db_id", "question", "external_knowledge", "sql"}, "sql"),
    ({"db_name", "question", "instructions", "query"}, "query"),
    ({"sql_prompt", "sql_context", "sql"}, "sql"),
)
# A trace file and a run's download hold every query that was tried, and the final one under `sql`.
_TRACE_KEYS = frozenset({"task_id", "sql", "messages"})


def is_prediction(name: str) -> bool:
    return bool(_PREDICTED.fullmatch(name) or _SEVERAL_PREDICTED.fullmatch(name))


def may_be_answer(name: str) -> bool:
    return is_prediction(name) or bool(_EITHER.fullmatch(name) or _SEVERAL_EITHER.fullmatch(name))


def answer_columns(rows: Sequence[Record], *, has_ids: bool) -> Iterator[str]:
    """Each row's. The whole file decides, so a row with no prediction never offers its gold."""
    names = list(dict.fromkeys(name for row in rows for name in row.values))
    if _TRACE_KEYS.issubset(names):
        yield from ["sql"] * len(rows)
        return
    predicted = [*filter(_PREDICTED.fullmatch, names)] or [*filter(is_prediction, names)]
    candidates = set(predicted) or {*filter(_EITHER.fullmatch, names), *_holding_queries(rows)}
    candidates = candidates or set(filter(may_be_answer, names))
    added = None if predicted else _added_column(rows, names, candidates, has_ids=has_ids)
    for row in rows:
        found = [name for name in row.values if (name == added if added else name in candidates)]
        if len(found) > 1:
            raise InputError(
                f"{row.place}: the answer could be under any of {_named(found)}. Say which, as in "
                f"--column sql={found[-1][:100]}, or name the model's column predicted_sql."
            )
        if not found or not (added or may_be_answer(found[0])):
            keys = _named([added] if added else predicted or ["predicted_sql", "sql"])
            raise InputError(
                f"{row.place}: needs one of the keys {keys}. Give null for no answer, "
                "or name the answers' column, as in --column sql=NAME."
            )
        yield found[0]


def _added_column(
    rows: Sequence[Record], names: list[str], candidates: set[str], *, has_ids: bool
) -> str | None:
    """In a copy of a data set's own records, the one column of queries beside the gold."""
    gold = next((gold for keys, gold in _QUESTION_RECORDS if keys.issubset(names)), None)
    if gold is None:
        return None
    # Spider keeps the gold's parse tree under `sql`.
    trees = {name for row in rows for name, value in row.values.items() if isinstance(value, dict)}
    others = candidates - {gold} - trees
    if not others and not has_ids:
        raise InputError(
            f"{rows[0].place}: this looks like a file of questions, with their golds under {gold}. "
            f"If those are the model's answers, add --column sql={gold}."
        )
    return others.pop() if len(others) == 1 and others.isdisjoint(("sql", "query")) else None


def _holding_queries(rows: Sequence[Record]) -> set[str]:
    """A model's answers may be under any name, such as the model's own."""
    return {
        name
        for row in rows
        for name, value in row.values.items()
        if not _NO_ANSWER.fullmatch(name) and _mentions_sql(value)
    }


def _mentions_sql(value: object) -> bool:
    pending = [value]
    while pending:
        match pending.pop():
            case str(text) if _SQL_WORDS.search(text):
                return True
            case list(items):
                pending.extend(items)
            case dict(fields):
                pending.extend(fields.values())
    return False


def _named(columns: Sequence[str]) -> str:
    return listing([column[:100] for column in columns])
