#version 450
#extension GL_GOOGLE_include_directive : require
#include "buffer.glsl"

void main() {
    vec4 a = f[0], b = f[1], c = f[2];
    int n = 0;
    floats[n++] = a + b * c - a / (abs(b) + 0.5);
    floats[n++] = floor(a * 3.0) + ceil(b * 3.0) * 8.0 + trunc(c * 3.0) * 64.0;
    floats[n++] = round(a * 5.0) + roundEven(b * 5.0) * 32.0;
    floats[n++] = fract(a * 7.0);
    floats[n++] = mod(a * 9.0, abs(b) + 0.75);
    floats[n++] = sign(a) + min(a, b) * 2.0 + max(b, c) * 4.0;
    floats[n++] = clamp(a, -0.25, 0.5);
    floats[n++] = mix(a, b, c);
    floats[n++] = step(a, b);
    floats[n++] = smoothstep(a, a + abs(b) + 0.5, c);
    floats[n++] = fma(a, b, c);
    floats[n++] = sin(a) + 2.0 * cos(b);
    floats[n++] = tan(a * 0.25);
    floats[n++] = asin(a * 0.2) + 2.0 * acos(b * 0.2);
    floats[n++] = atan(a) + 2.0 * atan(b, c);
    floats[n++] = sinh(a) + 2.0 * cosh(b) + 4.0 * tanh(c);
    floats[n++] = asinh(a) + 2.0 * acosh(abs(b) + 1.5) + 4.0 * atanh(c * 0.2);
    floats[n++] = exp(a) + 2.0 * exp2(b);
    floats[n++] = log(abs(a) + 0.1) + 2.0 * log2(abs(b) + 0.1);
    floats[n++] = pow(abs(a) + 0.1, b);
    floats[n++] = sqrt(abs(a)) + 2.0 * inversesqrt(abs(b) + 0.1);
    floats[n++] = radians(a * 50.0) + degrees(b * 0.02);
    floats[n++] = vec4(length(a), distance(a, b), dot(a, c), 0.0);
    floats[n++] = vec4(cross(a.xyz, b.xyz), 0.0);
    floats[n++] = normalize(a);
    floats[n++] = faceforward(a, b, c);
    floats[n++] = reflect(a, b);
    floats[n++] = refract(normalize(a), normalize(b), 1.25);
    floats[n++] = ldexp(a, i[0] & 7);
    vec4 whole;
    floats[n++] = modf(a * 5.0, whole);
    floats[n++] = whole;
    floats[n++] = frexp(a * 5.0, ints[0]);
    floats[n++] = vec4(i[1]) + vec4(u[1] & 255u);
    floats[n++] = mix(a, b, lessThan(a, c)) + vec4(greaterThanEqual(b, c));
    floats[n++] = vec4(a[i[2].x & 3], b.wzx);
    ints[1] = ivec4(a * 9.0);
    ints[2] = ivec4(uvec4(abs(b) * 9.0));
}
