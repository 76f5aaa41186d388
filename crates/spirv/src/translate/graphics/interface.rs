//! Finds the slot of each scalar of an input or output variable.

use realgar_ir::{
    self as ir, Access, FragmentModes, Interpolation, IoDeclaration, IoSlot, Location, Number,
    Stage,
};
use spirv::{BuiltIn, Decoration};

use crate::module::Decorated;
use crate::translate::Translator;
use crate::translate::pointers::{Pointer, Root};
use crate::translate::types::{Kind, TypeId};
use crate::{Result, invalid, unsupported};

/// One scalar of a variable.
#[derive(Clone, Copy)]
pub struct Scalar {
    pub offset: u32,
    /// The first of two, if it has 64 bits.
    pub slot: IoSlot,
    pub vertex: u8,
    pub declaration: IoDeclaration,
    pub is_invariant: bool,
}

/// What the decorations of a variable and of its members say of a part of it.
#[derive(Clone, Copy, Default)]
struct Qualifiers {
    built_in: Option<Location>,
    component: u32,
    vertex: u8,
    is_second_color: bool,
    is_flat: bool,
    is_linear: bool,
    is_centroid: bool,
    is_sample: bool,
    is_per_vertex: bool,
    is_invariant: bool,
}

/// Where a built-in is, if it passes between stages as other values do.
pub fn location_of(built_in: BuiltIn) -> Option<Location> {
    Some(match built_in {
        BuiltIn::Position => Location::Position,
        BuiltIn::PointSize => Location::PointSize,
        BuiltIn::ClipDistance => Location::ClipDistance,
        BuiltIn::CullDistance => Location::CullDistance,
        BuiltIn::Layer => Location::Layer,
        BuiltIn::ViewportIndex => Location::Viewport,
        BuiltIn::PrimitiveId => Location::PrimitiveId,
        BuiltIn::PointCoord => Location::PointCoord,
        BuiltIn::FragDepth => Location::Depth,
        BuiltIn::FragStencilRefEXT => Location::Stencil,
        BuiltIn::SampleMask => Location::SampleMask,
        _ => return None,
    })
}

impl Qualifiers {
    fn with(mut self, decorated: Decorated) -> Result<Self> {
        if let Some(number) = decorated.get(Decoration::BuiltIn) {
            let built_in = BuiltIn::from_u32(number)
                .ok_or_else(|| unsupported(format_args!("built-in {number}")))?;
            let unknown = || unsupported(format_args!("the built-in {built_in:?}"));
            self.built_in = Some(location_of(built_in).ok_or_else(unknown)?);
        }
        self.component = decorated.get(Decoration::Component).unwrap_or(0);
        self.is_second_color |= decorated.get(Decoration::Index) == Some(1);
        self.is_flat |= decorated.has(Decoration::Flat);
        self.is_linear |= decorated.has(Decoration::NoPerspective);
        self.is_centroid |= decorated.has(Decoration::Centroid);
        self.is_sample |= decorated.has(Decoration::Sample);
        self.is_per_vertex |= decorated.has(Decoration::PerVertexKHR);
        self.is_invariant |= decorated.has(Decoration::Invariant);
        Ok(self)
    }

    fn interpolation(self, can_blend: bool) -> Interpolation {
        match (self.is_linear, self.is_sample, self.is_centroid) {
            _ if self.is_per_vertex => Interpolation::PerVertex,
            _ if self.is_flat || !can_blend => Interpolation::Flat,
            (false, true, _) => Interpolation::PerspectiveSample,
            (false, _, true) => Interpolation::PerspectiveCentroid,
            (false, ..) => Interpolation::Perspective,
            (true, true, _) => Interpolation::LinearSample,
            (true, _, true) => Interpolation::LinearCentroid,
            (true, ..) => Interpolation::Linear,
        }
    }
}

/// A walk over the parts of one variable.
struct Walk<'a> {
    translator: &'a Translator<'a>,
    is_fragment_input: bool,
    /// The next numbered location.
    next: Option<u32>,
    scalars: Vec<Scalar>,
}

impl Walk<'_> {
    fn part(&mut self, ty: TypeId, offset: u32, qualifiers: Qualifiers) -> Result {
        let types = &self.translator.types;
        match types[ty].kind {
            _ if types[ty].scalars == 0 => Ok(()),
            Kind::Struct { id, ref members, .. } => {
                members.iter().zip(0..).try_for_each(|(member, index)| {
                    let decorated = self.translator.module.decorations.of_member(id, index);
                    self.next = decorated.get(Decoration::Location).or(self.next);
                    self.part(member.ty, offset + member.offset, qualifiers.with(decorated)?)
                })
            }
            Kind::Sequence { element, length, stride, is_array } => match types[element].kind {
                Kind::Scalar { number } if !is_array || qualifiers.built_in.is_some() => {
                    self.vector((types[ty].scalar, number), length, (offset, stride), qualifiers)
                }
                _ => (0..length).try_for_each(|at| {
                    // A built-in's elements share its location.
                    let before = qualifiers.built_in.map_or(0, |_| at * types[element].scalars);
                    let component = qualifiers.component.saturating_add(before);
                    self.part(element, offset + at * stride, Qualifiers { component, ..qualifiers })
                }),
            },
            Kind::Scalar { number } => {
                self.vector((types[ty].scalar, number), 1, (offset, 0), qualifiers)
            }
            Kind::Pointer { .. } => {
                self.vector((types[ty].scalar, Number::Uint), 1, (offset, 0), qualifiers)
            }
            _ => Err(invalid("an input or an output holds something other than numbers")),
        }
    }

    fn location(&mut self, qualifiers: Qualifiers) -> Result<Location> {
        if let Some(built_in) = qualifiers.built_in {
            return Ok(built_in);
        }
        let number = self.next.ok_or_else(|| invalid("an input or an output has no location"))?;
        self.next = Some(number.saturating_add(1));
        match u8::try_from(number) {
            Ok(0) if qualifiers.is_second_color => Ok(Location::SecondColor),
            _ if qualifiers.is_second_color => {
                Err(unsupported("a second colour source past location 0"))
            }
            Ok(number @ ..Location::NUMBERED) => Ok(Location::Numbered(number)),
            _ => Err(unsupported(format_args!("a location above {}", Location::NUMBERED - 1))),
        }
    }

    /// Only a vector of three or four 64-bit values goes on in a second location.
    fn vector(
        &mut self,
        (width, number): (ir::Type, Number),
        length: u32,
        (mut offset, stride): (u32, u32),
        qualifiers: Qualifiers,
    ) -> Result {
        if width < ir::Type::B16 {
            return Err(invalid("an input or an output has fewer than 16 bits"));
        }
        let is_wide = width == ir::Type::B64;
        let can_blend = self.is_fragment_input && number == Number::Float && !is_wide;
        let (step, mut left) = (1 + u32::from(is_wide), length);
        while left > 0 {
            let location = self.location(qualifiers)?;
            let count = if is_wide { left.min(2) } else { left };
            if qualifiers.component.saturating_add(count * step) > location.components().into() {
                return Err(invalid(format_args!("{location:?} has too few components")));
            }
            let declaration = IoDeclaration {
                first: location.slot(qualifiers.component as u8),
                components: (count * step) as u8,
                width,
                number,
                interpolation: qualifiers.interpolation(can_blend),
            };
            for slot in declaration.slots().step_by(step as usize) {
                let Qualifiers { vertex, is_invariant, .. } = qualifiers;
                self.scalars.push(Scalar { offset, slot, vertex, declaration, is_invariant });
                offset += stride;
            }
            left -= count;
        }
        Ok(())
    }
}

/// Adds a declaration, unless it is there.
pub fn declare(rows: &mut Vec<IoDeclaration>, row: IoDeclaration) {
    if !rows.contains(&row) {
        rows.insert(rows.partition_point(|each| each.first <= row.first), row);
    }
}

impl Translator<'_> {
    /// The scalars of a variable, whose numbered locations it declares.
    pub(super) fn lay_out(&mut self, id: u32, ty: TypeId, is_input: bool) -> Result<Vec<Scalar>> {
        if self.count(ty)? > 3 * IoSlot::COUNT {
            return Err(unsupported("an input or an output larger than all locations together"));
        }
        let decorated = self.module.decorations.of(id);
        let qualifiers = Qualifiers::default().with(decorated)?;
        let (first, is_fragment) =
            (decorated.get(Decoration::Location), self.shader.stage == Stage::Fragment);
        let mut walk = Walk {
            translator: self,
            is_fragment_input: is_input && is_fragment,
            next: first,
            scalars: Vec::new(),
        };
        match self.types[ty].kind {
            Kind::Sequence { element, length, stride, .. } if qualifiers.is_per_vertex => {
                for vertex in 0..length.min(3) {
                    walk.next = first;
                    let own = Qualifiers { vertex: vertex as u8, ..qualifiers };
                    walk.part(element, vertex * stride, own)?;
                }
            }
            _ => walk.part(ty, 0, qualifiers)?,
        }
        let mut scalars = walk.scalars;
        scalars.sort_by_key(|scalar| scalar.offset);
        let rows = if is_input { &mut self.shader.inputs } else { &mut self.shader.outputs };
        for &Scalar { declaration, .. } in &scalars {
            if matches!(declaration.first.location, Location::Numbered(_) | Location::SecondColor) {
                declare(rows, declaration);
            }
            if matches!(
                declaration.interpolation,
                Interpolation::PerspectiveSample | Interpolation::LinearSample
            ) {
                self.shader.fragment_modes |= FragmentModes::PER_SAMPLE;
            }
        }
        Ok(scalars)
    }

    pub fn declare_input(&mut self, id: u32, own_type: TypeId, ty: TypeId) -> Result {
        let built_in = self.module.decorations.of(id).get(Decoration::BuiltIn);
        let is_own = self.module.entry.has(id);
        let root = match built_in.and_then(BuiltIn::from_u32) {
            Some(built_in @ (BuiltIn::BaryCoordKHR | BuiltIn::BaryCoordNoPerspKHR)) => {
                let decorated = self.module.decorations.of(id);
                let qualifiers = Qualifiers {
                    is_linear: built_in == BuiltIn::BaryCoordNoPerspKHR,
                    is_centroid: decorated.has(Decoration::Centroid),
                    is_sample: decorated.has(Decoration::Sample),
                    ..Qualifiers::default()
                };
                if is_own && qualifiers.is_sample {
                    self.shader.fragment_modes |= FragmentModes::PER_SAMPLE;
                }
                Root::Weights(qualifiers.interpolation(true).weights().expect("it is not flat"))
            }
            Some(built_in)
                if built_in == BuiltIn::SampleMask || location_of(built_in).is_none() =>
            {
                if is_own && matches!(built_in, BuiltIn::SampleId | BuiltIn::SamplePosition) {
                    self.shader.fragment_modes |= FragmentModes::PER_SAMPLE;
                }
                Root::BuiltIn(built_in)
            }
            // Another entry point's: it is an error only if it is used.
            _ if !is_own || !self.shader.stage.is_graphics() => return Ok(()),
            _ => {
                let scalars = self.lay_out(id, ty, true)?;
                self.graphics.inputs.push(scalars);
                Root::Input(self.graphics.inputs.len() as u32 - 1)
            }
        };
        self.define_pointer(id, own_type, Pointer::new(root, ty, 4, Access::empty()))
    }
}
