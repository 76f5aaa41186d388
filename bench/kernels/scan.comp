#version 450
#extension GL_KHR_shader_subgroup_arithmetic : require
// The exclusive prefix sums of each 1024 numbers, and their total.
layout(local_size_x = 256) in;
layout(binding = 0) readonly buffer Input { uvec4 numbers[]; };
layout(binding = 1) writeonly buffer Output { uvec4 sums[]; };
layout(binding = 2) writeonly buffer Totals { uint totals[]; };

shared uint subgroup_totals[32];

void main() {
    uvec4 own = numbers[gl_GlobalInvocationID.x];
    uvec4 before = uvec4(0, own.x, own.x + own.y, own.x + own.y + own.z);
    uint total = before.w + own.w, through = subgroupInclusiveAdd(total);
    if (gl_SubgroupInvocationID == gl_SubgroupSize - 1) subgroup_totals[gl_SubgroupID] = through;
    barrier();
    for (uint i = 0; i < gl_SubgroupID; i++) through += subgroup_totals[i];
    sums[gl_GlobalInvocationID.x] = before + (through - total);
    if (gl_LocalInvocationID.x == 255) totals[gl_WorkGroupID.x] = through;
}
