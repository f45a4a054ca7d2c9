"""The kinds of value that a field may hold, and how people spell them."""

import re
from collections.abc import Collection
from typing import Annotated, Any, get_args

import msgspec
from pydantic import BeforeValidator, Field

from referee.rules.clock import moment_of
from referee.rules.rubrics import RUBRICS
from referee.spec import Dialect, Difficulty, ExpectedResult, TaskKind

UNSTORABLE = re.compile("[\0\ud800-\udfff]")
DIFFICULTIES = {
    **{difficulty.value: difficulty for difficulty in Difficulty},
    "simple": Difficulty.EASY,
    "moderate": Difficulty.MEDIUM,
    "challenging": Difficulty.HARD,
    "complex": Difficulty.HARD,
    "highly complex": Difficulty.EXPERT,
    "extra": Difficulty.EXPERT,
    "extra hard": Difficulty.EXPERT,
}


def text(value: object) -> str:
    if isinstance(value, bool) or not isinstance(value, str | int | float):
        raise ValueError("must be text. Put quotes around it")
    result = str(value).strip()
    if found := UNSTORABLE.search(result):
        kind = "a NUL" if found[0] == "\0" else "half of a surrogate pair"
        raise ValueError(f"holds {kind} (U+{ord(found[0]):04X}), which cannot be stored. Remove it")
    return result


def _filled(value: object) -> str:
    if value is None or not (result := text(value)):
        raise ValueError("must not be empty")
    return result


def _label(longest: int) -> BeforeValidator:
    def check(value: object) -> str:
        label = _filled(value)
        if len(label) > longest:
            raise ValueError(f"has {len(label)} characters; the limit is {longest}")
        if re.search(r"[\x00-\x1f]", label):
            raise ValueError("must be one line, without tabs")
        return label

    return BeforeValidator(check)


def _one_of(choices: Collection[str], value: object) -> str:
    choice = text(value).lower()
    if choice not in choices:
        raise ValueError(f"must be one of {', '.join(choices)}, not {choice[:40]!r}")
    return choice


def _difficulty(value: object) -> Difficulty:
    return DIFFICULTIES.get(text(value).lower()) or Difficulty(_one_of(list(Difficulty), value))


def _official(value: object) -> str:
    return _one_of(("spider", "bird", "spider2", "none"), value).replace("none", "")


def _clock(value: object) -> str:
    try:
        moment = moment_of(re.sub(r" ?(Z|UTC)$", "Z", text(value).upper()))
    except ValueError:
        raise ValueError(
            f"must be written like 2025-01-31 or 2025-01-31T09:30:00Z, not {str(value)[:40]!r}"
        ) from None
    return moment.isoformat().replace("+00:00", "Z")


def _number(value: object) -> object:
    if isinstance(value, bool):
        raise ValueError("must be a number")
    # A decimal comma, as half the world's spreadsheets write it. `1,000` stays an error.
    return re.sub(r"^(\d+),(\d\d?)$", r"\1.\2", value.strip()) if isinstance(value, str) else value


def listed(value: object) -> list[Any]:
    return list(value) if isinstance(value, list | tuple) else [value]


def _tags(value: object) -> object:
    if isinstance(value, str):
        return [tag for tag in re.split("[,;]", value) if tag.strip()]
    return listed(value)


def _expected_results(value: object) -> tuple[ExpectedResult, ...]:
    results = [{"csv": item} if isinstance(item, str) else item for item in listed(value)]
    try:
        found = msgspec.convert(results, tuple[ExpectedResult, ...], strict=False)
    except msgspec.ValidationError as error:
        raise ValueError(f"must each be CSV text, or have csv and columns: {error}") from None
    if any(place < 0 for result in found for place in result.columns):
        raise ValueError("must count their columns from 0")
    return tuple(ExpectedResult(f"{_filled(each.csv)}\n", each.columns) for each in found)


Text = Annotated[str, BeforeValidator(text)]
Filled = Annotated[str, BeforeValidator(_filled)]
Name = Annotated[str, _label(100)]
Label = Annotated[str, _label(50)]
Tags = Annotated[tuple[Name, ...], BeforeValidator(_tags)]
Queries = Annotated[tuple[Filled, ...], BeforeValidator(listed)]
Level = Annotated[Difficulty, BeforeValidator(_difficulty)]
Rubric = Annotated[str, BeforeValidator(lambda value: _one_of(RUBRICS, value))]
Duplicates = Annotated[str, BeforeValidator(lambda value: _one_of(("count", "ignore"), value))]
Kind = Annotated[str, BeforeValidator(lambda value: _one_of(get_args(TaskKind), value))]
DialectName = Annotated[Dialect, BeforeValidator(lambda value: _one_of(get_args(Dialect), value))]
ExpectedResults = Annotated[tuple[Any, ...], BeforeValidator(_expected_results)]
Official = Annotated[str, BeforeValidator(_official)]
Clock = Annotated[str, BeforeValidator(_clock)]
Attempts = Annotated[int, Field(ge=1, le=100), BeforeValidator(_number)]
Decimals = Annotated[int, Field(ge=0, le=15), BeforeValidator(_number)]
Length = Annotated[int, Field(ge=1, le=1_000_000), BeforeValidator(_number)]
Seconds = Annotated[float, Field(gt=0, le=600, allow_inf_nan=False), BeforeValidator(_number)]
