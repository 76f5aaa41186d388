//! piglit's `[require]`.

use crate::data::Number;
use crate::drawing::DEFAULT_SIZE;
use crate::expect::Comparison;
use crate::words::{Words, unknown};
use crate::{Error, Result};

/// The newest version of each thing that can be required, times 100.
const VERSIONS: [(&str, u32); 6] = [
    ("GLSL ES", 320),
    ("GLSL", 460),
    ("GL ES", 320),
    ("GL CORE", 460),
    ("GL COMPAT", 460),
    ("GL", 460),
];

/// A limit has the value of the first row whose ending its name has.
const LIMITS: [(&str, u32); 10] = [
    ("VERTEX_ATTRIBS", 16),
    ("VARYING_COMPONENTS", 124),
    ("VERTEX_OUTPUT_COMPONENTS", 128),
    ("FRAGMENT_INPUT_COMPONENTS", 128),
    ("UNIFORM_COMPONENTS", 4096),
    ("ATOMIC_COUNTER_BUFFERS", 8),
    ("ATOMIC_COUNTERS", 1024),
    ("IMAGE_UNIFORMS", 8),
    ("SHADER_STORAGE_BLOCKS", 8),
    ("TEXTURE_IMAGE_UNITS", 32),
];

/// Extensions that add nothing to GLSL, and that a test can use only through commands.
const API_EXTENSIONS: [&str; 14] = [
    "GL_ARB_base_instance",
    "GL_ARB_depth_clamp",
    "GL_ARB_depth_texture",
    "GL_ARB_framebuffer_object",
    "GL_ARB_gl_spirv",
    "GL_ARB_half_float_vertex",
    "GL_ARB_texture_float",
    "GL_ARB_texture_rg",
    "GL_ARB_texture_storage",
    "GL_ARB_texture_swizzle",
    "GL_EXT_framebuffer_object",
    "GL_EXT_provoking_vertex",
    "GL_EXT_texture_integer",
    "GL_EXT_texture_swizzle",
];

pub struct Requirements {
    /// The line for a shader that has none.
    version: Option<String>,
    pub is_es: bool,
    /// Of the window.
    pub size: [u32; 2],
    pub has_depth: bool,
}

impl Default for Requirements {
    fn default() -> Self {
        Self { version: None, is_es: false, size: DEFAULT_SIZE, has_depth: false }
    }
}

impl Requirements {
    pub fn version(&self) -> Result<&str> {
        self.version
            .as_deref()
            .ok_or_else(|| Error::Failed("no version of GLSL is required".into()))
    }

    /// Reads one statement.
    pub fn read(&mut self, words: &mut Words) -> Result<()> {
        if let Some(&(name, newest)) = VERSIONS.iter().find(|row| words.accept_phrase(row.0)) {
            let number = compare(name, newest, 100.0, words)?;
            self.is_es |= name.ends_with("ES");
            if name.starts_with("GLSL") {
                let profile = if name.ends_with("ES") && number > 100 { " es" } else { "" };
                self.version = Some(format!("#version {number}{profile}\n"));
            }
            return Ok(());
        }
        words.accept("INT");
        match words.word("a requirement")? {
            "SIZE" => self.size = words.integers()?,
            "depthbuffer" => self.has_depth = true,
            "rlimit" => _ = words.number()?,
            "SPIRV" if words.accept("YES") || words.accept("NO") => {}
            "SPIRV" => return Err(Error::Unsupported("OpenGL's SPIR-V".into())),
            comment if comment.starts_with("//") => _ = words.rest(),
            name if name.starts_with("GL_MAX_") => {
                let row = LIMITS.iter().find(|row| name.ends_with(row.0));
                compare(name, row.ok_or_else(|| unknown("the limit", name))?.1, 1.0, words)?;
            }
            name => {
                let extension = name.trim_start_matches('!');
                let is_offered =
                    API_EXTENSIONS.contains(&extension) || super::program::has_extension(extension);
                if is_offered == name.starts_with('!') || !extension.starts_with("GL_") {
                    return Err(unknown("the requirement", name));
                }
            }
        }
        Ok(())
    }
}

/// Reads a comparison and a number, which `own` must satisfy. Gives the number times `scale`.
fn compare(name: &str, own: u32, scale: f64, words: &mut Words) -> Result<u32> {
    let text = words.rest().concat();
    let (sign, number) = text.split_at(text.find(|it: char| it.is_ascii_digit()).unwrap_or(0));
    let number = (number.parse::<Number>()?.to_f64() * scale).round() as u32;
    match Comparison::of_sign(sign)?.holds(
        Number::Integer(own.into()),
        Number::Integer(number.into()),
        0,
    ) {
        true => Ok(number),
        false => Err(Error::Unsupported(format!("the requirement `{name} {text}`"))),
    }
}
