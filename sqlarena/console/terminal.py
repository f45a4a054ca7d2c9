"""What the commands print. Results go to standard output, and progress to standard error."""

import re
import sys

from rich.console import Console
from rich.progress import BarColumn, MofNCompleteColumn, Progress, TimeElapsedColumn

_CONTROLS = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f\ud800-\udfff]")


def harmless(text: str) -> str:
    """A model or a curator wrote it, so it must not be able to drive the terminal."""
    return _CONTROLS.sub(" ", text)


def one_line(text: str) -> str:
    return " ".join(harmless(text).split())


def note(text: str) -> None:
    print(one_line(text), file=sys.stderr, flush=True)


def progress_bar() -> Progress:
    console = Console(stderr=True)
    columns = "{task.description}", BarColumn(), MofNCompleteColumn(), TimeElapsedColumn()
    return Progress(
        *columns,
        console=console,
        transient=True,
        redirect_stdout=sys.stdout.isatty(),
        disable=not console.is_terminal,
    )
