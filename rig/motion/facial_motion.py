"""Blinks, glances, breaths and the expression that goes with each clip."""

from beastwright.rig.motion.control_curves import ControlCurves


def animate_face(curves: ControlCurves, clip: str) -> None:
    pass
