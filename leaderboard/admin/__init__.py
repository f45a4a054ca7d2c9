"""The admin's pages for boards, task health, runs and episodes. Start at `runs`."""

from leaderboard.admin import boards, episodes, health, records, runs

__all__ = ["boards", "episodes", "health", "records", "runs"]
