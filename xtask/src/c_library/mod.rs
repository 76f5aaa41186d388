//! Uses the C library as a C programmer would: installed, found by pkg-config, and under valgrind.

pub mod header;
pub mod install;

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Result, ensure};
use realgar::{Compiler, Glsl, Options};
use tempfile::TempDir;

use crate::tools::{project, run};

const VERSION: &str = env!("CARGO_PKG_VERSION");
const STRICT: [&str; 4] = ["-Wall", "-Wextra", "-Wpedantic", "-Werror"];
const EXAMPLE: &str = "crates/capi/examples/embed.c";
const TEST: &str = "crates/capi/tests/interface.c";
const SUPPRESSIONS: &str = "crates/capi/tests/valgrind.supp";
const GPU: &str = "gfx1030";

/// Builds a C program against the library under `prefix`.
fn build(prefix: &Path, source: &str, is_static: bool) -> Result<PathBuf> {
    let mut query = Command::new("pkg-config");
    query.env("PKG_CONFIG_PATH", prefix.join("lib/pkgconfig"));
    let flags =
        run(query.args(is_static.then_some("--static")).args(["--cflags", "--libs", "realgar"]))?;
    let library = if is_static { "-l:librealgar.a" } else { "-lrealgar" };
    let program = prefix.join("program");
    let mut cc = Command::new("cc");
    cc.args(["-std=c99", "-g", "-pthread"]).args(STRICT).arg(project(source));
    run(cc.args(flags.replace("-lrealgar", library).split_whitespace()).arg("-o").arg(&program))?;
    Ok(program)
}

/// Fails on any fault or leak. The tables that the library makes once stay reachable.
fn valgrind(prefix: &Path, program: &Path, is_static: bool) -> Command {
    let mut command = Command::new("valgrind");
    command.args(["--quiet", "--error-exitcode=99", "--leak-check=full"]);
    command.arg(format!("--suppressions={}", project(SUPPRESSIONS).display())).arg(program);
    command.envs((!is_static).then(|| ("LD_LIBRARY_PATH", prefix.join("lib"))));
    command.current_dir(prefix);
    command
}

/// The example must write the object that the Rust library does: from the first input with the
/// shared library, and from the second with the static one.
fn check_example(prefix: &Path, inputs: [&str; 2], expected: &[u8]) -> Result<()> {
    for (input, is_static) in inputs.into_iter().zip([false, true]) {
        let program = build(prefix, EXAMPLE, is_static)?;
        run(valgrind(prefix, &program, is_static).args([input, GPU, "out.o"]))?;
        ensure!(fs::read(prefix.join("out.o"))? == expected, "{input}: the objects differ");
        fs::remove_file(prefix.join("out.o"))?;
    }
    Ok(())
}

fn check_interface(prefix: &Path) -> Result<()> {
    let (header, test) = (project(header::PATH), fs::read_to_string(project(TEST))?);
    let declared = fs::read_to_string(&header)?;
    let words = declared.split(|it: char| !it.is_alphanumeric() && it != '_');
    for function in words.filter(|word| word.starts_with("realgar_")) {
        ensure!(test.contains(&format!("{function}(")), "{TEST} never calls {function}");
    }
    run(Command::new("c++").args(["-fsyntax-only", "-xc++"]).args(STRICT).arg(header))?;
    fs::create_dir(prefix.join("headers"))?;
    fs::write(prefix.join("headers/seven.h"), "#define SEVEN 7\n")?;
    run(valgrind(prefix, &build(prefix, TEST, false)?, false).arg(VERSION)).map(drop)
}

pub fn check(no_glsl: bool) -> Result<()> {
    header::check()?;
    let folder = TempDir::new()?;
    let prefix = folder.path();
    let source = fs::read(project("examples/collatz.comp"))?;
    let spirv = Glsl::new("a.comp").to_spirv(&source)?.bytes;
    let mut options = Options::default();
    options.gpu = GPU.parse()?;
    let expected = Compiler::new().compile(&spirv, &options)?.object();
    fs::write(prefix.join("a.comp"), source)?;
    fs::write(prefix.join("a.spv"), spirv)?;

    if no_glsl {
        install::install(&["--package", "realgar-capi", "--no-default-features"], prefix)?;
        check_example(prefix, ["a.spv"; 2], &expected)?;
        let said =
            run(valgrind(prefix, &build(prefix, EXAMPLE, false)?, false)
                .args(["a.comp", GPU, "out.o"]));
        ensure!(
            said.is_err_and(|it| it.to_string().contains("without GLSL")),
            "GLSL was not refused"
        );
    } else {
        // With the whole workspace's features, this shares the build that the tests use.
        install::install(&["--workspace", "--lib"], prefix)?;
        check_example(prefix, ["a.spv", "a.comp"], &expected)?;
        check_interface(prefix)?;
    }
    println!("The header is current, and the static and shared libraries work");
    Ok(())
}
