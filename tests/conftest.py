import os
import subprocess
import sys
import threading

import pytest
from hypothesis import settings

from tests.support.screen import virtual_screen

os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
os.environ["PYOPENGL_ERROR_CHECKING"] = "1"
settings.register_profile("seeded", derandomize=True, deadline=None, database=None, max_examples=40)
settings.load_profile("seeded")


@pytest.fixture(scope="session")
def qapp():
    from beastwright.app.window.application import create_application

    with virtual_screen():
        application = create_application()
        yield application
        application.shutdown()


@pytest.fixture(autouse=True)
def private_home(tmp_path, monkeypatch):
    monkeypatch.setenv("BEASTWRIGHT_HOME", str(tmp_path / "home"))
    monkeypatch.chdir(tmp_path)
    yield
    log = tmp_path / "home" / "errors.log"
    assert not log.exists(), log.read_text()


@pytest.fixture(autouse=True)
def no_leaked_threads():
    before = set(threading.enumerate())
    yield
    # Qt's own threads appear here as dummies once they have run Python, and cannot be joined.
    for thread in set(threading.enumerate()) - before:
        if not isinstance(thread, threading._DummyThread):
            thread.join(5)
            assert not thread.is_alive(), f"{thread} was left running"


@pytest.fixture
def no_display(monkeypatch):
    for name in ("DISPLAY", "WAYLAND_DISPLAY", "QT_QPA_PLATFORM"):
        monkeypatch.delenv(name, raising=False)


@pytest.fixture
def command(no_display):
    """Runs the command line in a process of its own."""

    def run(*arguments):
        line = [sys.executable, "-m", "beastwright.app", *map(str, arguments)]
        return subprocess.run(line, capture_output=True, text=True, timeout=240)

    return run
