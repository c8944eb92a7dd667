"""Shapes the morph targets of lids and brows. Skin moves round an eyeball, and never toward its centre."""

from collections import defaultdict
from typing import NamedTuple

import numpy as np

from beastwright.core.anatomy.facial_features import Eye, FaceFeatures, eye_axes
from beastwright.core.anatomy.geometry.primitives import SweptTube
from beastwright.core.skin.cage.assemble import Quads
from beastwright.core.skin.cage.builder import (
    CENTRE,
    LID_TRAVEL,
    LID_UNWOUND,
    OWNER,
    POSITION,
    REGION,
    FaceRegion,
    Surface,
)
from beastwright.core.skin.cage.eye_sockets import centre_of, radius_of
from beastwright.core.skin.mesh import component_labels
from beastwright.core.vectors import Floats, Ints, length, smoothstep, unit

_WIDE = 0.42, 0.2  # The upper and the lower lid draw back by these many radians.
_SQUINT = 0.36, 0.85  # They go these fractions of their ways to being shut.
_SCOWL, _SCOWL_SLANT = 0.2, 0.42  # A lowered brow shuts the upper lid by this much, and by this more toward the nose.
_WORRY = 0.3  # A raised brow lifts the inner end of the upper lid by this many radians, and lowers the outer end.
_ARCHING = 0.1  # A morph moves along a chord, so a lid ends further out by this fraction of its squared travel.
_STALK_SLACK = 0.2  # On a stalk it has few loops over a whole ball, and ends further out by this fraction too.
_LID, _FLATTENING = 1.3, 0.5  # Skin that stands out beyond this many radii loses this much of that as it closes.
_BROW_PLACE = np.array([0, 1.35, 0.55])  # This is in the eye's axes and radii.
_BROW_REACH = 1.0, 0.16  # The brow reaches this many of the eye's radii, plus this many of the skull's.
_BROW_LIFT, _BROW_DROP = 0.42, 0.4  # These are fractions of that reach.
_COMPOUND = {"eyes_bulge": (0.2, 0.3), "eyes_sink": (-0.12, -0.62)}  # An eye grows and rises by these many radii.
_WITHDRAWN = 1.4  # An eye that found no room for lids is drawn this many of its radii into the skin.


class SeatedEye(NamedTuple):
    tube: SweptTube
    ball: Ints
    lids: Ints
    """Both list vertices of the cage."""


def seated_eyes(quads: Quads) -> dict[tuple[int, int], SeatedEye]:
    """The keys are the `owner` and `rank` of each eye."""
    if not quads.eyes:
        return {}
    table, (tubes, owners) = quads.table, zip(*quads.eyes, strict=True)
    centres, radii = np.array([centre_of(tube) for tube in tubes]), np.array([radius_of(tube) for tube in tubes])
    balls = quads.vertices_of(Surface.EYES)
    ball_eyes = length(table[balls, None, CENTRE] - centres).argmin(axis=1)
    on_lid = table[:, REGION] == FaceRegion.LID
    lids, faces = np.flatnonzero(on_lid), quads.quads[on_lid.take(quads.quads.T).all(axis=0)]
    sockets = component_labels(lids.searchsorted(faces), len(lids))
    gaps = np.full((len(lids), len(tubes)), np.inf)
    np.minimum.at(gaps, sockets, length(table[lids, None, POSITION] - centres) / radii)
    lid_eyes = gaps[sockets].argmin(axis=1)
    return {
        (owner, owners[:index].count(owner)): SeatedEye(tube, balls[ball_eyes == index], lids[lid_eyes == index])
        for index, (tube, owner) in enumerate(quads.eyes)
    }


def eye_offsets(quads: Quads, face: FaceFeatures, seated: dict[tuple[int, int], SeatedEye]) -> dict[str, Floats]:
    """Return offsets (v, 3) by the name of their morph target."""
    offsets = defaultdict[str, Floats](lambda: np.zeros((len(quads.table), 3)))
    for eye in face.eyes:
        own = seated[eye.owner, eye.rank]
        if len(own.lids):
            vertices, shapes = own.lids, _lid_shapes(quads, own, eye, _is_on_head(eye, face))
        else:
            vertices, shapes = own.ball, _withdrawn(own)
        blink = shapes.pop("blink")
        shapes |= {"blink_L": blink * (1 + eye.side) / 2, "blink_R": blink * (1 - eye.side) / 2}
        for name, shape in shapes.items():
            offsets[name][vertices] += shape
    for eye in face.compound_eyes:
        tube, ball, _ = seated[eye.owner, eye.rank]
        spokes, outward = quads.table[ball, POSITION] - centre_of(tube), radius_of(tube) * eye_axes(tube)[2]
        for name, (growth, rise) in _COMPOUND.items():
            offsets[name][ball] = growth * spokes + rise * outward
    for eye in [eye for eye in face.eyes if _is_on_head(eye, face)][:2]:
        _add_brow(offsets, quads, face, eye, seated)
    return offsets


def _is_on_head(eye: Eye, face: FaceFeatures) -> bool:
    return bool(face.head and any(eye.tube is tube for tube in face.head.ornaments))


def _withdrawn(eye: SeatedEye) -> dict[str, Floats]:
    inward = -_WITHDRAWN * radius_of(eye.tube) * eye_axes(eye.tube)[2]
    return {"blink": inward, "squint": 0.3 * inward, "eyes_wide": -0.15 * inward}


def _lid_shapes(quads: Quads, seated: SeatedEye, eye: Eye, on_head: bool) -> dict[str, Floats]:
    """A direction is a complex number, whose size is the angle from the line of sight."""
    tube, travel = seated.tube, quads.table[seated.lids, LID_TRAVEL]
    assert tube.lids
    axes, slant = eye_axes(tube), np.exp(1j * tube.lids.slant)
    spokes = (quads.table[seated.lids, POSITION] - centre_of(tube)) @ axes.T
    directions = np.arccos(unit(spokes)[:, 2].clip(-1, 1)) * (unit(spokes[:, :2]) @ (1, 1j))
    unwound = quads.table[seated.lids, LID_UNWOUND] @ (1, 1j)
    unwinding, sunk = (unwound != 0) * (unwound - directions), np.maximum(_LID * radius_of(tube) - length(spokes), 0)
    slack = (0 if on_head else _STALK_SLACK) * smoothstep(0, 0.15, np.abs(travel))
    standing = np.maximum(length(spokes) - _LID * radius_of(tube), 0)

    def raised(angles: Floats) -> Floats:
        """Return the offsets (shapes, v, 3) that turn the lids by these angles (shapes, v)."""
        closing = np.divide(angles, travel, out=np.zeros_like(angles), where=travel != 0)
        moved = directions + 1j * slant * angles + unwinding * np.clip(2 * closing, 0, 1)
        across = np.sinc(np.abs(moved) / np.pi) * moved
        ways = np.dstack([across.real, across.imag, np.cos(np.abs(moved))])
        radii = length(spokes) * (1 + _ARCHING * angles**2 + slack * closing.clip(0))
        radii -= _FLATTENING * standing * np.clip(-angles, 0, 1)
        radii += (unwound != 0) * sunk * np.clip(2 * closing, 0, 1)
        return np.asarray((ways * radii[..., None] - spokes) @ axes * (angles != 0)[..., None])

    upper, lower = np.minimum(travel, 0), np.maximum(travel, 0)
    rising, sinking = upper / min(upper.min(), -1e-9), lower / max(lower.max(), 1e-9)
    inner = np.clip(-eye.side * np.real(directions / slant), -1, 1) if eye.side else 0.6 - np.abs(directions.real)
    shapes = {
        "blink": travel,
        "eyes_wide": _WIDE[0] * rising - _WIDE[1] * sinking,
        "squint": _SQUINT[0] * upper + _SQUINT[1] * lower,
        "brow_down": upper * (_SCOWL + _SCOWL_SLANT * inner),
        "brow_up": rising * _WORRY * (0.25 + inner),
    }
    return dict(zip(shapes, raised(np.array(list(shapes.values()))), strict=True))


def _add_brow(
    offsets: dict[str, Floats], quads: Quads, face: FaceFeatures, eye: Eye, seated: dict[tuple[int, int], SeatedEye]
) -> None:
    """The inner end moves most. The lids of other eyes stay where they are."""
    own, table = seated[eye.owner, eye.rank], quads.table[: quads.skin_vertices]
    axes, radius, free = eye_axes(own.tube), radius_of(own.tube), table[:, REGION] == FaceRegion.NONE
    free[own.lids] = True
    vertices = np.flatnonzero(free & (table[:, OWNER] == eye.owner))
    spokes = (table[vertices, POSITION] - centre_of(own.tube)) @ axes.T
    reach = _BROW_REACH[0] * radius + _BROW_REACH[1] * face.frame.scale
    away = (spokes - _BROW_PLACE * radius) / reach
    strength = np.exp(-(length(away / (1.5, 1.1, 1.3)) ** 2)) * smoothstep(0.1, 1.0, spokes[:, 1] / radius)
    strength *= smoothstep(1.05, 1.45, length(spokes) / radius)
    inner = np.clip(-eye.side * away[:, 0], -1, 1)
    ways = {
        "brow_up": np.outer(_BROW_LIFT * (0.8 + 0.6 * inner), (0, 1, 0)),
        "brow_down": np.outer(_BROW_DROP * (0.55 + 0.75 * inner), (-0.15 * eye.side, -1, 0.55)),
    }
    for name, way in ways.items():
        moved = spokes + way * reach * strength[:, None]
        clear = np.maximum(length(moved), np.minimum(length(spokes), 1.6 * radius))
        offsets[name][vertices] += (unit(moved) * clear[:, None] - spokes) @ axes
