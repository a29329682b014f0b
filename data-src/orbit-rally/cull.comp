#version 450
// Frustum culling and level of detail, writing indirect draws.

layout(local_size_x = 64) in;

struct Instance { vec4 sphere; uint firstMesh; uint meshCount; };
layout(set = 0, binding = 0) uniform View { vec4 planes[6]; vec3 eye; uint count; } view;
layout(set = 0, binding = 1) readonly buffer Instances { Instance instances[]; };
layout(set = 0, binding = 2) buffer Draws { uint drawCount; uvec2 draws[]; };

bool visible(vec4 sphere) {
    for (int i = 0; i < 6; ++i)
        if (dot(view.planes[i], vec4(sphere.xyz, 1.0)) < -sphere.w) return false;
    return true;
}

void main() {
    uint index = gl_GlobalInvocationID.x;
    if (index >= view.count) return;
    Instance instance = instances[index];
    if (!visible(instance.sphere)) return;
    float size = instance.sphere.w / distance(view.eye, instance.sphere.xyz);
    uint level = 0;
    while (size < 0.1 && level + 1 < instance.meshCount) {
        size *= 2.0;
        ++level;
    }
    draws[atomicAdd(drawCount, 1)] = uvec2(index, instance.firstMesh + level);
}
