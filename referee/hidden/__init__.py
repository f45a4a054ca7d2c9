"""Hidden databases: small databases on which a gold and its likely mistakes give other results.

`tasks.hidden_databases` takes a task through these stages, with the visible database's `facts`:

1. `analysis/` reads the golds: the columns and constants that decide their results, the data on
   which they would be ambiguous, and the facts that they ask about.
2. `mutants/` makes queries that are one mistake away from a gold.
3. `generate/` builds candidate databases that keep the facts.
4. `selection` keeps the few candidates that between them kill the most mutants.

`examine/` searches for a further database when an answer adds something, and shrinks one to a
counterexample. `plain` makes databases without corner cases. `writes/` adapts 1 and 2 to a gold
that changes the database.

Everything here runs inside the sandbox's child, and is budgeted in steps of SQLite's virtual
machine rather than in seconds, so that the same task gives the same databases on any machine.
"""
