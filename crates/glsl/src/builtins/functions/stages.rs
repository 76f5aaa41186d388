//! The functions of particular stages, and ray queries.

use super::*;
use crate::program::Storage;

const PAYLOADS: [Storage; 2] = [Storage::RayPayload, Storage::IncomingRayPayload];
const CALLABLE_DATA: [Storage; 2] = [Storage::CallableData, Storage::IncomingCallableData];
const TRACE_RAY: &str = "void(accelerationStructureEXT, uint, uint, uint, uint, uint, \
    vec3, float, vec3, float, const int)";
const INITIALIZE_QUERY: &str =
    "void(rayQueryEXT, accelerationStructureEXT, uint, uint, vec3, float, vec3, float)";

/// Asks a ray query about its candidate or its committed hit.
const fn hit(ops: &'static [Op]) -> Action {
    Core(ops, &[Argument(0), Flag(1)])
}

const DERIVATIVES: &[Row] = &[
    ("dFdx", "T.N(T.N)", SINGLE, core(&[DPdx])),
    ("dFdy", "T.N(T.N)", SINGLE, core(&[DPdy])),
    ("fwidth", "T.N(T.N)", SINGLE, core(&[Fwidth])),
];
const FINE_AND_COARSE: &[Row] = &[
    ("dFdxFine", "T.N(T.N)", SINGLE, core(&[DPdxFine])),
    ("dFdyFine", "T.N(T.N)", SINGLE, core(&[DPdyFine])),
    ("fwidthFine", "T.N(T.N)", SINGLE, core(&[FwidthFine])),
    ("dFdxCoarse", "T.N(T.N)", SINGLE, core(&[DPdxCoarse])),
    ("dFdyCoarse", "T.N(T.N)", SINGLE, core(&[DPdyCoarse])),
    ("fwidthCoarse", "T.N(T.N)", SINGLE, core(&[FwidthCoarse])),
];

#[rustfmt::skip]
pub const GROUPS: &[Group] = &[
    group(since(110, 300).or(&[OES_standard_derivatives]), Stages::FRAG, DERIVATIVES),
    group(since(450, NEVER).or(&[ARB_derivative_control]), Stages::FRAG, FINE_AND_COARSE),
    group(with(&[NV_compute_shader_derivatives]), Stages::COMP, DERIVATIVES),
    group(with(&[NV_compute_shader_derivatives]), Stages::COMP, FINE_AND_COARSE),
    group(INTERPOLATE_AT, Stages::FRAG, &[
        ("interpolateAtCentroid", "T.N(ref T.N)", SINGLE, Glsl(&[Gl::InterpolateAtCentroid])),
        ("interpolateAtSample", "T.N(ref T.N, int)", SINGLE, Glsl(&[Gl::InterpolateAtSample])),
        ("interpolateAtOffset", "T.N(ref T.N, vec2)", SINGLE, Glsl(&[Gl::InterpolateAtOffset])),
    ]),
    group(DEMOTE, Stages::FRAG, &[
        ("helperInvocationEXT", "bool()", ONE, core(&[IsHelperInvocationEXT])),
    ]),
    group(with(&[ARB_fragment_shader_interlock]), Stages::FRAG, &[
        ("beginInvocationInterlockARB", "void()", ONE, core(&[BeginInvocationInterlockEXT])),
        ("endInvocationInterlockARB", "void()", ONE, core(&[EndInvocationInterlockEXT])),
    ]),
    group(with(&[ARB_sparse_texture2]), Stages::ALL, &[
        ("sparseTexelsResidentARB", "bool(int)", ONE, core(&[ImageSparseTexelsResident])),
    ]),
    group(ALWAYS, Stages::GEOM, &[
        ("EmitVertex", "void()", ONE, core(&[EmitVertex])),
        ("EndPrimitive", "void()", ONE, core(&[EndPrimitive])),
    ]),
    group(STREAMS, Stages::GEOM, &[
        ("EmitStreamVertex", "void(const int)", ONE, core(&[EmitStreamVertex])),
        ("EndStreamPrimitive", "void(const int)", ONE, core(&[EndStreamPrimitive])),
    ]),
    group(MESH, Stages::TASK, &[
        ("EmitMeshTasksEXT", "void(uint, uint, uint)", ONE, core(&[EmitMeshTasksEXT])),
    ]),
    group(MESH, Stages::MESH, &[
        ("SetMeshOutputsEXT", "void(uint, uint)", ONE, core(&[SetMeshOutputsEXT])),
    ]),
    group(RAY_TRACING, Stages::TRACE, &[
        ("traceRayEXT", TRACE_RAY, ONE,
            Core(&[TraceRayKHR], &[Leading(10), Located(10, PAYLOADS)])),
    ]),
    group(RAY_TRACING, Stages::TRACE.union(Stages::CALL), &[
        ("executeCallableEXT", "void(uint, const int)", ONE,
            Core(&[ExecuteCallableKHR], &[Argument(0), Located(1, CALLABLE_DATA)])),
    ]),
    group(RAY_TRACING, Stages::RINT, &[
        ("reportIntersectionEXT", "bool(float, uint)", ONE, core(&[ReportIntersectionKHR])),
    ]),
    group(RAY_QUERY, Stages::ALL, &[
        ("rayQueryInitializeEXT", INITIALIZE_QUERY, ONE, core(&[RayQueryInitializeKHR])),
        ("rayQueryGenerateIntersectionEXT", "void(rayQueryEXT, float)", ONE,
            core(&[RayQueryGenerateIntersectionKHR])),
        ("rayQueryProceedEXT", "bool(rayQueryEXT)", ONE, core(&[RayQueryProceedKHR])),
        ("rayQueryTerminateEXT", "void(rayQueryEXT)", ONE, core(&[RayQueryTerminateKHR])),
        ("rayQueryConfirmIntersectionEXT", "void(rayQueryEXT)", ONE,
            core(&[RayQueryConfirmIntersectionKHR])),
        ("rayQueryGetRayTMinEXT", "float(rayQueryEXT)", ONE, core(&[RayQueryGetRayTMinKHR])),
        ("rayQueryGetRayFlagsEXT", "uint(rayQueryEXT)", ONE, core(&[RayQueryGetRayFlagsKHR])),
        ("rayQueryGetWorldRayOriginEXT", "vec3(rayQueryEXT)", ONE,
            core(&[RayQueryGetWorldRayOriginKHR])),
        ("rayQueryGetWorldRayDirectionEXT", "vec3(rayQueryEXT)", ONE,
            core(&[RayQueryGetWorldRayDirectionKHR])),
        ("rayQueryGetIntersectionCandidateAABBOpaqueEXT", "bool(rayQueryEXT)", ONE,
            core(&[RayQueryGetIntersectionCandidateAABBOpaqueKHR])),
        ("rayQueryGetIntersectionTypeEXT", "uint(rayQueryEXT, const bool)", ONE,
            hit(&[RayQueryGetIntersectionTypeKHR])),
        ("rayQueryGetIntersectionTEXT", "float(rayQueryEXT, const bool)", ONE,
            hit(&[RayQueryGetIntersectionTKHR])),
        ("rayQueryGetIntersectionInstanceCustomIndexEXT", "int(rayQueryEXT, const bool)", ONE,
            hit(&[RayQueryGetIntersectionInstanceCustomIndexKHR])),
        ("rayQueryGetIntersectionInstanceIdEXT", "int(rayQueryEXT, const bool)", ONE,
            hit(&[RayQueryGetIntersectionInstanceIdKHR])),
        ("rayQueryGetIntersectionInstanceShaderBindingTableRecordOffsetEXT",
            "uint(rayQueryEXT, const bool)", ONE,
            hit(&[RayQueryGetIntersectionInstanceShaderBindingTableRecordOffsetKHR])),
        ("rayQueryGetIntersectionGeometryIndexEXT", "int(rayQueryEXT, const bool)", ONE,
            hit(&[RayQueryGetIntersectionGeometryIndexKHR])),
        ("rayQueryGetIntersectionPrimitiveIndexEXT", "int(rayQueryEXT, const bool)", ONE,
            hit(&[RayQueryGetIntersectionPrimitiveIndexKHR])),
        ("rayQueryGetIntersectionBarycentricsEXT", "vec2(rayQueryEXT, const bool)", ONE,
            hit(&[RayQueryGetIntersectionBarycentricsKHR])),
        ("rayQueryGetIntersectionFrontFaceEXT", "bool(rayQueryEXT, const bool)", ONE,
            hit(&[RayQueryGetIntersectionFrontFaceKHR])),
        ("rayQueryGetIntersectionObjectRayDirectionEXT", "vec3(rayQueryEXT, const bool)", ONE,
            hit(&[RayQueryGetIntersectionObjectRayDirectionKHR])),
        ("rayQueryGetIntersectionObjectRayOriginEXT", "vec3(rayQueryEXT, const bool)", ONE,
            hit(&[RayQueryGetIntersectionObjectRayOriginKHR])),
        ("rayQueryGetIntersectionObjectToWorldEXT", "mat4x3(rayQueryEXT, const bool)", ONE,
            hit(&[RayQueryGetIntersectionObjectToWorldKHR])),
        ("rayQueryGetIntersectionWorldToObjectEXT", "mat4x3(rayQueryEXT, const bool)", ONE,
            hit(&[RayQueryGetIntersectionWorldToObjectKHR])),
    ]),
    group(with(&[EXT_ray_tracing_position_fetch]), Stages::ALL, &[
        ("rayQueryGetIntersectionTriangleVertexPositionsEXT",
            "void(rayQueryEXT, const bool, out vec3[3])", ONE,
            hit(&[RayQueryGetIntersectionTriangleVertexPositionsKHR])),
    ]),
];
