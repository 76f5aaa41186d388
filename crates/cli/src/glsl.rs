//! The options for GLSL, which are glslc's.

use std::ffi::OsString;
use std::path::{Path, PathBuf};

use clap::Args;
use realgar::{Environment, Glsl, Stage, Translation};

use realgar_script::opencl::clang;

use crate::files::{self, Failure};

/// What a file holds.
pub enum Source {
    /// Text, and how to read it.
    Glsl(Glsl, Vec<u8>),
    /// SPIR-V, IR text or a code object.
    Module(Vec<u8>),
}

#[derive(Clone, Copy, PartialEq)]
enum Feature {
    Stage(Stage),
    AutoBindings,
    AutoLocations,
}

#[derive(Args)]
#[command(next_help_heading = "GLSL")]
pub struct GlslSettings {
    /// Defines a macro; as 1, if there is no value
    #[arg(short = 'D', value_name = "NAME[=VALUE]")]
    defines: Vec<String>,
    /// Where #include looks
    #[arg(short = 'I', value_name = "DIR")]
    include_folders: Vec<PathBuf>,
    /// -fshader-stage=STAGE, -fauto-bind-uniforms or -fauto-map-locations
    #[arg(short = 'f', value_name = "FEATURE", value_parser = feature)]
    features: Vec<Feature>,
    /// vulkan1.0 to vulkan1.4, or opengl
    #[arg(long, value_name = "NAME", default_value = "vulkan1.3")]
    target_env: Environment,
    /// Lets Vulkan's GLSL have uniforms outside blocks, and atomic counters
    #[arg(long)]
    relaxed: bool,
    /// Shows source lines in assembly and graphs, and keeps them in SPIR-V and IR
    #[arg(short = 'g')]
    pub lines: bool,
    /// Shows no warnings
    #[arg(short = 'w')]
    quiet: bool,
    /// -Werror makes warnings errors
    #[arg(short = 'W', value_name = "error", value_parser = ["error"], hide_possible_values = true)]
    warnings: Vec<String>,
    /// The version of OpenCL C [default: CL1.2, or what a test asks for]
    #[arg(long, value_name = "VERSION", help_heading = "OpenCL C")]
    #[arg(value_parser = ["CL1.0", "CL1.1", "CL1.2", "CL2.0", "CL3.0"])]
    pub cl_std: Option<String>,
}

fn feature(text: &str) -> Result<Feature, String> {
    match (text, text.strip_prefix("shader-stage=")) {
        (_, Some(stage)) => stage.parse().map(Feature::Stage).map_err(|error| error.to_string()),
        ("auto-bind-uniforms", _) => Ok(Feature::AutoBindings),
        ("auto-map-locations", _) => Ok(Feature::AutoLocations),
        _ => Err("expected shader-stage=STAGE, auto-bind-uniforms or auto-map-locations".into()),
    }
}

/// Respells the flags that clap cannot take: those of depfiles, which have one dash and two
/// letters, and `-O`, whose level may be left out.
pub fn respelled(arguments: impl Iterator<Item = OsString>) -> impl Iterator<Item = OsString> {
    const LONG: [(&str, &str); 6] = [
        ("-MP", "--depfile-phony"),
        ("-MD", "--depfile"),
        ("-MF", "--depfile-path"),
        ("-MT", "--depfile-target"),
        ("-MM", "--dependencies"),
        ("-M", "--dependencies"),
    ];
    arguments.scan(true, |is_flag, argument| {
        *is_flag &= argument != "--";
        let text = argument.to_str().filter(|_| *is_flag).unwrap_or_default();
        Some(
            match LONG.into_iter().find_map(|(short, long)| Some((long, text.strip_prefix(short)?)))
            {
                Some((long, "")) => long.into(),
                Some((long, value)) => format!("{long}={value}").into(),
                None if matches!(text, "-O" | "-Os") => "-O1".into(),
                None => argument,
            },
        )
    })
}

impl GlslSettings {
    /// Tells a file's kind by its magic number, then by its name, and last by its text.
    pub fn read(&self, path: &Path) -> Result<Source, Failure> {
        let bytes = files::read_shader(path)?;
        if files::has_suffix(path, "cl") && !realgar_spirv::is_spirv(&bytes) {
            return self.through_clang(path).map(Source::Module);
        }
        let is_ir = || realgar_ir::text::is_ir(&encoding_rs::UTF_8.decode(&bytes).0);
        let is_module = realgar_spirv::is_spirv(&bytes)
            || realgar_object::is_elf(&bytes)
            || files::has_module_suffix(path)
            || (Stage::of_path(path).is_none() && is_ir());
        Ok(match is_module {
            true => Source::Module(files::assembled(path, bytes)?),
            false => Source::Glsl(self.for_file(path), bytes),
        })
    }

    fn through_clang(&self, path: &Path) -> Result<Vec<u8>, Failure> {
        let defines = self.defines.iter().flat_map(|each| ["-D".into(), each.into()]);
        let folders = self.include_folders.iter().flat_map(|each| ["-I".into(), each.into()]);
        let options: Vec<OsString> = defines.chain(folders).collect();
        let module = clang::to_spirv(path, self.cl_std.as_deref().unwrap_or("CL1.2"), &options);
        module.map_err(|error| Failure::new(path, error))
    }

    fn for_file(&self, path: &Path) -> Glsl {
        let stage = |feature: &Feature| {
            if let &Feature::Stage(stage) = feature { Some(stage) } else { None }
        };
        let mut glsl = Glsl::new(path);
        let define = |text: &String| {
            let (name, body) = text.split_once('=').unwrap_or((text, "1"));
            (name.into(), body.into())
        };
        glsl.stage = self.features.iter().rev().find_map(stage);
        glsl.environment = self.target_env;
        glsl.defines = self.defines.iter().map(define).collect();
        glsl.include_folders.clone_from(&self.include_folders);
        glsl.auto_bindings = self.features.contains(&Feature::AutoBindings);
        glsl.auto_locations = self.features.contains(&Feature::AutoLocations);
        (glsl.relaxed, glsl.lines) = (self.relaxed, self.lines);
        glsl.deny_warnings = !self.warnings.is_empty() && !self.quiet;
        glsl
    }

    /// Shows the warnings of a step that went well.
    pub fn finish(
        &self,
        path: &Path,
        outcome: Result<Translation, realgar::Error>,
    ) -> Result<Translation, Failure> {
        let translation = outcome.map_err(|error| Failure::of_compile(path, &error))?;
        if !self.quiet && !translation.warnings.is_empty() {
            files::tell(&translation.warnings.join("\n"));
        }
        Ok(translation)
    }

    /// A shader in a form that the compiler takes.
    pub fn module(&self, path: &Path, source: &Source) -> Result<Vec<u8>, Failure> {
        match source {
            Source::Glsl(glsl, text) => Ok(self.finish(path, glsl.to_spirv(text))?.bytes),
            Source::Module(bytes) => Ok(bytes.clone()),
        }
    }

    pub fn read_shader(&self, path: &Path) -> Result<Vec<u8>, Failure> {
        self.module(path, &self.read(path)?)
    }

    /// As if there were `-g`.
    pub fn read_shader_with_lines(&self, path: &Path) -> Result<Vec<u8>, Failure> {
        let mut source = self.read(path)?;
        if let Source::Glsl(glsl, _) = &mut source {
            glsl.lines = true;
        }
        self.module(path, &source)
    }
}
