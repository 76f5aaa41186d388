//! Kernels, as IR. Those in OpenCL C need clang, and are in `crates/script/tests/kernels`.

use realgar::{Abi, Compiler, Options};
use realgar_device::hsa::{self, Grid, Value};
use realgar_device::{Program, STEP_LIMIT};
use realgar_ir::{Builder, Mode, Shader, Type};
use realgar_memory::Memory;

use crate::harness::{compiled, on_each_gpu};

/// Each invocation stores its neighbour's id, the workgroup's width and the offset of global ids.
const KERNEL: &str = "realgar-ir 1
    shader \"main\" workgroup=256,256,256
    kernel sized_at_launch=1
    takes kind=global offset=0 size=8
    takes kind=shared offset=8 size=4
    variable @0 space=push size=12 align=16
    %f = block
      %id:32 = system_value value=local_invocation_id
      %width:32 = system_value value=workgroup_size
      %offset:32 = system_value value=global_offset
      %arguments:deref = deref_var variable=@0
      %address:64 = load_deref %arguments align=8 access=unchanging
      %second:deref = deref_member %arguments offset=8
      %start:32 = load_deref %second align=4 access=unchanging
      %shared:deref = deref_cast %start space=shared align=4
      %own:deref = deref_index %shared %id stride=4
      store_deref %own %id align=4
      barrier execution=workgroup memory=workgroup space=shared acquire=1 release=1
      %other:32 = ixor %id 1:32
      %theirs:deref = deref_index %shared %other stride=4
      %seen:32 = load_deref %theirs align=4
      %out:deref = deref_cast %address space=global align=4
      %row:deref = deref_index %out %id stride=12
      store_deref %row %seen %width %offset align=4
      exit to=%f
    end";

#[test]
fn a_kernel_is_sized_by_its_launch() {
    for mut options in on_each_gpu() {
        options.abi = None;
        let Program::Hsa(object) = compiled(KERNEL.as_bytes(), &options) else { panic!("not HSA") };
        for width in [2, 70] {
            let mut memory = Memory::new();
            let out = memory.allocate(vec![0; 12 * width as usize]);
            let values = [Value::Bytes(out.to_le_bytes().into()), Value::Shared(4 * width)];
            let grid = Grid { offset: [9, 0, 0], ..Grid::new([1; 3], [width, 1, 1]) };
            hsa::dispatch(&object, &object.kernels[0], &values, &mut memory, grid, STEP_LIMIT)
                .unwrap();
            let expected = (0..width).flat_map(|id| [id ^ 1, width, 9]).flat_map(u32::to_le_bytes);
            assert_eq!(memory.rest(out).unwrap(), Vec::from_iter(expected));
        }
    }
}

#[test]
fn a_kernel_is_refused_for_vulkan() {
    let mut options = Options::default();
    options.abi = Some(Abi::Vulkan);
    let error = Compiler::new().compile(KERNEL.as_bytes(), &options).unwrap_err();
    assert!(error.to_string().contains("a kernel for Vulkan's ABI"), "{error}");
}

/// `bench/maths/ulps.py` measures them all, compiled. Here the builder folds a few.
#[test]
fn the_library_is_near_the_host_s() {
    type Function = fn(f64) -> f64;
    let functions: [(&str, Function); 6] = [
        ("exp", f64::exp),
        ("log", f64::ln),
        ("sin", f64::sin),
        ("atan", f64::atan),
        ("cbrt", f64::cbrt),
        ("asinh", f64::asinh),
    ];
    for (ty, epsilon) in [(Type::B32, f32::EPSILON.into()), (Type::B64, f64::EPSILON)] {
        for (name, host) in functions {
            for x in [0.015625, 0.75, 3.125, 80.5] {
                let mut shader = Shader::new("main", 32);
                let b = &mut Builder::new(Mode::Simplify, &shader);
                let argument = b.float(ty, x);
                let result = realgar_maths::call(b, &mut shader, name, &[argument]).unwrap()[0];
                let found = b.float_constant(result).unwrap();
                assert!((found / host(x) - 1.0).abs() <= 3.0 * epsilon, "{name}({x}) is {found}");
            }
        }
    }
}
