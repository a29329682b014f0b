#version 450
// Static and skinned meshes.

layout(set = 0, binding = 0) uniform Camera { mat4 viewProjection; } camera;
layout(set = 1, binding = 0) readonly buffer Skeleton { mat4 bones[]; };
layout(push_constant) uniform Draw { mat4 model; uint skinned; } draw;

layout(location = 0) in vec3 position;
layout(location = 1) in vec3 normal;
layout(location = 2) in uvec4 joints;
layout(location = 3) in vec4 weights;
layout(location = 0) out vec3 worldPosition;
layout(location = 1) out vec3 worldNormal;

mat4 skinMatrix() {
    mat4 skin = mat4(0.0);
    for (int i = 0; i < 4; ++i) {
        if (weights[i] == 0.0) break;
        skin += weights[i] * bones[joints[i]];
    }
    return skin;
}

void main() {
    mat4 model = draw.model;
    if (draw.skinned != 0) model *= skinMatrix();
    worldPosition = (model * vec4(position, 1.0)).xyz;
    worldNormal = normalize(mat3(model) * normal);
    gl_Position = camera.viewProjection * vec4(worldPosition, 1.0);
}
