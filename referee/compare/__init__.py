"""When two results are the same, and how much of one is in the other. Start at `results`.

expected                   what a gold allows an answer to be
gold, inner_ties           working that out by running the gold, ties included
distinct_order             the order that a gold with DISTINCT may mean
csv_results                reading it from a published result instead
cells, numbers, lists      when two values are the same
multisets                  how many rows two results share
column_guesses, columns    which of the answer's columns stands for each of the gold's
effort                     the bound on that search
display/                   showing results
"""

from referee.compare.expected import Comparison, Expected, Tie, most_rows
from referee.compare.results import as_compared, matches, shared_rows

__all__ = ["Comparison", "Expected", "Tie", "as_compared", "matches", "most_rows", "shared_rows"]
