"""Databases written for this benchmark, with careful golds and right and wrong answers."""

from collections.abc import Iterator
from pathlib import Path
from random import Random

import yaml

import referee
from benchmarks.hidden_databases.measures import share

FOLDER = Path(__file__).with_name("invented")
NUMBERED_ROWS = 1_500
SYLLABLES = [start + vowel for start in "bdfgklmnprstv" for vowel in "aeiou"]


def invented_schemas(folder: Path, *, verbose: bool) -> Iterator[str]:
    """A wrong answer counts only if the visible rows do not show its mistake."""
    folder.mkdir(parents=True, exist_ok=True)
    outcomes: dict[str, list[bool]] = {"right": [], "wrong": []}
    with referee.Referee() as judge:
        for path in sorted(FOLDER.glob("*.yaml")):
            written = yaml.safe_load(path.read_text())
            script = folder / f"{path.stem}.sql"
            script.write_text(_random_rows() + written["script"])
            for entry in written["questions"]:
                task = judge.task(script, entry["gold"], question=entry["question"])
                for kind, sql in [(key, each) for key in outcomes for each in entry[key]]:
                    difference = task.difference(sql)
                    if kind == "wrong" and difference and difference.index == 0:
                        continue
                    outcomes[kind].append(is_met := task.grade(sql).correct == (kind == "right"))
                    if verbose and not is_met:
                        yield f"  {path.stem}, {kind}: {sql}"
    right, wrong = outcomes.values()
    yield f"right answers, passed: {share(sum(right), len(right))}"
    yield f"wrong answers that fit the visible rows, rejected: {share(sum(wrong), len(wrong))}"


def _random_rows() -> str:
    """A table `n` of the numbers `i` from 1, four random numbers and a different word for each."""
    rng, words = Random(0), [a + b + c for a in SYLLABLES for b in SYLLABLES for c in "lnrs"]
    rows = (
        str((i, *(rng.randrange(1_000_000) for _ in range(4)), word.title()))
        for i, word in enumerate(rng.sample(words, NUMBERED_ROWS), 1)
    )
    table = "CREATE TEMP TABLE n(i INTEGER PRIMARY KEY, a, b, c, d, word)"
    return f"{table};\nINSERT INTO n VALUES {', '.join(rows)};\n"
