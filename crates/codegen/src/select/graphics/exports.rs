//! Exports and messages.

use realgar_ir::{Op, Value};
use realgar_isa::Opcode::*;
use realgar_isa::{Control, DppPattern, ExportTarget, Feature, Hazard, Modifiers, Reg};

use crate::mir::{Arg, Bank, Memory, Order};
use crate::select::Selector;
use crate::select::emit::{EXEC, Emitter, Source, UNDEFINED, sources};

const EVEN_LANES: u32 = 0x5555_5555;

/// A register for each channel that is enabled.
type Channels = [Option<Arg>; 4];

impl Emitter {
    pub(in crate::select) fn export(
        &mut self,
        target: u8,
        channels: Channels,
        mut control: Control,
    ) {
        let needs_valid_mask = match ExportTarget::unpack(target.into()) {
            Some(ExportTarget::Position(0)) => self.target.has(Hazard::EMPTY_POSITION_EXPORT),
            Some(ExportTarget::Color(_) | ExportTarget::Depth | ExportTarget::Null) => {
                control.contains(Control::DONE)
            }
            _ => false,
        };
        control.set(Control::VALID_MASK, needs_valid_mask);
        if !self.target.has(Feature::COMPRESSED_EXPORTS) {
            control &= Control::DONE;
        }
        let modifiers = Modifiers::from_immediate(target.into()).with(control);
        let operands = channels.each_ref().map(Option::as_slice);
        self.push(exp, &[], &operands, modifiers).order = Order::Store(Memory::NONE);
    }

    /// Each pair of lanes trades sources, so a live lane's data may be in a helper. Nothing must
    /// move it from there before it is exported.
    fn export_two(&mut self, target: u8, both: [Channels; 2], control: Control) {
        let dwords = self.mask_dwords();
        let keepers = [EVEN_LANES, !EVEN_LANES]
            .map(|bits| self.group(Bank::Scalar, &[Arg::Constant(bits); 2][..dwords]));
        let first = self.code.len();
        let lanes = self.mask(s_mov_b32, sources![EXEC]);
        self.set_exec(s_wqm_b32, sources![EXEC]);
        let traded = [0, 1].map(|side| {
            std::array::from_fn(|channel| {
                let (own, other) = both[side][channel].zip(both[1 - side][channel])?;
                let (result, neighbour) = (self.temp(Bank::Vector), DppPattern::RowXmask(1));
                let operands = [&[other], &[own], &keepers[side][..]];
                self.push(v_cndmask_b32, &[&[result]], &operands, Self::dpp(neighbour));
                Some(result)
            })
        });
        self.set_exec(s_mov_b32, sources![lanes]);
        self.export(target, traded[0], control - Control::DONE);
        self.export(target + 1, traded[1], control);
        self.enclose(first, Order::Store(Memory::NONE));
    }
}

impl Selector<'_> {
    pub(in crate::select) fn export(
        &mut self,
        value: Value,
        target: u8,
        mask: u8,
        is_done: bool,
        is_packed: bool,
    ) {
        let mut control = Control::empty();
        control.set(Control::DONE, is_done);
        control.set(Control::COMPRESSED, is_packed);
        let (operands, is_dual) = (self.f.operands(value), self.f[value].op != Op::export);
        let mut channels = |first: usize| -> Channels {
            std::array::from_fn(|at| {
                (mask >> at & 1 != 0).then(|| self.e.vgpr(self.get(operands[first + at])[0]))
            })
        };
        let first = channels(0);
        match is_dual.then(|| channels(4)) {
            Some(second) => self.e.export_two(target, [first, second], control),
            None => self.e.export(target, first, control),
        }
    }

    pub(in crate::select) fn send_message(&mut self, value: Value) {
        let [message, payload] = self.operands(value);
        let message = self.f.constant(message).expect("a message is a constant") as u16;
        let (opcode, parts) = match self.sole::<2>(payload, Op::ior) {
            Some(fields) => (s_or_b32, fields.to_vec()),
            None => (s_mov_b32, vec![payload]),
        };
        let parts: Vec<Source> =
            parts.iter().map(|&it| self.e.scalar(self.get(it)[0]).into()).collect();
        let m0 = [Arg::Fixed(Reg::M0), Arg::Undefined];
        self.e.alu_into(opcode, [m0, UNDEFINED], &parts, Modifiers::default());
        let first = self.e.code.len() - 1;
        self.e.push(s_sendmsg, &[], &[], Modifiers::from_immediate(message)).order = Order::Barrier;
        self.e.enclose(first, Order::Store(Memory::NONE));
    }
}
