//! The entry point, and its execution modes.

use spirv::{
    AddressingModel, BuiltIn, Capability, Decoration, ExecutionMode as Mode, MemoryModel, Op,
    SourceLanguage, StorageClass,
};

use super::Writer;
use super::module::{Id, Section, string};
use crate::language::Stage;
use crate::program::{Constness, Key, NodeId, RawOperand};

impl Writer<'_> {
    pub(super) fn entry_point(&mut self, main: Id) {
        let shader = self.shader;
        let has_references =
            self.module.capabilities.contains(&(Capability::PhysicalStorageBufferAddresses as u32));
        let addressing = if has_references {
            AddressingModel::PhysicalStorageBuffer64
        } else {
            AddressingModel::Logical
        };
        let memory =
            if shader.has_vulkan_memory_model { MemoryModel::Vulkan } else { MemoryModel::GLSL450 };
        self.module.add(Section::Entry, Op::MemoryModel, &[addressing as u32, memory as u32], &[]);
        let mut operands = string("main");
        let is_listed =
            |class| self.is_since(4) || matches!(class, StorageClass::Input | StorageClass::Output);
        operands.extend(self.interface.iter().filter(|it| is_listed(it.1)).map(|it| it.0));
        self.module.add(
            Section::Entry,
            Op::EntryPoint,
            &[shader.stage.model() as u32, main],
            &operands,
        );

        for (mode, operand) in self.modes() {
            self.add_mode(main, mode as u32, operand.as_slice(), false);
        }
        if let Some(size) = shader.workgroup_size {
            self.workgroup_size(main, size);
        }
        for raw in &shader.modes {
            let operands = self.raw_operands(&raw.operands);
            self.add_mode(
                main,
                raw.number,
                &operands,
                matches!(raw.operands.first(), Some(RawOperand::Constant(_))),
            );
        }
        self.source();
    }

    /// Names the language. With lines, the module also carries the text that they refer to.
    fn source(&mut self) {
        /// In bytes: one instruction has room for a little more.
        const PIECE: usize = 250_000;
        let language = &self.shader.language;
        let name = if language.is_es() { SourceLanguage::ESSL } else { SourceLanguage::GLSL };
        let (name, version) = (name as u32, language.version.into());
        if !self.options.lines {
            return self.module.add(Section::Strings, Op::Source, &[name, version], &[]);
        }
        for file in self.context.sources.distinct_files() {
            let id = self.module.shared(Op::String, None, &string(&file.name));
            let text = file.as_written().replace('\0', " ");
            let text: String = text.split_inclusive('\n').flat_map(without_renumbering).collect();
            let (mut op, mut head, mut rest) = (Op::Source, &[name, version, id][..], &text[..]);
            while !rest.is_empty() {
                let (piece, after) = rest.split_at(rest.floor_char_boundary(PIECE));
                self.module.add(Section::Strings, op, head, &string(piece));
                (op, head, rest) = (Op::SourceContinued, &[], after);
            }
        }
    }

    fn add_mode(&mut self, main: Id, mode: u32, operands: &[u32], takes_ids: bool) {
        Mode::from_u32(mode).into_iter().for_each(|mode| self.need_mode(mode));
        self.module.add(
            Section::Entry,
            if takes_ids { Op::ExecutionModeId } else { Op::ExecutionMode },
            &[main, mode],
            operands,
        );
    }

    fn modes(&self) -> Vec<(Mode, Option<u32>)> {
        let shader = self.shader;
        let globals = || shader.globals.iter().map(|&id| &self.program.variables[id]);
        let uses = |built_in| globals().any(|it| it.built_in == Some(built_in) && it.is_used);
        let layouts = shader
            .input
            .iter()
            .chain(shader.output.iter())
            .chain(globals().flat_map(|it| it.qualifiers.layout.iter()));
        let mode = |(key, value)| match key {
            Key::Count(mode) => Some((mode, Some(value))),
            Key::Mode(mode) => Some((mode, None)),
            Key::Primitive
            | Key::Spacing
            | Key::Winding
            | Key::Depth
            | Key::Interlock
            | Key::DerivativeGroup => Some((Mode::from_u32(value)?, None)),
            _ => None,
        };
        let mut modes: Vec<_> = layouts.filter_map(mode).collect();
        let has = |mode| modes.iter().any(|it| it.0 == mode);
        let (is_fragment, is_vulkan) = (shader.stage == Stage::Fragment, shader.language.is_vulkan);
        let is_evaluation = shader.stage == Stage::TessellationEvaluation;
        let interlocks = self
            .module
            .capabilities
            .contains(&(Capability::FragmentShaderPixelInterlockEXT as u32));
        let implied = [
            (is_fragment && is_vulkan, Mode::OriginUpperLeft, None),
            (is_fragment && !is_vulkan && !has(Mode::OriginUpperLeft), Mode::OriginLowerLeft, None),
            (uses(BuiltIn::FragDepth), Mode::DepthReplacing, None),
            (uses(BuiltIn::FragStencilRefEXT), Mode::StencilRefReplacingEXT, None),
            (has(Mode::PostDepthCoverage), Mode::EarlyFragmentTests, None),
            (interlocks && !shader.input.has(Key::Interlock), Mode::PixelInterlockOrderedEXT, None),
            (shader.stage == Stage::Geometry, Mode::Invocations, Some(1)),
            (is_evaluation && !shader.input.has(Key::Spacing), Mode::SpacingEqual, None),
            (is_evaluation && !shader.input.has(Key::Winding), Mode::VertexOrderCcw, None),
            (!shader.feedback_strides.is_empty(), Mode::Xfb, None),
        ];
        let lacking: Vec<_> =
            implied.into_iter().filter(|it| it.0 && !has(it.1)).map(|it| (it.1, it.2)).collect();
        modes.extend(lacking);
        modes
    }

    fn workgroup_size(&mut self, main: Id, size: NodeId) {
        let node = &self.program.nodes[size];
        if node.constness == Constness::Specialized && self.is_since(6) {
            let ids: Vec<Id> = node.operands.iter().map(|&axis| self.value(axis)).collect();
            return self.add_mode(main, Mode::LocalSizeId as u32, &ids, true);
        }
        let defaults: Vec<u32> =
            self.program.value(size).into_iter().flatten().map(|&it| it as u32).collect();
        self.add_mode(main, Mode::LocalSize as u32, &defaults, false);
        if node.constness == Constness::Specialized {
            let id = self.value(size);
            self.module.decorate(id, Decoration::BuiltIn, &[BuiltIn::WorkgroupSize as u32]);
        }
    }
}

/// Lines are given as they are in the file, so a debugger must not obey a `#line`.
fn without_renumbering(line: &str) -> [&str; 2] {
    let directive = line.trim_start().strip_prefix('#').map(str::trim_start);
    [if directive.is_some_and(|it| it.starts_with("line")) { "// " } else { "" }, line]
}
