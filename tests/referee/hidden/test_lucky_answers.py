"""Wrong answers that fit the visible rows, where those say little of what the data could be."""

import pytest

POTTERS = """
CREATE TABLE potter(id INTEGER PRIMARY KEY, name TEXT, links TEXT);
INSERT INTO potter VALUES (1, 'Ida', '{"shop":"a","blog":"b"}'), (2, 'Olaf', '{"mail":"c"}'),
    (3, 'Una', '{"shop":"d","blog":"e"}'), (4, 'Per', '{}');
"""
ORDERS = """
CREATE TABLE orders(id INTEGER PRIMARY KEY, meta TEXT);
INSERT INTO orders VALUES
    (1, '{"coupon":"SAVE10","gift":true,"box":{"kg":3},"tags":["red","big"]}'),
    (2, '{"coupon":"VIP","gift":false,"box":{"kg":14},"tags":["blue"]}'),
    (3, '{"gift":false,"box":{"kg":9},"tags":[]}'),
    (4, '{"coupon":"SAVE10","gift":true,"box":{"kg":2},"tags":["red","old"]}');
"""
SHIPPING = """
CREATE TABLE orders(id INTEGER PRIMARY KEY, ordered TIMESTAMP NOT NULL, shipped TIMESTAMP NOT NULL);
INSERT INTO orders VALUES (1, '2024-01-01 10:00:00', '2024-01-03 12:10:00'),
    (2, '2024-02-01 09:30:00', '2024-02-11 08:00:00'),
    (3, '2024-03-05 15:00:00', '2024-03-14 11:45:00');
"""
SALES = """
CREATE TABLE item(id INTEGER PRIMARY KEY, price REAL, cost REAL);
CREATE TABLE sale(id INTEGER PRIMARY KEY, item_id REFERENCES item, units INTEGER, fee REAL);
INSERT INTO item VALUES (1, 17.35, 9.1), (2, 61.2, 22.45), (3, 8.99, 7.3), (4, 43.5, 12.8);
INSERT INTO sale VALUES (1, 1, 3, 2.15), (2, 2, 7, 9.4), (3, 3, 13, 1.05), (4, 2, 3, 30.7),
    (5, 4, 6, 4.3);
"""
EMPTY = "CREATE TABLE orders(glaze VARCHAR, kiln VARCHAR, year VARCHAR, day TEXT, meta TEXT)"
REFUNDS = """
CREATE TABLE refunds(id INTEGER PRIMARY KEY, amount REAL NOT NULL);
INSERT INTO refunds(amount) VALUES (10.5), (22.25), (31.0), (47.8), (5.15), (99.99), (14.2), (63.4),
    (18.75), (72.1), (8.3), (55.55);
"""
TRIPS = """
CREATE TABLE port(id INTEGER PRIMARY KEY, name TEXT);
CREATE TABLE trip(id INTEGER PRIMARY KEY, leaves INT REFERENCES port, lands INT REFERENCES port);
INSERT INTO port VALUES (1, 'Oban'), (2, 'Hull'), (3, 'Cork');
INSERT INTO trip VALUES (1, 1, 2), (2, 2, 1), (3, 3, 3);
"""
POTS = """
CREATE TABLE pot(id INTEGER PRIMARY KEY, glaze TEXT, height INT);
INSERT INTO pot(glaze, height) VALUES ('ash', 30), ('ash', 41), ('tin', 12), ('tin', 18),
    ('salt', 22), ('ash', 9);
"""
COUNT = "SELECT count(*) FROM orders WHERE "
SOLD = "SELECT sale.id FROM sale JOIN item ON item.id = item_id WHERE "
LUCKY = {
    "another key of a document": (
        POTTERS,
        "SELECT count(*) FROM potter WHERE json_extract(links, '$.shop') IS NOT NULL",
        ("shop", "blog"),
    ),
    "another value of a document": (
        ORDERS,
        COUNT + "json_extract(meta, '$.coupon') = 'SAVE10'",
        ("coupon') = 'SAVE10'", "gift') = 1"),
    ),
    "a bound inside a document": (ORDERS, COUNT + "meta -> 'box' ->> 'kg' > 5", ("> 5", ">= 5")),
    "a list inside a document": (
        ORDERS,
        "SELECT count(*) FROM orders, json_each(meta, '$.tags') WHERE value = 'red'",
        (", json_each(meta, '$.tags') WHERE value = 'red'", " WHERE meta ->> 'gift'"),
    ),
    "an excluded value of a document": (
        ORDERS,
        COUNT + "meta ->> 'gift'",
        ("'gift'", "'gift' AND meta ->> 'coupon' IS NOT 'STAFF'"),
    ),
    "a bound on days": (
        SHIPPING,
        COUNT + "julianday(shipped) - julianday(ordered) > 7",
        (">", ">="),
    ),
    "a bound on seconds": (
        SHIPPING,
        COUNT + "unixepoch(shipped) - unixepoch(ordered) > 300000",
        (">", ">="),
    ),
    "a date against another": (
        SHIPPING,
        COUNT + "shipped > datetime(ordered, '+7 days')",
        (">", ">="),
    ),
    "a bound on a difference": (SALES, "SELECT id FROM item WHERE price - cost > 20", (">", ">=")),
    "a bound on a quotient": (SALES, "SELECT id FROM sale WHERE fee / units < 2", ("<", "<=")),
    "a bound across a join": (SALES, SOLD + "price * units > 150", (">", ">=")),
    "a bound on a sum": (
        SALES,
        "SELECT item_id FROM sale GROUP BY 1 HAVING sum(fee * units) > 100",
        (">", ">="),
    ),
    "numbers in an empty text column": (
        EMPTY,
        'SELECT glaze FROM orders WHERE year > 1999 AND kiln = "north"',
        (">", ">="),
    ),
    "a sum of an empty text column": (EMPTY, "SELECT sum(year) FROM orders", ("sum", "max")),
    "dates in an empty text column": (EMPTY, COUNT + "strftime('%Y', day) > '2020'", (">", ">=")),
    "documents in an empty text column": (EMPTY, COUNT + "meta ->> '$.kg' > 5", ("> 5", ">= 5")),
    "SUM(DISTINCT)": (REFUNDS, "SELECT sum(amount) FROM refunds", ("(", "(DISTINCT ")),
    "AVG(DISTINCT)": (REFUNDS, "SELECT avg(amount) FROM refunds", ("(", "(DISTINCT ")),
    "a count of another table": (TRIPS, "SELECT count(*) FROM port", ("port", "trip")),
    "a count of another table's keys": (
        TRIPS,
        "SELECT count(*) FROM port",
        ("*) FROM port", "DISTINCT leaves) FROM trip"),
    ),
    "a condition in dead code": (
        POTS,
        "SELECT id FROM pot WHERE glaze = 'ash' AND height > 25",
        ("glaze = 'ash'", "(glaze = 'ash' OR glaze = glaze)"),
    ),
}


@pytest.mark.parametrize(("script", "gold", "change"), LUCKY.values(), ids=LUCKY)
def test_it_is_caught(lab, script, gold, change):
    assert lab(gold, script).catches(gold.replace(*change))


@pytest.mark.parametrize("verb", ["INSERT OR REPLACE", "INSERT"])
def test_a_new_row_may_not_take_the_key_that_is_next_in_the_visible_rows(lab, verb):
    trial = lab("INSERT INTO pot(glaze, height) VALUES ('wax', 20)", POTS, kind="write")
    assert trial.catches(f"{verb} INTO pot VALUES (7, 'wax', 20)")
    assert trial.accepts(f"{verb} INTO pot VALUES (NULL, 'wax', 20)")
