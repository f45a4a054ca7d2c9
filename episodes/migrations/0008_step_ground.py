from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("episodes", "0007_traces"),
    ]

    operations = [
        migrations.AddField(
            model_name="step",
            name="ground",
            field=models.CharField(
                blank=True,
                db_default="",
                default="",
                help_text="Why it fails on other data.",
                max_length=12,
            ),
        ),
    ]
