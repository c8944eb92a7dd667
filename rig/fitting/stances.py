"""The poses that a fit starts from, and that it stays near."""

import math
from typing import Literal

import numpy as np

from beastwright.core.anatomy.body import Body, Chain, ChainType
from beastwright.core.vectors import FORWARD, LEFT, Floats
from beastwright.rig.controls.control import ControlType, control_name
from beastwright.rig.controls.control_rig import ControlRig
from beastwright.rig.fitting.kinematics import Kinematics
from beastwright.rig.fitting.pose_values import local_turns, values_of
from beastwright.rig.quaternions import from_rotvec, rotate

Stance = Literal["standing", "sitting", "lying", "folded", "flying"]
"""Wings are spread in every stance but `folded`, which is standing with them closed."""

_SITTING_PITCH, _TRAILING = 0.75, 1.3  # radians
_REACH = 0.55  # A foot that is folded under the body is this fraction of the hip's height further forward.


def stance_of(body: Body, rig: ControlRig, stance: Stance) -> tuple[Kinematics, Floats]:
    """Return the joints' freedom, with the mouths shut, and their angles in the stance."""
    values = rig.rest_values.copy()
    for number in rig.of_chains(wing.name for wing in body.having(ChainType.WING)):
        values[number, 0] = stance == "folded" and rig.controls[number].kind is ControlType.AMOUNT
    kinematics = Kinematics(rig, local_turns(rig, rig.world_pose(values)))
    if stance in ("standing", "folded"):
        return kinematics, np.zeros(len(kinematics.slots))
    spine, legs = body.chains[0], body.having(ChainType.LEG)
    depth = float(spine.profile.radii[:, 1].mean())
    if stance == "sitting":
        pitch = min(_SITTING_PITCH, math.asin(min(spine.joints[0, 1] / spine.profile_length, 1)))
        pelvis = rig.pivot + rotate(from_rotvec(-pitch * LEFT), spine.joints[0] - rig.pivot)
        values[rig.index["body_turn"], 0] = -pitch
        values[rig.index["body"], 1] = min(1.2 * depth - pelvis[1], 0)
        for head in rig.heads:
            values[[head.turn, rig.index[control_name(head.neck, "turn")]], 0] = 0.6 * pitch, 0.3 * pitch
        legs = [leg for leg in legs if leg.joints[0, 2] < rig.pivot[2]]
    elif stance == "lying":
        values[rig.index["body"], 1] = min(1.2 * depth - spine.joints[:, 1].mean(), 0)
    else:
        return kinematics, kinematics.angles_of(_flying(body, rig))
    for leg in legs:
        values[rig.limbs[leg.name].goal] = FORWARD * _REACH * leg.joints[0, 1]
    return kinematics, kinematics.angles_of(values_of(rig, rig.world_pose(values)))


def _flying(body: Body, rig: ControlRig) -> Floats:
    """The back is level, the necks reach forward and the legs trail."""

    def pitch(chain: Chain) -> float:
        return math.atan2(*(chain.joints[-1] - chain.joints[0])[1:])

    values, levelling = rig.bind_values(), pitch(body.chains[0])
    values[rig.index["body_turn"], 0] = levelling
    for head in rig.heads:
        lowering = pitch(body.chains[body.index[head.neck]]) - levelling
        values[[rig.index[control_name(head.neck, "turn")], head.turn], 0] = lowering, -lowering - levelling
    for leg in body.having(ChainType.LEG):
        values[rig.limbs[leg.name].fk[0], 0] = _TRAILING - levelling
    return values
