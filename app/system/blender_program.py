"""Finds Blender on this computer, and starts it."""

import os
import re
import shutil
import sys
from collections.abc import Sequence
from pathlib import Path

from PySide6.QtCore import QProcess, QProcessEnvironment

from beastwright.app.system import user_paths
from beastwright.core.errors import BeastwrightError

_IN_BUNDLE = "Contents/MacOS/Blender"
_FLATPAK = "flatpak/exports/bin/org.blender.Blender"
_STEAM = "Steam/steamapps/common/Blender"
_OUR_PYTHON = ("PYTHONHOME", "PYTHONPATH", "VIRTUAL_ENV", "CONDA_PREFIX")


def find_blender() -> Path | None:
    """Look on the PATH, and then for the newest version in the places where its installers put it."""
    if on_path := shutil.which("blender"):
        return Path(on_path)
    for folder, pattern in _usual_places():
        if found := [path for path in Path(folder).glob(pattern) if is_program(path)]:
            return max(found, key=lambda path: [int(number) for number in re.findall(r"\d+", str(path))])
    return None


def program_at(path: Path) -> Path:
    """On macOS the artist chooses the bundle, and the program is inside it."""
    return path / _IN_BUNDLE if path.suffix == ".app" else path


def is_program(path: Path) -> bool:
    return path.is_file() and os.access(path, os.X_OK)


def start_blender(program: Path, arguments: Sequence[str]) -> None:
    """It goes on running when Beastwright ends."""
    environment = QProcessEnvironment.systemEnvironment()
    for name in _OUR_PYTHON:
        environment.remove(name)
    # A Linux distribution's Blender takes its libraries from the first Python on the PATH, which must not be ours.
    environment.insert("PATH", os.pathsep.join([str(program.parent), environment.value("PATH")]))
    environment.insert("BEASTWRIGHT_HOME", str(user_paths.home().absolute()))
    process = QProcess()
    process.setProgram(str(program))
    process.setArguments(list(arguments))
    process.setProcessEnvironment(environment)
    if not process.startDetached():
        raise BeastwrightError(f"Cannot start {program}. Use File > Locate Blender to choose the right program.")


def _usual_places() -> list[tuple[Path | str, str]]:
    home = Path.home()
    if sys.platform == "win32":
        return [
            (os.environ.get("PROGRAMFILES", "C:/Program Files"), "Blender Foundation/Blender*/blender.exe"),
            (os.environ.get("PROGRAMFILES(X86)", "C:/Program Files (x86)"), f"{_STEAM}/blender.exe"),
            (home, "AppData/Local/Microsoft/WindowsApps/blender-launcher.exe"),
        ]
    if sys.platform == "darwin":
        return [
            ("/Applications", f"Blender*.app/{_IN_BUNDLE}"),
            (home, f"Applications/Blender*.app/{_IN_BUNDLE}"),
            (home, f"Library/Application Support/{_STEAM}/Blender.app/{_IN_BUNDLE}"),
        ]
    return [
        ("/snap/bin", "blender"),
        ("/opt", "blender*/blender"),
        (home, "blender*/blender"),
        ("/var/lib", _FLATPAK),
        (home, f".local/share/{_FLATPAK}"),
        (home, f".local/share/{_STEAM}/blender"),
    ]
