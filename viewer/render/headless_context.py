"""Creates an OpenGL context with no window."""

import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING

from beastwright.core.errors import BeastwrightError

if TYPE_CHECKING:
    from beastwright.viewer.render.renderer import Renderer

_SURFACELESS = 0x31DD  # EGL_PLATFORM_SURFACELESS_MESA


@contextmanager
def headless_renderer(resident_models: int = 1) -> Iterator["Renderer"]:
    with _qt_context() if sys.platform in ("darwin", "win32") else _egl_context():
        from beastwright.viewer.render.renderer import Renderer

        yield Renderer(resident_models)


@contextmanager
def _egl_context() -> Iterator[None]:
    """Qt gives no context without a display; EGL does."""
    os.environ.setdefault("PYOPENGL_PLATFORM", "egl")
    try:
        from OpenGL import EGL

        display = EGL.eglGetPlatformDisplay(_SURFACELESS, None, None)
        EGL.eglInitialize(display, None, None)
        EGL.eglBindAPI(EGL.EGL_OPENGL_API)
        wanted = [EGL.EGL_CONTEXT_MAJOR_VERSION, 3, EGL.EGL_CONTEXT_MINOR_VERSION, 3]
        wanted += [EGL.EGL_CONTEXT_OPENGL_PROFILE_MASK, EGL.EGL_CONTEXT_OPENGL_CORE_PROFILE_BIT, EGL.EGL_NONE]
        context = EGL.eglCreateContext(display, None, EGL.EGL_NO_CONTEXT, (EGL.EGLint * len(wanted))(*wanted))
        EGL.eglMakeCurrent(display, EGL.EGL_NO_SURFACE, EGL.EGL_NO_SURFACE, context)
    except Exception as error:  # PyOpenGL reports a missing library in several unrelated ways
        raise BeastwrightError(
            "Cannot draw: OpenGL 3.3 is not available through EGL. "
            "On Debian, run: sudo apt-get install libegl1 libegl-mesa0 libopengl0 libgl1-mesa-dri"
        ) from error
    try:
        yield
    finally:
        EGL.eglMakeCurrent(display, EGL.EGL_NO_SURFACE, EGL.EGL_NO_SURFACE, EGL.EGL_NO_CONTEXT)
        EGL.eglDestroyContext(display, context)


@contextmanager
def _qt_context() -> Iterator[None]:
    from PySide6.QtGui import QGuiApplication

    from beastwright.viewer.render.qt_context import OffscreenContext, use_qts_driver

    application = QGuiApplication.instance() or QGuiApplication([])
    use_qts_driver()
    with OffscreenContext().current():
        yield
    del application
