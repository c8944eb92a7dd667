"""Every window and dialog fits a small screen, names its controls, and lets Tab reach them in order."""

import ast
from pathlib import Path

import numpy as np
import pytest
from PySide6.QtCore import QEvent, QPoint, QRect, QSize, Qt
from PySide6.QtGui import QAccessible, QKeyEvent, QScreen
from PySide6.QtWidgets import (
    QAbstractButton,
    QAbstractItemView,
    QAbstractScrollArea,
    QAbstractSlider,
    QAbstractSpinBox,
    QApplication,
    QColorDialog,
    QComboBox,
    QDockWidget,
    QGraphicsView,
    QInputDialog,
    QLineEdit,
    QMenu,
    QPlainTextEdit,
    QScrollArea,
    QScrollBar,
    QTabBar,
    QWidget,
)

from beastwright.app.window import main_window
from beastwright.app.window.modes.registry import MODES
from beastwright.app.window.widgets.keyboard_navigation import FocusRing
from beastwright.viewer.render.renderer import Renderer
from beastwright.viewer.stage.renderer import StageRenderer
from beastwright.viewer.widgets.gl_widget import GLWidget
from tests.app.tour import Tour
from tests.support.creatures import stylised

ROOM, LEAST_ROOM, TITLE_BAR = QSize(1280, 672), QSize(960, 492), QSize(0, 30)
"""A task bar leaves this much of 1280x720, and of 1920x1080 at 200%."""
CONTROLS = (
    QAbstractButton | QAbstractItemView | QAbstractSlider | QAbstractSpinBox | QComboBox | QGraphicsView | QLineEdit
) | (GLWidget | QPlainTextEdit | QTabBar)


@pytest.fixture
def own_creatures():
    return [stylised("wolf"), stylised("horse")]


@pytest.fixture(autouse=True)
def blank_views(monkeypatch):
    """These tests look at widgets and not at creatures."""
    for renderer, method in ((Renderer, "draw"), (Renderer, "draw_animated"), (StageRenderer, "draw")):
        monkeypatch.setattr(renderer, method, lambda _, size, *__: np.zeros((size[1], size[0], 4), np.uint8))


def holders(widget):
    while not widget.isWindow():
        yield (widget := widget.parentWidget())


def box_of(widget, within):
    return QRect(widget.mapTo(within, QPoint()), widget.size())


def in_sight(widget):
    return all(outer.rect().contains(box_of(widget, outer).center()) for outer in holders(widget))


def controls_in(window):
    """The pieces of Qt's own controls are left out, and so is a dock that is behind another's tab."""
    for widget in window.findChildren(QWidget):
        if isinstance(widget, CONTROLS) and widget.isVisible() and widget.window() is window:
            piece = isinstance(widget, QScrollBar) or widget.objectName().startswith("qt_")
            outer = list(holders(widget))
            behind = any(isinstance(each, QDockWidget) and each.x() < 0 for each in outer)
            if not (piece or behind or any(isinstance(each, CONTROLS) for each in outer)):
                yield widget


def name_of(widget):
    """On some systems Qt gives a combo box or a tab bar the name of its current item, which does not count."""
    if isinstance(widget, QComboBox | QTabBar):
        return widget.accessibleName()
    return QAccessible.queryAccessibleInterface(widget).text(QAccessible.Text.Name)


def described(widget):
    return f"{type(widget).__name__} {name_of(widget)!r} in {type(widget.parent()).__name__}"


def tab_round(window):
    """Press Tab until it comes round, and yield each control that gets the keyboard. No other event runs meanwhile."""
    seen, stayed = [], 0
    while stayed < 2:  # A range slider keeps the keyboard once, for its second handle.
        tab = QKeyEvent(QEvent.Type.KeyPress, Qt.Key.Key_Tab, Qt.KeyboardModifier.NoModifier)
        QApplication.sendEvent(window.windowHandle(), tab)
        if (focused := QApplication.focusWidget()) in seen[:-1]:
            return
        stayed = stayed + 1 if focused in seen else 0
        if not stayed:
            seen.append(focused)
            yield focused


def keyboard_faults(window, controls):
    reached, steps_back = [], 0
    for control in tab_round(window):
        if not any(ring.isVisible() for ring in control.findChildren(FocusRing)):
            yield f"no ring on {described(control)}"
        if not in_sight(control):
            yield f"Tab goes out of sight to {described(control)}"
        if reached:
            before, now = box_of(reached[-1], window), box_of(control, window)
            steps_back += now.right() < before.left() and now.top() <= before.top()
        reached.append(control)
    if steps_back > 1:  # One step goes from the last control to the first.
        yield f"Tab goes against the layout {steps_back} times"
    yield from (f"Tab misses {described(each)}" for each in controls if each.isEnabled() and each not in reached)


def layout_faults(window, controls, room):
    if (size := window.size() + TITLE_BAR).boundedTo(room) != size:
        yield f"it is {window.width()} by {window.height()}"
    for control in controls:
        for outer in holders(control):
            box, scrolls = box_of(control, outer), isinstance(outer.parent(), QScrollArea)
            if scrolls and outer.parent().horizontalScrollBar().isVisible():
                break
            if box.right() >= outer.width() or (box.bottom() >= outer.height() and not scrolls):
                yield f"{described(control)} is cut off"
            if scrolls:
                break
        text = control.text() if isinstance(control, QAbstractButton) and control.icon().isNull() else ""
        if control.fontMetrics().size(Qt.TextFlag.TextShowMnemonic, text).width() > control.width():
            yield f"{described(control)} is too narrow for its text"
    shown = [(box_of(each, window), each) for each in controls if each.visibleRegion().boundingRect() == each.rect()]
    for index, (box, control) in enumerate(shown):
        yield from (f"{described(control)} overlaps {described(b)}" for a, b in shown[:index] if a.intersects(box))


def window_classes():
    """Return the names of our dialogs and windows. A class counts if it derives from one, or asks for a frame."""
    files = Path(main_window.__file__).parent.rglob("*.py")
    classes = [
        node for file in files for node in ast.parse(file.read_text("utf-8")).body if isinstance(node, ast.ClassDef)
    ]
    found = {node.name for node in classes if "WindowType.Window" in ast.unparse(node)} | {"QDialog", "QMainWindow"}
    for _ in range(3):
        found |= {node.name for node in classes if found & set(map(ast.unparse, node.bases))}
    return found


def test_every_window_is_named_reached_by_tab_and_fits(artist, monkeypatch):
    monkeypatch.setattr(QScreen, "availableSize", lambda _: ROOM)
    artist.window.resize(ROOM - TITLE_BAR)
    faults, classes, modes = [], set(), set()
    bars = artist.window.height() - artist.central_view.height() + TITLE_BAR.height()

    def visit(name, window):
        classes.update(each.__name__ for each in type(window).__mro__)
        modes.add(artist.window.mode.name)
        controls = list(controls_in(window))
        found = [*layout_faults(window, controls, ROOM), *keyboard_faults(window, controls)]
        if not isinstance(window, QColorDialog | QInputDialog):  # Qt names their controls by the labels beside them.
            found += [f"{described(each)} has no name" for each in controls if not any(map(str.isalnum, name_of(each)))]
        least = window.minimumSizeHint() + TITLE_BAR
        if window is artist.window:  # Its docks are laid out differently on a short screen.
            least.setHeight(window.centralWidget().minimumSizeHint().height() + bars)
        if least.boundedTo(LEAST_ROOM) != least and not window.findChild(QAbstractScrollArea, "body"):
            found.append(f"it needs {least.width()} by {least.height()}")
        faults.extend(f"{name}: {fault}" for fault in found)

    tour = Tour(artist, visit)
    tour.docks()
    for dock in artist.window.findChildren(QDockWidget):
        dock.setEnabled(False)  # Tab need not go through them again in each mode.
    for part in (tour.modes, tour.bind, tour.dialogs, tour.windows):
        part()
    assert not faults, "\n".join(faults)
    assert window_classes() <= classes and modes == {mode.name for mode in MODES}, "Add it to the tour."
    assert max(menu.sizeHint().height() for menu in artist.window.menuBar().findChildren(QMenu)) < ROOM.height()


def test_on_a_very_small_screen_the_docks_share_tabs_and_give_way_and_dialogs_scroll(artist, monkeypatch):
    def visit(name, window):
        assert not list(layout_faults(window, list(controls_in(window)), LEAST_ROOM)), name

    monkeypatch.setattr(QScreen, "availableSize", lambda _: LEAST_ROOM)
    window, tour = artist.window, Tour(artist, visit)
    window.dock_layout.reset()
    artist.until(lambda: window.minimumHeight() < (LEAST_ROOM - TITLE_BAR).height())
    window.resize(LEAST_ROOM - TITLE_BAR)
    tour.visit("grid")
    artist.click(0)
    tour.dialog("export", lambda: tour.run("export"))
    width = window.pool.width()
    tour.open("design")
    tour.visit("design")
    assert not window.pool.isVisible()
    tour.run("grid")
    tour.visit("grid again")
    assert window.pool.isVisible() and window.pool.width() == width
