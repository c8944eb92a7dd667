"""Takes the paths of the artist's disk out of materials, which are stored in pools and written into exports."""

import re
from collections.abc import Mapping
from pathlib import PureWindowsPath
from typing import Any
from urllib.parse import unquote

from beastwright.core.mesh_asset.materials import Materials

_SEPARATOR = re.compile(r"[/\\]|%2f|%5c", re.IGNORECASE)
_PATH = re.compile(r"\\|(^|\s)[~.]*/\S|:/|/.*\.\w{2,5}$")
"""A name such as `Skin/Body` is not a path."""


def file_name(path: str) -> str:
    """Return the last component of a path or a URI from any system."""
    return _SEPARATOR.split(path.strip().strip('"'))[-1]


def file_stem(path: str) -> str:
    return PureWindowsPath(file_name(path)).stem


def plain_name(name: str) -> str:
    """Some programs name a material or a picture by the path of its file."""
    return file_name(name) if _PATH.search(unquote(name)) else name


def without_paths(materials: Materials) -> Materials:
    """Names lose their folders. Any other text with a slash in it, as in a material's `extras`, is left out."""
    return Materials(
        tuple(map(_item, materials.each)),
        materials.textures,
        tuple(map(_item, materials.samplers)),
        tuple(picture._replace(name=plain_name(picture.name)) for picture in materials.pictures),
    )


def _item(fields: Mapping[str, Any]) -> dict[str, Any]:
    kept: dict[str, Any] = _cleaned(fields)
    if isinstance(name := fields.get("name"), str):
        kept["name"] = plain_name(name)
    return kept


def _cleaned(value: Any) -> Any:
    if isinstance(value, Mapping):
        return {key: _cleaned(each) for key, each in value.items() if not (_has_slash(key) or _has_slash(each))}
    if isinstance(value, list):
        return [_cleaned(each) for each in value if not _has_slash(each)]
    return value


def _has_slash(value: Any) -> bool:
    return isinstance(value, str) and _SEPARATOR.search(value) is not None
