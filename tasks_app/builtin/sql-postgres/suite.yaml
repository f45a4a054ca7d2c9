format: 1
name: sql-postgres
description: >-
  Fifteen questions about a theatre, on what is particular to PostgreSQL: arrays, JSON, enums,
  intervals, a second schema, DISTINCT ON, FILTER, LATERAL, ROLLUP and generate_series.
max_attempts: 3

databases:
  theatre: {file: theatre.sql, dialect: postgres}

tasks:
  - id: titles_with_night
    difficulty: easy
    database: theatre
    question: Which titles of shows contain 'night', in any letter case?
    gold_sql: SELECT title FROM shows WHERE title ILIKE '%night%'

  - id: shows_with_music
    difficulty: easy
    database: theatre
    question: Give the title of each show that has the tag 'music'.
    gold_sql: SELECT title FROM shows WHERE 'music' = ANY (tags)

  - id: long_shows
    difficulty: easy
    database: theatre
    question: Give the title and the running time of each show that runs for more than two hours.
    gold_sql: SELECT title, running_time FROM shows WHERE running_time > interval '2 hours'

  - id: higher_tiers
    difficulty: easy
    database: theatre
    question: >-
      Tiers rank in the order in which their type lists them. Give the name and the card of each
      patron whose tier is 'fellow' or higher.
    gold_sql: SELECT name, card FROM patrons WHERE tier >= 'fellow'

  - id: directors_for_children
    difficulty: medium
    database: theatre
    question: >-
      For each show whose details give an age under 12, give its title and its director's name.
    gold_sql: |
      SELECT title, details -> 'director' ->> 'name' AS director
      FROM shows WHERE (details ->> 'age')::int < 12

  - id: shows_by_tag
    difficulty: medium
    database: theatre
    question: For each tag that is in use, give the tag and the number of shows that have it.
    gold_sql: SELECT tag, count(*) AS shows FROM shows, unnest(tags) AS tag GROUP BY tag

  - id: recent_curtains
    difficulty: medium
    database: theatre
    question: >-
      Take the performances that started at most 30 days before now, and not later than now, and
      were not cancelled. Give the id of each and the time at which it ended.
    gold_sql: |
      SELECT p.id, p.starts_at + s.running_time AS ended_at
      FROM performances p JOIN shows s ON s.id = p.show_id
      WHERE NOT p.cancelled AND p.starts_at BETWEEN now() - interval '30 days' AND now()

  - id: monthly_takings
    difficulty: medium
    database: theatre
    question: >-
      Add up the prices of the tickets that were not refunded, by the month in which their
      performance starts. Give the first day of each such month and its total, earliest first.
    gold_sql: |
      SELECT date_trunc('month', p.starts_at)::date AS month, sum(t.price) AS total
      FROM box_office.tickets t JOIN performances p ON p.id = t.performance_id
      WHERE NOT t.refunded GROUP BY 1 ORDER BY 1

  - id: share_refunded
    difficulty: medium
    database: theatre
    question: >-
      For each tier whose patrons have tickets, give the tier and the percentage of those tickets
      that were refunded, rounded to one decimal.
    gold_sql: |
      SELECT p.tier, round(100.0 * count(*) FILTER (WHERE t.refunded) / count(*), 1) AS percent
      FROM patrons p JOIN box_office.tickets t ON t.patron_id = p.id GROUP BY p.tier

  - id: latest_performance
    difficulty: medium
    database: theatre
    question: >-
      For each show that has a performance, give its title, and the start and the number of seats of
      its latest one, cancelled or not.
    gold_sql: |
      SELECT DISTINCT ON (s.id) s.title, p.starts_at, p.seats
      FROM shows s JOIN performances p ON p.show_id = s.id ORDER BY s.id, p.starts_at DESC
    ordered: false

  - id: titles_by_genre
    difficulty: medium
    database: theatre
    question: >-
      For each genre, give the genre and an array of its shows' titles, in the order of the shows'
      ids.
    gold_sql: SELECT genre, array_agg(title ORDER BY id) AS titles FROM shows GROUP BY genre

  - id: median_price
    difficulty: hard
    database: theatre
    question: >-
      For each genre that has tickets, refunded or not, give the genre and the median price of its
      tickets. With an even number of them, it is the mean of the middle two.
    gold_sql: |
      SELECT s.genre, percentile_cont(0.5) WITHIN GROUP (ORDER BY t.price) AS median
      FROM shows s JOIN performances p ON p.show_id = s.id
      JOIN box_office.tickets t ON t.performance_id = p.id GROUP BY s.genre

  - id: seats_with_total
    difficulty: hard
    database: theatre
    question: >-
      Add up the seats of the performances that were not cancelled. Give each genre that has one
      with its total, and one more row with NULL for the genre and the total of all.
    gold_sql: |
      SELECT s.genre, sum(p.seats) AS seats
      FROM shows s JOIN performances p ON p.show_id = s.id
      WHERE NOT p.cancelled GROUP BY ROLLUP (s.genre)

  - id: first_week_of_december
    difficulty: hard
    database: theatre
    question: >-
      For each day from 1 to 7 December 2024, give the date and the number of performances that
      start on it, cancelled or not. Include the days that have none, and put the earliest first.
    gold_sql: |
      SELECT day::date, count(p.id) AS performances
      FROM generate_series(timestamp '2024-12-01', '2024-12-07', interval '1 day') AS day
      LEFT JOIN performances p ON p.starts_at::date = day::date GROUP BY day ORDER BY day

  - id: first_two_performances
    difficulty: expert
    database: theatre
    blind: true
    question: >-
      For each production of the genre 'drama', give its title beside the start of each of its two
      earliest stagings that were not cancelled, a row for each.
    gold_sql: |
      SELECT s.title, p.starts_at FROM shows s, LATERAL (
        SELECT starts_at FROM performances
        WHERE show_id = s.id AND NOT cancelled ORDER BY starts_at LIMIT 2
      ) p WHERE s.genre = 'drama'
