"""Reads the creature and the export record from a USD file that Beastwright wrote. It needs the usd extra."""

import json
from pathlib import Path
from typing import Any

from pxr import Sdf, Tf

SOURCE_KEY, RECORD_KEY = "beastwright", "beastwright_export"
OBSTACLES = "Obstacles"
"""This prim of an export belongs to a baked clip, and not to the creature."""


def layer_data(path: Path) -> tuple[Any, Any]:
    """Returns the creature's document and the fields of the export record. Each is None if the file lacks it."""
    try:
        data = Sdf.Layer.OpenAsAnonymous(str(path), metadataOnly=True).customLayerData
        return json.loads(data.get(SOURCE_KEY, "null")), json.loads(data.get(RECORD_KEY, "null"))
    except (Tf.ErrorException, AttributeError, TypeError, ValueError):
        return None, None


def layer_text(path: Path) -> bytes:
    """The checksum covers this text, because it cannot be written into the compressed file afterwards."""
    try:
        return str(Sdf.Layer.OpenAsAnonymous(str(path)).ExportToString()).encode()
    except (Tf.ErrorException, AttributeError):
        return b""
