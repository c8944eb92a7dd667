"""The program that the self-contained app starts with. Worker processes and the FBX reader start here too."""

import multiprocessing
import os
import runpy
import sys
from pathlib import Path


def restore_environment() -> None:
    """Undoes PyInstaller's settings, or a browser or Blender that is started from here would load our libraries.

    This process has read them already. Without the `_PYI` ones, a process of our own makes the settings again.
    """
    if sys.platform == "linux":
        os.environ.pop("LD_LIBRARY_PATH", None)
        if before := os.environ.pop("LD_LIBRARY_PATH_ORIG", None):
            os.environ["LD_LIBRARY_PATH"] = before
    for name in [name for name in os.environ if name.startswith(("_PYI_", "QT_PLUGIN_PATH", "QML2_IMPORT_PATH"))]:
        del os.environ[name]


def main() -> None:
    restore_environment()
    for name in ("stdout", "stderr"):
        if getattr(sys, name) is None:  # A windowed program on Windows has neither.
            setattr(sys, name, Path(os.devnull).open("w", encoding="utf-8"))  # noqa: SIM115
    multiprocessing.freeze_support()
    match sys.argv[1:]:
        case ["-P", "-m", module, *arguments] if module.startswith("beastwright."):  # how `sys.executable` is used
            sys.argv[1:] = arguments
        case _:
            module = "beastwright.app"
    runpy.run_module(module, run_name="__main__")


if __name__ == "__main__":
    main()
