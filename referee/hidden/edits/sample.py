"""The few real rows on which a query has an answer."""

from collections.abc import Callable, Iterable, Iterator
from functools import cache, lru_cache, partial
from itertools import chain, islice
from pathlib import Path

from sqlglot import exp

from referee.engines import ColumnRef, Database, ForeignKey, Row, Table, Value, open_database
from referee.engines.tokens import quote
from referee.facts.profile.visible import open_visible
from referee.hidden.analysis.names import Names
from referee.hidden.analysis.syntax import (
    Node,
    aggregates,
    conjuncts,
    group_keys,
    raw,
    render,
    selected,
    standalone,
)
from referee.hidden.edits.reading import Reading
from referee.hidden.edits.rows import Editor, Joined, Rows, replaced, with_rows
from referee.limits import Limits

WHOLE_TABLE = 60
"""A table with no more rows than this is taken as it is."""
SPREAD_ROWS = 300
JOINED_ROWS = 8
GROUPED_ROWS = 300
"""How many rows of a few groups are taken, so that they still meet a HAVING."""
OTHER_ROWS = 3
CHILD_ROWS = 3
_GROUPS = 2
_MOST_KEYS = 2_000
_MOST_READINGS = 32

Run = Callable[[Database, str], list[Row] | None]
"""Runs a query within a budget, and gives None if it fails."""


class RealRows:
    """The visible database, read a few rows at a time."""

    def __init__(self, path: Path, limits: Limits) -> None:
        self.path, self.visible = path, open_database(path, limits)
        self.schema = self.visible.schema
        self.foreign_keys = tuple(filter(self._is_stored, open_visible(path).foreign_keys))
        """Not those on a generated column, which no edit can set."""
        self.names = Names.of(self.schema, self.visible.engine.sqlglot_dialect)
        self.spread = cache(self._spread)
        self.reading = lru_cache(_MOST_READINGS)(partial(Reading.of, names=self.names))
        """A query's. The wordings of one question share their gold, and many of their answers."""

    def _is_stored(self, key: ForeignKey) -> bool:
        tables = self.schema.tables
        return all(ref.column in tables[ref.table].stored for ref in chain(*key.pairs))

    def _spread(self, table: str) -> list[Row]:
        """All of a small table, or rows from all over a large one."""
        return self.visible.sample(table, SPREAD_ROWS)

    def is_small(self, table: str) -> bool:
        return len(self.spread(table)) <= WHOLE_TABLE

    def where(self, table: str, condition: str, most: int, run: Run) -> list[Row]:
        found = self.schema.tables[table]
        listed = ", ".join(map(quote, found.stored))
        sql = f"SELECT {listed} FROM {found.sql_name} WHERE {condition} LIMIT {most}"
        return run(self.visible, sql) or []

    def among(self, column: str, values: Iterable[Value]) -> str:
        listed = ", ".join(map(self.visible.engine.literal, islice(values, _MOST_KEYS)))
        return f"{column} IN ({listed or 'NULL'})"

    def with_parents(self, rows: Rows, new: Joined, editor: Editor, run: Run) -> Rows:
        """With the new rows, and their parents in the tables of `rows`: if possible, real ones."""
        rows = with_rows(rows, new)
        for fk in self.foreign_keys if new else ():
            if fk.parent not in rows:
                continue
            own, keys = (
                [editor.place(ref) for ref in side] for side in zip(*fk.pairs, strict=True)
            )
            held = {tuple(row[place] for place in keys) for row in rows[fk.parent]}
            wanted = (tuple(row[p] for p in own) for table, row in new if table == fk.child)
            missing = [key for key in dict.fromkeys(wanted) if key not in held and None not in key]
            if not missing or not (models := rows[fk.parent] or self.spread(fk.parent)):
                continue
            condition = self.among(quote(fk.keys[0]), (key[0] for key in missing))
            found = self.where(fk.parent, condition, _MOST_KEYS, run)
            real = {tuple(row[place] for place in keys): row for row in found}
            copies = editor.copies(rows, [(fk.parent, models[0])], set(), len(missing))
            parents = [
                (fk.parent, real.get(key) or replaced(copy, dict(zip(keys, key, strict=True))))
                for key, (_, copy) in zip(missing, copies, strict=False)
            ]
            is_own_parent = fk.parent == fk.child
            rows = (
                with_rows(rows, parents)
                if is_own_parent
                else self.with_parents(rows, parents, editor, run)
            )
        return rows


class Sample:
    """Grows until each of some queries finds its rows in it, with their parents."""

    def __init__(self, real: RealRows, editor: Editor, tables: Iterable[str], run: Run) -> None:
        self._real, self._editor, self._run = real, editor, run
        self._rows: dict[str, dict[Row, None]] = {name: {} for name in sorted(tables)}
        self._large = [name for name in self._rows if not real.is_small(name)]

    @property
    def is_whole(self) -> bool:
        return not self._large

    def rows(self) -> Rows:
        real = self._real
        return {n: list(r) if n in self._large else real.spread(n) for n, r in self._rows.items()}

    def add(self, query: Reading, scale: int, run: Run) -> None:
        """Rows that each of its SELECTs joins, and others that it passes over."""
        for select in query.selects if self._large else ():
            tables = query.tables_of(select)
            filters = [self._in_some_groups(select, run), self._linked(tables)]
            most = scale * (GROUPED_ROWS if select.args.get("having") else JOINED_ROWS)
            for extra in dict.fromkeys(filters if select.parent else filters[:1]):
                self._take(joined_rows(self._real.visible, query, select, most, run, extra))
        for name in self._large:
            spread = self._real.spread(name)
            self._take([[(name, row)] for row in spread[:: len(spread) // OTHER_ROWS]])
        self._add_parents()

    def add_children(self, tables: Iterable[str]) -> None:
        """A few rows of these tables for each parent, so that a further join loses no row."""
        real, waiting = self._real, [name for name in self._large if name in tables]
        for fk in [fk for _ in waiting for fk in real.foreign_keys]:
            if fk.child in waiting and fk.parent in self._rows and len(fk.keys) == 1:
                table, column = real.schema.tables[fk.child], quote(fk.columns[0])
                keys = self._editor.values(self.rows(), ColumnRef(fk.parent, fk.keys[0]))
                listed = ", ".join(map(quote, table.stored))
                numbered = (
                    f"SELECT {listed}, row_number() OVER (PARTITION BY {column}) AS row_place"
                    f" FROM {table.sql_name} WHERE {real.among(column, keys)}"
                )
                sql = f"SELECT {listed} FROM ({numbered}) AS t WHERE row_place <= {CHILD_ROWS}"
                if found := self._run(real.visible, sql):
                    self._take([[(fk.child, row)] for row in found])
                    waiting.remove(fk.child)
        self._add_parents()

    def _take(self, found: Iterable[Joined]) -> None:
        for joined in found:
            for table, row in joined:
                self._rows.setdefault(table, {})[row] = None

    def _add_parents(self) -> None:
        real, editor, asked = self._real, self._editor, set[tuple[ColumnRef, Value]]()
        links = [
            (ColumnRef(fk.child, fk.columns[0]), ColumnRef(fk.parent, fk.keys[0]))
            for fk in real.foreign_keys
            if fk.child in self._rows and fk.parent in self._large
        ]
        for child, parent in links * len(self._large):
            rows = self.rows()
            held = set(editor.values(rows, parent))
            keys = [k for k in editor.values(rows, child) if k not in held]
            if keys := [key for key in keys if (parent, key) not in asked]:
                asked.update((parent, key) for key in keys)
                condition = real.among(quote(parent.column), keys)
                found = real.where(parent.table, condition, 2 * len(keys), self._run)
                self._take([[(parent.table, row)] for row in found])

    def _in_some_groups(self, select: exp.Select, run: Run) -> str:
        """A condition for the rows of the first groups that meet the query's HAVING."""
        keys = group_keys(select)
        if not (keys and select.args.get("having")):
            return ""
        asking = select.copy()
        asking.set("expressions", [*asking.expressions, keys[0].copy()])
        asking.set("limit", exp.Limit(expression=exp.Literal.number(_GROUPS)))
        found = run(self._real.visible, standalone(select, asking))
        return self._real.among(render(keys[0]), (row[-1] for row in found)) if found else ""

    def _linked(self, tables: dict[str, Table]) -> str:
        """A condition for the rows that share a key with those taken so far."""
        editor, tests = self._editor, []
        taken = {name: list(rows) for name, rows in self._rows.items()}
        for alias, table in tables.items():
            for name in table.stored:
                others = sorted(editor.linked(ref := ColumnRef(table.name, name)) - {ref})
                if keys := dict.fromkeys(k for each in others for k in editor.values(taken, each)):
                    tests.append(self._real.among(f"{quote(alias)}.{quote(name)}", keys))
        return " OR ".join(tests)


def joined_rows(
    database: Database, query: Reading, select: exp.Select, most: int, run: Run, extra: str = ""
) -> list[Joined]:
    """The first rows that a SELECT joins and keeps, before it groups them."""
    tables = query.tables_of(select)
    asking = select.copy()
    outputs = (f"{quote(alias)}.{quote(name)}" for alias, t in tables.items() for name in t.stored)
    asking.set("expressions", [raw(", ".join(outputs))])
    for clause in ("distinct", "group", "having", "order", "offset", "where", "windows"):
        asking.set(clause, None)
    asking.set("limit", exp.Limit(expression=exp.Literal.number(most)))
    tests = [f"({render(part)})" for part in _uncorrelated(select, query)]
    if tests := [*tests, f"({extra})"] if extra else tests:
        asking.set("where", exp.Where(this=raw(" AND ".join(tests))))
    is_top = select.args.get("limit") and not (aggregates(select) or select.args.get("group"))
    if is_top and (order := select.args.get("order")):
        asking.set("order", order.copy())
        for key in asking.args["order"].expressions:
            key.set("this", selected(select, key.this).copy())
    return [list(_split(row, tables)) for row in run(database, standalone(select, asking)) or ()]


def _uncorrelated(select: exp.Select, query: Reading) -> Iterator[Node]:
    """Its conditions, but for those that need a row of an enclosing query."""
    inside = {id(node) for node in select.dfs()} if select.parent else None
    for part in conjuncts(select.args.get("where")):
        origins = map(query.names.source, part.find_all(exp.Column)) if inside else ()
        if not inside or all(source is None or id(source) in inside for source in origins):
            yield part


def _split(row: Row, tables: dict[str, Table]) -> Iterator[tuple[str, Row]]:
    """An outer join's missing row is left out."""
    cells = iter(row)
    for table in tables.values():
        part = tuple(islice(cells, len(table.stored)))
        if any(cell is not None for cell in part):
            yield table.name, part
