#version 460
#extension GL_EXT_ray_tracing : require
#extension GL_EXT_ray_query : require

layout(binding = 0) uniform accelerationStructureEXT scene;
layout(location = 0) rayPayloadInEXT vec4 light;
layout(location = 1) rayPayloadEXT bool shadowed;
layout(shaderRecordEXT) buffer Record { vec3 sun; };
hitAttributeEXT vec2 weights;

void main() {
    vec3 at = gl_WorldRayOriginEXT + gl_HitTEXT * gl_WorldRayDirectionEXT;
    traceRayEXT(scene, gl_RayFlagsOpaqueEXT, 0xff, 0, 0, 0, at, 0.01, sun, 100.0, 1);
    rayQueryEXT query;
    rayQueryInitializeEXT(query, scene, 0, 0xff, at, 0.01, -sun, 1.0);
    while (rayQueryProceedEXT(query)) rayQueryConfirmIntersectionEXT(query);
    light = shadowed ? vec4(weights, 0, rayQueryGetIntersectionTEXT(query, true)) : gl_ObjectToWorld3x4EXT[0];
}
