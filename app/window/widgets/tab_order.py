"""The order in which Tab visits a window's controls. It is read from where they are, so it follows any layout."""

from collections.abc import Callable, Iterator, Sequence

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QDockWidget, QLabel, QScrollArea, QWidget


def tab_stops(window: QWidget) -> list[QWidget]:
    """A main window and its floating docks share one order, with the docks last."""
    owner = window.parentWidget()
    if owner and window in _floating_docks(owner):
        window = owner
    return [stop for each in (window, *_floating_docks(window)) for stop in _stops_in(each)]


def _floating_docks(window: QWidget) -> list[QWidget]:
    holders = dict.fromkeys(dock.window() for dock in window.findChildren(QDockWidget) if dock.isVisible())
    return [holder for holder in holders if holder is not window]


def _stops_in(parent: QWidget) -> Iterator[QWidget]:
    children = parent.findChildren(QWidget, options=Qt.FindChildOption.FindDirectChildrenOnly)
    for child in _in_reading_order(
        [child for child in children if not isinstance(child, QLabel) and _is_usable(child)]
    ):
        if isinstance(child, QScrollArea):  # It needs the keys itself only if nothing in it would scroll it.
            scrolls = child.verticalScrollBar().maximum() or child.horizontalScrollBar().maximum()
            yield from list(_stops_in(child.viewport())) or ([child] if scrolls else [])
        elif child.focusPolicy().value & Qt.FocusPolicy.TabFocus.value and not child.focusProxy():
            yield child
        else:
            yield from _stops_in(child)


def _is_usable(widget: QWidget) -> bool:
    """Qt keeps a dock that is behind another's tab visible, but moves it out of the window."""
    behind = isinstance(widget, QDockWidget) and widget.geometry().right() < 0
    return widget.isVisible() and widget.isEnabled() and not widget.isWindow() and not behind


def _in_reading_order(widgets: Sequence[QWidget]) -> list[QWidget]:
    """Cut the widgets into rows wherever a line passes between them, or else into columns, and each part likewise."""
    if len(widgets) < 2:
        return list(widgets)
    for span in (lambda w: (w.y(), w.y() + w.height()), lambda w: (w.x(), w.x() + w.width())):
        if len(parts := _cut(widgets, span)) > 1:
            return [widget for part in parts for widget in _in_reading_order(part)]
    return list(widgets)


def _cut(widgets: Sequence[QWidget], span: Callable[[QWidget], tuple[int, int]]) -> list[list[QWidget]]:
    parts, reach = list[list[QWidget]](), 0
    for (start, end), widget in sorted(((span(each), each) for each in widgets), key=lambda pair: pair[0]):
        if not parts or start >= reach:
            parts.append([])
            reach = end
        parts[-1].append(widget)
        reach = max(reach, end)
    return parts
