"""The clock that queries are charged by."""

from time import thread_time

_elsewhere_s = 0.0


def cpu_time() -> float:
    """The CPU seconds of this thread, and those that a database server has spent for it."""
    return thread_time() + _elsewhere_s


def charge(seconds: float) -> None:
    """Count time that another process spent on a query."""
    global _elsewhere_s
    _elsewhere_s += seconds
