"""Databases that keep one fact each, with a gold and an answer that relies on the fact."""

from typing import NamedTuple


def numbered(count):
    """Starts a script with a table `n` of the numbers `i` from 1, and two that look random."""
    return f"""CREATE TEMP TABLE n AS
    WITH RECURSIVE n(i) AS (VALUES (1) UNION ALL SELECT i + 1 FROM n WHERE i < {count})
    SELECT i, (i * i * 31 + i * 7) % 1009 AS a, (i * i * 17 + i * 101) % 997 AS b FROM n;"""


class Sample(NamedTuple):
    tables: str
    gold: str
    answer: str
    violations: str
    """Written apart from the fact's own query."""

    def script(self, rows):
        return numbered(rows) + self.tables


BILLS = """
CREATE TABLE buyer(id INTEGER PRIMARY KEY, city TEXT);
CREATE TABLE bill(
    id INTEGER PRIMARY KEY, buyer_id INT REFERENCES buyer, city TEXT, total REAL, size INT
);
CREATE TABLE line(id INTEGER PRIMARY KEY, bill_id INT REFERENCES bill, price REAL, units INT);
CREATE INDEX line_bill ON line(bill_id);
INSERT INTO buyer SELECT i, 'Town ' || char(65 + a % 9) FROM n;
INSERT INTO bill SELECT i, 1 + a % (SELECT max(i) FROM n), NULL, 0, 0 FROM n;
INSERT INTO line(bill_id, price, units) SELECT i, 0.99 + a % 7, 1 + b % 3 FROM n
    UNION ALL SELECT i, 0.99 + b % 5, 1 FROM n WHERE a % 2
    UNION ALL SELECT i, 2.49, 2 FROM n WHERE b % 3 = 0;
UPDATE bill SET city = (SELECT city FROM buyer WHERE id = buyer_id),
    total = (SELECT round(sum(price * units), 2) FROM line WHERE bill_id = bill.id),
    size = (SELECT count(*) FROM line WHERE bill_id = bill.id);
"""
OFF_TOTAL = """SELECT 1 FROM bill
    WHERE abs(total - (SELECT total(price * units) FROM line WHERE bill_id = bill.id)) > 0.001"""
STAYS = """
CREATE TABLE stay(id INTEGER PRIMARY KEY, came TEXT, went TEXT, nights INT, year INT);
INSERT INTO stay SELECT i, date('2020-01-01', a || ' days'),
    date('2020-01-01', (a + 1 + b % 40) || ' days'), 1 + b % 40, 0 FROM n;
UPDATE stay SET year = strftime('%Y', came);
"""
STAY = "SELECT id FROM stay WHERE "
POSTS = """
CREATE TABLE post(
    id INTEGER PRIMARY KEY, at TEXT, stamp INT, day TEXT, body TEXT, size INT, liked TEXT
);
CREATE TABLE vote(id INTEGER PRIMARY KEY, post_id INT REFERENCES post, at TEXT);
CREATE INDEX vote_post ON vote(post_id);
INSERT INTO post SELECT i, datetime('2020-01-01', a || ' days', (b * 80) || ' seconds'), 0, '',
    substr('rain on the train again and no coffee', 1, 2 + b % 30) || '!', 0, NULL FROM n;
INSERT INTO vote(post_id, at) SELECT i, datetime(at, (1 + b) || ' hours') FROM n, post ON id = i
    UNION ALL SELECT i, datetime(at, (1 + a) || ' hours') FROM n, post ON id = i AND b % 3;
UPDATE post SET stamp = strftime('%s', at), day = date(at), size = length(body),
    liked = (SELECT max(at) FROM vote WHERE post_id = post.id);
"""
POST = "SELECT id FROM post WHERE "
SEATS = """
CREATE TABLE course(dept TEXT, no INT, credits INT, PRIMARY KEY (dept, no));
CREATE TABLE class(
    dept TEXT, no INT, year INT, size INT, PRIMARY KEY (dept, no, year),
    FOREIGN KEY (dept, no) REFERENCES course
);
CREATE TABLE seat(
    id INTEGER PRIMARY KEY, dept TEXT, no INT, year INT, credits INT,
    FOREIGN KEY (dept, no, year) REFERENCES class
);
CREATE INDEX seat_class ON seat(dept, no, year);
INSERT INTO course SELECT char(65 + i % 5), 100 + i / 5, 2 + a % 17 FROM n;
INSERT INTO class SELECT dept, no, 2020 + credits % 4, 0 FROM course;
INSERT INTO seat(dept, no, year, credits) SELECT dept, no, year, credits
    FROM class JOIN course USING (dept, no) JOIN (SELECT i FROM n LIMIT 3) ON i <= 1 + credits % 3;
UPDATE class SET size = (
    SELECT count(*) FROM seat WHERE (dept, no, year) = (class.dept, class.no, class.year)
);
"""

GAMES = """
CREATE TABLE game(id INTEGER PRIMARY KEY, goals INT, sides INT);
CREATE TABLE side(game_id INT REFERENCES game, role TEXT, goals INT, PRIMARY KEY (game_id, role));
INSERT INTO side SELECT i, 'home', 2 + a % 9 FROM n UNION ALL SELECT i, 'away', 2 + b % 8 FROM n
    UNION ALL SELECT i, 'guest', 3 FROM n WHERE a % 2;
INSERT INTO game SELECT game_id, sum(goals), count(*) FROM side GROUP BY 1;
"""

SAMPLES = {
    "one child of each of two kinds": Sample(
        GAMES,
        "SELECT id FROM game WHERE goals > 12",
        """SELECT h.game_id FROM side h JOIN side a ON a.game_id = h.game_id AND a.role = 'away'
        WHERE h.role = 'home' AND (SELECT sum(goals) FROM side WHERE game_id = h.game_id) > 12""",
        """SELECT 1 FROM game WHERE 2 <> (SELECT count(*) FROM side
        WHERE game_id = id AND role IN ('home', 'away'))""",
    ),
    "one child at most that has not ended": Sample(
        """CREATE TABLE book(id INTEGER PRIMARY KEY);
        CREATE TABLE loan(id INTEGER PRIMARY KEY, book_id INT REFERENCES book, back TEXT);
        INSERT INTO book SELECT i FROM n;
        INSERT INTO loan(book_id, back) SELECT i, NULL FROM n WHERE a % 3
            UNION ALL SELECT i - a % min(i, 9), date('2020-01-01', b || ' days') FROM n""",
        "SELECT count(DISTINCT book_id) FROM loan WHERE back IS NULL",
        "SELECT count(*) FROM loan WHERE back IS NULL",
        "SELECT 1 FROM loan WHERE back IS NULL GROUP BY book_id HAVING count(*) > 1",
    ),
    "a fixed gap between two dates": Sample(
        """CREATE TABLE loan(id INTEGER PRIMARY KEY, lent TEXT, due TEXT);
        INSERT INTO loan SELECT i, date('2020-01-01', a || ' days'),
            date('2020-01-22', a || ' days') FROM n""",
        "SELECT id FROM loan WHERE due < '2021-06-22'",
        "SELECT id FROM loan WHERE lent < '2021-06-01'",
        "SELECT 1 FROM loan WHERE due <> date(lent, '21 days')",
    ),
    "a fixed gap from a parent's date": Sample(
        """CREATE TABLE sale(id INTEGER PRIMARY KEY, at TEXT);
        CREATE TABLE bill(id INTEGER PRIMARY KEY, sale_id INT REFERENCES sale, due TEXT);
        INSERT INTO sale SELECT i, datetime('2020-01-01', a || ' days', b || ' minutes') FROM n;
        INSERT INTO bill SELECT i, id, date(at, '30 days') FROM n JOIN sale ON id = 1 + a % i""",
        "SELECT id FROM bill WHERE due < '2021-07-01'",
        "SELECT b.id FROM bill b JOIN sale s ON s.id = sale_id WHERE s.at < '2021-06-01'",
        "SELECT 1 FROM bill JOIN sale ON sale.id = sale_id WHERE due <> date(at, '30 days')",
    ),
    "what follows a separator": Sample(
        """CREATE TABLE login(id INTEGER PRIMARY KEY, email TEXT, host TEXT);
        INSERT INTO login SELECT i, '', char(97 + a % 11) || 'mail.example' FROM n;
        UPDATE login SET email = substr('annabelle', 1, 2 + id % 7) || id || '@' || host""",
        "SELECT host, count(*) FROM login GROUP BY 1",
        "SELECT substr(email, instr(email, '@') + 1), count(*) FROM login GROUP BY 1",
        "SELECT 1 FROM login WHERE email NOT LIKE '%@' || host",
    ),
    "a quotient in other units": Sample(
        """CREATE TABLE body(id INTEGER PRIMARY KEY, cm INT, kg REAL, bmi REAL);
        INSERT INTO body SELECT i, 150 + a % 50, 50 + b % 700 / 10.0, 0 FROM n;
        UPDATE body SET bmi = round(kg * 10000 / cm / cm, 1)""",
        "SELECT id FROM body WHERE bmi > 30",
        "SELECT id FROM body WHERE round(kg * 10000 / cm / cm, 1) > 30",
        "SELECT 1 FROM body WHERE abs(bmi - kg * 10000 / cm / cm) > 0.051",
    ),
    "a weighted sum": Sample(
        """CREATE TABLE team(id INTEGER PRIMARY KEY, won INT, drawn INT, points INT);
        INSERT INTO team SELECT i, 1 + a % 20, 1 + b % 15, 4 + a % 20 * 3 + b % 15 FROM n""",
        "SELECT id FROM team WHERE points > 40",
        "SELECT id FROM team WHERE 3 * won + drawn > 40",
        "SELECT 1 FROM team WHERE points <> 3 * won + drawn",
    ),
    "a label for a comparison": Sample(
        """CREATE TABLE game(id INTEGER PRIMARY KEY, home INT, away INT, result TEXT);
        INSERT INTO game SELECT i, 2 + a % 7, 2 + b % 6, '' FROM n;
        UPDATE game SET result = iif(home > away, 'home', iif(home < away, 'away', 'draw'))""",
        "SELECT id FROM game WHERE home > away",
        "SELECT id FROM game WHERE result = 'home'",
        "SELECT 1 FROM game WHERE (result = 'home') <> (home > away)",
    ),
    "a time's day": Sample(
        POSTS,
        POST + "day = '2021-03-04'",
        POST + "date(at) = '2021-03-04'",
        POST + "day <> date(at)",
    ),
    "a time in seconds": Sample(
        POSTS,
        POST + "stamp >= 1609459200",
        POST + "at >= '2021'",
        POST + "at <> datetime(stamp, 'unixepoch')",
    ),
    "a length": Sample(
        POSTS, POST + "size > 20", POST + "length(body) > 20", POST + "size <> length(body)"
    ),
    "the year of a date that is written backwards": Sample(
        """CREATE TABLE cook(id INTEGER PRIMARY KEY, born TEXT, year INT);
        INSERT INTO cook SELECT i, printf('%02d/%02d/%d', 1 + b % 28, 1 + i % 12, 1970 + a % 30),
            1970 + a % 30 FROM n""",
        "SELECT id FROM cook WHERE year = 1984",
        "SELECT id FROM cook WHERE born LIKE '%/1984'",
        "SELECT 1 FROM cook WHERE born NOT LIKE '%/' || year",
    ),
    "a duration in minutes": Sample(
        """CREATE TABLE ride(id INTEGER PRIMARY KEY, began TEXT, ended TEXT, minutes INT);
        INSERT INTO ride SELECT i, datetime('2020-01-01', (a * 517) || ' minutes'), '', 5 + b % 90
            FROM n;
        UPDATE ride SET ended = datetime(began, minutes || ' minutes')""",
        "SELECT id FROM ride WHERE minutes > 60",
        "SELECT id FROM ride WHERE strftime('%s', ended) - strftime('%s', began) > 3600",
        "SELECT 1 FROM ride WHERE ended <> datetime(began, minutes || ' minutes')",
    ),
    "a child after its parent": Sample(
        POSTS + "ALTER TABLE post DROP liked",
        "SELECT avg(julianday(v.at) - julianday(p.at)) FROM vote v JOIN post p ON p.id = post_id",
        "SELECT avg(abs(julianday(v.at) - julianday(p.at))) FROM vote v, post p ON p.id = post_id",
        "SELECT 1 FROM vote JOIN post ON post.id = post_id WHERE vote.at < post.at",
    ),
    "the latest of the children": Sample(
        POSTS,
        POST + "liked < '2021-01-01'",
        "SELECT post_id FROM vote GROUP BY 1 HAVING max(at) < '2021-01-01'",
        POST + "liked IS NOT (SELECT max(at) FROM vote WHERE post_id = post.id)",
    ),
    "a count along a key of three columns": Sample(
        SEATS,
        "SELECT dept, no FROM class WHERE size > 2",
        "SELECT dept, no FROM seat GROUP BY dept, no, year HAVING count(*) > 2",
        """SELECT 1 FROM class c WHERE size
        <> (SELECT count(*) FROM seat WHERE (dept, no, year) = (c.dept, c.no, c.year))""",
    ),
    "a copy of a grandparent's column": Sample(
        SEATS,
        "SELECT year, sum(credits) FROM seat GROUP BY 1",
        "SELECT year, sum(c.credits) FROM seat JOIN course c USING (dept, no) GROUP BY 1",
        "SELECT 1 FROM seat s JOIN course c USING (dept, no) WHERE s.credits <> c.credits",
    ),
    "children for parents of some kinds": Sample(
        """CREATE TABLE sale(id INTEGER PRIMARY KEY, status TEXT);
        CREATE TABLE parcel(id INTEGER PRIMARY KEY, sale_id INT REFERENCES sale);
        INSERT INTO sale SELECT i, CASE i % 4 WHEN 0 THEN 'void' WHEN 1 THEN 'sent'
            WHEN 2 THEN 'open' ELSE 'done' END FROM n;
        INSERT INTO parcel(sale_id) SELECT id FROM sale WHERE status IN ('sent', 'done')""",
        "SELECT id FROM sale WHERE status IN ('sent', 'done')",
        "SELECT DISTINCT sale_id FROM parcel",
        """SELECT 1 FROM sale
        WHERE (status IN ('sent', 'done')) <> (id IN (SELECT sale_id FROM parcel))""",
    ),
    "a unique triple": Sample(
        """CREATE TABLE side(id INTEGER PRIMARY KEY);
        CREATE TABLE tie(id INTEGER PRIMARY KEY, home REFERENCES side, away REFERENCES side, year);
        INSERT INTO side VALUES (1), (2), (3), (4), (5), (6);
        INSERT INTO tie SELECT i, 1 + i % 3, 4 + i / 3 % 3, 2000 + i / 9 FROM n""",
        "SELECT home, away, count(*) FROM tie GROUP BY 1, 2",
        "SELECT home, away, count(DISTINCT year) FROM tie GROUP BY 1, 2",
        "SELECT 1 FROM tie GROUP BY home, away, year HAVING count(*) > 1",
    ),
    "a difference": Sample(
        """CREATE TABLE pot(id INTEGER PRIMARY KEY, price INT, cost INT, margin INT);
        INSERT INTO pot SELECT i, 50 + a % 41, 10 + b % 37, 40 + a % 41 - b % 37 FROM n""",
        "SELECT id FROM pot WHERE margin > 20",
        "SELECT id FROM pot WHERE price - cost > 20",
        "SELECT 1 FROM pot WHERE margin <> price - cost",
    ),
    "a product": Sample(
        """CREATE TABLE sale(id INTEGER PRIMARY KEY, price REAL, units INT, amount REAL);
        INSERT INTO sale SELECT i, a / 20.0 + 1, 1 + b % 20, round((a / 20.0 + 1) * (1 + b % 20), 2)
            FROM n""",
        "SELECT sum(price * units) FROM sale WHERE units > 1",
        "SELECT sum(amount) FROM sale WHERE units > 1",
        "SELECT 1 FROM sale WHERE abs(amount - price * units) > 0.006",
    ),
    "a change of unit": Sample(
        """CREATE TABLE lap(id INTEGER PRIMARY KEY, minutes INT, seconds INT);
        INSERT INTO lap SELECT i, 1 + a % 90, 60 + a % 90 * 60 FROM n""",
        "SELECT id FROM lap WHERE seconds >= 1800",
        "SELECT id FROM lap WHERE minutes >= 30",
        "SELECT 1 FROM lap WHERE seconds <> minutes * 60",
    ),
    "a full name": Sample(
        """CREATE TABLE cook(id INTEGER PRIMARY KEY, given TEXT, family TEXT, whole TEXT, age INT);
        INSERT INTO cook SELECT i, 'A' || char(97 + a % 26), 'Mc' || char(97 + b % 26), '',
            20 + a % 47 FROM n;
        UPDATE cook SET whole = given || ' ' || family""",
        "SELECT whole FROM cook WHERE age > 30",
        "SELECT given || ' ' || family FROM cook WHERE age > 30",
        "SELECT 1 FROM cook WHERE whole <> given || ' ' || family",
    ),
    "a band": Sample(
        """CREATE TABLE jar(id INTEGER PRIMARY KEY, grams REAL, size TEXT);
        INSERT INTO jar SELECT i, a / 4.1 + 1, '' FROM n;
        UPDATE jar SET grams = round(grams, 1);
        UPDATE jar SET size = iif(grams < 50, 'small', iif(grams < 100, 'medium', 'large'))""",
        "SELECT id FROM jar WHERE size = 'large'",
        "SELECT id FROM jar WHERE grams >= 100",
        "SELECT 1 FROM jar WHERE (size = 'large') <> (grams >= 100)",
    ),
    "units times a parent's price": Sample(
        """CREATE TABLE item(id INTEGER PRIMARY KEY, price REAL);
        CREATE TABLE sale(id INTEGER PRIMARY KEY, item_id INT REFERENCES item, units INT, due REAL);
        INSERT INTO item SELECT i, 1.25 + a % 40 FROM n WHERE i <= 12;
        INSERT INTO sale SELECT i, 1 + (i - 1) % 12, 1 + b % 20, 0 FROM n;
        UPDATE sale SET due = units * (SELECT price FROM item WHERE id = item_id)""",
        "SELECT id FROM sale WHERE due > 100",
        "SELECT sale.id FROM sale JOIN item ON item.id = item_id WHERE units * price > 100",
        "SELECT 1 FROM sale JOIN item ON item.id = item_id WHERE abs(due - units * price) > 0.001",
    ),
    "a duration": Sample(
        STAYS,
        STAY + "nights > 7",
        STAY + "julianday(went) - julianday(came) > 7",
        STAY + "nights <> julianday(went) - julianday(came)",
    ),
    "a date's year": Sample(
        STAYS, STAY + "year >= 2021", STAY + "came >= '2021'", STAY + "came NOT LIKE year || '%'"
    ),
    "an order of dates": Sample(
        STAYS + "ALTER TABLE stay DROP nights",
        STAY + "julianday(went) - julianday(came) < 10",
        STAY + "abs(julianday(came) - julianday(went)) < 10",
        STAY + "went < came",
    ),
    "a status that decides NULL": Sample(
        """CREATE TABLE orders(id INTEGER PRIMARY KEY, status TEXT NOT NULL, shipped TEXT);
        INSERT INTO orders SELECT i, CASE i % 7 WHEN 0 THEN 'cancelled' WHEN 1 THEN 'pending'
            WHEN 4 THEN 'pending' WHEN 2 THEN 'shipped' ELSE 'delivered' END,
            iif(i % 7 IN (0, 1, 4), NULL, date('2023-01-01', a || ' days')) FROM n""",
        "SELECT count(*) FROM orders WHERE status = 'pending'",
        "SELECT count(*) FROM orders WHERE shipped IS NULL AND status <> 'cancelled'",
        "SELECT 1 FROM orders WHERE (shipped IS NULL) <> (status IN ('pending', 'cancelled'))",
    ),
    "columns that are NULL together": Sample(
        """CREATE TABLE run(id INTEGER PRIMARY KEY, lap INT, speed REAL);
        INSERT INTO run SELECT i, iif(i % 3, a + 1, NULL), iif(i % 3, b / 4.0 + 1, NULL) FROM n""",
        "SELECT count(lap) FROM run",
        "SELECT count(speed) FROM run",
        "SELECT 1 FROM run WHERE (lap IS NULL) <> (speed IS NULL)",
    ),
    "a code's format": Sample(
        """CREATE TABLE atom(code TEXT PRIMARY KEY, mass INT);
        INSERT INTO atom SELECT printf('TR%03d_%d', i, 8 + i * 11 % 20), a FROM n""",
        "SELECT mass FROM atom WHERE substr(code, -2) = '19'",
        "SELECT mass FROM atom WHERE code LIKE 'TR%19'",
        "SELECT 1 FROM atom WHERE code NOT GLOB 'TR*_*'",
    ),
    "a unique pair": Sample(
        """CREATE TABLE race(id INTEGER PRIMARY KEY, year INT, cup TEXT, laps INT);
        INSERT INTO race SELECT i, 2000 + i / 10, 'Cup ' || char(65 + i % 10), 1 + a % 50 FROM n""",
        "SELECT count(DISTINCT cup) FROM race WHERE year = 2000",
        "SELECT count(*) FROM race WHERE year = 2000",
        "SELECT 1 FROM race GROUP BY year, cup HAVING count(*) > 1",
    ),
    "a dependency": Sample(
        """CREATE TABLE shop(id INTEGER PRIMARY KEY, city TEXT, country TEXT);
        INSERT INTO shop SELECT i, 'City ' || (i % 12), 'Land ' || (i % 4) FROM n""",
        "SELECT count(*) FROM (SELECT DISTINCT city FROM shop)",
        "SELECT count(*) FROM (SELECT DISTINCT city, country FROM shop)",
        "SELECT 1 FROM shop GROUP BY city HAVING count(DISTINCT country) > 1",
    ),
    "a copy of a parent's column": Sample(
        BILLS,
        "SELECT id FROM bill WHERE city = 'Town C'",
        "SELECT bill.id FROM bill JOIN buyer b ON b.id = buyer_id WHERE b.city = 'Town C'",
        "SELECT 1 FROM bill JOIN buyer ON buyer.id = buyer_id WHERE bill.city <> buyer.city",
    ),
    "a total": Sample(
        BILLS,
        "SELECT id FROM bill WHERE total >= 10",
        "SELECT bill_id FROM line GROUP BY 1 HAVING round(sum(price * units), 2) >= 10",
        OFF_TOTAL,
    ),
    "a count of children": Sample(
        BILLS,
        "SELECT id FROM bill WHERE size >= 2",
        "SELECT bill_id FROM line GROUP BY 1 HAVING count(*) >= 2",
        "SELECT 1 FROM bill WHERE size <> (SELECT count(*) FROM line WHERE bill_id = bill.id)",
    ),
    "a child for every parent": Sample(
        """CREATE TABLE port(id INTEGER PRIMARY KEY, depth INT);
        CREATE TABLE boat(id INTEGER PRIMARY KEY, port_id REFERENCES port);
        INSERT INTO port SELECT i, a % 30 FROM n WHERE i <= 30;
        INSERT INTO boat SELECT i, 1 + i % (SELECT count(*) FROM port) FROM n""",
        "SELECT id FROM port WHERE depth > 5",
        "SELECT DISTINCT port.id FROM port JOIN boat ON port.id = port_id WHERE depth > 5",
        "SELECT 1 FROM port WHERE id NOT IN (SELECT port_id FROM boat)",
    ),
    "two join paths": Sample(
        """CREATE TABLE school(id INTEGER PRIMARY KEY, name TEXT);
        CREATE TABLE pupil(id INTEGER PRIMARY KEY, school_id REFERENCES school);
        CREATE TABLE club(id INTEGER PRIMARY KEY, school_id REFERENCES school);
        CREATE TABLE member(pupil_id REFERENCES pupil, club_id REFERENCES club, fee INT);
        INSERT INTO school VALUES (1, 'Elm'), (2, 'Oak'), (3, 'Ash'), (4, 'Yew');
        INSERT INTO pupil SELECT i, 1 + i % 4 FROM n;
        INSERT INTO club SELECT i, 1 + i % 4 FROM n WHERE i <= 12;
        INSERT INTO member SELECT i, 1 + (i - 1) % 12, 5 + a % 20 FROM n""",
        "SELECT school_id, sum(fee) FROM member JOIN pupil ON id = pupil_id GROUP BY 1",
        "SELECT school_id, sum(fee) FROM member JOIN club ON id = club_id GROUP BY 1",
        """SELECT 1 FROM member JOIN pupil p ON p.id = pupil_id JOIN club c ON c.id = club_id
        WHERE p.school_id <> c.school_id""",
    ),
    "links both ways": Sample(
        """CREATE TABLE land(id INTEGER PRIMARY KEY, name TEXT);
        CREATE TABLE border(one REFERENCES land, other REFERENCES land, km INT);
        INSERT INTO land SELECT i, 'Land ' || i FROM n;
        INSERT INTO border SELECT i, i + 1, 10 + a % 50 FROM n WHERE i + 1 IN (SELECT i FROM n);
        INSERT INTO border SELECT other, one, km FROM border""",
        "SELECT one, sum(km) FROM border GROUP BY 1",
        "SELECT other, sum(km) FROM border GROUP BY 1",
        "SELECT one, other, km FROM border EXCEPT SELECT other, one, km FROM border",
    ),
}
