//! Machine code before allocation, as text for people.

use std::fmt::{self, Display, Formatter};

use super::{Arg, Bank, Program};

impl Display for Arg {
    fn fmt(&self, out: &mut Formatter) -> fmt::Result {
        match *self {
            Self::Temp(temp) => write!(
                out,
                "%{}{}",
                if temp.bank() == Bank::Vector { 'v' } else { 's' },
                temp.index()
            ),
            Self::Constant(bits) => write!(out, "{bits:#x}"),
            Self::Fixed(reg) => write!(out, "{reg}"),
            Self::WholeWave(number) => write!(out, "w{number}"),
            Self::Undefined => out.write_str("_"),
        }
    }
}

fn joined(args: &[Arg]) -> String {
    args.iter().map(Arg::to_string).collect::<Vec<_>>().join(":")
}

impl Display for Program {
    fn fmt(&self, out: &mut Formatter) -> fmt::Result {
        for (id, block) in self.blocks.iter().enumerate() {
            let [linear, logical] = &block.predecessors;
            writeln!(out, "block {id}: linear {linear:?}, logical {logical:?}")?;
            for phi in &block.phis {
                writeln!(out, "  {} = phi {}", Arg::Temp(phi.result), joined(&phi.incoming))?;
            }
            for inst in &block.code {
                let operands = (0..4).map(|index| joined(&self.args[inst.operand(index)]));
                let operands: Vec<String> = operands.filter(|text| !text.is_empty()).collect();
                writeln!(
                    out,
                    "  {} = {} {}",
                    joined(&self.args[inst.definitions()]),
                    inst.opcode,
                    operands.join(", ")
                )?;
            }
            writeln!(out, "  taken {:?}, next {:?}", block.taken, block.next)?;
        }
        Ok(())
    }
}
