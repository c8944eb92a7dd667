"""The parts of the self-contained app that run without PyInstaller. `scripts/check_app.py` checks a built one."""

import ctypes
import os
import runpy
import subprocess
import sys
from importlib.metadata import distribution, files
from pathlib import Path

import pytest

PACKAGING = Path(__file__).parents[1] / "packaging"
ENTRY = PACKAGING / "entry.py"


@pytest.mark.parametrize("users", [{}, {"LD_LIBRARY_PATH": "/studio"}])
def test_programs_that_the_app_starts_get_the_users_environment(users, monkeypatch):
    frozen = {"LD_LIBRARY_PATH": "/app", "_PYI_ARCHIVE_FILE": "x", "QT_PLUGIN_PATH": "/app", "OCIO": "studio.ocio"}
    monkeypatch.setattr(os, "environ", frozen | {f"{name}_ORIG": value for name, value in users.items()})
    monkeypatch.setattr(sys, "platform", "linux")
    runpy.run_path(str(ENTRY))["restore_environment"]()
    assert os.environ == users | {"OCIO": "studio.ocio"}


@pytest.mark.parametrize("start", [[], ["-P", "-m", "beastwright.app"]])
def test_the_app_runs_a_command_with_no_console(start):
    script = f"import runpy, sys; sys.stdout = sys.stderr = None; runpy.run_path({str(ENTRY)!r}, run_name='__main__')"
    subprocess.run([sys.executable, "-c", script, *start, "addon", "--out", "addon.zip"], check=True)
    assert Path("addon.zip").exists()


def test_a_module_that_is_stood_in_for_says_so_when_it_is_used():
    script = f"""
import runpy
runpy.run_path({str(PACKAGING / "stand_ins.py")!r}, run_name="__main__")
from PySide6.QtOpenGL import QOpenGLBuffer
print("imported")
QOpenGLBuffer()
"""
    done = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True)
    assert done.stdout == "imported\n"
    assert "ImportError: PySide6.QtOpenGL is not in the self-contained app" in done.stderr


@pytest.mark.skipif(sys.platform != "linux", reason="It reads ELF files.")
def test_a_library_without_its_gaps_and_private_names_is_smaller_and_still_works(tmp_path):
    (source,) = [path.locate() for path in files("embreex") if path.name.startswith("libtbb")]
    library = runpy.run_path(str(PACKAGING / "elf.py"))["SharedLibrary"](source)
    hidden = "_ZN3tbb6detail2r115allocate_memoryEm"
    assert ctypes.CDLL(source)[hidden]
    library.hide(lambda name, is_function: is_function and name.startswith(b"_Z"))
    size = (tmp_path / "small.so").write_bytes(library.compacted())
    small = ctypes.CDLL(tmp_path / "small.so")
    assert size < source.stat().st_size / 2
    assert small.TBB_runtime_interface_version() == ctypes.CDLL(source).TBB_runtime_interface_version()
    assert not hasattr(small, hidden)


@pytest.mark.slow
def test_a_library_that_has_no_notice_stops_the_build():
    find_origins = runpy.run_path(str(PACKAGING / "licences.py"))["find_origins"]
    find_origins.__globals__["distributions"] = lambda: [distribution("PySide6_Essentials")]
    qt = {path.name: str(path.locate()) for path in files("PySide6_Essentials") if "Qt6" in path.name}
    if not qt:
        pytest.skip("Qt's libraries have other names on macOS.")
    core, qml = (min(name for name in qt if f"Qt6{module}." in name) for module in ("Core", "Qml"))
    assert find_origins([(core, qt[core], "BINARY")]) == ({"PySide6_Essentials"}, [])
    with pytest.raises(SystemExit, match=f"no notice in packaging/notices.toml: {qml} of PySide6_Essentials"):
        find_origins([(core, qt[core], "BINARY"), (qml, qt[qml], "BINARY")])
