#version 460
#extension GL_KHR_cooperative_matrix : require
#extension GL_KHR_memory_scope_semantics : require
#extension GL_EXT_shader_explicit_arithmetic_types_float16 : require

layout(local_size_x_id = 0) in;
layout(constant_id = 1) const uint N = 16;
layout(binding = 0) buffer Data { float16_t halves[]; };

void main() {
    coopmat<float16_t, gl_ScopeSubgroup, N, N, gl_MatrixUseA> a;
    coopmat<float16_t, gl_ScopeSubgroup, N, N, gl_MatrixUseB> b =
        coopmat<float16_t, gl_ScopeSubgroup, N, N, gl_MatrixUseB>(2.0);
    coopmat<float16_t, gl_ScopeSubgroup, N, N, gl_MatrixUseAccumulator> c;
    coopMatLoad(a, halves, 0, N, gl_CooperativeMatrixLayoutRowMajor);
    for (int i = 0; i < c.length(); i++) c[i] = 1.0hf;
    coopMatStore(coopMatMulAdd(a, -b, c) * 0.5hf, halves, 0, N, gl_CooperativeMatrixLayoutColumnMajor);
}
