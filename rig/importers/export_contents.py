"""Lists the joints, morph targets and clips that one of our exports holds, without reading its mesh."""

import mmap
import re
from pathlib import Path
from typing import Any, NamedTuple

from beastwright.core.errors import FileError
from beastwright.core.files import explained
from beastwright.rig.importers.embedded_creature import read_document
from beastwright.rig.importers.fbx_format import MAGIC

_FBX_OBJECTS = b"Model\x53\x08\0\0\0LimbNode", b"SubDeformer\x53\x11\0\0\0BlendShapeChannel", b"AnimStack\x53"
"""These follow the name of a joint, a morph target and a take: the object's class, and a string with its type."""
_LONGEST_FBX_NAME = 1024  # bytes


class ExportContents(NamedTuple):
    joints: list[str]
    morphs: list[str]
    clips: list[str]


def read_contents(path: Path) -> ExportContents | None:
    """The file is one that `read_creature` has read. Returns None if it is a creature's own file."""
    with explained(path, "read"), path.open("rb") as file:
        start = file.peek(6)[:6]
        if start.startswith((b"PXR-US", b"#usda", b"PK")):
            from beastwright.rig.importers.usd_metadata import layer_contents

            return ExportContents(*layer_contents(path))
        if start == MAGIC[:6]:
            with mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ) as data:
                return ExportContents(*(_fbx_names(data, kind) for kind in _FBX_OBJECTS))
        document = read_document(file, path)
    try:
        if "asset" in document:
            return _of_gltf(document)
        if document.get("format") == "beastwright.weights":
            return ExportContents(_names(document.get("joints", ())), [], [])
    except (AttributeError, LookupError, TypeError) as error:
        raise FileError(f"{path} is damaged. Export it again.") from error
    return None


def _of_gltf(gltf: dict[str, Any]) -> ExportContents:
    joints = [gltf["nodes"][node] for skin in gltf.get("skins", [])[:1] for node in skin["joints"]]
    morphs = (name for mesh in gltf.get("meshes", ()) for name in mesh.get("extras", {}).get("targetNames", ()))
    return ExportContents(_names(joints), list(dict.fromkeys(morphs)), _names(gltf.get("animations", ())))


def _names(objects: Any) -> list[str]:
    return [str(each.get("name", "")) for each in objects]


def _fbx_names(data: mmap.mmap, kind: bytes) -> list[str]:
    """A name follows its string's length, whose last byte is zero. Levels of detail repeat their morphs' names."""
    ends = [found.start() for found in re.finditer(re.escape(b"\0\x01" + kind), data)]
    names = (data[max(end - _LONGEST_FBX_NAME, 0) : end].rpartition(b"\0")[2] for end in ends)
    return list(dict.fromkeys(name.decode(errors="replace") for name in names))
