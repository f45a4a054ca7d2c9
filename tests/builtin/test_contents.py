import re

import pytest

from referee.rules.episode import Rules, advance
from referee.tasks.intake import databases
from tests.builtin import ids
from tests.builtin.test_writes import RIGHT as RIGHT_WRITES

TABLES = {
    "select_basics": "customers(id name email city age)",
    "aggregate_filter": "customers(id name) orders(id customer_id amount order_date)",
    "multi_join": "categories(id name) products(id name category_id price) orders(id order_date) "
    "order_items(id order_id product_id quantity)",
    "data_anomalies": "customers(id name email age)",
    "window_functions": "departments(id name) employees(id name department_id salary)",
    "easy_01": "departments(id name budget) "
    "employees(id first_name last_name email department_id salary hire_date manager_id) "
    "customers(id name email city registered_date) product_categories(id name) "
    "products(id name category_id price stock_quantity) "
    "orders(id customer_id order_date total_amount status) "
    "order_items(id order_id product_id quantity unit_price)",
}
VISIBLE_ANSWERS = {
    "select_basics": [
        ("Alice Brown", "alice@email.com"),
        ("Bob Smith", "bob@email.com"),
        ("David Lee", "david@email.com"),
    ],
    "aggregate_filter": [("Alice Brown", 405.5), ("Bob Smith", 300)],
    "multi_join": [
        ("2024-01", "Electronics", 1, 999),
        ("2024-01", "Books", 1, 137),
        ("2024-02", "Electronics", 1, 599),
        ("2024-02", "Books", 1, 147),
    ],
    "data_anomalies": [("duplicate_email", 2), ("invalid_age", 2), ("null_name", 1)],
    "window_functions": [
        ("Alice", "Engineering", 1, 5000),
        ("Carol", "Engineering", 2, 0),
        ("Bob", "Engineering", 3, -5000),
        ("Eve", "Marketing", 1, 5000),
        ("Dave", "Marketing", 2, 0),
        ("Frank", "Marketing", 3, -5000),
    ],
}


def test_each_suite_has_its_environments_ids_and_rubric(builtin):
    assert {
        name: (suite.rubric, [task.id for task in suite.tasks])
        for name, suite in builtin.suites.items()
    } == {
        "sql-env": ("sql-env", ids.SQL_ENV),
        "sql-query-env": ("sql-query-env", ids.SQL_QUERY_ENV),
        "sql-correction-env": ("sql-correction-env", ids.REPAIR),
        "sql-writes": ("arena", list(RIGHT_WRITES)),
    }


@pytest.mark.parametrize("id", TABLES)
def test_tables_and_columns_have_the_environments_names(builtin, id):
    tables = databases.tables(builtin.sandbox, builtin.tasks[id].database.sha256)
    found = [f"{t.name}({' '.join(column.name for column in t.columns)})" for t in tables]
    assert " ".join(found) == TABLES[id]


@pytest.mark.parametrize("id", VISIBLE_ANSWERS)
def test_sql_env_gives_its_known_visible_answers(builtin, id):
    assert builtin.visible_answer(id) == VISIBLE_ANSWERS[id]


def test_sql_env_allows_more_attempts_for_harder_tasks(builtin):
    found = [(task.difficulty, task.max_attempts) for task in builtin.suites["sql-env"].tasks]
    assert found == [("easy", 5), ("medium", 5), ("hard", 7), ("expert", 7), ("expert", 8)]


@pytest.mark.parametrize("id", ids.SQL_QUERY_ENV)
def test_only_expert_questions_are_blind_and_they_name_no_table(builtin, id):
    task = builtin.tasks[id]
    assert id.startswith(task.difficulty)
    assert task.blind == (task.difficulty == "expert")
    if task.blind:
        tables = databases.tables(builtin.sandbox, task.database.sha256)
        assert not {table.name for table in tables} & set(re.findall(r"\w+", task.question))


@pytest.mark.parametrize("id", ids.REPAIR)
def test_a_repair_task_has_a_hint_or_states_its_intent(builtin, id):
    task = builtin.tasks[id]
    assert id.startswith(task.difficulty)
    assert task.max_attempts == (4 if task.difficulty == "hard" else 5)
    assert bool(task.hint) == (task.difficulty == "easy")
    assert task.broken_query.startswith("-- ") == (task.difficulty != "easy")


def test_each_easy_repair_misspells_a_different_keyword(builtin):
    keywords = set()
    for id in ids.REPAIR[:15]:
        pairs = zip(builtin.gold(id).split(), builtin.tasks[id].broken_query.split(), strict=True)
        [keyword] = [right for right, broken in pairs if right != broken]
        keywords.add(keyword)
    assert len(keywords) == 15


@pytest.mark.parametrize("id", ids.REPAIR[15:30])
def test_a_medium_repair_needs_no_name_that_it_does_not_show(builtin, id):
    def words(sql):
        return set(re.findall(r"\b[a-z_]+\b", sql))

    assert words(builtin.gold(id)) <= words(builtin.tasks[id].broken_query)


@pytest.mark.parametrize(
    ("sql", "reward"),
    [
        ("SELECT 1", 0.20),
        ("SELECT * FROM employees", 0.32),
        ("SELECT first_name FROM employees", 0.325),
    ],
)
def test_partial_answers_to_easy_01_earn_the_known_rewards(builtin, sql, reward):
    graded = builtin.grade("easy_01", sql, "sql-query-env")
    assert advance(Rules("sql-query-env", 3), [], graded).reward == pytest.approx(reward)
