"""Sorts a cage's vertices by how they are wrapped."""

from typing import NamedTuple

import numpy as np

from beastwright.core.anatomy.body import ChainType
from beastwright.core.skin.cage.builder import OWNER, PART, REGION, TINTING, FaceRegion, Surface
from beastwright.core.skin.cage.cage import Cage
from beastwright.core.skin.morphs.eyes import SeatedEye, seated_eyes
from beastwright.rig.retopology.rays import Mask


class CageParts(NamedTuple):
    skin: Mask
    """These belong to the one connected skin, and not to shells."""
    mouth: Mask
    """These are the lining of the mouths, with the teeth and tongues."""
    lips: Mask
    lids: Mask
    rims: Mask
    """These are the dark edges of the lids."""
    eyeballs: Mask
    flaps: Mask
    """These are the skin of wings and ears, and of their roots."""
    eyes: tuple[SeatedEye, ...]

    @property
    def ornaments(self) -> Mask:
        return ~(self.skin | self.mouth | self.eyeballs)

    @property
    def carried(self) -> Mask:
        """These keep their shape and their colour, and move with the skin round them."""
        return self.mouth | self.lids | self.eyeballs


def parts_of(cage: Cage) -> CageParts:
    body, quads = cage.body, cage.quads
    regions, count = quads.table[:, REGION], len(quads.table)
    skin = np.arange(count) < quads.skin_vertices
    in_mouth, eyeballs = (
        np.bincount(quads.quads[quads.surfaces == surface].ravel(), minlength=count) > 0
        for surface in (Surface.MOUTH, Surface.EYES)
    )
    jaws = [body.parts[jaw.part] for jaw in body.having(ChainType.JAW)]
    in_mouth &= skin | np.isin(quads.table[:, PART], jaws)  # Whiskers and tusks have the material of teeth.
    mouth = in_mouth | np.isin(regions, (FaceRegion.INNER_LIP, FaceRegion.CAVITY))
    eyes = tuple(seated_eyes(quads).values())
    lids = regions == FaceRegion.LID
    rims = lids & (quads.table[:, TINTING] > 0.5)
    thin = [body.index[chain.name] for role in (ChainType.WING, ChainType.EAR) for chain in body.having(role)]
    flaps = skin & np.isin(quads.table[:, OWNER], thin)
    flaps[quads.quads[flaps[quads.quads].any(axis=1)]] = True
    return CageParts(skin, mouth, regions == FaceRegion.LIP_EDGE, lids, rims, eyeballs, flaps, eyes)
