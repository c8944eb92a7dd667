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

Stance = Literal["standing", "sitting", "lying", "rearing", "folded", "flying"]
"""Wings are spread in every stance but `folded`, which is standing with them closed."""

_SITTING_PITCH, _REARING_PITCH, _TRAILING = 0.75, 0.85, 1.3  # radians
_REACH = 0.55  # A foot that is folded under the body is this fraction of the hip's height further forward.
_RESTING = 1.2  # The spine of a body that rests on the floor is this many of its radii above it.


def stance_of(body: Body, rig: ControlRig, stance: Stance) -> tuple[Kinematics, Floats]:
    """Return the joints' freedom, with the mouths shut, and their angles in the stance."""
    values = rig.rest_values.copy()
    for number in rig.of_chains(wing.name for wing in body.having(ChainType.WING)):
        values[number, 0] = stance == "folded" and rig.controls[number].kind is ControlType.AMOUNT
    kinematics = Kinematics(rig, local_turns(rig, rig.world_pose(values)))
    if stance in ("standing", "folded"):
        return kinematics, np.zeros(len(kinematics.slots))
    values = {"sitting": _sitting, "lying": _lying, "rearing": _rearing, "flying": _flying}[stance](body, rig)
    return kinematics, kinematics.angles_of(values)


def standing_legs(body: Body, stance: Stance) -> list[str]:
    """Name the legs whose feet are on the floor."""
    legs = {"flying": [], "rearing": _hind_legs(body)}.get(stance, body.having(ChainType.LEG))
    return [leg.name for leg in legs]


def _hind_legs(body: Body) -> list[Chain]:
    return [leg for leg in body.having(ChainType.LEG) if leg.joints[0, 2] < body.chains[0].joints[:, 2].mean()]


def _sitting(body: Body, rig: ControlRig) -> Floats:
    spine = body.chains[0]
    pitch = min(_SITTING_PITCH, math.asin(min(spine.joints[0, 1] / spine.profile_length, 1)))
    pelvis = rig.pivot + rotate(from_rotvec(-pitch * LEFT), spine.joints[0] - rig.pivot)
    return _lowered(body, rig, _raised_in_front(rig, pitch), float(pelvis[1]), _hind_legs(body))


def _lying(body: Body, rig: ControlRig) -> Floats:
    height = float(body.chains[0].joints[:, 1].mean())
    return _lowered(body, rig, rig.bind_values(), height, body.having(ChainType.LEG))


def _rearing(body: Body, rig: ControlRig) -> Floats:
    values = _raised_in_front(rig, _REARING_PITCH)
    values[[rig.limbs[leg.name].fk[0] for leg in _hind_legs(body)], 0] = 0.7 * _REARING_PITCH
    return values


def _raised_in_front(rig: ControlRig, pitch: float) -> Floats:
    """The heads stay nearly level."""
    values = rig.bind_values()
    values[rig.index["body_turn"], 0] = -pitch
    for head in rig.heads:
        values[[head.turn, rig.index[control_name(head.neck, "turn")]], 0] = 0.6 * pitch, 0.3 * pitch
    return values


def _lowered(body: Body, rig: ControlRig, values: Floats, height: float, folded: list[Chain]) -> Floats:
    """Bring a part of the spine that is at this height down to the floor, and return the pose in FK."""
    values[rig.index["body"], 1] = min(_RESTING * body.chains[0].profile.radii[:, 1].mean() - height, 0)
    for leg in folded:
        values[rig.limbs[leg.name].goal] = FORWARD * _REACH * leg.joints[0, 1]
    return values_of(rig, rig.world_pose(values))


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
