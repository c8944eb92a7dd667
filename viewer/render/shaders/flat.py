"""The shaders of one colour, for wireframes and shadow maps."""

from beastwright.viewer.render.shaders.common import HEADER
from beastwright.viewer.render.shaders.surface import surface

_WIDE_LINES_GEOMETRY = """
layout(lines) in;
layout(triangle_strip, max_vertices = 4) out;
uniform vec3 halfWidth;
void main() {
    vec4 start = gl_in[0].gl_Position, end = gl_in[1].gl_Position;
    if (min(start.w, end.w) <= 0.0) return;
    vec2 along = normalize((end.xy / end.w - start.xy / start.w) / halfWidth.xy);
    for (int i = 0; i < 4; i++) {
        vec4 corner = i < 2 ? start : end;
        corner.xy += vec2(-along.y, along.x) * halfWidth.xy * corner.w * (i % 2 == 0 ? 1.0 : -1.0);
        gl_Position = corner;
        EmitVertex();
    }
}
"""

FLAT = (surface()[0], HEADER + "uniform vec4 ink;\nout vec4 pixel;\nvoid main() { pixel = ink; }")
WIDE_LINES = *FLAT, HEADER + _WIDE_LINES_GEOMETRY  # The core profile need not draw lines wider than a pixel.
