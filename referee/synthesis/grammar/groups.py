"""Questions about groups of rows: their aggregates, and how the groups compare."""

from dataclasses import dataclass, replace

from referee.synthesis.grammar.aggregates import additive, aggregates, is_conditional
from referee.synthesis.grammar.conditions import COMPARISONS
from referee.synthesis.grammar.draft import Term, require
from referee.synthesis.grammar.requests import Request, nouns, shown, sorted_by
from referee.synthesis.grammar.rows import label
from referee.synthesis.grammar.scope import Scope
from referee.synthesis.roles import MEASURES, Role


@dataclass(frozen=True)
class Grouping:
    """`terms` are what an answer shows of each group, and `noun` is what one group is."""

    scope: Scope
    noun: str
    key: str
    terms: list[Term]
    having: str = ""

    def select(self, outputs: list[str]) -> str:
        return f"{self.scope.select(outputs)} GROUP BY {self.key}{self.having}"

    @property
    def each(self) -> str:
        if self.scope.conditions:
            return f"{self.scope.introduced} For each {self.noun} among them"
        return f"For each {self.noun} among the {self.scope.many}"

    def size(self) -> int:
        """Grouping must leave several groups, and put some rows together."""
        groups = self.scope.draft.count(self.select(["1"]))
        require(1 < groups < self.scope.size())
        return groups


def per_group(scope: Scope) -> Request:
    draft, grouping = scope.draft, _grouping(scope)
    figures = aggregates(scope, draft.pick([1, 1, 2]))
    terms, groups = [*grouping.terms, *figures], grouping.size()
    words = f"{grouping.each}, give {nouns(terms)}."
    if draft.effort >= 1 and draft.chance(0.4):
        figure = _comparable(figures[0] if draft.chance(0.6) else aggregates(scope, 1)[0])
        require(figure.role in MEASURES)
        values = [value for (value,) in draft.rows(grouping.select([figure.sql]))]
        operator, bound = draft.pick(list(COMPARISONS)), draft.threshold(values, figure)
        grouping = replace(grouping, having=f" HAVING {figure.sql} {operator} {bound}")
        require(draft.count(grouping.select(["1"])) < groups)
        words += f" Keep only those where the {figure.noun} is {COMPARISONS[operator]} {bound}."
        draft.uses("having")
    order = Request("", "")
    if draft.chance(0.4):
        order = sorted_by(draft, _comparable(figures[0]), grouping.select([figures[0].sql]))
    return Request(grouping.select(shown(draft, terms)) + order.sql, words + order.words)


def best_group(scope: Scope) -> Request:
    draft, grouping = scope.draft, _grouping(scope)
    figure, descending = _comparable(aggregates(scope, 1)[0]), draft.chance(0.8)
    grouping.size()
    terms = [*grouping.terms, *[figure] * draft.chance(0.5)]
    order = f" ORDER BY {figure.sql}{' DESC' * descending} LIMIT "
    require(len(set(draft.rows(f"{grouping.select([figure.sql])}{order}2"))) == 2)
    draft.uses("top-k")
    return Request(
        f"{grouping.select(shown(draft, terms))}{order}1",
        f"{grouping.each}, work out the {figure.noun}. Which one has the "
        f"{figure.extreme(descending)} figure? Give {nouns(terms)}.",
    )


def share_of_total(scope: Scope) -> Request:
    draft, grouping = scope.draft, _grouping(scope)
    figure = _comparable(additive(scope))
    grouping.size()
    draft.uses("window", 2)
    draft.uses("ratio")
    draft.notes.append("A percentage is from 0 to 100.")
    share = Term(
        f"100.0 * {figure.sql} / SUM({figure.sql}) OVER ()",
        "percentage that this is of the sum of those figures",
        Role.LEVEL,
        rounded=True,
    )
    terms = [*grouping.terms, figure, share]
    return Request(grouping.select(shown(draft, terms)), f"{grouping.each}, give {nouns(terms)}.")


def over_time(scope: Scope) -> Request:
    draft, grouping = scope.draft, _by_period(scope)
    figure, window = _comparable(additive(scope)), f"OVER (ORDER BY {grouping.key})"
    require(grouping.size() > 2)
    draft.uses("group")
    draft.uses("window", 3)
    if draft.chance(0.5):
        sql, noun = f"SUM({figure.sql}) {window}", "running total of that figure so far"
    else:
        sql = f"{figure.sql} - LAG({figure.sql}) {window}"
        noun = "change in that figure from the row before"
        draft.notes.append("The first row's change is missing, not 0.")
    terms = [*grouping.terms, figure, replace(figure, sql=sql, noun=noun)]
    return Request(
        f"{grouping.select(shown(draft, terms))} ORDER BY {grouping.key}",
        f"{grouping.each}, earliest first, give {nouns(terms)}.",
    )


def across_groups(scope: Scope) -> Request:
    """An aggregate of the groups' figures, or the groups that beat it, by a CTE."""
    draft, grouping = scope.draft, _grouping(scope)
    figure, groups = _comparable(additive(scope)), grouping.size()
    draft.uses("cte", 2)
    start = f"{grouping.each}, work out the {figure.noun}."
    if draft.chance(0.4):
        cte = f"WITH figures AS ({grouping.select([f'{figure.sql} AS figure'])})"
        [average] = shown(draft, [Term("AVG(figure)", "", Role.LEVEL, rounded=True)])
        words = f"{start} What is the average of those figures?"
        return Request(f"{cte} SELECT {average} FROM figures", words)
    named = [replace(term, sql=f"column{n}") for n, term in enumerate(grouping.terms, 1)]
    columns = [
        f"{term.sql} AS {name.sql}" for term, name in zip(grouping.terms, named, strict=True)
    ]
    terms = [*named, replace(figure, sql="figure")]
    operator, side = draft.pick([(">", "above"), ("<", "below")])
    sql = (
        f"WITH figures AS ({grouping.select([*columns, f'{figure.sql} AS figure'])}) "
        f"SELECT {', '.join(shown(draft, terms))} FROM figures "
        f"WHERE figure {operator} (SELECT AVG(figure) FROM figures)"
    )
    require(draft.count(sql) < groups)
    draft.uses("subquery")
    words = f"{start} Where it is {side} the average of those figures, give {nouns(terms)}."
    return Request(sql, words)


def _comparable(figure: Term) -> Term:
    """A figure that can be missing would sort first, and a long noun cannot be said twice."""
    require(not figure.nullable and not is_conditional(figure))
    return figure


def _grouping(scope: Scope) -> Grouping:
    scope.draft.uses("group")
    return scope.draft.rule(_GROUPINGS)(scope)


def _by_value(scope: Scope) -> Grouping:
    return _by(scope, scope.pick_known({Role.CATEGORY, Role.YEAR}))


def _by_label(scope: Scope) -> Grouping:
    return _by(scope, label(scope))


def _by_period(scope: Scope) -> Grouping:
    date = scope.pick_known({Role.DATE, Role.YEAR}, depth=1)
    if date.role is Role.YEAR:
        return _by(scope, date)
    scope.draft.uses("date")
    spellings = scope.draft.spellings
    unit, sql, form = scope.draft.pick(
        [
            ("year", f"CAST({spellings.year.format(date.sql)} AS INTEGER)", "a whole number"),
            ("month", spellings.year_and_month.format(date.sql), "text, as in 2020-01"),
        ]
    )
    term = Term(sql, unit, Role.YEAR, note=f"Write a {unit} as {form}.")
    return Grouping(scope, f"{unit} of the {date.noun}", sql, [term])


def _by_parent(scope: Scope) -> Grouping:
    """By the parent's key, so that two parents with one name stay apart."""
    path = scope.draft.pick([path for path in scope.paths(scope.draft.effort) if path])
    parent, noun = path[-1], "'s ".join(reference.noun for reference in path)
    require(parent.parent.names)
    scope.used.add(path[0].noun)
    if any(reference.nullable for reference in path):
        scope.needed.append(noun)
    terms = [scope.term(name, path) for name in parent.parent.names]
    keys = [scope.column(parent.key, path)]
    # Some engines let a group show only its keys, unless one is a declared primary key.
    if not scope.draft.database.engine.allows_bare_columns:
        keys += [term.sql for term in terms]
    return Grouping(scope, noun, ", ".join(keys), terms)


def _by(scope: Scope, term: Term) -> Grouping:
    return Grouping(scope, term.noun, term.sql, [term])


_GROUPINGS = {_by_value: (0, 5.0), _by_parent: (1, 4.0), _by_period: (1, 2.0), _by_label: (2, 1.0)}
