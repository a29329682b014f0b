// The one buffer that each shader here reads and writes.
layout(std430, binding = 0) buffer Data {
    vec4 f[8];
    ivec4 i[4];
    uvec4 u[4];
    layout(row_major) mat3x4 rows;
    mat4 columns;
    vec4 floats[64];
    ivec4 ints[64];
};
