"""Measures generated clips on a creature's skin, without exporting them."""

import numpy as np
from scipy.sparse import csr_array

from beastwright.core.animation import Animation
from beastwright.rig.animation.clip_library import ClipLibrary
from beastwright.rig.motion.clip_catalogue import joins_of
from beastwright.rig.rigged_body import RiggedBody
from beastwright.rig.skinned_mesh import build_skinned_mesh
from tests.support.soundness import crossings_in
from tests.support.strides import LARGEST_WALKING_STEP, LIMITS, measure_frames

TRAVELLING = (
    "walk_loop", "trot_loop", "run_loop", "sneak_loop", "walk_back_loop", "strafe_left_loop", "strafe_right_loop",
    "turn_left", "turn_right", "run_start", "run_stop",
)  # fmt: skip
LARGEST_JOIN = 2  # degrees


class ClipChecks:
    def __init__(self, creature, level=1, skin=None):
        self.skin = skin or build_skinned_mesh(creature.genome, level=level)
        self.generator = RiggedBody(self.skin.body).clip_generator
        self.library, self._poses = ClipLibrary(self.generator, Animation()), {}
        weights, points = self.skin.weights, np.insert(self.skin.mesh.positions, 3, 1, axis=1)
        values, columns = weights.values[..., None] * points[:, None], 4 * weights.joints[..., None] + np.arange(4)
        entries = values.ravel().astype(np.float32), columns.ravel(), np.arange(0, values.size + 1, values[0].size)
        self._matrix = csr_array(entries, shape=(len(points), 4 * len(self.skin.skeleton.names)))

    def pose(self, clip):
        if clip not in self._poses:
            self._poses[clip] = self.library.sample(clip, root_motion=True).world_pose
        return self._poses[clip]

    def frames(self, clip):
        """The skin's vertices (frames, v, 3), with root motion."""
        moves = self.skin.skeleton.skin_matrices(self.pose(clip)).astype(np.float32)
        flat = self._matrix @ moves.transpose(1, 3, 0, 2).reshape(self._matrix.shape[1], -1)
        return flat.reshape(len(flat), -1, 3).swapaxes(0, 1)

    def measure(self, clip):
        """`join` and `step` are the most degrees that a joint turns between clips, and between frames."""
        own, (leaves, enters) = self._rotations(clip), joins_of(clip)
        ends = [(own[end], loop) for end, loop in ((0, leaves), (-1, enters)) if loop]
        return measure_frames(self.skin.mesh.positions, self.skin.mesh.faces, self.frames(clip)) | {
            "join": max((_degrees(pose, self._rotations(loop)[0]) for pose, loop in ends), default=0),
            "step": _degrees(own[1:], own[:-1]),
        }

    def faults(self, clip, measures=None):
        """The measures that are over their limits. Those of gaits apply to a legged creature's travelling clips."""
        limits, measures = {"sink": LIMITS["sink"], "join": LARGEST_JOIN}, measures or self.measure(clip)
        if clip in TRAVELLING and self.generator.metrics.legs:
            limits |= {name: most for name, most in LIMITS.items() if name != "loop gap" or clip.endswith("_loop")}
        if clip == "walk_loop" and self.generator.metrics.legs:
            limits["step"] = LARGEST_WALKING_STEP
        return {name: round(float(measures[name]), 4) for name, most in limits.items() if measures[name] > most}

    def crossings(self, clip, samples=6):
        """Limbs and wings that pass through other flesh, at some moments of the clip."""
        body, skeleton = self.skin.body, self.skin.skeleton
        moves = skeleton.skin_matrices(self.pose(clip))
        moments = ((np.arange(samples) + 0.5) / samples * len(moves)).astype(int)
        return sorted({pair for moment in moments for pair in crossings_in(body, skeleton, moves[moment])})

    def _rotations(self, clip):
        return self.skin.skeleton.local(self.pose(clip))[0][:, 1:]


def _degrees(first, second):
    return float(np.degrees(2 * np.arccos(min(np.abs((first * second).sum(axis=-1)).min(), 1))))
