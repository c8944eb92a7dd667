"""How a texture is mapped onto a mesh: its UV set, transform and wrap modes."""

import math
from collections.abc import Callable, Mapping
from typing import Any, NamedTuple

import numpy as np

from beastwright.core.vectors import Floats

REPEAT, CLAMP, MIRROR = 10497, 33071, 33648  # glTF and OpenGL use these numbers.
_NEAREST = 9728


class UvMapping(NamedTuple):
    """A mapping is a UV set with its `KHR_texture_transform`."""

    uv_set: int = 0
    offset: tuple[float, float] = (0, 0)
    rotation: float = 0
    scale: tuple[float, float] = (1, 1)

    @classmethod
    def of(cls, use: Mapping[str, Any]) -> "UvMapping":
        """Read a glTF `textureInfo`."""
        transform = use.get("extensions", {}).get("KHR_texture_transform", {})
        right, down = map(float, transform.get("offset", (0, 0)))
        width, height = map(float, transform.get("scale", (1, 1)))
        uv_set = int(transform.get("texCoord", use.get("texCoord", 0)))
        return cls(uv_set, (right, down), float(transform.get("rotation", 0)), (width, height))

    @property
    def matrix(self) -> Floats:
        """Return the matrix (2, 2) that is applied before the offset."""
        cosine, sine = math.cos(self.rotation), math.sin(self.rotation)
        return np.asarray(np.array([[cosine, sine], [-sine, cosine]]) * self.scale)

    def applied(self, uvs: Floats) -> Floats:
        return np.asarray(uvs @ self.matrix.T + self.offset)


class Texture(NamedTuple):
    picture: int
    """This is an index into `Materials.pictures`."""
    mapping: UvMapping = UvMapping()
    wrap: tuple[int, int] = (REPEAT, REPEAT)
    """The modes are for U and then V."""
    pixelated: bool = False

    @classmethod
    def of(cls, use: Mapping[str, Any], picture: int, sampler: Mapping[str, Any]) -> "Texture":
        across, down = (sampler[key] if sampler.get(key) in (CLAMP, MIRROR) else REPEAT for key in ("wrapS", "wrapT"))
        return cls(picture, UvMapping.of(use), (across, down), sampler.get("magFilter") == _NEAREST)


def wrapped(values: Floats, mode: int) -> Floats:
    """Wrap texture coordinates into the range from 0 to 1."""
    if mode == CLAMP:
        return values.clip(0, 1)
    if mode == MIRROR:
        return np.asarray(1 - np.abs(values % 2 - 1))
    return np.asarray(values % 1)


def with_texture_numbers(fields: Mapping[str, Any], number_of: Callable[[int], int | None]) -> dict[str, Any]:
    """Renumber a glTF material's textures, and drop those that get no number."""
    kept = {}
    for key, value in fields.items():
        if key == "extras" or not isinstance(value, dict):
            kept[key] = value
        elif not key.endswith("Texture"):
            kept[key] = with_texture_numbers(value, number_of)
        elif (number := number_of(value["index"])) is not None:
            kept[key] = value | {"index": number}
    return kept
