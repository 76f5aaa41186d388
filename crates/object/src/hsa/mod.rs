//! AMDHSA code objects, as HIP and ROCr load them. Version 5 is written; 4 and later are read.

mod descriptor;
mod metadata;

pub use descriptor::{KernelDescriptor, UserSgpr};
pub use metadata::{Argument, Metadata, ShaderArgument};

use realgar_isa::{Feature, Gpu};

use crate::container::{self, Code, Flavour};
use crate::image::File;
use crate::{Error, Image};
use metadata::Note;

const FLAVOUR: Flavour =
    Flavour { name: "HSA", os_abi: 64, abi_version: 3, note_owner: "AMDGPU", note_type: 32 };
const METADATA_VERSION: [u32; 2] = [1, 2];
/// The modes that the code needs to be off, where a GPU has them: how a target's name says so,
/// and how the header's flags do.
const MODES_OFF: [(Feature, &str, u32); 2] =
    [(Feature::SRAM_ECC, ":sramecc-", 0x800), (Feature::XNACK, ":xnack-", 0x200)];

/// The name of the descriptor of the kernel `name`.
pub fn descriptor_symbol(name: &str) -> String {
    format!("{name}.kd")
}

/// Writes an object of one kernel.
pub fn write(code: &Code, gpu: &Gpu, descriptor: KernelDescriptor, metadata: Metadata) -> Vec<u8> {
    let modes = MODES_OFF.iter().filter(|row| gpu.features.contains(row.0));
    let suffixes: String = modes.clone().map(|row| row.1).collect();
    let note = Note {
        kernels: vec![metadata],
        target: format!("amdgcn-amd-amdhsa--{}{suffixes}", gpu.name),
        version: METADATA_VERSION,
    };
    let note = rmp_serde::to_vec_named(&note).expect("metadata is plain data");
    container::write(code, FLAVOUR, modes.map(|row| row.2).sum(), &note, Some(descriptor))
}

#[derive(Clone, Debug)]
pub struct Object {
    pub image: Image,
    pub kernels: Vec<Kernel>,
}

#[derive(Clone, Debug)]
pub struct Kernel {
    pub metadata: Metadata,
    pub descriptor: KernelDescriptor,
    /// Where the descriptor lies in the image.
    pub descriptor_offset: u64,
    /// Where the first instruction lies in the image.
    pub entry: u64,
}

impl Object {
    pub fn read(data: &[u8]) -> Result<Self, Error> {
        let file = File::parse(data, FLAVOUR)?;
        let image = file.image()?;
        let mut kernels = Vec::new();
        for description in file.descriptions()? {
            for metadata in rmp_serde::from_slice::<Note>(description)?.kernels {
                kernels.push(Kernel::find(&file, &image, metadata)?);
            }
        }
        Ok(Self { image, kernels })
    }

    /// The kernel called `name`; or with no name, the only one.
    pub fn kernel(&self, name: Option<&str>) -> Result<&Kernel, Error> {
        let names = || self.kernels.iter().map(|each| &*each.metadata.name).collect::<Vec<_>>();
        match (name, &self.kernels[..]) {
            (None, [only]) => Ok(only),
            (None, _) => Err(Error(format!("name one of the kernels {:?}", names()))),
            (Some(name), kernels) => (kernels.iter().find(|each| each.metadata.name == name))
                .ok_or_else(|| Error(format!("no kernel `{name}` among {:?}", names()))),
        }
    }
}

impl Kernel {
    fn find(file: &File, image: &Image, metadata: Metadata) -> Result<Self, Error> {
        let outside = |what| Error(format!("{what} of `{}` is out of bounds", metadata.name));
        let descriptor_offset = file.symbol(&metadata.symbol)?;
        let bytes = image.bytes.get(descriptor_offset as usize..).and_then(<[u8]>::first_chunk);
        let descriptor =
            KernelDescriptor::from_bytes(bytes.ok_or_else(|| outside("the descriptor"))?);
        let entry = descriptor_offset.wrapping_add_signed(descriptor.entry_offset);
        if entry >= image.bytes.len() as u64 {
            return Err(outside("the code"));
        }
        let segment = u64::from(metadata.kernarg_segment_size);
        if metadata.args.iter().any(|arg| u64::from(arg.offset) + u64::from(arg.size) > segment) {
            return Err(outside("an argument"));
        }
        Ok(Self { metadata, descriptor, descriptor_offset, entry })
    }
}
