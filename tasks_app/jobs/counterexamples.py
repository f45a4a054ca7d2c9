"""The job that gives a task a hidden database against a wrong answer that passes.

It is the counterexample that the task would find if its gold were exact.
"""

from django.contrib.auth.models import User
from msgspec.structs import replace

from referee.errors import InputError
from tasks_app.curation import trials
from tasks_app.jobs import databases, runner
from tasks_app.jobs.registry import JobKind, JobOutcome, admin_page
from tasks_app.models import Job, Task
from tasks_app.progress import Report

KIND = "refute_answer"


def start(task: Task, sql: str, by: User) -> Job:
    # Postgres stores no NUL in JSON.
    arguments = {"hidden_in": task.pk, "sql": sql.replace("\0", " ")}
    return runner.start(KIND, f"Find a database against an answer to {task}", arguments, by)


def refute(job: Job, report: Report) -> dict[str, object]:
    task, sql = Task.objects.filter(pk=job.arguments["hidden_in"]).first(), job.arguments["sql"]
    if task is None:
        raise InputError("The task was deleted. Nothing was added.")
    if not trials.passes(task.spec, sql):
        return {"nothing": "The draft already fails this answer, so nothing was added."}
    found = trials.try_draft(replace(task.spec, exact_gold=True), sql, "binary").counterexample
    if found is None:
        return {
            "nothing": "The exact search finds no database on which this answer differs from the "
            "gold. If you know of one, choose “Add a hidden database”."
        }
    arguments = databases.JobArguments(databases.hidden_name(task), found.script, task.pk)
    return {"database": databases.add(arguments, job.created_by).pk}


def _outcome(job: Job) -> JobOutcome:
    if message := (job.result or {}).get("nothing"):
        return JobOutcome(message, _origin(job))
    return databases.outcome(job)


def _origin(job: Job) -> str:
    return admin_page("task_change", job.arguments["hidden_in"])


KINDS = [JobKind(KIND, refute, _outcome, _origin, resumes=False)]
