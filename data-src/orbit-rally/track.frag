#version 450
// The track's surface: parallax mapping up close, lane paint and fog.

layout(set = 1, binding = 0) uniform sampler2D albedo;
layout(set = 1, binding = 1) uniform sampler2D heights;
layout(push_constant) uniform Track { vec4 fog; float depth; uint painted; } track;

layout(location = 0) in vec2 uv;
layout(location = 1) in vec3 toEye;
layout(location = 0) out vec4 color;

void main() {
    vec2 at = uv;
    float range = length(toEye);
    if (range < 30.0) {
        vec2 shift = toEye.xy / toEye.z * track.depth / 16.0;
        for (float layer = 0.0; layer < 1.0; layer += 1.0 / 16.0) {
            if (textureLod(heights, at, 0.0).r <= layer) break;
            at -= shift;
        }
    }
    vec3 c = textureGrad(albedo, at, dFdx(uv), dFdy(uv)).rgb;
    if (track.painted != 0 && abs(fract(uv.x) - 0.5) < 0.01) c = vec3(0.9);
    if (track.fog.a > 0.0) c = mix(track.fog.rgb, c, exp(-range * track.fog.a));
    color = vec4(c, 1.0);
}
