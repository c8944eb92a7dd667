"""Reads Wavefront OBJ. trimesh silently misreads tabs, comments, negative indices and concave faces."""

import re
from dataclasses import replace
from pathlib import Path

import numpy as np

from beastwright.core.colour import from_srgb
from beastwright.core.errors import FileError
from beastwright.core.mesh_asset.mesh_asset import MeshAsset, split_at_seams
from beastwright.core.vectors import Floats, Ints, length, unit
from beastwright.rig.importers.colours import is_painted, linear_colours
from beastwright.rig.importers.limits import check_size
from beastwright.rig.importers.mtl import MaterialReader
from beastwright.rig.importers.obj_tables import AGAIN, LineTable, corners_in, directions_in, numbers_in
from beastwright.rig.importers.omission_notes import COLOURS_UNDER_TEXTURE, SHORT_FACES, left_out
from beastwright.rig.importers.project_files import Project
from beastwright.rig.importers.text_lines import statements
from beastwright.rig.importers.triangulate import alike, by_material, polygons_of, triangulated

_BLOCK = 2**24
_NAMED = ("vertex", "texture coordinate", "normal")
_POLYPAINT = re.compile(r"(?:[0-9a-fA-F]{8})+")
_PLAIN_LINES = re.compile(r"^(v[tn]?|f) [-+./0-9eE ]*+\n(?:\1 [-+./0-9eE ]*+\n){15,}+", re.MULTILINE)
_UNREAD = {"l": "lines", "p": "points", "curv": "curves", "curv2": "curves", "surf": "free-form surfaces"}


def read_obj(project: Project) -> MeshAsset | None:
    path = project.mesh
    ends_mid_line = _prescan(path)
    tables = {
        "v": LineTable(path, "v", "three numbers", lambda texts: numbers_in(texts, 3, 6)),
        "vt": LineTable(path, "vt", "one or two numbers", lambda texts: directions_in(texts, 1, 2)),
        "vn": LineTable(path, "vn", "three numbers", lambda texts: directions_in(texts, 3, 3)),
        "f": LineTable(path, "f", "three or more vertex numbers, from 1", corners_in),
    }
    others: dict[str, list[tuple[int, str]]] = {"usemtl": [], "mtllib": [], "#MRGB": []}
    number, kind, rest = 0, "", ""
    dropped: dict[str, None] = {}
    for number, kind, rest in statements(path, _PLAIN_LINES):
        if table := tables.get(kind):
            table.add(number, rest)
        elif kind in others:
            others[kind].append((number, rest))
        elif kind in _UNREAD:
            dropped[_UNREAD[kind]] = None
        elif table := tables.get(kind.lower()):
            table.add(number, rest)
    *values, (corners, lines) = (table.finish() for table in tables.values())
    words = rest.partition("#")[0].split()
    forms = {(word.count("/"), word.endswith("/")) for word in words}
    if ends_mid_line and kind == "f" and (len(forms) > 1 or len(words) < 3):
        raise FileError(f"{path}, line {number}: the file is cut short in the middle of a face. Export it again.")
    sizes = corners[corners[:, 3] > 0, 3]
    if not (whole := sizes >= 3).all():
        corners, lines, sizes = corners[np.repeat(whole, sizes)], lines[whole], sizes[whole]
        dropped[SHORT_FACES] = None
    if not len(corners):
        return None
    points, point_lines = values[0]
    check_size(path, int((sizes - 2).sum()), len(points))
    at = np.repeat(lines, sizes)
    indices = [_resolved(path, corners[:, i], at, known, _NAMED[i]) for i, (_, known) in enumerate(values)]
    if (invalid := ~np.isfinite(points[:, :3]).all(axis=1)[indices[0]]).any():
        line = point_lines[indices[0][invalid.argmax()]]
        raise FileError(f"{path}, line {line}: a face uses this vertex, which is NaN or infinite. Repair the mesh.")
    asset = _assembled(path.stem, [rows for rows, _ in values], indices, sizes, others["#MRGB"])
    if others["#MRGB"] and asset.colours is None:
        dropped["polypaint that does not match the vertices"] = None
    return _with_materials(asset, project, lines, others["usemtl"], others["mtllib"], list(dropped))


def _prescan(path: Path) -> bool:
    """Refuses a file that is plainly too large, without holding it. Returns whether its last line is unfinished."""
    faces, vertices, last = 0, 0, b""
    with path.open("rb") as file:
        while block := file.read(_BLOCK):
            last, block = block[-1:], block.translate(bytes.maketrans(b"\r\t", b"\n "))
            faces, vertices = faces + block.count(b"\nf "), vertices + block.count(b"\nv ")
            check_size(path, faces, vertices)
    return last not in b"\r\n\0"


def _resolved(path: Path, written: Ints, lines: Ints, known: Ints, what: str) -> Ints:
    """Returns indices from 0, or -1 for none. A negative number counts back from its line, among the `known` lines."""
    if not len(known) and what != _NAMED[0]:
        return np.full(len(written), -1)
    indices = np.where(written < 0, np.searchsorted(known, lines) + written, written - 1)
    if (wrong := (written != 0) & ((indices < 0) | (indices >= len(known)))).any():
        raise FileError(f"{path}, line {lines[wrong.argmax()]}: a face uses a {what} that is not there. {AGAIN}")
    return indices


def _assembled(
    name: str, values: list[Floats], indices: list[Ints], sizes: Ints, polypaint: list[tuple[int, str]]
) -> MeshAsset:
    (points, uvs, normals), (vertices, uv_at, normal_at) = values, indices
    uvs, normals = np.vstack([uvs * (1, -1) + (0, 1), (0, 0)]), np.vstack([normals, (0, 0, 0)])  # the last is for none
    if len(uvs) == len(normals) == 1:
        numbers, copies, corners = vertices, np.zeros(0, int), np.zeros(len(points), int)
    else:
        variants = alike(uvs)[uv_at] * len(normals) + alike(normals)[normal_at]  # a row may be written many times
        numbers, copies, corners = split_at_seams(len(points), vertices, np.unique(variants, return_inverse=True)[1])
    faces = numbers[triangulated(points[:, :3], vertices, sizes)]
    points = np.vstack([points, points[copies]])
    colours = _colours(points[:, 3:], polypaint, copies)
    asset = MeshAsset(
        name, points[:, :3].copy(), faces, (), copies, colours=colours, polygons=polygons_of(sizes, numbers)
    )
    normals = normals[normal_at[corners]]
    valid = (length(normals) > 1e-6) & np.isfinite(length(normals))
    normals = np.where(valid[:, None], unit(normals), 0 if valid.all() else asset.smooth_normals())
    return replace(asset, normals=normals, uvs=(uvs[uv_at[corners]].clip(-1e6, 1e6),) if (uv_at >= 0).any() else ())


def _colours(written: Floats, polypaint: list[tuple[int, str]], copies: Ints) -> Floats | None:
    """Colours follow the positions, or are in ZBrush's comments."""
    if (given := np.isfinite(written.sum(axis=1))).any():
        colours = from_srgb(np.full(written.shape, 0.8))
        colours[given] = linear_colours(written[given])
        return colours
    digits = "".join(text for _, text in polypaint)
    if len(digits) != 8 * (len(written) - len(copies)) or not _POLYPAINT.fullmatch(digits):
        return None
    colours = np.frombuffer(bytes.fromhex(digits), np.uint8).reshape(-1, 4)[:, 1:] / 255
    return from_srgb(np.vstack([colours, colours[copies]]))


def _with_materials(
    asset: MeshAsset,
    project: Project,
    lines: Ints,
    uses: list[tuple[int, str]],
    libraries: list[tuple[int, str]],
    dropped: list[str],
) -> MeshAsset:
    """Assigns the materials, and groups the faces by them. `lines` has the line number of each polygon."""
    use = np.searchsorted([number for number, _ in uses], lines) - 1
    names = list(dict.fromkeys(uses[i][1] for i in np.unique(use[use >= 0]).tolist()))
    numbers = {name: number for number, name in enumerate(names)}
    asset = by_material(asset, np.array([*(numbers.get(name, -1) for _, name in uses), -1])[use])
    uvs = asset.uvs[0] if asset.uvs else np.zeros((len(asset.positions), 2))
    reader = MaterialReader(project, [name for _, name in libraries], is_painted(asset.colours))
    each = np.full(len(lines), -1)
    sizes, corners = asset.as_polygons
    centres = np.add.reduceat(uvs[corners], np.cumsum(sizes) - sizes) / sizes[:, None] * (1, -1) + (0, 1)
    for start, stop, name in asset.polygon_ranges():
        if name is not None:
            each[start:stop] = reader.add(names[name], centres[start:stop])
    asset, materials, colours = by_material(asset, each), reader.materials(), asset.colours
    mapped = all(materials.plain(submesh.material).colour_map is not None for submesh in asset.submeshes)
    if reader.gave_colour:  # The vertex colours are unpainted, and glTF would multiply them in.
        colours = None
    if colours is not None and mapped and asset.uvs:  # glTF would multiply the two
        if np.ptp(colours, axis=0).any():
            dropped = [*dropped, COLOURS_UNDER_TEXTURE]
        colours = None
    notes = (*dict.fromkeys(reader.notes), *left_out([*dropped, *reader.dropped]))
    uv_sets = (uvs,) if asset.uvs or materials.pictures else ()
    return replace(asset, colours=colours, uvs=uv_sets, materials=materials, notes=notes)
