//! Buffer instructions that convert: by the descriptor's format, or by one of their own.

use realgar_isa::{
    ChannelSelect, Flags, Format, FormatNumbering, Hazard, Instruction, TexelFormat,
};
use realgar_memory::{Memory, Numeric, Order, Texel};

use super::address::{Location, descriptor, locate};
use super::texel::Data;
use crate::bits::ones;
use crate::descriptors::memory_format;
use crate::wave::Wave;
use crate::{DescriptorError, Result, Stop};

#[derive(Clone, Copy)]
pub struct Typed {
    components: u8,
    first_half: Option<u32>,
}

impl Typed {
    /// From the words of an instruction's name, of which the last is `x` to `xyzw`.
    pub fn named(words: &[&str]) -> Self {
        Self {
            components: (1 << words[words.len() - 1].len()) - 1,
            first_half: words.contains(&"d16").then(|| words.contains(&"hi").into()),
        }
    }

    pub fn run(self, instruction: &Instruction, wave: &mut Wave, memory: &mut Memory) -> Result {
        let info = instruction.info();
        let (is_load, has_own_format) = (info.has(Flags::LOAD), info.format == Format::Mtbuf);
        let buffer = descriptor(instruction.operands[if is_load { 1 } else { 2 }], wave);
        let (code, channels) = match has_own_format {
            true => (instruction.modifiers.format, ChannelSelect::IN_ORDER),
            false => (buffer.format, buffer.channels),
        };
        let first = instruction.definitions().first().copied().or(instruction.operands[0].reg());
        let data = |numeric| Data {
            first: first.expect("data is in registers"),
            components: self.components,
            first_half: self.first_half,
            numeric,
        };
        let lanes = ones(wave.exec());
        if buffer.format == 0 {
            let unbound = data(Numeric::Uint);
            lanes.filter(|_| is_load).for_each(|lane| unbound.write(wave, lane, Texel::default()));
            return Ok(());
        }
        let mut formats = TexelFormat::of_buffers(FormatNumbering::of_buffers(wave.target));
        let row = formats.find(|row| row.1 == code).ok_or(DescriptorError::Unknown("format"))?;
        let (format, swizzle) = memory_format(row.0, Order::Rgba, channels)?;
        let (data, size) = (data(format.numeric), format.size());
        // Of twelve bytes, an address can show only the factor of four.
        let whole = 1 << size.trailing_zeros();
        let alignment = match wave.target.has(Hazard::TYPED_FETCH_ALIGNMENT) {
            true if has_own_format => whole,
            _ if format.bits[0].is_multiple_of(8) => u64::from(format.bits[0]) / 8,
            _ => whole,
        };
        let is_packed = format.bits == [10, 10, 10, 2];
        let unsigned_alpha = match format.numeric {
            _ if !(is_packed && wave.target.has(Hazard::UNSIGNED_PACKED_ALPHA)) => None,
            Numeric::Snorm => Some(Numeric::Unorm),
            Numeric::Sscaled => Some(Numeric::Uscaled),
            Numeric::Sint => Some(Numeric::Uint),
            _ => None,
        };
        let unsigned_alpha =
            unsigned_alpha.map(|numeric| realgar_memory::Format { numeric, ..format });
        for lane in lanes {
            let address = match locate(instruction, instruction.modifiers.offset, size, wave, lane)?
            {
                Location::Global { address, in_bounds } if in_bounds >= size as u64 => {
                    Some(address)
                }
                _ => None,
            };
            if address.is_some_and(|address| !address.is_multiple_of(alignment)) {
                return Err(Stop::Illegal("a typed access is not aligned to its size"));
            }
            if is_load {
                let zeros = Ok(&[0; realgar_memory::Format::MAX_SIZE][..]);
                let bytes = address.map_or(zeros, |address| memory.bytes(address, size))?;
                let mut texel = format.decode(bytes);
                if let Some(unsigned) = unsigned_alpha {
                    texel.0[3] = unsigned.decode(bytes).0[3];
                }
                data.write(wave, lane, swizzle.apply(texel, format));
            } else if let Some(address) = address {
                let texel = swizzle.undo(data.read(wave, lane));
                format.encode(texel, memory.bytes_mut(address, size)?);
            }
        }
        Ok(())
    }
}
