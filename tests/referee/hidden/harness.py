"""Tasks with generated hidden databases, and a way to look inside those."""

from contextlib import closing
from dataclasses import dataclass
from functools import cached_property
from itertools import islice
from random import Random

import apsw
from msgspec.structs import replace

from referee.answer_key import AnswerKey
from referee.sandbox import Sandbox
from referee.spec import TaskSpec
from referee.store import Store
from referee.tasks.building import build_task
from referee.tasks.intake.databases import add_script
from referee.types import Query

CANDIDATES = 24
MOST_TRIES = 150

HARBOUR = """
CREATE TABLE port(id INTEGER PRIMARY KEY, town TEXT, country TEXT);
CREATE TABLE boat(
    id INTEGER PRIMARY KEY, name TEXT, port_id INTEGER, crew INTEGER, built TEXT, tons REAL
);
CREATE TABLE trip(id INTEGER PRIMARY KEY, boat_id INTEGER REFERENCES boat, catch INTEGER);
INSERT INTO port VALUES (1, 'Oban', 'Scotland'), (2, 'Wick', 'Scotland'), (3, 'Cork', 'Ireland'),
    (4, 'Vigo', 'Spain'), (5, 'Sligo', 'Ireland');
INSERT INTO boat VALUES
    (1, 'Wren', 1, 4, '1998-04-12', 12.5), (2, 'Tern', 2, 19, '2011-09-30', NULL),
    (3, 'Skua', 1, 8, '2004-01-07', 40.0), (4, 'Auk', 3, 2, '2011-09-30', 12.5),
    (5, 'Smew', 1, 8, '2019-06-21', 33.1), (6, 'Shag', 4, 14, '1987-11-02', 71.8);
INSERT INTO trip VALUES (1, 1, 120), (2, 1, 80), (3, 2, 410), (4, 3, 80), (5, 1, 95), (6, 3, 230);
"""
SHOP = """
CREATE TABLE buyer(id INTEGER PRIMARY KEY, city TEXT, country TEXT, sex TEXT, stars INTEGER);
CREATE TABLE bill(id INTEGER PRIMARY KEY, buyer_id REFERENCES buyer, city TEXT, total INTEGER);
CREATE TABLE line(id INTEGER PRIMARY KEY, bill_id REFERENCES bill, price INTEGER, units INTEGER);
WITH RECURSIVE n(i) AS (VALUES (1) UNION ALL SELECT i + 1 FROM n WHERE i < 40)
INSERT INTO buyer SELECT i, 'City ' || (i % 8), 'Land ' || (i % 4), iif(i % 3, 'F', 'M'), 1 + i % 5
    FROM n;
INSERT INTO bill SELECT id, id % 13 + 1, NULL, 0 FROM buyer;
INSERT INTO line SELECT id, id, 10 + id * 7 % 23, 1 + id % 3 FROM bill;
INSERT INTO line SELECT id + 40, id, 10 + id * 5 % 19, 1 + id % 2 FROM bill WHERE id % 2;
UPDATE bill SET city = (SELECT city FROM buyer WHERE id = buyer_id),
    total = (SELECT sum(price * units) FROM line WHERE bill_id = bill.id);
"""
BIG_CREWS = "SELECT name FROM boat WHERE crew > 5"


def fair_candidates(task, folder, limits):
    """Runs in the sandbox's child, so the generator's imports stay out of the tests' process."""
    from referee.hidden.analysis.kept_facts import Relaxation
    from referee.hidden.generate.candidates import CandidateBuilder
    from referee.hidden.generate.planning import make_plan
    from referee.hidden.generate.recipes import make_recipe
    from referee.tasks.hidden_databases import analyse

    store = Store(folder)
    analysis = analyse(task, AnswerKey.build(task, [], store, limits), "seed", store)
    plan = make_plan(analysis, Relaxation.NONE, Random(0))
    with CandidateBuilder(analysis, limits) as builder:
        tried = (builder.finish(plan, make_recipe(plan, "seed", n)) for n in range(MOST_TRIES))
        return [builder.packed(found).content for found in islice(filter(None, tried), CANDIDATES)]


def rows_of(content, sql):
    with closing(apsw.Connection(":memory:")) as connection:
        connection.deserialize("main", content)
        return connection.execute(sql).fetchall()


@dataclass(frozen=True)
class Trial:
    sandbox: Sandbox
    task: TaskSpec

    @cached_property
    def built(self):
        return build_task(self.task, self.sandbox)

    @property
    def visible(self):
        return self.sandbox.store.read(self.task.database.sha256)

    @cached_property
    def hidden(self):
        return [self.sandbox.store.read(digest) for digest in self.built.hidden]

    @cached_property
    def candidates(self):
        """What selection may choose from while no rule gives way."""
        sandbox = self.sandbox
        arguments = (self.task, sandbox.store.folder, sandbox.limits)
        found = sandbox.call(fair_candidates, *arguments, cpu_s=60)
        assert len(found) >= 3
        return found

    @property
    def warnings(self):
        return [warning.code for warning in self.built.warnings]

    def seen(self, sql):
        """The values that a query gives on any candidate."""
        return {row[0] for content in self.candidates for row in rows_of(content, sql)}

    def seen_hidden(self, sql):
        """The values that a query gives on any database that was kept."""
        return {row[0] for content in self.hidden for row in rows_of(content, sql)}

    def grade(self, sql):
        return self.sandbox.grade([Query.of(self.built.key, sql)])[0]

    def accepts(self, sql):
        return self.grade(sql).verdict == "correct"

    def catches(self, sql):
        """Whether the answer fits the visible database, and only a hidden one rejects it."""
        graded = self.grade(sql)
        return graded.verdict == "wrong" and graded.fit.matches


class Lab:
    def __init__(self, sandbox):
        self.sandbox = sandbox
        self._databases = {}
        self._trials = {}

    def __call__(self, gold=BIG_CREWS, script=HARBOUR, *, invariants=(), hidden=(), **options):
        if script not in self._databases:
            self._databases[script] = add_script(self.sandbox, script, name="db")
        visible = self._databases[script]
        task = TaskSpec(
            id="task",
            question=options.pop("question", ""),
            database=replace(visible, invariants=tuple(invariants)),
            golds=(gold,) if isinstance(gold, str) else gold,
            hidden_databases=tuple(
                add_script(self.sandbox, rows, name="mine", schema_of=visible) for rows in hidden
            ),
            **options,
        )
        return self._trials.setdefault(repr(task), Trial(self.sandbox, task))
