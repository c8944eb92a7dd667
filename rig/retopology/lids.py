"""Reshapes the lids of an eye that is seated in a sculpt, and their morph targets with them."""

import numpy as np

from beastwright.core.anatomy.facial_features import eye_axes
from beastwright.core.mesh_asset.morph import Morph
from beastwright.core.skin.cage.eye_sockets import centre_of, radius_of
from beastwright.core.skin.morphs.eyes import SeatedEye
from beastwright.core.vectors import Floats, dot, length, smoothstep, unit
from beastwright.rig.retopology.cage_parts import CageParts
from beastwright.rig.retopology.quad_graph import QuadGraph
from beastwright.rig.retopology.rays import Mask
from beastwright.rig.skinned_mesh import SkinnedMesh

_OPEN, _SHUT = 1.17, 1.3  # A lid lies within these many of the eyeball's radii from its centre.
_NARROWEST = 0.45  # Lids rest at most this fraction of the way to being shut.
_RESHAPED = 0.1  # Lids have been reshaped if they have moved by this many radii against their eyeball.


def outer_loops(graph: QuadGraph, parts: CageParts) -> Mask:
    """Return the two loops of each eye's lids that are next to the rest of the skin."""
    return parts.lids & graph.grown(parts.skin & ~parts.lids, 2)


def narrowed_lids(cage: SkinnedMesh, eye: SeatedEye, rims: Mask, roundness: float) -> Floats:
    """Return the lids in the bind pose, close to the eyeball and no more open than a fraction of their width."""
    lids, centre = cage.mesh.positions[eye.lids], centre_of(eye.tube)
    width, height, _ = np.ptp(lids[rims[eye.lids]] @ eye_axes(eye.tube).T, axis=0)
    closing = np.clip(0.8 * (1 - roundness * width / height), 0, _NARROWEST)
    ways = unit(lids + closing * _blink(cage)[eye.lids] - centre)
    return _within(centre + ways * length(lids - centre)[:, None], eye, _OPEN)


def lid_corrections(cage: SkinnedMesh, eye: SeatedEye, lids: Floats, outer: Mask) -> Floats:
    """Return what a blink needs besides its own offsets (v, 3), to shut `lids` that have been reshaped.

    They are placed round the creature's own eyeball.
    """
    own, blink, corrections = cage.mesh.positions[eye.lids], _blink(cage)[eye.lids], np.zeros_like(cage.mesh.positions)
    if length(lids - own).max() > _RESHAPED * radius_of(eye.tube):
        shares = np.where(outer[eye.lids], smoothstep(0.15, 0.45, length(blink) / length(blink).max()), 1)
        corrections[eye.lids] = shares[:, None] * (_within(own + blink, eye, _SHUT) - lids - blink)
    return corrections


def corrected(cage: SkinnedMesh, morph: Morph, corrections: Floats) -> Morph:
    """A morph target takes as much of each vertex's correction as it has of its blink."""
    blink = _blink(cage)[morph.vertices]
    shares = (dot(morph.offsets, blink) / (dot(blink, blink) + 1e-30)).clip(0, 1)
    return morph._replace(offsets=morph.offsets + shares[:, None] * corrections[morph.vertices])


def _blink(cage: SkinnedMesh) -> Floats:
    assert cage.face
    offsets = np.zeros_like(cage.mesh.positions)
    for morph in cage.face.morphs:
        if morph.name.endswith(("blink_L", "blink_R")):
            offsets[morph.vertices] += morph.offsets
    return offsets


def _within(points: Floats, eye: SeatedEye, radii: float) -> Floats:
    spokes = points - centre_of(eye.tube)
    return np.asarray(centre_of(eye.tube) + unit(spokes) * length(spokes).clip(0, radii * radius_of(eye.tube))[:, None])
