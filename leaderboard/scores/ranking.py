"""Ranks, from the paired test between every two entries of a board.

The tests' results are stored under a digest of what each entry solved. So a stored result is never
out of date, and a new or changed entry costs one test against each of the others.
"""

import hashlib
from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property, lru_cache
from itertools import combinations, groupby

from leaderboard.models import Ranking
from leaderboard.models.score import Totals
from referee.rules import statistics
from referee.rules.statistics import Clusters

_METHOD = b"paired test 2"
"""Change it with the test, and every stored result is worked out again."""


@dataclass(frozen=True)
class Solves:
    """How many samples of an entry's runs solved each task."""

    runs: Sequence[Totals]
    clusters: Clusters

    @cached_property
    def samples(self) -> int:
        return sum(run.samples for run in self.runs)

    @cached_property
    def by_task(self) -> list[int]:
        return list(map(sum, zip(*(run.solves for run in self.runs), strict=True)))

    @cached_property
    def rate(self) -> float:
        return sum(run.solved for run in self.runs) / (self.samples * len(self.runs[0].solves))

    @cached_property
    def digest(self) -> str:
        solves = b"".join(run.solves for run in self.runs)
        content = b"%b %d %b" % (_METHOD, self.samples, solves)
        return hashlib.blake2b(content, digest_size=12).hexdigest()

    @cached_property
    def clusters_by_rate(self) -> dict[int, dict[float, int]]:
        """For each size and each share of solved samples, the clusters that have them, as bits."""
        found: defaultdict[int, Counter[float]] = defaultdict(Counter)
        for number, group in enumerate(self.clusters.groups):
            solves = sum(self.by_task[position] for position in group)
            found[len(group)][solves / (self.samples * len(group))] |= 1 << number
        return {size: dict(by_rate) for size, by_rate in found.items()}


@dataclass(frozen=True, slots=True)
class Leads:
    """Which entries are significantly ahead of which, by their digests."""

    bit: dict[str, int]
    ahead_of: dict[str, int]

    def ranks(self, entries: Sequence[Solves]) -> list[int]:
        """For each, 1 plus the number of `entries` that are significantly ahead of it.

        Significance is not transitive. So that no rank inverts the order of solve rates, whoever
        is ahead of an entry also counts as ahead of all with the same solve rate or less.
        """
        bits = Counter(self.bit[entry.digest] for entry in entries)
        ranks, counted, rank = {}, 0, 1
        by_rate = sorted(entries, key=lambda entry: -entry.rate)
        for rate, equals in groupby(by_rate, lambda entry: entry.rate):
            for entry in equals:
                if new := self.ahead_of[entry.digest] & ~counted:
                    rank += sum(count for bit, count in bits.items() if bit & new)
                    counted |= new
            ranks[rate] = rank
        return [ranks[entry.rate] for entry in entries]


def leads_among(version_id: int, entries: Sequence[Solves]) -> Leads:
    """`entries` are all of the board's. Any test that is missing is made now, and stored."""
    stored = Ranking.objects.filter(pk=version_id).values_list("leads", flat=True).first() or []
    leads = Leads(
        bit={digest: 1 << place for place, (digest, _) in enumerate(stored)},
        ahead_of={digest: int(bits, 16) for digest, bits in stored},
    )
    current = {entry.digest: entry for entry in entries}
    if current.keys() <= leads.bit.keys():
        return leads
    leads = _completed(leads, current)
    rows = [(digest, f"{bits:x}") for digest, bits in leads.ahead_of.items()]
    # Of two writers either may win: the next reader adds what the other had.
    Ranking.objects.update_or_create(version_id=version_id, defaults={"leads": rows})
    return leads


def _completed(known: Leads, entries: dict[str, Solves]) -> Leads:
    bit = {digest: 1 << place for place, digest in enumerate(entries)}
    ahead_of = dict.fromkeys(entries, 0)
    for better, worse in combinations(sorted(entries, key=lambda d: -entries[d].rate), 2):
        if better in known.bit and worse in known.bit:
            ahead = bool(known.ahead_of[worse] & known.bit[better])
        else:
            differences = _differences(entries[better], entries[worse])
            ahead = _is_ahead(differences, entries[better].clusters.largest)
        if ahead:
            ahead_of[worse] |= bit[better]
    return Leads(bit, ahead_of)


def _differences(first: Solves, second: Solves) -> frozenset[tuple[tuple[float, int], int]]:
    """Clusters on which the two tie are left out: they do not bear on who is ahead."""
    counts: dict[tuple[float, int], int] = {}
    for size, by_rate in first.clusters_by_rate.items():
        for rate, clusters in by_rate.items():
            for other_rate, others in second.clusters_by_rate[size].items():
                if (gap := rate - other_rate) and (both := clusters & others):
                    counts[gap, size] = counts.get((gap, size), 0) + both.bit_count()
    return frozenset(counts.items())


@lru_cache(maxsize=4096)
def _is_ahead(differences: frozenset[tuple[tuple[float, int], int]], largest: int) -> bool:
    return statistics.is_ahead(dict(differences), largest)
