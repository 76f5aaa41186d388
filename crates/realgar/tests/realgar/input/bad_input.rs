//! Input that is wrong gets an error that says why.

use realgar::{Compiler, ErrorKind, Options};
use spirv::{Decoration, Op, StorageClass};

use super::words::{BOOL, ENTRY, FLOAT, FREE, MAIN, ONE, TRUE, UINT, VOID, module, op};
use crate::harness::{after, assert_error, shader};

#[track_caller]
fn assert_invalid(input: impl AsRef<[u8]>, why: &str) {
    assert_error(input.as_ref(), ErrorKind::Invalid, why);
}

#[test]
fn arithmetic_on_the_wrong_types_is_refused_though_it_could_be_folded() {
    for wrong in [
        op(Op::IAdd, [UINT, FREE, ONE, TRUE]),
        op(Op::FMul, [BOOL, FREE, TRUE, TRUE]),
        op(Op::Select, [UINT, FREE, ONE, ONE, ONE]),
    ] {
        let why = format!("an operand has the wrong type (Op{:?} at word", wrong.0);
        assert_invalid(module(&[], &[wrong]), &why);
    }
    let constant = op(Op::SpecConstantOp, [UINT, FREE, Op::IAdd as u32, ONE, TRUE]);
    assert_invalid(module(&[constant], &[]), "an operand has the wrong type");
}

#[test]
fn a_dot_product_has_operands_of_one_width() {
    let code = [op(Op::UDot, [UINT, FREE, ONE, TRUE, 0])];
    assert_invalid(module(&[], &code), "different widths");
}

#[test]
fn what_is_odd_but_not_wrong_compiles() {
    let launch = "realgar-ir 1\nshader \"main\" stage=ray_launch subgroup=32
        %f = block\nunreachable\nend";
    let varying = b"#version 450\n#extension GL_EXT_buffer_reference : require
        layout(buffer_reference) buffer R { float value; };
        layout(location = 0) flat in R place;
        layout(location = 0) out float color;
        void main() { color = place.value; }";
    let varying = realgar::Glsl::new("a.frag").to_spirv(varying).unwrap().bytes;
    let pushed = shader("%at:64 = deref_address %shared\nstore_deref %own %at align=4");
    let pushed = pushed.replace("space=shared", "space=push");
    let compile = |input| Compiler::new().compile(input, &Options::default()).unwrap().assembly();
    assert!(compile(&varying).contains("global_load_b32"));
    assert!(compile(pushed.as_bytes()).contains("buffer_store_b64"));
    assert!(!compile(launch.as_bytes()).contains("s_setpc"));
}

#[test]
fn a_constant_cannot_have_an_effect() {
    let barrier = op(Op::SpecConstantOp, [ONE, ONE, Op::ControlBarrier as u32, ONE]);
    assert_invalid(module(&[barrier], &[]), "opcode 224 in a constant");
}

#[test]
fn vectors_and_matrices_have_only_their_own_shapes() {
    let vector = op(Op::TypeVector, [FREE, FLOAT, 32]);
    for wrong in [
        op(Op::TypeVector, [FREE + 1, FREE, 2]),
        op(Op::TypeVector, [FREE + 1, FLOAT, 0]),
        op(Op::TypeMatrix, [FREE + 1, FLOAT, 2]),
        op(Op::TypeMatrix, [FREE + 1, FREE, 2]),
    ] {
        assert_invalid(module(&[vector.clone(), wrong], &[]), "no vector or matrix");
    }
    let product = op(Op::OuterProduct, [FREE, FREE + 2, FREE + 1, FREE + 1]);
    let globals = [vector, op(Op::ConstantNull, [FREE, FREE + 1])];
    assert_invalid(module(&globals, &[product]), "cannot be multiplied");
}

#[test]
fn a_label_is_defined_once() {
    let code = [op(Op::Branch, [ENTRY]), op(Op::Label, [ENTRY])];
    assert_invalid(module(&[], &code), "%9 cannot be a new label");
}

#[test]
fn recursion_is_an_error() {
    assert_invalid(module(&[], &[op(Op::FunctionCall, [VOID, FREE, MAIN])]), "calls itself");
    let text = b"#version 450\nvoid f();\nvoid main() { f(); }\nvoid f() { main(); }";
    let error = realgar::Glsl::new("a.comp").to_spirv(text).unwrap_err();
    assert!(error.to_string().contains("recursive"), "{error}");
}

#[test]
fn a_variable_cannot_ask_for_any_alignment_even_through_a_group() {
    let private = StorageClass::Private as u32;
    let globals = [
        op(Op::Decorate, [FREE + 2, Decoration::Alignment as u32, 1 << 31]),
        op(Op::DecorationGroup, [FREE + 2]),
        op(Op::GroupDecorate, [FREE + 2, FREE + 1]),
        op(Op::TypePointer, [FREE, private, UINT]),
        op(Op::Variable, [FREE, FREE + 1, private]),
    ];
    assert_invalid(module(&globals, &[]), "the alignment is above 65536 bytes");
}

#[test]
fn declarations_of_ir_must_make_sense() {
    let vertex = "shader \"main\" stage=vertex subgroup=32";
    for (declarations, why) in [
        ("variable @0 size=4 align=4", "not just one space"),
        ("variable @0 space=private,shared size=4 align=4", "not just one space"),
        ("variable @0 space=private size=4 align=12", "not a power of two"),
        ("variable @0 space=private size=0x80000000 align=4", "2 GiB"),
        ("variable @0 space=storage size=4 align=4", "have bindings"),
        ("variable @0 space=push size=4 align=4 binding=0,0,1", "have bindings"),
        ("variable @0 space=image binding=0,0,1", "the kind does not fit"),
        ("variable @0 space=constant size=4 align=4", "the contents do not fit"),
        ("shader \"a%00b\"", "a zero byte"),
        ("input location=0 components=4", "no such slot"),
        (&format!("{vertex}\ninput location=position components=4"), "no such slot"),
        (&format!("{vertex}\noutput location=position components=4 width=16"), "width"),
    ] {
        assert_invalid(format!("realgar-ir 1\n{declarations}\n%f = block\nexit to=%f\nend"), why);
    }
}

#[test]
fn instructions_of_ir_must_make_sense() {
    let arm = "%r = block\n%inner:deref = deref_member %own offset=4\nexit to=%r\nend";
    for (body, why) in [
        ("%y:32 = load_shared 0:32 align=4", "only lowered IR has `load_shared`"),
        ("%y:32 = deref_atomic_swap %own %x %x op=iadd align=4", "does not fit"),
        ("store_deref %own %x align=4 access=unchanging", "read-only"),
        ("%y:32 = reduce %x op=iadd cluster=128", "cannot be combined"),
        (&format!("{arm}\nstore_deref %inner %x align=4"), "not in scope"),
    ] {
        assert_invalid(shader(body), why);
    }
}

#[test]
fn a_level_is_clamped_only_if_it_is_worked_out() {
    let body = "%t:deref = deref_resource 0:32 variable=@4
        %y:32 = image_sample_at %t %t %x %x dimension=1d with=clamp mask=1";
    let image = "variable @4 space=image binding=0,2,1 kind=combined\n%f = block";
    assert_invalid(shader(body).replace("%f = block", image), "no image is reached in this way");
}

#[test]
fn an_empty_array_can_be_read() {
    let body = "%p:deref = deref_index %private %x stride=4
        %y:32 = load_deref %p align=4
        store_deref %own %y align=4";
    let text = shader(body).replace("space=private size=256", "space=private size=0");
    Compiler::new().compile(text.as_bytes(), &Options::default()).unwrap();
}

#[test]
fn lowered_ir_is_not_compiled() {
    let lowered = after("lower", &shader("store_deref %own %id align=4"));
    let error = Compiler::new().compile(lowered.as_bytes(), &Options::default()).unwrap_err();
    assert!(error.to_string().contains("has been lowered"), "{error}");
}

#[test]
fn including_files_can_be_forbidden() {
    let folder = tempfile::tempdir().unwrap();
    std::fs::write(folder.path().join("main.h"), "void main() {}").unwrap();
    let source =
        b"#version 450\n#extension GL_GOOGLE_include_directive : enable\n#include \"main.h\"";
    let mut glsl = realgar::Glsl::new(folder.path().join("a.comp"));
    assert_eq!(glsl.to_spirv(source).unwrap().includes.len(), 1);
    glsl.reads_files = false;
    assert!(glsl.to_spirv(source).unwrap_err().to_string().contains("may not include files"));
}

#[test]
fn ir_keeps_the_wave_size_and_the_robustness_that_it_was_written_with() {
    let text = shader("").replace("workgroup=", "subgroup=32 workgroup=");
    let refusal = |change: fn(&mut Options)| {
        let mut options = Options::default();
        change(&mut options);
        Compiler::new().compile(text.as_bytes(), &options).unwrap_err().to_string()
    };
    assert!(refusal(|options| options.wave_size = Some(64)).contains("waves of 32 lanes"));
    assert!(refusal(|options| options.robust = true).contains("without robust access"));
}
