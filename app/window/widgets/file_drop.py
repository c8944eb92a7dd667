"""Accepts files that are dragged onto a window."""

from pathlib import Path

from PySide6.QtCore import Qt
from PySide6.QtGui import QDropEvent


def accept_files(event: QDropEvent) -> None:
    """The drop is a copy, so that a file manager never removes the files."""
    if any(url.isLocalFile() for url in event.mimeData().urls()):
        event.setDropAction(Qt.DropAction.CopyAction)
        event.accept()


def dropped_files(event: QDropEvent) -> list[Path]:
    accept_files(event)
    return [Path(url.toLocalFile()) for url in event.mimeData().urls() if url.isLocalFile()]
