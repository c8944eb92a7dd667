"""One creature playing a clip: which, how fast, and over what ground. It knows nothing of Qt."""

from dataclasses import dataclass, replace

import numpy as np

from beastwright.core.animation import FRAME_RATE
from beastwright.core.vectors import Floats
from beastwright.rig.animation.clip_library import ClipLibrary
from beastwright.rig.animation.poses import ClipSampler
from beastwright.rig.motion.clip_catalogue import RUN, WALK
from beastwright.rig.motion.gaits import RUNNING
from beastwright.rig.motion.leg_table import LegTable
from beastwright.rig.motion.procedural_clip import ProceduralClip
from beastwright.rig.motion.travel_path import TravelPath

_REST_SECONDS = 0.6  # at the end of a clip that is no loop, before it starts again
_SLACK = 0.02  # of a leg's length, by which an ankle may rise with its foot still down
FOOT_SAMPLES = 121
_CIRCLE = 1.6  # its radius against the creature's size


@dataclass(frozen=True)
class PlaybackSettings:
    """What the artist has asked for. It carries over from one creature to the next."""

    clip: str | None = None
    froude: float | None = None
    """It replaces a walk's or a run's own speed."""
    gait: str | None = None
    rough: bool = False
    circling: bool = False

    @property
    def travels(self) -> bool:
        return self.clip in (WALK, RUN)

    def at_speed(self, froude: float) -> "PlaybackSettings":
        return replace(self, clip=WALK if froude < RUNNING else RUN, froude=froude)


class Playback:
    """Making one generates its clip, which is too slow for the UI thread."""

    def __init__(self, clip_library: ClipLibrary, settings: PlaybackSettings, clip: str) -> None:
        clip_generator, keyed = clip_library.clip_generator, clip_library.keyed.get(clip)
        self.clip, self.keyed, self.legs = clip, keyed, clip_generator.metrics.legs
        self.rig, self.distance, self.fraction = clip_generator.rig, 0.0, 0.0
        self.motion: ProceduralClip | None = None
        self._sampler, self._path = None, TravelPath()
        gait = settings.gait if settings.gait in clip_generator.gaits else None
        if settings.travels and (settings.froude or gait):
            self.motion = clip_generator.travel(
                clip_generator.metrics.speed(settings.froude or clip_generator.usual_froude(clip)), gait
            )
        elif keyed:
            self._sampler = ClipSampler(clip_generator.rig, keyed)
            self.seconds, self.loop = keyed.frames / FRAME_RATE, keyed.loop
        else:
            self.motion = clip_generator.clip(clip)
        if self.motion:
            self.seconds, self.loop = self.motion.seconds, self.motion.curves.loop
            curvature = settings.circling / (_CIRCLE * clip_generator.metrics.size)
            self._path = TravelPath(curvature, clip_generator.rough_ground() if settings.rough else None)
        self.speed = self.motion.speed if self.motion else self._sampler.speed if self._sampler else 0.0
        self.ground = self._path.ground
        self.foot_heights = self._foot_heights(self.legs) if self.legs else np.zeros((FOOT_SAMPLES, 0))
        """The shape is (samples, legs)."""

    def advance(self, seconds: float) -> None:
        self.distance += seconds * self.speed
        self.fraction = (self.fraction + seconds / self.seconds) % (
            1 if self.loop else 1 + _REST_SECONDS / self.seconds
        )

    def values(self) -> Floats:
        seconds = np.array([min(self.fraction, 1) * self.seconds])
        start = self.distance - float(seconds[0]) * self.speed
        now: Floats = self._at(seconds, replace(self._path, start=start))[0]
        return now

    def whole(self, samples: int) -> Floats:
        """Samples the clip from start to end, on a level floor."""
        return self._at(np.linspace(0, self.seconds, samples), TravelPath())

    def _foot_heights(self, legs: LegTable) -> Floats:
        """A leg in FK, as physics leaves it, has no goal to go by and so is measured."""
        values = self.whole(FOOT_SAMPLES)
        heights, free = values[:, legs.goals, 1], values[:, [self.rig.limbs[name].blend for name in legs.names], 0] > 0
        heights = heights + values[:, self.rig.index["root"], 1:2]
        if free.any():
            ankles = self.rig.world_pose(values).positions[:, legs.feet, 1]
            heights = np.where(free, ankles - legs.ankles[:, 1] - _SLACK * legs.lengths, heights)
        return np.maximum(heights, 0)

    def _at(self, seconds: Floats, path: TravelPath) -> Floats:
        if self._sampler:
            values = self._sampler.travelling(seconds * FRAME_RATE)
            values[:, self.rig.index["root"]] += path.start * self._sampler.way
            return values
        assert self.motion
        return self.motion.at(seconds, path)
