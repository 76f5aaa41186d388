//! Which GLSL a shader is written in, and what each version and extension brings.

mod extensions;
pub mod features;
mod stage;
mod words;

pub use self::extensions::{Extension, Extensions};
pub use self::stage::{Stage, Stages};
pub use self::words::{COMMON_WORDS, Intrinsic, Keyword, Word, type_named, word};
use crate::diagnostic::{Report, error};
use crate::source::Span;

pub const DESKTOP_VERSIONS: [u16; 13] =
    [110, 120, 130, 140, 150, 330, 400, 410, 420, 430, 440, 450, 460];
pub const ES_VERSIONS: [u16; 4] = [100, 300, 310, 320];
/// In place of a version, for what no version has.
pub const NEVER: u16 = u16::MAX;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Profile {
    Core,
    Compatibility,
    Es,
}

/// The language at one point of a shader.
#[derive(Clone, Copy, Debug)]
pub struct Language {
    pub version: u16,
    pub profile: Profile,
    pub is_vulkan: bool,
    /// Whether Vulkan's GLSL may have what OpenGL's has.
    pub is_relaxed: bool,
    pub extensions: Extensions,
}

/// What a feature needs: a version or one of some extensions, and perhaps a dialect.
#[derive(Clone, Copy, Debug)]
pub struct Gate {
    desktop: u16,
    es: u16,
    extensions: &'static [Extension],
    only: Only,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Only {
    Anywhere,
    Vulkan,
    OpenGl,
    /// Gone from GLSL 4.20's core profile, and from ES 3.00.
    Deprecated,
    /// OpenGL's fixed function, gone from GLSL 1.40's core profile.
    Compatibility,
}

pub const fn since(desktop: u16, es: u16) -> Gate {
    Gate { desktop, es, extensions: &[], only: Only::Anywhere }
}

pub const fn with(extensions: &'static [Extension]) -> Gate {
    since(NEVER, NEVER).or(extensions)
}

impl Gate {
    pub const fn or(self, extensions: &'static [Extension]) -> Self {
        Self { extensions, ..self }
    }

    pub const fn only(self, only: Only) -> Self {
        Self { only, ..self }
    }

    pub fn is_only(self, only: Only) -> bool {
        self.only == only
    }
}

impl Language {
    pub fn is_es(&self) -> bool {
        self.profile == Profile::Es
    }

    pub fn is_since(&self, desktop: u16, es: u16) -> bool {
        self.version >= if self.is_es() { es } else { desktop }
    }

    pub fn has(&self, extension: Extension) -> bool {
        self.extensions.contains(extension)
    }

    fn is_in(&self, only: Only) -> bool {
        let is_compatible =
            self.profile == Profile::Compatibility || self.has(Extension::ARB_compatibility);
        match only {
            Only::Anywhere => true,
            Only::Vulkan => self.is_vulkan,
            Only::OpenGl => !self.is_vulkan || self.is_relaxed,
            Only::Deprecated => is_compatible || !self.is_since(420, 300),
            Only::Compatibility => !self.is_vulkan && (is_compatible || !self.is_since(140, 0)),
        }
    }

    pub fn allows(&self, gate: Gate) -> bool {
        let is_extended = || gate.extensions.iter().any(|&each| self.has(each));
        (self.is_since(gate.desktop, gate.es) || is_extended()) && self.is_in(gate.only)
    }

    /// What would open a gate that is shut.
    pub fn advice(&self, gate: Gate) -> Option<String> {
        if !self.is_in(gate.only) {
            return Some(String::from(match gate.only {
                Only::Vulkan => "only Vulkan's GLSL has it: use `--target-env vulkan1.3`",
                Only::OpenGl | Only::Compatibility if self.is_vulkan => {
                    "only OpenGL's GLSL has it: use `--target-env opengl`"
                }
                _ => "it has been removed: use an older `#version`, or the compatibility profile",
            }));
        }
        let (version, suffix) = if self.is_es() { (gate.es, " es") } else { (gate.desktop, "") };
        let extension = gate.extensions.iter().find(|each| each.is_offered(self.is_es()));
        let ways = [
            (version != NEVER).then(|| format!("use `#version {version}{suffix}`")),
            extension.map(|each| format!("add `#extension {} : require`", each.name())),
        ];
        ways.into_iter().flatten().reduce(|one, other| format!("{one}, or {other}"))
    }

    /// The error for using `what` from behind a shut gate.
    pub fn refusal(&self, gate: Gate, span: Span, what: impl std::fmt::Display) -> Report {
        let (family, version) = (if self.is_es() { "GLSL ES" } else { "GLSL" }, self.version);
        let is_in_no_version =
            (gate.desktop, gate.es) == (NEVER, NEVER) && !gate.extensions.is_empty();
        let message = match is_in_no_version {
            true => format!("{what} needs an extension"),
            false => format!(
                "{what} is not available in {family} {}.{:02}",
                version / 100,
                version % 100
            ),
        };
        error(span, message).help(self.advice(gate))
    }
}
