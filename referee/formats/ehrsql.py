"""EHRSQL's queries are not plain SQLite: its script rewrites each one before it runs it.

The clock, the format codes and the normal ranges are those of glee4810/EHRSQL's `evaluate.py`.
"""

import re

CLOCK = "2105-12-31T23:59:00Z"
TAG = "ehrsql"
"""Marks a task whose answers, in a predictions file, are rewritten too."""
OWN_KEY = "is_impossible"
"""Tells its records from Spider's."""

_NORMAL_RANGES = {
    "temperature": (35.5, 38.1),
    "sao2": (95.0, 100.0),
    "heart_rate": (60.0, 100.0),
    "respiration": (12.0, 18.0),
    "systolic_bp": (90.0, 120.0),
    "diastolic_bp": (60.0, 90.0),
    "mean_bp": (60.0, 110.0),
}
_MEANINGS = {
    "current_time": "datetime('now')",
    "%y": "%Y",
    "%j": "%J",
    "< =": "<=",
    **{f"{name}_lower": str(low) for name, (low, _) in _NORMAL_RANGES.items()},
    **{f"{name}_upper": str(high) for name, (_, high) in _NORMAL_RANGES.items()},
}
_WORDS = "|".join(filter(str.isidentifier, _MEANINGS))
_SPECIAL = re.compile(rf"(?ai:\b(?:{_WORDS})\b)|%[yj]|< =")


def as_sqlite(sql: str) -> str:
    """`strftime('%y', current_time)` gives `strftime('%Y', datetime('now'))`."""
    return _SPECIAL.sub(lambda found: _MEANINGS[found[0].lower()], sql)
