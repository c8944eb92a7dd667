"""Control rigs to test with."""

import numpy as np

from beastwright.rig.animation.poses import from_settings
from beastwright.rig.rigged_body import build_rigged_body


def rig_of(creature):
    return build_rigged_body(creature.genome).control_rig


def valued(rig, **settings):
    return from_settings(rig, {name: np.atleast_1d(value).tolist() for name, value in settings.items()})


def spans(rig, bones):
    return np.linalg.norm(np.diff(rig.skeleton.positions[bones.start : bones.stop + 1], axis=0), axis=1)
