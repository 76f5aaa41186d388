//! The result of a compile.

use std::ffi::{CString, c_char};
use std::mem::MaybeUninit;
use std::sync::OnceLock;

use realgar::Compiled;
use realgar::launch::{Argument, Binding, Kind, Transfer, VertexDescriptor};

use crate::error::guard;
use crate::pointers::{c_string, lend, lend_array};

/// One shader's machine code, and all that is known of it.
pub struct Shader {
    pub(crate) statistics: realgar::Statistics,
    compiled: Compiled,
    entry: CString,
    code: Vec<u8>,
    object: Vec<u8>,
    launch: Launch,
    tables: realgar::launch::Launch,
    assembly: OnceLock<Option<CString>>,
}

/// The settings that a shader's code expects. What does not apply to its kind is zero.
#[repr(C)]
pub struct Launch {
    /// What starts its waves.
    pub kind: Kind,
    /// The lanes of a wave.
    pub wave_size: u32,
    /// Invocations along X, Y and Z. Zeros for an OpenCL kernel whose launch chooses them.
    pub workgroup_size: [u32; 3],
    /// `COMPUTE_PGM_RSRC1` to `3`; or `SPI_SHADER_PGM_RSRC1` and `2`, and a zero.
    pub registers: [u32; 3],
    /// Bytes of shared memory for each workgroup.
    pub lds_size: u32,
    /// Bytes of scratch memory for each lane.
    pub scratch_size: u32,
    /// The high half of every address of which the shader gets only the low half.
    pub address_high: u32,
    /// In bytes.
    pub push_constant_size: u32,
    /// A fragment shader's `SPI_PS_INPUT_ENA` and `SPI_PS_INPUT_ADDR`.
    pub input_enable: u32,
    /// `1 << mode` for each RealgarMode of a fragment shader.
    pub modes: u32,
    /// The top bits of a ray-tracing shader's handle.
    pub priority: u32,
    /// Bytes of a ray-tracing shader's frame, for each lane.
    pub stack_size: u32,
}

impl Shader {
    pub(crate) fn new(compiled: Compiled) -> Box<Self> {
        let all = compiled.launch();
        let launch = Launch {
            kind: all.kind,
            wave_size: all.wave_size,
            workgroup_size: all.workgroup_size,
            registers: all.registers,
            lds_size: all.lds_size,
            scratch_size: all.scratch_size,
            address_high: all.address_high,
            push_constant_size: all.push_constant_size,
            input_enable: all.input_enable,
            modes: all.modes.iter().fold(0, |bits, &mode| bits | 1 << mode as u32),
            priority: all.priority,
            stack_size: all.stack_size,
        };
        Box::new(Self {
            statistics: compiled.statistics(),
            entry: c_string(compiled.entry()),
            code: compiled.code(),
            object: compiled.object(),
            launch,
            tables: all,
            assembly: OnceLock::new(),
            compiled,
        })
    }
}

/// The name of the entry point.
#[unsafe(no_mangle)]
pub extern "C" fn realgar_shader_entry(shader: Option<&Shader>) -> *const c_char {
    lend(shader.map(|shader| &shader.entry))
}

/// Instructions, padding and constant data, with no relocations. Load them together, at a multiple
/// of 256 bytes (4,096 for ray tracing), and start at the first. `size` gets the number of bytes.
#[unsafe(no_mangle)]
pub extern "C" fn realgar_shader_code(
    shader: Option<&Shader>,
    size: Option<&mut MaybeUninit<usize>>,
) -> *const u8 {
    lend_array(shader.map(|shader| &shader.code[..]), size)
}

/// An ELF code object, in the ABI that was asked for. `size` gets the number of bytes.
#[unsafe(no_mangle)]
pub extern "C" fn realgar_shader_object(
    shader: Option<&Shader>,
    size: Option<&mut MaybeUninit<usize>>,
) -> *const u8 {
    lend_array(shader.map(|shader| &shader.object[..]), size)
}

/// Text that `llvm-mc` assembles to the same code. It is made when it is first asked for, and is
/// NULL if a bug in realgar prevents that.
#[unsafe(no_mangle)]
pub extern "C" fn realgar_shader_assembly(shader: Option<&Shader>) -> *const c_char {
    lend(shader.and_then(|shader| {
        let write = || guard(|| Ok(c_string(shader.compiled.assembly()))).ok();
        shader.assembly.get_or_init(write).as_ref()
    }))
}

/// How to start the code.
#[unsafe(no_mangle)]
pub extern "C" fn realgar_shader_launch(shader: Option<&Shader>) -> Option<&Launch> {
    Some(&shader?.launch)
}

/// What registers hold when a wave starts.
#[unsafe(no_mangle)]
pub extern "C" fn realgar_shader_argument(
    shader: Option<&Shader>,
    index: usize,
) -> Option<&Argument> {
    shader?.tables.arguments.get(index)
}

/// Where descriptors lie, in order of set and then binding.
#[unsafe(no_mangle)]
pub extern "C" fn realgar_shader_binding(
    shader: Option<&Shader>,
    index: usize,
) -> Option<&Binding> {
    shader?.tables.bindings.get(index)
}

/// The descriptors through which a vertex shader fetches.
#[unsafe(no_mangle)]
pub extern "C" fn realgar_shader_vertex_descriptor(
    shader: Option<&Shader>,
    index: usize,
) -> Option<&VertexDescriptor> {
    shader?.tables.vertex_descriptors.get(index)
}

/// What a vertex shader passes on, or a fragment shader loads.
#[unsafe(no_mangle)]
pub extern "C" fn realgar_shader_parameter(
    shader: Option<&Shader>,
    index: usize,
) -> Option<&Transfer> {
    shader?.tables.parameters.get(index)
}

/// What the position exports hold; or the depth export, and then each colour export.
#[unsafe(no_mangle)]
pub extern "C" fn realgar_shader_export(
    shader: Option<&Shader>,
    index: usize,
) -> Option<&Transfer> {
    shader?.tables.exports.get(index)
}

#[unsafe(no_mangle)]
pub extern "C" fn realgar_shader_free(shader: Option<Box<Shader>>) {
    drop(shader);
}
