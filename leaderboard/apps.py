from django.apps import AppConfig


class LeaderboardConfig(AppConfig):
    name = "leaderboard"

    def ready(self) -> None:
        from leaderboard.regrades import regrading, upgrading
        from leaderboard.runs import baseline, finishing
        from leaderboard.scores import boards, majority, spider_ex
        from leaderboard.signals import entries_changed
        from leaderboard.uploads import pending, predictions
        from tasks_app.jobs.registry import register
        from tasks_app.signals import housekeeping, suites_loaded

        register(
            finishing.JOB,
            majority.JOB,
            predictions.JOB,
            regrading.JOB,
            upgrading.JOB,
            spider_ex.JOB,
        )
        entries_changed.connect(boards.update_ranking)
        entries_changed.connect(upgrading.regrade_late_runs)
        housekeeping.connect(finishing.settle_overdue)
        housekeeping.connect(pending.delete_expired)
        # In this order: a regrade leaves out the old baseline where there is a new one.
        suites_loaded.connect(baseline.play_on_builtin_suites)
        suites_loaded.connect(upgrading.upgrade_suites)
        suites_loaded.connect(boards.update_every_ranking)
