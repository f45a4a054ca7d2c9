"""The gold's plan with an answer's targets added. Its keys, named rows and facts stay."""

from collections.abc import Iterator
from dataclasses import replace
from random import Random

from referee.engines import ColumnRef, Value
from referee.facts.profile.foreign_keys import lineage
from referee.facts.profile.values import normalized, respelt
from referee.facts.templates.copies import Copy
from referee.hidden.examine.additions import AnalysedAnswer
from referee.hidden.examine.targets import Targets
from referee.hidden.generate.plan import FixedRow, Plan, TablePlan

FEW_BOUNDS = 6


def varying(plan: Plan, targets: Targets, answer: AnalysedAnswer) -> Plan:
    """The plan in which the columns of the added clauses are drawn anew, where that is fair.

    An answer that lacks a constant of the gold may rely on what the visible rows say instead, as
    `code = 'TX'` does for `state = 'Texas'`. So a column that the gold leaves alone varies only
    for a value that is in no visible row, and never in a row that the gold names.
    """
    for ref in sorted(targets.narrowed):
        plan = plan.widened(ref, targets.values[ref])
    tables, used = dict(plan.tables), []
    for ref in {**targets.values, **targets.guessed}:
        is_new = has_new(plan, ref, targets.of(ref))
        if is_new or (answer.keeps_constants and ref in targets.values):
            for member in _lineage(plan, ref):
                used.append(member)
                tables[member.table] = _vary(
                    tables[member.table],
                    member.column,
                    is_new and ref in targets.values,
                    answer.keeps_constants,
                )
    for ref in sorted(targets.narrowed) if answer.keeps_constants else ():
        for member in _lineage(plan, ref):
            if not plan.requirements.is_constrained(member):
                tables[member.table] = _release(tables[member.table], member.column, answer)
    wanted = plan.requirements
    requirements = replace(
        wanted, used=[*wanted.used, *used], compared=[*wanted.compared, *targets.compared]
    )
    return replace(plan, tables=tables, requirements=requirements)


def planting(plan: Plan, values: dict[ColumnRef, list[Value]], *, joined: bool) -> Plan:
    """The plan in which these values are as likely as the gold's own constants.

    If `joined`, children are as likely to refer to the rows that hold them, too.
    """
    tables = dict(plan.tables)
    for ref, planted in values.items():
        members = _lineage(plan, ref)
        is_child = len(members) > 1
        for member in members if joined or not is_child or members[-1] not in values else ():
            table = tables[member.table]
            tables[member.table] = _plant(table, member.column, planted, joined or is_child)
    return replace(plan, tables=tables)


def in_named_rows(plan: Plan, values: dict[ColumnRef, list[Value]], rng: Random) -> Plan:
    """The plan in which a row that the gold picks out holds one of these values, where it may."""
    tables = dict(plan.tables)
    for ref, planted in values.items():
        root = _lineage(plan, ref)[-1]
        table, column = tables[root.table], root.column
        held = {row.fixed.get(column) for row in table.fixed_rows}
        free = [row for row in table.fixed_rows if column not in row.fixed]
        new = [value for value in planted if value not in held]
        if free and new and column in table.varied and not table.lookup:
            chosen, fixed = rng.choice(free), {column: rng.choice(new)}
            rows = (
                replace(r, fixed=r.fixed | fixed) if r is chosen else r for r in table.fixed_rows
            )
            tables[root.table] = replace(table, fixed_rows=tuple(rows))
    return replace(plan, tables=tables)


def counting(plan: Plan, count: int) -> Plan:
    """The plan in which groups have about this many rows."""
    return replace(plan, requirements=replace(plan.requirements, counts=[count]))


def growing(plan: Plan, rows: int, rng: Random) -> Plan:
    """The plan in which there are enough parents and different outputs for this many rows."""
    tables, requirements = dict(plan.tables), plan.requirements
    links = list(_links_of_copies(plan))
    requirements = replace(requirements, outputs=[*requirements.outputs, *links])
    for table in reversed(plan.tables.values()):
        for fk in table.foreign_keys if not tables[table.name].kept else ():
            if table.is_bounded_by(fk) or requirements.shows(fk.pairs[0][0]):
                tables[fk.parent] = replace(tables[fk.parent], kept=False)
    # Where the result shows each group's keys, its other outputs make no further row.
    shows_groups = requirements.grouped and {*requirements.grouped} <= {*requirements.outputs}
    shown = links if shows_groups else requirements.outputs
    for ref in dict.fromkeys([*shown, *requirements.grouped]):
        table, fmt = tables[ref.table], plan.visible.column(ref).format
        is_open = len(fmt.examples) > 2 and not table.is_closed(ref.column)
        if is_open and not requirements.is_constrained(ref) and (ref.column,) not in table.keys:
            invented = [fmt.invent(rng, rows * 4) for _ in range(rows * 3)]
            values = {**table.boundary_values, ref.column: invented}
            tables[ref.table] = replace(table, boundary_values=values)
    for ref in requirements.patterns:
        if (ref.column,) in (table := tables[ref.table]).keys:
            values = {**table.boundary_values, ref.column: _more_alike(table, ref, rows, rng)}
            tables[ref.table] = replace(table, boundary_values=values)
    return replace(plan, tables=tables, requirements=requirements)


def _more_alike(table: TablePlan, ref: ColumnRef, count: int, rng: Random) -> list[Value]:
    """Values for a unique column, in which each that matches a pattern can stand only once."""
    known, fmt = table.boundary_values.get(ref.column, []), table.profile.columns[ref.column].format
    texts = [value for value in known if isinstance(value, str)]
    alike = (respelt(rng.choice(texts), rng, count * 4) for _ in range(count if texts else 0))
    return [*known, *filter(fmt.admits, alike)]


def _links_of_copies(plan: Plan) -> Iterator[ColumnRef]:
    """A shown column that copies its parent's has no more values than there are parents."""
    for fact in plan.facts:
        if isinstance(fact, Copy) and plan.requirements.shows(ColumnRef(fact.table, fact.copy)):
            yield fact.foreign_key.pairs[0][0]


def _lineage(plan: Plan, ref: ColumnRef) -> list[ColumnRef]:
    return lineage(ref, [fk for table in plan.tables.values() for fk in table.foreign_keys])


def has_new(plan: Plan, ref: ColumnRef, values: list[Value]) -> bool:
    """Whether one of these values is in no visible row."""
    seen = plan.visible.column(_lineage(plan, ref)[-1]).sample_rows
    return any(value not in seen for value in values)


def _vary(table: TablePlan, column: str, needs_new_rows: bool, in_named_rows: bool) -> TablePlan:
    if needs_new_rows:
        table = replace(table, kept=False)
    if column in table.varied or column in table.inherited:
        return table
    fixed_rows = tuple(
        row
        if in_named_rows or not row.template
        else replace(row, fixed={column: row.template[column], **row.fixed})
        for row in table.fixed_rows
    )
    return replace(table, varied=(*table.varied, column), fixed_rows=fixed_rows)


def _release(table: TablePlan, column: str, answer: AnalysedAnswer) -> TablePlan:
    """Named rows without their key or other name, unless the answer has it as a constant.

    A row keeps those so that an answer can say which row it means. One that has the gold's own
    words for that, and also `id < 90`, says something else.
    """
    kept = {normalized(row.fixed[column]) for row in table.fixed_rows if column in row.fixed}
    clauses = (clause for clause in answer.usage.clauses if "between" not in clause.tokens)
    if not kept or any(normalized(c) in kept for clause in clauses for c in clause.constants):
        return table
    rows = tuple(
        replace(
            row,
            fixed={name: value for name, value in row.fixed.items() if name != column},
            exclusive=[columns for columns in row.exclusive if column not in columns],
        )
        for row in table.fixed_rows
    )
    return replace(table, fixed_rows=rows, lookup=None)


def _plant(table: TablePlan, column: str, values: list[Value], joined: bool) -> TablePlan:
    if column not in table.varied and column not in table.inherited:
        return table
    held = {row.fixed.get(column) for row in table.fixed_rows}
    if (column,) in table.keys:
        values = [value for value in values if value not in held]
    if table.lookup and table.lookup.key == column:
        return replace(table, fixed_rows=(*table.fixed_rows, *_lookup_rows(table, values)))
    bounds = table.boundary_values.get(column, [])
    if (column,) in table.keys and table.profile.columns[column].format.structure:
        # Each can stand only once, so a few among the gold's hundreds would seldom be drawn.
        bounds = bounds[:: 1 + len(bounds) // FEW_BOUNDS]
    if bounds or table.exact.get(column) or not joined:
        repeats = max(len(bounds) // max(len(values), 1), 4)
        planted = {**table.boundary_values, column: [*bounds, *values * repeats]}
        return replace(table, boundary_values=planted)
    return replace(table, exact={**table.exact, column: values})


def _lookup_rows(table: TablePlan, ids: list[Value]) -> list[FixedRow]:
    """A list of names gives out its own ids, so a row that must have a new one is fixed."""
    assert table.lookup is not None
    key = table.lookup.key
    new = [id for id in ids if id not in table.profile.columns[key].sample_rows]
    return [FixedRow(None, {key: id}, [(key,)]) for id in new]
