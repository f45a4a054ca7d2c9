import django.db.models.deletion
from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("episodes", "0007_traces"),
        ("leaderboard", "0004_withdrawn_runs"),
    ]

    operations = [
        migrations.CreateModel(
            name="Agent",
            fields=[
                (
                    "run",
                    models.OneToOneField(
                        on_delete=django.db.models.deletion.CASCADE,
                        primary_key=True,
                        related_name="agent",
                        serialize=False,
                        to="episodes.run",
                    ),
                ),
                ("settings_json", models.TextField(default="{}")),
                (
                    "published",
                    models.BooleanField(
                        default=False,
                        help_text="Whoever may read the run may read these and its traces.",
                    ),
                ),
            ],
            options={
                "default_permissions": (),
            },
        ),
        migrations.AddField(
            model_name="score",
            name="cost",
            field=models.FloatField(default=0.0, help_text="In dollars."),
        ),
        migrations.AddField(
            model_name="score",
            name="priced",
            field=models.PositiveIntegerField(
                default=0, help_text="Episodes that reported a cost."
            ),
        ),
    ]
