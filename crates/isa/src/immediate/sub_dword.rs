//! Sub-dword addressing (SDWA): which part of a register each operand is.

use super::Field;

/// A part of a dword, in the order of the hardware's numbers.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub enum Piece {
    Byte0,
    Byte1,
    Byte2,
    Byte3,
    Word0,
    Word1,
    #[default]
    Dword,
}

impl Piece {
    pub const ALL: [Self; 7] = {
        use Piece::*;
        [Byte0, Byte1, Byte2, Byte3, Word0, Word1, Dword]
    };

    /// Its lowest bit, and how many it has.
    pub const fn bits(self) -> (u32, u32) {
        match self {
            Self::Dword => (0, 32),
            Self::Word0 => (0, 16),
            Self::Word1 => (16, 16),
            byte => (8 * byte as u32, 8),
        }
    }

    pub fn with_bits(offset: u32, count: u32) -> Option<Self> {
        Self::ALL.into_iter().find(|piece| piece.bits() == (offset, count))
    }
}

/// What becomes of the bits around a result.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub enum Rest {
    #[default]
    Zero,
    /// Those above repeat the sign, and those below are zero.
    Sign,
    /// They stay, so the instruction reads its destination.
    Kept,
}

impl Rest {
    pub const ALL: [Self; 3] = [Self::Zero, Self::Sign, Self::Kept];
}

/// The immediate of an instruction with [`Control::SDWA`](crate::Control::SDWA).
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct SubDword {
    /// Each piece, and whether it is extended by its sign.
    pub sources: [(Piece, bool); 2],
    pub result: Piece,
    pub rest: Rest,
}

impl SubDword {
    const PIECES: [Field; 2] = [Field::new(0, 3), Field::new(4, 3)];
    const SIGNS: [Field; 2] = [Field::new(3, 1), Field::new(7, 1)];
    const RESULT: Field = Field::new(8, 3);
    const REST: Field = Field::new(11, 2);

    pub fn pack(self) -> u16 {
        let source = |at: usize| {
            let (piece, is_signed) = self.sources[at];
            Self::PIECES[at].put(piece as u8) | Self::SIGNS[at].put(is_signed.into())
        };
        source(0)
            | source(1)
            | Self::RESULT.put(self.result as u8)
            | Self::REST.put(self.rest as u8)
    }

    pub fn unpack(immediate: u16) -> Self {
        let piece = |field: Field| Piece::ALL[usize::from(field.get(immediate))];
        Self {
            sources: [0, 1]
                .map(|at| (piece(Self::PIECES[at]), Self::SIGNS[at].get(immediate) != 0)),
            result: piece(Self::RESULT),
            rest: Rest::ALL[usize::from(Self::REST.get(immediate))],
        }
    }
}
