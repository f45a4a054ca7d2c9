"""What is stored about a run beyond its steps. `Run` itself is in `episodes`, which plays it."""

from leaderboard.models.agent import Agent
from leaderboard.models.correction import Correction
from leaderboard.models.embargo import Embargo
from leaderboard.models.moderation import Mark, Moderation
from leaderboard.models.proxies import Board, SuiteHealth
from leaderboard.models.ranking import Ranking
from leaderboard.models.report import Report
from leaderboard.models.score import SampleResult, Score
from leaderboard.models.share import Share
from leaderboard.models.uploads import AnswersDigest, PendingUpload, Submission

__all__ = [
    "Agent",
    "AnswersDigest",
    "Board",
    "Correction",
    "Embargo",
    "Mark",
    "Moderation",
    "PendingUpload",
    "Ranking",
    "Report",
    "SampleResult",
    "Score",
    "Share",
    "Submission",
    "SuiteHealth",
]
