"""Control rigs to test with."""

import numpy as np

from beastwright.core.anatomy.build import build_body
from beastwright.rig.animation.poses import from_settings
from beastwright.rig.controls.control_rig import ControlRig
from beastwright.rig.skeleton import build_skeleton


def rig_of(creature):
    body = build_body(creature.genome)
    return ControlRig(body, build_skeleton(body))


def valued(rig, **settings):
    return from_settings(rig, {name: np.atleast_1d(value).tolist() for name, value in settings.items()})


def spans(rig, bones):
    return np.linalg.norm(np.diff(rig.skeleton.positions[bones.start : bones.stop + 1], axis=0), axis=1)
