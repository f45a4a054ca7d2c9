"""Which of many targets make a difference to an answer.

A padded answer has more constants than the search can try one by one. So each is written into
every row of a copy of a candidate. That copy breaks the facts and proves nothing, but it shows
which values are worth a proper try.
"""

from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence

from referee.engines import ColumnRef, Value
from referee.hidden.examine.clauses import Clause
from referee.hidden.generate.candidates import Candidate
from referee.limits import Limits

Target = tuple[ColumnRef, Value]

MOST_ALIKE = 24


def worth_screening(
    values: dict[ColumnRef, list[Value]], clauses: Sequence[Clause]
) -> list[Target]:
    """Values that stand in the very same clauses, as those of one list do, need only a few tries.

    Padding that changes nothing tends to have each of its constants twice, so that comes last.
    """
    places: dict[Value, list[int]] = defaultdict(list)
    for place, clause in enumerate(clauses):
        for constant in clause.constants:
            places[constant].append(place)
    alike: dict[tuple[ColumnRef, tuple[int, ...]], list[Value]] = defaultdict(list)
    for ref, own in values.items():
        for value in own:
            alike[ref, tuple(places[value])].append(value)
    found = []
    for (ref, _), group in sorted(alike.items(), key=lambda item: len(item[0][1]) != 1):
        group.sort(key=lambda value: (type(value).__name__, value))
        spread = [*group[:: len(group) // MOST_ALIKE + 1], group[-1]]
        found += [(ref, value) for value in dict.fromkeys(spread)]
    return found


def suspects(
    base: Candidate, targets: Sequence[Target], differs: Callable[[bytes], bool], limits: Limits
) -> Iterator[Target]:
    """The targets with which the answer and the gold differ on a copy of `base`."""
    with base.plan.visible.database.staging(limits, constraints=False) as copy:
        for table, rows in base.rows.items():
            copy.fill(table, rows)
        for ref, value in targets:
            rows = base.rows.get(ref.table, [])
            copy.fill(ref.table, [row | {ref.column: value} for row in rows])
            if differs(copy.content()):
                yield ref, value
            copy.fill(ref.table, rows)
