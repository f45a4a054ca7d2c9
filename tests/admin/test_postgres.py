import json

import pytest

from tasks_app.models import Database
from tasks_app.publishing import builtin_suites
from tests.admin.conftest import TASKS, upload, words
from tests.postgres import needs_postgres

ADD = f"{TASKS}/database/add/"
SCRIPT = """CREATE SCHEMA yard; CREATE TABLE yard."Boat" (name text, afloat boolean);
INSERT INTO yard."Boat" VALUES ('Tern'::text, true)"""


@needs_postgres
@pytest.mark.slow
def test_a_script_is_added_in_the_dialect_that_is_chosen(curator):
    assert "dialect to postgres" in words(curator.submit(ADD, {"script": SCRIPT, "name": "yard"}))
    page = curator.submit(ADD, {"script": SCRIPT, "name": "yard", "dialect": "postgres"})
    assert "Boat name afloat Tern true" in words(page)
    assert Database.objects.get().spec.dialect == "postgres"


def test_an_upload_cannot_name_a_server(curator):
    task = {"id": "a", "question": "Who?", "gold_sql": "SELECT 1", "database": "d"}
    suite = {"databases": {"d": {"file": "postgresql:///none?host=/nonexistent"}}, "tasks": [task]}
    file = upload("suite.yaml", json.dumps(suite))
    page = curator.submit(f"{TASKS}/suite/import/", {"file": file, "slug": "far"})
    assert "an upload may not name a server" in words(page)


def test_a_server_without_postgresql_starts_without_its_suite(records, monkeypatch):
    monkeypatch.setenv("SQLARENA_POSTGRES_BIN", "/nonexistent")
    assert set(builtin_suites.SLUGS) - set(builtin_suites.outdated()) == {"sql-postgres"}
