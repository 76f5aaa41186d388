//! Shaders as a few lines of IR, run on both engines.

use realgar::{Abi, Compiler, ErrorKind, Options};
use realgar_device::{BufferRange, Program, Resources};
use realgar_ir::Mode;
use realgar_memory::Memory;

pub const INVOCATIONS: u32 = 64;

/// `body` sees `%id`, the buffers `%data` and `%other`, its own dword `%own` of the first and that
/// dword's value `%x`, 256 bytes each of `%shared` and `%private`, and can exit `%f`.
pub fn shader(body: &str) -> String {
    format!(
        "realgar-ir 1
        shader \"main\" workgroup={INVOCATIONS},1,1
        variable @0 space=storage size=0 align=4 binding=0,0,1
        variable @1 space=storage size=0 align=4 binding=0,1,2
        variable @2 space=shared size=256 align=16
        variable @3 space=private size=256 align=16
        %f = block
          %id:32 = system_value value=local_invocation_index
          %data:deref = deref_resource 0:32 variable=@0
          %other:deref = deref_resource 0:32 variable=@1
          %shared:deref = deref_var variable=@2
          %private:deref = deref_var variable=@3
          %own:deref = deref_index %data %id stride=4
          %x:32 = load_deref %own align=4
          {body}
          exit to=%f
        end"
    )
}

pub fn options(wave_size: u32, abi: Abi) -> Options {
    let mut options = Options::default();
    (options.wave_size, options.abi, options.self_check) = (Some(wave_size), Some(abi), true);
    options.takes_lowered = true;
    options
}

/// One GPU for each way of starting a wave and of reaching its resources.
pub fn on_each_gpu() -> impl Iterator<Item = Options> {
    ["gfx803", "gfx900", "gfx1010", "gfx1032", "gfx1100", "gfx1201"].into_iter().map(on_gpu)
}

pub fn on_gpu(name: &str) -> Options {
    let gpu: realgar::Gpu = name.parse().unwrap();
    let mut options = options(gpu.wave_sizes().next().unwrap(), Abi::Vulkan);
    options.gpu = gpu;
    options
}

/// The SPIR-V of a compute shader, which has every extension that the tests use.
#[track_caller]
pub fn glsl(code: &str) -> Vec<u8> {
    let extensions = "EXT_shader_explicit_arithmetic_types EXT_shader_atomic_int64 \
        EXT_shader_atomic_float INTEL_shader_atomic_float_minmax EXT_buffer_reference_uvec2 \
        EXT_buffer_reference EXT_nonuniform_qualifier KHR_memory_scope_semantics \
        KHR_shader_subgroup_arithmetic KHR_shader_subgroup_ballot \
        KHR_shader_subgroup_shuffle_relative";
    let extensions: String =
        extensions.split(' ').map(|name| format!("#extension GL_{name} : require\n")).collect();
    let text = format!("#version 460\n{extensions}{code}");
    let outcome = realgar::Glsl::new("a.comp").to_spirv(text.as_bytes());
    outcome.unwrap_or_else(|error| panic!("{}", error.diagnostics()[0])).bytes
}

/// `body` sees the first buffer as `uint d[]`.
#[track_caller]
pub fn check_glsl(globals: &str, body: &str, data: &[u32], expected: &[u32]) {
    let code = format!(
        "layout(binding = 0) buffer D {{ uint d[]; }};\n{globals} void main() {{ {body} }}"
    );
    check_input(&glsl(&code), data, expected);
}

/// The IR that code is made from.
#[track_caller]
pub fn final_ir(code: &str) -> String {
    after_pass("memory", &glsl(code))
}

pub fn compiled(input: &[u8], options: &Options) -> Program {
    Program::load(&Compiler::new().compile(input, options).unwrap().object()).unwrap()
}

#[track_caller]
pub fn assert_error(input: &[u8], kind: ErrorKind, why: &str) {
    let error = Compiler::new().compile(input, &Options::default()).unwrap_err();
    assert!(error.kind() == kind && error.to_string().contains(why), "{error}");
}

/// The first buffer afterwards. Element `n` of the second binding starts with `1000 * (n + 1)`.
pub fn dispatch(program: &Program, data: &[u32]) -> Vec<u32> {
    let mut memory = Memory::new();
    let mut upload = |dwords: &[u32]| BufferRange {
        address: memory.allocate(dwords.iter().flat_map(|each| each.to_le_bytes()).collect()),
        size: 4 * dwords.len() as u64,
    };
    let (first, others) = (upload(data), vec![upload(&[1000; 64]), upload(&[2000; 64])]);
    let resources = Resources {
        buffers: [((0, 0), vec![first]), ((0, 1), others)].into(),
        ..Resources::default()
    };
    program.dispatch(&resources, &mut memory, [1; 3], 1 << 24).unwrap();
    memory
        .rest(first.address)
        .unwrap()
        .as_chunks()
        .0
        .iter()
        .map(|&bytes| u32::from_le_bytes(bytes))
        .collect()
}

/// Checks the interpreter, and the code for each generation, wave size and ABI.
#[track_caller]
pub fn check_input(input: &[u8], data: &[u32], expected: &[u32]) {
    let reference = Compiler::new().read(input, &options(32, Abi::Vulkan), Mode::Plain).unwrap();
    assert_eq!(dispatch(&Program::Ir(Box::new(reference)), data), expected, "on the interpreter");
    let usual = [(32, Abi::Hsa), (64, Abi::Vulkan), (64, Abi::Hsa)];
    for options in on_each_gpu().chain(usual.map(|(wave_size, abi)| options(wave_size, abi))) {
        assert_eq!(
            dispatch(&compiled(input, &options), data),
            expected,
            "on {} in wave{:?} for {:?}",
            options.gpu.name(),
            options.wave_size,
            options.abi
        );
    }
}

#[track_caller]
pub fn check(body: &str, data: &[u32], expected: &[u32]) {
    check_input(shader(body).as_bytes(), data, expected);
}

pub fn samples() -> Vec<u32> {
    let edges =
        [0, 1, 2, 3, 0x7f7f, 0x8080, 0x7fff_7fff, 0x8000_8000, u32::MAX, 0x8000_0000, 0xffff_0080];
    edges
        .into_iter()
        .chain((1u32..).map(|index| index.wrapping_mul(0x9e37_79b9)))
        .take(INVOCATIONS as usize)
        .collect()
}

/// `body` works `%y` out from `%x`, as `expected` does.
#[track_caller]
pub fn check_function(body: &str, expected: impl Fn(u32) -> u32) {
    let results: Vec<u32> = samples().into_iter().map(expected).collect();
    check(&format!("{body}\nstore_deref %own %y align=4"), &samples(), &results);
}

/// The IR after the last run of a pass.
pub fn after(pass: &str, text: &str) -> String {
    after_pass(pass, text.as_bytes())
}

fn after_pass(pass: &str, input: &[u8]) -> String {
    let mut found = String::new();
    let observe = &mut |name, shader: &realgar_ir::Shader| {
        if name == pass {
            found = shader.to_string()
        }
    };
    Compiler::new().compile_observed(input, &options(32, Abi::Vulkan), observe).unwrap();
    found
}

/// How often a word comes in some IR or assembly.
pub fn count(text: &str, word: &str) -> usize {
    text.split_whitespace().filter(|&each| each == word).count()
}

/// How often an operation is left in the IR that code is made from.
pub fn left(body: &str, op: &str) -> usize {
    count(&after("memory", &shader(body)), op)
}

pub fn assembly(text: &str) -> String {
    assembly_on("gfx1100", text)
}

pub fn assembly_on(gpu: &str, text: &str) -> String {
    Compiler::new().compile(text.as_bytes(), &on_gpu(gpu)).unwrap().assembly()
}
