"""The paths of the user's own files. `BEASTWRIGHT_HOME` puts them all in one folder."""

import os
from pathlib import Path

from platformdirs import user_data_path


def home() -> Path:
    return Path(os.environ.get("BEASTWRIGHT_HOME") or user_data_path("Beastwright", appauthor=False))


def default_pool() -> Path:
    return home() / "Creatures.pool"


def presets_folder() -> Path:
    return home() / "ranges"


def working_stage() -> Path:
    return home() / "Working copy.stage"


def error_log() -> Path:
    return home() / "errors.log"


def settings_file() -> Path:
    return home() / "window.ini"


def sculpt_inbox() -> Path:
    """The Blender add-on works this path out by itself."""
    return home() / "inbox"


def blender_outbox() -> Path:
    return home() / "outbox"
