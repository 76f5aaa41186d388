//! Instructions as bits.
//!
//! `frames` and `layout` say where each operand of an opcode lies. The encoder and the decoder
//! both follow them, so they cannot disagree; LLVM is the judge of whether they are right.

mod decode;
mod dual;
mod encode;
mod frames;
mod layout;

pub use decode::{DecodeError, decode};
pub(crate) use dual::is_legal_pair;
pub use dual::{VGPR_BANKS, can_pair};
pub(crate) use encode::switches;
pub use encode::{encode, is_short};
pub(crate) use layout::compares_first;
