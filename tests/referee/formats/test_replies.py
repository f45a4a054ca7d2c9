import json

import pytest
import yaml
from hypothesis import given, seed, settings
from hypothesis import strategies as st

from referee.formats.replies import extract_sql
from tests.processes import CHECKOUT

SQL = "SELECT name, tons/crew\nFROM boat\nWHERE note = 'a; b'"

WRAPPINGS = [
    "{}",
    "\n  {}\n",
    "```sql\n{}\n```",
    "```SQL\r\n{}\r\n```",
    "```sqlite\n{}\n```",
    "```\n{}\n```",
    "```sql {}```",
    "```{}```",
    "```sql\n{}",
    "{}\n```",
    "Select the boats first. Here's how:\n\n```sql\n{}\n```\n\nIt's a filter; no more.",
    "First:\n```sql\nSELECT 0\n```\nNo, better:\n```sql\n{}\n```",
    "```sql\n{}\n```\nIt returns:\n```\nTern\n```",
    "```sql\n{}\n```\nOr:\n```python\nprint(1)\n```",
    "Given\n```sql\nCREATE TABLE t (a)\n```\nuse\n```sql\n{}\n```",
    "SELECT is what you need:\n```sql\n{}\n```",
    "SELECT is what you need: ```sql\n{}\n```",
    "<think>Maybe\n```sql\nSELECT 0\n```</think>\n{}",
    "<think>hm</think><answer>{}</answer>",
    "I'd say <sql>{}</sql> will do.",
    "Sure! With that in mind, select the rows:\n{}",
    "Here's the query:\n\n{}\n\nThis returns the boats' names.",
    "{}\n\n**Explanation:** it filters.",
    "The answer is {}",
    "SQL: {}",
    "Use `{}` for that.",
    "`{}`",
    "Here is the query:\n{}\nThis returns the New York customers.",
    "{}\nEach row is one boat.",
    "{}\nExplanation: it filters",
    "{}\n\nIn this query, boats are filtered.",
    "{}\n\n1. First, filter\n2. Then sort",
    "{}\n\n- a is…",
    "{}\n\n- a is the boat's name\n- b is its crew",
    "{}\n\n* `name`: the boat",
    "~~~sql\n{}\n~~~",
    "So:\r\n~~~\r\n{}\r\n~~~\r\nDone",
    "{}\n~~~",
    "{};",
    "No WITH clause is needed here:\n{}",
    "{}; -- done",
    # Answer tags, tool calls and other marks.
    "<solution>{}</solution>",
    "<ANSWER>\nHere:\n```sql\n{};\n```\n</ANSWER>",
    "<answer>{}",
    "{}</answer>",
    "<final_answer>{}</final_answer> ```sql\nSELECT 0\n```",
    "<sql>SELECT 0</sql><observation>SELECT 9</observation><solution>{}</solution>",
    "<sql>{}</sql><answer>Two boats.</answer>",
    "<sql>SELECT 0</sql> No: <sql>{}</sql>",
    "<query><![CDATA[{}]]></query>",
    "[SQL]{}[/SQL]",
    "<tool_call><function=run>\n<parameter=sql>\n{}\n</parameter></function></tool_call>",
    'run(query="{}")',
    "So $\\boxed{{\\text{{{}}}}}$.",
    "```sql\n{}\n```\n\\boxed{{42}}",
    "{}<|im_end|>",
    "{}</s>",
    "{}<end_of_turn>",
    "{}<eos><pad>",
    "<solution>{}<solution>",
    "{}\n<explanation>Filters</explanation>",
    "[BEGIN FINAL RESPONSE]\n{}\n[END FINAL RESPONSE]",
    "'''sql\n{}\n'''",
    "The final answer is $\\boxed{{{}}}$. I hope it is correct.",
    "'{}'",
    "“{}”",
    "**{}**",
    "«{}»",
    '"""{}"""',
    "{}\n```\nIt works.\n```",
    "{}\n```\nSELECT name picks the name.",
    "```sql\n{}\n```\nThe filter is\n```sql\nWHERE a > 1\n```",
    "```sql{}```",
    "```sql\n{}\n`",
    "```sql\n{}<|im_end|>",
    "```sql\n{}\n\nThis lists the big boats.",
    "```sql\n{}\n```\nIt returns:\n```\nSelect Foods\n```",
    "```sql\n{}\n```\nStep by step:\n```sql\nSELECT\n```",
    "```sql\nSELECT 0\n```\n<answer type='sql'>{}</answer>",
    "```sql\nSELECT 0\n```\nBetter: <result>{}</result>",
    "```sql\nSELECT 0\n```\nThat is too few.\n**Final answer:** {}",
    "```sql\n{}\n```\nFinal answer: SELECT 0 FROM t. I hope that it is right.",
    "[sql]{}[/sql]",
    "<answer>{}<\\answer>",
    "###SQL: {} ###END",
    "[[ ## sql ## ]]\n{}\n\n[[ ## completed ## ]]",
    "Action: execute[{}]",
    "**SQL: {}**",
    "« {} »",
    '"\n{}\n"',
    "$${}$$",
    "\\[ {} \\]",
    '"{};"',
    'SQLQuery: "{}"',
    "\\boxed{{{};}}",
    "\\begin{{verbatim}}\n{}\n\\end{{verbatim}}",
    # Reasoning.
    "<inner_thoughts>```sql\nSELECT 0\n```</inner_thoughts>{}",
    "<reasoning-steps>```sql\nSELECT 0\n```</reasoning-steps>{}",
    "<|think_start|>```sql\nSELECT 0\n```<|think_end|>{}",
    "<|START_THINKING|>```sql\nSELECT 0\n```<|END_THINKING|>{}",
    "<|im_start|>think\n```sql\nSELECT 0\n```<|im_start|>answer\n{}",
    "<Thinking>\nSELECT 0;\n</Thinking>\n{}",
    "SELECT 0;\nNo.\n</think>\n{}",
    "[THINK]```sql\nSELECT 0\n```[/THINK]{}",
    "```thinking\nSELECT 0\n```\n{}",
    "[thinking]```sql\nSELECT 0\n```[/thinking]{}",
    "<plan>```sql\nSELECT 0\n```</plan>{}",
    "<start_working_out>```sql\nSELECT 0\n```<end_working_out>{}",
    "Thinking...\n```sql\nSELECT 0\n```\n...done thinking.\n\n{}",
    "◁think▷SELECT 0;◁/think▷{}",
    "<|begin_of_thought|>SELECT 0<|end_of_thought|><|begin_of_solution|>{}<|end_of_solution|>",
    "<|channel|>analysis<|message|>SELECT 0<|end|><|channel|>final<|message|>{}<|return|>",
    "analysisWe try SELECT 0 FROM t;assistantfinal{}",
    "<think>Put it in <answer>SELECT 0</answer>.</think>{}",
    "{}\n<reflection>Or SELECT 0 FROM t;</reflection>",
    "<think>a</think><answer>SELECT 0</answer><think>b</think><answer>{}</answer>",
    "I skip the `<think>` tag.\n{}",
    # Prose in other languages, and words that would parse as an alias.
    "查询是{};完成。",
    "{}\n\n这会列出所有的船。",
    "{}\nこれで船の名前が返ります",
    "{}\n\n이 쿼리는 이름을 반환합니다",
    "Итак:\n{}\nЭто даёт имена лодок",  # noqa: RUF001
    "{}\nيعيد الاستعلام أسماء السفن",
    "{}\nइससे नाम मिलते हैं।",
    "Voici la requête :\n{}\nOn obtient ainsi les noms.",
    "{}\nDas liefert alle Namen",
    "{}\nC'est tout",
    "{}\n\nDone",
    "{}\nOK",
    "{}\nAs requested.",
    "{}\n\nSQL 查询如上",
    "{};\nSELECT 用于选择列。",
    "{}\n\nQuestion: And the ports?\nSQLQuery: SELECT town FROM port",
    "```sql\n{};\nThis lists the big boats.\n```",
    "{}\nGood luck",
    "{}\nThanks, bye",
    "{}\nOrder does not matter here.",
    "{}\n\nAnd that is all.",
    "{}\nwhere boat holds every boat.",
    "{}\nSQLResult: [('Tern',)]\nAnswer: Tern",
    "{}\n\n| name |\n|---|\n| Tern |",
    "{}\n\n### Why\nSELECT name: picks the name",
    "{};\nHere `SELECT name` picks the name.",
    "{}\n\n### Question: List the ports.\n### SQL: SELECT town FROM port",
    "{}\n[('Tern',)]",
    "{}\n\n*Note*: big boats",
    "First we SELECT name FROM the boat table and filter.\n\n{}",
    "SELECT 0 FROM t;\nNo, that is wrong. Corrected:\n{};",
    # Prose on the query's own line.
    "{}  This query lists the big boats.",
    "{} It lists the big boats, and that's all.",
    "{} Explanation: it filters",
    "{} 这会列出所有的船。",
    "The query is {}.",
    "The query is {}. It lists the big boats.",
    # A base model that runs on.
    "{}\n\n### Question\nList the ports.\n\n### SQL\nSELECT town FROM port\n\n### Question",
    "```sql\n{}\n```\n**Question 2:** List the ports.\n```sql\nSELECT town FROM port\n```",
    "### Question\nWhich boats?\n### SQL\n{}",
    "Sub question 1: Which?\n```sql\nSELECT 0\n```\nSub question 2: And?\n```sql\n{}\n```",
]


@pytest.mark.parametrize("wrapping", WRAPPINGS)
def test_the_query_is_found_however_it_is_wrapped(wrapping):
    assert extract_sql(wrapping.format(SQL)) == SQL


@pytest.mark.parametrize(
    ("reply", "sql"),
    [
        ("SELECT 1; That's it.", "SELECT 1"),
        ("It is SELECT a FROM t WHERE b > 10.", "SELECT a FROM t WHERE b > 10"),
        ("SELECT a FROM t This lists all of them", "SELECT a FROM t"),
        ("SELECT t.a FROM t.", "SELECT t.a FROM t"),
        ("SELECT name FROM boat SELECT name FROM boat SELECT name FROM b", "SELECT name FROM boat"),
        ("Try this:\nSELECT 1;\nThis gives one.", "SELECT 1"),
        ("the query: select a from t", "select a from t"),
        ("Select the names.\nSELECT name FROM boat", "SELECT name FROM boat"),
        (
            "So:\nWITH a(x) AS (SELECT 1)\nSELECT x FROM a",
            "WITH a(x) AS (SELECT 1)\nSELECT x FROM a",
        ),
        ("so:\nwith a as (\nSELECT 1)\nSELECT * from a", "with a as (\nSELECT 1)\nSELECT * from a"),
        ("Use `SELECT` so: `SELECT a FROM t`", "SELECT a FROM t"),
        ("```sql\n-- explore\nSELECT 1\n```", "-- explore\nSELECT 1"),
        ("```sql\nSLECT 1\n```", "SLECT 1"),
        ("Select them so: SELECT 1\nUNION ALL\nSELECT 2", "SELECT 1\nUNION ALL\nSELECT 2"),
        ("Use a `SELECT` with a filter:\n\nselect a\nfrom t", "select a\nfrom t"),
        ("Use `SELECT DISTINCT` here:\nselect distinct a from t", "select distinct a from t"),
        ("Select the names.\nselect name from boat", "select name from boat"),
        ("Select them from it with `SELECT 1`", "SELECT 1"),
        ('{"why": "Select all", "sql": "SLECT 1"}', "SLECT 1"),
        ("""So: SELECT '{"sql": "SELECT 1"}'""", """SELECT '{"sql": "SELECT 1"}'"""),
        ("SELECT name FROM boat\n\n这会列出所有的船。", "SELECT name FROM boat"),
        ("SELECT count(*) FROM boat\nDone", "SELECT count(*) FROM boat"),
        ("```sql\nSELECT 0\n```\nNo:\n```sql\nSELECT a FROM t WHE", "SELECT a FROM t WHE"),
        ("```sql\nSELECT 0\n```\nNo:\n```sql\nSEL", "SEL"),
        ("SELECT 0;\nNo. Rather:\nSELECT a FROM t WHERE", "SELECT a FROM t WHERE"),
        ('"SELECT a FROM t WHERE b = "x""', 'SELECT a FROM t WHERE b = "x"'),
        ('run("SELECT \\"a\\"\\nFROM t")', 'SELECT "a"\nFROM t'),
        ("\\boxed{SELECT '}' FROM t}", "SELECT '}' FROM t"),
        ("Let me look.\n-- explore\nSELECT 1", "-- explore\nSELECT 1"),
        ("<answer>SLECT a FROM t</answer>", "SLECT a FROM t"),
        ("```sql\nSELECT '<think>'\n```", "SELECT '<think>'"),
        ("\\boxed{SELECT a FROM t\nORDER BY a}. I hope it is.", "SELECT a FROM t\nORDER BY a"),
        ("```sql\nSELECT\n[reasoning]\nFROM t\n```", "SELECT\n[reasoning]\nFROM t"),
        ("[run(sql='SELECT \\'a\\'\\nFROM t')]", "SELECT 'a'\nFROM t"),
        ('{"sql_code": "SELECT 1", "why": "SELECT 0 is too few"}', "SELECT 1"),
        ('{"final_sql_query": "SELECT 1", "draft_sql": "SELECT 0"}', "SELECT 1"),
        ('{"sql": "SELECT 1", "why": "Not ```sql SELECT 0```"}', "SELECT 1"),
        ("SELECT a FROM t LIMIT 1;\n* `SELECT a FROM t` picks a", "SELECT a FROM t LIMIT 1"),
        ("```sql\nSELECT a FROM t\n```\nNo:\n```sql\nSELECT a", "SELECT a"),
        ("[SELECT a FROM [t]]", "SELECT a FROM [t]"),
        (
            "```sql\nWITH a AS (SELECT 1)\n-- Final answer:\nSELECT * FROM a\n```",
            "WITH a AS (SELECT 1)\n-- Final answer:\nSELECT * FROM a",
        ),
        ("It is SELECT * FROM (\nSELECT 1)", "SELECT * FROM (\nSELECT 1)"),
    ],
)
def test_prose_is_dropped_and_the_sql_is_not_corrected(reply, sql):
    assert extract_sql(reply) == sql


@pytest.mark.parametrize(
    "text",
    [
        "SELECT 1; SELECT 2",
        "SELECT 1; DROP TABLE boat",
        "SLECT a FROM t",
        "SELECT k.a FROM t k ORDER BY k.",
        "SELECT a / 2.",
        "SELECT a FROM t WHERE This is the filter.",
        "SELECT a FROM t WHERE b > 1 Ordr by a desc.",
        "SELECT a FROM t ORDER BY Free Meal Count desc.",
        "SELECT a FROM t UNION ALL\nSELECT a FROM t UNION ALL\nSELECT a FROM t",
        "select a form t",
        "select 1",
        "with\n-- first\na as (\nSELECT 1)\nSELECT * FROM a",
        "WITH a (\nSELECT 1)\nSELECT * FROM a",
        "(SELECT a FROM t) UNION (SELECT b FROM u)",
        "SELECT a FROM t WHERE b = 'in <think> tags'",
        "SELECT k.a FROM t\nk",
        "SELECT a FROM t WHERE b > 1\nORD",
        "SELECT a FROM t WHERE b > 1\n\nAND",
        "SELECT a FROM t WHERE b > 1\nAND c = 'cut sho",
        "SELECT a FROM t WHERE b > 1\nc < 2",
        "SELECT a FROM t WHERE b > 1\nORDER a",
        "SELECT a FROM t WHERE b > 1\nOrder a",
        "SELECT a FROM t WHERE b > 1\nORDR",
        "SELECT a FROM t WHERE b > 1\norder a",
        "SELECT a FROM t WHERE b > 1\ngroupby a",
        "SELECT a FROM t WHERE b > 1\nAND c ILIKE 'x'",
        "SELECT a FROM t ORDER BY a\nFETCH FIRST ROW ONLY",
        "SELECT a FROM t ORDER BY a\nfetch first 1 rows only",
        "SELECT a FROM t ORDER BY a\nlimit one",
        "SELECT a FROM t ORDER BY a\ndesc",
        "SELECT a FROM t WHERE b > 1\n)",
        "SELECT a FROM t;\nWHERE b > 1",
        "SELECT a x\nb\nFROM t",
        "SELECT 名前,\n年齢\nFROM 船",
        "SELECT `a b` FROM t WHERE c = '```'",
        "SELECT a FROM t WHERE b = 'x\n\nThis is text'",
        "SELECT a,\n\nName n\n\nFrom t\n\nWhere a > 1",
        "SELECT a FROM\n\nBoat b",
        "Select a From (\nSELECT 1 a)",
        "with a as (\nSELECT 1)\nSELECT * from a",
        "/* why */ SELECT 1",
        "DELETE FROM boat",
        "SELECT a\n\n- b diff\n\nFROM t",
        "SELECT a\n\n- b AS c, d e FROM t",
        "SELECT a FROM t WHERE b\n\n- c is not null",
        "SELECT a FROM t WHERE b\n\n* c > 1.",
        "SELECT a FROM t WHERE b >\n\n1. AND c",
        "SELECT\n~~~a FROM t",
        "SELECT Case a\n\nWhen b Then c\n\nEnd FROM t",
        "SELECT a FROM t\nOrder by a desc -- the largest first.",
        "SELECT a FROM t\n-- why\nBoats Natural Join u",
        "SELECT a FROM t\n\nWere a is null",
        "SELECT a FROM t\nOrdr by a desc.",
        "SELECT a FROM t WHERE\nThis returns the boats.",
        "SELECT a FROM t\nwhere home town name = 'x'",
        "SELECT a FROM t\n\nWhere home town name = 'x'",
        "SELECT a FROM t\nOrder by Free Meal Count desc",
        "SELECT a FROM t\njoin home town names using (id)",
        "SELECT a FROM t WHERE b > 1\nAND c = '完成。",
        "SELECT a FROM t\nMINUS\nSELECT a FROM u",
        "SELECT a FROM t WHERE b = {b}",
        "SELECT a\n[Boat Name]\nFROM t",
        "SELECT a FROM t\nThis keeps big boats\nWHERE a > 5",
    ],
)
def test_a_bare_query_stands_as_it_is_however_broken(text):
    assert extract_sql(text) == text


@pytest.mark.parametrize("wrapping", ["{}", "```json\n{}\n```", "Here it is: {} Enjoy!"])
@pytest.mark.parametrize("key", ["sql", "SQL", "query", "answer"])
def test_a_query_in_json_is_decoded(wrapping, key):
    sql = 'SELECT "a b"\nFROM t'
    assert extract_sql(wrapping.format(json.dumps({"why": "It asks.", key: sql}))) == sql


@pytest.mark.parametrize("arguments", [{"sql_query": SQL}, json.dumps({"query": SQL})])
def test_the_last_tool_call_counts(arguments):
    calls = [{"name": "run", "arguments": given} for given in ({"sql": "SELECT 0"}, arguments)]
    reply = "".join(f"<tool_call>{json.dumps(call)}</tool_call>" for call in calls)
    assert extract_sql(reply) == SQL


@pytest.mark.parametrize(
    "reply",
    [
        "",
        "I cannot help with that.",
        "Select the boats that you want, and I will write a query.",
        "With pleasure, but which table?",
        "```sql\n```",
        "<answer>No idea</answer>",
        "<think>\n```sql\nSELECT 1\n```\nOr rather",
        "<think>SELECT 1 FROM t;</think>",
        '<think effort="low">SELECT 1 FROM t;',
        "<|thinking|>SELECT 1 FROM t;",
        "<thought_process>SELECT 1 FROM t;",
        "<reasoning>So <answer>SELECT 1</answer> might do, but",
        "<think>So perhaps <answer>SELECT 1</answer>",
        "<think>a</think><sql>SELECT 1</sql><observation>1</observation><think>So",
        "<|channel|>analysis<|message|>SELECT 1;",
        "<start_working_out>SELECT 1 FROM t;",
        "[REASONING]SELECT 1 FROM t;",
        "<internal_monologue>SELECT 1 FROM t;",
        "<|think_start|>SELECT 1 FROM t;",
        "<|begin_of_thought|>SELECT 1 FROM t;",
    ],
)
def test_a_reply_with_no_answer_gives_no_query(reply):
    assert extract_sql(reply) == ""


CHANGES = [
    "UPDATE OR IGNORE boat AS b SET crew = 1",
    "INSERT INTO boat\nSELECT * FROM wreck;\nDELETE FROM wreck",
    "BEGIN;\nCREATE TABLE old (name TEXT);\n\nDROP TABLE boat;\nCOMMIT",
    "alter table boat add column home town;\nalter table port add column depth real",
    "WITH a AS (SELECT 1) DELETE FROM boat WHERE crew IN a",
    "create table port (\n  id integer primary key,\n  town text\n)",
    "create table port\n(\n  town text not null,\n  depth real\n)\nwithout rowid",
    "alter table boat\n  add column town text\n  references port (\n  town\n)",
    "create unique index crews\non boat (\n  crew desc\n)",
    "create view big as\nselect name\nfrom boat",
    "insert into boat (\n  name,\n  crew\n)\nvalues ('Auk', 1)\non conflict do nothing",
    "update boat\nset crew = 1\nwhere name is null",
    "UPDATE boat SET crew = crew + 1;\nUPDATE boat SET crew = crew + 1",
]


@pytest.mark.parametrize(
    "wrapping",
    [
        "{}",
        "{};",
        "Do this:\n{};\nThat changes the boats.",
        "{};\nTo check it:\nSELECT * FROM boat;",
        "```\n{};\n```\nTo check it:\n```sql\nSELECT * FROM boat\n```",
        "Given\n```sql\nCREATE TABLE boat (a)\n```\nrun <sql>{}</sql>",
        "<think>DELETE FROM port;</think><answer>{}</answer>",
        "Run `{}` once.",
    ],
)
def test_a_write_tasks_statements_are_taken_whole_and_before_a_check(wrapping):
    assert [extract_sql(wrapping.format(sql), writes=True) for sql in CHANGES] == CHANGES


COPY, CLEAR = "INSERT INTO old SELECT * FROM boat", "DELETE FROM boat"
CREW, TONS = "UPDATE boat SET crew = 1", "UPDATE boat SET tons = 2"
TABLE = "CREATE TABLE old (name TEXT)"


@pytest.mark.parametrize("wrapping", ["```sql\n{};\n```", "<sql>{}</sql>", "{};"])
@pytest.mark.parametrize(
    ("parts", "kept"),
    [
        (["First:", COPY, "Then:", CLEAR], [COPY, CLEAR]),
        (["Zuerst:", TABLE, "Dann:", COPY, "Zuletzt:", CLEAR], [TABLE, COPY, CLEAR]),
        (["Crews:", CREW, "Weights:", TONS], [CREW, TONS]),
        (["First:", CREW, "Next:", f"{CREW}0 WHERE id = 2"], [CREW, f"{CREW}0 WHERE id = 2"]),
        (["Try:", CREW, "With a filter:", f"{CREW} WHERE id = 2"], [f"{CREW} WHERE id = 2"]),
        (["Try:", CLEAR, "Or, if the table is to go:", "DROP TABLE boat"], ["DROP TABLE boat"]),
        (["First:", COPY, "Then:", CLEAR, "In all:", f"{COPY};\n{CLEAR}"], [COPY, CLEAR]),
        (["Given the schema, we need:", TABLE, "Then, so none is wrong:", COPY], [TABLE, COPY]),
        (["Try:", CREW, "Sorry, I meant:", COPY], [COPY]),
        (["Run this:", TABLE, "Example usage:", COPY], [TABLE]),
        (["Given this table:", TABLE, "Run this:", COPY], [COPY]),
        (["Run this:", TABLE, "To undo it:", "DROP TABLE old"], [TABLE]),
    ],
)
def test_a_write_in_pieces_is_joined_unless_the_later_one_revises(wrapping, parts, kept):
    reply = "\n".join(wrapping.format(part) if n % 2 else part for n, part in enumerate(parts))
    assert extract_sql(reply, writes=True) == ";\n".join(kept)


@pytest.mark.parametrize(
    "wrapping",
    [
        "{0};\n{0};\nSEL",
        "{0}\n\n{0}\n\n{0}",
        "```sql\n{0}\n```\n```sql\n{0}\n```\n```sql\nSEL",
    ],
)
def test_a_query_that_is_repeated_until_the_token_limit_counts_once(wrapping):
    assert extract_sql(wrapping.format(SQL)) == SQL


@pytest.mark.parametrize(
    "pieces",
    [["BEGIN", CLEAR, "COMMIT"], ["INSERT INTO old VALUES ('a')", "INSERT INTO old VALUES ('b')"]],
)
def test_blocks_with_no_prose_between_them_are_joined(pieces):
    reply = "\n".join(f"```sql\n{piece};\n```" for piece in pieces)
    assert extract_sql(reply, writes=True) == ";\n".join(pieces)


def test_a_write_that_runs_on_counts_once():
    assert extract_sql(f"{COPY};\n{CLEAR};\n" * 3 + "INS", writes=True) == f"{COPY};\n{CLEAR}"


@pytest.mark.parametrize(
    "wrapping", ["```sql\n{}\n```\nFirst:\n```sql\n{}\n```", "{};\nBut first:\n{}"]
)
def test_a_write_task_can_still_be_explored(wrapping):
    look = "-- explore\nSELECT * FROM boat"
    assert extract_sql(wrapping.format(CHANGES[0], look), writes=True) == look


@pytest.mark.parametrize("piece", ["\nBoat b", "\n\n- a", '{"a":', " `SELECT`", "<answer>", ";"])
def test_a_reply_that_repeats_itself_still_gives_its_query(piece):
    assert extract_sql(f"```sql\n{SQL}\n```\n{piece * 2_000}") == SQL


def test_the_built_in_golds_survive_the_wrappings():
    suites = [
        yaml.safe_load(path.read_text()) for path in CHECKOUT.glob("tasks_app/builtin/*/suite.yaml")
    ]
    tasks = [task for suite in suites for task in suite["tasks"]]
    assert len(tasks) >= 78
    for index, task in enumerate(tasks):
        gold = task["gold_sql"] if isinstance(task["gold_sql"], str) else task["gold_sql"][0]
        for wrapping in WRAPPINGS[index % 4 :: 4]:
            found = extract_sql(wrapping.format(gold), writes=task.get("kind") == "write")
            assert found == gold.strip().rstrip(";"), wrapping


@seed(1)
@settings(max_examples=200, deadline=None, database=None)
@given(
    st.lists(st.sampled_from([*"`'\";\n( ", "```", "sql", "SELECT ", "/*", "--", "It ", "<sql>"]))
)
def test_nothing_is_ever_invented(pieces):
    reply = "".join(pieces)
    assert extract_sql(reply) in reply


@pytest.mark.parametrize(
    "wrapping",
    [
        "{}",
        "{};\nThat is all.",
        "<answer>{}</answer>",
        "```\n{}\n```",
        "So:\n{}\n\nIt lists them all.",
    ],
)
@pytest.mark.parametrize(
    "sql",
    [
        "TABLE boat",
        'TABLE ONLY tax."Due"\nORDER BY 1 LIMIT 2',
        "TABLE boat EXCEPT TABLE wreck",
        r"SELECT $$O'Neil$$, E'it\'s' FROM boat",
    ],
)
def test_postgresqls_short_query_and_its_strings_are_read(wrapping, sql):
    assert extract_sql(wrapping.format(sql)) == sql


@pytest.mark.parametrize("heading", ["TABLE boat", "Table boat", "table boat has the names."])
def test_a_table_that_is_only_named_is_not_taken_for_the_query(heading):
    assert (
        extract_sql(f"SELECT name FROM boat;\n\n{heading}\nIt has a name.")
        == "SELECT name FROM boat"
    )
    assert extract_sql(f"The {heading} is all that I know of.") == ""
