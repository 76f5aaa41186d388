//! What to compile for, and how.

use std::ffi::c_char;

use realgar::Specialization;

use crate::error::Error;
use crate::pointers::text;
use crate::settings::{Checked, set, try_set, variant};

/// What to compile for, and how.
pub struct Options(Checked<realgar::Options>);

impl AsMut<Checked<realgar::Options>> for Options {
    fn as_mut(&mut self) -> &mut Checked<realgar::Options> {
        &mut self.0
    }
}

/// How the code is launched and reaches its resources.
#[repr(u32)]
pub enum Abi {
    /// HSA for an OpenCL kernel, and otherwise Vulkan.
    Automatic,
    /// Descriptor sets and push constants, for a driver.
    Vulkan,
    /// An AMDHSA kernel, for HIP or ROCr.
    Hsa,
}

/// Null stands for the defaults.
pub(crate) fn given(options: Option<&Options>) -> Result<realgar::Options, Error> {
    options.map_or_else(|| Ok(Default::default()), |options| options.0.get().cloned())
}

/// The defaults.
#[unsafe(no_mangle)]
pub extern "C" fn realgar_options_new() -> Box<Options> {
    Box::new(Options(Checked::new(|| Ok(Default::default()))))
}

/// By its LLVM name or its chip's name, in any case. By default "gfx1100".
#[unsafe(no_mangle)]
pub unsafe extern "C" fn realgar_options_set_gpu(
    options: Option<&mut Options>,
    name: *const c_char,
) {
    try_set(options, |options| {
        options.gpu = unsafe { text(name, "name") }?.parse()?;
        Ok(())
    });
}

/// 32 or 64. With 0, the default, the compiler chooses.
#[unsafe(no_mangle)]
pub extern "C" fn realgar_options_set_wave_size(options: Option<&mut Options>, lanes: u32) {
    set(options, |options| options.wave_size = (lanes != 0).then_some(lanes));
}

/// A RealgarAbi. By default automatic.
#[unsafe(no_mangle)]
pub extern "C" fn realgar_options_set_abi(options: Option<&mut Options>, abi: u32) {
    const ALL: [(u32, Option<realgar::Abi>); 3] = [
        (Abi::Automatic as u32, None),
        (Abi::Vulkan as u32, Some(realgar::Abi::Vulkan)),
        (Abi::Hsa as u32, Some(realgar::Abi::Hsa)),
    ];
    try_set(options, |options| variant(&ALL, abi, "an ABI").map(|abi| options.abi = abi));
}

/// The entry point's name. With NULL, the default, the module must have only one.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn realgar_options_set_entry(
    options: Option<&mut Options>,
    name: *const c_char,
) {
    try_set(options, |options| {
        let name = (!name.is_null()).then(|| unsafe { text(name, "name") });
        options.entry = name.transpose()?.map(Into::into);
        Ok(())
    });
}

/// Gives a specialisation constant its bits.
#[unsafe(no_mangle)]
pub extern "C" fn realgar_options_specialize(options: Option<&mut Options>, id: u32, bits: u64) {
    set(options, |options| _ = options.specializations.insert(id, Specialization::Bits(bits)));
}

/// Whether a load outside a buffer gives zero, and a store there does nothing. By default false.
#[unsafe(no_mangle)]
pub extern "C" fn realgar_options_set_robust(options: Option<&mut Options>, robust: bool) {
    set(options, |options| options.robust = robust);
}

/// Whether to run the passes that only make the code better. By default true.
#[unsafe(no_mangle)]
pub extern "C" fn realgar_options_set_optimize(options: Option<&mut Options>, optimize: bool) {
    set(options, |options| options.optimize = optimize);
}

/// Whether realgar checks its own work after every pass. By default only its debug builds do.
#[unsafe(no_mangle)]
pub extern "C" fn realgar_options_set_self_check(options: Option<&mut Options>, check: bool) {
    set(options, |options| options.self_check = check);
}

#[unsafe(no_mangle)]
pub extern "C" fn realgar_options_free(options: Option<Box<Options>>) {
    drop(options);
}
