"""Runs a rating server in a child process of the window, and allows only one server for each brief."""

import multiprocessing
import signal
import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from functools import partial
from multiprocessing.connection import Connection
from pathlib import Path

import numpy as np

from beastwright.app.system.error_log import capture_logging, log_error
from beastwright.app.system.file_lock import FileLock
from beastwright.core.errors import BeastwrightError
from beastwright.core.pool.pool import Pool
from beastwright.core.rating.campaign import Campaign

LOOPBACK, EVERYWHERE = "127.0.0.1", "0.0.0.0"


def _lock_of(campaign: Campaign) -> FileLock:
    return FileLock(Path(f"{campaign.pool.path.resolve()}.brief{campaign.id}.lock"))


@contextmanager
def serving(campaign: Campaign) -> Iterator[None]:
    """Holds the brief's lock, and raises if another server has it."""
    lock = _lock_of(campaign)
    if not lock.acquire(wait_ms=1000):  # `is_served` takes a free lock for a moment.
        raise BeastwrightError(f"This brief is being served already, at {campaign.brief().link}")
    try:
        yield
    finally:
        lock.release()


def is_served(campaign: Campaign) -> bool:
    return _lock_of(campaign).is_held_elsewhere()


class ServerProcess:
    """The server stops when its pipe to the window closes, even if the window is killed."""

    def __init__(self, campaign: Campaign, host: str, jobs: int) -> None:
        context = multiprocessing.get_context("spawn")
        self._pipe, theirs = context.Pipe()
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
        """Returns what the server has said since the last call."""
        news = []
        with suppress(EOFError, OSError):
            while self._pipe.poll():
                kind, text = self._pipe.recv()
                if kind == "opened":
                    self.opened = True
                elif kind == "problem":
                    self._problem = text
                else:
                    news.append(text)
        return news

    def problem(self) -> str | None:
        """Returns why the server ended, unless it was asked to. Read the last `news` first."""
        if self.stopping:
            return None
        return self._problem or f"The rating server ended without saying why (exit code {self._process.exitcode})."

    def stop(self) -> None:
        self.stopping = True
        self._pipe.close()


def _run(path: Path, brief_id: int, host: str, jobs: int, pipe: Connection) -> None:
    def watch() -> None:
        with suppress(EOFError, OSError):
            pipe.recv()
        stop.set()

    def send(kind: str, text: str) -> None:
        with suppress(OSError):  # the window has gone
            pipe.send((kind, text))

    signal.signal(signal.SIGINT, signal.SIG_IGN)
    capture_logging()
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
