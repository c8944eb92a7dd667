"""A bound mesh as a pool keeps it."""

import io
import zipfile
from collections.abc import Mapping
from typing import NamedTuple, Self

import numpy as np

from beastwright.core.vectors import Floats

MOST_MESH_BYTES = 900 * 2**20  # SQLite holds no value of 1,000,000,000 bytes
_STORED_KEYS = ("sculpt", "binding", "paint")
_SAME_PLACE = 1e-3  # against the creature's size, for a joint


class PackedBinding(NamedTuple):
    """Packed in three pieces, so that a stroke of the brush does not rewrite the mesh."""

    asset: bytes
    binding: bytes
    """Where it stands, and its automatic weights."""
    paint: bytes = b""
    """The weights that have been touched up."""

    def pieces(self) -> dict[str, bytes]:
        """By the keys that pools and files store them under."""
        return dict(zip(_STORED_KEYS, self, strict=True))

    @classmethod
    def from_pieces(cls, pieces: Mapping[str, bytes]) -> Self:
        return cls(*(pieces.get(key, b"") for key in _STORED_KEYS))

    def was_bound_to(self, joint_positions: Floats, size: float) -> bool:
        """Whether the creature had its joints in these places when the mesh was bound."""
        try:
            with np.load(io.BytesIO(self.binding), allow_pickle=False) as archive:
                places = archive["places"]
        except (zipfile.BadZipFile, ValueError, KeyError):
            return False  # the damage is reported when the mesh is opened
        return places.shape == joint_positions.shape and np.allclose(joint_positions, places, 0, _SAME_PLACE * size)
