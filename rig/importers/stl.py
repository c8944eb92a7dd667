"""Reads binary and text STL."""

import re
from dataclasses import replace
from pathlib import Path

import numpy as np

from beastwright.core.errors import FileError, quoted
from beastwright.core.mesh_asset.mesh_asset import MeshAsset, Submesh
from beastwright.core.vectors import Floats
from beastwright.rig.importers.limits import check_size
from beastwright.rig.importers.omission_notes import left_out
from beastwright.rig.importers.project_files import Project
from beastwright.rig.importers.stl_format import TEXT_BYTES, TRIANGLE
from beastwright.rig.importers.text_lines import encoding_advice, plain_numbers

_HEADER = TEXT_BYTES + 4  # The last four bytes count the triangles.
_LOOP = re.compile(rb"outer\s+loop\s(.*?)end\s*loop", re.DOTALL)


def read_stl(project: Project) -> MeshAsset | None:
    """Equal corners are welded, in the order in which they first appear."""
    path = project.mesh
    with path.open("rb") as file:
        header = file.read(_HEADER)
    count = int.from_bytes(header[-4:], "little")
    # A binary file may start with "solid" too, but its count has a zero byte or agrees with its size.
    binary = b"\0" in header or path.stat().st_size == _HEADER + TRIANGLE.itemsize * count
    corners, notes = _binary(path, count) if binary else _text(path)
    if not len(corners):
        return None
    corners = corners + 0.0  # so that -0 and 0 are one point
    _, firsts, points = np.unique(corners.view("V24")[:, 0], True, True)
    faces = np.argsort(np.argsort(firsts))[points].reshape(-1, 3)
    asset = MeshAsset(path.stem, corners[np.sort(firsts)], faces, (Submesh(0, len(faces), None),), notes=notes)
    return replace(asset, normals=asset.smooth_normals())


def _binary(path: Path, count: int) -> tuple[Floats, tuple[str, ...]]:
    """Returns the corners and notes. Some programs leave the count at 0."""
    capacity = (path.stat().st_size - _HEADER) // TRIANGLE.itemsize
    if capacity < count:
        raise FileError(f"{path} is cut short, or is not an STL file. Copy or export it again.{encoding_advice(path)}")
    count = count or capacity
    check_size(path, count)
    triangles = np.fromfile(path, TRIANGLE, count, offset=_HEADER)
    dropped = []
    if not np.isin(triangles["colour"], (0, 0x2020)).all():  # two spaces are padding
        dropped.append("face colours or other attributes")
    if capacity > count:
        dropped.append(f"the data after its {count:,} triangles")
    return triangles["corners"].reshape(-1, 3).astype(float), left_out(dropped)


def _text(path: Path) -> tuple[Floats, tuple[str, ...]]:
    """Only the corners are read, so a name or a normal may be anything."""
    text = plain_numbers(path.read_bytes().lower())
    if b"solid" not in text:
        raise FileError(f"{path} is damaged or is not an STL file. Export it again.")
    check_size(path, count := text.count(b"endfacet"))
    notes: tuple[str, ...] = ()
    if text.rfind(b"endsolid") < text.rfind(b"endloop") or not re.search(rb"end\s*solid", text):
        if not text.rstrip().endswith(b"endfacet"):
            raise FileError(f"{path} is cut short: it does not end with endsolid. Copy or export it again.")
        notes = ("The file does not end with endsolid, so it may be cut short. Check that the mesh is whole.",)
    corners = np.fromiter((_facet(path, text, loop) for loop in _LOOP.finditer(text)), np.dtype((float, 9)))
    if len(corners) < count:
        raise FileError(f"{path} has a facet with no outer loop. Export it again.")
    return np.asarray(corners, float).reshape(-1, 3), notes


def _facet(path: Path, text: bytes, loop: re.Match[bytes]) -> list[float]:
    words = loop[1].split()
    try:
        if len(words) != 12 or words[::4] != [b"vertex"] * 3:
            raise ValueError
        del words[::4]
        return list(map(float, words))
    except ValueError:
        line, found = len(text[: loop.start() + 1].splitlines()), b" ".join(loop[1].split()).decode(errors="replace")
        raise FileError(
            f"{path}, line {line}: a facet needs three vertices of three numbers, and has {quoted(found)}. "
            "Export it again."
        ) from None
