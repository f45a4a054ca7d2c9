"""What is said beside a score of how its tasks are graded: by which standard, or with no gold."""

from typing import Literal

Standard = Literal["exact", "question", "mixed"]

_EXACT = "any difference from the gold counts"
_QUESTION = "an answer is held to what the question says"


def standard_of(exact_golds: int, tasks: int) -> Standard:
    """`exact_golds` of the tasks have `exact_gold`."""
    return "exact" if exact_golds == tasks else "mixed" if exact_golds else "question"


def standard_note(exact_golds: int, tasks: int) -> str:
    return {
        "exact": f"Exact standard: {_EXACT}.",
        "question": f"Question standard: {_QUESTION}.",
        "mixed": f"Mixed standards: on {exact_golds:,} of the {tasks:,} tasks {_EXACT}, "
        f"and on the rest {_QUESTION}.",
    }[standard_of(exact_golds, tasks)]


def without_gold(count: int, tasks: int) -> str:
    return (
        f"{count:,} of the {tasks:,} tasks have an expected result and no gold query, "
        "so no hidden database: any query that returns those rows solves them."
    )
