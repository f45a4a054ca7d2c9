"""Starting, awaiting and stopping processes."""

import os
import socket
import subprocess
import sys
import time
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any, TypeVar

CHECKOUT = Path(__file__).parents[1]

T = TypeVar("T")


_reserved: list[socket.socket] = []


def free_port() -> int:
    """A port that refuses connections until a server listens on it.

    On Linux it stays bound, so no one else is given it while that server starts or is down. A
    server can bind it too, since all set SO_REUSEADDR.
    """
    with socket.socket() as probe:
        probe.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, 1)
        probe.bind(("127.0.0.1", 0))
        if sys.platform == "linux":
            _reserved.append(probe.dup())
        return int(probe.getsockname()[1])


def eventually(condition: Callable[[], T], seconds: float = 600) -> T:
    """The condition's first true value. The bound only keeps a broken run from hanging."""
    began = time.monotonic()
    while not (value := condition()):
        if (waited := time.monotonic() - began) > seconds:
            raise TimeoutError(f"{condition} never held")
        # Asking takes CPU from what is awaited, so a long wait asks less often.
        time.sleep(min(0.01 + waited / 20, 0.5))
    return value


def spawn(
    folder: Path, environment: Mapping[str, str], *arguments: object, **options: Any
) -> subprocess.Popen[Any]:
    """A `sqlarena` command from this checkout."""
    return subprocess.Popen(
        [sys.executable, "-m", "sqlarena", *map(str, arguments)],
        cwd=folder,
        env={**os.environ, "PYTHONPATH": str(CHECKOUT), **environment},
        **options,
    )


def stop(process: subprocess.Popen[Any]) -> None:
    process.terminate()
    try:
        process.wait(20)
    except subprocess.TimeoutExpired:
        process.kill()
        process.wait()
