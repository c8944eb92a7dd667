import gc
import os
import subprocess
import sys
import tempfile
import threading
from pathlib import Path

import pytest
from hypothesis import settings

from tests.support.screen import virtual_screen

os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
os.environ.setdefault("LP_NUM_THREADS", "0")  # the cores are busy, so Mesa's threads only add work
os.environ["PYOPENGL_ERROR_CHECKING"] = "1"
settings.register_profile("seeded", derandomize=True, deadline=None, database=None, max_examples=40)
settings.load_profile("seeded")
os.environ.pop("PYTHONDONTWRITEBYTECODE", None)  # or each of the many subprocesses compiles the project again
sys.dont_write_bytecode = False
os.environ["PYTHONPATH"] = os.pathsep.join(  # the processes that tests start import from `tests.support` too
    filter(None, [os.environ.get("PYTHONPATH"), str(Path(__file__).parents[1])])
)

SLOW_FIXTURES = {"artist", "browser", "command", "served", "skinned"}


def pytest_configure(config):
    from beastwright.app.tasks import process_pool  # numpy is imported only once its thread count is set
    from tests.support import build_cache, heap

    if not hasattr(config, "workerinput"):  # xdist's workers inherit the folder
        folder = tempfile.TemporaryDirectory(prefix="beastwright-builds-")
        config.add_cleanup(folder.cleanup)
        os.environ[build_cache.FOLDER_VARIABLE] = folder.name
    heap.keep_freed_memory()
    build_cache.install()
    process_pool._LIBRARIES = "tests.support.worker_preload"


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    """Marks as slow whatever needs a slow fixture or a stored look, unless it is marked `smoke`."""
    for item in items:
        if item.get_closest_marker("smoke"):
            continue
        if SLOW_FIXTURES.intersection(item.fixturenames) or item.path.name == "test_same_creature.py":
            item.add_marker("slow")


def pytest_collection_finish():
    gc.freeze()  # full collections then skip the imported libraries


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
def small_textures(monkeypatch):
    """For a test that exports with the default options and does not look at the textures."""
    from tests.support import build_cache

    monkeypatch.setenv(build_cache.SMALL_TEXTURES, "1")


@pytest.fixture
def command(no_display):
    """Runs the command line in a process of its own."""

    def run(*arguments):
        line = [sys.executable, "-m", "beastwright.app", *map(str, arguments)]
        return subprocess.run(line, capture_output=True, text=True, timeout=240)

    return run
