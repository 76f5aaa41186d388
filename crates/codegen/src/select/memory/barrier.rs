//! Barriers: waits, the meeting of a workgroup's waves, and invalidating caches.

use realgar_ir::{Barrier, Scope, Spaces};
use realgar_isa::Opcode::{self, *};
use realgar_isa::{Control, Counter, Modifiers, WaitCounts};

use crate::mir::{Arg, Order};
use crate::select::Selector;

/// The number of the barrier that every workgroup has.
const WORKGROUP_BARRIER: i32 = -1;

impl Selector<'_> {
    /// The waits are the most that could be needed. Those that are not are dropped later.
    pub(in crate::select) fn barrier(&mut self, barrier: Barrier) {
        let target = self.e.target;
        let is_one_wave = self.shader.invocations() <= target.lanes()
            && !self.shader.interface.is_primitive_shader();
        let reaches_others =
            |scope| scope > Scope::Workgroup || (scope == Scope::Workgroup && !is_one_wave);
        let orders = |spaces| {
            (barrier.acquire || barrier.release)
                && barrier.spaces.may_be(spaces)
                && reaches_others(barrier.memory)
        };
        let orders_device = orders(Spaces::DEVICE | Spaces::IMAGE);
        let device = [Counter::VectorLoad, Counter::Sample, Counter::VectorStore];
        let counters = device.into_iter().filter(|_| orders_device);
        let counters =
            counters.chain((orders(Spaces::SHARED) && !is_one_wave).then_some(Counter::Lds));
        let wait = counters.fold(WaitCounts::NONE, |wait, counter| wait.with(counter, 0));
        let mut waits = wait.instructions(target);
        // One that waits for nothing still keeps the scheduler from moving accesses across.
        waits.extend(waits.is_empty().then(|| WaitCounts::idle(target)));
        for each in waits {
            let operand = each.operands[0].reg().map(Arg::Fixed);
            self.fence(each.opcode, operand.as_slice(), each.modifiers);
        }
        if barrier.execution >= Scope::Workgroup && !is_one_wave {
            self.meet();
        }
        if orders_device && barrier.acquire {
            self.invalidate(barrier.memory == Scope::Device);
        }
    }

    fn fence(&mut self, opcode: Opcode, operand: &[Arg], modifiers: Modifiers) {
        self.e.push(opcode, &[], &[operand], modifiers).order = Order::Fence;
    }

    fn meet(&mut self) {
        if self.e.target.has(s_barrier) {
            return self.fence(s_barrier, &[], Modifiers::default());
        }
        let number = [Arg::Constant(WORKGROUP_BARRIER as u32)];
        self.fence(s_barrier_signal, &number, Modifiers::default());
        self.fence(s_barrier_wait, &[], Modifiers::from_immediate(WORKGROUP_BARRIER as u16));
    }

    /// Empties the caches that the workgroup, or the device, does not share.
    fn invalidate(&mut self, is_device_wide: bool) {
        let scope = if is_device_wide { Control::SCOPE_DEVICE } else { Control::SCOPE_ENGINE };
        for (is_needed, opcode, control) in [
            (is_device_wide, buffer_wbinvl1, Control::empty()),
            (is_device_wide, buffer_gl1_inv, Control::empty()),
            (true, buffer_gl0_inv, Control::empty()),
            (true, global_inv, scope),
        ] {
            if is_needed && self.e.target.has(opcode) {
                self.fence(opcode, &[], Modifiers::default().with(control));
            }
        }
    }
}
