from django.apps.registry import Apps
from django.db import migrations, models


def hold_benchmarks_to_their_questions(apps: Apps, schema_editor: object) -> None:
    tasks = apps.get_model("tasks_app", "Task").objects
    tasks.filter(kind="read").exclude(official="").update(exact_gold=False)


class Migration(migrations.Migration):
    dependencies = [
        ("tasks_app", "0006_source_ids"),
    ]

    operations = [
        migrations.AddField(
            model_name="task",
            name="exact_gold",
            field=models.BooleanField(
                default=True,
                help_text="The gold is right on any data, so any difference from it counts. "
                "Unticked, an answer is held only to what the question says. "
                "A write is always exact.",
            ),
        ),
        migrations.AddField(
            model_name="suiteversion",
            name="tasks_without_exact_gold",
            field=models.PositiveIntegerField(default=0),
        ),
        migrations.RunPython(hold_benchmarks_to_their_questions, migrations.RunPython.noop),
    ]
