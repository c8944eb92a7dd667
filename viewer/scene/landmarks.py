"""Finds each part of the genome on a posed body, for the design handles."""

from collections.abc import Container, Iterator
from typing import NamedTuple

import numpy as np

from beastwright.core.anatomy.body import Body, Chain, ChainType
from beastwright.core.anatomy.geometry.primitives import SweptTube
from beastwright.core.vectors import Floats, cross, length
from beastwright.rig.skeleton import Skeleton, WorldPose
from beastwright.rig.skinned_mesh import SkinnedMesh
from beastwright.viewer.scene.model import Landmark


class _Line(NamedTuple):
    """It is a part's centre line in the bind pose."""

    part: str
    points: Floats
    radius: float
    leftward: float = 0.0  # This is the x of the middle of the whole ornament.


def find_landmarks(skinned_mesh: SkinnedMesh, pose: WorldPose, middle: Floats, metres: float) -> tuple[Landmark, ...]:
    """Returns `posed_landmarks` in model space."""
    marks = posed_landmarks(skinned_mesh.body, skinned_mesh.skeleton, pose)
    return tuple(Landmark(m.part, m.side, (m.points - middle) / metres, m.radius / metres) for m in marks)


def posed_landmarks(body: Body, skeleton: Skeleton, pose: WorldPose) -> tuple[Landmark, ...]:
    """Returns a landmark for each part on each side, in metres. Of several copies, it marks the first.

    Where a part's line is more than its segments, the joints of those have a landmark too: `leg.0.segment`.
    """
    skin_matrices = skeleton.skin_matrices(pose)
    found: dict[tuple[str, str], Landmark] = {}
    first_chains: dict[tuple[str, str], str] = {}
    for chain in body.chains:
        joints, part, side = skeleton.chains[chain.name], chain.part, chain.side
        posed, radius = pose.positions[joints], _mean(chain.profile.radii)
        first_chains.setdefault((part, side), chain.name)
        if chain.role is ChainType.TRAILING:
            wing = found[f"{part}.segment", side]
            of_first_copy = chain.parent == first_chains[part, side]
            if of_first_copy and chain.parent_segment == len(wing.points) - 2:  # the last rib reaches the wing's tip
                found[part, side] = Landmark(part, side, np.vstack([wing.points, posed[1:]]), wing.radius)
            part = f"{part}.segment.{chain.parent_segment}.trailing"
        elif chain.role in (ChainType.WING, ChainType.LEG, ChainType.ARM):
            segments = posed if chain.role is ChainType.WING else posed[:-1]
            found.setdefault((f"{part}.segment", side), Landmark(f"{part}.segment", side, segments, radius))
        found.setdefault((part, side), Landmark(part, side, posed, radius))
        for part, points, thickness, leftward in _lines(chain, found):
            side = chain.side or ("" if abs(leftward) < 0.1 * thickness else "_L" if leftward > 0 else "_R")
            if (part, side) not in found and (part, "") not in found:
                bone = _nearest_bone(chain, points)
                move = skin_matrices[joints.start + bone]
                found[part, side] = Landmark(part, side, points @ move[:3, :3].T + move[:3, 3], thickness)
    return tuple(found.values())


def _nearest_bone(chain: Chain, points: Floats) -> int:
    if len(chain.joints) == 2:
        return 0
    return int(length(chain.joints[1:] + chain.joints[:-1] - 2 / len(points) * points.sum(axis=0)).argmin())


def _lines(chain: Chain, found: Container[tuple[str, str]]) -> Iterator[_Line]:
    """Yields the parts that a chain carries. Of several lines for one part, the first is the best.

    It passes over the tubes of a part that is already `found` on every side that they could be on.
    """
    flesh, tubes = chain.profile, [tube for tube in chain.tubes if tube.part]
    if isinstance(flesh.part, tuple):
        for part in dict.fromkeys(flesh.part):
            rows = [row for row, name in enumerate(flesh.part) if name == part]
            if part != chain.part:
                line = flesh.points[max(rows[0] - 1, 0) : rows[-1] + 1]
                ends = [_middle(tube)[-1] for tube in tubes if tube.part == part]
                yield _Line(part, _extended(line, ends), _mean(flesh.radii[rows]))
    if chain.role is ChainType.NECK:  # A ruff's length is that of its tufts, not of the collar under them.
        tubes = [tube for tube in tubes if tube.points.ndim > 2]
    for tube in tubes:
        if isinstance(tube.part, str) and (tube.part, chain.side) not in found:
            yield _Line(tube.part, _middle(tube), _mean(tube.radii), _mean(tube.points[..., 0]))
    for membrane in chain.membranes:
        if membrane.part:
            rib = membrane.ribs[len(membrane.ribs) // 2]
            yield _Line(membrane.part, rib, 0.2 * float(length(rib[-1] - rib[0])))
    for mass in chain.masses:
        if mass.part:
            reach = mass.axis * mass.radii[0]
            top = mass.centre + 0.5 * cross(mass.axis, flesh.side_axis) * mass.radii[2]
            yield _Line(mass.part, np.array([top - reach, top + reach]), 0.5 * float(mass.radii[2]))


def _mean(values: Floats) -> float:
    return float(values.sum()) / values.size


def _middle(tube: SweptTube) -> Floats:
    """Returns a tube's points, or those of the middle tube of a batch."""
    batch = tube.points.reshape(-1, *tube.points.shape[-2:])
    return np.asarray(batch[len(batch) // 2])


def _extended(line: Floats, ends: list[Floats]) -> Floats:
    """Extends the line to the furthest of `ends`, as a muzzle is extended by its beak and a foot by its toes."""
    furthest = max([line[-1], *ends], key=lambda end: float(length(end - line[0])))
    return np.vstack([line[:-1], furthest])
