"""Plants cards of fur and feathers on a skin. Each is a bent strip of two quads, which shows one lock or feather."""

from typing import NamedTuple

import numpy as np
from scipy.sparse import csr_array

from beastwright.core.anatomy.body import Hide
from beastwright.core.hide import columns
from beastwright.core.hide.surface import HideDetail, SurfaceSampler
from beastwright.core.hide.tiles import Tile
from beastwright.core.skin.markings import Markings
from beastwright.core.skin.mesh import LIGHT, Mesh, barycentric_matrix, face_areas
from beastwright.core.vectors import UP, Floats, Ints, cross, perpendicular_to, smoothstep, unit

MOST_CARDS = 9000
_SHORTEST = 0.013  # Fur that is shorter than this fraction of the creature's size is only painted.
_LAYERS = {False: 7.0, True: 4.5}  # Cards of fur, and of feathers, cover the skin this many times over.
_WIDTHS = {False: 0.5, True: 0.52}  # A card is this fraction of its length wide.
_STATIONS = np.array([0.0, 0.5, 1.0])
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
    feathered: Ints
    variants: Ints
    """A card shows the first (0) or second (1) half of its tile."""

    @property
    def quads(self) -> Ints:
        return np.add.outer(6 * np.arange(len(self.positions)), _QUADS).reshape(-1, 4)

    @property
    def uvs(self) -> Floats:
        """Return each vertex's place (c, 6, 2) in its card's tile."""
        across = (self.variants[:, None] + np.tile((0.02, 0.98), 3)) / 2
        return np.stack(np.broadcast_arrays(across, 0.01 + 0.98 * _STATIONS.repeat(2)), axis=-1)


def plant_cards(mesh: Mesh, markings: Markings | None, detail: HideDetail, hide: Hide, most: int) -> Cards | None:
    """With fewer than it needs, a coat has wider cards. Returns None if it needs none."""
    table, size, rng = detail.table, float(np.ptp(mesh.positions, axis=0).max()), np.random.default_rng(0)
    tiles = np.full(len(table), detail.settings.body)
    for region, own in (
        (columns.BACK, detail.settings.back),
        (columns.LEGS, detail.settings.legs),
        (columns.FACE, detail.settings.face),
    ):
        tiles[table[:, region] > 0.5] = own
    tiles = np.where(table[:, columns.OWN_TILE] > 0.5, table[:, columns.OWN_TILE].round(), tiles)
    plumed = tiles == Tile.FEATHERS
    pile = detail.pile * hide.realism * ((tiles == Tile.FUR) | plumed)
    lengths, plumed = pile[mesh.faces].mean(axis=1), plumed[mesh.faces[:, 0]]
    each = np.where(plumed, _WIDTHS[True] / _LAYERS[True], _WIDTHS[False] / _LAYERS[False])
    wanted = np.cumsum(
        face_areas(mesh.positions, mesh.faces)
        * smoothstep(_SHORTEST, 1.4 * _SHORTEST, lengths / size)
        / (each * (lengths + 0.015 * size) ** 2)
    )
    if not (count := min(int(wanted[-1]), most)):
        return None
    faces = wanted.searchsorted((np.arange(count) + rng.random(count)) / count * wanted[-1])
    roots, feathered = (
        barycentric_matrix(mesh.faces[faces], rng.exponential(size=(count, 3)), len(table)),
        plumed[faces],
    )
    points, normals, scatter = roots @ mesh.positions, unit(roots @ mesh.normals), np.where(feathered, 0.2, 1)[:, None]
    spans = lengths[faces] * np.exp(0.22 * scatter[:, 0] * rng.normal(size=count))
    waves = np.sin(
        points / size * 55 / hide.grain @ rng.normal(size=(3, 4))
        + 1.5 * np.sin(points / size * 31 @ rng.normal(size=(3, 4)))
    )
    lie = perpendicular_to(
        unit(roots @ detail.flow) - 0.3 * UP + scatter * (0.16 * waves[:, :3] + 0.07 * rng.normal(size=(count, 3))),
        normals,
    )
    lift = 0.1 + scatter * (0.17 + 0.1 * waves[:, 3:] + 0.14 * rng.random((count, 1)))
    aside = cross(normals, lie) + normals * scatter * rng.uniform(-0.55, 0.55, (count, 1))
    widths = spans * np.where(feathered, _WIDTHS[True], _WIDTHS[False]) * min(wanted[-1] / count, 4) ** 0.5
    line = lie[:, None] * (_STATIONS - 0.2)[:, None] + (normals * lift)[:, None] * np.array([[0.0], [0.68], [1.0]])
    edges = unit(aside)[:, None, None] * widths[:, None, None, None] * np.array([[-0.5], [0.5]])
    positions = (points[:, None, None] + (line * spans[:, None, None])[:, :, None] + edges).reshape(count, 6, 3)
    positions[..., 1] = np.maximum(positions[..., 1], 0)
    colours = np.column_stack(SurfaceSampler(mesh, markings, detail).at(roots).colour) * np.exp(
        0.12 * waves[:, 3:] * scatter
    )
    lit = unit(normals + 0.16 * scatter * waves[:, :3] - 0.15 * lie)
    return Cards(
        roots,
        positions,
        lit,
        colours.clip(0, 0.62),
        roots @ mesh.finish[:, LIGHT],
        feathered,
        rng.integers(2, size=count),
    )
