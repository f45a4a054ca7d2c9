"""From an authored task to an answer key with hidden databases. Start at `building`.

    intake/            brings its databases into the store
    hashing            gives it its identity and its seed
    building           builds it in a sandbox, and gives a `result`
    hidden_databases   the child's part of that, or `expected_results` for a task with no gold
    shared_verdicts    grades its mutants once for all the wordings that state the same
    curated            checks its hand-written databases and invariants
    warnings/          what a curator should know about it

With no server, start at `grader`, which builds what an answer needs and grades it. `builds` and
`searches` keep that work, also in the `cache`. Most answers need only `visible_keys`.
"""
