#version 450
#extension GL_GOOGLE_include_directive : require
#include "buffer.glsl"

void main() {
    // The inputs are small, so they are spread over all the bits.
    ivec4 a = i[0] * 0x3779b1e9 + i[1], b = i[2] * -0x61c88647 - i[3];
    uvec4 x = u[0] * 0x9e3779b1u + u[1], y = u[2] * 0x85ebca6bu + u[3], high, low;
    int n = 0, offset = i[1].x & 15, count = i[1].y & 15;
    ints[n++] = a + b * -a - (~b ^ a | b & a);
    ints[n++] = a / ((b >> 20) | 1);
    ints[n++] = abs(a) % ((b & 255) + 1);
    ints[n++] = ivec4(x / (y >> 20 | 1u) + x % (y >> 24 | 1u));
    ints[n++] = (a << (b & 31)) + (a >> (b & 31)) + ivec4(x >> (y & 31u));
    ints[n++] = min(a, b) + 3 * max(a, b) + sign(a);
    ints[n++] = ivec4(min(x, y) + 3u * max(x, y) + clamp(x, y >> 2, y));
    ints[n++] = clamp(a, -1000000000, 1000000);
    ints[n++] = ivec4(lessThan(a, b)) + 2 * ivec4(greaterThanEqual(x, y)) + 4 * ivec4(equal(i[0], i[1]));
    ints[n++] = ivec4(any(greaterThan(a, b)), all(lessThanEqual(x, y)), 0, 0);
    ints[n++] = bitCount(a) + 64 * findLSB(a) + 4096 * findMSB(a) + 262144 * findMSB(x);
    ints[n++] = bitfieldReverse(a);
    ints[n++] = bitfieldExtract(a, offset, count);
    ints[n++] = ivec4(bitfieldExtract(x, offset, count));
    ints[n++] = bitfieldInsert(a, b, offset, count);
    ints[n++] = ivec4(uaddCarry(x, y, high));
    ints[n++] = ivec4(high);
    ints[n++] = ivec4(usubBorrow(x, y, high));
    ints[n++] = ivec4(high);
    umulExtended(x, y, high, low);
    ints[n++] = ivec4(high + 3u * low);
    imulExtended(a, b, ints[n], ints[n + 1]);
}
