//! The rules of inputs and outputs.

use spirv::ExecutionMode as Mode;

use super::layouts::Sites;
use super::qualifiers::Declared;
use super::variables::ANYWHERE;
use crate::builtins::limits;
use crate::check::Checker;
use crate::diagnostic::{Result, error};
use crate::language::{Extension, NEVER, Stage, Stages, features, since};
use crate::program::{
    Contents, Flags, Key, Length, Qualifiers, Rules, Storage, Type, Variable, VariableId,
};
use crate::source::Span;

impl Checker<'_, '_> {
    /// The one-word qualifiers that an input or an output of this stage may have.
    pub(super) fn varying_flags(&self, storage: Storage) -> Flags {
        let interpolated =
            (Flags::INTERPOLATION - Flags::PER_VERTEX) | Flags::CENTROID | Flags::SAMPLE;
        ANYWHERE
            | Flags::INVARIANT
            | match (self.shader.stage, storage) {
                (Stage::Vertex, Storage::In) | (Stage::Fragment, Storage::Out) => Flags::empty(),
                (Stage::TessellationControl, Storage::Out)
                | (Stage::TessellationEvaluation, Storage::In) => interpolated | Flags::PATCH,
                (Stage::Fragment, _) => interpolated | Flags::PER_VERTEX | Flags::PER_PRIMITIVE,
                (Stage::Mesh, _) => interpolated | Flags::PER_PRIMITIVE,
                (_, Storage::In)
                    if !self.language.is_vulkan && !self.language.is_since(400, 320) =>
                {
                    interpolated - Flags::SAMPLE
                }
                _ => interpolated,
            }
    }

    pub(super) fn qualify_varying(
        &mut self,
        declared: &Declared,
        variable: &mut Variable,
    ) -> Result {
        let (storage, span) = (variable.storage, variable.name.span);
        let (site, what) = if storage == Storage::In {
            (Sites::INPUT, "an input")
        } else {
            (Sites::OUTPUT, "an output")
        };
        let mut flags = self.varying_flags(storage);
        if declared.is_legacy {
            flags -= Flags::INTERPOLATION;
        } else {
            self.require(features::V130, span, "a global `in` or `out`")?;
        }
        variable.qualifiers = self.resolve(declared, flags, site, what)?;
        self.check_storage(declared, variable)?;
        let element = self.element_of(variable)?;
        self.check_varying(storage, element, &variable.qualifiers, span)?;
        if storage == Storage::Out {
            variable
                .qualifiers
                .layout
                .inherit(&self.defaults.output, &[Key::XfbBuffer, Key::Stream]);
            self.check_capture(element, &variable.qualifiers, span)?;
        }
        let layout = &variable.qualifiers.layout;
        let is_located =
            layout.has(Key::Location) || !layout.has(Key::Component) && !layout.has(Key::Index);
        self.ensure(is_located, span, "`component` and `index` need a `location`")
    }

    /// The type of a variable for one vertex or primitive.
    pub(super) fn element_of(&mut self, variable: &Variable) -> Result<Type> {
        match (variable.is_arrayed(self.shader.stage), self.program.types.as_array(variable.ty)) {
            (false, _) => Ok(variable.ty),
            (true, Some((element, _))) => Ok(element),
            (true, None) => self.refuse(
                variable.name.span,
                "this must be an array, with an element for each vertex or primitive",
            ),
        }
    }

    /// Of a variable or a block's member.
    pub(super) fn check_varying(
        &mut self,
        storage: Storage,
        ty: Type,
        qualifiers: &Qualifiers,
        span: Span,
    ) -> Result {
        let (types, is_es) = (&self.program.types, self.language.is_es());
        let (contents, innermost) = (types.contents(ty), types.innermost(ty));
        let is_nested = ty.numeric().is_none()
            && (0..types.parts(ty).min(if ty.is_array() { 1 } else { u32::MAX }))
                .any(|index| types.part(ty, index).numeric().is_none());
        let has = |any_of: Contents| contents.intersects(any_of);
        let (is_attribute, is_colour) = (
            self.is_in(Stages::VERT) && storage == Storage::In,
            self.is_in(Stages::FRAG) && storage == Storage::Out,
        );
        let is_banned = has(Contents::BOOL | Contents::OPAQUE | Contents::COOPERATIVE)
            || storage == Storage::Out && has(Contents::REFERENCE)
            || is_attribute && has(Contents::STRUCT)
            || is_colour && has(Contents::STRUCT | Contents::MATRIX | Contents::BITS_64)
            || is_es && is_nested && self.is_in(Stages::VERT | Stages::FRAG);
        if is_banned {
            let what = if storage == Storage::In { "an input" } else { "an output" };
            return self.refuse(
                span,
                format!("in {} shaders, {what} cannot be {}", self.shader.stage, self.spell(ty)),
            );
        }
        let gates = [
            (has(Contents::INTEGER), features::V130, "an integer"),
            (has(Contents::STRUCT), since(150, 300), "a structure"),
            (is_attribute && has(Contents::ARRAY), since(150, NEVER), "an array"),
            (
                is_attribute && has(Contents::DOUBLE),
                since(410, NEVER).or(&[Extension::ARB_vertex_attrib_64bit]),
                "a `double`",
            ),
        ];
        for (_, gate, what) in gates.into_iter().filter(|row| row.0) {
            self.require(gate, span, format_args!("{what} as this input or output"))?;
        }
        let is_interpolated = self.is_in(Stages::FRAG) && storage == Storage::In
            || self.is_in(Stages::VERT)
                && storage == Storage::Out
                && is_es
                && self.language.version == 300;
        let is_flat =
            qualifiers.flags.intersects(Flags::FLAT | Flags::PER_VERTEX | Flags::PER_PRIMITIVE);
        let is_discrete = has(Contents::INTEGER | Contents::DOUBLE | Contents::REFERENCE);
        self.ensure(
            !is_interpolated || is_flat || !is_discrete,
            span,
            "integers and doubles are not interpolated, so this must be `flat`",
        )?;
        if qualifiers.flags.contains(Flags::INVARIANT) {
            self.check_invariant(storage, span)?;
        }
        let Some(component) = qualifiers.layout.get(Key::Component) else { return Ok(()) };
        let Some(vector) = innermost.numeric().filter(|it| !it.is_matrix()) else {
            return self
                .refuse(span, "only scalars, vectors and arrays of them have a `component`");
        };
        let each = vector.scalar.bits().div_ceil(32);
        self.ensure(
            component % each == 0 && component + each * u32::from(vector.rows) <= 4,
            span,
            "this does not fit its location from that `component`",
        )
    }

    pub(super) fn check_invariant(&mut self, storage: Storage, span: Span) -> Result {
        let is_allowed = match storage {
            Storage::Out => !self.is_in(Stages::FRAG) || self.language.is_since(130, 0),
            Storage::In => !self.is_in(Stages::VERT) && !self.language.is_since(NEVER, 300),
            _ => false,
        };
        self.ensure(is_allowed, span, "this cannot be `invariant`")
    }

    /// The alignment of an output that transform feedback captures.
    pub(super) fn capture_alignment(&self, ty: Type) -> u32 {
        self.program.types.alignment(ty, Rules::TIGHT) as u32
    }

    pub(super) fn check_capture(
        &mut self,
        ty: Type,
        Qualifiers { layout, .. }: &Qualifiers,
        span: Span,
    ) -> Result {
        if let Some(stride) = layout.get(Key::XfbStride) {
            let buffer = layout.get(Key::XfbBuffer).unwrap_or(0);
            let agrees = *self.shader.feedback_strides.entry(buffer).or_insert(stride) == stride;
            self.ensure(agrees, span, "this buffer has been given another `xfb_stride`")?;
        }
        let Some(offset) = layout.get(Key::XfbOffset) else { return Ok(()) };
        self.ensure(
            !self.program.types.has(ty, Contents::UNSIZED),
            span,
            "an array that is captured needs a size",
        )?;
        let alignment = self.capture_alignment(ty);
        match offset % alignment {
            0 => Ok(()),
            _ => self.refuse(span, format!("`xfb_offset` must be a multiple of {alignment} here")),
        }
    }

    /// How many elements the stage's layouts give an arrayed variable, if they have said.
    fn arrayed_length(&self, variable: &Variable) -> Option<u32> {
        let count = |mode| self.shader.output.get(Key::Count(mode));
        match (self.shader.stage, variable.storage) {
            (Stage::Geometry, _) => {
                Some(match Mode::from_u32(self.shader.input.get(Key::Primitive)?)? {
                    Mode::InputPoints => 1,
                    Mode::InputLines => 2,
                    Mode::InputLinesAdjacency => 4,
                    Mode::InputTrianglesAdjacency => 6,
                    _ => 3,
                })
            }
            (Stage::Fragment, _) => {
                Some(self.program.types.as_array(variable.ty)?.1.get().unwrap_or(3).min(3))
            }
            (_, Storage::In) => Some(limits::PATCH_VERTICES as u32),
            _ if variable.qualifiers.flags.contains(Flags::PER_PRIMITIVE)
                || variable.built_in.is_some() =>
            {
                count(Mode::OutputPrimitivesEXT)
            }
            _ => count(Mode::OutputVertices),
        }
    }

    /// Holds an arrayed variable to the size that layouts, or else others like it, have settled.
    pub(super) fn size_arrayed(&mut self, id: VariableId, span: Span) -> Result {
        let (variable, stage) = (&self.program.variables[id], self.shader.stage);
        let Some((element, own)) =
            self.program.types.as_array(variable.ty).filter(|_| variable.is_arrayed(stage))
        else {
            return Ok(());
        };
        let others = self.shader.globals.iter().map(|&it| &self.program.variables[it]);
        let mut peers = others.filter(|it| {
            it.storage == variable.storage && it.is_arrayed(stage) && stage != Stage::Mesh
        });
        let by_peers = || peers.find_map(|it| self.program.types.as_array(it.ty)?.1.get());
        let settled = self.arrayed_length(variable);
        match (own.get(), settled, settled.or_else(by_peers)) {
            (None, Some(length), _) => {
                let ty = self.program.types.array(element, Length::Fixed(length));
                self.resize(id, ty, span)
            }
            (Some(own), _, Some(length)) if own != length => {
                let report =
                    error(span, format!("an array has {own} elements where {length} are needed"));
                let declared = variable.name.span;
                self.fail(if declared == span {
                    report
                } else {
                    report.note(declared, "it is this one")
                })
            }
            _ => Ok(()),
        }
    }

    /// A shader writes its colours, and its clipping, in one of several ways.
    pub(in crate::check) fn check_exclusive_outputs(&mut self) -> Result {
        let globals = self.shader.globals.iter().map(|&id| &self.program.variables[id]);
        let way = |it: &&Variable| match self.text(it.name.name) {
            _ if !it.is_written || it.storage != Storage::Out => None,
            "gl_FragColor" | "gl_ClipVertex" => Some(0),
            "gl_FragData" | "gl_ClipDistance" | "gl_CullDistance" => Some(1),
            _ => (self.is_in(Stages::FRAG) && !it.is_predeclared).then_some(2),
        };
        let mut written = globals.filter(|it| way(it).is_some());
        let first = written.next();
        let Some((first, other)) =
            first.zip(written.find(|it| way(it) != first.as_ref().and_then(way)))
        else {
            return Ok(());
        };
        let message = format!(
            "a shader cannot write both `{}` and `{}`",
            self.text(first.name.name),
            self.text(other.name.name)
        );
        self.refuse(other.name.span, message)
    }
}
