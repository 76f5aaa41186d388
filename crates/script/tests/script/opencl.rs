use realgar::{Abi, Compiler, Options};
use realgar_object::hsa::Object;
use realgar_script::Error;
use realgar_script::opencl::ProgramTest;

/// Copies four dwords. Its arguments are the address and the size of each of two buffers.
const COPY: &str = "realgar-ir 1
    shader \"copy\" workgroup=1,1,1
    variable @0 space=storage size=0 align=4 binding=0,0,1
    variable @1 space=storage size=0 align=4 binding=0,1,1
    %f = block
      %to:deref = deref_resource 0:32 variable=@0
      %from:deref = deref_resource 0:32 variable=@1
      %a:32 %b:32 %c:32 %d:32 = load_deref %from align=4
      store_deref %to %a %b %c %d align=4
      exit to=%f
    end";

fn outcome(given: &str, expected: &str) -> Result<(), Error> {
    let mut options = Options::default();
    options.abi = Some(Abi::Hsa);
    let object = Compiler::new().compile(COPY.as_bytes(), &options).unwrap().object();
    let text = format!(
        "/*!\n[config]\nkernel_name: copy # for all\n[test]\narg_in: 1 ulong 16\n\
         arg_in: 3 ulong 16\narg_in: 2 buffer {given}\narg_out: 0 buffer \\\n {expected}\n!*/"
    );
    ProgramTest::parse(&text)?.run(&Object::read(&object).unwrap())
}

#[test]
fn numbers_are_read_as_c_writes_them() {
    assert_eq!(
        outcome(
            "float[4] 0x1.8p1 -0.0 inf 1",
            "uint4[1] 0x40400000 0X80000000 0x7f800000 0x3f800000"
        ),
        Ok(())
    );
    assert_eq!(outcome("int[4] -0x2 1 2 3", "uint3[1] 0xfffffffe 1 2"), Ok(()));
    assert_eq!(outcome("uchar[16] repeat 1 0", "short[8] repeat 1"), Ok(()));
}

#[test]
fn a_result_must_be_within_its_tolerance() {
    let two_ulps_over_one = "uint[4] repeat 0x3f800002";
    assert_eq!(outcome(two_ulps_over_one, "float[1] 1 tolerance 2 ulp"), Ok(()));
    for expected in
        ["float[1] 1 tolerance 1 ulp", "float[1] 1", "float[1] nan", "int[1] 0x3f800001"]
    {
        assert!(
            matches!(outcome(two_ulps_over_one, expected), Err(Error::Failed(_))),
            "{expected}"
        );
    }
}

#[test]
fn what_is_not_known_does_not_pass() {
    assert!(matches!(outcome("image[1] 0", "int[1] 0"), Err(Error::Unsupported(_))));
    assert!(matches!(
        ProgramTest::parse("[test]\nexpect_test_fail: true"),
        Err(Error::Unsupported(_))
    ));
    assert!(matches!(ProgramTest::parse("[test]\nname: empty"), Err(Error::Unsupported(_))));
}
