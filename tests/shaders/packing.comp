#version 450
#extension GL_GOOGLE_include_directive : require
#include "buffer.glsl"

void main() {
    uint x = u[0].x * 0x9e3779b1u + u[0].y;
    ints[0] = ivec4(packUnorm4x8(f[0]), packSnorm4x8(f[1]), packUnorm2x16(f[2].xy), packSnorm2x16(f[2].zw));
    // Eighths are exact as half floats, however a device rounds.
    ints[1].x = int(packHalf2x16(floor(abs(f[3].xy) * 8.0) / 8.0 + 1.0));
    ints[2] = floatBitsToInt(f[4]);
    floats[0] = unpackUnorm4x8(x);
    floats[1] = unpackSnorm4x8(x);
    floats[2] = vec4(unpackUnorm2x16(x), unpackSnorm2x16(x));
    floats[3].xy = unpackHalf2x16(x & 0xbfffbfffu | 0x20002000u);
}
