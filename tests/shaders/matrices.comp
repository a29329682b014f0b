#version 450
#extension GL_GOOGLE_include_directive : require
#include "buffer.glsl"

void main() {
    mat4 a = mat4(f[0], f[1], f[2], f[3]) + mat4(9.0);
    int n = 0;
    floats[n++] = a * f[4];
    floats[n++] = f[4] * a;
    floats[n++] = rows * f[5].xyz;
    floats[n++] = rows[i[0].x & 1];
    floats[n++] = vec4(rows[2][i[0].y & 3], columns[i[0].z & 3][1], determinant(mat2(a)), determinant(mat3(a)));
    floats[n++] = vec4(determinant(a) * 0.001);
    floats[n++] = (a * columns)[2] + transpose(a)[1];
    floats[n++] = inverse(a) * f[6] * 9.0;
    floats[n++] = vec4(inverse(mat3(a))[1] * 9.0, inverse(mat2(a))[1][0] * 9.0);
    floats[n++] = outerProduct(f[6], f[7].xyz)[2];
    rows = mat3x4(a * 2.0);
    rows[1].yz = f[7].xy;
}
