//! Interpolation, exports and messages.

use std::array::from_fn;

use half::f16;
use realgar_emu::Parameters;
use realgar_isa::{ExportTarget, Feature, Message, Opcode, Target};

use super::{Case, Lanes};

/// Quads 2 and 5 start primitives.
const PRIMITIVE_MASK: u32 = 0b1_0010 << 16 | 0x180;
const ATTRIBUTES: usize = 8;

pub fn cases(target: Target) -> Vec<Case> {
    vec![interpolate(target), interpolate_halves(target), vertices(target)]
}

fn primitive(lane: usize) -> usize {
    [0, 0, 1, 1, 1, 2, 2, 2][lane / 4]
}

/// Small whole numbers, so that all arithmetic on them is exact.
fn parameter(primitive: usize, attribute: usize, channel: usize) -> [f32; 3] {
    [primitive * 7 + attribute, channel + 2, attribute + primitive + 9].map(|each| each as f32)
}

fn weights(lane: usize) -> [f32; 2] {
    [(lane % 8) as f32 / 8.0, (lane % 3) as f32 / 4.0]
}

fn interpolated(lane: usize, attribute: usize, channel: usize) -> f32 {
    let ([base, along_i, along_j], [i, j]) =
        (parameter(primitive(lane), attribute, channel), weights(lane));
    base + i * along_i + j * along_j
}

fn pixels(bits: fn(f32) -> u32) -> Case {
    let attributes = |primitive| {
        let attribute = |index| from_fn(|channel| parameter(primitive, index, channel).map(bits));
        (0..ATTRIBUTES).map(attribute).collect()
    };
    let primitives = (0..3).map(attributes).collect();
    let mut case = Case {
        stage: "ps",
        scalars: vec![vec![PRIMITIVE_MASK]],
        parameters: Parameters { primitive_mask: PRIMITIVE_MASK, primitives },
        ..Case::default()
    };
    for index in 0..2 {
        case.input("float", from_fn(|lane| weights(lane)[index].to_bits()));
    }
    case
}

fn export(target: u32, values: &[String], is_done: bool) -> String {
    let mask = (1 << values.len()) - 1;
    let value = |index| format!("float {}", values.get(index).map_or("poison", String::as_str));
    let values = [0, 1, 2, 3].map(value).join(", ");
    format!("call void @llvm.amdgcn.exp(i32 {target}, i32 {mask}, {values}, i1 {is_done}, i1 1)\n")
}

/// Each attribute goes to a target of its own. The barriers make LLVM use its registers again.
fn interpolate(target: Target) -> Case {
    let mut case = pixels(f32::to_bits);
    for attribute in 0..ATTRIBUTES {
        let names = [0, 1, 2, 3].map(|channel| format!("%a{attribute}c{channel}"));
        for (channel, name) in names.iter().enumerate() {
            let place = format!("i32 {channel}, i32 {attribute}, i32 %s0");
            case.body += &match target.has(Opcode::lds_param_load) {
                true => format!(
                    "{name}p = call float @llvm.amdgcn.lds.param.load({place})
                    {name}i = call float @llvm.amdgcn.interp.inreg.p10\
                        (float {name}p, float %v0, float {name}p)
                    {name} = call float @llvm.amdgcn.interp.inreg.p2\
                        (float {name}p, float %v1, float {name}i)\n"
                ),
                false => format!(
                    "{name}i = call float @llvm.amdgcn.interp.p1(float %v0, {place})
                    {name} = call float @llvm.amdgcn.interp.p2(float {name}i, float %v1, {place})\n"
                ),
            };
            case.body += BARRIER;
        }
        case.body += &export(attribute as u32, &names, attribute + 1 == ATTRIBUTES);
        case.body += BARRIER;
        let channel = |channel| from_fn(|lane| interpolated(lane, attribute, channel).to_bits());
        case.exports.push((ExportTarget::Color(attribute as u8), (0..4).map(channel).collect()));
    }
    case
}

const BARRIER: &str = "call void @llvm.amdgcn.sched.barrier(i32 0)\n";

/// The high half of each parameter is twice the low.
fn interpolate_halves(target: Target) -> Case {
    fn pair(value: f32) -> u32 {
        let [low, high] = [value, 2.0 * value].map(|each| u32::from(f16::from_f32(each).to_bits()));
        low | high << 16
    }
    let mut case = pixels(pair);
    case.body +=
        &if target.has(Opcode::lds_param_load) { halves_in_registers() } else { halves_from_lds() };
    case.body += "%low = insertelement <2 x half> poison, half %h0, i32 0
        %both = insertelement <2 x half> %low, half %h1, i32 1
        %pair = bitcast <2 x half> %both to float\n";
    case.body += &export(8, &["%v1".into()], false);
    case.exports = vec![(ExportTarget::Depth, vec![case.inputs[1].1])];
    let mut color = vec![from_fn(|lane| pair(interpolated(lane, 5, 2)))];
    if target.has(Feature::COMPRESSED_EXPORTS) {
        // LLVM numbers what may be moved with the base last.
        for (vertex, number) in [2, 0, 1].into_iter().enumerate() {
            case.body += &format!(
                "%m{vertex} = call float @llvm.amdgcn.interp.mov\
                (i32 {number}, i32 1, i32 3, i32 %s0)\n"
            );
        }
        case.body += &export(0, &["%m0", "%m1", "%m2"].map(String::from), false);
        let moved = |vertex: usize| from_fn(|lane| pair(parameter(primitive(lane), 3, 1)[vertex]));
        case.exports.push((ExportTarget::Color(0), (0..3).map(moved).collect()));
        case.body += "%weight = bitcast float %v0 to <2 x half>
            call void @llvm.amdgcn.exp.compr\
                (i32 3, i32 15, <2 x half> %both, <2 x half> %weight, i1 1, i1 1)\n";
        color.push(case.inputs[0].1);
    } else {
        case.body += &export(3, &["%pair".into()], true);
    }
    case.exports.push((ExportTarget::Color(3), color));
    case
}

fn halves_in_registers() -> String {
    let half = |(high, steps): (usize, [&str; 2])| {
        let [first, second] = steps.map(|step| format!("@llvm.amdgcn.interp.{step}.f16"));
        format!(
            "%i{high} = call float {first}(float %p, float %v0, float %p, i1 {high})
            %h{high} = call half {second}(float %p, float %v1, float %i{high}, i1 {high})\n"
        )
    };
    let halves = [(0, ["inreg.p10", "inreg.p2"]), (1, ["p10.rtz", "p2.rtz"])].map(half).concat();
    format!("%p = call float @llvm.amdgcn.lds.param.load(i32 2, i32 5, i32 %s0)\n{halves}")
}

fn halves_from_lds() -> String {
    let half = |high| {
        let place = format!("i32 2, i32 5, i1 {high}, i32 %s0");
        format!(
            "%i{high} = call float @llvm.amdgcn.interp.p1.f16(float %v0, {place})
            %h{high} = call half @llvm.amdgcn.interp.p2.f16(float %i{high}, float %v1, {place})\n"
        )
    };
    [0, 1].map(half).concat()
}

fn vertices(target: Target) -> Case {
    let mut case = Case { stage: "vs", scalars: vec![vec![0x2_0020]], ..Case::default() };
    let values: [Lanes<u32>; 7] = from_fn(|input| from_fn(|lane| (input << 8 | lane) as u32));
    let names = values.map(|each| case.input("float", each).replace("float ", ""));
    let mut exports = vec![
        (12, ExportTarget::Position(0), 1..5, false),
        (13, ExportTarget::Position(1), 5..7, true),
    ];
    if target.has(Feature::NGG) {
        case.body += "call void @llvm.amdgcn.s.sendmsg(i32 9, i32 %s0)\n";
        case.messages = vec![(Message::GsAllocReq, 0x2_0020)];
        exports.insert(0, (20, ExportTarget::Primitive, 0..1, true));
    }
    if !target.has(Feature::ATTRIBUTE_RING) {
        exports.push((32 + 5, ExportTarget::Parameter(5), 2..5, false));
    }
    for (number, to, inputs, is_done) in exports {
        case.body += &export(number, &names[inputs.clone()], is_done);
        case.exports.push((to, values[inputs].into()));
    }
    case
}
