//! Interpolation, from the parameters that the rasteriser keeps in LDS.
//!
//! A parameter is spread over a quad, whichever of its lanes are enabled, so a copy or a spill
//! would lose part of it. It is therefore loaded where it is used, in one glued run with its users.
//! Neighbouring operations share a run, and so wait only once. Where lanes have parted, a load
//! would overwrite what the others keep in an ordinary VGPR, so it takes a whole-wave one.
//!
//! Older GPUs have no such load: there the instructions that interpolate read LDS themselves.

use realgar_ir::{Attribute, Op, Type, Value, Values};
use realgar_isa::Opcode::*;
use realgar_isa::{Counter, Modifiers, ParameterLoad, Reg};
use smallvec::SmallVec;

use super::in_quad;
use crate::mir::{Arg, Bank, Order};
use crate::select::emit::{Emitter, UNDEFINED};
use crate::select::{Lanes, Selector};

/// The most operations in a run.
const RUN: usize = 4;

impl Selector<'_> {
    /// `first`, and those directly after it that do not depend on it.
    fn run_from(&self, first: Value) -> SmallVec<[Value; RUN]> {
        let f = self.f;
        let is_idle = |&value: &Value| match f[value].op {
            Op::constant | Op::undef | Op::load_parameter => true,
            op => !op.has(realgar_ir::Properties::STRUCTURE) && !self.liveness.is_live(value),
        };
        let can_join = |&value: &Value| {
            matches!(f[value].op, Op::interpolate_parameter | Op::parameter_vertex)
                && f.operands(value)[1..].iter().all(|&each| each < first || is_idle(&each))
        };
        let rest = Values::between(first, f.end(realgar_ir::Region::FUNCTION));
        rest.filter(|value| !is_idle(value)).take_while(can_join).take(RUN).collect()
    }

    pub(in crate::select) fn interpolate(&mut self, value: Value, lanes: Lanes) {
        if self.values[value.index()] != UNDEFINED {
            return;
        }
        let (f, run) = (self.f, self.run_from(value));
        let weights = |&user: &Value| match *f.operands(user) {
            [_, i, j] => Some([i, j].map(|weight| self.e.vgpr(self.get(weight)[0]))),
            _ => None,
        };
        let weights: SmallVec<[_; RUN]> = run.iter().map(weights).collect();
        let mask = self.e.scalar(self.get(f.operands(f.operands(value)[0])[0])[0]);

        let first = self.e.code.len();
        self.e.push(s_mov_b32, &[&[Arg::Fixed(Reg::M0)]], &[&[mask]], Modifiers::default());
        match self.e.target.has(lds_param_load) {
            true => self.load_and_interpolate(&run, &weights, lanes),
            false => self.interpolate_from_lds(&run, &weights),
        }
        self.e.enclose(first, Order::Free);
    }

    fn interpolate_from_lds(&mut self, run: &[Value], weights: &[Option<[Arg; 2]>]) {
        for step in 0..2 {
            for (&user, weights) in run.iter().zip(weights) {
                let (operands, so_far) = (self.f.operands(user), self.values[user.index()][0]);
                let mut load = self.place_of(operands[0]);
                let (opcode, sources): (_, [&[Arg]; 2]) = match (weights, self.f[user].ty, step) {
                    (Some([i, _]), Type::B16, 0) => (v_vintrp_p1ll_f16, [&[*i], &[]]),
                    (Some([_, j]), Type::B16, _) => (v_vintrp_p2_f16, [&[*j], &[so_far]]),
                    (Some([i, _]), _, 0) => (v_vintrp_p1_f32, [&[*i], &[]]),
                    (Some([_, j]), ..) => (v_vintrp_p2_f32, [&[*j], &[so_far]]),
                    (None, _, 0) => {
                        // The first vertex is numbered last.
                        load.select = (self.vertex_of(user) + 2) % 3;
                        (v_vintrp_mov_f32, [&[], &[]])
                    }
                    (None, ..) => continue,
                };
                let result = self.e.temp(Bank::Vector);
                let inst = self.e.push(
                    opcode,
                    &[&[result]],
                    &sources,
                    Modifiers::from_immediate(load.pack()),
                );
                inst.tie = opcode.info().tied_operand().map(|tied| tied as u8);
                self.values[user.index()][0] = result;
            }
        }
    }

    fn load_and_interpolate(&mut self, run: &[Value], weights: &[Option<[Arg; 2]>], lanes: Lanes) {
        let (f, mut loaded) = (self.f, SmallVec::<[(Value, Arg); RUN]>::new());
        self.e.whole_wave = (lanes == Lanes::Parted).then_some((0, RUN as u8));
        for parameter in run.iter().map(|&user| f.operands(user)[0]) {
            let known = loaded.iter().find(|each| each.0 == parameter).copied();
            loaded.push(known.unwrap_or_else(|| (parameter, self.load_parameter(parameter))));
        }
        self.e.whole_wave = None;

        let no_wait = Modifiers::from_immediate(self.e.target.counter_max(Counter::Export).into());
        for step in 0..2 {
            for ((&user, weights), &(_, parameter)) in run.iter().zip(weights).zip(&loaded) {
                let result = self.e.temp(Bank::Vector);
                let so_far = if step == 0 { parameter } else { self.values[user.index()][0] };
                match weights {
                    Some(weights) => {
                        let opcodes = match f[user].ty {
                            Type::B16 => [v_interp_p10_f16_f32, v_interp_p2_f16_f32],
                            _ => [v_interp_p10_f32, v_interp_p2_f32],
                        };
                        let operands: [&[Arg]; 3] = [&[parameter], &[weights[step]], &[so_far]];
                        self.e.push(opcodes[step], &[&[result]], &operands, no_wait);
                    }
                    None if step == 0 => continue,
                    None => {
                        let pattern = Emitter::dpp(in_quad([self.vertex_of(user); 4]));
                        self.e.push(v_mov_b32, &[&[result]], &[&[parameter]], pattern);
                    }
                }
                self.values[user.index()][0] = result;
            }
        }
    }

    fn load_parameter(&mut self, parameter: Value) -> Arg {
        let (result, load) = (self.e.temp(Bank::Vector), self.place_of(parameter));
        self.e.push(lds_param_load, &[&[result]], &[], Modifiers::from_immediate(load.pack()));
        result
    }

    fn place_of(&self, parameter: Value) -> ParameterLoad {
        let Attribute::Parameter { attribute, channel } = self.f[parameter].attribute else {
            unreachable!("a parameter is used as it was loaded")
        };
        ParameterLoad { attribute, channel, ..ParameterLoad::default() }
    }

    fn vertex_of(&self, user: Value) -> u8 {
        self.f.constant(self.f.operands(user)[1]).expect("the vertex is a constant") as u8
    }
}
