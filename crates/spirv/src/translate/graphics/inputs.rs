//! Reads inputs, and interpolates them.

use realgar_ir::{
    Access, Attribute, Builder, Interpolation, IoDeclaration, IoSlot, Location, Number, Op, Stage,
    SystemValue, Type, Value,
};
use smallvec::SmallVec;
use spirv::GlslStd450Op as Glsl;

use super::interface::{Scalar, declare};
use crate::library::{Scalars, floats};
use crate::module::Instruction;
use crate::translate::Translator;
use crate::translate::pointers::{Pointer, Root, Step};
use crate::{Result, invalid};

/// Where in its pixel an input is read.
#[derive(Clone, Copy)]
enum At {
    Declared,
    Centroid,
    /// From the centre, in pixels.
    Offset([Value; 2]),
}

const CENTERS: [SystemValue; 2] = [SystemValue::PerspectiveCenter, SystemValue::LinearCenter];
const CENTROIDS: [SystemValue; 2] = [SystemValue::PerspectiveCentroid, SystemValue::LinearCentroid];

fn weights(b: &mut Builder, system: SystemValue) -> [Value; 2] {
    [0, 1].map(|axis| b.system_value(system, axis))
}

fn slopes(b: &mut Builder) -> [[[Value; 2]; 2]; 2] {
    CENTERS.map(|center| {
        weights(b, center).map(|weight| {
            [Op::ddx_coarse, Op::ddy_coarse]
                .map(|op| b.emit(op, Type::B32, &[weight], Attribute::None))
        })
    })
}

fn load(b: &mut Builder, slot: IoSlot, vertex: u8, ty: Type) -> Value {
    b.emit(Op::load_input, ty, &[], Attribute::Io { slot, vertex })
}

impl Translator<'_> {
    /// Takes the derivatives that interpolation at an offset needs, while every quad is whole.
    pub fn prepare_interpolation(&mut self) {
        if self.shader.stage == Stage::Fragment && self.module.contents.interpolates {
            self.graphics.slopes = Some(slopes(self.b));
        }
    }

    pub fn load_input(&mut self, pointer: Pointer) -> Result<Scalars> {
        self.read_input(pointer, At::Declared)
    }

    /// The layer of the framebuffer that a fragment is in.
    pub fn fragment_layer(&mut self) -> Value {
        let first = Location::Layer.slot(0);
        let (number, interpolation) = (Number::Int, Interpolation::Flat);
        let row = IoDeclaration { first, components: 1, width: Type::B32, number, interpolation };
        declare(&mut self.shader.inputs, row);
        load(self.b, first, 0, Type::B32)
    }

    pub fn sample_position(&mut self, sample: Value) -> [Value; 2] {
        let both = self.b.emit_many(Op::sample_position, Type::B32, 2, &[sample], Attribute::None);
        [both.at(0), both.at(1)]
    }

    pub fn interpolate_at(&mut self, op: Glsl, operands: Instruction) -> Result<Scalars> {
        let pointer = self.pointer(operands.word(0)?)?;
        let at = match op {
            Glsl::InterpolateAtCentroid => At::Centroid,
            Glsl::InterpolateAtSample => {
                let sample = self.dword(operands.word(1)?)?;
                let position = self.sample_position(sample);
                At::Offset(position.map(|each| self.b.with_float(Op::fadd, each, -0.5)))
            }
            _ => {
                let offset = self.sized(operands.word(1)?, 2)?;
                At::Offset([0, 1].map(|axis| floats::resize(self.b, Type::B32, offset[axis])))
            }
        };
        self.read_input(pointer, at)
    }

    fn read_input(&mut self, pointer: Pointer, at: At) -> Result<Scalars> {
        let Root::Input(input) = pointer.root else {
            return Err(invalid("only an input can be interpolated"));
        };
        self.count(pointer.ty)?;
        let (steps, mut leaves) = (self.steps_of(pointer), SmallVec::<[_; 4]>::new());
        self.types.leaves(pointer.ty, pointer.offset, Access::empty(), &mut |it| leaves.push(it));
        let chosen = |leaf: crate::translate::types::Leaf| {
            self.chosen(input as usize, leaf.offset, leaf.ty, &steps, at)
        };
        Ok(leaves.into_iter().map(chosen).collect())
    }

    /// The scalar that the run-time indices in `steps` lead to from `offset`.
    fn chosen(&mut self, input: usize, offset: u32, ty: Type, steps: &[Step], at: At) -> Value {
        let scalars = &self.graphics.inputs[input];
        match steps.split_first() {
            Some((step, rest)) if (1..=scalars.len()).contains(&(step.length as usize)) => {
                let offsets =
                    (0..step.length).map(|index| offset.wrapping_add(index * step.stride));
                let choices: Scalars =
                    offsets.map(|offset| self.chosen(input, offset, ty, rest, at)).collect();
                self.b.select_by_index(step.index, &choices)
            }
            None if let Ok(index) = scalars.binary_search_by_key(&offset, |each| each.offset) => {
                self.input_scalar(scalars[index], at)
            }
            _ => self.b.undef(ty),
        }
    }

    fn input_scalar(&mut self, scalar: Scalar, at: At) -> Value {
        let Scalar { slot, vertex, declaration, .. } = scalar;
        if !matches!(slot.location, Location::Numbered(_)) {
            declare(&mut self.shader.inputs, declaration);
        }
        let (b, ty) = (&mut *self.b, declaration.width);
        let Some(declared) = declaration.interpolation.weights() else {
            if ty != Type::B64 {
                return load(b, slot, vertex, ty);
            }
            let [low, high] = [0, 1]
                .map(|half| load(b, slot.location.slot(slot.component + half), vertex, Type::B32));
            return b.pack(ty, low, high);
        };
        let kind = usize::from(declaration.interpolation >= Interpolation::Linear);
        let weights = match at {
            At::Declared => weights(b, declared),
            At::Centroid => weights(b, CENTROIDS[kind]),
            At::Offset([x, y]) => {
                let slopes = self.graphics.slopes.unwrap_or_else(|| slopes(b))[kind];
                let center = weights(b, CENTERS[kind]);
                [0, 1].map(|each| {
                    let moved = b.ffma(slopes[each][0], x, center[each]);
                    b.ffma(slopes[each][1], y, moved)
                })
            }
        };
        b.emit(Op::interpolate, ty, &weights, Attribute::Io { slot, vertex: 0 })
    }
}
