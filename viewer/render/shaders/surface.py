"""The shaders of a skinned mesh, for each kind of coat."""

from functools import cache

from beastwright.core.hide.columns import THIN
from beastwright.core.hide.tiles import CUTOFF
from beastwright.viewer.render.shaders.common import DITHER, SHADOW_LOOKUP, header
from beastwright.viewer.render.shaders.hide import VECTORS, hide_function
from beastwright.viewer.render.shaders.lighting import LIGHTING, SURROUNDINGS

COATS = ("PLAIN", "MARKED", "IMPORTED", "HIDE", "CARDS")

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
uniform sampler2D skinMatrices;
uniform float shownJoint;
vec4 blended(int row) {
    vec4 sum = vec4(0.0);
    for (int i = 0; i < 4; i++) sum += weights[i] * texelFetch(skinMatrices, ivec2(row, int(joints[i])), 0);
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
    mat3x4 skinning = mat3x4(blended(0), blended(1), blended(2));
    point = vec4(position, 1.0) * skinning;
    facing = vec4(normal, 0.0) * skinning;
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


@cache
def surface(shadowed: bool = False, coat: str = "PLAIN", weights: bool = False, quick: bool = False) -> tuple[str, str]:
    """`coat` is one of `COATS`. A `quick` shader has only the key lamp's highlight."""
    switches = header(coat, WEIGHTS=weights, SHADOWS=shadowed, QUICK=quick)
    functions = surface_inputs(coat) + SHADOW_LOOKUP + SURROUNDINGS + LIGHTING
    fragment = switches + functions + SURFACE_FRAGMENT_START + _SURFACE_FRAGMENT_END
    return header(coat, WEIGHTS=weights) + HIDE_VERTEX + SURFACE_VERTEX, fragment


def surface_inputs(coat: str) -> str:
    """Declares what a fragment shader gets from the vertices, and the functions that apply a hide or a card."""
    return DITHER + _SURFACE_INPUTS + (hide_function() if coat == "HIDE" else "")
