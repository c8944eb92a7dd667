"""Has glibc keep freed memory for reuse.

The app hands large arrays back to the system at once, to stay small. Faulting their pages in again takes about a tenth
of the tests' time. Commands that run in a process of their own still set up their workers as the app does.
"""

import os

from beastwright.core import malloc

_MAPPED_FROM, _KEPT = 32 * 2**20, 256 * 2**20


def keep_freed_memory():
    """For this process, in which the app's own settings then do nothing, and for those that it starts."""
    os.environ.update(MALLOC_MMAP_THRESHOLD_=str(_MAPPED_FROM), MALLOC_TRIM_THRESHOLD_=str(_KEPT))
    if glibc := malloc._GLIBC:
        glibc.mallopt(malloc._M_MMAP_THRESHOLD, _MAPPED_FROM)
        glibc.mallopt(malloc._M_TRIM_THRESHOLD, _KEPT)
        malloc._GLIBC = None
