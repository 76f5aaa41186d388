//! Qualifiers that stand alone: defaults for later declarations, and the modes of the stage.

use spirv::Capability;

use super::layouts::Sites;
use crate::builtins::limits;
use crate::check::{Checker, Operand};
use crate::diagnostic::Result;
use crate::language::{Intrinsic, Stages};
use crate::names::Identifier;
use crate::program::{Flags, Key, Layout, Storage, Type};
use crate::source::Span;
use crate::syntax::ast::Qualifier;

impl Checker<'_, '_> {
    pub(super) fn modes(&mut self, qualifiers: &[Qualifier]) -> Result {
        let (span, declared) = (qualifiers[0].word.span, self.qualifiers(qualifiers)?);
        self.ensure(
            self.scopes.is_global(),
            span,
            "qualifiers can stand alone only outside functions",
        )?;
        let (site, what) = match declared.storage {
            Some(Storage::In) => (Sites::ALL_INPUTS, "all inputs"),
            Some(Storage::Out) => (Sites::ALL_OUTPUTS, "all outputs"),
            Some(Storage::Uniform) => (Sites::ALL_UNIFORMS, "all uniform blocks"),
            Some(Storage::Buffer) => (Sites::ALL_BUFFERS, "all storage blocks"),
            Some(Storage::Shared) => (Sites::ALL_SHARED, "all shared blocks"),
            _ => (Sites::ALONE, "the whole"),
        };
        let mut qualifiers = self.resolve(&declared, Flags::empty(), site, what)?;
        let is_mode =
            |which| matches!(which, Intrinsic::ExecutionMode | Intrinsic::ExecutionModeId);
        self.shader
            .modes
            .extend(declared.intrinsics.into_iter().filter(|it| is_mode(it.0)).map(|it| it.2));
        qualifiers.layout.inherit(
            &self.defaults.output,
            if site == Sites::ALL_OUTPUTS { &[Key::XfbBuffer] } else { &[] },
        );
        self.check_capture(Type::FLOAT, &qualifiers, span)?;
        if site == Sites::ALL_INPUTS {
            self.check_workgroup(&qualifiers.layout, span)?;
        }
        for (key, value) in qualifiers.layout.iter() {
            let settled = match key {
                Key::XfbStride => continue,
                Key::PrimitiveCulling => {
                    self.shader
                        .capabilities
                        .push(Capability::RayTraversalPrimitiveCullingKHR as u32);
                    continue;
                }
                Key::XfbBuffer | Key::Stream => &mut self.defaults.output,
                _ if site == Sites::ALL_UNIFORMS => &mut self.defaults.uniform,
                _ if site == Sites::ALL_BUFFERS => &mut self.defaults.buffer,
                _ if site == Sites::ALL_SHARED => &mut self.defaults.shared,
                _ if site == Sites::ALL_INPUTS => &mut self.shader.input,
                _ => &mut self.shader.output,
            };
            let may_change =
                matches!(key, Key::XfbBuffer | Key::Stream | Key::Packing | Key::RowMajor);
            let agrees = may_change || settled.get(key).is_none_or(|old| old == value);
            settled.set(key, value);
            self.ensure(agrees, span, "this contradicts an earlier layout")?;
        }
        (0..self.shader.globals.len())
            .try_for_each(|index| self.size_arrayed(self.shader.globals[index], span))
    }

    fn check_workgroup(&mut self, layout: &Layout, span: Span) -> Result {
        let sizes = |layout: &Layout| [0, 1, 2].map(|axis| layout.get(Key::LocalSize(axis)));
        let (new, old) = (sizes(layout), sizes(&self.shader.input));
        let is_new = |(key, _)| {
            matches!(key, Key::LocalSize(_) | Key::LocalSizeId(_)) && !self.shader.input.has(key)
        };
        let is_late = self.shader.workgroup_size.is_some() && layout.iter().any(is_new);
        self.ensure(!is_late, span, "`gl_WorkGroupSize` has been used before this")?;
        let is_late = self.has_assumed_no_derivatives && layout.has(Key::DerivativeGroup);
        self.ensure(!is_late, span, "a derivative group must come before any lookup that uses it")?;
        // OpenGL takes an axis that is left out as 1, and Vulkan leaves it to another layout.
        let differs = new.map(|it| it.unwrap_or(1)) != old.map(|it| it.unwrap_or(1));
        let contradicts =
            !self.language.is_vulkan && differs && new != [None; 3] && old != [None; 3];
        self.ensure(!contradicts, span, "this contradicts an earlier layout")?;
        let invocations: u32 = (0..3).map(|axis| new[axis].or(old[axis]).unwrap_or(1)).product();
        match invocations <= limits::WORKGROUP_SIZE as u32 || self.language.is_vulkan {
            true => Ok(()),
            false => self.refuse(
                span,
                format!("a workgroup has at most {} invocations", limits::WORKGROUP_SIZE),
            ),
        }
    }

    /// `gl_WorkGroupSize`.
    pub(super) fn workgroup_size(&mut self, name: Identifier) -> Result<Operand> {
        self.require_stage(Stages::WORKGROUP, name.span, name.name)?;
        let is_declared = self
            .shader
            .input
            .iter()
            .any(|(key, _)| matches!(key, Key::LocalSize(_) | Key::LocalSizeId(_)));
        self.ensure(is_declared, name.span, "the workgroup's size has not been declared yet")?;
        let node = self.shader.workgroup_size(self.program);
        Ok(self.operand_of(node, name.span))
    }
}
