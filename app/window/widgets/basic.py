"""Small widgets that several panels use."""

import html
from collections.abc import Callable, Mapping
from typing import Any

from PySide6.QtCore import Qt
from PySide6.QtGui import QAction, QPainter, QPaintEvent, QWheelEvent
from PySide6.QtWidgets import (
    QCheckBox,
    QComboBox,
    QDialog,
    QDialogButtonBox,
    QGridLayout,
    QHBoxLayout,
    QLabel,
    QLineEdit,
    QMenu,
    QMessageBox,
    QPushButton,
    QScrollArea,
    QSizePolicy,
    QStyledItemDelegate,
    QToolButton,
    QVBoxLayout,
    QWidget,
)

from beastwright.app.window.widgets.theme import icon


def label(text: str = "", name: str = "", wrap: bool = False) -> QLabel:
    """The text is never read as HTML. `name` selects a style in the theme."""
    widget = QLabel(text, wordWrap=wrap)
    widget.setTextFormat(Qt.TextFormat.PlainText)
    widget.setObjectName(name)
    return widget


def plain_tip(text: str) -> str:
    """Qt guesses whether a tooltip is HTML, so make it HTML that shows exactly this text."""
    return f"<p style='white-space:pre'>{html.escape(text)}</p>"


def row(*items: QWidget, spacing: int = 4) -> QWidget:
    """Lays widgets out side by side. Elided labels, combo boxes and line edits take the spare width."""
    group = QWidget()
    layout = QHBoxLayout(group)
    layout.setSpacing(spacing)
    layout.setContentsMargins(0, 0, 0, 0)
    for item in items:
        layout.addWidget(item, isinstance(item, ElidedLabel | QComboBox | QLineEdit))
    return group


def stack(parent: QWidget, *items: QWidget, spacing: int, growing: QWidget | None = None) -> QVBoxLayout:
    """Lays widgets out in `parent`, one under another."""
    layout = QVBoxLayout(parent)
    layout.setSpacing(spacing)
    for item in items:
        layout.addWidget(item, item is growing)
    return layout


def scrolling_stack(*items: QWidget, spacing: int) -> QScrollArea:
    content, area = QWidget(), QScrollArea(widgetResizable=True)
    column = stack(content, *items, spacing=spacing)
    column.setContentsMargins(0, 0, 4, 0)
    column.addStretch()
    area.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
    area.setWidget(content)
    return area


def style_as_panel(widget: QWidget) -> None:
    widget.setObjectName("panel")
    widget.setAttribute(Qt.WidgetAttribute.WA_StyledBackground)


def lay_out_page(page: QWidget, panel: QWidget, view: QWidget, line: QWidget) -> None:
    """Puts a panel on the left, and a view with a line of controls under it."""
    bar, layout = QWidget(), QGridLayout(page)
    style_as_panel(bar)
    stack(bar, line, spacing=0).setContentsMargins(8, 7, 8, 7)
    layout.setSpacing(5)
    layout.setContentsMargins(0, 0, 0, 0)
    layout.addWidget(panel, 0, 0, 2, 1)
    layout.addWidget(view, 0, 1)
    layout.addWidget(bar, 1, 1)
    layout.setRowStretch(0, 1)


def push_button(text: str, tip: str, pressed: Callable[[], object]) -> QPushButton:
    """A click leaves the keyboard where it was."""
    widget = QPushButton(text, autoDefault=False)
    widget.setToolTip(tip)
    widget.setFocusPolicy(Qt.FocusPolicy.TabFocus)
    widget.clicked.connect(pressed)
    return widget


def dialog_buttons(dialog: QDialog, accept_text: str) -> tuple[QDialogButtonBox, QPushButton]:
    """Returns a box with Cancel and a button that accepts the dialog, and that button."""
    box = QDialogButtonBox(QDialogButtonBox.StandardButton.Cancel)
    box.accepted.connect(dialog.accept)
    box.rejected.connect(dialog.reject)
    return box, box.addButton(accept_text, QDialogButtonBox.ButtonRole.AcceptRole)


def check_box(text: str, tip: str) -> QCheckBox:
    widget = QCheckBox(text)
    widget.setToolTip(tip)
    widget.setFocusPolicy(Qt.FocusPolicy.TabFocus)
    return widget


def button(action: QAction, name: str = "", icon_only: bool = False) -> QToolButton:
    widget = QToolButton()
    widget.setDefaultAction(action)
    widget.setObjectName(name)
    widget.setFocusPolicy(Qt.FocusPolicy.TabFocus)
    style = Qt.ToolButtonStyle
    beside = style.ToolButtonTextOnly if action.icon().isNull() else style.ToolButtonTextBesideIcon
    widget.setToolButtonStyle(style.ToolButtonIconOnly if icon_only else beside)
    return widget


def menu_button(text: str, tip: str, fill: Callable[[QMenu], None]) -> QToolButton:
    """Its menu is filled afresh each time that it opens."""
    widget = QToolButton(popupMode=QToolButton.ToolButtonPopupMode.InstantPopup)
    widget.setText(text)
    widget.setObjectName("menu")
    widget.setToolTip(tip)
    widget.setFocusPolicy(Qt.FocusPolicy.TabFocus)
    menu = QMenu(widget)
    widget.setMenu(menu)
    menu.aboutToShow.connect(menu.clear)
    menu.aboutToShow.connect(lambda: fill(menu))
    return widget


def chip_button(text: str, tip: str, pressed: Callable[[], object]) -> QPushButton:
    """It is one of a grid of small choices, and takes its cell's width whatever its text."""
    widget = push_button(text, tip, pressed)
    widget.setObjectName("chip")
    widget.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Fixed)
    return widget


def reset_button(name: str, tip: str, pressed: Callable[[], object]) -> QToolButton:
    widget = QToolButton()
    widget.setIcon(icon("reset"))
    widget.setObjectName("flat")
    widget.setToolTip(tip)
    widget.setAccessibleName(name)
    widget.setFocusPolicy(Qt.FocusPolicy.TabFocus)
    widget.clicked.connect(pressed)
    return widget


def spread(*buttons: QWidget) -> QWidget:
    """Lays buttons out side by side, over the whole width."""
    for widget in buttons:
        widget.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Fixed)
        if isinstance(widget, QToolButton) and widget.icon().isNull() and not widget.menu():
            widget.setObjectName("snug")
    return row(*buttons, spacing=3)


def literal(text: str) -> str:
    """Escapes text for a menu, where an ampersand would mark a shortcut."""
    return text.replace("&", "&&")


def restyle(widget: QWidget, name: str, value: bool) -> None:
    """Sets a property that the theme styles by."""
    if bool(widget.property(name)) != value:
        widget.setProperty(name, value)
        widget.style().polish(widget)
        widget.update()


def mark_current(chip: QWidget, current: bool) -> None:
    """Shows, and tells a screen reader, which of a group of chips is chosen."""
    restyle(chip, "current", current)
    chip.setAccessibleDescription("Chosen" if current else "")


def message_box(parent: QWidget | None, text: str) -> QMessageBox:
    box = QMessageBox(QMessageBox.Icon.Warning, "Beastwright", text, parent=parent)
    box.setTextFormat(Qt.TextFormat.PlainText)
    box.setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)
    return box


class ElidedLabel(QLabel):
    """It shows one line of plain text, which ends in an ellipsis if it is too wide."""

    def __init__(self, name: str = "") -> None:
        super().__init__()
        self.setObjectName(name)
        self.setTextFormat(Qt.TextFormat.PlainText)
        self.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Preferred)

    def paintEvent(self, event: QPaintEvent) -> None:
        box = self.contentsRect()
        with QPainter(self) as painter:
            text = self.fontMetrics().elidedText(self.text(), Qt.TextElideMode.ElideRight, box.width())
            painter.drawText(box, Qt.AlignmentFlag.AlignVCenter, text)


class ComboBox(QComboBox):
    """It takes the available width, and leaves the keyboard and the wheel to the window."""

    def __init__(self, name: str, items: Mapping[Any, str] | None = None, tip: str = "") -> None:
        super().__init__(maxVisibleItems=60)
        self.setItemDelegate(QStyledItemDelegate(self))  # the default one ignores the theme's padding
        self.setAccessibleName(name)
        self.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self.setSizeAdjustPolicy(QComboBox.SizeAdjustPolicy.AdjustToMinimumContentsLengthWithIcon)
        self.setToolTip(tip)
        self.set_items(items or {})

    def set_items(self, items: Mapping[Any, str]) -> None:
        """`items` maps each value to its text. An unchanged list keeps its current item."""
        if list(items.items()) != [(self.itemData(i), self.itemText(i)) for i in range(self.count())]:
            self.clear()
            for value, text in items.items():
                self.addItem(text, value)

    def select(self, value: object) -> None:
        """A value that is not listed selects the first item."""
        self.setCurrentIndex(max(self.findData(value), 0))

    def wheelEvent(self, event: QWheelEvent) -> None:
        event.ignore()
