#version 450
// Counts the brightness of RGBA pixels, first in shared memory.
layout(local_size_x = 256) in;
layout(binding = 0) readonly buffer Pixels { uint pixels[]; };
layout(binding = 1) buffer Bins { uint bins[]; };
layout(push_constant) uniform Sizes { uint count; };

shared uint own_bins[256];

void main() {
    uint id = gl_LocalInvocationID.x;
    own_bins[id] = 0;
    barrier();
    for (uint i = gl_GlobalInvocationID.x; i < count; i += 256 * gl_NumWorkGroups.x) {
        uvec3 colour = (uvec3(pixels[i]) >> uvec3(0, 8, 16)) & 255u;
        atomicAdd(own_bins[(54 * colour.r + 183 * colour.g + 19 * colour.b) >> 8], 1);
    }
    barrier();
    if (own_bins[id] != 0) atomicAdd(bins[id], own_bins[id]);
}
