from typing import Any

from django.db import migrations, models


def rename_argument(apps: Any, schema_editor: object) -> None:
    for job in apps.get_model("tasks_app", "Job").objects.filter(kind="build_tasks"):
        job.arguments = {"queue": job.arguments["workspace"]}
        job.save(update_fields=["arguments"])


class Migration(migrations.Migration):
    dependencies = [("tasks_app", "0008_database_dialect")]

    operations = [
        migrations.RemoveConstraint("taskbuild", "task_build_once"),
        migrations.RemoveIndex("taskbuild", "task_build_next"),
        migrations.RenameField("taskbuild", "workspace", "queue"),
        migrations.AddField("taskbuild", "result", models.BinaryField(default=b"")),
        migrations.AddConstraint(
            "taskbuild",
            models.UniqueConstraint(fields=["queue", "content_hash"], name="task_build_once"),
        ),
        migrations.AddIndex(
            "taskbuild", models.Index(fields=["queue", "status", "id"], name="task_build_next")
        ),
        migrations.RunPython(rename_argument),
    ]
