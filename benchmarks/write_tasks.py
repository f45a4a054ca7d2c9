"""How well write tasks are graded: the built-in suite, and tasks generated from each database.

    python -m benchmarks.write_tasks [--tasks N] [--verbose] DATABASE...

Mutants are made here, from the gold's statements, by code that selection does not share. One that
passes counts as missed if any of 200 more candidates, from another seed, tells it from the gold.
"""

from argparse import ArgumentParser
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from importlib import import_module
from pathlib import Path
from random import Random
from tempfile import TemporaryDirectory

from sqlglot import exp

from benchmarks.hidden_databases import rewrites
from benchmarks.hidden_databases.measures import is_correct, share
from referee.answer_key import AnswerKey
from referee.engines import QueryFailed
from referee.engines.sqlite import Database
from referee.engines.tokens import literal, quote
from referee.facts.profile.visible import Visible, open_visible
from referee.formats import read_suite
from referee.hidden.analysis.kept_facts import Relaxation
from referee.hidden.analysis.syntax import Node, render
from referee.hidden.generate.candidates import CandidateBuilder
from referee.hidden.generate.planning import make_plan
from referee.hidden.generate.recipes import make_recipe
from referee.hidden.writes.statements import parse_statements
from referee.limits import Limits
from referee.sandbox import Sandbox
from referee.store import Store
from referee.synthesis.selection import Kept, sound_tasks
from referee.tasks.building import build_task
from referee.tasks.hidden_databases import analyse
from referee.tasks.intake.databases import add_file
from referee.types import Graded, Query, Verdict

BUILT_IN = Path(__file__).parents[1] / "tasks_app/builtin/sql-writes"
CANDIDATES = 200
SIGNS = {exp.EQ: "=", exp.NEQ: "<>", exp.GT: ">", exp.GTE: ">=", exp.LT: "<", exp.LTE: "<="}


def mutants(gold: str, visible: Visible) -> Iterator[str]:
    rng, statements = Random(gold), parse_statements(gold)
    texts = [render(statement) for statement in statements]
    for number, statement in enumerate(statements):
        for place, node in enumerate(list(statement.dfs())):
            for replacement in _changes(node, visible, rng):
                copy = statement.copy()
                list(copy.dfs())[place].replace(exp.Var(this=replacement))
                yield "; ".join([*texts[:number], render(copy), *texts[number + 1 :]])
    table = rng.choice([name for name, profile in visible.tables.items() if profile.rows])
    first = f"rowid = (SELECT min(rowid) FROM {quote(table)})"
    yield f"{gold}; DELETE FROM {quote(table)} WHERE {first}"


def _changes(node: Node, visible: Visible, rng: Random) -> Iterator[str]:
    if type(node) in SIGNS and node.find_ancestor(exp.Where, exp.Having, exp.Join):
        sign = rng.choice([sign for kind, sign in SIGNS.items() if kind is not type(node)])
        yield f"{render(node.this)} {sign} {render(node.expression)}"
    elif isinstance(node, exp.Literal) and node.is_number:
        if not isinstance(node.parent, exp.Select) or not node.find_ancestor(exp.Exists):
            yield f"({node.name} + {rng.choice((-2, -1, 1, 2))})"
    elif isinstance(node, exp.Literal):
        yield literal(node.name[:-1])
    elif isinstance(node, exp.Where) and (source := _own_table(node)):
        table = visible.schema.table(source.name)
        columns = visible.tables[table.name].columns if table else {}
        for name in rng.sample(list(columns), min(2, len(columns))):
            column = f"{quote(source.alias_or_name)}.{quote(name)}"
            for value in map(literal, columns[name].format.examples[-1:]):
                yield f" WHERE ({render(node.this)}) AND {column} IS NOT {value}"
                yield f" WHERE ({render(node.this)}) OR {column} = {value}"


def _own_table(where: exp.Where) -> exp.Table | None:
    owner = where.parent
    source = owner and (owner.args.get("from_") if isinstance(owner, exp.Select) else owner)
    return source.this if source and isinstance(source.this, exp.Table) else None


def rewritten(gold: str) -> Iterator[str]:
    yield f"BEGIN;\n{gold.strip()};\nCOMMIT;"
    for change in (
        *(rewrites.other_aliases, rewrites.comma_joins, rewrites.reordered_where),
        *(_by_rowid, _returning, _inserted_backwards),
    ):
        statements = parse_statements(gold)
        before = [render(statement) for statement in statements]
        for statement in statements:
            change(statement)
        if (after := [render(statement) for statement in statements]) != before:
            yield "; ".join(after)


def _by_rowid(statement: Node) -> None:
    if isinstance(statement, exp.Update | exp.Delete) and (where := statement.args.get("where")):
        rows = f"SELECT rowid FROM {render(statement.this)} WHERE {render(where.this)}"
        where.set("this", exp.Var(this=f"rowid IN ({rows})"))


def _returning(statement: Node) -> None:
    if isinstance(statement, exp.Insert | exp.Update | exp.Delete):
        statement.set("returning", exp.Returning(expressions=[exp.Star()]))


def _inserted_backwards(statement: Node) -> None:
    """The new rows then get other keys."""
    if isinstance(statement, exp.Insert) and isinstance(statement.expression, exp.Select):
        statement.expression.order_by("1 DESC", copy=False)


def told_apart(kept: Kept, answers: list[str], store: Store) -> set[str]:
    """Runs in the sandbox's child."""
    analysis = analyse(kept.task, AnswerKey.load(store, kept.built.key), "another seed", store)
    plan, found = make_plan(analysis, Relaxation.NONE, Random(0)), set[str]()
    with CandidateBuilder(analysis, Limits()) as builder:
        recipes = (make_recipe(plan, analysis.seed, number) for number in range(CANDIDATES))
        filled = filter(None, (builder.finish(plan, recipe) for recipe in recipes))
        for candidate in filter(None, map(builder.packed, filled)):
            with Database.load(candidate.content, Limits()) as database:
                for sql in set(answers) - found:
                    try:
                        differs = any(
                            True for _ in analysis.golds_missed(sql, database, candidate.answers)
                        )
                    except QueryFailed:
                        differs = True
                    found |= {sql} if differs else set()
    return found


def report(name: str, tasks: Sequence[Kept], sandbox: Sandbox, verbose: bool) -> None:
    counts: Counter[str] = Counter()

    def graded(kept: Kept, answers: Iterable[str]) -> dict[str, Graded]:
        return {sql: sandbox.grade([Query.of(kept.built.key, sql)])[0] for sql in answers}

    for kept in tasks:
        gold = kept.task.golds[0]
        visible = open_visible(sandbox.store.path(kept.task.database.sha256))
        fair, wrong = graded(kept, rewritten(gold)), graded(kept, mutants(gold, visible))
        failed = [sql for sql in fair if not is_correct(fair[sql])]
        passed = [sql for sql in wrong if is_correct(wrong[sql])]
        missed = sandbox.call(told_apart, kept, passed, sandbox.store, cpu_s=600) if passed else ()
        rejected = [outcome for outcome in wrong.values() if outcome.verdict == Verdict.WRONG]
        visibly = sum(not (outcome.fit and outcome.fit.matches) for outcome in rejected)
        counts.update(fair=len(fair), failed=len(failed), passed=len(passed), missed=len(missed))
        counts.update(rejected=len(rejected), visibly=visibly)
        for sql in (*failed, *missed) if verbose else ():
            print(f"  {'failed' if sql in failed else 'missed'}: {sql}")
    whole = counts["rejected"] + counts["missed"]
    print(
        f"{name}: {len(tasks)} tasks\n"
        f"  rewrites correct: {share(counts['fair'] - counts['failed'], counts['fair'])}\n"
        f"  fresh mutants that run, rejected: {share(counts['rejected'], whole)}\n"
        f"  by the visible database alone: {share(counts['visibly'], whole)}\n"
        f"  passed, and no candidate tells them apart: {counts['passed'] - counts['missed']}",
        flush=True,
    )


def main() -> None:
    parser = ArgumentParser(description=__doc__)
    parser.add_argument("databases", type=Path, nargs="*")
    parser.add_argument("--tasks", type=int, default=40)
    parser.add_argument("--verbose", action="store_true")
    options = parser.parse_args()
    with TemporaryDirectory() as folder, Sandbox(Store(Path(folder))) as sandbox:
        tasks = [
            Kept(task, build_task(task, sandbox)) for task in read_suite(BUILT_IN, sandbox).tasks
        ]
        report("built-in", tasks, sandbox, options.verbose)
        for path in options.databases:
            database = add_file(sandbox, path, name=path.stem)
            tasks = sound_tasks(
                sandbox, database, options.tasks, "writes", lambda *_: None, "write"
            )
            report(path.stem, tasks, sandbox, options.verbose)


if __name__ == "__main__":
    # Under its own name, so that the sandbox's child can import `told_apart`.
    import_module("benchmarks.write_tasks").main()
