//! Machine code before allocation, as text for people.

use std::fmt::{self, Display, Formatter};

use super::{Arg, Bank, Inst, Program};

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

impl Program {
    pub fn text(&self, inst: &Inst) -> String {
        let operands = (0..4).map(|index| joined(&self.args[inst.operand(index)]));
        let operands: Vec<String> = operands.filter(|text| !text.is_empty()).collect();
        format!(
            "{} = {} {}",
            joined(&self.args[inst.definitions()]),
            inst.opcode,
            operands.join(", ")
        )
    }
}
