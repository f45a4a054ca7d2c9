"""Gives what the first release stored the forms and figures that later ones store."""

import hashlib
import json
from typing import Any

from django.conf import settings
from django.db import migrations


def list_each_tasks_answers(apps: Any, schema_editor: object) -> None:
    for submission in apps.get_model("leaderboard", "Submission").objects.iterator(20):
        stored = json.loads(submission.answers_json)
        listed = {task: [sql] if isinstance(sql, str) else sql for task, sql in stored.items()}
        submission.answers_json = json.dumps(listed)
        submission.save(update_fields=["answers_json"])


def digest_answers(apps: Any, schema_editor: object) -> None:
    submissions = apps.get_model("leaderboard", "Submission").objects
    steps = apps.get_model("episodes", "Step").objects
    runs = apps.get_model("episodes", "Run").objects.exclude(status="open")
    for run in runs.filter(predictions=True, regraded_from=None, answers_digest=None):
        if waiting := submissions.filter(run=run).first():
            answers = [
                (task, sample, sql[: settings.LIMITS.sql_bytes + 1])
                for task, samples in json.loads(waiting.answers_json).items()
                for sample, sql in enumerate(samples)
                if sql
            ]
        else:
            played = steps.filter(episode__run=run)
            answers = played.values_list("episode__task_version__slug", "episode__sample", "sql")
        digest = hashlib.sha256(json.dumps(sorted(answers)).encode()).hexdigest()
        apps.get_model("leaderboard", "AnswersDigest").objects.create(run=run, sha256=digest)


def queue_spider_figures(apps: Any, schema_editor: object) -> None:
    """The server sends a queued job once it has been silent for half a minute."""
    runs = apps.get_model("episodes", "Run").objects.filter(suite_version__official="spider")
    for run in runs.filter(score__isnull=False, score__spider_ex=None):
        apps.get_model("tasks_app", "Job").objects.create(
            kind="spider-ex",
            title=f"Count Spider's figure without DISTINCT for {run.model}",
            arguments={"run": str(run.pk)},
            created_by_id=run.owner_id,
            seen_at=run.finished_at,
        )


class Migration(migrations.Migration):
    dependencies = [
        ("episodes", "0006_part_of_a_suite"),
        ("leaderboard", "0005_traces"),
        ("tasks_app", "0010_builds_are_not_jobs"),
    ]

    operations = [
        migrations.RunPython(list_each_tasks_answers),
        migrations.RunPython(digest_answers),
        migrations.RunPython(queue_spider_figures),
    ]
