"""Puts Beastwright in the applications menu of a Linux desktop."""

import re
import sys
from pathlib import Path

from platformdirs import user_data_path

from beastwright.core.files import write_atomically
from beastwright.core.resources import asset_path


def add_to_menu() -> Path:
    """The entry runs this very installation, which need not be on the PATH."""
    folder = user_data_path()
    icon, entry = folder / "icons/hicolor/scalable/apps/beastwright.svg", folder / "applications/beastwright.desktop"
    program = re.sub(r'["`$\\]', r"\\\g<0>", sys.executable).replace("\\", "\\\\").replace("%", "%%")
    text = asset_path("beastwright.desktop").read_text("utf-8")
    write_atomically(icon, asset_path("icons", "beastwright.svg").read_bytes())
    write_atomically(entry, text.replace("Exec=beastwright", f'Exec="{program}" -P -m beastwright.app').encode())
    return entry
