"""Creates the application. It comes before any module that imports OpenGL, so that it can choose the driver."""

import sys

from PySide6.QtWidgets import QApplication

from beastwright.app.system import malloc
from beastwright.app.window.widgets.theme import apply_theme
from beastwright.viewer.render.qt_context import ask_for_opengl, use_qts_driver


def create_application() -> QApplication:
    malloc.keep_heap_small()
    sys.setswitchinterval(0.002)  # A background job holds up the window for no longer than this.
    ask_for_opengl()
    application = QApplication(["beastwright"])
    application.setApplicationName("Beastwright")
    application.setDesktopFileName("beastwright")
    apply_theme(application)
    use_qts_driver()
    return application
