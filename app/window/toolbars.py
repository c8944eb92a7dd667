"""The bar above the creatures and the line of hints below them."""

from collections.abc import Mapping

from PySide6.QtCore import Qt
from PySide6.QtGui import QAction
from PySide6.QtWidgets import QSizePolicy, QToolBar, QWidget

from beastwright.app.window.central_view import CentralView
from beastwright.app.window.context import AppContext
from beastwright.app.window.widgets.basic import ElidedLabel, button, label, row
from beastwright.app.window.widgets.status_bar import StatusBar
from beastwright.viewer.render.renderer import floor_spacing


class MainToolBar(QToolBar):
    def __init__(self, context: AppContext, central_view: CentralView, actions: Mapping[str, QAction]) -> None:
        super().__init__("Toolbar", movable=False)
        self.setObjectName("toolbar")
        self.setContextMenuPolicy(Qt.ContextMenuPolicy.PreventContextMenu)
        self._context, self._central_view = context, central_view
        self._generation, self._page, self._name = label(), label(), ElidedLabel("title")
        self._generation.setAlignment(Qt.AlignmentFlag.AlignCenter)
        self._generation.setMinimumWidth(self.fontMetrics().horizontalAdvance("Generation 00 of 00"))

        def stepper(before: str, text: QWidget, after: str) -> QWidget:
            return row(button(actions[before], "flat", True), text, button(actions[after], "flat", True))

        def toggles(*keys: str) -> QWidget:
            return row(*(button(actions[key]) for key in keys), spacing=2)

        breed = button(actions["breed"], "primary")
        breed.setMinimumWidth(self.fontMetrics().horizontalAdvance("Breed again") + 62)  # its text changes
        self._pager = stepper("previous_page", self._page, "next_page")
        self._for_grid = row(
            row(button(actions["roll"]), breed, button(actions["blend"]), spacing=6),
            stepper("back", self._generation, "forward"),
            self._pager,
            ElidedLabel(),
            row(
                *(button(actions[key], icon_only=key == "pause") for key in ("idle", "walk", "run", "pause")), spacing=2
            ),
            spacing=8,
        )
        self._pick = button(actions["pick"])
        self._bind, self._mesh = button(actions["bind"]), button(actions["mesh"])
        self._benches = row(button(actions["design"]), button(actions["pose"]), self._bind, spacing=2)
        views = toggles("wireframe", "skeleton", "floor", "shadow")
        self._for_viewport = row(
            button(actions["grid"]),
            self._name,
            self._pick,
            button(actions["frame"]),
            views,
            spacing=14,
        )
        for group in (self._for_grid, self._for_viewport):
            group.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Fixed)
        ending = row(toggles("skin", "proxy"), self._mesh, spacing=2), self._benches, button(actions["export"])
        bar = row(self._for_grid, self._for_viewport, *ending, spacing=8)
        self.addWidget(bar)
        central_view.changed.connect(self._refresh)

    def _refresh(self) -> None:
        document, central_view = self._context.document, self._central_view
        shown, hidden = (self._for_grid, self._for_viewport)[:: -1 if central_view.close_up else 1]
        hidden.hide()  # first, or the window would widen to hold both
        self._bind.setVisible(central_view.close_up)
        shown.show()
        for widget in (self._pick, self._benches):
            widget.setVisible(not central_view.blend_bar.blend)
        self._mesh.setVisible(bool(document.meshed))
        self._generation.setText(f"Generation {document.position} of {len(document.generations)}")
        self._page.setText(f"Page {central_view.page + 1} of {central_view.pages}")
        self._pager.setVisible(central_view.pages > 1)
        if blend := central_view.blend_bar.blend:
            self._name.setText("Between " + " and ".join(creature.name for creature in blend.creatures))
        elif central_view.viewed:
            parents = document.pool.parent_names(central_view.viewed.id)
            self._name.setText(central_view.viewed.name + (f",  from {' and '.join(parents)}" if parents else ""))


class MainStatusBar(StatusBar):
    def __init__(self, context: AppContext, central_view: CentralView) -> None:
        super().__init__(context)
        self._central_view = central_view
        central_view.changed.connect(self._refresh)

    def _refresh(self) -> None:
        self.advise(self._advice())
        model = self._central_view.shown_viewport.model if self._central_view.close_up else None
        if model is None:
            self.facts.clear()
            return
        count = (
            f"{len(model.rig.controls):,} controls"
            if model.rig and self._central_view.pose_session
            else f"{len(model.surface.faces):,} triangles"
        )
        facts = f"{model.metres:.2g} m at rest · floor lines {floor_spacing(model):g} m · {model.joints} joints"
        self.facts.setText(f"{facts} · {count if model.bones else 'refining…'}")

    def _advice(self) -> str:
        document = self._context.document
        if pose_session := self._central_view.pose_controller.pose_session:
            if pose_session.clip:
                return "Choose a frame and pose: each change is a key. Drag keys to retime them. Space plays."
            if self._central_view.pose_room.view.selected:
                return "Drag the handle, an arrow or a ring. Backspace resets it, X mirrors edits, and K starts a clip."
            return "Drag a handle, or click a limb for its finer ones. Poses are kept; Ctrl+Z takes a change back."
        if self._central_view.mode == "physics":
            return "Drag the creature to pull it, or click to poke it. Space restarts, K bakes, and J leaves."
        if self._central_view.binding:
            if self._central_view.bind_room.view.radius:
                return "Drag on the mesh to paint, and beside it to orbit. Shift smooths; Ctrl+click picks a bone."
            if self._central_view.bind_controller.piece:
                return "Check the fit with Skeleton, or against Skin. Choose a brush to touch up the weights."
            return "One moment." if self._central_view.bind_controller.busy else "Choose a mesh, or drop one here."
        if self._central_view.design_controller.part and not self._central_view.playback_controller.creature:
            return "Shape the part here or in the panel. A click beside the creature goes back to its traits."
        if self._central_view.design_controller.part:
            return "These genes shape every generated clip, and are bred like any others."
        if self._central_view.design_controller.design:
            return "Drag a slider, or click a part of the creature to select it. Edits are kept; Ctrl+Z takes one back."
        if self._central_view.blend_bar.blend:
            return "Drag the slider from one creature to the other, and press Keep where you like it."
        if self._central_view.viewed:
            return "Drag to orbit, Shift-drag to pan, scroll to zoom. Left and Right show the others; Esc goes back."
        if len(document.picks) == 1:
            return "Press Space for variations of this one, or click more parents to mix them."
        if document.picks:
            blend = {2: ", or M to morph between them", 4: ", or M for a grid between them"}.get(
                len(document.picks), ""
            )
            return f"Press Space to breed these {len(document.picks)} parents{blend}."
        if not document.members:
            return "Press R to roll some creatures."
        if document.parents:
            return "Click the best children and press Space. Double-click for a closer look; Ctrl+E exports."
        return "Click the creatures that you like, then press Space to breed them. W makes them walk; R rolls new ones."
