"""The folder in which sculpts wait for Beastwright's window, and the answers that the window leaves there."""

import os
import re
import secrets
import sys
import time
from contextlib import suppress
from itertools import chain, count
from pathlib import Path

from .errors import AddonError

_LONGEST_NAME = 40


def inbox_folder() -> Path:
    """It is in Beastwright's own folder, which `BEASTWRIGHT_HOME` can move."""
    if home := os.environ.get("BEASTWRIGHT_HOME"):
        return Path(home) / "inbox"
    if sys.platform == "win32":
        data = os.environ.get("LOCALAPPDATA") or Path.home() / "AppData" / "Local"
    elif sys.platform == "darwin":
        data = Path.home() / "Library" / "Application Support"
    else:
        data = os.environ.get("XDG_DATA_HOME", "").strip() or Path.home() / ".local" / "share"
    return Path(data) / "Beastwright" / "inbox"


def post(creature: str, content: bytes) -> Path:
    name = re.sub(r"[^\w -]", "_", creature)[:_LONGEST_NAME]
    sent = f"{name} {time.strftime('%Y-%m-%d %H%M%S')}"
    paths = (inbox_folder() / f"{sent}{ending}.glb" for ending in chain([""], (f"-{number}" for number in count(2))))
    path = next(each for each in paths if not (os.path.lexists(each) or os.path.lexists(each.with_suffix(".txt"))))
    write_whole(path, content)
    return path


def take_answer(sculpt: Path) -> str | None:
    """Return what the window has done with a sculpt, or None while it waits."""
    if sculpt.exists():
        return None
    with suppress(OSError):
        answer = sculpt.with_suffix(".txt").read_text("utf-8", "replace")
        sculpt.with_suffix(".txt").unlink()
        return answer
    return "The sculpt has left Beastwright's inbox, with no answer."


def write_whole(path: Path, content: bytes) -> None:
    """No other program sees the file until it is complete."""
    scratch = path.with_name(f".{secrets.token_hex(6)}.part")
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        with scratch.open("wb") as file:
            file.write(content)
            file.flush()
            os.fsync(file.fileno())
        scratch.replace(path)
    except OSError as error:
        raise AddonError(f"Cannot write to {path.parent}: {error.strerror}.") from error
    finally:
        with suppress(OSError):
            scratch.unlink()
