"""The manual's pages on commands and settings, which are written from the code.

    python -m sqlarena.manual.reference

Commands come from their parsers, and settings from the `#:` comments above the lines that read
them. One that has no description is an error. What stands above `MARK` in a page is kept.
"""

import os
import re
from argparse import Action, ArgumentParser
from collections.abc import Callable, Iterable, Iterator
from importlib import import_module
from pathlib import Path

import django
from django.core.management import get_commands, load_command_class

from sqlarena import cli
from sqlarena.config.environment import DEFAULTS

MARK = "[//]: # (`python -m sqlarena.manual.reference` writes the rest of this page.)\n"

_PACKAGE = Path(__file__).parents[1]
SETTINGS_MODULES = ("settings.py", "config/exposure.py")
_READ = r'\benv(?:_list)?\(\s*"(\w+)"'


class Undocumented(Exception):
    pass


def commands() -> str:
    """A section for each command. An option that commands share is described once."""
    lines: list[str] = []
    first_in: dict[tuple[str, str], str] = {}
    for name in re.findall(r"^  (\w+) ", cli.USAGE, re.MULTILINE):
        parser = _parser(name)
        rows = []
        shared: dict[str, list[str]] = {}
        for action in parser._actions:
            if not action.help:
                raise Undocumented(f"sqlarena {name}: give {action.dest} a help text.")
            row = (_spelling(action), _meaning(action))
            if (first := first_in.setdefault(row, name)) == name or not action.option_strings:
                rows.append(row)
            else:
                shared.setdefault(first, []).append(f"`{action.option_strings[0]}`")
        rows += [(", ".join(options), f"as for `{first}`") for first, options in shared.items()]
        lines += ["", f"## `sqlarena {name}`", "", str(parser.description).partition("\n")[0]]
        if rows:
            lines += _table(("Argument", "Meaning"), rows)
    return "\n".join(lines) + "\n"


def settings() -> str:
    source = "".join((_PACKAGE / name).read_text(encoding="utf-8") for name in SETTINGS_MODULES)
    described = {
        name: " ".join(comment.replace("#:", "").split())
        for comment, name in re.findall(rf"((?: *#: .*\n)+).*?{_READ}", source)
    }
    if missing := set(re.findall(_READ, source)) - set(described):
        raise Undocumented(f"Describe {', '.join(sorted(missing))} in a `#:` comment.")
    rows = []
    for name, description in sorted(described.items()):
        meaning, _, default = description.partition(" Default: ")
        rows.append((f"`{name}`", default[:-1] or _default(name), meaning.removesuffix(".")))
    return "\n".join(_table(("Setting", "Default", "Meaning"), rows)) + "\n"


PAGES: dict[str, Callable[[], str]] = {"commands.md": commands, "settings.md": settings}


def updated(page: Path) -> str:
    introduction = page.read_text(encoding="utf-8").partition(MARK)[0]
    return introduction + MARK + PAGES[page.name]()


def _parser(name: str) -> ArgumentParser:
    """With the command's own arguments, and none of those that argparse and Django add."""
    parser = ArgumentParser(add_help=False)
    if name in cli.PLAIN_COMMANDS:
        module = import_module(cli.PLAIN_COMMANDS[name])
        parser.description = module.__doc__
        module.add_arguments(parser)
    else:
        command = load_command_class(get_commands()[name], name)
        parser.description = command.help
        command.add_arguments(parser)  # type: ignore[arg-type]
    return parser


def _spelling(action: Action) -> str:
    value = [] if action.nargs == 0 or action.choices else [action.metavar or action.dest.upper()]
    repeats = "…" if action.nargs in ("+", "*") else ""
    return f"`{' '.join(map(str, [*action.option_strings, *value]))}{repeats}`"


def _meaning(action: Action) -> str:
    parts = [str(action.help)]
    if action.choices:
        parts.append("values: " + ", ".join(f"`{choice}`" for choice in action.choices))
    if action.required and action.option_strings:
        parts.append("required")
    return "; ".join(parts)


def _default(name: str) -> str:
    match DEFAULTS[name]:
        case bool(value):
            return str(value).lower()
        case int(value) if name.endswith("_BYTES"):
            units = ((10**9, "GB"), (10**6, "MB"), (10**3, "kB"), (1, "bytes"))
            return next(f"{value // size} {unit}" for size, unit in units if value % size == 0)
        case int(value) | float(value):
            return f"{value:,.10g}"
        case other:
            return f"`{other}`" if other else "none"


def _table(headings: tuple[str, ...], rows: Iterable[tuple[str, ...]]) -> Iterator[str]:
    yield from ("", f"| {' | '.join(headings)} |", "|---" * len(headings) + "|")
    yield from (f"| {' | '.join(row)} |" for row in rows)


if __name__ == "__main__":
    os.environ["DJANGO_SETTINGS_MODULE"] = "sqlarena.settings"
    django.setup()
    for path in (_PACKAGE.parent / "docs" / name for name in PAGES):
        path.write_text(updated(path), encoding="utf-8")
