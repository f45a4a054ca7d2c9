# A model-written database and questions, in the form of clinic.yaml. No foreign key is declared.
script: |
  CREATE TABLE plans(plan_id INTEGER PRIMARY KEY, title TEXT, seat_cents INT, tier INT);
  CREATE TABLE accounts(
      account_id INTEGER PRIMARY KEY, company TEXT, country_code TEXT, country TEXT,
      created_at INT, deleted_at INT, user_count INT, settings TEXT
  );
  CREATE TABLE users(
      user_id INTEGER PRIMARY KEY, account_id INT, email TEXT, domain TEXT, role TEXT,
      last_login TEXT
  );
  CREATE TABLE subscriptions(
      subscription_id INTEGER PRIMARY KEY, account_id INT, plan_id INT, seats INT, mrr_cents INT,
      started_on TEXT, ended_on TEXT, is_active INT
  );
  CREATE TABLE tickets(
      ticket_id INTEGER PRIMARY KEY, user_id INT, account_id INT, priority TEXT, opened_at TEXT,
      closed_at TEXT, state TEXT, rating INT, subject TEXT
  );
  CREATE TABLE daily_usage(account_id INT, day TEXT, calls INT, errors INT);
  INSERT INTO plans VALUES (1, 'Starter', 900, 1), (2, 'Team', 1900, 2), (3, 'Business', 3900, 3),
      (4, 'Enterprise', 7900, 4);
  INSERT INTO accounts SELECT i, word || iif(a % 2, ' Ltd', ' Inc'), substr('DEFRUSJPBR', 1 + b % 5 * 2, 2),
      CASE b % 5 WHEN 0 THEN 'Germany' WHEN 1 THEN 'France' WHEN 2 THEN 'United States'
      WHEN 3 THEN 'Japan' ELSE 'Brazil' END, 1609459200 + c * 53 % 50000000,
      iif(d % 9, NULL, 1700000000 + a), 0,
      json_object('sso', json(iif(a % 3, 'false', 'true')), 'retention_days', 30 + b % 9 * 35)
      FROM n WHERE i <= 250;
  INSERT INTO users SELECT i, iif(i <= 250, i, 1 + a % 250), lower(word) || i, NULL,
      CASE WHEN i <= 250 THEN 'owner' WHEN b % 4 THEN 'member' ELSE 'admin' END,
      iif(c % 8, strftime('%Y-%m-%dT%H:%M:%SZ', '2024-01-01', (d * 31 % 31000000) || ' seconds'), NULL)
      FROM n WHERE i <= 1100;
  UPDATE users SET domain = (SELECT lower(word) || '.example' FROM n WHERE i = account_id);
  UPDATE users SET email = email || '@' || domain;
  UPDATE accounts SET user_count = (SELECT count(*) FROM users WHERE account_id = accounts.account_id);
  INSERT INTO subscriptions SELECT i, 1 + (i - 1) % 230, 1 + a % 4, 1 + b % 60, 0,
      date(iif(i <= 230, '2024-01-01', '2022-09-01'), (c % 200) || ' days'),
      iif(i <= 230 AND d % 5, NULL, date(iif(i <= 230, '2024-08-01', '2023-06-01'), (d % 140) || ' days')), 0
      FROM n WHERE i <= 380;
  UPDATE subscriptions SET is_active = ended_on IS NULL,
      mrr_cents = seats * (SELECT seat_cents FROM plans WHERE plan_id = subscriptions.plan_id);
  INSERT INTO tickets SELECT i, user_id, account_id, 'P' || (1 + b % 4),
      datetime('2024-01-01', (c * 29 % 30000000) || ' seconds'), NULL,
      CASE d % 6 WHEN 0 THEN 'open' WHEN 1 THEN 'waiting' ELSE 'closed' END, NULL,
      CASE c % 4 WHEN 0 THEN 'Cannot export ' WHEN 1 THEN 'Refund for ' WHEN 2 THEN 'Slow page in '
      ELSE 'Question about ' END || word FROM n JOIN users ON user_id = 1 + a % 1100 WHERE i <= 900;
  UPDATE tickets SET closed_at = datetime(opened_at, (600 + ticket_id * 7919 % 400000) || ' seconds'),
      rating = iif(ticket_id % 3, 1 + ticket_id * 7 % 5, NULL) WHERE state = 'closed';
  INSERT INTO daily_usage SELECT 1 + i % 50, date('2024-11-01', (i / 50) || ' days'), 200 + a % 9000,
      b % (20 + a % 9000 / 20) FROM n WHERE i < 1500;
questions:
  - question: What is the monthly revenue of the active subscriptions, in dollars?
    gold: SELECT sum(mrr_cents) / 100.0 FROM subscriptions WHERE is_active = 1
    right:
      - SELECT sum(mrr_cents) / 100.0 FROM subscriptions WHERE ended_on IS NULL
      - >-
        SELECT sum(s.seats * p.seat_cents) / 100.0 FROM subscriptions s JOIN plans p USING (plan_id)
        WHERE s.is_active
    wrong:
      - SELECT sum(mrr_cents) / 100 FROM subscriptions WHERE is_active = 1
      - SELECT sum(mrr_cents) / 100.0 FROM subscriptions WHERE is_active AND started_on >= '2024'
  - question: Which companies have at least eight users?
    gold: SELECT company FROM accounts WHERE user_count >= 8
    right:
      - >-
        SELECT company FROM accounts JOIN users USING (account_id) GROUP BY account_id
        HAVING count(*) > 7
    wrong:
      - SELECT company FROM accounts WHERE user_count BETWEEN 8 AND 20
  - question: Give each account's id and its owner's email.
    gold: SELECT account_id, email FROM users WHERE role = 'owner'
    right:
      - >-
        SELECT a.account_id, (SELECT email FROM users u WHERE u.account_id = a.account_id
        AND role = 'owner') FROM accounts a
    wrong:
      - SELECT account_id, email FROM users WHERE user_id = account_id
      - SELECT account_id, email FROM users GROUP BY account_id HAVING user_id = min(user_id)
  - question: How many German accounts have not been deleted?
    gold: SELECT count(*) FROM accounts WHERE country = 'Germany' AND deleted_at IS NULL
    right:
      - SELECT count(*) - count(deleted_at) FROM accounts WHERE country_code = 'DE'
    wrong:
      - SELECT count(*) FROM accounts WHERE country LIKE 'G%' AND deleted_at IS NULL
  - question: Which accounts were created in 2022?
    gold: SELECT account_id FROM accounts WHERE strftime('%Y', created_at, 'unixepoch') = '2022'
    right:
      - SELECT account_id FROM accounts WHERE created_at >= 1640995200 AND created_at < 1672531200
    wrong:
      - SELECT account_id FROM accounts WHERE created_at >= 1640995200
      - SELECT account_id FROM accounts WHERE created_at > 1640995200 AND created_at < 1672531200
  - question: Which accounts use single sign-on and keep data for more than 180 days?
    gold: >-
      SELECT account_id FROM accounts
      WHERE settings ->> 'sso' AND settings ->> 'retention_days' > 180
    right:
      - >-
        SELECT account_id FROM accounts WHERE json_extract(settings, '$.sso') = 1
        AND json_extract(settings, '$.retention_days') > 180
    wrong:
      - >-
        SELECT account_id FROM accounts
        WHERE settings ->> 'sso' AND settings ->> 'retention_days' >= 180
      - >-
        SELECT account_id FROM accounts
        WHERE settings ->> 'sso' AND settings ->> 'retention_days' > 200
  - question: Give each priority and the average rating of its tickets.
    gold: SELECT priority, avg(rating) FROM tickets GROUP BY priority
    right:
      - SELECT priority, 1.0 * sum(rating) / count(rating) FROM tickets GROUP BY 1
    wrong:
      - SELECT priority, avg(rating) FROM tickets WHERE state = 'closed' GROUP BY priority
  - question: How many tickets are not closed yet?
    gold: SELECT count(*) FROM tickets WHERE state <> 'closed'
    right:
      - SELECT count(*) FROM tickets WHERE closed_at IS NULL
    wrong:
      - SELECT count(DISTINCT opened_at) FROM tickets WHERE state <> 'closed'
  - question: Which tickets took more than 48 hours to close?
    gold: SELECT ticket_id FROM tickets WHERE unixepoch(closed_at) - unixepoch(opened_at) > 48 * 3600
    right:
      - SELECT ticket_id FROM tickets WHERE closed_at > datetime(opened_at, '+2 days')
      - >-
        SELECT ticket_id FROM tickets
        WHERE state = 'closed' AND opened_at < datetime(closed_at, '-48 hours')
    wrong:
      - SELECT ticket_id FROM tickets WHERE closed_at >= datetime(opened_at, '+2 days')
      - SELECT ticket_id FROM tickets WHERE (unixepoch(closed_at) - unixepoch(opened_at)) / 60 > 2880
  - question: Give each country and the number of tickets that its accounts have opened.
    gold: SELECT country, count(*) FROM tickets JOIN accounts USING (account_id) GROUP BY country
    right:
      - >-
        SELECT a.country, count(*) FROM tickets t JOIN users u ON u.user_id = t.user_id
        JOIN accounts a ON a.account_id = u.account_id GROUP BY a.country_code
    wrong:
      - >-
        SELECT country, count(ticket_id) FROM accounts LEFT JOIN tickets USING (account_id)
        GROUP BY country
  - question: How many accounts have an active Enterprise subscription?
    gold: >-
      SELECT count(DISTINCT account_id) FROM subscriptions JOIN plans USING (plan_id)
      WHERE title = 'Enterprise' AND is_active = 1
    right:
      - SELECT count(DISTINCT account_id) FROM subscriptions WHERE plan_id = 4 AND is_active
      - >-
        SELECT count(*) FROM subscriptions JOIN plans USING (plan_id)
        WHERE title = 'Enterprise' AND ended_on IS NULL
    wrong:
      - >-
        SELECT count(DISTINCT account_id) FROM subscriptions JOIN plans USING (plan_id)
        WHERE tier >= 4 AND is_active = 1
  - question: On which days did all accounts together have an error rate above 2.8%?
    gold: SELECT day FROM daily_usage GROUP BY day HAVING 1.0 * sum(errors) / sum(calls) > 0.028
    right:
      - SELECT day FROM daily_usage GROUP BY 1 HAVING sum(errors) * 1000 > 28 * sum(calls)
    wrong:
      - SELECT day FROM daily_usage GROUP BY day HAVING round(1.0 * sum(errors) / sum(calls), 4) > 0.028
  - question: Give each account and day with the change in calls since its row before.
    gold: >-
      SELECT account_id, day, calls - lag(calls) OVER (PARTITION BY account_id ORDER BY day)
      FROM daily_usage
    right:
      - >-
        SELECT account_id, day, calls - (SELECT calls FROM daily_usage b WHERE b.account_id =
        a.account_id AND b.day < a.day ORDER BY b.day DESC LIMIT 1) FROM daily_usage a
    wrong:
      - >-
        SELECT account_id, day, calls - lag(calls) OVER (PARTITION BY account_id ORDER BY
        substr(day, 9)) FROM daily_usage
  - question: How many users does each email domain have?
    gold: SELECT domain, count(*) FROM users GROUP BY domain
    right:
      - SELECT substr(email, instr(email, '@') + 1), count(*) FROM users GROUP BY 1
      - SELECT domain, count(DISTINCT email) FROM users GROUP BY 1
    wrong:
      - SELECT domain, count(*) FROM users GROUP BY domain LIMIT 300
  - question: Which tickets mention a refund in their subject?
    gold: SELECT ticket_id FROM tickets WHERE subject LIKE '%refund%'
    right:
      - SELECT ticket_id FROM tickets WHERE instr(lower(subject), 'refund') > 0
    wrong:
      - SELECT ticket_id FROM tickets WHERE subject LIKE 'refund%'
      - SELECT ticket_id FROM tickets WHERE subject GLOB '*Refund*'
