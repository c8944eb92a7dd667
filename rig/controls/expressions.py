"""The stock expressions, which fit any face."""

from collections.abc import Mapping
from typing import NamedTuple

import numpy as np

from beastwright.core.anatomy.facial_features import TORSO_MORPHS
from beastwright.core.vectors import Floats
from beastwright.rig.controls.control import control_name
from beastwright.rig.controls.control_rig import ControlRig


class Expression(NamedTuple):
    morphs: Mapping[str, float]
    """A face skips those that it lacks."""
    jaw: float = 0.0
    """It is open by this fraction of its range."""
    ears_back: float = 0.0
    ears_down: float = 0.0
    """Both are in radians."""


EXPRESSIONS = {
    "neutral": Expression({}),
    "alert": Expression(
        {"eyes_wide": 0.6, "eyes_bulge": 0.5, "brow_up": 0.35,
         "nostrils_flare": 0.6, "mandibles_open": 0.3, "frill_flare": 0.4},
        ears_back=-0.35, ears_down=-0.2,
    ),
    "angry": Expression(
        {"brow_down": 1, "squint": 0.2, "snarl": 1, "frown": 0.4, "nostrils_flare": 1, "beak_lift": 0.7,
         "eyes_sink": 0.25, "mandibles_open": 1, "frill_flare": 1},
        jaw=0.13, ears_back=0.8, ears_down=0.25,
    ),
    "afraid": Expression(
        {"eyes_wide": 1, "eyes_bulge": 1, "brow_up": 1, "frown": 0.9, "nostrils_flare": 0.5, "beak_lift": 0.25,
         "mandibles_close": 0.7, "frill_fold": 0.8},
        jaw=0.12, ears_back=1.0, ears_down=0.6,
    ),
    "happy": Expression(
        {"smile": 1, "squint": 0.45, "brow_up": 0.5, "cheeks_puff": 0.3, "tongue_out": 0.6, "mandibles_open": 0.5},
        jaw=0.19, ears_back=-0.1, ears_down=0.15,
    ),
    "hurt": Expression(
        {"squint": 1, "eyes_sink": 0.6, "brow_up": 0.8, "frown": 1, "snarl": 0.55, "beak_lift": 0.3,
         "mandibles_close": 1, "frill_fold": 0.5},
        jaw=0.02, ears_back=0.55, ears_down=0.85,
    ),
    "asleep": Expression(
        {"blink_L": 1, "blink_R": 1, "eyes_sink": 1, "mandibles_close": 0.4, "frill_fold": 1},
        ears_back=0.25, ears_down=0.5
    ),
}  # fmt: skip


def with_expression(rig: ControlRig, values: Floats, name: str, head: str | None = None) -> Floats:
    """Return `values` (controls, 3) with an expression on one head, or on all. The breath and the gaze stay."""
    expression, result = EXPRESSIONS[name], values.copy()
    for face in (face for face in rig.face.faces if head in (None, face.head)):
        for word, control in face.controls.items():
            if word not in TORSO_MORPHS and rig.controls[control].kind.size == 1:
                result[control, 0] = expression.morphs.get(word, 0)
        for jaw in (rig.index[each] for each in face.jaws):
            shut, widest = rig.limits[:, jaw, 0]
            result[jaw, 0] = shut + expression.jaw * (widest - shut)
        left, _, forward = face.axes
        for ear in (rig.index[control_name(each, "turn")] for each in face.ears):
            joint, positions = rig.controls[ear].joint, rig.skeleton.positions
            side = np.sign(((positions[joint + 1] - positions[rig.skeleton.parents[joint]]) @ left).round(6))
            turn = -expression.ears_back * left - side * expression.ears_down * forward
            result[ear] = np.clip(rig.controls[ear].axes @ turn, *rig.limits[:, ear])
    return result
