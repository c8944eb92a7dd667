"""The lock that keeps two windows from having one pool open."""

import os
from contextlib import suppress
from pathlib import Path

from PySide6.QtCore import QLockFile, QObject, QSysInfo, QTimer

from beastwright.core.errors import PoolError
from beastwright.core.pool.backup import LOCK_SECONDS, lock_path


class PoolLock(QObject):
    """The file names its computer and process, so a killed window's lock clears at once on the same computer.

    Another computer cannot see the process. It goes by the file's age, so the file is touched while it is held.
    """

    def __init__(self, parent: QObject, pool: Path) -> None:
        """Raises if another window has the lock. In a read-only folder there is no lock to take."""
        path = lock_path(pool)
        file = QLockFile(str(path))
        file.setStaleLockTime(1000 * LOCK_SECONDS)
        if not file.tryLock(0) and file.error() == QLockFile.LockError.LockFailedError:
            _, computer, _ = file.getLockInfo() or (0, "", "")
            if computer in ("", QSysInfo.machineHostName()):
                raise PoolError(f"{pool} is already open in another window. Use that window, or another pool.")
            raise PoolError(
                f"{pool} is locked by the computer {computer}, through {path.name}. Close it there. "
                f"If that window is gone, the lock clears within {LOCK_SECONDS // 60} minutes."
            )
        super().__init__(parent)
        self._file, self._path = file, path
        self._timer = QTimer(self, interval=1000 * LOCK_SECONDS // 4)
        self._timer.timeout.connect(self.touch)
        self._timer.start()

    def touch(self) -> None:
        if self._file.isLocked():
            with suppress(OSError):  # the drive may be away for a moment
                os.utime(self._path)

    def release(self) -> None:
        self._timer.stop()
        self._file.unlock()
        self.deleteLater()
