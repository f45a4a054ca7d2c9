"""What a verdict depends on, besides the task and the answer."""

from referee.engines.sqlite.grammar import VERSION as SQLITE_VERSION

_RULES = 3

GRADER_VERSION = f"referee {_RULES}, SQLite {SQLITE_VERSION}"
GENERATOR_VERSION = 3
"""Part of every task's hash: raise it when the same task would get another answer key."""
