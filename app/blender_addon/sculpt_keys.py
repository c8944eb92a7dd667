"""Reads the shape keys of a sculpt's object through its modifiers."""

from collections.abc import Iterator
from typing import Any

import numpy as np

from .glb import Array, from_blender
from .mesh_arrays import ShapeKey, field_array

_MOST_REEVALUATED = 200_000  # Modifiers that make more vertices than this take too long to run for each shape key.
_STILL = 1e-6  # A shape key moves a vertex if it moves it by more than this fraction of the object's size.
_SUBDIVIDING = ("MULTIRES", "SUBSURF")


class ShapeKeyReader:
    """Subdivision interpolates attributes, so the keys pass through it as attributes, all at once.

    Any other modifier is run again for each key.
    """

    def __init__(self, copy: Any, original: Any) -> None:
        """This changes the `copy`, and must come before it is evaluated."""
        self._copy, self._keys = copy, _put_at_rest(copy, original)
        self._attributes: dict[str, str] = {}
        if all(modifier.type in _SUBDIVIDING for modifier in copy.modifiers):
            for number, key in enumerate(each for each in self._keys if not (each.vertex_group or each.mute)):
                offsets = field_array(key.data, "co", 3) - field_array(key.relative_key.data, "co", 3)
                attribute = copy.data.attributes.new(f"beastwright_key{number}", "FLOAT_VECTOR", "POINT")
                self._attributes[key.name] = attribute.name
                attribute.data.foreach_set("vector", offsets.ravel())

    def read(self, context: Any, matrix: Any) -> tuple[ShapeKey, ...] | None:
        """Return None if that would take too long."""
        if not self._keys:
            return ()
        rest = field_array(self._evaluated(context).vertices, "co", 3)
        dense = len(rest) > max(_MOST_REEVALUATED, len(self._copy.data.vertices))
        if dense and len(self._attributes) < len(self._keys) / 2:
            return None
        still, linear, keys = _STILL * np.ptp(rest, axis=0).max(), np.array(matrix.to_3x3()).T, []
        for name, offsets in self._offsets(context, rest):
            moved = np.flatnonzero((np.abs(offsets) > still).any(axis=1))
            keys.append(ShapeKey(name, moved, from_blender(offsets[moved] @ linear)))
        return tuple(keys)

    def _evaluated(self, context: Any) -> Any:
        return self._copy.evaluated_get(context.evaluated_depsgraph_get()).data

    def _offsets(self, context: Any, rest: Array) -> Iterator[tuple[str, Array]]:
        for key in self._keys:
            if attribute := self._attributes.get(key.name):
                yield key.name, field_array(self._evaluated(context).attributes[attribute].data, "vector", 3)
                continue
            self._copy.show_only_shape_key, key.value = False, 1
            if len(vertices := self._evaluated(context).vertices) == len(rest):
                yield key.name, field_array(vertices, "co", 3) - rest
            key.value = 0


def _put_at_rest(copy: Any, original: Any) -> list[Any]:
    """Return the keys that stay keys, which are set to zero. One that the artist has turned up joins the shape."""
    keys = copy.data.shape_keys if copy.type == "MESH" else None
    if not keys:
        return []
    animation = original.data.shape_keys.animation_data
    driven = {curve.data_path for curve in animation.drivers} if animation else set()
    keys.animation_data_clear()
    resting = [key for key in keys.key_blocks[1:] if not key.value or key.path_from_id("value") in driven]
    for key in resting:
        key.slider_min, key.slider_max, key.value = 0, 1, 0
    return [] if copy.show_only_shape_key and copy.active_shape_key_index else resting
