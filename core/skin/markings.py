"""Locates a body's pattern, socks and mask.

A shader draws them on a draft, and `cut_markings` cuts them into a skin.
"""

from dataclasses import dataclass

import numpy as np
from scipy.ndimage import map_coordinates
from scipy.spatial.transform import Rotation

from beastwright.core.anatomy.body import Body, Chain, ChainType
from beastwright.core.colour import linear_rgb
from beastwright.core.skin.mesh import EXTREMITY, PATTERN_STRENGTH, Mesh
from beastwright.core.skin.patterns import PATTERNS, SIDE, pattern_texture
from beastwright.core.vectors import UP, Floats, Ints, dot, length, smoothstep, unit

NO_SOCKS_OR_MASK = 0.3
_NEVER = 1.05  # No value of a pattern reaches this threshold.
UNMARKED = (0, 0, 0, 2 * _NEVER, -1)
"""This row of `Markings.table` has no marking."""
_PATTERN_ROTATION = Rotation.from_rotvec((0.5, 0.7, 0.3)).as_matrix()  # This keeps spots from lining up along the body.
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
        at = table[:, :3].T * SIDE - 0.5
        values = map_coordinates(pattern_texture(self.pattern), at, np.float32, order=1, mode="grid-wrap") / 255
        return np.maximum(values - table[:, 3], table[:, 4])


def mark(body: Body, mesh: Mesh) -> Markings | None:
    """Return the markings, or None if the coat is plain all over."""
    coat, pattern = body.coat, PATTERNS[body.coat.pattern]
    if coat.pattern == "plain" and max(coat.socks, coat.mask) < NO_SOCKS_OR_MASK:
        return None
    folded = np.column_stack([np.abs(mesh.positions[:, 0]), mesh.positions[:, 1:]])
    places = folded @ _PATTERN_ROTATION
    if pattern.ringed:
        places[:, 0] = _along_body(body, folded, mesh.owners)
    roles = np.array([chain.role for chain in body.chains])
    strength, extremity = mesh.finish[:, PATTERN_STRENGTH], mesh.finish[:, EXTREMITY]
    tail = (roles == ChainType.TAIL)[mesh.owners]
    face = (roles == ChainType.EAR)[mesh.owners].astype(float)
    for head in body.having(ChainType.HEAD):
        points, mine = head.profile.points, _on_face(body, mesh, head)
        ahead = dot(mesh.positions[mine] - points[0], unit(points[1] - points[0])) / head.profile.radii[0].mean()
        face[mine] = smoothstep(-0.45, 0.5, ahead)
    banded = coat.pattern == "bands"
    slight = [chain.role is ChainType.WING or (chain.style == "arachnid" and not banded) for chain in body.chains]
    face = np.maximum(face, np.take(slight, mesh.owners))  # These are too thin for a pattern.
    fading = 1 - np.maximum(strength, 0) * (1 - smoothstep(0.15, 1.0, extremity) * ~tail)
    cut = np.interp(coat.cover, (0, 1), pattern.cuts)
    cuts = cut + (_NEVER - cut) * np.maximum(fading * pattern.fading, face)

    solid = np.maximum(_mask(body, mesh.positions), -1)
    if coat.socks >= NO_SOCKS_OR_MASK:
        socked = np.isin(roles, _SOCKED)[mesh.owners]
        solid[socked] = np.maximum(solid, extremity - 1.05 + 0.62 * coat.socks)[socked]
    recoloured = [
        number for key, number in body.parts.items() if (own := body.own_colours.get(key)) and own.pattern < 0.5
    ]
    bare = (strength < 0) | (np.isin(mesh.parts, recoloured) & (strength < 0.25))
    cuts[bare], solid[bare] = 2 * _NEVER, -1
    table = np.column_stack([places / (pattern.period * coat.grain), cuts, solid])
    return Markings(coat.pattern, linear_rgb(coat.marking), table)


def _on_face(body: Body, mesh: Mesh, head: Chain) -> Ints:
    chains = [body.index[chain.name] for chain in (head, *body.on(head, ChainType.JAW))]
    return np.flatnonzero(np.isin(mesh.owners, chains))


def _mask(body: Body, points: Floats) -> Floats:
    """Return the level of a patch around each of a head's first two eyes, which runs back toward the cheek."""
    level = np.full(len(points), -1.0)
    for head in body.having(ChainType.HEAD) if body.coat.mask >= NO_SOCKS_OR_MASK else ():
        centre, skull, across = head.profile.points[0], float(head.profile.radii[0].mean()), head.profile.side_axis
        for eye in (np.asarray(tube.globe) for tube in head.eyes[:2]):
            trail = (
                centre
                + 1.1 * head.profile.radii[0, 0] * across * np.sign(dot(eye - centre, across))
                - 0.1 * skull * UP
                - eye
            )
            fractions = np.clip(dot(points - eye, trail) / dot(trail, trail), 0, 1)
            reach = (0.2 + 0.42 * body.coat.mask) * (1 - 0.6 * fractions)
            level = np.maximum(level, reach - length(points - eye - fractions[:, None] * trail) / skull)
    return level


def _along_body(body: Body, points: Floats, owners: Ints) -> Floats:
    """Return a coordinate that runs from tail to nose and down each limb, and is smooth where they meet."""
    runs: dict[str, tuple[Floats, Floats]] = {}
    nodes, limbs = [], []
    for chain in body.chains:
        if chain.role not in _RINGED or chain.side == "_R" or (chain.parent and chain.parent not in runs):
            continue
        line, start = np.column_stack([np.abs(chain.profile.points[:, 0]), chain.profile.points[:, 1:]]), 0.0
        if chain.parent:
            parent_line, parent_run = runs[chain.parent]
            nearest = length(parent_line - line[0]).argmin()
            ahead = unit(np.gradient(parent_line, axis=0)[nearest])
            start = parent_run[nearest] + float(dot(line[0] - parent_line[nearest], ahead))
        rate, limb = -1.0 if chain.runs_backward else 1.0, chain.role in _LIMBS
        if limb:
            rate = _LIMB_RINGS * (1 if start > runs["spine"][1].mean() else -1)
        run = start + rate * np.r_[0, np.cumsum(length(np.diff(line, axis=0)))]
        runs[chain.name] = line, run
        steps, middles = np.diff(line, axis=0), (line[1:] + line[:-1]) / 2
        slopes = rate * unit(steps)
        radii = np.maximum(chain.profile.radii[1:].mean(axis=1), 0.4 * length(steps))
        table = np.column_stack([middles, slopes, (run[1:] + run[:-1]) / 2 - dot(slopes, middles), radii])
        nodes.append(table[1:] if limb else table)  # A limb's root takes the torso's rings.
        limbs += [body.index[chain.name] if limb else -1] * len(nodes[-1])
    table = (np.concatenate(nodes) / np.r_[[body.coat.grain] * 3, 1, 1, 1, [body.coat.grain] * 2]).astype(np.float32)
    near = (points / body.coat.grain).astype(np.float32)
    squared = dot(near, near)[:, None] - 2 * near @ table[:, :3].T + dot(table[:, :3], table[:, :3])
    pull = table[:, 7] ** 2 / (np.maximum(squared, 0) + 0.3 * table[:, 7] ** 2)
    pull *= pull * pull
    lefts = np.array([body.index[chain.name.replace("_R", "_L")] for chain in body.chains])
    pull *= (np.array(limbs) < 0) | (lefts[owners, None] == limbs)  # A limb only affects its own vertices.
    mean = pull @ table[:, 3:7] / pull.sum(axis=1, keepdims=True)
    along: Floats = (dot(mean[:, :3], near) + mean[:, 3]) * body.coat.grain
    return along
