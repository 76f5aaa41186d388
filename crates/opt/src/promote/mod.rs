//! Turns private variables into SSA values, and closes loose IR.
//!
//! Aggregates are split: each scalar of a variable is a slot. A value that is used after its arm
//! has ended is a slot too, written where it is defined. A region gets a result, and a loop a
//! parameter, for each slot that it writes and that may be read later.

mod survey;

use realgar_ir::{Access, Attribute, Builder, List, Mode, Op, Region, Shader, Spaces, Type, Value};

use self::survey::{Fate, Path, Survey, shape, shared_variable};
use crate::copy::Mapping;

/// What to do with a variable that is indexed at run time.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Indexed {
    /// Leave it, since unrolling may yet make its indices constant.
    Keep,
    /// Make a constant table of it, or if it is small, selects among its elements.
    Resolve,
}

/// Gives whether any private variable is still in memory.
pub fn promote(shader: &mut Shader, b: &mut Builder, indexed: Indexed) -> bool {
    let mut survey = Survey::new(shader, indexed);
    let mut changes = !survey.slots.is_empty() || survey.fates.contains(&Fate::Idle);
    for (variable, fate) in shader.variables.values_mut().zip(&mut survey.fates) {
        if let Fate::Table(bytes) = fate {
            // An index is kept inside the table, so that must have an inside.
            bytes.resize(bytes.len().max(1), 0);
            (variable.space, variable.contents, changes) =
                (Spaces::CONSTANT, std::mem::take(bytes), true);
        }
    }
    if changes {
        b.start(Mode::Simplify, shader);
        let (current, seen) =
            (vec![None; survey.slots.len()], vec![Region::FUNCTION; survey.slots.len()]);
        Promoter {
            m: Mapping::new(&shader.body, b),
            survey: &survey,
            current,
            seen,
            open: Vec::new(),
            next_write: 0,
        }
        .run();
        b.finish(&mut shader.body);
    }
    crate::stages::invariance::trace(shader, b);
    survey.fates.contains(&Fate::Memory)
}

struct Open {
    old: Region,
    new: Region,
    /// Where its current arm ends.
    arm_end: Value,
    /// The slots that it writes, with what they held when it was entered.
    written: Vec<(u32, Option<Value>)>,
    results: Vec<u32>,
    parameters: Vec<u32>,
}

struct Promoter<'a> {
    m: Mapping<'a>,
    survey: &'a Survey,
    /// What each slot holds.
    current: Vec<Option<Value>>,
    /// The last region that was found to write each slot.
    seen: Vec<Region>,
    open: Vec<Open>,
    /// The first of the survey's writes that has not been passed.
    next_write: usize,
}

impl Promoter<'_> {
    fn run(&mut self) {
        let function = self.m.source;
        let (region, end) = (Region::FUNCTION, function.end(Region::FUNCTION));
        self.open.push(Open {
            old: region,
            new: region,
            arm_end: end,
            written: Vec::new(),
            results: Vec::new(),
            parameters: Vec::new(),
        });
        let mut value = region.0.plus(1);
        while value < end {
            self.m.enter(value);
            let mut next = value.plus(1);
            match function[value].op {
                Op::constant | Op::undef | Op::component | Op::parameter | Op::result => {}
                Op::block | Op::r#if | Op::r#loop => next = self.begin(Region(value)),
                Op::r#else => next = self.otherwise(value),
                Op::end => self.end(value),
                Op::exit | Op::r#continue => self.jump(value),
                Op::unreachable => self.m.b.unreachable(),
                _ => self.instruction(value),
            }
            self.note_definition(value);
            let is_arm_over = !self.m.b.is_reachable();
            value = if is_arm_over {
                self.open.last().expect("the function is open").arm_end.max(next)
            } else {
                next
            };
        }
    }

    fn note_definition(&mut self, value: Value) {
        let writes = &self.survey.writes;
        while let Some(&(at, slot)) = writes.get(self.next_write).filter(|write| write.0 <= value) {
            if at == value && self.m.source[value].ty != Type::Void {
                self.current[slot as usize] = Some(self.m.get(value));
            }
            self.next_write += 1;
        }
    }

    fn read(&mut self, slot: u32) -> Value {
        self.current[slot as usize]
            .unwrap_or_else(|| self.m.b.undef(self.survey.slots[slot as usize].ty))
    }

    fn get(&mut self, value: Value) -> Value {
        match self.survey.loose_values.get(&value) {
            Some(&slot) => self.read(slot),
            None => self.m.get(value),
        }
    }

    fn operands(&mut self, value: Value, slots: &[u32]) -> List {
        let mut all: List =
            self.m.source.operands(value).iter().map(|&operand| self.get(operand)).collect();
        all.extend(slots.iter().map(|&slot| self.read(slot)));
        all
    }

    /// Gives the next instruction to copy.
    fn begin(&mut self, old: Region) -> Value {
        let function = self.m.source;
        let (op, end, hint) = (function[old.0].op, function.end(old), function.hint(old));
        let mut open = Open {
            old,
            new: old,
            arm_end: end,
            written: Vec::new(),
            results: Vec::new(),
            parameters: Vec::new(),
        };
        let writes = self.survey.writes[self.next_write..].iter();
        for &(_, index) in
            writes.skip_while(|write| write.0 < old.0).take_while(|write| write.0 < end)
        {
            if std::mem::replace(&mut self.seen[index as usize], old) == old {
                continue;
            }
            let slot = &self.survey.slots[index as usize];
            open.written.push((index, self.current[index as usize]));
            // A read that comes earlier in a loop sees the write, unless its home comes between.
            let is_carried_by = |region: Region| {
                function[region.0].op == Op::r#loop
                    && slot.home < Some(region.0)
                    && slot.last_read > region.0
            };
            let is_read_later =
                slot.last_read > end || self.open.iter().any(|outer| is_carried_by(outer.old));
            open.results.extend(is_read_later.then_some(index));
            let is_carried = op == Op::r#loop
                && slot.home < Some(old.0)
                && (is_read_later || is_carried_by(old));
            open.parameters.extend(is_carried.then_some(index));
        }
        let operands = self.operands(old.0, &open.parameters);
        let mut next = old.0.plus(1);
        open.new = match op {
            Op::r#loop => {
                let (region, parameters) = self.m.b.begin_loop(&operands, hint);
                self.receive(old.0, parameters, &open.parameters);
                region
            }
            Op::r#if if self.m.b.constant(operands[0]).is_none() => {
                open.arm_end = function.otherwise(old);
                self.m.b.begin_if(operands[0], hint)
            }
            // A constant `if` is a block with one of its arms.
            Op::r#if if self.m.b.constant(operands[0]) == Some(0) => {
                next = function.otherwise(old).plus(1);
                self.m.b.begin_block()
            }
            _ => self.m.b.begin_block(),
        };
        self.open.push(open);
        next
    }

    /// Shares out new parameters or results between the old ones and the slots.
    fn receive(&mut self, owner: Value, mut values: realgar_ir::Values, slots: &[u32]) {
        self.m.set_all(owner.plus(1), values.by_ref().take(self.m.source.results(owner).len()));
        slots.iter().zip(values).for_each(|(&slot, value)| self.write(slot, value));
    }

    fn write(&mut self, slot: u32, value: Value) {
        self.current[slot as usize] = Some(value);
        if let Some(variable) = self.survey.slots[slot as usize].variable {
            self.m.b.name(value, variable);
        }
    }

    fn otherwise(&mut self, value: Value) -> Value {
        let open = self.open.last_mut().expect("an if is open");
        open.arm_end = self.m.source.end(open.old);
        open.written.iter().for_each(|&(slot, before)| self.current[slot as usize] = before);
        self.m.b.begin_else();
        value.plus(1)
    }

    fn end(&mut self, value: Value) {
        let open = self.open.pop().expect("a region is open");
        open.written.iter().for_each(|&(slot, before)| self.current[slot as usize] = before);
        let results = self.m.b.end();
        self.receive(value, results, &open.results);
    }

    fn jump(&mut self, value: Value) {
        let (target, is_exit) = (self.m.source.target(value), self.m.source[value].op == Op::exit);
        let open =
            self.open.iter().rfind(|open| open.old == target).expect("a jump's region is open");
        let (region, slots) =
            (open.new, if is_exit { open.results.clone() } else { open.parameters.clone() });
        let operands = self.operands(value, &slots);
        if is_exit {
            self.m.b.exit(region, &operands)
        } else {
            self.m.b.continue_loop(region, &operands)
        }
    }

    fn instruction(&mut self, value: Value) {
        let function = self.m.source;
        let instruction = &function[value];
        if shared_variable(function, value)
            .is_some_and(|variable| self.survey.fates[variable.as_u32() as usize] == Fate::Idle)
        {
            let results =
                function.results(value).map(|_| self.m.b.undef(instruction.ty)).collect::<List>();
            return self.m.set_all(value, results);
        }
        let deref = match instruction.op {
            Op::load_deref | Op::store_deref => Some(function.operands(value)[0]),
            _ => (instruction.ty == Type::Deref).then_some(value),
        };
        let path = deref.and_then(|deref| Path::of(function, deref));
        let fate = path.as_ref().map(|path| &self.survey.fates[path.variable.as_u32() as usize]);
        match (fate, path, instruction.attribute) {
            (Some(Fate::Registers), Some(path), Attribute::Memory(_)) => self.access(value, &path),
            (Some(Fate::Registers), ..) => {}
            (Some(Fate::Table(_)), _, Attribute::Root { variable, .. }) => {
                let root = self.m.b.emit(
                    Op::deref_var,
                    Type::Deref,
                    &[],
                    Attribute::Root { variable, space: Spaces::CONSTANT },
                );
                self.m.set(value, root);
            }
            (Some(Fate::Table(_)), _, Attribute::Memory(_))
                if instruction.op == Op::store_deref => {}
            (Some(Fate::Table(_)), _, Attribute::Memory(mut memory)) => {
                memory.access |= Access::UNCHANGING;
                let (operands, count) = (self.operands(value, &[]), function.results(value).len());
                let results = self.m.b.emit_many(
                    Op::load_deref,
                    instruction.ty,
                    count,
                    &operands,
                    Attribute::Memory(memory),
                );
                self.m.set_all(value, results);
            }
            _ => {
                let operands = self.operands(value, &[]);
                self.m.copy_with(value, &operands);
            }
        }
    }

    fn access(&mut self, value: Value, path: &Path) {
        let function = self.m.source;
        let ((ty, count), offsets) = (shape(function, value), path.offsets());
        let indices: List = path.indices.iter().map(|index| self.get(index.0)).collect();
        for at in 0..count {
            let slot = |offset: &u32| {
                self.survey.scalars[&(path.variable, offset.wrapping_add(at * ty.bytes()))]
            };
            let slots: smallvec::SmallVec<[u32; 4]> = offsets.iter().map(slot).collect();
            match function.operands(value).get(1 + at as usize) {
                Some(&stored) => {
                    let new = self.get(stored);
                    slots.iter().enumerate().for_each(|(choice, &slot)| {
                        self.write_if_chosen(slot, new, path, &indices, choice as u32)
                    });
                }
                None => {
                    let mut choices: List = slots.iter().map(|&slot| self.read(slot)).collect();
                    for (&index, &(_, _, length)) in indices.iter().zip(&path.indices) {
                        choices = choices
                            .chunks(length as usize)
                            .map(|row| self.m.b.select_by_index(index, row))
                            .collect();
                    }
                    self.m.set(value.plus(at as usize), choices[0]);
                }
            }
        }
    }

    fn write_if_chosen(
        &mut self,
        slot: u32,
        mut new: Value,
        path: &Path,
        indices: &[Value],
        mut choice: u32,
    ) {
        let mut is_chosen = None;
        for (&index, &(_, _, length)) in indices.iter().zip(&path.indices) {
            let matches = self.m.b.with_constant(Op::ieq, index, (choice % length).into());
            is_chosen = Some(is_chosen.map_or(matches, |others| self.m.b.iand(others, matches)));
            choice /= length;
        }
        if let Some(is_chosen) = is_chosen {
            let old = self.read(slot);
            new = self.m.b.select(is_chosen, new, old);
        }
        self.write(slot, new);
    }
}
