//! The built-in functions, variables and constants.
//!
//! They are rows of tables, and a row is read only when a shader uses its name.

mod constants;
mod functions;
mod images;
mod signature;
mod textures;
mod variables;

use smallvec::SmallVec;
use spirv::{GlslStd450Op, Op};

pub use self::constants::{constant, limits};
pub use self::images::ImageAction;
pub use self::textures::{Lookup, Sampling};
pub use self::variables::{BuiltInVariable, Content, View, variables_named};
use crate::language::{Gate, Stages};
use crate::program::{FunctionId, Operation, Parameter, Scalar, Storage, Type, Types};

/// One signature of a function, built in or not.
#[derive(Clone)]
pub struct Overload {
    pub parameters: SmallVec<[Parameter; 4]>,
    pub result: Type,
    pub action: Action,
    /// The type that its row was instantiated for, which chooses among the action's instructions.
    pub scalar: Scalar,
    pub gate: Gate,
    pub stages: Stages,
    /// For a function of an image, what each parameter is.
    pub roles: SmallVec<[Role; 8]>,
}

/// What a call becomes. A list of instructions has one for each [`crate::program::Class`], and its
/// last serves for the classes after it.
#[derive(Clone, Copy)]
pub enum Action {
    Call(FunctionId),
    Core(&'static [Op], &'static [Slot]),
    /// The same, but 8-, 16- and 64-bit types need an extension.
    Subgroup(&'static [Op], &'static [Slot]),
    Glsl(&'static [GlslStd450Op]),
    /// Of three values in order, the one at this index.
    Trinary(u32),
    /// The instruction gives two values: the result or the last output, and the first output.
    CorePair(&'static [Op]),
    GlslPair(GlslStd450Op),
    Atomic(&'static [Op]),
    /// The same, on an atomic counter.
    Counter(Op),
    /// With scopes and semantics that the shader gives.
    Barrier(Op),
    /// It gives a vector of dwords, of which the first two are the result's halves.
    Ballot64,
    /// Works on 8 or 16 bits, with the instruction for 32.
    Narrow(Operation),
    /// Finds or counts among 64 bits, with the instruction for 32.
    ByHalves(Operation),
    /// Zero, as GLSL has said since 4.40.
    Noise,
    Transform,
    Texture(Sampling),
    Image(ImageAction),
}

/// An operand of a built-in function's instruction.
#[derive(Clone, Copy)]
pub enum Slot {
    /// All of them, in order.
    Arguments,
    Argument(usize),
    /// The first so many.
    Leading(usize),
    /// A constant Boolean argument, as an integer.
    Flag(usize),
    /// The variable, of either storage, whose location is this argument.
    Located(usize, [Storage; 2]),
    Constant(u32),
    Word(u32),
    WidestScope,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Role {
    Image,
    Coordinate,
    Reference,
    Component,
    Bias,
    Level,
    Gradient,
    Offset,
    Offsets,
    Sample,
    Clamp,
    /// Where a sparse lookup puts its texel.
    Texel,
    /// What is stored, and the rest of an atomic's arguments.
    Data,
}

/// The overloads of a function whose signatures do not depend on an image.
pub fn overloads(name: &str, types: &mut Types) -> Vec<Overload> {
    let mut overloads = Vec::new();
    for group in functions::groups() {
        for row in group.rows.iter().filter(|row| row.0 == name) {
            signature::instantiate(group, row, types, &mut overloads);
        }
    }
    overloads
}

/// The overloads of a function for one type of image, if it is a function of images.
pub fn image_overloads(name: &str, image: Type, types: &mut Types) -> Option<Vec<Overload>> {
    let image = if let Type::Image(image) = image { Some(image) } else { None };
    images::overloads(name, image).or_else(|| textures::overloads(name, image, types))
}

/// For suggestions.
pub fn names() -> impl Iterator<Item = &'static str> {
    let functions = functions::groups().flat_map(|group| group.rows).map(|row| row.0);
    functions
        .chain(images::names())
        .chain(textures::COMMON)
        .chain(variables::names())
        .chain(constants::names())
}
