//! The functions that load, store and query images.

use spirv::{Dim, Op};

use super::functions::memory::{ADD, GREATEST, LEAST};
use super::{Action, Overload, Role};
use crate::language::Extension::*;
use crate::language::features::*;
use crate::language::{Gate, NEVER, Stages, since, with};
use crate::program::{Flags, Image, ImageKind, Scalar, Type};

#[derive(Clone, Copy)]
pub enum ImageAction {
    Query(Op),
    Load,
    SparseLoad,
    Store,
    Atomic(&'static [Op]),
}

/// The name, whether it is for a storage image, the action and the gate.
#[rustfmt::skip]
const FUNCTIONS: &[(&str, ImageKind, ImageAction, Gate)] = {
    use ImageAction::*;
    use ImageKind::{Combined, Storage, Subpass};
    const ATOMICS: Gate =
        since(420, 320).or(&[ARB_shader_image_load_store, OES_shader_image_atomic]);
    const SAMPLES: Gate = since(450, NEVER).or(&[ARB_shader_texture_image_samples]);
    &[
        ("textureSize", Combined, Query(Op::ImageQuerySize), V130),
        ("textureQueryLod", Combined, Query(Op::ImageQueryLod), since(400, NEVER)),
        ("textureQueryLOD", Combined, Query(Op::ImageQueryLod), with(&[ARB_texture_query_lod])),
        ("textureQueryLevels", Combined, Query(Op::ImageQueryLevels),
            since(430, NEVER).or(&[ARB_texture_query_levels])),
        ("textureSamples", Combined, Query(Op::ImageQuerySamples), SAMPLES),
        ("subpassLoad", Subpass, Load, VULKAN),
        ("imageSize", Storage, Query(Op::ImageQuerySize),
            since(430, 310).or(&[ARB_shader_image_size])),
        ("imageSamples", Storage, Query(Op::ImageQuerySamples), SAMPLES),
        ("imageLoad", Storage, Load, IMAGES),
        ("sparseImageLoadARB", Storage, SparseLoad, with(&[ARB_sparse_texture2])),
        ("imageStore", Storage, Store, IMAGES),
        ("imageAtomicAdd", Storage, Atomic(ADD), ATOMICS),
        ("imageAtomicMin", Storage, Atomic(LEAST), ATOMICS),
        ("imageAtomicMax", Storage, Atomic(GREATEST), ATOMICS),
        ("imageAtomicAnd", Storage, Atomic(&[Op::AtomicAnd]), ATOMICS),
        ("imageAtomicOr", Storage, Atomic(&[Op::AtomicOr]), ATOMICS),
        ("imageAtomicXor", Storage, Atomic(&[Op::AtomicXor]), ATOMICS),
        ("imageAtomicExchange", Storage, Atomic(&[Op::AtomicExchange]), ATOMICS),
        ("imageAtomicCompSwap", Storage, Atomic(&[Op::AtomicCompareExchange]), ATOMICS),
        ("imageAtomicLoad", Storage, Atomic(&[Op::AtomicLoad]), MEMORY_SCOPES),
        ("imageAtomicStore", Storage, Atomic(&[Op::AtomicStore]), MEMORY_SCOPES),
    ]
};

pub fn names() -> impl Iterator<Item = &'static str> {
    FUNCTIONS.iter().map(|row| row.0)
}

pub fn overloads(name: &str, image: Option<Image>) -> Option<Vec<Overload>> {
    let &(_, kind, action, gate) = FUNCTIONS.iter().find(|row| row.0 == name)?;
    let suits = |it: &Image| {
        it.kind == kind || (it.kind, kind) == (ImageKind::Texture, ImageKind::Combined)
    };
    let Some(image) = image.filter(suits) else { return Some(Vec::new()) };
    let start = |result| Overload::of_image(image, result, Action::Image(action), gate);
    let (texel, none) = (Type::vector(image.scalar, 4), Flags::empty());
    let addressed = |result| {
        // A cube's face and layer are one coordinate.
        let size = (image.axes() + u8::from(image.is_array)).min(3);
        let mut overload = start(result);
        if kind == ImageKind::Storage {
            overload = overload.with(Role::Coordinate, Type::vector(Scalar::I32, size), none);
        }
        if image.is_multisampled { overload.with(Role::Sample, Type::INT, none) } else { overload }
    };
    Some(match action {
        ImageAction::Query(op) => query(op, image, start),
        ImageAction::Load => vec![addressed(texel)],
        ImageAction::SparseLoad => vec![addressed(Type::INT).with(Role::Texel, texel, none)],
        ImageAction::Store => vec![addressed(Type::Void).with(Role::Data, texel, none)],
        ImageAction::Atomic(ops) => atomic(ops[0], image.scalar, addressed),
    })
}

fn query(op: Op, image: Image, start: impl Fn(Type) -> Overload) -> Vec<Overload> {
    let has_levels = image.has_levels() && image.kind != ImageKind::Storage;
    match op {
        Op::ImageQuerySize => {
            let axes = if image.dim == Dim::DimCube { 2 } else { image.axes() };
            let size = start(Type::vector(Scalar::I32, axes + u8::from(image.is_array)));
            vec![if has_levels { size.with(Role::Level, Type::INT, Flags::empty()) } else { size }]
        }
        Op::ImageQueryLod if has_levels && image.kind == ImageKind::Combined => {
            let coordinate = Type::vector(Scalar::F32, image.axes());
            let level = start(Type::vector(Scalar::F32, 2)).with(
                Role::Coordinate,
                coordinate,
                Flags::empty(),
            );
            let gate = with(&[NV_compute_shader_derivatives]);
            vec![
                Overload { stages: Stages::FRAG, ..level.clone() },
                Overload { stages: Stages::COMP, gate, ..level },
            ]
        }
        Op::ImageQueryLevels if has_levels => vec![start(Type::INT)],
        Op::ImageQuerySamples if image.is_multisampled => vec![start(Type::INT)],
        _ => Vec::new(),
    }
}

/// With and without a scope and semantics.
fn atomic(op: Op, scalar: Scalar, addressed: impl Fn(Type) -> Overload) -> Vec<Overload> {
    let (values, orderings) = match op {
        Op::AtomicAnd | Op::AtomicOr | Op::AtomicXor | Op::AtomicCompareExchange
            if scalar.is_float() =>
        {
            return Vec::new();
        }
        Op::AtomicCompareExchange => (2, 5),
        Op::AtomicLoad => (0, 3),
        _ => (1, 3),
    };
    let value = Type::scalar(scalar);
    let plain = addressed(if op == Op::AtomicStore { Type::Void } else { value });
    let plain = (0..values).fold(plain, |it, _| it.with(Role::Data, value, Flags::empty()));
    let scoped = (0..orderings)
        .fold(plain.clone(), |it, _| it.with(Role::Data, Type::INT, Flags::CONSTANT_ARGUMENT));
    let scoped = Overload { gate: MEMORY_SCOPES, ..scoped };
    if matches!(op, Op::AtomicLoad | Op::AtomicStore) { vec![scoped] } else { vec![plain, scoped] }
}
