"""Names a creature's generated and keyed clips, and samples their poses at every frame."""

from collections.abc import Callable, Collection
from functools import partial
from typing import NamedTuple

import numpy as np

from beastwright.core.animation import FRAME_RATE, Animation, Clip
from beastwright.core.creature import Creature
from beastwright.core.errors import BeastwrightError, quoted
from beastwright.core.genetics.genome import Genome
from beastwright.core.name_rules import variants
from beastwright.core.vectors import Floats
from beastwright.rig.animation.poses import ClipSampler
from beastwright.rig.motion.clip_catalogue import clip_title
from beastwright.rig.motion.clip_events import ClipEvent, events_of
from beastwright.rig.motion.clip_generator import ClipGenerator
from beastwright.rig.rigged_body import build_rigged_body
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
    events: tuple[ClipEvent, ...] = ()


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

    def sample(self, name: str, root_motion: bool = False) -> SampledClip:
        values_at, last = self.sampler(name, root_motion)
        batches = np.array_split(np.arange(last + 1.0), last // _FRAMES_AT_ONCE + 1)
        parts = [self.clip_generator.rig.world_pose(values_at(frames)) for frames in batches]
        world_pose = WorldPose(*map(np.concatenate, zip(*parts, strict=True)))
        events = () if name in self.keyed else events_of(self.clip_generator.clip(name))
        return SampledClip(name, world_pose, self._obstacles(name, root_motion), events)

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
