"""The rules of SQLArena, in plain Python. They need no Django and no server.

>>> referee.grade("harbour.sqlite", "SELECT name FROM boat", "SELECT b.name FROM boat b").verdict
<Verdict.CORRECT: 'correct'>
"""

from typing import TYPE_CHECKING

from referee.late_imports import from_modules

if TYPE_CHECKING:
    from referee.api import Outcome, Referee, Task, grade
    from referee.errors import InputError, PlatformError
    from referee.limits import Limits
    from referee.tasks.result import BuildResult, GoldWarning, Survivor
    from referee.types import Counterexample, Difference, Shown, TableRows, Verdict
else:
    __getattr__ = from_modules(__name__, "errors", "limits", "types", "tasks.result", "api")

__all__ = [
    "BuildResult",
    "Counterexample",
    "Difference",
    "GoldWarning",
    "InputError",
    "Limits",
    "Outcome",
    "PlatformError",
    "Referee",
    "Shown",
    "Survivor",
    "TableRows",
    "Task",
    "Verdict",
    "grade",
]
