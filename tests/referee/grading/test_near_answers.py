"""Answers that fit the visible rows and are close to the gold, under the default standard."""

import pytest

from tests.referee.grading.databases import EMPTY, PLANS, POTTERY, RACES, SHOP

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
