"""The clock that queries are charged by."""

from time import process_time, thread_time

_elsewhere_s = _waited_s = 0.0


def cpu_time() -> float:
    """The CPU seconds of this thread, and those that a database server has spent for it."""
    return thread_time() + _elsewhere_s


def charge(seconds: float) -> None:
    """Count time that another process spent on a query."""
    global _elsewhere_s
    _elsewhere_s += seconds


def note_wait(seconds: float) -> None:
    """Count a wait for work of our own in another process, which no query is charged for."""
    global _waited_s
    _waited_s += seconds


def progress() -> float:
    """Seconds that grow for as long as this process works, or another does for it."""
    return process_time() + _elsewhere_s + _waited_s
