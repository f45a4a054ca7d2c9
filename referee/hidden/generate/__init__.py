"""Stage 3: candidate databases.

Start at `candidates.CandidateBuilder`. `planning` makes a `Plan`, which all of a task's candidates
follow, and `recipes` a `Recipe`, the size and seed of one. `filling` draws each table's rows with
`rows` and `value_pool`, and has the facts mend them.
"""
