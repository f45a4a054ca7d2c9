import pytest

import referee
from tests.referee.grading.databases import POTTERY


@pytest.fixture(scope="module")
def task(tmp_path_factory):
    folder = tmp_path_factory.mktemp("databases")

    def made(question, gold, script=POTTERY, **options):
        (path := folder / f"{hash(script)}.sql").exists() or path.write_text(script)
        return judge.task(path, gold, question=question, **{"exact_gold": False, **options})

    with referee.Referee() as judge:
        yield made
