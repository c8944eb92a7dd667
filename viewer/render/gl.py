"""PyOpenGL's raw bindings, which take a quarter of the time of `OpenGL.GL` to import, and less for each call."""

import ctypes
from collections.abc import Callable
from types import SimpleNamespace
from typing import Any

import numpy as np
from OpenGL.raw.GL.VERSION import GL_1_0, GL_1_1, GL_1_2, GL_1_3, GL_1_4, GL_1_5, GL_2_0, GL_2_1, GL_3_0, GL_3_1, GL_3_2  # type: ignore[attr-defined]

_VERSIONS = GL_1_0, GL_1_1, GL_1_2, GL_1_3, GL_1_4, GL_1_5, GL_2_0, GL_2_1, GL_3_0, GL_3_1, GL_3_2
GL: Any = SimpleNamespace(**{name: value for version in _VERSIONS for name, value in vars(version).items()})
_STRINGS = ctypes.POINTER(ctypes.POINTER(ctypes.c_char))


def generate(function: Callable[..., None]) -> int:
    """Returns the name of one new object from a function such as `glGenTextures`."""
    names = np.zeros(1, np.uint32)
    function(1, names)
    return int(names[0])


def delete(function: Callable[..., None], *names: int) -> None:
    function(len(names), np.array(names, np.uint32))


def integers(function: Callable[..., None], *arguments: int, count: int = 1) -> list[int]:
    """Returns the answer of a function such as `glGetIntegerv`."""
    values = np.zeros(count, np.int32)
    function(*arguments, values)
    return list(map(int, values))


def driver_name() -> str:
    return (ctypes.cast(GL.glGetString(GL.GL_RENDERER), ctypes.c_char_p).value or b"").decode(errors="replace")


def link_program(sources: tuple[str, ...]) -> int:
    """The sources are of a vertex shader, a fragment shader and an optional geometry shader."""
    program, kinds = int(GL.glCreateProgram()), (GL.GL_VERTEX_SHADER, GL.GL_FRAGMENT_SHADER, GL.GL_GEOMETRY_SHADER)
    for source, kind in zip(sources, kinds, strict=False):
        shader, text = GL.glCreateShader(kind), ctypes.c_char_p(source.encode())
        GL.glShaderSource(shader, 1, ctypes.cast(ctypes.pointer(text), _STRINGS), None)
        GL.glCompileShader(shader)
        _check(shader, GL.glGetShaderiv, GL.GL_COMPILE_STATUS, GL.glGetShaderInfoLog)
        GL.glAttachShader(program, shader)
        GL.glDeleteShader(shader)
    GL.glLinkProgram(program)
    _check(program, GL.glGetProgramiv, GL.GL_LINK_STATUS, GL.glGetProgramInfoLog)
    return program


def _check(name: int, get: Callable[..., None], status: int, get_log: Callable[..., None]) -> None:
    if not integers(get, name, status)[0]:
        log = ctypes.create_string_buffer(4096)
        get_log(name, len(log), None, log)
        raise RuntimeError(f"The graphics driver refused a shader: {log.value.decode(errors='replace')}")
