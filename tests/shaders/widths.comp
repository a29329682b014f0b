#version 450
#extension GL_GOOGLE_include_directive : require
#extension GL_EXT_shader_explicit_arithmetic_types : require
#include "buffer.glsl"

void main() {
    int64_t a = int64_t(i[0].x - 2) * 0x123456789abl + i[0].y;
    uint64_t x = uint64_t(u[0].x + 1u) * 0x9e3779b97f4a7c15ul;
    ints[0] = ivec4(unpack32(a * a - (a >> 7)), unpack32(x / uint64_t(u[0].y | 1u) << 3));
    ints[1].xy = ivec2(a < 0l, pack64(u[1].xy) > x);
    i16vec4 shorts = i16vec4(i[1] * 9000) * int16_t(7) >> int16_t(2);
    ints[2] = ivec4(shorts);
    ints[3] = ivec4(u8vec4(u[2] * 90u) * uint8_t(3)) + ivec4(i8vec4(i[2] * 70));
    ints[4].xy = ivec2(pack32(shorts.xy), pack32(u8vec4(u[3])));
    dvec4 d = dvec4(f[0]) * 1e10lf + dvec4(f[1]);
    floats[0] = vec4(d - dvec4(f[0]) * 1e10lf);
    floats[1] = vec4(sqrt(abs(dvec4(f[2]))) / 3.0lf + floor(dvec4(f[3]) * 5.0lf));
    f16vec4 h = f16vec4(f[4]);
    floats[2] = vec4(h * f16vec4(f[5]) + h);
}
