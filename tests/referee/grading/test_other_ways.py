"""Answers that reach the gold's result in another way, and others that do so by luck."""

import pytest

from tests.referee.grading.databases import LIBRARY, POTTERY

LOANS = "book b JOIN loan l ON b.id = book_id"
AUDITS = "book JOIN audit ON id = book_id"
HOLDINGS = "book JOIN branch ON code = branch"
PRODUCTS = """
CREATE TABLE product(id INTEGER PRIMARY KEY, name TEXT, status TEXT, price INT, stock INT, made);
WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n LIMIT 26)
INSERT INTO product SELECT i, char(64 + i) || 'ton', iif(i < 20 AND i % 2, 'retired', 'active'),
    10 + 3 * i, 1 + i * 7 % 40, (1961 + 2 * i) || '-03-15' FROM n;
"""
NARRATED = """
CREATE TABLE book(id INTEGER PRIMARY KEY, form TEXT, narrator TEXT, year INT);
WITH RECURSIVE n(i) AS (SELECT 0 UNION ALL SELECT i + 1 FROM n LIMIT 60)
INSERT INTO book SELECT i + 1, iif(i < 22, 'audio', 'print'),
    CASE WHEN i < 8 THEN 'Lee' WHEN i < 22 THEN 'Kim' END, iif(i < 22, 2000, 1900) + i FROM n;
"""
NEWER = "year > (SELECT max(year) FROM book WHERE narrator = 'Lee')"

# A name, a database, a question, its gold, right answers and wrong ones.
CASES = [
    (
        "another column in place of a condition that the real rows do not need",
        PRODUCTS,
        "Which active product has the highest price?",
        "SELECT name FROM product WHERE status = 'active' ORDER BY price DESC LIMIT 1",
        ["SELECT name FROM product WHERE status = 'active' ORDER BY price DESC, id LIMIT 1"],
        ["SELECT name FROM product ORDER BY price DESC, id LIMIT 1"],
    ),
    (
        "a bound at the start of a year",
        PRODUCTS,
        "Which products were made before 1990?",
        "SELECT name FROM product WHERE made < '1990'",
        ["SELECT name FROM product WHERE made <= '1989-12-31'"],
        ["SELECT name FROM product WHERE made <= '1990-12-31'"],
    ),
    (
        "a stated bound of 0",
        PRODUCTS,
        "How many products have a stock above 0 and below 20?",
        "SELECT count(*) FROM product WHERE stock > 0 AND stock < 20",
        ["SELECT count(*) FROM product WHERE stock BETWEEN 1 AND 19"],
        ["SELECT count(*) FROM product WHERE stock < 20"],
    ),
    (
        "a condition that only another SELECT implies",
        NARRATED,
        "How many audio books are newer than every book that Lee narrates?",
        f"SELECT count(*) FROM book WHERE form = 'audio' AND {NEWER}",
        [],
        [f"SELECT count(*) FROM book WHERE {NEWER}"],
    ),
    (
        "a pattern for a unique name",
        LIBRARY,
        "In which town is Cham Hall?",
        "SELECT town FROM branch WHERE name = 'Cham Hall'",
        ["SELECT town FROM branch WHERE name LIKE '%Cham Hall%'"],
        ["SELECT town FROM branch WHERE name LIKE '%Hall%' AND town = 'York' LIMIT 1"],
    ),
    (
        "a pattern for the only value",
        "CREATE TABLE ship(name, flag); INSERT INTO ship VALUES ('Ida', 'Peru'), ('Una', 'Peru');",
        "Which ships are from Peru?",
        "SELECT name FROM ship WHERE flag = 'Peru'",
        ["SELECT name FROM ship WHERE flag LIKE '%peru%'"],
        ["SELECT name FROM ship"],
    ),
    (
        "patterns for all the values",
        POTTERY,
        "Which kilns are in Oban, Hull or Cork?",
        "SELECT id FROM kiln WHERE town = 'Oban' OR town = 'Hull' OR town = 'Cork'",
        ["SELECT id FROM kiln WHERE town LIKE '%Oban%' OR town LIKE '%Hull%' OR town LIKE 'Cork%'"],
        ["SELECT id FROM kiln"],
    ),
    (
        "a condition inside the sum that ranks",
        LIBRARY,
        "Which county has the most lost books?",
        "SELECT county FROM book WHERE state = 'lost' GROUP BY 1 ORDER BY count(*) DESC LIMIT 1",
        ["SELECT county FROM book GROUP BY 1 ORDER BY sum(state = 'lost') DESC LIMIT 1"],
        ["SELECT county FROM book GROUP BY 1 ORDER BY sum(state = state) DESC LIMIT 1"],
    ),
    (
        "a stored count for the rows",
        LIBRARY,
        "How often was Daton lent?",
        f"SELECT count(*) FROM {LOANS} WHERE title = 'Daton'",
        ["SELECT times_lent FROM book WHERE title = 'Daton'"],
        ["SELECT torn FROM book JOIN audit ON id = book_id WHERE title = 'Daton'"],
    ),
    (
        "the rows for a stored count",
        LIBRARY,
        "Which book was lent most? Give its id.",
        "SELECT id FROM book ORDER BY times_lent DESC LIMIT 1",
        ["SELECT book_id FROM loan GROUP BY 1 ORDER BY count(*) DESC LIMIT 1"],
        ["SELECT max(book_id) FROM audit"],
    ),
    (
        "a condition that another implies",
        LIBRARY,
        "How many audio books does Lee read?",
        "SELECT count(*) FROM book WHERE form = 'audio' AND narrator = 'Lee'",
        ["SELECT count(*) FROM book WHERE narrator = 'Lee'"],
        [],
    ),
    (
        "an added condition that another implies",
        LIBRARY,
        "How many books does Lee read?",
        "SELECT count(*) FROM book WHERE narrator = 'Lee'",
        ["SELECT count(*) FROM book WHERE narrator = 'Lee' AND form = 'audio'"],
        ["SELECT count(*) FROM book WHERE narrator = 'Lee' AND county <> 'Ayr'"],
    ),
    (
        "a condition that the join implies",
        LIBRARY,
        "Who borrowed a kept book in 202201?",
        f"SELECT reader FROM {LOANS} WHERE state = 'kept' AND month = '202201' AND b.id < 9",
        [f"SELECT reader FROM {LOANS} WHERE month = '202201' AND b.id < 9"],
        [],
    ),
    (
        "a copy and a derived column at once",
        LIBRARY,
        "How many books in Kent have over 5% of their pages torn?",
        f"SELECT count(*) FROM {AUDITS} WHERE county = 'Kent' AND 100.0 * torn / pages > 5",
        ["SELECT count(*) FROM audit WHERE county_name = 'Kent' AND torn_share > 0.05"],
        [],
    ),
    (
        "a name for a key",
        LIBRARY,
        "How many lost books has Cham Hall?",
        "SELECT count(*) FROM book WHERE branch = 'BC' AND state = 'lost'",
        [
            f"SELECT count(*) FROM {HOLDINGS} WHERE name = 'Cham Hall' AND state = 'lost'",
            f"SELECT count(*) FROM {HOLDINGS} WHERE sign = 'owl' AND state = 'lost'",
        ],
        [],
    ),
    (
        "a key for a name that is ruled out",
        POTTERY,
        "How many pots are not by Ida?",
        "SELECT count(*) FROM pot JOIN potter p ON p.id = potter_id WHERE name <> 'Ida'",
        ["SELECT count(*) FROM pot WHERE potter_id <> 1"],
        ["SELECT count(*) FROM pot WHERE glaze = 'ash'"],
    ),
    (
        "ruling out by key for by name",
        POTTERY,
        "When was the last potter born who made no ash pot?",
        "SELECT max(born) FROM potter WHERE name NOT IN"
        " (SELECT name FROM potter p JOIN pot ON p.id = potter_id WHERE glaze = 'ash')",
        [
            "SELECT max(born) FROM potter WHERE id NOT IN"
            " (SELECT potter_id FROM pot WHERE glaze = 'ash')"
        ],
        ["SELECT max(born) FROM potter"],
    ),
    (
        "NOT IN for an outer join",
        POTTERY,
        "Which potters made no pot?",
        "SELECT name FROM potter p LEFT JOIN pot ON p.id = potter_id WHERE potter_id IS NULL",
        ["SELECT name FROM potter WHERE id NOT IN (SELECT potter_id FROM pot)"],
        ["SELECT name FROM potter ORDER BY died LIMIT 1"],
    ),
    (
        "a range of months",
        LIBRARY,
        "Which months of 2022 had loans?",
        "SELECT DISTINCT substr(month, 5) FROM loan WHERE substr(month, 1, 4) = '2022'",
        ["SELECT DISTINCT substr(month, 5) FROM loan WHERE month BETWEEN '202201' AND '202212'"],
        [],
    ),
    (
        "a year as a bound on a date",
        LIBRARY,
        "How many books were printed after 1980?",
        "SELECT count(*) FROM book WHERE printed > '1980'",
        ["SELECT count(*) FROM book WHERE strftime('%Y', printed) > '1980'"],
        [],
    ),
    (
        "another spelling that is ruled out",
        POTTERY,
        "Which pots have no salt glaze?",
        "SELECT id FROM pot WHERE glaze <> 'salt'",
        ["SELECT id FROM pot WHERE glaze NOT IN ('salt', 'salted')"],
        ["SELECT id FROM pot WHERE glaze NOT IN ('salt', 'lead')"],
    ),
    (
        "two names that are taken to be unique",
        LIBRARY,
        "Which is older, Daton or Faton?",
        "SELECT title FROM book WHERE title IN ('Daton', 'Faton') ORDER BY printed LIMIT 1",
        [
            "SELECT iif(a.printed < b.printed, a.title, b.title) FROM book a, book b"
            " WHERE a.title = 'Daton' AND b.title = 'Faton'"
        ],
        [],
    ),
    (
        "a guard on a column whose name is in the question",
        POTTERY,
        "How many pots did the potter with the name Ida fire?",
        "SELECT count(*) FROM pot JOIN potter p ON p.id = potter_id JOIN kiln k ON k.id = kiln_id"
        " WHERE p.name = 'Ida' AND k.name IS NOT NULL",
        ["SELECT count(*) FROM pot JOIN potter p ON p.id = potter_id WHERE name = 'Ida'"],
        [],
    ),
    (
        "a count for the sum that ranks",
        LIBRARY,
        "Which county's books have the most pages in all?",
        "SELECT county_name FROM audit GROUP BY 1 ORDER BY sum(pages) DESC LIMIT 1",
        ["SELECT county_name FROM audit GROUP BY 1 ORDER BY avg(pages) * count(*) DESC LIMIT 1"],
        ["SELECT county_name FROM audit GROUP BY 1 ORDER BY count(*) DESC LIMIT 1"],
    ),
    (
        "a count where the wording does not ask for a sum",
        LIBRARY,
        "Which county has the biggest audit?",
        "SELECT county_name FROM audit GROUP BY 1 ORDER BY sum(pages) DESC LIMIT 1",
        ["SELECT county_name FROM audit GROUP BY 1 ORDER BY count(*) DESC LIMIT 1"],
        ["SELECT min(county_name) FROM audit"],
    ),
    (
        "a year in the wording that contradicts its day",
        LIBRARY,
        "Which books were printed after 1985-1-1, that is, in a year >= 1985?",
        "SELECT id FROM book WHERE printed > '1985-01-01'",
        ["SELECT id FROM book WHERE strftime('%Y', printed) >= '1985'"],
        [],
    ),
    (
        "a column of the same name in another table",
        f"{LIBRARY} ALTER TABLE audit ADD state TEXT;"
        " UPDATE audit SET state = iif(book_id IN (7, 14) OR book_id > 99, 'lost', 'kept');",
        "How many of the books with an id under 20 are lost?",
        f"SELECT count(*) FROM {AUDITS} WHERE audit.state = 'lost' AND id < 20",
        [f"SELECT count(*) FROM {AUDITS} WHERE book.state = 'lost' AND id < 20"],
        [f"SELECT count(*) FROM {AUDITS} WHERE (book.state = 'lost' OR 1) AND id IN (7, 14)"],
    ),
    (
        "the other of two values",
        POTTERY,
        "How many pots were made by women?",
        "SELECT count(*) FROM pot JOIN potter p ON p.id = potter_id WHERE sex = 'F'",
        ["SELECT count(*) FROM pot WHERE potter_id NOT IN (SELECT id FROM potter WHERE sex = 'M')"],
        ["SELECT count(*) FROM pot WHERE potter_id <> 2"],
    ),
    (
        "two stand-ins in one table",
        f"{LIBRARY} ALTER TABLE book ADD lost_on; ALTER TABLE book ADD region;"
        " UPDATE book SET lost_on = iif(state = 'lost', printed, NULL), region = 'SE ' || county;",
        "How many books in Kent are lost?",
        "SELECT count(*) FROM book WHERE state = 'lost' AND county = 'Kent'",
        ["SELECT count(lost_on) FROM book WHERE region LIKE '%Kent'"],
        [],
    ),
    (
        "a join less under a count",
        "CREATE TABLE bond(id INTEGER PRIMARY KEY, kind TEXT); CREATE TABLE tip(bond_id REFERENCES"
        " bond); WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n LIMIT 97) INSERT"
        " INTO bond SELECT i, iif(i % 3, 'weld', 'glue') FROM n;"
        " INSERT INTO tip SELECT id FROM bond UNION ALL SELECT id FROM bond;",
        "What percentage are of glue?",
        "SELECT 100.0 * sum(kind = 'glue') / count(*) FROM bond JOIN tip ON id = bond_id",
        ["SELECT 100.0 * sum(kind = 'glue') / count(*) FROM bond"],
        ["SELECT 100.0 * sum(kind = 'glue') / 97 FROM bond"],
    ),
]


@pytest.mark.parametrize("case", CASES, ids=[case[0] for case in CASES])
def test_another_way_passes_and_luck_does_not(task, case):
    _, script, question, gold, right, wrong = case
    posed = task(question, gold, script)
    for answer in right:
        assert posed.grade(answer).correct, posed.counterexample(answer).reason
    for answer in wrong:
        assert "fails on other data" in posed.grade(answer).feedback, answer
        assert posed.counterexample(answer).row_count, answer


@pytest.mark.parametrize("value", ["1e308", "9e999", "'[]'", "9223372036854775807"])
def test_a_value_with_no_next_one_gets_a_verdict(task, value):
    script = f"CREATE TABLE t(id INTEGER PRIMARY KEY, v, w); INSERT INTO t VALUES (1, {value}, 2);"
    posed = task("Which have a v other than 5?", "SELECT id, v FROM t WHERE v <> 5", script)
    assert posed.grade("SELECT id, v FROM t WHERE NOT v IN (5) AND id IS NOT NULL").correct
    assert not posed.grade("SELECT id, v FROM t WHERE v <> 5 AND w < 9e999 AND w <> 8").correct
    posed = task("Which have more v than w?", "SELECT id, v FROM t WHERE v > w", script)
    assert posed.grade("SELECT id, v FROM t WHERE NOT v <= w AND w IS NOT NULL LIMIT -1").correct
    assert posed.grade("SELECT id, v FROM t WHERE v > w LIMIT 7").verdict in ("correct", "wrong")


def test_a_foreign_key_may_name_a_generated_column(task):
    script = """
        CREATE TABLE bay(id INTEGER PRIMARY KEY, code AS (id + 500) UNIQUE, depth INT);
        CREATE TABLE boat(name TEXT, code INT REFERENCES bay(code));
        WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n LIMIT 90)
        INSERT INTO bay SELECT i, 2 * i FROM n;
        INSERT INTO boat SELECT 'No. ' || id, code FROM bay;
    """
    gold = "SELECT name FROM boat JOIN bay USING (code) WHERE depth > 9"
    posed = task("Which boats are in a bay deeper than 9?", gold, script)
    assert posed.grade(gold.replace("> 9", ">= 10")).correct
    assert not posed.grade(gold.replace("> 9", ">= 9")).correct
