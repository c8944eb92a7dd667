"""Connects a pose session to its viewport: a drag previews values, a release stores them, and a clip can play."""

import time
from collections.abc import Callable
from functools import partial
from typing import Any, TypeVar

import numpy as np
from PySide6.QtCore import QObject, Qt, QTimer, Signal
from PySide6.QtWidgets import QApplication

from beastwright.app.state.pose_clipboard import pose_in, pose_text
from beastwright.app.state.pose_session import PoseSession
from beastwright.app.window.context import AppContext
from beastwright.app.window.services.latest_job import LatestJob
from beastwright.core.anatomy.body import ChainType
from beastwright.core.animation import FRAME_RATE
from beastwright.core.vectors import Floats
from beastwright.rig.animation.poses import to_pose
from beastwright.rig.controls import editing
from beastwright.rig.controls.control import ControlType
from beastwright.rig.motion.clip_generator import ClipGenerator
from beastwright.viewer.scene.model import RenderModel
from beastwright.viewer.tools.chain_titles import with_own_parts
from beastwright.viewer.tools.rig_handles import RigHandle
from beastwright.viewer.widgets.pose_viewport import PoseViewport

T = TypeVar("T")
_PLAYBACK_MS = 16


class PoseController(QObject):
    opened = Signal()
    """`pose_session` has been replaced, and so has its rig."""
    changed = Signal()
    """The stored animation, the open clip, the selection or the mirror setting has changed."""
    shown = Signal()
    """The values or the frame on show have changed."""

    selected_changed = Signal()

    def __init__(self, context: AppContext, view: PoseViewport) -> None:
        super().__init__(view)
        self.context, self.view, self.paced = context, view, context.paced
        self.creature: int | None = None
        self.pose_session: PoseSession | None = None
        """There is none until the creature's first model has been built."""
        self.mirror = False
        self._generating = LatestJob(context.jobs, "Generating the clip")
        self._genome: object = None
        self._left_at: dict[tuple[object, int], tuple[str | None, int]] = {}
        self._label, self._started = "", 0.0
        self._player = QTimer(self, interval=_PLAYBACK_MS, timerType=Qt.TimerType.PreciseTimer)
        self._player.timeout.connect(self._advance)
        view.control_dragged.connect(self._drag)
        view.drag_finished.connect(self.keep)
        view.selected_changed.connect(self.changed)
        view.selected_changed.connect(self.selected_changed)

    @property
    def playing(self) -> bool:
        return self._player.isActive()

    @property
    def selected(self) -> RigHandle | None:
        return self.view.selected

    @property
    def model(self) -> RenderModel | None:
        return self.view.model

    @property
    def chain(self) -> str | None:
        return self.view.selected.chain if self.pose_session and self.view.selected else None

    def open(self, creature_id: int | None) -> None:
        """None closes the session."""
        if creature_id != self.creature:
            self.creature = creature_id
            self._forget()

    def announce(self, news: str) -> None:
        self.context.announced.emit(news)

    def open_at(self, creature_id: int, clip: str) -> None:
        """Have this creature open on `clip` next time."""
        self._left_at[self.context.document.pool.path, creature_id] = clip, 0

    def refresh(self) -> None:
        """Show the creature as the pool now has it. A drag that is under way is dropped."""
        if self.pose_session and self.creature is not None:
            if self._genome != self.context.document.pool.creature(self.creature).genome:
                self._forget()
                return
            self.view.drop_drag()
            self.pose_session.reload()
            self._show()
            self.changed.emit()

    def show_model(self, model: RenderModel | None) -> None:
        if self.creature is None or not model or not model.rig or model is self.view.model:
            return
        fresh = self.pose_session is None
        self.pose_session = self.pose_session or PoseSession(self.context.document, self.creature, model.rig)
        self._genome = self.context.document.pool.creature(self.creature).genome
        if fresh:
            newest = next(reversed(list(self.pose_session.animation.clips)), None), 0
            self.pose_session.open_clip(
                *self._left_at.get((self.pose_session.document.pool.path, self.creature), newest)
            )
        self.view.show_rigged(model, self.pose_session.values)
        if fresh:
            self.opened.emit()
        self.changed.emit()

    def do(self, action: Callable[..., object], *arguments: Any) -> None:
        """Call a method of `PoseSession` that changes what is stored."""
        if self.pose_session:
            self.pause()
            self.context.run_edit(action, self.pose_session, *arguments)

    def generate(self, make: Callable[[ClipGenerator], T], use: Callable[[T], object]) -> None:
        """Make a clip or a pose in the background, and use it unless the creature has been left or reshaped."""
        if self.model and self.model.clip_generator:
            self._generating.run(partial(make, self.model.clip_generator), use)

    def bake(self, name: str) -> None:
        self.generate(lambda clips: clips.clip(name), partial(self.do, PoseSession.bake, name))

    def navigate(self, action: Callable[..., object], *arguments: Any) -> None:
        """Call a method of `PoseSession` that only changes what is on show."""
        if self.pose_session:
            self.pause()
            action(self.pose_session, *arguments)
            self._show()
            self.changed.emit()

    def scrub(self, frame: int) -> None:
        if self.pose_session:
            self.pause()
            self.pose_session.go_to(frame)
            self.view.set_live(True)
            self._show()

    def try_value(self, control: int, value: Floats) -> None:
        if pose_session := self.pose_session:
            self.pause()
            declared = pose_session.rig.controls[control]
            self._label = f"{'Move' if declared.kind.unit == 'm' else 'Change'} {declared.label}"
            pose_session.trial = editing.changed(pose_session.rig, pose_session.stored, {control: value}, self.mirror)
            self.view.set_live(True)
            self._show()

    def keep(self) -> None:
        """End a drag or a scrub."""
        self.view.set_live(False)
        if self.pose_session and self.pose_session.trial is not None:
            self.do(PoseSession.commit, self._label, self.pose_session.trial)
        else:
            self.changed.emit()

    def cancel(self) -> bool:
        """Drop the drag of a handle, if one is under way."""
        if dragging := self.view.dragging:
            self.view.set_live(False)
            self.refresh()
        return dragging

    def reset(self, controls: list[int]) -> None:
        if pose_session := self.pose_session:
            label = f"Reset {pose_session.rig.controls[controls[0]].label}"
            self.do(
                PoseSession.commit, label, editing.reset(pose_session.rig, pose_session.stored, controls, self.mirror)
            )

    def reset_selected(self) -> None:
        if self.view.selected:
            self.reset(self.view.selected.controls)

    def reset_all(self) -> None:
        if self.pose_session:
            self.do(PoseSession.commit, "Reset All", self.pose_session.rig.rest_values)

    def flip(self) -> None:
        if self.pose_session:
            self.do(PoseSession.commit, "Flip Pose", editing.flipped(self.pose_session.rig, self.pose_session.stored))

    def toggle_mirror(self) -> None:
        self.mirror = not self.mirror
        self.changed.emit()

    def snap(self, chain: str, fk: bool | None = None) -> None:
        """Switch the limb to FK or IK. Without `fk` it goes to the one that it is further from."""
        if not (pose_session := self.pose_session):
            return
        rig, values = pose_session.rig, pose_session.stored
        blend = rig.limbs[chain].blend
        fk = bool(values[blend, 0] < 0.5) if fk is None else fk
        for each in {chain, rig.controls[editing.twin(rig, blend)].chain if self.mirror else chain}:
            values = editing.snapped(rig, values, each, fk)
        self.do(PoseSession.commit, "Snap to FK" if fk else "Snap to IK", values)
        main = rig.limbs[chain].fk[0] if fk else rig.limbs[chain].goal
        self.select_control(main)

    def select_control(self, control: int) -> None:
        if rig_handle := next((each for each in self.view.rig_handles if control in each.controls), None):
            self.view.select(rig_handle)

    def copy(self) -> None:
        if session := self.pose_session:
            QApplication.clipboard().setText(pose_text(to_pose(session.rig, session.stored), session.genome))
            self.announce("Copied the pose. It can be pasted on another frame or another creature.")

    def paste(self, only_selected: bool = False) -> None:
        pose = pose_in(QApplication.clipboard().text(), self.pose_session.genome) if self.pose_session else None
        if pose is None or self.pose_session is None:
            self.announce("The clipboard holds no pose. Copy one first.")
            return
        chains = with_own_parts(self.pose_session.rig, self.chain or "") if only_selected else None
        self.do(PoseSession.apply, "Paste Pose", pose, chains)

    def toggle_play(self) -> None:
        if self.playing:
            self.pause()
        elif self.pose_session and (clip := self.pose_session.clip):
            self._started = time.perf_counter() - self.pose_session.frame % clip.frames / FRAME_RATE
            self._player.start()
            self.view.set_live(True)
            self.changed.emit()

    def pause(self) -> None:
        if self.playing:
            self._player.stop()
            self.view.set_live(False)
            self._show()
            self.changed.emit()

    def _advance(self) -> None:
        """The frame follows the clock, so that a slow driver drops frames and keeps time."""
        if not (self.pose_session and (clip := self.pose_session.clip)):
            self.pause()
            return
        frame = (time.perf_counter() - self._started) * FRAME_RATE
        ended = frame >= clip.frames and not clip.loop
        frame = clip.frames if ended else frame % clip.frames
        self.pose_session.go_to(int(frame))
        self.view.show_values(self.pose_session.values_at(frame), bare=True)
        self.shown.emit()
        if ended:
            self.pause()

    def _drag(self, control: int, value: Floats) -> None:
        """A dragged foot stops at the floor."""
        if pose_session := self.pose_session:
            declared = pose_session.rig.controls[control]
            is_goal = declared.kind is ControlType.TARGET and not declared.fine
            if is_goal and pose_session.rig.members[declared.chain].role is ChainType.LEG:
                value = np.maximum(value, (-np.inf, min(pose_session.stored[control, 1], 0), -np.inf))
            self.try_value(control, value)

    def _show(self) -> None:
        if self.pose_session:
            self.view.show_values(self.pose_session.values, bare=self.playing)
            self.shown.emit()

    def _forget(self) -> None:
        self._generating.cancel()
        self.pause()
        if pose_session := self.pose_session:
            subject = pose_session.document.pool.path, pose_session.creature
            self._left_at[subject] = pose_session.clip_name, pose_session.frame
        self.pose_session = None
        self.view.set_live(False)
        self.view.show_rigged(None)
        self.opened.emit()
