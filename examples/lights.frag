#version 450

// Shades a surface by a list of point lights, with a filtered shadow for those that cast one.
struct Light { vec3 position; float range; vec3 color; int shadow; mat4 to_shadow; };

layout(location = 0) in vec3 position;
layout(location = 1) in vec3 normal;
layout(location = 2) in vec2 uv;
layout(location = 0) out vec4 color;
layout(binding = 0) uniform sampler2D albedos;
layout(binding = 1) uniform sampler2DArray depths;
layout(binding = 2) readonly buffer Scene { vec3 eye; uint count; Light lights[]; };

const int TAPS = 5;

float visibility(Light light) {
    vec4 seen = light.to_shadow * vec4(position, 1);
    vec3 place = seen.xyz / seen.w;
    float taps[TAPS * TAPS], blockers = 0, lit = 0;
    for (int i = 0; i < TAPS * TAPS; i++) {
        vec2 near = place.xy + vec2(i % TAPS - 2, i / TAPS - 2) / 1024;
        taps[i] = textureLod(depths, vec3(near, light.shadow), 0).r;
        blockers += max(place.z - taps[i], 0);
    }
    // The further away the blockers, the softer the edge.
    float softness = 0.001 + blockers / (TAPS * TAPS);
    for (int i = 0; i < TAPS * TAPS; i++) {
        lit += smoothstep(-softness, softness, taps[i] - place.z);
    }
    return lit / (TAPS * TAPS);
}

void main() {
    vec4 albedo = texture(albedos, uv);
    vec3 facing = normalize(normal), view = normalize(eye - position), total = vec3(0);
    for (uint i = 0; i < count; i++) {
        vec3 toward = lights[i].position - position;
        float falloff = 1 - length(toward) / lights[i].range;
        if (falloff <= 0) continue;
        if (lights[i].shadow >= 0) falloff *= visibility(lights[i]);
        toward = normalize(toward);
        float diffuse = max(dot(facing, toward), 0);
        float gloss = pow(max(dot(facing, normalize(toward + view)), 0), 64 * albedo.a);
        total += lights[i].color * falloff * (albedo.rgb * diffuse + gloss);
    }
    color = vec4(total, 1);
}
