//! What the fuzz targets share.

pub mod choice;
pub mod made_up;
pub mod modules;
pub mod survey;
pub mod tokens;

use std::hint::black_box;
use std::sync::LazyLock;

use realgar::{Compiled, Compiler, Error, ErrorKind, Glsl, Options, PipelineState};

/// What a fragment shader is linked with, and what a vertex shader is. Of the varyings, one is
/// constant, one is repeated and one is unread.
static PARTNERS: LazyLock<[Vec<u8>; 2]> = LazyLock::new(|| {
    let vertex = "#version 450
        layout(location = 0) in vec4 at;
        layout(location = 0) out vec4 a[4];
        void main() { gl_Position = a[0] = a[2] = at; a[1] = vec4(1); a[3] = at * at; }";
    let fragment = "#version 450
        layout(location = 0) in vec4 a[2];
        layout(location = 2) flat in uvec2 b;
        layout(location = 0) out vec4 color;
        void main() { color = a[0] * a[1].yzyz + b.x; }";
    [("a.vert", vertex), ("a.frag", fragment)]
        .map(|(path, text)| Glsl::new(path).to_spirv(text.as_bytes()).expect("it is valid").bytes)
});

/// Takes SPIR-V or IR to an object and a listing, alone and then in a pipeline. A refusal is
/// right, unless it blames realgar.
pub fn compile(input: &[u8], options: &Options) -> Result<(), Error> {
    let (entry, mut own) = (realgar::entry_points(input)?.pop(), options.clone());
    own.entry = entry.as_ref().map(|entry| entry.name.clone());
    let judge = |error: &Error| assert!(error.kind() != ErrorKind::Internal, "{error}");
    let mut compiler = Compiler::new();
    write(&compiler.compile(input, &own).inspect_err(judge)?);
    let pipeline = match entry.map(|entry| entry.stage) {
        Some("vert") => [(input, &own), (&PARTNERS[1][..], options)],
        Some("frag") => [(&PARTNERS[0][..], options), (input, &own)],
        _ => return Ok(()),
    };
    let linked = compiler.compile_pipeline(&pipeline, &PipelineState::default());
    linked.inspect_err(judge).iter().flatten().for_each(write);
    Ok(())
}

fn write(compiled: &Compiled) {
    black_box((compiled.object(), compiled.listing().assembly(true), compiled.statistics()));
}
