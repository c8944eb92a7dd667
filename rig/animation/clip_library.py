"""Names a creature's generated and keyed clips, and samples their poses at every frame."""

from collections.abc import Callable, Collection, Iterator, Sequence
from functools import cached_property, partial
from typing import NamedTuple

import numpy as np

from beastwright.core.anatomy.body import Body
from beastwright.core.animation import FRAME_RATE, Animation, Clip
from beastwright.core.creature import Creature
from beastwright.core.errors import BeastwrightError, quoted
from beastwright.core.genetics.genome import Genome
from beastwright.core.name_rules import variants
from beastwright.core.vectors import Floats
from beastwright.rig.animation.poses import ClipSampler, from_pose, from_settings
from beastwright.rig.controls.control_rig import ControlRig
from beastwright.rig.exporters.options import ExportOptions
from beastwright.rig.motion.clip_generator import ClipGenerator, clip_title
from beastwright.rig.rigged_body import RiggedBody, build_rigged_body
from beastwright.rig.skeleton import WorldPose

CURRENT = "pose"
LOOP = "_loop"
_KEYED = "_keyed"
_FRAMES_AT_ONCE = 64  # so that memory does not grow with a clip's length


class Obstacles(NamedTuple):
    boxes: Floats
    """Each row (n, 6) is a centre and a size."""
    shifts: Floats
    """The boxes' displacement at each frame (frames, 3). They pass by a creature that travels on the spot."""


class SampledClip(NamedTuple):
    name: str
    world_pose: WorldPose
    """Its first axis is the frame, starting at time 0."""
    obstacles: Obstacles | None = None


class ClipLibrary:
    """A creature's generated clips and its own, by the names that they are exported under."""

    def __init__(self, clip_generator: ClipGenerator, animation: Animation) -> None:
        self.clip_generator, self.keyed = clip_generator, keyed_clips(animation, clip_generator.clips)
        self.names = [*clip_generator.clips, *self.keyed]

    def titles(self) -> dict[str, str]:
        """Return the title that lists show for each name. A keyed clip's title never matches a generated one's."""
        titles = {name: clip_title(name) for name in self.clip_generator.clips}
        generated = set(titles.values())
        for name in self.keyed:
            title = name.removesuffix(LOOP)
            titles[name] = f"{title} (yours)" if clip_title(title) in generated else title
        return titles

    def find(self, name: str) -> str:
        """A looping clip is found with or without its `_loop` ending."""
        for each in (name, name + LOOP):
            if each in self.names:
                return each
        raise BeastwrightError(f"there is no clip {quoted(name)}. Use one of {', '.join(self.names)}.")

    def sampler(self, name: str, root_motion: bool = False) -> tuple[Callable[[Floats], Floats], int]:
        if clip := self.keyed.get(name):
            track = ClipSampler(self.clip_generator.rig, clip)
            return track.travelling if root_motion else track.at, clip.frames
        motion = self.clip_generator.clip(name)
        return partial(_in_frames, motion.at if root_motion else motion.in_place), motion.frames

    def take(self, name: str, root_motion: bool = False) -> SampledClip:
        values_at, last = self.sampler(name, root_motion)
        batches = np.array_split(np.arange(last + 1.0), last // _FRAMES_AT_ONCE + 1)
        parts = [self.clip_generator.rig.world_pose(values_at(frames)) for frames in batches]
        return SampledClip(
            name, WorldPose(*map(np.concatenate, zip(*parts, strict=True))), self._obstacles(name, root_motion)
        )

    def altitude(self, name: str) -> float:
        """Return the metres that root motion adds to its height."""
        if clip := self.keyed.get(name):
            return ClipSampler(self.clip_generator.rig, clip).altitude
        return self.clip_generator.clip(name).altitude

    def _obstacles(self, name: str, root_motion: bool) -> Obstacles | None:
        clip = self.keyed.get(name)
        if clip is None or not clip.obstacles:
            return None
        track = ClipSampler(self.clip_generator.rig, clip)
        carried = track.root_motion(np.arange(clip.frames + 1.0))
        return Obstacles(track.boxes, np.zeros_like(carried) if root_motion else -carried)


class ExportClips:
    """The clips that one export holds. An unknown name in the options raises at once."""

    def __init__(self, creature: Creature, options: ExportOptions, body: Body) -> None:
        self._rigged, self._creature, self._options = RiggedBody(body), creature, options
        asked: Sequence[str] = self._clip_library.names if options.clips is None else options.clips
        try:
            self._names = dict.fromkeys(
                self._clip_library.find(name) for name in asked if name != CURRENT or not options.controls
            )
            self._values = from_settings(self._rig, options.controls) if options.controls else np.zeros((0, 3))
        except BeastwrightError as error:
            raise BeastwrightError(f"Cannot export {creature.name}: {error}") from error

    @property
    def _rig(self) -> ControlRig:
        return self._rigged.control_rig

    @cached_property
    def _clip_library(self) -> ClipLibrary:
        return ClipLibrary(self._rigged.clip_generator, self._creature.animation)

    @property
    def names(self) -> tuple[str, ...]:
        return (CURRENT, *self._names) if self._options.controls else tuple(self._names)

    @property
    def animation(self) -> Animation:
        """Return the poses and clips that were asked for, under their stored names."""
        whole = self._creature.animation
        if not (whole and self._names):
            return Animation()
        clips, poses = exported_names(whole, self._clip_library.clip_generator.clips)
        return Animation(
            whole.pose if CURRENT in self._names else None,
            {name: pose for name, pose in whole.poses.items() if poses[name] in self._names},
            {name: clip for name, clip in whole.clips.items() if clips[name] in self._names},
        )

    def warnings(self) -> Iterator[str]:
        """Yield a warning for each control that has been set beyond its limits."""
        for name, numbers in self._options.controls.items():
            control = self._rig.index[name]
            if not np.allclose(held := self._values[control, : len(numbers)], numbers):
                limit = ",".join(f"{number:.3g}" for number in held) + f" {self._rig.controls[control].kind.unit}"
                yield f"{self._creature.name}: {name} stops at its limit, {limit.strip()}."

    def current(self) -> WorldPose | None:
        """Return the pose given by the options' controls, or else the pose that the creature was left in."""
        pose = self._creature.animation.pose
        if self._options.controls:
            return self._rig.world_pose(self._values)
        return None if pose is None else self._rig.world_pose(from_pose(self._rig, pose))

    def takes(self) -> Iterator[SampledClip]:
        if self._options.controls:
            yield SampledClip(CURRENT, self._rig.world_pose(np.array([self._values, self._values])))
        for name in self._names:
            yield self._clip_library.take(name, self._options.root_motion)


def clip_names(creature: Creature) -> list[str]:
    return ClipLibrary(build_rigged_body(creature.genome).clip_generator, creature.animation).names


def generated_names(genome: Genome) -> list[str]:
    return clip_names(Creature("Any", genome))


def keyed_clips(animation: Animation, generated: Collection[str]) -> dict[str, Clip]:
    """Return clips by exported name. A pose becomes a still clip, and the creature's current pose is `CURRENT`."""
    clips, poses = exported_names(animation, generated)
    current = {} if animation.pose is None else {CURRENT: Clip({0: animation.pose}, 1)}
    return {
        **current,
        **{clips[name]: clip for name, clip in animation.clips.items()},
        **{poses[name]: Clip({0: pose}, 1) for name, pose in animation.poses.items()},
    }


def exported_names(animation: Animation, generated: Collection[str]) -> tuple[dict[str, str], dict[str, str]]:
    """Return the name that each clip is exported under, and that of each pose, by its stored name.

    No two are the same, and none is that of a generated clip: a keyed loop called `walk` becomes `walk_keyed_loop`.
    """
    clips, poses = dict.fromkeys(animation.clips, ""), dict.fromkeys(animation.poses, "")
    wanted = [(clips, name, *_stem_and_ending(name, clip.loop)) for name, clip in animation.clips.items()]
    wanted += [(poses, name, *_stem_and_ending(name, False)) for name in animation.poses]
    taken = {CURRENT, *generated}
    # Those that have to be renamed come last, so that they take no name that another asks for.
    for names, name, stem, ending in sorted(wanted, key=lambda each: each[2] + each[3] in generated):
        own = stem + _KEYED if stem + ending in generated else stem
        names[name] = next(each + ending for each in variants(own) if each + ending not in taken)
        taken.add(names[name])
    return clips, poses


def _stem_and_ending(name: str, loop: bool) -> tuple[str, str]:
    """Only a loop's name may end in `LOOP`, because Godot loops any clip whose name does."""
    if loop:
        return name.removesuffix(LOOP), LOOP
    if name.endswith(LOOP):
        return name + "_once", ""
    return name, ""


def _in_frames(values_at: Callable[[Floats], Floats], frames: Floats) -> Floats:
    return values_at(frames / FRAME_RATE)
