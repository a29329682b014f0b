#version 450
// Cave walls by sphere tracing, lit by the player's torch.

layout(push_constant) uniform Frame { vec3 eye; float time; vec3 torch; float aspect; } frame;

layout(location = 0) in vec2 uv;
layout(location = 0) out vec4 color;

float cave(vec3 p) {
    float d = 2.0 - length(p.xy + sin(p.z * 0.3));
    for (float scale = 1.0; scale < 9.0; scale *= 2.0)
        d += 0.2 * dot(sin(p * scale), cos(p.yzx * scale)) / scale;
    return d;
}

float march(vec3 from, vec3 direction, float limit) {
    float t = 0.05;
    for (int i = 0; i < 96 && t < limit; ++i) {
        float d = cave(from + t * direction);
        if (d < 0.002 * t) return t;
        t += 0.7 * d;
    }
    return limit;
}

void main() {
    vec3 direction = normalize(vec3((uv - 0.5) * vec2(frame.aspect, 1.0), 1.0));
    float t = march(frame.eye, direction, 40.0);
    vec3 c = vec3(0.01);
    if (t < 40.0) {
        vec3 p = frame.eye + t * direction;
        float range = distance(frame.torch, p);
        bool lit = range < 12.0 && march(frame.torch, normalize(p - frame.torch), range) > range - 0.1;
        if (lit) c += vec3(1.0, 0.5, 0.2) * (4.0 + sin(frame.time * 17.0)) / (range * range);
    }
    color = vec4(c, 1.0);
}
