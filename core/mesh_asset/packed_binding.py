"""The form in which a pool stores a bound mesh."""

import io
import zipfile
from collections.abc import Mapping
from typing import IO, NamedTuple, Self

import numpy as np

from beastwright.core.vectors import Floats

MOST_MESH_BYTES = 900 * 2**20  # SQLite holds no value of 1,000,000,000 bytes.
RETOPOLOGY = "retopology"
"""A binding keeps a wrapped skin in the array of this name."""
_STORED_KEYS = ("sculpt", "binding", "paint")
_SAME_PLACE = 1e-3  # A joint has not moved if it is within this fraction of the creature's size.


class PackedBinding(NamedTuple):
    """The data is in three pieces, so that a brush stroke does not rewrite the mesh."""

    asset: bytes
    binding: bytes
    """This holds the mesh's placement and its automatic weights."""
    paint: bytes = b""
    """This holds the painted weights."""

    def pieces(self) -> dict[str, bytes]:
        """Return the pieces by the keys that pools and files store them under."""
        return dict(zip(_STORED_KEYS, self, strict=True))

    @classmethod
    def from_pieces(cls, pieces: Mapping[str, bytes]) -> Self:
        return cls(*(pieces.get(key, b"") for key in _STORED_KEYS))

    def was_bound_to(self, joint_positions: Floats, size: float) -> bool:
        """Return whether the joints were at these positions when the mesh was bound."""
        try:
            with np.load(io.BytesIO(self.binding), allow_pickle=False) as archive:
                places = archive["places"]
        except (zipfile.BadZipFile, ValueError, KeyError):
            return False  # The damage is reported when the mesh is opened.
        return joints_unmoved(places, joint_positions, size)


def joints_unmoved(before: Floats, now: Floats, size: float) -> bool:
    return before.shape == now.shape and np.allclose(now, before, 0, _SAME_PLACE * size)


def holds_retopology(binding: IO[bytes]) -> bool:
    """Only the end of the file is read."""
    try:
        return f"{RETOPOLOGY}.npy" in zipfile.ZipFile(binding).namelist()
    except (zipfile.BadZipFile, ValueError):
        return False  # The damage is reported when the mesh is opened.
