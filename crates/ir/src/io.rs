//! The inputs and outputs of vertex and fragment shaders.

use bitflags::bitflags;

use crate::{SystemValue, Type};

/// Up to four components that pass between stages, or eight for distances.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Location {
    /// A vertex attribute, a varying or a colour: below [`Location::NUMBERED`].
    Numbered(u8),
    /// The second source of dual-source blending.
    SecondColor,
    Position,
    PointSize,
    ClipDistance,
    CullDistance,
    Layer,
    Viewport,
    PrimitiveId,
    /// From 0 to 1 across a point. The rasteriser makes it, and it is interpolated.
    PointCoord,
    Depth,
    Stencil,
    SampleMask,
}

impl Location {
    pub const NUMBERED: u8 = 32;

    /// Where its components start among all slots, and how many it has.
    const fn extent(self) -> (usize, u8) {
        let after = 4 * Self::NUMBERED as usize;
        match self {
            Self::Numbered(number) => (4 * number as usize, 4),
            Self::SecondColor => (after, 4),
            Self::Position => (after + 4, 4),
            Self::PointSize => (after + 8, 1),
            Self::ClipDistance => (after + 9, 8),
            Self::CullDistance => (after + 17, 8),
            Self::Layer => (after + 25, 1),
            Self::Viewport => (after + 26, 1),
            Self::PrimitiveId => (after + 27, 1),
            Self::PointCoord => (after + 28, 2),
            Self::Depth => (after + 30, 1),
            Self::Stencil => (after + 31, 1),
            Self::SampleMask => (after + 32, 1),
        }
    }

    pub const fn components(self) -> u8 {
        self.extent().1
    }

    pub const fn slot(self, component: u8) -> IoSlot {
        IoSlot { location: self, component }
    }
}

/// One scalar of 16 or 32 bits. A 64-bit value takes two, its low half first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct IoSlot {
    pub location: Location,
    pub component: u8,
}

impl IoSlot {
    pub const COUNT: usize = Location::SampleMask.slot(0).index() + 1;

    /// Its place in a table of all slots.
    pub const fn index(self) -> usize {
        self.location.extent().0 + self.component as usize
    }

    pub fn exists(self) -> bool {
        !matches!(self.location, Location::Numbered(Location::NUMBERED..))
            && self.component < self.location.components()
    }
}

/// What bits stand for, where the hardware converts them.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub enum Number {
    #[default]
    Float,
    Int,
    Uint,
}

/// How a fragment's input comes from the vertices of its primitive.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Interpolation {
    /// The provoking vertex's value. Also of whatever is not a fragment's input.
    #[default]
    Flat,
    /// The shader reads each vertex's value.
    PerVertex,
    Perspective,
    PerspectiveCentroid,
    PerspectiveSample,
    Linear,
    LinearCentroid,
    LinearSample,
}

impl Interpolation {
    /// The system value with the weights of the second and third vertices, if it blends them.
    pub fn weights(self) -> Option<SystemValue> {
        let blend = (self as usize).checked_sub(Self::Perspective as usize)?;
        Some(SystemValue::WEIGHTS[blend])
    }
}

/// Neighbouring components of one location that a shader declares.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct IoDeclaration {
    pub first: IoSlot,
    /// How many slots.
    pub components: u8,
    /// As declared. Operations move 64-bit values as their halves.
    pub width: Type,
    pub number: Number,
    pub interpolation: Interpolation,
}

impl IoDeclaration {
    pub fn slots(&self) -> impl Iterator<Item = IoSlot> + use<> {
        let IoSlot { location, component } = self.first;
        (component..component + self.components).map(move |each| location.slot(each))
    }

    pub fn contains(&self, slot: IoSlot) -> bool {
        slot.location == self.first.location
            && slot.component.wrapping_sub(self.first.component) < self.components
    }
}

bitflags! {
    /// What a fragment shader asks of the rasteriser.
    #[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
    pub struct FragmentModes: u16 {
        /// Depth and stencil are tested and written before the shader runs.
        const EARLY_TESTS = 1 << 0;
        /// The coverage that the shader sees is what passed the early tests.
        const POST_DEPTH_COVERAGE = 1 << 1;
        /// It runs once for each sample.
        const PER_SAMPLE = 1 << 2;
        /// The position that it is given counts rows from the bottom.
        const ORIGIN_LOWER_LEFT = 1 << 3;
        /// In that position, the centres of pixels are whole numbers.
        const INTEGER_CENTER = 1 << 4;
        /// Promises of the depth that it writes, against the one that it is given.
        const DEPTH_GREATER = 1 << 5;
        const DEPTH_LESS = 1 << 6;
        const DEPTH_UNCHANGED = 1 << 7;
        /// Fragments may also be tested before the shader runs, even if it writes memory.
        const EARLY_AND_LATE_TESTS = 1 << 8;
    }
}
