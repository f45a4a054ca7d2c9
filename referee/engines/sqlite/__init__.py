"""SQLite, hardened. Untrusted SQL goes through here, and only inside the sandbox's child.

Start at `database`, which runs one statement under `guard`'s authorizer. `writes/` runs a write
task's statements on a copy, and says what they changed. `intake` makes a database from a curator's
file, and `schema` and `rows` read one. `scratch` holds edited rows, and `staging` generated ones.
"""

from referee.engines.sqlite.database import Database

__all__ = ["Database"]
