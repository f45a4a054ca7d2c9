"""The columns of a board: what each shows, and how it sorts."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from operator import attrgetter
from typing import Any

from leaderboard.pages.sorting import Heading, Sorting
from leaderboard.scores.boards import Entry
from leaderboard.templatetags.figures import ABSENT, decimals, dollars, official_label, percent
from referee.spec import Difficulty
from tasks_app.models import SuiteVersion


@dataclass(frozen=True, slots=True)
class Column:
    key: str
    heading: str
    value: Callable[[Entry], Any]
    """None where an entry has no such figure."""
    spell: Callable[[Any], str] = percent
    lowest_first: bool = False

    def cell(self, entry: Entry) -> str:
        value = self.value(entry)
        return ABSENT if value is None else self.spell(value)


def _score(
    name: str, heading: str, spell: Callable[[Any], str] = percent, lowest_first: bool = False
) -> Column:
    return Column(name, heading, attrgetter(f"score.{name}"), spell, lowest_first)


def _passes(name: str, heading: str) -> Column:
    def at_largest_k(entry: Entry) -> tuple[float, int] | None:
        passes = entry.score.passes
        return (getattr(passes[-1], name), passes[-1].k) if passes else None

    return Column(name, heading, at_largest_k, lambda pair: f"{percent(pair[0])}\nk = {pair[1]}")


def _difficulty(difficulty: str) -> Column:
    def solve_rate(entry: Entry) -> float | None:
        levels = entry.score.by_difficulty
        return next((of.solve_rate for of in levels if of.difficulty == difficulty), None)

    return Column(difficulty, difficulty.capitalize(), solve_rate)


_LEADING = (
    Column("model", "Model", lambda entry: entry.model.casefold(), lowest_first=True),
    _score("solve_rate", "Solve rate"),
    Column("mode", "Mode", attrgetter("mode"), lowest_first=True),
)
"""The template draws these cells itself."""
_OFFICIAL = _score("official_rate", "Official\N{DAGGER}")
_ATTEMPTS = ("first_attempt_rate", "mean_attempts")
"""They add nothing where every entry had one attempt."""
_FIGURES = (
    _OFFICIAL,
    _score("spider_ex_rate", "Spider EX, DISTINCT removed\N{DAGGER}"),
    *(_difficulty(difficulty.value) for difficulty in Difficulty),
    _score("first_attempt_rate", "First attempt"),
    _score("mean_reward", "Mean reward", decimals),
    _score("mean_attempts", "Attempts", lambda mean: decimals(mean, 2), lowest_first=True),
    _score(
        "tokens_per_episode",
        "Tokens\N{DOUBLE DAGGER}",
        lambda mean: decimals(mean, 0),
        lowest_first=True,
    ),
    _score("cost_per_episode", "Cost\N{DOUBLE DAGGER}", dollars, lowest_first=True),
    _score("majority_rate", "Majority vote"),
    _passes("pass_at_k", "pass@k"),
    _passes("pass_hat_k", "pass^k"),
)
_BY_KEY = {column.key: column for column in (*_LEADING, *_FIGURES)}


def figure_columns(entries: Sequence[Entry], version: SuiteVersion) -> list[Column]:
    """Those in which some entry has a figure."""
    shown = [c for c in _FIGURES if any(c.value(entry) is not None for entry in entries)]
    if all(entry.mode.max_attempts == 1 for entry in entries):
        shown = [column for column in shown if column.key not in _ATTEMPTS]
    official = replace(_OFFICIAL, heading=f"{official_label(version)}\N{DAGGER}")
    return [official if column is _OFFICIAL else column for column in shown]


def sorting(sort: str) -> Sorting:
    return Sorting.chosen(sort, _BY_KEY, default="-solve_rate")


def in_order(entries: Sequence[Entry], order: Sorting) -> list[Entry]:
    return order.apply(entries, _BY_KEY[order.key].value)


def headings(figures: Sequence[Column], order: Sorting) -> list[Heading]:
    return [order.heading(c.key, c.heading, c.lowest_first) for c in (*_LEADING, *figures)]
