"""The middle of the window: a page of the generation, or one creature in close-up, to look at or to work on."""

import math
from collections.abc import Mapping
from typing import Literal, NamedTuple

from PySide6.QtCore import Qt, Signal
from PySide6.QtGui import QAction
from PySide6.QtWidgets import QApplication, QGridLayout, QStackedWidget, QWidget

from beastwright.app.state.design_session import BlendSession
from beastwright.app.window.context import PAGE, AppContext
from beastwright.app.window.modes.bind.controller import BindController
from beastwright.app.window.modes.bind.page import BindPage
from beastwright.app.window.modes.blend.panel import BlendBar
from beastwright.app.window.modes.design.controller import DesignController
from beastwright.app.window.modes.design.panel import DesignPanel
from beastwright.app.window.modes.grid.controller import GridController
from beastwright.app.window.modes.physics.controller import PhysicsController
from beastwright.app.window.modes.physics.page import PhysicsPage
from beastwright.app.window.modes.playback.controller import PlaybackController
from beastwright.app.window.modes.playback.panel import PlaybackBar
from beastwright.app.window.modes.pose.controller import PoseController
from beastwright.app.window.modes.pose.page import PosePage
from beastwright.app.window.services.model_cache import ModelKey, Priority
from beastwright.core.animation import Pose
from beastwright.core.pool.pool import Entry
from beastwright.rig.animation.poses import to_pose
from beastwright.rig.exporters.options import Geometry
from beastwright.rig.motion.clip_generator import WALK
from beastwright.viewer.scene.model import RenderModel
from beastwright.viewer.widgets.design_viewport import DesignViewport
from beastwright.viewer.widgets.grid import Grid
from beastwright.viewer.widgets.viewport import Viewport

Mode = Literal["view", "design", "pose", "bind", "physics"]


class _Room(NamedTuple):
    widget: QWidget
    view: Viewport
    host: PoseController | BindController | PhysicsController


class CentralView(QStackedWidget):
    changed = Signal()
    """The page, the current cell or the creature in close-up."""

    def __init__(self, context: AppContext, actions: Mapping[str, QAction]) -> None:
        super().__init__()
        self._context = context
        self.grid, self.viewport = Grid(), DesignViewport()
        context.preview.built.connect(self._show_preview)
        context.preview.streaming.connect(self.viewport.set_live)
        self.design_controller = DesignController(context, self.viewport, context.preview)
        self.design_panel, self.blend_bar = DesignPanel(self.design_controller, actions), BlendBar(context)
        self.playback_controller = PlaybackController(context, self.viewport)
        self.motion_bar = PlaybackBar(self.playback_controller, actions)
        self.parade: str | None = None
        """The clip that the grid plays."""
        self.paused = False
        self._stage = QWidget()
        layout = QGridLayout(self._stage)
        layout.setSpacing(5)
        layout.setContentsMargins(0, 0, 0, 0)
        layout.addWidget(self.design_panel, 0, 0, 3, 1)
        layout.addWidget(self.viewport, 0, 1)
        layout.addWidget(self.blend_bar, 1, 1)
        layout.addWidget(self.motion_bar, 2, 1)
        layout.setRowStretch(0, 1)
        self.pose_room = PosePage(context, actions)
        self.pose_controller = self.pose_room.pose_controller
        self.bind_room = BindPage(context, actions)
        self.bind_controller = self.bind_room.bind_controller
        self.physics_room = PhysicsPage(context, actions)
        self.physics_controller = self.physics_room.physics_controller
        self._rooms: dict[Mode, _Room] = {
            "pose": _Room(self.pose_room, self.pose_room.view, self.pose_controller),
            "bind": _Room(self.bind_room, self.bind_room.view, self.bind_controller),
            "physics": _Room(self.physics_room, self.physics_room.view, self.physics_controller),
        }
        self.viewports = self.viewport, *(room.view for room in self._rooms.values())
        self.page = 0
        self.viewed: Entry | None = None
        self._generation: object = None
        self._feed = GridController(context, self.grid)
        for widget in (self.grid, self._stage, *(room.widget for room in self._rooms.values())):
            self.addWidget(widget)
        self.grid.picked.connect(self._pick)
        self.grid.opened.connect(self._open)
        self.grid.current_changed.connect(self.changed)
        for viewport in self.viewports:
            viewport.stepped.connect(self._step)
        self.bind_controller.changed.connect(self._follow_binder)
        self.design_controller.changed.connect(self._follow_design)
        for part in (self.pose_controller, self.playback_controller, self.physics_controller):
            part.changed.connect(self.changed)
        self.physics_controller.baked.connect(self._play_bake)
        context.changed.connect(self._refresh)
        self._feed.filled.connect(self._show_close_up)

    @property
    def pages(self) -> int:
        return max(math.ceil(len(self._context.document.members) / PAGE), 1)

    @property
    def entries(self) -> tuple[Entry, ...]:
        return self._context.document.members[self.page * PAGE : (self.page + 1) * PAGE]

    @property
    def close_up(self) -> bool:
        return bool(self.viewed or self.blend_bar.blend)

    @property
    def mode(self) -> Mode:
        working = (mode for mode, room in self._rooms.items() if room.host.creature is not None)
        return next(working, "design" if self.design_controller.design else "view")

    @property
    def pose_session(self) -> bool:
        return self.pose_controller.creature is not None

    @property
    def binding(self) -> bool:
        return self.bind_controller.creature is not None

    @property
    def reshaping(self) -> bool:
        return bool(self.design_controller.design or self.blend_bar.blend)

    @property
    def geometry_shown(self) -> Geometry:
        return self._context.grown_geometry if self.reshaping else self._context.shown_geometry

    @property
    def shown_viewport(self) -> Viewport:
        return self._rooms[self.mode].view if self.mode in self._rooms else self.viewport

    @property
    def subject(self) -> Entry | None:
        """The creature in close-up, or in the grid's current cell."""
        current = None if self.close_up else self.grid.current
        return self.viewed or (self.entries[current] if current is not None and current < len(self.entries) else None)

    def turn_page(self, steps: int) -> None:
        self.page += steps
        self.grid.current = None
        self._leave_close_up()
        self._refresh()

    def view(self, creature_id: int, mode: Mode = "view") -> None:
        designing, fresh = mode == "design", not self.viewed or self.mode != "view"
        same = bool(self.viewed and self.viewed.id == creature_id) and self._rooms.get(mode) == self._rooms.get(
            self.mode
        )
        camera = self.shown_viewport.camera if self.close_up else self.grid.camera
        for each, room in self._rooms.items():
            room.host.open(creature_id if each == mode else None)
        if not same:
            self.shown_viewport.frame(camera)
        self.viewed, self.blend_bar.blend = self._context.document.pool.entry(creature_id), None
        self._context.preview.stop()
        self.viewport.show_model(
            self._model_of(creature_id, grown=designing) or (self.viewport.model if same else None)
        )
        if fresh and not designing:
            self.playback_controller.choose(self.parade)
        if designing:
            self.design_controller.open(creature_id)
            if self._context.models.get(ModelKey(creature_id, self._context.grown_geometry, False)):
                genome = self._context.document.pool.creature(creature_id).genome
                self._context.preview.start_from(genome, self._context.grown_geometry)
        else:
            self.design_controller.close()
        self._refresh()
        self.shown_viewport.setFocus()

    def blend(self, first: int, second: int) -> None:
        self.viewport.frame(None if self.close_up else self.grid.camera)
        self._leave_close_up()
        self.viewport.show_model(None)
        self.blend_bar.blend = BlendSession(self._context.document, (first, second))
        self._refresh()
        self.viewport.setFocus()

    def stop(self) -> None:
        """Everything that plays."""
        self._leave_close_up()
        self.grid.play(False)

    def back_out(self) -> None:
        """Of the drag that is under way, or else to the grid."""
        if not self.pose_controller.cancel():
            self.show_grid()

    def show_grid(self) -> None:
        self._leave_close_up()
        self._refresh()
        self.grid.setFocus()

    @property
    def clip(self) -> str | None:
        """That the grid or the viewport is playing."""
        return self.playback_controller.name if self.close_up else self.parade

    @property
    def held_still(self) -> bool:
        return (
            self.physics_controller.paused
            if self.mode == "physics"
            else self.playback_controller.paused
            if self.close_up
            else self.paused
        )

    @property
    def can_move(self) -> bool:
        return not self.close_up or self.playback_controller.creature is not None

    def poses_on_show(self) -> dict[int, Pose]:
        """By creature: the frame that a viewport is at, if it is not the stored pose."""
        if self.viewed and (pose_session := self.pose_controller.pose_session):
            return {self.viewed.id: to_pose(pose_session.rig, pose_session.values)}
        if self.viewed and self.bind_controller.clip and (clip_library := self.bind_controller.clip_library):
            return {
                self.viewed.id: to_pose(clip_library.clip_generator.rig, self.bind_controller.test_values(clip_library))
            }
        if self.viewed and self.playback_controller.creature and (performance := self.playback_controller.performance):
            values = performance.values().copy()
            values[performance.rig.index["root"], ::2] = 0
            return {self.viewed.id: to_pose(performance.rig, values)}
        return {}

    def toggle_clip(self, name: str) -> None:
        """Choosing the one that is playing brings the creatures to rest."""
        clip = None if name == self.clip else name
        if self.design_controller.design and not self.can_move:
            self.design_controller.select("motion")
            self.playback_controller.choose(name)
        elif self.close_up:
            self.playback_controller.choose(clip)
        else:
            self.parade, self.paused = clip, False
            self._refresh()

    def toggle_pause(self) -> None:
        if self.mode == "physics":
            self.physics_controller.toggle_pause()
        elif self.pose_session:
            self.pose_controller.toggle_play()
        elif self.close_up:
            self.playback_controller.toggle_play()
        else:
            self.paused = not self.paused
            self._refresh()

    def edit_clip(self) -> None:
        """Bake the clip in the viewport to keys, and open it on the timeline."""
        if self.viewed and (name := self.playback_controller.bake()) is not None:
            self.pose_controller.open_at(self.viewed.id, name)
            self.view(self.viewed.id, "pose")

    def _play_bake(self, clip: str) -> None:
        if self.viewed:
            self.view(self.viewed.id)
            self.playback_controller.choose(clip)
            alone = ", without its obstacles" * bool(self.physics_controller.options.obstacles)
            self._context.announced.emit(f"Baked the clip {clip}{alone}. E edits its keys, and J goes back to physics.")

    def frame(self) -> None:
        if self.close_up:
            self.shown_viewport.frame()
        else:
            self.grid.reset_view()

    def _refresh(self) -> None:
        document = self._context.document
        arriving = self._generation != (document.pool, document.settings.generation)
        if arriving:
            self._generation = document.pool, document.settings.generation
            self.page = 0
            self.grid.current = next(
                (n for n, each in enumerate(self.entries) if each.id in document.settings.picks), None
            )
        self.page = min(max(self.page, 0), self.pages - 1)
        self._refresh_close_up(arriving)
        self._feed.order(self.entries, self.parade, not self.binding, not self.close_up, self.paused)
        room = self._rooms[self.mode].widget if self.mode in self._rooms else self._stage
        self.setCurrentWidget(room if self.close_up else self.grid)
        self._feed.show(arriving)
        self.changed.emit()

    def _refresh_close_up(self, arriving: bool) -> None:
        """Another generation closes it, unless that is what the work on the bench has just been kept as."""
        document, design, blend = self._context.document, self.design_controller.design, self.blend_bar.blend
        shown = blend.ends if blend else [design.creature] if design else [self.viewed.id] if self.viewed else []
        stage_controller, members = design or blend, [member.id for member in document.members]
        kept = (
            stage_controller
            and stage_controller.document is document
            and set(shown) <= set(members)
            and len(members) == len(shown) + 1
        )
        if (arriving and not kept) or not all(map(document.pool.entry, shown)):
            self._leave_close_up()
        elif shown and not blend:
            self.viewed = document.pool.entry(shown[0])
        self.design_controller.refresh()
        for room in self._rooms.values():
            room.host.refresh()
        self.blend_bar.refresh()
        self.design_panel.setVisible(bool(self.design_controller.design))
        self.blend_bar.setVisible(bool(self.blend_bar.blend))
        self._cast()
        viewed = None if self.design_controller.design else self.viewed
        keys = self._keys(viewed.id, self.pose_session or self.binding, self.binding) if viewed else []
        self._context.models.want(Priority.VIEWPORT, keys)

    def _follow_binder(self) -> None:
        if self.binding:
            self.changed.emit()

    def _follow_design(self) -> None:
        self._cast()
        self.changed.emit()

    def _cast(self) -> None:
        """The creature in the viewport can move, but in the Design view only while its motion is being designed."""
        design = self.design_controller.design
        moving = self._context.preview.rigged = bool(design and design.selected == "motion")
        cast = self.viewed.id if self.viewed and self.mode not in self._rooms and (moving or not design) else None
        if moving and self.playback_controller.creature is None:
            self.playback_controller.choose(self.playback_controller.name or WALK)
        self.playback_controller.show_creature(cast)
        self.motion_bar.setVisible(cast is not None)

    def _leave_close_up(self) -> None:
        self.viewed = self.blend_bar.blend = None
        self.design_controller.close()
        for room in self._rooms.values():
            room.host.open(None)
        self.playback_controller.show_creature(None)
        self._context.preview.stop()

    def _keys(self, creature_id: int, rigged: bool, grown: bool) -> list[ModelKey]:
        """Of its draft and its finished model. If they have to be `grown`, a bound mesh will not do."""
        if grown:
            return [
                ModelKey(creature_id, self._context.grown_geometry, draft, draft and rigged) for draft in (True, False)
            ]
        return [self._context.key(creature_id, draft, draft and rigged) for draft in (True, False)]

    def _model_of(self, creature_id: int, rigged: bool = False, grown: bool = False) -> RenderModel | None:
        draft, finished = map(self._context.models.get, self._keys(creature_id, rigged, grown))
        return finished or draft

    def _show_preview(self, model: RenderModel) -> None:
        if self.design_controller.design:
            self.viewport.reshape(model)
        else:
            self.viewport.show_model(model)
        self.playback_controller.refresh()
        if self._context.preview.settled:
            self.changed.emit()

    def _show_close_up(self) -> None:
        if self.viewed and self.pose_session:
            self.pose_controller.show_model(self._model_of(self.viewed.id, rigged=True))
        elif self.viewed and self.binding:
            self.bind_controller.show_own(self._model_of(self.viewed.id, rigged=True, grown=True))
        elif self.viewed and self.mode == "physics":
            self.physics_controller.show_model(self._model_of(self.viewed.id))
        elif self.viewed and not self.design_controller.design:
            before = self.viewport.model
            self.viewport.show_model(self._model_of(self.viewed.id) or before)
            if self.viewport.model is not before:
                self.playback_controller.refresh()
                self.changed.emit()

    def _pick(self, index: int) -> None:
        document, shifted = self._context.document, QApplication.keyboardModifiers() & Qt.KeyboardModifier.ShiftModifier
        self._context.attempt(document.toggle_favourite if shifted else document.toggle_pick, self._feed.shown[index])

    def _open(self, index: int) -> None:
        self.view(self._feed.shown[index])

    def _step(self, step: int) -> None:
        members = self._context.document.members
        if members and self.viewed:
            index = (members.index(self.viewed) + step) % len(members) if self.viewed in members else 0
            self.page, self.grid.current = divmod(index, PAGE)
            self.view(members[index].id, self.mode)
