"""Finds out whether a window can open, because Qt aborts the process when it cannot."""

import ctypes
import importlib.util
import os
import sys
from pathlib import Path

from beastwright.core.errors import BeastwrightError
from beastwright.core.resources import asset_path


def has_display() -> bool:
    if sys.platform in ("darwin", "win32") or os.environ.get("WAYLAND_DISPLAY"):
        return True
    if not os.environ.get("DISPLAY"):
        return False
    try:
        xcb = ctypes.CDLL("libxcb.so.1")
    except OSError:
        return True  # `check_libraries` names what is missing
    xcb.xcb_connect.restype = ctypes.c_void_p
    connection = ctypes.c_void_p(xcb.xcb_connect(None, None))
    reachable = not xcb.xcb_connection_has_error(connection)
    xcb.xcb_disconnect(connection)
    return reachable


def check_libraries() -> None:
    """Loads Qt's X11 plug-in, where there is one, while a missing library is still an ordinary error."""
    spec = importlib.util.find_spec("PySide6")
    if not spec or not spec.origin or os.environ.get("WAYLAND_DISPLAY"):
        return
    for plugin in Path(spec.origin).parent.glob("Qt/plugins/platforms/libqxcb.so"):
        try:
            ctypes.CDLL(str(plugin))
        except OSError as error:
            packages = " ".join(asset_path("debian-packages.txt").read_text().split())
            raise BeastwrightError(
                f"The window needs a system library ({error}). On Debian, run: sudo apt-get install {packages}"
            ) from error
