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
_OURS = re.compile(r"PYTHON(HOME|PATH|EXECUTABLE)|VIRTUAL_ENV|CONDA_PREFIX|__PYVENV_LAUNCHER__|Q(T|ML).*_PATH")
_OUR_SETTINGS = {
    "OPENBLAS_NUM_THREADS": "1", "OMP_NUM_THREADS": "1", "VECLIB_MAXIMUM_THREADS": "1",
    "MESA_GL_VERSION_OVERRIDE": "3.3", "MESA_GLSL_VERSION_OVERRIDE": "330",
}  # fmt: skip
"""Beastwright sets these for itself. They would slow Blender down, or stop it from starting."""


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
    environment = QProcessEnvironment()
    for name, value in blender_environment(program).items():
        environment.insert(name, value)
    process = QProcess()
    process.setProgram(str(program))
    process.setArguments(list(arguments))
    process.setProcessEnvironment(environment)
    if not process.startDetached():
        raise BeastwrightError(f"Cannot start {program}. Use File > Locate Blender to choose the right program.")


def blender_environment(program: Path) -> dict[str, str]:
    """Return our environment without what would have Blender load our Python, libraries or plug-ins."""
    kept = {
        key: value for key, value in os.environ.items() if not _OURS.fullmatch(key) and _OUR_SETTINGS.get(key) != value
    }
    # A Linux distribution's Blender takes its libraries from the first Python on the PATH, which must not be ours.
    private = hasattr(sys, "frozen") or sys.prefix != sys.base_prefix or sys.prefix == os.environ.get("CONDA_PREFIX")
    folders = [each for each in os.get_exec_path() if not (private and Path(each).is_relative_to(sys.prefix))]
    path = os.pathsep.join([str(program.parent), *folders])
    return kept | {"PATH": path, "BEASTWRIGHT_HOME": str(user_paths.home().absolute())}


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
