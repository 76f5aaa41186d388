#version 460
// What SPIR-V allows only in a roundabout way.
#extension GL_EXT_shader_explicit_arithmetic_types : require
#extension GL_EXT_control_flow_attributes2 : require
#extension GL_EXT_nonuniform_qualifier : require
#extension GL_EXT_buffer_reference : require

layout(constant_id = 0) const int N = 3;
layout(buffer_reference) buffer Cell { float value; layout(offset = 4) vec2 pair; };
layout(push_constant) uniform Push { Cell cells[2]; int64_t bits; };
layout(binding = 0) uniform texture2D picture;
layout(binding = 1) uniform sampler smoothly;
layout(binding = 2) uniform sampler2D many[4];
layout(binding = 3, r32f) uniform readonly image2D heights;
layout(location = 0) in f16vec4 narrow;
layout(location = 0) out vec4 colour;

Cell second(Cell both[2]) { return both[1]; }
float first(float all[N + 1]) { return all[0]; }
vec4 look(sampler2D one) { return texture(one, colour.xy); }

void main() {
    float some[N + 1];
    int i = 0;
    [[dont_unroll, peel_count(2)]] for (; i <= N; i++) some[i] = bitCount(uint8_t(i)) + int(bitCount(bits));
    colour = dFdx(narrow) + first(some) + second(cells).pair.y + imageLoad((i++, heights), ivec2(0));
    colour.xy += textureQueryLod(sampler2D(picture, smoothly), i > 0 ? colour.xy / colour.z : 2.0.xx);
    colour += look(many[nonuniformEXT(int(colour.x))]);
}
