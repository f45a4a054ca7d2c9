"""Small databases for the default standard's tests."""

POTTERY = """
CREATE TABLE potter(id INTEGER PRIMARY KEY, name TEXT, sex TEXT, born INT, died INT, links TEXT);
CREATE TABLE kiln(id INTEGER PRIMARY KEY, name TEXT, town TEXT, stars INT CHECK (stars < 6));
CREATE TABLE pot(id INTEGER PRIMARY KEY, glaze TEXT, height INT, price REAL, fired TEXT, sold TEXT,
    potter_id INT REFERENCES potter, kiln_id INT REFERENCES kiln);
CREATE TABLE move(id INTEGER PRIMARY KEY, origin INT REFERENCES kiln, goal INT REFERENCES kiln);
CREATE TABLE sketch(title TEXT, year VARCHAR);
INSERT INTO potter VALUES (1, 'Ida', 'F', 1900, 1990, '{"shop":"a","blog":"b"}'),
    (2, 'Olaf', 'M', 1920, 1970, '{}'), (3, 'Una', 'F', 1931, 1980, '{"shop":"c","blog":"d"}'),
    (4, 'Per', 'M', 1905, 1950, '{"mail":"e"}');
INSERT INTO kiln VALUES (1, 'North', 'Oban', 4), (2, 'South', 'Hull', 5), (3, 'East', 'Cork', 2);
INSERT INTO pot VALUES (1, 'ash', 30, 12.5, '2024-01-01', '2024-01-03', 1, 1),
    (2, 'ash', 41, 30.25, '2024-02-01', '2024-02-20', 1, 1),
    (3, 'tin', 12, 8, '2024-03-01', '2024-03-02', 1, 2),
    (4, 'tin', 18, 9, '2023-04-01', '2023-04-30', 2, 2),
    (5, 'salt', 22, 11, '2023-05-01', '2023-05-04', 3, 1),
    (6, 'ash', 9, 5, '2023-06-01', '2023-06-02', 2, 3);
INSERT INTO move VALUES (1, 1, 2), (2, 3, 1), (3, 2, 3);
"""
RACES = """
CREATE TABLE crew(id INTEGER PRIMARY KEY, first TEXT, last TEXT);
CREATE TABLE heat(id INTEGER PRIMARY KEY, year INT, day TEXT);
CREATE TABLE entry(id INTEGER PRIMARY KEY, heat_id INT REFERENCES heat, crew_id INT REFERENCES crew,
    place INT, lane INT, time REAL, status TEXT, fee INT, prize INT, gain INT);
WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n LIMIT 90)
INSERT INTO crew SELECT i, char(65 + i % 9) || 'nn', char(65 + i % 26, 97 + i / 26) || 'berg'
    FROM n;
WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n LIMIT 80)
INSERT INTO heat SELECT i, 1940 + i, (1940 + i) || '-06-1' || (i % 9) FROM n;
WITH RECURSIVE n(i) AS (SELECT 0 UNION ALL SELECT i + 1 FROM n LIMIT 480)
INSERT INTO entry SELECT i + 1, 1 + i / 6, 1 + i * 7 % 90, 1 + i % 6, 1 + (i + i / 6) % 6,
    iif(i % 6 < 4, 300 + i % 6 * 9.5 + i % 5, NULL), iif(i % 6 < 4, 'finished', 'sank'),
    10 + i * 5 % 37, 50 + i * 7 % 41, 40 + i * 7 % 41 - i * 5 % 37 FROM n;
"""
EMPTY = """
CREATE TABLE peak(id INTEGER PRIMARY KEY, name TEXT, country TEXT, height INTEGER, opened DATE);
CREATE TABLE climber(id INTEGER PRIMARY KEY, name TEXT, age TEXT, born INTEGER,
    mentor_id INTEGER REFERENCES climber, best_id INTEGER REFERENCES ascent);
CREATE TABLE ascent(id INTEGER PRIMARY KEY, peak_id INTEGER REFERENCES peak,
    climber_id INTEGER REFERENCES climber, guide_id INTEGER REFERENCES climber, hours REAL);
CREATE TABLE photo(ascent_id INTEGER REFERENCES ascent, peak_id INTEGER REFERENCES peak);
"""
PLANS = """
CREATE TABLE member(id INTEGER PRIMARY KEY, joined TEXT, profile TEXT);
INSERT INTO member VALUES (1, '2024-09-14', '{"plan": {"tier": "tin", "fee": 20}, "town": "Ayr"}'),
    (2, '2024-10-09', '{"plan": {"tier": "gold", "fee": 95}, "town": "Oban"}'),
    (3, '2024-10-21', '{"plan": {"tier": "gold", "fee": 40}, "town": "Wick"}'),
    (4, '2024-12-02', '{"plan": {"tier": "tin", "fee": 82}, "town": "Oban"}');
"""
LIBRARY = """
CREATE TABLE branch(code TEXT PRIMARY KEY, name TEXT UNIQUE, sign TEXT, town TEXT);
CREATE TABLE book(id INTEGER PRIMARY KEY, title TEXT, branch TEXT REFERENCES branch, form TEXT,
    narrator TEXT, state TEXT, county TEXT, printed TEXT, times_lent INT);
CREATE TABLE audit(book_id INTEGER PRIMARY KEY REFERENCES book, county_name TEXT, pages INT,
    torn INT, torn_share REAL);
CREATE TABLE loan(id INTEGER PRIMARY KEY, book_id INT REFERENCES book, reader TEXT, month TEXT,
    fine REAL);
WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n LIMIT 24)
INSERT INTO branch SELECT 'B' || char(64 + i), char(64 + i) || 'ham Hall',
    iif(i = 3, 'owl', 'oak'), iif(i % 3, 'Leeds', 'York') FROM n;
WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n LIMIT 240)
INSERT INTO book SELECT i, char(65 + i % 26, 97 + i / 26) || 'ton', 'B' || char(65 + i * i % 23),
    iif(i % 3, 'print', 'audio'), CASE i % 9 WHEN 0 THEN 'Lee' WHEN 3 THEN 'Roe' END,
    iif(i % 7 OR i > 232, 'kept', 'lost'),
    CASE i % 5 WHEN 0 THEN 'Kent' WHEN 1 THEN 'Fife' ELSE 'Down' END,
    (1951 + i % 20 * 2) || '-03-15', iif(i > 232, i - 224, i % 7) FROM n;
INSERT INTO audit SELECT id, county, 100 + id, id % 11, 1.0 * (id % 11) / (100 + id) FROM book
    WHERE id % 13;
WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n LIMIT 16)
INSERT INTO loan SELECT NULL, id, char(65 + (id + i) % 6) || 'nn',
    (2021 + i % 3) || printf('%02d', 1 + id * i % 12), (id + i) % 4
    FROM book JOIN n ON i <= times_lent;
"""
SHOP = """
CREATE TABLE buyer(code TEXT PRIMARY KEY, name TEXT, joined TEXT, revenue REAL, credit REAL);
CREATE TABLE sale(no TEXT PRIMARY KEY, month INT, day INT, year TEXT, amount REAL, kind TEXT);
WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n LIMIT 120)
INSERT INTO buyer SELECT 'C' || char(65 + i % 26, 65 + i / 26), char(65 + i % 23, 97 + i / 7),
    date('2015-01-03', '+' || (i * 17) || ' days'), i * i * 3701.5, i * i * 3000 + 500000 FROM n;
WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n LIMIT 900),
    m(i, month) AS (SELECT i, (2016 + i % 4) * 100 + 1 + i / 4 % 12 FROM n)
INSERT INTO sale SELECT 'INV-' || i, month, month * 100 + 1 + i % 28, month / 100, 10 + i * 1.37,
    CASE WHEN i % 7 < 3 THEN 'web' WHEN i % 7 < 6 THEN 'shop' ELSE 'phone' END FROM m;
"""
POST = """
CREATE TABLE zone(id INTEGER PRIMARY KEY, name TEXT);
CREATE TABLE sender(id INTEGER PRIMARY KEY, mail TEXT, town TEXT, zone_id INT REFERENCES zone,
    sent INT, height TEXT, role TEXT, paid_pct INT, agent INT);
CREATE TABLE parcel(id INTEGER PRIMARY KEY, sender_id INT REFERENCES sender, town TEXT, state TEXT,
    day TEXT, year INT, stamps INT);
CREATE TABLE claim(parcel_id INTEGER PRIMARY KEY REFERENCES parcel, reason TEXT);
INSERT INTO zone VALUES (1, 'North'), (2, 'South');
WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n LIMIT 70)
INSERT INTO sender SELECT i, 'a' || i || '@b.example', iif(i % 3, iif(i % 2, 'Ayr', 'Rye'), 'Wick'),
    iif(i % 3 AND NOT i % 2, 2, 1), 1 + i * i % 7, iif(i % 9, 130 + i, '*'),
    iif(i > 2, 'member', iif(i = 1, 'chair', 'clerk')), 25 + i, 68 + i / 30 FROM n;
WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n LIMIT 7),
    p(id, town, i) AS (SELECT id, town, id * 7 + i FROM sender JOIN n ON i <= sent)
INSERT INTO parcel SELECT NULL, id, town, iif(i % 13, 'DLV', 'LST'),
    date('2020-01-01', (i * 37 % 1095) || ' days'), 0, 1 + i % 4 FROM p;
UPDATE parcel SET year = substr(day, 1, 4);
INSERT INTO claim SELECT id, iif(state = 'LST', 'lost', 'late') FROM parcel
    WHERE state = 'LST' OR id % 9 = 0;
"""
