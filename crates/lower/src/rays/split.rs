//! Cuts a lowered shader at its calls.
//!
//! It becomes a function for its start, and one that resumes after each call. Each goes as far as
//! the next call or return, and they share one end, which hands the wave on. The turn's handle says
//! which to run. What is needed after a call waits in the shader's frame, unless it can be worked
//! out again from the arguments.
//!
//! Code after a call that may be skipped is in several functions. So that there are never many, a
//! *join* now and then acts as a call that returns at once.

use std::collections::{BTreeMap, BTreeSet};

use realgar_ir::abi::{Content, Interface};
use realgar_ir::rays::handle;
use realgar_ir::{
    Access, Attribute, Builder, Function, Hint, List, Mode, Op, Region, Shader, Type, Value,
};
use realgar_opt::copy::{Mapping, Restructure};

use super::{LANE_ARGUMENTS, load_dword, next_turn, store_dword};
use crate::{Error, refuse_if};

const FRAME_ALIGNMENT: u32 = 16;
const CALL_MASK: u32 = (1 << handle::CALL_BITS) - 1;
/// Code that follows several calls is copied for each, so there must be a limit.
const MAX_INSTRUCTIONS: usize = 1 << 22;

const CALLS_BETWEEN_JOINS: usize = 4;

struct Call {
    /// The call, or the last instruction before the join.
    at: Value,
    /// The regions around it, the outermost first.
    regions: Vec<Region>,
    live: Vec<Value>,
}

struct Plan {
    calls: Vec<Call>,
    /// For each value: whether it follows from what stays the same across a call.
    is_repeatable: Vec<bool>,
    /// Where in the frame the others wait.
    slots: BTreeMap<Value, u32>,
    frame_size: u32,
}

fn is_frame_base(f: &Function, interface: &Interface, value: Value) -> bool {
    matches!(f[value].attribute, Attribute::Argument { argument, .. }
        if interface.arguments[argument].content == Content::Stack)
}

/// For each value, the last instruction before which it may still be needed.
fn last_uses(f: &Function) -> Vec<Value> {
    let (mut last, mut loops): (Vec<Value>, Vec<Region>) = (f.values().collect(), Vec::new());
    for value in f.values() {
        for &operand in f.operands(value) {
            let repeating = loops.iter().find(|region| region.0 > operand);
            let until = repeating.map_or(value, |&region| f.end(region));
            last[operand.index()] = last[operand.index()].max(until);
        }
        match f[value].op {
            Op::r#loop => loops.push(Region(value)),
            Op::end => drop(loops.pop_if(|region| *region == f.target(value))),
            _ => {}
        }
    }
    last
}

impl Plan {
    fn new(f: &Function, interface: &Interface) -> Result<Self, Error> {
        let (last, mut frame_size) = (last_uses(f), interface.stack_size);
        let (mut calls, mut is_repeatable, mut slots) =
            (Vec::<Call>::new(), Vec::new(), BTreeMap::new());
        let (mut regions, mut visible) = (Vec::new(), Vec::<Value>::new());
        let (mut joined, mut wants_join) = (0, false);
        for value in f.values() {
            let instruction = &f[value];
            let is_constant = instruction.op.is_pure()
                || instruction.op == Op::load_scalar_arg
                || instruction.access().is_some_and(|access| access.contains(Access::UNCHANGING))
                || is_frame_base(f, interface, value);
            is_repeatable.push(match instruction.op {
                Op::component => is_repeatable[f.owner(value).0.index()],
                _ => is_constant && f.operands(value).iter().all(|it| is_repeatable[it.index()]),
            });
            match instruction.op {
                Op::block | Op::r#if | Op::r#loop => regions.push(Region(value)),
                op @ (Op::r#else | Op::end) => {
                    visible.truncate(visible.partition_point(|&it| it < f.target(value).0));
                    regions.pop_if(|_| op == Op::end);
                }
                Op::constant | Op::undef => {}
                _ => visible.extend((instruction.ty != Type::Void).then_some(value)),
            }
            wants_join |= instruction.op == Op::end
                && calls.len() >= joined + CALLS_BETWEEN_JOINS
                && !regions.is_empty()
                // Lanes that have parted for no call must meet again, so they take no turn.
                && calls.last().is_some_and(|call| call.at > f.target(value).0);
            let is_join = wants_join && f[value.plus(1)].op != Op::result;
            if instruction.op == Op::call || is_join {
                refuse_if(calls.len() == CALL_MASK as usize, || {
                    format!("a shader with more than {CALL_MASK} calls")
                })?;
                visible.retain(|each| last[each.index()] > value);
                for &each in visible.iter().filter(|each| !is_repeatable[each.index()]) {
                    slots.entry(each).or_insert_with(|| {
                        let end = frame_size + f[each].ty.bytes().max(4);
                        std::mem::replace(&mut frame_size, end)
                    });
                }
                calls.push(Call { at: value, regions: regions.clone(), live: visible.clone() });
            }
            if is_join {
                (joined, wants_join) = (calls.len(), false);
            }
        }
        let frame_size = frame_size.next_multiple_of(FRAME_ALIGNMENT);
        Ok(Self { calls, is_repeatable, slots, frame_size })
    }
}

/// Writes one of the functions.
struct Writer<'a> {
    m: Mapping<'a>,
    plan: &'a Plan,
    interface: &'a Interface,
    /// The region whose results are what each lane hands on.
    end: Region,
    /// The handle of the shader's start.
    own: Value,
    base: Value,
    /// For each open region of the source: what an exit goes to, and what a `continue` does.
    targets: BTreeMap<Region, (Region, Region)>,
    /// What was loaded from each value's slot. It need not be stored there again.
    restored: BTreeMap<Value, Value>,
}

impl Writer<'_> {
    fn resume(&mut self, call: &Call) {
        let f = self.m.source;
        self.restore(call);
        for &region in &call.regions[1..] {
            let end = self.m.b.begin_block();
            let again = if f[region.0].op == Op::r#loop { self.m.b.begin_block() } else { end };
            self.targets.insert(region, (end, again));
        }
        self.carry_on(call.at.plus(1), false);
        for &region in call.regions[1..].iter().rev() {
            if f[region.0].op == Op::r#loop {
                // The trip has been finished by itself. Later ones are a loop again.
                let parameters: List = self.m.b.end().collect();
                if self.m.b.is_reachable() {
                    self.looping(region, &parameters, Some(self.targets[&region].0));
                    self.m.b.end();
                }
            }
            let after = self.close(region);
            self.sequence(after);
        }
    }

    fn restore(&mut self, call: &Call) {
        let f = self.m.source;
        let (mut wanted, mut repeated) = (BTreeSet::new(), Vec::new());
        for &value in &call.live {
            if self.plan.is_repeatable[value.index()] {
                wanted.insert(f.owner(value).0);
                continue;
            }
            let (b, ty, slot) = (&mut *self.m.b, f[value].ty, self.plan.slots[&value]);
            let offsets = (slot..).step_by(4).take(ty.bytes().div_ceil(4) as usize);
            let dwords: List = offsets.map(|at| load_dword(b, self.base, at)).collect();
            let loaded = match ty {
                Type::B1 => b.with_constant(Op::ine, dwords[0], 0),
                _ => b.regroup(&dwords, ty)[0],
            };
            self.m.set(value, loaded);
            self.restored.insert(value, loaded);
        }
        while let Some(value) = wanted.pop_last() {
            wanted.extend(f.operands(value).iter().map(|&operand| f.owner(operand).0));
            repeated.push(value);
        }
        for value in repeated.into_iter().rev() {
            self.m.enter(value);
            self.copy(value);
        }
    }

    fn save(&mut self, call: &Call) {
        for value in &call.live {
            let Some(&slot) = self.plan.slots.get(value) else { continue };
            let (now, b) = (self.m.get(*value), &mut *self.m.b);
            let dwords = match b.type_of(now) {
                _ if self.restored.get(value) == Some(&now) => continue,
                Type::B1 => List::from_slice(&[b.bool_to_int(Type::B32, now)]),
                Type::B64 => b.regroup(&[now], Type::B32),
                _ => List::from_slice(&[b.resize(Type::B32, now, false)]),
            };
            (slot..).step_by(4).zip(dwords).for_each(|(at, it)| store_dword(b, self.base, at, it));
        }
    }

    fn copy(&mut self, value: Value) {
        let f = self.m.source;
        if is_frame_base(f, self.interface, value) {
            self.m.set(value, self.base);
        } else if !matches!(f[value].op, Op::constant | Op::undef) {
            let operands = self.m.operands(value);
            self.m.copy_with(value, &operands);
        }
    }

    /// Copies the rest of an arm.
    fn sequence(&mut self, first: Value) {
        self.carry_on(first, true);
    }

    /// Likewise. A function that resumes after a join does not stop there.
    fn carry_on(&mut self, mut value: Value, mut may_join: bool) {
        let f = self.m.source;
        while self.m.b.is_reachable() {
            let before = Value::from_u32(value.as_u32() - 1);
            if std::mem::replace(&mut may_join, true)
                && let Some([back, stack]) = self.suspend(before)
            {
                let nothing = self.m.b.undef(Type::B32);
                return self.m.b.exit(self.end, &[back, stack, nothing, nothing, nothing, nothing]);
            }
            self.m.enter(value);
            match f[value].op {
                Op::block | Op::r#if | Op::r#loop => {
                    value = self.region(Region(value));
                    continue;
                }
                Op::exit | Op::r#continue if f.target(value) != Region::FUNCTION => {
                    self.jump(value)
                }
                Op::exit | Op::unreachable => {
                    let b = &mut *self.m.b;
                    let mut handed = List::from_slice(&[load_dword(b, self.base, 0), self.base]);
                    handed.extend([b.undef(Type::B32); 4]);
                    b.exit(self.end, &handed);
                }
                Op::call | Op::tail_call => self.call(value),
                Op::component | Op::parameter | Op::result => {}
                _ => self.copy(value),
            }
            value = value.plus(1);
        }
    }

    fn jump(&mut self, jump: Value) {
        let (f, values) = (self.m.source, self.m.operands(jump));
        match (f[jump].op, self.targets[&f.target(jump)]) {
            (Op::exit, (end, _)) => self.m.b.exit(end, &values),
            (_, (_, again)) if self.m.b[again.0].op == Op::block => self.m.b.exit(again, &values),
            (_, (_, again)) => self.m.b.continue_loop(again, &values),
        }
    }

    /// If a function resumes after `at`, saves what that needs. Gives its handle and its stack.
    fn suspend(&mut self, at: Value) -> Option<[Value; 2]> {
        let plan = self.plan;
        let index = plan.calls.binary_search_by_key(&at, |call| call.at).ok()?;
        self.save(&plan.calls[index]);
        let back = self.m.b.with_constant(Op::ior, self.own, index as u64 + 1);
        Some([back, self.m.b.with_constant(Op::iadd, self.base, plan.frame_size.into())])
    }

    fn call(&mut self, value: Value) {
        let stack = self.suspend(value).map_or(self.base, |[back, stack]| {
            store_dword(self.m.b, self.base, self.plan.frame_size, back);
            stack
        });
        let (mut handed, b) = (self.m.operands(value), &mut *self.m.b);
        let record = handed.pop().expect("a call has a record");
        handed.insert(1, stack);
        handed.extend(b.regroup(&[record], Type::B32));
        b.exit(self.end, &handed);
    }

    /// Copies a whole region, and gives what follows it.
    fn region(&mut self, region: Region) -> Value {
        let (f, operands) = (self.m.source, self.m.operands(region.0));
        if f[region.0].op == Op::r#loop {
            self.looping(region, &operands, None);
            return self.close(region);
        }
        let made = match operands[..] {
            [condition] => self.m.b.begin_if(condition, f.hint(region)),
            _ => self.m.b.begin_block(),
        };
        self.targets.insert(region, (made, made));
        self.sequence(region.0.plus(1));
        if f[region.0].op == Op::r#if {
            self.m.b.begin_else();
            self.sequence(f.otherwise(region).plus(1));
        }
        self.close(region)
    }

    /// Opens a loop and copies its body. Its exits go to `end`, if that is given.
    fn looping(&mut self, region: Region, initial: &[Value], end: Option<Region>) {
        let (made, parameters) = self.m.b.begin_loop(initial, Hint::Keep);
        self.m.set_all(region.0.plus(1), parameters);
        self.targets.insert(region, (end.unwrap_or(made), made));
        self.sequence(region.0.plus(1));
    }

    fn close(&mut self, region: Region) -> Value {
        let (after, results) = (self.m.source.end(region).plus(1), self.m.b.end());
        self.m.set_all(after, results);
        after
    }
}

pub fn split(shader: &mut Shader, b: &mut Builder) -> Result<(), Error> {
    realgar_opt::simplify(shader, b, Restructure::default());
    let (f, interface) = (&shader.body, &shader.interface);
    let plan = Plan::new(f, interface)?;

    b.start(Mode::Simplify, shader);
    let read = |b: &mut Builder, content| {
        b.load_arg(interface, interface.find_argument(content).expect("the layout has it"), None)
    };
    let turn = read(b, Content::Turn).at(0);
    let waiting: List = LANE_ARGUMENTS.iter().flat_map(|row| read(b, row.0)).collect();
    let [own, wanted] =
        [!CALL_MASK, CALL_MASK].map(|mask| b.with_constant(Op::iand, turn, mask.into()));

    let has_turn = b.ieq(waiting[0], turn);
    let branch = b.begin_if(has_turn, Hint::Keep);
    let (end, base) = (b.begin_block(), waiting[1]);
    let (m, targets, restored) = (Mapping::new(f, b), BTreeMap::new(), BTreeMap::new());
    let mut writer = Writer { m, plan: &plan, interface, end, own, base, targets, restored };
    for (call, number) in plan.calls.iter().zip(1..) {
        let b = &mut *writer.m.b;
        refuse_if(b.len() > MAX_INSTRUCTIONS, || {
            format!("more than {MAX_INSTRUCTIONS} instructions after splitting at calls")
        })?;
        let is_wanted = b.with_constant(Op::ieq, wanted, number);
        let guard = b.begin_if(is_wanted, Hint::Keep);
        writer.base = b.with_constant(Op::isub, base, plan.frame_size.into());
        writer.resume(call);
        let b = &mut *writer.m.b;
        b.begin_else();
        b.exit(guard, &[]);
        b.end();
    }
    writer.base = base;
    writer.sequence(Region::FUNCTION.0.plus(1));
    let handed: List = b.end().collect();
    if b.is_reachable() {
        b.exit(branch, &handed);
    }
    b.begin_else();
    b.exit(branch, &waiting);
    let handed: List = b.end().collect();
    next_turn(b, interface, shader.subgroup_size, &handed);

    b.finish(&mut shader.body);
    shader.interface.stack_size = plan.frame_size;
    realgar_opt::simplify(shader, b, Restructure::default());
    Ok(())
}
