//! What only SPIR-V can say, and GLSL cannot.

use realgar::{Compiler, Options};
use realgar_ir::Op;
use spirv::ExecutionModel;

use super::assemble::module;
use super::{count, optimized};

fn compute(decorations: &str, globals: &str, body: &str) -> Vec<u8> {
    let globals = format!(
        "ExecutionMode %main LocalSize 4 1 1; {globals}
        %own = Variable *Input%uint Input @BuiltIn=LocalInvocationIndex
        %block = TypeStruct %float %float @Block; MemberDecorate %block 1 Offset 4
        %blocks = TypeArray %block 4u
        %all = Variable *StorageBuffer%blocks StorageBuffer {decorations}"
    );
    let start = "%index = Load %uint %own
        %first = AccessChain *StorageBuffer%float %all 0u 0u
        %second = AccessChain *StorageBuffer%float %all 0u 1u";
    module(ExecutionModel::GLCompute, &globals, &format!("{start}; {body}"))
}

const CHOSEN: &str = "%is_first = IEqual %bool %index 0u
    %p = Select *StorageBuffer%float %is_first %first %second
    %x = Load %float %p; %y = Load %float %p";

#[test]
fn a_variable_pointer_is_as_volatile_as_what_it_may_point_to() {
    let loads = |decoration| count(&optimized(&compute(decoration, "", CHOSEN)), Op::load_deref);
    assert_eq!((loads("@Volatile"), loads("")), (2, 0));
}

#[test]
fn a_variable_pointer_cannot_be_robust() {
    let mut options = Options::default();
    options.robust = true;
    let error = Compiler::new().compile(&compute("", "", CHOSEN), &options).unwrap_err();
    assert!(error.to_string().contains("with robust access"), "{error}");
}

#[test]
fn a_copy_of_a_pointer_may_be_what_is_said_not_to_be_uniform() {
    let body = "%p = AccessChain *StorageBuffer%float %all %index 0u
        %q = CopyObject *StorageBuffer%float %p @NonUniform; Store %q 1f";
    assert!(optimized(&compute("", "", body)).to_string().contains("non_uniform"));
}

#[test]
fn a_negation_flushes_a_denormal_only_if_the_shader_asks() {
    let body = "%x = Load %float %first; %y = FNegate %float %x; Store %second %y";
    let flushes = |mode| count(&optimized(&compute("", mode, body)), Op::fcanonicalize);
    assert_eq!((flushes("ExecutionMode %main DenormFlushToZero 32"), flushes("")), (1, 0));
}
