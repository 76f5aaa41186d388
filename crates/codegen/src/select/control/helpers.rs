//! Helper lanes, and whole-quad mode.
//!
//! A fragment wave starts with only its *live* lanes enabled: those that cover a sample. If
//! anything looks across lanes, it enables the rest of their quads at once, and runs so until the
//! first effect or region at the top level after the last such operation. It never goes back, so
//! whatever is copied or spilled while a helper may still need it, is so in the helpers too.
//!
//! A demoted lane leaves the live mask, and stops unless its quad needs it as a helper. The masks
//! of the open regions are left alone: the stopped lanes are taken out whenever one is restored.
//! A wave with no live lane ends at once, so the top level always has some.

use realgar_ir::{Attribute, Op, Properties, Region, Stage, Value};
use realgar_isa::Opcode::*;
use realgar_isa::{Control as Switch, ExportTarget};

use super::Control;
use super::graph::Label;
use crate::mir::{Memory, Order};
use crate::select::Selector;
use crate::select::emit::{EXEC, ONES, UNDEFINED, ZERO, sources};

/// Where the live lanes are among the masks. At the top level without helpers, EXEC stands for it.
pub const LIVE: usize = 0;

#[derive(Default)]
pub struct Helpers {
    /// While they are enabled: the last operation that needs them.
    needed_until: Option<Value>,
    early_end: Label,
    /// Whether the wave may get there with some lanes enabled.
    ends_with_lanes: bool,
}

impl Helpers {
    pub fn new(s: &Selector) -> Self {
        let looks_across = |&value: &Value| {
            let op = s.f[value].op;
            op.has(Properties::CONVERGENT)
                && !op.has(Properties::WRITES)
                && s.liveness.is_live(value)
        };
        let is_fragment = s.shader.stage == Stage::Fragment;
        let needed_until = is_fragment.then(|| s.f.values().rfind(looks_across)).flatten();
        Self { needed_until, ..Self::default() }
    }
}

impl Control<'_, '_> {
    fn has_helpers(&self) -> bool {
        self.helpers.needed_until.is_some()
    }

    fn is_top_level(&self) -> bool {
        self.frames.len() == 1
    }

    pub(super) fn start_helpers(&mut self) {
        if self.s.shader.stage == Stage::Fragment {
            self.graph.masks.extend(UNDEFINED);
        }
        if self.has_helpers() {
            let live = self.s.e.mask(s_mov_b32, sources![EXEC]);
            self.graph.set_mask(LIVE, live);
            self.s.e.set_exec(s_wqm_b32, sources![EXEC]);
        }
    }

    /// Stops the helpers before `value` if this is the place, and keeps the live lanes if it will
    /// need them.
    pub(super) fn prepare_lanes(&mut self, value: Value) {
        let op = self.s.f[value].op;
        let is_region = matches!(op, Op::block | Op::r#if | Op::r#loop);
        if !self.is_top_level() || !(is_region || op.has(Properties::WRITES)) {
            return;
        }
        if self.helpers.needed_until.take_if(|last| *last < value).is_some() {
            let live = self.graph.mask(LIVE);
            self.s.e.set_exec(s_mov_b32, sources![live]);
            (self.exec, self.s.last_lane_change) = (Some(live), value);
        }
        if is_region && !self.has_helpers() && self.reaches[&Region(value)].demotes {
            let live = self.saved_exec();
            self.graph.set_mask(LIVE, live);
        }
    }

    /// Keeps the helpers out of the instruction that `value` has just ended with, if others could
    /// see what it writes.
    pub(super) fn mask_effect(&mut self, value: Value) {
        let instruction = &self.s.f[value];
        let is_seen = self.has_helpers()
            && instruction.op.has(Properties::WRITES)
            && instruction.op != Op::store_scratch
            && (instruction.access().is_some() || instruction.op == Op::export);
        if !is_seen {
            return;
        }
        let e = &mut self.s.e;
        let (first, mut effect) = (e.code.len() - 1, e.code.pop().expect("it was just emitted"));
        let all = e.mask(s_and_saveexec_b32, sources![self.graph.mask(LIVE)]);
        effect.is_masked = true;
        e.code.push(effect);
        e.set_exec(s_mov_b32, sources![all]);
        e.enclose(first, Order::Store(Memory::NONE));
    }

    pub(super) fn is_helper(&mut self, value: Value) {
        self.s.values[value.index()] = match self.has_helpers() {
            true => self.s.e.mask(s_not_b32, sources![self.graph.mask(LIVE)]),
            false => ZERO,
        };
    }

    pub(super) fn demote(&mut self, value: Value) {
        let [condition] = self.s.operands(value);
        let (mask, is_inverted) = self.s.mask_of(condition);
        let without = if is_inverted { s_and_b32 } else { s_and_not1_b32 };
        let is_exact = self.is_top_level() && !self.has_helpers();
        let mut branch = s_cbranch_scc0;
        if !is_exact {
            let (opcode, lanes) = match is_inverted {
                _ if self.is_top_level() => (without, mask),
                false if mask == ONES => (s_and_not1_b32, EXEC),
                false => (s_and_not1_b32, self.s.e.mask(s_and_b32, sources![EXEC, mask])),
                true => (s_and_not1_b32, self.s.e.mask(s_and_not1_b32, sources![EXEC, mask])),
            };
            let live = self.s.e.mask(opcode, sources![self.graph.mask(LIVE), lanes]);
            self.graph.set_mask(LIVE, live);
            self.helpers.ends_with_lanes = true;
        } else if let Some(compare) = self.s.exec_compare(condition, true) {
            self.s.e.alu(compare.opcode, &compare.sources);
            branch = s_cbranch_execz;
        } else {
            self.s.e.set_exec(without, sources![EXEC, mask]);
        }
        self.graph.branch(&mut self.s.e, branch, &mut self.helpers.early_end);
        self.graph.fall_through(&mut self.s.e);
        self.exec = None;
        if !is_exact {
            self.drop_stopped_lanes();
            if self.is_parted() {
                self.skip_if_no_lanes();
            }
        }
        self.begin_straight_line(value);
    }

    pub(super) fn drop_stopped_lanes(&mut self) {
        let (live, has_helpers) = (self.graph.mask(LIVE), self.has_helpers());
        if self.frames.iter().any(|frame| frame.is_divergent) {
            let running = if has_helpers { self.s.e.mask(s_wqm_b32, sources![live]) } else { live };
            self.s.e.set_exec(s_and_b32, sources![EXEC, running]);
        } else {
            self.s.e.set_exec(if has_helpers { s_wqm_b32 } else { s_mov_b32 }, sources![live]);
        }
        self.exec = None;
    }

    /// The hardware waits for a wave's last export, though it has no pixels.
    pub(super) fn end_early(&mut self) {
        self.graph.masks.clear();
        self.graph.start(&mut self.s.e, std::mem::take(&mut self.helpers.early_end));
        if !self.graph.is_reachable() {
            return;
        }
        let f = self.s.f;
        let mut targets = f.values().filter_map(|value| match f[value].attribute {
            Attribute::Export { target, .. } => ExportTarget::unpack(target.into()),
            _ => None,
        });
        let nothing = ExportTarget::nothing(self.s.e.target);
        let target = match [targets.next(), targets.next()] {
            _ if nothing == ExportTarget::Null => nothing,
            [Some(ExportTarget::Depth), None] => ExportTarget::Depth,
            _ => nothing,
        };
        if self.helpers.ends_with_lanes {
            self.s.e.set_exec(s_mov_b32, sources![ZERO]);
        }
        self.s.e.export(target.pack() as u8, [None; 4], Switch::DONE);
        self.s.e.last().order = Order::Barrier;
        self.graph.stop(&mut self.s.e);
    }
}
