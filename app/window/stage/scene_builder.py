"""Has workers turn a stage into a scene. Whatever has not changed is kept, and the old shows until the new is ready."""

from collections.abc import Callable, Hashable, Iterator
from concurrent.futures import Future
from typing import Any

import numpy as np
from PySide6.QtCore import QObject, Signal

from beastwright.app.window.services.future_callbacks import when_done
from beastwright.app.window.services.model_cache import ModelCache
from beastwright.core.stage.stage import Stage
from beastwright.rig.stage.trajectories import Agent, Trajectories, plan_trajectories
from beastwright.viewer.stage import scene as scenes
from beastwright.viewer.stage.scene import BakedAnimation, CreatureMesh, InstanceBatch, Scene, Scenery

_RATES, _MOST_FRAMES = (6, 24), 20_000  # frames a second, and in all the reels together
_Task = tuple[tuple[Hashable, ...], Callable[..., Any], tuple[Any, ...]]


class SceneBuilder(QObject):
    changed = Signal()
    failed = Signal(object)
    _stage: Stage | None

    def __init__(self, parent: QObject, models: ModelCache) -> None:
        super().__init__(parent)
        self._models = models
        self._running: dict[Future[Any], tuple[Hashable, ...]] = {}
        self.stop()

    @property
    def busy(self) -> bool:
        return bool(self._running)

    @property
    def moving(self) -> bool:
        """More is about to change than the fineness of a skin."""
        return any(key[0] != "costume" or key[2] for key in self._running.values())

    def on_stage(self) -> list[tuple[Agent, tuple[CreatureMesh, BakedAnimation]]]:
        return [(role, self._actors[role.name]) for role in self.blocking.roles if role.name in self._actors]

    def show(self, stage: Stage) -> None:
        if self._stage is None or _bearing_on_roles(stage) != _bearing_on_roles(self._stage):
            self._cue += 1
        self._stage = stage
        self._advance()

    def stop(self) -> None:
        for future in self._running:
            future.cancel()
        self._running, self._cue = {}, 0
        self._stage = None
        self._made: dict[tuple[Hashable, ...], Any] = {}
        self._scenery: Scenery | None = None
        self._batches: tuple[object, list[InstanceBatch]] = None, []
        self._actors: dict[str, tuple[CreatureMesh, BakedAnimation]] = {}
        self.scene: Scene | None = None
        self.blocking = Trajectories([], {})

    def _tasks(self, stage: Stage) -> Iterator[_Task]:
        """All that the stage needs, made or not, with the most urgent first."""
        yield (ground := ("scenery", stage.terrain, stage.roads)), scenes.prepare_scenery, ground[1:]
        yield ("blocking", self._cue), plan_trajectories, (stage,)
        roles, scenery = self.blocking.roles, self._made.get(ground)
        ready = scenery and ("blocking", self._cue) in self._made
        rate = float(np.clip(_MOST_FRAMES / stage.seconds / max(len(roles), 1), *_RATES))
        for role in roles:
            key = _reel_key(role, stage)
            if ready or key in self._made:
                yield key, scenes.prepare_whole_reel, (role, scenery and scenery.land, stage.seconds, rate)
            if ("costume", role.genes, False) not in self._made:
                yield ("costume", role.genes, True), scenes.build_creature_mesh, (role.genes, True)
        for role in roles:
            yield ("costume", role.genes, False), scenes.build_creature_mesh, (role.genes, False)

    def _advance(self) -> None:
        if (stage := self._stage) is None:
            return
        tasks = list(self._tasks(stage))
        self._made = {key: self._made[key] for key, _, _ in tasks if key in self._made}
        for key, function, arguments in tasks:
            running, single = list(self._running.values()), key[0] in ("scenery", "blocking")
            if key in self._made or key in running or (single and any(key[0] == other[0] for other in running)):
                continue
            if single or len(running) < self._models.count + (function is not scenes.build_creature_mesh):
                self._running[future := self._models.submit(function, *arguments)] = key
                when_done(future, self._collect)
        self._assemble(stage)
        self.changed.emit()

    def _collect(self, future: Future[Any]) -> None:
        if (key := self._running.pop(future, None)) is None:
            return
        error = future.exception()
        self._made[key] = result = None if error else future.result()
        if isinstance(result, Scenery):
            self._scenery = result
        elif isinstance(result, Trajectories):
            self.blocking = result
        self._advance()
        if error:
            self.failed.emit(error)

    def _assemble(self, stage: Stage) -> None:
        before, self._actors = self._actors, {}
        for role in self.blocking.roles:
            creature_mesh = self._made.get(("costume", role.genes, False)) or self._made.get(
                ("costume", role.genes, True)
            )
            reel = self._made.get(_reel_key(role, stage))
            if actor := (creature_mesh, reel) if creature_mesh and reel else before.get(role.name):
                self._actors[role.name] = actor
        if scenery := self._scenery:
            if self._batches[0] != (placing := (scenery.land, stage.props, stage.era, self.blocking.trampled)):
                standing = Stage(scenery.land.terrain, scenery.land.roads, stage.props, era=stage.era)
                self._batches = placing, scenes.batches_of(self.blocking.cleared(standing), scenery.land)
            self.scene = Scene(scenery, self._batches[1], list(self._actors.values()), stage.light)


def _bearing_on_roles(stage: Stage) -> object:
    return stage.terrain.size, stage.roads, stage.props, stage.herds, stage.era, stage.seconds


def _reel_key(role: Agent, stage: Stage) -> tuple[Hashable, ...]:
    track = role.places.tobytes(), role.yaws.tobytes(), role.speed, role.phase
    return "reel", role.genes, *track, stage.seconds, stage.terrain, hash(stage.roads)
