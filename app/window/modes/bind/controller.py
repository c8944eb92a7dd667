"""Binds a mesh to the creature in the Bind view, places it, moves its joints and paints its weights."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeVar

from PySide6.QtCore import QObject, Qt, Signal

from beastwright.app.tasks import mesh_binding
from beastwright.app.tasks.mesh_binding import BindResult
from beastwright.app.window.context import AppContext
from beastwright.app.window.modes.bind.bind_request import BindRequest
from beastwright.app.window.modes.bind.joint_queue import JointQueue, handles_after
from beastwright.app.window.modes.bind.pages import BindPage
from beastwright.app.window.modes.bind.trial_pose import TrialPose
from beastwright.app.window.services.background_job import Job
from beastwright.core.animation import Pose
from beastwright.core.creature import Creature
from beastwright.core.mesh_asset.import_options import ImportOptions
from beastwright.core.mesh_asset.packed_binding import PackedBinding
from beastwright.rig.animation.clip_library import ClipLibrary
from beastwright.rig.animation.poses import to_pose
from beastwright.rig.binding.brush_settings import BrushTool, WeightBrush
from beastwright.rig.binding.joint_handles import JointMove
from beastwright.viewer.scene.model import RenderModel
from beastwright.viewer.widgets.joint_viewport import JointViewport

if TYPE_CHECKING:
    from beastwright.rig.skin_weights import Weights


T = TypeVar("T")


class BindController(QObject):
    changed = Signal()

    def __init__(self, context: AppContext, view: JointViewport) -> None:
        super().__init__(view)
        self.context, self.view = context, view
        self.creature: int | None = None
        self.result: BindResult | None = None
        self.page = BindPage.PLACEMENT
        self.brush, self.painting = WeightBrush(), False
        self.preview, self.joint_queue = TrialPose(view, context.jobs), JointQueue(self, context)
        self._weights: Weights | None = None
        self._generated_model: RenderModel | None = None
        self._job: Job | None = None
        self._editing = False  # This says whether that job's result is an edit.
        self._opened: object = None
        view.dabbed.connect(self._dab)
        view.lifted.connect(self._keep_stroke)
        view.bone_clicked.connect(self._pick_bone)
        view.joint_dropped.connect(lambda joint, goal: self.move_joint(JointMove(joint, goal, view.mirror)))
        self.preview.changed.connect(self.changed)
        self.joint_queue.changed.connect(self._show)
        self.joint_queue.rebound.connect(self._show_result)
        context.jobs.changed.connect(self._follow_jobs, Qt.ConnectionType.QueuedConnection)

    @property
    def busy(self) -> bool:
        return self._working or bool(self.waiting_moves)

    @property
    def waiting_moves(self) -> Sequence[JointMove | None]:
        return self.joint_queue.waiting(self.creature)

    @property
    def can_move_joints(self) -> bool:
        """Joints can be moved while the mesh is being bound to earlier moves, though not to a reset."""
        return self.result is not None and not self._working and all(self.waiting_moves)

    @property
    def _working(self) -> bool:
        return self._job in self.context.jobs.running

    @property
    def bound(self) -> PackedBinding | None:
        return None if self.creature is None else self.context.document.mesh_of(self.creature)

    @property
    def can_remove(self) -> bool:
        return self.creature in self.context.document.meshed and not self.busy

    @property
    def showing_mesh(self) -> bool:
        return self.result is not None and self.view.model is self.result.model

    @property
    def pose_names(self) -> list[str]:
        return [] if self.creature is None else list(self._stored(self.creature).animation.poses)

    def open(self, creature_id: int | None) -> None:
        """None closes the view. A mesh that is still being bound is stored all the same."""
        if creature_id != self.creature:
            self.creature = creature_id
            self.result = self._generated_model = self._opened = self._job = None
            self.brush, self.painting = replace(self.brush, joint=1), False
            self.page, self.preview.clip_library = BindPage.PLACEMENT, None
            self.preview.choose(None, False)
            self._show()

    def refresh(self) -> None:
        """Follow the pool, as after an undo."""
        if self.creature is None:
            return
        bound, genome = self.bound, self._stored(self.creature).genome
        wanted = bound and (genome, bound.asset, bound.binding)
        if wanted != self._opened and not (self._working and self._editing):
            self._opened, self.result = wanted, None
            if bound:
                show = partial(self._show_result, self.creature)
                task = partial(mesh_binding.open_stored, genome, bound)
                self._run_task(self.creature, "Opening the mesh", len(bound.asset), task, show, editing=False)
        elif bound and self.result and bound.paint != self.result.bound.paint:
            self._take(self.result._replace(bound=bound))
        self._show()

    def show_generated(self, model: RenderModel | None) -> None:
        """Take the creature's skin or proxy, to show whenever the mesh is not shown."""
        if self.creature is not None and model is not self._generated_model:
            self._generated_model = model
            self._show()

    def bind(self, path: Path, import_options: ImportOptions, ended: Callable[[bool], None] | None = None) -> None:
        """`ended` is told, once, whether the mesh was stored."""
        if (creature := self.creature) is not None:
            run = partial(self._run_task, creature, "Binding the mesh", editing=True)
            keep = partial(self._keep_result, creature, "Bind Mesh", ended)
            subject = partial(self.context.document.creature_with_mesh, creature)
            BindRequest(self.view.window(), subject, path, import_options, run, keep, ended).start()
        elif ended:
            ended(False)

    def place(self, **changes: Any) -> None:
        if (creature := self.creature) is not None and self.result and (bound := self.bound):
            subject, import_options = self._stored(creature), self.result.import_options.corrected(**changes)
            if import_options.pose and import_options.pose not in subject.animation.poses:
                import_options = replace(import_options, pose=None)
            label = "Retopologise" if "retopologise" in changes else "Place Mesh"
            keep = partial(self._keep_result, creature, label, None)
            task = partial(mesh_binding.bind_again, subject, bound, import_options)
            self._run_task(creature, "Placing the mesh", len(bound.asset), task, keep, editing=True)

    def move_joint(self, move: JointMove | None) -> None:
        """None resets every joint."""
        if self.creature is not None:
            self.joint_queue.add(self.creature, move)

    def set_page(self, page: BindPage) -> None:
        self.page = page
        if page is BindPage.JOINTS:
            self.preview.pause()
        edits_mesh = page is BindPage.JOINTS or (page is BindPage.WEIGHTS and self.painting)
        if edits_mesh and self.context.geometry != "mesh":
            self.context.set_geometry("mesh")
        self._show()

    def remove(self) -> None:
        self._store("Remove Mesh", None)

    def clear_paint(self) -> None:
        if bound := self.bound:
            self._store("Clear Touch-ups", bound._replace(paint=b""))

    def set_brush(self, painting: bool | None = None, **changes: Any) -> None:
        self.brush, self.painting = replace(self.brush, **changes), self.painting if painting is None else painting
        self.set_page(BindPage.WEIGHTS if self.painting else self.page)

    def play(self, clip: str | None) -> None:
        """The Joints page shows the mesh only as it was sculpted, so a clip leaves that page."""
        if clip and self.page is BindPage.JOINTS:
            self.set_page(BindPage.PLACEMENT)
        self.preview.choose(clip, True)

    def poses(self) -> dict[int, Pose]:
        """Return the test pose by creature, if a clip is chosen."""
        if self.creature is None or not (self.preview.clip and (library := self.preview.clip_library)):
            return {}
        return {self.creature: to_pose(library.clip_generator.rig, self.preview.values(library))}

    def _stored(self, creature: int) -> Creature:
        return self.context.document.pool.creature(creature)

    def _run_task(
        self, creature: int, title: str, size: int, task: Callable[[], T], on_done: Callable[[T], None], editing: bool
    ) -> Job:
        """Run a task. If it is for the creature on show, it cancels any task that is under way."""
        if creature != self.creature:
            return self.context.run_in_worker(title, size, task, on_done)
        self.context.jobs.abandon(self._job)
        self._editing = editing
        if editing and self.result is None:
            self._opened = None  # If this task fails, the stored mesh is opened again.
        job = self._job = self.context.run_in_worker(title, size, task, on_done)
        self.changed.emit()
        return job

    def _show_result(self, creature: int, result: BindResult) -> None:
        if creature == self.creature and not self._working:
            self._opened = result.genome, result.bound.asset, result.bound.binding
            self._take(result)

    def _keep_result(self, creature: int, label: str, ended: Callable[[bool], None] | None, result: BindResult) -> None:
        self._show_result(creature, result)
        if kept := self.context.run_edit(self.context.document.editing.set_mesh, creature, label, result.bound):
            self.context.set_geometry("mesh")
            self.context.announced.emit(f"Bound {result.name}: {result.placement}.")
        if ended:
            ended(kept)

    def _follow_jobs(self) -> None:
        if self._job and not self._working and self.context.open:
            self._job = None
            self.refresh()

    def _take(self, result: BindResult) -> None:
        from beastwright.rig.binding.painted_weights import painted

        assert result.model.rig
        names = result.model.rig.skeleton.names
        self.result, self._weights = result, painted(result.automatic, result.bound.paint, names, result.paint_numbers)
        self.brush = replace(self.brush, joint=min(self.brush.joint, len(names) - 2))
        if self.page is BindPage.SCENERY and not result.pieces:
            self.page = BindPage.PLACEMENT
        if result.painter:
            self.view.reweigh(result.model, self._weights)

    def _store(self, label: str, bound: PackedBinding | None) -> None:
        if self.creature is not None:
            self.context.run_edit(self.context.document.editing.set_mesh, self.creature, label, bound)

    def _show(self) -> None:
        view, result = self.view, self.result if self.context.geometry == "mesh" else None
        moving_joints = self.page is BindPage.JOINTS and result is not None
        model = (result.sculpt_model if moving_joints else result.model) if result else self._generated_model
        had_handles = view.handles is not None
        reopening = had_handles and self.page is BindPage.JOINTS and self._working and not self.result
        swapping = (model or self.creature is None) and model is not view.model and not reopening
        if swapping:
            if not moving_joints:
                view.show_handles(None)
            view.swap(model)
            clip_generator = model.clip_generator if model else None
            creature = None if self.creature is None else self._stored(self.creature)
            library = ClipLibrary(clip_generator, creature.animation) if clip_generator and creature else None
            self.preview.clip_library = library
        if moving_joints and result:
            view.show_handles(handles_after(result, self.waiting_moves))
        if swapping and not (moving_joints and had_handles):
            self.preview.show()
            view.refit()
        view.set_waiting(not self.can_move_joints)
        painter = result and result.painter
        shows_brush = self.painting and self.page is BindPage.WEIGHTS and self.showing_mesh and painter
        view.set_render_options(replace(view.render_options, weights=self.brush.joint if shows_brush else None))
        size = painter.size / result.model.metres if result and painter else 1
        view.set_radius(self.brush.radius * size if shows_brush else None)
        self.changed.emit()

    def _pick_bone(self, joint: int) -> None:
        if self.showing_mesh:
            self.set_brush(joint=joint)

    def _dab(self, vertex: int, smoothing: bool) -> None:
        if self.result and self.result.painter and self._weights and not self.busy:
            self.preview.pause()
            brush = replace(self.brush, tool=BrushTool.SMOOTH) if smoothing else self.brush
            self.view.reweigh(self.result.model, self._weights, self.result.painter.dab(self._weights, vertex, brush))

    def _keep_stroke(self) -> None:
        from beastwright.rig.binding.painted_weights import pack_paint

        if (result := self.result) and self._weights and result.model.rig and not self.busy:
            names = result.model.rig.skeleton.names
            paint = pack_paint(result.automatic, self._weights, names, result.bound.paint, result.paint_numbers)
            bound = result.bound._replace(paint=paint)
            self.result = result._replace(bound=bound)
            self._store("Paint Weights", bound)
