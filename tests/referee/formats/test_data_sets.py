"""Published layouts, each rebuilt in miniature around the harbour database."""

import json
import shutil
import tracemalloc

import pytest
from msgspec.structs import replace

from referee.engines.sqlite import Database
from referee.errors import InputError
from referee.formats import Question, files, parse_columns, read_answers, read_suite, write_sheet
from referee.limits import Limits
from referee.spec import SuiteSpec
from referee.tasks.intake import databases
from tests.referee.formats.conftest import HARBOUR, WRITERS, zipped

COUNT, NAMES = "SELECT count(*) FROM boat", "SELECT name FROM boat"
SPIDER = {"db_id": "harbour", "question": "How many?", "query": COUNT}
BIRD = {"db_id": "harbour", "question": "How many?", "evidence": "Count.", "SQL": COUNT}
SYNSQL = {"db_id": "harbour", "question": "How many?", "sql": COUNT, "cot": "SELECT 1"}
SYNSQL |= {"external_knowledge": "Count.", "sql_complexity": "Highly Complex"}
CHAT = [{"role": "system", "content": "Write SQL."}, {"role": "user", "content": "How many?"}]


@pytest.fixture(scope="module")
def harbour(sandbox):
    return databases.add_script(sandbox, HARBOUR, name="harbour")


@pytest.fixture
def lay_out(tmp_path, sandbox, harbour):
    def lay_out(name, records, database="databases/harbour/harbour.sqlite"):
        path = tmp_path / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(WRITERS[path.suffix](records))
        if database:
            (tmp_path / database).parent.mkdir(parents=True, exist_ok=True)
            shutil.copyfile(sandbox.store.path(harbour.sha256), tmp_path / database)
        return path

    return lay_out


@pytest.mark.parametrize("suffix", WRITERS)
def test_every_kind_of_file_gives_the_same_task(lay_out, sandbox, harbour, suffix):
    suite = read_suite(lay_out(f"data{suffix}", [SYNSQL]), sandbox)
    [task] = suite.tasks
    assert (task.id, task.question, task.golds, task.hint) == ("0", "How many?", (COUNT,), "Count.")
    assert (task.difficulty, task.database, task.official) == ("expert", harbour, "")
    assert (suite.source_length, suite.tasks_only) == (1, True)


@pytest.mark.parametrize("suffix", WRITERS)
def test_bird_is_known_in_every_kind_of_file(lay_out, sandbox, suffix):
    suite = read_suite(lay_out(f"dev{suffix}", [BIRD]), sandbox)
    assert (suite.official, suite.tasks[0].hint, suite.max_attempts) == ("bird", "Count.", 1)


@pytest.mark.parametrize(
    ("name", "record", "database"),
    [
        ("examples/harbour_test.json", SPIDER, "databases/harbour/harbour.sqlite"),
        ("harbour/valid.json", SPIDER | {"id": "3f83"}, "harbour/harbour.sqlite"),
        ("q.csv", {"db_name": "harbour", "question": "How many?", "query": COUNT}, "harbour.db"),
        (
            "verl.parquet",
            {"prompt": CHAT, "reward_model": {"ground_truth": {"db_id": "harbour", "sql": COUNT}}},
            "databases/harbour.sqlite",
        ),
        (
            "both.parquet",
            SYNSQL | {"reward_model": {"ground_truth": {"db_id": "harbour", "sql": COUNT}}},
            "databases/harbour/harbour.sqlite",
        ),
        (
            "skyrl.parquet",
            {"prompt": CHAT, "db_id": "harbour", "data": "bird"}
            | {"reward_spec": {"ground_truth": COUNT}},
            "bird/train/train_databases/harbour/harbour.sqlite",
        ),
    ],
)
def test_a_published_layout_is_read_as_it_comes(lay_out, sandbox, harbour, name, record, database):
    suite = read_suite(lay_out(name, [record], database), sandbox)
    [task] = suite.tasks
    assert (task.id, task.question, task.golds, task.database) == (
        "0",
        "How many?",
        (COUNT,),
        harbour,
    )
    assert suite.credit == ""


def test_an_upload_finds_no_database_outside_its_own_folder(lay_out, sandbox):
    with pytest.raises(InputError, match="its database is missing"):
        read_suite(lay_out("examples/test.json", [SPIDER]), sandbox, confined=True)


def test_a_folder_of_databases_may_be_given(lay_out, sandbox, tmp_path):
    path = lay_out("a/b/dev.json", [SPIDER], "elsewhere/harbour/harbour.sqlite")
    assert len(read_suite(path, sandbox, database=tmp_path / "elsewhere").tasks) == 1


def test_mini_devs_zip_is_read_for_its_sqlite_questions(sandbox, harbour, tmp_path):
    content = sandbox.store.path(harbour.sha256).read_bytes()
    entries = {
        "minidev/MINIDEV/mini_dev_sqlite.json": json.dumps([BIRD]),
        "minidev/MINIDEV/mini_dev_mysql.json": json.dumps([BIRD | {"SQL": "SELECT 2"}]),
        "minidev/MINIDEV/dev_databases/harbour/harbour.sqlite": content,
        "minidev/MINIDEV_mysql/BIRD_dev.sql": "",
        "minidev/MINIDEV_postgresql/BIRD_dev.sql": "",
    }
    (tmp_path / "minidev.zip").write_bytes(zipped(entries))
    assert read_suite(tmp_path / "minidev.zip", sandbox).tasks[0].golds == (COUNT,)


def test_a_row_may_bring_a_script_and_one_that_fails_skips_only_its_task(lay_out, sandbox, harbour):
    row = {"sql_prompt": "How many?", "sql": COUNT, "sql_complexity": "aggregation"}
    scripts = [HARBOUR, "CREATE SCHEMA port;", HARBOUR]
    rows = [row | {"id": id, "sql_context": sql} for id, sql in enumerate(scripts, 70)]
    suite = read_suite(lay_out("gretel.jsonl", rows, None), sandbox)
    assert [(t.id, t.database.sha256) for t in suite.tasks] == [
        ("70", harbour.sha256),
        ("72", harbour.sha256),
    ]
    assert [(s.id, "syntax error" in s.reason) for s in suite.skipped] == [("71", True)]
    assert "'aggregation' under sql_complexity" in suite.notes[0]


@pytest.mark.parametrize("name", ["harbour", "absent"])
def test_a_named_database_wins_over_a_shortened_script(lay_out, sandbox, harbour, name):
    record = {"question": "How many?", "gt_sql": COUNT, "db_id": name}
    record["sql_context"] = "CREATE TABLE boat (name TEXT)"
    suite = read_suite(lay_out("example.jsonl", [record]), sandbox)
    assert (suite.tasks[0].database == harbour) == (name == "harbour")
    assert any("use their own scripts" in note for note in suite.notes) == (name == "absent")


@pytest.mark.parametrize(("knowledge", "hint"), [(["A.", "B."], "A.\nB."), ([4, 11], ""), ([], "")])
def test_knowledge_may_be_a_list(lay_out, sandbox, knowledge, hint):
    path = lay_out("tasks.jsonl", [SYNSQL | {"external_knowledge": knowledge}])
    suite = read_suite(path, sandbox)
    assert suite.tasks[0].hint == hint
    assert bool(suite.notes) == (4 in knowledge)


def test_ehrsqls_golds_and_predictions_mean_what_its_script_makes_of_them(lay_out, sandbox):
    gold = "select strftime('%y', current_time), strftime('%j', current_time) > 366, sao2_lower"
    records = [
        SPIDER | {"query": "null", "is_impossible": True},
        SPIDER | {"query": gold, "is_impossible": False},
    ]
    suite = read_suite(lay_out("valid.json", records), sandbox)
    [task], [skipped] = suite.tasks, suite.skipped
    assert "no answer" in skipped.reason
    with Database.open(sandbox.store.path(task.database.sha256), Limits()) as database:
        assert database.run(task.golds[0], clock=task.clock).rows == [("2105", 1, 95.0)]
    question = Question(task.id, task.question, "harbour", tags=task.tags)
    content = json.dumps({"1": gold}).encode()
    read = read_answers(content, filename="a.json", questions=[question], source_length=2)
    assert read.answers == {"1": task.golds}


def test_a_sheets_missing_database_skips_only_its_tasks(lay_out, sandbox):
    rows = [
        {"id": name, "question": "How many?", "gold_sql": COUNT, "database": name}
        for name in ("zoo", "harbour")
    ]
    suite = read_suite(lay_out("tasks.csv", rows), sandbox)
    assert ([t.id for t in suite.tasks], [s.id for s in suite.skipped]) == (["harbour"], ["zoo"])


@pytest.mark.parametrize(
    ("written", "golds"),
    [
        (f"{COUNT};{NAMES};", (COUNT, NAMES)),
        (f"{COUNT};\nWITH a AS (SELECT 1) {NAMES}", (COUNT, f"WITH a AS (SELECT 1) {NAMES}")),
        (f"{COUNT};", (f"{COUNT};",)),
        ("SELECT ';' UNION SELECT 1 -- ; SELECT", ("SELECT ';' UNION SELECT 1 -- ; SELECT",)),
    ],
)
def test_semicolons_separate_golds(lay_out, sandbox, written, golds):
    path = lay_out("q.csv", [{"db_name": "harbour", "question": "Which?", "query": written}])
    assert read_suite(path, sandbox).tasks[0].golds == golds


def test_a_sentence_may_follow_a_cells_closing_quote_as_in_defogs_files(lay_out, sandbox):
    path = lay_out("q.csv", [SPIDER])
    path.write_text(f'db_id,question,query\nharbour,"Who is in, or out". Name them.,"{NAMES}\n"\n')
    [task] = read_suite(path, sandbox).tasks
    assert (task.question, task.golds) == ("Who is in, or out. Name them.", (NAMES,))


def test_columns_in_braces_are_optional_as_in_defogs_files(lay_out, sandbox):
    gold = "SELECT {name, max(id, 1)}, count(*), '{a}' FROM boat GROUP BY {};SELECT 1"
    path = lay_out("q.csv", [{"db_name": "harbour", "question": "Which?", "query": gold}])
    assert read_suite(path, sandbox).tasks[0].golds == (
        "SELECT name, max(id, 1), count(*), '{a}' FROM boat GROUP BY name, max(id, 1)",
        "SELECT name, count(*), '{a}' FROM boat GROUP BY name",
        "SELECT max(id, 1), count(*), '{a}' FROM boat GROUP BY max(id, 1)",
        "SELECT 1",
    )


def test_a_phrase_may_be_quoted_inside_a_cell_as_in_defogs_files(lay_out, sandbox):
    path = lay_out("q.csv", [SPIDER])
    path.write_text(f'db_id,question,query\nharbour,"Who is "in port" now?",{COUNT};{NAMES}\n')
    [task] = read_suite(path, sandbox).tasks
    assert (task.question, task.golds) == ('Who is "in port" now?', (COUNT, NAMES))
    path.write_text('db_id,question,query\nharbour,Is "Tern" in?,"SELECT "name" FROM boat"\n')
    with pytest.raises(InputError, match="row 2: a quoted cell does not end properly"):
        read_suite(path, sandbox)


@pytest.mark.parametrize(
    ("name", "split"),
    [("train_spider.json", "train"), ("dev.json", "test"), ("constraints.json", "test")],
)
def test_a_training_file_is_the_split_train(lay_out, sandbox, name, split):
    assert read_suite(lay_out(name, [SPIDER]), sandbox).tasks[0].split == split


def test_two_columns_that_could_be_the_gold_are_named_and_either_can_be_chosen(lay_out, sandbox):
    path = lay_out("q.csv", [{"db": "harbour", "question": "Which?", "query": COUNT, "sql": NAMES}])
    with pytest.raises(InputError, match="row 2: gold_sql could be under query or sql"):
        read_suite(path, sandbox)
    [task] = read_suite(path, sandbox, columns=parse_columns(["Gold SQL=SQL"])).tasks
    assert task.golds == (NAMES,)


def test_unusual_names_are_given_as_columns(lay_out, sandbox):
    path = lay_out("q.csv", [{"Frage": "Wie viele?", "Antwort": COUNT, "db": "harbour"}])
    with pytest.raises(InputError, match="--column question=NAME"):
        read_suite(path, sandbox)
    columns = {"question": "frage", "gold_sql": "antwort"}
    assert read_suite(path, sandbox, columns=columns).tasks[0].question == "Wie viele?"
    with pytest.raises(InputError, match=r"no column 'tipp' for hint\. It has Frage, Antwort"):
        read_suite(path, sandbox, columns=columns | {"hint": "tipp"})
    with pytest.raises(InputError, match="Did you mean gold_sql"):
        read_suite(path, sandbox, columns={"gold": "antwort"})


def test_a_sheet_in_our_names_takes_no_usual_name_and_says_so(lay_out, sandbox):
    row = {"id": 1, "question": "Which?", "gold_sql": NAMES, "database": "harbour", "tags": ""}
    own = {"evidence": "Mine", "sql": COUNT, "sql_context": "None", "is_duplicate": "no"}
    suite = read_suite(lay_out("train.csv", [row | own]), sandbox)
    [task] = suite.tasks
    assert (task.golds, task.hint, task.split) == ((NAMES,), "", "test")
    assert "--column hint=evidence" in suite.notes[0]
    assert suite.given == {"id", "question", "golds", "database", "tags", "exact_gold"}


def test_a_description_of_no_table_is_reported(lay_out, sandbox, tmp_path):
    path = lay_out("dev.json", [BIRD])
    (folder := tmp_path / "databases/harbour/database_description").mkdir()
    (folder / "boats.csv").write_text("original_column_name,column_description\ncrew,Aboard\n")
    [note] = read_suite(path, sandbox).notes
    assert "boats.csv matches no table of harbour" in note


def test_an_exported_sheet_finds_the_servers_databases(lay_out, sandbox, harbour, tmp_path):
    [task] = read_suite(lay_out("a/b/q.json", [SYNSQL], "a/b/harbour.db"), sandbox).tasks
    namesakes = tuple(replace(harbour, name="few", sha256=digest) for digest in "ab")
    task = replace(task, hidden_databases=namesakes)
    path = tmp_path / "export.csv"
    with path.open("w", newline="") as file:
        write_sheet(SuiteSpec(name="Port", tasks=(task,)), file, format="csv")
    assert read_suite(path, sandbox, existing={task.id: task}, confined=True).tasks == (task,)
    stored = {"harbour": harbour, "few": namesakes[0]}
    assert read_suite(path, sandbox, stored=stored, confined=True).tasks[0].database == harbour


@pytest.mark.parametrize("suffix", [".json", ".jsonl", ".csv"])
def test_a_large_file_is_never_held_whole(lay_out, sandbox, monkeypatch, suffix):
    monkeypatch.setattr(files, "MAX_TEXT_BYTES", 1_000_000)
    monkeypatch.setattr("referee.formats.suites.record_files.RECORDS_THAT_TELL_THE_LAYOUT", 5)
    path = lay_out(f"data{suffix}", [SYNSQL | {"cot": "é" + "x" * 20_000}] * 200)
    read_suite(path, sandbox)  # Its imports are not to be counted.
    tracemalloc.start()
    try:
        assert len(read_suite(path, sandbox).tasks) == 200
        assert tracemalloc.get_traced_memory()[1] < path.stat().st_size / 4
    finally:
        tracemalloc.stop()


@pytest.mark.parametrize(("suffix", "cause"), [(".parquet", "Parquet"), (".xlsx", "workbook")])
def test_a_damaged_file_is_refused_with_its_kind(lay_out, sandbox, suffix, cause):
    path = lay_out(f"data{suffix}", [SYNSQL])
    path.write_bytes(path.read_bytes()[:-100])
    with pytest.raises(InputError, match=f"^data{suffix}: not .*{cause}"):
        read_suite(path, sandbox)


@pytest.mark.parametrize(("columns", "id"), [({}, "1"), ({"id": "id"}, "b7")])
def test_answers_may_be_keyed_by_a_benchmarks_own_ids_skipped_ones_too(
    lay_out, sandbox, columns, id
):
    records = [SPIDER | {"id": "a7", "db_id": "absent"}, SPIDER | {"id": "b7"}]
    suite = read_suite(lay_out("valid.json", records), sandbox, columns=columns)
    read = read_answers(
        json.dumps({"a7": "null", "b7": COUNT}).encode(),
        filename="a.json",
        questions=[Question(id, "How many?", "harbour")],
        source_length=suite.source_length,
        source_ids=suite.source_ids,
    )
    assert read.answers == {id: (COUNT,)}
