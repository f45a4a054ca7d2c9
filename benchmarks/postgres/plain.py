"""What a user would do without us: an ordinary server, loaded by psql, and a psycopg script.

python -m benchmarks.postgres.plain SERVER ROWS.json           the script, timed in a new process
python -m benchmarks.postgres.plain DUMPS ROWS.json CACHE      `Reward`, likewise
"""

import json
import re
import subprocess
import sys
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

_CLOCK = {
    r"\bcurrent_date\b": "DATE '2025-01-01'",
    r"\bcurrent_timestamp\b|\bnow\(\)": "TIMESTAMPTZ '2025-01-01'",
}


def at_our_clock(sql: str) -> str:
    for keyword, moment in _CLOCK.items():
        sql = re.sub(keyword, f"({moment})", sql, flags=re.IGNORECASE)
    return sql


def load(server: str, dump: Path) -> None:
    import psycopg

    with psycopg.connect(server, autocommit=True) as connection:
        connection.execute(f"CREATE DATABASE {dump.stem}".encode())
    script = f"{at_our_clock(dump.read_text())};\nANALYZE;"
    psql = ["psql", "--quiet", "--no-psqlrc", "--set=ON_ERROR_STOP=1", url_of(server, dump.stem)]
    subprocess.run(psql, input=script, text=True, check=True, stdout=subprocess.DEVNULL)


def url_of(server: str, database: str) -> str:
    return f"{server.rpartition('/')[0]}/{database}"


def passes(server: str, row: dict[str, Any]) -> bool:
    """BIRD's rule, with a new connection for each answer."""
    # Imported late, since the process that times `Reward` has no use for it.
    import psycopg

    with psycopg.connect(url_of(server, row["database"])) as connection:
        try:
            answer = set(connection.execute(row["completion"]))
            return any(answer == set(connection.execute(gold)) for gold in row["gold"])
        except (psycopg.Error, TypeError):
            return False
        finally:
            connection.rollback()


def _report(count: Callable[[list[dict[str, Any]]], int], file: str) -> None:
    """Prints how many answers pass, and the seconds that all but the first took."""
    rows = json.loads(Path(file).read_bytes())
    passed = count(rows[:1])
    started = time.perf_counter()
    passed += count(rows[1:])
    print(passed, time.perf_counter() - started)


def main() -> None:
    place, file, *cache = sys.argv[1:]
    if cache:
        from sqlarena.rewards import Reward

        with Reward(place, dialect="postgres", cache=cache[0]) as reward:
            _report(lambda rows: sum(bool(r.correct) for r in reward.score_many(rows)), file)
    else:
        _report(lambda rows: sum(passes(place, row) for row in rows), file)


if __name__ == "__main__":
    main()
