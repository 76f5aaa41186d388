//! The verifier of machine code in SSA form.

use realgar_isa::{Class, Control, Flags, Format, Slot, Type, image};

use super::{Fault, require};
use crate::mir::{Arg, Bank, BlockId, Inst, Liveness, Program};

pub fn structure(program: &Program) -> Result<(), Fault> {
    let mut is_defined = vec![false; program.temp_count];
    program.arguments.iter().for_each(|(temp, _)| is_defined[temp.index()] = true);
    for (id, block) in program.blocks.iter().enumerate() {
        edges(program, id).map_err(|fault| format!("block {id}: {fault}"))?;
        for phi in &block.phis {
            let again = std::mem::replace(&mut is_defined[phi.result.index()], true);
            require(!again, || format!("{} is defined twice", Arg::Temp(phi.result)))?;
        }
        let mut has_scc = false;
        for (index, inst) in block.code.iter().enumerate() {
            let faults = [
                (
                    program.temps(inst.operands()).any(|temp| !is_defined[temp.index()]),
                    "an operand is not defined yet",
                ),
                (
                    program
                        .temps(inst.definitions())
                        .any(|temp| std::mem::replace(&mut is_defined[temp.index()], true)),
                    "a result is defined twice",
                ),
                (inst.opcode.has(Flags::READS_SCC) && !has_scc, "nothing has set SCC"),
                (inst.is_branch() && index + 1 < block.code.len(), "code follows a branch"),
                (
                    !program.target.has(inst.opcode) && inst.opcode.format() != Format::Scratch,
                    "the GPU lacks the opcode",
                ),
                (!fits_slots(program, inst), "an operand or a result does not fit its slot"),
            ];
            if let Some((_, fault)) = faults.into_iter().find(|each| each.0) {
                return Err(format!("block {id}: {fault} in `{}`", program.text(inst)));
            }
            has_scc |= inst.opcode.has(Flags::WRITES_SCC);
        }
    }

    // A use that its definition does not dominate is live all the way back to the start.
    let is_argument = |temp| program.arguments.iter().any(|each| each.0 == temp);
    Liveness::new(program).live_in[0].iter().try_for_each(|&temp| {
        require(is_argument(temp), || format!("{} is not defined on every path", Arg::Temp(temp)))
    })
}

fn edges(program: &Program, id: usize) -> Result<(), Fault> {
    let (block, own) = (&program.blocks[id], id as BlockId);
    let linear =
        |block: BlockId| &program.blocks[block as usize].predecessors[Bank::Scalar as usize];
    for to in block.taken.into_iter().chain(block.next) {
        require(linear(to).contains(&own), || format!("block {to} does not list it"))?;
    }
    for &from in linear(own) {
        let other = &program.blocks[from as usize];
        require([other.taken, other.next].contains(&Some(own)), || {
            format!("block {from} does not go here")
        })?;
    }
    block.phis.iter().try_for_each(|phi| {
        let bank = phi.result.bank();
        let is_sound = phi.incoming.len() == block.predecessors[bank as usize].len()
            && phi.incoming.iter().filter_map(|arg| arg.temp()).all(|temp| temp.bank() == bank);
        require(is_sound, || format!("the phi {} does not match its edges", Arg::Temp(phi.result)))
    })
}

fn fits_slots(program: &Program, inst: &Inst) -> bool {
    let fits = |args: &[Arg], slot: &Slot| {
        let is_in_class = |arg: &Arg| match (slot.class, arg) {
            (Class::Any, _) | (_, Arg::Undefined) => true,
            (Class::Vgpr | Class::VgprOrOff, _) => arg.is_vector(),
            (Class::Literal, _) => arg.constant().is_some(),
            (Class::Scalar, _) => !arg.is_vector(),
            _ => !arg.is_vector() && arg.constant().is_none(),
        };
        let dwords = match slot.ty {
            Type::Address => args.len() as u32,
            Type::Place => image::address(inst.opcode, inst.modifiers, program.target).len() as u32,
            Type::Texel => image::data_dwords(inst.opcode, inst.modifiers),
            ty => ty.resolve(program.target).dwords(),
        };
        (args.len() as u32 == dwords || args.is_empty()) && args.iter().all(is_in_class)
    };
    let status = usize::from(inst.modifiers.has(Control::TFE));
    let data = |at| inst.definition(at).start..inst.definition(at).end - status;
    let (info, args) = (inst.opcode.info(), &program.args);
    info.definitions.iter().enumerate().all(|(at, slot)| fits(&args[data(at)], slot))
        && info.sources().iter().enumerate().all(|(at, slot)| fits(&args[inst.operand(at)], slot))
}
