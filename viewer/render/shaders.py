"""GLSL 3.30 sources, as (vertex, fragment) pairs. A third source is a geometry shader."""

from functools import cache

from beastwright.core.hide.columns import THIN
from beastwright.core.hide.tiles import CUTOFF
from beastwright.viewer.render.hide_shader import VECTORS, hide_function
from beastwright.viewer.scene.environment_map import ROUGHNESSES, SIDE

HEADER = "#version 330 core\n"

_DITHER = """
uniform vec4 crop;
// It follows the pixel's place in the whole picture, so that tiles match.
float dither(vec2 shift) { return fract(dot(gl_FragCoord.xy + crop.xy + shift, vec2(0.7548777, 0.5698403))); }
"""

_SHADOW_LOOKUP = """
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

HIDE_VERTEX = f"""
#ifdef HIDE
layout(location = 7) in vec4 hideColumns[{VECTORS}];
out vec4 hide[{VECTORS}];
void passHide() {{ hide = hideColumns; }}
#else
void passHide() {{}}
#endif
"""

SURFACE_VERTEX = """
layout(location = 0) in vec3 position;
layout(location = 1) in vec3 normal;
layout(location = 2) in vec3 colour;
layout(location = 3) in vec4 place;
layout(location = 4) in vec4 finish;
uniform mat4 matrix;
uniform float firstSelected, lastSelected;
out vec3 point, facing, baseColour;
out vec4 patternCoords, coat;
out float partNumber;
layout(location = 5) in vec4 joints;
layout(location = 6) in vec4 weights;
uniform sampler2D moves;
uniform float shownJoint;
vec4 blended(int row) {
    vec4 sum = vec4(0.0);
    for (int i = 0; i < 4; i++) sum += weights[i] * texelFetch(moves, ivec2(row, int(joints[i])), 0);
    return sum;
}
vec3 weightColour() {
    if (shownJoint < 0.0) {
        vec3 mixed = vec3(0.0);
        for (int i = 0; i < 4; i++) mixed += weights[i] * (0.36 + 0.32 * cos(2.4 * joints[i] + vec3(0.0, 2.1, 4.2)));
        return mixed * mixed * 1.6;
    }
    float weight = dot(weights, vec4(equal(joints, vec4(shownJoint))));
    vec3 heat = clamp(vec3(3.0 * weight - 1.0, 1.5 - abs(3.0 * weight - 1.55), 1.2 - 3.0 * weight), 0.02, 0.8);
    return mix(vec3(0.2), heat, min(weight * 100.0, 1.0));
}
void main() {
    baseColour = colour;
    mat3x4 move = mat3x4(blended(0), blended(1), blended(2));
    point = vec4(position, 1.0) * move;
    facing = vec4(normal, 0.0) * move;
#ifdef WEIGHTS
    baseColour = weightColour();
#endif
    passHide();
    patternCoords = place;
    partNumber = finish.w;
    coat = vec4(finish.xyz, float(firstSelected <= finish.w && finish.w <= lastSelected));
    gl_Position = matrix * vec4(point, 1.0);
}
"""

_SURFACE_INPUTS = f"""
in vec3 point, facing, baseColour;
in vec4 patternCoords, coat;
uniform vec3 ink;
uniform sampler3D pattern, noise;
uniform sampler2DArray tiles;
vec3 albedo, emission = vec3(0.0);
float height = 0.0, roughness, occlusion = 1.0;
#ifdef HIDE
in vec4 hide[{VECTORS}];
uniform float hideSize;
// No slope is steeper than 45 degrees.
vec3 bumped(vec3 n) {{
    vec3 right = dFdx(point), up = dFdy(point), first = cross(up, n), second = cross(n, right);
    float area = dot(right, first);
    vec3 slope = hideSize * (dFdx(height) * first + dFdy(height) * second) * area / (area * area + 1e-24);
    return normalize(n - slope * inversesqrt(1.0 + dot(slope, slope)));
}}
#endif
#ifdef CARDS
uniform float soft;
// Returns the coverage, which is 1 unless it is `soft`. A dithered cutoff keeps the share of hairs finer than a pixel.
float applyCard(inout float ambient) {{
    vec4 texel = texture(tiles, patternCoords.xyz, -0.7);
    float speck = dither(floor(patternCoords.xy * 90.0));
    if (texel.r < mix({CUTOFF} + 0.6 * (speck - 0.5), 0.1, soft)) discard;
    albedo *= texel.g;
    ambient *= 0.62 + 0.44 * patternCoords.y;
    roughness = texel.a;
    return mix(1.0, smoothstep(0.05, 0.75, texel.r), soft);
}}
#endif
"""

_SURROUNDINGS = f"""
uniform sampler3D environment;
uniform mat4 harmonics;
uniform float turnCos, turnSin;
const float LEVELS = {len(ROUGHNESSES) + 1}.0;
vec3 turned(vec3 way) {{ return vec3(turnCos * way.x - turnSin * way.z, way.y, turnSin * way.x + turnCos * way.z); }}
vec3 surroundings(vec3 way, float level) {{
    vec2 place = turned(way).xz * inversesqrt(2.0001 + 2.0 * way.y) * {0.5 - 0.5 / SIDE} + 0.5;
    return texture(environment, vec3(place, (level + 0.5) / LEVELS)).rgb;
}}
vec3 reflected(vec3 way) {{
    float level = (roughness - {ROUGHNESSES[0]}) / {ROUGHNESSES[1] - ROUGHNESSES[0]:.3f};
    return surroundings(way, clamp(level, 0.0, LEVELS - 2.0));
}}
vec3 irradiance(vec3 n) {{
#ifdef QUICK
    return (harmonics * vec4(turned(n), 1.0)).rgb;
#else
    return surroundings(n, LEVELS - 1.0);
#endif
}}
"""

_LIGHTING = """
uniform vec3 key, rim, keyColour, rimColour, toViewer;
// GGX with Kelemen's visibility. A lamp has a width, so no highlight is sharper than that.
float highlight(vec3 n, vec3 lamp, float alpha) {
    vec3 halfway = normalize(lamp + toViewer);
    float along = max(dot(n, halfway), 0.0), head = max(dot(lamp, halfway), 0.3), grazing = 1.0 - head;
    float spread = along * along * (alpha * alpha - 1.0) + 1.0;
    grazing *= grazing;
    return alpha * alpha / (spread * spread) * (0.04 + 0.96 * grazing * grazing * (1.0 - head)) / (4.0 * head * head);
}
vec3 lit(vec3 n, float sun, float ambient, float thin, float fuzz) {
    float alpha = roughness * roughness + 0.02, wrap = 0.08 + 0.3 * fuzz, edge = 1.0 - abs(dot(n, toViewer));
    float keyed = max(dot(n, key) + wrap, 0.0) / (1.0 + wrap) * sun * mix(ambient, 1.0, 0.55);
    float rimmed = max(dot(n, rim) + wrap, 0.0) * ambient;
    vec3 diffuse = irradiance(n) * ambient + keyColour * keyed;
    edge *= edge;
    vec3 light = albedo * (diffuse + rimColour * rimmed * (0.45 + edge * (0.7 + fuzz)));
    vec3 shine = keyColour * keyed * highlight(n, key, alpha);
#ifdef QUICK
    shine += rimColour * rimmed * edge * 0.07;
#else
    shine += 0.5 * rimColour * rimmed * min(highlight(n, rim, alpha + 0.05), 0.5 - 0.4 * thin);
    float sheen = edge * (1.0 - roughness);
    shine += reflected(reflect(-toViewer, n)) * ambient * (0.02 + 0.05 * (1.0 - roughness) + sheen * sheen);
    float window = smoothstep(0.972, 0.988, dot(reflect(-toViewer, n), normalize(toViewer + 0.55 * key)));
    shine += 0.5 * keyColour * window * smoothstep(0.16, 0.11, roughness);  // This is the light in an eye.
    vec3 behind = keyColour * max(0.15 - dot(n, key), 0.0) + rimColour * max(0.1 - dot(n, rim), 0.0) * 0.5;
    light += thin * albedo * vec3(0.62, 0.3, 0.2) * behind * ambient;
#endif
    return light + shine * (1.0 - 0.7 * fuzz) + 2.5 * emission;
}
// A filmic curve with a toe and a shoulder, and then the sRGB curve to within 2%.
vec3 displayed(vec3 light) {
    vec3 root = sqrt(min(light * (light * 1.1 + 0.085) / (light * (light * 1.0 + 1.05) + 0.2), 1.0));
    return root * (1.1 - 0.1 * root);
}
"""

SURFACE_FRAGMENT_START = f"""
uniform sampler2D picture;
uniform vec4 tint, clay;
uniform vec3 across, down;
uniform float uvSet, leastAlpha, mostAlpha, blending, opacity;
out vec4 pixel;
void main() {{
    vec3 n = normalize(facing), smoothNormal = n;
    float cover = opacity, ambient = coat.z, thin = 0.0, fuzz = 0.0;
    albedo = baseColour / max(coat.z, 0.01);
    roughness = 0.82 - 0.6 * coat.y;
#ifdef IMPORTED
    vec3 uv = vec3(uvSet < 0.5 ? patternCoords.xy : patternCoords.zw, 1.0);
    vec4 texel = texture(picture, vec2(dot(across, uv), dot(down, uv)));
    float alpha = texel.a * tint.a * coat.x;
    if (alpha < leastAlpha || alpha >= mostAlpha) discard;
    cover *= mix(1.0, alpha, blending);
    n *= gl_FrontFacing ? 1.0 : -1.0;
    smoothNormal = n;
#ifndef WEIGHTS
    albedo *= tint.rgb * texel.rgb;
#endif
#endif
#if defined(MARKED) || defined(HIDE)
    float level = max(texture(pattern, patternCoords.xyz).r - patternCoords.w, coat.x);
#endif
#ifdef MARKED
    albedo = mix(albedo, ink, clamp(level / min(fwidth(level) + 1e-5, 0.3) + 0.5, 0.0, 1.0));
#endif
#ifdef HIDE
    applyHide(albedo, level, coat.y);
    n = bumped(n);
    ambient *= occlusion;
    thin = hide[{THIN // 4}][{THIN % 4}];
#endif
#ifdef CARDS
    cover = applyCard(ambient);
    fuzz = 1.0;
#endif
"""
"""It opens `main`, cuts away what is transparent, and finds the normal `n`, the `albedo` and the `cover`."""

_SURFACE_FRAGMENT_END = """
    albedo = mix(albedo, clay.rgb, clay.a);
    roughness = mix(roughness, 0.6, clay.a);
    emission *= 1.0 - clay.a;
    float sun = 1.0;
#ifdef SHADOWS
    sun = mix(0.06, 1.0, sunlight(point + smoothNormal * 0.007, 0.004));
#endif
    vec3 light = lit(n, sun, ambient, thin, fuzz);
    float edge = 1.0 - abs(dot(n, toViewer));
    light = mix(light, vec3(1.3, 0.55, 0.08) * (0.35 + 0.65 * max(dot(n, key), 0.0) + edge), 0.16 * coat.w);
    pixel = vec4(displayed(light), cover);
}
"""

COATS = ("PLAIN", "MARKED", "IMPORTED", "HIDE", "CARDS")
QUAD = "vec2 corner = vec2(gl_VertexID & 1, gl_VertexID >> 1) * 2.0 - 1.0;"

HILL_CELLS = 36
"""An uneven floor has this many cells along each side, and is drawn as one triangle strip for each row."""

_FLOOR_VERTEX = f"""
uniform mat4 matrix;
uniform float reach;
uniform vec3 under, key;
uniform vec4 travel, hill0, hill1, hill2;
out vec3 spot;
out vec2 place;
out float turnedAway;
void main() {{
#ifdef HILLS
    vec2 corner = vec2(gl_InstanceID + (gl_VertexID & 1), gl_VertexID >> 1) / {HILL_CELLS / 2} - 1.0;
#else
    {QUAD}
#endif
    spot = vec3(under.x + corner.x * reach, 0.0, under.z + corner.y * reach);
    mat2 yaw = mat2(travel.z, -travel.w, travel.w, travel.z);
    place = travel.xy + yaw * spot.xz;
    turnedAway = 0.0;
#ifdef HILLS
    vec4 hills[3] = vec4[3](hill0, hill1, hill2);
    for (int i = 0; i < 3; i++) {{
        float angle = dot(hills[i].xy, place) + hills[i].z;
        spot.y += hills[i].w * sin(angle);
        turnedAway += hills[i].w * cos(angle) * dot(hills[i].xy, yaw * key.xz);
    }}
#endif
    gl_Position = matrix * vec4(spot, 1.0);
}}
"""

_FLOOR_FRAGMENT = """
in vec3 spot;
in vec2 place;
in float turnedAway;
uniform sampler2D contact;
uniform vec3 under;
uniform float contactReach, reach, spacing, shade, relief, lineWidth;
out vec4 pixel;
void main() {
    vec2 away = spot.xz - under.xz;
    float dark = texture(contact, away / contactReach * 0.5 + 0.5).r * shade;
    float fade = 1.0 - smoothstep(0.3, 1.0, length(away) / reach);
#ifdef SHADOWS
    dark = 1.0 - (1.0 - 0.7 * dark) * (1.0 - 0.42 * shade * fade * (1.0 - sunlight(spot, 0.013)));
#endif
#ifdef HILLS
    dark += (1.0 - dark) * fade * relief * clamp(0.17 + 1.3 * turnedAway, 0.0, 0.5);
#endif
#ifdef LINES
    vec2 cell = place / spacing;
    vec2 gap = abs(fract(cell + 0.5) - 0.5) / (lineWidth * fwidth(cell));
    dark += (1.0 - dark) * fade * (0.05 + 0.2 * (1.0 - min(min(gap.x, gap.y), 1.0)));
#endif
    pixel = vec4(0.03, 0.033, 0.05, dark);
}
"""


_BACKDROP_VERTEX = f"""
out vec2 spot;
void main() {{
    {QUAD}
    spot = corner;
    gl_Position = vec4(corner, 0.0, 1.0);
}}
"""

_BACKDROP_FRAGMENT = """
in vec2 spot;
uniform vec3 centre, rim;
out vec4 pixel;
void main() {
    vec2 away = (crop.z > 0.0 ? (gl_FragCoord.xy + crop.xy) / crop.zw * 2.0 - 1.0 : spot) - vec2(0.0, -0.1);
    float grain = dither(vec2(0.0)) - 0.5;  // hides banding
    pixel = vec4(mix(centre, rim, dot(away, away) * 0.45) + grain / 255.0, 1.0);
}
"""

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


def header(*names: str, **switches: bool) -> str:
    """Starts a shader, and defines the names and the switches that are on."""
    defined = [*names, *(name for name, on in switches.items() if on)]
    return HEADER + "".join(f"#define {name}\n" for name in defined)


@cache
def surface(shadowed: bool = False, coat: str = "PLAIN", weights: bool = False, quick: bool = False) -> tuple[str, str]:
    """`coat` is one of `COATS`. A `quick` shader has only the key lamp's highlight."""
    switches = header(coat, WEIGHTS=weights, SHADOWS=shadowed, QUICK=quick)
    functions = surface_inputs(coat) + _SHADOW_LOOKUP + _SURROUNDINGS + _LIGHTING
    fragment = switches + functions + SURFACE_FRAGMENT_START + _SURFACE_FRAGMENT_END
    return header(coat, WEIGHTS=weights) + HIDE_VERTEX + SURFACE_VERTEX, fragment


def surface_inputs(coat: str) -> str:
    """Declares what a fragment shader gets from the vertices, and the functions that apply a hide or a card."""
    return _DITHER + _SURFACE_INPUTS + (hide_function() if coat == "HIDE" else "")


def floor(shadowed: bool, lined: bool, hilly: bool) -> tuple[str, str]:
    start = header(HILLS=hilly, SHADOWS=shadowed, LINES=lined)
    return start + _FLOOR_VERTEX, start + _DITHER + _SHADOW_LOOKUP + _FLOOR_FRAGMENT


FLAT = (surface()[0], HEADER + "uniform vec4 ink;\nout vec4 pixel;\nvoid main() { pixel = ink; }")
BACKDROP = HEADER + _BACKDROP_VERTEX, HEADER + _DITHER + _BACKDROP_FRAGMENT
WIDE_LINES = *FLAT, HEADER + _WIDE_LINES_GEOMETRY  # The core profile need not draw lines wider than a pixel.
