"""Joins the objects of an FBX or USD scene into one mesh."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from beastwright.core.errors import FileError
from beastwright.core.mesh_asset.materials import CLAY
from beastwright.core.mesh_asset.mesh_asset import MeshAsset, split_at_seams
from beastwright.core.vectors import Floats, Ints, length
from beastwright.rig.importers.colours import is_painted
from beastwright.rig.importers.limits import check_size
from beastwright.rig.importers.material_builder import FileMaterial, MaterialBuilder
from beastwright.rig.importers.omission_notes import COLOURS_UNDER_TEXTURE, SHORT_FACES, left_out
from beastwright.rig.importers.project_files import Project
from beastwright.rig.importers.scene_mesh import SceneMesh
from beastwright.rig.importers.shape_keys import ShapeKeys
from beastwright.rig.importers.triangulate import alike, by_material, polygons_of, triangulated

_SAME_NORMAL = 1e-4  # Exporters round the normal of a smooth vertex differently at each corner.
_FURTHEST_UV = 1e6


class SceneJoin:
    """A reader adds each object, and lists what it leaves out in `dropped`."""

    def __init__(self, project: Project) -> None:
        self._path, self._builder, self._keys = project.mesh, MaterialBuilder(project), ShapeKeys(project.mesh)
        self.notes, self.dropped = self._builder.notes, self._builder.dropped
        self._meshes: list[SceneMesh] = []
        self._triangles = self._vertices = 0

    def add(self, mesh: SceneMesh, matrices: Floats) -> None:
        """Adds an instance of the mesh for each matrix (n, 4, 4), which takes it to metres with +Y up."""
        if ((mesh.corners < 0) | (mesh.corners >= len(mesh.positions))).any():
            raise FileError(f"{self._path} has a face that uses a vertex that is not there. Export it again.")
        if not (whole := mesh.sizes >= 3).all():
            self.dropped.append(SHORT_FACES)
        if not whole.any() or not len(matrices):
            return
        start = self._vertices
        self._triangles += len(matrices) * mesh.triangle_count
        self._vertices += len(matrices) * len(mesh.positions)
        offsets = len(matrices) * sum(len(morph.vertices) for morph in mesh.morphs)
        check_size(self._path, self._triangles, self._vertices, offsets)
        mesh = mesh.keeping(whole).placed(matrices)
        self._keys.add((morph._replace(vertices=morph.vertices + start) for morph in mesh.morphs), len(self._meshes))
        self._meshes.append(replace(mesh, corners=mesh.corners + start, morphs=()))

    def asset(self) -> MeshAsset | None:
        if not (meshes := self._meshes):
            return None
        positions = np.concatenate([mesh.positions for mesh in meshes])
        sizes, corners = np.concatenate([m.sizes for m in meshes]), np.concatenate([m.corners for m in meshes])
        uvs = [
            self._column([mesh.uvs[number] if number < len(mesh.uvs) else None for mesh in meshes], (0, 1))
            for number in range(max(len(mesh.uvs) for mesh in meshes))
        ]
        uvs = [np.nan_to_num(each).clip(-_FURTHEST_UV, _FURTHEST_UV) for each in uvs]
        normals = self._normals()
        materials = self._materials(sizes, uvs[0] if uvs else np.zeros((len(corners), 2)))
        colours = self._colours(np.repeat(materials, sizes))
        layers = [(normals, _SAME_NORMAL), (colours, 0), *((each, 0) for each in uvs)]
        variants = _variants(len(positions), corners, [(rows, near) for rows, near in layers if rows is not None])
        numbers, copies, samples = split_at_seams(len(positions), corners, variants)
        origins, built = np.concatenate([np.arange(len(positions)), copies]), self._builder.materials()
        asset = MeshAsset(
            self._path.stem,
            positions[origins],
            numbers[triangulated(positions, corners, sizes)],
            (),
            copies,
            uvs=tuple(each[samples] * (1, -1) + (0, 1) for each in uvs)
            or ((np.zeros((len(origins), 2)),) if built.pictures else ()),
            colours=None if colours is None else colours[samples],
            materials=built,
            notes=(*dict.fromkeys(self.notes), *left_out(self.dropped)),
            polygons=polygons_of(sizes, numbers),
            subdivision_surface=all(mesh.subdivision_surface for mesh in meshes),
            morphs=tuple(morph.taking(origins, len(positions)) for morph in self._keys.morphs()),
        )
        normals = np.zeros((len(origins), 3)) if normals is None else normals[samples]
        if (lacking := ~normals.any(axis=1)).any():
            normals[lacking] = asset.smooth_normals()[lacking]
        return by_material(replace(asset, normals=normals), materials)

    def _column(self, each: Sequence[Floats | None], default: tuple[float, ...]) -> Floats:
        """Returns a row for every corner, given the rows of each mesh that has any."""
        return np.concatenate(
            [
                np.tile(np.array(default, float), (len(mesh.corners), 1)) if rows is None else rows
                for mesh, rows in zip(self._meshes, each, strict=True)
            ]
        )

    def _normals(self) -> Floats | None:
        """A corner that has no usable normal gets zeros."""
        if all(mesh.normals is None for mesh in self._meshes):
            return None
        normals = self._column([mesh.normals for mesh in self._meshes], (0, 0, 0))
        lengths = length(normals)[:, None]
        return np.asarray(normals / np.where(lengths > 1e-6, lengths, np.inf))

    def _materials(self, sizes: Ints, uvs: Floats) -> Ints:
        """Returns each polygon's material, or -1. A material is white where vertex colours take its place."""
        known: dict[FileMaterial, int] = {}
        surfaces = []
        for mesh in self._meshes:
            own = (
                [each and each._replace(colour=(1, 1, 1)) for each in mesh.surfaces]
                if is_painted(mesh.colours)
                else mesh.surfaces
            )
            surfaces.append(np.array([known.setdefault(each, len(known)) if each else -1 for each in own])[mesh.slots])
        used, materials = np.concatenate(surfaces), np.full(len(sizes), -1)
        centres = np.add.reduceat(uvs, np.cumsum(sizes) - sizes) / sizes[:, None]
        for surface, number in known.items():
            if len(polygons := np.flatnonzero(used == number)):
                materials[polygons] = self._builder.add(surface, centres[polygons])
        return materials

    def _colours(self, materials: Ints) -> Floats | None:
        """Returns the corners' colours. glTF multiplies them into a material, so they are white where that shows."""
        painted = [is_painted(mesh.colours) for mesh in self._meshes]
        if not any(painted):
            return None
        colours = self._column(
            [m.colours if on else None for m, on in zip(self._meshes, painted, strict=True)], (1,) * 4
        )
        colours = np.nan_to_num(colours).clip(0, 1)
        own = np.repeat(painted, [len(mesh.corners) for mesh in self._meshes])
        mapped = np.array([*self._builder.has_colour_map, False])[materials]
        if (own & mapped).any() and np.ptp(colours[own & mapped], axis=0).any():
            self.dropped.append(COLOURS_UNDER_TEXTURE)
        if not (own & ~mapped).any():
            return None
        colours[mapped], colours[~own & (materials < 0), :3] = 1, CLAY
        return colours if np.ptp(colours[own & ~mapped, 3]) else colours[:, :3]


def _variants(count: int, corners: Ints, layers: Sequence[tuple[Floats, float]]) -> Ints:
    """Numbers the corners, so that those of one vertex differ only where a layer does by more than its tolerance."""
    firsts = np.zeros(count, int)
    firsts[corners[::-1]] = np.arange(len(corners))[::-1]
    firsts, differs = firsts[corners], np.zeros(len(corners), bool)
    for rows, tolerance in layers:
        differs |= (np.abs(rows - rows.take(firsts, 0)) > tolerance).any(axis=1)
    variants = np.zeros(len(corners), int)
    if differs.any():
        keys = [np.round(rows[differs] / tolerance) if tolerance else rows[differs] for rows, tolerance in layers]
        variants[differs] = 1 + alike(np.hstack(keys))
    return variants
