"""The letter case and padding that all the texts of a column share."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass


def _capitalized(text: str) -> str:
    return text[:1].upper() + text[1:]


CASES: tuple[Callable[[str], str], ...] = (str.upper, str.lower, str.title, _capitalized)


@dataclass(frozen=True)
class TextForm:
    """For 'OBAN ', 'WICK ' and 'CORK ': capitals, and one space after."""

    case: Callable[[str], str] = str
    before: int = 0
    after: int = 0
    width: int = 0
    """The length to which spaces fill a text, as in a CHAR column."""

    def padded(self, text: str) -> str:
        return f"{' ' * self.before}{text.strip(' ')}{' ' * self.after}".ljust(self.width)

    def applied(self, text: str) -> str:
        return self.padded(self.case(text.strip(" ")))


def text_form_of(examples: Sequence[str]) -> TextForm:
    texts = [text for text in examples if text.strip(" ")]
    cores = [text.strip(" ") for text in texts]
    worded = [core for core in cores if core.lower() != core.upper()]
    cases = (case for case in CASES if worded and all(case(core) == core for core in worded))
    before = {len(text) - len(text.lstrip(" ")) for text in texts}
    after = {len(text) - len(text.rstrip(" ")) for text in texts}
    widths = set(map(len, texts))
    return TextForm(
        case=next(cases, str),
        before=before.pop() if len(before) == 1 else 0,
        width=widths.pop() if len(widths) == 1 and len(after) > 1 else 0,
        after=after.pop() if len(after) == 1 else 0,
    )
