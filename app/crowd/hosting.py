"""Whether a brief is being served, and serving it from the window in a process of its own."""

import multiprocessing
import signal
import sqlite3
import threading
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from multiprocessing.connection import Connection
from pathlib import Path

import numpy as np

from beastwright.core.crowd.contest import Contest
from beastwright.core.errors import BeastwrightError
from beastwright.core.pool import database
from beastwright.core.pool.pool import Pool

LOOPBACK, EVERYWHERE = "127.0.0.1", "0.0.0.0"


def _lock_file(contest: Contest) -> Path:
    """SQLite's locks work on every system, and go when their process does."""
    return Path(f"{contest.pool.path.resolve()}.brief{contest.id}.lock")


@contextmanager
def serving(contest: Contest) -> Iterator[None]:
    """Only one server at a time has a brief."""
    path = _lock_file(contest)
    with database.reported(contest.pool.path):
        lock = sqlite3.connect(path, timeout=1, isolation_level=None)
    with closing(lock):
        try:
            lock.execute("PRAGMA journal_mode = OFF")
            lock.execute("BEGIN EXCLUSIVE")
        except sqlite3.Error:
            raise BeastwrightError(f"This brief is being served already, at {contest.brief().link}") from None
        try:
            yield
        finally:
            with suppress(OSError):
                path.unlink()


def is_served(contest: Contest) -> bool:
    try:
        with closing(sqlite3.connect(f"{_lock_file(contest).as_uri()}?mode=ro", timeout=0, uri=True)) as lock:
            lock.execute("PRAGMA schema_version")
    except sqlite3.Error as error:
        return error.sqlite_errorcode == sqlite3.SQLITE_BUSY
    return False


class Host:
    """The server stops when this does, even if the window is killed."""

    def __init__(self, contest: Contest, host: str, jobs: int) -> None:
        context = multiprocessing.get_context("spawn")
        self._line, theirs = context.Pipe()
        self._process = context.Process(target=_run, args=(contest.pool.path, contest.id, host, jobs, theirs))
        self._process.start()
        theirs.close()
        self.stopping = False

    @property
    def running(self) -> bool:
        return self._process.is_alive()

    def problem(self) -> str | None:
        """Why it has ended, if it was not asked to."""
        if self.stopping:
            return None
        with suppress(EOFError, OSError):
            if self._line.poll():
                return str(self._line.recv())
        return "The rating server stopped unexpectedly. Every rating is safe; start it again."

    def stop(self) -> None:
        self.stopping = True
        self._line.close()


def _run(path: Path, brief_id: int, host: str, jobs: int, line: Connection) -> None:
    from beastwright.app.crowd.server import serve

    def watch() -> None:
        with suppress(EOFError, OSError):
            line.recv()
        stop.set()

    signal.signal(signal.SIGINT, signal.SIG_IGN)
    stop = threading.Event()
    threading.Thread(target=watch, daemon=True).start()
    try:
        with Pool(path) as pool:
            serve(Contest(pool, brief_id), host, None, jobs, np.random.default_rng(), stop, _ignore, _ignore)
    except BeastwrightError as error:
        with suppress(OSError):
            line.send(str(error))


def _ignore(news: str) -> None:
    """The window reads all that it shows from the pool."""
