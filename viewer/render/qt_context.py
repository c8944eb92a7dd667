"""Sets up OpenGL contexts through Qt."""

import ctypes
import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager

from PySide6.QtCore import QCoreApplication, QObject, Qt
from PySide6.QtGui import QOffscreenSurface, QOpenGLContext, QSurfaceFormat

from beastwright.core.errors import BeastwrightError


def _core_format() -> QSurfaceFormat:
    wanted = QSurfaceFormat()
    wanted.setVersion(3, 3)
    wanted.setProfile(QSurfaceFormat.OpenGLContextProfile.CoreProfile)
    wanted.setRenderableType(QSurfaceFormat.RenderableType.OpenGL)
    wanted.setDepthBufferSize(24)
    return wanted


def ask_for_opengl() -> None:
    """Call before the `QApplication` exists."""
    QSurfaceFormat.setDefaultFormat(_core_format())
    QCoreApplication.setAttribute(Qt.ApplicationAttribute.AA_ShareOpenGLContexts)


def use_qts_driver() -> None:
    """Has PyOpenGL call the driver that Qt has chosen. Call it once Qt is running, and before `OpenGL.GL` is imported.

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
    def __init__(self, owner: QObject | None = None) -> None:
        self._context, self._surface = QOpenGLContext(owner), QOffscreenSurface(None, owner)
        self._context.setFormat(_core_format())
        self._surface.setFormat(_core_format())
        self._surface.create()
        created, got = self._context.create(), self._context.format()
        if not created or (got.majorVersion(), got.minorVersion()) < (3, 3):
            raise BeastwrightError(
                "Beastwright needs OpenGL 3.3 to draw, which this machine lacks. Update its graphics driver. "
                "Rolling, breeding and exporting on the command line work without it."
            )

    @contextmanager
    def current(self) -> Iterator[None]:
        self._context.makeCurrent(self._surface)
        try:
            yield
        finally:
            self._context.doneCurrent()
