"""Keeps what went wrong unexpectedly, for a bug report."""

import platform
import traceback
from concurrent.futures import BrokenExecutor
from contextlib import suppress
from datetime import datetime
from importlib.metadata import version

from beastwright.app.system import user_paths
from beastwright.core.errors import BeastwrightError

WORKER_ENDED = "A worker process ended before it had finished, and gave no reason. Try again."
_MOST_BYTES = 2**20


def explain(error: BaseException) -> str:
    """One line for the artist, which says only what the error shows. An unexpected one is logged."""
    if isinstance(error, BeastwrightError):
        return str(error)
    if isinstance(error, BrokenExecutor):
        return WORKER_ENDED
    return log_error(error)


def log_error(error: BaseException) -> str:
    """Gives one line about it for the artist."""
    path, what = user_paths.error_log(), " ".join(f"{type(error).__name__}: {error}".split())[:300]
    heading = f"Beastwright {version('beastwright')}, Python {platform.python_version()}, {platform.platform()}"
    entry = f"\n{datetime.now():%Y-%m-%d %H:%M:%S} {heading}\n{''.join(traceback.format_exception(error))}"
    with suppress(OSError):
        path.parent.mkdir(parents=True, exist_ok=True)
        if path.exists() and path.stat().st_size > _MOST_BYTES:
            path.replace(path.with_suffix(".old.log"))
        with path.open("a", encoding="utf-8", errors="backslashreplace") as log:
            log.write(entry)
        return f"Something unexpected went wrong ({what}). The details are in {path}."
    return f"Something unexpected went wrong ({what})."
