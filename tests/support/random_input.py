"""Random mouse and keyboard input for any widget, and random answers to menus and dialogs."""

from collections import Counter
from functools import partial

from PySide6.QtCore import QMimeData, QPoint, QPointF, Qt, QTimer, QUrl
from PySide6.QtGui import QContextMenuEvent, QDragEnterEvent, QDropEvent, QWheelEvent
from PySide6.QtTest import QTest
from PySide6.QtWidgets import (
    QAbstractButton,
    QAbstractItemView,
    QApplication,
    QComboBox,
    QDialog,
    QDialogButtonBox,
    QFileDialog,
    QGraphicsView,
    QLineEdit,
    QMenu,
    QMessageBox,
    QPlainTextEdit,
    QProgressDialog,
    QTabBar,
    QWidget,
)

from beastwright.app.window.dialogs.folder_field import FolderField
from beastwright.app.window.history.family_tree_canvas import TreeCanvas
from beastwright.app.window.modes.pose.time_slider import TimeSlider
from beastwright.app.window.widgets.sliders import Slider
from beastwright.viewer.widgets.gl_widget import GLWidget

LEFT, RIGHT = Qt.MouseButton.LeftButton, Qt.MouseButton.RightButton
PLAIN, SHIFT = Qt.KeyboardModifier.NoModifier, Qt.KeyboardModifier.ShiftModifier
MODIFIERS = [*[PLAIN] * 6, SHIFT, Qt.KeyboardModifier.ControlModifier]
MOVING_KEYS = "Left Right Up Down Tab Backtab Return Escape Space Delete Backspace Home End PageUp PageDown"
KEYS = [Qt.Key[f"Key_{name}"] for name in (*MOVING_KEYS.split() * 2, *"ABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789")]
SURFACES = GLWidget, QAbstractItemView, QGraphicsView, TreeCanvas, TimeSlider, Slider, QTabBar
CONTROLS = SURFACES, Slider, QAbstractButton, QComboBox, (QLineEdit, QPlainTextEdit)
WORDS = "", "0", "3", "-7", "12.5", "winged", "#a", "<b>竜'", "huge red dragon, six legs", "Wolf", "key"


def usable(top, kinds=QWidget):
    """A widget whose signals are blocked is out of bounds."""
    found = (each for each in top.findChildren(QWidget) if isinstance(each, kinds) and each.window() is top)
    return [each for each in found if each.isVisible() and each.isEnabled() and not each.signalsBlocked()]


def name_of(widget):
    name = widget.text() if isinstance(widget, QAbstractButton) else ""
    return f"{type(widget).__name__} {name or widget.accessibleName()}".strip()


class RandomInput:
    def __init__(self, rng, folder, moved, note):
        """Files are read and written only in `folder`. It calls `moved` during a drag, and `note` with answers."""
        self.rng, self.folder, self._moved, self._note = rng, folder, moved, note
        self.messages, self.dialogs = Counter(), Counter()

    def any(self, items):
        return items[self.rng.integers(len(items))]

    def work(self, widget):
        if isinstance(widget, QAbstractButton):
            widget.click()
        elif isinstance(widget, QComboBox) and widget.count():
            widget.setCurrentIndex(int(self.rng.integers(widget.count())))
            widget.activated.emit(widget.currentIndex())
        elif isinstance(widget, QPlainTextEdit):
            widget.setPlainText(self.any(WORDS))
        elif isinstance(widget, QLineEdit):
            widget.selectAll()
            widget.insert(str(self.folder / self.any(WORDS)) if isinstance(widget, FolderField) else self.any(WORDS))
            if not widget.window().isModal() or self.rng.random() < 0.3:
                QTest.keyClick(widget, Qt.Key.Key_Return)
        else:
            self._point_at(widget.viewport() if hasattr(widget, "setViewport") else widget)

    def press(self, top, key):
        focused = top.focusWidget() or top
        QTest.keyClick(top if isinstance(focused, FolderField) else focused, key, self.any([PLAIN] * 3 + [SHIFT]))

    def drop(self, top, path):
        data, at, copy = QMimeData(), QPointF(top.rect().center()), Qt.DropAction.CopyAction
        data.setUrls([QUrl.fromLocalFile(path)])
        QApplication.sendEvent(top, QDragEnterEvent(at, copy, data, LEFT, PLAIN))
        QApplication.sendEvent(top, QDropEvent(at, copy, data, LEFT, PLAIN))

    def answer(self):
        """Takes one step in the menu or dialog that is open. The step may open another, so it runs later."""
        QTimer.singleShot(0, self._answer)

    def _answer(self):
        if popup := QApplication.activePopupWidget():
            items = list(_items(popup))
            popup.close()
            if items:
                self._take(f"menu {(item := self.any(items)).text()}", item.trigger)
        elif isinstance(dialog := QApplication.activeModalWidget(), QMessageBox):
            self.messages[dialog.text()] += 1
            self._take(f"{dialog.text()!r:.60} {(button := self.any(dialog.buttons())).text()}", button.click)
        elif isinstance(dialog, QFileDialog):
            self._choose_file(dialog)
        elif isinstance(dialog, QDialog):
            self._fill_in(dialog)

    def _take(self, doing, step):
        self._note(doing)
        step()

    def _fill_in(self, dialog):
        title, controls = dialog.windowTitle(), usable(dialog, self.any(CONTROLS)) or usable(dialog, CONTROLS)
        boxes, chance = usable(dialog, QDialogButtonBox), self.rng.random()
        self.dialogs[title] += 1
        if isinstance(dialog, QProgressDialog) and chance < 0.9:
            return
        if chance < 0.1:
            self._take(f"{title}: {(key := self.any(KEYS)).name}", partial(self.press, dialog, key))
        elif chance < 0.6 and controls:
            self._take(f"{title}: {name_of(widget := self.any(controls))}", partial(self.work, widget))
        elif chance < 0.75:
            self._take(f"{title}: cancel", dialog.reject)
        else:
            roles = ((button, box.buttonRole(button)) for box in boxes for button in box.buttons())
            accepting = (button.click for button, role in roles if role == QDialogButtonBox.ButtonRole.AcceptRole)
            self._take(f"{title}: accept", next(accepting, dialog.accept))

    def _choose_file(self, dialog):
        endings = dialog.nameFilters()[0].partition("(")[2].rstrip(")").replace("*", "").split()
        if dialog.acceptMode() == QFileDialog.AcceptMode.AcceptSave:
            paths = [self.folder / f"{self.rng.integers(10**9)}{endings[0]}"]
        else:
            paths = sorted(path for path in self.folder.iterdir() if path.suffix in endings)
        self.dialogs[dialog.windowTitle()] += 1
        if paths and self.rng.random() < 0.7:
            dialog.findChild(QLineEdit, "fileNameEdit").setText(str(path := self.any(paths)))
            self._take(f"{dialog.windowTitle()}: {path.name}", dialog.accept)
        else:
            dialog.reject()

    def _point_at(self, widget):
        start, end = (QPoint(*(self.rng.beta(3, 3, 2) * widget.size().toTuple()).astype(int).tolist()) for _ in "ab")
        way, keys, button = self.rng.random(), self.any(MODIFIERS), self.any([LEFT] * 6 + [RIGHT])
        if way < 0.1:
            turn, phase = QPoint(0, self.any([-240, 240])), Qt.ScrollPhase.NoScrollPhase
            at = QPointF(start), QPointF(widget.mapToGlobal(start))
            QApplication.sendEvent(
                widget, QWheelEvent(*at, QPoint(), turn, Qt.MouseButton.NoButton, keys, phase, False)
            )
        elif way < 0.55:
            QTest.mouseClick(widget, button, keys, start)
            if way < 0.15:  # For a widget, QTest sends only a double click's second press.
                self._moved()
                QTest.mouseDClick(widget, button, keys, start)
                QTest.mouseRelease(widget, button, keys, start)
            elif button == RIGHT:
                menu = QContextMenuEvent(QContextMenuEvent.Reason.Mouse, start, widget.mapToGlobal(start))
                QApplication.sendEvent(widget, menu)
        else:
            QTest.mousePress(widget, button, keys, start)
            for share in (0.5, 1):
                QTest.mouseMove(widget, start + (end - start) * share)
                self._moved()
            QTest.mouseRelease(widget, button, keys, end)


def _items(menu):
    """Yields the items of a menu and of its submenus."""
    inner = {each.menuAction(): each for each in menu.findChildren(QMenu)}
    for action in menu.actions():
        if action in inner:
            yield from _items(inner[action])
        elif action.isEnabled() and not action.isSeparator():
            yield action
