"""An answer that is its gold word for word runs on one database."""

import pytest

from referee.grading.query_features import restates
from referee.sandbox import Sandbox
from referee.store import Store
from referee.types import Intent, Query
from tests.referee.hidden.harness import BIG_CREWS, Lab

RESTATED = "select NAME\nfrom boat /* big */ where crew>5;"
BY_ITS_TEXT = 'SELECT "a+b" FROM (SELECT a+b FROM t)'


@pytest.mark.parametrize(
    ("sql", "gold", "is_restated"),
    [
        (RESTATED, BIG_CREWS, True),
        ("SELECT 'tern'", "SELECT 'Tern'", False),
        ('SELECT "tern"', 'SELECT "Tern"', False),
        ("SELECT é FROM t", "SELECT É FROM t", False),
        ("SELECT 1 --\n+ 1", "SELECT 1 -- + 1", False),
        (BY_ITS_TEXT.replace("a+b FROM", "a + b FROM"), BY_ITS_TEXT, False),
        (BY_ITS_TEXT, BY_ITS_TEXT, True),
    ],
)
def test_only_what_sqlite_ignores_may_differ(sql, gold, is_restated):
    assert restates(sql, gold) is is_restated


def test_it_needs_one_database_and_must_still_run(tmp_path):
    with Sandbox(Store(tmp_path)) as sandbox:
        trial = Lab(sandbox)()

        def verdict(sql, intent, without):
            hidden = {path: path.read_bytes() for path in map(sandbox.store.path, without)}
            sandbox.close()
            for path in hidden:
                path.unlink()
            [graded] = sandbox.grade([Query.of(trial.built.key, sql, intent)])
            for path, content in hidden.items():
                path.write_bytes(content)
            return graded.verdict

        assert not trial.accepts(BIG_CREWS.replace(" WHERE", "; WHERE"))
        assert verdict(RESTATED, Intent.ANSWER, without=trial.built.hidden) == "correct"
