"""Builds a `Body` from a genome, by calling the module of each part in order."""

import math

import numpy as np

from beastwright.core.anatomy.body import Body, Chain, ChainType, Coat, MotionStyle
from beastwright.core.anatomy.geometry.curves import on_side
from beastwright.core.anatomy.geometry.sdf import SdfShapes
from beastwright.core.anatomy.layout.balance import place_feet, rebalance
from beastwright.core.anatomy.layout.plan_adjustments import adapted, fish_factor
from beastwright.core.anatomy.parts.arm import arms
from beastwright.core.anatomy.parts.crest import grow_crest
from beastwright.core.anatomy.parts.fin import fins
from beastwright.core.anatomy.parts.fur import grow_fur, grow_mane
from beastwright.core.anatomy.parts.head.ear import ears
from beastwright.core.anatomy.parts.head.head import Head, bare_head, grow_head
from beastwright.core.anatomy.parts.head.skull import skull_section
from beastwright.core.anatomy.parts.leg import LegSlot, leg_limb, supports
from beastwright.core.anatomy.parts.limb_clearance import LimbCandidate, place_limbs
from beastwright.core.anatomy.parts.neck import grow_neck
from beastwright.core.anatomy.parts.shell import grow_shell
from beastwright.core.anatomy.parts.tail import grow_tail
from beastwright.core.anatomy.parts.tentacle import tentacles
from beastwright.core.anatomy.parts.torso import TorsoFrame, grow_spine, place_torso
from beastwright.core.anatomy.parts.wing import wings
from beastwright.core.colour import from_oklch
from beastwright.core.genetics.genome import Genome, Part, is_fish, labelled
from beastwright.core.vectors import FORWARD, Floats

_USUAL_GIRTH = 0.19  # A pattern's size is the geometric mean of this and the girth.
_LIMBS = ("leg", "arm", "wing", "fin", "tentacle")
_ORDER = (ChainType.EAR, ChainType.ARM, ChainType.WING, ChainType.LEG, ChainType.FIN, ChainType.TENTACLE)


def build_body(genome: Genome) -> Body:
    """Build the midline and the left side in torso lengths, scale them to metres, and mirror the left side."""
    root = adapted(labelled(genome.root))
    frame = _PartialBody(root)
    while better := rebalance(frame.root, frame.trunk, frame.carried):
        frame = _PartialBody(better)
    root, trunk = frame.root, frame.trunk
    head = grow_head(root.one("head"), frame.neck, trunk.girth)
    midline = (frame.spine, frame.neck, *head.chains, *frame.tails)
    middle = [_with_covering(chain, root, trunk, head) for chain in midline]

    paired = [*(part for name in _LIMBS for part in root.many(name)), *root.one("head").many("ear")]
    symmetric = not any(part["asymmetry"] for part in paired)
    stance = frame.stance(middle, head)
    sides = []
    for limbs in place_limbs(middle, *(frame.limbs(side, stance, head) for side in ((1,) if symmetric else (1, -1)))):
        limbs.sort(key=lambda chains: (_ORDER.index(chains[0].role), chains[0].name))
        held = (c for limb in limbs for c in limb)
        sides.append([c.with_ornaments(*grow_fur(c, root.one("coat"), head, trunk.girth)) for c in held])
    chains = [*middle, *sides[0], *(chain.mirrored() for chain in sides[-1])]

    scale = root["size"] / _longest_side(chains)
    offset = -FORWARD * chains[0].joints[0, 2] * scale
    sized = tuple(chain.moved(np.full(3, scale), offset) for chain in chains)
    coat = _coat(root.one("coat"), math.sqrt(trunk.girth * _USUAL_GIRTH) * scale)
    return Body(sized, coat, _motion_style(root), symmetric, is_fish(root))


class _PartialBody:
    """Holds the parts that decide how a creature balances."""

    def __init__(self, root: Part) -> None:
        self.root, torso = root, root.one("torso")
        self.legs = sorted(root.many("leg"), key=lambda leg: leg["place"])
        self.trunk = trunk = place_torso(torso, supports(self.legs), bool(root.many("tail")), fish_factor(root))
        self.spine = grow_spine(torso, trunk)
        self.neck = grow_neck(root.one("neck"), trunk, skull_section(root.one("head"), trunk.girth))
        self.tails = [grow_tail(tail, trunk) for tail in root.many("tail")]
        self._raised = self._arms_and_wings(1)
        self.carried = [self.spine, self.neck, bare_head(root.one("head"), self.neck, trunk.girth), *self.tails]
        self.carried += [limb.natural[0] for limb in self._raised]

    def limbs(self, side: int, stance: list[tuple[LegSlot, float]], head: Head) -> list[LimbCandidate]:
        """Return the limbs of the left (1) or the right (-1), built on the left. Earlier limbs are placed first."""
        root, trunk, places = self.root, self.trunk, zip(self.legs, stance, strict=True)
        return [
            *(leg_limb(on_side(leg, side), slot, trunk, foothold) for leg, (slot, foothold) in places),
            *(self._raised if side == 1 else self._arms_and_wings(side)),
            *fins(_on_side(root, "fin", side), trunk),
            *tentacles(_on_side(root, "tentacle", side), trunk, head),
            *ears(_on_side(root.one("head"), "ear", side), head),
        ]

    def stance(self, middle: list[Chain], head: Head) -> list[tuple[LegSlot, float]]:
        """Place the feet. A single pair has a small base, so it goes under the limbs' final positions."""
        carried = self.carried
        if len(self.legs) == 1:
            limbs = [*self._raised, *tentacles(self.root.many("tentacle"), self.trunk, head)]
            carried = [*middle, *(chain for limb in place_limbs(middle, limbs)[0] for chain in limb)]
        return place_feet(self.legs, self.trunk, carried)

    def _arms_and_wings(self, side: int) -> list[LimbCandidate]:
        arm_limbs = arms(_on_side(self.root, "arm", side), self.trunk)
        return [*arm_limbs, *wings(_on_side(self.root, "wing", side), self.trunk)]


def _on_side(owner: Part, name: str, side: int) -> list[Part]:
    return [on_side(part, side) for part in owner.many(name)]


def _with_covering(chain: Chain, root: Part, trunk: TorsoFrame, head: Head) -> Chain:
    cover, maned = None, chain.role is ChainType.NECK and root.many("mane")
    if chain.role is ChainType.SPINE and root.many("shell"):
        pieces, hull = grow_shell(root.one("shell"), trunk)
        chain, cover = chain.with_ornaments(*pieces), SdfShapes.of(hull)
    elif maned:
        chain = chain.with_ornaments(*grow_mane(root.one("mane"), chain, head))
    else:
        chain = chain.with_ornaments(*grow_fur(chain, root.one("coat"), head, trunk.girth))
    if root.many("crest") and not maned:
        chain = chain.with_ornaments(*grow_crest(root.one("crest"), chain, trunk.girth, cover))
    return chain


def _longest_side(chains: list[Chain]) -> float:
    stout = [
        corners for chain in chains if not chain.side for corners in SdfShapes.of(chain.profile, chain.masses).boxes
    ]
    corners = np.concatenate([*stout, *(chain.balls[:, :3] for chain in chains)])
    limbs = np.concatenate([np.zeros((0, 4)), *(chain.balls for chain in chains if chain.side)])
    corners = np.concatenate([corners, limbs[:, :3] - 0.7 * limbs[:, 3:], limbs[:, :3] + 0.7 * limbs[:, 3:]])
    return float(max(np.ptp(corners[:, 0]), corners[:, 1].max(), np.ptp(corners[:, 2])))


def _coat(coat: Part, girth: float) -> Coat:
    def colour(name: str) -> Floats:
        return from_oklch(*(coat.one(name)[gene] for gene in ("lightness", "chroma", "hue")))

    return Coat(
        main=colour("main"), belly=colour("belly"), accent=colour("accent"), marking=colour("marking"),
        membrane=colour("membrane"), eye=colour("eye"), countershade=coat["countershade"], saddle=coat["saddle"],
        points=coat["points"], pattern=coat.chosen("coat.pattern"), grain=girth * coat["scale"], cover=coat["cover"],
        socks=coat["socks"], mask=coat["mask"], gloss=coat["gloss"],
    )  # fmt: skip


def _motion_style(root: Part) -> MotionStyle:
    genes = root.one("motion")
    tail_sway = genes["tail_sway"] if root.many("tail") else 0.0
    return MotionStyle(genes["bounce"], genes["swagger"], genes["stride"], genes["crouch"], tail_sway, genes["energy"])
