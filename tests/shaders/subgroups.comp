#version 450
#extension GL_GOOGLE_include_directive : require
#extension GL_KHR_shader_subgroup_arithmetic : require
#extension GL_KHR_shader_subgroup_ballot : require
#extension GL_KHR_shader_subgroup_quad : require
#extension GL_KHR_shader_subgroup_shuffle : require
#extension GL_KHR_shader_subgroup_shuffle_relative : require
#extension GL_KHR_shader_subgroup_vote : require
#include "buffer.glsl"

layout(local_size_x = 4) in;

void main() {
    uint me = gl_SubgroupInvocationID, n = 16u * me;
    int a = i[0][me] - 2;
    float x = f[0][me];
    uvec4 ballot = subgroupBallot(a > 0);
    ints[n++] = ivec4(subgroupAdd(a), subgroupInclusiveAdd(a), subgroupExclusiveAdd(a), subgroupMul(a));
    ints[n++] = ivec4(subgroupMin(a), subgroupMax(uint(a)), subgroupExclusiveMax(a), subgroupInclusiveXor(a));
    ints[n++] = ivec4(subgroupElect(), subgroupAll(a > -2), subgroupAny(a > 1), subgroupAllEqual(a > 0));
    ints[n++] = ivec4(ballot.x, subgroupBallotBitCount(ballot), subgroupBallotExclusiveBitCount(ballot), subgroupInverseBallot(ballot));
    ints[n++] = ivec4(subgroupBallotFindLSB(ballot | 8u), subgroupBallotFindMSB(uvec4(ballot.x | 1u, 0, 0, 0)), subgroupBallotBitExtract(ballot, 2u), gl_SubgroupLeMask.x);
    ints[n++] = ivec4(subgroupBroadcast(a, 2u), subgroupBroadcastFirst(a), subgroupShuffle(a, 3u - me), subgroupShuffleXor(a, 1u));
    ints[n++].xy = ivec2(subgroupShuffleUp(a, 1u), subgroupShuffleDown(a, 2u));
    ints[n++] = ivec4(subgroupQuadBroadcast(a, 1u), subgroupQuadSwapHorizontal(a), subgroupQuadSwapVertical(a), subgroupQuadSwapDiagonal(a));
    floats[me] = vec4(subgroupAdd(x), subgroupInclusiveMul(x), subgroupMin(x), subgroupInclusiveMax(x));
    if (a > 0) ints[n].x = subgroupAdd(1);
    ints[n].y = subgroupAdd(1);
}
