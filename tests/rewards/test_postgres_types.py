"""Enums, arrays, JSON, intervals, UUIDs and zones, under quoted names in several schemas."""

import pytest

from referee import Referee
from tests.postgres import needs_postgres

pytestmark = [needs_postgres, pytest.mark.slow, pytest.mark.parametrize("exact", [False, True])]

SCRIPT = """
CREATE SCHEMA "Care"; CREATE SCHEMA billing;
CREATE TYPE "Care"."Urgency" AS ENUM ('Low', 'Medium', 'High', 'Critical');
CREATE TABLE "Care"."Patient" (
    "ID" uuid PRIMARY KEY, "Full Name" text NOT NULL, "Allergies" text[] NOT NULL, "Card" jsonb
);
CREATE TABLE "Care"."Visit" (
    "No" int PRIMARY KEY, "ID" uuid NOT NULL REFERENCES "Care"."Patient", "At" timestamptz NOT NULL,
    "Length" interval NOT NULL, "Urgency" "Care"."Urgency" NOT NULL
);
CREATE TABLE billing."Visit" ("No" int PRIMARY KEY REFERENCES "Care"."Visit", "Fee" numeric(6, 2));
INSERT INTO "Care"."Patient"
SELECT md5(n::text)::uuid, name,
    ('{nuts,latex,pollen,iodine,"egg white"}'::text[])[1 + n % 4 : 2 + n % 4],
    jsonb_build_object('insured', n % 3 > 0, 'weight', 50 + 4 * n, 'age', 20 + 5 * n)
        || jsonb_build_object('pressure', ARRAY[110 + 3 * n, 60 + 4 * n])
FROM unnest('{Ada Reid,Bo Lind,Cy Marsh,Dee Shaw,Eli Ross,Fay Kerr,Gus Bell}'::text[])
    WITH ORDINALITY AS p (name, n);
INSERT INTO "Care"."Visit"
SELECT n, md5((1 + n * n % 11 % 6)::text)::uuid,
    timestamptz '2024-09-01 08:00+02' + n * '97:10'::interval,
    interval '7 minutes' * (1 + n * 5 % 13),
    (enum_range(NULL::"Care"."Urgency"))[1 + n * 7 % 11 % 4]
FROM generate_series(1, 28) n;
INSERT INTO billing."Visit" SELECT n, 19.5 + n * 37 % 200 FROM generate_series(1, 22) n;
"""
NAMES = 'SELECT "Full Name" FROM "Care"."Patient" WHERE'
VISITS = 'SELECT "No" FROM "Care"."Visit" WHERE'
LATEX = """'latex' = ANY ("Allergies")"""
# For each question: its gold, right answers, and wrong ones that fit the visible rows.
CASES = {
    "Which patients are allergic to latex?": (
        f"{NAMES} {LATEX}",
        [f"""{NAMES} "Allergies" && '{{latex}}'""", f"{NAMES} {LATEX} AND true"],
        [
            f"""{NAMES} {LATEX} AND NOT 'shellfish' = ANY ("Allergies")""",
            f"""{NAMES} {LATEX} AND NOT "Allergies" @> '{{soy}}'""",
            f"""{NAMES} {LATEX} AND cardinality("Allergies") < 3""",
        ],
    ),
    "Which visits lasted more than 45 minutes?": (
        f"""{VISITS} "Length" > interval '45 minutes'""",
        [f"""{VISITS} extract(epoch FROM "Length") > 2700""", f"""{VISITS} "Length" > '0:45'"""],
        [
            f"""{VISITS} "Length" >= interval '45 minutes'""",
            f"""{VISITS} "Length" > interval '45 minutes' AND "Length" < '3 days'""",
        ],
    ),
    "Which visits had an urgency of High or above?": (
        f"""{VISITS} "Urgency" >= 'High'""",
        [f"""{VISITS} "Urgency"::text = ANY ('{{High,Critical}}')"""],
        [
            f"""{VISITS} "Urgency" >= 'High' AND "Length" < '3 hours'""",
            f"""{VISITS} "Urgency" >= 'High' AND "At" < '2025-06-01 00:00+02'""",
            f"""{VISITS} "Urgency" >= 'High' AND "ID" <> '00000000-0000-4000-8000-000000000000'""",
        ],
    ),
    "Which patients are insured?": (
        f"""{NAMES} ("Card" ->> 'insured')::boolean""",
        [f"""{NAMES} "Card" @> '{{"insured": true}}'"""],
        [f"""{NAMES} ("Card" ->> 'weight')::int NOT IN (62, 74)"""],
    ),
    "Which patients have an age of more than 41?": (
        f"""{NAMES} ("Card" ->> 'age')::int > 41""",
        [f"""{NAMES} ("Card" ->> 'age')::int >= 42"""],
        [f"""{NAMES} ("Card" ->> 'age')::int >= 41"""],
    ),
    "Which patients' last pressure figure is more than 73?": (
        f"""{NAMES} ("Card" -> 'pressure' ->> -1)::int > 73""",
        [f"""{NAMES} ("Card" -> 'pressure' ->> 1)::int >= 74"""],
        [],
    ),
    "Which visits have no bill?": (
        f'{VISITS} "No" NOT IN (SELECT "No" FROM billing."Visit")',
        ['SELECT "No" FROM "Care"."Visit" EXCEPT SELECT "No" FROM billing."Visit"'],
        [f'{VISITS} "No" > 22'],
    ),
}


@pytest.fixture(scope="module")
def task(tmp_path_factory):
    (script := tmp_path_factory.mktemp("dumps") / "clinic.sql").write_text(SCRIPT)
    with Referee() as referee:
        yield lambda gold, **options: referee.task(script, gold, dialect="postgres", **options)


@pytest.mark.parametrize("question", CASES)
def test_right_answers_pass_and_those_that_only_fit_fail(task, question, exact):
    gold, right, near = CASES[question]
    found = task(gold, question=question, exact_gold=exact)
    assert [sql for sql in right if not found.grade(sql).correct] == []
    assert [sql for sql in near if not getattr(found.difference(sql), "index", 0)] == []
