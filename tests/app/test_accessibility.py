"""Every control has a name for a screen reader, and can be used from the keyboard."""

from PySide6.QtCore import Qt
from PySide6.QtGui import QAccessible
from PySide6.QtOpenGLWidgets import QOpenGLWidget
from PySide6.QtWidgets import (
    QAbstractButton,
    QAbstractItemView,
    QAbstractSpinBox,
    QComboBox,
    QHeaderView,
    QLineEdit,
    QPlainTextEdit,
    QTabBar,
    QToolButton,
    QWidget,
)

from beastwright.app.window.command_palette import menu_items
from beastwright.app.window.widgets.sliders import Slider

CONTROLS = (
    QAbstractButton,
    QAbstractItemView,
    QAbstractSpinBox,
    QComboBox,
    QLineEdit,
    QOpenGLWidget,
    QPlainTextEdit,
    Slider,
)
OWNERS = QAbstractSpinBox, QComboBox, QLineEdit, QTabBar, QAbstractItemView


def controls_in(window):
    """The pieces of Qt's own controls, such as a combo box's list, are left out."""
    for widget in window.findChildren(QWidget):
        inner = isinstance(widget, QHeaderView) or isinstance(widget.parent(), OWNERS) or widget.window() is not window
        if isinstance(widget, CONTROLS) and not inner and not widget.objectName().startswith("qt_"):
            yield widget


def name_of(widget):
    return QAccessible.queryAccessibleInterface(widget).text(QAccessible.Text.Name)


def described(widget):
    above = (each for each in (widget.parent(), widget.parent().parent()) if each)
    return " in ".join(type(each).__name__ for each in (widget, *above)) + f": {name_of(widget) or widget.toolTip()}"


def test_every_control_has_a_name_and_takes_the_keyboard_or_is_in_a_menu(artist):
    window, unnamed, unreachable = artist.window, set(), set()
    in_menus = {item.action for item in menu_items(window)}
    artist.grid.set_current(0)
    for keys in ("D", "A", "G", "Esc"):
        artist.qtbot.keySequence(window.windowHandle(), keys)
        artist.until(lambda: window.mode.name == "grid" or window.mode.viewport.model)
        for widget in controls_in(window):
            if not any(letter.isalnum() for letter in name_of(widget)):
                unnamed.add(described(widget))
            listed = isinstance(widget, QToolButton) and widget.defaultAction() in in_menus
            if not (listed or widget.focusPolicy().value & Qt.FocusPolicy.TabFocus.value):
                unreachable.add(described(widget))
    assert not unnamed, "\n".join(sorted(unnamed))
    assert not unreachable, "\n".join(sorted(unreachable))


def test_enter_presses_the_button_that_has_the_keyboard(artist):
    artist.click(0)
    artist.window.marks.stars[2].setFocus()
    artist.qtbot.keyClick(artist.window.windowHandle(), Qt.Key.Key_Return)
    assert artist.document.pool.marks.of(artist.document.members[0].id).stars == 3
