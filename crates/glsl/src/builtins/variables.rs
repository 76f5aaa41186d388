//! The built-in variables.

use spirv::BuiltIn::{self, *};

use super::signature::plain_type;
use crate::language::Extension::*;
use crate::language::features::*;
use crate::language::{Gate, NEVER, Only, Stages, since, with};
use crate::program::Storage::{self, In, Out, Uniform};
use crate::program::{Flags, Type, Types};

#[derive(Clone, Copy)]
pub struct BuiltInVariable {
    pub name: &'static str,
    pub storage: Storage,
    ty: &'static str,
    pub content: Content,
    pub stages: Stages,
    pub gate: Gate,
    pub flags: Flags,
    pub view: View,
}

#[derive(Clone, Copy)]
pub enum Content {
    System(BuiltIn),
    /// An attribute, a varying, a colour or a uniform, like those that shaders declare.
    Ordinary,
    /// A block or a structure, by its name and members. The row's type gives only an array's size.
    Members(&'static str, &'static [BuiltInVariable]),
}

/// How the name's value follows from the variable's.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum View {
    Whole,
    Transposed,
    /// The first two dwords, as one number.
    Low64,
}

impl BuiltInVariable {
    /// `element` stands in for the structure, if it has one.
    pub fn ty(&self, element: Option<Type>, types: &mut Types) -> Type {
        let ty = plain_type(self.ty, types);
        match (element, types.as_array(ty)) {
            (Some(element), Some((_, length))) => types.array(element, length),
            _ => element.unwrap_or(ty),
        }
    }

    const fn flagged(self, flags: Flags) -> Self {
        Self { flags, ..self }
    }

    const fn viewed(self, view: View) -> Self {
        Self { view, ..self }
    }
}

pub fn variables_named(name: &str) -> impl Iterator<Item = &'static BuiltInVariable> {
    [SYSTEM, FIXED_FUNCTION].into_iter().flatten().filter(move |row| row.name == name)
}

pub fn names() -> impl Iterator<Item = &'static str> {
    SYSTEM.iter().map(|row| row.name)
}

type Text = &'static str;
type Row = BuiltInVariable;

const fn row(
    storage: Storage,
    ty: Text,
    name: Text,
    content: Content,
    stages: Stages,
    gate: Gate,
) -> Row {
    Row { name, storage, ty, content, stages, gate, flags: Flags::empty(), view: View::Whole }
}

const fn input(ty: Text, name: Text, which: BuiltIn, stages: Stages, gate: Gate) -> Row {
    row(In, ty, name, Content::System(which), stages, gate)
}

const fn output(ty: Text, name: Text, which: BuiltIn, stages: Stages, gate: Gate) -> Row {
    row(Out, ty, name, Content::System(which), stages, gate)
}

const fn fixed(storage: Storage, ty: Text, name: Text, stages: Stages) -> Row {
    row(storage, ty, name, Content::Ordinary, stages, COMPATIBILITY)
}

const fn state(ty: Text, name: Text) -> Row {
    fixed(Uniform, ty, name, ALL)
}

const fn states(shape: Text, name: Text, structure: Text, members: &'static [Row]) -> Row {
    Row { content: Content::Members(structure, members), ..state(shape, name) }
}

const ALL: Stages = Stages::ALL;
const VERT: Stages = Stages::VERT;
const TESC: Stages = Stages::TESC;
const TESE: Stages = Stages::TESE;
const GEOM: Stages = Stages::GEOM;
const FRAG: Stages = Stages::FRAG;
const LAST: Stages = Stages::LAST_VERTEX;
const GROUP: Stages = Stages::WORKGROUP;
const OBJECT: Stages = Stages::OBJECT;
const RAY: Stages = Stages::RAY;
const MESHES: Stages = Stages::MESH;

const OPENGL: Gate = V130.only(Only::OpenGl);
const DRAW: Gate = since(460, NEVER);
const DRAW_ARB: Gate = with(&[ARB_shader_draw_parameters]);
const BALLOT: Gate = with(&[KHR_shader_subgroup_ballot]);
const BALLOT_ARB: Gate = with(&[ARB_shader_ballot]);
const RATE: Gate = with(&[EXT_fragment_shading_rate]);
const DENSITY: Gate = with(&[EXT_fragment_invocation_density]);
const SM: Gate = with(&[NV_shader_sm_builtins]);

#[rustfmt::skip]
const PER_VERTEX: &[Row] = &[
    output("vec4", "gl_Position", Position, LAST, ALWAYS),
    output("float", "gl_PointSize", PointSize, LAST, ALWAYS),
    output("float[]", "gl_ClipDistance", ClipDistance, LAST, CLIP_DISTANCE),
    output("float[]", "gl_CullDistance", CullDistance, LAST, CULL_DISTANCE),
];

#[rustfmt::skip]
const PER_PRIMITIVE: &[Row] = &[
    output("int", "gl_PrimitiveID", PrimitiveId, MESHES, ALWAYS),
    output("int", "gl_Layer", Layer, MESHES, ALWAYS),
    output("int", "gl_ViewportIndex", ViewportIndex, MESHES, ALWAYS),
    output("bool", "gl_CullPrimitiveEXT", CullPrimitiveEXT, MESHES, ALWAYS),
    output("int", "gl_PrimitiveShadingRateEXT", PrimitiveShadingRateKHR, MESHES, RATE),
];

#[rustfmt::skip]
const SYSTEM: &[Row] = &[
    PER_VERTEX[0], PER_VERTEX[1], PER_VERTEX[2], PER_VERTEX[3],
    row(In, "void[]", "gl_in", Content::Members("gl_PerVertex", PER_VERTEX), Stages::PRIMITIVE,
        ALWAYS),
    row(Out, "void[]", "gl_out", Content::Members("gl_PerVertex", PER_VERTEX), TESC, ALWAYS),

    input("int", "gl_VertexIndex", VertexIndex, VERT, VULKAN),
    input("int", "gl_InstanceIndex", InstanceIndex, VERT, VULKAN),
    input("int", "gl_VertexID", VertexId, VERT, OPENGL),
    input("int", "gl_InstanceID", InstanceId, VERT,
        since(140, 300).or(&[ARB_draw_instanced]).only(Only::OpenGl)),
    input("int", "gl_InstanceIDARB", InstanceId, VERT, with(&[ARB_draw_instanced])),
    input("int", "gl_BaseVertex", BaseVertex, VERT, DRAW),
    input("int", "gl_BaseInstance", BaseInstance, VERT, DRAW),
    input("int", "gl_DrawID", DrawIndex, VERT.union(Stages::TASK).union(MESHES), DRAW),
    input("int", "gl_BaseVertexARB", BaseVertex, VERT, DRAW_ARB),
    input("int", "gl_BaseInstanceARB", BaseInstance, VERT, DRAW_ARB),
    input("int", "gl_DrawIDARB", DrawIndex, VERT.union(Stages::TASK).union(MESHES), DRAW_ARB),
    input("int", "gl_ViewIndex", ViewIndex, Stages::DRAW.union(MESHES), with(&[EXT_multiview])),
    input("int", "gl_DeviceIndex", DeviceIndex, ALL, with(&[EXT_device_group])),
    output("int", "gl_Layer", Layer, VERT.union(TESE),
        with(&[ARB_shader_viewport_layer_array, AMD_vertex_shader_layer])),
    output("int", "gl_ViewportIndex", ViewportIndex, VERT.union(TESE),
        with(&[ARB_shader_viewport_layer_array, AMD_vertex_shader_viewport_index])),
    output("int", "gl_PrimitiveShadingRateEXT", PrimitiveShadingRateKHR, VERT.union(GEOM), RATE),

    input("int", "gl_PatchVerticesIn", PatchVertices, Stages::TESSELLATION, ALWAYS),
    input("int", "gl_PrimitiveID", PrimitiveId, Stages::TESSELLATION, ALWAYS),
    input("int", "gl_InvocationID", InvocationId, TESC, ALWAYS),
    row(Out, "vec4[2]", "gl_BoundingBox", Content::Ordinary, TESC, since(NEVER, 320))
        .flagged(Flags::PATCH),
    input("vec3", "gl_TessCoord", TessCoord, TESE, ALWAYS),
    output("float[4]", "gl_TessLevelOuter", TessLevelOuter, TESC, ALWAYS).flagged(Flags::PATCH),
    output("float[2]", "gl_TessLevelInner", TessLevelInner, TESC, ALWAYS).flagged(Flags::PATCH),
    input("float[4]", "gl_TessLevelOuter", TessLevelOuter, TESE, ALWAYS).flagged(Flags::PATCH),
    input("float[2]", "gl_TessLevelInner", TessLevelInner, TESE, ALWAYS).flagged(Flags::PATCH),

    input("int", "gl_PrimitiveIDIn", PrimitiveId, GEOM, ALWAYS),
    input("int", "gl_InvocationID", InvocationId, GEOM, since(400, 310).or(&[ARB_gpu_shader5])),
    output("int", "gl_PrimitiveID", PrimitiveId, GEOM, ALWAYS),
    output("int", "gl_Layer", Layer, GEOM, ALWAYS),
    output("int", "gl_ViewportIndex", ViewportIndex, GEOM,
        since(410, NEVER).or(&[ARB_viewport_array, OES_viewport_array])),

    input("vec4", "gl_FragCoord", FragCoord, FRAG, ALWAYS),
    input("bool", "gl_FrontFacing", FrontFacing, FRAG, ALWAYS),
    input("vec2", "gl_PointCoord", PointCoord, FRAG, ALWAYS),
    input("float[]", "gl_ClipDistance", ClipDistance, FRAG, CLIP_DISTANCE),
    input("float[]", "gl_CullDistance", CullDistance, FRAG, CULL_DISTANCE),
    input("int", "gl_PrimitiveID", PrimitiveId, FRAG,
        since(150, 320).or(&[EXT_geometry_shader, EXT_mesh_shader])),
    input("int", "gl_Layer", Layer, FRAG,
        since(430, 320).or(&[ARB_fragment_layer_viewport, EXT_geometry_shader])),
    input("int", "gl_ViewportIndex", ViewportIndex, FRAG,
        since(430, NEVER).or(&[ARB_fragment_layer_viewport, OES_viewport_array])),
    input("int", "gl_SampleID", SampleId, FRAG, SAMPLE_VARIABLES),
    input("vec2", "gl_SamplePosition", SamplePosition, FRAG, SAMPLE_VARIABLES),
    input("int[1]", "gl_SampleMaskIn", SampleMask, FRAG,
        since(400, 320).or(&[ARB_gpu_shader5, OES_sample_variables])),
    input("bool", "gl_HelperInvocation", HelperInvocation, FRAG, since(450, 310)),
    input("vec3", "gl_BaryCoordEXT", BaryCoordKHR, FRAG, BARYCENTRIC),
    input("vec3", "gl_BaryCoordNoPerspEXT", BaryCoordNoPerspKHR, FRAG, BARYCENTRIC),
    input("int", "gl_ShadingRateEXT", ShadingRateKHR, FRAG, RATE),
    input("ivec2", "gl_FragSizeEXT", FragSizeEXT, FRAG, DENSITY),
    input("int", "gl_FragInvocationCountEXT", FragInvocationCountEXT, FRAG, DENSITY),
    output("float", "gl_FragDepth", FragDepth, FRAG, since(110, 300)),
    output("float", "gl_FragDepthEXT", FragDepth, FRAG, with(&[EXT_frag_depth])),
    output("int[1]", "gl_SampleMask", SampleMask, FRAG, SAMPLE_VARIABLES),
    output("int", "gl_FragStencilRefARB", FragStencilRefEXT, FRAG,
        with(&[ARB_shader_stencil_export])),
    row(Out, "vec4", "gl_FragColor", Content::Ordinary, FRAG, DEPRECATED),
    row(Out, "vec4[8]", "gl_FragData", Content::Ordinary, FRAG, DEPRECATED),
    row(Uniform, "int", "gl_NumSamples", Content::Ordinary, FRAG,
        SAMPLE_VARIABLES.only(Only::OpenGl)),
    row(Uniform, "void", "gl_DepthRange", Content::Members("gl_DepthRangeParameters", &[
        state("float", "near"), state("float", "far"), state("float", "diff"),
    ]), ALL, ALWAYS.only(Only::OpenGl)),

    input("uvec3", "gl_NumWorkGroups", NumWorkgroups, GROUP, ALWAYS),
    input("uvec3", "gl_WorkGroupID", WorkgroupId, GROUP, ALWAYS),
    input("uvec3", "gl_LocalInvocationID", LocalInvocationId, GROUP, ALWAYS),
    input("uvec3", "gl_GlobalInvocationID", GlobalInvocationId, GROUP, ALWAYS),
    input("uint", "gl_LocalInvocationIndex", LocalInvocationIndex, GROUP, ALWAYS),

    row(Out, "void[]", "gl_MeshVerticesEXT", Content::Members("gl_MeshPerVertexEXT", PER_VERTEX),
        MESHES, ALWAYS),
    row(Out, "void[]", "gl_MeshPrimitivesEXT",
        Content::Members("gl_MeshPerPrimitiveEXT", PER_PRIMITIVE), MESHES, ALWAYS)
        .flagged(Flags::PER_PRIMITIVE),
    output("uint[]", "gl_PrimitivePointIndicesEXT", PrimitivePointIndicesEXT, MESHES, ALWAYS),
    output("uvec2[]", "gl_PrimitiveLineIndicesEXT", PrimitiveLineIndicesEXT, MESHES, ALWAYS),
    output("uvec3[]", "gl_PrimitiveTriangleIndicesEXT", PrimitiveTriangleIndicesEXT, MESHES,
        ALWAYS),

    input("uint", "gl_NumSubgroups", NumSubgroups, GROUP, SUBGROUP),
    input("uint", "gl_SubgroupID", SubgroupId, GROUP, SUBGROUP),
    input("uint", "gl_SubgroupSize", SubgroupSize, ALL, SUBGROUP),
    input("uint", "gl_SubgroupInvocationID", SubgroupLocalInvocationId, ALL, SUBGROUP),
    input("uvec4", "gl_SubgroupEqMask", SubgroupEqMask, ALL, BALLOT),
    input("uvec4", "gl_SubgroupGeMask", SubgroupGeMask, ALL, BALLOT),
    input("uvec4", "gl_SubgroupGtMask", SubgroupGtMask, ALL, BALLOT),
    input("uvec4", "gl_SubgroupLeMask", SubgroupLeMask, ALL, BALLOT),
    input("uvec4", "gl_SubgroupLtMask", SubgroupLtMask, ALL, BALLOT),
    input("uint", "gl_SubGroupSizeARB", SubgroupSize, ALL, BALLOT_ARB),
    input("uint", "gl_SubGroupInvocationARB", SubgroupLocalInvocationId, ALL, BALLOT_ARB),
    input("uvec4", "gl_SubGroupEqMaskARB", SubgroupEqMask, ALL, BALLOT_ARB).viewed(View::Low64),
    input("uvec4", "gl_SubGroupGeMaskARB", SubgroupGeMask, ALL, BALLOT_ARB).viewed(View::Low64),
    input("uvec4", "gl_SubGroupGtMaskARB", SubgroupGtMask, ALL, BALLOT_ARB).viewed(View::Low64),
    input("uvec4", "gl_SubGroupLeMaskARB", SubgroupLeMask, ALL, BALLOT_ARB).viewed(View::Low64),
    input("uvec4", "gl_SubGroupLtMaskARB", SubgroupLtMask, ALL, BALLOT_ARB).viewed(View::Low64),
    input("uint", "gl_WarpsPerSMNV", WarpsPerSMNV, ALL, SM),
    input("uint", "gl_SMCountNV", SMCountNV, ALL, SM),
    input("uint", "gl_WarpIDNV", WarpIDNV, ALL, SM),
    input("uint", "gl_SMIDNV", SMIDNV, ALL, SM),

    input("uvec3", "gl_LaunchIDEXT", LaunchIdKHR, Stages::RAY_TRACING, RAY_TRACING),
    input("uvec3", "gl_LaunchSizeEXT", LaunchSizeKHR, Stages::RAY_TRACING, RAY_TRACING),
    input("vec3", "gl_WorldRayOriginEXT", WorldRayOriginKHR, RAY, RAY_TRACING),
    input("vec3", "gl_WorldRayDirectionEXT", WorldRayDirectionKHR, RAY, RAY_TRACING),
    input("float", "gl_RayTminEXT", RayTminKHR, RAY, RAY_TRACING),
    input("float", "gl_RayTmaxEXT", RayTmaxKHR, RAY, RAY_TRACING),
    input("uint", "gl_IncomingRayFlagsEXT", IncomingRayFlagsKHR, RAY, RAY_TRACING),
    input("uint", "gl_CullMaskEXT", CullMaskKHR, RAY, with(&[EXT_ray_cull_mask])),
    input("int", "gl_PrimitiveID", PrimitiveId, OBJECT, RAY_TRACING),
    input("int", "gl_InstanceID", InstanceId, OBJECT, RAY_TRACING),
    input("int", "gl_InstanceCustomIndexEXT", InstanceCustomIndexKHR, OBJECT, RAY_TRACING),
    input("int", "gl_GeometryIndexEXT", RayGeometryIndexKHR, OBJECT, RAY_TRACING),
    input("vec3", "gl_ObjectRayOriginEXT", ObjectRayOriginKHR, OBJECT, RAY_TRACING),
    input("vec3", "gl_ObjectRayDirectionEXT", ObjectRayDirectionKHR, OBJECT, RAY_TRACING),
    input("mat4x3", "gl_ObjectToWorldEXT", ObjectToWorldKHR, OBJECT, RAY_TRACING),
    input("mat4x3", "gl_WorldToObjectEXT", WorldToObjectKHR, OBJECT, RAY_TRACING),
    input("mat4x3", "gl_ObjectToWorld3x4EXT", ObjectToWorldKHR, OBJECT, RAY_TRACING)
        .viewed(View::Transposed),
    input("mat4x3", "gl_WorldToObject3x4EXT", WorldToObjectKHR, OBJECT, RAY_TRACING)
        .viewed(View::Transposed),
    input("float", "gl_HitTEXT", RayTmaxKHR, Stages::HIT, RAY_TRACING),
    input("uint", "gl_HitKindEXT", HitKindKHR, Stages::HIT, RAY_TRACING),
    input("vec3[3]", "gl_HitTriangleVertexPositionsEXT", HitTriangleVertexPositionsKHR, Stages::HIT,
        with(&[EXT_ray_tracing_position_fetch])),
];

#[rustfmt::skip]
const MATERIAL: &[Row] = &[
    state("vec4", "emission"), AMBIENT, DIFFUSE, SPECULAR, state("float", "shininess"),
];
const AMBIENT: Row = state("vec4", "ambient");
const DIFFUSE: Row = state("vec4", "diffuse");
const SPECULAR: Row = state("vec4", "specular");
const PRODUCTS: &[Row] = &[AMBIENT, DIFFUSE, SPECULAR];
const SCENE: &[Row] = &[state("vec4", "sceneColor")];

#[rustfmt::skip]
const FIXED_FUNCTION: &[Row] = &[
    fixed(In, "vec4", "gl_Vertex", VERT),
    fixed(In, "vec3", "gl_Normal", VERT),
    fixed(In, "float", "gl_FogCoord", VERT),
    fixed(In, "vec4", "gl_Color", VERT.union(FRAG)),
    fixed(In, "vec4", "gl_SecondaryColor", VERT.union(FRAG)),
    fixed(In, "vec4", "gl_MultiTexCoord0", VERT),
    fixed(In, "vec4", "gl_MultiTexCoord1", VERT),
    fixed(In, "vec4", "gl_MultiTexCoord2", VERT),
    fixed(In, "vec4", "gl_MultiTexCoord3", VERT),
    fixed(In, "vec4", "gl_MultiTexCoord4", VERT),
    fixed(In, "vec4", "gl_MultiTexCoord5", VERT),
    fixed(In, "vec4", "gl_MultiTexCoord6", VERT),
    fixed(In, "vec4", "gl_MultiTexCoord7", VERT),
    fixed(Out, "vec4", "gl_ClipVertex", LAST),
    fixed(Out, "vec4", "gl_FrontColor", LAST),
    fixed(Out, "vec4", "gl_BackColor", LAST),
    fixed(Out, "vec4", "gl_FrontSecondaryColor", LAST),
    fixed(Out, "vec4", "gl_BackSecondaryColor", LAST),
    fixed(Out, "vec4[]", "gl_TexCoord", LAST),
    fixed(Out, "float", "gl_FogFragCoord", LAST),
    fixed(In, "vec4[]", "gl_TexCoord", FRAG),
    fixed(In, "float", "gl_FogFragCoord", FRAG),

    state("mat4", "gl_ModelViewMatrix"),
    state("mat4", "gl_ModelViewMatrixInverse"),
    state("mat4", "gl_ModelViewMatrixTranspose"),
    state("mat4", "gl_ModelViewMatrixInverseTranspose"),
    state("mat4", "gl_ProjectionMatrix"),
    state("mat4", "gl_ProjectionMatrixInverse"),
    state("mat4", "gl_ProjectionMatrixTranspose"),
    state("mat4", "gl_ProjectionMatrixInverseTranspose"),
    state("mat4", "gl_ModelViewProjectionMatrix"),
    state("mat4", "gl_ModelViewProjectionMatrixInverse"),
    state("mat4", "gl_ModelViewProjectionMatrixTranspose"),
    state("mat4", "gl_ModelViewProjectionMatrixInverseTranspose"),
    state("mat4[8]", "gl_TextureMatrix"),
    state("mat4[8]", "gl_TextureMatrixInverse"),
    state("mat4[8]", "gl_TextureMatrixTranspose"),
    state("mat4[8]", "gl_TextureMatrixInverseTranspose"),
    state("mat3", "gl_NormalMatrix"),
    state("float", "gl_NormalScale"),
    state("vec4[8]", "gl_ClipPlane"),
    state("vec4[8]", "gl_TextureEnvColor"),
    state("vec4[8]", "gl_EyePlaneS"), state("vec4[8]", "gl_ObjectPlaneS"),
    state("vec4[8]", "gl_EyePlaneT"), state("vec4[8]", "gl_ObjectPlaneT"),
    state("vec4[8]", "gl_EyePlaneR"), state("vec4[8]", "gl_ObjectPlaneR"),
    state("vec4[8]", "gl_EyePlaneQ"), state("vec4[8]", "gl_ObjectPlaneQ"),
    states("void", "gl_Point", "gl_PointParameters", &[
        state("float", "size"), state("float", "sizeMin"), state("float", "sizeMax"),
        state("float", "fadeThresholdSize"), state("float", "distanceConstantAttenuation"),
        state("float", "distanceLinearAttenuation"), state("float", "distanceQuadraticAttenuation"),
    ]),
    states("void", "gl_FrontMaterial", "gl_MaterialParameters", MATERIAL),
    states("void", "gl_BackMaterial", "gl_MaterialParameters", MATERIAL),
    states("void[8]", "gl_LightSource", "gl_LightSourceParameters", &[
        AMBIENT, DIFFUSE, SPECULAR, state("vec4", "position"),
        state("vec4", "halfVector"), state("vec3", "spotDirection"), state("float", "spotExponent"),
        state("float", "spotCutoff"), state("float", "spotCosCutoff"),
        state("float", "constantAttenuation"), state("float", "linearAttenuation"),
        state("float", "quadraticAttenuation"),
    ]),
    states("void", "gl_LightModel", "gl_LightModelParameters", &[AMBIENT]),
    states("void", "gl_FrontLightModelProduct", "gl_LightModelProducts", SCENE),
    states("void", "gl_BackLightModelProduct", "gl_LightModelProducts", SCENE),
    states("void[8]", "gl_FrontLightProduct", "gl_LightProducts", PRODUCTS),
    states("void[8]", "gl_BackLightProduct", "gl_LightProducts", PRODUCTS),
    states("void", "gl_Fog", "gl_FogParameters", &[
        state("vec4", "color"), state("float", "density"), state("float", "start"),
        state("float", "end"), state("float", "scale"),
    ]),
];
