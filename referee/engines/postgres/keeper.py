"""The process that runs a cluster's server for as long as anyone uses it.

Run as `keeper.py PROGRAMS FOLDER`. Each user holds a shared lock on the file `users`, which the
kernel releases however the user ends. When no one holds it the server is stopped, and if this
process is killed the kernel stops the server. It imports nothing of ours, so it starts quickly.
"""

import ctypes
import fcntl
import os
import pwd
import resource
import shutil
import signal
import subprocess
import sys
import threading
from pathlib import Path
from typing import Any

_HERE = Path(__file__).absolute().parent
_PR_SET_PDEATHSIG = 1
_MOST_BYTES = 4_000_000_000
"""For any one of the server's processes. A query is stopped long before, by its session's watch."""


def keep(programs: Path) -> None:
    # Every process of the server inherits this lock, so none is left once it is free.
    running = os.open("running", os.O_RDWR | os.O_CREAT)
    try:
        fcntl.flock(running, fcntl.LOCK_EX | fcntl.LOCK_NB)
    except BlockingIOError:
        return
    os.ftruncate(sys.stderr.fileno(), 0)
    users = os.open("users", os.O_RDWR)
    home = Path("home")
    if not (home / "ready").exists():
        shutil.rmtree(home, ignore_errors=True)
        home.mkdir(mode=0o700)
    # Through a descriptor, the folder is in reach of a user who may not enter those above it.
    handle = os.open(home, os.O_RDONLY)
    reachable = f"/proc/self/fd/{handle}"
    options: dict[str, Any] = {
        "cwd": "/",
        "env": {"PGDATA": f"{reachable}/data", "TZ": "UTC"},
        "pass_fds": (handle, running),
        "preexec_fn": _confine,
        "stdout": subprocess.DEVNULL,
    }
    if os.geteuid() == 0:
        nobody = pwd.getpwnam("nobody")
        os.chown(home, nobody.pw_uid, nobody.pw_gid)
        options |= {"user": nobody.pw_uid, "group": nobody.pw_gid, "extra_groups": []}
    if not (home / "ready").exists():
        _create(programs, options)
        (home / "ready").touch(exist_ok=False)
    for stale in ("data/postmaster.pid", ".s.PGSQL.5432.lock"):
        (home / stale).unlink(missing_ok=True)
    lines = (_HERE / "postgresql.conf").read_text().splitlines()
    settings = [f"--{line.replace(' ', '')}" for line in lines if line[:1].isalpha()]
    server = subprocess.Popen([programs / "postgres", "-k", reachable, *settings], **options)
    threading.Thread(target=_stop_when_unused, args=(server, users), daemon=True).start()
    if server.wait() > 0:
        # All that it holds can be loaded again, so a cluster that does not start is made anew.
        (home / "ready").unlink(missing_ok=True)
        sys.exit("The server failed.")


def _create(programs: Path, options: dict[str, Any]) -> None:
    """Text sorts by code point: no other order is the same on every machine."""
    locale = ["--encoding=UTF8", "--locale=C", "--lc-ctype=C.UTF-8"]
    access = ["--username=admin", "--auth-local=trust", "--auth-host=reject"]
    initdb: list[str | Path] = [
        programs / "initdb",
        "--no-sync",
        "--wal-segsize=1",
        *locale,
        *access,
    ]
    single: list[str | Path] = [
        programs / "postgres",
        "--single",
        "-F",
        "-j",
        "--exit_on_error=on",
        "template1",
    ]
    template = (_HERE / "template.sql").read_bytes()
    for command, given in ((initdb, b""), (single, template)):
        if subprocess.run(command, input=given, **options).returncode:
            sys.exit("The cluster could not be made.")


def _confine() -> None:
    # SIGQUIT is PostgreSQL's immediate shutdown.
    ctypes.CDLL(None).prctl(_PR_SET_PDEATHSIG, signal.SIGQUIT)
    signal.pthread_sigmask(signal.SIG_SETMASK, ())
    resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
    if resource.getrlimit(resource.RLIMIT_DATA)[0] == resource.RLIM_INFINITY:
        resource.setrlimit(resource.RLIMIT_DATA, (_MOST_BYTES, _MOST_BYTES))


def _stop_when_unused(server: subprocess.Popen[bytes], users: int) -> None:
    """The lock is kept until this process ends, so a newcomer waits and then starts another."""
    fcntl.flock(users, fcntl.LOCK_EX)
    server.send_signal(signal.SIGQUIT)


if __name__ == "__main__":
    os.chdir(sys.argv[2])
    keep(Path(sys.argv[1]))
