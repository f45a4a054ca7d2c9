"""SQLite, hardened. Untrusted SQL goes through here, and only inside the sandbox's child.

Start at `database`, which runs one statement under `guard`'s authorizer. `writing` runs a write
task's statements on a copy, and `changes` says what they did: to a table's schema by way of
`declarations`. `intake` makes a database from a curator's file.
"""

from referee.engines.sqlite.database import Database

__all__ = ["Database"]
