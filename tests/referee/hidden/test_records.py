"""What candidates keep of a table of events: years beside dates, and pairs that come once."""

import pytest

# Eight regattas a year for ten years. Twelve of 30 skippers enter each, once.
REGATTAS = """
CREATE TABLE regatta(id INTEGER PRIMARY KEY, name TEXT, year INTEGER, month INTEGER, day TEXT);
CREATE TABLE skipper(id INTEGER PRIMARY KEY, handle TEXT, forename TEXT, surname TEXT);
CREATE TABLE club(id INTEGER PRIMARY KEY, name TEXT);
CREATE TABLE entry(
    id INTEGER PRIMARY KEY, regatta_id REFERENCES regatta, skipper_id REFERENCES skipper,
    club_id REFERENCES club, knots REAL
);
CREATE TEMP TABLE n AS
    WITH RECURSIVE n(i) AS (VALUES (0) UNION ALL SELECT i + 1 FROM n WHERE i < 959) SELECT i FROM n;
INSERT INTO regatta SELECT i + 1, 'Cup ' || char(65 + i % 8), 2000 + i / 8, 1 + i * 5 % 12,
    printf('%d-%02d-%02d', 2000 + i / 8, 1 + i * 5 % 12, 1 + i % 28) FROM n WHERE i < 80;
INSERT INTO skipper SELECT i + 1, 'sea' || char(97 + i / 6, 97 + i % 6), 'Al' || char(97 + i % 20),
    'Mac' || char(97 + i * 2 / 3) FROM n WHERE i < 30;
INSERT INTO club VALUES (1, 'Forth'), (2, 'Clyde'), (3, 'Tay');
INSERT INTO entry SELECT i + 1, 1 + i / 12, 1 + (i + i / 12) % 30, 1 + i % 3, 4 + i % 41 / 10.0
    FROM n;
"""
SEASONS = f"""{REGATTAS}
CREATE TABLE season(year INTEGER PRIMARY KEY);
INSERT INTO season SELECT DISTINCT year FROM regatta;
"""
ENTRIES = "entry JOIN regatta ON regatta.id = regatta_id"


@pytest.mark.parametrize("script", [REGATTAS, SEASONS], ids=["alone", "with a parent"])
def test_a_year_and_a_month_are_those_of_their_date(lab, script):
    by_year = "SELECT id FROM regatta WHERE year >= 2004"
    by_day = "SELECT id FROM regatta WHERE day >= '2004-01-01'"
    for gold, answer in ((by_year, by_day), (by_day, by_year)):
        trial = lab(gold, script)
        assert trial.seen("SELECT day LIKE printf('%d-%02d-__', year, month) FROM regatta") == {1}
        assert trial.seen("SELECT year FROM regatta") >= {2003, 2004}
        assert trial.accepts(answer)


def test_a_year_that_is_not_always_its_dates_is_another_fact(lab):
    script = REGATTAS + "UPDATE regatta SET year = 2001 WHERE id = 1"
    trial = lab("SELECT id FROM regatta WHERE year >= 2004", script)
    assert trial.catches("SELECT id FROM regatta WHERE day >= '2004-01-01'")


def test_two_constants_that_never_repeat_together_pick_out_one_row(lab):
    one = "name = 'Cup C' AND year = 2004"
    trial = lab(f"SELECT knots FROM {ENTRIES} WHERE {one}", REGATTAS)
    assert trial.seen(f"SELECT count(*) FROM regatta WHERE {one}") <= {0, 1}
    assert trial.accepts(
        f"SELECT knots FROM entry WHERE regatta_id = (SELECT id FROM regatta WHERE {one})"
    )


def test_of_three_parents_only_a_pair_that_never_repeats_comes_once(lab):
    trial = lab(f"SELECT count(*) FROM {ENTRIES} WHERE day = '2001-05-09'", REGATTAS)
    assert trial.seen("SELECT count(*) FROM entry GROUP BY regatta_id, skipper_id") == {1}
    assert max(trial.seen("SELECT count(*) FROM entry GROUP BY regatta_id, club_id")) > 1


def test_a_full_name_stays_whole_where_its_first_part_is_rare(lab):
    # Skipper 13 is the only Alm, and one of two called Maci.
    entries = "SELECT knots FROM entry JOIN skipper ON skipper.id = skipper_id"
    trial = lab(f"{entries} WHERE forename = 'Alm' AND surname = 'Maci'", REGATTAS)
    assert trial.accepts(f"{entries} WHERE handle = 'seaca'")
    assert not trial.accepts(f"{entries} WHERE surname = 'Maci'")


def test_each_term_of_a_difference_has_a_row(lab):
    terms = [f"sum(iif(regatta_id = {id}, knots, 0))" for id in (1, 3)]
    trial = lab(f"SELECT {' - '.join(terms)} FROM entry WHERE skipper_id = 3", REGATTAS)
    knots = "(SELECT knots FROM entry WHERE skipper_id = 3 AND regatta_id = {})"
    assert trial.seen(f"SELECT {knots.format(1)} + {knots.format(3)} NOT NULL") == {1}


def test_a_term_that_no_row_can_have_still_leaves_hidden_databases(lab):
    gold = "SELECT sum(iif(a > b + 1e12, a, 0)) + sum(b) FROM t"
    script = "CREATE TABLE t(a INTEGER CHECK (a < 9), b INTEGER CHECK (b > 0))"
    assert lab(gold, script).catches("SELECT NULL")


# Each of 30 skippers has two rivals, and is theirs in turn.
RIVALS = f"""{REGATTAS}
CREATE TABLE rival(a REFERENCES skipper, b REFERENCES skipper, since INTEGER, PRIMARY KEY (a, b));
INSERT INTO rival SELECT id, id % 30 + 1, 2000 + id % 7 FROM skipper;
INSERT INTO rival SELECT b, a, since FROM rival;
"""
RIVALS_SINCE = "SELECT DISTINCT handle FROM skipper JOIN rival ON id = {} WHERE since = 2003"


def test_links_that_always_go_both_ways_still_do(lab):
    trial = lab(RIVALS_SINCE.format("a"), RIVALS)
    one_way = "SELECT a, b, since FROM rival EXCEPT SELECT b, a, since FROM rival"
    assert trial.seen(f"SELECT count(*) FROM ({one_way})") == {0}
    assert trial.accepts(RIVALS_SINCE.format("b"))
    assert trial.catches(RIVALS_SINCE.format("a") + " LIMIT 20")


def test_a_value_that_belongs_to_one_link_still_does(lab):
    script = RIVALS.replace("2000 + id % 7", "2000 + id")
    trial = lab(RIVALS_SINCE.format("a").replace("= 2003", "> 2010"), script)
    assert trial.seen("SELECT count(*) FROM rival GROUP BY since") <= {1, 2}


def test_one_link_without_its_reverse_makes_the_direction_matter(lab):
    trial = lab(RIVALS_SINCE.format("a"), RIVALS + "INSERT INTO rival VALUES (1, 9, 2000)")
    assert trial.catches(RIVALS_SINCE.format("b"))


@pytest.mark.parametrize(("strays", "is_fair"), [(0, True), (20, False)])
def test_a_foreign_key_that_never_repeats_comes_once(lab, strays, is_fair):
    script = f"""{REGATTAS}
        CREATE TABLE protest(entry_id REFERENCES entry, fee INTEGER);
        INSERT INTO protest SELECT id, 10 + id % 9 FROM entry WHERE id <= 200;
        INSERT INTO protest SELECT id, 5 FROM entry WHERE id <= {strays};
    """
    count = "SELECT count({}) FROM entry JOIN protest ON id = entry_id WHERE fee > 12"
    assert lab(count.format("id"), script).accepts(count.format("DISTINCT id")) == is_fair
