"""Rubrics: pure functions from the graded facts and the episode so far to a reward.

Under each, a correct answer outscores every incorrect one. Parts come from the visible database
alone, so all answers that fail only on hidden data earn the same: the best for an incorrect one.
"""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from enum import Enum, auto
from functools import lru_cache

from referee.types import Fit, Graded, Verdict


class Needs(Enum):
    """What a rubric reads of how a query is written. Grading works out no more than that."""

    NOTHING = auto()
    LISTING = auto()
    STAR = auto()
    SOURCES = auto()
    WORDING = auto()


@dataclass(frozen=True, slots=True)
class Score:
    reward: float
    base_reward: float
    """The reward before the modifiers that depend on the episode."""
    breakdown: dict[str, float]


@dataclass(frozen=True, slots=True)
class Rubric:
    score: Callable[[Graded, Sequence[float]], Score]
    """Takes the base rewards of the episode's earlier attempts too."""
    needs: Needs
    lowest: float
    highest: float
    pays_gain: bool = True
    """By default. The public environments' rubrics pay each step's own, as the originals do."""


def _arena(graded: Graded, _: Sequence[float]) -> Score:
    parts = {"execute": 0.0, "overlap": 0.0, "correct": 0.0}
    if graded.verdict == Verdict.CORRECT:
        parts = {"execute": 0.1, "overlap": 0.4, "correct": 0.5}
    elif graded.fit:
        parts |= {"execute": 0.1, "overlap": 0.0 if graded.fit.lists else 0.4 * _f1(graded.fit)}
    return _score(sum(parts.values()), parts)


def _binary(graded: Graded, _: Sequence[float]) -> Score:
    correct = float(graded.verdict == Verdict.CORRECT)
    return _score(correct, {"correct": correct})


def _execution(graded: Graded, _: Sequence[float]) -> Score:
    parts = {
        "execute": 0.1 * (graded.verdict in (Verdict.CORRECT, Verdict.WRONG)),
        "correct": 0.9 * (graded.verdict == Verdict.CORRECT),
    }
    return _score(sum(parts.values()), parts)


def _sql_env(graded: Graded, _: Sequence[float]) -> Score:
    fit = graded.fit
    efficiency = 0.0 if graded.form.star else 0.1
    if graded.verdict == Verdict.CORRECT:
        parts = {"execute": 0.1, "columns": 0.2, "rows": 0.2, "values": 0.4}
        return _score(0.9 + efficiency, parts | {"efficiency": efficiency})
    parts = dict.fromkeys(("execute", "columns", "rows", "values", "efficiency"), 0.0)
    if fit is None:
        parts["execute"] = -0.10 if graded.verdict == Verdict.TIMEOUT else -0.05
    elif fit.gold_rows and not fit.rows:
        parts["execute"] = 0.1
    else:
        enough_rows = min(1, fit.rows / fit.gold_rows) if fit.gold_rows else 1
        parts = {
            "execute": 0.1,
            "columns": 0.2
            * min(fit.columns, fit.gold_columns)
            / max(fit.columns, fit.gold_columns),
            "rows": 0.2 * enough_rows * fit.reads_table,
            "values": 0.4 * _f1(fit),
            "efficiency": efficiency,
        }
    return _score(min(0.85, sum(parts.values())), parts)


_QUERY_ENV_WEIGHTS = {
    "syntax_valid": 0.10,
    "execution_success": 0.10,
    "correct_tables": 0.15,
    "correct_columns": 0.15,
    "partial_row_match": 0.20,
    "exact_match": 0.30,
}


def _sql_query_env(graded: Graded, earlier: Sequence[float]) -> Score:
    correct = graded.verdict == Verdict.CORRECT
    fit, form = graded.fit, graded.form
    if correct or _fails_only_on_hidden_data(graded):
        parts = dict.fromkeys(_QUERY_ENV_WEIGHTS, 1.0) | {"exact_match": float(correct)}
    else:
        parts = dict.fromkeys(_QUERY_ENV_WEIGHTS, 0.0) | {"syntax_valid": float(form.parses)}
        if fit:
            parts["execution_success"] = 1.0
            parts["correct_tables"] = form.table_share
            parts["correct_columns"] = 0.3 if form.star else form.column_share
            parts["partial_row_match"] = _jaccard(fit)
    base = sum(weight * parts[name] for name, weight in _QUERY_ENV_WEIGHTS.items())
    bonus = 0.05 if correct and not earlier else 0.0
    cost = 0.02 * len(earlier)
    reward = min(1.0, max(0.75 if correct else 0.0, base + bonus - cost))
    return _score(reward, parts | {"first_attempt_bonus": bonus, "step_penalty": -cost}, base)


def _sql_correction_env(graded: Graded, earlier: Sequence[float]) -> Score:
    base = _closeness(graded)
    stalled = graded.verdict != Verdict.CORRECT and bool(earlier) and earlier[-1] == base
    cost = 0.1 if stalled else 0.0
    return _score(max(0.0, base - cost), {"closeness": base, "repeat_penalty": -cost}, base)


def _closeness(graded: Graded) -> float:
    form = graded.form
    if graded.verdict == Verdict.CORRECT:
        return 0.99
    if _fails_only_on_hidden_data(graded) or (graded.fit and form.token_share == 1):
        return 0.7
    if form.keyword_share >= 0.85 and form.token_share >= 0.75:
        return 0.4
    if form.keyword_share >= 0.65 and form.token_share >= 0.5:
        return 0.3
    return 0.2 if form.select_from else 0.01


RUBRICS: Mapping[str, Rubric] = {
    "arena": Rubric(_arena, Needs.LISTING, 0.0, 1.0),
    "sql-env": Rubric(_sql_env, Needs.STAR, -0.1, 1.0, pays_gain=False),
    "sql-query-env": Rubric(_sql_query_env, Needs.SOURCES, 0.0, 1.0, pays_gain=False),
    "sql-correction-env": Rubric(_sql_correction_env, Needs.WORDING, 0.0, 0.99, pays_gain=False),
    "binary": Rubric(_binary, Needs.NOTHING, 0.0, 1.0),
    "execution": Rubric(_execution, Needs.NOTHING, 0.0, 1.0),
}


def _fails_only_on_hidden_data(graded: Graded) -> bool:
    """Listing the visible rows as constants does not count: it earns nothing for them."""
    return graded.fit is not None and graded.fit.matches and graded.fit.reads_table


def _f1(fit: Fit) -> float:
    total = fit.rows + fit.gold_rows
    return fit.reads_table * (2 * fit.shared_rows / total if total else 1.0)


def _jaccard(fit: Fit) -> float:
    union = fit.rows + fit.gold_rows - fit.shared_rows
    return fit.reads_table * (fit.shared_rows / union if union else 1.0)


def _score(reward: float, parts: dict[str, float], base: float | None = None) -> Score:
    breakdown = {name: _tidy(value) for name, value in parts.items()}
    return Score(_tidy(reward), _tidy(reward if base is None else base), breakdown)


@lru_cache(maxsize=4096)  # Rounding goes through decimal text, and few values ever occur.
def _tidy(value: float) -> float:
    # Adding zero turns -0.0 into 0.0.
    return round(value, 6) + 0.0
