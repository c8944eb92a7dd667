"""Plants cards of fur and feathers on a skin. Each is a bent strip of two quads, which shows one lock or feather."""

from typing import NamedTuple

import numpy as np
from numpy.random import Generator
from numpy.typing import NDArray
from scipy.sparse import csr_array
from scipy.spatial import KDTree

from beastwright.core.anatomy.appearance import Hide
from beastwright.core.hide.surface import HideDetail, SurfaceSampler
from beastwright.core.hide.tiles import Tile
from beastwright.core.skin.markings import Markings
from beastwright.core.skin.mesh import LIGHT, Mesh, barycentric_matrix, face_areas
from beastwright.core.vectors import UP, Floats, Ints, cross, dot, perpendicular_to, smoothstep, unit

MOST_CARDS = 9000
_SHORTEST = 0.013  # Fur that is shorter than this fraction of the creature's size is only painted.
_FUR_LAYERS, _FEATHER_LAYERS = 7.0, 4.5  # Cards cover the skin this many times over.
_WIDTH, _WIDEST_LOCK = 0.5, 0.024  # A card's width is this fraction of its length, and at most this of the size.
_FEATHER_SCATTER = 0.12  # Feathers stray by this fraction of what fur does.
_DROOP = 0.3
_LOCKING = 0.04, 0.09  # Fur forms locks between these fractions of the creature's size.
_LOCK, _GATHERING = 9, 0.55  # A lock has about twice this many cards, whose tips gather by this fraction.
_PALEST = 0.62  # A card's tip is paler than its colour, and must not pass white.
_STATIONS, _RISE = np.array([0.0, 0.5, 1.0]), np.array([0.0, 0.68, 1.0])
_QUADS = np.array([[0, 2, 3, 1], [2, 4, 5, 3]])


class Cards(NamedTuple):
    roots: csr_array
    """Each card's root is this weighted mean of the skin's vertices."""
    positions: Floats
    """Each has six vertices (c, 6, 3), in pairs from its root."""
    normals: Floats
    """They are lit as the skin is, so that a coat shades as one form."""
    colours: Floats
    light: Floats
    feathered: NDArray[np.bool_]
    variants: Ints
    """A card shows the first (0) or second (1) half of its tile."""

    @property
    def quads(self) -> Ints:
        return np.reshape(np.add.outer(6 * np.arange(len(self.positions)), _QUADS), (-1, 4))

    @property
    def uvs(self) -> Floats:
        """Return each vertex's place (c, 6, 2) in its card's tile."""
        across = (self.variants[:, None] + np.tile((0.02, 0.98), 3)) / 2
        return np.stack(np.broadcast_arrays(across, 0.01 + 0.98 * _STATIONS.repeat(2)), axis=-1)


def plant_cards(mesh: Mesh, markings: Markings | None, detail: HideDetail, hide: Hide, most: int) -> Cards | None:
    """With fewer than it needs, a coat has wider cards. Returns None if it needs none."""
    size, rng, tiles = float(np.ptp(mesh.positions, axis=0).max()), np.random.default_rng(0), detail.tiles
    pile = detail.pile * hide.realism * np.isin(tiles, (Tile.FUR, Tile.FEATHERS))
    lengths, plumed = pile[mesh.faces].mean(axis=1), tiles[mesh.faces[:, 0]] == Tile.FEATHERS
    widths = np.where(plumed, _WIDTH * lengths, np.minimum(_WIDTH * lengths, _WIDEST_LOCK * size))
    each = (lengths + 0.015 * size) * (widths + 0.007 * size) / np.where(plumed, _FEATHER_LAYERS, _FUR_LAYERS)
    areas = face_areas(mesh.positions, mesh.faces) * smoothstep(_SHORTEST, 1.4 * _SHORTEST, lengths / size)
    wanted = np.cumsum(areas / each)
    if not (count := min(int(wanted[-1]), most)):
        return None
    faces = wanted.searchsorted((np.arange(count) + rng.random(count)) / count * wanted[-1])
    roots = barycentric_matrix(mesh.faces[faces], rng.exponential(size=(count, 3)), len(pile))
    points, normals = roots @ mesh.positions, unit(roots @ mesh.normals)
    scatter = np.where(plumed[faces], _FEATHER_SCATTER, 1)[:, None]
    guides = _guides(points, lengths[faces] * hide.grain, rng)
    locked = smoothstep(*_LOCKING, lengths[faces] / size) * ~plumed[faces]
    clumps = 0.55 * scatter * _clumps(points / size / hide.grain, rng)
    clumps += locked[:, None] * rng.uniform(-0.6, 0.6, (count, 4))[guides]

    stray = 0.16 * clumps[:, :3] + 0.07 * scatter * rng.normal(size=(count, 3))
    lie = perpendicular_to(unit(roots @ detail.flow) - _DROOP * UP + stray, normals)
    lift = 0.05 + 0.09 * locked[:, None] + 0.08 * clumps[:, 3:] + scatter * rng.uniform(0.12, 0.24, (count, 1))
    line = lie[:, None] * (_STATIONS[:, None] - 0.2) + (normals * lift)[:, None] * _RISE[:, None]
    line *= (lengths[faces, None] * np.exp(0.22 * scatter * rng.normal(size=(count, 1))))[:, None]
    tips = points + line[:, -1]
    gathering = _GATHERING * locked * dot(normals, normals[guides]).clip(0)
    line += (gathering[:, None] * (tips[guides] - tips))[:, None] * _STATIONS[:, None] ** 1.5
    behind = dot(points - points[guides], lie) / lengths[faces] * locked
    aside = unit(cross(normals, lie) + normals * scatter * rng.uniform(-0.55, 0.55, (count, 1)))
    aside *= widths[faces, None] * min(wanted[-1] / count, 6) ** 0.6 / 2
    positions = ((points[:, None] + line)[:, :, None] + np.stack([-aside, aside], axis=1)[:, None]).reshape(-1, 6, 3)
    positions[..., 1] = np.maximum(positions[..., 1], 0)

    colours = np.column_stack(SurfaceSampler(mesh, markings, detail).at(roots).colour) * np.exp(0.12 * clumps[:, 3:])
    colours *= np.exp(-0.5 * behind.clip(-0.3, 0.7))[:, None]  # A lock shades the cards that start under its tip.
    rounding = 0.9 * gathering[:, None] * perpendicular_to(points - points[guides] + 1e-9 * normals, lie)
    lit, light = unit(normals + 0.2 * clumps[:, :3] - 0.15 * lie + rounding), roots @ mesh.finish[:, LIGHT]
    return Cards(roots, positions, lit, colours.clip(0, _PALEST), light, plumed[faces], rng.integers(2, size=count))


def _guides(points: Floats, lengths: Floats, rng: Generator) -> Ints:
    """Return the card whose lock each card belongs to. Longer fur has larger locks."""
    leaders = np.flatnonzero(rng.random(len(points)) < (0.5 * lengths.mean() / lengths).clip(0, 1) / _LOCK)
    return np.append(leaders, 0)[KDTree(points[np.append(leaders, 0)]).query(points)[1]]


def _clumps(points: Floats, rng: Generator) -> Floats:
    """Return four smooth noises from -1 to 1, by which neighbouring cards lean, rise and darken together."""
    return np.sin(55 * points @ rng.normal(size=(3, 4)) + 1.5 * np.sin(31 * points @ rng.normal(size=(3, 4))))
