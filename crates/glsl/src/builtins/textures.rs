//! The functions that sample, fetch and gather.
//!
//! There are thousands of overloads, but each is a choice of a few features that its name spells
//! out, so they are worked out from the name and the image's type.

use spirv::Dim;

use super::{Action, Overload, Role};
use crate::language::Extension::*;
use crate::language::features::*;
use crate::language::{Gate, NEVER, Only, Stages, since, with};
use crate::program::{Direction, Flags, Image, ImageKind, Length, Parameter, Scalar, Type, Types};

pub const COMMON: [&str; 9] = [
    "texture",
    "textureLod",
    "textureGrad",
    "textureProj",
    "textureOffset",
    "textureLodOffset",
    "textureGather",
    "texelFetch",
    "texelFetchOffset",
];

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Lookup {
    Sample,
    Fetch,
    Gather,
}

#[derive(Clone, Copy)]
pub struct Sampling {
    pub lookup: Lookup,
    pub is_projective: bool,
    has_level: bool,
    has_gradient: bool,
    offset: Option<Role>,
    has_clamp: bool,
    is_sparse: bool,
    /// Of a name such as `shadow2DArray`: its dimension, and whether it is an array and a shadow.
    legacy: Option<(Dim, bool, bool)>,
    gate: Gate,
}

impl Overload {
    pub(super) fn of_image(image: Image, result: Type, action: Action, gate: Gate) -> Self {
        let (parameters, roles) = Default::default();
        Self { parameters, result, action, scalar: image.scalar, gate, stages: Stages::ALL, roles }
            .with(Role::Image, Type::Image(image), Flags::empty())
    }

    pub(super) fn with(mut self, role: Role, ty: Type, flags: Flags) -> Self {
        let direction = if role == Role::Texel { Direction::Out } else { Direction::In };
        self.parameters.push(Parameter { ty, direction, flags });
        self.roles.push(role);
        self
    }
}

fn parse(mut name: &str) -> Option<Sampling> {
    let mut take = |word: &str| name.strip_prefix(word).map(|rest| name = rest).is_some();
    let starts = ["texture", "shadow", "texelFetch", "sparseTexture", "sparseTexelFetch"];
    let start = starts.into_iter().find(|start| take(start))?;
    let dim = Image::DIMS.into_iter().find(|(_, dim)| take(dim));
    let legacy = dim.map(|(dim, _)| (dim, take("Array"), start == "shadow"));
    let lookup = match start.ends_with("Fetch") {
        true => Lookup::Fetch,
        false if take("Gather") => Lookup::Gather,
        false => Lookup::Sample,
    };
    let (is_projective, has_level) = (take("Proj"), take("Lod"));
    let has_gradient = !has_level && take("Grad");
    let offset = take("Offset").then(|| if take("s") { Role::Offsets } else { Role::Offset });
    let (has_clamp, is_sparse) = (take("Clamp"), start.starts_with("sparse"));
    let is_plain = !is_projective && !has_level && !has_gradient && !has_clamp;
    let gate = match (legacy, name) {
        (None, "AMD") if lookup == Lookup::Gather && has_level && !is_projective && !has_clamp => {
            GATHER_LEVELS
        }
        _ if lookup != Lookup::Sample && !is_plain || has_clamp && has_level => return None,
        _ if lookup != Lookup::Gather && offset == Some(Role::Offsets) => return None,
        (None, "ARB") if is_projective || start == "shadow" => return None,
        (None, "ARB") if has_clamp => with(&[ARB_sparse_texture_clamp]),
        (None, "ARB") if is_sparse => with(&[ARB_sparse_texture2]),
        _ if has_clamp || is_sparse => return None,
        (None, "") if offset == Some(Role::Offsets) => GPU_SHADER5,
        (None, "") if lookup == Lookup::Gather => {
            since(400, 310).or(&[ARB_texture_gather, ARB_gpu_shader5])
        }
        (None, "") if start != "shadow" => V130,
        _ if offset.is_some() || lookup != Lookup::Sample => return None,
        (Some((_, true, _)), "") if !has_gradient => with(&[EXT_texture_array]),
        (Some(_), "") if !has_gradient => DEPRECATED,
        (Some(_), "ARB") if has_gradient => with(&[ARB_shader_texture_lod]),
        (Some(_), "EXT") if has_gradient || has_level => with(&[EXT_shader_texture_lod]),
        _ => return None,
    };
    Some(Sampling {
        lookup,
        is_projective,
        has_level,
        has_gradient,
        offset,
        has_clamp,
        is_sparse,
        legacy,
        gate,
    })
}

pub fn overloads(name: &str, image: Option<Image>, types: &mut Types) -> Option<Vec<Overload>> {
    let sampling = parse(name)?;
    let mut overloads = Vec::new();
    if let Some(image) = image.filter(|&image| sampling.applies_to(image)) {
        for coordinates in sampling.coordinates(image) {
            sampling.add_overloads(image, coordinates, types, &mut overloads);
        }
    }
    Some(overloads)
}

impl Sampling {
    fn applies_to(self, image: Image) -> bool {
        let Image { kind, dim, is_array, is_shadow, is_multisampled, scalar } = image;
        let (is_cube, is_sampled) =
            (dim == Dim::DimCube, dim != Dim::DimBuffer && !is_multisampled);
        let fits = match self.lookup {
            Lookup::Fetch => !is_cube && !is_shadow && (is_sampled || self.offset.is_none()),
            Lookup::Gather => is_sampled && !matches!(dim, Dim::Dim1D | Dim::Dim3D),
            Lookup::Sample => is_sampled,
        };
        fits && (kind == ImageKind::Combined
            || kind == ImageKind::Texture && self.lookup == Lookup::Fetch)
            && self
                .legacy
                .is_none_or(|it| it == (dim, is_array, is_shadow) && scalar == Scalar::F32)
            && !(self.lookup == Lookup::Gather && self.has_level && is_shadow)
            && !(self.is_projective && (is_array || is_cube))
            && !(self.offset.is_some() && is_cube)
            && !((self.has_level || self.has_clamp) && dim == Dim::DimRect)
            && !(self.has_gradient && is_cube && is_array && is_shadow)
            && !(self.is_sparse && matches!(dim, Dim::Dim1D | Dim::DimBuffer))
    }

    /// How many components the coordinate may have, with the layer, the reference and the divisor.
    fn coordinates(self, image: Image) -> Vec<u8> {
        let own = image.axes() + u8::from(image.is_array);
        match (self.is_projective, image.is_shadow && self.lookup == Lookup::Sample) {
            (true, false) if own < 3 => vec![own + 1, 4],
            (true, _) => vec![4],
            (false, true) => vec![(own + 1).clamp(3, 4)],
            (false, false) => vec![own],
        }
    }

    fn add_overloads(
        self,
        image: Image,
        size: u8,
        types: &mut Types,
        overloads: &mut Vec<Overload>,
    ) {
        let (is_fetch, is_gather) = (self.lookup == Lookup::Fetch, self.lookup == Lookup::Gather);
        let is_one_value = image.is_shadow && !is_gather && self.legacy.is_none();
        let texel = Type::vector(image.scalar, if is_one_value { 1 } else { 4 });
        let own = image.axes() + u8::from(image.is_array);
        let gate = match self.has_level {
            true if image.is_shadow && own > 2 => with(&[EXT_texture_shadow_lod]),
            _ if is_gather && image.is_shadow && self.offset != Some(Role::Offsets) => GATHER,
            _ => self.gate,
        };
        let result = if self.is_sparse { Type::INT } else { texel };
        let coordinate = Type::vector(if is_fetch { Scalar::I32 } else { Scalar::F32 }, size);
        let (gradient, offset) =
            (Type::vector(Scalar::F32, image.axes()), Type::vector(Scalar::I32, image.axes()));
        let parameters = [
            (true, Role::Coordinate, coordinate),
            (image.is_shadow && (is_gather || own == 4), Role::Reference, Type::FLOAT),
            (self.has_level, Role::Level, Type::FLOAT),
            (is_fetch && image.has_levels(), Role::Level, Type::INT),
            (image.is_multisampled, Role::Sample, Type::INT),
            (self.has_gradient, Role::Gradient, gradient),
            (self.has_gradient, Role::Gradient, gradient),
            (self.offset == Some(Role::Offset), Role::Offset, offset),
            (
                self.offset == Some(Role::Offsets),
                Role::Offsets,
                types.array(offset, Length::Fixed(4)),
            ),
            (self.has_clamp, Role::Clamp, Type::FLOAT),
            (self.is_sparse, Role::Texel, texel),
        ];
        let mut overload = Overload::of_image(image, result, Action::Texture(self), gate);
        for (_, role, ty) in parameters.into_iter().filter(|parameter| parameter.0) {
            let flags =
                if role == Role::Offsets { Flags::CONSTANT_ARGUMENT } else { Flags::empty() };
            overload = overload.with(role, ty, flags);
        }
        let is_implicit = self.lookup == Lookup::Sample && !self.has_level && !self.has_gradient;
        if is_gather && !image.is_shadow {
            let longer =
                overload.clone().with(Role::Component, Type::INT, Flags::CONSTANT_ARGUMENT);
            if !self.has_level && image.has_levels() {
                let biased = longer.clone().with(Role::Bias, Type::FLOAT, Flags::empty());
                overloads.push(Overload { gate: GATHER_LEVELS, stages: Stages::FRAG, ..biased });
            }
            let is_basic = !self.is_sparse && !self.has_level && self.offset != Some(Role::Offsets);
            overloads.push(Overload { gate: if is_basic { GATHER } else { gate }, ..longer });
        } else if is_implicit && image.has_levels() {
            let longer = overload.clone().with(Role::Bias, Type::FLOAT, Flags::empty());
            let is_extended = image.is_shadow && image.is_array && own > 2;
            let gate = if is_extended { with(&[EXT_texture_shadow_lod]) } else { gate };
            overloads.push(Overload { gate, stages: Stages::FRAG, ..longer.clone() });
            let gate = with(&[NV_compute_shader_derivatives]);
            overloads.push(Overload { gate, stages: Stages::COMP, ..longer });
        } else if self.has_level && self.legacy.is_some() && self.gate.is_only(Only::Deprecated) {
            // At first only vertex shaders could choose the level.
            let gate = since(130, NEVER).or(&[ARB_shader_texture_lod]).only(Only::Deprecated);
            overloads.push(Overload { gate, stages: Stages::FRAG, ..overload.clone() });
            overload.stages -= Stages::FRAG;
        }
        overloads.push(overload);
    }
}

/// For gathering with a comparison, or another component than the first.
const GATHER: Gate = since(400, 310).or(&[ARB_gpu_shader5]);
const GATHER_LEVELS: Gate = with(&[AMD_texture_gather_bias_lod]);
