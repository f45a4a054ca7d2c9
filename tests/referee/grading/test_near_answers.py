"""Answers that fit the visible rows and are close to the gold, under the default standard."""

import pytest

from tests.referee.grading.databases import EMPTY, LIBRARY, PLANS, POST, POTTERY, RACES, SHOP

FIRST = "SELECT potter_id FROM pot GROUP BY 1 ORDER BY {} DESC LIMIT 1"
POTS, SENDERS = "SELECT id FROM pot WHERE {}", "SELECT count(*) FROM sender WHERE {}"
PARCELS = "SELECT count(*) FROM parcel WHERE {}"
BEST_KIND = "SELECT kind FROM sale GROUP BY 1 ORDER BY {} DESC LIMIT 1"
IN_HULL = "SELECT mail FROM sender WHERE town = 'Hull' AND {}"

# A database, a question, a query with a gap, and what fills it: the gold's, right ones, wrong ones.
QUESTIONS = [
    (
        (POTTERY, "Which pots are taller than 25?", "SELECT id FROM pot WHERE {}"),
        ["height > 25"],
        ["rowid IN (1, 2)", "height > 25 AND rowid < 100", "_rowid_ = 1 OR oid = 2"],
    ),
    (
        (SHOP, "Who has a revenue above 51 million?", "SELECT name FROM buyer WHERE {}"),
        ["revenue > 51000000", "revenue / 1e6 > 51"],
        ["rowid > 117", "revenue >= 51000000", "revenue > 51e6 AND rowid < 500"],
    ),
    (
        (EMPTY, "Which peaks are in Japan?", "SELECT name FROM peak WHERE {}"),
        ["country = 'Japan'", "lower(country) = 'japan'", "upper(country) = 'JAPAN'"],
        ["1", "0", "country <> 'Japan'"],
    ),
    (
        (EMPTY, "Which names start with Mount?", "SELECT name FROM peak WHERE {}"),
        ["name LIKE 'Mount%'", "substr(name, 1, 5) = 'Mount'", "name GLOB 'Mount*'"],
        ["name LIKE '%Mount%'"],
    ),
    (
        (EMPTY, "List the climbers, youngest first.", "SELECT name FROM climber {}"),
        ["ORDER BY born DESC", "ORDER BY -born"],
        ["", "ORDER BY born"],
    ),
    (
        (EMPTY, "How many climbers are over 30?", "SELECT count(*) FROM climber WHERE {}"),
        ["age > 30", "CAST(age AS INTEGER) > 30"],
        ["age >= 30"],
    ),
    (
        (EMPTY, "Which peaks are over 5000 and under 10?", "SELECT name FROM peak WHERE {}"),
        ["height > 5000 AND height < 10"],
        ["height > 5000 OR height < 10"],
    ),
    (
        (
            EMPTY,
            "How many ascents has each climber made?",
            "SELECT name, {} FROM climber c JOIN ascent a ON c.id = climber_id GROUP BY c.id",
        ),
        ["count(*)", "count(DISTINCT a.id)"],
        ["sum(hours)", "1"],
    ),
    (
        (SHOP, "Count the sales BETWEEN 201701 AND 201712.", "SELECT count(*) FROM sale WHERE {}"),
        ["month BETWEEN 201701 AND 201712", "month / 100 = 2017", "month LIKE '2017%'"],
        ["month BETWEEN 201701 AND 201712 AND amount < 7777"],
    ),
    (
        (SHOP, "How many sales were in January 2018?", "SELECT count(*) FROM sale WHERE {}"),
        ["day / 100 = 201801", "day BETWEEN 20180101 AND 20180131"],
        ["day BETWEEN 20180101 AND 20180128"],
    ),
    (
        (SHOP, "How many sales were made in 2019?", "SELECT count(*) FROM sale WHERE {}"),
        ["year = '2019'", "month / 100 = 2019"],
        ["year >= '2019'", "year IN ('2019', '2031')"],
    ),
    (
        (SHOP, "How many sales were made since 2019?", "SELECT count(*) FROM sale WHERE {}"),
        ["year = '2019'", "year >= '2019'"],
        [],
    ),
    (
        (SHOP, "Who joined in 2015?", "SELECT name FROM buyer WHERE {}"),
        ["strftime('%Y', joined) = '2015'", "joined >= '2015-01-01' AND joined < '2016-01-01'"],
        ["joined < '2016-01-01'"],
    ),
    (
        (RACES, "Which heats were held between 2015 and 2025?", "SELECT id FROM heat WHERE {}"),
        ["year BETWEEN 2015 AND 2025", "year >= 2015 AND year < 2026"],
        ["year >= 2015"],
    ),
    (
        (RACES, "Which entries came in place 1?", "SELECT id FROM entry WHERE {}"),
        ["place = 1", "place < 2"],
        [],
    ),
    (
        (POTTERY, "Which pots cost more than the average?", "SELECT id FROM pot WHERE price {}"),
        ["> (SELECT avg(price) FROM pot)", "> (SELECT sum(price) / count(*) FROM pot)"],
        [">= (SELECT avg(price) FROM pot)", "> 12.625"],
    ),
    (
        (SHOP, "Whose revenue is greater than their credit?", "SELECT name FROM buyer WHERE {}"),
        ["revenue > credit", "revenue - credit > 0"],
        ["revenue >= credit"],
    ),
    (
        (SHOP, "Whose revenue covers their credit?", "SELECT name FROM buyer WHERE {}"),
        ["revenue > credit", "revenue >= credit"],
        [],
    ),
    (
        (
            SHOP,
            "Which kind sold most?",
            "SELECT kind FROM sale GROUP BY 1 ORDER BY {} DESC LIMIT 1",
        ),
        ["sum(amount)", "total(amount)"],
        ["sum(DISTINCT amount)"],
    ),
    (
        (
            RACES,
            "Which status is the commonest?",
            "SELECT status FROM entry {} GROUP BY 1 ORDER BY count(*) DESC LIMIT 1",
        ),
        ["", "WHERE id IS NOT NULL"],
        ["WHERE id <> 777", "WHERE id < 555"],
    ),
    (
        (PLANS, "Who joined in October 2024?", "SELECT id FROM member WHERE {}"),
        ["joined >= '2024-10-01' AND joined < '2024-11-01'", "joined LIKE '2024-10%'"],
        ["strftime('%m', joined) = '10'"],
    ),
    (
        (PLANS, "Who joined during October 2024?", "SELECT id FROM member WHERE {}"),
        ["strftime('%Y-%m', joined) = '2024-10'", "joined BETWEEN '2024-10-01' AND '2024-10-31'"],
        ["strftime('%m', joined) = '10'"],
    ),
    (
        (PLANS, "Whose fee is above 70?", "SELECT id FROM member WHERE {}"),
        ["json_extract(profile, '$.plan.fee') > 70", "CAST(profile ->> '$.plan.fee' AS INT) > 70"],
        ["profile ->> '$.plan.fee' >= 70", "profile ->> '$.plan.fee' > 72"],
    ),
    (
        (
            PLANS,
            "Which gold members have a fee above 70?",
            "SELECT id FROM member WHERE profile -> 'plan' ->> 'tier' = 'gold' AND {}",
        ),
        ["profile -> 'plan' ->> 'fee' > 70", "profile ->> '$.plan.fee' > 70"],
        [
            "profile -> 'plan' ->> 'fee' >= 70",
            "profile ->> '$.plan.fee' > 70 AND profile ->> 'town' <> 'Perth'",
        ],
    ),
    (
        (POTTERY, "How tall is the tallest pot?", "SELECT {} FROM pot"),
        ["max(height)", "max(max(height), 0)"],
        ["min(max(height), 500)", "max(CASE WHEN height > 500 THEN 500 ELSE height END)"],
    ),
    (
        (SHOP, "What percentage of sales are by web?", "SELECT 100.0 * {} FROM sale"),
        ["sum(kind = 'web') / count(*)", "avg(kind = 'web')", "sum(2 * (kind = 'web')) / sum(2)"],
        ["sum(kind = 'web') / 900"],
    ),
    (
        (POTTERY, "Who made both ash and tin pots?", "SELECT DISTINCT potter_id FROM pot WHERE {}"),
        [
            "glaze = 'ash' INTERSECT SELECT potter_id FROM pot WHERE glaze = 'tin'",
            "glaze IN ('ash', 'tin') GROUP BY 1 HAVING count(DISTINCT glaze) = 2",
        ],
        ["glaze = 'ash'", "glaze IN ('ash', 'tin')"],
    ),
    (
        (POTTERY, "Which pots have an ash glaze?", "SELECT id FROM pot WHERE {}"),
        ["glaze = 'ash'", "glaze IN ('ash', 'ASH', 'A')"],
        ["glaze IN ('ash', 'celadon')"],
    ),
    (
        (
            POTTERY,
            "Which pots are taller than some tin pot?",
            "SELECT id FROM pot WHERE height > (SELECT {} FROM pot WHERE glaze = 'tin')",
        ),
        ["min(height)"],
        ["height"],
    ),
    (
        (POTTERY, "Which potter made the most pots?", FIRST),
        ["count(*)", "sum(1)", "count(DISTINCT height)"],
        ["sum(price)", "max(height)"],
    ),
    ((POTTERY, "Which potter was the busiest?", FIRST), ["count(*)", "sum(price)"], []),
    ((POTTERY, "Whose pots have the most height?", FIRST), ["count(*)", "sum(height)"], []),
    (
        (POTTERY, "Whose pots have the highest total price?", FIRST),
        ["sum(price)", "avg(price) * count(*)"],
        ["max(price)", "avg(price)"],
    ),
    ((POTTERY, "Whose pots have the highest price?", FIRST), ["sum(price)", "max(price)"], []),
    (
        (POTTERY, "Whose pots have the highest average price?", FIRST),
        ["avg(price)", "sum(price) / count(*)"],
        ["sum(price)"],
    ),
    (
        (RACES, "Which status is the most common?", "SELECT {}"),
        ["status FROM entry GROUP BY 1 ORDER BY count(*) DESC LIMIT 1"],
        ["min(status) FROM entry", "status FROM entry GROUP BY 1 ORDER BY sum(fee) DESC LIMIT 1"],
    ),
    (
        (POTTERY, "Which pots are taller than 25?", POTS),
        ["height > 25", "height > 25 AND price >= 1", "height > 25 AND glaze <> 'N/A'"],
        [
            "height > 25 AND height <= 100",
            "height > 25 AND price < 100",
            "height > 25 AND glaze < 'none'",
        ],
    ),
    (
        (POTTERY, "Which pots are between 25 and 100 tall?", POTS),
        ["height BETWEEN 25 AND 100"],
        ["height >= 25"],
    ),
    (
        (POST, "How many senders have paid more than 50%?", SENDERS),
        ["paid_pct > 50", "paid_pct BETWEEN 51 AND 100"],
        ["paid_pct > 50 AND paid_pct < 100"],
    ),
    (
        (LIBRARY, "How many books are more than 6% torn?", "SELECT count(*) FROM audit WHERE {}"),
        ["torn_share > 0.06"],
        ["torn_share >= 0.06"],
    ),
    (
        (POTTERY, "Who made at least 3 pots?", "SELECT potter_id FROM pot GROUP BY 1 HAVING {}"),
        ["count(*) >= 3"],
        ["count(*) BETWEEN 3 AND 100"],
    ),
    (
        (POTTERY, "What do all pots cost together?", "SELECT sum(price) FROM {}"),
        ["pot", "(SELECT DISTINCT id, price FROM pot)"],
        ["(SELECT DISTINCT price FROM pot)"],
    ),
    (
        (
            POTTERY,
            "Who made a pot under 15 and one over 35?",
            "SELECT potter_id FROM pot WHERE {} INTERSECT"
            " SELECT potter_id FROM pot WHERE height > 35",
        ),
        ["height < 15", "height <= 14"],
        ["height <= 15"],
    ),
    (
        (POST, "How many parcels are from the latest year?", PARCELS),
        ["year = (SELECT max(year) FROM parcel)"],
        ["year = 2022"],
    ),
    (
        (POST, "How many senders have a mail address and are over 150 tall?", SENDERS),
        [
            "mail IS NOT NULL AND height + 0 > 150",
            "mail LIKE '%@%' AND height + 0 > 150 AND height GLOB '[0-9]*'",
        ],
        ["mail IS NOT NULL AND height + 0 > 150 AND mail NOT LIKE '%-%'"],
    ),
    (
        (POST, "How many senders are no plain member?", SENDERS),
        ["role <> 'member'", "role IN ('chair', 'clerk')"],
        ["id IN (1, 2)"],
    ),
    (
        (POST, "How many parcels are from the first quarter of 2021?", PARCELS),
        [
            "day BETWEEN '2021-01-01' AND '2021-03-31'",
            "year = 2021 AND strftime('%m', day) IN ('01', '02', '03')",
        ],
        [],
    ),
    (
        (POST, "Which senders in Hull have paid over 60?", "SELECT mail FROM sender WHERE {}"),
        ["town = 'Hull' AND paid_pct > 60"],
        ["town = 'Hull' AND paid_pct < 60"],
    ),
    (
        (POST, "Which day is the latest?", "SELECT max(day) FROM parcel {}"),
        ["", "WHERE day <= date('now')"],
        ["WHERE day <= date('now', '-1 year')"],
    ),
    (
        (POST, "What percentage of the parcels from Wick have 2 stamps?", "SELECT {} = 'Wick'"),
        [
            "100.0 * avg(stamps = 2) FROM parcel JOIN sender s ON s.id = sender_id WHERE s.town",
            "avg(stamps = 2) / 0.01 FROM parcel WHERE town",
        ],
        [],
    ),
    (
        (POST, "How many parcels are from 2017?", PARCELS),
        ["year = 2017", "day LIKE '2017%'"],
        ["year = 2016"],
    ),
    (
        (POST, "How many parcels were lost?", "SELECT count(*) FROM {}"),
        ["claim WHERE reason = 'lost'", "parcel WHERE state = 'LST'"],
        [],
    ),
    (
        (POST, "How many parcels has the tallest sender sent?", "SELECT {}"),
        [
            "count(*) FROM parcel WHERE sender_id ="
            " (SELECT id FROM sender ORDER BY height + 0 DESC LIMIT 1)",
            "sent FROM sender ORDER BY height + 0 DESC LIMIT 1",
        ],
        ["zone_id - 1 + 0 * sent FROM sender ORDER BY height + 0 DESC LIMIT 1"],
    ),
    (
        (POST, "How many parcels does a sender send on average?", "SELECT {}"),
        ["avg(sent) FROM sender", "1.0 * count(*) / count(DISTINCT sender_id) FROM parcel"],
        ["avg(zone_id / zone_id) * 3 + 0 * (SELECT count(*) FROM parcel) FROM sender"],
    ),
    (
        (POST, "How many senders are in Wick, in the North zone?", "SELECT count(*) FROM {}"),
        [
            "sender JOIN zone z ON z.id = zone_id WHERE town = 'Wick' AND name = 'North'",
            "sender WHERE town = 'Wick'",
        ],
        [],
    ),
    (
        (
            POST,
            "What is the most stamps on a parcel from Wick?",
            "SELECT max(stamps) FROM parcel p JOIN sender s ON s.id = sender_id WHERE {}",
        ),
        ["s.town = 'Wick'", "p.town = 'Wick'"],
        ["p.town = p.town", "p.town <> 'Wick'"],
    ),
    (
        (POST, "Which agent has the most senders?", "SELECT {} ORDER BY count(*) DESC LIMIT 1"),
        [
            "agent FROM sender GROUP BY 1",
            "a.id FROM sender s JOIN sender a ON a.id = s.agent GROUP BY 1",
        ],
        [],
    ),
    (
        (
            POTTERY,
            "Which potter has not made a pot?",
            "SELECT name FROM potter WHERE id NOT IN (SELECT potter_id FROM pot {})",
        ),
        ["WHERE potter_id IS NOT NULL", ""],
        [],
    ),
    (
        (POTTERY, "How many kilns are there in Oban?", "SELECT count(*) FROM kiln {}"),
        ["JOIN move ON origin = kiln.id WHERE town = 'Oban'", "WHERE town = 'Oban'"],
        [],
    ),
    ((POTTERY, "Who made the most valuable pots?", FIRST), ["count(*)", "sum(price)"], []),
    ((POTTERY, "What is the id number of the best potter?", FIRST), ["count(*)", "sum(price)"], []),
    ((POTTERY, "Who has the highest number of pots?", FIRST), ["count(*)"], ["sum(price)"]),
    ((SHOP, "Which kind has the most sales?", BEST_KIND), ["count(*)", "sum(amount)"], []),
    (
        (POTTERY.replace("height", "qty"), "¿Quién vendió más?", FIRST),
        ["count(*)", "sum(qty)"],
        ["sum(price)"],
    ),
    (
        (POTTERY + "UPDATE pot SET height = height > 10;", "Who made the most pots?", FIRST),
        ["count(*)", "sum(height)"],
        [],
    ),
    ((POTTERY, "Who has the highest total?", FIRST), ["sum(price)", "total(price * height)"], []),
    ((POTTERY, "Who has the highest order total?", FIRST), ["sum(price)", "max(price)"], []),
    (
        (POTTERY, "Who has the highest total price for a single pot?", FIRST),
        ["sum(price)", "max(price)"],
        ["avg(price)"],
    ),
    (
        (POTTERY, "Whose pots have the highest average height?", FIRST),
        ["avg(height)", "sum(height) / count(*)"],
        ["sum(height)"],
    ),
    (
        (POTTERY, "Who has the highest average monthly price?", FIRST),
        ["avg(price)", "sum(price) / 12", "sum(price)"],
        [],
    ),
    (
        (POST.replace("paid_pct", "score"), "How many senders scored 90 or more?", SENDERS),
        ["score >= 90", "score BETWEEN 90 AND 100"],
        [],
    ),
    (
        (POST.replace("paid_pct", "score"), "How many senders scored 90 to 100?", SENDERS),
        ["score BETWEEN 90 AND 100", "score >= 90"],
        [],
    ),
    (
        (RACES, "Which crews had the highest place?", "SELECT crew_id FROM entry WHERE place = {}"),
        ["(SELECT min(place) FROM entry)", "1"],
        [],
    ),
    ((POST, "Who in Hull has paid under 60?", IN_HULL), ["paid_pct > 60", "paid_pct < 60"], []),
    ((POST, "Who in Hull is no member?", IN_HULL), ["role = 'member'", "role <> 'member'"], []),
    ((POST, "Who in Hull is a member?", IN_HULL), ["role = 'member'"], ["role <> 'member'"]),
    (
        (POST, "How many parcels have a town?", "SELECT count(*) FROM parcel {} IS NOT NULL"),
        ["JOIN sender s ON s.id = sender_id WHERE s.town", "WHERE town"],
        [],
    ),
]


@pytest.mark.parametrize(("asked", "right", "wrong"), QUESTIONS, ids=[q[0][1] for q in QUESTIONS])
def test_only_the_wrong_answers_fail_and_each_has_a_counterexample(task, asked, right, wrong):
    script, question, query = asked
    posed = task(question, query.format(right[0]), script)
    assert [part for part in right if not posed.grade(query.format(part)).correct] == []
    for answer in map(query.format, wrong):
        assert "fails on other data" in posed.grade(answer).feedback, answer
        assert posed.counterexample(answer).row_count, answer


def test_a_sentence_names_tables_and_not_the_golds_aliases(task):
    gold = "SELECT T1.id FROM pot AS T1 WHERE T1.height > 25"
    example = task("Which pots are over 25?", gold).counterexample(gold.replace(">", ">="))
    assert example.reason == "It moves the condition pot.height > 25, which is stated."


@pytest.mark.parametrize(
    "words", ["more\u00a0than\u00a025", "more\r\n than  25", "more than \uff12\uff15"]
)
def test_a_question_is_read_whatever_its_spaces_and_digits(task, words):
    posed = task(f"Which pots measure {words}?", "SELECT id FROM pot WHERE height > 25")
    assert not posed.grade("SELECT id FROM pot WHERE height >= 25").correct


def test_a_column_that_the_hint_names_does_not_help_in_dead_code(task):
    gold = "SELECT max(stamps) FROM parcel WHERE town = 'Wick'"
    posed = task("What is the most stamps from Wick?", gold, POST, hint="A day is a text.")
    assert not posed.grade("SELECT max(stamps) FROM parcel WHERE day = day").correct


def test_an_empty_result_needs_as_many_columns_as_the_golds(task):
    posed = task("Who is in Hull?", "SELECT mail FROM sender WHERE town = 'Hull'", POST)
    assert posed.grade("SELECT mail FROM sender WHERE lower(town) = 'hull'").correct
    assert not posed.grade("SELECT id, mail FROM sender WHERE town = 'Hull'").correct


def test_an_answer_may_follow_the_hint_where_a_percentage_is_stated_otherwise(task):
    gold = "SELECT count(*) FROM audit WHERE torn_share > 0.06"
    posed = task("How many are more than 6% torn?", gold, LIBRARY, hint="torn_share >= 0.06")
    assert posed.grade(gold.replace(">", ">=")).correct


def test_a_test_for_null_is_no_dead_code(task):
    script = POTTERY + "UPDATE pot SET sold = NULL WHERE glaze <> 'ash';"
    gold = "SELECT max(height) FROM pot WHERE glaze = 'ash'"
    posed = task("How tall is the tallest one?", gold, script, hint="Only those that are sold.")
    assert posed.grade("SELECT max(height) FROM pot WHERE sold IS NOT NULL").correct
