"""Up to 25 creatures in one OpenGL widget, all turning together."""

import math
import time
from collections.abc import Sequence
from dataclasses import dataclass, replace

from OpenGL import GL
from PySide6.QtCore import QEvent, QPoint, QPointF, QRect, QRectF, Qt, QTimer, Signal
from PySide6.QtGui import QContextMenuEvent, QKeyEvent, QMouseEvent, QPainter

from beastwright.viewer.render.gl_objects import Framebuffer
from beastwright.viewer.render.options import DrawItem, RenderOptions, ViewRect
from beastwright.viewer.scene.camera import Camera
from beastwright.viewer.scene.clip_playback import BakedClip, ClipPlayer
from beastwright.viewer.scene.lighting import LIGHTINGS
from beastwright.viewer.scene.model import RenderModel, RenderPose
from beastwright.viewer.widgets.cell_label import CAPTION, CellLabel, Overlay, paint_card
from beastwright.viewer.widgets.gl_widget import RADIANS_PER_PIXEL, GLWidget

SIDE = 5
_GAP = 6
_TICK_MS = 16
_STAGGER = 0.37  # Cells are this many seconds apart, so that they do not walk in step.
_REFINING_SECONDS = 0.03  # Smoothing gets this much of each frame, so that the window stays responsive.
_STEPS = {Qt.Key.Key_Left: (-1, 0), Qt.Key.Key_Right: (1, 0), Qt.Key.Key_Up: (0, -1), Qt.Key.Key_Down: (0, 1)}


@dataclass(frozen=True)
class Cell:
    card: CellLabel
    model: RenderModel | None
    loop: BakedClip | None = None
    provisional: bool = False
    """A finer model is on its way, so this one casts no shadow."""


@dataclass(frozen=True)
class _Drawn:
    """It records what one cell's pixels show."""

    cell: Cell
    camera: Camera
    smooth: bool
    nearest: float
    """The camera comes no closer than in its first view, so that a creature does not swell as it turns."""
    framing: Camera
    player: ClipPlayer | None
    seconds: float

    def differs(self, cell: Cell, camera: Camera, seconds: float) -> bool:
        """A finer model of the same creature is no reason to draw a rough picture over a smooth one."""
        same_creature = self.cell.card.name == cell.card.name and bool(self.cell.model) == bool(cell.model)
        moved = self.camera != camera or self.cell.loop is not cell.loop or (cell.loop and self.seconds != seconds)
        return bool(moved or not (same_creature or self.cell.model is cell.model))


class Grid(GLWidget):
    """It keeps its pixels between frames, and redraws only the cells that have changed."""

    picked = Signal(int)
    opened = Signal(int)
    menu_wanted = Signal(QPoint)
    current_changed = Signal()

    def __init__(self) -> None:
        super().__init__(resident_models=SIDE * SIDE)
        self.setUpdateBehavior(GLWidget.UpdateBehavior.PartialUpdate)
        self.setMouseTracking(True)
        self.setMinimumSize(320, 200)
        self.setAccessibleName("Grid of creatures")
        self.camera = Camera()
        self.cells: Sequence[Cell] = ()
        self.current: int | None = None
        """The keyboard acts on this cell."""
        self.side = SIDE
        """There are this many columns."""
        self._seconds, self._started = 0.0, 0.0
        self._ticker = QTimer(self, interval=_TICK_MS, timerType=Qt.TimerType.PreciseTimer)
        self._ticker.timeout.connect(self._tick)
        self._busy = False
        self._hovered: int | None = None
        self._last_picked: int | None = None
        self._drawn: dict[int, _Drawn] = {}
        self.render_options = RenderOptions(context=True)
        self._cards: dict[int, CellLabel] = {}
        self._overlays: dict[int, Overlay] = {}
        overlays = self._overlays
        self.destroyed.connect(lambda: overlays.clear())  # Pixmaps must be freed on the UI thread.

    def initializeGL(self) -> None:
        super().initializeGL()
        self._pictures = Framebuffer()  # It keeps the smooth cells, so that a new label does not draw them again.

    def set_busy(self, busy: bool) -> None:
        """While new creatures are being made, a software driver does no smoothing, and leaves the cores to that."""
        if busy != self._busy:
            self._busy = busy
            if not busy:
                self.update()

    def set_lighting(self, lighting: str) -> None:
        self.render_options = replace(self.render_options, lighting=lighting)
        self._drawn.clear()
        self.update()

    @property
    def playing(self) -> bool:
        return self._ticker.isActive()

    @property
    def draft_quality(self) -> bool:
        return super().draft_quality or (self.playing and self.renderer.software)

    @property
    def settled(self) -> bool:
        """Every cell shows its model at full quality."""
        return all(self._shows_model(index) and self._drawn[index].smooth for index in range(len(self.cells)))

    def pose_of(self, index: int) -> RenderPose | None:
        """Return the frame of its clip that a cell shows now, if it has a clip."""
        cell = self.cells[index]
        if not (cell.model and cell.loop):
            return None
        return ClipPlayer(cell.model, cell.loop).at(self._seconds + _STAGGER * index)

    def play(self, playing: bool) -> None:
        """Start or stop the cells' clips. A stopped cell keeps its pose."""
        if playing and not self.playing:
            self._started = time.perf_counter() - self._seconds
            self._ticker.start()
        elif self.playing and not playing:
            self._ticker.stop()
            self.update()

    def _tick(self) -> None:
        if not self.window().isMinimized():
            self._seconds = time.perf_counter() - self._started
            self.update()

    def show_cells(self, cells: Sequence[Cell], total: int) -> None:
        """`total` counts every page. A small generation gets larger cells."""
        side = min(max(math.ceil(math.sqrt(total)), 1), SIDE)
        if (cells, side) == (self.cells, self.side):
            return
        if side != self.side or len(cells) != len(self.cells):
            self._drawn.clear()
        self.cells, self.side = cells, side
        if self.current is not None and self.current >= len(cells):
            self.current = None
        self.update()

    def set_current(self, index: int | None) -> None:
        self.current = index
        card = self.cells[index].card if index is not None and index < len(self.cells) else None
        self.setAccessibleDescription(card.name + ", a parent" * bool(card.pick) if card else "")
        self.update()
        self.current_changed.emit()

    def reset_view(self) -> None:
        self.camera = Camera()
        self.moved()

    def cell_rect(self, index: int) -> QRectF:
        box, ratio = self._box(index), self.devicePixelRatioF()
        return QRectF(box.x() / ratio, box.y() / ratio, box.width() / ratio, box.height() / ratio)

    def cell_at(self, point: QPointF) -> int | None:
        return next((index for index in range(len(self.cells)) if self.cell_rect(index).contains(point)), None)

    def resizeGL(self, width: int, height: int) -> None:
        self._drawn.clear()
        self.moved()

    def paintGL(self) -> None:
        if not self._drawn:
            self._cards.clear()
            ground = self.palette().window().color()
            GL.glClearColor(ground.redF(), ground.greenF(), ground.blueF(), 1)
            GL.glClear(GL.GL_COLOR_BUFFER_BIT)
        cells = [
            replace(cell, card=replace(cell.card, hovered=index == self._hovered, current=index == self.current))
            for index, cell in enumerate(self.cells)
        ]
        before = dict(self._drawn)
        stale = {
            i for i, cell in enumerate(cells) if i not in before or before[i].differs(cell, self.camera, self._seconds)
        }
        smoothed = (
            set() if self.draft_quality or (self._busy and self.renderer.software) else self._smooth(cells, stale)
        )
        changed = stale | smoothed | {i for i, cell in enumerate(cells) if self._cards.get(i) != cell.card}
        kept = smoothed | {i for i in changed - stale if before[i].smooth and before[i].cell.model}
        for index in kept:
            self._pictures.copy_area(self.defaultFramebufferObject(), *self._area(index))
        rough = replace(self.render_options, smooth=False, context=False, low_lod=self.draft_quality)
        self._draw(self.defaultFramebufferObject(), {index: cells[index] for index in changed - kept}, rough)
        self._paint_labels({index: cells[index].card for index in changed})

    def _smooth(self, cells: Sequence[Cell], stale: set[int]) -> set[int]:
        """Draw as many cells well as there is time for, and return which."""
        deadline, done = time.perf_counter() + (_REFINING_SECONDS if self.renderer.software else math.inf), set()
        for index, cell in enumerate(cells):
            if cell.model and (index in stale or not (self._drawn[index].smooth and self._shows_model(index))):
                if time.perf_counter() > deadline:
                    QTimer.singleShot(0, self, self.update)  # Qt drops an update that is asked for while painting.
                    break
                self._pictures.bind(self.pixels.width(), self.pixels.height())
                self._draw(self._pictures.id, {index: cell}, replace(self.render_options, context=not cell.provisional))
                done.add(index)
        return done

    def _paint_labels(self, cards: dict[int, CellLabel]) -> None:
        lighting, ratio = LIGHTINGS[self.render_options.lighting], self.devicePixelRatioF()
        with QPainter(self) as painter:
            for index, card in cards.items():
                if self._cards.get(index) != card:
                    overlay = paint_card(card, self._box(index).size(), ratio, self.palette(), self.font(), lighting)
                    self._cards[index], self._overlays[index] = card, overlay
                for place, piece in self._overlays[index]:
                    painter.drawPixmap(self.cell_rect(index).topLeft() + place, piece)

    def _shows_model(self, index: int) -> bool:
        return index in self._drawn and self._drawn[index].cell.model is self.cells[index].model

    def _area(self, index: int) -> ViewRect:
        box = self._box(index)
        return ViewRect(box.x(), self.pixels.height() - box.y() - box.height(), box.width(), box.height())

    def _draw(self, target: int, cells: dict[int, Cell], render_options: RenderOptions) -> None:
        ratio, shots = self.devicePixelRatioF(), []
        for index, cell in cells.items():
            box, before = self._box(index), self._drawn.get(index)
            area = self._area(index)
            same = before if before and (before.cell.model, before.cell.loop) == (cell.model, cell.loop) else None
            player = same.player if same else ClipPlayer(cell.model, cell.loop) if cell.model and cell.loop else None
            camera, nearest = self.camera, same.nearest if same else 0.0
            if same and same.camera == camera:
                camera = same.framing
            elif cell.model:
                caption, outline = 0.7 * CAPTION * ratio / box.height(), (player or cell.model).outline
                aspect, fill = box.width() / (box.height() * (1 - caption)), 0.9 * (1 - caption)
                nearest = nearest or Camera().framing(outline, aspect, fill).distance
                camera = camera.framing(outline, aspect, fill, nearest, lift=caption / 2)
            shots.append(
                DrawItem(area, cell.model, camera, player.at(self._seconds + _STAGGER * index) if player else None)
            )
            smooth = render_options.smooth or not cell.model
            self._drawn[index] = _Drawn(cell, self.camera, smooth, nearest, camera, player, self._seconds)
        self.renderer.draw(target, shots, render_options)

    def _box(self, index: int) -> QRect:
        """The result is in device pixels, so that every edge is sharp at any scale."""
        gap, whole = round(_GAP * self.devicePixelRatioF()), self.pixels
        width, height = (whole.width() - gap) // self.side, (whole.height() - gap) // self.side
        row, column = divmod(index, self.side)
        return QRect(gap + column * width, gap + row * height, width - gap, height - gap)

    def dragged(self, by: QPointF, event: QMouseEvent) -> None:
        self.orbit(by)

    def orbit(self, by: QPointF) -> None:
        self.camera = self.camera.orbited(-by.x() * RADIANS_PER_PIXEL, by.y() * RADIANS_PER_PIXEL)

    def clicked(self, event: QMouseEvent) -> None:
        index = self.cell_at(event.position())
        if event.button() == Qt.MouseButton.LeftButton and index is not None:
            self._last_picked = index
            self.set_current(index)
            self.picked.emit(index)

    def mousePressEvent(self, event: QMouseEvent) -> None:
        self._last_picked = None
        if event.button() in (Qt.MouseButton.LeftButton, Qt.MouseButton.MiddleButton):
            super().mousePressEvent(event)
        else:
            event.ignore()

    def mouseDoubleClickEvent(self, event: QMouseEvent) -> None:
        index = self.cell_at(event.position())
        if event.button() != Qt.MouseButton.LeftButton or index is None:
            self.mousePressEvent(event)
            return
        super().mouseDoubleClickEvent(event)
        if index == self._last_picked:
            self.picked.emit(index)  # This undoes the first of the two clicks.
        self.set_current(index)
        self.opened.emit(index)

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        super().mouseMoveEvent(event)
        self._hover(None if event.buttons() else self.cell_at(event.position()))

    def leaveEvent(self, event: QEvent) -> None:
        self._hover(None)

    def contextMenuEvent(self, event: QContextMenuEvent) -> None:
        by_key = event.reason() == QContextMenuEvent.Reason.Keyboard
        index = self.current if by_key else self.cell_at(QPointF(event.pos()))
        if index is not None:
            self.set_current(index)
            self.menu_wanted.emit(event.globalPos())

    def keyPressEvent(self, event: QKeyEvent) -> None:
        step = _STEPS.get(Qt.Key(event.key()))
        if step and self.cells:
            index = 0 if self.current is None else self.current + step[0] + step[1] * self.side
            self.set_current(index if 0 <= index < len(self.cells) else self.current)
        elif event.key() in (Qt.Key.Key_Return, Qt.Key.Key_Enter) and self.current is not None:
            self.opened.emit(self.current)
        else:
            event.ignore()

    def _hover(self, index: int | None) -> None:
        if index != self._hovered:
            self._hovered = index
            self.update()
