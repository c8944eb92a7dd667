"""Has glibc hand freed memory back. Left alone, it keeps all that the largest mesh ever took."""

import ctypes
import platform

_GLIBC = ctypes.CDLL(None) if platform.libc_ver()[0] == "glibc" else None
_M_TRIM_THRESHOLD, _M_MMAP_THRESHOLD, _M_ARENA_MAX = -1, -3, -8


def keep_heap_small() -> None:
    """Large arrays get pages of their own, and threads share one heap."""
    if _GLIBC:
        _GLIBC.mallopt(_M_MMAP_THRESHOLD, 2**20)
        _GLIBC.mallopt(_M_TRIM_THRESHOLD, 8 * 2**20)
        _GLIBC.mallopt(_M_ARENA_MAX, 1)


def release() -> None:
    if _GLIBC:
        _GLIBC.malloc_trim(0)
