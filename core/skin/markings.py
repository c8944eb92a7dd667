"""Locates a body's pattern, socks and mask.

A shader draws them in the viewport, and exports bake them.
"""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from beastwright.core import soa
from beastwright.core.anatomy.body import Body, ChainType
from beastwright.core.anatomy.geometry.transform import rotation
from beastwright.core.colour import linear_rgb
from beastwright.core.skin.mesh import EXTREMITY, PATTERN_STRENGTH, Mesh
from beastwright.core.skin.patterns import PATTERNS, SIDE, pattern_texture
from beastwright.core.vectors import UP, Floats, Ints, dot, length, smoothstep, unit

NO_SOCKS_OR_MASK = 0.3
_NEVER = 1.05  # No value of a pattern reaches this threshold.
UNMARKED = (0, 0, 0, 2 * _NEVER, -1)
"""This row of `Markings.table` has no marking."""
_TILT = np.array([0.5, 0.7, 0.3])  # Turning the pattern by this vector keeps spots from lining up along the body.
_PATTERN_ROTATION = rotation(unit(_TILT), float(length(_TILT))).axes
_SOCKED = (ChainType.LEG, ChainType.ARM, ChainType.FINGER)
_RINGED = (
    ChainType.SPINE,
    ChainType.TORSO,
    ChainType.APPENDAGE,
    ChainType.NECK,
    ChainType.HEAD,
    ChainType.TAIL,
    ChainType.LEG,
    ChainType.ARM,
    ChainType.TENTACLE,
)
_LIMBS = (ChainType.LEG, ChainType.ARM, ChainType.TENTACLE, ChainType.APPENDAGE)
_BATCH = 1024  # The tables for this many vertices stay in the processor's cache.
_LIMB_RINGS = 1.1  # Rings are this many times denser on a limb than on the torso.


@dataclass(frozen=True, eq=False)
class Markings:
    pattern: str
    ink: Floats
    """The colour is in linear RGB."""
    table: Floats
    """Each row (v, 5) has coordinates in the pattern's volume, a threshold, and a level that is marked above 0."""

    def levels(self, table: Floats) -> Floats:
        """Return values above 0 inside markings, for rows of `table` or weighted sums of them."""
        from scipy.ndimage import map_coordinates  # A draft needs no scipy, which is slow to load.

        at = table[:, :3].T * SIDE - 0.5
        values = map_coordinates(pattern_texture(self.pattern), at, np.float32, order=1, mode="grid-wrap") / 255
        return np.maximum(values - table[:, 3], table[:, 4])


def mark(body: Body, mesh: Mesh) -> Markings | None:
    """Return the markings, or None if the coat is plain all over."""
    coat, pattern = body.coat, PATTERNS[body.coat.pattern]
    if coat.pattern == "plain" and max(coat.socks, coat.mask) < NO_SOCKS_OR_MASK:
        return None
    positions, owners = np.ascontiguousarray(mesh.positions.T), mesh.owners
    folded, table = positions.copy(), np.empty((len(owners), 5))
    np.abs(folded[0], out=folded[0])
    places = _PATTERN_ROTATION @ folded
    if pattern.ringed:
        places[0] = _along_body(body, folded, owners)

    def on(chains: list[bool]) -> NDArray[np.bool_]:
        return np.array(chains).take(owners)

    strength, extremity = mesh.finish[:, PATTERN_STRENGTH], mesh.finish[:, EXTREMITY]
    face = on([chain.role is ChainType.EAR for chain in body.chains]).astype(float)
    for head in body.having(ChainType.HEAD):
        points, names = head.profile.points, [chain.name for chain in (head, *body.on(head, ChainType.JAW))]
        mine = np.flatnonzero(on([chain.name in names for chain in body.chains]))
        ahead = unit(points[1] - points[0]) @ (positions.take(mine, axis=1) - points[0, :, None])
        face[mine] = smoothstep(-0.45, 0.5, ahead / head.profile.radii[0].mean())
    banded = coat.pattern == "bands"
    slight = [chain.role is ChainType.WING or (chain.style == "arachnid" and not banded) for chain in body.chains]
    face = np.maximum(face, on(slight))  # These are too thin for a pattern.
    tapering = smoothstep(0.15, 1.0, extremity) * on([chain.role is not ChainType.TAIL for chain in body.chains])
    fading, cut = 1 - np.maximum(strength, 0) * (1 - tapering), np.interp(coat.cover, (0, 1), pattern.cuts)
    cuts = cut + (_NEVER - cut) * np.maximum(fading * pattern.fading, face)

    solid = _mask(body, positions)
    if coat.socks >= NO_SOCKS_OR_MASK:
        socked = on([chain.role in _SOCKED for chain in body.chains])
        np.maximum(solid, extremity - 1.05 + 0.62 * coat.socks, out=solid, where=socked)
    recoloured = np.array([bool((own := body.own_colours.get(key)) and own.pattern < 0.5) for key in body.parts])
    bare = (strength < 0) | (recoloured.take(mesh.parts) & (strength < 0.25))
    cuts[bare], solid[bare] = 2 * _NEVER, -1
    table[:, 0], table[:, 1], table[:, 2] = places / (pattern.period * coat.grain)
    table[:, 3], table[:, 4] = cuts, solid
    return Markings(coat.pattern, linear_rgb(coat.marking), table)


def _mask(body: Body, points: Floats) -> Floats:
    """Return the level at points (3, v) of a patch round each of a head's first two eyes. It runs toward the cheek."""
    level = np.full(points.shape[1], -1.0)
    for head in body.having(ChainType.HEAD) if body.coat.mask >= NO_SOCKS_OR_MASK else ():
        centre, skull, across = head.profile.points[0], float(head.profile.radii[0].mean()), head.profile.side_axis
        for eye in (np.asarray(tube.globe) for tube in head.eyes[:2]):
            cheek = centre + 1.1 * head.profile.radii[0, 0] * across * np.sign(dot(eye - centre, across))
            trail, offsets = cheek - 0.1 * skull * UP - eye, points - eye[:, None]
            fractions = (trail / dot(trail, trail) @ offsets).clip(0, 1)
            reach = (0.2 + 0.42 * body.coat.mask) * (1 - 0.6 * fractions)
            level = np.maximum(level, reach - soa.length(offsets - fractions * trail[:, None]) / skull)
    return level


def _along_body(body: Body, points: Floats, owners: Ints) -> Floats:
    """Return a coordinate of points (3, v) that runs from tail to nose and down each limb, and is smooth between."""
    nodes, limbs = _ring_nodes(body)
    grain, powers = body.coat.grain, np.ones((5, len(owners)), np.float32)
    near = points / grain
    powers[:3], powers[3] = near, soa.dot(near, near)
    middles, squares = nodes[:, :3] / grain, (nodes[:, 7:] / grain) ** 2
    # The product of these terms and the powers is a squared distance in the node's radii, plus 0.3.
    terms = np.column_stack([-2 * middles, np.ones(len(nodes)), dot(middles, middles) + 0.3 * squares[:, 0]]) / squares
    lines = np.column_stack([nodes[:, 3:6], nodes[:, 6] / grain, np.ones(len(nodes))]).T.astype(np.float32)

    def sums(mine: NDArray[np.bool_], at: Floats) -> Floats:
        own_terms, own_lines = terms[mine].astype(np.float32), lines[:, mine]
        summed = np.empty((len(lines), at.shape[1]), np.float32)
        for start in range(0, at.shape[1], _BATCH):
            squared = own_terms @ at[:, start : start + _BATCH]
            weights = np.abs(squared)
            weights *= squared
            weights *= squared
            summed[:, start : start + _BATCH] = own_lines @ np.reciprocal(weights, out=weights)
        return summed

    total = sums(limbs < 0, powers)
    lefts = np.array([body.index[chain.name.replace("_R", "_L")] for chain in body.chains]).take(owners)
    for limb in set(limbs.tolist()) - {-1}:  # A limb only affects its own vertices.
        mine = np.flatnonzero(lefts == limb)
        total[:, mine] += sums(limbs == limb, powers.take(mine, axis=1))
    along: Floats = (soa.dot(total[:3], near) + total[3]) / total[4] * grain
    return along


def _ring_nodes(body: Body) -> tuple[Floats, Ints]:
    """Return a row for each step of the left half's chains, and the limb that it is on, or -1.

    A row has the step's middle, the coordinate's gradient there and its value at the origin, and a radius.
    """
    runs: dict[str, tuple[Floats, Floats]] = {}
    nodes, limbs = [], []
    for chain in body.chains:
        if chain.role not in _RINGED or chain.side == "_R" or (chain.parent and chain.parent not in runs):
            continue
        line, start = chain.profile.points.copy(), 0.0
        line[:, 0] = np.abs(line[:, 0])
        if chain.parent:
            parent_line, parent_run = runs[chain.parent]
            nearest = int(length(parent_line - line[0]).argmin())
            ahead = unit(parent_line[min(nearest + 1, len(parent_line) - 1)] - parent_line[max(nearest - 1, 0)])
            start = parent_run[nearest] + float((line[0] - parent_line[nearest]) @ ahead)
        rate, limb = -1.0 if chain.runs_backward else 1.0, chain.role in _LIMBS
        if limb:
            rate = _LIMB_RINGS * (1 if start > runs["spine"][1].mean() else -1)
        steps, table, run = line[1:] - line[:-1], np.empty((len(line) - 1, 8)), np.full(len(line), start)
        spans = length(steps)
        run[1:] += rate * spans.cumsum()
        runs[chain.name] = line, run
        table[:, :3], table[:, 3:6] = line[:-1] + steps / 2, steps * (rate / (spans + 1e-20))[:, None]
        table[:, 6] = run[:-1] - dot(table[:, 3:6], line[:-1])
        table[:, 7] = np.maximum(chain.profile.radii[1:].sum(axis=1) / 2, 0.4 * spans)
        nodes.append(table[1:] if limb else table)  # A limb's root takes the torso's rings.
        limbs += [body.index[chain.name] if limb else -1] * len(nodes[-1])
    return np.concatenate(nodes), np.array(limbs)
