"""Writes the hide's layers as a GLSL function."""

from functools import cache

from beastwright.core.hide.columns import COLUMNS
from beastwright.core.hide.layers import Point, Settings, surface_at
from beastwright.viewer.render.shaders.glsl_trace import Symbol, Trace, text_of, vector_of

VECTORS = COLUMNS // 4
"""The hide's columns reach the shader as this many vectors."""


@cache
def hide_function() -> str:
    """It reads the array `hide`, and sets the globals that the surface's fragment shader declares."""
    trace = Trace()
    point = Point(
        [each for index in range(VECTORS) for each in trace.symbols(f"hide[{index}]")],
        trace.symbols("plain", 3),
        trace.symbols("ink", 3),
        Symbol(trace, "marking"),
        Symbol(trace, "gloss"),
    )
    settings = Settings(*(Symbol(trace, uniform_of(name)) for name in Settings._fields))
    surface = surface_at(point, settings, trace.lookup("tiles"), trace.lookup("noise"))
    results = {"albedo": vector_of(*surface.colour), "emission": vector_of(*surface.emission)}
    results |= {name: text_of(getattr(surface, name)) for name in ("height", "roughness", "occlusion")}
    body = "\n".join([*trace.lines, *(f"{name} = {text};" for name, text in results.items())])
    uniforms = ", ".join(map(uniform_of, Settings._fields))
    return f"uniform float {uniforms};\nvoid applyHide(vec3 plain, float marking, float gloss) {{\n{body}\n}}\n"


def uniform_of(setting: str) -> str:
    return f"hide_{setting}"
