//! GLSL. A library that is built without it has the same functions, so there is one header and one
//! ABI, but refuses to translate.

// Without the front end, nothing reads the settings.
#![cfg_attr(not(feature = "glsl"), allow(dead_code))]

use std::ffi::{CString, c_char};
use std::mem::MaybeUninit;

use crate::error::{Error, failure_of};
use crate::pointers::{array, cleared, lend, lend_array, text};
use crate::settings::{Checked, try_set};

/// How to read a GLSL file.
pub struct Glsl(Checked<Settings>);

#[derive(Default)]
pub(crate) struct Settings {
    path: String,
    stage: Option<String>,
    environment: Option<String>,
    defines: Vec<(String, String)>,
    include_folders: Vec<String>,
    flags: u32,
}

impl AsMut<Checked<Settings>> for Glsl {
    fn as_mut(&mut self) -> &mut Checked<Settings> {
        &mut self.0
    }
}

/// A bit that changes how GLSL is read.
#[repr(u32)]
pub enum GlslFlag {
    /// Vulkan's GLSL may have uniforms outside blocks, and atomic counters.
    Relaxed = 1,
    /// Resources with no `binding` get one.
    AutoBindings = 2,
    /// Inputs and outputs with no `location` get one.
    AutoLocations = 4,
    /// The SPIR-V says which line each statement came from.
    Lines = 8,
    /// Warnings are errors.
    DenyWarnings = 16,
    /// The SPIR-V is for any driver, rather than for realgar.
    Portable = 32,
    /// `#include` may read no file: for text that is not trusted.
    NoFiles = 64,
}

const KNOWN_FLAGS: u32 = 2 * GlslFlag::NoFiles as u32 - 1;

/// What has been made of a GLSL file.
pub struct Translation {
    spirv: Vec<u32>,
    warnings: Vec<CString>,
    includes: Vec<CString>,
}

#[cfg(feature = "glsl")]
fn translate(settings: &Settings, source: &[u8]) -> Result<Translation, Error> {
    use crate::pointers::c_string;

    let has = |flag: GlslFlag| settings.flags & flag as u32 != 0;
    let mut glsl = realgar::Glsl::new(&settings.path);
    glsl.stage = settings.stage.as_deref().map(str::parse).transpose()?;
    if let Some(name) = &settings.environment {
        glsl.environment = name.parse()?;
    }
    glsl.defines.clone_from(&settings.defines);
    glsl.include_folders = settings.include_folders.iter().map(Into::into).collect();
    glsl.reads_files = !has(GlslFlag::NoFiles);
    glsl.relaxed = has(GlslFlag::Relaxed);
    glsl.auto_bindings = has(GlslFlag::AutoBindings);
    glsl.auto_locations = has(GlslFlag::AutoLocations);
    glsl.lines = has(GlslFlag::Lines);
    glsl.deny_warnings = has(GlslFlag::DenyWarnings);
    glsl.portable = has(GlslFlag::Portable);
    let made = glsl.to_spirv(source)?;
    Ok(Translation {
        spirv: made.bytes.as_chunks().0.iter().map(|&word| u32::from_le_bytes(word)).collect(),
        warnings: made.warnings.iter().map(c_string).collect(),
        includes: made.includes.iter().map(|path| c_string(path.to_string_lossy())).collect(),
    })
}

#[cfg(not(feature = "glsl"))]
fn translate(_: &Settings, _: &[u8]) -> Result<Translation, Error> {
    Err(Error::new(crate::error::ErrorKind::Unsupported, "this library was built without GLSL"))
}

/// The defaults, for a file with this path. The path is for messages, for the stage, and to find
/// what the file includes. The file itself is not read.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn realgar_glsl_new(path: *const c_char) -> Box<Glsl> {
    Box::new(Glsl(Checked::new(|| {
        Ok(Settings { path: unsafe { text(path, "path") }?.into(), ..Default::default() })
    })))
}

/// Such as "frag". By default that of a path like `x.frag`, or of `#pragma shader_stage`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn realgar_glsl_set_stage(glsl: Option<&mut Glsl>, name: *const c_char) {
    try_set(glsl, |glsl| unsafe { text(name, "name") }.map(|name| glsl.stage = Some(name.into())));
}

/// "vulkan1.0" to "vulkan1.4", or "opengl". By default "vulkan1.3".
#[unsafe(no_mangle)]
pub unsafe extern "C" fn realgar_glsl_set_environment(
    glsl: Option<&mut Glsl>,
    name: *const c_char,
) {
    try_set(glsl, |glsl| {
        unsafe { text(name, "name") }.map(|name| glsl.environment = Some(name.into()))
    });
}

/// Defines a macro. Its name may have parameters.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn realgar_glsl_define(
    glsl: Option<&mut Glsl>,
    name: *const c_char,
    body: *const c_char,
) {
    try_set(glsl, |glsl| {
        let (name, body) = unsafe { (text(name, "name")?, text(body, "body")?) };
        glsl.defines.push((name.into(), body.into()));
        Ok(())
    });
}

/// Adds a place where `#include` looks, after the including file's own folder.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn realgar_glsl_add_include_folder(
    glsl: Option<&mut Glsl>,
    path: *const c_char,
) {
    try_set(glsl, |glsl| {
        unsafe { text(path, "path") }.map(|path| glsl.include_folders.push(path.into()))
    });
}

/// Any RealgarGlslFlag bits. By default none.
#[unsafe(no_mangle)]
pub extern "C" fn realgar_glsl_set_flags(glsl: Option<&mut Glsl>, flags: u32) {
    try_set(glsl, |glsl| {
        if let unknown @ 1.. = flags & !KNOWN_FLAGS {
            return Err(Error::invalid(format!("the flags {unknown:#x} are not known")));
        }
        glsl.flags = flags;
        Ok(())
    });
}

/// Translates `size` bytes that are UTF-8, or UTF-16 with a byte-order mark. In a library that was
/// built without GLSL, this fails as unsupported.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn realgar_glsl_to_spirv(
    glsl: Option<&Glsl>,
    source: *const c_char,
    size: usize,
    translation: Option<&mut MaybeUninit<Option<Box<Translation>>>>,
) -> Option<Box<Error>> {
    failure_of(|| {
        let place = cleared(translation, "translation")?;
        let settings = glsl.ok_or_else(|| Error::null("glsl"))?.0.get()?;
        let source = unsafe { array(source.cast(), size, "source") }?;
        *place = Some(Box::new(translate(settings, source)?));
        Ok(())
    })
}

#[unsafe(no_mangle)]
pub extern "C" fn realgar_glsl_free(glsl: Option<Box<Glsl>>) {
    drop(glsl);
}

/// The module's words. `size` gets the number of bytes.
#[unsafe(no_mangle)]
pub extern "C" fn realgar_translation_spirv(
    translation: Option<&Translation>,
    size: Option<&mut MaybeUninit<usize>>,
) -> *const u32 {
    lend_array(translation.map(|translation| &translation.spirv[..]), size)
}

/// Each starts `FILE:LINE:COLUMN: warning:`, and shows the line.
#[unsafe(no_mangle)]
pub extern "C" fn realgar_translation_warning(
    translation: Option<&Translation>,
    index: usize,
) -> *const c_char {
    lend(translation.and_then(|translation| translation.warnings.get(index)))
}

/// The path of each file that was included.
#[unsafe(no_mangle)]
pub extern "C" fn realgar_translation_include(
    translation: Option<&Translation>,
    index: usize,
) -> *const c_char {
    lend(translation.and_then(|translation| translation.includes.get(index)))
}

#[unsafe(no_mangle)]
pub extern "C" fn realgar_translation_free(translation: Option<Box<Translation>>) {
    drop(translation);
}
