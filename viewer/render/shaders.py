"""GLSL 3.30 sources, as (vertex, fragment) pairs."""

HEADER = "#version 330 core\n"

_SHADOW_LOOKUP = """
#ifdef SHADOWS
uniform sampler2DShadow shadowMap;
uniform mat4 lightMatrix;
float sunlight(vec3 point, float softness) {
    vec3 at = (lightMatrix * vec4(point, 1.0)).xyz * 0.5 + 0.5;
    at.z = min(at.z, 1.0);
    float total = 0.0;
    for (int i = 0; i < 8; i++) {
        float angle = 2.39996 * float(i);
        total += texture(shadowMap, at + vec3(cos(angle), sin(angle), 0.0) * softness * sqrt((float(i) + 0.5) / 8.0));
    }
    return total / 8.0;
}
#endif
"""

_SURFACE_VERTEX = """
layout(location = 0) in vec3 position;
layout(location = 1) in vec3 normal;
layout(location = 2) in vec3 colour;
layout(location = 3) in vec4 place;
layout(location = 4) in vec4 finish;
uniform mat4 matrix;
uniform float firstSelected, lastSelected;
out vec3 point, facing, baseColour;
out vec4 patternCoords, coat;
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
    patternCoords = place;
    coat = vec4(finish.xyz, float(firstSelected <= finish.w && finish.w <= lastSelected));
    gl_Position = matrix * vec4(point, 1.0);
}
"""

_SURFACE_FRAGMENT = """
in vec3 point, facing, baseColour;
in vec4 patternCoords, coat;
uniform vec3 key, rim, toViewer, ink;
uniform sampler3D pattern;
uniform sampler2D picture;
uniform vec4 tint;
uniform vec3 across, down;
uniform float uvSet, leastAlpha, mostAlpha, blending;
uniform float opacity;
out vec4 pixel;
void main() {
    vec3 n = normalize(facing), albedo = baseColour;
    float cover = opacity;
#ifdef IMPORTED
    vec3 uv = vec3(uvSet < 0.5 ? patternCoords.xy : patternCoords.zw, 1.0);
    vec4 texel = texture(picture, vec2(dot(across, uv), dot(down, uv)));
    float alpha = texel.a * tint.a * coat.x;
    if (alpha < leastAlpha || alpha >= mostAlpha) discard;
    cover *= mix(1.0, alpha, blending);
    n *= gl_FrontFacing ? 1.0 : -1.0;
#ifndef WEIGHTS
    albedo *= tint.rgb * texel.rgb;
#endif
#endif
#ifdef MARKED
    float level = max(texture(pattern, patternCoords.xyz).r - patternCoords.w, coat.x);
    albedo = mix(baseColour, ink * coat.z, clamp(level / min(fwidth(level) + 1e-5, 0.3) + 0.5, 0.0, 1.0));
#endif
    float lit = clamp((dot(n, key) + 0.06) / 1.06, 0.0, 1.0);
    float specular = max(dot(n, normalize(key + toViewer)), 0.0);
    specular *= specular; specular *= specular; specular *= specular; specular *= specular;
    float glint = specular * specular, gloss = coat.y * coat.y;
    glint *= glint;
    specular = (0.02 + 0.04 * coat.y) * specular + 0.75 * gloss * glint * glint;
#ifdef SHADOWS
    float sun = mix(0.2, 1.0, sunlight(point + n * 0.006, 0.003));
    lit *= sun;
    specular *= sun;
#endif
    float edge = 1.0 - abs(dot(n, toViewer));
    vec3 sky = mix(vec3(0.27, 0.22, 0.2), vec3(0.33, 0.39, 0.5), n.y * 0.5 + 0.5);
    vec3 light = albedo * (sky + vec3(1.48, 1.36, 1.16) * lit) + specular * coat.z;
    light += (albedo * 0.9 + 0.07 + 0.15 * gloss) * vec3(0.8, 0.92, 1.1) * edge * edge * max(dot(n, rim) + 0.25, 0.0);
    light = mix(light, vec3(1.3, 0.55, 0.08) * (0.35 + 0.65 * lit + edge), 0.22 * coat.w);
    light /= 1.0 + 0.3 * light;
    vec3 root = sqrt(light);
    pixel = vec4(root * (1.1 - 0.1 * root), cover);  // within 2% of the sRGB curve, at far less cost
}
"""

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
uniform float contactReach, reach, spacing, shade;
out vec4 pixel;
void main() {
    vec2 away = spot.xz - under.xz;
    float dark = texture(contact, away / contactReach * 0.5 + 0.5).r * shade;
    float fade = 1.0 - smoothstep(0.3, 1.0, length(away) / reach);
#ifdef SHADOWS
    dark = 1.0 - (1.0 - 0.7 * dark) * (1.0 - 0.3 * shade * (1.0 - sunlight(spot, 0.005)));
#endif
#ifdef HILLS
    dark += (1.0 - dark) * fade * clamp(0.17 + 1.3 * turnedAway, 0.0, 0.5);
#endif
#ifdef LINES
    vec2 cell = place / spacing;
    vec2 gap = abs(fract(cell + 0.5) - 0.5) / fwidth(cell);
    dark += (1.0 - dark) * fade * (0.05 + 0.2 * (1.0 - min(min(gap.x, gap.y), 1.0)));
#endif
    pixel = vec4(0.07, 0.075, 0.1, dark);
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
    vec2 away = spot - vec2(0.0, -0.1);
    float grain = fract(dot(gl_FragCoord.xy, vec2(0.7548777, 0.5698403))) - 0.5;  // hides banding
    pixel = vec4(mix(centre, rim, dot(away, away) * 0.45) + grain / 255.0, 1.0);
}
"""


def header(*names: str, **switches: bool) -> str:
    """Starts a shader, and defines the names and the switches that are on."""
    defined = [*names, *(name for name, on in switches.items() if on)]
    return HEADER + "".join(f"#define {name}\n" for name in defined)


def surface(shadowed: bool = False, coat: str = "PLAIN", weights: bool = False) -> tuple[str, str]:
    """`coat` is PLAIN, MARKED or IMPORTED."""
    fragment = header(coat, WEIGHTS=weights, SHADOWS=shadowed) + _SHADOW_LOOKUP + _SURFACE_FRAGMENT
    return header(WEIGHTS=weights) + _SURFACE_VERTEX, fragment


def floor(shadowed: bool, lined: bool, hilly: bool) -> tuple[str, str]:
    start = header(HILLS=hilly, SHADOWS=shadowed, LINES=lined)
    return start + _FLOOR_VERTEX, start + _SHADOW_LOOKUP + _FLOOR_FRAGMENT


FLAT = (surface()[0], HEADER + "uniform vec4 ink;\nout vec4 pixel;\nvoid main() { pixel = ink; }")
BACKDROP = HEADER + _BACKDROP_VERTEX, HEADER + _BACKDROP_FRAGMENT
