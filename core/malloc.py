"""Sets how much freed memory glibc keeps. Left alone, it keeps all that the largest mesh ever took."""

import ctypes
import platform

_GLIBC = ctypes.CDLL(None) if platform.libc_ver()[0] == "glibc" else None
_M_TRIM_THRESHOLD, _M_MMAP_THRESHOLD, _M_ARENA_MAX = -1, -3, -8
_EXPORT_BYTES = 32 * 2**20  # An untextured export works in less than this.
DRAFT_BYTES = 2 * 2**20
"""Nearly all of the arrays that build a draft are smaller than this."""


def keep_heap_small(reused: int = 2**20) -> None:
    """Arrays of over `reused` bytes get pages of their own, which is slower, and threads share one heap."""
    if _GLIBC:
        _GLIBC.mallopt(_M_MMAP_THRESHOLD, reused)
        _GLIBC.mallopt(_M_TRIM_THRESHOLD, 8 * reused)
        _GLIBC.mallopt(_M_ARENA_MAX, 1)


def reuse_freed_memory() -> None:
    """Stop glibc from returning each step's arrays to the system, only to fault their pages in again for the next.

    It keeps twice the largest block that has been freed. After `keep_heap_small`, this changes nothing.
    """
    bytes(_EXPORT_BYTES // 2)


def release() -> None:
    if _GLIBC:
        _GLIBC.malloc_trim(0)
