"""The database engines that run SQL, and what they have in common.

`result` is how running a query ends, and `tokens` reads and writes SQL's words.
"""

from referee.engines.result import Column, QueryFailed, Result, Row, Value

__all__ = ["Column", "QueryFailed", "Result", "Row", "Value"]
