"""Examining one answer: a search for a database that tells it from the gold, and the evidence.

A task's hidden databases are built against mutants of its gold, so they do not test what an answer
adds. Start at `examiner`. An answer goes through these modules in turn:

    clauses         its tokens, split into clauses
    additions       the clauses that the gold does not have; most answers end here
    targets         the values and row counts at which those clauses change their result
    fairness        which of those may be tried
    plans           the gold's own plan, with those targets added
    search          candidates from those plans, until one tells the answer from the gold
    screening       which targets matter, when an answer has too many

`trial` runs the answer on each database, and `timer` keeps its time. `coverage` records in a key
what all this needs. `counterexample` shrinks a database that shows a difference, with `shrinking`.

Every right answer meets `examiner`, so nothing before `targets` imports a SQL parser.
"""
