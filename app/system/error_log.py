"""Writes unexpected errors to errors.log, for a bug report."""

import logging
import platform
from concurrent.futures import BrokenExecutor
from contextlib import closing, suppress

from beastwright.app.system import user_paths
from beastwright.core.errors import BeastwrightError

WORKER_ENDED = "A worker process ended before it had finished, and gave no reason. Try again."
_MOST_BYTES = 2**20


def explain(error: BaseException) -> str:
    """Returns one line for the artist, which says only what the error shows. An unexpected error is logged."""
    if isinstance(error, BeastwrightError):
        return str(error)
    if isinstance(error, BrokenExecutor):
        return WORKER_ENDED
    return log_error(error)


def log_error(error: BaseException) -> str:
    """Logs the error, and returns one line about it for the artist."""
    what = " ".join(f"{type(error).__name__}: {error}".split())[:300]
    with suppress(OSError):
        _write(logging.makeLogRecord({"msg": what, "exc_info": (type(error), error, error.__traceback__)}))
        return f"Something unexpected went wrong ({what}). The details are in {user_paths.error_log()}."
    return f"Something unexpected went wrong ({what})."


def capture_logging() -> None:
    """Sends every `logging` error of this process to the file. Beastwright's own warnings still go to stderr."""
    logging.getLogger().addHandler(_HANDLER)
    if logging.lastResort:
        logging.getLogger("beastwright").addHandler(logging.lastResort)


class _ErrorLogHandler(logging.Handler):
    def emit(self, record: logging.LogRecord) -> None:
        with suppress(OSError):
            _write(record)


_HANDLER = _ErrorLogHandler(logging.ERROR)


def _write(record: logging.LogRecord) -> None:
    """The file is open only for one entry, because several processes share it and Windows cannot rotate an open one."""
    from importlib.metadata import version
    from logging.handlers import RotatingFileHandler

    path = user_paths.error_log()
    path.parent.mkdir(parents=True, exist_ok=True)
    heading = f"Beastwright {version('beastwright')}, Python {platform.python_version()}, {platform.platform()}"
    with closing(RotatingFileHandler(path, "a", _MOST_BYTES, 1, "utf-8", errors="backslashreplace")) as file:
        file.namer = lambda _: str(path.with_suffix(".old.log"))
        file.setFormatter(logging.Formatter(f"\n%(asctime)s {heading}\n%(message)s"))
        file.emit(record)
