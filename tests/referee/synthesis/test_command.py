"""`sqlarena generate`, as it is typed."""

import pyarrow.parquet
import pytest

from referee.formats import read_suite
from referee.synthesis.repairs import as_typed
from referee.synthesis.selection import shape_of
from referee.tasks.building import build_task
from referee.types import Query, Verdict
from sqlarena import cli
from sqlarena.rewards import Reward
from tests.processes import HARBOUR
from tests.referee.synthesis.conftest import SHOP


@pytest.fixture
def generate(monkeypatch, capsys):
    def generate(source, out, *options):
        arguments = ["sqlarena", "generate", source, "--out", out, *options]
        monkeypatch.setattr("sys.argv", list(map(str, arguments)))
        with pytest.raises(SystemExit) as exit:
            cli.main()
        return exit.value.code, "".join(capsys.readouterr())

    return generate


@pytest.mark.slow
def test_a_printed_seed_makes_the_same_suite_again_and_is_not_in_it(generate, sandbox, tmp_path):
    status, said = generate(SHOP, tmp_path / "first", "--tasks", 6)
    seed = said.partition("--seed ")[2][:32]
    assert (status, len(bytes.fromhex(seed))) == (0, 16)
    generate(SHOP, tmp_path / "second", "--tasks", 6, "--seed", seed)
    first, second = ((tmp_path / name / "suite.yaml").read_text() for name in ("first", "second"))
    assert first == second and seed not in first

    tasks = read_suite(tmp_path / "first", sandbox).tasks
    assert len({shape_of(task.golds[0]) for task in tasks}) == len(tasks) == 6
    for task in tasks:
        built = build_task(task, sandbox)
        assert built.hidden and not built.warnings and built.strength >= 0.9


@pytest.mark.parametrize(("source", "tasks"), [(SHOP, 4), (HARBOUR, 2)])
def test_each_broken_query_is_wrong(generate, sandbox, tmp_path, source, tasks):
    assert generate(source, tmp_path, "--tasks", tasks, "--kind", "repair", "--seed", 1)[0] == 0
    repairs = read_suite(tmp_path, sandbox).tasks
    assert len(repairs) == tasks
    for task in repairs:
        key = build_task(task, sandbox).key
        broken, gold = sandbox.grade([Query.of(key, q) for q in (task.broken_query, *task.golds)])
        assert broken.verdict in (Verdict.WRONG, Verdict.ERROR) and gold.verdict == Verdict.CORRECT


def test_a_broken_query_does_not_show_where_a_condition_was_dropped():
    assert as_typed('SELECT "t"."a" FROM t WHERE TRUE') == "SELECT t.a FROM t"
    kept = "SELECT a FROM t WHERE b BETWEEN 0 AND 1"
    assert as_typed(f"{kept} AND TRUE") == kept


@pytest.mark.slow
def test_generated_writes_change_something_and_are_protected(generate, sandbox, tmp_path):
    assert generate(SHOP, tmp_path, "--tasks", 5, "--kind", "write", "--seed", 1)[0] == 0
    tasks = read_suite(tmp_path, sandbox).tasks
    assert [task.kind for task in tasks] == ["write"] * 5
    for task in tasks:
        built = build_task(task, sandbox)
        gold, idle = sandbox.grade([Query.of(built.key, q) for q in (*task.golds, "SELECT 1")])
        assert (gold.verdict, idle.verdict) == (Verdict.CORRECT, Verdict.WRONG)
        assert built.strength >= 0.9


def test_a_folder_with_files_in_it_is_not_written_over(generate, tmp_path):
    (tmp_path / "suite.yaml").write_text("mine")
    status, said = generate(SHOP, tmp_path, "--tasks", 1)
    assert (status, (tmp_path / "suite.yaml").read_text()) == (1, "mine")
    assert "not an empty folder" in said


def test_a_database_with_nothing_to_ask_of_says_so(generate, tmp_path):
    (tmp_path / "empty.sql").write_text("CREATE TABLE t (a);")
    status, said = generate(tmp_path / "empty.sql", tmp_path / "out", "--tasks", 3)
    assert status == 1 and "yields no task" in said


def test_a_small_database_gives_what_it_can_and_no_gold_twice(generate, sandbox, tmp_path):
    script = "CREATE TABLE port (town TEXT); INSERT INTO port VALUES ('Oban'), ('Oban'), ('Hull');"
    (tmp_path / "ports.sql").write_text(script)
    status, said = generate(tmp_path / "ports.sql", tmp_path / "out", "--tasks", 500, "--seed", 1)
    golds = [task.golds for task in read_suite(tmp_path / "out", sandbox).tasks]
    assert status == 0 and "yields no more" in said
    assert 0 < len(golds) == len(set(golds)) < 500


def test_shapes_differ_in_more_than_constants():
    assert shape_of("SELECT a FROM t WHERE b > 5 AND c = 'x'") == shape_of(
        "select a from t where b > 2.5 and c = 'it''s'"
    )
    assert shape_of("SELECT a FROM t WHERE b > 5") != shape_of("SELECT a FROM t WHERE b >= 5")


def test_birds_descriptions_stand_in_for_cryptic_names(generate, sandbox, tmp_path):
    rows = ", ".join(f"('Town {chr(65 + n)}', {9000 + n * 37 % 11 * 100})" for n in range(12))
    (tmp_path / "bank.sql").write_text(f"CREATE TABLE area(A2,A11);INSERT INTO area VALUES {rows}")
    (tmp_path / "database_description").mkdir()
    (tmp_path / "database_description/area.csv").write_text(
        "original_column_name,column_description\nA2,area name\nA11,the monthly salary\n"
    )
    assert generate(tmp_path / "bank.sql", tmp_path / "out", "--tasks", 4, "--seed", 1)[0] == 0
    questions = " ".join(task.question for task in read_suite(tmp_path / "out", sandbox).tasks)
    assert "monthly salary" in questions and "a11" not in questions.lower()


def test_rows_are_written_once_and_their_golds_earn_the_reward(generate, tmp_path):
    out = tmp_path / "data/train.parquet"
    assert generate(SHOP, out, "--tasks", 3, "--seed", 1)[0] == 0
    rows = pyarrow.parquet.read_table(out).to_pylist()
    with Reward(out.parent / "databases", cache=tmp_path / "cache") as reward:
        results = reward.score_many({**row, "completion": row["gold_sql"]} for row in rows)
    assert [result.reward for result in results] == [1, 1, 1]
    assert "already exists" in generate(SHOP, out, "--tasks", 3)[1]
