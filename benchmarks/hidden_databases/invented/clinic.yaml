# A model-written database and questions. `right` answers say the same in another way, some by
# relying on a rule that the rows keep. `wrong` ones have a small mistake.
script: |
  CREATE TABLE department(id INTEGER PRIMARY KEY, name TEXT NOT NULL UNIQUE, floor INT);
  CREATE TABLE doctor(
      id INTEGER PRIMARY KEY, name TEXT NOT NULL, department_id INT NOT NULL REFERENCES department,
      supervisor_id INT REFERENCES doctor, hired TEXT, fee REAL
  );
  CREATE TABLE patient(
      id INTEGER PRIMARY KEY, first_name TEXT, last_name TEXT, born TEXT, sex TEXT, email TEXT,
      city TEXT, region TEXT, insurer TEXT
  );
  CREATE TABLE visit(
      id INTEGER PRIMARY KEY, patient_id INT NOT NULL REFERENCES patient,
      doctor_id INT NOT NULL REFERENCES doctor, department_id INT REFERENCES department,
      booked_at TEXT, starts_at TEXT, ends_at TEXT, minutes INT, status TEXT, cancelled_at TEXT
  );
  CREATE TABLE bill(
      id INTEGER PRIMARY KEY, visit_id INT NOT NULL REFERENCES visit, net REAL, tax REAL,
      gross REAL, due TEXT, paid_on TEXT
  );
  CREATE TABLE drug(code TEXT PRIMARY KEY, name TEXT, is_controlled INT);
  CREATE TABLE prescription(
      visit_id INT REFERENCES visit, drug_code TEXT REFERENCES drug, daily_mg INT, days INT,
      PRIMARY KEY (visit_id, drug_code)
  );
  INSERT INTO department VALUES (1, 'Cardiology', 2), (2, 'Dermatology', 1), (3, 'Neurology', 3),
      (4, 'Paediatrics', 1), (5, 'Oncology', 3), (6, 'Radiology', 0);
  INSERT INTO doctor SELECT i, 'Dr ' || word, 1 + i % 6, iif(i > 6, 1 + (i - 1) % 6, NULL),
      date('2005-01-01', (a % 6000) || ' days'), 60 + b % 28 * 5 FROM n WHERE i <= 30;
  INSERT INTO patient SELECT i, (SELECT word FROM n m WHERE m.i = 1 + n.a % 60), word,
      date('1935-01-01', (b % 31000) || ' days'), iif(c % 2, 'F', 'M'),
      iif(d % 7, lower(word) || i || iif(d % 3, '@mail.example', '@post.example'), NULL),
      'Town ' || char(65 + a % 12), 'Shire ' || char(65 + a % 12 / 3),
      CASE d % 5 WHEN 0 THEN NULL WHEN 1 THEN 'Medica' WHEN 2 THEN 'Vita' ELSE 'Salus' END
      FROM n WHERE i <= 400;
  INSERT INTO visit SELECT i, 1 + a % 380, 1 + b % 30, 1 + (1 + b % 30) % 6, NULL,
      datetime('2023-01-02 08:00', (c % 720) || ' days', (d % 36 * 15) || ' minutes'), NULL,
      10 + a % 11 * 4, CASE WHEN d % 11 = 0 THEN 'cancelled' WHEN d % 13 = 0 THEN 'no-show'
      ELSE 'completed' END, NULL FROM n WHERE i <= 1500;
  UPDATE visit SET booked_at = datetime(starts_at, -(3 + id * 7 % 40) || ' days', '-67 minutes'),
      ends_at = datetime(starts_at, minutes || ' minutes'),
      cancelled_at = iif(status = 'cancelled', datetime(starts_at, -(2 + id % 60) || ' hours'), NULL);
  INSERT INTO bill(visit_id, net, due, paid_on) SELECT id, 40 + a % 3000 / 10.0,
      date(starts_at, '30 days'), iif(b % 6, date(starts_at, (1 + c % 55) || ' days'), NULL)
      FROM visit JOIN n ON i = id WHERE status = 'completed';
  UPDATE bill SET tax = round(net * 0.2, 2), gross = round(net + round(net * 0.2, 2), 2);
  INSERT INTO drug SELECT printf('RX-%03d', i), word || 'ol', i % 5 = 0 FROM n WHERE i <= 40;
  INSERT OR IGNORE INTO prescription SELECT id, printf('RX-%03d', 1 + b % 36), 5 + c % 40 * 5,
      3 + d % 26 FROM n JOIN visit ON id = 1 + a % 1500 WHERE status = 'completed' AND i <= 1400;
questions:
  - question: How many visits were cancelled?
    gold: SELECT count(*) FROM visit WHERE status = 'cancelled'
    right:
      - SELECT count(cancelled_at) FROM visit
      - SELECT count(DISTINCT id) FROM visit WHERE status LIKE 'cancelled'
    wrong:
      - SELECT count(DISTINCT starts_at) FROM visit WHERE status = 'cancelled'
      - SELECT count(*) FROM visit WHERE status = 'cancelled' AND starts_at < '2025-01-01'
  - question: Which visits lasted more than 45 minutes?
    gold: SELECT id FROM visit WHERE minutes > 45
    right:
      - SELECT id FROM visit WHERE unixepoch(ends_at) - unixepoch(starts_at) > 45 * 60
      - SELECT id FROM visit WHERE minutes >= 46
    wrong:
      - SELECT id FROM visit WHERE minutes >= 45
      - SELECT id FROM visit WHERE minutes BETWEEN 46 AND 60
      - SELECT id FROM visit WHERE unixepoch(ends_at) - unixepoch(starts_at) >= 45 * 60
  - question: Give each department's name and its number of completed visits.
    gold: >-
      SELECT d.name, count(*) FROM visit v JOIN department d ON d.id = v.department_id
      WHERE v.status = 'completed' GROUP BY d.id
    right:
      - >-
        SELECT d.name, count(*) FROM visit v JOIN doctor o ON o.id = v.doctor_id
        JOIN department d ON d.id = o.department_id WHERE v.status = 'completed' GROUP BY d.name
      - >-
        SELECT d.name, count(*) FROM bill b JOIN visit v ON v.id = b.visit_id
        JOIN department d ON d.id = v.department_id GROUP BY 1
    wrong:
      - >-
        SELECT d.name, count(*) FROM visit v JOIN department d ON d.id = v.department_id
        WHERE v.status = 'completed' GROUP BY d.id HAVING count(*) > 1
  - question: What is the gross total of the unpaid bills, to two decimals?
    gold: SELECT round(sum(gross), 2) FROM bill WHERE paid_on IS NULL
    right:
      - SELECT round(sum(net + tax), 2) FROM bill WHERE paid_on IS NULL
      - SELECT round(sum(CASE WHEN paid_on IS NULL THEN gross END), 2) FROM bill
    wrong:
      - SELECT round(sum(gross), 2) FROM bill WHERE paid_on IS NULL AND due < '2025-06-01'
      - SELECT round(sum(gross), 2) FROM bill WHERE paid_on IS NULL AND gross > 10
  - question: Which bills were paid after their due date?
    gold: SELECT id FROM bill WHERE paid_on > due
    right:
      - SELECT id FROM bill WHERE julianday(paid_on) - julianday(due) > 0
      - >-
        SELECT b.id FROM bill b JOIN visit v ON v.id = b.visit_id
        WHERE b.paid_on > date(v.starts_at, '+30 days')
    wrong:
      - SELECT id FROM bill WHERE julianday(paid_on) - julianday(due) BETWEEN 1 AND 30
  - question: Give the ids of the patients who have never booked a visit.
    gold: SELECT id FROM patient WHERE id NOT IN (SELECT patient_id FROM visit)
    right:
      - SELECT p.id FROM patient p LEFT JOIN visit v ON v.patient_id = p.id WHERE v.id IS NULL
      - SELECT id FROM patient EXCEPT SELECT patient_id FROM visit
    wrong:
      - SELECT id FROM patient WHERE id NOT IN (SELECT patient_id FROM visit WHERE minutes < 55)
  - question: How many visits started in March 2024?
    gold: SELECT count(*) FROM visit WHERE starts_at >= '2024-03-01' AND starts_at < '2024-04-01'
    right:
      - SELECT count(*) FROM visit WHERE strftime('%Y-%m', starts_at) = '2024-03'
      - SELECT count(*) FROM visit WHERE date(starts_at) BETWEEN '2024-03-01' AND '2024-03-31'
      - SELECT count(*) FROM visit WHERE starts_at LIKE '2024-03-%'
    wrong:
      - >-
        SELECT count(*) FROM visit
        WHERE starts_at BETWEEN '2024-03-01 08:00:00' AND '2024-03-31 17:00:00'
      - SELECT count(*) FROM visit WHERE strftime('%Y-%m', ends_at) = '2024-03'
  - question: Name each doctor who charges more than their supervisor.
    gold: SELECT d.name FROM doctor d JOIN doctor s ON s.id = d.supervisor_id WHERE d.fee > s.fee
    right:
      - SELECT name FROM doctor d WHERE fee > (SELECT fee FROM doctor WHERE id = d.supervisor_id)
    wrong:
      - SELECT d.name FROM doctor d JOIN doctor s ON s.id = d.supervisor_id WHERE d.fee >= s.fee
      - SELECT d.name FROM doctor d JOIN doctor s ON s.id = d.supervisor_id WHERE d.fee > s.fee + 1
  - question: How many different patients were prescribed a controlled drug?
    gold: >-
      SELECT count(DISTINCT v.patient_id) FROM visit v JOIN prescription p ON p.visit_id = v.id
      JOIN drug d ON d.code = p.drug_code WHERE d.is_controlled = 1
    right:
      - >-
        SELECT count(*) FROM patient WHERE id IN (SELECT patient_id FROM visit
        WHERE status = 'completed' AND id IN (SELECT visit_id FROM prescription
        WHERE drug_code IN (SELECT code FROM drug WHERE is_controlled)))
    wrong:
      - >-
        SELECT count(DISTINCT v.patient_id) FROM visit v JOIN prescription p ON p.visit_id = v.id
        WHERE CAST(substr(p.drug_code, 4) AS INT) % 5 = 0
  - question: Give each patient's id with the start of their latest visit, if they have one.
    gold: SELECT patient_id, max(starts_at) FROM visit GROUP BY patient_id
    right:
      - >-
        SELECT patient_id, starts_at FROM (SELECT *, row_number()
        OVER (PARTITION BY patient_id ORDER BY starts_at DESC) AS n FROM visit) WHERE n = 1
    wrong:
      - >-
        SELECT patient_id, starts_at FROM visit v
        WHERE starts_at = (SELECT max(starts_at) FROM visit WHERE patient_id = v.patient_id)
      - >-
        SELECT patient_id, starts_at FROM (SELECT *, row_number()
        OVER (PARTITION BY patient_id ORDER BY ends_at DESC) AS n FROM visit) WHERE n = 1
  - question: How many women born before 1950 live in Shire B?
    gold: >-
      SELECT count(*) FROM patient WHERE sex = 'F' AND born < '1950-01-01' AND region = 'Shire B'
    right:
      - >-
        SELECT sum(sex <> 'M' AND CAST(strftime('%Y', born) AS INT) <= 1949 AND region = 'Shire B')
        FROM patient
    wrong:
      - >-
        SELECT count(*) FROM patient WHERE sex = 'F' AND born <= '1950-01-01' AND region = 'Shire B'
      - >-
        SELECT count(*) FROM patient
        WHERE sex = 'F' AND born < '1950-01-01' AND region LIKE 'Shire B%'
  - question: Give the ids of the patients whom Medica does not insure, with the uninsured.
    gold: SELECT id FROM patient WHERE insurer IS NOT 'Medica'
    right:
      - SELECT id FROM patient WHERE coalesce(insurer, '') <> 'Medica'
    wrong:
      - SELECT id FROM patient WHERE insurer IN ('Vita', 'Salus') OR insurer IS NULL
  - question: Which prescriptions come to over 5,000 mg in all? Give the visit and the drug's code.
    gold: SELECT visit_id, drug_code FROM prescription WHERE daily_mg * days > 5000
    right:
      - SELECT visit_id, drug_code FROM prescription WHERE daily_mg > 5000.0 / days
    wrong:
      - SELECT visit_id, drug_code FROM prescription WHERE daily_mg * days > 5005
      - SELECT visit_id, drug_code FROM prescription WHERE daily_mg * days > 5000 AND days > 20
  - question: What percentage of visits were no-shows?
    gold: SELECT 100.0 * sum(status = 'no-show') / count(*) FROM visit
    right:
      - SELECT avg(status = 'no-show') * 100 FROM visit
      - >-
        SELECT (SELECT count(*) FROM visit WHERE status = 'no-show') * 100.0
        / (SELECT count(*) FROM visit)
    wrong:
      - SELECT sum(status = 'no-show') / 15.0 FROM visit
