//! Reads and writes ELF code objects. Internal to realgar: no stable interface.
//!
//! Both ABIs use one container, a shared object that needs no linking ([`container`]), and differ
//! in how they describe the code: [`hsa`] has kernel descriptors and AMD's metadata, and
//! [`vulkan`] has a note of realgar's own. Reading gives an [`Image`], the bytes as a loader
//! lays them out.

mod container;
pub mod hsa;
mod image;
pub mod registers;
pub mod vulkan;

pub use container::Code;
pub use image::Image;

/// Why a file is not a code object that can be loaded.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{0}")]
pub struct Error(String);

impl From<object::Error> for Error {
    fn from(error: object::Error) -> Self {
        Self(format!("damaged ELF file: {error}"))
    }
}

impl From<rmp_serde::decode::Error> for Error {
    fn from(error: rmp_serde::decode::Error) -> Self {
        Self(format!("damaged metadata: {error}"))
    }
}

/// Whether `bytes` begin as an ELF file does.
pub fn is_elf(bytes: &[u8]) -> bool {
    bytes.starts_with(&object::elf::ELFMAG)
}
