#version 450
// The mean log luminance of each tile, for automatic exposure.

layout(local_size_x = 16, local_size_y = 16) in;

layout(set = 0, binding = 0) uniform sampler2D hdr;
layout(set = 0, binding = 1, r32f) writeonly uniform image2D tiles;

shared float sums[256];

void main() {
    uint lane = gl_LocalInvocationIndex;
    ivec2 pixel = ivec2(gl_GlobalInvocationID.xy);
    float luminance = 1.0;
    if (all(lessThan(pixel, textureSize(hdr, 0))))
        luminance = dot(texelFetch(hdr, pixel, 0).rgb, vec3(0.2126, 0.7152, 0.0722));
    sums[lane] = log2(max(luminance, 0.0001));
    for (uint stride = 128; stride > 0; stride >>= 1) {
        barrier();
        if (lane < stride) sums[lane] += sums[lane + stride];
    }
    if (lane == 0) imageStore(tiles, ivec2(gl_WorkGroupID.xy), vec4(sums[0] / 256.0));
}
