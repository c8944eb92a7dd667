"""Reads PLY. trimesh refuses a binary one that mixes triangles and quads, and reorders the vertices at seams."""

from dataclasses import replace

import numpy as np

from beastwright.core.errors import FileError
from beastwright.core.mesh_asset.materials import PBR, Materials, TextureImage, in_order, matt
from beastwright.core.mesh_asset.mesh_asset import MeshAsset, split_at_seams
from beastwright.core.triangles import safe_normals
from beastwright.core.vectors import Floats, Ints, length
from beastwright.rig.importers.colours import linear_colours
from beastwright.rig.importers.images import named_picture
from beastwright.rig.importers.limits import check_size
from beastwright.rig.importers.omission_notes import COLOURS_UNDER_TEXTURE, SHORT_FACES, left_out
from beastwright.rig.importers.ply_elements import Ply, PlyColumn, parse_ply
from beastwright.rig.importers.project_files import Project
from beastwright.rig.importers.triangulate import alike, by_material, polygons_of, triangulated

_UV_NAMES = ("s t", "u v", "texture_u texture_v", "texture_s texture_t")
_NORMAL_NAMES = ("nx ny nz", "normal_x normal_y normal_z")
_COLOUR_NAMES = ("red green blue", "r g b", "diffuse_red diffuse_green diffuse_blue")
_Columns = dict[str, PlyColumn]
"""Each column is taken out as it is used, so those that remain are what the mesh is without."""


def read_ply(project: Project) -> MeshAsset | None:
    try:
        return _assembled(project, parse_ply(project.mesh))
    except (LookupError, TypeError, ValueError, ArithmeticError) as error:
        raise FileError(f"{project.mesh} is damaged or is not a PLY file. Export it again.") from error


def _assembled(project: Project, ply: Ply) -> MeshAsset | None:
    path, dropped = project.mesh, list(ply.unread)
    face = ply.elements.get("face") or _from_strips(ply.elements.get("tristrips"))
    if not face:
        return None
    vertex = ply.elements["vertex"]
    points = np.column_stack([vertex.pop(axis).values for axis in "xyz"]).astype(float)
    indices, sizes, _ = face.pop("vertex_indices" if "vertex_indices" in face else "vertex_index")
    if not (whole := sizes >= 3).any():
        return None
    if not ((indices >= 0) & (indices < len(points)) & (indices % 1 == 0)).all():
        raise FileError(f"{path} has a face that uses a vertex that is not there. Export it again.")
    check_size(path, int((sizes[whole] - 2).sum()))
    if not whole.all():
        dropped.append(SHORT_FACES)
    vertices, kept = indices.astype(int), np.repeat(whole, sizes)
    uvs, colours = _corner_uvs(vertex, face, vertices, sizes), _corner_colours(vertex, face, vertices, sizes, dropped)
    texture = _table(face, "texnumber", "texture_index")
    texture_of_face = np.zeros(len(sizes), int) if texture is None else np.nan_to_num(texture[:, 0]).astype(int)
    notes: list[str] = []
    pictures = _pictures(project, ply.textures if uvs is not None else [], texture_of_face[whole], notes)
    if ply.textures and uvs is None:
        dropped.append("its textures, for which it has no UVs")
    material_of_face = np.full(len(sizes), -1)
    for material, number in enumerate(pictures):
        material_of_face[texture_of_face == number] = material
    if colours is not None and pictures:  # glTF would multiply the two
        textured = np.repeat(material_of_face >= 0, sizes)
        if np.ptp(colours[textured], axis=0).any():
            dropped.append(COLOURS_UNDER_TEXTURE)
        colours = None if textured[kept].all() else np.where(textured[:, None], 1, colours)
    asset = _mesh(path.stem, points, vertices, sizes, uvs, colours)
    asset = by_material(asset, material_of_face[whole])
    normals = _normals(asset, _table(vertex, *_NORMAL_NAMES))
    dropped += [*_unused("vertex", vertex), *_unused("face", face)]
    materials = _materials(tuple(pictures.values()))
    return replace(asset, normals=normals, materials=materials, notes=(*notes, *left_out(dropped)))


def _table(columns: _Columns, *spellings: str) -> Floats | None:
    for names in map(str.split, spellings):
        if columns.keys() >= {*names}:
            return np.column_stack([columns.pop(name).values for name in names]).astype(float)
    return None


def _unused(element: str, columns: _Columns) -> list[str]:
    """A column with one value throughout, such as an alpha of 255, says nothing."""
    varied = (name for name, column in columns.items() if (column.values != column.values[:1]).any())
    return [f"the {element} property {name!r}" for name in varied]


def _from_strips(strips: _Columns | None) -> _Columns:
    """An index of -1 ends a strip."""
    if not strips:
        return {}
    written, sizes, _ = strips["vertex_indices"]
    indices = np.insert(written.astype(int), np.cumsum(sizes) - sizes, -1)
    places = np.arange(len(indices))
    odd = (places - np.maximum.accumulate(np.where(indices < 0, places, 0)) - 1)[:-2] % 2
    triangles = indices[np.column_stack([places[:-2] + odd, places[:-2] + 1 - odd, places[2:]])]
    triangles = triangles[((triangles >= 0) & (triangles != np.roll(triangles, 1, axis=1))).all(axis=1)]
    return {"vertex_indices": PlyColumn(triangles.ravel(), np.full(len(triangles), 3), True)}


def _corner_uvs(vertex: _Columns, face: _Columns, vertices: Ints, sizes: Ints) -> Floats | None:
    """The origin is the picture's top left. A face with no texture may have an empty list."""
    uvs: Floats
    of_vertices = _table(vertex, *_UV_NAMES)
    if "texcoord" in face and (given := face["texcoord"].sizes == 2 * sizes).any():
        written, uvs = face.pop("texcoord"), np.zeros((len(vertices), 2))
        uvs[np.repeat(given, sizes)] = written.values[np.repeat(given, written.sizes)].reshape(-1, 2)
    elif of_vertices is not None:
        uvs = of_vertices[vertices]
    else:
        return None
    return np.asarray(np.nan_to_num(uvs).clip(-1e6, 1e6) * (1, -1) + (0, 1))


def _corner_colours(vertex: _Columns, face: _Columns, vertices: Ints, sizes: Ints, dropped: list[str]) -> Floats | None:
    """A file may have colours for vertices, faces and corners, of which the unused ones are all alike."""
    found = {}
    if (colours := _colours(vertex)) is not None:
        found["vertex colours"] = colours[vertices]
    if "color" in face and any((face["color"].sizes == channels * sizes).all() for channels in (3, 4)):
        written = face.pop("color")
        found["corner colours"] = linear_colours(written.values.reshape(len(vertices), -1)[:, :3], written.integer)
    if (colours := _colours(face)) is not None:
        found["face colours"] = np.repeat(colours, sizes, axis=0)
    varied = [kind for kind, colours in found.items() if (colours != colours[0]).any()]
    dropped += varied[1:]
    return found[varied[0]] if varied else next(iter(found.values()), None)


def _colours(columns: _Columns) -> Floats | None:
    for names in _COLOUR_NAMES:
        red = columns.get(names.split()[0])
        if red and (table := _table(columns, names)) is not None:
            return linear_colours(table, red.integer)
    return None


def _pictures(project: Project, names: list[str], texture_of_face: Ints, notes: list[str]) -> dict[int, TextureImage]:
    pictures = {}
    for number in np.unique(texture_of_face[texture_of_face >= 0]).tolist() if names and project.materials else ():
        if number >= len(names):
            notes.append("Some faces use a texture that the header does not name.")
            break
        if picture := named_picture(project, names[number]):
            pictures[number] = picture
        else:
            notes.append(project.note("texture", names[number]))
    return pictures


def _materials(pictures: tuple[TextureImage, ...]) -> Materials:
    each = tuple(matt(picture.name) for picture in pictures)
    for index, material in enumerate(each):
        material[PBR]["baseColorTexture"] = {"index": index}
    return Materials(each, in_order(pictures), (), pictures)


def _mesh(
    name: str, points: Floats, vertices: Ints, sizes: Ints, uvs: Floats | None, colours: Floats | None
) -> MeshAsset:
    """`uvs` and `colours` have a row for each corner. A vertex is copied where its corners disagree."""
    kept = np.flatnonzero(np.repeat(sizes >= 3, sizes))
    used, variants = vertices[kept], np.zeros(len(kept), int)
    one_corner = np.zeros(len(points), int)
    one_corner[used] = kept
    seamed = [
        rows[kept] for rows in (uvs, colours) if rows is not None and (rows[kept] != rows[one_corner[used]]).any()
    ]
    if seamed:
        variants = alike(np.hstack(seamed))
    numbers, copies, corners = split_at_seams(len(points), used, variants)
    return MeshAsset(
        name,
        np.vstack([points, points[copies]]),
        numbers[triangulated(np.nan_to_num(points), used, sizes[sizes >= 3])],
        (),
        copies,
        uvs=() if uvs is None else (uvs[kept[corners]],),
        colours=None if colours is None else colours[kept[corners]],
        polygons=polygons_of(sizes[sizes >= 3], numbers),
    )


def _normals(asset: MeshAsset, written: Floats | None) -> Floats:
    """A normal that is zero or not a number is worked out from the faces."""
    if written is None:
        return asset.smooth_normals()
    normals = written[asset.origins]
    valid = (length(normals) > 0) & (length(normals) < 1e6)
    return safe_normals(normals if valid.all() else np.where(valid[:, None], normals, asset.smooth_normals()))
