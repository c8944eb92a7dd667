"""Builds a creature's generated mesh for export, with its UVs, its materials, and textures or vertex colours."""

from dataclasses import replace

import numpy as np
from scipy.spatial import KDTree

from beastwright.core.creature import Creature
from beastwright.core.errors import BeastwrightError
from beastwright.core.mesh_asset.materials import PBR, Materials, TextureImage, in_order, matt
from beastwright.core.mesh_asset.mesh_asset import MeshAsset, Polygons, Submesh, split_at_seams
from beastwright.core.skin.cage.builder import Surface
from beastwright.core.skin.mesh import LIGHT, Mesh, gather, quads_of, separate_vertices, triangulated
from beastwright.core.skin.union import fuse
from beastwright.core.vectors import Floats, Ints, cross, dot, perpendicular_to
from beastwright.rig.export_options import ExportOptions
from beastwright.rig.exporters.texture_bake import bake
from beastwright.rig.skinned_mesh import SkinnedMesh, build_skinned_mesh

_SPECULAR = 0.4  # as faint as in the viewport
_ROUGHNESS = {Surface.EYES: 0.22, Surface.MOUTH: 0.46, Surface.HORN: 0.58}
_INK_EDGE = 0.15  # In vertex colours, a marking's edge is blurred over this range of levels.
_FACING = 0.004  # In the search for a solid's weights, a matching normal is worth this fraction of its size.


def build_export_mesh(creature: Creature, options: ExportOptions) -> tuple[SkinnedMesh, MeshAsset]:
    """The skinned mesh and the asset have the same vertices."""
    cage = build_skinned_mesh(creature.genome, options.geometry, level=0)
    level = 0 if options.geometry == "proxy" else options.subdivide
    while level and len(cage.mesh.faces) * 4**level > (options.max_triangles or np.inf):
        level -= 1
    if len(cage.mesh.faces) > (options.max_triangles or np.inf):
        raise BeastwrightError(f"{creature.name} has too many parts for {options.max_triangles:,} triangles.")
    skinned_mesh = cage.subdivided(level)
    if options.geometry == "solid":
        return _solid(creature.name, skinned_mesh)
    assert cage.cage
    pictures: tuple[TextureImage, ...] = ()
    if options.texture:
        pictures = bake(creature.name, cage.mesh, cage.cage.uvs(0), cage.markings)
    surfaces = cage.cage.surfaces(level)
    order = np.argsort(surfaces, kind="stable")
    mesh = separate_vertices(_inked(skinned_mesh))
    quads, uvs = quads_of(mesh.faces)[order], cage.cage.uvs(level)[order].reshape(-1, 2)
    variants = np.unique((uvs * 2**20).round().astype(np.int64) @ (1, 2**21), return_inverse=True)[1]
    numbers, copies, corners = split_at_seams(len(mesh.positions), quads.ravel(), variants)
    rows = np.r_[: len(mesh.positions), copies]
    mesh, uvs = mesh.taking(rows, triangulated(numbers.reshape(-1, 4))), uvs[corners]
    present, counts = np.unique(surfaces, return_counts=True)
    ends = (2 * counts.cumsum()).tolist()
    asset = MeshAsset(
        creature.name,
        mesh.positions,
        mesh.faces,
        tuple(Submesh(start, stop, index) for index, (start, stop) in enumerate(zip([0, *ends], ends, strict=False))),
        copies,
        mesh.normals,
        _tangents(mesh, uvs),
        (uvs,),
        None if pictures else mesh.colours,  # glTF would multiply them into the texture.
        _materials(creature.name, skinned_mesh, present, pictures),
        polygons=Polygons(np.full(len(quads), 4), numbers),
        subdivision_surface=options.geometry != "proxy",
    )
    return replace(skinned_mesh, mesh=mesh, weights=skinned_mesh.weights.taking(rows), markings=None), asset


def _inked(skinned_mesh: SkinnedMesh) -> Mesh:
    """Return the mesh with its markings in its vertex colours."""
    mesh, markings = skinned_mesh.mesh, skinned_mesh.markings
    if not markings:
        return mesh
    ink = np.clip(markings.levels(markings.table) / _INK_EDGE + 0.5, 0, 1)[:, None]
    return replace(mesh, colours=mesh.colours + ink * (markings.ink * mesh.finish[:, LIGHT, None] - mesh.colours))


def _solid(name: str, skinned_mesh: SkinnedMesh) -> tuple[SkinnedMesh, MeshAsset]:
    source = _inked(skinned_mesh)
    mesh, reach = separate_vertices(fuse(source)), _FACING * float(np.ptp(source.positions, axis=0).max())
    keys, wanted = (np.hstack([each.positions, reach * each.normals]) for each in (source, mesh))
    weights = skinned_mesh.weights.taking(np.asarray(KDTree(keys).query(wanted)[1]))
    materials = _materials(name, skinned_mesh, np.array([Surface.SKIN]), ())
    whole = (Submesh(0, len(mesh.faces), 0),)
    asset = MeshAsset(
        name, mesh.positions, mesh.faces, whole, normals=mesh.normals, colours=mesh.colours, materials=materials
    )
    return SkinnedMesh(skinned_mesh.body, mesh, skinned_mesh.skeleton, weights), asset


def _materials(name: str, skinned_mesh: SkinnedMesh, surfaces: Ints, pictures: tuple[TextureImage, ...]) -> Materials:
    """The materials share the pictures."""
    each = []
    for surface in map(Surface, surfaces.tolist()):
        roughness = 1 if pictures else _ROUGHNESS.get(surface, skinned_mesh.body.coat.roughness)
        material = matt(f"{name}_{surface.name.lower()}", roughness=roughness)
        if pictures:
            material[PBR] |= {"baseColorTexture": {"index": 0}, "metallicRoughnessTexture": {"index": 1}}
            material["occlusionTexture"] = {"index": 1}
        if surface is Surface.SKIN:
            material["extensions"] = {"KHR_materials_specular": {"specularFactor": _SPECULAR}}
        each.append(material)
    return Materials(tuple(each), in_order(pictures), (), pictures)


def _tangents(mesh: Mesh, uvs: Floats) -> Floats:
    """Return glTF's tangents (v, 4), which point toward higher u."""
    (a, b, c), (p, q, r) = mesh.positions[mesh.faces.T], uvs[mesh.faces.T]
    first, second = q - p, r - p
    ways = np.sign(first[:, :1] * second[:, 1:] - first[:, 1:] * second[:, :1])
    across = ((b - a) * second[:, 1:] - (c - a) * first[:, 1:]) * ways
    down = ((c - a) * first[:, :1] - (b - a) * second[:, :1]) * ways
    sums = gather(mesh.faces.ravel(), np.repeat(np.hstack([across, down]), 3, axis=0), len(uvs))
    tangents = perpendicular_to(sums[:, :3] / (np.abs(sums[:, :3]).max(axis=1, keepdims=True) + 1e-30), mesh.normals)
    return np.column_stack([tangents, np.where(dot(cross(mesh.normals, tangents), sums[:, 3:]) > 0, -1, 1)])
