"""The lock file that keeps two programs from having one pool, working copy or brief."""

import os
import threading
import weakref
from contextlib import suppress
from pathlib import Path

from beastwright.core.errors import PoolError
from beastwright.core.pool.backup import LOCK_SECONDS, lock_path

_TOUCH_SECONDS = LOCK_SECONDS / 4


class FileLock:
    """The file names its computer and process, so a killed program's lock clears at once on the same computer.

    Another computer cannot see the process and goes by the file's age, so the file is touched while it is held.
    A lock that is garbage collected is released.
    """

    def __init__(self, path: Path) -> None:
        from PySide6.QtCore import QLockFile  # Commands that take no lock do not load Qt.

        self.path, self._file, self._released = path, QLockFile(str(path)), threading.Event()
        self._file.setStaleLockTime(1000 * LOCK_SECONDS)

    def acquire(self, wait_ms: int = 0) -> bool:
        """Returns False if someone else holds the lock. A read-only folder has no lock to take, and gives True."""
        if not self._file.tryLock(wait_ms):
            return self._file.error() != self._file.LockError.LockFailedError
        weakref.finalize(self, self._released.set)
        threading.Thread(target=_keep_fresh, args=(self.path, self._released), daemon=True).start()
        return True

    def release(self) -> None:
        self._released.set()
        self._file.unlock()

    def is_held_elsewhere(self) -> bool:
        if not self.path.exists():
            return False
        if self._file.tryLock(0):
            self._file.unlock()
        return self._file.error() == self._file.LockError.LockFailedError

    def other_computer(self) -> str:
        """Returns the name of the computer that holds the lock, which is empty if it is this one or is unknown."""
        from PySide6.QtCore import QSysInfo

        _, computer, _ = self._file.getLockInfo() or (0, "", "")
        return "" if computer == QSysInfo.machineHostName() else computer


class PoolLock(FileLock):
    """It keeps two windows from having one pool open."""

    def __init__(self, pool: Path) -> None:
        """Takes the lock, and raises if another window has it."""
        super().__init__(lock_path(pool))
        if self.acquire():
            return
        if computer := self.other_computer():
            raise PoolError(
                f"{pool} is locked by the computer {computer}, through {self.path.name}. Close it there. "
                f"If that window is gone, the lock clears within {LOCK_SECONDS // 60} minutes."
            )
        raise PoolError(f"{pool} is already open in another window. Use that window, or another pool.")


def _keep_fresh(path: Path, released: threading.Event) -> None:
    while not released.wait(_TOUCH_SECONDS):
        with suppress(OSError):  # The drive may be away for a moment.
            os.utime(path)
