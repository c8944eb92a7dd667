"""Bakes a sculpt's colour, finish and relief to the UVs of the skin that is wrapped onto it."""

import numpy as np
from PIL import Image

from beastwright.core.colour import to_bytes, to_srgb
from beastwright.core.mesh_asset.mesh_asset import MeshAsset
from beastwright.core.vectors import Floats, cross, dot, perpendicular_to, smoothstep, unit
from beastwright.rig.baking.texels import Texels
from beastwright.rig.baking.texture_bake import smooth_maps
from beastwright.rig.retopology.projection import ray_limits
from beastwright.rig.retopology.sculpt import Sculpt
from beastwright.rig.retopology.sculpt_materials import SculptMaterials
from beastwright.rig.retopology.wrapped_skin import WrappedCage
from beastwright.rig.skinned_mesh import SkinnedMesh

_BATCH = 2**15
_LEAST_RISE = 0.25  # A baked normal has at least this cosine with the skin's.
_FLAT = (128, 128, 255)


def bake_sculpt(
    host: SkinnedMesh, skin: SkinnedMesh, asset: MeshAsset, sculpt: Sculpt, side: int, relief: bool = True
) -> dict[str, Image.Image]:
    """Return maps by their `SLOTS`, for an exported `skin` and its `asset`, whose tangents the normal map matches.

    `host` is the first subdivision. Its colours show in the mouth and the eyes, and where no ray meets the sculpt.
    Without `relief`, the normal map is left out and the roughness is the creature's.
    """
    cage, level = host.cage, host.subdivision
    assert isinstance(cage, WrappedCage) and level
    coarse = Texels.of(host, side // 2)
    own = smooth_maps(host, coarse)
    coloured = len(cage.shape.colours) > 0
    if not (relief or coloured):
        return own
    shown = smoothstep(0.5, 0, level.linear @ cage.parts.carried)
    shown[cage.shape.buried] = 0
    own["shown"] = Image.fromarray(coarse.grid.filled(to_bytes(coarse.points() @ shown)))
    texels = Texels(skin.mesh, asset.uvs[0][asset.faces], side)
    pixels = texels.grid.pixels()
    maps = {
        slot: np.asarray(image.resize((side, side), Image.Resampling.BILINEAR)).reshape(side**2, -1)[pixels]
        for slot, image in own.items()
    }
    shares = maps.pop("shown") / np.float32(255)
    if relief:
        maps["normal"] = np.tile(np.array(_FLAT, np.uint8), (len(shares), 1))
        if any(any(sculpt.asset.materials.plain(each.material).emission) for each in sculpt.asset.submeshes):
            maps["emission"] = np.zeros_like(maps["normal"])
    table = _posed_table(asset.moved(skin.weights.blend(cage.shape.skin_matrices)), sculpt.size)
    materials = SculptMaterials(sculpt.asset, side)
    for start in range(0, len(shares), _BATCH):
        rows = texels.points(slice(start, start + _BATCH)) @ table
        normals = unit(rows[:, 3:6])
        found, places, _ = sculpt.project(rows[:, :3], normals, rows[:, 10], rows[:, 11])
        met, baked = start + np.flatnonzero(found), {}
        if coloured:
            baked["colour"] = to_srgb(materials.colours(places)[:, :3])
        if relief:
            baked["roughness"] = materials.finishes(places, maps["roughness"][met] / np.float32(255))
            shading = sculpt.facing(places, materials.normals(places), normals[found])
            baked["normal"] = 0.5 + 0.5 * _in_tangent_space(shading, normals[found], rows[found, 6:10])
        if "emission" in maps:
            baked["emission"] = to_srgb(materials.emissions(places))
        for slot, values in baked.items():
            maps[slot][met] = to_bytes(shares[met] * values + (1 - shares[met]) * maps[slot][met] / np.float32(255))
    return {slot: Image.fromarray(texels.grid.filled(values)) for slot, values in maps.items()}


def _posed_table(posed: MeshAsset, size: float) -> Floats:
    """Return each vertex's position, normal, tangent, and the reach and room of its rays."""
    assert posed.normals is not None and posed.tangents is not None
    limits = ray_limits(posed.positions, posed.normals, posed.faces, size)
    return np.column_stack([posed.positions, posed.normals, posed.tangents, *limits]).astype(np.float32)


def _in_tangent_space(shading: Floats, normals: Floats, tangents: Floats) -> Floats:
    right = perpendicular_to(tangents[:, :3], normals)
    up = cross(normals, right) * np.sign(tangents[:, 3:])
    return unit(np.column_stack([dot(shading, right), dot(shading, up), dot(shading, normals).clip(_LEAST_RISE)]))
