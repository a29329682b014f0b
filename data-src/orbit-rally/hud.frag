#version 450
// Glyphs, gauges and plain panels in one pass.

layout(set = 0, binding = 0) uniform sampler2D atlas;

layout(location = 0) in vec2 uv;
layout(location = 1) in vec4 tint;
layout(location = 2) flat in uint shape;
layout(location = 0) out vec4 color;

void main() {
    float field = texture(atlas, uv).r;
    float edge = fwidth(field);
    float coverage = 1.0;
    switch (shape) {
    case 1: coverage = smoothstep(0.5 - edge, 0.5 + edge, field); break;
    case 2: coverage = step(abs(length(uv) - 0.9), 0.1); break;
    }
    color = vec4(tint.rgb, tint.a * coverage);
}
