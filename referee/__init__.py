"""The rules of SQLArena, in plain Python. They need no Django and no server. Start at `api`.

>>> referee.grade("harbour.sqlite", "SELECT name FROM boat", "SELECT b.name FROM boat b").verdict
<Verdict.CORRECT: 'correct'>

Imports run down this list:

    formats/     files of suites and predictions, and models' replies. A new file format goes here
    synthesis/   new tasks from a database
    audit/       which golds may be at fault
    tasks/       from an authored task to an answer key; grading with no server
    sandbox/     the child process that runs untrusted SQL, and the pool of them
    grading/     the verdict. A new ground for rejection goes in `grading/grounds/`
    hidden/      other databases to test an answer on: generated, or edited from real rows
    facts/       the rules that a database's rows keep. A new kind goes in `facts/templates/`
    compare/     when two results are the same
    wording/     what a question says
    engines/     SQLite and PostgreSQL. A new engine is a folder here
    rules/       episodes, rubrics, feedback and statistics

`spec` is a task as it was authored, `answer_key` a task as it is graded, and `types` what grading
returns. `store` keeps files by their hash. `benchmark_scripts` gives Spider's and BIRD's figures.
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
