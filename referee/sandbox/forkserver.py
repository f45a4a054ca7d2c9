"""The process that children are forked from, so that one starts in a millisecond.

It is a new interpreter with an environment of its own, so a child inherits no secret, thread or
lock of the parent's. `multiprocessing`'s fork server would pass on the environment, and import
the user's main module.

A child comes with a control socket. The server writes the child's id there. When the parent
writes to it or closes it, the server kills the child and writes its exit status.
"""

import atexit
import os
import select
import signal
import socket
import struct
import subprocess
import sys
import threading
import traceback
from collections.abc import Callable, Sequence
from contextlib import suppress
from pathlib import Path
from typing import NoReturn

NUMBER = struct.Struct("<i")

_INHERITED = ("DYLD_LIBRARY_PATH", "LD_LIBRARY_PATH", "PYTHONHOME", "PYTHONPYCACHEPREFIX")
_LOOK_FOR_PARENT_MS = 250
_MOST_FILES = 8
_CHECKOUT = str(Path(__file__).parents[2])


class ForkServer:
    """As its parent sees it. Each process has one, and threads share it."""

    def __init__(self) -> None:
        self._socket, theirs = socket.socketpair()
        with theirs:
            self._process = subprocess.Popen(
                [sys.executable, "-P", "-m", "referee.sandbox", str(os.getpid())],
                stdin=theirs.fileno(),
                stdout=subprocess.DEVNULL,
                env=_environment(),
                # Ctrl-C is for the parent, which then ends the children in good order.
                process_group=0,
            )

    @property
    def status(self) -> int | None:
        """None while it runs."""
        return self._process.poll()

    def fork(self, control: int, files: Sequence[int]) -> None:
        try:
            socket.send_fds(self._socket, [b"+"], [control, *files])
        except ConnectionError:
            # It is ending, but may have no status yet, and `running` would then give it again.
            self.close()
            raise

    def close(self) -> None:
        """End it with all its children."""
        if self.status is None:
            with suppress(ProcessLookupError, PermissionError):
                os.killpg(self._process.pid, signal.SIGKILL)
            self._process.wait()
        self._socket.close()


_servers: dict[int, ForkServer] = {}
_locks: dict[int, threading.Lock] = {}


def running() -> ForkServer:
    """This process's server, started if need be. It does not wait for the server to be ready."""
    pid = os.getpid()
    with _locks.setdefault(pid, threading.Lock()):
        if pid not in _servers or _servers[pid].status is not None:
            stop()
            _servers[pid] = ForkServer()
        return _servers[pid]


def start_early() -> None:
    """Let the server import while this process does other work. A failure shows at first use."""
    with suppress(OSError):
        running()


@atexit.register
def stop() -> None:
    if server := _servers.pop(os.getpid(), None):
        server.close()


def search_path() -> list[str]:
    return [str(Path(entry).absolute()) for entry in (*sys.path, _CHECKOUT)]


def _environment() -> dict[str, str]:
    """No secret of the parent's, and nothing that could make two machines disagree."""
    return {name: os.environ[name] for name in _INHERITED if name in os.environ} | {
        "PYTHONPATH": os.pathsep.join(search_path()),
        "PYTHONHASHSEED": "0",
        "PYTHONUTF8": "1",
        "TZ": "UTC",
    }


def serve(parent: int, run_child: Callable[..., None], prepare: Callable[[], None]) -> None:
    """The server's loop, until the parent is gone. A child is given our id and its files.

    `prepare` serves children that replace others. So it is called once one has ended, whenever no
    child is asked for.
    """
    requests, server = socket.socket(fileno=sys.stdin.fileno()), os.getpid()
    children: dict[int, int] = {}
    one_has_ended = False
    poll = select.poll()
    poll.register(requests, select.POLLIN)
    # A fork of the parent holds these sockets open too, so their end may never be read.
    while os.getppid() == parent:
        if not (events := poll.poll(_LOOK_FOR_PARENT_MS)) and one_has_ended:
            prepare()
        for ready, _ in events:
            if ready in children:
                poll.unregister(ready)
                _end(children.pop(ready), ready)
                one_has_ended = True
                continue
            message, received, _, _ = socket.recv_fds(requests, 1, _MOST_FILES)
            if not message:
                return
            control, *files = received
            if not (pid := os.fork()):
                _become_child([control, *children], run_child, server, *files)
            children[control] = pid
            poll.register(control, select.POLLIN)
            _tell(control, pid)
            for file in files:
                os.close(file)


def _become_child(others: list[int], run: Callable[..., None], *arguments: int) -> NoReturn:
    try:
        for file in others:
            os.close(file)
        os.dup2(sys.stdout.fileno(), sys.stdin.fileno())
        run(*arguments)
    except BaseException:
        traceback.print_exc()
        os._exit(1)
    os._exit(0)


def _end(pid: int, control: int) -> None:
    """A child that has exited is reaped only now, so its id cannot be another process's."""
    with suppress(ProcessLookupError):
        os.kill(pid, signal.SIGKILL)
    _tell(control, os.waitstatus_to_exitcode(os.waitpid(pid, 0)[1]))
    os.close(control)


def _tell(control: int, number: int) -> None:
    with suppress(OSError):
        os.write(control, NUMBER.pack(number))
