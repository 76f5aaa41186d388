//! The memory of a run.

use std::path::{Path, PathBuf};

use realgar_device::BufferRange;
use realgar_memory::{Image, Memory};
use realgar_script::Picture;

use crate::data::{self, Array, Spec};
use crate::files::Failure;

/// With the files to write when the run is over. An error names the `shader`.
#[derive(Default)]
pub struct Buffers {
    pub memory: Memory,
    outputs: Vec<(PathBuf, Array, u64)>,
    pictures: Vec<(PathBuf, Image)>,
}

impl Buffers {
    pub fn buffer(&mut self, spec: &Spec, shader: &Path) -> Result<BufferRange, Failure> {
        let (mut array, output) = match spec {
            Spec::Buffer(contents, output) => (contents.load()?, output.clone()),
            Spec::Bytes(bytes) | Spec::Number(bytes) => (Array::of(bytes.clone()), None),
            Spec::Picture(..) => {
                return Err(Failure::new(shader, "only --bind can take png:"));
            }
            Spec::Shared(_) => {
                return Err(Failure::new(shader, "only a kernel's argument can be lds:"));
            }
        };
        let range = BufferRange {
            size: array.bytes.len() as u64,
            address: self.memory.allocate(std::mem::take(&mut array.bytes)),
        };
        self.outputs.extend(output.map(|path| (path, array, range.address)));
        Ok(range)
    }

    pub fn image(&mut self, input: &Path, output: Option<&PathBuf>) -> Result<Image, Failure> {
        let image = data::load_png(input)?.to_texture(&mut self.memory);
        let image = image.expect("a texture has room for its levels");
        self.pictures.extend(output.map(|path| (path.clone(), image)));
        Ok(image)
    }

    pub fn save(&self) -> Result<(), Failure> {
        for (path, array, address) in &self.outputs {
            array.save(path, self.bytes(*address))?;
        }
        self.pictures.iter().try_for_each(|(path, image)| {
            let picture = Picture::of(*image, &self.memory, false);
            data::save_png(path, &picture.expect("an image stays allocated"))
        })
    }

    pub fn bytes(&self, address: u64) -> &[u8] {
        self.memory.rest(address).expect("a buffer stays allocated")
    }

    /// A buffer gives its address.
    pub fn value(&mut self, spec: &Spec, shader: &Path) -> Result<Vec<u8>, Failure> {
        match spec {
            Spec::Bytes(bytes) | Spec::Number(bytes) => Ok(bytes.clone()),
            _ => Ok(self.buffer(spec, shader)?.address.to_le_bytes().into()),
        }
    }
}
