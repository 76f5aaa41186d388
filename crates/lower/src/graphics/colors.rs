//! A fragment shader's exports: depth, and each colour in the smallest form that its target takes.

use realgar_ir::abi::{Packing, Transfer};
use realgar_ir::{Attribute, Builder, Flags, List, Location, Number, Op, Shader, Type, Value};
use realgar_isa::{ExportTarget, Feature, Hazard, NumberFormat, Target};

use super::{Channels, Slots, channels, export, export_as, mask_of, or_undefined};
use crate::state::ColorTarget;
use crate::{Error, State, refuse_if};

const MAX_TARGETS: usize = 8;
const ALPHA: usize = 3;
/// In the order of their channels.
const DEPTH_EXPORT: [Location; 3] = [Location::Depth, Location::Stencil, Location::SampleMask];

impl ColorTarget {
    /// What an output has when nothing is known of its target.
    const WIDEST: Self =
        Self { bits: [32; 4], number: NumberFormat::Float, blends: false, dual_source: true };

    fn is_blended(self) -> bool {
        self.blends && !matches!(self.number, NumberFormat::Uint | NumberFormat::Sint)
    }

    fn needs(self, component: usize) -> bool {
        self.bits[component] != 0 || (component == ALPHA && self.is_blended())
    }

    fn packing(self) -> Packing {
        use NumberFormat::*;
        match (self.bits.into_iter().fold(0, u8::max), self.number) {
            (..=16, Uint) => Packing::Uint16,
            (..=16, Sint) => Packing::Sint16,
            // A half has enough digits for these.
            (..=16, Float) | (..=10, _) => Packing::Float16,
            (16, Unorm) if !self.blends => Packing::Unorm16,
            (16, Snorm) if !self.blends => Packing::Snorm16,
            _ => match [1, 2, ALPHA].map(|component| self.needs(component)) {
                [false, false, false] => Packing::R32,
                [true, false, false] => Packing::Gr32,
                [false, false, true] => Packing::Ar32,
                _ => Packing::Abgr32,
            },
        }
    }

    /// The hardware would keep only the low bits of an integer that is too large for its channel.
    fn clamped(self, b: &mut Builder, component: usize, value: Value) -> Value {
        let bits = self.bits[component];
        match self.number {
            NumberFormat::Uint if bits < 16 => b.with_constant(Op::umin, value, (1 << bits) - 1),
            NumberFormat::Sint if bits < 16 => {
                let half = 1u32 << (bits - 1);
                let (low, high) = (b.u32(half.wrapping_neg()), b.u32(half - 1));
                b.clamp(value, (Op::imax, low), (Op::imin, high))
            }
            _ => value,
        }
    }

    /// The dwords to export.
    fn pack(self, b: &mut Builder, gpu: Target, color: Channels, number: Number) -> Channels {
        let packing = self.packing();
        let converted = |component: usize| {
            let value = color[component]?;
            let wide = match (b.type_of(value), number) {
                (Type::B32, _) if packing == Packing::Float16 => return Some(b.f2f16_rtz(value)),
                _ if packing == Packing::Float16 => return Some(value),
                (Type::B16, Number::Float) => b.f2f(Type::B32, value),
                _ => b.resize(Type::B32, value, number == Number::Int),
            };
            Some(self.clamped(b, component, wide))
        };
        let [red, green, blue, alpha] = [0, 1, 2, 3].map(converted);
        let op = match packing {
            Packing::Ar32 if gpu.has(Feature::ADJACENT_ALPHA) => return [red, alpha, None, None],
            Packing::Float16 => Op::pack,
            Packing::Unorm16 => Op::pack_unorm16,
            Packing::Snorm16 => Op::pack_snorm16,
            Packing::Uint16 => Op::pack_uint16,
            Packing::Sint16 => Op::pack_sint16,
            _ => return [red, green, blue, alpha],
        };
        // A lone component fills its pair, which keeps that one instruction.
        let [low, high] = [(red, green), (blue, alpha)].map(|(first, second)| {
            let pair = [first.or(second)?, second.or(first)?];
            Some(b.emit(op, Type::B32, &pair, Attribute::None))
        });
        [low, high, None, None]
    }
}

/// Exports `outputs`, and gives what was exported. Colours are numbered without gaps.
pub fn finish(
    b: &mut Builder,
    shader: &Shader,
    gpu: Target,
    state: &State,
    outputs: &Slots,
    discards: bool,
) -> Result<Vec<Transfer>, Error> {
    (b.flags, b.line) = (Flags::empty(), Default::default());
    let mut rows = Vec::new();
    let mut depth = [None; 4];
    for (location, channel) in DEPTH_EXPORT.into_iter().zip(&mut depth) {
        let first = location.slot(0);
        *channel = outputs.get(&first).copied();
        rows.extend(channel.map(|_| Transfer { first, mask: 1, packing: Packing::R32 }));
    }
    let target_of = |location: u8| match &state.colors {
        Some(all) => all.get(&location.into()).copied(),
        None => Some(ColorTarget::WIDEST),
    };
    let mut packed = |location: Location, target: ColorTarget, is_needed: bool| {
        let given = channels(outputs, location, 0);
        let color = [0, 1, 2, 3].map(|at| given[at].filter(|_| target.needs(at)));
        let mask = Some(mask_of(color)).filter(|&mask| mask != 0 || is_needed)?;
        rows.push(Transfer { first: location.slot(0), mask, packing: target.packing() });
        let row = shader.outputs.iter().find(|row| row.first.location == location);
        let dwords = target.pack(b, gpu, color, row.map_or(Number::Float, |row| row.number));
        Some((dwords, target.packing().has_pairs()))
    };
    let has_second = outputs.keys().any(|slot| slot.location == Location::SecondColor);
    let dual = target_of(0).filter(|it| it.dual_source && (has_second || state.colors.is_some()));
    let colors: Vec<(Channels, bool)> = match dual {
        Some(target) => [Location::Numbered(0), Location::SecondColor]
            .into_iter()
            .filter_map(|location| packed(location, target, true))
            .collect(),
        None => (0..Location::NUMBERED)
            .filter_map(|number| packed(Location::Numbered(number), target_of(number)?, false))
            .collect(),
    };
    refuse_if(colors.len() > MAX_TARGETS, || format!("writing more than {MAX_TARGETS} colours"))?;

    if mask_of(depth) != 0 {
        export(b, ExportTarget::Depth, depth, colors.is_empty());
    } else if colors.is_empty() && (discards || gpu.has(Hazard::PIXEL_EXPORT_NEEDED)) {
        // Only an export tells the hardware which pixels are left.
        export(b, ExportTarget::nothing(gpu), [None; 4], true);
    }
    if dual.is_some() && gpu.has(Feature::DUAL_SOURCE_TARGETS) {
        let operands: List = colors.iter().flat_map(|each| or_undefined(b, each.0)).collect();
        let (target, packed) = (ExportTarget::DualSource(0).pack() as u8, colors[0].1);
        let mask = mask_of(colors[0].0) | mask_of(colors[1].0);
        let attribute = Attribute::Export { target, mask, done: true, packed };
        b.emit(Op::export_dual_source, Type::Void, &operands, attribute);
        return Ok(rows);
    }
    for (number, &(color, packed)) in colors.iter().enumerate() {
        export_as(b, ExportTarget::Color(number as u8), color, number + 1 == colors.len(), packed);
    }
    Ok(rows)
}
