#version 450
// Forward lighting with one shadowed sun and a list of lamps.

struct Light { vec3 position; float range; vec3 color; uint type; vec3 direction; float cone; };
const uint SUN = 0, POINT = 1, SPOT = 2;

layout(set = 0, binding = 1) uniform Scene { mat4 sunMatrix; vec3 eye; uint lightCount; } scene;
layout(set = 0, binding = 2) readonly buffer Lights { Light lights[]; };
layout(set = 0, binding = 3) uniform sampler2DShadow shadowMap;
layout(push_constant) uniform Material { vec4 albedo; float shininess; float cutoff; } material;

layout(location = 0) in vec3 worldPosition;
layout(location = 1) in vec3 worldNormal;
layout(location = 0) out vec4 color;

float sunShadow() {
    vec3 p = (scene.sunMatrix * vec4(worldPosition, 1.0)).xyz;
    if (any(lessThan(p, vec3(0.0))) || any(greaterThan(p, vec3(1.0)))) return 1.0;
    vec2 texel = 1.0 / vec2(textureSize(shadowMap, 0));
    float lit = 0.0;
    for (int y = -1; y <= 1; ++y)
        for (int x = -1; x <= 1; ++x)
            lit += textureLod(shadowMap, vec3(p.xy + vec2(x, y) * texel, p.z), 0.0);
    return lit / 9.0;
}

float falloff(float distance, float range) {
    float window = clamp(1.0 - pow(distance / range, 4.0), 0.0, 1.0);
    return window * window / (distance * distance + 1.0);
}

void main() {
    if (material.albedo.a < material.cutoff) discard;
    vec3 n = normalize(gl_FrontFacing ? worldNormal : -worldNormal);
    vec3 v = normalize(scene.eye - worldPosition);
    vec3 total = 0.03 * material.albedo.rgb;
    for (uint i = 0; i < scene.lightCount; ++i) {
        Light light = lights[i];
        vec3 l = normalize(light.position - worldPosition);
        float strength = 1.0;
        switch (light.type) {
        case SUN:
            l = -light.direction;
            strength = sunShadow();
            break;
        case SPOT:
            strength = smoothstep(light.cone, 1.0, dot(-l, light.direction));
            // A spot light also fades as a point light does.
        case POINT:
            strength *= falloff(distance(light.position, worldPosition), light.range);
            break;
        default:
            continue;
        }
        float diffuse = dot(n, l);
        if (diffuse <= 0.0 || strength < 0.001) continue;
        float specular = pow(max(dot(n, normalize(l + v)), 0.0), material.shininess);
        total += strength * light.color * (diffuse * material.albedo.rgb + specular);
    }
    color = vec4(total, material.albedo.a);
}
