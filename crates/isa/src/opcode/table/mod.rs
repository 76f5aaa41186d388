//! The opcodes, one row each:
//!
//! ```text
//! name [number in each family] {FEATURE} (definitions) (operands) FLAGS => PREDICATE;
//! ```
//!
//! A `-` marks a family that lacks the opcode, and a feature is named where only some GPUs of a
//! family have it. A vector operation has the number of its 64-bit encoding, from which that of a
//! shorter one follows.
//!
//! `F32` and the like take any operand, `V` only a VGPR, `S` a scalar register or a constant, `R`
//! only a scalar register, and `K` only a literal. Instructions for debuggers and trap handlers,
//! the global data share, matrix multiplication and unconverted texels are left out.
//!
//! Each unit's file adds its rows and hands them on to the next, so that all make one enum.

mod graphics;
mod memory;
mod scalar;
mod vector;

use super::slot::names::*;
use super::{Flags, Format, Info, Predicate};
use crate::Feature;

/// Adds what follows from the format to a row's own flags.
const fn flags(format: Format, bits: u64) -> Flags {
    let flags = Flags::from_bits_retain(bits);
    let vector = format.is_valu() || format.is_vector_memory() || matches!(format, Format::Ds);
    match vector && !flags.contains(Flags::IGNORES_EXEC) {
        true => flags.union(Flags::READS_EXEC),
        false => flags,
    }
}

macro_rules! opcodes {
    (@number -) => { Info::ABSENT };
    (@number $number:literal) => { $number };
    (@predicate) => { None };
    (@predicate $predicate:ident) => { Some(Predicate::$predicate) };
    ($($format:ident {$(
        $name:ident [$($number:tt)*] $({$needs:ident})?
        ($($definition:ident)*) ($($operand:ident)*) $($flag:ident)* $(=> $predicate:ident)?;
    )*})*) => {
        /// An operation, named as on gfx11.
        #[allow(non_camel_case_types)]
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
        #[repr(u16)]
        pub enum Opcode {
            $($($name,)*)*
        }

        impl Opcode {
            pub const ALL: &[Self] = &[$($(Self::$name,)*)*];
            pub const COUNT: usize = Self::ALL.len();
        }

        pub(super) static INFO: [Info; Opcode::COUNT] = [$($(Info {
            name: stringify!($name),
            format: Format::$format,
            definitions: &[$($definition.defined()),*],
            operands: &[$($operand),*],
            flags: flags(Format::$format, 0 $(| Flags::$flag.bits())*),
            predicate: opcodes!(@predicate $($predicate)?),
            needs: Feature::empty()$(.union(Feature::$needs))?,
            numbers: [$(opcodes!(@number $number)),*],
        },)*)*];
    };
}

scalar::rows! {}
