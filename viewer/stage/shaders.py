"""GLSL sources for the stage, as (vertex, fragment) pairs."""

from functools import cache

from beastwright.viewer.render.shaders.common import HEADER, QUAD, header
from beastwright.viewer.render.shaders.surface import HIDE_VERTEX, surface_inputs

MATRICES_ACROSS = 256  # in each row of their texture

_VERTEX = """
layout(location = 0) in vec3 position;
layout(location = 1) in vec3 normal;
layout(location = 2) in vec3 colour;
uniform mat4 matrix;
uniform sampler2D skinMatrices;
uniform int firstMatrix;
mat3x4 matrixAt(int number) {
    ivec2 at = ivec2((firstMatrix + number) % ACROSS * 3, (firstMatrix + number) / ACROSS);
    return mat3x4(texelFetch(skinMatrices, at, 0), texelFetch(skinMatrices, at + ivec2(1, 0), 0),
                  texelFetch(skinMatrices, at + ivec2(2, 0), 0));
}
#ifdef SKINNED
layout(location = 3) in vec4 place;
layout(location = 4) in vec4 finish;
layout(location = 5) in vec4 joints;
layout(location = 6) in vec4 weights;
mat3x4 ownMatrix() {
    return weights.x * matrixAt(int(joints.x)) + weights.y * matrixAt(int(joints.y))
         + weights.z * matrixAt(int(joints.z)) + weights.w * matrixAt(int(joints.w));
}
#else
const vec4 place = vec4(0.0), finish = vec4(0.0);
mat3x4 ownMatrix() { return matrixAt(gl_InstanceID); }
#endif
#ifdef FINE
out vec3 point, facing, baseColour;
out vec4 patternCoords, coat;
#else
out vec3 shade;
#endif
void main() {
#ifdef GROUND
    vec3 at = position, n = normal;
#else
    mat3x4 skinning = ownMatrix();
    vec3 at = vec4(position, 1.0) * skinning, n = vec4(normal, 0.0) * skinning;
#endif
    gl_Position = matrix * vec4(at, 1.0);
#ifdef FINE
    point = at; facing = n; baseColour = colour; patternCoords = place; coat = finish;
    passHide();
#elif !defined(DEPTH)
    shade = toneMap(hazed(colour * daylight(normalize(n), 1.0), at));
#endif
}
""".replace("ACROSS", str(MATRICES_ACROSS))

_AIR = """
uniform vec3 sun, sunlight, zenith, horizon, eye;
uniform float haze, hazeFrom;
vec3 air(vec3 way) {
    float toward = max(dot(way, sun), 0.0);
    toward *= toward; toward *= toward;
    return horizon + sunlight * 0.2 * toward;
}
vec3 daylight(vec3 n, float lit) {
    vec3 sky = mix(sunlight * vec3(0.075, 0.07, 0.055) + 0.05, 0.55 * zenith + 0.33 * horizon, n.y * 0.5 + 0.5);
    return sky + sunlight * lit * max(dot(n, sun) + 0.04, 0.0);
}
vec3 hazed(vec3 light, vec3 at) {
    float far = distance(at, eye), clear = exp(-max(far - hazeFrom, 0.0) * haze);
    return mix(mix(0.55 * air((at - eye) / far) + 0.35 * zenith, air((at - eye) / far), (1.0 - clear) * (1.0 - clear)),
               light, clear);
}
vec3 toneMap(vec3 light) {
    vec3 root = sqrt(light * (1.0 + 0.1 * light) / (1.0 + 0.5 * light));
    root = min(root * (1.08 - 0.08 * root), 1.0);
    return mix(root, root * root * (3.0 - 2.0 * root), 0.35);
}
"""

_FINE_FRAGMENT = """
uniform sampler2DShadow nearShadows, farShadows;
uniform mat4 nearLight, farLight;
uniform float nearTexel, farTexel, softness, grainSize, graininess;
uniform sampler2D grain;
out vec4 pixel;
float visibility(vec3 n) {
    vec3 near = (nearLight * vec4(point + n * nearTexel, 1.0)).xyz;
    vec3 far = (farLight * vec4(point + n * farTexel, 1.0)).xyz;
    bool close = max(abs(near.x), abs(near.y)) < 0.98;
    vec3 at = (close ? near : far) * 0.5 + 0.5;
    float total = 0.0;
    for (int i = 0; i < TAPS; i++) {
        float angle = 2.39996 * float(i);
        vec3 tap = at + vec3(cos(angle), sin(angle), 0.0) * softness * sqrt(float(i) / float(TAPS));
        total += close ? texture(nearShadows, tap) : texture(farShadows, tap);
    }
    return close || max(abs(far.x), max(abs(far.y), far.z)) < 0.99 ? total / float(TAPS) : 1.0;
}
void main() {
    vec3 n = normalize(facing), toEye = normalize(eye - point);
    float polish = coat.y;
    albedo = baseColour;
#ifdef GROUND
    vec2 spot = point.xz / grainSize;
    vec3 mottle = texture(grain, spot).rgb + texture(grain, spot.yx * 0.137).rgb - 1.0;
    albedo *= 1.0 + graininess * (mottle.r + mottle.g * vec3(0.45, 0.1, 0.0));
    n = normalize(n + graininess * 0.35 * vec3(mottle.g, 0.0, mottle.b));
#endif
#if defined(MARKED) || defined(HIDE)
    float level = max(texture(pattern, patternCoords.xyz).r - patternCoords.w, coat.x);
#endif
#ifdef HIDE
    applyHide(baseColour / coat.z, level, coat.y);
    n = bumped(n);
    albedo *= coat.z;
    polish = clamp((0.82 - roughness) / 0.6, 0.0, 1.0);
#endif
#ifdef CARDS
    float shade = 1.0;
    applyCard(shade);
    albedo *= shade;
#endif
#ifdef MARKED
    albedo = mix(baseColour, ink * coat.z, clamp(level / min(fwidth(level) + 1e-5, 0.3) + 0.5, 0.0, 1.0));
#endif
    float lit = visibility(normalize(facing));
    vec3 light = albedo * daylight(n, lit) + 2.5 * emission;
#ifdef SKINNED
    float edge = 1.0 - abs(dot(n, toEye)), specular = max(dot(n, normalize(sun + toEye)), 0.0);
    float gloss = (0.012 + 0.03 * polish) * pow(specular, 16.0) + 0.3 * polish * polish * pow(specular, 128.0);
    light += sunlight * lit * coat.z * gloss;
    light += (albedo + 0.05) * air(-toEye) * (0.14 + 0.7 * edge * edge * edge * (n.y * 0.4 + 0.6));
#endif
    pixel = vec4(toneMap(hazed(light, point)), 1.0);
}
"""

_SKY_VERTEX = f"""
uniform vec3 right, up, back;
out vec3 ray;
void main() {{
    {QUAD}
    ray = corner.x * right + corner.y * up - back;
    gl_Position = vec4(corner, 1.0, 1.0);
}}
"""

_SKY_FRAGMENT = """
in vec3 ray;
uniform sampler2D grain;
out vec4 pixel;
void main() {
    vec3 way = normalize(ray);
    float rise = max(way.y, 0.0), high = rise / (rise + 0.16);
    vec3 light = mix(air(way), zenith, high);
#ifdef FINE
    vec2 spot = way.xz / (rise + 0.13) * 0.045;
    float cloud = texture(grain, spot).g * 0.8 + texture(grain, spot * 3.7).b * 0.2;
    float thinner = cloud - texture(grain, spot + sun.xz * 0.006).g * 0.8 - 0.1;
    vec3 lit = 0.62 * air(way) + 0.25 * zenith + sunlight * clamp(0.13 + 1.3 * thinner, 0.02, 0.4);
    light = mix(light, lit, smoothstep(0.5, 0.66, cloud) * smoothstep(0.0, 0.12, rise) * 0.9);
    float toward = max(dot(way, sun), 0.0);
    light += sunlight * (0.3 * pow(toward, 90.0) + 2.0 * smoothstep(0.9995, 0.9998, toward));
#endif
    float speck = fract(dot(gl_FragCoord.xy, vec2(0.7548777, 0.5698403))) - 0.5;  // hides banding
    pixel = vec4(toneMap(light) + speck / 255.0, 1.0);
}
"""


@cache
def surface(kind: str, taps: int, coat: str = "PLAIN") -> tuple[str, str]:
    """`kind` is GROUND, COPIED or SKINNED. With no `taps` of the shadows, it is lit at its vertices alone."""
    head = header(kind, coat if taps else "PLAIN")
    if not taps:
        fragment = "in vec3 shade;\nout vec4 pixel;\nvoid main() { pixel = vec4(shade, 1.0); }"
        return head + _AIR + _VERTEX, head + fragment
    head += f"#define FINE\n#define TAPS {taps}\n"
    return head + HIDE_VERTEX + _VERTEX, head + _AIR + surface_inputs(coat) + _FINE_FRAGMENT


def depth(kind: str) -> tuple[str, str]:
    return header(kind, "DEPTH") + _VERTEX, HEADER + "void main() {}"


def sky(fine: bool) -> tuple[str, str]:
    return HEADER + _SKY_VERTEX, header(FINE=fine) + _AIR + _SKY_FRAGMENT
