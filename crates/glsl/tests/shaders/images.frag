#version 460
#extension GL_EXT_nonuniform_qualifier : require
#extension GL_EXT_demote_to_helper_invocation : require
#extension GL_ARB_sparse_texture_clamp : require

layout(binding = 0) uniform texture2D textures[];
layout(binding = 1) uniform sampler smoothly;
layout(binding = 2) uniform samplerCubeArrayShadow shadows;
layout(binding = 3, r32ui) uniform uimage2DArray counts;
layout(binding = 4, rgba8) uniform readonly image2D colours;
layout(binding = 5, rg16f) uniform readonly image2D motion;
layout(binding = 6) uniform isamplerBuffer table;
layout(binding = 7, input_attachment_index = 0) uniform subpassInputMS earlier;
layout(location = 0) in Varyings { centroid vec4 uv; flat int which; } varyings;
layout(location = 0) out vec4 colour;
layout(depth_less) out float gl_FragDepth;

vec4 first(readonly image2D image) { return imageLoad(image, imageSize(image) - 1); }

void main() {
    #define OWN sampler2D(textures[nonuniformEXT(varyings.which)], smoothly)
    colour = textureProjOffset(OWN, varyings.uv, ivec2(1, -1), 0.5) + textureGather(OWN, varyings.uv.xy, 2);
    colour += texture(shadows, varyings.uv, 0.5) * first(colours) + first(motion);
    vec4 texel;
    if (!sparseTexelsResidentARB(sparseTextureClampARB(OWN, varyings.uv.xy, 1.0, texel))) demote;
    imageAtomicMax(counts, ivec3(gl_FragCoord), texelFetch(table, gl_SampleID).x);
    colour.xy += texel.xy + subpassLoad(earlier, 1).xy + interpolateAtSample(varyings.uv.zw, 0);
    gl_FragDepth = fwidthFine(colour.x);
}
