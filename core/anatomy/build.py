"""From a genome to a `Body`."""

import numpy as np

from beastwright.core.anatomy.adaptation import adapted
from beastwright.core.anatomy.arm import grow_arms
from beastwright.core.anatomy.balance import stand, steadier
from beastwright.core.anatomy.body import Body, Chain, Coat
from beastwright.core.anatomy.crest import with_crest
from beastwright.core.anatomy.head import grow_head, skull_section
from beastwright.core.anatomy.leg import supports
from beastwright.core.anatomy.neck import grow_neck
from beastwright.core.anatomy.solids import Solids
from beastwright.core.anatomy.tail import grow_tail
from beastwright.core.anatomy.torso import Trunk, grow_spine, place_trunk
from beastwright.core.anatomy.wing import grow_wings
from beastwright.core.colour import from_oklch
from beastwright.core.genetics.genome import Genome, Part
from beastwright.core.vectors import FORWARD


def build_body(genome: Genome) -> Body:
    """Grow the middle and the left side in torso lengths, scale them to size, and mirror."""
    root = adapted(genome.root)
    legs = sorted(root.many("leg"), key=lambda leg: leg["place"])
    trunk, chains = _all_but_legs(root, legs)
    while better := steadier(root, trunk, chains):
        root = better
        trunk, chains = _all_but_legs(root, legs)
    chains += stand(legs, trunk, chains)
    for crest in root.many("crest"):
        chains = [with_crest(chain, crest, trunk.girth) for chain in chains]

    scale = root["size"] / _longest_side(chains)
    offset = -FORWARD * chains[0].joints[0, 2] * scale
    chains = [chain.moved(np.full(3, scale), offset) for chain in chains]
    return Body((*chains, *(chain.mirrored() for chain in chains if chain.side)), _coat(root.one("coat")))


def _all_but_legs(root: Part, legs: list[Part]) -> tuple[Trunk, list[Chain]]:
    trunk = place_trunk(root.one("torso"), supports(legs), bool(root.many("tail")))
    neck = grow_neck(root.one("neck"), trunk, skull_section(root.one("head"), trunk.girth))
    return trunk, [
        grow_spine(trunk),
        neck,
        *grow_head(root.one("head"), neck, trunk.girth),
        *(grow_tail(tail, trunk) for tail in root.many("tail")),
        *grow_arms(root.many("arm"), trunk),
        *grow_wings(root.many("wing"), trunk),
    ]


def _longest_side(chains: list[Chain]) -> float:
    flesh = [corners for chain in chains if chain.blend for corners in Solids.of(chain.flesh).boxes]
    thin = [tube.points for chain in chains for tube in (chain.flesh, *chain.ornaments)]
    corners = np.concatenate([*flesh, *thin])
    return float(max(2 * corners[:, 0].max(), corners[:, 1].max(), np.ptp(corners[:, 2])))


def _coat(coat: Part) -> Coat:
    colours = {name: from_oklch(**coat.one(name).values) for name in coat.parts if name != "marking"}
    return Coat(**colours, countershade=coat["countershade"], saddle=coat["saddle"], points=coat["points"])
