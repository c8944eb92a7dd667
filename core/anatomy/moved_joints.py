"""Moves the joints of a built body. The flesh along each bone follows, and every other joint stays."""

import math
from collections.abc import Callable, Mapping, Sequence

import numpy as np

from beastwright.core.anatomy.body import Body, Chain, ChainType, opposite
from beastwright.core.anatomy.geometry.primitives import Ellipsoid, Membrane, SweptTube
from beastwright.core.anatomy.geometry.transform import Transform, rotation, translation
from beastwright.core.records import replace
from beastwright.core.vectors import MIRROR, Floats, cross, dot, length, smoothstep, unit

_SHORTEST = 0.05  # A bone keeps at least this fraction of its length.
_FALLOFF = 4  # A bone's hold on a point falls with this power of the distance.
_Field = Callable[[Floats], Floats]
"""It gives the shift of each point (..., 3)."""


def with_moved_joints(body: Body, offsets: Mapping[str, Floats]) -> Body:
    """`offsets` are in metres, by the names of joints. A name that the body lacks is skipped."""
    shifts = {chain.name: _shifts(chain, offsets) for chain in body.chains}
    mirrored = all(np.allclose(own * MIRROR, shifts[opposite(name)], 0, 1e-9) for name, own in shifts.items())
    chains = (replace(_flesh(body, each, shifts), joints=each.joints + shifts[each.name]) for each in body.chains)
    return replace(body, chains=tuple(chains), symmetric=body.symmetric and mirrored)


def _shifts(chain: Chain, offsets: Mapping[str, Floats]) -> Floats:
    shifts = np.array([offsets.get(name, np.zeros(3)) for name in chain.joint_names])
    for bone, step in enumerate(np.diff(chain.joints, axis=0)):
        if length(step + shifts[bone + 1] - shifts[bone]) < _SHORTEST * length(step):
            shifts[bone + 1] = shifts[bone] - (1 - _SHORTEST) * step
    return shifts


def _flesh(body: Body, chain: Chain, shifts: Mapping[str, Floats]) -> Chain:
    """A head keeps its shape, with its jaw. A wing's membrane also follows its ribs."""
    carrier = body.parent_of(chain) if chain.parent and chain.role is ChainType.JAW else chain
    family = [chain, *body.on(chain, ChainType.TRAILING)]
    if carrier.role is ChainType.HEAD:
        return chain.moved(_rigid(carrier.joints, shifts[carrier.name])) if shifts[carrier.name].any() else chain
    if not any(shifts[each.name].any() for each in family):
        return chain
    own, shared = _field([chain], shifts), _field(family, shifts)
    ornaments = (
        replace(each, ribs=each.ribs + shared(each.ribs)) if isinstance(each, Membrane) else _tube(each, own)
        for each in chain.ornaments
    )
    masses = tuple(_mass(each, own) for each in chain.masses)
    return replace(chain, profile=_tube(chain.profile, own), masses=masses, ornaments=tuple(ornaments))


def _rigid(joints: Floats, shifts: Floats) -> Transform:
    before, after = (unit(ends[-1] - ends[0]) for ends in (joints, joints + shifts))
    axis = cross(before, after)
    turn = rotation(unit(axis), math.atan2(length(axis), dot(before, after)) * axis.any(), joints.mean(axis=0))
    return turn.then(translation(shifts.mean(axis=0)))


def _field(chains: Sequence[Chain], shifts: Mapping[str, Floats]) -> _Field:
    """A foot's sole stays on the floor."""
    starts, first = (np.vstack([each[:-1] for each in rows]) for rows in _rows(chains, shifts))
    steps, changes = (np.vstack([np.diff(each, axis=0) for each in rows]) for rows in _rows(chains, shifts))

    def field(points: Floats) -> Floats:
        offsets = points[..., None, :] - starts
        along = np.clip(dot(offsets, steps) / dot(steps, steps), 0, 1)[..., None]
        holds = ((length(offsets - along * steps) / length(steps).mean() + 1e-3) ** -_FALLOFF)[..., None]
        found: Floats = (holds * (first + along * changes)).sum(axis=-2) / holds.sum(axis=-2)
        if (leg := chains[0]).role is ChainType.LEG:
            ankle, toe = leg.joints[-2:, 1].tolist()
            found[..., 1] *= smoothstep(toe, max(ankle, toe + float(leg.profile.radii[-1].max())), points[..., 1])
        return found

    return field


def _rows(chains: Sequence[Chain], shifts: Mapping[str, Floats]) -> tuple[list[Floats], list[Floats]]:
    return [chain.joints for chain in chains], [shifts[chain.name] for chain in chains]


def _tube(tube: SweptTube, field: _Field) -> SweptTube:
    if tube.globe is not None:
        return tube.moved(translation(field(tube.globe)))
    return replace(tube, points=tube.points + field(tube.points))


def _mass(mass: Ellipsoid, field: _Field) -> Ellipsoid:
    ends = mass.centre + np.outer((-1, 1), mass.axis * mass.radii[0])
    start, end = ends + field(ends)
    return replace(mass, centre=mass.centre + field(mass.centre), axis=unit(end - start))
