"""What the other shaders share."""

HEADER = "#version 330 core\n"
QUAD = "vec2 corner = vec2(gl_VertexID & 1, gl_VertexID >> 1) * 2.0 - 1.0;"

DITHER = """
uniform vec4 crop;
// It follows the pixel's place in the whole picture, so that tiles match.
float dither(vec2 shift) { return fract(dot(gl_FragCoord.xy + crop.xy + shift, vec2(0.7548777, 0.5698403))); }
"""

SHADOW_LOOKUP = """
#ifdef SHADOWS
uniform sampler2DShadow shadowMap;
uniform mat4 lightMatrix;
float sunlight(vec3 point, float softness) {
    vec3 at = (lightMatrix * vec4(point, 1.0)).xyz * 0.5 + 0.5;
    at.z = min(at.z, 1.0);
    float total = 0.0, turn = 6.2832 * dither(vec2(0.0));
    for (int i = 0; i < 8; i++) {
        float angle = 2.39996 * float(i) + turn;
        total += texture(shadowMap, at + vec3(cos(angle), sin(angle), 0.0) * softness * sqrt((float(i) + 0.5) / 8.0));
    }
    return total / 8.0;
}
#endif
"""


def header(*names: str, **switches: bool) -> str:
    """Starts a shader, and defines the names and the switches that are on."""
    defined = [*names, *(name for name, on in switches.items() if on)]
    return HEADER + "".join(f"#define {name}\n" for name in defined)
