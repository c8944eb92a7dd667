"""Works out what covers each vertex of a cage, and where the skin is folded, bare or thin."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy.spatial import KDTree

from beastwright.core.anatomy.appearance import Covering, Hide
from beastwright.core.anatomy.body import Body, ChainType
from beastwright.core.anatomy.geometry.primitives import Fibre, Material
from beastwright.core.hide import columns
from beastwright.core.hide.coordinates import Coordinates, coordinates_of
from beastwright.core.hide.tiles import CELLS, Tile
from beastwright.core.skin.cage import builder
from beastwright.core.skin.cage.axis import girth_of
from beastwright.core.skin.cage.builder import (
    CENTRE,
    FIBRE,
    MATERIAL,
    RELAXED,
    TINT,
    TINTING,
    UNDERSIDE,
    Surface,
)
from beastwright.core.skin.cage.cage import Cage
from beastwright.core.skin.cage.natural_colour import pads_of
from beastwright.core.skin.cage.operators import QuadOperators
from beastwright.core.skin.mesh import component_labels
from beastwright.core.vectors import Floats, Ints, dot, fractions_along, length, smoothstep

_HINGED = (ChainType.LEG, ChainType.ARM)
_AXIAL = (ChainType.SPINE, ChainType.TORSO, ChainType.NECK, ChainType.TAIL)
_HARD = {
    Material.HORN: Tile.HORN, Material.DARK_HORN: Tile.HORN, Material.ACCENT: Tile.HORN, Material.TOOTH: Tile.TOOTH,
    Material.TONGUE: Tile.WET, Material.BELLY: Tile.WET,
}  # fmt: skip
_COVERTS = 0.05  # The feathers on the arm of a wing are this fraction of the size long.
_ROWS_PER_FOLD = 1.7
_VEIN_SPACING = 0.45  # A membrane has this many tiles where skin would have one.


class Regions(NamedTuple):
    table: Floats
    """It has the columns that `columns` names."""
    flow: Floats
    pile: Floats
    """Fur or feathers would be this many metres long here."""


class _Anatomy(NamedTuple):
    """These are measures of each vertex against its own chain."""

    roles: Ints
    girth: Floats
    under: Floats
    """It runs from -1 on the back to 1 on the belly."""
    fraction: Floats
    """It is this far along its chain."""
    bone: Floats
    """On a limb, it is this many bones from the root."""
    hinge: Floats
    """It is 1 at a limb's joint."""

    def on(self, *roles: ChainType) -> Floats:
        return 1.0 * np.isin(self.roles, [list(ChainType).index(role) for role in roles])


def regions_of(cage: Cage, hide: Hide) -> Regions:
    body, rows, mesh = cage.body, cage.quads.table, cage.mesh
    size, operators = float(np.ptp(mesh.positions, axis=0).max()), QuadOperators(cage.quads.quads, len(rows))
    place, anatomy = coordinates_of(body, cage.quads, hide.grain), _anatomy(cage)
    skin = np.arange(len(rows)) < cage.quads.skin_vertices

    def soft(values: Floats) -> Floats:
        return operators.spread(operators.spread(values))

    table = np.zeros((len(rows), columns.COLUMNS))
    table[:, columns.ACROSS], table[:, columns.ALONG] = place.across, place.along
    table[:, columns.REGULAR], table[:, columns.SCALE] = place.regular, place.scale / size
    table[:, columns.PLACE] = mesh.positions / size
    axial, limb = soft(anatomy.on(*_AXIAL)) * skin, anatomy.on(*_HINGED)
    table[:, columns.FACE] = soft(anatomy.on(ChainType.HEAD, ChainType.JAW))
    if hide.body is Covering.FUR and hide.face is Covering.SKIN:  # Fur covers the crown and the cheeks.
        table[:, columns.FACE] *= smoothstep(0.06, 0.18, rows[:, builder.EXTREMITY])
    table[:, columns.LEGS] = soft(limb * smoothstep(0.35, 0.6, anatomy.fraction) + anatomy.on(ChainType.FINGER))
    table[:, columns.BACK] = axial * smoothstep(0.42, 0.08, place.turn)
    table[:, columns.BELLY] = axial * smoothstep(0.62, 0.92, place.turn)
    dark = np.maximum(rows[:, TINTING] * (rows[:, TINT] == Material.DARK), pads_of(body, cage.quads, mesh.normals))
    table[:, columns.BARE] = np.maximum(dark, np.isin(rows[:, MATERIAL], (Material.TONGUE, Material.DARK)))
    table[:, columns.WEB] = np.isin(rows[:, TINT], (Material.MEMBRANE, Material.GLASS)) * np.minimum(
        2 * rows[:, TINTING], 1
    )
    table[:, columns.THIN] = np.maximum(table[:, columns.WEB], 0.6 * anatomy.on(ChainType.EAR, ChainType.FIN))

    throat = anatomy.on(ChainType.NECK) * smoothstep(-0.9, 0.4, anatomy.under)
    loose = (
        0.03
        + 0.6 * limb * anatomy.hinge
        + 0.3 * hide.sag * rows[:, RELAXED]
        + throat
        + 0.6 * anatomy.on(ChainType.APPENDAGE, ChainType.FINGER)
    )
    loose += hide.fat**2 * anatomy.on(ChainType.SPINE, ChainType.TORSO) * smoothstep(-0.5, 0.5, anatomy.under)
    table[:, columns.FOLDS] = soft(np.minimum(loose, 1) * place.regular) * skin * (0.1 + 1.1 * hide.sag)
    table[:, columns.FOLD_PHASE] = place.along * hide.grain / _ROWS_PER_FOLD
    flank = (
        smoothstep(0.12, 0.3, place.turn)
        * smoothstep(0.88, 0.62, place.turn)
        * smoothstep(0.36, 0.55, anatomy.fraction)
    )
    table[:, columns.RIBS] = (
        soft(anatomy.on(ChainType.SPINE) * flank * (rows[:, RELAXED] == 0)) * smoothstep(0.6, 0.05, hide.fat) * skin
    )
    jointed = (
        np.array([chain.style == "arachnid" for chain in body.chains])[mesh.owners]
        & skin
        & (hide.legs is Covering.CHITIN)
    )
    table[jointed, columns.ALONG] = CELLS * anatomy.bone[jointed]  # Each bone has one plate.
    webbed = np.isin(place.tubes, place.tubes[table[:, columns.WEB] > 0.5]) & (
        place.tubes != place.tubes[cage.quads.quads[0, 2]]
    )
    table[webbed, : columns.ALONG + 1] *= _VEIN_SPACING
    nearness = _crease_round_eyes(cage, table)
    _mark_shells(cage, place, table)
    coated = np.isin(rows[:, MATERIAL], (Material.COAT, Material.MAIN)) & (table[:, columns.BARE] < 0.1)
    pile = soft(_pile(body, hide, anatomy, rows[:, builder.EXTREMITY]) * (1 - nearness))
    pile *= coated * (1 - nearness) * (1 - table[:, columns.WEB]) ** 4
    plumed = _feathered_wings(body)[mesh.owners] & (table[:, columns.OWN_TILE] == 0)
    table[plumed, columns.OWN_TILE], pile[plumed] = Tile.FEATHERS, _COVERTS * size
    return Regions(table, place.flow, pile)


def _feathered_wings(body: Body) -> NDArray[np.bool_]:
    """Return which chains are the arm of a feathered wing."""
    ribs = [rib for rib in body.having(ChainType.TRAILING) if any(tube.fibre is Fibre.FEATHER for tube in rib.tubes)]
    return np.isin([chain.name for chain in body.chains], [rib.parent or "" for rib in ribs])


def _anatomy(cage: Cage) -> _Anatomy:
    body, rows, points = cage.body, cage.quads.table, cage.mesh.positions
    fraction, bone, hinge = np.zeros((3, len(rows)))
    for owner, chain in enumerate(body.chains):
        if chain.role in (*_HINGED, *_AXIAL) and len(mine := np.flatnonzero(cage.mesh.owners == owner)):
            at = np.linspace(0, len(chain.joints) - 1, 60)
            line = np.column_stack([np.interp(at, np.arange(len(chain.joints)), axis) for axis in chain.joints.T])
            nearest = (dot(line, line) - 2 * rows[mine, CENTRE] @ line.T).argmin(axis=1)
            fraction[mine], bone[mine] = fractions_along(line)[nearest], at[nearest]
            gaps = length(line[:, None] - chain.joints[1:-1]).min(axis=1, initial=np.inf)
            hinge[mine] = smoothstep(1.0, 0.2, gaps[nearest] / (length(points[mine] - rows[mine, CENTRE]) + 1e-9))
    roles = np.array([list(ChainType).index(chain.role) for chain in body.chains])[cage.mesh.owners]
    return _Anatomy(
        roles, length(points - rows[:, CENTRE]), dot(cage.mesh.normals, rows[:, UNDERSIDE]), fraction, bone, hinge
    )


def _crease_round_eyes(cage: Cage, table: Floats) -> Floats:
    """Put rings of wrinkles round the eyes, and return how near each vertex is to one."""
    quads, points = cage.quads, cage.mesh.positions
    eyes = np.unique(quads.quads[quads.surfaces == Surface.EYES])
    if not len(eyes):
        return np.zeros(len(points))
    centres, first = np.unique(quads.table[eyes, CENTRE], axis=0, return_index=True)
    gaps, nearest = KDTree(centres).query(points[: quads.skin_vertices])
    radii = np.full(len(points), 9.0)
    radii[: quads.skin_vertices] = gaps / length(points[eyes[first]] - centres)[nearest]
    close = radii < 3
    table[close, columns.FOLD_PHASE] = 3.4 * radii[close]
    table[:, columns.FOLDS] *= smoothstep(3.6, 4.6, radii)
    table[close, columns.FOLDS] = 0.55 * smoothstep(2.5, 1.6, radii[close])
    return smoothstep(3.2, 1.6, radii)


def _mark_shells(cage: Cage, place: Coordinates, table: Floats) -> None:
    """Give horns, teeth, eyes, feathers and tufts their own tiles. Each is one tile wide."""
    rows, shells = cage.quads.table, slice(cage.quads.skin_vertices, None)
    tiles = np.zeros(len(rows))
    for material, tile in _HARD.items():
        tiles[rows[:, MATERIAL] == material] = tile
    tiles[rows[:, MATERIAL] == Material.SHELL] = Tile.CHITIN
    tiles[table[:, columns.WEB] > 0.5] = Tile.FIN
    tiles[rows[:, FIBRE] == Fibre.HAIR], tiles[rows[:, FIBRE] == Fibre.FEATHER] = Tile.FUR, Tile.VANE
    tiles[cage.quads.quads[cage.quads.surfaces == Surface.EYES]] = Tile.IRIS
    compound = [eye.globe for chain in cage.body.chains for eye in chain.eyes if not eye.lids]
    if compound:
        tiles[(tiles == Tile.IRIS) & (KDTree(np.array(compound)).query(rows[:, CENTRE])[0] < 1e-6)] = Tile.FACETS
    beak = (tiles == Tile.HORN)[: shells.start]
    table[: shells.start, columns.BARE] = np.maximum(table[: shells.start, columns.BARE], beak)
    pieces, tiles = component_labels(cage.mesh.faces, len(rows))[shells], tiles[shells]
    most, low, high = np.zeros(len(rows)), np.full(len(rows), np.inf), np.full(len(rows), -np.inf)
    np.maximum.at(most, pieces, tiles)
    np.minimum.at(low, pieces, place.along[shells])
    np.maximum.at(high, pieces, place.along[shells])
    table[shells, columns.OWN_TILE] = own = most[pieces]
    table[shells, columns.TIP] = tip = (place.along[shells] - low[pieces]) / (high - low + 1e-9)[pieces]
    fitted = shells.start + np.flatnonzero(own >= Tile.VANE)
    table[fitted, columns.ACROSS], table[fitted, columns.REGULAR] = CELLS * place.turn[fitted], 1
    table[fitted, columns.BARE] = table[shells, columns.WEB] = 0
    fins = shells.start + np.flatnonzero(own == Tile.FIN)
    table[fins, columns.ACROSS], table[fins, columns.REGULAR] = CELLS * place.turn[fins], 1
    table[fins, columns.ALONG] = 1.5 * place.ring[fins]
    table[shells.start + np.flatnonzero(own == Tile.IRIS), columns.ALONG] = 3 * tip[own == Tile.IRIS]
    facets = shells.start + np.flatnonzero(own == Tile.FACETS)
    table[facets, columns.ACROSS], table[facets, columns.ALONG] = (
        2 * CELLS * place.turn[facets],
        CELLS * tip[own == Tile.FACETS],
    )
    table[shells.start + np.flatnonzero(own == Tile.VANE), columns.ALONG] = 2 * CELLS * tip[own == Tile.VANE]


def _pile(body: Body, hide: Hide, anatomy: _Anatomy, extremity: Floats) -> Floats:
    """Fur is longest on the throat, the belly and the tail, and short on the face and the lower legs."""
    long = 0.25 + hide.shag
    factors = (
        anatomy.on(ChainType.SPINE, ChainType.TORSO, ChainType.LOBE)
        * (0.9 + 0.5 * long * smoothstep(0.2, 0.9, anatomy.under))
        + anatomy.on(ChainType.NECK) * (0.85 + 1.2 * long)
        + anatomy.on(ChainType.TAIL) * (0.5 + 1.3 * long)
        + anatomy.on(*_HINGED) * (0.12 + 0.78 * smoothstep(0.95, 0.1, anatomy.fraction))
        + anatomy.on(ChainType.HEAD) * (0.55 + 0.5 * long) * smoothstep(0.3, 0.0, extremity)
        + anatomy.on(ChainType.EAR) * 0.2
        + anatomy.on(ChainType.WING) * 0.8
    )
    girth = girth_of(body)
    return np.asarray(
        np.minimum(factors * girth * (0.08 + 0.5 * hide.pile + 0.1 * hide.shag), (0.5 + 1.8 * long) * anatomy.girth)
    )
