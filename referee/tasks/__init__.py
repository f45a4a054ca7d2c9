"""From an authored task to an answer key with hidden databases.

`building` builds a task, and `result` is what that yields. `databases` brings database files into
the store, and `hashing` gives a task its identity and its seed.

With no server, start at `grader`, which builds what an answer needs and grades it. `builds` keeps
that work, also in the `cache`; most answers need only `visible_keys`. `user_databases` reads the
caller's files.
"""
