"""Follows a drag of a part over the body, and works out what a drop would make."""

from PySide6.QtCore import QObject, Signal

from beastwright.app.state.part_drag import PartDrag, describe
from beastwright.core.errors import GeneError
from beastwright.core.genetics.attaching import Spot
from beastwright.core.vectors import Floats
from beastwright.viewer.tools.surface_picker import SurfacePicker
from beastwright.viewer.widgets.design_viewport import DesignViewport


class PartDragger(QObject):
    tried = Signal(object)
    """It has the genome that a drop would now give."""
    dropped = Signal(object, object)
    """It has the `PartDrag`, and the `Spot` or None if the pointer was off the body."""

    def __init__(self, viewport: DesignViewport) -> None:
        super().__init__(viewport)
        self._viewport = viewport
        self._drag: tuple[PartDrag, SurfacePicker] | None = None
        self._spot: Spot | None = None

    @property
    def active(self) -> bool:
        return self._drag is not None

    def start(self, drag: PartDrag) -> None:
        view = self._viewport
        if model := view.model:
            view.hold_still()
            self._drag = drag, SurfacePicker(model, view.camera, view.view_size, drag.root, drag.carriers(model.parts))
            self._spot = None

    def move(self, pixel: Floats) -> None:
        if self._drag is None:
            return
        (drag, picker), in_view = self._drag, ((pixel >= 0) & (pixel < self._viewport.view_size)).all()
        self._spot = picker.spot_at(pixel) if in_view else None
        root, hint = drag.root, f"{drag.title}: drop it on the body"
        if self._spot:
            try:
                dropped = drag.dropped_at(self._spot)
                root, hint = dropped.root, describe(dropped)
            except GeneError:
                hint = "There is no room for it here"
        self._viewport.show_drop(pixel if in_view else None, hint, root is not drag.root)
        self.tried.emit(root)

    def drop(self) -> None:
        if self._drag:
            drag = self._drag[0]
            self.cancel()
            self.dropped.emit(drag, self._spot)

    def cancel(self) -> None:
        if self._drag:
            self._drag = None
            self._viewport.end_drop()
