//! Fetches vertex attributes.
//!
//! Channels that need no conversion are plain dwords, which may be loaded from any address. The
//! rest take typed loads, each as large as is safe for what is known of its address.

use std::collections::BTreeMap;

use realgar_ir::abi::{Content, VertexDescriptor};
use realgar_ir::{
    Access, Alignment, Attribute, Builder, IoSlot, List, Location, MemoryAccess, Number, Op,
    Shader, Type, Value, Values,
};
use realgar_isa::{Feature, Hazard, NumberFormat, Target, VertexFormat};

use super::{Slots, slot_of};
use crate::layout::{Layout, load_table};
use crate::state::{State, VertexAttribute, VertexBuffer};
use crate::{Error, arithmetic, bindings};

const ALPHA: u32 = 3;
const DWORDS_IN_A_LOAD: u32 = 4;

/// All that a shader fetches.
#[derive(Default)]
pub struct Plan {
    pub descriptors: Vec<VertexDescriptor>,
    fetches: Vec<Fetch>,
    /// The slots that are not in memory, with their bits.
    constants: Vec<(IoSlot, Type, u64)>,
}

/// What is read of one attribute, at one width.
struct Fetch {
    attribute: VertexAttribute,
    descriptor: usize,
    divisor: Option<u32>,
    /// The attribute's address is `.1` more than a multiple of `.0`.
    address: (u32, u32),
    ty: Type,
    /// Each slot with its channel in memory; or, of a 64-bit format, its dword.
    slots: Vec<(IoSlot, u32)>,
}

/// One buffer, with each location in turn as 32-bit channels.
fn default_buffer(shader: &Shader) -> VertexBuffer {
    let (mut attributes, mut stride) = (Vec::new(), 0);
    for rows in shader.inputs.chunk_by(|a, b| a.first.location == b.first.location) {
        let Location::Numbered(location) = rows[0].first.location else { continue };
        let count = rows.iter().map(|row| row.first.component + row.components).fold(1, u8::max);
        let number = match rows[0].number {
            Number::Float => NumberFormat::Float,
            Number::Int => NumberFormat::Sint,
            Number::Uint => NumberFormat::Uint,
        };
        let bits = [0, 1, 2, 3].map(|channel| if channel < count { 32 } else { 0 });
        let format = VertexFormat { bits, number, is_bgr: false };
        attributes.push(VertexAttribute { location: location.into(), offset: stride, format });
        stride += size(format);
    }
    VertexBuffer { stride, divisor: None, alignment: 4, attributes }
}

fn size(format: VertexFormat) -> u32 {
    format.bits.iter().map(|&width| u32::from(width)).sum::<u32>() / 8
}

fn is_wide(format: VertexFormat) -> bool {
    format.channel_size() == Some(8)
}

fn is_integer(format: VertexFormat) -> bool {
    matches!(format.number, NumberFormat::Uint | NumberFormat::Sint)
}

/// What Vulkan has an attribute's address be a multiple of, as far as any load needs it.
fn least_alignment(format: VertexFormat) -> u32 {
    format.channel_size().unwrap_or(4).min(4)
}

fn one(ty: Type, is_integer: bool) -> u64 {
    if is_integer { 1 } else { realgar_ir::float::from_host(ty, 1.0) }
}

impl Plan {
    /// `inputs` are the live instructions that read an attribute.
    pub fn new(shader: &Shader, state: &State, inputs: &[Value]) -> Result<Self, Error> {
        let typed_slot = |&value: &Value| (slot_of(&shader.body, value).0, shader.body[value].ty);
        let read: BTreeMap<IoSlot, Type> = inputs.iter().map(typed_slot).collect();
        let default = state.vertex_buffers.is_none().then(|| default_buffer(shader));
        let buffers = state.vertex_buffers.as_deref().unwrap_or(default.as_slice());
        let mut plan = Self::default();
        for (slot, ty) in read {
            let Location::Numbered(location) = slot.location else {
                return Err(Error::Unsupported("a built-in value as a vertex attribute".into()));
            };
            // Three or four 64-bit channels take two locations.
            let find = |(binding, buffer): (u32, &VertexBuffer)| {
                buffer.attributes.iter().find_map(|&attribute| {
                    let after = u32::from(location).checked_sub(attribute.location)?;
                    let fills = after <= u32::from(size(attribute.format) > 16);
                    fills.then_some((binding, attribute, 4 * after + u32::from(slot.component)))
                })
            };
            let Some((binding, attribute, component)) = (0..).zip(buffers).find_map(find) else {
                let row = shader.inputs.iter().find(|row| row.contains(slot));
                let row = row.filter(|row| slot.component == 3 && row.width != Type::B64);
                let bits = row.map_or(0, |row| one(ty, row.number != Number::Float));
                plan.constants.push((slot, ty, bits));
                continue;
            };
            let format = attribute.format;
            let (channel, half) =
                if is_wide(format) { (component / 2, component % 2) } else { (component, 0) };
            if channel >= format.channels() {
                let whole = one(if is_wide(format) { Type::B64 } else { ty }, is_integer(format));
                plan.constants.push((
                    slot,
                    ty,
                    if channel == ALPHA { whole >> (32 * half) } else { 0 },
                ));
                continue;
            }
            let held = if format.is_bgr && component < ALPHA { 2 - component } else { component };
            let buffer = (binding, &buffers[binding as usize]);
            plan.fetch_of(buffer, attribute, ty, state.robust)?.slots.push((slot, held));
        }
        Ok(plan)
    }

    fn fetch_of(
        &mut self,
        (binding, buffer): (u32, &VertexBuffer),
        attribute: VertexAttribute,
        ty: Type,
        robust: bool,
    ) -> Result<&mut Fetch, Error> {
        let is_same = |it: &Fetch| (it.attribute.location, it.ty) == (attribute.location, ty);
        if let Some(known) = self.fetches.iter().position(is_same) {
            return Ok(&mut self.fetches[known]);
        }
        let (least, location) = (least_alignment(attribute.format), attribute.location);
        // An attribute at an offset that suits it shows that the buffer is aligned for it.
        let shown =
            buffer.attributes.iter().map(|each| (each.offset, least_alignment(each.format)));
        let base = shown.filter(|(offset, unit)| offset.is_multiple_of(*unit)).map(|it| it.1);
        let base = base.fold(buffer.alignment, u32::max);
        let alignment = 1 << (base | buffer.stride).trailing_zeros();
        let address = match base >= least {
            true => (alignment, attribute.offset),
            false => (1 << (least | buffer.stride).trailing_zeros(), 0),
        };
        if !(address.0 | address.1).is_multiple_of(least) {
            let why =
                format!("the attribute at location {location} is not aligned to {least} bytes");
            return Err(Error::Mismatch(why));
        }
        // Bounds are checked by element, so an exact check takes a descriptor for each extent.
        let extent = attribute.offset + size(attribute.format);
        let serves =
            |it: &VertexDescriptor| it.binding == binding && (!robust || it.extent == extent);
        let descriptor = self.descriptors.iter().position(serves).unwrap_or_else(|| {
            self.descriptors.push(VertexDescriptor { binding, extent });
            self.descriptors.len() - 1
        });
        self.descriptors[descriptor].extent = self.descriptors[descriptor].extent.max(extent);
        let (divisor, slots) = (buffer.divisor, Vec::new());
        self.fetches.push(Fetch { attribute, descriptor, divisor, address, ty, slots });
        Ok(self.fetches.last_mut().expect("it was just added"))
    }

    /// The arguments that its indices are made from.
    pub fn arguments(&self) -> impl Iterator<Item = Content> {
        self.fetches.iter().flat_map(|fetch| match fetch.divisor {
            None => [Content::BaseVertex, Content::VertexId],
            Some(0) => [Content::BaseInstance; 2],
            Some(_) => [Content::BaseInstance, Content::InstanceId],
        })
    }

    pub fn emit(&self, b: &mut Builder, layout: &Layout, target: Target) -> Slots {
        let constants = self.constants.iter();
        let mut slots: Slots = constants.map(|&(slot, ty, bits)| (slot, b.int(ty, bits))).collect();
        for fetch in &self.fetches {
            let mut record = descriptor(b, layout, fetch.descriptor as u32);
            record.extend([element(b, layout, fetch.divisor), b.u32(0)]);
            let mut wanted = fetch.slots.iter().fold(0, |mask, it| mask | 1 << it.1);
            while wanted != 0 {
                let (first, loaded) = fetch.load(b, target, &record, wanted);
                for &(slot, channel) in &fetch.slots {
                    if let Some(value) = (first..).zip(loaded.clone()).find(|it| it.0 == channel) {
                        slots.insert(slot, fetch.finish(b, target, channel, value.1));
                        wanted &= !(1 << channel);
                    }
                }
            }
        }
        slots
    }
}

fn descriptor(b: &mut Builder, layout: &Layout, number: u32) -> List {
    if let Some(inline) = layout.argument(b, Content::VertexBuffer(number)) {
        return inline.collect();
    }
    let table = layout.pointer(b, Content::VertexBufferTable).expect("it is in one or the other");
    load_table(b, table, None, number * bindings::SMALL_DESCRIPTOR, 4)
}

fn element(b: &mut Builder, layout: &Layout, divisor: Option<u32>) -> Value {
    let (base, step) = match divisor {
        None => (Content::BaseVertex, layout.dword(b, Content::VertexId)),
        Some(0) => (Content::BaseInstance, b.u32(0)),
        Some(divisor) => {
            let operands = [layout.dword(b, Content::InstanceId), b.u32(divisor)];
            (Content::BaseInstance, arithmetic::lower(b, Op::udiv, Type::B32, &operands))
        }
    };
    let base = layout.dword(b, base);
    b.iadd(base, step)
}

/// The channels from `first` up to the last that is wanted among the next `count`.
fn reach(wanted: u32, first: u32, count: u32) -> u32 {
    u32::BITS - (wanted >> first & ((1 << count) - 1)).leading_zeros()
}

/// Two bits of alpha as `number` has them, from what they are without a sign.
fn signed_alpha(b: &mut Builder, number: NumberFormat, unsigned: Value) -> Value {
    const EXPONENT_SHIFT: u32 = f32::MANTISSA_DIGITS - 1;
    let (bits, shift) = match number {
        NumberFormat::Sint => (unsigned, 0),
        NumberFormat::Sscaled => (b.f2u(Type::B32, unsigned), 0),
        // The exponents of 0, 1/3, 2/3 and 1 end in the bits that these were made from.
        NumberFormat::Snorm => (unsigned, EXPONENT_SHIFT),
        _ => return unsigned,
    };
    let (shift, width) = (b.u32(shift), b.u32(2));
    let signed = b.ibfe(bits, shift, width);
    if number == NumberFormat::Sint {
        return signed;
    }
    let scaled = b.i2f(Type::B32, signed);
    if number == NumberFormat::Snorm { b.with_float(Op::fmax, scaled, -1.0) } else { scaled }
}

impl Fetch {
    /// Loads the lowest channel of `wanted`, and what can come with it. Gives the first channel.
    fn load(
        &self,
        b: &mut Builder,
        target: Target,
        record: &[Value],
        wanted: u32,
    ) -> (u32, Values) {
        let (format, lowest) = (self.attribute.format, wanted.trailing_zeros());
        // A typed load would saturate an integer that it narrows.
        let is_plain = is_wide(format)
            || (format.channel_size() == Some(4) && (self.ty == Type::B32 || is_integer(format)));
        let (op, ty, first, count, code) = if is_plain {
            (Op::load_record, Type::B32, lowest, reach(wanted, lowest, DWORDS_IN_A_LOAD), 0)
        } else {
            let (first, channels) = self.typed_piece(target, wanted);
            let code = format.fetched_as(channels, target).and_then(|it| it.buffer_code(target));
            let code = code.expect("a safe fetch has a format");
            let ty = if target.has(Feature::PACKED_D16) { self.ty } else { Type::B32 };
            (Op::load_typed_buffer, ty, first, reach(wanted, first, channels), code)
        };
        let skipped = first * least_alignment(format);
        let offset = self.attribute.offset + skipped;
        let near = offset % target.limits().buffer_offset.end as u32;
        let alignment = Alignment::of(self.address.0).plus(self.address.1 + skipped);
        let memory = MemoryAccess { offset: near, alignment, access: Access::UNCHANGING };
        let operands: List = record.iter().copied().chain([b.u32(offset - near)]).collect();
        let attribute = Attribute::Record { format: code, memory };
        (first, b.emit_many(op, ty, count as usize, &operands, attribute))
    }

    /// What the shader reads, from what was loaded.
    fn finish(&self, b: &mut Builder, target: Target, channel: u32, mut value: Value) -> Value {
        let format = self.attribute.format;
        if channel == ALPHA
            && format.channel_size().is_none()
            && target.has(Hazard::UNSIGNED_PACKED_ALPHA)
        {
            value = signed_alpha(b, format.number, value);
        }
        match b.type_of(value) == self.ty || is_integer(format) || is_wide(format) {
            true => b.resize(self.ty, value, false),
            false => b.f2f(self.ty, value),
        }
    }

    /// The first channel and the size of the safe fetch that gets furthest, and of those the least.
    fn typed_piece(&self, target: Target, wanted: u32) -> (u32, u32) {
        let (format, lowest) = (self.attribute.format, wanted.trailing_zeros());
        let Some(channel_size) = format.channel_size() else { return (0, format.channels()) };
        let piece = |first: u32| {
            let address = (self.address.0, self.address.1 + first * channel_size);
            let available = format.channels() - first;
            let safe = |count| format.safe_fetch(target, address, count, available);
            let needed = reach(wanted, first, safe(reach(wanted, first, available))?);
            (needed > 0).then_some((first + needed, first, safe(needed.max(1))?))
        };
        let (_, first, channels) =
            (0..=lowest).filter_map(piece).max().expect("one aligned channel is always safe");
        (first, channels)
    }
}
