"""The palette of parts under the viewport, with the symmetry that new parts take."""

from PySide6.QtCore import QEvent, QPoint, QSignalBlocker, QSize, Qt, Signal
from PySide6.QtGui import QIcon, QKeyEvent, QMouseEvent, QPixmap, QWheelEvent
from PySide6.QtWidgets import QApplication, QListView, QListWidget, QListWidgetItem, QTabBar, QWidget

from beastwright.app.window.modes.design.controller import DesignController
from beastwright.app.window.widgets.basic import ComboBox, ElidedLabel, row, stack, style_as_panel
from beastwright.app.window.widgets.key_events import is_typing
from beastwright.app.window.widgets.number_field import NumberField
from beastwright.app.window.widgets.theme import icon
from beastwright.core.genes.builders import MAX_COPIES, SYMMETRY
from beastwright.core.genetics.attaching import Symmetry
from beastwright.core.genetics.part_presets import PartPreset, part_presets
from beastwright.core.resources import asset_path

PICTURE = QSize(72, 54)


class PresetList(QListWidget):
    """It keeps the mouse throughout a drag, so the window's shortcuts, such as Escape, still work."""

    chosen = Signal(object)
    drag_started = Signal(object)
    drag_moved = Signal(QPoint)
    """The position is on the screen."""
    drag_ended = Signal()
    left = Signal()
    """The keyboard should go back to the viewport."""

    def __init__(self) -> None:
        super().__init__()
        self.presets = part_presets()
        self.setObjectName("presets")
        self.setAccessibleName("Parts to attach")
        self.setViewMode(QListView.ViewMode.IconMode)
        self.setMovement(QListView.Movement.Static)
        self.setWrapping(False)
        self.setIconSize(PICTURE)
        self.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self.setHorizontalScrollMode(QListView.ScrollMode.ScrollPerPixel)
        self.setVerticalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOn)
        height = PICTURE.height() + self.fontMetrics().height() + 10
        self.setFixedHeight(height + 11)
        for preset in self.presets:
            item = QListWidgetItem(_picture(preset), preset.title, self)
            item.setSizeHint(
                QSize(max(PICTURE.width(), self.fontMetrics().horizontalAdvance(preset.title) + 6) + 6, height)
            )
            item.setToolTip("Drag it onto the body, or click to attach it to the selected part.")
        self._pressed: tuple[PartPreset, QPoint] | None = None
        self._dragging = False

    def mousePressEvent(self, event: QMouseEvent) -> None:
        at = event.position().toPoint()
        if event.button() == Qt.MouseButton.LeftButton and (index := self.indexAt(at)).isValid():
            self._pressed, self._dragging = (self.presets[index.row()], at), False

    def mouseDoubleClickEvent(self, event: QMouseEvent) -> None:
        """The first click has attached the part."""

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        if self._pressed is None:
            return
        (preset, start), at = self._pressed, event.position().toPoint()
        if not self._dragging and (at - start).manhattanLength() >= QApplication.startDragDistance():
            self._dragging = True
            self.viewport().setCursor(Qt.CursorShape.ClosedHandCursor)
            self.drag_started.emit(preset)
        if self._dragging:
            self.drag_moved.emit(self.viewport().mapToGlobal(at))

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        if self._pressed and event.button() == Qt.MouseButton.LeftButton:
            preset, self._pressed = self._pressed[0], None
            self.viewport().unsetCursor()
            if self._dragging:
                self.drag_ended.emit()
            else:
                self.chosen.emit(preset)

    def wheelEvent(self, event: QWheelEvent) -> None:
        bar = self.horizontalScrollBar()
        bar.setValue(bar.value() - event.angleDelta().y() - event.angleDelta().x())

    def event(self, event: QEvent) -> bool:
        if event.type() == QEvent.Type.ShortcutOverride and is_typing(event):
            event.accept()
            return True
        return super().event(event)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() in (Qt.Key.Key_Return, Qt.Key.Key_Enter, Qt.Key.Key_Escape):
            self.left.emit()
            if event.key() != Qt.Key.Key_Escape and self.currentRow() >= 0:
                self.chosen.emit(self.presets[self.currentRow()])
            self.keyboardSearch("")
        elif event.key() == Qt.Key.Key_Space:
            self.keyboardSearch(" ")
        else:
            super().keyPressEvent(event)


class PartPalette(QWidget):
    def __init__(self, controller: DesignController, viewport: QWidget) -> None:
        super().__init__()
        style_as_panel(self)
        self._controller, self.list = controller, PresetList()
        self._groups = list(dict.fromkeys(preset.group for preset in self.list.presets))
        self.tabs = QTabBar()
        self.tabs.setObjectName("inner")
        self.tabs.setAccessibleName("Groups of parts")
        self.tabs.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        for group in self._groups:
            self.tabs.addTab(group)
        tip = "How a new part is repeated. A mirrored part is single on the midline."
        self.symmetry = ComboBox("Symmetry of new parts", {name: name.title() for name in SYMMETRY.choices}, tip)
        self.symmetry.select(controller.symmetry.name)
        self.symmetry.setFixedWidth(self.fontMetrics().horizontalAdvance("Mirror") + 48)
        self.copies = NumberField(3, MAX_COPIES, 1, 0, " ×")
        self.copies.setAccessibleName("Copies of new parts")
        self.copies.setToolTip("How many are in a ring or a fan.")
        heading = row(self.tabs, ElidedLabel(), self.copies, self.symmetry)
        stack(self, heading, self.list, spacing=3).setContentsMargins(6, 4, 6, 2)
        self._set_symmetry()
        self.symmetry.currentIndexChanged.connect(self._set_symmetry)
        self.copies.edited.connect(self._set_symmetry)
        for signal in (self.tabs.tabBarClicked, self.tabs.currentChanged):
            signal.connect(self._show_group)
        self.list.horizontalScrollBar().valueChanged.connect(self._follow_scrolling)
        self.list.chosen.connect(controller.attach)
        self.list.drag_started.connect(controller.drag_preset)
        self.list.drag_moved.connect(controller.drag_to)
        self.list.drag_ended.connect(controller.dragger.drop)
        self.list.left.connect(viewport.setFocus)

    def take_keyboard(self) -> None:
        self.list.setFocus()
        self.list.setCurrentRow(max(self.list.currentRow(), 0))

    def _set_symmetry(self) -> None:
        self._controller.symmetry = Symmetry(self.symmetry.currentData(), int(self.copies.value()))
        self.copies.setVisible(self._controller.symmetry.repeats)

    def _show_group(self, index: int) -> None:
        if index >= 0:
            first = [preset.group for preset in self.list.presets].index(self._groups[index])
            bar = self.list.horizontalScrollBar()
            self.list.setCurrentRow(first)
            bar.setValue(bar.value() + self.list.visualItemRect(self.list.item(first)).left())
            with QSignalBlocker(self.tabs):  # The last groups may be too short to scroll to.
                self.tabs.setCurrentIndex(index)

    def _follow_scrolling(self) -> None:
        if (index := self.list.indexAt(QPoint(2 * PICTURE.width(), PICTURE.height() // 2))).isValid():
            with QSignalBlocker(self.tabs):
                self.tabs.setCurrentIndex(self._groups.index(self.list.presets[index.row()].group))


def _picture(preset: PartPreset) -> QIcon:
    path = asset_path("parts", preset.picture_name)
    if not path.exists():
        return icon("design")
    picture = QIcon(str(path))
    picture.addPixmap(QPixmap(path), QIcon.Mode.Selected)  # The style would tint it otherwise.
    return picture
