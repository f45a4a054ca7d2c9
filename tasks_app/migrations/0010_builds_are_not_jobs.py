from typing import Any

from django.db import migrations, models


def delete_helping_jobs(apps: Any, schema_editor: object) -> None:
    """They hold no result, and the import that they helped builds whatever is left."""
    apps.get_model("tasks_app", "Job").objects.filter(kind="build_tasks").delete()


class Migration(migrations.Migration):
    dependencies = [("tasks_app", "0009_build_queue")]

    operations = [
        migrations.AlterField(
            "job", "turn_at", models.DateTimeField("start of its last turn", null=True, blank=True)
        ),
        migrations.RunPython(delete_helping_jobs),
    ]
