//! Instructions as bits.
//!
//! `layout` says where each operand of an opcode lies. The encoder and the decoder both follow
//! it, so they cannot disagree; LLVM is the judge of whether they are right.

mod decode;
mod dual;
mod encode;
mod layout;

pub use decode::{DecodeError, decode};
pub use dual::{VGPR_BANKS, can_pair};
pub use encode::{encode, is_short};
