"""Selects and samples the clips that an export holds."""

from collections.abc import Iterator, Sequence
from functools import cached_property

import numpy as np

from beastwright.core.anatomy.body import Body
from beastwright.core.animation import Animation
from beastwright.core.creature import Creature
from beastwright.core.errors import BeastwrightError
from beastwright.rig.animation.clip_library import CURRENT, ClipLibrary, SampledClip, exported_names
from beastwright.rig.animation.poses import from_pose, from_settings
from beastwright.rig.controls.control_rig import ControlRig
from beastwright.rig.export_options import FORMATS, ExportOptions
from beastwright.rig.exporters.clip_selection import selected_clips
from beastwright.rig.rigged_body import RiggedBody
from beastwright.rig.skeleton import WorldPose


class ExportClips:
    """The clips that one export holds. An unknown name in the options raises at once."""

    def __init__(self, creature: Creature, options: ExportOptions, body: Body) -> None:
        self.rigged, self._creature, self._options = RiggedBody(body), creature, options
        asked: Sequence[str] = self._clip_library.names if options.clips is None else options.clips
        try:
            wanted = [name for name in asked if name != CURRENT or not options.controls]
            found = selected_clips(self._clip_library, wanted) if wanted else ()
            self._names = dict.fromkeys(name for name in found if name != CURRENT or not options.controls)
            if FORMATS[options.format].one_clip:
                self._names = dict.fromkeys(list(self._names)[: not options.controls])
            self._values = from_settings(self._rig, options.controls) if options.controls else np.zeros((0, 3))
        except BeastwrightError as error:
            raise BeastwrightError(f"Cannot export {creature.name}: {error}") from error

    @property
    def _rig(self) -> ControlRig:
        return self.rigged.control_rig

    @cached_property
    def _clip_library(self) -> ClipLibrary:
        return ClipLibrary(self.rigged.clip_generator, self._creature.animation)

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

    def sample_all(self) -> Iterator[SampledClip]:
        if self._options.controls:
            yield SampledClip(CURRENT, self._rig.world_pose(np.array([self._values, self._values])))
        for name in self._names:
            yield self._clip_library.sample(name, self._options.root_motion)
