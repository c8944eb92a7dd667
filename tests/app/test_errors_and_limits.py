import configparser
import io
import json
import os
import resource
import shlex
import sqlite3
import struct
import subprocess
import sys
import zipfile
import zlib
from contextlib import closing
from pathlib import Path

import pytest
from PySide6.QtCore import QTimer

from beastwright.app.cli import main
from beastwright.app.system import user_paths
from beastwright.app.window.startup import report_unexpected_errors
from beastwright.core import Pool, load_archetype
from beastwright.core.mesh_asset.packed_binding import PackedBinding
from tests.support.monkey import VIEWS, Monkey
from tests.support.monkey_files import write_files

MEMORY_CAP = 1500 * 2**20  # of address space, most of which the libraries take


@pytest.mark.usefixtures("idle_work")
def test_random_actions_in_every_view_raise_nothing_and_can_be_undone(artist, tmp_path, monkeypatch):
    """pytest-qt fails a test for any exception in a slot, and that includes GL errors."""
    monkeypatch.setenv("HOME", str(tmp_path))
    monkeypatch.setattr("tests.support.monkey.ACTIONS_IN_A_VIEW", 8)
    artist.window.resize(1280, 680)
    write_files(tmp_path)
    monkey = Monkey(artist.window, 0, tmp_path, quick=True)
    monkey.play(8 * len(VIEWS))
    assert len(monkey.visited) >= 7 and len(monkey.done) > 30
    assert monkey.undone["Undo"] and not monkey.faults


def test_an_unexpected_error_is_shown_and_logged_and_the_work_goes_on(artist, monkeypatch):
    monkeypatch.setattr(sys, "excepthook", sys.excepthook)
    report_unexpected_errors()
    QTimer.singleShot(0, lambda: 1 / 0)
    assert str(user_paths.error_log()) in artist.complaint()
    assert "ZeroDivisionError" in (log := user_paths.error_log().read_text()) and __file__ in log
    user_paths.error_log().unlink()
    artist.click(0)
    assert len(artist.document.picks) == 1


def test_an_unexpected_error_in_a_command_is_one_line_and_a_log(monkeypatch, capsys):
    monkeypatch.setattr("beastwright.core.genetics.breeding.population.generate", lambda *_, **__: {}["gone"])
    assert main(["generate"]) == 1
    [line] = capsys.readouterr().err.splitlines()
    assert "errors.log" in line and "Traceback" in user_paths.error_log().read_text()
    user_paths.error_log().unlink()


@pytest.mark.slow
def test_a_machine_without_opengl_33_is_told_so_in_a_dialog(qapp):
    script = """
from PySide6.QtCore import QTimer
from beastwright.app.window import startup
from beastwright.app.window.application import create_application
application = create_application()
QTimer.singleShot(0, lambda: (print((box := application.activeModalWidget()).text()), box.close()))
startup.open_window(None, None, 1)
"""
    old = os.environ | {"MESA_GL_VERSION_OVERRIDE": "2.1"}
    done = subprocess.run([sys.executable, "-c", script], env=old, capture_output=True, text=True, timeout=100)
    assert done.returncode == 1 and "needs OpenGL 3.3" in done.stdout and "Traceback" not in done.stderr


def test_the_desktop_entry_starts_this_installation(artist, tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_DATA_HOME", str(tmp_path))
    artist.window.commands["desktop"].trigger()
    entry = configparser.ConfigParser(interpolation=None)
    entry.read(tmp_path / "applications/beastwright.desktop")
    line, icon = shlex.split(entry["Desktop Entry"]["Exec"].replace("%F", "--version")), entry["Desktop Entry"]["Icon"]
    assert subprocess.check_output(line).startswith(b"beastwright ") and list(tmp_path.glob(f"icons/**/{icon}.svg"))


def hollow(name, start, size=3 * 2**30):
    with Path(name).open("wb") as file:
        file.write(start)
        file.truncate(size)
    return name


def written(name, content):
    Path(name).write_bytes(content if isinstance(content, bytes) else json.dumps(content).encode())
    return name


def creature_with(genes):
    return ["info", written("a.creature", {"format": "beastwright.creature", "version": 1, "genome": genes})]


def swollen_pool():
    with Pool("a.pool", create=True) as pool:
        pool.add_generation([load_archetype("wolf")])
    packer = zlib.compressobj(1)
    first, again = (packer.compress(bytes(2**24)) + packer.flush(zlib.Z_FULL_FLUSH) for _ in range(2))
    packed = first + 100 * again
    with closing(sqlite3.connect("a.pool")) as database, database:
        database.execute("update creatures set document = ?", [packed])
    return ["info", "Wolf", "--pool", "a.pool"]


def swollen_mesh():
    with zipfile.ZipFile(packed := io.BytesIO(), "w") as archive:
        archive.writestr("facts.json", "{}")
        archive.getinfo("facts.json").file_size = 5 * 2**30
    with Pool("a.pool", create=True) as pool:
        pool.add_generation([load_archetype("wolf")])
        pool.documents.set_mesh(pool.entries()[0].id, PackedBinding(packed.getvalue(), packed.getvalue()))
    return ["export", "Wolf", "--pool", "a.pool", "--out", "rigs"]


def gltf_of(count):
    accessor = {"componentType": 5126, "count": count, "type": "VEC3"}
    mesh = {"primitives": [{"attributes": {"POSITION": 0}}]}
    return {"asset": {"version": "2.0"}, "accessors": [accessor], "meshes": [mesh], "nodes": [{"mesh": 0}]}


PLY = b"ply\nformat binary_little_endian 1.0\nelement vertex 900000000\nproperty float x\nproperty float y\n"
PLY += b"property float z\nelement face 900000000\nproperty list uchar int vertex_indices\nend_header\n"
PAST_LIMITS = {
    "long creature": (lambda: ["info", hollow("a.creature", b"{")], "16 MB"),
    "deep creature": (lambda: ["info", written("a.creature", b"[" * 10**6)], "too deep"),
    "legs": (lambda: creature_with({"leg.count": 10**9}), "8"),
    "segments": (lambda: creature_with({"tail.count": 1, "tail.segment.count": 10**9}), "64"),
    "long ranges": (lambda: ["generate", "--ranges", hollow("a.ranges", b"{")], "16 MB"),
    "long stage": (lambda: ["stage", hollow("a.stage", b"{"), "--out", "a.png"], "16 MB"),
    "count": (lambda: ["generate", "--count", 10**9], "100,000"),
    "long obj": (lambda: ["info", hollow("a.obj", b"v 0 0 0\n")], "limit"),
    "long glb": (
        lambda: ["info", hollow("a.glb", b"glTF" + struct.pack("<4I", 2, 3 << 30, 3 << 29, 0x4E4F534A))],
        "limit",
    ),
    "stl": (
        lambda: ["info", hollow("a.stl", bytes(80) + struct.pack("<I", 30_000_000), 84 + 50 * 30_000_000)],
        "limit",
    ),
    "ply": (lambda: ["info", written("a.ply", PLY)], "limit"),
    "gltf": (lambda: ["info", written("a.gltf", gltf_of(3 * 10**9))], "limit"),
    "pool": (swollen_pool, "16 MB"),
    "mesh in a pool": (swollen_mesh, "4 GB"),
}


@pytest.mark.slow
@pytest.mark.parametrize("case", PAST_LIMITS)
def test_input_past_a_limit_is_refused_under_a_memory_cap(case):
    def cap():
        resource.setrlimit(resource.RLIMIT_AS, (MEMORY_CAP, MEMORY_CAP))
        resource.setrlimit(resource.RLIMIT_CPU, (20, 20))

    arguments, words = PAST_LIMITS[case]
    line = [sys.executable, "-m", "beastwright.app", *map(str, arguments())]
    done = subprocess.run(line, capture_output=True, text=True, preexec_fn=cap)
    [message] = done.stderr.splitlines()
    assert done.returncode == 1 and words in message and "unexpected" not in message


def test_creatures_that_are_announced_after_closing_start_no_work(artist, monkeypatch):
    context, started = artist.window.context, []
    artist.window.close()
    monkeypatch.setattr(context.scheduler, "submit", lambda *task: started.append(task))
    context.generations.expected.emit([load_archetype("wolf").genome])
    assert not started
