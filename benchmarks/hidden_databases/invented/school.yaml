# A model-written database and questions, in the form of clinic.yaml.
script: |
  CREATE TABLE "Student" ("Student ID" TEXT PRIMARY KEY, "Full Name" TEXT, first TEXT, last TEXT,
      cohort INT, gpa REAL, credits_earned INT, advisor INT REFERENCES teacher, status TEXT CHECK
      (status IN ('active', 'leave', 'graduated')), graduated_on DATE) WITHOUT ROWID;
  CREATE TABLE teacher(id INTEGER PRIMARY KEY, name TEXT, dept TEXT, salary NUMERIC, bonus NUMERIC,
      pay NUMERIC GENERATED ALWAYS AS (salary + coalesce(bonus, 0)));
  CREATE TABLE course(code TEXT PRIMARY KEY, dept TEXT, level INT, title TEXT, credits INT);
  CREATE TABLE prereq(course TEXT REFERENCES course, needs TEXT REFERENCES course, PRIMARY
      KEY(course, needs));
  CREATE TABLE section(id INTEGER PRIMARY KEY, course TEXT REFERENCES course, term TEXT, teacher_id
      INT REFERENCES teacher, capacity INT, enrolled INT, starts TIME, ends TIME);
  CREATE TABLE enrolment(student TEXT REFERENCES "Student", section_id INT REFERENCES section, score
      REAL, letter TEXT, passed BOOLEAN, PRIMARY KEY(student, section_id));
  CREATE TABLE account(id INTEGER PRIMARY KEY, student TEXT UNIQUE REFERENCES "Student", balance
      REAL);
  CREATE TABLE entry(id INTEGER PRIMARY KEY, account_id INT REFERENCES account, posted DATETIME,
      kind TEXT, amount REAL, balance_after REAL);
  INSERT INTO teacher(id, name, dept, salary, bonus) SELECT i, word, substr('MATBIOHISART', 1 + i %
      4 * 3, 3), 40000 + a % 500 * 100, iif(b % 3, NULL, c % 40 * 100) FROM n WHERE i <= 24;
  INSERT INTO course SELECT substr('MATBIOHISART', 1 + i % 4 * 3, 3) || '-' || (100 + i * 7),
      substr('MATBIOHISART', 1 + i % 4 * 3, 3), (100 + i * 7) / 100, word, 2 + a % 4 FROM n WHERE i
      <= 48;
  INSERT INTO prereq SELECT x.code, y.code FROM course x, course y WHERE x.dept = y.dept AND
      x.rowid-y.rowid IN (8, 12) ;
  INSERT INTO section SELECT i, code, (2022 + a % 3) || iif(b % 2, '-Fall', '-Spring'), (SELECT id
      FROM teacher t WHERE t.dept = course.dept ORDER BY (t.id * t.id * i) % 17 LIMIT 1), 15 + c % 4
      * 5, 0, printf('%02d:%02d', 8 + d % 9, d % 2 * 30), printf('%02d:%02d', 9 + d % 9 + a % 2, d %
      2 * 30) FROM n JOIN course ON course.rowid = 1 + i % 44 WHERE i <= 130;
  INSERT INTO "Student" SELECT printf('S%d%04d', 2019 + a % 5, i), NULL, (SELECT word FROM n m WHERE
      m.i = 1 + n.b % 70), word, 2019 + a % 5, 0, 0, iif(c % 9, 1 + c % 24, NULL), CASE WHEN a % 5 =
      0 AND d % 4 THEN 'graduated' WHEN d % 17 = 0 THEN 'leave' ELSE 'active' END, NULL FROM n WHERE
      i <= 300;
  UPDATE "Student" SET "Full Name" = first || ' ' || last, graduated_on = iif(status = 'graduated',
      date('2023-06-01', (length(first) * unicode(last) % 300) || ' days'), NULL);
  INSERT OR IGNORE INTO enrolment SELECT s."Student ID", 1 + b % 125, iif(c % 15, 35 + c % 651 /
      10.0, NULL), NULL, NULL FROM n JOIN (SELECT "Student ID", row_number() OVER () r FROM
      "Student") s ON s.r = 1 + a % 290;
  UPDATE enrolment SET letter = CASE WHEN score >= 90 THEN 'A' WHEN score >= 80 THEN 'B' WHEN score
      >= 70 THEN 'C' WHEN score >= 60 THEN 'D' WHEN score < 60 THEN 'F' END, passed = score >= 60;
  UPDATE section SET enrolled = (SELECT count(*) FROM enrolment WHERE section_id = id);
  UPDATE "Student" SET gpa = (SELECT round(avg(score) / 25, 2) FROM enrolment WHERE student =
      "Student ID"), credits_earned = (SELECT total(credits) FROM enrolment e JOIN section s ON s.id
      = section_id JOIN course c ON c.code = s.course WHERE student = "Student ID" AND passed);
  INSERT INTO account(student) SELECT "Student ID" FROM "Student";
  INSERT INTO entry SELECT i, 1 + a % 300, datetime('2023-01-01', (i * 33000 + b % 30000) ||
      ' seconds'), iif(c % 3, 'charge', 'payment'), iif(c % 3, 1, -1) * (10 + d % 900), 0 FROM n;
  UPDATE entry SET balance_after = (SELECT sum(amount) FROM entry e WHERE e.account_id =
      entry.account_id AND e.id <= entry.id);
  UPDATE account SET balance = (SELECT total(amount) FROM entry WHERE account_id = account.id);
questions:
  - question: How many enrolments have a passing score of 60 or more?
    gold: SELECT count(*) FROM enrolment WHERE score >= 60
    right:
      - SELECT sum(passed) FROM enrolment
      - SELECT count(*) FROM enrolment WHERE letter <> 'F'
      - SELECT count(*) FROM enrolment WHERE letter IN ('A', 'B', 'C', 'D')
    wrong:
      - SELECT count(*) FROM enrolment WHERE score > 59.9 AND score <= 100 AND section_id < 200
      - >-
        SELECT count(*) FROM enrolment WHERE score BETWEEN 60 AND 100 AND student LIKE 'S20%' AND
        length(student) = 9 AND score <> 77.7
  - question: Give the full names of the graduates.
    gold: SELECT "Full Name" FROM Student WHERE status = 'graduated'
    right:
      - SELECT first || ' ' || last FROM Student WHERE graduated_on IS NOT NULL
    wrong:
      - SELECT "Full Name" FROM Student WHERE status = 'graduated' AND graduated_on < '2025'
      - SELECT "Full Name" FROM Student WHERE status = 'graduated' AND gpa < 4
  - question: How many students are in the 2021 cohort?
    gold: SELECT count(*) FROM Student WHERE cohort = 2021
    right:
      - SELECT count(*) FROM Student WHERE "Student ID" LIKE 'S2021%'
    wrong:
      - >-
        SELECT count(DISTINCT last) FROM Student WHERE cohort = 2021 AND status <> 'graduated' AND
        credits_earned < 60
  - question: Which sections are full or over capacity?
    gold: SELECT id FROM section WHERE enrolled >= capacity
    right:
      - >-
        SELECT id FROM section s WHERE (SELECT count(*) FROM enrolment WHERE section_id = s.id) >=
        capacity
    wrong:
      - SELECT id FROM section WHERE enrolled >= capacity AND capacity <= 20
      - SELECT id FROM section WHERE enrolled - capacity BETWEEN 0 AND 9
  - question: Which accounts owe more than 3,000?
    gold: SELECT id FROM account WHERE balance > 3000
    right:
      - SELECT account_id FROM entry GROUP BY 1 HAVING sum(amount) > 3000
      - >-
        SELECT account_id FROM entry e WHERE id = (SELECT max(id) FROM entry WHERE account_id =
        e.account_id) AND balance_after > 3000
    wrong:
      - SELECT id FROM account WHERE balance >= 3000
      - SELECT id FROM account WHERE abs(balance) > 3000
  - question: What is the total of the payments, as a positive number?
    gold: SELECT -sum(amount) FROM entry WHERE kind = 'payment'
    right:
      - SELECT sum(abs(amount)) FROM entry WHERE amount < 0
      - SELECT sum(-amount) FROM entry WHERE kind <> 'charge'
    wrong:
      - SELECT -sum(amount) FROM entry WHERE kind = 'payment' AND amount > -1000
  - question: Give each department and its teachers' average pay.
    gold: SELECT dept, avg(pay) FROM teacher GROUP BY dept
    right:
      - SELECT dept, avg(salary + ifnull(bonus, 0)) FROM teacher GROUP BY 1
    wrong:
      - SELECT dept, sum(pay) / 6.0 FROM teacher GROUP BY dept
  - question: Give each department that has sections, and their number.
    gold: SELECT c.dept, count(*) FROM section s JOIN course c ON c.code = s.course GROUP BY 1
    right:
      - SELECT substr(course, 1, 3), count(*) FROM section GROUP BY 1
      - SELECT t.dept, count(*) FROM section s JOIN teacher t ON t.id = s.teacher_id GROUP BY 1
    wrong:
      - SELECT c.dept, count(s.id) FROM course c LEFT JOIN section s ON c.code = s.course GROUP BY 1
  - question: Which courses have no prerequisite?
    gold: SELECT code FROM course WHERE code NOT IN (SELECT course FROM prereq)
    right:
      - SELECT code FROM course c WHERE NOT EXISTS (SELECT 1 FROM prereq WHERE course = c.code)
    wrong:
      - SELECT code FROM course WHERE substr(code, 5) <= '156'
  - question: Which sections start at noon or later?
    gold: SELECT id FROM section WHERE starts >= '12:00'
    right:
      - SELECT id FROM section WHERE CAST(substr(starts, 1, 2) AS INT) >= 12
      - SELECT id FROM section WHERE time(starts) >= time('12:00')
    wrong:
      - SELECT id FROM section WHERE starts > '11:30'
      - SELECT id FROM section WHERE starts BETWEEN '12:00' AND '17:00'
  - question: How many sections ran in the fall term of 2023?
    gold: SELECT count(*) FROM section WHERE term = '2023-Fall'
    right:
      - SELECT count(*) FROM section WHERE term LIKE '2023%' AND term LIKE '%Fall'
    wrong:
      - SELECT count(*) FROM section WHERE term = '2023-Fall' AND enrolled > 2
  - question: Which students passed every enrolment that was graded?
    gold: >-
      SELECT student FROM enrolment WHERE score IS NOT NULL GROUP BY student HAVING min(score) >= 60
    right:
      - SELECT student FROM enrolment GROUP BY 1 HAVING min(passed) = 1
      - >-
        SELECT student FROM enrolment WHERE passed EXCEPT SELECT student FROM enrolment WHERE letter
        = 'F'
    wrong:
      - >-
        SELECT student FROM enrolment GROUP BY 1 HAVING round(min(score), 1) > 59.9 AND count(*) <
        15
  - question: Give the last name of each student on leave, and their advisor's name if any.
    gold: >-
      SELECT s.last, t.name FROM Student s LEFT JOIN teacher t ON t.id = s.advisor WHERE status =
      'leave'
    right:
      - >-
        SELECT last, (SELECT name FROM teacher WHERE id = advisor) FROM Student WHERE status NOT IN
        ('active', 'graduated')
    wrong:
      - >-
        SELECT DISTINCT s.last, t.name FROM Student s LEFT JOIN teacher t ON t.id = s.advisor WHERE
        status = 'leave' AND cohort > 2018
  - question: What is the second highest salary?
    gold: SELECT max(salary) FROM teacher WHERE salary < (SELECT max(salary) FROM teacher)
    right:
      - SELECT DISTINCT salary FROM teacher ORDER BY 1 DESC LIMIT 1 OFFSET 1
    wrong:
      - SELECT salary FROM teacher ORDER BY 1 DESC LIMIT 1 OFFSET 1
  - question: Give each account and the amount of its earliest entry.
    gold: >-
      SELECT account_id, amount FROM entry e WHERE posted = (SELECT min(posted) FROM entry WHERE
      account_id = e.account_id)
    right:
      - >-
        SELECT account_id, amount FROM (SELECT *, rank() OVER (PARTITION BY account_id ORDER BY
        posted) r FROM entry) WHERE r = 1
      - >-
        SELECT account_id, amount FROM entry WHERE id IN (SELECT min(id) FROM entry GROUP BY
        account_id)
    wrong:
      - >-
        SELECT account_id, amount FROM (SELECT *, rank() OVER (PARTITION BY account_id ORDER BY
        substr(posted, 1, 13)) r FROM entry) WHERE r = 1
  - question: Give the titles of the courses at level 3.
    gold: SELECT title FROM course WHERE level = 3
    right:
      - SELECT title FROM course WHERE code LIKE '%-3__'
    wrong:
      - SELECT title FROM course WHERE level = 3 AND credits < 6
