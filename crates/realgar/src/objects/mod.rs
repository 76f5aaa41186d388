//! Describes compiled code in the terms of each kind of object.

/// Converts between two enums, for the variants that they name alike, and then by further arms.
macro_rules! same_variant {
    ($value:expr, $from:ty => $to:ty { $($name:ident),*; $($arms:tt)* }) => {
        match $value {
            $(<$from>::$name => <$to>::$name,)*
            $($arms)*
        }
    };
}
pub(crate) use same_variant;

mod kernel;
mod note;
pub mod registers;

use realgar_ir::Spaces;
use realgar_ir::abi::Abi;
use realgar_object::{Code, hsa, vulkan};

use crate::Compiled;

pub fn write(compiled: &Compiled) -> Vec<u8> {
    let (interface, gpu) = (&compiled.shader.interface, compiled.target.gpu());
    let bytes = compiled.code();
    let (text, constants) = bytes.split_at(bytes.len() - interface.constant_data.len());
    let code = Code {
        name: compiled.entry(),
        machine: gpu.elf_machine as u8,
        text,
        size: compiled.binary.size,
        constants,
        writes_constants: compiled.shader.variables.values().any(|it| it.space == Spaces::GLOBAL),
    };
    match interface.abi {
        Abi::Vulkan => vulkan::write(&code, &note::description(compiled)),
        Abi::Hsa => {
            let metadata = kernel::metadata(compiled);
            hsa::write(&code, gpu, kernel::descriptor(compiled, &metadata), metadata)
        }
    }
}
