//! Turns regions into branches and changes of EXEC.
//!
//! A uniform region is plain branches. A divergent one keeps the mask of the lanes that will go on
//! from its end. A jump takes its lanes out of the masks of the regions that it leaves, and sends
//! the wave to the next place where some lanes are waiting. No code runs with no lanes, other than
//! what the last passes find to be harmless.
//!
//! The IR must be in the copier's normal form.

mod conditional;
mod graph;
mod helpers;

use realgar_ir::{Op, Region, Slot, Type, Value};
use realgar_isa::Opcode::*;
use smallvec::SmallVec;

use self::graph::{Graph, Label};
use self::helpers::{Helpers, LIVE};
use super::emit::{EXEC, ONES, Pair, UNDEFINED, sources};
use super::{Lanes, Selector};
use crate::mir::{Arg, Bank, Origin};

/// How a live result or parameter is passed.
#[derive(Clone, Copy, PartialEq)]
enum Passing {
    Phi(Bank),
    /// A boolean that lanes give at different times: it gathers in the mask with this index.
    Merged(usize),
}

/// Each with its place among all the results or parameters.
type Passed = SmallVec<[(Value, usize, Passing); 4]>;

struct Frame {
    region: Region,
    is_divergent: bool,
    /// Where its masks start. Those that gather results come first.
    first_mask: usize,
    /// The mask of the lanes that will go on from its end, if that can change.
    survivors: Option<usize>,
    results: Passed,
    end: Label,
    /// While in the first arm of a divergent `if`: where the second starts.
    flip: Option<Label>,
    /// Of a loop: its header, its parameters, and the mask dwords that it changes.
    header: Option<(usize, Passed, Vec<usize>)>,
}

/// The outermost region that is exited from inside a region, and whether any child of it is left
/// for a place beyond that child.
#[derive(Clone, Copy)]
struct Reach {
    own: Region,
    children_escape: bool,
    /// Whether lanes may be demoted anywhere inside it.
    demotes: bool,
}

pub struct Control<'a, 's> {
    s: &'a mut Selector<'s>,
    graph: Graph,
    frames: Vec<Frame>,
    reaches: rustc_hash::FxHashMap<Region, Reach>,
    /// A copy of EXEC, if one is at hand.
    exec: Option<Pair>,
    helpers: Helpers,
}

impl<'a, 's> Control<'a, 's> {
    pub fn new(s: &'a mut Selector<'s>) -> Self {
        let (mut reaches, mut open) = (rustc_hash::FxHashMap::default(), Vec::<Reach>::new());
        for value in s.f.values() {
            match (s.f[value].op, open.last_mut()) {
                (Op::block | Op::r#if | Op::r#loop, _) => {
                    open.push(Reach { own: Region(value), children_escape: false, demotes: false })
                }
                (Op::demote, Some(reach)) => reach.demotes = true,
                (Op::exit, Some(reach)) => reach.own = reach.own.min(s.f.target(value)),
                (Op::end, Some(&mut reach)) => {
                    open.pop();
                    reaches.insert(s.f.target(value), reach);
                    if let Some(outer) = open.last_mut() {
                        outer.own = outer.own.min(reach.own);
                        outer.demotes |= reach.demotes;
                        outer.children_escape |= reach.own < s.f.target(value);
                    }
                }
                _ => {}
            }
        }
        let helpers = Helpers::new(s);
        Self { s, graph: Graph::default(), frames: Vec::new(), reaches, exec: None, helpers }
    }

    pub fn function(mut self) {
        self.graph.start_entry(&mut self.s.e);
        // The hardware gives a primitive shader only counts, from which it enables its own lanes.
        if self.s.shader.interface.is_primitive_shader() {
            self.s.e.set_exec(s_mov_b32, sources![ONES]);
            self.exec = Some(ONES);
        }
        if self.s.shader.stage.is_ray_tracing() {
            self.s.set_mode();
        }
        self.start_helpers();
        self.block(Region::FUNCTION);
        if self.graph.is_reachable() {
            self.graph.stop(&mut self.s.e);
        }
        self.end_early();
    }

    fn sequence(&mut self, mut value: Value) {
        let f = self.s.f;
        self.s.e.enter_scope();
        self.begin_straight_line(value);
        while self.graph.is_reachable() {
            let is_live = self.s.liveness.is_live(value);
            if is_live {
                self.s.e.program.attribute(Origin::Value(value));
                self.prepare_lanes(value);
            }
            match f[value].op {
                Op::exit => self.exit(value),
                Op::r#continue => self.continue_loop(value),
                Op::unreachable => self.leave(0, None),
                op @ (Op::block | Op::r#if | Op::r#loop) => {
                    match op {
                        _ if !is_live => {}
                        Op::block => self.block(Region(value)),
                        Op::r#loop => self.looping(Region(value)),
                        _ => self.conditional(Region(value)),
                    }
                    value = f.end(Region(value));
                    self.begin_straight_line(value);
                }
                Op::constant | Op::undef | Op::component | Op::parameter | Op::result => {}
                _ if !is_live => {}
                Op::demote => self.demote(value),
                Op::is_helper => self.is_helper(value),
                _ => {
                    self.s.instruction(value, self.lanes());
                    self.mask_effect(value);
                    self.s.settle(value);
                }
            }
            value = value.plus(1);
        }
        self.s.e.leave_scope();
    }

    fn begin_straight_line(&mut self, value: Value) {
        (self.s.block_start, self.s.last_lane_change) = (value, value);
        self.s.narrow_loads.clear();
        self.s.packed.clear();
        self.s.quad_reads.clear();
    }

    /// Whether some lanes are waiting to go on.
    fn is_parted(&self) -> bool {
        self.frames.iter().skip(1).any(|frame| frame.is_divergent)
    }

    fn lanes(&self) -> Lanes {
        let shader = self.s.shader;
        let is_full = !shader.stage.is_graphics()
            && !shader.is_sized_at_launch()
            && shader.invocations().is_multiple_of(self.s.e.target.lanes());
        match self.is_parted() {
            true => Lanes::Parted,
            false if is_full && !self.frames[0].is_divergent => Lanes::All,
            false => Lanes::Together,
        }
    }

    /// Whether a uniform value is better in a VGPR, because floats are worked out there.
    fn is_float(&self, value: Value, depth: u32) -> bool {
        let (f, (owner, index)) = (self.s.f, self.s.f.owner(value));
        let mut givers = self.s.jumps.to(owner).take(4).map(|jump| f.operands(jump)[index]);
        match f[value].op {
            Op::parameter | Op::result => {
                depth > 0 && givers.any(|given| self.is_float(given, depth - 1))
            }
            Op::select => {
                depth > 0
                    && f.operands(value)[1..].iter().any(|&each| self.is_float(each, depth - 1))
            }
            op => op.info().result == Slot::Float,
        }
    }

    fn passed(&mut self, owner: Value, merges: bool) -> Passed {
        let live = self
            .s
            .f
            .results(owner)
            .enumerate()
            .filter(|&(_, value)| self.s.liveness.is_live(value));
        let mut passed = Passed::new();
        for (index, value) in live {
            let passing = match self.s.f[value].ty {
                Type::B1 if merges => {
                    self.graph.masks.extend(UNDEFINED);
                    Passing::Merged(self.graph.masks.len() - 2)
                }
                Type::B1 => Passing::Phi(Bank::Scalar),
                _ if self.s.belongs_in_vgprs(value) || self.is_float(value, 3) => {
                    Passing::Phi(Bank::Vector)
                }
                _ => Passing::Phi(Bank::Scalar),
            };
            passed.push((value, index, passing));
        }
        passed
    }

    fn open(&mut self, region: Region) -> &mut Frame {
        let (is_divergent, first_mask) =
            (self.s.divergence.parts_lanes(region), self.graph.masks.len());
        let results = self.passed(self.s.f.end(region), is_divergent);
        self.frames.push(Frame {
            region,
            is_divergent,
            first_mask,
            survivors: None,
            results,
            end: Label::default(),
            flip: None,
            header: None,
        });
        self.frame()
    }

    fn frame(&mut self) -> &mut Frame {
        self.frames.last_mut().expect("a region is open")
    }

    fn saved_exec(&mut self) -> Pair {
        *self.exec.get_or_insert_with(|| self.s.e.mask(s_mov_b32, sources![EXEC]))
    }

    fn keep_survivors(&mut self, lanes: Pair) {
        self.frame().survivors = Some(self.graph.masks.len());
        self.graph.masks.extend(lanes);
    }

    fn escapes(&self, region: Region) -> bool {
        self.reaches[&region].own < region
    }

    fn block(&mut self, region: Region) {
        if self.open(region).is_divergent {
            let lanes = self.saved_exec();
            self.keep_survivors(lanes);
        }
        let before = self.exec;
        self.sequence(region.0.plus(1));
        self.close(before);
    }

    /// Starts the block after the innermost region. `before` is the copy of EXEC from its start.
    fn close(&mut self, before: Option<Pair>) {
        let frame = self.frames.pop().expect("a region is open");
        let counts = counts(self.s, &frame.results);
        let demotes = self.reaches[&frame.region].demotes && !self.frames.is_empty();
        let received = self.graph.start_with(&mut self.s.e, frame.end, counts, |_, _| false);
        if self.graph.is_reachable() {
            self.receive(&frame.results, received);
            self.exec = frame
                .survivors
                .map(|at| self.graph.mask(at))
                .or(before.filter(|_| !self.escapes(frame.region) && !demotes));
            if let Some(at) = frame.survivors {
                self.s.e.set_exec(s_mov_b32, sources![self.graph.mask(at)]);
                if demotes {
                    self.drop_stopped_lanes();
                }
            }
        }
        self.graph.masks.truncate(frame.first_mask);
        let may_be_empty = self.escapes(frame.region) || (demotes && self.is_parted());
        if self.graph.is_reachable() && frame.is_divergent && may_be_empty {
            self.skip_if_no_lanes();
        }
    }

    fn receive(&mut self, passed: &Passed, received: [SmallVec<[Arg; 4]>; 2]) {
        let mut received = received.map(IntoIterator::into_iter);
        for &(value, _, passing) in passed {
            let dwords = self.s.dwords(self.s.f[value].ty);
            self.s.values[value.index()] = match passing {
                Passing::Merged(at) => self.graph.mask(at),
                Passing::Phi(bank) => [0, 1].map(|at| {
                    (at < dwords)
                        .then(|| received[bank as usize].next())
                        .flatten()
                        .unwrap_or(Arg::Undefined)
                }),
            };
        }
    }

    /// The label where lanes next wait, among the frames from `outermost` in.
    fn waiting_place(frames: &mut [Frame], outermost: usize) -> Option<&mut Label> {
        let frame = frames[outermost..].iter_mut().rfind(|frame| frame.is_divergent)?;
        Some(frame.flip.as_mut().unwrap_or(&mut frame.end))
    }

    fn skip_if_no_lanes(&mut self) {
        let label = Self::waiting_place(&mut self.frames, 0)
            .expect("lanes that left are waiting somewhere");
        self.graph.branch(&mut self.s.e, s_cbranch_execz, label);
        self.graph.fall_through(&mut self.s.e);
    }

    /// The SGPRs and the VGPRs that a jump gives. Booleans that gather are merged here.
    fn give(&mut self, jump: Value, passed: &Passed) -> [SmallVec<[Arg; 4]>; 2] {
        let mut given = [SmallVec::new(), SmallVec::new()];
        for &(value, index, passing) in passed {
            let args = self.s.get(self.s.f.operands(jump)[index]);
            match passing {
                Passing::Merged(at) => {
                    let merged = self.s.merge_lanes(self.graph.mask(at), args);
                    self.graph.set_mask(at, merged);
                }
                Passing::Phi(bank) => given[bank as usize].extend(
                    args[..self.s.dwords(self.s.f[value].ty)].iter().map(|&arg| match arg {
                        Arg::Temp(temp) if temp.bank() != bank => self.s.e.copy(bank, arg),
                        Arg::Fixed(_) => self.s.e.copy(bank, arg),
                        _ => arg,
                    }),
                ),
            }
        }
        given
    }

    fn exit(&mut self, jump: Value) {
        let region = self.s.f.target(jump);
        let depth = self
            .frames
            .iter()
            .rposition(|frame| frame.region == region)
            .expect("the region is open");
        let [scalars, vectors] = self.give(jump, &self.frames[depth].results.clone());
        self.graph.send_lanes(&mut self.frames[depth].end, &vectors);
        self.leave(depth, Some(&scalars));
    }

    /// Sends the wave on, once the active lanes have left for the end of the frame at `depth`.
    fn leave(&mut self, depth: usize, scalars: Option<&[Arg]>) {
        for at in self.frames[depth + 1..].iter().filter_map(|frame| frame.survivors) {
            let rest = self.s.e.mask(s_and_not1_b32, sources![self.graph.mask(at), EXEC]);
            self.graph.set_mask(at, rest);
        }
        let kept =
            self.frames.get(depth + 1).map_or(self.graph.masks.len(), |inner| inner.first_mask);
        match (Self::waiting_place(&mut self.frames, depth), scalars) {
            (Some(label), _) => self.graph.jump(&mut self.s.e, label),
            (None, Some(scalars)) => {
                self.graph.jump_with(&mut self.s.e, &mut self.frames[depth].end, kept, scalars)
            }
            (None, None) => self.graph.stop(&mut self.s.e),
        }
    }

    fn looping(&mut self, region: Region) {
        let Reach { own: reach, demotes, .. } = self.reaches[&region];
        if self.open(region).is_divergent {
            let lanes = self.saved_exec();
            self.keep_survivors(lanes);
        }
        let (before, is_divergent) = (self.exec, self.frame().is_divergent);
        self.exec = before.filter(|_| !is_divergent && reach == region && !demotes);
        let outermost =
            self.frames.iter().find(|frame| frame.region == reach).expect("the region is open");
        let changing = outermost.first_mask..if reach == region {
            outermost.survivors.unwrap_or(usize::MAX)
        } else {
            usize::MAX
        };
        let parameters = self.passed(region.0, false);
        let ([scalars, vectors], masks) =
            (self.give(region.0, &parameters), self.graph.masks.len());
        let mut header = Label::default();
        self.graph.send_lanes(&mut header, &vectors);
        self.graph.jump_with(&mut self.s.e, &mut header, masks, &scalars);
        self.graph.loop_depth += 1;
        let dwords = self.s.e.mask_dwords();
        let changes = |index: usize| {
            (changing.contains(&index) || (demotes && index / 2 == LIVE)) && index % 2 < dwords
        };
        let is_carried = |bank, index| bank == Bank::Vector || index >= masks || changes(index);
        let received = self.graph.start_with(
            &mut self.s.e,
            header,
            [scalars.len(), vectors.len()],
            is_carried,
        );
        self.receive(&parameters, received);
        let carried = (0..masks).filter(|&index| changes(index)).collect();
        self.frame().header = Some((self.s.e.program.blocks.len() - 1, parameters, carried));
        self.sequence(region.0.plus(1));
        self.graph.loop_depth -= 1;
        self.close(before);
    }

    fn continue_loop(&mut self, jump: Value) {
        let (header, parameters, carried) =
            self.frame().header.take().expect("a continue ends its loop's body");
        let [scalars, vectors] = self.give(jump, &parameters);
        let masks: SmallVec<[Arg; 4]> =
            carried.iter().map(|&index| self.graph.masks[index]).collect();
        self.graph.jump_back(
            &mut self.s.e,
            header,
            masks.into_iter().chain(scalars).chain(vectors),
        );
    }
}

/// How many dwords of each bank go through phis.
fn counts(s: &Selector, passed: &Passed) -> [usize; 2] {
    let dwords = |bank| {
        passed
            .iter()
            .filter(|each| each.2 == Passing::Phi(bank))
            .map(|each| s.dwords(s.f[each.0].ty))
            .sum()
    };
    Bank::BOTH.map(dwords)
}
