"""How a write's changes are compared, whichever engine runs it."""

from msgspec import Struct

from referee.engines.result import Column

COLUMNS = [Column(name, None, None) for name in ("table", "change", "detail")]
"""Those of a write's result."""
ALL_COLUMNS = "*"


class WriteRule(Struct, frozen=True):
    """What a task's golds leave open, and so is not compared. Names are in lower case."""

    given: dict[str, tuple[str, ...]] | None = None
    """The columns of each table to which a gold gives values. A new key in any other is SQLite's
    choice. None if the golds could not be read: then every key is compared.
    """
    refilled: tuple[str, ...] = ()
    """The tables that a gold empties and fills, or replaces rows of: old rows may get new keys."""
    copied: tuple[str, ...] = ()
    """The tables that a gold makes from a query. They declare nothing, so an answer may."""
    definitions: tuple[str, ...] = ()
    """The golds' statements that declare columns or indexes."""
    decimals: int | None = None
    gold_words: tuple[str, ...] | None = None
    """The golds' names and keywords."""
    index_names: tuple[str, ...] = ()
    """Those that the question gives. Any other index may be called anything."""

    @property
    def is_from_generator_2(self) -> bool:
        """Its keys hold changes as they were then worded, and an answer's must be worded alike."""
        return self.gold_words is None
