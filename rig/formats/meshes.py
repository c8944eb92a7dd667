"""Reads the bare shape of a mesh from another program."""

import json
import math
import re
from pathlib import Path

import manifold3d
import numpy as np

from beastwright.core.errors import FileError, quoted
from beastwright.core.files import explained
from beastwright.core.vectors import Floats, Ints, cross

MAX_TRIANGLES = 5_000_000


def read_mesh(path: Path) -> tuple[Floats, Ints]:
    """Positions (v, 3) and triangles (f, 3)."""
    with explained(path, "read"):
        raw = path.read_bytes()
    positions, faces = _read_obj(raw, path) if path.suffix.lower() == ".obj" else _read_other(path)
    if not len(faces):
        raise FileError(f"{path} holds no faces. Export it again as a polygon mesh.")
    _check_size(len(faces), path)
    if not np.isfinite(positions).all():
        raise FileError(f"{path} has a vertex that is not a finite number. Repair it and export it again.")
    return positions, faces


def _check_size(triangles: int, path: Path) -> None:
    if triangles > MAX_TRIANGLES:
        raise FileError(f"{path} is over the limit of {MAX_TRIANGLES:,} triangles. Decimate it first.")


def _read_other(path: Path) -> tuple[Floats, Ints]:
    import trimesh

    try:
        mesh = trimesh.load_mesh(path, process=False)
    except Exception as error:  # trimesh lets through whatever its parsers happen to raise
        raise FileError(f"{path} is damaged or is not a {path.suffix} mesh. Export it again.") from error
    return np.asarray(mesh.vertices), np.asarray(mesh.faces)


def _read_obj(raw: bytes, path: Path) -> tuple[Floats, Ints]:
    """Our own reader, because trimesh silently misreads tabs, comments, negative indices and concave faces."""
    _check_size(raw.count(b"\nf "), path)
    text = raw.decode(json.detect_encoding(raw), errors="replace")
    points: list[list[float]] = []
    polygons: list[tuple[int, list[int]]] = []
    pending = ""
    for number, line in enumerate(re.split("\r\n|\r|\n", text), 1):
        pending += line.partition("#")[0].strip("\ufeff\x1a \t")
        if pending.endswith("\\"):
            pending = pending[:-1] + " "
            continue
        (kind, *words), pending = pending.split() or [""], ""
        try:
            if kind == "v":
                x, y, z = map(float, words[:3])
                if not math.isfinite(x + y + z):
                    raise ValueError
                points.append([x, y, z])
            elif kind == "f":
                indices = [int(word.partition("/")[0]) for word in words]
                if len(indices) < 3 or 0 in indices:
                    raise ValueError
                polygons.append((number, [i - 1 if i > 0 else len(points) + i for i in indices]))
        except ValueError:
            what = "three finite numbers" if kind == "v" else "three or more vertex numbers"
            raise FileError(f"{path}, line {number}: {quoted(line)} needs {what}. Export it again.") from None
    positions, triangles = np.array(points).reshape(-1, 3), []
    for number, polygon in polygons:
        if min(polygon) < 0 or max(polygon) >= len(points):
            raise FileError(f"{path}, line {number}: a face uses a vertex that is not there. Export it again.")
        triangles += [polygon] if len(polygon) == 3 else _triangulated(polygon, positions)
    return positions, np.array(triangles, dtype=int).reshape(-1, 3)


def _triangulated(polygon: list[int], positions: Floats) -> list[list[int]]:
    corners = positions[polygon] - positions[polygon[0]]
    normal = cross(corners, np.roll(corners, -1, axis=0)).sum(axis=0)
    axis = int(np.abs(normal).argmax())
    plane = [(axis + 1) % 3, (axis + 2) % 3][:: 1 if normal[axis] > 0 else -1]
    triangles: list[list[int]] = np.array(polygon)[manifold3d.triangulate([corners[:, plane].copy()])].tolist()
    return triangles
