"""The size limits of an imported mesh."""

from pathlib import Path

from beastwright.core.errors import FileError

MAX_TRIANGLES = 5_000_000
MAX_VERTICES = 3 * MAX_TRIANGLES
MAX_OFFSETS = 25_000_000  # Each shape key has one for each vertex that it changes.
MAX_BYTES = 2 * 2**30
FURTHEST = 1e15


def check_size(path: Path, triangles: int = 0, vertices: int = 0, offsets: int = 0) -> None:
    for count, limit, what in (
        (triangles, MAX_TRIANGLES, "triangles"),
        (vertices, MAX_VERTICES, "vertices"),
        (offsets, MAX_OFFSETS, "vertex offsets in shape keys"),
    ):
        if count > limit:
            raise FileError(f"{path} is over the limit of {limit:,} {what}. Decimate it first.")
