"""Whether a brief is being served, and serving it from the window in a process of its own."""

import multiprocessing
import signal
import sqlite3
import threading
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from functools import partial
from multiprocessing.connection import Connection
from pathlib import Path

import numpy as np

from beastwright.app.system.error_log import log_error
from beastwright.core.errors import BeastwrightError
from beastwright.core.pool import database
from beastwright.core.pool.pool import Pool
from beastwright.core.rating.campaign import Campaign

LOOPBACK, EVERYWHERE = "127.0.0.1", "0.0.0.0"


def _lock_file(campaign: Campaign) -> Path:
    """SQLite's locks work on every system, and go when their process does."""
    return Path(f"{campaign.pool.path.resolve()}.brief{campaign.id}.lock")


@contextmanager
def serving(campaign: Campaign) -> Iterator[None]:
    """Only one server at a time has a brief."""
    path = _lock_file(campaign)
    with database.reported(campaign.pool.path):
        lock = sqlite3.connect(path, timeout=1, isolation_level=None)
    with closing(lock):
        with database.reported(path):
            try:
                lock.execute("PRAGMA journal_mode = OFF")
                lock.execute("BEGIN EXCLUSIVE")
            except sqlite3.OperationalError as error:
                if error.sqlite_errorcode != sqlite3.SQLITE_BUSY:
                    raise
                raise BeastwrightError(f"This brief is being served already, at {campaign.brief().link}") from None
        try:
            yield
        finally:
            with suppress(OSError):
                path.unlink()


def is_served(campaign: Campaign) -> bool:
    if not (path := _lock_file(campaign)).exists():
        return False
    try:
        with closing(sqlite3.connect(path, timeout=0)) as lock:  # not by a URI, which cannot name a network share
            lock.execute("PRAGMA schema_version")
    except sqlite3.Error as error:
        return error.sqlite_errorcode == sqlite3.SQLITE_BUSY
    return False


class ServerProcess:
    """The server stops when this does, even if the window is killed."""

    def __init__(self, campaign: Campaign, host: str, jobs: int) -> None:
        context = multiprocessing.get_context("spawn")
        self._line, theirs = context.Pipe()
        self._process = context.Process(target=_run, args=(campaign.pool.path, campaign.id, host, jobs, theirs))
        self.campaign, self.opened, self.stopping = campaign, False, False
        self._problem: str | None = None
        with theirs:
            try:
                self._process.start()
            except OSError as error:
                self._problem = f"The rating server could not be started: {error.strerror}."

    @property
    def running(self) -> bool:
        return self._process.is_alive()

    def news(self) -> list[str]:
        """What the server has said since the last call."""
        news = []
        with suppress(EOFError, OSError):
            while self._line.poll():
                kind, text = self._line.recv()
                if kind == "opened":
                    self.opened = True
                elif kind == "problem":
                    self._problem = text
                else:
                    news.append(text)
        return news

    def problem(self) -> str | None:
        """Why it has ended, if it was not asked to. Read the last `news` first."""
        if self.stopping:
            return None
        return self._problem or f"The rating server ended without saying why (exit code {self._process.exitcode})."

    def stop(self) -> None:
        self.stopping = True
        self._line.close()


def _run(path: Path, brief_id: int, host: str, jobs: int, line: Connection) -> None:
    def watch() -> None:
        with suppress(EOFError, OSError):
            line.recv()
        stop.set()

    def send(kind: str, text: str) -> None:
        with suppress(OSError):  # the window has gone
            line.send((kind, text))

    signal.signal(signal.SIGINT, signal.SIG_IGN)
    stop, rng = threading.Event(), np.random.default_rng()
    threading.Thread(target=watch, daemon=True).start()
    try:
        from beastwright.app.rating_server.addresses import listen
        from beastwright.app.rating_server.server import serve

        with Pool(path) as pool:
            campaign = Campaign(pool, brief_id)
            with serving(campaign), listen(host, None, pool, campaign) as listener:
                serve(campaign, listener, jobs, rng, stop, partial(send, "opened"), partial(send, "news"))
    except BeastwrightError as error:
        send("problem", str(error))
    except Exception as error:  # the window reports it
        send("problem", log_error(error))
