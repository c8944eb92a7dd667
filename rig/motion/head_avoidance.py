"""Keeps several heads, and their necks, from passing through each other."""

import numpy as np

from beastwright.core.anatomy.body import Body, ChainType
from beastwright.core.vectors import Floats, fractions_along, length, sample, unit
from beastwright.rig.controls.control_rig import ControlRig
from beastwright.rig.motion.body_metrics import BodyMetrics
from beastwright.rig.motion.control_curves import ControlCurves
from beastwright.rig.motion.floor_contact import depths_in_floor, lift_heads
from beastwright.rig.quaternions import inverse, rotate
from beastwright.rig.skeleton import WorldPose

_ALONG = {
    ChainType.HEAD: np.linspace(0.1, 1, 5),
    ChainType.JAW: np.array([0.6, 1.0]),
    ChainType.NECK: np.linspace(0.45, 0.95, 6),  # Lower down, necks share their skin.
}
_ROOM = 1.15  # Spheres are kept this far apart, relative to the sum of their radii.
_PASSES, _CLOSE_ENOUGH = 8, 0.1  # The second is relative to a sphere's radius.
_FLOOR_PUSH = 2.0  # The floor pushes this much harder than another head does.
_GAZE_PUSH = 2.0  # What a head looks at moves this much further than the head, which turns its muzzle away.


class HeadAvoidance:
    def __init__(self, body: Body, rig: ControlRig) -> None:
        self._rig, rows = rig, []
        for number, head in enumerate(rig.heads):
            skull, neck = (body.chains[body.index[name]] for name in (head.chain, head.neck))
            for chain in (skull, neck, *body.on(skull, ChainType.JAW)):
                along, points = _ALONG[chain.role], chain.profile.points
                balls = sample(along, fractions_along(points), np.column_stack([points, chain.profile.radii.mean(1)]))
                bones = np.searchsorted(fractions_along(chain.joints), along) - 1
                joints = rig.skeleton.chains[chain.name].start + np.minimum(bones, len(chain.bones) - 1)
                rows.append(np.column_stack([balls, joints, np.full(len(along), number)]))
        table = np.vstack(rows)
        self._joints, self._owners = table[:, 4:].T.astype(int)
        self._offsets, self._radii = table[:, :3] - rig.skeleton.positions[self._joints], table[:, 3]
        at_rest = length(table[:, None, :3] - table[:, :3])
        self._least = np.minimum(_ROOM * np.add.outer(self._radii, self._radii), 0.97 * at_rest)
        self._least[self._owners[:, None] == self._owners] = 0

    def apply(self, curves: ControlCurves) -> None:
        """Push the heads apart a little at a time. None is pushed down, and the floor pushes back."""
        skeleton = self._rig.skeleton
        for _ in range(_PASSES):
            world_pose = curves.solve()
            pushes = self._pushes(curves.metrics, world_pose)
            if length(pushes).max() < _CLOSE_ENOUGH * self._radii.mean():
                return
            for number, head in enumerate(self._rig.heads):
                carried = world_pose.rotations[:, skeleton.parents[skeleton.chains[head.neck].start]]
                push = 0.6 * _smoothed(rotate(inverse(carried), pushes[:, number]), curves.loop)
                curves[head.move][:] += push
                curves[head.look][:] += _GAZE_PUSH * push
        lift_heads(curves)

    def _pushes(self, metrics: BodyMetrics, world_pose: WorldPose) -> Floats:
        """Return the movements (samples, heads, 3) that would undo each head's deepest overlap with every other."""
        centres = world_pose.positions[:, self._joints] + rotate(world_pose.rotations[:, self._joints], self._offsets)
        depths = np.maximum(self._least - length(centres[:, :, None] - centres[:, None]), 0)
        members = [self._owners == number for number in range(len(self._rig.heads))]
        deepest = np.stack([depths[:, own].max(axis=1) for own in members], axis=1)
        deepest = np.stack([deepest[..., own].max(axis=2) for own in members], axis=2)
        # They part along the line between the heads' joints, which cannot flip as a line between two spheres can.
        heads = world_pose.positions[:, [head.joint for head in self._rig.heads]]
        pushes: Floats = (deepest[..., None] * unit(heads[:, :, None] - heads[:, None] + 1e-12)).sum(axis=2)
        sunk, skulls = depths_in_floor(metrics, world_pose), (head.chain for head in self._rig.heads)
        lifts = [sunk[:, metrics.hull.carried_by(skull)].max(axis=1, initial=0) for skull in skulls]
        pushes[..., 1] = np.maximum(pushes[..., 1], 0) + _FLOOR_PUSH * np.stack(lifts, axis=1)
        return pushes


def _smoothed(signal: Floats, loop: bool) -> Floats:
    padded = np.pad(signal, ((2, 2), (0, 0)), "wrap" if loop else "edge")
    smooth: Floats = np.lib.stride_tricks.sliding_window_view(padded, 5, axis=0) @ np.array([1, 2, 3, 2, 1]) / 9
    return smooth
