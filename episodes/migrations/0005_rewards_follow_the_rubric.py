from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [("episodes", "0004_newest_named_episode")]

    # No column changes, and SQLite would otherwise copy the whole table.
    operations = [
        migrations.SeparateDatabaseAndState(
            state_operations=[
                migrations.AlterField(
                    model_name="episode",
                    name="rewards",
                    field=models.CharField(
                        blank=True,
                        choices=[("step", "step"), ("gain", "gain")],
                        db_default="step",
                        default="",
                        help_text="What its replies give as the reward, if not the rubric's default.",
                        max_length=4,
                    ),
                )
            ]
        )
    ]
