"""Points on a skin as a function of its pose and its proportions, with exact derivatives."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple, Self

import numpy as np

from beastwright.core.vectors import Floats, Ints, cross, unit
from beastwright.rig.fitting.kinematics import Frames, Kinematics


class State(NamedTuple):
    """These are the unknowns of a fit."""

    angles: Floats
    amounts: Floats
    """Each way of changing the proportions is used `expm1(amount)` times, so an amount is the logarithm of a ratio."""
    scale: float
    origin: Floats
    """This is the position of the pelvis."""


class Posed(NamedTuple):
    points: Floats
    """The points of the skin are followed by the joints."""
    normals: Floats
    joints: Floats
    frames: Frames
    blended: Floats
    """These are the points' rotations (n, 3, 3)."""


@dataclass(frozen=True, eq=False)
class PointModel:
    """Its arrays are in the bind pose. The joints follow the points of the skin, so that they can be pulled too."""

    kinematics: Kinematics
    points: Floats
    normals: Floats
    weights: Floats  # (n, j)
    joints: Floats
    point_changes: Floats
    joint_changes: Floats
    """The proportions can change in k ways, which move the points (n, 3, k) and the joints (j, 3, k)."""

    def taking(self, points: Ints | slice) -> Self:
        return replace(
            self,
            points=self.points[points],
            normals=self.normals[points],
            weights=self.weights[points],
            point_changes=self.point_changes[points],
        )

    def posed(self, state: State) -> Posed:
        uses = np.expm1(state.amounts).astype(np.float32)
        points = self.points + (self.point_changes.reshape(self.points.size, len(uses)) @ uses).reshape(-1, 3)
        bind = (self.joints + self.joint_changes @ uses)[..., None]
        frames = self.kinematics.frames(state.angles)
        joints = self.kinematics.joints(frames, bind)
        matrices = np.concatenate([frames.rotations, joints - frames.rotations @ bind], axis=2)
        blended = (self.weights @ matrices.reshape(-1, 12)).reshape(-1, 3, 4)
        points = np.einsum("nij,nj->ni", blended[..., :3], points) + blended[..., 3]
        points = state.origin + state.scale * np.vstack([points, joints[..., 0]])
        normals = unit(np.einsum("nij,nj->ni", blended[..., :3], self.normals))
        return Posed(points, normals, points[len(normals) :], frames, blended[..., :3])

    def jacobian(self, state: State, posed: Posed, points: Ints, directions: Floats) -> Floats:
        """Return how points move along directions (m, 3, 3) with the angles, amounts, log scale and origin."""
        kinematics, at, count = self.kinematics, posed.points[points], len(points)
        hinges = posed.frames.hinges.reshape(-1, 3)[kinematics.hinges]
        screws = np.hstack([hinges, cross(posed.joints[kinematics.hinges // 3], hinges)]).astype(np.float32)
        wrenches = np.concatenate([cross(at[:, None], directions), directions], axis=2, dtype=np.float32)
        turning = (wrenches.reshape(-1, 6) @ screws.T).reshape(count, 3, -1) * self._turned_by[points, None]
        if kinematics.shares.shape[0] > kinematics.shares.shape[1]:
            turning = turning.reshape(3 * count, -1) @ kinematics.shares.astype(np.float32)
        else:
            turning = turning.reshape(3 * count, -1)[:, kinematics.shares.argmax(axis=0)]
        ways = wrenches[..., 3:]
        shifts = kinematics.joints(posed.frames, self.joint_changes)
        carried = (shifts - posed.frames.rotations @ self.joint_changes).astype(np.float32)
        skin = points[points < len(self.points)]
        moves = posed.blended[skin].astype(np.float32) @ self.point_changes[skin]
        moves += (self.weights[skin].astype(np.float32) @ carried.reshape(len(carried), -1)).reshape(moves.shape)
        moves = np.concatenate([moves, shifts[points[len(skin) :] - len(self.points)]], dtype=np.float32)
        shaping = (ways @ moves).reshape(3 * count, -1) * (state.scale * np.exp(state.amounts)).astype(np.float32)
        growing = (directions @ (at - state.origin)[..., None]).reshape(-1, 1)
        return np.concatenate([turning, shaping, growing, ways.reshape(-1, 3)], axis=1, dtype=np.float32)

    @cached_property
    def _turned_by(self) -> Floats:
        ancestors = self.kinematics.ancestors[:, self.kinematics.hinges // 3]
        return np.concatenate([self.weights @ ancestors, ancestors], dtype=np.float32)
