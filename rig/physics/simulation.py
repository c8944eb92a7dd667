"""One simulation, frame by frame."""

from collections.abc import Callable
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from beastwright.core.creature import Creature
from beastwright.core.errors import BeastwrightError
from beastwright.core.extras import need_extra
from beastwright.core.name_rules import clean_name
from beastwright.core.vectors import Floats
from beastwright.rig.animation.clip_library import ClipLibrary
from beastwright.rig.physics.behaviour import Behaviour
from beastwright.rig.physics.behaviour_loader import blamed, culprit_of
from beastwright.rig.physics.options import PhysicsOptions
from beastwright.rig.quaternions import from_euler, inverse, multiply, rotate, slerp, to_euler
from beastwright.rig.rigged_body import build_rigged_body

_YAW_PITCH_ROLL = [1, 0, 2]


class SimulationFrame(NamedTuple):
    values: Floats
    guided: bool


class Simulation:
    def __init__(self, creature: Creature, behaviour: Behaviour, options: PhysicsOptions) -> None:
        need_extra("physics")
        from beastwright.rig.physics.puppet import Puppet

        rigged, self.behaviour = build_rigged_body(creature.genome), behaviour
        self._culprit = culprit_of(behaviour)
        self.rig = rigged.control_rig
        options = replace(options, clip=options.clip or behaviour.clip)
        clip_library = ClipLibrary(rigged.clip_generator, creature.animation)
        self.clips = clip_library.names
        try:
            self.puppet = puppet = Puppet(rigged.body, clip_library, options)
        except BeastwrightError as error:
            raise BeastwrightError(f"Cannot simulate {creature.name}: {error}") from error
        with blamed(self._culprit):
            self.name = clean_name(behaviour.name)
            behaviour.start(puppet)
        self._shown = puppet.reference.values(0)
        while puppet.steps < 0:
            self._step()
        self.frames = [self._frame()]

    def advance(self, add_forces: Callable[[], None] = lambda: None) -> SimulationFrame:
        """Advance by one frame. `add_forces` is called before each step."""
        for _ in range(self.puppet.steps_a_frame):
            add_forces()
            self._step()
        self.frames.append(self._frame())
        return self.frames[-1]

    def _step(self) -> None:
        puppet = self.puppet
        with blamed(self._culprit):
            self.behaviour.step(puppet)
            for name in ("targets", "tone", "torques"):
                numbers = np.asarray(getattr(puppet, name), float)
                if numbers.shape != puppet.rest.shape or not np.isfinite(numbers).all():
                    raise BeastwrightError(f"{name} must be {len(puppet.rest)} finite numbers, one for each joint.")
                setattr(puppet, name, numbers)
        puppet.advance()

    def _frame(self) -> SimulationFrame:
        """Parts that show no physics keep the reference motion's controls, so that its feet stay planted."""
        puppet, articulation, index = self.puppet, self.puppet.articulation, self.rig.index
        (position, rotation, angles), blends = puppet.engine.link_pose(), puppet.blends
        if puppet.following:
            self._shown = puppet.reference.values(puppet.steps // puppet.steps_a_frame)
            cue = puppet.reference.at(puppet.time).link_pose
            position = cue.position + (position - cue.position) * blends[0]
            rotation = slerp(cue.rotation, rotation, blends[0])
            angles = cue.angles + (angles - cue.angles) * blends[1:, None]
        values, showing = articulation.plain(self._shown, set(articulation.parts[blends > 0])), blends[1:] > 0
        values[articulation.controls[showing]] = angles[showing]
        if blends[0]:
            axes = np.eye(3)[_YAW_PITCH_ROLL]
            back = inverse(from_euler(values[index["root_turn"], _YAW_PITCH_ROLL], axes))
            values[index["body"]] = rotate(back, position - values[index["root"]]) - self.rig.pivot
            values[index["body_turn"], _YAW_PITCH_ROLL] = to_euler(multiply(back, rotation), axes)
        return SimulationFrame(np.clip(values, *self.rig.stops), puppet.following)
