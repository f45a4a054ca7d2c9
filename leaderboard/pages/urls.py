from django.urls import path

from leaderboard.pages import home, instructions, playground, tasks
from leaderboard.pages.boards import board, comparison, listings, side_by_side
from leaderboard.pages.runs import detail, editing, own, transcript, upload

urlpatterns = [
    path("", home.home, name="home"),
    path("playground", playground.playground, name="playground"),
    path("leaderboards", listings.leaderboards, name="leaderboards"),
    path("leaderboards/<str:reference>", board.leaderboard, name="leaderboard"),
    path("entries", listings.entries, name="entries"),
    path("compare", comparison.compare, name="compare"),
    path("compare/episodes", side_by_side.side_by_side, name="side-by-side"),
    path("suites/<str:reference>/tasks", tasks.task_list, name="tasks"),
    path("suites/<str:reference>/tasks/<path:task_id>", tasks.task, name="task"),
    path("suites/<str:reference>/submit", instructions.how_to_submit, name="how-to-submit"),
    path("suites/<str:reference>/questions.jsonl", instructions.questions_file, name="questions"),
    path("suites/<str:reference>/template.jsonl", instructions.template_file, name="template"),
    path("runs", own.my_runs, name="my-runs"),
    path("runs/curve", own.curve, name="curve"),
    path("runs/new", upload.upload, name="upload"),
    path("runs/declare", upload.declare, name="declare"),
    path("runs/<uuid:run_id>", detail.run, name="run"),
    path("runs/<uuid:run_id>/upload", upload.upload_to_run, name="upload-to-run"),
    path("runs/<uuid:run_id>/finish", editing.finish, name="finish-run"),
    path("runs/<uuid:run_id>/withdraw", editing.withdraw, name="withdraw-run"),
    path("runs/<uuid:run_id>/edit", editing.edit, name="edit-run"),
    path("runs/<uuid:run_id>/share", editing.share, name="share-run"),
    path("runs/<uuid:run_id>/traces", editing.publish_traces, name="publish-traces"),
    path("runs/<uuid:run_id>/key", editing.replace_key, name="replace-key"),
    path("uploads/<uuid:upload_id>", upload.preview, name="preview"),
    path("episodes/<uuid:episode_id>", transcript.transcript, name="transcript"),
    path("episodes/<uuid:episode_id>/evidence", transcript.evidence, name="evidence"),
]
