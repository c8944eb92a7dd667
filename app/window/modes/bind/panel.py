"""The panel of the Bind view."""

from collections.abc import Callable, Mapping
from functools import partial
from html import escape

from PySide6.QtCore import Qt
from PySide6.QtGui import QAction
from PySide6.QtWidgets import QToolButton, QWidget

from beastwright.app.tasks.mesh_binding import BindResult
from beastwright.app.window.modes.bind.controller import BindController
from beastwright.app.window.modes.bind.import_options import ImportOptionsForm
from beastwright.app.window.modes.bind.pages import PAGE_TIPS, BindPage
from beastwright.app.window.modes.bind.scenery_list import SceneryList
from beastwright.app.window.widgets.basic import (
    ComboBox,
    ElidedLabel,
    button,
    check_box,
    label,
    push_button,
    row,
    scrolling_stack,
    spread,
    stack,
    style_as_panel,
)
from beastwright.app.window.widgets.slider_row import SliderRow, row_title
from beastwright.rig.animation.clip_library import ClipLibrary
from beastwright.rig.binding.brush_settings import BrushTool
from beastwright.rig.importers.mesh_formats import MESH_FORMATS
from beastwright.rig.motion.clip_catalogue import clip_title
from beastwright.viewer.scene.camera import VIEWS

_TIPS = {
    None: "Show its materials. A drag orbits.",
    BrushTool.ADD: "Give more of the mesh to the bone.",
    BrushTool.SUBTRACT: "Take the mesh from the bone, and give it to the others there.",
    BrushTool.SMOOTH: "Blend all of the weights. Shift does this with any tool.",
}
_INVITATION = (
    "Export this creature as a guide, sculpt over it in another program, and bring the result back here. "
    f"It then takes this rig and all of its clips.\n\nAny {MESH_FORMATS} file opens, in any unit and any way up. "
    "You can also drop a file here."
)
_ABOUT_JOINTS = (
    "The mesh is shown as it was sculpted. Drag each joint to where that part should bend. "
    "The creature's rig, clips and exports all follow, and painted weights are kept."
)
_NOT_PAINTED = "The wrapped skin has the creature's own weights. Turn Retopologise off to paint your mesh."
_NOTES_SHOWN = 3


class BindPanel(QWidget):
    def __init__(self, controller: BindController, actions: Mapping[str, QAction]) -> None:
        super().__init__()
        self._controller = controller
        style_as_panel(self)
        self.setFixedWidth(self.fontMetrics().horizontalAdvance("n" * 44))
        self._name, self._invitation = ElidedLabel("title"), label(_INVITATION, "quiet", wrap=True)
        self.notes = label(name="quiet", wrap=True)
        self._listed: ClipLibrary | None = None
        self.scenery = SceneryList(self)
        self.scenery.chosen.connect(lambda choices: controller.place(scenery=choices))
        self.tabs = {page: _toggle(page, tip, partial(controller.set_page, page)) for page, tip in PAGE_TIPS.items()}
        self._tab_row, self._posing = spread(*self.tabs.values()), _group(self._posing_rows(actions))
        rows: list[list[QWidget]] = [
            self._placing_rows(),
            [self.scenery],
            self._joint_rows(actions),
            self._painting_rows(),
        ]
        self._pages = dict(zip(BindPage, map(_group, rows), strict=True))
        area = scrolling_stack(self._invitation, self.notes, *self._pages.values(), spacing=3)
        files = spread(button(actions["bind_file"]), button(actions["unbind"]))
        stack(self, self._name, files, self._tab_row, area, self._posing, spacing=6, growing=area)
        controller.changed.connect(self._refresh)

    def _placing_rows(self) -> list[QWidget]:
        self.import_form = ImportOptionsForm(self._controller.place)
        self.size_row = SliderRow("Size", "Against the size that was found.", (50, 150), 1, suffix=" %")
        self.size_row.slider.origin = 100
        self.size_row.edited.connect(lambda values: self._controller.place(size=values[0] / 100))
        self.shifts = [
            SliderRow(title, "Move it by so much of the creature's size.", (-30, 30), 0.5, suffix="%")
            for title in ("Left", "Upward", "Forward")
        ]
        for shift in self.shifts:
            shift.slider.origin = 0
            shift.edited.connect(self._shift)
        self.pose = ComboBox(
            "Sculpted in", tip="The mesh is carried from this pose to the bind pose. Choose it again after changing it."
        )
        self.pose.activated.connect(lambda: self._controller.place(pose=self.pose.currentData()))
        self.retopologise = check_box(
            "Retopologise", "Wrap the creature's quad skin onto the mesh, and bake the mesh to it."
        )
        self.retopologise.clicked.connect(lambda wanted: self._controller.place(retopologise=wanted))
        pose = row(row_title("Pose"), self.pose)
        return [self.retopologise, pose, self.import_form, self.size_row, *reversed(self.shifts)]

    def _joint_rows(self, actions: Mapping[str, QAction]) -> list[QWidget]:
        view = self._controller.view
        self.mirror_joints = check_box(
            "Mirror", "Move the other side's joint too, and keep the midline's joints on it."
        )
        self.mirror_joints.setChecked(view.mirror)
        self.mirror_joints.clicked.connect(view.set_mirror)
        self.reset = push_button(
            "Reset joints",
            "Put every joint back where it was before any was dragged.",
            lambda: self._controller.move_joint(None),
        )
        views = spread(*(button(actions[f"from_{name.lower()}"]) for name in VIEWS))
        return [label(_ABOUT_JOINTS, "quiet", wrap=True), views, row(self.mirror_joints, ElidedLabel(), self.reset)]

    def _painting_rows(self) -> list[QWidget]:
        controller = self._controller
        self.tools = {
            tool: _toggle(tool or "Look", tip, partial(self._choose_tool, tool)) for tool, tip in _TIPS.items()
        }
        self.bone = ComboBox("Bone")
        self.bone.setToolTip("Red is held wholly by this bone, blue barely, grey not at all. Ctrl+click picks one.")
        self.bone.activated.connect(lambda: controller.set_brush(True, joint=self.bone.currentData()))
        self.radius = SliderRow("Radius", "Against the mesh's size.", (1, 30), 1, suffix=" %")
        self.radius.edited.connect(lambda values: controller.set_brush(radius=values[0] / 100))
        self.strength = SliderRow("Strength", "Of each dab.", (1, 100), 1, suffix=" %")
        self.strength.edited.connect(lambda values: controller.set_brush(strength=values[0] / 100))
        self.mirror = check_box("Mirror", "Paint the other side too, with the other side's bone.")
        self.mirror.clicked.connect(lambda mirrored: controller.set_brush(mirrored=mirrored))
        self.clear = push_button("Clear touch-ups", "Go back to the automatic weights.", controller.clear_paint)
        rows = [
            spread(*self.tools.values()),
            row(row_title("Bone"), self.bone),
            self.radius,
            self.strength,
            row(self.mirror, ElidedLabel(), self.clear),
        ]
        self._brush, self._not_painted = _group(rows), label(_NOT_PAINTED, "quiet", wrap=True)
        return [self._not_painted, self._brush]

    def _posing_rows(self, actions: Mapping[str, QAction]) -> list[QWidget]:
        preview = self._controller.preview
        self.clip = ComboBox("Test pose", tip="Play a clip or hold a frame of it. The brush works on a held frame.")
        self.clip.activated.connect(lambda: preview.choose(self.clip.currentData(), preview.playing))
        self.clip_position = SliderRow("Through", "How far through the clip.", (0, 100), 1, suffix=" %")
        for signal in (self.clip_position.slider.moved, self.clip_position.edited, self.clip_position.unchanged):
            signal.connect(self._scrub)
        preview.advanced.connect(lambda: self.clip_position.show_values([round(100 * preview.fraction)]))
        return [row(row_title("Test pose"), self.clip, button(actions["pause"], icon_only=True)), self.clip_position]

    def _choose_tool(self, tool: BrushTool | None) -> None:
        self._controller.set_brush(tool is not None, tool=tool or self._controller.brush.tool)

    def _shift(self) -> None:
        self._controller.place(shift=tuple(shift.slider.values[0] / 100 for shift in self.shifts))

    def _scrub(self) -> None:
        slider = self.clip_position.slider
        self._controller.preview.scrub(slider.values[0] / 100, slider.held)

    def _refresh(self) -> None:
        controller, result, brush = self._controller, self._controller.result, self._controller.brush
        if controller.creature is None:
            return
        bound = controller.bound
        self._name.setText("Working…" if controller.busy else result.name if result else "Your own mesh")
        self._invitation.setVisible(not bound)
        notes = result.notes if result else ()
        sentences = list(notes[:_NOTES_SHOWN])
        if len(notes) > _NOTES_SHOWN:
            sentences.append(f"Point here for {len(notes) - _NOTES_SHOWN:,} more.")
        self.notes.setText("\n".join(sentences))
        self.notes.setToolTip("".join(f"<p>{escape(note)}</p>" for note in notes))
        self.notes.setVisible(bool(self.notes.text()) and controller.page is BindPage.PLACEMENT)
        self._tab_row.setVisible(bool(bound))
        shown_groups = self._pages[controller.page], None if controller.page is BindPage.JOINTS else self._posing
        usable = {self._pages[BindPage.JOINTS]: controller.can_move_joints, self._posing: bool(result)}
        for group in (*self._pages.values(), self._posing):
            group.setVisible(bool(bound) and group in shown_groups)
            group.setEnabled(usable.get(group, bool(result) and not controller.busy))
        for page, tab in self.tabs.items():
            tab.setChecked(page is controller.page)
        if result is None or result.model.rig is None:
            return
        preview = controller.preview
        if self._listed is not preview.clip_library and preview.clip_library:
            self._listed, skeleton = preview.clip_library, result.model.rig.skeleton
            self.bone.set_items({joint: skeleton.names[joint] for js in skeleton.chains.values() for joint in js[:-1]})
            self.clip.set_items({None: "Bind pose"} | {name: clip_title(name) for name in self._listed.names})
        self.clip.select(preview.clip)
        self.clip_position.setEnabled(self.clip.currentIndex() > 0)
        moved = controller.waiting_moves or result.genome.joint_offsets or (result.pose and result.pose.edited)
        self.reset.setEnabled(bool(moved))
        if controller.busy:
            return
        placement = result.placement
        self.import_form.show_options(result.import_options, placement.orientation, placement.unit or "scaled to fit")
        self._show_choices(result)
        shown = [
            result.import_options.size,
            *result.import_options.shift,
            brush.radius,
            brush.strength,
            preview.fraction,
        ]
        sliders = self.size_row, *self.shifts, self.radius, self.strength, self.clip_position
        for slider, value in zip(sliders, shown, strict=True):
            if not slider.slider.held:
                slider.show_values([round(100 * value, 1)])
        for tool, choice in self.tools.items():
            choice.setChecked(tool == (brush.tool if controller.painting else None))
        self.bone.setCurrentIndex(self.bone.findData(brush.joint))
        self.mirror.setChecked(brush.mirrored)
        self.clear.setEnabled(bool(result.bound.paint))

    def _show_choices(self, result: BindResult) -> None:
        options, pose = result.import_options, result.pose
        guess = "Guess" if options.pose is not None else f"Guess: {pose.title if pose else 'Bind pose'}"
        self.pose.set_items({None: guess, "": "Bind pose"} | {name: name for name in self._controller.pose_names})
        self.pose.select(options.pose)
        self.retopologise.setChecked(options.retopologise)
        self.tabs[BindPage.SCENERY].setVisible(bool(result.pieces))
        self.scenery.show_pieces(result.pieces, options.scenery)
        self._brush.setEnabled(result.painter is not None)
        self._not_painted.setVisible(result.painter is None)


def _toggle(text: str, tip: str, clicked: Callable[[], None]) -> QToolButton:
    toggle = QToolButton()
    toggle.setText(text)
    toggle.setToolTip(tip)
    toggle.setCheckable(True)
    toggle.setFocusPolicy(Qt.FocusPolicy.TabFocus)
    toggle.clicked.connect(lambda: clicked())
    return toggle


def _group(rows: list[QWidget]) -> QWidget:
    group = QWidget()
    stack(group, *rows, spacing=3).setContentsMargins(0, 0, 0, 0)
    return group
