//! Samples, loads, stores and atomics through an image's descriptor.

use realgar_ir::{AtomicOp, Dimension, ImageAccess, ImageOperands, Op, Type, Value};
use realgar_isa::Opcode::{self, *};
use realgar_isa::image::{self, AddressDword};
use realgar_isa::{Control, Feature, Flags, ImageKind, ImageShape, Modifiers};
use smallvec::SmallVec;

use super::{cache_control, order_of};
use crate::mir::{Arg, Bank};
use crate::select::Selector;
use crate::select::emit::{Args, sources};

const PARTS: [(ImageOperands, Flags); 6] = [
    (ImageOperands::OFFSET, Flags::OFFSETS),
    (ImageOperands::BIAS, Flags::BIAS),
    (ImageOperands::COMPARE, Flags::COMPARE),
    (ImageOperands::GRADIENTS, Flags::GRADIENTS),
    (ImageOperands::LOD, Flags::LOD),
    (ImageOperands::CLAMP, Flags::MIN_LOD),
];

fn kind_of(op: Op, image: ImageAccess) -> ImageKind {
    match (image.dimension, image.arrayed && op != Op::texture_lod) {
        (_, false) if image.multisampled => ImageKind::Multisampled,
        (_, true) if image.multisampled => ImageKind::MultisampledArray,
        (Dimension::D1, false) => ImageKind::D1,
        (Dimension::D1, true) => ImageKind::D1Array,
        (Dimension::D3, _) => ImageKind::D3,
        (Dimension::Cube, _) if op.takes_sampler() => ImageKind::Cube,
        (Dimension::Cube, _) | (_, true) => ImageKind::D2Array,
        (_, false) => ImageKind::D2,
    }
}

fn opcode_of(op: Op, image: ImageAccess, has_narrow_gradients: bool) -> Opcode {
    let parts = PARTS.iter().filter(|row| image.operands.contains(row.0));
    let mut parts: Flags = parts.map(|row| row.1).collect();
    parts.set(Flags::G16, has_narrow_gradients);
    let has_level = parts.intersects(Flags::LOD | Flags::GRADIENTS);
    let job = match (op, image.atomic) {
        (_, Some(atomic)) => return atomic_opcode(atomic),
        (Op::texture_sample_at, _) if !has_level => Flags::SAMPLE | Flags::LOD_ZERO,
        (Op::texture_sample | Op::texture_sample_at, _) => Flags::SAMPLE,
        (Op::texture_gather, _) if !has_level => Flags::SAMPLE | Flags::GATHER | Flags::LOD_ZERO,
        _ if op.is_gather() => Flags::SAMPLE | Flags::GATHER,
        (Op::texture_lod, _) => Flags::QUERY | Flags::SAMPLER,
        (Op::texture_load, _) => Flags::LOAD,
        _ => Flags::STORE,
    };
    Opcode::image(job | parts).expect("the verifier allows only these operands")
}

fn atomic_opcode(op: AtomicOp) -> Opcode {
    match op {
        AtomicOp::IAdd => image_atomic_add,
        AtomicOp::And => image_atomic_and,
        AtomicOp::Or => image_atomic_or,
        AtomicOp::Xor => image_atomic_xor,
        AtomicOp::IMin => image_atomic_smin,
        AtomicOp::UMin => image_atomic_umin,
        AtomicOp::IMax => image_atomic_smax,
        AtomicOp::UMax => image_atomic_umax,
        AtomicOp::Exchange => image_atomic_swap,
        AtomicOp::CompareSwap => image_atomic_cmpswap,
        _ => unreachable!("lowering makes a loop of a float atomic"),
    }
}

impl Selector<'_> {
    pub(in crate::select) fn image(&mut self, value: Value, image: ImageAccess) {
        let (op, ty, operands) = (self.f[value].op, self.f[value].ty, self.f.operands(value));
        if image.dimension == Dimension::Buffer {
            return self.texel_buffer(value, image);
        }
        let layout = image.layout(op);
        let sampler = layout.sampler.map_or(0..0, |at| at..at + ImageAccess::SAMPLER_DWORDS);
        let place = &operands[sampler.end.max(layout.image.end)..layout.data.start];
        let data = &operands[layout.data.clone()];

        let is_half = |at: usize| self.f[operands[at]].ty == Type::B16;
        let (gradients, rest) = (layout.gradients, layout.coordinates.start..layout.data.start);
        let has_narrow_gradients = !gradients.is_empty() && gradients.clone().all(is_half);
        let opcode =
            opcode_of(op, image, has_narrow_gradients && self.e.target.has(image_sample_d_g16));
        let (writes, wants_status) =
            (!data.is_empty(), image.mask & ImageAccess::RESIDENCY != 0 && data.is_empty());
        let texel = data.first().map_or(ty, |&first| self.f[first].ty);
        let mut control = cache_control(self.e.target, image.access, writes);
        control.set(Control::A16, rest.chain(layout.bias).all(is_half));
        // The encoding that has a scope needs no such bit.
        control
            .set(Control::UNORM, sampler.is_empty() && !self.e.target.has(Feature::CACHE_SCOPES));
        control.set(Control::TFE, wants_status);
        let is_packed = texel == Type::B16 && !(wants_status && op.is_gather());
        control.set(Control::D16, is_packed);

        let data = match image.atomic {
            Some(_) => self.atomic_data(data),
            None => self.texel_data(data.iter().copied().map(Some), is_packed),
        };
        let wanted = image.mask & ImageAccess::ALL_COMPONENTS;
        let (components, present) = match op {
            _ if image.atomic.is_some() => ((1 << data.len()) - 1, 0),
            _ if op.is_gather() => (1 << image.channel, ImageAccess::ALL_COMPONENTS),
            _ => (wanted.max(1), wanted.max(1)),
        };
        let shape = ImageShape { kind: kind_of(op, image), components };
        let mut modifiers = Modifiers::from_immediate(shape.pack()).with(control);
        let address = self.image_address(opcode, modifiers, place);
        let descriptor = self.scalar_base(&operands[layout.image]);
        let order = order_of(image.access, self.class_of(image.access, operands[0]), writes);

        if writes {
            let returns = image.atomic.is_some() && self.liveness.is_used(value);
            if image.atomic.is_some() {
                super::make_atomic(self.e.target, &mut modifiers.control, returns);
            }
            let data = self.e.group(Bank::Vector, &data);
            let old: Args =
                data.iter().filter(|_| returns).map(|_| self.e.temp(Bank::Vector)).collect();
            let inst = self.e.push(opcode, &[&old], &[&data, &address, &descriptor], modifiers);
            (inst.order, inst.tie) = (order, returns.then_some(0));
            let dwords = old.len().min(self.dwords(ty));
            return self.values[value.index()][..dwords].copy_from_slice(&old[..dwords]);
        }
        let sampler = self.scalar_base(&operands[sampler]);
        let groups = [&address[..], &descriptor, &sampler];
        let groups = &groups[..opcode.info().operands.len()];
        let loaded = self.e.load_texel(opcode, groups, modifiers, order);
        self.give_texel(value, image.mask, present, &loaded, is_packed);
    }

    /// A half is widened if its neighbours are whole. Each dword may be in any VGPR, up to the
    /// last that the instruction can name, which the rest must follow.
    pub(in crate::select) fn image_address(
        &mut self,
        opcode: Opcode,
        modifiers: Modifiers,
        parts: &[Value],
    ) -> Args {
        let mut parts = parts.iter().copied();
        let mut next = || parts.next().expect("the operands are in the hardware's order");
        let mut dwords = Args::new();
        for dword in image::address(opcode, modifiers, self.e.target) {
            let part = next();
            dwords.push(match dword {
                AddressDword::Halves(_, Some(_)) => self.two_halves(part, next()),
                AddressDword::Whole(_) if self.f[part].ty == Type::B16 => {
                    match opcode.has(Flags::SAMPLER) {
                        true => self.e.dword(v_cvt_f32_f16, sources![self.signed(part)]),
                        false => self.e.dword(v_bfe_i32, sources![self.get(part), 0, 16]),
                    }
                }
                _ => self.get(part)[0],
            });
        }
        let listed = self.e.target.address_list_length(opcode, dwords.len() as u32) as usize - 1;
        let mut address: Args = dwords[..listed].iter().map(|&arg| self.e.vgpr(arg)).collect();
        address.extend(self.e.group(Bank::Vector, &dwords[listed..]));
        address
    }

    /// The dwords of what is stored. A component that is missing is zero.
    pub(super) fn texel_data(
        &mut self,
        components: impl Iterator<Item = Option<Value>>,
        is_packed: bool,
    ) -> Args {
        let components: SmallVec<[_; 4]> = components.collect();
        let dword = |parts: &[Option<Value>]| match *parts {
            [Some(low), Some(high)] => self.two_halves(low, high),
            [Some(low), None] => self.e.dword(v_and_b32, sources![0xffff, self.get(low)]),
            [None, Some(high)] => self.e.dword(v_lshlrev_b32, sources![16, self.get(high)]),
            [Some(only)] => self.get(only)[0],
            _ => Arg::Constant(0),
        };
        components.chunks(1 + usize::from(is_packed)).map(dword).collect()
    }

    /// Names the results in `mask`, given the dwords of the components that are `present`.
    pub(in crate::select) fn give_texel(
        &mut self,
        value: Value,
        mask: u8,
        present: u8,
        loaded: &[Arg],
        is_packed: bool,
    ) {
        let bits = (0..u8::BITS).map(|at| 1 << at).filter(|bit| mask & bit != 0);
        for (result, bit) in self.f.results(value).zip(bits) {
            let index = (present & (bit - 1)).count_ones() as usize;
            self.values[result.index()][0] = match is_packed {
                _ if bit == ImageAccess::RESIDENCY => loaded[loaded.len() - 1],
                false => loaded[index],
                true if index.is_multiple_of(2) => loaded[index / 2],
                true => {
                    self.high_halves.insert(result, loaded[index / 2]);
                    self.e.dword(v_lshrrev_b32, sources![16, loaded[index / 2]])
                }
            };
        }
    }
}
