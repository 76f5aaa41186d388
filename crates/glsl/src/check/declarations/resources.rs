//! Uniforms outside blocks: images, samplers, atomic counters, and OpenGL's loose values.

use spirv::ImageFormat;

use super::layouts::{Sites, format_scalar};
use super::qualifiers::Declared;
use super::variables::ANYWHERE;
use crate::builtins::limits;
use crate::check::Checker;
use crate::diagnostic::{Result, error};
use crate::language::{Extension, Only, Stages, features, with};
use crate::program::{Contents, Flags, Image, ImageKind, Key, Storage, Type, Variable};
use crate::source::Span;

const COUNTER_BYTES: u32 = 4;

impl Checker<'_, '_> {
    pub(super) fn qualify_uniform(
        &mut self,
        declared: &Declared,
        variable: &mut Variable,
    ) -> Result {
        let (span, innermost) = (variable.name.span, self.program.types.innermost(variable.ty));
        let contents = self.program.types.contents(innermost);
        let (flags, site, units) = match innermost {
            Type::Image(Image { kind: ImageKind::Storage, .. }) => {
                (Flags::MEMORY, Sites::DESCRIPTOR | Sites::STORAGE_IMAGE, limits::IMAGE_UNITS)
            }
            Type::Image(Image { kind: ImageKind::Subpass, .. }) => {
                (Flags::empty(), Sites::DESCRIPTOR | Sites::SUBPASS, 0)
            }
            Type::AtomicCounter => (Flags::empty(), Sites::COUNTER, 0),
            Type::Struct(_) if !self.language.is_vulkan => (Flags::empty(), Sites::empty(), 0),
            _ if contents.intersects(Contents::DESCRIPTOR | Contents::INTRINSIC) => {
                (Flags::NON_PRIVATE, Sites::DESCRIPTOR, limits::TEXTURE_UNITS)
            }
            _ if self.language.is_relaxed => (Flags::empty(), Sites::DESCRIPTOR, 0),
            _ => (Flags::empty(), Sites::empty(), 0),
        };
        let is_value = !(contents
            - Contents::DESCRIPTOR
            - Contents::INTRINSIC
            - Contents::STRUCT
            - Contents::ARRAY)
            .is_empty();
        if is_value && !self.allows(features::ALWAYS.only(Only::OpenGl)) {
            let help = "put it in a block, or use `--relaxed` or `--target-env opengl`".to_string();
            return self.fail(
                error(span, "Vulkan has no uniforms outside blocks but images and samplers")
                    .help(help),
            );
        }
        self.ensure(
            !contents.intersects(Contents::RAY_QUERY | Contents::COOPERATIVE),
            span,
            "a uniform cannot have this type",
        )?;
        self.ensure(
            innermost == Type::AtomicCounter || !contents.contains(Contents::COUNTER),
            span,
            "an atomic counter cannot be in a structure",
        )?;
        let site = if innermost == Type::AtomicCounter { site } else { site | Sites::UNIFORM };
        variable.qualifiers = self.resolve(declared, flags | ANYWHERE, site, "this uniform")?;
        match innermost {
            Type::AtomicCounter => return self.place_counter(variable),
            Type::Image(image @ Image { kind: ImageKind::Storage, .. }) => {
                self.check_format(image, variable)?
            }
            Type::Image(Image { kind: ImageKind::Subpass, .. }) => {
                self.ensure(
                    self.is_in(Stages::FRAG),
                    span,
                    "only a fragment shader has subpass inputs",
                )?;
                let is_attached = variable.qualifiers.layout.has(Key::InputAttachment);
                self.ensure(
                    is_attached,
                    span,
                    "a subpass input needs an `input_attachment_index`",
                )?;
            }
            _ => {}
        }
        self.check_binding(variable, units)
    }

    /// In OpenGL each element takes a unit, of which there are only so many.
    pub(super) fn check_binding(&mut self, variable: &Variable, units: i32) -> Result {
        let binding =
            variable.qualifiers.layout.get(Key::Binding).filter(|_| !self.language.is_vulkan);
        let fits = binding.is_none_or(|it| {
            it.saturating_add(self.program.types.elements(variable.ty)) <= units as u32
        });
        if fits {
            Ok(())
        } else {
            self.refuse(variable.name.span, format!("there are only {units} such bindings"))
        }
    }

    fn check_format(&mut self, image: Image, variable: &Variable) -> Result {
        let (span, flags) = (variable.name.span, variable.qualifiers.flags);
        let Some(format) = variable.qualifiers.layout.get(Key::Format) else {
            if !self.language.is_es()
                && (self.language.is_vulkan || flags.contains(Flags::WRITE_ONLY))
            {
                return Ok(());
            }
            let gate = with(&[Extension::EXT_shader_image_load_formatted]);
            return self.require(gate, span, "an image with no format that is not `writeonly`");
        };
        self.ensure(
            format_scalar(format) == Some(image.scalar),
            span,
            "the format does not suit the image's type",
        )?;
        let is_one_word = matches!(
            ImageFormat::from_u32(format),
            Some(ImageFormat::R32f | ImageFormat::R32i | ImageFormat::R32ui)
        );
        let is_one_way = flags.intersects(Flags::READ_ONLY | Flags::WRITE_ONLY);
        self.ensure(
            !self.language.is_es() || is_one_word || is_one_way,
            span,
            "an image of this format must be `readonly` or `writeonly`",
        )
    }

    fn place_counter(&mut self, variable: &mut Variable) -> Result {
        let (span, layout) = (variable.name.span, &mut variable.qualifiers.layout);
        let binding = layout.get(Key::Binding).or(self.language.is_relaxed.then_some(0));
        let Some(binding) = binding.filter(|&it| it < limits::COUNTER_BINDINGS as u32) else {
            return self.refuse(
                span,
                format!("an atomic counter needs a `binding` below {}", limits::COUNTER_BINDINGS),
            );
        };
        let next = self.defaults.counter_offsets.entry(binding).or_default();
        let offset = layout.get(Key::Offset).unwrap_or(*next);
        *next = offset
            .saturating_add(self.program.types.elements(variable.ty).saturating_mul(COUNTER_BYTES));
        layout.set(Key::Binding, binding);
        layout.set(Key::Offset, offset);
        let fits = offset % COUNTER_BYTES == 0 && *next <= limits::COUNTER_BYTES as u32;
        self.ensure(
            !self.program.types.has(variable.ty, Contents::UNSIZED),
            span,
            "this array needs a size",
        )?;
        self.ensure(fits, span, "a counter's offset must be a multiple of 4, within its buffer")
    }

    /// `layout(binding = 1, offset = 8) uniform atomic_uint;`
    pub(super) fn counter_default(&mut self, declared: &Declared, span: Span) -> Result {
        let layout =
            self.resolve(declared, Flags::empty(), Sites::COUNTER, "an atomic counter")?.layout;
        let binding =
            layout.get(Key::Binding).filter(|_| declared.storage == Some(Storage::Uniform));
        let Some(binding) = binding.filter(|&it| it < limits::COUNTER_BINDINGS as u32) else {
            return self.refuse(span, "expected a uniform with the `binding` of atomic counters");
        };
        self.defaults
            .counter_offsets
            .extend(layout.get(Key::Offset).map(|offset| (binding, offset)));
        Ok(())
    }
}
