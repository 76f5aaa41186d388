#version 460
// Narrow types, references, subgroups and Vulkan's memory model.
#extension GL_EXT_shader_explicit_arithmetic_types : require
#extension GL_EXT_buffer_reference2 : require
#extension GL_EXT_scalar_block_layout : require
#extension GL_EXT_integer_dot_product : require
#extension GL_EXT_spirv_intrinsics : require
#extension GL_KHR_memory_scope_semantics : require
#extension GL_KHR_shader_subgroup_clustered : require
#extension GL_KHR_shader_subgroup_ballot : require

layout(local_size_x = 32) in;
layout(buffer_reference) buffer Node;
layout(buffer_reference, scalar, buffer_reference_align = 8) buffer Node { Node next; u16vec3 key; };
layout(binding = 0, scalar) workgroupcoherent buffer Data { uint64_t wide[32]; i8vec4 bytes[32]; };
layout(push_constant) uniform Push { Node first; bool follows; };
shared uint total;

spirv_instruction(id = 205) uint population(uint bits);

void main() {
    uint id = gl_LocalInvocationIndex;
    if (id == 0) total = 0;
    barrier();
    atomicAdd(total, population(pack32(u8vec4(bytes[id]))), gl_ScopeWorkgroup, 0, 0);
    controlBarrier(gl_ScopeWorkgroup, gl_ScopeWorkgroup, gl_StorageSemanticsShared,
        gl_SemanticsAcquireRelease);
    uint64_t value = subgroupClusteredAdd(dotEXT(bytes[id], bytes[id]), 4) + total;
    value += subgroupBallotExclusiveBitCount(subgroupBallot(bytes[id].x < int8_t(0)));
    if (follows && uint64_t(first) == 1) value += (first + 1).next.key.z;
    wide[id] = value << 7us;
}
