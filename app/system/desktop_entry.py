"""Puts Beastwright in the applications menu of a Linux desktop, and has it open its own types of file."""

import re
import shutil
import subprocess
import sys
from pathlib import Path

from platformdirs import user_data_path

from beastwright.core.files import write_atomically
from beastwright.core.resources import asset_path

_INDEXERS = {"update-mime-database": "mime", "update-desktop-database": "applications"}


def add_to_menu() -> Path:
    """The entry runs this very installation, which need not be on the PATH. Desktops hide it once that is deleted."""
    folder = user_data_path()
    icon, entry = folder / "icons/hicolor/scalable/apps/beastwright.svg", folder / "applications/beastwright.desktop"
    program = re.sub(r'["`$\\]', r"\\\g<0>", sys.executable).replace("%", "%%")
    lines = f'TryExec={sys.executable}\nExec="{program}" -P -m beastwright.app'.replace("\\", "\\\\")
    write_atomically(icon, asset_path("icons", "beastwright.svg").read_bytes())
    write_atomically(folder / "mime/packages/beastwright.xml", asset_path("beastwright-mime.xml").read_bytes())
    text = asset_path("beastwright.desktop").read_text("utf-8")
    write_atomically(entry, text.replace("Exec=beastwright", lines).encode())
    for indexer, indexed in _INDEXERS.items():
        if shutil.which(indexer):  # A desktop that reads an index has the program that writes it.
            subprocess.run([indexer, folder / indexed], capture_output=True, check=False)
    return entry
