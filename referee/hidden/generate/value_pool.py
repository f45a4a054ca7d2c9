"""The values that one column of one candidate may take."""

import string
from dataclasses import dataclass, field
from random import Random

from referee.engines import ColumnRef, Value
from referee.facts.profile.values import Format, Kind, normalized, respelt
from referee.hidden.analysis.kept_facts import Relaxation
from referee.hidden.generate.plan import Plan, TablePlan
from referee.hidden.generate.recipes import Recipe

EVEN_SPACING_CHANCE = 0.3
ALPHABETS = (string.ascii_lowercase, string.ascii_uppercase, string.digits)


@dataclass(slots=True)
class ValuePool:
    plan: Plan
    table: TablePlan
    column: str
    recipe: Recipe
    size: int
    rng: Random
    fmt: Format = field(init=False)
    exact: list[Value] = field(init=False)
    is_unique: bool = field(init=False)

    def __post_init__(self) -> None:
        self.fmt = self.table.profile.columns[self.column].format
        self.exact = self.table.exact.get(self.column, [])
        self.is_unique = (self.column,) in self.table.keys

    def sought(self) -> list[Value]:
        """What the gold's conditions look for. A value that is repeated is likelier."""
        reserved = [
            row.fixed[self.column]
            for row in self.table.fixed_rows
            if (self.column,) in row.exclusive
        ]
        exact = [value for value in self.exact if value not in reserved]
        return exact * 4 + self._allowed(
            self.table.boundary_values.get(self.column, []) + self._shared()
        )

    def others(self) -> list[Value]:
        """Everything else: visible values, near misses of the constants, and some new ones."""
        rng, fmt, count = self.rng, self.fmt, self._count()
        values = rng.sample(fmt.examples, min(count, len(fmt.examples)))
        seen = values if self.recipe.is_broad and self.exact else []
        is_measure = fmt.kind in (Kind.INTEGER, Kind.REAL, Kind.DATE) and len(fmt.examples) > 2
        is_code = self.exact and not self.table.boundary_values.get(self.column)
        if (
            is_measure
            and not is_code
            and (self.recipe.is_tight or rng.random() < EVEN_SPACING_CHANCE)
        ):
            # Evenly spaced values let sums and averages tie.
            values = [fmt.shifted(values[0], step, rng) for step in range(count)]
        elif (is_measure and not is_code) or self._must_grow():
            values += [fmt.invent(rng, self.size * 2) for _ in range(count // 2 + 1)]
        rng.shuffle(values)
        near = self._near_misses()
        rng.shuffle(near)
        twins = {normalized(value) for value in self.exact}
        values = self._allowed(near[: (count + 1) // 2] + seen + values)
        taken = dict.fromkeys(values)
        values = [v for v in taken if normalized(v) not in twins] if twins else list(taken)
        fewest = count if self.is_unique else 1 if self.exact else 2
        spare = fmt.examples[:count] if len(values) < fewest and not self.is_unique else ()
        unused = [value for value in spare if value not in taken and normalized(value) not in twins]
        for _ in range(fewest - len(values)):
            values += self._allowed([unused.pop() if unused else fmt.invent(rng, self.size * 2)])
        return values[:count] or list(fmt.examples)

    def balanced(self) -> list[Value]:
        """Values whose average is one of them, if the gold compares the two."""
        here, fmt = ColumnRef(self.table.name, self.column), self.fmt
        if (here, here) not in self.plan.requirements.compared or self.rng.random() < 0.7:
            return []
        pairs = (self.size - 1) // 2
        steps = range(1, pairs + 1) if self.is_unique else self.rng.choices((1, 2, 3), k=pairs)
        centre = fmt.shifted(self.rng.choice(fmt.examples), max(steps, default=0), self.rng)
        offsets = [0] * (self.size - 2 * pairs) + [sign * s for s in steps for sign in (-1, 1)]
        return self._allowed([fmt.shifted(centre, offset, self.rng) for offset in offsets])

    def covering(self, sought: list[Value], others: list[Value]) -> list[Value]:
        """Values for a broad candidate, of which none is left out by chance."""
        if not self.recipe.is_broad or self.is_unique:
            return []
        hits = round(self.size * self.recipe.bias) if sought else 0
        queue = others[: self.size - hits]
        queue += self.rng.choices(others, k=self.size - hits - len(queue))
        return queue + self.rng.choices(sought, k=hits) if hits else queue

    def _count(self) -> int:
        if self.is_unique:
            return self.size
        if self.recipe.is_broad and not (self.fmt.is_json or self.fmt.structure):
            return min(len(self.fmt.examples) * 3 // 2 + 2, self.size)
        count, rows = max(2, round(self.size * self.recipe.variety)), self.plan.requirements.rows
        return (
            max(count, 4, min(rows + 2, self.size)) if self.recipe.group_size or rows > 2 else count
        )

    def _must_grow(self) -> bool:
        """The visible values may be too few to give the gold another answer."""
        grouped = ColumnRef(self.table.name, self.column) in self.plan.requirements.grouped
        is_open = len(self.fmt.examples) > 2 and (
            (grouped and self.recipe.is_broad) or self.rng.random() < EVEN_SPACING_CHANCE
        )
        is_open |= self.fmt.is_json or self.fmt.structure is not None
        is_open |= self.plan.relaxation >= Relaxation.GROUPS
        return is_open and not self.exact

    def _near_misses(self) -> list[Value]:
        """A flag gets none: with two values, `<> 'F'` is a fair way to say `= 'M'`."""
        fmt, rng = self.fmt, self.rng
        if fmt.kind is not Kind.TEXT or fmt.layout:
            is_flag = len(fmt.examples) <= 2 and fmt.high <= 2 and fmt.kind.is_number
            steps = () if is_flag else (-1, 1)
            return [fmt.shifted(value, step, rng) for value in self.exact for step in steps]
        near: list[Value] = []
        for text in map(str, self.exact if len(fmt.examples) != 2 else ()):
            near += fmt.look_alikes(text)
            near += _neighbours(text) or [respelt(text, rng, self.size, letters=1)]
        return near

    def _allowed(self, values: list[Value]) -> list[Value]:
        return self.table.allowed(self.column, values)

    def _shared(self) -> list[Value]:
        """A few values in common with each column that the gold compares this one with."""
        here, shared = ColumnRef(self.table.name, self.column), []
        for pair in self.plan.requirements.compared:
            if here in pair and pair[0] != pair[1]:
                rng = Random(self.recipe.seed)
                first = self.plan.visible.column(min(pair)).format
                for value in rng.sample(first.examples, min(3, len(first.examples))):
                    is_split = first.structure and not self.fmt.structure
                    for part in (
                        first.structure.parts(value) if first.structure and is_split else [value]
                    ):
                        shared += self.fmt.values_for(part, rng)[
                            : None if self.fmt.structure else 1
                        ]
        if self.fmt.structure:
            return shared
        form = self.fmt.text_form
        return [form.applied(value) if isinstance(value, str) else value for value in shared]


def _neighbours(text: str) -> list[Value]:
    """The text with its last letter or digit one earlier and one later: 'Obam' and 'Obao'."""
    core = text.rstrip(" ")
    alphabet = next((a for a in ALPHABETS if core and core[-1] in a), "")
    places = [alphabet.find(core[-1:]) + step for step in (-1, 1)]
    return [core[:-1] + alphabet[p] + text[len(core) :] for p in places if 0 <= p < len(alphabet)]
