"""Dates and codes keep their form, so that every way of reading them gives one answer."""

import pytest

from tests.referee.facts.samples import SAMPLES
from tests.referee.hidden.harness import HARBOUR

BERTHS = """
CREATE TABLE berth(
    id INTEGER PRIMARY KEY, ticket TEXT, due TEXT, us TEXT, month TEXT, period TEXT, day INTEGER,
    tide TEXT, zip TEXT, came TEXT, went TEXT, paid TEXT
);
INSERT INTO berth VALUES
    (1, 'B-2023-004', '09.05.2023', '05/09/2023', '2023-05', '202305', 20230509, '06:40', '4410',
        '2023-05-01', '2023-05-09', '2023-06-02'),
    (2, 'B-2023-019', '28.12.2023', '12/28/2023', '2023-12', '202312', 20231228, '18:05', '7120',
        '2023-11-20', '2023-12-28', NULL),
    (3, 'B-2024-002', '14.03.2024', '03/14/2024', '2024-03', '202403', 20240314, '11:55', '4005',
        '2024-03-11', '2024-03-14', '2024-03-14'),
    (4, 'B-2024-031', '30.08.2024', '08/30/2024', '2024-08', '202408', 20240830, '23:30', '1950',
        '2024-07-02', '2024-08-30', '2024-09-15'),
    (5, 'B-2022-007', '21.10.2022', '10/21/2022', '2022-10', '202210', 20221021, '12:20', '9300',
        '2022-10-19', '2022-10-21', '2022-12-01');
"""
WHERE = "SELECT id FROM berth WHERE "


@pytest.mark.parametrize(
    ("gold", "same"),
    [
        ("month LIKE '2024%'", "month BETWEEN '2024-01' AND '2024-12'"),
        ("month > '2023-12'", "month >= '2024-01'"),
        ("substr(period, 1, 4) = '2024'", "period BETWEEN '202401' AND '202412'"),
        ("day BETWEEN 20230101 AND 20231231", "day / 10000 = 2023"),
        ("day < 20240000", "day <= 20231231"),
        ("substr(due, 7) = '2024'", "due LIKE '%.2024'"),
        ("due LIKE '%2024'", "substr(due, 7, 4) = '2024'"),
        ("us LIKE '12/%'", "substr(us, 1, 2) > '11'"),
        ("tide < '12:00'", "tide <= '11:59'"),
        ("zip LIKE '4%'", "CAST(zip AS INTEGER) BETWEEN 4000 AND 4999"),
        ("ticket LIKE 'B-2024%'", "substr(ticket, 3, 5) = '2024-'"),
        ("came LIKE '%-03-%'", "strftime('%m', came) = '03'"),
    ],
)
def test_no_candidate_tells_two_readings_apart(lab, gold, same):
    trial = lab(WHERE + gold, BERTHS)
    assert trial.seen(f"SELECT ({gold}), ({same}) FROM berth") == {0, 1}
    assert trial.seen(f"SELECT ({gold}) = ({same}) FROM berth") == {1}


@pytest.mark.parametrize(
    ("gold", "wrong"),
    [
        ("month > '2023-11'", "month >= '2023-11'"),
        ("day < 20240301", "day <= 20240301"),
        ("tide < '12:00'", "tide <= '12:00'"),
        ("strftime('%Y-%m', came) = '2024-03'", "strftime('%m', came) = '03'"),
        ("came >= '2024-03-01' AND came < '2024-04-01'", "strftime('%m', came) = '03'"),
        ("came LIKE '2024-03%'", "came LIKE '%-03-%'"),
    ],
)
def test_a_near_miss_is_still_caught(lab, gold, wrong):
    assert lab(WHERE + gold, BERTHS).catches(WHERE + wrong)


def test_dates_that_the_gold_compares_come_in_either_order(lab):
    script = SAMPLES["an order of dates"].script(200)
    assert 1 in lab("SELECT id FROM stay WHERE went > came", script).seen(
        "SELECT went < came FROM stay"
    )


def test_a_pattern_that_the_format_cannot_hold_still_gets_a_match(lab):
    assert lab(WHERE + "ticket LIKE '%void%'", BERTHS).catches("SELECT 1 WHERE 0")


def test_a_pattern_on_decimals_that_include_zero_is_matched(lab):
    script = "CREATE TABLE tide(height REAL); INSERT INTO tide VALUES (0.0), (1.5), (2.5)"
    assert lab("SELECT height FROM tide WHERE height LIKE '1%'", script).catches("SELECT 1.5")


@pytest.mark.parametrize("source", ["big", "main.big", "named"])
def test_the_views_that_a_gold_reads_are_mutated_too(lab, source):
    views = (
        "CREATE VIEW big AS SELECT * FROM boat WHERE crew > 5 AND tons < 100;"
        "CREATE VIEW named(title) AS SELECT name FROM big"
    )
    trial = lab(f"SELECT count(*) FROM {source}", HARBOUR + views)
    assert trial.catches("SELECT count(*) FROM boat WHERE crew >= 5 AND tons < 100")
    assert trial.catches("SELECT count(*) FROM boat WHERE crew > 5 AND tons <= 100")
