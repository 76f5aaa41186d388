#version 450
// The pull on each body of all the others. `w` is a body's mass.
layout(local_size_x = 64) in;
layout(binding = 0) readonly buffer Bodies { vec4 bodies[]; };
layout(binding = 1) writeonly buffer Pulls { vec4 pulls[]; };
layout(push_constant) uniform Sizes { uint count; };

const float SOFTENING = 0.01;
shared vec4 tile[64];

void main() {
    vec3 own = bodies[gl_GlobalInvocationID.x].xyz, pull = vec3(0);
    for (uint start = 0; start < count; start += 64) {
        tile[gl_LocalInvocationID.x] = bodies[start + gl_LocalInvocationID.x];
        barrier();
        for (uint i = 0; i < 64; i++) {
            vec3 apart = tile[i].xyz - own;
            float nearness = inversesqrt(dot(apart, apart) + SOFTENING);
            pull += apart * (abs(tile[i].w) * nearness * nearness * nearness);
        }
        barrier();
    }
    pulls[gl_GlobalInvocationID.x] = vec4(pull, 0);
}
