//! VkScript's settings of the fixed functions, which have the names of Vulkan's fields.

use realgar_device::draw::state::{DepthBias, State, Stencil, Topology};

use crate::Result;
use crate::words::{Words, unknown};

const ALL_CHANNELS: u8 = 0xf;

#[derive(Clone, Debug, Default)]
pub struct Settings {
    state: State,
    is_biased: bool,
    bias: DepthBias,
    is_bounded: bool,
    bounds: [f32; 2],
}

impl Settings {
    pub fn state(&self) -> State {
        let mut state = self.state.clone();
        state.rasterizer.depth_bias = if self.is_biased { self.bias } else { DepthBias::default() };
        state.depth.bounds = self.is_bounded.then_some(self.bounds);
        state
    }

    /// Reads the value of the field `name`.
    pub fn set(&mut self, name: &str, words: &mut Words) -> Result<()> {
        let State { rasterizer, depth, stencil, blend, .. } = &mut self.state;
        match name {
            // Each draw names its own.
            "topology" => _ = words.named::<Topology>()?,
            "primitiveRestartEnable" => self.state.restarts = words.named()?,
            "rasterizerDiscardEnable" => rasterizer.discards = words.named()?,
            "polygonMode" => rasterizer.polygon_mode = words.named()?,
            "lineWidth" => rasterizer.line_width = words.float()?,
            "frontFace" => {
                let faces = [("COUNTER_CLOCKWISE", 0), ("CLOCKWISE", 1)];
                rasterizer.front_is_clockwise = flags(words, "VK_FRONT_FACE_", &faces)? != 0;
            }
            "cullMode" => {
                let modes = [("NONE", 0), ("FRONT_BIT", 1), ("BACK_BIT", 2), ("FRONT_AND_BACK", 3)];
                let mode = flags(words, "VK_CULL_MODE_", &modes)?;
                (rasterizer.culls_front, rasterizer.culls_back) = (mode & 1 != 0, mode & 2 != 0);
            }
            "depthBiasEnable" => self.is_biased = words.named()?,
            "depthBiasConstantFactor" => self.bias.constant = words.float()?,
            "depthBiasSlopeFactor" => self.bias.slope = words.float()?,
            "depthBiasClamp" => self.bias.clamp = words.float()?,
            "depthClampEnable" => depth.clamps = words.named()?,
            "depthTestEnable" => depth.tests = words.named()?,
            "depthWriteEnable" => depth.writes = words.named()?,
            "depthCompareOp" => depth.compare = words.named()?,
            "depthBoundsTestEnable" => self.is_bounded = words.named()?,
            "minDepthBounds" => self.bounds[0] = words.float()?,
            "maxDepthBounds" => self.bounds[1] = words.float()?,
            "stencilTestEnable" => stencil.tests = words.named()?,
            "blendEnable" => blend.is_on = words.named()?,
            "srcColorBlendFactor" => blend.color.source = words.named()?,
            "dstColorBlendFactor" => blend.color.destination = words.named()?,
            "colorBlendOp" => blend.color.op = words.named()?,
            "srcAlphaBlendFactor" => blend.alpha.source = words.named()?,
            "dstAlphaBlendFactor" => blend.alpha.destination = words.named()?,
            "alphaBlendOp" => blend.alpha.op = words.named()?,
            "colorWriteMask" => {
                let bits = [("R_BIT", 1), ("G_BIT", 2), ("B_BIT", 4), ("A_BIT", 8)];
                self.state.kept_channels =
                    ALL_CHANNELS & !flags(words, "VK_COLOR_COMPONENT_", &bits)?;
            }
            _ => match name.split_once('.') {
                Some(("front", field)) => set_stencil(&mut stencil.front, field, words)?,
                Some(("back", field)) => set_stencil(&mut stencil.back, field, words)?,
                _ => return Err(unknown("the command", name)),
            },
        }
        Ok(())
    }
}

fn set_stencil(stencil: &mut Stencil, field: &str, words: &mut Words) -> Result<()> {
    match field {
        "compareOp" => stencil.compare = words.named()?,
        "failOp" => stencil.on_fail = words.named()?,
        "passOp" => stencil.on_pass = words.named()?,
        "depthFailOp" => stencil.on_depth_fail = words.named()?,
        "reference" => stencil.reference = words.integer::<u32>()? as u8,
        "compareMask" => stencil.compare_mask = words.integer::<u32>()? as u8,
        "writeMask" => stencil.write_mask = words.integer::<u32>()? as u8,
        _ => return Err(unknown("the stencil setting", field)),
    }
    Ok(())
}

/// The union of the rest of the statement: names with `prefix`, joined by `|`.
fn flags(words: &mut Words, prefix: &str, table: &[(&str, u8)]) -> Result<u8> {
    let names = words.word("a value")?.to_owned() + &words.rest().concat();
    names.split('|').try_fold(0, |all, name| {
        let row = table.iter().find(|row| name.strip_prefix(prefix) == Some(row.0));
        Ok(all | row.ok_or_else(|| unknown("the value", name))?.1)
    })
}
