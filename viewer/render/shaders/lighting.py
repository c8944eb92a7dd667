"""The functions that light a surface with the lamps and the environment map."""

from beastwright.viewer.scene.environment_map import ROUGHNESSES, SIDE

SURROUNDINGS = f"""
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

LIGHTING = """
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
