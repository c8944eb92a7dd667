"""Builds the cage of a creature's skin."""

from beastwright.core.anatomy.body import Body
from beastwright.core.skin.cage.assemble import build_quads
from beastwright.core.skin.cage.cage import Cage


def build_cage(body: Body, draft: bool = False) -> Cage:
    """A draft has the same faces. It is fitted less closely, and may have folds in its creases."""
    return Cage(body, build_quads(body, draft))
