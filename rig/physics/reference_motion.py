"""The animation that a simulation starts from and may follow, as hinges' angles at every step."""

from typing import NamedTuple

import numpy as np
from scipy.interpolate import CubicSpline

from beastwright.core.animation import FRAME_RATE
from beastwright.core.vectors import FORWARD, LEFT, UP, Floats, dot, unit
from beastwright.rig.animation.clip_library import LOOP, ClipLibrary
from beastwright.rig.motion.clip_catalogue import IDLE
from beastwright.rig.physics.articulation import Articulation, LinkPose


class ReferenceFrame(NamedTuple):
    link_pose: LinkPose
    rates: LinkPose
    """Rates are per second. That of the rotation is the quaternion's own derivative."""


class ReferenceMotion:
    def __init__(self, clip_library: ClipLibrary, articulation: Articulation, clip: str | None) -> None:
        """With no clip, the creature stands in its rest pose."""
        clip_generator, self._root = clip_library.clip_generator, articulation.rig.index["root"]
        self.clip = clip and clip_library.find(clip)
        self.loop = bool(self.clip and self.clip.endswith(LOOP))
        if self.clip:
            values_at, self.frames = clip_library.sampler(self.clip, root_motion=True)
            self._values = values_at(np.arange(self.frames + 1.0))
        elif not clip_generator.metrics.slithers:
            self.frames, self._values = 1, np.array([clip_generator.metrics.neutral_values] * 2)
            self._values[:, clip_generator.rig.index["body"]] = 0
        else:  # a serpent lies in curves
            self.frames, self._values = 1, clip_generator.clip(IDLE).at(np.zeros(2))
        self.altitude = clip_library.altitude(self.clip) if self.clip else 0.0
        across, _, ahead = self._values[-1, self._root] - self._values[0, self._root]
        self.sideways = bool(self.loop and abs(across) > abs(ahead))
        self.way = LEFT if self.sideways else FORWARD
        self.travel = float(across if self.sideways else ahead) * self.loop
        """The travel is in metres for each cycle."""
        self.link_poses = link_poses = articulation.link_pose(self._values)
        signs = np.cumprod(np.where(dot(link_poses.rotation, link_poses.rotation[np.r_[0, : self.frames]]) < 0, -1, 1))
        fractions = np.linspace(0, 1, self.frames + 1)[:, None]
        on_the_spot = link_poses.position - self.travel * fractions * self.way
        rows = np.hstack(
            [on_the_spot, link_poses.rotation * signs[:, None], link_poses.angles.reshape(len(fractions), -1)]
        )
        closes = self.loop and self.frames > 1 and np.allclose(rows[0], rows[-1], atol=1e-3)
        rows[-1] = rows[0 if closes else -1]
        self._spline = CubicSpline(fractions[:, 0] * self.seconds, rows, bc_type="periodic" if closes else "clamped")
        self.lift = 0.0
        """The lift is added to every height."""

    @property
    def seconds(self) -> float:
        return self.frames / FRAME_RATE

    def values(self, frame: int) -> Floats:
        """Return the rig's values. A loop repeats in both directions, and any other clip holds at its ends."""
        laps, frame = divmod(frame, self.frames) if self.loop else (0, min(max(frame, 0), self.frames))
        values: Floats = self._values[frame].copy()
        values[self._root] += self.lift * UP + laps * self.travel * self.way
        return values

    def at(self, seconds: float) -> ReferenceFrame:
        within = seconds % self.seconds if self.loop else min(max(seconds, 0), self.seconds)
        row, rate = self._spline(within), self._spline(within, 1)
        speed = self.travel / self.seconds
        position = row[:3] + self.lift * UP + speed * seconds * self.way
        link_pose = LinkPose(position, unit(row[3:7]), row[7:].reshape(-1, 3))
        return ReferenceFrame(link_pose, LinkPose(rate[:3] + speed * self.way, rate[3:7], rate[7:].reshape(-1, 3)))
