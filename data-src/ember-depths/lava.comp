#version 450
// One step of the lava's cellular automaton.

layout(local_size_x = 8, local_size_y = 8) in;

layout(set = 0, binding = 0, r32ui) readonly uniform uimage2D before;
layout(set = 0, binding = 1, r32ui) writeonly uniform uimage2D after;

const uint AIR = 0, ROCK = 1, WATER = 2, LAVA = 3;

bool touches(ivec2 cell, uint material) {
    for (int y = -1; y <= 1; ++y) {
        for (int x = -1; x <= 1; ++x) {
            if (x == 0 && y == 0) continue;
            if (imageLoad(before, cell + ivec2(x, y)).r == material) return true;
        }
    }
    return false;
}

void main() {
    ivec2 cell = ivec2(gl_GlobalInvocationID.xy);
    uint state = imageLoad(before, cell).r;
    switch (state) {
    case AIR:
        if (imageLoad(before, cell - ivec2(0, 1)).r == LAVA) state = LAVA;
        break;
    case LAVA:
        if (touches(cell, WATER)) state = ROCK;
        break;
    }
    imageStore(after, cell, uvec4(state));
}
