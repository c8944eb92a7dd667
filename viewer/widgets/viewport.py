"""The large viewport, which shows one creature with a camera to orbit, pan and zoom."""

from dataclasses import replace
from typing import TYPE_CHECKING, NamedTuple

import numpy as np
from numpy.typing import NDArray
from PySide6.QtCore import QEasingCurve, QPointF, Qt, QVariantAnimation, Signal
from PySide6.QtGui import QColor, QKeyEvent, QMouseEvent

from beastwright.core.vectors import Floats
from beastwright.viewer.render.options import DrawItem, RenderOptions, ViewRect
from beastwright.viewer.scene.camera import NEAREST, Camera
from beastwright.viewer.scene.lighting import LIGHTINGS
from beastwright.viewer.scene.model import RenderModel, RenderPose
from beastwright.viewer.tools.align_models import alignment
from beastwright.viewer.widgets.frame_widget import FrameWidget
from beastwright.viewer.widgets.gl_widget import RADIANS_PER_PIXEL, ZOOM_PER_NOTCH

if TYPE_CHECKING:
    from beastwright.viewer.render.renderer import Renderer

FILL = 0.82
_GLIDE_MS = 260
_SHRUNK = 0.88  # The camera comes in once a creature is smaller than this fraction of its framed size.
_PART_FILL = 0.35  # A part takes this fraction of the view, which leaves it space to grow.


class ViewRequest(NamedTuple):
    size: tuple[int, int]
    model: RenderModel | None
    camera: Camera
    posed: RenderPose | None
    render_options: RenderOptions
    revision: int

    def draw(self, renderer: "Renderer") -> NDArray[np.uint8]:
        if self.model:
            renderer.resources.on_gpu(self.model).revise(self.revision)
        item = DrawItem(ViewRect(0, 0, *self.size), self.model, self.camera, self.posed)
        return renderer.draw(self.size, [item], self.render_options)


class Viewport(FrameWidget[ViewRequest]):
    stepped = Signal(int)
    """An arrow key asks for the previous (-1) or next (1) creature."""

    def __init__(self) -> None:
        super().__init__()
        self.setAccessibleName("View of the creature")
        self.model: RenderModel | None = None
        self.posed: RenderPose | None = None
        self.camera = Camera()
        self.render_options = RenderOptions(cast_shadows=True, floor=True)
        self.fill = FILL
        """A framed creature takes this fraction of the view."""
        self.framed = True  # New models and sizes are framed until the artist pans or zooms.
        self._fitted: Floats = np.zeros((1, 3))  # This outline was framed last. It is in the current model's space.
        self._live = self._playing = False
        self._revision = 0  # It counts the changes that have been made to a model's vertices in place.
        self._sweep: Floats | None = None
        self._glide = QVariantAnimation(self, duration=_GLIDE_MS, easingCurve=QEasingCurve(QEasingCurve.Type.OutQuad))
        self._glide.setStartValue(0.0)
        self._glide.setEndValue(1.0)
        self._glide.valueChanged.connect(self._glided)
        self._glide_fraction = 0.0

    @property
    def animating(self) -> bool:
        return self._live or self._playing

    @property
    def view_size(self) -> tuple[int, int]:
        return self.width(), self.height()

    def show_model(self, model: RenderModel | None) -> None:
        if model is not self.model:
            self.model, self.posed = model, None
            self.refit()

    def reshape(self, model: RenderModel) -> None:
        """Show another shape of the creature on show, with its torso where it was."""
        if not (self.model and self.model.landmarks):
            self.show_model(model)
            return
        scale, offset = alignment(self.model.landmarks, model.landmarks)
        self.camera, self.model, self.posed = self.camera.carried(scale, offset), model, None
        self._fitted = self._fitted * scale + offset
        self.keep_in_view()
        self.view_changed()
        self.redraw()

    def carry_camera(self, before: RenderModel, after: RenderModel) -> None:
        """Keep the camera where it is in metres, when one model of a creature takes the place of another."""
        self.camera = self.camera.carried(before.metres / after.metres, after.from_metres(before.middle))

    def set_live(self, live: bool) -> None:
        """While a drag sends a stream of shapes, the camera holds still and the picture may be rough."""
        if live != self._live:
            self._live = live
            self.hold_still()
            self.keep_in_view()
            if not live:
                self.moved()

    def outline_of(self, model: RenderModel) -> Floats:
        """Return the points that framing has to show."""
        return (self.posed or model).outline if self._sweep is None else self._sweep

    def set_clip_outline(self, sweep: Floats | None) -> None:
        """Keep the outline of a whole clip in view, or with None the creature at rest."""
        self._sweep = sweep
        self.keep_in_view()

    def show_frame(self, posed: RenderPose | None, playing: bool) -> None:
        """Show one frame of a clip. While the clip plays, the picture may be of low quality."""
        if (posed, playing) != (self.posed, self._playing):
            self.posed, self._playing = posed, playing
            self.view_changed()
            self.redraw()

    def hold_still(self) -> None:
        self._glide.stop()

    def view_changed(self) -> None:
        """It is called when the model, the camera or the size of the view has changed."""

    def moved(self) -> None:
        self.view_changed()
        super().moved()

    def set_render_options(self, render_options: RenderOptions) -> None:
        self.render_options = render_options
        self.redraw()

    def frame(self, camera: Camera | None = None) -> None:
        """Show the whole creature, from the side that `camera` is on or from where the view is."""
        self.set_camera(camera or self.camera, framed=True)

    def set_camera(self, camera: Camera, framed: bool) -> None:
        self.camera, self.framed = camera, framed
        self.refit()

    def close_in(self, points: Floats, radius: float) -> None:
        """Bring one part, with this centre line and thickness, to the middle of the view, and near."""
        corners = (points[:, None] + radius * np.vstack([np.eye(3), -np.eye(3)])).reshape(-1, 3)
        self.camera = self.camera.framing(corners, self.width() / self.height(), _PART_FILL, at_least=NEAREST)
        self.framed = False
        self.moved()

    def refit(self) -> None:
        if self.model and self.framed:
            self._fitted = self.outline_of(self.model)
            self.camera = self._framing(self._fitted)
        self.view_changed()
        self.redraw()

    def _framing(self, outline: Floats) -> Camera:
        return self.camera.framing(outline, self.width() / self.height(), fill=self.fill)

    def keep_in_view(self) -> None:
        """Glide back from a creature that has outgrown the view, and in to one that has shrunk."""
        if self.model and self.framed and not self._live and self._glide.state() != self._glide.State.Running:
            outline = self.outline_of(self.model)
            pixels = self.camera.pixels(outline, self.view_size)
            shrunk = self._framing(outline).distance < _SHRUNK * self._framing(self._fitted).distance
            if shrunk or (pixels < 0).any() or (pixels > self.view_size).any():
                self._glide_fraction = 0.0
                self._glide.start()

    def _glided(self, share: float) -> None:
        if self.model and self.framed and share > self._glide_fraction:
            step, self._glide_fraction = (share - self._glide_fraction) / (1 - self._glide_fraction), share
            self._fitted = self.outline_of(self.model)
            now, goal = (np.array([c.distance, *c.target]) for c in (self.camera, self._framing(self._fitted)))
            distance, x, y, z = (now + (goal - now) * step).tolist()
            self.camera = replace(self.camera, distance=distance, target=(x, y, z))
            self.moved()

    def resized(self) -> None:
        self.refit()

    def background(self) -> QColor:
        return QColor.fromRgbF(*LIGHTINGS[self.render_options.lighting].backdrop_at(0.3))

    def is_blank(self, request: ViewRequest) -> bool:
        return request.model is None

    def frame_request(self, rough: bool) -> ViewRequest:
        """A rough picture keeps its shadows while only the camera moves."""
        turning = self.draft_quality and not (self._live or self._playing)
        render_options = replace(
            self.render_options,
            smooth=not rough,
            low_lod=rough and bool(self.model and self.model.bones) and not self.render_options.wireframe,
            supersampled=not self.software,
            cast_shadows=self.render_options.cast_shadows and (turning or not rough),
        )
        model, render_options = self.to_draw(render_options)
        size = self.pixels.width(), self.pixels.height()
        return ViewRequest(size, model, self.camera, self.posed, render_options, self._revision)

    def to_draw(self, render_options: RenderOptions) -> tuple[RenderModel | None, RenderOptions]:
        """Return the model and the options to draw with. A subclass can substitute either."""
        return self.model, render_options

    def dragged(self, by: QPointF, event: QMouseEvent) -> None:
        shifted = event.modifiers() & Qt.KeyboardModifier.ShiftModifier
        if event.buttons() & Qt.MouseButton.LeftButton and not shifted:
            self.orbit(by)
        else:
            self.pan(by)

    def orbit(self, by: QPointF) -> None:
        self.camera = self.camera.orbited(-by.x() * RADIANS_PER_PIXEL, by.y() * RADIANS_PER_PIXEL)

    def pan(self, by: QPointF) -> None:
        self.camera, self.framed = self.camera.panned(by.x() / self.height(), -by.y() / self.height()), False

    def zoom(self, notches: float, toward: QPointF) -> None:
        away = (toward - QPointF(self.width(), self.height()) / 2) / self.height()
        self.camera = self.camera.zoomed(ZOOM_PER_NOTCH**notches, away.x(), -away.y())
        self.framed = False
        self.moved()

    def mouseDoubleClickEvent(self, event: QMouseEvent) -> None:
        super().mouseDoubleClickEvent(event)
        self.frame()

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() in (Qt.Key.Key_Left, Qt.Key.Key_Right):
            self.stepped.emit(-1 if event.key() == Qt.Key.Key_Left else 1)
        else:
            event.ignore()
