"""Reads STL, which has nothing but loose triangles."""

import struct
from dataclasses import replace

import numpy as np

from beastwright.core.errors import FileError
from beastwright.core.sculpt.sculpt import Patch, Sculpt
from beastwright.rig.importing.limits import check_size
from beastwright.rig.importing.project import Project

_HEADER, _FACE = 84, 50  # bytes


def read_stl(project: Project) -> Sculpt | None:
    """Its corners are joined, in the order in which they first appear."""
    from trimesh.exchange.stl import load_stl

    path = project.mesh
    with path.open("rb") as file:
        start = file.read(512)
        (count,) = struct.unpack_from("<I", start.ljust(_HEADER, b"\xff"), _HEADER - 4)
        if b"\0" in start or b"solid" not in start.lower():
            if path.stat().st_size < _HEADER + _FACE * count:
                raise FileError(f"{path} is cut short, or is not an STL file. Copy or export it again.")
            check_size(path, count)
        file.seek(0)
        try:
            loaded = load_stl(file)
        except Exception as error:  # trimesh lets through whatever its parsers happen to raise
            raise FileError(f"{path} is damaged or is not an STL file. Export it again.") from error
    solids = loaded["geometry"].values() if "geometry" in loaded else [loaded]
    corners = np.concatenate([np.zeros((0, 3)), *(solid["vertices"] for solid in solids)]) + 0.0
    if not len(corners):
        if b"facet" in start.lower():
            raise FileError(f"{path} is cut short. Copy or export it again.")
        return None
    _, firsts, points = np.unique(corners.view("V24")[:, 0], True, True)
    faces = np.argsort(np.argsort(firsts))[points].reshape(-1, 3)
    sculpt = Sculpt(path.stem, corners[np.sort(firsts)], faces, (Patch(0, len(faces), None),))
    return replace(sculpt, normals=sculpt.smooth_normals())
