//! Sound SPIR-V that front ends seldom write.

use realgar::ErrorKind;
use spirv::{BuiltIn, Decoration, Op, StorageClass};

use super::words::{BOOL, FLOAT, FREE, Instruction, ONE, UINT, kernel, module, op};
use crate::harness::{assert_error, check_input};

/// A pointer to the first word of the first buffer.
const WORD: u32 = FREE + 100;
const BLOCK: u32 = WORD + 1;
const TO_BLOCK: u32 = WORD + 2;
const TO_UINT: u32 = WORD + 3;
const BUFFER: u32 = WORD + 4;
const ZERO: u32 = WORD + 5;

/// A shader whose `code` sees `WORD`.
fn with_a_word(globals: &[Instruction], code: &[Instruction]) -> Vec<u8> {
    let storage = StorageClass::StorageBuffer as u32;
    let declarations = [
        op(Op::Decorate, [BLOCK, Decoration::Block as u32]),
        op(Op::MemberDecorate, [BLOCK, 0, Decoration::Offset as u32, 0]),
        op(Op::MemberDecorate, [BLOCK, 0, Decoration::Restrict as u32]),
        op(Op::TypeStruct, [BLOCK, UINT]),
        op(Op::TypePointer, [TO_BLOCK, storage, BLOCK]),
        op(Op::TypePointer, [TO_UINT, storage, UINT]),
        op(Op::Variable, [TO_BLOCK, BUFFER, storage]),
        op(Op::Constant, [UINT, ZERO, 0]),
    ];
    let chain = [op(Op::AccessChain, [TO_UINT, WORD, BUFFER, ZERO])];
    module(&[&declarations, globals].concat(), &[&chain, code].concat())
}

#[test]
fn any_constant_can_be_the_size_of_a_workgroup() {
    let [vector, two, twos, size, old] = std::array::from_fn(|at| FREE + at as u32);
    for (constant, invocations) in [
        (op(Op::ConstantComposite, [vector, size, two, ONE, two]), 4),
        (op(Op::ConstantCompositeReplicateEXT, [vector, size, two]), 8),
        (op(Op::SpecConstantOp, [vector, size, Op::IAdd as u32, twos, twos]), 64),
    ] {
        let globals = [
            op(Op::Decorate, [size, Decoration::BuiltIn as u32, BuiltIn::WorkgroupSize as u32]),
            op(Op::TypeVector, [vector, UINT, 3]),
            op(Op::Constant, [UINT, two, 2]),
            op(Op::ConstantComposite, [vector, twos, two, two, two]),
            constant,
        ];
        let count = op(Op::AtomicIAdd, [UINT, old, WORD, ONE, ZERO, ONE]);
        check_input(&with_a_word(&globals, &[count]), &[0], &[invocations]);
    }
}

#[test]
fn a_narrow_switch_takes_a_negative_label() {
    let [short, word, selector, case, merge] = std::array::from_fn(|at| FREE + at as u32);
    let code = [
        op(Op::Load, [UINT, word, WORD]),
        op(Op::SConvert, [short, selector, word]),
        op(Op::SelectionMerge, [merge, 0]),
        op(Op::Switch, [selector, merge, -2i32 as u32, case]),
        op(Op::Label, [case]),
        op(Op::Store, [WORD, ONE]),
        op(Op::Branch, [merge]),
        op(Op::Label, [merge]),
    ];
    let input = with_a_word(&[op(Op::TypeInt, [short, 16, 1])], &code);
    check_input(&input, &[0x5fffe], &[1]);
    check_input(&input, &[0x7ffe], &[0x7ffe]);
}

#[test]
fn a_variable_pointer_sees_what_is_stored_through_the_binding() {
    let [null, start, is_zero, pointer, member, first, sum, second, double] =
        std::array::from_fn(|at| FREE + at as u32);
    let code = [
        op(Op::Load, [UINT, start, WORD]),
        op(Op::IEqual, [BOOL, is_zero, start, ZERO]),
        op(Op::Select, [TO_BLOCK, pointer, is_zero, null, BUFFER]),
        op(Op::AccessChain, [TO_UINT, member, pointer, ZERO]),
        op(Op::Load, [UINT, first, member]),
        op(Op::IAdd, [UINT, sum, first, ONE]),
        op(Op::Store, [WORD, sum]),
        op(Op::Load, [UINT, second, member]),
        op(Op::IAdd, [UINT, double, second, second]),
        op(Op::Store, [WORD, double]),
    ];
    let globals = [op(Op::ConstantNull, [TO_BLOCK, null])];
    check_input(&with_a_word(&globals, &code), &[6], &[14]);
}

#[test]
fn a_kernel_s_modulus_is_refused_rather_than_approximated() {
    let globals = [op(Op::Constant, [FLOAT, FREE, 3f32.to_bits()])];
    let input = kernel(&globals, &[op(Op::FMod, [FLOAT, FREE + 1, FREE, FREE])]);
    assert_error(&input, ErrorKind::Unsupported, "OpFMod");
}

#[test]
fn a_kernel_s_constant_cannot_hold_an_address() {
    let [long, to_uint, to_long, first, address, second, loaded] =
        std::array::from_fn(|at| FREE + at as u32);
    let class = StorageClass::UniformConstant as u32;
    let globals = [
        op(Op::TypeInt, [long, 64, 0]),
        op(Op::TypePointer, [to_uint, class, UINT]),
        op(Op::TypePointer, [to_long, class, long]),
        op(Op::Variable, [to_uint, first, class, ONE]),
        op(Op::SpecConstantOp, [long, address, Op::ConvertPtrToU as u32, first]),
        op(Op::Variable, [to_long, second, class, address]),
    ];
    let input = kernel(&globals, &[op(Op::Load, [long, loaded, second])]);
    assert_error(&input, ErrorKind::Unsupported, "address");
}
