//! AmberScript's settings of the fixed functions and of samplers.

use realgar_device::draw::state::{Blend, DepthBias, State, Stencil, Stencils, Viewport};
use realgar_memory::Sampler;

use crate::Result;
use crate::words::{Words, unknown};

/// Reads the pipeline setting that starts with `word`.
pub fn setting(word: &str, words: &mut Words, state: &mut State) -> Result<()> {
    match word {
        "POLYGON_MODE" => state.rasterizer.polygon_mode = words.named()?,
        "VIEWPORT" => state.viewports = vec![viewport(words)?],
        "DEPTH" => depth(words, state)?,
        "STENCIL" => stencil(words, &mut state.stencil)?,
        "BLEND" => blend(words, &mut state.blend)?,
        _ => return Err(unknown("the pipeline setting", word)),
    }
    Ok(())
}

fn float_after(words: &mut Words, keyword: &str) -> Result<f32> {
    words.expect(keyword)?;
    words.float()
}

fn viewport(words: &mut Words) -> Result<Viewport> {
    let corner = words.floats()?;
    words.expect("SIZE")?;
    let mut viewport = Viewport { corner, size: words.floats()?, depths: [0.0, 1.0] };
    while let Some(end) = ["MIN_DEPTH", "MAX_DEPTH"].iter().position(|word| words.accept(word)) {
        viewport.depths[end] = words.float()?;
    }
    Ok(viewport)
}

fn depth(words: &mut Words, state: &mut State) -> Result<()> {
    while words.block_continues()? {
        match words.word("a depth setting")? {
            "TEST" => state.depth.tests = words.named()?,
            "WRITE" => state.depth.writes = words.named()?,
            "CLAMP" => state.depth.clamps = words.named()?,
            "COMPARE_OP" => state.depth.compare = words.named()?,
            // AmberScript has no way to turn on the test that would use them.
            "BOUNDS" => _ = (float_after(words, "min")?, float_after(words, "max")?),
            "BIAS" => {
                state.rasterizer.depth_bias = DepthBias {
                    constant: float_after(words, "constant")?,
                    clamp: float_after(words, "clamp")?,
                    slope: float_after(words, "slope")?,
                };
            }
            word => return Err(unknown("the depth setting", word)),
        }
    }
    Ok(())
}

fn stencil(words: &mut Words, stencils: &mut Stencils) -> Result<()> {
    let mut faces: Vec<&mut Stencil> = match words.word("a face")? {
        "front" => vec![&mut stencils.front],
        "back" => vec![&mut stencils.back],
        "front_and_back" => vec![&mut stencils.front, &mut stencils.back],
        word => return Err(unknown("the face", word)),
    };
    while words.block_continues()? {
        let mut each = |change: &dyn Fn(&mut Stencil)| faces.iter_mut().for_each(|it| change(it));
        match words.word("a stencil setting")? {
            "TEST" => stencils.tests = words.named()?,
            "FAIL_OP" => words.named().map(|op| each(&|it| it.on_fail = op))?,
            "PASS_OP" => words.named().map(|op| each(&|it| it.on_pass = op))?,
            "DEPTH_FAIL_OP" => words.named().map(|op| each(&|it| it.on_depth_fail = op))?,
            "COMPARE_OP" => words.named().map(|op| each(&|it| it.compare = op))?,
            "COMPARE_MASK" => words.integer().map(|mask| each(&|it| it.compare_mask = mask))?,
            "WRITE_MASK" => words.integer().map(|mask| each(&|it| it.write_mask = mask))?,
            "REFERENCE" => words.integer().map(|value| each(&|it| it.reference = value))?,
            word => return Err(unknown("the stencil setting", word)),
        }
    }
    Ok(())
}

fn blend(words: &mut Words, blend: &mut Blend) -> Result<()> {
    blend.is_on = true;
    while words.block_continues()? {
        match words.word("a blend setting")? {
            "SRC_COLOR_FACTOR" => blend.color.source = words.named()?,
            "DST_COLOR_FACTOR" => blend.color.destination = words.named()?,
            "COLOR_OP" => blend.color.op = words.named()?,
            "SRC_ALPHA_FACTOR" => blend.alpha.source = words.named()?,
            "DST_ALPHA_FACTOR" => blend.alpha.destination = words.named()?,
            "ALPHA_OP" => blend.alpha.op = words.named()?,
            word => return Err(unknown("the blend setting", word)),
        }
    }
    Ok(())
}

/// Reads what follows a sampler's name.
pub fn sampler(words: &mut Words) -> Result<Sampler> {
    let mut sampler = Sampler { max_lod: 1.0, ..Sampler::default() };
    while let Some(word) = words.optional() {
        match word {
            "MAG_FILTER" => sampler.mag_filter = words.named()?,
            "MIN_FILTER" => sampler.min_filter = words.named()?,
            "ADDRESS_MODE_U" => sampler.address_modes[0] = words.named()?,
            "ADDRESS_MODE_V" => sampler.address_modes[1] = words.named()?,
            "ADDRESS_MODE_W" => sampler.address_modes[2] = words.named()?,
            "BORDER_COLOR" => sampler.border = words.named()?,
            "MIN_LOD" => sampler.min_lod = words.float()?,
            "MAX_LOD" => sampler.max_lod = words.float()?,
            "NORMALIZED_COORDS" => sampler.unnormalized = false,
            "UNNORMALIZED_COORDS" => sampler.unnormalized = true,
            // The instruction, not the sampler, says whether a lookup compares.
            "COMPARE" => _ = words.named::<bool>()?,
            "COMPARE_OP" => sampler.compare = words.named()?,
            _ => return Err(unknown("a sampler with", word)),
        }
    }
    if sampler.unnormalized {
        (sampler.min_lod, sampler.max_lod) = (0.0, 0.0);
    }
    Ok(sampler)
}
