"""Ellipsoids that bound the skin of each bone from every side, so that they hold for a body that rolls over."""

from collections.abc import Iterable
from itertools import product

import numpy as np

from beastwright.core.anatomy.body import Body, Chain, ChainType, Locomotion
from beastwright.core.anatomy.geometry.primitives import Material, Meshing, SweptTube
from beastwright.core.skin.cage.head_shape import HIGHEST_PAD
from beastwright.core.vectors import Floats, Ints, cross, dot, length, perpendicular_to, unit
from beastwright.rig.motion.skin_junctions import junction_points
from beastwright.rig.quaternions import from_rotvec, matrices, rotate
from beastwright.rig.skeleton import Skeleton, WorldPose

_WAYS = unit(np.array([way for way in product(range(-2, 3), repeat=3) if 2 in map(abs, way)], float))
_AROUND = unit(np.array([way for way in product(range(-1, 2), repeat=3) if any(way)], float))
_BEARD = 1.1  # A tuft follows the jaw if its root is this near to the hinge, relative to the radius of the head.
_RIGID = (ChainType.HEAD, ChainType.JAW, ChainType.TRAILING)
_STRAYING = 0.06  # An ornament on another chain follows several bones, and strays by this much of its height.
_TAPER = (0.0, 0.9, 1.5), (0.9, 0.72, 0.0)  # distances from a chest, and the widths there, relative to its radius
_KNEECAP = 1.3  # radii of the knee
_FILLET = 0.3  # Blending swells a muscle by this much of the width of its fillet.
_SECOND_FILLET = 0.15  # A muscle that it overlaps adds this much of the narrower of their fillets.
_SWELLING = {
    ChainType.SPINE: (1.1, 1.08, 1.02),
    ChainType.TORSO: (1.1, 1.08, 1.02),
    ChainType.NECK: (1.1, 1.1, 1.1),
    ChainType.TAIL: (1.1, 1.12, 1.08),
    ChainType.JAW: (1.2, 1.2, 1.2),
    ChainType.TENTACLE: (1.3, 1.3, 1.3),
}
"""Fillets, lips and chins make the skin this much larger than the tube: along it, across it and in depth."""
_RIM = 0.95  # A body that sits on the floor is flat underneath, out to this much of its radius.
_TIE = 1e-9  # Distances that differ by less than this much of a chain's length differ only by rounding.
_ENDING_IN_A_FOOT = 2  # A leg's last joints are its foot and the tip of that.


class SkinHull:
    def __init__(self, body: Body, skeleton: Skeleton) -> None:
        found = [_outermost(body, chain) for chain in body.chains]
        firsts = np.array([skeleton.chains[chain.name].start for chain in body.chains])
        junctions = list(junction_points(body, [_surface(*rows) for rows in found]))
        found += [(each.points, np.zeros((len(each.points), 3, 3)), each.bones) for each in junctions]
        self._centres: Floats = np.concatenate([rows[0] for rows in found])
        self._axes: Floats = np.concatenate([rows[1] for rows in found])
        owners = [*range(len(body.chains)), *(each.carrier for each in junctions)]
        self._owners = np.repeat(owners, [len(rows[0]) for rows in found])
        self.joints: Ints = firsts[self._owners] + np.concatenate([rows[2] for rows in found])
        """Each ellipsoid follows one joint. The last are points of skin that partly follow a second."""
        self._seconds = np.concatenate([firsts[:0], *(firsts[each.child] + each.child_bones for each in junctions)])
        self._shares = np.concatenate([np.zeros(0), *(each.shares for each in junctions)])
        self._blended = slice(len(self.joints) - len(self._seconds), None)
        self._second_offsets = self._centres[self._blended] - skeleton.positions[self._seconds]
        self._offsets = self._centres - skeleton.positions[self.joints]
        self._frames = np.concatenate([self._offsets[:, None], self._axes], axis=1)
        self.rest_heights = self._centres[:, 1] - length(self._axes[..., 1])
        self._index, self._families = body.index, {chain.name: [chain.name] for chain in body.chains}
        for chain in reversed(body.chains):
            if chain.parent:
                self._families[chain.parent] += self._families[chain.name]
        feet = [skeleton.chains[leg.name][-_ENDING_IN_A_FOOT] for leg in body.having(ChainType.LEG)]
        self.feet = [np.flatnonzero(self.joints == foot) for foot in feet]

    def of(self, chains: Iterable[str]) -> Ints:
        chosen = np.zeros(len(self._index), bool)
        chosen[[self._index[name] for name in chains]] = True
        return np.flatnonzero(chosen[self._owners])

    def carried_by(self, chain: str) -> Ints:
        """Return the ellipsoids of a chain and of all that grows from it."""
        return self.of(self._families[chain])

    def highest(self, chains: Iterable[str]) -> float:
        """The height is measured in the bind pose."""
        return float((2 * self._centres[:, 1] - self.rest_heights)[self.of(chains)].max())

    def distances(self, rows: Ints, point: Floats) -> Floats:
        """They are measured in the bind pose."""
        return length(self._centres[rows] - point)

    def heights(self, world_pose: WorldPose, rows: Ints | slice = slice(None)) -> Floats:
        """Return how far (samples, ellipsoids) the lowest point of each is above the floor."""
        ups = matrices(world_pose.rotations)[..., 1, :].transpose(1, 2, 0)
        offset, *axes = (self._frames @ np.ascontiguousarray(ups)[self.joints]).swapaxes(0, 1)
        lowest = offset - np.sqrt(axes[0] ** 2 + axes[1] ** 2 + axes[2] ** 2)
        heights = world_pose.positions[..., 1].take(self.joints, axis=1) + lowest.T
        seconds = (
            world_pose.positions[:, self._seconds, 1] + (self._second_offsets[:, None] @ ups[self._seconds])[:, 0].T
        )
        heights[:, self._blended] += self._shares * (seconds - heights[:, self._blended])
        return np.asarray(heights[:, rows])

    def centres(self, world_pose: WorldPose, rows: Ints) -> Floats:
        joints = self.joints[rows]
        return world_pose.positions[:, joints] + rotate(world_pose.rotations[:, joints], self._offsets[rows])


def _outermost(body: Body, chain: Chain) -> tuple[Floats, Floats, Ints]:
    """Return centres (n, 3), rows of semi-axes (n, 3, 3), and the segment that each follows."""
    sheets = [] if chain.role is ChainType.WING else [each.ribs.reshape(-1, 3) for each in chain.membranes]
    if chain.role is ChainType.HEAD:  # A frill follows the nearest skin, which is partly the head's.
        sheets += [each.ribs.reshape(-1, 3) for each in body.parent_of(chain).membranes]
    flesh = _sections(chain.profile)
    _widen_to_chest(body, chain, flesh)
    if chain.role is ChainType.SPINE and body.upright and body.locomotion is Locomotion.CRAWL:
        sheets.append(chain.joints[0] * (1, 0, 1) + _RIM * chain.profile.radii[0].max() * _WAYS[_WAYS[:, 1] == 0])
    flesh[:, 9:] *= _SWELLING.get(chain.role, 1)
    ornaments = [_sections(tube) for tube in chain.tubes]
    if chain.role not in (*_RIGID, ChainType.LEG):
        for rows in ornaments:
            rows[:, 9:] += _STRAYING * length(rows[:, None, :3] - chain.profile.points).min(axis=1, keepdims=True)
    points = (np.pad(each, ((0, 0), (0, 9))) for each in sheets)
    table = np.vstack(
        [flesh, *_nose(chain), *_chins(body, chain), *_beard(body, chain), *ornaments, *_muscles(chain), *points]
    )
    anchors = table[:, :3]
    if chain.role is ChainType.NECK:  # A tuft of a mane follows the bone at its root, however far it hangs from that.
        roots = (np.broadcast_to(tube.points[..., :1, :], tube.points.shape).reshape(-1, 3) for tube in chain.tubes)
        table, anchors = np.vstack([table, *ornaments]), np.vstack([anchors, *roots])
    centres, along = table[:, :3], unit(table[:, 3:6])
    across = perpendicular_to(table[:, 6:9], along)
    axes = np.stack([along, across, cross(along, across)], axis=1) * table[:, 9:, None]
    offsets, steps = anchors[:, None] - chain.joints[:-1], np.diff(chain.joints, axis=0)
    fractions = np.clip(dot(offsets, steps) / dot(steps, steps), 0, 1)
    gaps = length(offsets - fractions[..., None] * steps)
    if chain.role is ChainType.LEG:  # What is as near to the foot as to the bone above, as an ankle is, is the foot's.
        gaps[:, -1] -= _TIE * chain.profile_length
    bones = gaps.argmin(axis=1)
    if chain.role is ChainType.LEG and len(chain.bones) == 3:  # The skin under a knee partly follows the thigh.
        knee, shin = length(centres[: len(flesh)] - chain.joints[1]).argmin(), unit(steps[1])
        centres = np.vstack([centres, chain.joints[1] + _KNEECAP * flesh[knee, 10:].max() * shin])
        axes, bones = np.vstack([axes, axes[knee, None]]), np.append(bones, 0)
    reaches = centres @ _WAYS.T + np.sqrt(((axes @ _WAYS.T) ** 2).sum(axis=1))
    groups = (np.flatnonzero(bones == bone) for bone in np.unique(bones))
    kept = np.unique([rows[reaches[rows].argmax(axis=0)] for rows in groups])
    return centres[kept], axes[kept], bones[kept]


def _beard(body: Body, jaw: Chain) -> list[Floats]:
    """The tufts of a mane that are rooted under the jaw go with it."""
    if jaw.role is not ChainType.JAW or (head := body.parent_of(jaw)).role is not ChainType.HEAD:
        return []
    found = []
    for tube in body.parent_of(head).tubes:
        roots = np.broadcast_to(tube.points[..., :1, :], tube.points.shape).reshape(-1, 3)
        near = length(roots - jaw.joints[0]) < _BEARD * head.profile.radii.max()
        found.append(_sections(tube)[near & (roots[:, 1] < jaw.joints[0, 1])])
    return found


def _widen_to_chest(body: Body, chain: Chain, sections: Floats) -> None:
    """The skin of a short neck, and of the back of its head, tapers from the width of the chest."""
    neck = body.parent_of(chain) if chain.role is ChainType.HEAD else chain
    if neck.role is ChainType.NECK and neck.parent:
        chest = body.parent_of(neck).profile
        nearest = length(chest.points - neck.joints[0]).argmin()
        apart = length(sections[:, :3] - chest.points[nearest]) / chest.radii[nearest].max()
        if neck.profile_length < chest.radii.max():
            sections[:, 10:] = np.maximum(sections[:, 10:], np.outer(np.interp(apart, *_TAPER), chest.radii[nearest]))


def _surface(centres: Floats, axes: Floats, bones: Ints) -> tuple[Floats, Ints]:
    """Return points (n, 3) all round some ellipsoids, and the segment that each follows."""
    return (centres[:, None] + _AROUND @ axes).reshape(-1, 3), np.repeat(bones, len(_AROUND))


def _muscles(chain: Chain) -> list[Floats]:
    masses, rows = [mass for mass in chain.masses if mass.blend > 0], []
    for mass in masses:
        near = (
            min(other.blend, mass.blend)
            for other in masses
            if other is not mass and length(other.centre - mass.centre) < (other.radii + mass.radii).mean()
        )
        swelling = _FILLET * mass.blend + _SECOND_FILLET * max(near, default=0)
        rows.append(np.concatenate([mass.centre, mass.axis, mass.side_axis, mass.radii + swelling]))
    return rows


def _nose(head: Chain) -> list[Floats]:
    """The pad of a nose stands out beyond the end of the muzzle."""
    if not head.face or head.face.nose is None or head.face.beaked:
        return []
    tip = _sections(head.profile)[-1:]
    tip[:, :3] += head.face.frame.scale * min(head.face.shape.nose, HIGHEST_PAD) * head.face.frame.axes[2]
    return [tip]


def _chins(body: Body, jaw: Chain) -> list[Floats]:
    """The lower half of a muzzle or beak opens with its jaw, so a jaw also has the sections of its head."""
    if jaw.role is not ChainType.JAW or (head := body.parent_of(jaw)).role is not ChainType.HEAD:
        return []
    beaks = (
        _sections(tube) for tube in head.tubes if tube.meshing is Meshing.TEMPLATE and tube.material is Material.ACCENT
    )
    rows, opened = np.vstack([_sections(head.profile)[1:], *beaks]), from_rotvec(jaw.gape * unit(jaw.profile.side_axis))
    rows[:, :3] = jaw.joints[0] + rotate(opened, rows[:, :3] - jaw.joints[0])
    rows[:, 3:6] = rotate(opened, rows[:, 3:6])
    return [rows]


def _sections(tube: SweptTube) -> Floats:
    """Return a row for each point: its place, the tube's direction, its side axis, and the three radii."""
    points, rows = tube.points, np.zeros((*tube.points.shape[:-1], 12))
    steps = points[..., 1:, :] - points[..., :-1, :]
    rows[..., :3], rows[..., 1:, 3:6], rows[..., 6:9], rows[..., 10:] = points, steps, tube.side_axis, tube.radii
    rows[..., :-1, 3:6] += steps
    rows[..., 9] = rows[..., 10:].min(axis=-1) * min(tube.caps, tube.squash)
    return rows.reshape(-1, 12)
