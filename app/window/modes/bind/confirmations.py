"""What the artist is asked before a mesh is bound. Enter and Esc say no."""

from collections.abc import Callable, Sequence
from pathlib import Path

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QMessageBox, QWidget

from beastwright.app.window.widgets.basic import message_box

_MOST_LISTED = 12
_BUTTON = QMessageBox.StandardButton


def ask_about_files(parent: QWidget, mesh: Path, files: Sequence[Path], answered: Callable[[bool], None]) -> None:
    listed = [str(file) for file in files[:_MOST_LISTED]]
    if more := len(files) - len(listed):
        listed.append(f"and {more:,} more, which Show Details lists")
    text = "\n\n".join(
        [
            f"{mesh.name} names files outside its project:",
            "\n".join(listed),
            "Use them? They would be kept in the pool, and go into every export of this mesh.",
        ]
    )
    box = message_box(parent, text)
    if more:
        box.setDetailedText("\n".join(map(str, files)))
    _ask(box, answered)


def ask_about_touch_ups(parent: QWidget, mesh: Path, count: int, answered: Callable[[bool], None]) -> None:
    text = (
        f"{mesh.name} does not lie over {count:,} of the vertices whose weights you painted, "
        "so it cannot take those touch-ups.\n\nReplace the mesh, and lose them?"
    )
    _ask(message_box(parent, text), answered)


def _ask(box: QMessageBox, answered: Callable[[bool], None]) -> None:
    box.setIcon(QMessageBox.Icon.Question)
    box.setStandardButtons(_BUTTON.Yes | _BUTTON.No)
    box.setDefaultButton(_BUTTON.No)
    box.setEscapeButton(_BUTTON.No)
    box.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
    box.finished.connect(lambda: answered(box.clickedButton() is box.button(_BUTTON.Yes)))
    box.open()
