//! `#version`, `#extension` and `#pragma`, and the macros that follow from them.

use super::{Kind, Preprocessor, Punctuation, Token};
use crate::diagnostic::{Result, did_you_mean, error, unsupported, warning};
use crate::language::{
    DESKTOP_VERSIONS, ES_VERSIONS, Extension, Extensions, Language, Profile, Stage,
};
use crate::source::Span;
use crate::{Dialect, Options};

/// That of a shader with no `#version`.
pub fn default_language(options: &Options) -> Language {
    let is_vulkan = options.dialect == Dialect::Vulkan;
    Language {
        version: if is_vulkan { 460 } else { 110 },
        profile: Profile::Core,
        is_vulkan,
        is_relaxed: options.relaxed,
        extensions: Extensions::default(),
    }
}

impl Preprocessor<'_, '_> {
    /// At anything but a `#version`.
    #[inline]
    pub(super) fn begin(&mut self, first: Token) -> Result {
        if self.has_begun {
            return Ok(());
        }
        if self.language.is_vulkan {
            let report = warning(first.span, "there is no `#version`, so 460 is assumed");
            self.context.reports.warn(report);
        }
        self.settle_version()
    }

    fn settle_version(&mut self) -> Result {
        self.has_begun = true;
        let language = self.language;
        if !language.is_es() {
            // OpenGL has always had it on, and programs do not ask.
            self.language.extensions.set(Extension::ARB_texture_rectangle, true);
        }
        self.output.languages.push((0, self.language));
        self.define_dynamic();
        self.predefine("__VERSION__", language.version);
        let stage = match self.output.pragmas.stage {
            Some(Stage::Vertex) => "GL_VERTEX_SHADER",
            Some(Stage::TessellationControl) => "GL_TESSELLATION_CONTROL_SHADER",
            Some(Stage::TessellationEvaluation) => "GL_TESSELLATION_EVALUATION_SHADER",
            Some(Stage::Geometry) => "GL_GEOMETRY_SHADER",
            Some(Stage::Fragment) => "GL_FRAGMENT_SHADER",
            Some(Stage::Compute) => "GL_COMPUTE_SHADER",
            Some(Stage::Task) => "GL_TASK_SHADER_EXT",
            Some(Stage::Mesh) => "GL_MESH_SHADER_EXT",
            Some(Stage::RayGeneration) => "GL_RAY_GENERATION_SHADER_EXT",
            Some(Stage::AnyHit) => "GL_ANY_HIT_SHADER_EXT",
            Some(Stage::ClosestHit) => "GL_CLOSEST_HIT_SHADER_EXT",
            Some(Stage::Miss) => "GL_MISS_SHADER_EXT",
            Some(Stage::Intersection) => "GL_INTERSECTION_SHADER_EXT",
            Some(Stage::Callable) => "GL_CALLABLE_SHADER_EXT",
            None => "",
        };
        let has_profiles = language.is_since(150, 300);
        let conditional = [
            ("GL_ES", language.is_es()),
            ("GL_FRAGMENT_PRECISION_HIGH", language.is_since(130, 100)),
            ("GL_es_profile", has_profiles && language.is_es()),
            ("GL_core_profile", has_profiles && !language.is_es()),
            ("GL_compatibility_profile", language.profile == Profile::Compatibility),
            (stage, !stage.is_empty() && !language.is_es()),
        ];
        let extensions = Extension::all().map(|it| (it.name(), it.is_offered(language.is_es())));
        for (name, _) in extensions.chain(conditional).filter(|&(_, is_defined)| is_defined) {
            self.predefine(name, 1);
        }
        if language.is_vulkan {
            self.predefine("VULKAN", 100);
        }
        self.context
            .options
            .defines
            .iter()
            .try_for_each(|(name, body)| self.define_given(name, body))
    }

    pub(super) fn version(&mut self, span: Span, line: &[Token]) -> Result {
        if self.has_begun {
            return self.fail(error(span, "`#version` must come before anything else"));
        }
        let version = self.text(line[0]).parse().unwrap_or(0);
        let is_es = ES_VERSIONS.contains(&version);
        if !is_es && !DESKTOP_VERSIONS.contains(&version) {
            return self.expected("a version from 110 to 460, or from 100 to 320 es", line[0]);
        }
        let profile = match self.text(line[1]) {
            "" if version == 100 => Profile::Es,
            "es" if is_es && version != 100 => Profile::Es,
            _ if is_es && version != 100 => return self.expected("`es`", line[1]),
            "" => Profile::Core,
            "core" if version >= 150 => Profile::Core,
            "compatibility" if version >= 150 => Profile::Compatibility,
            _ if version >= 150 => return self.expected("`core` or `compatibility`", line[1]),
            _ => return self.expected("the end of the line", line[1]),
        };
        if line.len() > 3 {
            return self.expected("the end of the line", line[2]);
        }
        self.language = Language { version, profile, ..self.language };
        let is_too_old = !self.language.is_since(140, 310) || profile == Profile::Compatibility;
        if self.language.is_vulkan && is_too_old {
            let report = error(
                line[0].span,
                "Vulkan needs the core profile of GLSL 1.40 or later, or ES 3.10 or later",
            );
            return self
                .fail(report.help("for OpenGL's GLSL, use `--target-env opengl`".to_string()));
        }
        self.keep("version", line);
        self.settle_version()
    }

    pub(super) fn extension(&mut self, span: Span, line: &[Token]) -> Result {
        let (name, behaviour) = match *line {
            [name, colon, behaviour, _]
                if name.kind == Kind::Identifier && colon.is(Punctuation::Colon) =>
            {
                (name, behaviour)
            }
            _ => return self.fail(error(span, "expected `#extension NAME : BEHAVIOUR`")),
        };
        let (is_on, is_asked_for) = match self.text(behaviour) {
            "require" | "enable" => (true, true),
            "warn" => (true, false),
            "disable" => (false, false),
            _ => return self.expected("`require`, `enable`, `warn` or `disable`", behaviour),
        };
        let (text, Language { is_vulkan, profile, .. }) = (self.text(name), self.language);
        // Shaders for Vulkan ask for either family's, as glslang lets them.
        let mut offered =
            Extension::all().filter(|it| is_vulkan || it.is_offered(profile == Profile::Es));
        if text == "all" && is_asked_for {
            return self.fail(error(behaviour.span, "`all` can only be disabled or warned of"));
        } else if text == "all" {
            offered.for_each(|each| self.language.extensions.set(each, is_on));
        } else if let Some(extension) = offered.find(|each| each.name() == text) {
            self.language.extensions.set(extension, is_on);
        } else {
            let help = did_you_mean(text, Extension::all().map(Extension::name));
            let report = unsupported(name.span, format!("the extension `{text}`")).help(help);
            if self.text(behaviour) == "require" {
                return self.fail(report);
            }
            self.context.reports.warn(report.into_warning());
        }
        self.output.languages.push((self.output.tokens.len(), self.language));
        self.keep("extension", line);
        Ok(())
    }

    pub(super) fn pragma(&mut self, span: Span, line: &[Token]) -> Result {
        let words: Vec<&str> = line.iter().map(|&token| self.text(token)).collect();
        match words[..words.len() - 1] {
            ["once"] => {
                self.include_only_once();
                return Ok(());
            }
            ["STDGL", "invariant", "(", "all", ")"] => {
                self.output.pragmas.all_invariant = Some(span)
            }
            ["use_vulkan_memory_model"] => self.output.pragmas.vulkan_memory_model = true,
            ["shader_stage", "(", name, ")"] => match Stage::named(name) {
                Some(stage) => self.output.pragmas.stage = Some(stage),
                None => return self.expected("a stage, such as `compute`", line[2]),
            },
            _ => {}
        }
        self.keep("pragma", line);
        Ok(())
    }

    fn keep(&mut self, directive: &str, line: &[Token]) {
        let text = format!("#{directive} {}", self.spell(line));
        self.output.kept.push((self.output.tokens.len(), text));
    }
}
