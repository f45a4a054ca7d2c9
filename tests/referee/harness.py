"""Tasks whose only hidden databases are the ones that a test writes."""

import psutil

from referee.answer_key import AnswerKey
from referee.spec import TaskSpec
from referee.store import Store
from referee.tasks.intake.databases import add_script
from referee.types import Intent, Query

HARBOUR = """
CREATE TABLE port(port TEXT PRIMARY KEY, country TEXT);
CREATE TABLE boat(id INTEGER PRIMARY KEY, name TEXT, port TEXT, crew INTEGER);
CREATE INDEX boat_crew ON boat(crew);
CREATE VIEW big AS SELECT name FROM boat WHERE crew > 5;
INSERT INTO port VALUES ('Bergen', 'Norway'), ('Brest', 'France'), ('Vigo', 'Spain');
INSERT INTO boat VALUES (1, 'Gull', 'Bergen', 3), (2, 'Puffin', 'Brest', 8),
    (3, 'Petrel', 'Bergen', 7), (4, 'Eider', 'Vigo', 1);
"""
BIG_CREWS = "SELECT name FROM boat WHERE crew > 5"
COUNT_UP = "WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n)"
ENDLESS = f"{COUNT_UP} SELECT count(*) FROM n"
SLOW_MATCH = "printf('%.*c', 900000, 'a') LIKE '%' || printf('%.*c', 40000, 'a') || 'b'"


def save_key(task, folder, limits):
    store = Store(folder)
    hidden = [database.sha256 for database in task.hidden_databases]
    return AnswerKey.build(task, hidden, store, limits).save(store)


def is_running(pid):
    try:
        return psutil.Process(pid).status() not in (psutil.STATUS_ZOMBIE, psutil.STATUS_DEAD)
    except psutil.NoSuchProcess:
        return False


def lose_patience(sandbox):
    """Its present child is given up after a short silence. A new one gets the usual time."""
    sandbox._child._signals.settimeout(0.5)


class Bench:
    def __init__(self, sandbox):
        self.sandbox = sandbox
        self._databases = {}

    def database(self, script, schema_of=None):
        place = script, schema_of and schema_of.sha256
        if place not in self._databases:
            self._databases[place] = add_script(
                self.sandbox, script, name="db", schema_of=schema_of
            )
        return self._databases[place]

    def key(self, gold=BIG_CREWS, script=HARBOUR, hidden=(), **options):
        visible = self.database(script)
        task = TaskSpec(
            id="task",
            question="",
            database=visible,
            golds=(gold,) if isinstance(gold, str) else gold,
            hidden_databases=tuple(self.database(rows, visible) for rows in hidden),
            **options,
        )
        sandbox = self.sandbox
        return sandbox.call(save_key, task, sandbox.store.folder, sandbox.limits, cpu_s=30)

    def grade(self, sql, gold=BIG_CREWS, *, intent=Intent.ANSWER, rubric="arena", **task):
        [graded] = self.sandbox.grade([Query.of(self.key(gold, **task), sql, intent, rubric)])
        return graded

    def verdict(self, sql, gold=BIG_CREWS, **options):
        return self.grade(sql, gold, **options).verdict
