"""A bound mesh as a pool keeps it."""

from typing import NamedTuple

MOST_MESH_BYTES = 900 * 2**20  # SQLite holds no value of 1,000,000,000 bytes


class Bound(NamedTuple):
    """Packed in three pieces, so that a stroke of the brush does not rewrite the mesh."""

    sculpt: bytes
    binding: bytes
    """Where it stands, and its automatic weights."""
    paint: bytes = b""
    """The weights that have been touched up."""
