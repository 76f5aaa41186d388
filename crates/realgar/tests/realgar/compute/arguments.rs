//! The argument table, in IR that is already lowered.

use realgar::{Abi, Compiler};
use realgar_ir::abi::{Content, Interface, RegisterFile};
use realgar_ir::{Builder, Mode, Op, Shader};

use crate::harness::{after, compiled, count, dispatch, options};

/// `body` sees `%id`, the scalar argument `arg1`, which starts as 1, and `arg2`, which starts as
/// `%id`. Each invocation stores `%y`.
fn lowered(body: &str) -> String {
    format!(
        "realgar-ir 1
        shader \"main\" workgroup=32,1,1 subgroup=32
        interface abi=vulkan address_high=0xffff8000
        argument arg0 holds=set,0 file=scalar register=0 dwords=1
        argument arg1 holds=workgroup_count,0 file=scalar register=1 dwords=1
        argument arg2 holds=packed_local_ids,1 file=vector register=0 dwords=1
        layout binding=0,0,1 kind=storage stride=16
        %f = block
          %set:32 = load_scalar_arg argument=arg0
          %id:32 = load_vector_arg argument=arg2 bound=31
          {body}
          %table:64 = pack %set 0xffff8000:32
          %d0:32 %d1:32 %d2:32 %d3:32 = load_global %table 0:32 align=4 access=unchanging
          %offset:32 = ishl %id 2:32
          store_buffer %d0 %d1 %d2 %d3 %offset %y align=4
          exit to=%f
        end"
    )
}

fn results(body: &str) -> Vec<u32> {
    dispatch(&compiled(lowered(body).as_bytes(), &options(32, Abi::Vulkan)), &[0; 32])
}

#[test]
fn a_stored_scalar_argument_is_uniform_and_later_loads_see_it() {
    let body = "%before:32 = load_scalar_arg argument=arg1
        %new:32 = iadd %id 40:32
        store_scalar_arg %new argument=arg1
        %now:32 = load_scalar_arg argument=arg1
        %y:32 = iadd %before %now";
    assert_eq!(results(body), [41; 32]);
    assert_eq!(count(&after("memory", &lowered(body)), "argument=arg1"), 3);
}

#[test]
fn a_stored_vector_argument_takes_a_scalar() {
    let body = "%one:32 = load_scalar_arg argument=arg1
        store_vector_arg %one argument=arg2
        %now:32 = load_vector_arg argument=arg2
        %y:32 = iadd %id %now";
    assert_eq!(results(body), (1..=32).collect::<Vec<_>>());
}

#[test]
fn loads_with_no_store_between_are_merged() {
    let body = "%a:32 = load_scalar_arg argument=arg1\n%b:32 = load_scalar_arg argument=arg1\n\
        %y:32 = imul %a %b";
    assert_eq!(count(&after("memory", &lowered(body)), "argument=arg1"), 1);
}

#[test]
fn range_analysis_uses_the_bound() {
    let masks =
        |mask| count(&after("memory", &lowered(&format!("%y:32 = iand %id {mask}:32"))), "iand");
    assert_eq!((masks(31), masks(15)), (0, 1));
}

#[test]
fn a_store_inside_control_flow_is_rejected() {
    let body = "%b = block\nstore_scalar_arg %id argument=arg1\nexit to=%b\nend\n%y:32 = inot %id";
    let error =
        Compiler::new().compile(lowered(body).as_bytes(), &options(32, Abi::Vulkan)).unwrap_err();
    assert_eq!(
        (error.to_string().as_str(), error.line()),
        ("an argument is stored inside control flow", Some(12))
    );
}

#[test]
fn a_bit_field_of_an_argument_is_one_operation() {
    let mut table = Interface::default();
    let argument = table.add_argument(Content::WorkgroupInfo, RegisterFile::Scalar, 1);
    let mut b = Builder::new(Mode::Plain, &Shader::new("main", 32));
    for (offset, bits, op) in
        [(0, 32, Op::load_scalar_arg), (0, 6, Op::iand), (20, 5, Op::ubfe), (24, 8, Op::ushr)]
    {
        let field = b.unpack_arg(&table, argument, offset, bits);
        assert_eq!((b[field].op, b.facts(field).max), (op, (1 << bits) - 1));
    }
}
