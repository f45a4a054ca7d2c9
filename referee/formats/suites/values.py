"""The kinds of value that a field of a suite may hold, as pydantic types."""

import re
from typing import Annotated, Any

import msgspec
from pydantic import BeforeValidator, Field

from referee.formats import field_values
from referee.formats.field_values import number, one_of, text
from referee.rules.rubrics import RUBRICS
from referee.spec import Dialect, Difficulty, ExpectedResult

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


def _difficulty(value: object) -> Difficulty:
    return DIFFICULTIES.get(text(value).lower()) or Difficulty(one_of(list(Difficulty), value))


def _official(value: object) -> str:
    return one_of(("spider", "bird", "spider2", "none"), value).replace("none", "")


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
Truth = Annotated[bool, BeforeValidator(field_values.truth)]
Filled = Annotated[str, BeforeValidator(_filled)]
Name = Annotated[str, _label(100)]
Label = Annotated[str, _label(50)]
Tags = Annotated[tuple[Name, ...], BeforeValidator(_tags)]
Queries = Annotated[tuple[Filled, ...], BeforeValidator(listed)]
Level = Annotated[Difficulty, BeforeValidator(_difficulty)]
Rubric = Annotated[str, BeforeValidator(lambda value: one_of(RUBRICS, value))]
Duplicates = Annotated[str, BeforeValidator(field_values.duplicates)]
Kind = Annotated[str, BeforeValidator(field_values.kind)]
DialectName = Annotated[Dialect, BeforeValidator(field_values.dialect)]
ExpectedResults = Annotated[tuple[Any, ...], BeforeValidator(_expected_results)]
Official = Annotated[str, BeforeValidator(_official)]
Clock = Annotated[str, BeforeValidator(field_values.clock)]
Attempts = Annotated[int, Field(ge=1, le=100), BeforeValidator(number)]
Decimals = Annotated[int, Field(ge=0, le=15), BeforeValidator(number)]
Length = Annotated[int, Field(ge=1, le=1_000_000), BeforeValidator(number)]
Seconds = Annotated[float, Field(gt=0, le=600, allow_inf_nan=False), BeforeValidator(number)]
