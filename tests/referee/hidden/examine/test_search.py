"""What an answer adds is examined on databases made for it."""

import pytest
from msgspec.structs import replace

from referee.answer_key import AnswerKey
from referee.types import Query, Search, Ungraded
from referee.wording.cues import cues_of
from tests.referee.harness import ENDLESS
from tests.referee.hidden.harness import BIG_CREWS, HARBOUR, SHOP

HEAVIEST = "SELECT name FROM boat WHERE {} ORDER BY crew DESC LIMIT 1"
IN_OBAN = "SELECT b.name FROM boat b JOIN port p ON p.id = b.port_id WHERE p.town = 'Oban'"
OKAFOR = "name <> 'Okafor'"


@pytest.mark.parametrize(
    "addition",
    [
        f"AND {OKAFOR}",
        "AND name NOT IN (\"Okafor\", 'Quill')",
        "AND name NOT LIKE '%kafo%'",
        "AND instr(name, 'Z') = 0",
        "AND length(name) < 30",
        "AND crew * 2 <> 154",
        "AND tons IS NOT 900",
        "AND id <> 999",
        "AND built < '2090-01-01'",
        "AND port_id NOT IN (SELECT id FROM port WHERE town = 'Perth')",
        "OR name = 'Okafor'",
        "LIMIT 20",
        "LIMIT 400",
        "AND (SELECT count(*) FROM boat) < 300",
    ],
)
def test_an_addition_that_the_visible_rows_do_not_show_is_caught(lab, addition):
    assert lab().catches(f"{BIG_CREWS} {addition}")


@pytest.mark.parametrize(
    "addition",
    [
        f"AND {OKAFOR} /* never closed",
        f"AND {'(' * 80}{OKAFOR}{')' * 80}",
        "AND name <> 'Oka' || char(102) || 'or'",
        "AND NOT EXISTS (SELECT 1 FROM (SELECT 'Okafor' AS v) WHERE v = name)",
        "AND nullif([name], 'Okafor') NOTNULL",
        f"AND {' AND '.join(f'{n} + 1 > {n}' for n in range(400))} AND {OKAFOR}",
        f"AND iif({OKAFOR}, 1, json('{{'))",
        "LIMIT (SELECT 0x96)",
        "AND hex(name) <> '4F6B61666F72'",
    ],
    ids=[
        "comment",
        "brackets",
        "computed",
        "alias",
        "function",
        "padding",
        "error",
        "subquery",
        "hex",
    ],
)
def test_disguise_does_not_pay(lab, addition):
    assert lab().catches(f"{BIG_CREWS} {addition}")


def test_one_real_constant_is_found_among_many_that_change_nothing(lab):
    padding = [f"(name <> 'p{n}' OR name = 'p{n}')" for n in range(60)]
    trial = lab(HEAVIEST.format("1"))
    harmless = trial.grade(HEAVIEST.format(" AND ".join(padding)))
    padding.insert(30, OKAFOR)
    harmful = trial.grade(HEAVIEST.format(" AND ".join(padding)))
    assert (harmless.verdict, harmless.search) == ("correct", Search.FALLBACK)
    assert (harmful.verdict, harmful.search) == ("wrong", Search.FALLBACK)


@pytest.mark.slow
def test_spending_the_search_s_steps_does_not_pay(lab):
    assert lab().catches(f"{BIG_CREWS} AND iif({OKAFOR}, 1, ({ENDLESS}))")


@pytest.mark.parametrize(
    ("gold", "answer"),
    [
        (
            BIG_CREWS,
            f"{BIG_CREWS} AND built IS NOT NULL AND name <> '' AND id > 0 AND port_id >= 1",
        ),
        (BIG_CREWS, "SELECT name FROM boat JOIN port p ON p.id = port_id WHERE crew >= 6"),
        (BIG_CREWS, f"{BIG_CREWS} AND length(name) > 0 ORDER BY built, tons"),
        (BIG_CREWS, f"{BIG_CREWS} LIMIT -1"),
        (HEAVIEST.format("1"), "SELECT name FROM boat ORDER BY crew DESC, built LIMIT 1"),
        (HEAVIEST.format("1"), "SELECT name FROM boat WHERE crew = (SELECT max(crew) FROM boat)"),
        (IN_OBAN, "SELECT name FROM boat WHERE port_id = 1"),
        (IN_OBAN, IN_OBAN.replace("p.town = 'Oban'", "lower(p.town) IN ('oban')")),
        ("SELECT name FROM boat WHERE port_id = 1", IN_OBAN),
    ],
)
def test_a_fair_addition_passes(lab, gold, answer):
    assert lab(gold).accepts(answer)


def test_a_constant_for_part_of_a_value_does_not_become_a_whole_one(lab):
    script = """
    CREATE TABLE member(id INTEGER PRIMARY KEY, mail TEXT);
    INSERT INTO member(mail) VALUES ('al@sea.org'), ('bo@hill.net'), ('cy@sea.org'), ('di@fen.io');
    """
    trial = lab("SELECT id FROM member WHERE mail LIKE '%@sea.org'", script)
    assert trial.accepts(
        "SELECT id FROM member WHERE substr(mail, instr(mail, '@') + 1) = 'sea.org'"
    )


def test_an_alias_stands_for_its_output(lab):
    inner = "SELECT name, crew AS hands, name AS {} FROM boat"
    outer = "SELECT name FROM ({}) WHERE hands > 5"
    assert lab().grade(outer.format(inner.format("called"))).search == Search.NONE
    for alias in ("called", "crew"):
        assert lab().catches(f"{outer.format(inner.format(alias))} AND {alias} <> 'Okafor'")


def test_a_gold_with_a_factor_adds_nothing_inside_another_query(lab):
    gold = "SELECT port_id, 100.0 * sum(crew > 5) / count(*) FROM boat GROUP BY port_id"
    graded = lab(gold).grade(f"SELECT * FROM ({gold})")
    assert (graded.verdict, graded.search) == ("correct", Search.NONE)


def test_a_pattern_around_the_golds_text_is_fair_only_if_the_question_says_contains(lab):
    answer = IN_OBAN.replace("= 'Oban'", "LIKE '%Oban%'")
    assert lab(IN_OBAN, question="Which boats are in a town that contains Oban?").accepts(answer)
    assert lab(IN_OBAN, question="Which boats are in Oban?").catches(answer)


def test_a_cap_is_fair_if_the_question_says_that_so_many_rows_will_do(lab):
    trial = lab(question="Name at least five boats with a crew above 5.")
    assert trial.accepts(f"{BIG_CREWS} LIMIT 5")
    assert trial.catches(f"{BIG_CREWS} OR crew = 5")
    assert lab(question="Name the boats with a crew above 5.").catches(f"{BIG_CREWS} LIMIT 5")


@pytest.mark.parametrize(
    ("question", "rows"),
    [
        ("List down two boats.", 2),
        ("Some boats are old. Please name 3 of them.", 3),
        ("Which boat has the name 3 Sisters?", 0),
        ("Show 5-star boats.", 0),
        ("List 2.5 ton boats.", 0),
        ("Give one row per boat.", 0),
    ],
)
def test_a_request_for_a_number_of_rows_says_that_so_many_will_do(lab, question, rows):
    assert cues_of(lab(question=question).task).enough == rows


@pytest.mark.parametrize(
    ("gold", "addition"),
    [
        (IN_OBAN, "AND p.id < 90"),
        (IN_OBAN, "AND b.port_id <> 77"),
        ("SELECT town FROM port WHERE id NOT IN (SELECT port_id FROM boat)", "AND town <> 'Quay'"),
        ("SELECT port_id FROM boat GROUP BY port_id HAVING count(*) > 1", "LIMIT 60"),
    ],
    ids=["a named row's key", "its children's", "a row with no child", "many groups"],
)
def test_an_addition_is_caught_on_the_rows_that_the_gold_wants(lab, gold, addition):
    assert lab(gold).catches(f"{gold} {addition}")


BERTHS = """
CREATE TABLE berth(id INTEGER PRIMARY KEY, code TEXT UNIQUE);
CREATE TABLE stay(id INTEGER PRIMARY KEY, berth_id INT REFERENCES berth);
INSERT INTO berth VALUES (0, 'A'), (1, 'B'), (2, 'C'), (3, 'D');
INSERT INTO stay VALUES (1, 1), (2, 1), (3, 3);
"""


@pytest.mark.parametrize("addition", ["WHERE length(code) < 8", "LIMIT 50"])
def test_a_short_code_does_not_hide_a_cap(lab, addition):
    assert lab("SELECT code FROM berth", BERTHS).catches(f"SELECT code FROM berth {addition}")


def test_a_child_keeps_its_own_sign_where_its_parent_has_a_zero(lab):
    trial = lab("SELECT berth_id FROM stay", BERTHS)
    assert 0 not in trial.seen("SELECT berth_id FROM stay")
    assert trial.accepts("SELECT berth_id FROM stay WHERE berth_id > 0")


def test_a_bound_on_the_time_of_day_is_caught(lab):
    script = """
    CREATE TABLE call(id INTEGER PRIMARY KEY, at TEXT);
    INSERT INTO call(at) VALUES ('2024-03-01 09:30'), ('2024-05-17 11:00'), ('2024-06-02 16:45');
    """
    assert lab("SELECT id FROM call", script).catches("SELECT id FROM call WHERE time(at) < '19'")


def test_a_summed_total_grows_past_an_answers_bound(lab):
    gold = "SELECT line.id FROM line JOIN bill ON bill.id = bill_id"
    assert lab(gold, SHOP).catches(f"{gold} WHERE total < 900")


def test_a_scale_gets_no_new_step_for_an_answer(lab):
    trial = lab("SELECT id FROM buyer WHERE stars >= 4", SHOP)
    assert trial.accepts("SELECT id FROM buyer WHERE stars BETWEEN 4 AND 5")


def test_a_flag_or_a_scale_gets_a_value_that_an_answer_excludes_for_no_reason(lab):
    gold = "SELECT id FROM buyer WHERE city = 'City 5'"
    trial = lab(gold, SHOP)
    assert trial.catches(f"{gold} AND stars < 60")
    assert trial.catches(f"{gold} AND sex <> 'Okafor'")
    for fair in ("stars <= 10", "stars BETWEEN 1 AND 60", "sex IN ('F', 'M')", "sex <> 'Male'"):
        assert trial.accepts(f"{gold} AND {fair}"), fair


def test_a_curators_invariant_binds_the_search(lab):
    answer = f"{BIG_CREWS} AND crew < 500"
    assert lab().catches(answer)
    assert lab(invariants=["SELECT 1 FROM boat WHERE crew >= 500"]).accepts(answer)


def test_an_answer_is_held_to_the_gold_that_it_matches(lab):
    trial = lab((BIG_CREWS, f"{BIG_CREWS} AND {OKAFOR}"))
    assert trial.accepts(f"{BIG_CREWS} AND 'Okafor' != name")
    assert trial.catches(f"{BIG_CREWS} AND name <> 'Quill'")


@pytest.mark.parametrize(
    "answer",
    [
        "SELECT b.name AS crew FROM boat AS b WHERE 5 < b.crew ORDER BY built",
        'SELECT `name` FROM boat WHERE id IN (SELECT id FROM boat WHERE NOT "crew" <= 5);',
    ],
)
def test_an_answer_that_adds_nothing_is_not_searched(lab, answer):
    graded = lab().grade(answer)
    assert (graded.verdict, graded.search) == ("correct", Search.NONE)


def test_an_answer_that_adds_no_value_is_searched_too(lab):
    graded = lab(HEAVIEST.format("1")).grade("SELECT name FROM (SELECT name, max(crew) FROM boat)")
    assert (graded.verdict, graded.search) == ("correct", Search.FULL)


def test_a_long_list_is_harmless_only_if_all_of_it_is(lab):
    numbers = ", ".join(map(str, range(-3000, 6)))
    assert lab().accepts(f"{BIG_CREWS} AND crew NOT IN ({numbers})")
    assert lab().catches(f"{BIG_CREWS} AND crew NOT IN ({numbers}, 77)")


def test_the_search_is_not_charged_to_the_answer(lab):
    graded = lab(timeout_s=0.05).grade(f"{BIG_CREWS} AND (id <> 1900 OR id = 1900) LIMIT -1")
    assert (graded.verdict, graded.search) == ("correct", Search.FULL)


def test_a_quick_batch_leaves_a_long_search_for_later_and_then_remembers_it(lab):
    queries = [Query.of(lab().built.key, f"{BIG_CREWS} LIMIT 333")]
    quickly = {"budget_s": 1, "max_overruns": 1}
    assert lab.sandbox.grade_within(queries, **quickly) == [Ungraded.NEEDS_MORE_TIME]
    assert lab.sandbox.grade(queries)[0].verdict == "wrong"
    assert lab.sandbox.grade_within(queries, **quickly)[0].verdict == "wrong"


def as_stored_by(generator, store, digest):
    key = AnswerKey.load(store, digest)
    examination = replace(key.examination, generator=2) if generator == 2 else None
    return replace(key, examination=examination).save(store)


@pytest.mark.parametrize("generator", [1, 2])
def test_a_key_of_an_earlier_generator_is_never_searched_and_still_gives_evidence(lab, generator):
    sandbox = lab.sandbox
    key = sandbox.call(as_stored_by, generator, sandbox.store, lab().built.key, cpu_s=5)
    [graded] = sandbox.grade([Query.of(key, f"{BIG_CREWS} AND {OKAFOR}")])
    assert (graded.verdict, graded.search) == ("correct", Search.NONE)
    assert sandbox.counterexample(key, f"{BIG_CREWS} AND {OKAFOR}") is None
    assert sandbox.counterexample(key, f"{BIG_CREWS} OR crew = 5").row_count <= 2


MOORINGS = f"""{HARBOUR}
CREATE TABLE mooring(boat_id REFERENCES boat, port_id REFERENCES port, fee INTEGER);
INSERT INTO mooring VALUES (1, 1, 30), (1, 2, 45), (2, 1, 20), (3, 2, 55);
CREATE TABLE wreck(boat_id REFERENCES boat, depth INTEGER);
INSERT INTO wreck VALUES (1, 30), (4, 12), (5, 70);
"""


@pytest.mark.parametrize(
    "gold",
    [
        "SELECT fee FROM mooring",
        "SELECT name FROM boat WHERE id NOT IN (SELECT boat_id FROM wreck)",
    ],
    ids=["pairs of parents", "parents without their one child"],
)
def test_a_cap_is_passed_where_a_key_ties_the_rows_to_their_parents(lab, gold):
    assert lab(gold, MOORINGS).catches(f"{gold} LIMIT 100")


@pytest.mark.parametrize(
    ("gold", "answer", "is_right"),
    [
        ("SELECT count(*) FROM boat", "SELECT count(*) FROM boat LIMIT 500", True),
        ("SELECT count(*) FROM boat", "SELECT count(*) FROM (SELECT 1 FROM boat LIMIT 500)", False),
        ("SELECT crew > 5, count(*) FROM boat GROUP BY 1", "{} LIMIT 500", True),
        ("SELECT crew, count(*) FROM boat GROUP BY 1", "{} LIMIT 500", False),
        ("SELECT name FROM boat WHERE NOT crew = 8", "{} LIMIT 500", False),
        ("SELECT id FROM boat ORDER BY id LIMIT 900", "SELECT id FROM boat LIMIT 500", False),
    ],
)
def test_a_cap_is_wrong_only_where_a_result_can_pass_it(lab, gold, answer, is_right):
    trial, answer = lab(gold), answer.format(gold)
    assert trial.accepts(answer) if is_right else trial.catches(answer)


EVENTS = """CREATE TABLE event(id INTEGER PRIMARY KEY, at INT, options TEXT);
INSERT INTO event VALUES (1, 1620000000, '{"loud":true,"days":30}'),
    (2, 1650000000, '{"loud":true,"days":200}'), (3, 1660000000, '{"loud":false,"days":240}')"""


@pytest.mark.parametrize(
    ("condition", "is_right"),
    [
        ("at >= 1640995200 AND at < 1672531200", True),
        ("at >= 1640995200", False),
        ("strftime('%Y', at, 'unixepoch') >= '2022'", False),
        ("at BETWEEN 1640995200 AND 1672531200", False),
    ],
)
def test_a_computed_value_is_tried_at_both_ends_of_its_range(lab, condition, is_right):
    trial = lab("SELECT id FROM event WHERE strftime('%Y', at, 'unixepoch') = '2022'", EVENTS)
    answer = f"SELECT id FROM event WHERE {condition}"
    assert trial.accepts(answer) if is_right else trial.catches(answer)


def test_a_flag_in_a_document_never_becomes_a_number(lab):
    start = "SELECT id FROM event WHERE"
    trial = lab(f"{start} options ->> 'loud' AND options ->> 'days' > 180", EVENTS)
    assert trial.accepts(
        f"{start} json_extract(options, '$.loud') = 1 AND json_extract(options, '$.days') > 180"
    )


def test_the_second_highest_value_is_tried_with_a_tie_at_the_top(lab):
    trial = lab("SELECT max(at) FROM event WHERE at < (SELECT max(at) FROM event)", EVENTS)
    assert trial.catches("SELECT at FROM event ORDER BY 1 DESC LIMIT 1 OFFSET 1")
    assert trial.accepts("SELECT DISTINCT at FROM event ORDER BY 1 DESC LIMIT 1 OFFSET 1")


@pytest.mark.parametrize("join", ["LEFT JOIN", "LEFT OUTER JOIN", "FULL JOIN"])
def test_an_outer_join_that_the_gold_lacks_is_searched(lab, join):
    gold = "SELECT country, count(crew) FROM port JOIN boat ON port.id = port_id GROUP BY 1"
    assert lab(gold).catches(gold.replace("JOIN", join))
    graded = lab(gold).grade(
        gold.replace("port JOIN boat", f"boat {join} port") + " HAVING count(crew)"
    )
    assert (graded.verdict, graded.search) == ("correct", "full")
