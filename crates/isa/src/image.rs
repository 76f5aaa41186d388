//! Which image instruction does a job, and what it wants in its registers.

use smallvec::SmallVec;

use crate::{Control, Feature, Flags, ImageShape, Modifiers, Opcode, Target};

/// The dimensions of an image, in an instruction or a descriptor.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum ImageKind {
    D1,
    D2,
    D3,
    /// To a sampler: s and t from 1 to 2, and the face plus 8 times the layer. Otherwise as an
    /// array of faces.
    Cube,
    D1Array,
    D2Array,
    Multisampled,
    MultisampledArray,
}

impl ImageKind {
    pub const ALL: [Self; 8] = {
        use ImageKind::*;
        [D1, D2, D3, Cube, D1Array, D2Array, Multisampled, MultisampledArray]
    };

    /// The coordinates that have gradients and offsets.
    pub fn axes(self) -> u8 {
        match self {
            Self::D1 | Self::D1Array => 1,
            Self::D3 => 3,
            _ => 2,
        }
    }

    pub fn has_layer(self) -> bool {
        matches!(self, Self::Cube | Self::D1Array | Self::D2Array | Self::MultisampledArray)
    }

    pub fn is_multisampled(self) -> bool {
        matches!(self, Self::Multisampled | Self::MultisampledArray)
    }
}

/// A value in an image address. With a sampler all but `Offsets` are floats; without, integers.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Part {
    /// Six signed bits for each axis, a byte apart.
    Offsets,
    Bias,
    Reference,
    /// How an axis changes with a pixel's x (0) or y (1).
    Gradient {
        direction: u8,
        axis: u8,
    },
    Coordinate(u8),
    Layer,
    Sample,
    Lod,
    MinLod,
    /// One dword of a node's pointer, and then of the ray's extent, origin, direction and inverse.
    Ray(u8),
}

/// What one register of an image address holds.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum AddressDword {
    Whole(Part),
    /// The low half, and the high half if it is used.
    Halves(Part, Option<Part>),
}

impl Opcode {
    /// The image load, store, sample, gather or query that has exactly these flags.
    pub fn image(flags: Flags) -> Option<Self> {
        let mut images = Self::ALL[Self::image_load as usize..].iter().copied();
        images.find(|opcode| opcode.info().flags == flags | Flags::READS_EXEC)
    }

    /// Whether it takes its level of detail from the coordinates in all four lanes of a quad.
    pub fn has_implicit_gradients(self) -> bool {
        let explicit = Flags::GRADIENTS | Flags::LOD | Flags::LOD_ZERO;
        self.has(Flags::SAMPLER) && !self.info().flags.intersects(explicit)
    }
}

const RAY_DWORDS: u8 = 12;
/// Where the pointer, the extent and the three vectors start.
const RAY_STARTS: [u32; 5] = [0, 2, 3, 6, 9];

/// The dwords of an address at which the registers start that an address list names.
pub fn list_starts(opcode: Opcode, dwords: u32, target: Target) -> SmallVec<[u32; 16]> {
    match opcode.has(Flags::RAY) && target.has(Feature::PARTIAL_ADDRESS_LIST) {
        true => SmallVec::from_slice(&RAY_STARTS),
        false => (0..target.address_list_length(opcode, dwords)).collect(),
    }
}

/// How many registers a [`VgprList`](crate::VgprList) has. That of a ray has every dword's.
pub fn listed(opcode: Opcode, dwords: u32, target: Target) -> u32 {
    if opcode.has(Flags::RAY) { dwords } else { target.address_list_length(opcode, dwords) }
}

/// The modifiers that a ray's instruction must have.
pub fn ray_modifiers(target: Target) -> Modifiers {
    let shape = ImageShape { kind: ImageKind::D1, components: 0b1111 };
    let control = if target.has(Feature::CACHE_SCOPES) { Control::empty() } else { Control::UNORM };
    Modifiers::from_immediate(shape.pack()).with(control)
}

/// The address of an image instruction, in order.
pub fn address(
    opcode: Opcode,
    modifiers: Modifiers,
    target: Target,
) -> SmallVec<[AddressDword; 12]> {
    if opcode.has(Flags::RAY) {
        return (0..RAY_DWORDS).map(|at| AddressDword::Whole(Part::Ray(at))).collect();
    }
    let kind = ImageShape::unpack(modifiers.immediate()).kind;
    let mut dwords = SmallVec::new();
    // Each group starts a register.
    let mut group = |is_narrow: bool, parts: &[(bool, Part)]| {
        let mut parts = parts.iter().filter_map(|&(is_there, part)| is_there.then_some(part));
        while let Some(part) = parts.next() {
            dwords.push(match is_narrow {
                true => AddressDword::Halves(part, parts.next()),
                false => AddressDword::Whole(part),
            });
        }
    };
    let (has, is_narrow) = (|flag| opcode.has(flag), modifiers.has(Control::A16));
    group(false, &[(has(Flags::OFFSETS), Part::Offsets)]);
    group(is_narrow, &[(has(Flags::BIAS), Part::Bias)]);
    group(false, &[(has(Flags::COMPARE), Part::Reference)]);
    for direction in (0..2).filter(|_| has(Flags::GRADIENTS)) {
        let gradient = |axis| (axis < kind.axes(), Part::Gradient { direction, axis });
        let follows_rest = is_narrow && !target.has(Opcode::image_sample_d_g16);
        group(has(Flags::G16) || follows_rest, &[0, 1, 2].map(gradient));
    }
    let is_placed = opcode != Opcode::image_get_resinfo;
    let coordinate = |axis| (is_placed && axis < kind.axes(), Part::Coordinate(axis));
    let rest = [
        coordinate(0),
        coordinate(1),
        coordinate(2),
        (is_placed && kind.has_layer(), Part::Layer),
        (is_placed && kind.is_multisampled(), Part::Sample),
        (has(Flags::LOD), Part::Lod),
        (has(Flags::MIN_LOD), Part::MinLod),
    ];
    group(is_narrow, &rest);
    dwords
}

/// The registers of an image instruction's data, without the status of [`Control::TFE`].
pub fn data_dwords(opcode: Opcode, modifiers: Modifiers) -> u32 {
    let chosen = ImageShape::unpack(modifiers.immediate()).components.count_ones();
    let components = if opcode.has(Flags::GATHER) { 4 } else { chosen.max(1) };
    components.div_ceil(if modifiers.has(Control::D16) { 2 } else { 1 })
}

/// The registers that an image instruction or a buffer load writes.
pub fn result_dwords(opcode: Opcode, modifiers: Modifiers) -> u32 {
    let data = match opcode.info().definitions[0].ty {
        crate::Type::Texel => data_dwords(opcode, modifiers),
        ty => ty.dwords(),
    };
    data + u32::from(modifiers.has(Control::TFE))
}

pub(crate) fn check(
    opcode: Opcode,
    modifiers: Modifiers,
    target: Target,
) -> Result<(), &'static str> {
    let ImageShape { kind, components } = ImageShape::unpack(modifiers.immediate());
    let components_fit = match opcode {
        Opcode::image_atomic_cmpswap => matches!(components, 0b11 | 0b1111),
        _ if opcode.has(Flags::ATOMIC) => matches!(components, 0b1 | 0b11),
        _ if opcode.has(Flags::GATHER) => components.is_power_of_two(),
        _ => components != 0,
    };
    // LLVM has no form of a gather with both 16-bit data and a status.
    let converts = opcode.info().flags.intersects(Flags::LOAD | Flags::STORE)
        && !(opcode.has(Flags::GATHER) && modifiers.has(Control::TFE));
    let kind_fits = match opcode {
        _ if !target.has(Feature::IMAGE_DIMENSIONS) => true,
        Opcode::image_msaa_load => kind.is_multisampled(),
        _ if opcode.has(Flags::GATHER) => kind.axes() == 2 && !kind.is_multisampled(),
        Opcode::image_get_resinfo => true,
        _ => {
            !(opcode.info().flags.intersects(Flags::SAMPLER | Flags::LOD) && kind.is_multisampled())
        }
    };
    match () {
        () if opcode.has(Flags::RAY) && modifiers != ray_modifiers(target) => {
            Err("a ray takes no modifiers")
        }
        () if !components_fit => Err("this image instruction cannot take these components"),
        () if !kind_fits => Err("this image instruction cannot take these dimensions"),
        () if modifiers.has(Control::D16) && !converts => Err("this data cannot have 16 bits"),
        () => Ok(()),
    }
}
