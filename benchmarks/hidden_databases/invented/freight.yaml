# A model-written database and questions, in the form of clinic.yaml.
script: |
  CREATE TABLE depot(code TEXT PRIMARY KEY, city TEXT NOT NULL, capacity INT NOT NULL);
  CREATE TABLE lane(
      origin TEXT REFERENCES depot, destination TEXT REFERENCES depot, km INT NOT NULL,
      PRIMARY KEY (origin, destination)
  );
  CREATE TABLE category(id INTEGER PRIMARY KEY, name TEXT, parent_id INT REFERENCES category);
  CREATE TABLE item(
      sku TEXT PRIMARY KEY, title TEXT, category_id INT REFERENCES category, grams INT,
      list_price REAL, cost REAL
  );
  CREATE TABLE stock(
      depot TEXT REFERENCES depot, sku TEXT REFERENCES item, on_hand INT CHECK (on_hand >= 0),
      reserved INT, available INT, reorder_at INT, PRIMARY KEY (depot, sku)
  );
  CREATE TABLE shipment(
      id INTEGER PRIMARY KEY, origin TEXT, destination TEXT, sent TEXT, promised TEXT,
      delivered TEXT, is_late INT, parcels INT, total_grams INT, carrier TEXT,
      FOREIGN KEY (origin, destination) REFERENCES lane
  );
  CREATE TABLE parcel(
      shipment_id INT REFERENCES shipment, line_no INT, sku TEXT REFERENCES item, quantity INT,
      grams INT, PRIMARY KEY (shipment_id, line_no)
  );
  CREATE VIEW late_shipment AS SELECT * FROM shipment WHERE is_late = 1;
  INSERT INTO depot SELECT upper(substr(word, 1, 2)) || char(64 + i), word, 500 + a % 40 * 100
      FROM n WHERE i <= 12;
  INSERT INTO lane SELECT x.code, y.code, 40 + (x.rowid * y.rowid * 37 + (x.rowid + y.rowid) * 11) % 900
      FROM depot x, depot y WHERE x.code <> y.code AND (x.rowid + y.rowid) % 4;
  INSERT INTO category SELECT i, word, iif(i > 3, i / 3, NULL) FROM n WHERE i <= 24;
  INSERT INTO item SELECT printf('SKU-%05d', 100 + i * 7), word || ' ' || iif(a % 2, 'kit', 'set'),
      4 + b % 21, 50 + c % 4000, 4.99 + d % 90, round((4.99 + d % 90) * (40 + a % 40) / 100, 2)
      FROM n WHERE i <= 200;
  INSERT OR IGNORE INTO stock SELECT code, printf('SKU-%05d', 107 + b % 190 * 7), c % 400,
      d % (1 + c % 400), 0, 10 + a % 5 * 10 FROM n JOIN depot ON depot.rowid = 1 + a % 12 WHERE i <= 900;
  UPDATE stock SET available = on_hand - reserved;
  INSERT INTO shipment SELECT i, origin, destination, date('2024-01-01', (b % 360) || ' days'),
      date('2024-01-01', (b % 360 + 2 + c % 4) || ' days'),
      iif(d % 12, date('2024-01-01', (b % 360 + 1 + d % 7) || ' days'), NULL), NULL, 0, 0,
      CASE c % 3 WHEN 0 THEN 'Swift' WHEN 1 THEN 'Norline' ELSE 'Portage' END
      FROM n JOIN lane ON lane.rowid = 1 + a % (SELECT count(*) FROM lane) WHERE i <= 600;
  INSERT INTO parcel SELECT 1 + (i - 1) % 600, 1 + (i - 1) / 600, sku, 1 + b % 9, (1 + b % 9) * grams
      FROM n JOIN item ON item.rowid = 1 + a % 180 WHERE i <= 1500;
  UPDATE shipment SET is_late = delivered > promised,
      parcels = (SELECT count(*) FROM parcel WHERE shipment_id = id),
      total_grams = (SELECT sum(grams) FROM parcel WHERE shipment_id = id);
questions:
  - question: How many shipments arrived late?
    gold: SELECT count(*) FROM shipment WHERE delivered > promised
    right:
      - SELECT count(*) FROM late_shipment
      - SELECT count(*) FROM shipment WHERE julianday(delivered) - julianday(promised) >= 1
    wrong:
      - SELECT count(*) FROM shipment WHERE julianday(delivered) - julianday(promised) BETWEEN 1 AND 7
  - question: Which shipments weigh more than 40 kg?
    gold: SELECT id FROM shipment WHERE total_grams > 40000
    right:
      - SELECT shipment_id FROM parcel GROUP BY 1 HAVING sum(grams) / 1000.0 > 40
      - >-
        SELECT shipment_id FROM parcel p JOIN item i USING (sku) GROUP BY 1
        HAVING sum(p.quantity * i.grams) > 40000
    wrong:
      - SELECT id FROM shipment WHERE total_grams >= 40000
      - SELECT shipment_id FROM parcel GROUP BY 1 HAVING sum(DISTINCT grams) > 40000
  - question: Which depots and items have fewer available than the level for reordering?
    gold: SELECT depot, sku FROM stock WHERE available < reorder_at
    right:
      - SELECT depot, sku FROM stock WHERE on_hand - reserved < reorder_at
    wrong:
      - SELECT depot, sku FROM stock WHERE available < reorder_at AND available < 50
  - question: How many pairs of depots does a lane connect, counting each pair once?
    gold: SELECT count(*) FROM lane WHERE origin < destination
    right:
      - SELECT count(*) / 2 FROM lane
      - SELECT count(DISTINCT min(origin, destination) || max(origin, destination)) FROM lane
    wrong:
      - SELECT count(*) FROM lane WHERE origin < destination AND km < 1000
  - question: Give each carrier and the kilometres of its shipments.
    gold: SELECT carrier, sum(km) FROM shipment JOIN lane USING (origin, destination) GROUP BY 1
    right:
      - >-
        SELECT carrier, sum((SELECT km FROM lane l WHERE l.origin = s.destination
        AND l.destination = s.origin)) FROM shipment s GROUP BY carrier
    wrong:
      - >-
        SELECT carrier, sum(km) FROM shipment JOIN lane USING (origin, destination)
        WHERE carrier IN ('Swift', 'Norline', 'Portage') GROUP BY 1
  - question: Which items have never been shipped?
    gold: SELECT sku FROM item i WHERE NOT EXISTS (SELECT 1 FROM parcel p WHERE p.sku = i.sku)
    right:
      - SELECT sku FROM item WHERE sku NOT IN (SELECT sku FROM parcel)
      - SELECT sku FROM item LEFT JOIN parcel USING (sku) GROUP BY sku HAVING count(line_no) = 0
    wrong:
      - >-
        SELECT sku FROM item WHERE sku NOT IN
        (SELECT sku FROM parcel JOIN shipment ON id = shipment_id WHERE delivered IS NOT NULL)
  - question: Which categories lie anywhere below category 2?
    gold: >-
      WITH RECURSIVE below(id) AS (SELECT id FROM category WHERE parent_id = 2
      UNION ALL SELECT c.id FROM category c JOIN below b ON c.parent_id = b.id) SELECT id FROM below
    right:
      - >-
        WITH RECURSIVE t(id) AS (VALUES (2) UNION SELECT c.id FROM category c, t
        WHERE c.parent_id = t.id) SELECT id FROM t WHERE id <> 2
    wrong:
      - >-
        SELECT id FROM category
        WHERE parent_id = 2 OR parent_id IN (SELECT id FROM category WHERE parent_id = 2)
  - question: Which three items have the largest margin, the largest first?
    gold: SELECT sku FROM item ORDER BY list_price - cost DESC LIMIT 3
    right:
      - SELECT sku FROM item ORDER BY cost - list_price LIMIT 3
    wrong:
      - SELECT sku FROM item ORDER BY round(list_price - cost) DESC LIMIT 3
      - SELECT sku FROM item WHERE list_price > 50 ORDER BY list_price - cost DESC LIMIT 3
  - question: Which items are stocked in at least eight depots?
    gold: SELECT sku FROM stock GROUP BY sku HAVING count(*) >= 8
    right:
      - SELECT sku FROM item WHERE (SELECT count(DISTINCT depot) FROM stock WHERE sku = item.sku) > 7
    wrong:
      - SELECT sku FROM stock GROUP BY sku HAVING count(*) IN (8, 9, 10, 11, 12)
  - question: What is the average number of parcels in a shipment?
    gold: SELECT avg(parcels) FROM shipment
    right:
      - SELECT 1.0 * count(*) / count(DISTINCT shipment_id) FROM parcel
      - SELECT avg(last) FROM (SELECT max(line_no) AS last FROM parcel GROUP BY shipment_id)
    wrong:
      - SELECT avg(DISTINCT parcels) FROM shipment
      - SELECT (min(parcels) + max(parcels)) / 2.0 FROM shipment
  - question: Give each month of 2024 and the number of shipments sent in it, in order.
    gold: >-
      SELECT strftime('%m', sent), count(*) FROM shipment WHERE strftime('%Y', sent) = '2024'
      GROUP BY 1 ORDER BY 1
    right:
      - >-
        SELECT substr(sent, 6, 2) AS month, count(id) FROM shipment
        WHERE sent BETWEEN '2024-01-01' AND '2024-12-31' GROUP BY month ORDER BY month
    wrong:
      - SELECT strftime('%m', sent), count(*) FROM shipment GROUP BY 1 ORDER BY 1
      - >-
        SELECT strftime('%m', sent), count(*) FROM shipment
        WHERE sent >= '2024-01-01' AND sent < '2024-12-31' GROUP BY 1 ORDER BY 1
  - question: Which items cost more than the average of their category?
    gold: >-
      SELECT sku FROM item i
      WHERE list_price > (SELECT avg(list_price) FROM item WHERE category_id = i.category_id)
    right:
      - >-
        SELECT sku FROM item JOIN (SELECT category_id, avg(list_price) AS mean FROM item GROUP BY 1)
        USING (category_id) WHERE list_price > mean
    wrong:
      - >-
        SELECT sku FROM item i
        WHERE list_price >= (SELECT avg(list_price) FROM item WHERE category_id = i.category_id)
  - question: Give each depot's city and the value at cost of what it has on hand, to two decimals.
    gold: >-
      SELECT city, round(coalesce(sum(on_hand * cost), 0), 2) FROM depot
      LEFT JOIN stock ON depot = code LEFT JOIN item USING (sku) GROUP BY code
    right:
      - >-
        SELECT city, (SELECT round(total((available + reserved) * cost), 2)
        FROM stock JOIN item USING (sku) WHERE depot = code) FROM depot
    wrong:
      - >-
        SELECT city, round(sum(on_hand * cost), 2) FROM depot JOIN stock ON depot = code
        JOIN item USING (sku) GROUP BY code
