//! AMD GPUs and their machine instructions. This crate is internal to realgar.
//!
//! A [`Target`] says what a GPU can do. An [`Opcode`] names an operation, whatever the generation,
//! and its [`Info`] row says what it reads and writes. An [`Instruction`] is an opcode with
//! physical registers and [`Modifiers`]. It says nothing of its encoding: whether a constant is
//! inline, or whether the 32-bit form will do, is the encoder's business.

mod constant;
mod descriptor;
mod encoding;
mod format;
pub mod image;
mod immediate;
mod instruction;
mod legality;
mod modifiers;
mod opcode;
mod operand;
mod print;
mod target;
mod timing;

pub use constant::{is_inline, is_literal};
pub use descriptor::{
    BoundsCheck, BufferDescriptor, BufferFields, BvhDescriptor, ChannelSelect, DescriptorField,
    ImageDescriptor, ImageFields, SamplerDescriptor, SamplerFields,
};
pub use encoding::{DecodeError, VGPR_BANKS, can_pair, decode, encode, is_short};
pub use format::{FormatNumbering, NumberFormat, TexelFormat, VertexFormat};
pub use image::{AddressDword, ImageKind, Part};
pub use immediate::{
    AluDelay, Counter, Delay, DepCounters, ExportTarget, HardwareField, ImageShape, Message,
    ParameterLoad, Piece, Rest, SubDword, WaitCounts,
};
pub use instruction::{Bundle, Form, Instruction, Tag};
pub use modifiers::{Control, Dpp, DppPattern, Modifiers, OutputScale};
pub use opcode::{Class, Flags, Format, Info, Opcode, Predicate, Slot, Type};
pub use operand::{Operand, Reg, VgprList};
pub use target::{
    Family, Feature, Gpu, Hazard, Limits, Occupancy, Resource, SgprPool, Target, TargetError,
    Usage, WaveSize,
};
