"""The child: it serves one parent's requests, and lives no longer than that parent."""

import gc
import os
import pickle
import resource
import sys
import threading
import time
import traceback
from contextlib import suppress
from pathlib import Path

from msgspec import json, msgpack

from referee.engines.sqlite.connection import allow_heap, keep_undecodable_text
from referee.errors import InputError, PlatformError
from referee.limits import Limits
from referee.sandbox.batches import BatchGrader
from referee.sandbox.meter import die_after, enforce_time
from referee.sandbox.protocol import FINISHED, WORKING, Call, Grade, append, messages
from referee.store import Store

_BEAT_S = 0.25
_LEAST_PROGRESS_S = 0.002
_OPEN_FILES = 2048


def serve(mailbox: int, signals: int, store: Store, limits: Limits) -> None:
    """End the replies to each request with its value and its exception, pickled."""
    grader = BatchGrader(store, limits)
    requests = msgpack.Decoder(Grade | Call)
    encode = msgpack.Encoder().encode
    while os.read(sys.stdin.fileno(), 1):
        request = requests.decode(next(messages(mailbox, 0)))
        try:
            if isinstance(request, Grade):
                grader.grade(request, lambda entry: append(mailbox, encode(entry)))
                ending = pickle.dumps((None, None))
            else:
                ending = pickle.dumps((_call(request, limits), None))
        except (InputError, PlatformError) as error:
            ending = pickle.dumps((None, error))
        except Exception:
            ending = pickle.dumps((None, PlatformError(traceback.format_exc())))
        append(mailbox, ending)
        os.write(signals, FINISHED)


def _call(call: Call, limits: Limits) -> object:
    function, arguments = pickle.loads(call.pickled)
    allow_heap(limits.heap_bytes)
    die_after(call.cpu_s)
    try:
        return function(*arguments)
    finally:
        die_after(0)


def _watch(parent: int, signals: int) -> None:
    """Tell the parent for as long as work advances, and exit when the parent is gone."""
    used = time.process_time()
    with suppress(BrokenPipeError):
        while os.getppid() == parent:
            time.sleep(_BEAT_S)
            before, used = used, time.process_time()
            if used - before > _LEAST_PROGRESS_S:
                os.write(signals, WORKING)
    os._exit(0)


def _allow_open_files() -> None:
    """The usual soft limit, 256 or 1,024, would keep fewer databases open than memory does."""
    soft, hard = resource.getrlimit(resource.RLIMIT_NOFILE)
    if 0 <= soft < _OPEN_FILES:
        wanted = _OPEN_FILES if hard < 0 else min(_OPEN_FILES, hard)
        resource.setrlimit(resource.RLIMIT_NOFILE, (wanted, hard))


def main() -> None:
    parent, mailbox, signals = map(int, sys.argv[1:4])
    folder, limits = sys.argv[4:]
    enforce_time()
    resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
    _allow_open_files()
    keep_undecodable_text()
    # At the default of 700, collecting takes a twentieth of the time: every row is a container.
    gc.set_threshold(10_000)
    threading.Thread(target=_watch, args=(parent, signals), daemon=True).start()
    with suppress(BrokenPipeError):
        serve(mailbox, signals, Store(Path(folder)), json.decode(limits, type=Limits))


if __name__ == "__main__":
    main()
