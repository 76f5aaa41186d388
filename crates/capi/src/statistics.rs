//! What a shader costs, by name, so that more can be added.

use std::ffi::c_char;
use std::ptr::null;

use realgar::Statistics;

use crate::pointers::text;
use crate::shader::Shader;

/// Each name ends with a zero.
type Row = (&'static str, fn(&Statistics) -> u32);

macro_rules! rows {
    ($($field:ident)*) => { &[$((concat!(stringify!($field), "\0"), |all| all.$field)),*] };
}

const ROWS: &[Row] = rows! {
    wave_size instructions code_size sgprs vgprs spilled_sgprs spilled_vgprs scratch stack lds waves
    max_waves excess_vgprs excess_sgprs excess_lds valu salu vmem smem vopd copies branches latency
};

/// The name of each statistic, as `realgar stats` has it.
#[unsafe(no_mangle)]
pub extern "C" fn realgar_statistic_name(index: usize) -> *const c_char {
    ROWS.get(index).map_or(null(), |row| row.0.as_ptr().cast())
}

/// A statistic, such as "vgprs"; or -1 if there is none of that name. These are counts and a
/// model, not measurements on a GPU.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn realgar_shader_statistic(
    shader: Option<&Shader>,
    name: *const c_char,
) -> i64 {
    let name = unsafe { text(name, "name") }.ok();
    let row = ROWS.iter().find(|row| row.0.strip_suffix('\0') == name);
    shader.zip(row).map_or(-1, |(shader, row)| row.1(&shader.statistics).into())
}
