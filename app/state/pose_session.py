"""The state of the Pose view: one creature that is being posed and keyed.

With a clip open, what is on show is the clip at the playhead and every edit is a key there. Without one, it is the
creature's own pose.
"""

from collections.abc import Collection, Mapping
from dataclasses import replace
from typing import Any, TypeVar

import numpy as np

from beastwright.app.state.document import Document
from beastwright.core.animation import MAX_FRAMES, Animation, Clip, Pose
from beastwright.core.errors import BeastwrightError, quoted
from beastwright.core.genetics.genome import Genome
from beastwright.core.name_rules import clean_name, variants
from beastwright.core.vectors import Floats
from beastwright.rig.animation.bake_motion import keyed
from beastwright.rig.animation.clip_library import LOOP
from beastwright.rig.animation.poses import ClipSampler, from_pose, to_pose, unlimited_values
from beastwright.rig.animation.retargeting import of_removed_parts, transferred
from beastwright.rig.controls.control_rig import ControlRig
from beastwright.rig.motion.procedural_clip import ProceduralClip

T = TypeVar("T")


class PoseSession:
    def __init__(self, document: Document, creature_id: int, rig: ControlRig) -> None:
        self.document, self.creature, self.rig = document, creature_id, rig
        self.animation = document.pool.creature(creature_id).animation
        self.clip_name: str | None = None
        self.frame = 0
        self.trial: Floats | None = None
        """The values during a drag are shown, but not stored."""
        self.every_key = False
        """An edit shifts the same controls by as much in every key, and makes no new one."""
        self._sampler: ClipSampler | None = None
        self.stored = self.values_at(0)

    @property
    def clip(self) -> Clip | None:
        return self.animation.clips.get(self.clip_name or "")

    @property
    def genome(self) -> Genome:
        return self.document.pool.creature(self.creature).genome

    @property
    def values(self) -> Floats:
        return self.stored if self.trial is None else self.trial

    def values_at(self, frame: float) -> Floats:
        if self._sampler:
            return self._sampler.at(frame)
        return self.rig.rest_values if self.animation.pose is None else from_pose(self.rig, self.animation.pose)

    def reload(self) -> None:
        """Reads the pool again, and goes to whatever has changed there, so that an undo is seen."""
        before, self.animation = self.animation, self.document.pool.creature(self.creature).animation
        self.trial = None
        if before == self.animation:
            return
        name, frame = None if before.pose != self.animation.pose else self.clip_name, self.frame
        for other, clip in self.animation.clips.items():
            if clip != (old := before.clips.get(other)):
                edited = [f for f in clip.keys if old and clip.keys[f] != old.keys.get(f)]
                gone = [f for f in old.keys if f not in clip.keys] if old else []
                name, frame = other, frame if frame in edited else min(edited or gone or [frame])
                break
        self.open_clip(name, frame)

    def open_clip(self, name: str | None, frame: int = 0) -> None:
        self.clip_name = name if name in self.animation.clips else None
        self._sampler = ClipSampler(self.rig, self.clip) if self.clip else None
        self.go_to(frame)

    def go_to(self, frame: int) -> None:
        self.frame, self.trial = min(max(frame, 0), (self.clip or Clip({})).frames), None
        self.stored = self.values_at(self.frame)

    def step_to_key(self, way: int) -> None:
        frames = [frame for frame in (self.clip.keys if self.clip else ()) if (frame - self.frame) * way > 0]
        self.go_to(min(frames, key=lambda frame: frame * way, default=self.frame))

    def commit(self, label: str, values: Floats) -> None:
        """Stores the values as one step of undo."""
        self.trial, pose = None, to_pose(self.rig, values)
        if pose == to_pose(self.rig, self.stored):
            return
        if self.clip and self.every_key:
            self._change_clip(label, keys=self._shifted(self.clip, values))
        elif self.clip:
            self._change_clip(label, keys=self._keyed(self.clip, pose))
        else:
            self._store(label, pose={**of_removed_parts(self.animation.pose or {}), **pose})

    def apply(self, label: str, pose: Pose, chains: Collection[str] | None = None) -> None:
        """With `chains`, only their part of the pose is applied."""
        values = from_pose(self.rig, pose)
        if chains is not None:
            given, values, chosen = values, self.stored.copy(), self.rig.of_chains(chains)
            values[chosen] = given[chosen]
        self.commit(label, values)

    def key(self) -> None:
        """Keys the values on show. With no clip open, that starts one."""
        if self.clip:
            self._change_clip("Add Key", keys=self._keyed(self.clip, to_pose(self.rig, self.stored)))
        else:
            self._add_clip("New Clip", "Clip", Clip({self.frame: to_pose(self.rig, self.stored)}))

    def delete_key(self) -> None:
        if self.clip and self.frame in self.clip.keys:
            if len(self.clip.keys) == 1:
                raise BeastwrightError("This is the clip's only key. To be rid of it, delete the clip.")
            self._change_clip("Delete Key", keys=_without(self.clip.keys, self.frame))

    def move_key(self, start: int, end: int, copying: bool = False) -> None:
        """It replaces a key that is already there."""
        if self.clip and start != end:
            keys = self.clip.keys if copying else _without(self.clip.keys, start)
            self._change_clip("Copy Key" if copying else "Move Key", keys={**keys, end: self.clip.keys[start]})

    def set_length(self, frames: int) -> None:
        """The clip cannot end before its last key."""
        if self.clip:
            self._change_clip("Change Length", frames=min(max(frames, *self.clip.keys, 1), MAX_FRAMES))

    def set_loop(self, loop: bool) -> None:
        self._change_clip("Loop" if loop else "Stop Looping", loop=loop)

    def new_clip(self) -> None:
        self.frame = 0
        self._add_clip("New Clip", "Clip", Clip({0: to_pose(self.rig, self.stored)}))

    def bake(self, name: str, motion: ProceduralClip) -> None:
        self.frame = 0
        self._add_clip("Bake Clip", name.removesuffix(LOOP) + "_edited", keyed(motion))

    def duplicate_clip(self) -> None:
        if self.clip and self.clip_name:
            self._add_clip("Duplicate Clip", self.clip_name, self.clip)

    def rename_clip(self, name: str) -> None:
        self._store("Rename Clip", clips=_renamed(self.animation.clips, self.clip_name or "", name, "clip"))

    def delete_clip(self) -> None:
        self._store("Delete Clip", clips=_without(self.animation.clips, self.clip_name or ""))

    def save_pose(self, name: str) -> None:
        """It replaces a pose of the same name."""
        self._store("Save Pose", poses={**self.animation.poses, clean_name(name): to_pose(self.rig, self.stored)})

    def rename_pose(self, old: str, name: str) -> None:
        self._store("Rename Pose", poses=_renamed(self.animation.poses, old, name, "pose"))

    def delete_pose(self, name: str) -> None:
        self._store("Delete Pose", poses=_without(self.animation.poses, name))

    def take_from(self, donor_id: int) -> None:
        """Adds another creature's poses and clips. The donor's current pose takes the donor's name."""
        donor = self.document.pool.creature(donor_id)
        theirs = transferred(donor.animation, donor.genome, self.genome)
        poses = _merged(_merged(self.animation.poses, theirs.poses), {donor.name: theirs.pose} if theirs.pose else {})
        clips = _merged(self.animation.clips, theirs.clips)
        self._store("Take Poses and Clips", poses=poses, clips=clips)

    def _keyed(self, clip: Clip, pose: Pose) -> dict[int, Pose]:
        """The two ends of a loop are one moment."""
        ends = {0, clip.frames} & clip.keys.keys() if clip.loop and self.frame in (0, clip.frames) else set()
        keys = {frame: {**of_removed_parts(clip.keys.get(frame, {})), **pose} for frame in (self.frame, *ends)}
        return {**clip.keys, **keys}

    def _shifted(self, clip: Clip, values: Floats) -> dict[int, Pose]:
        """A key is stored even where it goes past a control's limit, so that shifting back restores it."""
        keys = {frame: unlimited_values(self.rig, key) for frame, key in clip.keys.items()}
        change = np.where(values == self.stored, 0, values - keys.get(self.frame, self.stored))
        return {
            frame: {**of_removed_parts(clip.keys[frame]), **to_pose(self.rig, key + change)}
            for frame, key in keys.items()
        }

    def _add_clip(self, label: str, name: str, clip: Clip) -> None:
        self._store(label, clips={**self.animation.clips, free_name(name, self.animation.clips): clip})

    def _change_clip(self, label: str, **changes: Any) -> None:
        if self.clip and self.clip_name:
            self._store(label, clips={**self.animation.clips, self.clip_name: replace(self.clip, **changes)})

    def _store(self, label: str, **changes: Any) -> None:
        animation: Animation = replace(self.animation, **changes)
        self.document.editing.set_animation(self.creature, label, animation)
        self.reload()


def free_name(name: str, taken: Collection[str]) -> str:
    return next(each for each in variants(name) if each not in taken)


def _without(items: Mapping[T, Any], key: T) -> dict[T, Any]:
    return {other: item for other, item in items.items() if other != key}


def _renamed(items: Mapping[str, T], old: str, name: str, what: str) -> dict[str, T]:
    name = clean_name(name)
    if name != old and name in items:
        raise BeastwrightError(f"This creature already has a {what} called {quoted(name)}. Choose another name.")
    return {name if other == old else other: item for other, item in items.items()}


def _merged(own: Mapping[str, T], others: Mapping[str, T]) -> dict[str, T]:
    merged = dict(own)
    for name, item in others.items():
        merged[next(each for each in variants(name) if merged.get(each, item) == item)] = item
    return merged
