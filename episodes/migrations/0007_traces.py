from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("episodes", "0006_part_of_a_suite"),
    ]

    operations = [
        migrations.AddField(
            model_name="step",
            name="cached_tokens",
            field=models.PositiveIntegerField(blank=True, null=True),
        ),
        migrations.AddField(
            model_name="step",
            name="cost",
            field=models.FloatField(blank=True, help_text="In dollars.", null=True),
        ),
        migrations.AddField(
            model_name="step",
            name="failure",
            field=models.CharField(
                blank=True,
                db_default="",
                default="",
                help_text="Why it failed, as a kind.",
                max_length=12,
            ),
        ),
        migrations.AddField(
            model_name="step",
            name="latency_ms",
            field=models.PositiveIntegerField(blank=True, null=True),
        ),
        migrations.AddField(
            model_name="step",
            name="reasoning_tokens",
            field=models.PositiveIntegerField(blank=True, null=True),
        ),
        migrations.AddField(
            model_name="step",
            name="trace_json",
            field=models.TextField(blank=True, db_default="", default="", editable=False),
        ),
    ]
