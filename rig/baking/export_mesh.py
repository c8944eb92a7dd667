"""Builds a creature's generated mesh for export, with its UVs, its materials, and textures or vertex colours."""

from collections.abc import Callable
from dataclasses import replace
from itertools import pairwise

import numpy as np

from beastwright.core.hide.cards import MOST_CARDS
from beastwright.core.hide.tiles import CUTOFF
from beastwright.core.mesh_asset.materials import PBR, SLOTS, Materials, TextureImage, in_order, matt
from beastwright.core.mesh_asset.mesh_asset import MeshAsset, Polygons, Submesh, split_at_seams
from beastwright.core.skin.cage.builder import Surface
from beastwright.core.skin.mesh import Mesh, separate_vertices, triangulated
from beastwright.core.triangles import compacted, gather, safe_normals, sorting_order
from beastwright.core.vectors import Floats, Ints, cross, dot, length, perpendicular_to, unit
from beastwright.rig.baking.export_cards import CardAtlas, with_cards
from beastwright.rig.baking.texture_bake import bake
from beastwright.rig.baking.triangle_budget import BudgetedMesh, levels_of_detail
from beastwright.rig.baking.vertex_coloured import inked
from beastwright.rig.export_options import ExportOptions
from beastwright.rig.rigged_body import RiggedBody
from beastwright.rig.skeleton import WorldPose
from beastwright.rig.skinned_mesh import SkinnedMesh, skinned_cage

_SPECULAR = 0.4
_CARD_SHARE, _SKIN_FIRST = 0.375, 4000  # Cards take this fraction of what a budget has over so many triangles.
_SHARP = -0.6  # Faces are on two sides of a rim if the cosine between their normals is less than this.
_ROUGHNESS = {Surface.EYES: 0.22, Surface.MOUTH: 0.46, Surface.HORN: 0.58}


def build_export_meshes(
    name: str, rigged: RiggedBody, options: ExportOptions, pose: WorldPose | None = None
) -> list[tuple[SkinnedMesh, MeshAsset]]:
    """Return the levels of detail, which share their materials. Each skinned mesh has the vertices of its asset.

    A solid's lids and lips are fused to what they touch, so it has no morph targets. It has the face of `pose`.
    """
    geometry = options.generated_geometry
    cage = skinned_cage(rigged, geometry)
    textured, budget = options.texture and geometry != "solid", options.max_triangles
    host = cage.subdivided(1, draft=True) if textured and cage.has_hide else None
    pictures = bake(name, host or cage, options.texture_size) if textured else {}  # It needs the most memory.
    most = min(max(int(_CARD_SHARE * (budget - _SKIN_FIRST) / 4), 0), MOST_CARDS) if budget else MOST_CARDS
    cards = host.cards(most) if host else None
    levels = list(levels_of_detail(cage, options, 4 * len(cards.positions) if cards else 0, pose))
    surfaces = _surfaces(levels)
    atlas = CardAtlas(cards) if cards else None
    materials = _materials(name, cage, surfaces, pictures, atlas)
    meshes = [_export_mesh(name, level, materials, surfaces, geometry == "skin") for level in levels]
    if "normal" in pictures or options.format == "fbx":  # A reader of glTF wants tangents only for a normal map.
        meshes = [(skin, _with_tangents(asset)) for skin, asset in meshes]
    if host and cards and atlas:
        for lod, (skin, asset) in enumerate(meshes):
            if own := host.cards(len(cards.positions) >> lod) if lod else cards:
                meshes[lod] = with_cards(skin, asset, host, own, atlas)
    return meshes


def baked_export_meshes(
    name: str,
    cage: SkinnedMesh,
    options: ExportOptions,
    pose: WorldPose | None,
    maps_for: Callable[[SkinnedMesh, MeshAsset], dict[str, TextureImage]],
    metal: bool,
) -> list[tuple[SkinnedMesh, MeshAsset]]:
    """Return the levels of detail of any cage, with the maps that `maps_for` bakes for the first of them.

    With `metal`, the blue of the roughness map says where it is metal.
    """
    geometry, levels = options.generated_geometry, list(levels_of_detail(cage, options, 0, pose))
    surfaces = _surfaces(levels)
    plain = _materials(name, cage, surfaces, {}, None)
    meshes = [_export_mesh(name, level, plain, surfaces, geometry == "skin") for level in levels]
    meshes = [(skin, _with_tangents(asset)) for skin, asset in meshes]
    if not options.texture or geometry == "solid":
        return meshes
    materials = _materials(name, cage, surfaces, maps_for(*meshes[0]), None, metal)
    return [(skin, replace(asset, colours=None, materials=materials)) for skin, asset in meshes]


def _surfaces(levels: list[BudgetedMesh]) -> Ints:
    return np.flatnonzero(np.bincount(np.concatenate([level.polygons.materials for level in levels])))


def _export_mesh(
    name: str, budgeted: BudgetedMesh, materials: Materials, surfaces: Ints, smooth: bool
) -> tuple[SkinnedMesh, MeshAsset]:
    """`surfaces` has the surface of each material."""
    source, polygons = budgeted.source, budgeted.polygons.keeping(sorting_order(budgeted.polygons.materials))
    mesh = replace(inked(source), positions=polygons.positions, faces=polygons.triangles)
    used: Ints = np.arange(len(mesh.positions))
    faces = polygons.faces
    if not np.bincount(faces.ravel(), minlength=len(used)).all():
        used, faces = compacted(faces, len(used))
        mesh = mesh.taking(used, replace(polygons, faces=faces).triangles)
    simplified = len(mesh.faces) < len(source.mesh.faces)
    uvs, normals = polygons.uvs.reshape(-1, 2), None
    keys = (2 * np.rint(uvs[:, 0] * 2**20) + 2**22 * np.rint(uvs[:, 1] * 2**20)).astype(np.int64)
    if simplified and not polygons.all_quads:
        normals, sides = _collapsed_normals(mesh, may_split=source.cage is not None)
        keys += sides
    numbers, copies, corners = split_at_seams(len(used), faces.ravel(), keys)
    rows, faces, uvs = np.r_[: len(used), copies], numbers.reshape(len(faces), -1), uvs.take(corners, axis=0)
    mesh = separate_vertices(mesh).taking(rows, triangulated(faces) if polygons.all_quads else faces)
    mesh = mesh if normals is None else replace(mesh, normals=normals[corners])
    starts = np.append(polygons.materials.searchsorted(surfaces), len(faces)) * (faces.shape[1] - 2)
    face = source.face and source.face.taking(used[rows])
    asset = MeshAsset(
        name,
        mesh.positions,
        mesh.faces,
        tuple(Submesh(*span, index) for index, span in enumerate(pairwise(starts.tolist())) if span[0] < span[1]),
        copies,
        mesh.normals,
        None,
        (uvs,) if source.cage else (),
        None if materials.pictures else mesh.colours,  # glTF would multiply them into the texture.
        materials,
        polygons=Polygons(np.full(len(faces), 4), numbers) if polygons.all_quads else None,
        subdivision_surface=smooth and not simplified,
        morphs=face.morphs if face else (),
    )
    return SkinnedMesh(source.body, mesh, source.skeleton, source.weights.taking(used[rows]), face=face), asset


def _collapsed_normals(mesh: Mesh, may_split: bool) -> tuple[Floats, Ints]:
    """Return each corner's normal and side. A sharp rim, such as a wing's, has a normal for each of its two sides."""
    a, b, c = mesh.positions[mesh.faces.T]
    facing, vertices = cross(b - a, c - a).repeat(3, axis=0), mesh.faces.ravel()
    order = np.lexsort((-length(facing), vertices))
    largest = order[vertices[order].searchsorted(vertices)]
    sides = (may_split & (dot(unit(facing), unit(facing[largest])) < _SHARP)).astype(int)
    fresh = unit(gather(2 * vertices + sides, facing, 2 * len(mesh.positions)))[2 * vertices + sides]
    on_rim = np.bincount(vertices, sides)[vertices, None] > 0
    return safe_normals(np.where(on_rim, fresh, 2 * fresh + mesh.normals[vertices])), sides


def _materials(
    name: str,
    skinned_mesh: SkinnedMesh,
    surfaces: Ints,
    maps: dict[str, TextureImage],
    atlas: CardAtlas | None,
    metal: bool = False,
) -> Materials:
    """The materials of the surfaces share the maps. That of the cards comes last."""
    each, uses, pictures = [], {SLOTS[slot]: {"index": index} for index, slot in enumerate(maps)}, tuple(maps.values())
    for surface in map(Surface, surfaces.tolist()):
        roughness = 1 if maps else _ROUGHNESS.get(surface, skinned_mesh.body.coat.roughness)
        material = matt(f"{name}_{surface.name.lower()}", roughness=roughness)
        if maps:
            material[PBR] |= {slot: uses[slot] for slot in (SLOTS["colour"], SLOTS["roughness"])}
            material |= {slot: use for slot, use in uses.items() if slot not in material[PBR]}
            material["occlusionTexture"] = uses[SLOTS["roughness"]]
        if metal:
            material[PBR]["metallicFactor"] = 1
        if "emission" in maps:
            material["emissiveFactor"] = [1, 1, 1]
        if surface is Surface.SKIN and not skinned_mesh.has_hide:
            material["extensions"] = _faint_highlights()
        each.append(material)
    if atlas:
        fur = matt(f"{name}_fur")
        fur |= {"alphaMode": "MASK", "alphaCutoff": CUTOFF, "doubleSided": True}
        fur[PBR][SLOTS["colour"]], fur["extensions"] = {"index": len(pictures)}, _faint_highlights()
        each, pictures = [*each, fur], (*pictures, atlas.picture(name))
    return Materials(tuple(each), in_order(pictures), (), pictures)


def _faint_highlights() -> dict[str, dict[str, float]]:
    return {"KHR_materials_specular": {"specularFactor": _SPECULAR}}


def _with_tangents(asset: MeshAsset) -> MeshAsset:
    """Add glTF's tangents (v, 4) as MikkTSpace does: the mean of each corner's way to higher u, by its angle."""
    if not asset.uvs or asset.normals is None:
        return asset
    faces, (uvs,) = asset.faces, asset.uvs
    corners, (p, q, r), normals = asset.positions[faces], uvs[faces.T], asset.normals[faces]
    corners /= np.abs(corners).max()
    first, second, ahead, behind = q - p, r - p, np.roll(corners, -1, 1) - corners, np.roll(corners, 1, 1) - corners
    ways = np.sign(first[:, :1] * second[:, 1:] - first[:, 1:] * second[:, :1])[:, None]
    across = (ahead[:, 0] * second[:, 1:] - behind[:, 0] * first[:, 1:])[:, None] * ways
    across /= np.abs(across).max(axis=2, keepdims=True) + 1e-30
    angles = np.arccos(dot(perpendicular_to(ahead, normals), perpendicular_to(behind, normals)).clip(-1, 1))[..., None]
    weighted = np.dstack([perpendicular_to(across, normals) * angles, ways * angles])
    sums = gather(faces.ravel(), weighted.reshape(-1, 4), len(uvs))
    tangents = np.column_stack([perpendicular_to(sums[:, :3], asset.normals), np.where(sums[:, 3] > 0, -1, 1)])
    return replace(asset, tangents=tangents)
