"""Breaking a task's gold, to make a task whose question is how to mend it."""

from collections.abc import Iterator
from pathlib import Path
from random import Random

from msgspec.structs import replace
from sqlglot import exp

from referee.answer_key import AnswerKey
from referee.engines import engine_for
from referee.engines.tokens import Token, tokens, words
from referee.hidden.analysis.syntax import parse, render
from referee.sandbox import Sandbox
from referee.spec import Dialect, TaskSpec
from referee.store import Store
from referee.tasks.hidden_databases import analyse
from referee.types import Query, Verdict

_SHARE_OF_SLIPS = 0.35
_TRIED = 6
_MUTATING_CPU_S = 120
_NO_PERSONS_MISTAKES = ("overlook some rows", "drop a branch", "hard-code a subquery")
_MISSPELT = {
    "select": "SELCT",
    "from": "FORM",
    "where": "WHRE",
    "join": "JION",
    "group": "GRUOP",
    "order": "ODER",
    "having": "HAVNG",
    "distinct": "DISTINT",
    "limit": "TOP",
    "avg": "AVERAGE",
}


def repair_task(task: TaskSpec, key: str, sandbox: Sandbox, seed: str) -> TaskSpec | None:
    """The task with a broken query that its answer key rejects, if one is found."""
    rng = Random(f"{seed}:{task.golds[0]}")
    mutants = sandbox.call(_mutants, task, key, sandbox.store.folder, seed, cpu_s=_MUTATING_CPU_S)
    kinds = [("logic", mutants), ("syntax", list(slips(task.golds[0])))]
    if rng.random() < _SHARE_OF_SLIPS:
        kinds.reverse()
    for kind, queries in kinds:
        for sql in rng.sample(queries, min(len(queries), _TRIED)):
            [graded] = sandbox.grade([Query.of(key, sql)])
            # A slip must fail to run: a dropped comma can also turn a column into an alias.
            if graded.verdict == (Verdict.WRONG if kind == "logic" else Verdict.ERROR):
                return replace(task, broken_query=sql, tags=(*task.tags, f"repair-{kind}"))
    return None


def slips(sql: str) -> Iterator[str]:
    """Each has one token misspelt or left out, as `SELECT a FORM t` has."""
    found = list(tokens(sql))
    for previous, token in zip([None, *found], found, strict=False):
        if (slip := _slip(sql, token, previous)) is not None:
            yield sql[: token.start] + slip + sql[token.end :]


def _slip(sql: str, token: Token, previous: Token | None) -> str | None:
    written = sql[token.start : token.end]
    if token.text in (",", ")", "by", "end", "on"):
        return ""
    if written.startswith("'"):
        return written[:-1]
    if previous and previous.text in (".", "from", "join") and written.isidentifier():
        return written[:-1] if len(written) > 3 else None
    return _MISSPELT.get(token.text)


def _mutants(task: TaskSpec, key: str, folder: Path, seed: str) -> list[str]:
    store = Store(folder)
    mutants = analyse(task, AnswerKey.load(store, key), seed, store).mutants
    dialect = task.database.dialect
    return [as_typed(m.sql, dialect) for m in mutants if m.kind not in _NO_PERSONS_MISTAKES]


def as_typed(sql: str, dialect: Dialect = "sqlite") -> str:
    """Without the TRUE or FALSE that stands for a dropped condition, or needless quotes."""
    if (tree := parse(sql, engine_for(dialect).sqlglot_dialect)) is None or words(sql)[
        0
    ] == "create":
        return sql
    for truth in list(tree.find_all(exp.Boolean)):
        holder = truth.parent
        if isinstance(holder, exp.Where | exp.Having) and truth.this:
            holder.pop()
        elif holder and (type(holder), truth.this) in ((exp.And, True), (exp.Or, False)):
            holder.replace(holder.expression if holder.this is truth else holder.this)
    for column in tree.find_all(exp.Column):
        # A quoted name with no table may be a string.
        for name in column.find_all(exp.Identifier) if column.table else ():
            name.set("quoted", engine_for(dialect).identifier(name.name) != name.name)
    return render(tree)
