"""The lock that keeps two windows from having one pool open."""

from pathlib import Path

from beastwright.app.system.file_lock import FileLock
from beastwright.core.errors import PoolError
from beastwright.core.pool.backup import LOCK_SECONDS, lock_path


class PoolLock(FileLock):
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
