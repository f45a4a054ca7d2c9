"""Which task each entry of a predictions file answers: by id, by position or by its question."""

import re
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import cycle, groupby
from pathlib import PureWindowsPath

from referee.errors import InputError
from referee.formats.columns import listing

FEWEST_PADDING_LINES = 3
_OTHER_SUITE = "Check that the file is for this suite"
_SPIDER2_ID = re.compile(r"(?:sf_)?(?:local|bq|ga|sf)\d{3}")
_NOT_WORDING = re.compile("[\\s'\"`\u2018\u2019\u201c\u201d?.,]+")


@dataclass(frozen=True)
class Question:
    """A task of the suite. `database` is its database's name."""

    id: str
    text: str
    database: str
    kind: str = "read"
    tags: Sequence[str] = ()


@dataclass(frozen=True)
class Entry:
    """A line, item or record. Apart from its answers, it has whatever the file gave."""

    place: str
    answers: tuple[str, ...]
    id: str | None = None
    number: str = ""
    """An id that may not be ours: in BIRD's mini-dev, `question_id` is not the position."""
    number_name: str = ""
    question: str = ""
    database: str = ""
    is_sample: bool = False
    """It says that it is one of its task's samples, as a line of a trace file does."""


class Matcher:
    """On a held-out suite it never reads questions or databases, which would confirm guesses."""

    def __init__(
        self,
        name: str,
        questions: Sequence[Question],
        source_length: int | None,
        source_ids: Sequence[str],
        *,
        held_out: bool,
    ) -> None:
        self._name = name
        self._source_ids = source_ids if source_length else ()
        self._held_out = held_out
        self.tasks = {question.id: question for question in questions}
        self.databases = set() if held_out else {question.database for question in questions}
        self.positions = list(map(str, range(source_length)) if source_length else self.tasks)
        self._known = {*self.tasks, *self.positions, *(() if source_length else source_ids)}
        self._skipped = [position for position in self.positions if position not in self.tasks]
        # A suite keeps only the SQLite tasks of Spider 2.0, whose answers come with the others'.
        self._is_spider2 = all(map(_SPIDER2_ID.fullmatch, self.tasks))
        self.notes: list[str] = []

    def order(self, length: int, unit: str) -> Sequence[str]:
        """The id at each position of a file of this length."""
        if length == len(self.positions):
            return self.positions
        if length == len(self.tasks):
            return list(self.tasks)
        choice = "Give each question one"
        if self._skipped:
            choice = (
                f"These were skipped at import: {_ranges(self._skipped)}. Give one for each "
                f"question, or for each of the other {len(self.tasks):,}"
            )
        raise InputError(
            f"{self._name}: has {length:,} {unit}, but the suite has {len(self.positions):,} "
            f"questions. {choice}, and leave it blank for no answer."
        )

    def match(self, entries: Sequence[Entry]) -> list[str | None]:
        """Each entry's task id. One that is None or not in `tasks` answers a skipped question."""
        has_questions = not self._held_out and any(entry.question for entry in entries)
        if not entries or entries[0].id is not None:
            ids = [self._as_known(entry.id or "") for entry in entries]
            unknown = [entry for entry, id in zip(entries, ids, strict=True) if id is None]
            if not unknown:
                self._check_keyed(entries, ids)
                return ids
            if ids := self._by_source_id([entry.id or "" for entry in entries]):
                self._check_keyed(entries, ids)
                self.notes.append("The answers were matched by the benchmark's own ids.")
                return ids
            if not has_questions:
                raise InputError(
                    f"{unknown[0].place}: the suite has no task {str(unknown[0].id)[:100]!r}. "
                    f"{_OTHER_SUITE}. A benchmark's ids are positions, unless it is read with "
                    "--column id=NAME."
                )
        faults: list[list[str]] = []
        for ids, note in self._readings(entries):
            faults.append(list(self._faults(entries, ids)))
            if not faults[-1]:
                self.notes += [note] if note else []
                return ids
        fewest = min(faults, key=len, default=[])
        try:
            if has_questions:
                return self._by_question(entries)
        except InputError:
            if not fewest or 2 * len(fewest) > len(entries):
                raise
        if not fewest:
            self.order(len(entries), "records without a task_id")
        raise InputError(fewest[0])

    def _as_known(self, id: str) -> str | None:
        id = id if id in self._known else _whole(id)
        is_known = id in self._known or (self._is_spider2 and _SPIDER2_ID.fullmatch(id))
        return id if is_known else None

    def _readings(self, entries: Sequence[Entry]) -> Iterator[tuple[list[str | None], str]]:
        """The ways to read entries that have no task id, the likeliest first, each with a note."""
        numbers = [self._as_known(entry.number) for entry in entries]
        count, tasks = len(entries), len(self.tasks)
        is_theirs = None in numbers or any(e.number_name == "question_id" for e in entries[:1])
        if is_theirs and (ids := self._by_source_id([entry.number for entry in entries])):
            yield ids, "The records were matched by the benchmark's own question_id."
        # One entry for each task may be numbered by a count that leaves out the skipped ones.
        if None not in numbers and (
            count != tasks or self._is_spider2 or set(numbers) <= self.tasks.keys()
        ):
            is_whole = self._is_spider2 or self.tasks.keys() <= set(numbers)
            yield numbers, "" if is_whole else "The records' own numbers were taken for task ids."
        if count not in (len(self.positions), tasks):
            return
        ranks = _ranks(entries) or self._ranks_as_they_stand(entries)
        skipped = (
            f"{len(self._skipped):,} questions were skipped at import ({_ranges(self._skipped)})"
        )
        if not self._skipped:
            yield [self.positions[rank] for rank in ranks], ""
            return
        if count == tasks or self._is_padded(entries):
            order = [*self.tasks, *[None] * (count - tasks)]
            padding = f", and its last {count - tasks:,} as padding" if count > tasks else ""
            note = f"{skipped}. The file was read as one entry for each of the {tasks:,} others"
            yield [order[rank] for rank in ranks], f"{note}{padding}."
        if count == len(self.positions):
            yield [self.positions[rank] for rank in ranks], f"{skipped}. Their answers are ignored."

    def _by_source_id(self, given: Sequence[str]) -> list[str | None]:
        """Empty unless every number is one. Mini-dev has two twice, which are answered in turn."""
        positions = defaultdict(list)
        for position, id in enumerate(self._source_ids):
            positions[id].append(str(position))
        turns = {id: cycle(found) for id, found in positions.items() if id}
        numbers = list(map(_whole, given))
        return [next(turns[n]) for n in numbers] if turns.keys() >= set(numbers) else []

    def _ranks_as_they_stand(self, entries: Sequence[Entry]) -> list[int]:
        """A file that has ids need not be in order, and without questions nothing would show it."""
        first = entries[0]
        has_ids = first.number_name and len({entry.number for entry in entries}) > 1
        if has_ids and not any(entry.question for entry in entries):
            stray = next((e for e in entries if self._as_known(e.number) not in self.tasks), first)
            raise InputError(
                f"{stray.place}: its {first.number_name} {stray.number[:100]!r} is not a task id "
                "of the suite, so the records' order cannot be checked. Add each record's question "
                "or task_id. If they are in the order of the questions, add --column task_id="
            )
        return list(range(len(entries)))

    def _is_padded(self, entries: Sequence[Entry]) -> bool:
        """Whether one entry for each task is followed by the same filler for each skipped one."""
        last, *padding = (entry.answers for entry in entries[len(self.tasks) - 1 :])
        return (
            len(padding) >= FEWEST_PADDING_LINES
            and len(set(padding)) == 1
            and last != padding[0]
            and self.positions[: len(self.tasks)] != list(self.tasks)
        )

    def _faults(self, entries: Sequence[Entry], ids: Sequence[str | None]) -> Iterator[str]:
        for entry, task in self._answered(entries, ids):
            if fault := _other_database(entry, task) or self._other_question(entry, task):
                yield fault

    def _check_keyed(self, entries: Sequence[Entry], ids: Sequence[str | None]) -> None:
        """An id outweighs a reworded question, but not another task's, nor another database."""
        pairs = list(self._answered(entries, ids))
        reworded = []
        for entry, task in pairs:
            if fault := _other_database(entry, task):
                raise InputError(fault)
            if fault := self._other_question(entry, task):
                if _wording(entry.question) in self._by_wording:
                    raise InputError(fault)
                reworded.append((entry, fault))
        if 2 * sum(not entry.database for entry, _ in reworded) > max(len(pairs), 2):
            raise InputError(reworded[0][1])
        if reworded:
            self.notes.append(
                f"{len(reworded):,} records word their question differently from the suite, "
                f"first at {reworded[0][0].place}. They were matched by id."
            )

    def _answered(
        self, entries: Sequence[Entry], ids: Sequence[str | None]
    ) -> Iterator[tuple[Entry, Question]]:
        """The pairs to check."""
        for entry, id in zip(entries, ids, strict=True) if not self._held_out else ():
            if any(entry.answers) and id in self.tasks:
                yield entry, self.tasks[id]

    def _other_question(self, entry: Entry, task: Question) -> str | None:
        if not entry.question:
            return None
        carried, asked = _wording(entry.question), _wording(task.text)
        # A prompt holds the question among other text.
        if carried == asked or (asked in carried and carried not in self._by_wording):
            return None
        return (
            f"{entry.place}: {entry.question[:60]!r} is not the question of task {task.id!r}. "
            f"{_OTHER_SUITE}, or have its questions ignored with --column question="
        )

    @cached_property
    def _by_wording(self) -> dict[str, list[Question]]:
        tasks = defaultdict(list)
        for task in self.tasks.values():
            tasks[_wording(task.text)].append(task)
        return dict(tasks)

    def _by_question(self, entries: Sequence[Entry]) -> list[str | None]:
        ids: list[str | None] = []
        seen: Counter[tuple[str, str]] = Counter()
        unmatched: dict[tuple[str, str], Entry] = {}
        for entry in entries:
            key = _wording(entry.question), entry.database
            tasks = [t for t in self._by_wording.get(key[0], ()) if not _other_database(entry, t)]
            if len({task.database for task in tasks}) > 1:
                raise InputError(
                    f"{entry.place}: its question is that of the tasks "
                    f"{listing([task.id for task in tasks])}. Add a task_id or database column."
                )
            # A question that the suite asks twice is answered in the suite's order.
            ids.append(tasks[seen[key] % len(tasks)].id if tasks else None)
            seen[key] += 1
            if not tasks:
                unmatched.setdefault(key, entry)
        if first := next(iter(unmatched.values()), None):
            if len(unmatched) > len(self._skipped):
                if asked := self._by_wording.get(_wording(first.question)):
                    raise InputError(_other_database(first, asked[0]))
                raise InputError(
                    f"{first.place}: the suite does not ask {first.question[:60]!r}. "
                    f"{_OTHER_SUITE}, or have its questions ignored with --column question="
                )
            self.notes.append(
                f"{len(unmatched):,} of the file's questions match no task, first at "
                f"{first.place}. They are taken for ones that were skipped at import."
            )
        self.notes.append("The records were matched to tasks by their questions.")
        return ids


def _other_database(entry: Entry, task: Question) -> str | None:
    """BIRD's dev and mini-dev, and Spider, use the same ids for different questions."""
    carried = entry.database.casefold()
    if not carried or task.database.casefold() in (carried, PureWindowsPath(carried).stem):
        return None
    return (
        f"{entry.place}: the answer is for the database {entry.database[:100]!r}, and task "
        f"{task.id!r} is about another. {_OTHER_SUITE}."
    )


def _wording(question: str) -> str:
    return _NOT_WORDING.sub("", unicodedata.normalize("NFKC", question).casefold())


def _ranks(entries: Sequence[Entry]) -> list[int]:
    """Each entry's position, if the numbers count the entries."""
    numbers = [_whole(entry.number) for entry in entries]
    for first in (0, 1):
        if set(numbers) == set(map(str, range(first, first + len(entries)))):
            return [int(number) - first for number in numbers]
    return []


def _whole(id: str) -> str:
    """A data frame writes a column of whole numbers as 12.0 once any of them is missing."""
    whole = re.fullmatch(r"(\d+)\.0+", id)
    return whole[1] if whole else id


def _ranges(positions: Sequence[str]) -> str:
    """`3, 429 to 490`"""
    runs = groupby(enumerate(map(int, positions)), lambda pair: pair[1] - pair[0])
    spans = ([position for _, position in run] for _, run in runs)
    return listing([f"{span[0]} to {span[-1]}" if span[1:] else str(span[0]) for span in spans])
