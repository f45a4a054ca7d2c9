"""What a table's CHECK constraints say about a column that holds no value to imitate."""

from collections.abc import Iterator

from referee.engines import Table, Value
from referee.engines.tokens import words
from referee.facts.profile.values import number_in


def values_checked(table: Table, column: str) -> list[Value]:
    """The constants of the checks that name the column. SQLite refuses those that do not fit."""
    values: list[Value] = []
    for check in checks_in(table.sql):
        if column.lower() in (word.strip('"`[]').lower() for word in check):
            for word in check:
                if word.startswith("'"):
                    values.append(word[1:-1].replace("''", "'"))
                elif (number := number_in(word)) is not None:
                    values += [number, number + 1, max(number - 1, 0)]
    return list(dict.fromkeys(values))


def checks_in(sql: str) -> Iterator[list[str]]:
    """The words of each CHECK in a CREATE TABLE, with its brackets."""
    tokens = iter(words(sql) if "check" in sql.lower() else ())
    for token in tokens:
        if token == "check":
            check, depth = [], 0
            for word in tokens:
                check.append(word)
                if not (depth := depth + (word == "(") - (word == ")")):
                    break
            yield check
