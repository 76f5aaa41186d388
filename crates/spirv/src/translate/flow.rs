//! Turns blocks into regions, as [`Graph`] lays them out, and inlines calls.
//!
//! A label's phis are the results of its region, and a loop header's are the loop's parameters.

use std::rc::Rc;

use realgar_ir::{self as ir, Hint, Mode, Region, Value};
use smallvec::SmallVec;
use spirv::Op;

use super::Translator;
use crate::library::Scalars;
use crate::module::{Block, Graph, Instruction, Merge};
use crate::{Result, invalid, unsupported};

const MAX_DEPTH: u32 = 256;
/// In about the time that handling one scalar takes.
const OPERANDS_SEARCHED_AT_ONCE: usize = 32;

/// One inlining of a function.
struct Frame {
    graph: Rc<Graph>,
    returns_to: Region,
    /// By block: the open region that it follows, and the open loop that it heads.
    exits: Vec<Option<Region>>,
    loops: Vec<Option<Region>>,
}

impl Frame {
    fn is_jump(&self, block: usize) -> bool {
        let block = self.graph.blocks[block].hub.unwrap_or(block);
        self.loops[block].is_some() || self.graph.blocks[block].is_label
    }
}

/// The block to write next, and the values of its phis.
type Next = Option<(usize, Scalars)>;

impl Translator<'_> {
    pub(super) fn call(&mut self, instruction: Instruction) -> Result {
        let [ty, id, function] = instruction.fixed()?;
        if let Some(name) = self.module.imports.get(&function) {
            return self.imported(name, instruction);
        }
        let line = self.b.line;
        let results = self.inline(function, instruction.rest(3))?;
        self.b.line = line;
        match self.b.is_reachable() {
            true => self.define(id, self.ty(ty)?, &results),
            false => Ok(()),
        }
    }

    pub(super) fn inline(&mut self, function: u32, arguments: &[u32]) -> Result<Scalars> {
        if self.calls.contains(&function) {
            return Err(invalid("a function calls itself"));
        }
        let graph = self.graph(function)?;
        if graph.parameters.len() != arguments.len() {
            return Err(invalid("the number of arguments is wrong"));
        }
        self.spend(graph.blocks.len());
        for (&parameter, &argument) in graph.parameters.iter().zip(arguments) {
            self.advance(0)?;
            self.pass(parameter, argument)?;
        }
        let unopened = vec![None; graph.blocks.len()];
        let mut frame = Frame {
            graph,
            returns_to: self.b.begin_block(),
            exits: unopened.clone(),
            loops: unopened,
        };
        self.graphics.entry_region.get_or_insert(frame.returns_to);
        self.calls.push(function);
        self.sequence(&mut frame, Some((0, Scalars::new())))?;
        self.calls.pop();
        Ok(self.b.end().collect())
    }

    pub(super) fn graph(&mut self, function: u32) -> Result<Rc<Graph>> {
        if let Some(graph) = self.graphs.get(&function) {
            return Ok(graph.clone());
        }
        let position = self.module.functions.get(&function);
        let position =
            *position.ok_or_else(|| invalid(format_args!("%{function} is not a function")))?;
        let graph = Rc::new(Graph::new(self.module, position)?);
        self.graphs.insert(function, graph.clone());
        Ok(graph)
    }

    /// Writes blocks until the current arm is terminated.
    fn sequence(&mut self, frame: &mut Frame, mut next: Next) -> Result {
        self.depth += 1;
        if self.depth > MAX_DEPTH {
            return Err(unsupported(format_args!("nesting more than {MAX_DEPTH} deep")));
        }
        let graph = frame.graph.clone();
        while let Some((index, incoming)) = next {
            let block = &graph.blocks[index];
            next = match block.is_loop {
                true => self.looping(frame, index, &incoming)?,
                false => self.block(frame, block, &incoming, &block.labels)?,
            };
        }
        self.depth -= 1;
        Ok(())
    }

    fn looping(&mut self, frame: &mut Frame, index: usize, initial: &[Value]) -> Result<Next> {
        let graph = frame.graph.clone();
        let block = &graph.blocks[index];
        let (inside, after) = block.labels.split_at(block.labels.len() - block.labels_after);
        let further = after.get(1..).unwrap_or_default();
        self.open(frame, further);
        let (region, parameters) =
            self.b.begin_loop(initial, block.merge.map_or(Hint::None, |merge| merge.hint));
        frame.loops[index] = Some(region);
        after.first().inspect(|&&label| frame.exits[label] = Some(region));
        self.graphics.loops += 1;
        let next = self.block(frame, block, &parameters.collect::<Scalars>(), inside)?;
        self.sequence(frame, next)?;
        self.graphics.loops -= 1;
        frame.loops[index] = None;
        let next = self.close(frame, after.first().copied());
        self.follow(frame, next, further)
    }

    /// Opens the region that each label follows, with the first label's innermost.
    fn open(&mut self, frame: &mut Frame, labels: &[usize]) {
        for &label in labels.iter().rev() {
            frame.exits[label] = Some(self.b.begin_block());
        }
    }

    /// Writes `next`, and then all but the last of `labels`, whose regions are open.
    fn follow(&mut self, frame: &mut Frame, mut next: Next, labels: &[usize]) -> Result<Next> {
        for &label in labels {
            self.sequence(frame, next)?;
            next = self.close(frame, Some(label));
        }
        Ok(next)
    }

    /// Ends the innermost region, and gives the label that follows it, if anything reaches that.
    fn close(&mut self, frame: &mut Frame, label: Option<usize>) -> Next {
        let results = self.b.end().collect();
        frame.exits[label?] = None;
        self.b.is_reachable().then_some((label?, results))
    }

    /// Writes a block, and all of its `labels` but the last.
    fn block(
        &mut self,
        frame: &mut Frame,
        block: &Block,
        incoming: &[Value],
        labels: &[usize],
    ) -> Result<Next> {
        self.advance(labels.len())?;
        if self.b.nesting() + labels.len() > ir::Builder::MAX_NESTING {
            let most = ir::Builder::MAX_NESTING;
            return Err(unsupported(format_args!("control flow of over {most} nested regions")));
        }
        if !block.entries.is_empty() {
            return self.hub(frame, block, incoming, labels);
        }
        self.body(block, incoming)?;
        if !self.b.is_reachable() {
            return Ok(None);
        }
        let mut terminator = Instruction::at(self.module.words, block.terminator)?;
        self.spend(terminator.operands.len());
        if let Some(operands) = self.demote_instead(frame, terminator)? {
            terminator = Instruction { op: Op::Branch, operands, ..terminator };
        }
        let condition = match terminator.op {
            Op::BranchConditional => Some(self.scalar(terminator.word(0)?)?),
            _ => None,
        };
        // A real `if` is itself the region of the first label.
        let is_if =
            condition.is_some_and(|condition| self.known(condition).is_none()) && !block.is_loop;
        let own = labels.first().copied().filter(|_| is_if);
        let others = &labels[usize::from(own.is_some())..];
        self.open(frame, others);
        let next = self
            .terminate(frame, block, terminator, own)
            .and_then(|next| self.check_types().map(|()| next))
            .map_err(|error| terminator.blame(error))?;
        self.follow(frame, next, others)
    }

    /// Goes to the entry that the first value names. The others are for the phis of each in turn.
    fn hub(
        &mut self,
        frame: &mut Frame,
        hub: &Block,
        incoming: &[Value],
        labels: &[usize],
    ) -> Result<Next> {
        self.open(frame, labels);
        let (graph, mut rest) = (frame.graph.clone(), &incoming[1..]);
        for (&entry, number) in hub.entries.iter().zip(0..) {
            let count = self.phi_values(None, &graph.blocks[entry])?.len();
            let next = Some((entry, rest.split_off(..count).unwrap_or_default().into()));
            if Some(&entry) == hub.entries.last() {
                return self.follow(frame, next, labels);
            }
            let is_wanted = self.b.with_constant(ir::Op::ieq, incoming[0], number);
            let region = self.b.begin_if(is_wanted, Hint::None);
            self.sequence(frame, next)?;
            self.b.begin_else();
            self.b.exit(region, &[]);
            self.b.end();
        }
        unreachable!("a hub has entries")
    }

    /// If a branch can be a `demote` instead, makes that, and gives where all lanes then go.
    fn demote_instead<'w>(
        &mut self,
        frame: &Frame,
        branch: Instruction<'w>,
    ) -> Result<Option<&'w [u32]>> {
        let (Op::BranchConditional, ir::Stage::Fragment) = (branch.op, self.shader.stage) else {
            return Ok(None);
        };
        let [condition, targets @ ..] = branch.fixed::<3>()?;
        for (side, target) in targets.into_iter().enumerate() {
            if self.only_demotes(&frame.graph.blocks[frame.graph.index(target)?])? {
                let condition = self.scalar(condition)?;
                let condition = if side == 0 { condition } else { self.b.inot(condition) };
                self.b.demote(condition);
                return Ok(Some(branch.rest(2 - side)));
            }
        }
        Ok(None)
    }

    fn body(&mut self, block: &Block, mut incoming: &[Value]) -> Result {
        let mut position = block.start;
        while position < block.terminator && self.b.is_reachable() {
            let instruction = Instruction::at(self.module.words, position)?;
            if let (Op::Phi, &[ty, id, ..]) = (instruction.op, instruction.operands) {
                let ty = self.ty(ty)?;
                let scalars = incoming.split_off(..self.count(ty)?).unwrap_or_default();
                self.define(id, ty, scalars).map_err(|error| instruction.blame(error))?;
            }
            self.instruction(instruction)?;
            position = instruction.end();
        }
        Ok(())
    }

    /// Does `each` for `first`, `first + step`... below `end`.
    pub(super) fn count_up(
        &mut self,
        [first, step, end]: [Value; 3],
        each: impl FnOnce(&mut Self, Value) -> Result,
    ) -> Result {
        let (region, index) = self.b.begin_loop(&[first], Hint::None);
        let is_done = self.b.uge(index.at(0), end);
        self.b.if_then(is_done, |b| b.exit(region, &[]));
        each(self, index.at(0))?;
        let next = self.b.iadd(index.at(0), step);
        self.b.continue_loop(region, &[next]);
        self.b.end();
        Ok(())
    }

    fn known(&self, value: Value) -> Option<u64> {
        self.b.constant(value).filter(|_| self.b.mode() == Mode::Simplify)
    }

    fn terminate(
        &mut self,
        frame: &mut Frame,
        block: &Block,
        terminator: Instruction,
        own: Option<usize>,
    ) -> Result<Next> {
        match terminator.op {
            Op::Branch => return self.branch(frame, block, terminator.word(0)?),
            Op::BranchConditional => return self.conditional(frame, block, terminator, own),
            Op::Switch => return self.switch(frame, block, terminator),
            Op::Return => self.b.exit(frame.returns_to, &[]),
            Op::ReturnValue => {
                let results = self.value(terminator.word(0)?)?;
                self.b.exit(frame.returns_to, &results);
            }
            Op::Unreachable => self.b.unreachable(),
            op @ (Op::IgnoreIntersectionKHR | Op::TerminateRayKHR) => self.end_any_hit(op),
            _ => self.discard(),
        }
        Ok(None)
    }

    /// Jumps to `target`, or else gives it as the block to write next.
    fn branch(&mut self, frame: &Frame, from: &Block, target: u32) -> Result<Next> {
        let (blocks, target) = (&frame.graph.blocks, frame.graph.index(target)?);
        let (index, mut values) = (blocks[target].hub.unwrap_or(target), Scalars::new());
        if index == target {
            values = self.phi_values(Some(from), &blocks[target])?;
        }
        for (&entry, number) in blocks[index].entries.iter().zip(0..) {
            values.extend(self.phi_values((entry == target).then_some(from), &blocks[entry])?);
            values.insert_many(0, (entry == target).then(|| self.b.u32(number)));
        }
        match (frame.loops[index], frame.exits[index]) {
            (Some(region), _) => self.b.continue_loop(region, &values),
            (_, Some(region)) => self.b.exit(region, &values),
            _ if frame.is_jump(index) => return Err(invalid("a branch leaves its construct")),
            _ => return Ok(Some((index, values))),
        }
        Ok(None)
    }

    /// They are undefined if the branch is not to this block.
    fn phi_values(&mut self, from: Option<&Block>, to: &Block) -> Result<Scalars> {
        let (mut values, mut position) = (Scalars::new(), to.start);
        loop {
            let instruction = Instruction::at(self.module.words, position)?;
            self.spend(1 + instruction.operands.len() / OPERANDS_SEARCHED_AT_ONCE);
            self.check_parts()?;
            match (instruction.op, from) {
                (Op::Phi, None) => {
                    values.extend(self.filled(self.ty(instruction.word(0)?)?, ir::Builder::undef)?)
                }
                (Op::Phi, Some(from)) => {
                    let pair = instruction
                        .rest(2)
                        .as_chunks()
                        .0
                        .iter()
                        .find(|[_, parent]| *parent == from.id);
                    let [value, _] =
                        pair.ok_or_else(|| instruction.blame(invalid("a predecessor is missing")))?;
                    values.extend(self.value(*value)?);
                }
                (Op::Line | Op::NoLine | Op::ExtInst, _) => {}
                _ => return Ok(values),
            }
            position = instruction.end();
        }
    }

    fn arm(&mut self, frame: &mut Frame, from: &Block, target: u32) -> Result {
        let next = self.branch(frame, from, target)?;
        self.sequence(frame, next)
    }

    fn conditional(
        &mut self,
        frame: &mut Frame,
        block: &Block,
        terminator: Instruction,
        own: Option<usize>,
    ) -> Result<Next> {
        let [condition, then, otherwise] = terminator.fixed()?;
        let condition = self.scalar(condition)?;
        if let Some(truth) = self.known(condition) {
            return self.branch(frame, block, if truth != 0 { then } else { otherwise });
        }
        let hint = match block.merge {
            Some(Merge { hint, .. }) if !block.is_loop => hint,
            _ => Hint::None,
        };
        let region = self.b.begin_if(condition, hint);
        own.inspect(|&label| frame.exits[label] = Some(region));
        // With no merge block, one arm leaves. The other goes on after the `if`, not inside it.
        let leaves = |target| Ok(frame.is_jump(frame.graph.index(target)?));
        let staying = match (own, leaves(then)?, leaves(otherwise)?) {
            (None, false, true) => Some(then),
            (None, true, false) => Some(otherwise),
            _ => None,
        };
        for (target, is_first) in [(then, true), (otherwise, false)] {
            if staying == Some(target) {
                self.b.exit(region, &[])
            } else {
                self.arm(frame, block, target)?
            }
            if is_first {
                self.b.begin_else();
            }
        }
        let next = self.close(frame, own);
        staying.map_or(Ok(next), |target| self.branch(frame, block, target))
    }

    /// Tests the cases one after another. Those that share a target share a test.
    fn switch(
        &mut self,
        frame: &mut Frame,
        block: &Block,
        terminator: Instruction,
    ) -> Result<Next> {
        let [selector, default] = terminator.fixed()?;
        let selector = self.scalar(selector)?;
        let ty = self.b.type_of(selector);
        let case = |words: &[u32]| {
            let (target, literal) = words.split_last().expect("a chunk is not empty");
            (
                *target,
                literal.iter().rev().fold(0, |bits, &word| bits << 32 | u64::from(word))
                    & ty.mask(),
            )
        };
        let cases = terminator.rest(2).chunks(2 + usize::from(ty == ir::Type::B64)).map(case);
        let mut cases: SmallVec<[(u32, u64); 8]> =
            cases.filter(|&(target, _)| target != default).collect();
        if let Some(known) = self.known(selector) {
            let taken = cases.iter().find(|&&(_, literal)| literal == known);
            return self.branch(frame, block, taken.map_or(default, |&(target, _)| target));
        }
        cases.sort_by_key(|&(target, _)| target);
        for group in cases.chunk_by(|a, b| a.0 == b.0) {
            let mut matches = self.b.bool(false);
            for &(_, literal) in group {
                let equal = self.b.with_constant(ir::Op::ieq, selector, literal);
                matches = self.b.ior(matches, equal);
            }
            let region = self.b.begin_if(matches, Hint::None);
            self.arm(frame, block, group[0].0)?;
            self.b.begin_else();
            self.b.exit(region, &[]);
            self.b.end();
        }
        self.branch(frame, block, default)
    }
}
