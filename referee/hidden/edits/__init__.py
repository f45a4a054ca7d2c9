"""Small edits of real rows: the databases on which an answer is held to its question.

Start at `reading`, which splits a query into the parts that can be tested.

    conditions   one test of a value, and the query as if it were always true or false
    sample       the few real rows on which a query has an answer
    rows         changing, copying and deleting rows, so that every key still matches
    values       new values in a column's own format, and `durations` for an interval
    candidates   the values worth trying for a condition, by the kind of its column
    sides        which of them lie on either side of it

Nothing here judges an answer. `referee.grading.grounds` does.
"""
