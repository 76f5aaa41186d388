//! A module's words, cut into instructions.

use spirv::Op;

use crate::{Error, MAGIC, Result, invalid, unsupported};

pub const HEADER_WORDS: usize = 5;
const MAX_BYTES: usize = 64 << 20;

/// The words of a module of either byte order, whose header is sound.
pub fn words(bytes: &[u8]) -> Result<Vec<u32>> {
    if !crate::is_spirv(bytes) {
        return Err(invalid("the magic number is missing"));
    }
    if bytes.len() > MAX_BYTES {
        return Err(unsupported(format_args!("a module of more than {} MiB", MAX_BYTES >> 20)));
    }
    let (chunks, rest) = bytes.as_chunks();
    if !rest.is_empty() || chunks.len() < HEADER_WORDS {
        return Err(invalid("the module is truncated"));
    }
    let words: Vec<u32> = match u32::from_le_bytes(chunks[0]) {
        MAGIC => chunks.iter().map(|&word| u32::from_le_bytes(word)).collect(),
        _ => chunks.iter().map(|&word| u32::from_be_bytes(word)).collect(),
    };
    match words[1].to_be_bytes() {
        [_, 1, 0..=6, _] => Ok(words),
        [_, major, minor, _] => Err(unsupported(format_args!("SPIR-V {major}.{minor}"))),
    }
}

#[derive(Clone, Copy)]
pub struct Instruction<'a> {
    pub op: Op,
    pub operands: &'a [u32],
    /// Of its first word.
    pub position: usize,
}

impl<'a> Instruction<'a> {
    #[inline]
    pub fn at(words: &'a [u32], position: usize) -> Result<Self> {
        let truncated = || invalid(format_args!("the module is truncated at word {position}"));
        let first = *words.get(position).ok_or_else(truncated)?;
        let (opcode, length) = (first & 0xffff, (first >> 16) as usize);
        let operands = words.get(position + 1..position + length).ok_or_else(truncated)?;
        let unknown = || unsupported(format_args!("opcode {opcode}, at word {position},"));
        Ok(Self { op: Op::from_u32(opcode).ok_or_else(unknown)?, operands, position })
    }

    /// The position of the next instruction.
    pub fn end(&self) -> usize {
        self.position + 1 + self.operands.len()
    }

    /// The first `N` operands.
    #[inline]
    pub fn fixed<const N: usize>(&self) -> Result<[u32; N]> {
        self.operands.first_chunk().copied().ok_or_else(|| invalid("too few operands"))
    }

    #[inline]
    pub fn word(&self, index: usize) -> Result<u32> {
        self.operands.get(index).copied().ok_or_else(|| invalid("too few operands"))
    }

    /// The operands from `index` on.
    pub fn rest(&self, index: usize) -> &'a [u32] {
        self.operands.get(index..).unwrap_or_default()
    }

    pub fn string(&self, index: usize) -> String {
        let bytes = self.rest(index).iter().flat_map(|word| word.to_le_bytes());
        String::from_utf8_lossy(&bytes.take_while(|&byte| byte != 0).collect::<Vec<_>>()).into()
    }

    /// Names this instruction in an error, unless one inside it is named already.
    #[cold]
    pub fn blame(&self, mut error: Error) -> Error {
        if !error.message.contains(" at word ") {
            error.message += &format!(" (Op{:?} at word {})", self.op, self.position);
        }
        error
    }
}
