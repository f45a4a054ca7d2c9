"""The child process, as its parent sees it."""

import os
import socket
import tempfile
from contextlib import ExitStack, suppress
from dataclasses import dataclass
from pathlib import Path

from msgspec import json

from referee.engines.postgres import programs
from referee.errors import PlatformError
from referee.limits import Limits
from referee.sandbox import forkserver
from referee.sandbox.forkserver import NUMBER
from referee.sandbox.meter import OUT_OF_TIME
from referee.sandbox.protocol import FINISHED, LENGTH, Start, append, messages


@dataclass(frozen=True, slots=True)
class Replies:
    messages: list[memoryview]
    out_of_time: bool
    """The child ended at its CPU limit, so the last message is not an ending."""


class Child:
    def __init__(self, folder: Path, limits: Limits, stall_s: float) -> None:
        self._stall_s = stall_s
        self._parent = os.getpid()
        self._server = forkserver.running()
        self._status: int | None = None
        with ExitStack() as ours, ExitStack() as theirs:
            self._mailbox = ours.enter_context(tempfile.TemporaryFile(buffering=0))
            self._control, control = self._socket_pair(ours, theirs)
            self._signals, signals = self._socket_pair(ours, theirs)
            self._server.fork(control, [self._mailbox.fileno(), signals])
            theirs.close()
            self.pid = self._hear_from_server()
            given = {name: os.environ[name] for name in programs.VARIABLES if name in os.environ}
            start = Start(str(folder.absolute()), limits, forkserver.search_path(), given)
            self._signals.sendall(json.encode(start) + b"\n")
            self._files = ours.pop_all()

    @property
    def is_ours(self) -> bool:
        """False in a fork of the parent, which must start a child of its own."""
        return self._parent == os.getpid()

    def ask(self, request: bytes) -> Replies:
        self._mailbox.seek(0)
        append(self._mailbox.fileno(), request)
        finished = self._wait()
        if not finished and (status := self._end()) != OUT_OF_TIME:
            raise PlatformError(f"the sandbox's child ended with status {status}")
        replies = messages(self._mailbox.fileno(), LENGTH.size + len(request))
        return Replies(list(replies), out_of_time=not finished)

    def interrupt(self) -> None:
        """Make `ask` fail now. Any thread may call it."""
        with suppress(OSError):
            self._signals.shutdown(socket.SHUT_RDWR)

    def close(self) -> None:
        with self._files, suppress(PlatformError):
            if self.is_ours:
                self._end()

    def _socket_pair(self, ours: ExitStack, theirs: ExitStack) -> tuple[socket.socket, int]:
        near, far = socket.socketpair()
        near.settimeout(self._stall_s)
        far.setblocking(True)
        return ours.enter_context(near), theirs.enter_context(far).fileno()

    def _wait(self) -> bool:
        """Whether the child finished. Otherwise it died."""
        try:
            self._signals.sendall(b"?")
            while heard := self._signals.recv(4096):
                if FINISHED in heard:
                    return True
        except TimeoutError:
            stall = f"{self._stall_s:g} s"
            raise PlatformError(f"the sandbox's child made no progress for {stall}") from None
        except ConnectionError:
            pass
        return False

    def _end(self) -> int:
        """Kill the child if it still runs, and return its exit status."""
        if self._status is None:
            with suppress(ConnectionError):
                self._control.sendall(b"-")
            self._status = self._hear_from_server()
        return self._status

    def _hear_from_server(self) -> int:
        with suppress(ConnectionError, TimeoutError):
            if heard := self._control.recv(NUMBER.size):
                return int(NUMBER.unpack(heard)[0])
        self._server.close()
        raise PlatformError(f"the sandbox's fork server ended with status {self._server.status}")
