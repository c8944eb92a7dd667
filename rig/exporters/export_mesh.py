"""Builds a creature's generated mesh for export, within a triangle budget and with vertex colours or textures."""

from dataclasses import replace

import numpy as np

from beastwright.core.creature import Creature
from beastwright.core.errors import BeastwrightError
from beastwright.core.mesh_asset.materials import PBR, Materials, in_order, matt
from beastwright.core.mesh_asset.mesh_asset import MeshAsset, Submesh
from beastwright.core.skin.decimate import decimate
from beastwright.core.skin.mesh import separate_vertices
from beastwright.core.skin.surface_sampler import SurfaceSampler
from beastwright.rig.export_options import ExportOptions
from beastwright.rig.exporters.texture_bake import bake
from beastwright.rig.exporters.uv_unwrap import unwrap
from beastwright.rig.skinned_mesh import SkinnedMesh, build_skinned_mesh

_SPECULAR = 0.4  # as faint as in the viewport
_FINE_FROM = 6_000  # triangles from which the pictures are the larger size


def build_export_mesh(creature: Creature, options: ExportOptions) -> tuple[SkinnedMesh, MeshAsset]:
    """The skinned mesh and the asset have the same vertices."""
    fine = build_skinned_mesh(creature.genome, options.geometry, inking=False)
    skinned_mesh, budget = fine if options.texture else fine.inked(), options.max_triangles
    sampler = SurfaceSampler(fine.mesh, fine.markings)
    if budget and len(skinned_mesh.mesh.faces) > budget:
        positions, faces = decimate(fine.mesh.positions, fine.mesh.faces, budget)
        if len(faces) > budget:
            raise BeastwrightError(f"{creature.name} has too many thin parts for {budget:,} triangles. Allow more.")
        positions[:, 1] = np.maximum(positions[:, 1], 0)
        mesh, origins = sampler.resampled(positions, faces)
        skinned_mesh = SkinnedMesh(fine.body, mesh, fine.skeleton, fine.weights.mixed(origins))
    mesh = separate_vertices(skinned_mesh.mesh)
    material = matt(f"{creature.name}_coat", roughness=fine.body.coat.roughness)
    whole = (Submesh(0, len(mesh.faces), 0),)
    if not options.texture:
        asset = MeshAsset(creature.name, mesh.positions, mesh.faces, whole, normals=mesh.normals, colours=mesh.colours)
        return skinned_mesh, replace(asset, materials=Materials((material,)))

    atlas = unwrap(mesh, 2048 if len(mesh.faces) >= _FINE_FROM else 1024)
    pictures = bake(creature.name, mesh, atlas, sampler)
    material[PBR] |= {"baseColorTexture": {"index": 0}, "metallicRoughnessTexture": {"index": 1}, "roughnessFactor": 1}
    material["occlusionTexture"] = {"index": 1}
    material["extensions"] = {"KHR_materials_specular": {"specularFactor": _SPECULAR}}
    rows = np.r_[: len(mesh.positions), atlas.copies]
    mesh = mesh.taking(rows, atlas.faces)
    # The asset has no vertex colours, because glTF would multiply them into the texture.
    asset = MeshAsset(creature.name, mesh.positions, mesh.faces, whole, atlas.copies, normals=mesh.normals)
    asset = replace(asset, uvs=(atlas.uvs,), materials=Materials((material,), in_order(pictures), (), pictures))
    return SkinnedMesh(skinned_mesh.body, mesh, skinned_mesh.skeleton, skinned_mesh.weights.taking(rows)), asset
