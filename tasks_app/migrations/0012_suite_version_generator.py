from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("tasks_app", "0011_postgres_tasks"),
    ]

    operations = [
        migrations.AddField(
            model_name="suiteversion",
            name="generator",
            field=models.PositiveSmallIntegerField(
                default=2,
                help_text="The newest generator when it was published. 2 also stands for 1.",
            ),
        ),
    ]
