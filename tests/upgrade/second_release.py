"""Run by the second release's `sqlarena shell`: stores a suite with every kind of task."""

import json
from pathlib import Path
from tempfile import TemporaryDirectory

from django.contrib.auth.models import User
from django.core.management import call_command
from django.test import Client

SUITE = """
name: Pets
databases:
  pets:
    sql: |
      CREATE TABLE owner (id INTEGER PRIMARY KEY, name TEXT NOT NULL);
      CREATE TABLE pet (name TEXT NOT NULL, age INT NOT NULL, owner_id INT REFERENCES owner (id));
      INSERT INTO owner VALUES (1, 'Ada'), (2, 'Bo');
      INSERT INTO pet VALUES ('Rex', 3, 1), ('Tom', 9, 2), ('Kit', 7, 1);
tasks:
  - {id: old, question: "Who is over 5?", database: pets, official: spider,
     gold_sql: SELECT name FROM pet WHERE age > 5}
  - {id: stray, question: "How many pets?", database: pets, gold_sql: SELECT count(*) FROM pet,
     hidden_databases: [{sql: "INSERT INTO pet VALUES ('Max', 2, 99)"}]}
  - {id: birthday, question: Make Rex a year older., database: pets, kind: write,
     gold_sql: "UPDATE pet SET age = age + 1 WHERE name = 'Rex'"}
  - {id: owners, question: Name the owners., database: pets, expected_results: ["name\\nAda\\nBo"]}
"""
ANSWERS = {
    "old": "SELECT name FROM pet WHERE age >= 6",
    "stray": "SELECT count(name) FROM pet",
    "birthday": "UPDATE pet SET age = 1 + age WHERE name = 'Rex'",
    "owners": "SELECT name FROM owner",
}


def main():
    # These are the released modules, and may not exist today.
    from leaderboard.runs.declaring import Declaration
    from leaderboard.uploads import predictions
    from tasks_app.jobs import runner
    from tasks_app.models import Suite

    runner._send = lambda pk: None
    with TemporaryDirectory() as folder:
        Path(folder, "suite.yaml").write_text(SUITE)
        call_command("import_suite", folder, "--slug=pets", "--strict")
    suite, ada = Suite.objects.get(slug="pets"), User.objects.get(username="ada")

    file = predictions.File(json.dumps(ANSWERS).encode(), "answers.json")
    declaration = Declaration(suite="pets", model="second", ranked=True)
    run = predictions.submit(ada, declaration, predictions.read(suite.current, file))
    runner.run(run.submission.job_id)

    suite.tasks.filter(slug="old").update(question="A draft that was never published.")
    Suite.objects.filter(slug="pets").update(rubric="binary")

    client = Client(headers={"host": "127.0.0.1"})
    client.force_login(ada, "django.contrib.auth.backends.ModelBackend")
    routes = ["suites/pets@1", "suites/pets@1/tasks", f"runs/{run.pk}/episodes", f"runs/{run.pk}"]
    replies = {route: client.get(f"/api/v1/{route}").json() for route in routes}
    # Its links would name this client's host.
    replies[routes[-1]] = {"score": replies[routes[-1]]["score"]}
    print(json.dumps({f"/api/v1/{route}": reply for route, reply in replies.items()}))


if __name__ == "__main__":
    main()
