"""A data set with published systems' answers, and the labels of those that were read."""

import json
from dataclasses import dataclass
from pathlib import Path

from referee.formats import read_suite
from referee.spec import TaskSpec
from referee.tasks.grader import Grader

CORPORA = {"spider-test": "test.json", "bird-four": "dev.json"}
OWN_LABELS = Path(__file__).with_name("labels.jsonl")
"""For the failures that the data's own labels do not cover. Model-labelled, as those are."""


@dataclass(frozen=True)
class Question:
    task: TaskSpec
    number: int
    """As the labels give it."""
    answers: dict[str, str]
    """By system."""
    is_tuned_on: bool


@dataclass(frozen=True)
class Corpus:
    questions: list[Question]
    is_wrong: dict[tuple[int, str], bool]
    """By a question's number and a system."""


def read_corpus(name: str, data: Path, grader: Grader, every: int) -> Corpus:
    source = data / name / CORPORA[name]
    records = json.loads(source.read_text())
    with grader.pool.borrow() as sandbox:
        tasks = read_suite(source, sandbox).tasks
    systems = {
        path.stem: answers_in(path) for path in sorted((data / f"{name}-predictions").iterdir())
    }
    databases = sorted({record["db_id"] for record in records})
    tuned_on = databases[:10] if name == "spider-test" else ["formula_1", "toxicology"]
    questions = [
        Question(
            task,
            records[int(task.id)].get("question_id", int(task.id)),
            {system: answers[int(task.id)] for system, answers in systems.items()},
            task.database.name in tuned_on,
        )
        for task in tasks[::every]
    ]
    files = (*data.glob(f"labels/{name}.jsonl"), OWN_LABELS)
    lines = "".join(path.read_text() for path in files)
    labels = (
        label for label in map(json.loads, lines.splitlines()) if label["database"] in databases
    )
    wrong = {(each["question"], each["system"]): each["label"] == "wrong answer" for each in labels}
    return Corpus(questions, wrong)


def answers_in(path: Path) -> list[str]:
    if path.suffix == ".json":
        return [sql.partition("\t----- bird")[0] for sql in json.loads(path.read_text()).values()]
    return [line.partition("\t")[0] for line in path.read_text().removesuffix("\n").split("\n")]
