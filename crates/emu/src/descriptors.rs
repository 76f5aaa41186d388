//! Between the views of [`realgar_memory`] and the descriptors that a driver writes for them.

use std::array::from_fn;

use realgar_isa::{
    BufferDescriptor, ChannelSelect, FormatNumbering, Hazard, ImageDescriptor, ImageFields,
    ImageKind, NumberFormat, SamplerDescriptor, Target, TexelFormat,
};
use realgar_memory::{
    AddressMode, Border, Compare, Dimension, Filter, Format, Image, Numeric, Order, Reduction,
    Sampler, Source, Swizzle, TexelBuffer,
};

#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
pub enum DescriptorError {
    #[error("the GPU has no images of format {0}")]
    ImageFormat(Format),
    #[error("the GPU has no texel buffers of format {0}")]
    BufferFormat(Format),
    #[error("an image is too large, or too loosely aligned, for a descriptor")]
    Shape,
    #[error("a descriptor has an unknown {0}")]
    Unknown(&'static str),
}

type Result<T> = std::result::Result<T, DescriptorError>;

/// Pairs of the same thing, to be looked up either way.
struct Table<A: 'static, B: 'static>(&'static str, &'static [(A, B)]);

impl<A: Copy + PartialEq, B: Copy + PartialEq> Table<A, B> {
    fn encode(&self, value: A) -> B {
        self.1.iter().find(|row| row.0 == value).expect("the table has every value").1
    }

    fn decode(&self, code: B) -> Result<A> {
        let row = self.1.iter().find(|row| row.1 == code);
        row.map(|row| row.0).ok_or(DescriptorError::Unknown(self.0))
    }
}

const NUMBERS: Table<Numeric, NumberFormat> = Table(
    "number format",
    &[
        (Numeric::Unorm, NumberFormat::Unorm),
        (Numeric::Snorm, NumberFormat::Snorm),
        (Numeric::Uscaled, NumberFormat::Uscaled),
        (Numeric::Sscaled, NumberFormat::Sscaled),
        (Numeric::Uint, NumberFormat::Uint),
        (Numeric::Sint, NumberFormat::Sint),
        (Numeric::Srgb, NumberFormat::Srgb),
        (Numeric::Float, NumberFormat::Float),
        (Numeric::Ufloat, NumberFormat::Float),
        (Numeric::SharedExponent, NumberFormat::Float),
    ],
);

const WRAPS: Table<AddressMode, u16> = {
    use AddressMode::*;
    Table(
        "address mode",
        &[
            (Repeat, 0),
            (MirroredRepeat, 1),
            (ClampToEdge, 2),
            (MirrorClampToEdge, 3),
            (ClampToBorder, 6),
        ],
    )
};

const COMPARISONS: Table<Compare, u16> = {
    use Compare::*;
    Table(
        "comparison",
        &[
            (Never, 0),
            (Less, 1),
            (Equal, 2),
            (LessOrEqual, 3),
            (Greater, 4),
            (NotEqual, 5),
            (GreaterOrEqual, 6),
            (Always, 7),
        ],
    )
};

const BORDERS: Table<Border, u16> = {
    use Border::*;
    Table("border colour", &[(TransparentBlack, 0), (OpaqueBlack, 1), (OpaqueWhite, 2)])
};

const REDUCTIONS: Table<Reduction, u16> = {
    use Reduction::*;
    Table("reduction", &[(WeightedAverage, 0), (Min, 1), (Max, 2)])
};

const FILTERS: Table<Filter, u16> = Table("filter", &[(Filter::Nearest, 0), (Filter::Linear, 1)]);
const MIP_FILTERS: Table<Filter, u16> =
    Table("mip filter", &[(Filter::Nearest, 1), (Filter::Linear, 2)]);

/// The dimension, and whether it is an array and multisampled. Any cube may be one of an array.
const KINDS: Table<(Dimension, bool, bool), ImageKind> = Table(
    "kind of image",
    &[
        ((Dimension::D1, false, false), ImageKind::D1),
        ((Dimension::D2, false, false), ImageKind::D2),
        ((Dimension::D3, false, false), ImageKind::D3),
        ((Dimension::Cube, true, false), ImageKind::Cube),
        ((Dimension::Cube, false, false), ImageKind::Cube),
        ((Dimension::D1, true, false), ImageKind::D1Array),
        ((Dimension::D2, true, false), ImageKind::D2Array),
        ((Dimension::D2, false, true), ImageKind::Multisampled),
        ((Dimension::D2, true, true), ImageKind::MultisampledArray),
    ],
);

/// The hardware's format for the same bytes, and the channels that give the view's components.
fn hardware_format(format: Format, swizzle: Swizzle) -> (TexelFormat, [ChannelSelect; 4]) {
    use ChannelSelect::*;
    if format.is_integer() && format.bits == [64, 0, 0, 0] {
        // The halves of red, and then those of alpha.
        let halves = TexelFormat { bits: [32, 32, 0, 0], number: NumberFormat::Uint };
        return (halves, [X, Y, One, Zero]);
    }
    let held = &format.order.components()[..format.components()];
    let channels = swizzle.0.map(|source| match source {
        Source::Component(component)
            if let Some(channel) = held.iter().position(|&each| each == component.into()) =>
        {
            ChannelSelect::IN_ORDER[channel]
        }
        Source::One | Source::Component(3) => One,
        _ => Zero,
    });
    (TexelFormat { bits: format.bits, number: NUMBERS.encode(format.numeric) }, channels)
}

/// The reverse of [`hardware_format`], for channels that lie in `order`.
pub(crate) fn memory_format(
    TexelFormat { bits, number }: TexelFormat,
    order: Order,
    channels: [ChannelSelect; 4],
) -> Result<(Format, Swizzle)> {
    let numeric = match bits {
        [11, 11, 10, 0] => Numeric::Ufloat,
        [9, 9, 9, 5] => Numeric::SharedExponent,
        _ => NUMBERS.decode(number)?,
    };
    let sources = channels.map(|select| {
        match ChannelSelect::IN_ORDER.iter().position(|&each| each == select) {
            Some(channel) => Source::Component(order.components()[channel] as u8),
            None if select == ChannelSelect::One => Source::One,
            None => Source::Zero,
        }
    });
    let order = if bits.contains(&24) { Order::Depth } else { order };
    Ok((Format { bits, numeric, order }, Swizzle(sources)))
}

pub fn encode_texel_buffer(buffer: &TexelBuffer, target: Target) -> Result<[u32; 4]> {
    let (format, channels) = hardware_format(buffer.format, Swizzle::IDENTITY);
    let plain = BufferDescriptor::structured(target, buffer.address, format.size(), buffer.texels);
    let format = format.buffer_code(target).ok_or(DescriptorError::BufferFormat(buffer.format))?;
    Ok(BufferDescriptor { format, channels, ..plain }.pack(target))
}

pub fn encode_image(image: &Image, target: Target) -> Result<[u32; 8]> {
    let (format, channels) = hardware_format(image.format, image.swizzle);
    let row =
        TexelFormat::of_images(FormatNumbering::of_images(target)).find(|row| row.0 == format);
    let is_multisampled = image.samples > 1;
    let dimension = match image.dimension {
        Dimension::D1 if target.has(Hazard::FLAT_1D_IMAGES) => Dimension::D2,
        other => other,
    };
    let shape = (dimension, image.arrayed, is_multisampled);
    let kind = KINDS.1.iter().find(|row| row.0 == shape).ok_or(DescriptorError::Shape)?.1;
    let last = |first: u32, count: u32| first.wrapping_add(count).wrapping_sub(1);
    let level = |level| if is_multisampled { image.samples.ilog2() } else { level };
    let orders = ImageDescriptor::BORDER_ORDERS;
    let border_order = (orders.iter().position(|each| each == image.format.order.components()))
        .filter(|_| ImageFields::of(target).border_order.exists());
    let descriptor = ImageDescriptor {
        base: image.address,
        format: row.ok_or(DescriptorError::ImageFormat(image.format))?.1,
        kind,
        last_column: last(0, image.extent[0]),
        last_row: last(0, image.extent[1]),
        last_slice: match image.dimension {
            Dimension::D3 => last(0, image.extent[2]),
            _ => last(image.base_layer, image.layers),
        },
        base_layer: image.base_layer,
        base_level: image.base_level,
        last_level: level(last(image.base_level, image.levels)),
        last_stored_level: level(last(0, image.stored_levels)),
        channels,
        border_order: border_order.unwrap_or(0) as u8,
    };
    let words = descriptor.pack(target);
    let fits = ImageDescriptor::unpack(words, target) == Some(descriptor);
    if fits && image.samples.is_power_of_two() { Ok(words) } else { Err(DescriptorError::Shape) }
}

/// Where the descriptor has no field for it, the order is that of the channels which it selects.
fn order_of(descriptor: &ImageDescriptor, target: Target) -> Option<Order> {
    let mut orders = [Order::Rgba, Order::Bgra, Order::Abgr, Order::Argb].into_iter();
    if ImageFields::of(target).border_order.exists() {
        let components =
            ImageDescriptor::BORDER_ORDERS.get(usize::from(descriptor.border_order))?;
        return orders.find(|order| components == order.components());
    }
    let is_undone = |order: &Order| {
        let mut held = order.components().iter().zip(ChannelSelect::IN_ORDER).take(3);
        held.all(|(&component, channel)| descriptor.channels[component] == channel)
    };
    orders.find(is_undone).or(Some(Order::Rgba))
}

/// A view that reads and writes as the one that was encoded, though its fields may differ.
pub fn decode_image(words: [u32; 8], target: Target) -> Result<Image> {
    let unknown = DescriptorError::Unknown;
    let descriptor = ImageDescriptor::unpack(words, target).ok_or(unknown("kind of image"))?;
    let mut formats = TexelFormat::of_images(FormatNumbering::of_images(target));
    let (format, _) = formats.find(|row| row.1 == descriptor.format).ok_or(unknown("format"))?;
    let order = order_of(&descriptor, target).ok_or(unknown("border order"))?;
    let (format, swizzle) = memory_format(format, order, descriptor.channels)?;
    let (dimension, arrayed, is_multisampled) = KINDS.decode(descriptor.kind)?;
    let count = |first: u32, last: u32| (last + 1).saturating_sub(first);
    let extent = [descriptor.last_column + 1, descriptor.last_row + 1, descriptor.last_slice + 1];
    let extent = from_fn(|axis| if axis < dimension.axes() { extent[axis] } else { 1 });
    let mut image =
        Image { swizzle, arrayed, ..Image::new(descriptor.base, format, dimension, extent) };
    if dimension != Dimension::D3 {
        image.base_layer = descriptor.base_layer;
        image.layers = count(descriptor.base_layer, descriptor.last_slice);
    }
    if is_multisampled {
        image.samples = 1 << descriptor.last_level;
    } else {
        image.stored_levels = descriptor.last_stored_level + 1;
        image.base_level = descriptor.base_level;
        image.levels = count(descriptor.base_level, descriptor.last_level);
    }
    Ok(image)
}

pub fn encode_sampler(sampler: &Sampler, target: Target) -> [u32; 4] {
    let [wrap_x, wrap_y, wrap_z] = sampler.address_modes.map(|mode| WRAPS.encode(mode));
    let [lod_bias, min_lod, max_lod] =
        sampler.lods().map(|lod| (lod * Sampler::LOD_STEPS) as i16 as u16);
    let descriptor = SamplerDescriptor {
        wrap_x,
        wrap_y,
        wrap_z,
        compare: COMPARISONS.encode(sampler.compare),
        unnormalized: sampler.unnormalized.into(),
        truncates: ([sampler.mag_filter, sampler.min_filter] == [Filter::Nearest; 2]).into(),
        reduction: REDUCTIONS.encode(sampler.reduction),
        min_lod,
        max_lod,
        lod_bias,
        mag_filter: FILTERS.encode(sampler.mag_filter),
        min_filter: FILTERS.encode(sampler.min_filter),
        mip_filter: MIP_FILTERS.encode(sampler.mip_filter),
        border: BORDERS.encode(sampler.border),
    };
    descriptor.pack(target)
}

pub fn decode_sampler(words: [u32; 4], target: Target) -> Result<Sampler> {
    let descriptor = SamplerDescriptor::unpack(words, target);
    let [x, y, z] =
        [descriptor.wrap_x, descriptor.wrap_y, descriptor.wrap_z].map(|code| WRAPS.decode(code));
    Ok(Sampler {
        mag_filter: FILTERS.decode(descriptor.mag_filter)?,
        min_filter: FILTERS.decode(descriptor.min_filter)?,
        mip_filter: MIP_FILTERS.decode(descriptor.mip_filter)?,
        address_modes: [x?, y?, z?],
        border: BORDERS.decode(descriptor.border)?,
        lod_bias: f32::from(descriptor.signed_lod_bias()) / Sampler::LOD_STEPS,
        min_lod: f32::from(descriptor.min_lod) / Sampler::LOD_STEPS,
        max_lod: f32::from(descriptor.max_lod) / Sampler::LOD_STEPS,
        compare: COMPARISONS.decode(descriptor.compare)?,
        reduction: REDUCTIONS.decode(descriptor.reduction)?,
        unnormalized: descriptor.unnormalized != 0,
    })
}
