"""From an authored task to an answer key with hidden databases.

Start at `tasks.build_task`. `databases` brings database files into the store, `hashing` gives a
task its identity and its seed, and `cues` reads what its wording says.
"""
