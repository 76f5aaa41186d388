//! Finding, reading and writing files.

use std::io::{Read, Write};
use std::path::{Path, PathBuf};

use realgar::listing::printable;
use realgar_script::shader::{Language, Source, SpirvVersion};

/// Those of the shaders that are not GLSL.
const MODULE_SUFFIXES: [&str; 4] = ["spv", "spvasm", "rir", "cl"];
const MAX_SHADER_MIB: u64 = 64;
const MAX_DATA_MIB: u64 = 2048;
/// Stands for standard input or output.
pub const STANDARD: &str = "-";

/// What went wrong with one file.
#[derive(Clone, Debug)]
pub struct Failure {
    place: String,
    pub message: String,
    /// What is shown in their place, for GLSL.
    diagnostics: Vec<String>,
}

impl Failure {
    pub fn new(path: &Path, message: impl ToString) -> Self {
        Self {
            place: path.display().to_string(),
            message: message.to_string(),
            diagnostics: Vec::new(),
        }
    }

    pub fn of_compile(path: &Path, error: &realgar::Error) -> Self {
        let place = error.line().map_or_else(
            || path.display().to_string(),
            |line| format!("{}:{line}:1", path.display()),
        );
        Self { place, message: error.to_string(), diagnostics: error.diagnostics().into() }
    }

    /// At a line of source, which is shown if it is known.
    pub fn at(file: &str, line: u32, text: Option<&str>, message: impl ToString) -> Self {
        let bare = Self::new(Path::new(&format!("{file}:{line}:1")), message);
        let quoted = text.map(|text| format!("{line:5} | {}", printable(text.trim())));
        Self { diagnostics: [bare.headline()].into_iter().chain(quoted).collect(), ..bare }
    }

    fn headline(&self) -> String {
        format!("{}: error: {}", printable(&self.place), printable(&self.message))
    }

    pub fn report(&self) {
        let text = match self.diagnostics.is_empty() {
            true => self.headline(),
            false => self.diagnostics.join("\n"),
        };
        tell(&text);
    }
}

/// Writes a line to standard error.
pub fn tell(text: &str) {
    // There is nowhere left to say that this failed.
    let _ = writeln!(std::io::stderr().lock(), "{text}");
}

pub fn warn(path: &Path, message: &str) {
    tell(&printable(&format!("{}: warning: {message}", path.display())));
}

/// Refuses to write `output` if it is `input`.
pub fn keep_input(input: &Path, output: &Path) -> Result<(), Failure> {
    let own = input.canonicalize().ok().filter(|_| input != STANDARD);
    match own.is_some() && own == output.canonicalize().ok() {
        true => Err(Failure::new(input, "the output would replace the input")),
        false => Ok(()),
    }
}

/// Reports each failure, and says whether there was none.
pub fn report_all<'a>(failures: impl IntoIterator<Item = Option<&'a Failure>>) -> bool {
    failures.into_iter().flatten().map(Failure::report).count() == 0
}

/// The paths, with each folder replaced by its files that have one of `suffixes`, in order.
pub fn expand(paths: &[PathBuf], suffixes: &[&str]) -> Result<Vec<PathBuf>, Failure> {
    expand_to(paths, |path| suffixes.iter().any(|suffix| has_suffix(path, suffix)))
}

/// Likewise, for shaders of any kind.
pub fn expand_shaders(paths: &[PathBuf]) -> Result<Vec<PathBuf>, Failure> {
    expand_to(paths, |path| has_module_suffix(path) || realgar::Stage::of_path(path).is_some())
}

fn expand_to(
    paths: &[PathBuf],
    is_wanted: impl Fn(&Path) -> bool,
) -> Result<Vec<PathBuf>, Failure> {
    let mut found = Vec::new();
    for path in paths {
        if !path.is_dir() {
            found.push(path.clone());
            continue;
        }
        for entry in walkdir::WalkDir::new(path).follow_links(true).sort_by_file_name() {
            let file = match entry {
                Ok(entry) => entry.file_type().is_file().then(|| entry.into_path()),
                Err(error) if error.loop_ancestor().is_some() => None,
                // A broken link fails by itself, if it is wanted.
                Err(error) if error.path().is_some_and(Path::is_symlink) => {
                    error.path().map(Into::into)
                }
                Err(error) => return Err(Failure::new(path, error)),
            };
            found.extend(file.filter(|file| is_wanted(file)));
        }
    }
    Ok(found)
}

pub fn has_module_suffix(path: &Path) -> bool {
    MODULE_SUFFIXES.iter().any(|suffix| has_suffix(path, suffix))
}

pub fn has_suffix(path: &Path, suffix: &str) -> bool {
    path.extension().is_some_and(|own| own.eq_ignore_ascii_case(suffix))
}

/// Any file but a shader.
pub fn read(path: &Path) -> Result<Vec<u8>, Failure> {
    read_at_most(path, MAX_DATA_MIB)
}

pub fn read_shader(path: &Path) -> Result<Vec<u8>, Failure> {
    read_at_most(path, MAX_SHADER_MIB)
}

fn read_at_most(path: &Path, mebibytes: u64) -> Result<Vec<u8>, Failure> {
    let (most, mut bytes) = (mebibytes << 20, Vec::new());
    let mut read = || {
        if path == STANDARD {
            return std::io::stdin().take(most + 1).read_to_end(&mut bytes).map(|size| size as u64);
        }
        let file = std::fs::File::open(path)?;
        match file.metadata()?.len() {
            size if size > most => Ok(size),
            _ => file.take(most + 1).read_to_end(&mut bytes).map(|size| size as u64),
        }
    };
    match read().map_err(|error| Failure::new(path, error))? <= most {
        true => Ok(bytes),
        false => {
            Err(Failure::new(path, format!("a file of more than {mebibytes} MiB is not supported")))
        }
    }
}

/// UTF-8, or UTF-16 with a byte-order mark.
pub fn read_text(path: &Path) -> Result<String, Failure> {
    Ok(encoding_rs::UTF_8.decode(&read(path)?).0.into_owned())
}

/// SPIR-V assembly goes through `spirv-as`. Anything else stays as it is.
pub fn assembled(path: &Path, bytes: Vec<u8>) -> Result<Vec<u8>, Failure> {
    if !has_suffix(path, "spvasm") || realgar::entry_points(&bytes).is_ok() {
        return Ok(bytes);
    }
    let assemble = |text| {
        Source { language: Language::SpirvAssembly, version: SpirvVersion::LATEST, text }.to_spirv()
    };
    realgar_script::read_text(path).and_then(assemble).map_err(|error| Failure::new(path, error))
}

/// Writes all of `bytes` or, if that fails, leaves the file as it was.
pub fn write(path: &Path, bytes: &[u8]) -> Result<(), Failure> {
    if path == STANDARD {
        return print(bytes);
    }
    let replace = || {
        let path = path.canonicalize().unwrap_or_else(|_| path.into());
        let existing = std::fs::metadata(&path).ok();
        // A device or a pipe cannot be replaced.
        if existing.as_ref().is_some_and(|existing| !existing.is_file()) {
            return std::fs::write(path, bytes);
        }
        let create = |path: &Path| std::fs::File::create_new(path);
        let mut file =
            tempfile::Builder::new().make_in(path.parent().unwrap_or(Path::new(".")), create)?;
        file.write_all(bytes)?;
        existing
            .map_or(Ok(()), |existing| file.as_file().set_permissions(existing.permissions()))?;
        file.persist(path).map(drop).map_err(|error| error.error)
    };
    replace().map_err(|error| Failure::new(path, error))
}

/// A reader that has gone away wanted no more, which is no failure.
pub fn print(bytes: impl AsRef<[u8]>) -> Result<(), Failure> {
    let mut out = std::io::stdout().lock();
    match out.write_all(bytes.as_ref()).and_then(|()| out.flush()) {
        Err(error) if error.kind() != std::io::ErrorKind::BrokenPipe => {
            Err(Failure::new(Path::new("standard output"), error))
        }
        _ => Ok(()),
    }
}
