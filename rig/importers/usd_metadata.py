"""Reads the creature, the export record and the contents of a USD export. It needs the usd extra."""

import json
from pathlib import Path
from typing import Any

from pxr import Sdf, Tf

from beastwright.core.errors import FileError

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


def layer_contents(path: Path) -> tuple[list[str], list[str], list[str]]:
    """Returns the names of the joints, blend shapes and clips. No other layer is opened."""
    joints, morphs, clips = list[str](), list[str](), list[str]()
    try:
        layer = Sdf.Layer.OpenAsAnonymous(str(path))
        prims = list(layer.rootPrims)
    except (Tf.ErrorException, AttributeError) as error:
        raise FileError(f"{path} is damaged. Export it again.") from error
    for prim in prims:
        prims += prim.nameChildren
        name = str(prim.GetInfo("displayName") or prim.name)
        if prim.typeName == "Skeleton" and "joints" in prim.attributes:
            joints += [joint.rpartition("/")[2] for joint in prim.attributes["joints"].default or ()]
        elif prim.typeName == "BlendShape":
            morphs.append(name)
        elif prim.typeName == "SkelAnimation" and "rotations" in prim.attributes:  # Another only holds weights.
            clips.append(name)
    return joints, list(dict.fromkeys(morphs)), clips


def layer_text(path: Path) -> bytes:
    """The checksum covers this text, because it cannot be written into the compressed file afterwards."""
    try:
        return str(Sdf.Layer.OpenAsAnonymous(str(path)).ExportToString()).encode()
    except (Tf.ErrorException, AttributeError):
        return b""
