"""A database's facts: what the templates propose, as far as the visible rows bear it out."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from functools import cache, lru_cache
from importlib import import_module
from pkgutil import iter_modules
from types import ModuleType

from referee.facts import templates
from referee.facts.check import count_violations
from referee.facts.evidence import CONVINCING, SUGGESTIVE, Evidence
from referee.facts.fact import Fact
from referee.facts.invariants import invariant
from referee.facts.profile.visible import Visible

MOST_OF_A_KIND = 30
"""In one table. A wide one may have hundreds, and each is checked on every candidate."""


@lru_cache(maxsize=32)
def facts_of(visible: Visible, invariants: tuple[str, ...] = ()) -> tuple[Fact, ...]:
    """Worked out once for a database, and shared by its tasks.

    An invariant can only be kept by deleting rows. So a mined fact on the same columns needs
    little evidence: it is likely the same rule, and it can be kept by changing values.
    """
    stated = [invariant(visible, sql) for sql in invariants]

    def needed(fact: Fact) -> float:
        is_stated = len(fact.columns) > 1 and any(fact.columns <= each.columns for each in stated)
        return SUGGESTIVE if is_stated else CONVINCING

    mined = [
        fact
        for template in _templates()
        for fact in _strongest(template.find(visible))
        if not isinstance(fact.basis, Evidence)
        or (fact.basis.by_chance >= needed(fact) and _has_few_exceptions(fact, fact.basis))
        if _is_well_typed(fact)
    ]
    computed = {ref for fact in mined for ref in fact.computed}
    kept = (
        fact
        for fact in mined
        if not (fact.limits_values and isinstance(fact.basis, Evidence) and fact.columns & computed)
    )
    return (*kept, *stated)


@cache
def _templates() -> Sequence[ModuleType]:
    names = sorted(module.name for module in iter_modules(templates.__path__))
    return [import_module(f"{templates.__name__}.{name}") for name in names]


def _strongest(proposed: Iterator[Fact]) -> Iterator[Fact]:
    mined: dict[str, list[tuple[float, Fact]]] = defaultdict(list)
    for fact in proposed:
        if isinstance(fact.basis, Evidence):
            mined[fact.table].append((fact.basis.by_chance, fact))
        else:
            yield fact
    for rated in mined.values():
        yield from (fact for _, fact in sorted(rated, key=lambda pair: -pair[0])[:MOST_OF_A_KIND])


def _is_well_typed(fact: Fact) -> bool:
    """An engine may refuse to compare two columns, and one check that fails admits nothing."""
    visible = fact.visible
    return not visible.database.engine.checks_types or visible.compiles(fact.violations)


def _has_few_exceptions(fact: Fact, evidence: Evidence) -> bool:
    """In the whole database. Where that is unknown, the sample's word stands."""
    visible = fact.visible
    most = evidence.most_exceptions(visible.size(fact.table) / evidence.cases)
    found = count_violations(fact, visible.database, visible.clock, most=most + 1, steps=fact.steps)
    return found is None or found <= most
