"""What a user would do without us: an ordinary server, loaded by psql, and a psycopg script.

python -m benchmarks.postgres.plain SERVER ROWS.json           the script, timed in a new process
python -m benchmarks.postgres.plain DUMPS ROWS.json CACHE      `Reward`, likewise
"""

import json
import re
import subprocess
import sys
from pathlib import Path
from typing import Any

import psycopg

_CLOCK = {
    r"\bcurrent_date\b": "DATE '2025-01-01'",
    r"\bcurrent_timestamp\b|\bnow\(\)": "TIMESTAMPTZ '2025-01-01'",
}


def at_our_clock(sql: str) -> str:
    for keyword, moment in _CLOCK.items():
        sql = re.sub(keyword, f"({moment})", sql, flags=re.IGNORECASE)
    return sql


def load(server: str, dump: Path) -> None:
    with psycopg.connect(server, autocommit=True) as connection:
        connection.execute(f"CREATE DATABASE {dump.stem}".encode())
    script = f"{at_our_clock(dump.read_text())};\nANALYZE;"
    psql = ["psql", "--quiet", "--no-psqlrc", "--set=ON_ERROR_STOP=1", url_of(server, dump.stem)]
    subprocess.run(psql, input=script, text=True, check=True, stdout=subprocess.DEVNULL)


def url_of(server: str, database: str) -> str:
    return f"{server.rpartition('/')[0]}/{database}"


def passes(server: str, row: dict[str, Any]) -> bool:
    """BIRD's rule, with a new connection for each answer."""
    with psycopg.connect(url_of(server, row["database"])) as connection:
        try:
            answer = set(connection.execute(row["completion"]))
            return any(answer == set(connection.execute(gold)) for gold in row["gold"])
        except (psycopg.Error, TypeError):
            return False
        finally:
            connection.rollback()


def main() -> None:
    place, file, *cache = sys.argv[1:]
    rows = json.loads(Path(file).read_bytes())
    if cache:
        from sqlarena.rewards import Reward

        with Reward(place, dialect="postgres", cache=cache[0]) as reward:
            print(sum(bool(result.correct) for result in reward.score_many(rows)))
    else:
        print(sum(passes(place, row) for row in rows))


if __name__ == "__main__":
    main()
