#version 450
// Moves exhaust particles, and respawns the dead ones.

layout(local_size_x = 128) in;

struct Particle { vec3 position; float life; vec3 velocity; uint kind; };
layout(set = 0, binding = 0) buffer Particles { Particle particles[]; };
layout(push_constant) uniform Step { vec3 nozzle; float dt; vec3 thrust; uint frame; } step;

float random(inout uint state) {
    state = state * 1664525u + 1013904223u;
    return float(state >> 8) / 8388608.0 - 1.0;
}

void main() {
    uint index = gl_GlobalInvocationID.x;
    Particle p = particles[index];
    p.life -= step.dt;
    if (p.life <= 0.0) {
        uint state = index ^ (step.frame << 16);
        vec3 spread;
        do {
            spread = vec3(random(state), random(state), random(state));
        } while (dot(spread, spread) > 1.0);
        p = Particle(step.nozzle, 1.5, step.thrust + spread, p.kind);
    }
    switch (p.kind) {
    case 0: p.velocity *= 1.0 - step.dt; break;
    case 1: p.velocity.y -= 9.81 * step.dt; break;
    }
    if (p.position.y < 0.0 && p.velocity.y < 0.0) p.velocity.y *= -0.4;
    p.position += p.velocity * step.dt;
    particles[index] = p;
}
