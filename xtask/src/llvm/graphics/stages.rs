//! Interpolation, exports and messages.

use std::array::from_fn;

use half::f16;
use realgar_emu::Parameters;
use realgar_isa::{ExportTarget, Message};

use super::{Case, Lanes};

/// Quads 2 and 5 start primitives.
const PRIMITIVE_MASK: u32 = 0b1_0010 << 16 | 0x180;
const ATTRIBUTES: usize = 8;

pub fn cases() -> Vec<Case> {
    vec![interpolate(), interpolate_halves(), vertices()]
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
fn interpolate() -> Case {
    let mut case = pixels(f32::to_bits);
    for attribute in 0..ATTRIBUTES {
        let names = [0, 1, 2, 3].map(|channel| format!("%a{attribute}c{channel}"));
        for (channel, name) in names.iter().enumerate() {
            case.body += &format!(
                "{name}p = call float @llvm.amdgcn.lds.param.load\
                    (i32 {channel}, i32 {attribute}, i32 %s0)
                {name}i = call float @llvm.amdgcn.interp.inreg.p10\
                    (float {name}p, float %v0, float {name}p)
                {name} = call float @llvm.amdgcn.interp.inreg.p2\
                    (float {name}p, float %v1, float {name}i)\n"
            );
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
fn interpolate_halves() -> Case {
    fn pair(value: f32) -> u32 {
        let [low, high] = [value, 2.0 * value].map(|each| u32::from(f16::from_f32(each).to_bits()));
        low | high << 16
    }
    let mut case = pixels(pair);
    case.body += "%p = call float @llvm.amdgcn.lds.param.load(i32 2, i32 5, i32 %s0)\n";
    for (high, rounding) in ["", ".rtz"].into_iter().enumerate() {
        let name = |step| {
            format!(
                "@llvm.amdgcn.interp.{}.f16",
                match rounding {
                    "" => format!("inreg.{step}"),
                    _ => format!("{step}{rounding}"),
                }
            )
        };
        let (first, second) = (name("p10"), name("p2"));
        case.body += &format!(
            "%i{high} = call float {first}(float %p, float %v0, float %p, i1 {high})
            %h{high} = call half {second}(float %p, float %v1, float %i{high}, i1 {high})\n"
        );
    }
    case.body += "%low = insertelement <2 x half> poison, half %h0, i32 0
        %both = insertelement <2 x half> %low, half %h1, i32 1
        %pair = bitcast <2 x half> %both to float\n";
    case.body += &export(8, &["%v1".into()], false);
    case.body += &export(3, &["%pair".into()], true);
    case.exports = vec![
        (ExportTarget::Depth, vec![case.inputs[1].1]),
        (ExportTarget::Color(3), vec![from_fn(|lane| pair(interpolated(lane, 5, 2)))]),
    ];
    case
}

fn vertices() -> Case {
    let mut case = Case { stage: "vs", scalars: vec![vec![0x2_0020]], ..Case::default() };
    let values: [Lanes<u32>; 7] = from_fn(|input| from_fn(|lane| (input << 8 | lane) as u32));
    let names = values.map(|each| case.input("float", each).replace("float ", ""));
    case.body += "call void @llvm.amdgcn.s.sendmsg(i32 9, i32 %s0)\n";
    case.body += &export(20, &names[..1], true);
    case.body += &export(12, &names[1..5], false);
    case.body += &export(13, &names[5..], true);
    case.messages = vec![(Message::GsAllocReq, 0x2_0020)];
    case.exports = vec![
        (ExportTarget::Primitive, values[..1].into()),
        (ExportTarget::Position(0), values[1..5].into()),
        (ExportTarget::Position(1), values[5..].into()),
    ];
    case
}
