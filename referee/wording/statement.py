"""What a question and its hint state, and so what an answer can be held to."""

import re
from collections.abc import Iterable
from functools import cached_property

from referee.engines import Value
from referee.wording.bounds import Bound, as_number, cut_of, stated_bounds
from referee.wording.cues import asks_for_distinct
from referee.wording.mentions import Mentions, plainly_written, words_of

_ENGLISH = re.compile(
    r"\b(the|what|which|how|who|whose|when|where|many|list|show|find|give|get|tell|return|count|are"
    r"|with|for|each|that|and|from|by|number|average|names|did|does|have|top|please|than|every)\b",
    re.IGNORECASE,
)
_SORTING = re.compile(
    r"\b(sort|rank(ed|ing)? (\w+ ){0,4}(by|from|in)\b|rank (them|the|all)|arrang|ascend|descend"
    r"|increasing|decreasing|alphabet|chronolog|lexico|sequen|revers|(asc|desc|ordering|a to z)\b"
    r"|z to a\b|(start|begin)\w* (with|from|at) (the )?(\w+est|most|least)"
    r"|(\w+est|recent|\w+er) (\w+ )?first\b(?![ _]?name)"
    r"|(high|low|big|small|old|young|new|large|late|early|most|least|long|short)\w* (\w+ ){0,2}to "
    r"|ordered (\w+ ){0,3}(by|in|from)\b|order (\w+ ){0,3}by|in (\w+ ){0,4}order\b"
    r"|(the|by) order of)",
    re.IGNORECASE,
)
_EXTREME = re.compile(
    r"\b(rank|max|min|(top|bottom|most|least|best|worst|more|less|fewer)\b|\w{3,}(est|er than)\b"
    r"|(first|last)\b(?![ _]?(name|and last)))",
    re.IGNORECASE,
)
_OPEN_ENDED = re.compile(
    r"\b(since|until|till|onwards?|up to|as of|after|before|later|earlier|prior|(from|by) \d)|[<>]",
    re.IGNORECASE,
)
_STRICT = re.compile(r"\b(than|above|below|over|under|exceed\w*|before|after)\b|[<>](?!=)", re.I)
_INCLUSIVE = re.compile(
    r"\b(equal|same|at (least|most)|as \w+ as|(on|at|in) or)\b|[<>] ?="
    r"|(\b(no|not|never)|n't) (\w+ ){0,2}(than|above|below|over|under|exceed|before|after)",
    re.IGNORECASE,
)
_TOTAL = re.compile(
    r"\b(total|sum|overall|combined|amount|money|revenue|spen[dt]|pa(y|id)|earn|cost)",
    re.IGNORECASE,
)
_BY = re.compile(r"\bby((?: \w+){1,3})", re.IGNORECASE)
_AFTER_DISTINCT = re.compile(r"\b(?:distinct|different|unique)((?: [\w']+){1,2})", re.IGNORECASE)
_ABSENCE = re.compile(r"\b(null|empty|missing|unknown|without|no|not|never|none)\b|n't", re.I)
_EXCEPTION = re.compile(r"\b(other than|except|exclud|outside|apart|besides|non\b|neither)", re.I)
_A_PERCENTAGE = re.compile(r"\d ?(%(?!')|per ?cent)", re.IGNORECASE)
_BEFORE_A_RANK = r"\b(?:\w+est|most|least|top|max|maximum|min|minimum|by|of|in|on)(?: the)?[ (]+"
_COUNTED = re.compile(
    rf"(?:\b(?:most|fewest|least|more|fewer)|{_BEFORE_A_RANK}(?:total )?number of)"
    r"(?! sales| \w+(?:able|ive|ful|ly)\b)((?: \w+){1,3})",
    re.IGNORECASE,
)
_HOW_OFTEN = re.compile(r"\b(most|least|more|less) (often|frequen|common|times)|\bcount ?\(", re.I)
_AGGREGATES = {
    "sum": r"(total|sum|combined|altogether)\b",
    "avg": r"(average|avg|mean)\b(?! \w+ly\b)",
    **dict.fromkeys(("max", "min"), r"(single|individual)\b"),
}
_FLAGS = frozenset({"t", "f", "y", "n", "true", "false", "yes", "no", "0", "1", "+", "-"})


def may_be_one_value(one: Value, other: Value) -> bool:
    """As 'UK' and 'United Kingdom' may be, or 'yes' and 1. Two different numbers may not."""
    texts = [str(value).strip("% ").casefold() for value in (one, other)]
    if not _FLAGS.isdisjoint(texts):
        return True
    return texts[0][:1] == texts[1][:1] and not all(text.isdecimal() for text in texts)


def _at_turn_of_year(cut: tuple[float, bool]) -> tuple[float, bool]:
    """A cut between years as one between days: `>= 1985` is `>= 1985-01-01`."""
    year, is_above = cut
    return year * 10_000 + (1231 if is_above else 101), is_above


class Statement:
    """With no question, or one in another language, all that a gold does counts as stated."""

    def __init__(self, question: str, hint: str = "") -> None:
        question, hint = plainly_written(question), plainly_written(hint)
        self._question, self._hint = question, hint
        self._text = f"{question}\n{hint}"
        self._mentions = Mentions(self._text)
        self.is_read = bool(_ENGLISH.search(question))

    def mentions(self, value: Value) -> bool:
        mentions = self._mentions
        return mentions.has(value) or (isinstance(value, str) and mentions.abbreviates(value))

    def states_condition(self, names: list[str], constants: list[Value]) -> bool:
        """`names` are those of its columns. A flag or a test for NULL is stated by its name."""
        if not self.is_read or any(map(self.mentions, constants)):
            return True
        is_flag = all(str(constant).lower() in _FLAGS for constant in constants)
        return is_flag and any(map(self._mentions.has_name, names))

    def states_absence(self) -> bool:
        return not self.is_read or bool(_ABSENCE.search(self._text))

    def settles(self, sign: str, constant: Value) -> bool:
        """Whether the wording has this bound just as it is: "at least 3" has `>= 3` and `> 2`.

        A share may be stated as a percentage: "more than 99%" has `> 0.99`.
        """
        if not self.is_read:
            return True
        try:
            number, is_above = cut = cut_of(sign, float(as_number(str(constant))))
        except ValueError:
            return False
        cuts = {bound.cut for bound in self._bounds}
        if 0 < number < 1 and self.has_percentage:
            cuts |= {(round(percent / 100, 9), side) for percent, side in cuts}
        if cut in cuts:
            return (number, not is_above) not in cuts | set(map(_at_turn_of_year, cuts))
        is_whole = number.is_integer() and (number, not is_above) not in cuts
        return is_whole and (number + (1 if is_above else -1), not is_above) in cuts

    def settles_direction(self, sign: str, constant: Value) -> bool:
        """Whether it asks for this side of the constant, or with "=" for it, and not the rest."""
        if self.states_absence() or _EXCEPTION.search(self._text):
            return False
        number = as_number(str(constant))
        signs = {b.sign[0] for b in self._bounds if number in (f"{b.number:.0f}", str(b.number))}
        return signs == {sign[0]} - {"="}

    def settles_comparison(self, is_strict: bool) -> bool:
        """Whether it says, of two things that vary, what is to happen where they are equal."""
        if not self.is_read:
            return True
        if is_strict:
            return bool(_STRICT.search(self._text)) and not _INCLUSIVE.search(self._text)
        return not self._bounds and bool(_INCLUSIVE.search(self._text))

    @cached_property
    def may_be_open_ended(self) -> bool:
        """Whether a year or a day in it may be where a period starts or ends."""
        return self.is_read and bool(_OPEN_ENDED.search(self._text))

    def hints_at(self, name: str) -> bool:
        """Whether the hint has a column's name, as it is."""
        words = " ".join(words_of(name))
        spellings = (words, words.replace(" ", ""))
        return any(f" {each} " in f" {' '.join(words_of(self._hint))} " for each in spellings)

    def asks_for_distinct_rows(self, table: str, columns: list[str]) -> bool:
        """As in "each distinct artist", where two artists may well share what is shown of them."""
        named = Mentions(" ".join(_AFTER_DISTINCT.findall(self._question)))
        own = (
            word for column in columns for word in words_of(column) if word not in words_of(table)
        )
        return named.has_name(table) and not any(map(named.has, own))

    def names(self, column: str) -> bool:
        return self._mentions.has_name(column)

    def tells_apart(self, name: str, other: str) -> bool:
        """Whether the wording has a word of one column's name that the other's lacks."""
        return any(map(self._mentions.has, set(words_of(name)) - {"id", *words_of(other)}))

    def hint_has(self, value: Value) -> bool:
        return Mentions(self._hint).has(value)

    def asks_for_order(self, keys: Iterable[str] = ()) -> bool:
        """Of the result's rows. "By age" does, if that is among the names of the sort `keys`."""
        if not self.is_read or _SORTING.search(self._text):
            return True
        return any(map(Mentions(" ".join(_BY.findall(self._question))).has_name, keys))

    @cached_property
    def asks_for_rank(self) -> bool:
        """For an order, or for the rows at one end of it."""
        return self.asks_for_order() or bool(_EXTREME.search(self._text))

    @cached_property
    def asks_for_total(self) -> bool:
        return bool(_TOTAL.search(self._text))

    def asks_for_count(self, tables: Iterable[str]) -> bool:
        """Of these tables' rows. "The most sales" may be an amount."""
        if not self.is_read or _HOW_OFTEN.search(self._text):
            return True
        things = Mentions(" ".join(_COUNTED.findall(self._text)))
        is_amount = _TOTAL.search(self._text.lower().replace("total number", ""))
        return any(map(things.has_name, tables)) and not is_amount

    def asks_to_rank_by(self, function: str, column: str, rather_than: str) -> bool:
        """As "the highest total price" does by "sum". "Total" may also be the column's name."""
        if not self.is_read:
            return True
        cue, other = (rf"(?i:\b{_AGGREGATES[name]})" for name in (function, rather_than))
        if re.search(cue, " ".join(words_of(column))) or re.search(other, self._text):
            return False
        if self.hints_at(column):
            return bool(re.search(cue, self._hint))
        return bool(re.search(_BEFORE_A_RANK + cue, self._text, re.IGNORECASE))

    @cached_property
    def has_percentage(self) -> bool:
        return bool(_A_PERCENTAGE.search(self._text))

    @cached_property
    def asks_for_distinct(self) -> bool:
        return not self.is_read or asks_for_distinct(self._question, self._hint)

    @property
    def bound_numbers(self) -> list[float]:
        return [bound.number for bound in self._bounds]

    @cached_property
    def _bounds(self) -> list[Bound]:
        return [*stated_bounds(self._question), *stated_bounds(self._hint)]
