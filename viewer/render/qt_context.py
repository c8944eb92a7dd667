"""Sets up OpenGL contexts through Qt."""

import ctypes
import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager

from PySide6.QtCore import QThread
from PySide6.QtGui import QOffscreenSurface, QOpenGLContext, QSurfaceFormat

from beastwright.core.errors import BeastwrightError

_GL_RENDERER = 0x1F01


def _core_format() -> QSurfaceFormat:
    wanted = QSurfaceFormat()
    wanted.setVersion(3, 3)
    wanted.setProfile(QSurfaceFormat.OpenGLContextProfile.CoreProfile)
    wanted.setRenderableType(QSurfaceFormat.RenderableType.OpenGL)
    return wanted


def use_qts_driver() -> None:
    """Has PyOpenGL call the driver that Qt has chosen. Call it once Qt is running, and before anything is drawn.

    On Windows with no usable driver, Qt draws with its own `opengl32sw.dll`, while PyOpenGL would load `opengl32.dll`.
    """
    if sys.platform == "win32":
        # That driver can do OpenGL 3.3, but offers 3.0 unless it is told otherwise. Only Mesa reads these.
        os.environ.setdefault("MESA_GL_VERSION_OVERRIDE", "3.3")
        os.environ.setdefault("MESA_GLSL_VERSION_OVERRIDE", "330")
        QOpenGLContext().create()  # Qt chooses when it first needs a context
        loaded = ctypes.WinDLL("kernel32").GetModuleHandleW
        loaded.restype = ctypes.c_void_p
        if handle := loaded("opengl32sw.dll"):
            from OpenGL import platform

            software = type(platform.PLATFORM)()
            software.GL = ctypes.WinDLL("opengl32sw.dll", handle=handle)
            software.install(vars(platform))


class OffscreenContext:
    def __init__(self) -> None:
        self._context, self._surface = QOpenGLContext(), QOffscreenSurface()
        self._context.setFormat(_core_format())
        self._surface.setFormat(_core_format())
        self._surface.create()
        created, got = self._context.create(), self._context.format()
        if not created or (got.majorVersion(), got.minorVersion()) < (3, 3):
            raise BeastwrightError(
                "Beastwright needs OpenGL 3.3 to draw, which this machine lacks. Update its graphics driver. "
                "Rolling, breeding and exporting on the command line work without it."
            )

    def driver(self) -> str:
        """Returns OpenGL's renderer string, without importing PyOpenGL."""
        with self.current():
            return str(self._context.functions().glGetString(_GL_RENDERER))

    def move_to(self, thread: QThread) -> None:
        """Gives the context to a thread that has not started. The surface stays on the UI thread."""
        self._surface.setParent(thread)
        self._context.moveToThread(thread)

    def end_with_thread(self) -> None:
        """Call it on that thread. PySide would delete a context with no parent on the UI thread, while it is in use."""
        self._context.setParent(QThread.currentThread().eventDispatcher())

    def destroy_surface(self) -> None:
        """Call it once the thread has ended, while the application still exists."""
        self._surface.destroy()

    @contextmanager
    def current(self) -> Iterator[None]:
        self._context.makeCurrent(self._surface)
        try:
            yield
        finally:
            self._context.doneCurrent()
