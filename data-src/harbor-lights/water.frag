#version 450
// Screen-space reflections on water, with the sky where a ray leaves the screen.

layout(set = 0, binding = 0) uniform View { mat4 projection; float time; int steps; } view;
layout(set = 0, binding = 1) uniform sampler2D sceneColor;
layout(set = 0, binding = 2) uniform sampler2D sceneDepth;
layout(set = 0, binding = 3) uniform samplerCube sky;

layout(location = 0) in vec3 viewPosition;
layout(location = 1) in vec2 surface;
layout(location = 0) out vec4 color;

vec3 project(vec3 p) {
    vec4 clip = view.projection * vec4(p, 1.0);
    return vec3(clip.xy / clip.w * 0.5 + 0.5, clip.z / clip.w);
}

bool trace(vec3 p, vec3 stride, out vec2 hit) {
    for (int i = 0; i < view.steps; ++i) {
        p += stride;
        vec3 screen = project(p);
        hit = screen.xy;
        if (hit != clamp(hit, 0.0, 1.0)) return false;
        if (screen.z > textureLod(sceneDepth, hit, 0.0).r) {
            if (length(stride) < 0.05) return true;
            p -= stride;
            stride *= 0.5;
        }
    }
    return false;
}

void main() {
    vec2 ripple = 0.04 * sin(surface * 9.0 + view.time);
    vec3 n = normalize(vec3(ripple.x, 1.0, ripple.y));
    vec3 ray = reflect(normalize(viewPosition), n);
    vec2 hit;
    vec3 mirror = ray.z < 0.0 && trace(viewPosition, ray, hit)
        ? textureLod(sceneColor, hit, 0.0).rgb
        : textureLod(sky, ray, 0.0).rgb;
    float fresnel = pow(1.0 - max(dot(n, ray), 0.0), 5.0);
    color = vec4(mix(vec3(0.0, 0.08, 0.1), mirror, fresnel), 1.0);
}
