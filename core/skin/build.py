"""Builds the cage of a creature's skin."""

from beastwright.core.anatomy.body import Body
from beastwright.core.skin.cage.assemble import build_quads
from beastwright.core.skin.cage.cage import Cage


def build_cage(body: Body) -> Cage:
    return Cage(body, build_quads(body))
