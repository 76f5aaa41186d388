//! One subgroup's values, and its way through the regions.

use realgar_ir::{
    Attribute, Flags, Op, Properties, Region, Scope, Shader, Slot, Type, Value, float,
};
use smallvec::SmallVec;

use crate::access::Storage;
use crate::graphics::whole_quads;
use crate::launch::Launch;
use crate::{Error, Freedom, Shaded, lanes};

/// The instructions that a subgroup runs before the next has its turn, so that spin locks end.
const TURN: u32 = 1000;
const LONG_TURN: u32 = 1 << 18;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Status {
    Running,
    AtBarrier,
    Ended,
}

/// An open region, and the lanes that wait in it.
struct Frame {
    region: Region,
    arm_end: Value,
    /// For its second arm, or for its next iteration.
    again: u64,
    exited: u64,
}

pub struct Subgroup<'a> {
    pub shader: &'a Shader,
    pub status: Status,
    pub active: u64,
    pub freedom: Freedom,
    pub shaded: Shaded,
    number: u32,
    next: Value,
    frames: Vec<Frame>,
    /// For each value, each lane's bits.
    values: Vec<u64>,
}

pub fn ones(mask: u64) -> impl DoubleEndedIterator<Item = usize> {
    (mask.trailing_zeros() as usize..64 - mask.leading_zeros() as usize)
        .filter(move |lane| mask >> lane & 1 != 0)
}

impl<'a> Subgroup<'a> {
    pub fn new(shader: &'a Shader, number: u32, freedom: Freedom) -> Self {
        let function = &shader.body;
        let lanes = |value| {
            std::iter::repeat_n(
                function.constant(value).unwrap_or(freedom.junk & function[value].ty.mask()),
                shader.subgroup_size as usize,
            )
        };
        let (values, next) = (function.values().flat_map(lanes).collect(), Region::FUNCTION.0);
        Self {
            shader,
            status: Status::Ended,
            active: 0,
            freedom,
            number,
            shaded: Shaded::default(),
            next,
            frames: Vec::new(),
            values,
        }
    }

    /// Starts as many of `invocations` as it has lanes for.
    pub fn start(&mut self, invocations: u32, helpers: u64) {
        self.active = u64::MAX >> (64 - invocations.min(self.shader.subgroup_size));
        (self.status, self.next) = (Status::Running, Region::FUNCTION.0);
        self.frames.clear();
        self.shaded.survivors = self.active;
        self.demote(helpers);
    }

    /// A lane's index in its workgroup.
    pub fn invocation(&self, lane: usize) -> u32 {
        self.number * self.shader.subgroup_size + lane as u32
    }

    pub fn get(&self, value: Value, lane: usize) -> u64 {
        self.values[value.index() * self.shader.subgroup_size as usize + lane]
    }

    pub fn set(&mut self, value: Value, lane: usize, bits: u64) {
        self.values[value.index() * self.shader.subgroup_size as usize + lane] = bits;
    }

    /// The active lanes in which a condition holds.
    pub fn lanes_where(&self, condition: Value) -> u64 {
        ones(self.active).map(|lane| self.get(condition, lane) << lane).sum()
    }

    pub fn take_turn(&mut self, storage: &mut Storage, launch: Launch) -> Result<(), Error> {
        for _ in 0..if self.freedom.has_long_turns { LONG_TURN } else { TURN } {
            if self.status != Status::Running {
                break;
            }
            let value = self.next;
            self.next = value.plus(1);
            storage.report.steps += 1;
            self.step(value, storage, launch)?;
            if self.active == 0 {
                self.frames.last().inspect(|frame| self.next = frame.arm_end);
            }
        }
        Ok(())
    }

    fn step(&mut self, value: Value, storage: &mut Storage, launch: Launch) -> Result<(), Error> {
        let function = &self.shader.body;
        let (instruction, operands) = (&function[value], function.operands(value));
        match (instruction.op, instruction.attribute) {
            (Op::constant | Op::undef | Op::component | Op::parameter | Op::result, _) => {}
            (Op::unreachable, _) => (storage.report.did_undefined, self.active) = (true, 0),
            (_, Attribute::Extent { .. } | Attribute::Target(_)) => self.control(value),
            (_, Attribute::Barrier(barrier)) => {
                storage
                    .locals
                    .guard
                    .iter_mut()
                    .for_each(|it| it.races.barrier(self.number, barrier));
                if barrier.execution >= Scope::Workgroup {
                    self.status = Status::AtBarrier;
                }
            }
            (_, Attribute::System(system, axis)) => ones(self.active).for_each(|lane| {
                self.set(value, lane, launch.system_value(self, system, axis.into(), lane).into())
            }),
            (op, _) if op.is_arithmetic() => {
                let ty = function.working_type(op, operands);
                for lane in ones(self.active) {
                    let inputs = [0, 1, 2].map(|index| {
                        operands.get(index).map_or(0, |&operand| self.get(operand, lane))
                    });
                    let bits =
                        crate::evaluate(op, ty, instruction.ty, inputs, self.shader.float_modes);
                    let bits = bits.unwrap_or(self.freedom.junk & instruction.ty.mask());
                    self.set(value, lane, self.with_noise(value, bits));
                }
            }
            (Op::demote, _) => self.demote(self.lanes_where(operands[0])),
            (Op::is_helper | Op::sample_position, _) | (_, Attribute::Io { .. }) => {
                self.graphics(value, launch)
            }
            (Op::acceleration_structure, _) => storage.scene(self, value),
            (Op::intersect_node, _) => return storage.intersect(self, value),
            (_, Attribute::Image(access)) => return storage.image(self, value, access),
            (op, _) if op.has(Properties::DERIVATIVE) => {
                self.check_quads(storage.report);
                self.derivative(value);
            }
            (op, _)
                if instruction.ty == Type::Deref
                    || op.info().operands.first() == Some(&Slot::Exactly(Type::Deref)) =>
            {
                return storage.run(self, value, launch);
            }
            _ => return lanes::run(self, value),
        }
        Ok(())
    }

    pub fn with_noise(&self, value: Value, bits: u64) -> u64 {
        let instruction = &self.shader.body[value];
        let may_round = matches!(instruction.op, Op::fadd | Op::fmul | Op::ffma | Op::interpolate)
            || instruction.op.has(Properties::APPROXIMATE);
        let Some(seed) =
            self.freedom.noise.filter(|_| may_round && !instruction.flags.contains(Flags::EXACT))
        else {
            return bits;
        };
        let size = float::to_host(instruction.ty, bits).abs();
        let step =
            (seed ^ u64::from(value.as_u32()) << 8).wrapping_mul(0x9e37_79b9_7f4a_7c15) >> 32;
        if size > 0.0 && size.is_finite() { bits + step % 3 - 1 } else { bits }
    }

    fn demote(&mut self, lanes: u64) {
        self.shaded.survivors &= !lanes;
        let running = whole_quads(self.shaded.survivors);
        self.active &= running;
        for frame in &mut self.frames {
            frame.again &= running;
            frame.exited &= running;
        }
    }

    /// Gives the operands of a jump or a `loop` to the values from `first` on, all at once.
    fn pass(&mut self, from: Value, first: Value) {
        for lane in ones(self.active) {
            let given: SmallVec<[u64; 8]> = self
                .shader
                .body
                .operands(from)
                .iter()
                .map(|&operand| self.get(operand, lane))
                .collect();
            given
                .into_iter()
                .enumerate()
                .for_each(|(index, bits)| self.set(first.plus(index), lane, bits));
        }
    }

    fn control(&mut self, value: Value) {
        let function = &self.shader.body;
        match function[value].op {
            op @ (Op::block | Op::r#if | Op::r#loop) => {
                let taken = if op == Op::r#if {
                    self.lanes_where(function.operands(value)[0])
                } else {
                    self.active
                };
                if op == Op::r#loop {
                    self.pass(value, value.plus(1));
                }
                self.frames.push(Frame {
                    region: Region(value),
                    arm_end: function.otherwise(Region(value)),
                    again: self.active & !taken,
                    exited: 0,
                });
                self.active = taken;
            }
            op @ (Op::exit | Op::r#continue) => {
                let region = function.target(value);
                self.pass(
                    value,
                    if op == Op::exit { function.end(region) } else { region.0 }.plus(1),
                );
                let frame = self
                    .frames
                    .iter_mut()
                    .rfind(|frame| frame.region == region)
                    .expect("the region is open");
                *(if op == Op::exit { &mut frame.exited } else { &mut frame.again }) |=
                    std::mem::take(&mut self.active);
            }
            op => {
                let frame = self.frames.last_mut().expect("a region is open");
                (frame.arm_end, self.active) =
                    (function.end(frame.region), std::mem::take(&mut frame.again));
                if op == Op::end && self.active != 0 {
                    self.next = frame.region.0.plus(1);
                } else if op == Op::end {
                    self.active = frame.exited;
                    self.frames.pop();
                    self.status = if self.frames.is_empty() { Status::Ended } else { self.status };
                }
            }
        }
    }
}
