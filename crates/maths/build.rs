//! Turns each function of `glsl/` whose name starts with `cl_` into IR, for singles and doubles.
//!
//! It becomes a shader whose arguments are push constants, and whose results go to a buffer.

use std::fmt::Write;
use std::path::{Path, PathBuf};

use realgar_glsl::{Consumer, Input, Stage};
use realgar_ir::{Builder, Mode, Shader};

const FILES: [&str; 7] =
    ["common", "pairs", "exact", "exponential", "circular", "hyperbolic", "special"];

/// The shader's `main`, for a function with these parameters. The first result is the function's.
fn harness(name: &str, parameters: &str) -> String {
    let (mut given, mut results, mut passed) = (String::new(), "T result;".to_owned(), Vec::new());
    for (parameter, index) in parameters.split(", ").zip(0..) {
        let own = parameter.trim_start_matches("out ");
        match own == parameter {
            true => given += &format!("layout(offset = {}) {own};", 8 * index),
            false => results += &format!("layout(offset = 8) {own};"),
        }
        passed.extend(own.split(' ').next_back());
    }
    format!(
        "layout(push_constant) uniform Given {{ {given} }};
        layout(binding = 0) buffer Results {{ {results} }};
        void main() {{ result = cl_{name}({}); }}",
        passed.join(", ")
    )
}

fn compile(source: &str, bits: u32) -> Shader {
    let input =
        Input { path: Path::new("maths"), bytes: source.as_bytes(), stage: Some(Stage::Compute) };
    let defines = vec![("BITS".into(), bits.to_string())];
    let options =
        realgar_glsl::Options { defines, consumer: Consumer::Realgar, ..Default::default() };
    let outcome = realgar_glsl::compile(input, &options);
    let module = outcome.result.unwrap_or_else(|| panic!("{}", outcome.diagnostics[0]));
    let options = realgar_spirv::Options {
        entry: None,
        specializations: &Default::default(),
        subgroup_size: 32,
        robust: false,
        exact: true,
        mode: Mode::Simplify,
        maths: realgar_spirv::Maths::Itself,
    };
    let b = &mut Builder::default();
    let mut shader = realgar_spirv::read(&module.spirv, options, b).expect("the library is valid");
    realgar_opt::optimize(&mut shader, b, &mut |_, _| {});
    realgar_opt::simplify(&mut shader, b, realgar_opt::copy::Restructure::ALL);
    shader
}

fn main() -> Result<(), Box<dyn std::error::Error>> {
    println!("cargo::rerun-if-changed=glsl");
    let read = |name| std::fs::read_to_string(format!("glsl/{name}.glsl"));
    let library = FILES.into_iter().map(read).collect::<Result<String, _>>()?;
    let mut table = String::from("[");
    for line in library.lines().filter_map(|line| line.strip_prefix("T cl_")) {
        let (name, rest) = line.split_once('(').ok_or("a function has parameters")?;
        let source = library.clone() + &harness(name, rest.split(')').next().unwrap_or_default());
        for bits in [32, 64] {
            writeln!(table, "({name:?}, {bits}, {:?}),", compile(&source, bits).to_string())?;
        }
    }
    let folder = PathBuf::from(std::env::var_os("OUT_DIR").ok_or("cargo names a folder")?);
    Ok(std::fs::write(folder.join("functions.rs"), table + "]")?)
}
