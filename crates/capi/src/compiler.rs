//! Compiling.

use std::ffi::c_void;
use std::mem::MaybeUninit;
use std::slice;

use crate::error::{Error, failure_of};
use crate::options::{self, Options};
use crate::pointers::{array, cleared};
use crate::shader::Shader;
use crate::state::{self, State};

/// Compiles shaders. It keeps its buffers from one to the next, so use one for each thread.
pub struct Compiler(realgar::Compiler);

/// One shader of a pipeline. This struct will never grow.
#[repr(C)]
pub struct Input<'a> {
    /// SPIR-V, at any alignment; or the text of realgar's IR.
    pub data: *const c_void,
    /// In bytes.
    pub size: usize,
    /// NULL for the defaults.
    pub options: Option<&'a Options>,
}

/// Takes the compiler out of its handle while it works, so that a panic leaves a new one there.
fn using<T>(
    handle: Option<&mut Compiler>,
    work: impl FnOnce(&mut realgar::Compiler) -> Result<T, realgar::Error>,
) -> Result<T, Error> {
    let handle = handle.ok_or_else(|| Error::null("compiler"))?;
    let mut compiler = std::mem::take(&mut handle.0);
    let outcome = work(&mut compiler);
    handle.0 = compiler;
    Ok(outcome?)
}

/// A compiler with no buffers yet.
#[unsafe(no_mangle)]
pub extern "C" fn realgar_compiler_new() -> Box<Compiler> {
    Box::new(Compiler(realgar::Compiler::new()))
}

/// Compiles `size` bytes of SPIR-V, or of the text of realgar's IR, for the default state.
/// `options` may be NULL, for the defaults.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn realgar_compile(
    compiler: Option<&mut Compiler>,
    data: *const c_void,
    size: usize,
    options: Option<&Options>,
    shader: *mut MaybeUninit<Option<Box<Shader>>>,
) -> Option<Box<Error>> {
    unsafe { realgar_compile_pipeline(compiler, &Input { data, size, options }, 1, None, shader) }
}

/// Compiles one shader; a vertex shader and then its fragment shader, which serve only together;
/// or any number of ray-tracing shaders. `shaders` has room for `count`, and gets them in the
/// order of `inputs`. `state` may be NULL, for the defaults.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn realgar_compile_pipeline(
    compiler: Option<&mut Compiler>,
    inputs: *const Input,
    count: usize,
    state: Option<&State>,
    shaders: *mut MaybeUninit<Option<Box<Shader>>>,
) -> Option<Box<Error>> {
    failure_of(|| {
        if shaders.is_null() {
            return Err(Error::null("shaders"));
        }
        let places = unsafe { slice::from_raw_parts_mut(shaders, count) };
        let places: Vec<_> = places.iter_mut().map(|place| place.write(None)).collect();
        let mut given = Vec::new();
        for (index, input) in unsafe { array(inputs, count, "inputs") }?.iter().enumerate() {
            let bytes = unsafe { array(input.data.cast::<u8>(), input.size, "data") };
            let both = bytes.and_then(|bytes| Ok((bytes, options::given(input.options)?)));
            given.push(both.map_err(|error| error.in_shader(index))?);
        }
        let given: Vec<_> = given.iter().map(|(bytes, options)| (*bytes, options)).collect();
        let state = state::given(state)?;
        let compiled = using(compiler, |compiler| compiler.compile_pipeline(&given, &state))?;
        // Nothing is handed over until all that can fail is done.
        let made: Vec<_> = compiled.into_iter().map(Shader::new).collect();
        places.into_iter().zip(made).for_each(|(place, shader)| *place = Some(shader));
        Ok(())
    })
}

/// Compiles the two shaders that every ray-tracing pipeline needs beside its own. They depend only
/// on the GPU and the wave size.
#[unsafe(no_mangle)]
pub extern "C" fn realgar_compile_ray_runtime(
    compiler: Option<&mut Compiler>,
    options: Option<&Options>,
    launch: Option<&mut MaybeUninit<Option<Box<Shader>>>>,
    traversal: Option<&mut MaybeUninit<Option<Box<Shader>>>>,
) -> Option<Box<Error>> {
    failure_of(|| {
        let places = (cleared(launch, "launch"), cleared(traversal, "traversal"));
        let (launch, traversal, options) = (places.0?, places.1?, options::given(options)?);
        let runtime = using(compiler, |compiler| compiler.compile_ray_runtime(&options))?;
        [*launch, *traversal] = [runtime.launch, runtime.traversal].map(Shader::new).map(Some);
        Ok(())
    })
}

#[unsafe(no_mangle)]
pub extern "C" fn realgar_compiler_free(compiler: Option<Box<Compiler>>) {
    drop(compiler);
}
