"""Divides a mesh into its base, its loose props and the pieces of its animal."""

import numpy as np

from beastwright.core.mesh_asset.import_options import ImportOptions
from beastwright.core.mesh_asset.mesh_asset import MeshAsset
from beastwright.core.scenery.bases import FEWEST_FACES, Base, find_bases
from beastwright.core.scenery.clusters import shells_of
from beastwright.core.scenery.loose_pieces import find_loose
from beastwright.core.scenery.piece import BASES, Kind
from beastwright.core.scenery.scenery import Scenery
from beastwright.core.scenery.surface import Mask, UnitSurface
from beastwright.core.vectors import Ints

_MOST_PROPS, _MOST_PARTS = 12, 20  # Further props are listed with the debris, and further parts are not listed.


def find_scenery(asset: MeshAsset, options: ImportOptions) -> Scenery:
    """The pieces and their numbers depend only on the mesh."""
    if len(asset.faces) < FEWEST_FACES:
        return Scenery.none_in(asset, options.scenery)
    surface = UnitSurface.of(asset, welded=True)
    whole = shells_of(surface, np.ones(len(asset.faces), bool))
    bases, shells = find_bases(surface, whole)
    props, debris = find_loose(surface, shells)
    found: list[tuple[Kind, Mask]] = [(kind, _joined(bases, kind)) for kind in BASES if _joined(bases, kind).any()]
    fused = any(np.isin(whole[~faces], np.unique(whole[faces])).any() for _, faces in found)
    found += [("prop", faces) for faces in props[:_MOST_PROPS]]
    found += [("debris", np.logical_or.reduce([debris, *props[_MOST_PROPS:]]))]
    for _, faces in found:
        shells = np.where(faces, -1, shells)
    found += _parts(surface, shells, listed=any(faces.any() for _, faces in found))
    labels, kinds = np.zeros(len(asset.faces), np.uint8), list[Kind]()
    for kind, faces in found:
        if (faces := _whole_polygons(asset, faces)).any():
            kinds.append(kind)
            labels[faces] = len(kinds)
    return Scenery(asset, options.scenery, labels, tuple(kinds), bases[0].up if bases else None, fused)


def _joined(bases: list[Base], kind: Kind) -> Mask:
    """The steps of a plinth are one piece. What lies on a plinth is never a floor."""
    first_plinth = next((index for index, base in enumerate(bases) if base.kind == "plinth"), len(bases))
    own = bases[:first_plinth] if kind == "floor" else bases[first_plinth:]
    return np.asarray(np.logical_or.reduce([base.faces for base in own]))


def _parts(surface: UnitSurface, shells: Ints, listed: bool) -> list[tuple[Kind, Mask]]:
    """Return the animal's largest pieces. One that is the whole mesh is not `listed`, because it has to be bound."""
    areas = np.bincount(shells + 1, surface.areas)[1:]
    main, *others = np.argsort(-areas, kind="stable")[: min(np.count_nonzero(areas), _MOST_PARTS + 1)].tolist()
    parts: list[tuple[Kind, Mask]] = [("part", shells == shell) for shell in others]
    return [("body", shells == main), *parts] if listed or others else []


def _whole_polygons(asset: MeshAsset, faces: Mask) -> Mask:
    """Each polygon goes where its first triangle does."""
    if asset.polygons is None:
        return faces
    counts = asset.polygons.sizes - 2
    return np.repeat(faces[np.cumsum(counts) - counts], counts)
