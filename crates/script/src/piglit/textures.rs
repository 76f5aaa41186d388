//! piglit's textures and images.

use realgar_memory::{
    AddressMode, Border, Compare, Dimension, Filter, Format, Image, Sampler, Texel,
};

use super::Parser;
use super::program::Units;
use crate::drawing::names::Named;
use crate::model::{BufferId, Descriptor, View};
use crate::words::{Words, unknown};
use crate::{Error, Result};

type Color = [f32; 4];

const BLACK: Color = [0.0, 0.0, 0.0, 1.0];
/// Red, green, blue and white.
const WHEEL: [Color; 4] =
    [[1.0, 0.0, 0.0, 1.0], [0.0, 1.0, 0.0, 1.0], [0.0, 0.0, 1.0, 1.0], [1.0; 4]];
const MIPTREE_SIDE: u32 = 8;
/// Enough to tell minifying from magnifying, and too little to reach a second level.
const FIRST_LEVEL_ONLY: f32 = 0.25;

/// The internal formats whose names do not spell their channels. An implementation may hold a
/// texture that asks for any compression as it likes.
const FORMATS: [(&str, Format); 10] = [
    ("RGBA", Format::R8G8B8A8_UNORM),
    ("COMPRESSED_RGBA", Format::R8G8B8A8_UNORM),
    ("SRGB8_ALPHA8", Format::R8G8B8A8_SRGB),
    ("R11F_G11F_B10F", Format::B10G11R11_UFLOAT_PACK32),
    ("RGB9_E5", Format::E5B9G9R9_UFLOAT_PACK32),
    ("RGB10_A2", Format::A2B10G10R10_UNORM_PACK32),
    ("RGB10_A2UI", Format::A2B10G10R10_UINT_PACK32),
    ("DEPTH_COMPONENT16", Format::D16_UNORM),
    ("DEPTH_COMPONENT24", Format::X8_D24_UNORM_PACK32),
    ("DEPTH_COMPONENT32F", Format::D32_SFLOAT),
];

/// What ends the name of any other, and of Vulkan's.
const NUMERICS: [(&str, &str); 5] =
    [("", "UNORM"), ("_SNORM", "SNORM"), ("F", "SFLOAT"), ("I", "SINT"), ("UI", "UINT")];

/// Reads a name such as `GL_RG16F`.
pub fn internal_format(words: &mut Words) -> Result<Format> {
    let word = words.word("a format")?;
    let name = word.strip_prefix("GL_").unwrap_or(word);
    let spelt = || {
        let (channels, rest) = name.split_at(name.find(|it: char| it.is_ascii_digit())?);
        let ending = rest.trim_start_matches(|it: char| it.is_ascii_digit());
        let (bits, numeric) =
            (rest.strip_suffix(ending)?, NUMERICS.iter().find(|it| it.0 == ending)?.1);
        let channels: String = channels.chars().map(|channel| format!("{channel}{bits}")).collect();
        Format::from_name(&format!("{channels}_{numeric}"))
    };
    let listed = FORMATS.iter().find(|row| row.0 == name).map(|row| row.1);
    listed.or_else(spelt).ok_or_else(|| unknown("the format", word))
}

#[derive(Clone, Copy, Debug)]
pub struct Texture {
    buffer: BufferId,
    sampler: Sampler,
    /// Whether the minifying filter uses more than the first level.
    has_mipmaps: bool,
    base_level: u32,
    max_level: u32,
}

fn flat(format: Format, [width, height]: [u32; 2]) -> Image {
    Image::new(0, format, Dimension::D2, [width, height, 1])
}

impl Parser<'_> {
    pub(super) fn texture(&mut self) -> Result<()> {
        match self.words.word("a kind of texture")? {
            "rgbw" if self.words.number_is_next() => {
                let (unit, size) = (self.words.integer()?, self.words.integers::<u32, 2>()?);
                let format = self.words.peek().map(|_| internal_format(&mut self.words));
                let image = flat(format.unwrap_or(Ok(Format::R8G8B8A8_UNORM))?, size);
                let half = |at: u32, axis: usize| usize::from(at >= size[axis] / 2);
                self.new_texture(unit, image, |[x, y, _], _| WHEEL[half(x, 0) + 2 * half(y, 1)])?;
            }
            "rgbw" => self.layered_texture()?,
            "miptree" => {
                let image = flat(Format::R8G8B8A8_UNORM, [MIPTREE_SIDE; 2]);
                let (unit, image) = (self.words.integer()?, image.with_levels(WHEEL.len() as u32));
                self.new_texture(unit, image, |_, level| WHEEL[level])?.has_mipmaps = true;
                // piglit ignores any size.
                while self.words.number_is_next() {
                    self.words.number()?;
                }
            }
            kind @ ("checkerboard" | "quads") => self.chequered_texture(kind == "quads")?,
            "shadow2D" | "shadowRect" => self.shadow_texture(Dimension::D2, false)?,
            "shadow1D" => self.shadow_texture(Dimension::D1, false)?,
            "shadow2DArray" => self.shadow_texture(Dimension::D2, true)?,
            "shadow1DArray" => self.shadow_texture(Dimension::D1, true)?,
            "storage" => self.empty_texture()?,
            kind => return Err(unknown("the texture", kind)),
        }
        Ok(())
    }

    /// Reads a side for each axis, and then the layers if it has them.
    fn sides(&mut self, format: Format, dimension: Dimension, is_array: bool) -> Result<Image> {
        let mut image = Image::new(0, format, dimension, [1; 3]);
        for side in &mut image.extent[..dimension.axes()] {
            *side = self.words.integer()?;
        }
        Ok(if is_array { image.with_layers(self.words.integer()?) } else { image })
    }

    /// Reads the name of a target: its dimension, and whether it has layers.
    fn target(&mut self) -> Result<(Dimension, bool)> {
        Ok(match self.words.word("a target")? {
            "1D" => (Dimension::D1, false),
            "2D" | "Rect" => (Dimension::D2, false),
            "3D" => (Dimension::D3, false),
            "1DArray" => (Dimension::D1, true),
            "2DArray" => (Dimension::D2, true),
            word => return Err(unknown("the texture target", word)),
        })
    }

    fn layered_texture(&mut self) -> Result<()> {
        let ((dimension, true), unit) = (self.target()?, self.words.integer()?) else {
            return Err(Error::Unsupported("this kind of rgbw texture".into()));
        };
        let image = self.sides(Format::R8G8B8A8_UNORM, dimension, true)?;
        self.new_texture(unit, image, |[_, _, layer], _| WHEEL[layer as usize % WHEEL.len()])
            .map(drop)
    }

    fn chequered_texture(&mut self, has_four_colors: bool) -> Result<()> {
        let words = &mut self.words;
        let unit = words.integer()?;
        words.expect("0")?;
        let size: [u32; 2] = words.integers()?;
        let square = if has_four_colors { words.integers()? } else { size.map(|side| side / 2) };
        let [first, second] = [words.floats()?, words.floats()?];
        let colors = match has_four_colors {
            true => [first, second, words.floats()?, words.floats()?],
            false => [first, second, second, first],
        };
        let parity = |at: u32, axis: usize| (at / square[axis].max(1) % 2) as usize;
        let color = |[x, y, _]: [u32; 3], _| colors[parity(x, 0) + 2 * parity(y, 1)];
        self.new_texture(unit, flat(Format::R8G8B8A8_UNORM, size), color).map(drop)
    }

    /// Depths rise from 0 in the first column to 1 in the last.
    fn shadow_texture(&mut self, dimension: Dimension, is_array: bool) -> Result<()> {
        let (unit, image) =
            (self.words.integer()?, self.sides(Format::D32_SFLOAT, dimension, is_array)?);
        let depth = |[x, _, _]: [u32; 3], _| [x as f32 / (image.extent[0] - 1) as f32; 4];
        self.new_texture(unit, image, depth)?.sampler.compare = Compare::Greater;
        Ok(())
    }

    fn empty_texture(&mut self) -> Result<()> {
        let (unit, (dimension, is_array)) = (self.words.integer()?, self.target()?);
        let (format, levels) = (internal_format(&mut self.words)?, self.words.integer()?);
        let image = self.sides(format, dimension, is_array)?.with_levels(levels);
        let texture = self.new_texture(unit, image, |_, _| [0.0; 4])?;
        let (mag_filter, mip_filter) = (Filter::Linear, Filter::Linear);
        texture.sampler = Sampler { mag_filter, mip_filter, ..Sampler::default() };
        texture.has_mipmaps = true;
        Ok(())
    }

    /// `color` is given a column, a row, a slice or a layer, and a level.
    fn new_image(
        &mut self,
        name: &str,
        image: Image,
        color: impl Fn([u32; 3], usize) -> Color,
    ) -> Result<BufferId> {
        let buffer = self.script.add_buffer(name)?;
        let mut texels = self.script.shape(buffer, image)?.chunks_mut(image.format.size());
        let mut last = ([f32::NAN; 4], vec![0; image.format.size()]);
        for (layer, level) in
            (0..image.layers).flat_map(|it| (0..image.levels).map(move |level| (it, level)))
        {
            let [width, height, depth] = image.level_extent(level);
            let rows = (0..depth).flat_map(|z| (0..height).map(move |y| (y, z + layer)));
            let places = rows.flat_map(|(y, z)| (0..width).map(move |x| [x, y, z]));
            for (place, texel) in places.zip(&mut texels) {
                let color = color(place, level as usize);
                if color != last.0 {
                    image.format.encode(Texel::from_floats(color), &mut last.1);
                    last.0 = color;
                }
                texel.copy_from_slice(&last.1);
            }
        }
        Ok(buffer)
    }

    fn new_texture(
        &mut self,
        unit: u32,
        image: Image,
        color: impl Fn([u32; 3], usize) -> Color,
    ) -> Result<&mut Texture> {
        let buffer = self.new_image(&format!("texture {unit}"), image, color)?;
        let sampler =
            Sampler { address_modes: [AddressMode::ClampToEdge; 3], ..Sampler::default() };
        let texture =
            Texture { buffer, sampler, has_mipmaps: false, base_level: 0, max_level: u32::MAX };
        self.active_texture = unit;
        Ok(self.textures.entry(unit).insert_entry(texture).into_mut())
    }

    pub(super) fn texture_parameter(&mut self) -> Result<()> {
        self.target()?;
        let words = &mut self.words;
        let texture = (self.textures.get_mut(&self.active_texture))
            .ok_or_else(|| Error::Unsupported("a parameter of the default texture".into()))?;
        let sampler = &mut texture.sampler;
        match words.word("a parameter")? {
            "mag" => sampler.mag_filter = words.named()?,
            "min" => {
                let name = words.word("a filter")?;
                let (within, between) = name.split_once("_mipmap_").unwrap_or((name, "nearest"));
                (sampler.min_filter, sampler.mip_filter) =
                    (Filter::named(within)?, Filter::named(between)?);
                texture.has_mipmaps = within != name;
            }
            "wrap_s" => sampler.address_modes[0] = words.named()?,
            "wrap_t" => sampler.address_modes[1] = words.named()?,
            "wrap_r" => sampler.address_modes[2] = words.named()?,
            "compare_func" => sampler.compare = words.named()?,
            "lod_bias" => sampler.lod_bias = words.float()?,
            "base_level" => texture.base_level = words.integer()?,
            "max_level" => texture.max_level = words.integer()?,
            "depth_mode" => words.expect("red")?,
            "border_color" => {
                sampler.border = match words.floats()? {
                    [0.0, 0.0, 0.0, 0.0] => Border::TransparentBlack,
                    BLACK => Border::OpaqueBlack,
                    [1.0, 1.0, 1.0, 1.0] => Border::OpaqueWhite,
                    _ => return Err(Error::Unsupported("a border but black or white".into())),
                };
            }
            word => return Err(unknown("the texture parameter", word)),
        }
        Ok(())
    }

    pub(super) fn texture_in(&self, unit: u32) -> Result<BufferId> {
        let texture = self.textures.get(&unit);
        Ok(texture.ok_or_else(|| Error::Failed(format!("there is no texture {unit}")))?.buffer)
    }

    pub(super) fn image(&mut self) -> Result<()> {
        self.words.expect("texture")?;
        let (unit, format) = (self.words.integer()?, Some(internal_format(&mut self.words)?));
        let view = View { format, levels: 1, ..View::whole(self.texture_in(unit)?) };
        self.bound.insert((Units::Images, unit), Descriptor::Image { view, sampler: None });
        Ok(())
    }

    pub(super) fn sampled(&mut self, unit: u32) -> Result<Descriptor> {
        let Some(&Texture { buffer, mut sampler, has_mipmaps, base_level, max_level }) =
            self.textures.get(&unit)
        else {
            return self.in_unit(Units::Textures, unit);
        };
        if !has_mipmaps {
            sampler.max_lod = FIRST_LEVEL_ONLY;
        }
        let levels = max_level.saturating_sub(base_level).saturating_add(1);
        let view = View { base_level, levels, ..View::whole(buffer) };
        Ok(Descriptor::Image { view, sampler: Some(sampler) })
    }

    pub(super) fn black(&mut self) -> Result<Descriptor> {
        let image = flat(Format::R8G8B8A8_UNORM, [1; 2]);
        let view = View::whole(self.new_image("an empty unit", image, |_, _| BLACK)?);
        Ok(Descriptor::Image { view, sampler: Some(Sampler::default()) })
    }
}
