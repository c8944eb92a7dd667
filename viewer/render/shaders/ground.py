"""The shaders of the backdrop and the floor."""

from beastwright.viewer.render.shaders.common import DITHER, HEADER, QUAD, SHADOW_LOOKUP, header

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

BACKDROP = HEADER + _BACKDROP_VERTEX, HEADER + DITHER + _BACKDROP_FRAGMENT


def floor(shadowed: bool, lined: bool, hilly: bool) -> tuple[str, str]:
    start = header(HILLS=hilly, SHADOWS=shadowed, LINES=lined)
    return start + _FLOOR_VERTEX, start + DITHER + SHADOW_LOOKUP + _FLOOR_FRAGMENT
