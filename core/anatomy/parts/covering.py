"""Adds the creature's shell, mane, fur and crest to a torso, a neck, a head or a tail."""

from beastwright.core.anatomy.body import Chain, ChainType
from beastwright.core.anatomy.geometry.sdf import SdfShapes
from beastwright.core.anatomy.geometry.torso_frame import TorsoFrame
from beastwright.core.anatomy.part_definition import usual_parts
from beastwright.core.anatomy.parts.crest import CREST, grow_crest
from beastwright.core.anatomy.parts.fur import MANE, grow_fur, grow_mane
from beastwright.core.anatomy.parts.shell import SHELL, grow_shell
from beastwright.core.anatomy.skull import Head
from beastwright.core.genes.part import Part


def covered(chain: Chain, root: Part, girth: float, head: Head | None = None, frame: TorsoFrame | None = None) -> Chain:
    """A neck and a head need `head`, and the first torso needs `frame`."""
    hull = None
    shells, manes, crests = (usual_parts(root, each.type) for each in (SHELL, MANE, CREST))
    if frame and shells:
        pieces, outline = grow_shell(shells[0], frame)
        chain, hull = chain.with_ornaments(*pieces), SdfShapes.of(outline)
    elif head and manes and chain.role is ChainType.NECK:
        return chain.with_ornaments(*grow_mane(manes[0], chain, head))
    else:
        chain = chain.with_ornaments(*grow_fur(chain, root, girth, head))
    return chain.with_ornaments(*grow_crest(crests[0], chain, girth, hull)) if crests else chain
