//! An instruction with physical registers.

use crate::{
    Class, Control, Flags, Format, Info, Modifiers, Opcode, Operand, Reg, Target, Type, image,
};

/// Departures from the shortest encoding. The decoder records them, so that what it read encodes
/// to the same bytes; and code whose constants are patched later asks for them.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Form {
    /// Use the 64-bit vector encoding even if the 32-bit one would do.
    pub long: bool,
    /// The operands, one bit each, that take the literal even if they could be inline.
    pub literals: u8,
}

/// A number of the compiler's own, which says where an instruction came from. It is not encoded,
/// and takes no part in comparisons.
#[derive(Clone, Copy, Debug, Default, Eq)]
pub struct Tag(pub Option<std::num::NonZeroU32>);

impl PartialEq for Tag {
    fn eq(&self, _: &Self) -> bool {
        true
    }
}

impl std::hash::Hash for Tag {
    fn hash<H: std::hash::Hasher>(&self, _: &mut H) {}
}

/// One machine operation.
///
/// Definitions and operands come in the order of assembly text, as [`Info`] lists them:
///
/// | Format | Definitions | Operands |
/// |---|---|---|
/// | Scalar ALU | result | sources |
/// | Vector ALU | result, carry out | sources, carry in or condition |
/// | Comparison | lane mask (for `v_cmpx`, null on most GPUs) | sources |
/// | Scalar memory | data | base, offset register or off |
/// | LDS | data | address, data, second data |
/// | Buffer | data | data, address or off, descriptor, scalar offset |
/// | Image | data | data, address, descriptor, sampler |
/// | Export | | four channels, each a register or off |
/// | Flat | data | address, data |
/// | Global, scratch | data | address or off, data, scalar base or off |
///
/// Those that an opcode lacks are left out, so a load's first operand is its address. Lane masks
/// are explicit even where the encoding implies VCC; SCC, EXEC and M0 are in the opcode's
/// [`Flags`]. A [`Flags::TIED`] opcode has one more operand, last, for the register that it
/// updates. An atomic in vector memory has its definition only with [`Control::GLC`], and on a
/// buffer or an image that is the register of its data.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Instruction {
    pub opcode: Opcode,
    /// Unused places hold [`Reg::NULL`].
    pub definitions: [Reg; Self::MAX_DEFINITIONS],
    /// Unused places hold [`Operand::Off`].
    pub operands: [Operand; Self::MAX_OPERANDS],
    pub modifiers: Modifiers,
    pub form: Form,
    pub tag: Tag,
}

impl Instruction {
    pub const MAX_DEFINITIONS: usize = 2;
    pub const MAX_OPERANDS: usize = 4;

    /// An instruction with [`Modifiers::plain`].
    #[inline]
    pub fn new(opcode: Opcode, definitions: &[Reg], operands: &[Operand]) -> Self {
        debug_assert!(definitions.len() <= opcode.info().definitions.len(), "{opcode}");
        debug_assert!(operands.len() <= opcode.info().operands.len(), "{opcode}");
        Self {
            opcode,
            definitions: std::array::from_fn(|i| definitions.get(i).copied().unwrap_or(Reg::NULL)),
            operands: std::array::from_fn(|i| operands.get(i).copied().unwrap_or_default()),
            modifiers: Modifiers::plain(opcode),
            form: Form::default(),
            tag: Tag::default(),
        }
    }

    /// An instruction that has only an immediate, such as `s_waitcnt` or a branch.
    pub fn with_immediate(opcode: Opcode, immediate: u16) -> Self {
        Self::new(opcode, &[], &[]).with(Modifiers::from_immediate(immediate))
    }

    pub fn with(self, modifiers: Modifiers) -> Self {
        Self { modifiers, ..self }
    }

    /// As a stand-in for `other`.
    pub fn tagged_as(self, other: &Self) -> Self {
        Self { tag: other.tag, ..self }
    }

    #[inline]
    pub fn info(&self) -> &'static Info {
        self.opcode.info()
    }

    /// The definitions in use.
    #[inline]
    pub fn definitions(&self) -> &[Reg] {
        let info = self.info();
        let discards = match info.format {
            Format::Vopc => info.has(Flags::WRITES_EXEC) && self.definitions[0] == Reg::NULL,
            format => {
                info.has(Flags::ATOMIC)
                    && format.is_vector_memory()
                    && !self.modifiers.has(Control::GLC)
            }
        };
        &self.definitions[..if discards { 0 } else { info.definitions.len() }]
    }

    /// The operands in use.
    #[inline]
    pub fn operands(&self) -> &[Operand] {
        &self.operands[..self.info().operands.len()]
    }

    /// The type of a definition, never [`Type::Mask`].
    #[inline]
    pub fn definition_type(&self, index: usize, target: Target) -> Type {
        match self.info().definitions[index].ty {
            ty if ty == Type::Texel || self.modifiers.has(Control::TFE) => {
                Type::of_dwords(image::result_dwords(self.opcode, self.modifiers))
            }
            ty => ty.resolve(target),
        }
    }

    /// The type of an operand, never [`Type::Mask`] or [`Type::Address`].
    #[inline]
    pub fn operand_type(&self, index: usize, target: Target) -> Type {
        let info = self.info();
        match info.operands[index].ty {
            Type::Address if self.has_wide_address() => Type::B64,
            Type::Address => Type::B32,
            Type::Texel => Type::of_dwords(image::data_dwords(self.opcode, self.modifiers)),
            Type::Place => {
                Type::of_dwords(image::address(self.opcode, self.modifiers, target).len() as u32)
            }
            Type::F32 if info.has(Flags::MIX) && self.modifiers.opsel_hi >> index & 1 != 0 => {
                Type::F16
            }
            ty => ty.resolve(target),
        }
    }

    fn has_wide_address(&self) -> bool {
        let info = self.info();
        match info.format {
            Format::Flat => true,
            Format::Global => self.operands[info.sources().len() - 1] == Operand::Off,
            _ => self.modifiers.has(Control::OFFEN | Control::IDXEN),
        }
    }

    /// The registers that the definitions name, each with its length in dwords.
    #[inline]
    pub fn writes(&self, target: Target) -> impl Iterator<Item = (Reg, u32)> {
        let named = self.definitions().iter().enumerate().filter(|&(_, &reg)| reg != Reg::NULL);
        named.map(move |(i, &reg)| (reg, self.definition_type(i, target).dwords()))
    }

    /// The registers that the operands name, each with its length in dwords.
    #[inline]
    pub fn reads(&self, target: Target) -> impl Iterator<Item = (Reg, u32)> {
        let (count, mut index, mut listed) = (self.operands().len(), 0, 0);
        std::iter::from_fn(move || {
            while index < count {
                let dwords = move || self.operand_type(index, target).dwords();
                match self.operands[index] {
                    Operand::Reg(reg) if reg != Reg::NULL => {
                        index += 1;
                        return Some((reg, dwords()));
                    }
                    Operand::List(list) if listed < list.count() => {
                        listed += 1;
                        return Some(list.run(listed - 1, dwords()));
                    }
                    _ => index += 1,
                }
            }
            None
        })
    }

    /// The same computation with the first two operands exchanged, if there is an opcode for it.
    pub fn swapped(&self) -> Option<Self> {
        let opcode = self.opcode.swapped().filter(|_| self.modifiers.dpp == crate::Dpp::None)?;
        // With no long form, the second operand has room only for a VGPR.
        let needs_vgpr =
            opcode.has(Flags::SHORT_ONLY) || opcode.info().operands[1].class == Class::Vgpr;
        if needs_vgpr && !self.operands[0].is_vgpr() {
            return None;
        }
        let mut swapped = Self { opcode, ..*self };
        swapped.operands.swap(0, 1);
        swapped.modifiers.swap_operands(0, 1);
        let literals = self.form.literals;
        swapped.form.literals = literals & !3 | literals >> 1 & 1 | literals << 1 & 2;
        Some(swapped)
    }
}

/// What one encoded instruction holds: an operation, or two that issue together (VOPD). Both of a
/// pair read their operands before either writes.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Bundle {
    pub first: Instruction,
    pub second: Option<Instruction>,
}

impl Bundle {
    pub fn dual(x: Instruction, y: Instruction) -> Self {
        Self { first: x, second: Some(y) }
    }

    pub fn iter(&self) -> impl Iterator<Item = &Instruction> {
        std::iter::once(&self.first).chain(&self.second)
    }
}

impl From<Instruction> for Bundle {
    fn from(first: Instruction) -> Self {
        Self { first, second: None }
    }
}
