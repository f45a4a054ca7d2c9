"""How many processes are worth running at once."""

import os
from collections.abc import Iterator
from contextlib import suppress
from math import ceil
from pathlib import Path


def cores(root: Path = Path("/")) -> int:
    """Those that this process may run on, or fewer under a container's CPU quota."""
    has_affinity = hasattr(os, "sched_getaffinity")
    given = len(os.sched_getaffinity(0)) if has_affinity else os.cpu_count() or 1
    return min([given, *_quotas(root)])


def _quotas(root: Path) -> Iterator[int]:
    """A quota may be set on this process's control group, or on any above it."""
    for folder in _control_groups(root):
        for names in (["cpu.max"], ["cpu.cfs_quota_us", "cpu.cfs_period_us"]):
            # With no quota, version 2 says "max" and version 1 says -1.
            with suppress(OSError, ValueError):
                text = " ".join((folder / name).read_text(encoding="ascii") for name in names)
                quota, period = map(int, text.split())
                if quota > 0:
                    yield ceil(quota / period)


def _control_groups(root: Path) -> Iterator[Path]:
    with suppress(OSError):
        for line in (root / "proc/self/cgroup").read_text(encoding="utf-8").splitlines():
            _, controllers, name = line.split(":", 2)
            if not controllers or "cpu" in controllers.split(","):
                group = Path(name.lstrip("/"))
                for each in (group, *group.parents):
                    yield root / "sys/fs/cgroup" / controllers / each
