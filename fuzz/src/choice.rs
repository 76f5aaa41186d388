//! Options, chosen by bytes of the input that mean nothing else.
//!
//! So a faulty input is still a plain file of its kind, which `realgar` can be given.

use realgar::{Gpu, Options};
use realgar_glsl::{Consumer, Dialect, Stage};

pub const STAGES: [&str; 14] = [
    "comp", "frag", "vert", "tesc", "tese", "geom", "task", "mesh", "rgen", "rint", "rahit",
    "rchit", "rmiss", "rcall",
];

/// The generator's number in a module's header.
pub const IN_MODULE: usize = 8;

/// Text ends in a comment whose last three bytes choose.
pub fn in_text(text: &[u8]) -> [u8; 3] {
    text.last_chunk().copied().unwrap_or_default()
}

pub fn options(gpu: u8, flags: u8) -> Options {
    let has = |bit: u8| flags >> bit & 1 != 0;
    let gpus: Vec<Gpu> = Gpu::all().collect();
    let mut options = Options::default();
    options.gpu = gpus[usize::from(gpu) % gpus.len()];
    options.wave_size = has(0).then_some(64);
    options.robust = has(1);
    options.optimize = !(has(2) && has(3));
    options.debug = has(4);
    options
}

/// The byte that chooses one of [`STAGES`] and a dialect.
pub fn glsl_letter(stage: usize, dialect: Dialect) -> u8 {
    (if dialect == Dialect::OpenGl { b'`' } else { b'@' }) + stage as u8
}

pub fn glsl(letter: u8) -> (Option<Stage>, realgar_glsl::Options) {
    let is_lax = letter & 0x10 != 0;
    let options = realgar_glsl::Options {
        dialect: if letter & 0x20 != 0 { Dialect::OpenGl } else { Dialect::Vulkan },
        spirv_version: if letter & 0x40 != 0 { 6 } else { 0 },
        consumer: Consumer::Realgar,
        reads_files: false,
        relaxed: is_lax,
        lines: is_lax,
        auto_bindings: true,
        auto_locations: true,
        ..Default::default()
    };
    (Stage::named(STAGES[usize::from(letter & 0xf) % STAGES.len()]), options)
}
