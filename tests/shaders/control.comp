#version 450
#extension GL_GOOGLE_include_directive : require
#include "buffer.glsl"

layout(constant_id = 0) const int COUNT = 5;
struct Item { int key; vec2 weight; };
int calls = 1;

int collatz(int n, inout float sum) {
    calls += n;
    for (int steps = 0; steps < 20; ++steps) {
        if (n == 1) return steps;
        sum += float(n);
        if (n % 2 == 0) { n /= 2; continue; }
        n = 3 * n + 1;
    }
    return -1;
}

void main() {
    Item items[COUNT + 1];
    float sum = 0.0;
    for (int at = 0; at <= COUNT; ++at) items[at] = Item(collatz((i[at & 3].x & 31) + 1, sum), f[at].xy);
    Item chosen = items[u[0].x % uint(COUNT)];
    switch (chosen.key & 3) {
        case 0: sum += 1.0;
        case 1: sum *= 2.0; break;
        case 3: sum = -sum; break;
    }
    floats[0] = vec4(chosen.weight, sum, 0.0);
    ints[0].xy = ivec2(chosen.key, calls);
}
