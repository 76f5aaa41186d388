//! SPIR-V, sound and damaged.

use realgar::{Abi, Compiler, ErrorKind, Specialization};
use spirv::{BuiltIn, Capability, Decoration, ExecutionMode, ExecutionModel, Op, StorageClass};

use crate::harness::{check_input, compiled, dispatch, options, samples};

/// `data[id] = triple(data[id]) + K`, where `K` is specialisation constant 3, by default 10.
fn module(capability: Capability) -> Vec<u32> {
    let [
        main,
        void,
        plain,
        uint,
        array,
        block,
        to_block,
        to_uint,
        input,
        data,
        id,
        zero,
        k,
        unary,
        triple,
        argument,
    ] = std::array::from_fn(|at| at as u32 + 1);
    let (storage, name) = (StorageClass::StorageBuffer as u32, u32::from_le_bytes(*b"main"));
    let instructions: &[(Op, &[u32])] = &[
        (Op::Capability, &[capability as u32]),
        (Op::MemoryModel, &[0, 1]),
        (Op::EntryPoint, &[ExecutionModel::GLCompute as u32, main, name, 0, id]),
        (Op::ExecutionMode, &[main, ExecutionMode::LocalSize as u32, 64, 1, 1]),
        (Op::Decorate, &[array, Decoration::ArrayStride as u32, 4]),
        (Op::Decorate, &[block, Decoration::Block as u32]),
        (Op::MemberDecorate, &[block, 0, Decoration::Offset as u32, 0]),
        (Op::Decorate, &[id, Decoration::BuiltIn as u32, BuiltIn::LocalInvocationIndex as u32]),
        (Op::Decorate, &[k, Decoration::SpecId as u32, 3]),
        (Op::TypeVoid, &[void]),
        (Op::TypeFunction, &[plain, void]),
        (Op::TypeInt, &[uint, 32, 0]),
        (Op::TypeFunction, &[unary, uint, uint]),
        (Op::TypeRuntimeArray, &[array, uint]),
        (Op::TypeStruct, &[block, array]),
        (Op::TypePointer, &[to_block, storage, block]),
        (Op::TypePointer, &[to_uint, storage, uint]),
        (Op::TypePointer, &[input, StorageClass::Input as u32, uint]),
        (Op::Variable, &[to_block, data, storage]),
        (Op::Variable, &[input, id, StorageClass::Input as u32]),
        (Op::Constant, &[uint, zero, 0]),
        (Op::SpecConstant, &[uint, k, 10]),
        (Op::Function, &[void, main, 0, plain]),
        (Op::Label, &[20]),
        (Op::Load, &[uint, 21, id]),
        (Op::AccessChain, &[to_uint, 22, data, zero, 21]),
        (Op::Load, &[uint, 23, 22]),
        (Op::FunctionCall, &[uint, 24, triple, 23]),
        (Op::IAdd, &[uint, 25, 24, k]),
        (Op::Store, &[22, 25]),
        (Op::Return, &[]),
        (Op::FunctionEnd, &[]),
        (Op::Function, &[uint, triple, 0, unary]),
        (Op::FunctionParameter, &[uint, argument]),
        (Op::Label, &[26]),
        (Op::IAdd, &[uint, 27, argument, argument]),
        (Op::IAdd, &[uint, 28, 27, argument]),
        (Op::ReturnValue, &[28]),
        (Op::FunctionEnd, &[]),
    ];
    let encoded = instructions.iter().flat_map(|(op, operands)| {
        [(operands.len() as u32 + 1) << 16 | *op as u32].into_iter().chain(operands.iter().copied())
    });
    [spirv::MAGIC_NUMBER, 0x1_0300, 0, 29, 0].into_iter().chain(encoded).collect()
}

fn bytes(words: &[u32]) -> Vec<u8> {
    words.iter().flat_map(|word| word.to_le_bytes()).collect()
}

fn expected(k: u32) -> Vec<u32> {
    samples().into_iter().map(|x| x.wrapping_mul(3).wrapping_add(k)).collect()
}

#[test]
fn a_module_of_either_byte_order_runs() {
    let words = module(Capability::Shader);
    check_input(&bytes(&words), &samples(), &expected(10));
    check_input(
        &words.iter().flat_map(|word| word.to_be_bytes()).collect::<Vec<_>>(),
        &samples(),
        &expected(10),
    );
}

#[test]
fn a_specialisation_constant_is_set_if_the_value_fits() {
    let (input, mut options) = (bytes(&module(Capability::Shader)), options(32, Abi::Vulkan));
    options.specializations.insert(3, Specialization::Integer(77));
    assert_eq!(dispatch(&compiled(&input, &options), &samples()), expected(77));
    options.specializations.insert(3, Specialization::Integer(1 << 32));
    assert!(
        Compiler::new().compile(&input, &options).unwrap_err().to_string().contains("constant 3")
    );
}

#[test]
fn a_capability_that_is_missing_is_named() {
    let error = Compiler::new()
        .compile(&bytes(&module(Capability::Pipes)), &options(32, Abi::Vulkan))
        .unwrap_err();
    assert!(
        error.kind() == ErrorKind::Unsupported && error.to_string().contains("Pipes"),
        "{error}"
    );
}

#[test]
fn a_module_that_is_cut_short_anywhere_is_an_error() {
    let (whole, mut compiler) = (bytes(&module(Capability::Shader)), Compiler::new());
    for length in 0..whole.len() {
        let error = compiler.compile(&whole[..length], &options(32, Abi::Vulkan)).unwrap_err();
        assert_eq!(error.kind(), ErrorKind::Invalid, "{length}: {error}");
    }
}

#[test]
fn a_module_with_any_word_changed_is_compiled_or_refused() {
    let (words, mut compiler) = (module(Capability::Shader), Compiler::new());
    for (at, new) in (0..words.len()).flat_map(|at| {
        (0..30)
            .chain([64, 1 << 31, u32::MAX, words[at] ^ 1, words[at] + (1 << 16)])
            .map(move |new| (at, new))
    }) {
        let mut damaged = words.clone();
        damaged[at] = new;
        let outcome = compiler.compile(&bytes(&damaged), &options(32, Abi::Vulkan));
        assert!(
            outcome.as_ref().err().is_none_or(|error| error.kind() != ErrorKind::Internal),
            "word {at} as {new}: {outcome:?}"
        );
    }
}
