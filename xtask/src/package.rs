//! Installs the program from the packaged crates, far from the checkout, and tries it.

use std::fmt::Write;
use std::fs;
use std::path::Path;
use std::process::Command;

use anyhow::{Result, ensure};
use tempfile::TempDir;

use crate::tools::{cargo, project, run};

const VERSION: &str = env!("CARGO_PKG_VERSION");
const IN_EVERY_CRATE: [&str; 3] = ["LICENSE-APACHE", "LICENSE-MIT", "README.md"];
const COLLATZ_STEPS: &str = "0 1 7 2 5 8 16 3 19 6 14 9 9 17 17 4";

/// Unpacks every crate into a workspace in which they stand in for the registry's.
fn unpack(archives: &Path, into: &Path) -> Result<()> {
    let mut manifest = String::from("[workspace]\nresolver = '3'\nmembers = ['realgar*']\n");
    manifest += "[profile.dev]\ndebug = false\nincremental = false\n[patch.crates-io]\n";
    for entry in fs::read_dir(archives)? {
        let (entry, suffix) = (entry?, format!("-{VERSION}.crate"));
        let file = entry.file_name().display().to_string();
        let Some(name) = file.strip_suffix(&suffix) else { continue };
        // Packaged files all have one date, by which cargo would take old builds to be fresh.
        run(Command::new("tar").args(["--touch", "-xf"]).arg(entry.path()).current_dir(into))?;
        let folder = format!("{name}-{VERSION}");
        for needed in IN_EVERY_CRATE {
            ensure!(into.join(&folder).join(needed).is_file(), "{file} lacks {needed}");
        }
        writeln!(manifest, "{name}.path = '{folder}'")?;
    }
    fs::copy(project("Cargo.lock"), into.join("Cargo.lock"))?;
    Ok(fs::write(into.join("Cargo.toml"), manifest)?)
}

fn try_program(program: &Path, folder: &Path) -> Result<()> {
    fs::copy(project("examples/collatz.comp"), folder.join("a.comp"))?;
    let realgar = |line: &str| run(Command::new(program).args(line.split(' ')).current_dir(folder));
    realgar("compile a.comp -o a.o")?;
    let shown = realgar("run a.o --groups 1 --bind 0:0=zero:64 --show 0:0=u32")?;
    ensure!(shown.trim() == COLLATZ_STEPS, "the installed program printed {shown}");
    Ok(())
}

pub fn check(no_build: bool) -> Result<()> {
    let folder = TempDir::new()?;
    let (root, made) = (folder.path(), folder.path().join("made"));
    let mut package = cargo();
    package.args(["package", "--workspace", "--exclude", "xtask", "--no-verify", "--allow-dirty"]);
    run(package.arg("--target-dir").arg(&made))?;
    unpack(&made.join("package"), root)?;
    if no_build {
        println!("Every crate can be packaged");
        return Ok(());
    }

    let outside = |line: &str| {
        let target = project("target/packaged");
        run(cargo().args(line.split(' ')).arg("--target-dir").arg(target).current_dir(root))
    };
    outside(&format!("install --debug --root installed --path realgar-cli-{VERSION}"))?;
    try_program(&root.join("installed/bin/realgar"), &made)?;
    // A test or an example that reaches outside its crate fails here.
    outside("check --workspace --all-targets")?;
    println!("The packaged crates build, and their program works");
    Ok(())
}
