"""Holds the joints that have been dropped until the mesh has been bound to them."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial

from PySide6.QtCore import QObject, Qt, Signal

from beastwright.app.tasks import mesh_binding
from beastwright.app.tasks.mesh_binding import BindResult
from beastwright.app.window.context import AppContext
from beastwright.app.window.services.background_job import Job
from beastwright.core.creature import Creature
from beastwright.rig.binding.joint_handles import JointHandles, JointMove
from beastwright.rig.fitting.match import SCULPT_POSE


class JointQueue(QObject):
    """A creature has one rebind at a time, which goes on in any view. The next takes every move made meanwhile.

    A move that is None resets every joint.
    """

    changed = Signal()
    rebound = Signal(int, object)
    """It carries a creature and its result, once that is stored and before the views refresh."""

    def __init__(self, parent: QObject, context: AppContext) -> None:
        super().__init__(parent)
        self._context = context
        self._moves: dict[int, list[JointMove | None]] = {}
        self._jobs: dict[int, tuple[Job, int]] = {}  # Each job has taken this many of the moves.
        context.jobs.changed.connect(self._drop_stopped, Qt.ConnectionType.QueuedConnection)

    def waiting(self, creature: int | None) -> Sequence[JointMove | None]:
        """Return the moves that are not stored yet."""
        return () if creature is None else self._moves.get(creature, ())

    def add(self, creature: int, move: JointMove | None) -> None:
        self._moves.setdefault(creature, []).append(move)
        self._context.edits_stored.clear()
        if creature not in self._jobs:
            self._start(creature)
        self.changed.emit()

    def take_back(self, creature: int) -> None:
        """Drop the latest move."""
        self._moves[creature].pop()
        job, taken = self._jobs[creature]
        if len(self._moves[creature]) < taken:
            job.cancel(quietly=True)
            self._start(creature)
        self.changed.emit()

    def _start(self, creature: int) -> None:
        moves, document = tuple(self._moves[creature]), self._context.document
        before = document.creature_with_mesh(creature) if moves and creature in document.meshed else None
        if before and before.bound:
            task = partial(mesh_binding.move_joints, before.genome, before.bound, moves)
            keep = partial(self._keep, creature, before, moves)
            job = self._context.run_in_worker("Rebinding the mesh", len(before.bound.asset), task, keep)
            self._jobs[creature] = job, len(moves)
        else:
            self._forget(creature)

    def _keep(self, creature: int, before: Creature, moves: Sequence[JointMove | None], result: BindResult) -> None:
        """If the mesh has been edited meanwhile, the moves are made again on it. On another shape they mean nothing."""

        def store() -> None:
            stored = self._context.document.creature_with_mesh(creature)
            if stored.genome.root != before.genome.root:
                self._forget(creature)
                self._context.announced.emit(f"{stored.name} was reshaped, so its last joint moves were dropped.")
                return
            if (stored.genome, stored.bound) == (before.genome, before.bound):
                posed = {result.import_options.pose or SCULPT_POSE: result.new_pose} if result.new_pose else {}
                animation = replace(stored.animation, poses={**stored.animation.poses, **posed})
                edited = replace(stored, genome=result.genome, animation=animation, bound=result.bound)
                self._context.document.editing.reshape(creature, label_of(moves), edited)
                del self._moves[creature][: len(moves)]
                self.rebound.emit(creature, result)
            self._start(creature)

        self._context.run_edit(store)

    def _forget(self, creature: int) -> None:
        self._moves.pop(creature, None)
        self._jobs.pop(creature, None)
        if not self._moves:
            self._context.edits_stored.set()

    def _drop_stopped(self) -> None:
        """The moves of a job that has failed or been cancelled are dropped."""
        for creature, (job, _) in list(self._jobs.items()):
            if job not in self._context.jobs.running:
                self._forget(creature)
                if self._context.open:
                    self.changed.emit()


def label_of(moves: Sequence[JointMove | None]) -> str:
    if moves[-1] is None:
        return "Reset Joints"
    return "Move Joint" if len(moves) == 1 else "Move Joints"


def handles_after(result: BindResult, moves: Sequence[JointMove | None]) -> JointHandles:
    """Return the result's joints, after the moves that it does not have yet."""
    assert result.model.rig
    handles = JointHandles.of(result.model.rig.skeleton, result.pose and result.pose.world_pose)
    for joint, goal, mirror in filter(None, moves):
        positions = handles.dragged(int(handles.leaders[joint]), goal, mirror)
        handles = replace(handles, pose=handles.pose._replace(positions=positions))
    return handles
