//! Gathers the shaders that a check is to be made on.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use rayon::prelude::*;
use realgar::Options;
use realgar_script::Script;

pub struct Subject {
    pub name: String,
    pub source: Vec<u8>,
    pub options: Options,
}

pub fn read_script(path: &Path) -> Result<Script, realgar_script::Error> {
    realgar_script::parse(&realgar_script::read_text(path)?, path.parent().unwrap_or(path))
}

/// The modules and the GLSL among `inputs`, and the shaders of the scripts.
pub fn gather(inputs: &[PathBuf]) -> Result<Vec<Subject>> {
    let entries = inputs.iter().flat_map(|input| walkdir::WalkDir::new(input).sort_by_file_name());
    let paths: Vec<PathBuf> = entries.map(|entry| Ok(entry?.into_path())).collect::<Result<_>>()?;
    let subjects =
        paths.par_iter().map(|path| in_file(path).with_context(|| path.display().to_string()));
    Ok(subjects.collect::<Result<Vec<_>>>()?.into_iter().flatten().collect())
}

fn in_file(path: &Path) -> Result<Vec<Subject>> {
    let subject = |source, options| Subject { name: path.display().to_string(), source, options };
    match path.extension().and_then(|suffix| suffix.to_str()) {
        Some("spv") => Ok(vec![subject(std::fs::read(path)?, Options::default())]),
        Some("comp" | "vert" | "frag") => {
            let module = realgar::Glsl::new(path).to_spirv(&std::fs::read(path)?)?;
            Ok(vec![subject(module.bytes, Options::default())])
        }
        Some("amber" | "vkscript") => read_script(path)?
            .shaders()
            .map(|shader| Ok(subject(shader.to_spirv()?, shader.options(Options::default()))))
            .collect(),
        _ => Ok(Vec::new()),
    }
}
