"""Reads PLY. trimesh refuses a binary one that mixes triangles and quads, and reorders the vertices at seams."""

import codecs
import re
from dataclasses import replace
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from beastwright.core.colour import from_srgb
from beastwright.core.errors import FileError
from beastwright.core.sculpt.materials import PBR, Materials, in_order, matt
from beastwright.core.sculpt.paths import file_stem
from beastwright.core.sculpt.sculpt import Patch, Sculpt, split_at_seams
from beastwright.core.skin.mesh import sound_normals
from beastwright.core.vectors import Floats, Ints
from beastwright.rig.importing.limits import check_size
from beastwright.rig.importing.pictures import picture_of
from beastwright.rig.importing.polygons import triangulated
from beastwright.rig.importing.project import Project

_C_TYPES = {"char": "i1", "uchar": "u1", "short": "i2", "ushort": "u2", "int": "i4", "uint": "u4", "float": "f4"}
_UV_NAMES = (("s", "t"), ("u", "v"), ("texture_u", "texture_v"))
_LONGEST_HEADER = 2**16


class _Property(NamedTuple):
    name: str
    number: np.dtype[Any]
    counter: np.dtype[Any] | None
    """For a list."""


class _Column(NamedTuple):
    values: NDArray[Any]
    sizes: Ints
    """How many of them each row has."""


class _CutShortError(Exception):
    pass


def read_ply(project: Project) -> Sculpt | None:
    path = project.mesh
    try:
        return _read(project)
    except _CutShortError:
        raise FileError(f"{path} is cut short. Copy or export it again.") from None
    except (LookupError, TypeError, ValueError, ArithmeticError) as error:
        raise FileError(f"{path} is damaged or is not a PLY file. Export it again.") from error


def _read(project: Project) -> Sculpt | None:
    path = project.mesh
    with path.open("rb") as file:
        start = file.read(_LONGEST_HEADER)
        end = re.search(rb"end_header[ \t]*(\r\n|\n|\r)", start)
        if not end or not start.removeprefix(codecs.BOM_UTF8).lower().startswith(b"ply"):
            raise ValueError
        header = start[: end.start()].decode(errors="replace")
        text = "format ascii" in " ".join(header.split())
        elements = _elements(header, text)
        check_size(path, elements.get("face", (0,))[0], elements["vertex"][0])
        file.seek(end.end())
        body = file.read()
    if text:  # the same as a binary file in which every number is a double
        body = np.fromstring(body.strip(b"\x1a\0"), sep=" ").tobytes()
    at, found = 0, {}
    for name, (count, properties) in elements.items():
        if "face" not in found or "vertex" not in found:
            found[name], at = _columns(body, at, count, properties)
    if not elements.get("face", (0,))[0]:
        return None
    sculpt = _assembled(path, {name: column.values for name, column in found["vertex"].items()}, found["face"])
    named = re.search(r"comment\s+TextureFile\s+(.*\S)", header, re.IGNORECASE)
    return _textured(sculpt, project, named[1]) if named and sculpt.uvs and project.materials else sculpt


def _elements(header: str, text: bool) -> dict[str, tuple[int, list[_Property]]]:
    def number(word: str) -> np.dtype[Any]:
        kind = np.dtype(_C_TYPES.get(word, word)).newbyteorder(">" if "binary_big_endian" in header else "<")
        if kind.kind not in "iuf":
            raise TypeError
        return np.dtype(float) if text else kind

    elements: dict[str, tuple[int, list[_Property]]] = {}
    properties: list[_Property] = []
    for words in map(str.split, header.splitlines()):
        if words[:1] == ["element"]:
            elements[words[1]] = int(words[2]), (properties := [])
        elif words[:1] == ["property"]:
            properties.append(_Property(words[-1], number(words[-2]), number(words[2]) if words[1] == "list" else None))
    return elements


def _columns(body: bytes, at: int, count: int, properties: list[_Property]) -> tuple[dict[str, _Column], int]:
    """An element's values, and where the next starts. Rows are taken in runs whose lists are equally long."""
    runs: list[NDArray[Any]] = []
    stride = 16
    while count > 0 and properties:
        fields: list[Any] = []
        place = at
        for name, number, counter in properties:
            size = 1
            if counter:
                if place + counter.itemsize > len(body):
                    raise _CutShortError
                size = int(np.frombuffer(body, counter, 1, place)[0])
                fields.append((f"{name} size", counter))
                place += counter.itemsize
            fields.append((name, number, (size,)))
            place += number.itemsize * size
        if place > len(body):
            raise _CutShortError
        rows = np.frombuffer(body, fields, min(count, stride, (len(body) - at) // (place - at)), at)
        for name in (f"{each.name} size" for each in properties if each.counter):
            rows = rows[: int((rows[name] != rows[name][0]).argmax()) or len(rows)]
        runs.append(rows)
        count, at, stride = count - len(rows), at + rows.nbytes, 4 * len(rows) + 16
    lengths = [len(rows) for rows in runs]
    return {
        name: _Column(
            np.concatenate([rows[name].ravel() for rows in runs]),
            np.repeat([rows[name].shape[1] for rows in runs], lengths),
        )
        for name, _, _ in (properties if runs else ())
    }, at


def _assembled(path: Path, vertex: dict[str, NDArray[Any]], face: dict[str, _Column]) -> Sculpt:
    def table(*names: str) -> Floats | None:
        return np.column_stack([vertex[name] for name in names]).astype(float) if vertex.keys() >= {*names} else None

    points = np.column_stack([vertex[axis] for axis in "xyz"]).astype(float)
    indices, sizes = face.get("vertex_indices") or face["vertex_index"]
    whole = np.repeat(sizes >= 3, sizes)
    vertices, sizes = indices[whole].astype(int), sizes[sizes >= 3]
    if not 0 <= vertices.min() <= vertices.max() < len(points):
        raise FileError(f"{path} has a face that uses a vertex that is not there. Export it again.")
    check_size(path, int((sizes - 2).sum()))
    numbers, copies = vertices, np.zeros(0, int)
    uvs = next((found for names in _UV_NAMES if (found := table(*names)) is not None), None)
    if "texcoord" in face and len(face["texcoord"].values) == 2 * len(indices):
        uvs = face["texcoord"].values.reshape(-1, 2)[whole].astype(float)
        variants = np.unique(uvs.view("V16")[:, 0], return_inverse=True)[1]
        numbers, copies, corners = split_at_seams(len(points), vertices, variants)
        uvs = uvs[corners]
    faces, rows = numbers[triangulated(np.nan_to_num(points), vertices, sizes)], np.r_[: len(points), copies]
    colours, normals = table("red", "green", "blue"), table("nx", "ny", "nz")
    if colours is not None:
        colours = from_srgb(np.nan_to_num(colours[rows] / (255 if colours.max() > 1 else 1)).clip(0, 1))
    flipped = () if uvs is None else (np.nan_to_num(uvs).clip(-1e6, 1e6) * (1, -1) + (0, 1),)
    sculpt = Sculpt(path.stem, points[rows], faces, (Patch(0, len(faces), None),), copies, uvs=flipped, colours=colours)
    if normals is None or not 0 < np.abs(normals).max() < 1e6:
        return replace(sculpt, normals=sculpt.smooth_normals())
    return replace(sculpt, normals=sound_normals(normals[rows]))


def _textured(sculpt: Sculpt, project: Project, name: str) -> Sculpt:
    picture = picture_of(file_stem(name), project.read(name))
    if picture is None:
        return replace(sculpt, notes=(project.note("texture", name),))
    material = matt(sculpt.name)
    material[PBR]["baseColorTexture"] = {"index": 0}
    materials = Materials((material,), in_order((picture,)), (), (picture,))
    return replace(sculpt, patches=(Patch(0, len(sculpt.faces), 0),), colours=None, materials=materials)
