"""What each link weighs, and the capsules that it collides with."""

from typing import NamedTuple

import numpy as np

from beastwright.core.anatomy.body import Body, Chain, ChainType
from beastwright.core.skin.build import build_cage
from beastwright.core.vectors import Floats, Ints, dot, fractions_along, length, sample, unit
from beastwright.rig.physics.articulation import Articulation
from beastwright.rig.ring_weights import ring_weights

_DENSITY = 1000.0
_HOLLOW = 0.05  # A bladder or a sac weighs this fraction of what flesh would.
_BEADS = 12  # along the flesh, for each link
_WAYS = unit(np.unique(np.mgrid[-2:3, -2:3, -2:3].reshape(3, -1).T, axis=0)[np.r_[:62, 63:125]].astype(float))
_UNCOVERED = 0.007  # of the creature's size: how far skin may stand out before it gets a stud
_MOST_STUDS = 24
_SHARED = 0.15  # skin with this weight on a link is covered by it
_SOLE_DEPTH = 0.3  # of the ankle's height


class Capsule(NamedTuple):
    link: int
    start: Floats
    end: Floats
    radius: float
    mass: float = 0.0
    """A stud is a sphere without mass. It keeps a horn, flank or sole out of the floor, and passes through the
    creature."""


class Colliders(NamedTuple):
    capsules: list[Capsule]
    """There is one capsule for each link, in order, followed by the studs."""
    low: Floats
    high: Floats

    @property
    def size(self) -> float:
        return float((self.high - self.low).max())


def build_colliders(body: Body, articulation: Articulation, skin_matrices: Floats) -> Colliders:
    """Build the colliders in the pose that the skin matrices (j, 3, 4) describe."""
    skeleton, cage = articulation.rig.skeleton, build_cage(body, draft=True)
    weights = ring_weights(skeleton, cage)
    skin = weights.deform(cage.mesh.positions, skin_matrices)
    owners = np.where(weights.values > _SHARED, articulation.owners[weights.joints], -1)
    low, high = skin.min(axis=0), skin.max(axis=0)
    size, solid, riding = float((high - low).max()), dict[int, Capsule](), np.zeros(len(articulation.joints))
    for chain in body.chains:
        if chain.name in articulation.chains:
            solid |= {capsule.link: capsule for capsule in _along(chain, articulation, skin_matrices)}
        else:
            riding[articulation.owners[skeleton.chains[chain.name][0]]] += _DENSITY * chain.weight()[0]
    capsules = [solid[link]._replace(mass=solid[link].mass + extra) for link, extra in enumerate(riding.tolist())]
    feet = {int(articulation.owners[skeleton.chains[leg.name][-2]]): leg for leg in body.having(ChainType.LEG)}
    for link in range(len(riding)):
        own = skin[(owners == link).any(axis=1)]
        soles = _sole(link, own, feet[link]) if link in feet and len(feet) <= 4 else []
        capsules += soles + _studs([capsules[link], *soles], own, size, standing=link in feet)
    return Colliders([_above_floor(capsule) for capsule in capsules], low, high)


def _along(chain: Chain, articulation: Articulation, skin_matrices: Floats) -> list[Capsule]:
    joints = articulation.rig.skeleton.chains[chain.name]
    links, flesh = np.unique(articulation.owners[joints[:-1]]), chain.profile
    table = np.column_stack([flesh.points, flesh.radii])
    beads = sample(np.linspace(0, 1, _BEADS * len(links)), fractions_along(flesh.points), table)
    owners = articulation.owners[joints.start + _nearest_segments(beads[:, :3], chain.joints)]
    areas, capsules = beads[:, 3] * beads[:, 4], []
    for link in links.tolist():
        own = np.flatnonzero(owners == link)
        if len(own) < 2:  # a short bone, deep in the flesh
            own = np.argsort(length(beads[:, :3] - articulation.rig.skeleton.positions[articulation.joints[link]]))[:2]
        radius, move = float(beads[own, 3:].min(axis=1).mean()), skin_matrices[articulation.bones[link]]
        ends = beads[own[[0, -1]], :3]
        thinner = np.maximum(radius - beads[own[[0, -1]], 3:].min(axis=1), 0)  # a tapering end is drawn back
        inward = np.minimum(thinner / (length(ends[1] - ends[0]) + 1e-12), 0.45)
        start, end = (ends + (ends[::-1] - ends) * inward[:, None]) @ move[:, :3].T + move[:, 3]
        capsules.append(Capsule(link, start, end, radius, float(areas[own].sum())))
    density = _DENSITY * (_HOLLOW if chain.role is ChainType.LOBE else 1)
    scale = density * chain.weight()[0] / sum(capsule.mass for capsule in capsules)
    return [capsule._replace(mass=capsule.mass * scale) for capsule in capsules]


def _nearest_segments(points: Floats, joints: Floats) -> Ints:
    offsets, steps = points[:, None] - joints[:-1], np.diff(joints, axis=0)
    along = np.clip(dot(offsets, steps) / dot(steps, steps), 0, 1)
    nearest: Ints = length(offsets - along[..., None] * steps).argmin(axis=1)
    return nearest


def _sole(link: int, skin: Floats, leg: Chain) -> list[Capsule]:
    """Return a capsule along each side of a foot's print, so that the foot stands flat."""
    depth = _SOLE_DEPTH * float(max(leg.joints[-2, 1], leg.profile.radii[-3].max()))
    low = skin[skin[:, 1] < depth]
    if len(low) < 3:
        return []
    (left, _, back), (right, _, front) = low.min(axis=0), low.max(axis=0)
    radius = min(depth, (right - left) / 4, (front - back) / 4) / 2
    sides = np.array([left, right]) + np.array([1, -1]) * (right - left) / 5
    return [
        Capsule(link, np.array([x, radius, back + radius]), np.array([x, radius, front - radius]), radius)
        for x in sides
    ]


def _studs(capsules: list[Capsule], skin: Floats, size: float, standing: bool) -> list[Capsule]:
    """Return balls at the points of a link's skin that a floor, from any side, would meet well before its capsules."""
    if not len(skin):
        return []
    link, reaches, studs = capsules[0].link, skin @ _WAYS.T, list[Capsule]()
    covered = np.max([np.maximum(_WAYS @ c.start, _WAYS @ c.end) + c.radius for c in capsules], axis=0)
    radius, furthest = max(capsules[0].radius / 3, 0.002 * size), reaches.max(axis=0)
    down = int(_WAYS[:, 1].argmin())
    while len(studs) < _MOST_STUDS:
        gaps = furthest - covered
        way = down if standing and not studs and gaps[down] > 0.001 * size else int(gaps.argmax())
        if gaps[way] < _UNCOVERED * size and (way != down or studs or not standing):
            break
        centre = skin[reaches[:, way].argmax()] - radius * _WAYS[way]
        studs.append(Capsule(link, centre, centre, radius))
        covered = np.maximum(covered, _WAYS @ centre + radius)
    return studs


def _above_floor(capsule: Capsule) -> Capsule:
    least = np.array([-np.inf, capsule.radius, -np.inf])
    return capsule._replace(start=np.maximum(capsule.start, least), end=np.maximum(capsule.end, least))
