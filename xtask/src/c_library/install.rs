//! Builds the C library, and puts it under a prefix.

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use tempfile::NamedTempFile;

use super::{VERSION, header};
use crate::tools::{cargo, project, run};

/// As `crates/capi/build.rs` has it.
const SONAME: &str = "librealgar.so.0";

#[derive(clap::Args)]
pub struct Install {
    /// Gets `include/realgar.h`, `lib/librealgar.{a,so}` and `lib/pkgconfig/realgar.pc`
    prefix: PathBuf,
    /// Leaves out the GLSL front end
    #[arg(long)]
    no_glsl: bool,
}

impl Install {
    pub fn run(&self) -> Result<()> {
        let mut arguments = vec!["--release", "--package", "realgar-capi"];
        arguments.extend(self.no_glsl.then_some("--no-default-features"));
        install(&arguments, &self.prefix)
    }
}

/// The libraries that `cargo build` makes with these arguments, but for their suffixes.
fn build(arguments: &[&str]) -> Result<PathBuf> {
    let said =
        run(cargo().args(["build", "--message-format=json-render-diagnostics"]).args(arguments))?;
    let mut messages = said.lines().filter_map(|line| serde_json::from_str(line).ok());
    let own = messages.find(|it: &serde_json::Value| it["target"]["name"] == "realgar_capi");
    let own = own.context("cargo did not build the C library")?;
    Ok(own["filenames"][0].as_str().context("cargo names its files")?.into())
}

/// Replaces a file without writing to it, since a running program may have it mapped.
fn replace(from: &Path, to: &Path) -> Result<()> {
    let folder = to.parent().context("a file is in a folder")?;
    let copy = || -> Result<()> {
        fs::create_dir_all(folder)?;
        let new = NamedTempFile::new_in(folder)?;
        fs::copy(from, &new)?;
        Ok(new.persist(to).map(drop)?)
    };
    copy().with_context(|| format!("cannot install {}", to.display()))
}

pub fn install(arguments: &[&str], prefix: &Path) -> Result<()> {
    let (built, prefix) = (build(arguments)?, std::path::absolute(prefix)?);
    let lib = prefix.join("lib");
    replace(&project(header::PATH), &prefix.join("include/realgar.h"))?;
    replace(&built.with_extension("a"), &lib.join("librealgar.a"))?;
    replace(&built.with_extension("so"), &lib.join(SONAME))?;
    run(std::process::Command::new("ln").args(["-sf", SONAME]).arg(lib.join("librealgar.so")))?;

    let escaped = prefix.to_str().context("the prefix must be UTF-8")?.replace(' ', "\\ ");
    let template = fs::read_to_string(project("crates/capi/realgar.pc.in"))?;
    let text = template.replace("@VERSION@", VERSION).replace("@PREFIX@", &escaped);
    fs::create_dir_all(lib.join("pkgconfig"))?;
    Ok(fs::write(lib.join("pkgconfig/realgar.pc"), text)?)
}
