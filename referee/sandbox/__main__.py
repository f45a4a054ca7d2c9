"""The child: it serves one parent's requests, and lives no longer than that parent.

Run as a program, this is the fork server, which imports what every child needs.
"""

import gc
import os
import pickle
import resource
import signal
import sys
import threading
import time
import traceback
from contextlib import suppress
from functools import cache
from importlib import import_module
from pathlib import Path
from typing import BinaryIO

from msgspec import json, msgpack

from referee.engines.cpu import progress
from referee.engines.sqlite.connection import allow_heap, keep_undecodable_text
from referee.errors import InputError, PlatformError, UnexpectedError
from referee.limits import Limits
from referee.sandbox import forkserver
from referee.sandbox.batches import BatchGrader
from referee.sandbox.meter import die_after, enforce_time
from referee.sandbox.protocol import (
    FINISHED,
    WORKING,
    CallRequest,
    GradeRequest,
    Start,
    append,
    messages,
)
from referee.store import Store

_BEAT_S = 0.25
_LEAST_PROGRESS_S = 0.002
_OPEN_FILES = 2048
_DEEPEST_CALLS = 40_000
"""SQLite takes expressions 1,000 deep, and the parser needs about 25 calls for each level."""
_PRELOADED = (
    "referee.tasks.hidden_databases",
    "referee.hidden.examine.search",
    "referee.grading.grounds",
)
"""What is imported late, since it brings in sqlglot. With a full cache, none of it is needed."""


def serve(mailbox: int, signals: BinaryIO, store: Store, limits: Limits) -> None:
    """End the replies to each request with its value and its exception, pickled."""
    grader = BatchGrader(store, limits)
    requests = msgpack.Decoder(GradeRequest | CallRequest)
    encode = msgpack.Encoder().encode
    while signals.read(1):
        request = requests.decode(next(messages(mailbox, 0)))
        try:
            if isinstance(request, GradeRequest):
                store.held = request.keys
                grader.grade(request, lambda entry: append(mailbox, encode(entry)))
                ending = pickle.dumps((request.searched, None))
            else:
                ending = pickle.dumps((_call(request, limits), None))
        except (InputError, PlatformError) as error:
            ending = pickle.dumps((None, error))
        except (OSError, MemoryError):
            ending = pickle.dumps((None, PlatformError(traceback.format_exc())))
        except Exception:
            ending = pickle.dumps((None, UnexpectedError(traceback.format_exc())))
        append(mailbox, ending)
        os.write(signals.fileno(), FINISHED)


def _call(call: CallRequest, limits: Limits) -> object:
    function, arguments = pickle.loads(call.pickled)
    allow_heap(limits.heap_bytes)
    die_after(call.cpu_s)
    try:
        return function(*arguments)
    finally:
        die_after(0)


def _watch(server: int, signals: int) -> None:
    """Tell the parent for as long as work advances, and exit when the server is gone."""
    used = progress()
    with suppress(OSError):
        while os.getppid() == server:
            time.sleep(_BEAT_S)
            before, used = used, progress()
            if used - before > _LEAST_PROGRESS_S:
                os.write(signals, WORKING)
    os._exit(0)


def _allow_open_files() -> None:
    """The usual soft limit, 256 or 1,024, would keep fewer databases open than memory does."""
    soft, hard = resource.getrlimit(resource.RLIMIT_NOFILE)
    if 0 <= soft < _OPEN_FILES:
        wanted = _OPEN_FILES if hard < 0 else min(_OPEN_FILES, hard)
        resource.setrlimit(resource.RLIMIT_NOFILE, (wanted, hard))


def _run_child(server: int, mailbox: int, signals: int) -> None:
    enforce_time()
    threading.Thread(target=_watch, args=(server, signals), daemon=True).start()
    with suppress(ConnectionError), open(signals, "rb", closefd=False) as heard:
        if line := heard.readline():
            start = json.decode(line, type=Start)
            sys.path += [entry for entry in start.search_path if entry not in sys.path]
            os.environ.update(start.environment)
            serve(mailbox, heard, Store(Path(start.folder)), start.limits)


@cache
def _preload() -> None:
    for module in _PRELOADED:
        import_module(module)
    gc.freeze()


def main() -> None:
    resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
    # An ignored signal is inherited, and a child's exit status would be lost.
    signal.signal(signal.SIGCHLD, signal.SIG_DFL)
    _allow_open_files()
    sys.setrecursionlimit(_DEEPEST_CALLS)
    keep_undecodable_text()
    # A child that looked for garbage among our objects would copy every page that it shares.
    gc.freeze()
    # At the default of 700, collecting takes a twentieth of the time: every row is a container.
    gc.set_threshold(10_000)
    forkserver.serve(int(sys.argv[1]), _run_child, _preload)
    os._exit(0)


if __name__ == "__main__":
    main()
