"""When two results are the same, and how much of one is in the other. Start at `results`."""

from referee.compare.expected import Comparison, Expected, Tie, most_rows
from referee.compare.results import as_compared, matches, shared_rows

__all__ = ["Comparison", "Expected", "Tie", "as_compared", "matches", "most_rows", "shared_rows"]
