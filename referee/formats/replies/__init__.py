"""Finding the query in a model's whole reply. The query itself is never corrected.

Start at `extraction`, which drops the reasoning and looks in tags, code blocks and JSON.
`statements` finds a query among prose and where it ends, `lines` tells a line of prose from a
line of SQL, and `grammar` asks SQLite's own parser. `sentences` parts a query from prose on
its own line, `continuations` drops what a base model adds, and `steps` joins a write's pieces.
`messages` reads a chat's last reply.
"""

from referee.formats.replies.extraction import extract_sql, without_reasoning

__all__ = ["extract_sql", "without_reasoning"]
