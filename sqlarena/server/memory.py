"""How a long-lived process frees memory."""

import ctypes
import gc
import platform

_M_TRIM_THRESHOLD, _M_MMAP_THRESHOLD = -1, -3
_LARGE_BLOCK = 1_000_000


def collect_less_often() -> None:
    """Imports, migrations and batches make many objects, which by default are scanned often."""
    gc.freeze()
    gc.set_threshold(20_000)


def return_large_blocks_when_freed() -> None:
    """By default glibc keeps freed blocks of up to 32 MB for reuse, in each thread's arena."""
    if platform.libc_ver()[0] == "glibc":
        libc = ctypes.CDLL(None)
        libc.mallopt(_M_MMAP_THRESHOLD, _LARGE_BLOCK)
        libc.mallopt(_M_TRIM_THRESHOLD, 2 * _LARGE_BLOCK)
