"""Runs a simulation in its own process, shows it, and bakes it to a clip."""

import time
from collections.abc import Callable
from concurrent.futures import BrokenExecutor, Future
from dataclasses import replace
from typing import TYPE_CHECKING, Any

from PySide6.QtCore import QObject, Qt, QTimer, Signal

from beastwright.app.state.pose_session import free_name
from beastwright.app.tasks import physics_process
from beastwright.app.tasks.process_pool import poll
from beastwright.app.window.context import AppContext
from beastwright.app.window.services.background_job import Job
from beastwright.app.window.services.future_callbacks import when_done
from beastwright.core.animation import FRAME_RATE, Clip
from beastwright.core.errors import BeastwrightError
from beastwright.rig.animation.clip_library import clip_names, generated_names, keyed_clips
from beastwright.rig.physics.options import PhysicsOptions, Pull
from beastwright.viewer.scene.camera import Camera
from beastwright.viewer.scene.model import RenderModel
from beastwright.viewer.widgets.physics_viewport import PhysicsViewport

if TYPE_CHECKING:
    from beastwright.rig.physics.interactive import SceneLayout, Snapshot

_TICK_MS, _MOST_AT_ONCE = 8, 4
_WARN_AFTER, _STOP_AFTER = 2, 20  # These are seconds without an answer.
_HOLD = 15  # An untouched run lasts this many frames longer before it plays again.
_ENDED = "The simulation's process ended and gave no reason, so nothing was baked."


class PhysicsController(QObject):
    changed = Signal()
    advanced = Signal()
    baked = Signal(str)
    """It carries the name of the new clip."""

    def __init__(self, context: AppContext, view: PhysicsViewport) -> None:
        super().__init__(view)
        self.context, self.view = context, view
        self.creature: int | None = None
        self.behaviour, self.options = "ragdoll", PhysicsOptions(loop=True)
        self.layout: SceneLayout | None = None
        self.problem, self.paused, self.touched = "", False, False
        self._process: physics_process.PhysicsProcess | None = None
        self._pending: tuple[Future[Any], Callable[[Any], None], float] | None = None
        self._baking: Job | None = None
        self._made_of: object = None
        self._stale, self._due = False, 0.0
        self._ticker = QTimer(self, interval=_TICK_MS, timerType=Qt.TimerType.PreciseTimer)
        self._ticker.timeout.connect(self._tick)
        view.grabbed.connect(self._touch)

    @property
    def can_bake(self) -> bool:
        return self.creature is not None and bool(self.layout) and not (self.problem or self._baking)

    @property
    def can_loop(self) -> bool:
        return bool(self.layout and self.layout.loops) and self.behaviour != "ragdoll" and not self.touched

    @property
    def stuck(self) -> bool:
        return bool(self._pending and self.layout and time.monotonic() - self._pending[2] > _WARN_AFTER)

    def open(self, creature_id: int | None) -> None:
        """None closes the simulation."""
        if creature_id != self.creature:
            self.creature, self.layout, self._made_of = creature_id, None, None
            self.view.show_run(None, None)
            if self._baking:
                self._baking.cancel(quietly=True)
            if creature_id is None:
                self._end()

    def refresh(self) -> None:
        """Start again if the pool has another shape or other clips."""
        if self.creature is not None:
            creature = self.context.document.pool.creature(self.creature)
            if self._made_of != (made_of := (creature.genome, creature.animation.clips)):
                self._made_of = made_of
                if self.options.clip and self.options.clip not in clip_names(creature):
                    self.options = replace(self.options, clip=None)
                self.restart()

    def show_model(self, model: RenderModel | None) -> None:
        if model and model is not self.view.model:
            self.view.show_run(model, self.layout)
            if self.layout and self.view.snapshot:
                self.view.start_at(self.view.snapshot)

    def choose(self, behaviour: str) -> None:
        self.behaviour = behaviour
        self.tune(clip=None, blends={}, drop=0.0)

    def choose_obstacle(self, name: str) -> None:
        if name == "stairs":  # They go down on the creature's right, and would hide the fall.
            self.view.frame(replace(self.view.camera, yaw=-abs(Camera().yaw)))
        self.tune(obstacles=[name] if name else [])

    def show_aids(self, names: set[str]) -> None:
        self.view.aids = names
        self.view.view_changed()
        self.view.update()

    def tune(self, **changes: Any) -> None:
        self.options = replace(self.options, **changes)
        self.restart()

    def set_bake_options(self, **changes: Any) -> None:
        """Change options that only matter to a bake, without restarting the run."""
        self.options = replace(self.options, **changes)
        self.changed.emit()

    def restart(self) -> None:
        """A behaviour's file is read again."""
        if self.stuck:
            self._end()
        self._stale, self.problem, self.paused, self.touched = True, "", False, False
        self._ticker.start()
        self.changed.emit()

    def toggle_pause(self) -> None:
        self.paused, self._due = not self.paused, time.monotonic()
        self.view.show_snapshot(self.view.snapshot, not self.paused)
        self.changed.emit()

    def bake(self) -> None:
        if self.can_bake and self.creature is not None:
            self._process = self._process or physics_process.PhysicsProcess()
            if self._stale:
                creature = self.context.document.pool.creature(self.creature)
                self._process.call(physics_process.begin, creature, self.behaviour, self.options)
            future = self._process.call(physics_process.bake, self.options.seconds, self.options.loop and self.can_loop)
            self._baking = self.context.jobs.run("Baking", poll(future), 0, self._keep)
            self._baking.ended.connect(self._end_baking)
            self.changed.emit()

    def _end_baking(self) -> None:
        job, self._baking = self._baking, None
        if job and (job.cancelled or job.error):
            self._end()
            if self.creature is not None:
                self.restart()
        self.changed.emit()

    def _keep(self, baked: list[tuple[str, Clip]]) -> None:
        if (creature := self.creature) is not None:
            [(name, clip)], stored = baked, self.context.document.pool.creature(creature)
            animation = stored.animation

            def add() -> None:
                added = replace(animation, clips={**animation.clips, free_name(name, animation.clips): clip})
                self.context.document.editing.set_animation(creature, "Bake Physics", added)
                keyed = keyed_clips(added, generated_names(stored.genome))
                played.extend(each for each, other in keyed.items() if other is clip)

            played: list[str] = []
            if self.context.run_edit(add):
                self.baked.emit(played[0])

    def _touch(self) -> None:
        self.touched, self.paused = True, False
        self.changed.emit()

    def _tick(self) -> None:
        now, snapshot = time.monotonic(), self.view.snapshot
        if self._baking or self.creature is None:
            return
        if self._pending:
            if now - self._pending[2] > _STOP_AFTER:
                self._fail(f"The simulation gave no answer for {_STOP_AFTER} seconds, and was stopped.")
            elif self.stuck:
                self.advanced.emit()
        elif self._stale:
            self._stale, creature = False, self.context.document.pool.creature(self.creature)
            self._request(self._begun, physics_process.begin, creature, self.behaviour, self.options)
        elif snapshot and self.layout and self.view.model and not self.paused and now >= self._due:
            endless = self.touched or self.behaviour == "stand" or self.can_loop
            if not endless and snapshot.frame > self.options.seconds * FRAME_RATE + _HOLD:
                self._stale = True
                return
            frames = min(int((now - self._due) * FRAME_RATE) + 1, _MOST_AT_ONCE)
            self._due = max(self._due + frames / FRAME_RATE, now - 1 / FRAME_RATE)
            self._request(
                self._show, physics_process.advance, frames, self.view.held and Pull(*self.view.held, self.view.goal())
            )

    def _request(self, on_result: Callable[[Any], None], task: Callable[..., Any], *arguments: Any) -> None:
        self._process = self._process or physics_process.PhysicsProcess()
        try:
            future = self._process.call(task, *arguments)
        except BrokenExecutor:
            self._fail(_ENDED)
            return
        self._pending = future, on_result, time.monotonic()
        when_done(future, self._collect)

    def _collect(self, future: Future[Any]) -> None:
        if not self._pending or future is not self._pending[0]:
            return
        (_, on_result, _), self._pending = self._pending, None
        if isinstance(error := future.exception(), BrokenExecutor):
            self._fail(_ENDED)
        elif self._stale:
            return
        elif isinstance(error, BeastwrightError):
            self._fail(str(error), ending=False)
        else:
            on_result(future.result())

    def _begun(self, result: tuple["SceneLayout", "Snapshot"]) -> None:
        self.layout, self._due = result[0], time.monotonic()
        self.view.show_run(self.view.model, self.layout)
        self.view.start_at(result[1])
        self.changed.emit()

    def _show(self, snapshot: "Snapshot") -> None:
        self.view.show_snapshot(snapshot, not self.paused)
        self.advanced.emit()

    def _fail(self, problem: str, ending: bool = True) -> None:
        self.problem, self.view.held = problem, None
        self._ticker.stop()
        if ending:
            self._end()
        self.view.show_snapshot(self.view.snapshot, playing=False)
        self.changed.emit()

    def _end(self) -> None:
        self._ticker.stop()
        self._pending = None
        if self._process:
            self._process.end()
            self._process = None
