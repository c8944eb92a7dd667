"""Turns a stage into a scene on the workers. Unchanged parts are kept, and old parts show until new ones are ready."""

from collections.abc import Hashable, Iterator
from typing import Any

import numpy as np
from PySide6.QtCore import QObject, Signal

from beastwright.app.window.services.task_scheduler import Priority, Task, TaskGroup, TaskResult, TaskScheduler
from beastwright.core.stage.stage import Stage
from beastwright.rig.stage.trajectories import Agent, Trajectories, plan_trajectories
from beastwright.viewer.stage import scene as scenes
from beastwright.viewer.stage.scene import BakedAnimation, CreatureMesh, InstanceBatch, Scene, StageScenery

_RATES, _MOST_FRAMES = (6, 24), 20_000  # frames a second, and in all the animations together


class SceneBuilder(QObject):
    changed = Signal()
    failed = Signal(object)
    _stage: Stage | None

    def __init__(self, parent: QObject, scheduler: TaskScheduler) -> None:
        super().__init__(parent)
        self._scheduler = scheduler
        # A drag changes the scenery and the trajectories faster than they are built, so each is built one at a time.
        self._groups = TaskGroup(self, scheduler, 1), TaskGroup(self, scheduler, 1), TaskGroup(self, scheduler)
        for group in self._groups:
            group.finished.connect(self._collect)
        self.stop()

    @property
    def busy(self) -> bool:
        return any(group.unfinished for group in self._groups)

    @property
    def moving(self) -> bool:
        """More is about to change than the level of detail of a skin."""
        return any(key[0] != "fine mesh" for group in self._groups for key in group.unfinished)

    def on_stage(self) -> list[tuple[Agent, tuple[CreatureMesh, BakedAnimation]]]:
        return [(agent, self._actors[agent.name]) for agent in self.trajectories.agents if agent.name in self._actors]

    def show(self, stage: Stage) -> None:
        if self._stage is None or _trajectory_inputs(stage) != _trajectory_inputs(self._stage):
            self._revision += 1
        self._stage = stage
        self._advance()

    def stop(self) -> None:
        for group in self._groups:
            group.cancel()
        self._revision = 0
        self._stage = None
        self._made: dict[tuple[Hashable, ...], Any] = {}
        self._scenery: StageScenery | None = None
        self._batches: tuple[object, list[InstanceBatch]] = None, []
        self._actors: dict[str, tuple[CreatureMesh, BakedAnimation]] = {}
        self.scene: Scene | None = None
        self.trajectories = Trajectories([], {})

    def _creature_tasks(self, stage: Stage, scenery: StageScenery | None) -> Iterator[Task]:
        """Yields a task for every animation and mesh that the stage needs, whether or not it is built already."""
        agents, land, task = self.trajectories.agents, scenery and scenery.land, self._scheduler.task
        ready = scenery and ("trajectories", self._revision) in self._made
        rate = float(np.clip(_MOST_FRAMES / stage.seconds / max(len(agents), 1), *_RATES))
        for agent in agents:
            key, genes = _animation_key(agent, stage), agent.genes
            if ready or key in self._made:
                yield task(key, Priority.STAGE, scenes.bake_period, agent, land, stage.seconds, rate)
            if ("fine mesh", genes) not in self._made:
                yield task(("draft mesh", genes), Priority.STAGE, scenes.build_creature_mesh, genes, True)
            yield task(("fine mesh", genes), Priority.STAGE_DETAIL, scenes.build_creature_mesh, genes, False)

    def _advance(self) -> None:
        if (stage := self._stage) is None:
            return
        ground, task = ("scenery", stage.terrain, stage.roads), self._scheduler.task
        needed = (
            [task(ground, Priority.INTERACTIVE, scenes.prepare_scenery, stage.terrain, stage.roads)],
            [task(("trajectories", self._revision), Priority.INTERACTIVE, plan_trajectories, stage)],
            list(self._creature_tasks(stage, self._made.get(ground))),
        )
        self._made = {key: self._made[key] for tasks in needed for key, _, _ in tasks if key in self._made}
        for group, tasks in zip(self._groups, needed, strict=True):
            group.want(each for each in tasks if each.key not in self._made)
        self._assemble(stage)
        self.changed.emit()

    def _collect(self, finished: TaskResult) -> None:
        self._made[finished.key] = result = finished.value
        if isinstance(result, StageScenery):
            self._scenery = result
        elif isinstance(result, Trajectories):
            self.trajectories = result
        self._advance()
        if finished.error:
            self.failed.emit(finished.error)

    def _assemble(self, stage: Stage) -> None:
        before, self._actors = self._actors, {}
        for agent in self.trajectories.agents:
            mesh = self._made.get(("fine mesh", agent.genes)) or self._made.get(("draft mesh", agent.genes))
            animation = self._made.get(_animation_key(agent, stage))
            if actor := (mesh, animation) if mesh and animation else before.get(agent.name):
                self._actors[agent.name] = actor
        if scenery := self._scenery:
            if self._batches[0] != (placing := (scenery.land, stage.props, stage.era, self.trajectories.trampled)):
                standing = Stage(scenery.land.terrain, scenery.land.roads, stage.props, era=stage.era)
                self._batches = placing, scenes.batches_of(self.trajectories.cleared(standing), scenery.land)
            self.scene = Scene(scenery, self._batches[1], list(self._actors.values()), stage.light)


def _trajectory_inputs(stage: Stage) -> object:
    return stage.terrain.size, stage.roads, stage.props, stage.herds, stage.era, stage.seconds


def _animation_key(agent: Agent, stage: Stage) -> tuple[Hashable, ...]:
    track = agent.places.tobytes(), agent.yaws.tobytes(), agent.speed, agent.phase
    return "animation", agent.genes, *track, stage.seconds, stage.terrain, hash(stage.roads)
