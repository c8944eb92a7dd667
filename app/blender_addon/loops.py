"""Has a looping clip go on playing before its start and after its end."""

from typing import Any

from .actions import curves_of

_SAME = 1e-4


def repeat(action: Any) -> None:
    """Root motion carries on from where each cycle ends. If the root also turns, each cycle starts afresh."""
    curves = [curve for curve in curves_of(action) if len(curve.keyframe_points) > 1]
    travels = {curve.data_path for curve in curves if curve.data_path.endswith("location") and _ends_differ(curve)}
    turning = {curve.data_path.replace("rotation_quaternion", "location") for curve in curves if _turns(curve)}
    for curve in curves:
        cycles = curve.modifiers.new("CYCLES")
        if curve.data_path in travels - turning:
            cycles.mode_before = cycles.mode_after = "REPEAT_OFFSET"


def repeats(action: Any) -> bool:
    return any(modifier.type == "CYCLES" for curve in curves_of(action) for modifier in curve.modifiers)


def _ends_differ(curve: Any) -> bool:
    return bool(abs(curve.keyframe_points[-1].co.y - curve.keyframe_points[0].co.y) > _SAME)


def _turns(curve: Any) -> bool:
    return curve.data_path.endswith("rotation_quaternion") and _ends_differ(curve)
