"""Lays muscles between the joints of any skeleton, and sculpts the skin into their planes and furrows."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from beastwright.core import soa
from beastwright.core.anatomy.body import Body, Chain, ChainType
from beastwright.core.vectors import Floats, Ints, cross, dot, fractions_along, length, sample, smoothstep, unit

# Each muscle has its origin and its insertion, as a place along its chain and degrees round it, and its bulk.
# A limb's places count bones, and its angles run from its front over its outer side. Others' run from the back.
_LIMB = np.array([
    [-0.3, 25, 0.9, 10, 1.0], [-0.1, 75, 0.92, 60, 1.1], [-0.35, 100, 0.25, 100, 1.0], [0.05, 125, 1.1, 125, 1.1],
    [-0.2, 175, 1.0, 185, 1.0], [0.0, 270, 0.9, 280, 0.8],
    [1.02, 30, 1.8, 20, 0.8], [1.05, 100, 1.75, 85, 0.8], [1.08, 160, 1.55, 170, 1.2], [1.08, 240, 1.6, 215, 1.0],
    [1.6, 180, 2.0, 180, 0.5], [1.1, 310, 1.8, 320, 0.6],
    [2.05, 0, 2.9, 0, 0.4], [2.05, 120, 2.9, 140, 0.4], [2.05, 240, 2.9, 220, 0.4],
])  # fmt: skip
_TORSO = np.array([
    [0.05, 16, 0.75, 16, 0.9], [0.72, 18, 1.05, 32, 0.9], [0.42, 42, 0.78, 85, 0.9], [0.2, 62, 0.42, 115, 0.6],
    [0.45, 105, 0.72, 120, 0.6], [0.1, 163, 0.36, 163, 0.6], [0.44, 163, 0.66, 163, 0.6], [0.78, 160, 1.0, 150, 1.2],
])  # fmt: skip
_NECK = np.array([[0, 22, 1, 20, 1.0], [0.05, 70, 0.95, 55, 0.9], [0, 150, 1, 95, 1.1], [0.2, 178, 1, 172, 0.5]])
_TAIL = np.array([[0, 32, 0.6, 32, 0.8], [0, 100, 0.45, 100, 0.9], [0, 160, 0.6, 155, 0.7]])
# A head's have an origin and an insertion in its own frame: the temple, the cheekbone, the jaw and the brow.
_HEAD = np.array([
    [0.45, 0.75, -0.6, 0.75, 0.4, 0.1, 0.7], [0.9, 0.0, -0.3, 0.6, -0.05, 0.95, 1.0],
    [0.85, -0.4, -0.3, 0.65, -0.7, 0.3, 1.0], [0.25, 0.7, 0.5, 0.2, 0.35, 1.2, 0.6],
])  # fmt: skip
_TABLES = {ChainType.SPINE: _TORSO, ChainType.TORSO: _TORSO, ChainType.NECK: _NECK, ChainType.TAIL: _TAIL}
_LIMBS = (ChainType.LEG, ChainType.ARM)
_DEPTH = 0.8  # A muscle's middle is this fraction of the way from the bone to the skin.
_RELIEF = 0.25  # At full definition, a muscle stands this many of its chain's radii over the furrows beside it.
_BONY = 0.26
_FAINTEST = 30  # Falloffs stop at e to the minus this, because arithmetic on far smaller numbers is slow.


class Relief(NamedTuple):
    heights: Floats
    """They are in metres, along the normals."""
    furrows: Floats
    """They run from 0 on a muscle to 1 between two."""


class _Muscles(NamedTuple):
    owner: int
    origins: Floats
    insertions: Floats
    radii: Floats
    """Each has the radius of its chain at its middle."""
    bulks: Floats


def relief_of(body: Body, points: Floats, owners: Ints, definition: float, leanness: float) -> Relief:
    """The skin belongs to its nearest muscle, and has a furrow where two are equally near."""
    heights, furrows = np.zeros((2, len(points)))
    groups = [group for owner, chain in enumerate(body.chains) for group in _muscles_of(owner, chain)]
    parents = [body.index.get(chain.parent or "", -1) for chain in body.chains]
    columns = np.ascontiguousarray(points.T)
    vertices = {owner: np.flatnonzero(owners == owner) for owner in np.flatnonzero(np.bincount(owners)).tolist()}
    for owner in vertices.keys() & {group.owner for group in groups}:
        near = [
            group for group in groups if owner in (group.owner, parents[group.owner]) or group.owner == parents[owner]
        ]
        muscles = _Muscles(owner, *(np.concatenate(column) for column in list(zip(*near, strict=True))[1:]))
        mine = vertices[owner]
        heights[mine], furrows[mine] = _muscle_relief(muscles, columns.take(mine, axis=1))
    heights, furrows = definition * heights, definition * furrows
    for owner, centre, radius in _landmarks(body):
        for mine in (vertices[each] for each in (owner, parents[owner]) if each in vertices):
            offsets = (columns.take(mine, axis=1) - centre[:, None]) / (0.6 * radius)
            heights[mine] += _BONY * leanness * radius * np.exp(-np.minimum(soa.dot(offsets, offsets), _FAINTEST))
    return Relief(heights, furrows)


def _muscle_relief(muscles: _Muscles, points: Floats) -> Relief:
    """Return the relief at full definition of points (3, p). The tables are (muscles, p), in single precision."""
    middle, scale = muscles.origins.mean(axis=0), float(muscles.radii.max())
    origins, spans = (muscles.origins - middle) / scale, (muscles.insertions - muscles.origins) / scale
    points, radii = (points - middle[:, None]) / scale, muscles.radii / scale
    powers, squares = np.vstack([points, np.ones(points.shape[1]), soa.dot(points, points)]), dot(spans, spans)
    offsets = ((np.column_stack([spans, -dot(origins, spans)]) / squares[:, None]) @ powers[:4]).astype(np.float32)
    terms = np.column_stack([-2 * origins, dot(origins, origins) + (0.12 * radii) ** 2, np.ones(len(radii))])
    squared, along = (terms @ powers).astype(np.float32), offsets.clip(0, 1)
    radii, bulks, squares = np.array([radii, muscles.bulks, squares], np.float32)
    squared -= (2 * offsets - along) * along * squares[:, None]
    bellies = along * (1 - along)
    gaps = np.sqrt(squared.clip(0, np.inf, out=squared), out=squared)
    gaps -= (0.56 * radii * bulks)[:, None] * bellies
    least = gaps.min(axis=0)
    gaps -= least
    gaps /= -0.08 * radii[:, None]
    shares = np.exp(gaps.clip(-_FAINTEST, 0, out=gaps), out=gaps)
    shares /= shares.sum(axis=0)
    radius, fullness = radii @ shares, bulks @ (shares * (0.45 + 2.2 * bellies))
    alone, reach = smoothstep(0.42, 1.0, soa.dot(shares, shares)), smoothstep(1.3, 0.6, least / radius)
    return Relief(_RELIEF * scale * radius * reach * (alone * fullness - 0.45), reach * (1 - alone) ** 2)


def _muscles_of(owner: int, chain: Chain) -> Iterator[_Muscles]:
    if chain.face:
        ends = _HEAD[:, :6].reshape(-1, 2, 3) * chain.face.radii
        origins, insertions = chain.face.frame.point(np.concatenate([ends, ends * (-1, 1, 1)])).swapaxes(0, 1)
        yield _Muscles(
            owner, origins, insertions, np.full(len(origins), 0.7 * chain.face.frame.scale), np.tile(_HEAD[:, 6], 2)
        )
    elif chain.role in _LIMBS and chain.style != "arachnid":
        table, bones = _LIMB[_LIMB[:, 2] < len(chain.bones) - 0.5], fractions_along(chain.joints)
        if not chain.side:  # A limb with no twin has its outer muscles on both sides.
            table = table[table[:, 1] <= 180]
            table = np.concatenate([table, table * (1, -1, 1, -1, 1)])
        places = np.interp(table[:, [0, 2]], np.r_[-1, : len(bones)], np.r_[-bones[1], bones])
        yield _laid(owner, chain, places, table[:, [1, 3]] * (-1 if chain.joints[1, 0] < 0 else 1), table[:, 4])
    elif chain.role in _TABLES and chain.blend:
        table = np.concatenate([_TABLES[chain.role], _TABLES[chain.role] * (1, -1, 1, -1, 1)])
        yield _laid(owner, chain, table[:, [0, 2]], table[:, [1, 3]], table[:, 4])


def _laid(owner: int, chain: Chain, places: Floats, degrees: Floats, bulks: Floats) -> _Muscles:
    """`places` (m, 2) are fractions of the chain's length, and may lie beyond its ends."""
    profile = chain.profile
    line = chain.joints if chain.role in _LIMBS else profile.points
    fractions = fractions_along(line)
    ahead, behind = (sample(places.mean(axis=1) + step, fractions, line) for step in (0.04, -0.04))
    tangents = unit(ahead - behind)[:, None]
    centres = (
        sample(places, fractions, line) + tangents * ((places - places.clip(0, 1)) * chain.profile_length)[..., None]
    )
    nearest = length(centres[:, :, None] - profile.points).argmin(axis=2)
    radii = profile.radii[nearest]
    front, angles = (
        unit(cross(tangents, profile.side_axis[None])) * (-1 if chain.runs_backward else 1),
        np.radians(degrees)[..., None],
    )
    ends = centres + _DEPTH * (
        front * radii[..., 1:] * np.cos(angles) + profile.side_axis * radii[..., :1] * np.sin(angles)
    )
    return _Muscles(owner, ends[:, 0], ends[:, 1], radii.mean(axis=(1, 2)), bulks)


def _landmarks(body: Body) -> Iterator[tuple[int, Floats, float]]:
    """Yield the bones that lie under the skin: the top of a hip or shoulder, and the point of each bend."""
    for owner, chain in enumerate(body.chains):
        if chain.role in _LIMBS and chain.style != "arachnid":
            steps, profile = unit(np.diff(chain.joints, axis=0)), chain.profile
            radii = profile.radii[length(chain.joints[:, None] - profile.points).argmin(axis=1)].mean(axis=1)
            outward = profile.side_axis * np.sign(chain.joints[0, 0]) * bool(chain.side)
            yield owner, chain.joints[0] + radii[0] * unit(0.6 * outward - steps[0]), 0.8 * float(radii[0])
            for joint in range(1, min(len(steps) - 1, 3)):
                point = chain.joints[joint] + radii[joint] * unit(steps[joint - 1] - steps[joint])
                yield owner, point, 1.2 * float(radii[joint])
