//! How the components of a texel lie in registers.

use half::f16;
use realgar_isa::Reg;
use realgar_memory::{Numeric, Texel};

use crate::bits::ones;
use crate::wave::Wave;

#[derive(Clone, Copy)]
pub struct Data {
    pub first: Reg,
    /// A bit for each component that is there. They have no gaps between them.
    pub components: u8,
    /// If they have 16 bits, the half of the first register that they start in.
    pub first_half: Option<u32>,
    pub numeric: Numeric,
}

impl Data {
    /// Each component, with its register and, for a half, its shift.
    fn places(self) -> impl Iterator<Item = (usize, Reg, Option<u32>)> {
        ones(self.components.into()).zip(0..).map(move |(component, at)| {
            match self.first_half.map(|first| first + at) {
                Some(half) => (component, self.first.offset(half / 2), Some(half % 2 * 16)),
                None => (component, self.first.offset(at), None),
            }
        })
    }

    /// Components that are left out are zero.
    pub fn read(self, wave: &Wave, lane: usize) -> Texel {
        let mut dwords = [0; 4];
        for (component, reg, shift) in self.places() {
            let dword = wave.lane(reg, lane);
            dwords[component] = shift.map_or(dword, |shift| self.widen((dword >> shift) as u16));
        }
        Texel::from_dwords(dwords)
    }

    pub fn write(self, wave: &mut Wave, lane: usize, texel: Texel) {
        for (component, reg, shift) in self.places() {
            let (dword, register) = (texel.dwords()[component], wave.lane_mut(reg, lane));
            *register = match shift {
                Some(shift) => {
                    *register & !(0xffff << shift) | u32::from(self.narrow(dword)) << shift
                }
                None => dword,
            };
        }
    }

    fn widen(self, half: u16) -> u32 {
        match self.numeric {
            Numeric::Uint => half.into(),
            Numeric::Sint => half as i16 as u32,
            _ => f16::from_bits(half).to_f32().to_bits(),
        }
    }

    /// Integers saturate.
    fn narrow(self, dword: u32) -> u16 {
        match self.numeric {
            Numeric::Uint => dword.min(u16::MAX.into()) as u16,
            Numeric::Sint => (dword as i32).clamp(i16::MIN.into(), i16::MAX.into()) as u16,
            _ => f16::from_f32(f32::from_bits(dword)).to_bits(),
        }
    }
}
