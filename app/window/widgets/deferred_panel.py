"""A panel that starts behind another's tab, so that the window appears without building it."""

from collections.abc import Callable
from typing import Generic, TypeVar

from PySide6.QtCore import QTimer
from PySide6.QtGui import QPaintEvent
from PySide6.QtWidgets import QVBoxLayout, QWidget

Panel = TypeVar("Panel", bound=QWidget)


class DeferredPanel(QWidget, Generic[Panel]):
    """Its content is built when it is first seen or asked for."""

    def __init__(self, build: Callable[[], Panel]) -> None:
        super().__init__()
        self._build, self._layout = build, QVBoxLayout(self)
        self._content: Panel | None = None
        self._layout.setContentsMargins(0, 0, 0, 0)

    def content(self) -> Panel:
        if self._content is None:
            self._content = self._build()
            self._layout.addWidget(self._content)
            self._content.show()
        return self._content

    def paintEvent(self, event: QPaintEvent) -> None:
        """Behind another panel's tab it is shown, but not painted."""
        if self._content is None:
            QTimer.singleShot(0, self, self.content)
