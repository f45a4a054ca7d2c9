"""From an authored task to an answer key with hidden databases.

`building` builds a task, and `result` is what that yields. `databases` brings database files into
the store, and `hashing` gives a task its identity and its seed.

With no server, start at `grader`, which builds what an answer needs and grades it. It keeps its
work in `cache`, and reads the caller's files through `user_databases`.
"""
