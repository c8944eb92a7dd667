"""Creates the application. It comes before any module that imports OpenGL, so that it can choose the driver."""

import sys

from PySide6.QtWidgets import QApplication

from beastwright.app.window.open_requests import Application
from beastwright.app.window.widgets.keyboard_navigation import KeyboardNavigation
from beastwright.app.window.widgets.theme import apply_theme
from beastwright.core import malloc
from beastwright.viewer.render.qt_context import use_qts_driver

_SMALL_BYTES = 2**18  # A model's arrays are larger. In the heap they would leave holes, more with each generation.


def create_application() -> QApplication:
    malloc.keep_heap_small(reused=_SMALL_BYTES)
    sys.setswitchinterval(0.0002)  # While a job runs, one repaint waits this long for Python's lock hundreds of times.
    application = Application(["beastwright", *sys.orig_argv[1:]])  # Otherwise macOS sends it those files again.
    application.setApplicationName("Beastwright")
    application.setDesktopFileName("beastwright")
    apply_theme(application)
    KeyboardNavigation(application)
    use_qts_driver()
    return application
