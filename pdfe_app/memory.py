"""Give a closed tab's memory back to the system."""

import asyncio
import ctypes
import gc
import platform

import pyarrow as pa

_GRACE_SECONDS = 5  # for the tab's work to notice that it was cancelled, and for Panel to drop its page
_GLIBC = ctypes.CDLL(None) if platform.libc_ver()[0] == "glibc" else None
_M_TRIM_THRESHOLD, _M_MMAP_THRESHOLD = -1, -3


def keep_heaps_short() -> None:
    """By default a thread's heap may keep 64 MB of freed memory at its end, where no trim reaches."""
    if _GLIBC:
        _GLIBC.mallopt(_M_TRIM_THRESHOLD, 2 * 2**20)
        _GLIBC.mallopt(_M_MMAP_THRESHOLD, 31 * 2**20)  # what it would grow to, had we left the other alone


def release_soon() -> None:
    asyncio.get_running_loop().call_later(_GRACE_SECONDS, _release)


def _release() -> None:
    gc.collect()
    pa.default_memory_pool().release_unused()
    if _GLIBC:  # it keeps what was freed
        _GLIBC.malloc_trim(0)
