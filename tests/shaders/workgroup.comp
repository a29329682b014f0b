#version 450
#extension GL_GOOGLE_include_directive : require
#include "buffer.glsl"

layout(local_size_x = 4, local_size_y = 4) in;
shared float sums[16];
shared int total, least;

void main() {
    uint me = gl_LocalInvocationIndex;
    if (me == 0u) { total = 0; least = 1000; }
    sums[me] = f[gl_LocalInvocationID.y][gl_LocalInvocationID.x];
    barrier();
    atomicAdd(total, i[me / 4u][me % 4u]);
    atomicMin(least, i[me % 4u].x - int(me));
    atomicXor(u[0].x, me << (me & 3u));
    for (uint width = 8u; width > 0u; width /= 2u) {
        if (me < width) sums[me] += sums[me + width];
        barrier();
    }
    floats[me].x = sums[me / 2u];
    ints[me].xyz = ivec3(total, least, atomicExchange(ints[me].w, int(gl_GlobalInvocationID.y)));
    ints[16u + me].x = atomicCompSwap(ints[16u + me].y, 1, 77);
}
