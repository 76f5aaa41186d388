//! Takes out of a program what keeps it safe.

use realgar_device::Program;
use realgar_isa::{Format, Instruction, Opcode, Target, WaitCounts, decode, encode};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Cure {
    Wait,
    Hazard,
}

impl Cure {
    pub const ALL: [Self; 2] = [Self::Wait, Self::Hazard];

    /// Whether an instruction does nothing but this kind of thing.
    pub fn is_in(self, instruction: &Instruction, target: Target) -> bool {
        let opcode = instruction.opcode;
        match self {
            Self::Wait => {
                opcode.format() == Format::Sopp
                    && WaitCounts::of(instruction, target) != WaitCounts::NONE
            }
            Self::Hazard => {
                matches!(opcode, Opcode::s_waitcnt_depctr | Opcode::s_nop | Opcode::s_waitcnt_vscnt)
            }
        }
    }

    /// Whether the emulator's message is the one for a missing cure of this kind.
    pub(super) fn is_named_by(self, message: &str) -> bool {
        message.contains(match self {
            Self::Wait => "before its load has been waited for",
            Self::Hazard => "hazard: ",
        })
    }

    /// The program with the shortest `s_nop` for each such cure.
    pub(super) fn take_out(self, program: &Program, target: Target) -> Program {
        let mut broken = program.clone();
        let (image, entries) = match &mut broken {
            Program::Vulkan(object) => (&mut object.image, vec![object.entry]),
            Program::Hsa(object) => {
                (&mut object.image, object.kernels.iter().map(|each| each.entry).collect())
            }
            Program::Ir(_) => return broken,
        };
        let (bytes, mut nop) = (image.bytes.as_chunks_mut().0, Vec::new());
        let words: Vec<u32> = bytes.iter().map(|&word| u32::from_le_bytes(word)).collect();
        encode(&Instruction::with_immediate(Opcode::s_nop, 0).into(), target, &mut nop);
        let mut at = entries.into_iter().min().unwrap_or(0) as usize / 4;
        while let Ok((bundle, length)) = decode(&words[at..], target)
            && bundle.first.opcode != Opcode::s_code_end
        {
            if self.is_in(&bundle.first, target) {
                bytes[at] = nop[0].to_le_bytes();
            }
            at += length;
        }
        broken
    }
}
