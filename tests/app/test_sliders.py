"""Sliders work from the keyboard."""

from PySide6.QtCore import Qt
from PySide6.QtGui import QAccessible, QShortcut
from PySide6.QtWidgets import QMenu

from beastwright.app.window.widgets.slider_row import SliderRow


def test_keys_move_each_handle_of_a_range_ahead_of_the_windows_shortcuts(qtbot):
    row, edits, shortcuts = SliderRow("Legs", "", (0, 10), 0.5, handles=2), [], []
    qtbot.addWidget(row)
    row.edited.connect(edits.append)
    row.edited.connect(row.show_values)
    row.show_values([2, 6])
    QShortcut(Qt.Key.Key_PageUp, row, lambda: shortcuts.append("page"))
    with qtbot.waitActive(row):
        row.show()
        row.activateWindow()
    row.slider.setFocus(Qt.FocusReason.TabFocusReason)
    for key in ("Right", "Tab", "PageUp", "End", "Right", "Backtab", "Home", "End"):
        qtbot.keyClick(row.windowHandle(), Qt.Key[f"Key_{key}"])
    assert edits == [[2.5, 6], [2.5, 7], [2.5, 10], [0, 10], [10, 10]] and not shortcuts
    assert [field.value() for field in row.fields] == [10, 10]
    for _ in range(2):
        qtbot.keyClick(row.windowHandle(), Qt.Key.Key_Tab)
    assert row.fields[1].hasFocus()


def test_a_range_keeps_its_focused_handle_while_a_menu_is_open(qtbot):
    row = SliderRow("Legs", "", (0, 10), 0.5, handles=2)
    qtbot.addWidget(row)
    row.show_values([2, 6])
    with qtbot.waitActive(row):
        row.show()
        row.activateWindow()
    row.slider.setFocus(Qt.FocusReason.BacktabFocusReason)
    menu = QMenu(row)
    menu.addAction("Nothing")
    menu.popup(row.pos())
    menu.close()
    qtbot.keyClick(row.slider, Qt.Key.Key_Right)
    assert row.slider.values == [2, 6.5]


def test_a_screen_reader_reads_and_sets_the_value(qtbot):
    row, edits = SliderRow("Count", "", (1, 200), 1), []
    qtbot.addWidget(row)
    row.edited.connect(edits.append)
    row.show_values([25])
    reader = QAccessible.queryAccessibleInterface(row.slider)
    assert (reader.role(), reader.valueInterface().currentValue()) == (QAccessible.Role.Slider, 25)
    reader.valueInterface().setCurrentValue(40)
    assert edits == [[40]] and not row.slider.held
