#version 450
// Exposure, a choice of curve, and sRGB encoding.

layout(set = 0, binding = 0) uniform sampler2D hdr;
layout(push_constant) uniform Grade { float exposure; uint curve; uint encode; } grade;

layout(location = 0) in vec2 uv;
layout(location = 0) out vec4 color;

float toSrgb(float c) {
    return c <= 0.0031308 ? 12.92 * c : 1.055 * pow(c, 1.0 / 2.4) - 0.055;
}

void main() {
    vec3 c = texture(hdr, uv).rgb * grade.exposure;
    switch (grade.curve) {
    case 1: c = c / (1.0 + c); break;
    case 2: c = 1.0 - exp(-c); break;
    default: c = min(c, 1.0);
    }
    if (grade.encode != 0) c = vec3(toSrgb(c.r), toSrgb(c.g), toSrgb(c.b));
    color = vec4(c, 1.0);
}
