"""The bar under the viewport that morphs one creature into another."""

from PySide6.QtWidgets import QHBoxLayout, QLabel, QWidget

from beastwright.app.state.design_session import BlendSession
from beastwright.app.window.context import AppContext
from beastwright.app.window.services.model_cache import ModelKey
from beastwright.app.window.services.thumbnail_cache import SIZE
from beastwright.app.window.widgets.basic import plain_tip, push_button, style_as_panel
from beastwright.app.window.widgets.slider_row import SliderRow


class BlendBar(QWidget):
    def __init__(self, context: AppContext) -> None:
        super().__init__()
        self._context = context
        self.blend: BlendSession | None = None
        style_as_panel(self)
        self.row = SliderRow("Blend", "How far it is from the first creature to the second.", (0, 100), 1, suffix=" %")
        self.row.title.hide()
        self.row.paced = context.paced
        context.preview.built.connect(self.row.catch_up)
        self.row.slider.moved.connect(self._follow_slider)
        self.row.edited.connect(self._follow_slider)
        self.row.unchanged.connect(self._follow_slider)
        self.keep = push_button("Keep", "Add the creature on show to the pool.", self._keep)
        self._pictures = QLabel(), QLabel()
        layout = QHBoxLayout(self)
        layout.setSpacing(12)
        for widget in (self._pictures[0], self.row, self._pictures[1], self.keep):
            layout.addWidget(widget, widget is self.row)
        for picture in self._pictures:
            picture.setFixedSize(SIZE)
        context.thumbnails.drawn.connect(self._show_ends)

    def refresh(self) -> None:
        if self.blend:
            self.blend.reload()
            self.row.show_values([round(100 * self.blend.fraction)])
            self._show_ends()
            self._show_blend(self.blend)

    def _follow_slider(self) -> None:
        if self.blend:
            self.blend.fraction = self.row.slider.values[0] / 100
            self._show_blend(self.blend)

    def _show_blend(self, blend: BlendSession) -> None:
        self.keep.setEnabled(0 < blend.fraction < 1)
        self._context.preview.show(blend.genome, self._context.grown_geometry, settled=not self.row.slider.held)

    def _show_ends(self) -> None:
        if self.blend:
            for label, end, creature in zip(self._pictures, self.blend.ends, self.blend.creatures, strict=True):
                label.setToolTip(plain_tip(creature.name))
                if picture := self._context.thumbnails.get(
                    ModelKey(end, self._context.grown_geometry), self.devicePixelRatioF()
                ):
                    label.setPixmap(picture)
                else:
                    label.clear()

    def _keep(self) -> None:
        context = self._context
        if self.blend and context.run_edit(self.blend.keep) and (kept := self.blend.kept):
            context.announced.emit(f"Kept as {kept.name}. Esc shows it between its parents.")
