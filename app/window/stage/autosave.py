"""The file that holds a window's stage between saves, so that neither quitting nor a crash loses it."""

import hashlib
from contextlib import suppress
from itertools import count
from pathlib import Path
from typing import NamedTuple

from beastwright.app.system import user_paths
from beastwright.app.system.file_lock import FileLock
from beastwright.core.errors import BeastwrightError
from beastwright.core.files import explained, read_json
from beastwright.core.stage.stage import Stage
from beastwright.core.stage.stage_file import load_stage, save_stage


class AutosavedStage(NamedTuple):
    stage: Stage
    path: Path | None = None
    """This is the artist's own file, which Save writes."""
    digest: str | None = None
    """This is the digest of that file as this window last read or wrote it."""
    modified: bool = False


def digest_of(path: Path) -> str | None:
    """Returns None if the file is missing or cannot be read."""
    try:
        with path.open("rb") as file:
            return hashlib.file_digest(file, "sha256").hexdigest()
    except OSError:
        return None


def read_snapshot(path: Path) -> AutosavedStage:
    digest = digest_of(path)  # first, so that a change during the reading counts as a change
    return AutosavedStage(load_stage(path), path.resolve(), digest)


class WorkingCopy:
    """Each open window locks one of its own. A new window takes one with unsaved work, if a closed window left any."""

    def __init__(self) -> None:
        first = user_paths.working_stage()
        with suppress(OSError):  # writing reports it
            first.parent.mkdir(parents=True, exist_ok=True)
        existing = sorted(first.parent.glob(f"{first.stem}*.stage"), key=lambda path: path.stem)
        abandoned = (path for path in existing if not _lock_of(path).is_held_elsewhere())
        unsaved = [path for path in abandoned if _origin(path).get("modified", True)]
        numbered = (first if number == 1 else first.with_stem(f"{first.stem} {number}") for number in count(1))
        while True:
            self.path = unsaved.pop(0) if unsaved else next(numbered)
            self._lock = _lock_of(self.path)
            if self._lock.acquire():
                break
        self.others = unsaved
        """These are further unsaved stages that closed windows left."""

    def release(self) -> None:
        self._lock.release()

    def read(self) -> AutosavedStage:
        """Reads the artist's file if it changed after all was saved. If it is gone, the copy counts as unsaved."""
        if not self.path.exists():
            return AutosavedStage(Stage())
        origin = _origin(self.path)
        path = Path(str(origin["path"])) if origin.get("path") else None
        kept = AutosavedStage(
            load_stage(self.path), path, str(origin.get("digest")), bool(origin.get("modified", True))
        )
        if kept.modified or path is None or digest_of(path) == kept.digest:
            return kept
        try:
            return read_snapshot(path)
        except BeastwrightError:
            return kept._replace(modified=True)

    def write(self, snapshot: AutosavedStage) -> AutosavedStage:
        """Where the stage came from goes into the same file, so that a crash cannot pair it with another stage."""
        origin = {"path": str(snapshot.path or ""), "digest": snapshot.digest, "modified": snapshot.modified}
        save_stage(snapshot.stage, self.path, origin)
        return snapshot

    def set_aside(self) -> Path:
        with explained(self.path, "move"):
            return self.path.replace(self.path.with_name(f"Unreadable {self.path.stat().st_mtime_ns}.stage"))


def _origin(path: Path) -> dict[str, object]:
    try:
        document = read_json(path)
    except BeastwrightError:
        return {}
    origin = document.get("origin") if isinstance(document, dict) else None
    return origin if isinstance(origin, dict) else {}


def _lock_of(path: Path) -> FileLock:
    return FileLock(Path(f"{path}.lock"))
