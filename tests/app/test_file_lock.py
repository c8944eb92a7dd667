"""The lock that pools, working copies and briefs share."""

import os
import subprocess
import sys

from beastwright.app.system.file_lock import FileLock

HOLDER = """
import pathlib, sys
from beastwright.app.system.file_lock import FileLock
lock = FileLock(pathlib.Path(sys.argv[1]))
print(lock.acquire(), flush=True)
input()
"""


def test_a_lock_is_held_by_one_process_and_clears_when_it_is_killed(tmp_path):
    path = tmp_path / "a.lock"
    with subprocess.Popen(
        [sys.executable, "-c", HOLDER, path], stdin=subprocess.PIPE, stdout=subprocess.PIPE
    ) as holder:
        assert holder.stdout.readline().strip() == b"True"
        assert FileLock(path).is_held_elsewhere() and not FileLock(path).acquire()
        holder.kill()
    assert path.exists() and not FileLock(path).is_held_elsewhere()
    lock = FileLock(path)
    assert lock.acquire()
    lock.release()
    assert not path.exists()


def test_a_held_lock_is_kept_fresh_until_it_is_dropped(tmp_path, monkeypatch, qtbot):
    monkeypatch.setattr("beastwright.app.system.file_lock._TOUCH_SECONDS", 0.01)
    lock = FileLock(path := tmp_path / "a.lock")
    assert lock.acquire()
    os.utime(path, (0, 0))
    qtbot.waitUntil(lambda: path.stat().st_mtime > 0)
    del lock
    assert not path.exists()
