"""SQLArena's verdict on rows that a trainer already has: no server, no import and no Django.

Start at `reward`. `rows` reads a data set's rows, `places` finds their databases, and `grading`
hands them to the referee's `Grader`, of which `graders` keeps one for each process. `skyrl` is a
multi-turn environment.
"""

from referee.formats.replies import extract_sql
from referee.types import Fit, Shown, Verdict
from sqlarena.rewards.results import Counts, Facts, Result
from sqlarena.rewards.reward import Reward

__all__ = ["Counts", "Facts", "Fit", "Result", "Reward", "Shown", "Verdict", "extract_sql"]
