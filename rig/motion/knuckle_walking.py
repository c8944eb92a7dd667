"""The arms of a stooped biped that walks on its knuckles."""

import numpy as np

from beastwright.core.vectors import LEFT, UP, Floats, Ints, Places, length, points_of, smoothstep
from beastwright.rig.controls.control import control_name
from beastwright.rig.motion.body_metrics import BodyMetrics
from beastwright.rig.motion.control_curves import ControlCurves
from beastwright.rig.motion.footsteps import Steps
from beastwright.rig.quaternions import from_rotvec, inverse, multiply, rotate, swing, to_euler
from beastwright.rig.skeleton import WorldPose

_FIST, _LIFT, _REACH = 0.8, 0.13, 0.97  # of a full curl, and of the arm's length
_TRAIL = 0.6  # radians that a lifted hand hangs back
_NARROWING = 0.8  # of the distance between the wrists at rest
_STOOPS = np.linspace(0, 0.8, 33)  # radians
_FIST_HEIGHT = 1.25  # relative to the length of the palm


def hand_places(metrics: BodyMetrics) -> Places:
    """Return where each wrist is in mid-stance: a little ahead of its shoulder, and outside the knee."""
    assert metrics.legs
    shoulders, wrists = (metrics.rig.skeleton.positions[joints] for joints in _joints(metrics))
    out = np.maximum(_NARROWING * np.abs(wrists[:, 0]), 1.6 * np.abs(metrics.legs.ankles[:, 0]).max())
    places: Places = shoulders[:, 2] + 0.24 * _lengths(metrics) + 1j * np.copysign(out, wrists[:, 0])
    return places


def stoop(curves: ControlCurves, steps: Steps, world_pose: WorldPose) -> None:
    """Make fists, and lean forward from the hips until each planted hand reaches the floor."""
    metrics, (shoulders, wrists) = curves.metrics, _joints(curves.metrics)
    for name in metrics.knuckles:
        curves.add(control_name(name, "curl"), _FIST)
    pivots = metrics.rig.pivot + curves["body"][:, None]
    places = pivots + rotate(
        from_rotvec(_STOOPS[:, None, None, None] * LEFT), world_pose.positions[:, shoulders] - pivots
    )
    goals = points_of(steps.last, _FIST_HEIGHT * length(metrics.rig.skeleton.offsets[wrists + 1]))
    reaches = (length(places - goals) / _lengths(metrics) * (steps.swung == 0)).max(axis=(1, 2))
    curves.add("body_turn", float(_STOOPS[np.maximum(reaches, _REACH).argmin()]))


def plant_hands(curves: ControlCurves, steps: Steps, weights: Floats | float = 1.0) -> None:
    """Stand each fist upright on its print. With `weights` (samples,) under 1, the hands are held off the floor."""
    metrics, rig, (_, wrists) = curves.metrics, curves.rig, _joints(curves.metrics)
    weights, world_pose, swung = np.reshape(weights, (-1, 1)), curves.solve(), steps.swung
    raised = np.maximum(steps.vigour * np.sin(np.pi * swung**0.85), np.sqrt(1 - weights))
    hanging = from_rotvec(swing(rig.skeleton.offsets[wrists + 1], -UP))
    turns = multiply(from_rotvec(_TRAIL * raised[..., None] ** 2 * (1, 0, 0)), hanging)
    centres, depths = metrics.spheres.posed(world_pose), []
    for hand, (name, wrist) in enumerate(zip(metrics.knuckles, wrists.tolist(), strict=True)):
        fingers = metrics.spheres.of(other for other, member in rig.members.items() if member.parent == name)
        fist = fingers if len(fingers) else np.flatnonzero(metrics.spheres.joints == wrist)
        change = multiply(turns[:, hand], inverse(world_pose.rotations[:, wrist]))
        heights = rotate(change[:, None], centres[:, fist] - world_pose.positions[:, wrist, None])[..., 1]
        depths.append((metrics.spheres.radii[fist] - heights).max(axis=1))
    along = smoothstep(0, 1, swung)
    along += (1 - np.minimum(1.6 * steps.duty, 1)) * (swung - along) * np.sin(np.pi * swung)
    goals = points_of(
        steps.last + (steps.coming - steps.last) * along, np.transpose(depths) + _LIFT * _lengths(metrics) * raised
    )
    free = world_pose.positions[:, wrists]
    move_wrists(metrics, curves.values, world_pose, free + weights[..., None] * (goals - free))
    forearms = curves.solve().rotations[:, wrists - 1]
    for hand, name in enumerate(metrics.knuckles):
        number = rig.index[control_name(name, "turn")]
        order = list(rig.controls[number].order)
        angles = to_euler(multiply(inverse(forearms[:, hand]), turns[:, hand]), rig.controls[number].axes[order])
        curves.values[:, number, order] += weights * (angles - curves.values[:, number, order])


def wrists_of(metrics: BodyMetrics, world_pose: WorldPose) -> Floats:
    """Return the places (n, hands, 3) of the wrists that it walks on."""
    return world_pose.positions[:, _joints(metrics)[1]]


def move_wrists(metrics: BodyMetrics, values: Floats, world_pose: WorldPose, goals: Floats) -> None:
    """Set the arms' controls in `values`, which solve to `world_pose`, so that the wrists go to `goals`."""
    skeleton, (shoulders, wrists) = metrics.rig.skeleton, _joints(metrics)
    spans = rotate(
        inverse(world_pose.rotations[:, skeleton.parents[shoulders]]), goals - world_pose.positions[:, shoulders]
    )
    controls = [metrics.rig.limbs[name].goal for name in metrics.knuckles]
    values[:, controls] = spans - (skeleton.positions[wrists] - skeleton.positions[shoulders])


def _joints(metrics: BodyMetrics) -> tuple[Ints, Ints]:
    """Return the shoulders and the wrists."""
    bones = [metrics.rig.limbs[name].bones for name in metrics.knuckles]
    return np.array([each.start for each in bones]), np.array([each.stop for each in bones])


def _lengths(metrics: BodyMetrics) -> Floats:
    offsets = metrics.rig.skeleton.offsets
    return np.array(
        [length(offsets[start + 1 : stop + 1]).sum() for start, stop in zip(*_joints(metrics), strict=True)]
    )
