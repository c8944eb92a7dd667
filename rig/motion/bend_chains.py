"""The chains that clips bend, swing or reach with, and the controls of each."""

from collections import Counter
from typing import NamedTuple

import numpy as np

from beastwright.core.anatomy.body import Body, Chain, ChainType, opposite
from beastwright.core.vectors import Floats, Ints, fractions_along, sample
from beastwright.rig.controls.control import NONE, ControlType, chain_length
from beastwright.rig.controls.control_rig import ControlRig

_ON_MIDLINE = 0.02  # of a chain's length


class BendChain(NamedTuple):
    """A chain that is bent by its rotation controls. Each control starts a span that runs to the next."""

    name: str
    role: ChainType
    parent: str | None
    side: int
    rank: int
    """Chains of one role are counted from 1, and twins share a rank."""
    end: int
    """This control moves the end of the chain. A single bone has `NONE`."""
    turns: Ints
    joints: Ints
    """These are the controls' joints, followed by the tip."""
    fractions: Floats
    """These are the same joints' positions along the chain, from 0 to 1."""
    spans: Floats
    length: float
    radii: Floats
    """This is the thickness of the chain at each of the joints."""


class Arm(NamedTuple):
    side: int
    rank: int
    reach: Floats
    """This runs from the shoulder to the wrist."""


def side_sign(chain: Chain) -> int:
    """Return 1 for the left and -1 for the right. A chain with no twin is on the side where it ends, if any."""
    if chain.side:
        return 1 if chain.side == "_L" else -1
    across = float(chain.joints[-1, 0])
    return int(np.sign(across)) * (abs(across) > _ON_MIDLINE * chain_length(chain))


def bend_chains_of(body: Body, rig: ControlRig) -> dict[str, BendChain]:
    ranks, controls = _ranks(body), {chain.name: list[int]() for chain in body.chains}
    for number, control in enumerate(rig.controls):
        controls.get(control.chain, []).append(number)
    found = (_bend_chain(rig, chain, ranks[chain.name], controls[chain.name]) for chain in body.chains)
    return {bend_chain.name: bend_chain for bend_chain in found if bend_chain}


def arms_of(body: Body) -> dict[str, Arm]:
    ranks = _ranks(body)
    return {
        arm.name: Arm(side_sign(arm), ranks[arm.name], arm.joints[-2] - arm.joints[0])
        for arm in body.having(ChainType.ARM)
    }


def _ranks(body: Body) -> dict[str, int]:
    ranks, counts = dict[str, int](), Counter[ChainType]()
    for chain in body.chains:
        counts[chain.role] += opposite(chain.name) not in ranks
        ranks[chain.name] = ranks.get(opposite(chain.name), counts[chain.role])
    return ranks


def _bend_chain(rig: ControlRig, chain: Chain, rank: int, numbers: list[int]) -> BendChain | None:
    if chain.name in rig.limbs or chain.role in (ChainType.TRAILING, ChainType.HEAD, ChainType.JAW):
        return None
    controls, own = [(number, rig.controls[number]) for number in numbers], rig.skeleton.chains[chain.name]
    turns = {c.joint: i for i, c in controls if c.kind is ControlType.ROTATE and c.bone_axes is not None}
    if chain.role is ChainType.SPINE:  # the pelvis goes with the body
        del turns[min(turns)]
    end = next((i for i, c in controls if c.kind is ControlType.TRANSLATE and c.joint == own[-1]), NONE)
    joints = np.array([*sorted(turns), own[-1]])
    fractions = fractions_along(chain.joints)[joints - own.start]
    radii = sample(fractions, fractions_along(chain.profile.points), chain.profile.radii).mean(axis=1)
    return BendChain(
        chain.name, chain.role, chain.parent, side_sign(chain), rank, end, np.array([turns[j] for j in joints[:-1]]),
        joints, fractions, np.diff(rig.skeleton.positions[joints], axis=0), chain_length(chain), radii,
    )  # fmt: skip
