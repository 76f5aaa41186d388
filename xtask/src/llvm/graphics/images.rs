//! Every image instruction, with each kind of image and width of operand.

use std::array::from_fn;

use anyhow::Result;
use fastrand::Rng;
use half::f16;
use realgar_emu::{encode_image, encode_sampler};
use realgar_isa::{Feature, Flags, Hazard, Opcode, Target};
use realgar_memory::{
    AddressMode, Border, Compare, Dimension, Filter, Format, Gradients, Image, Location, Lod,
    Lookup, Place, Sampler, Texel,
};

use super::{Case, LANES, Lanes, bytes};

/// LLVM's name, the dimension, the layers if it has a coordinate for them, and the samples.
type Kind = (&'static str, Dimension, Option<u32>, u32);

const KINDS: [Kind; 8] = [
    ("1d", Dimension::D1, None, 1),
    ("2d", Dimension::D2, None, 1),
    ("3d", Dimension::D3, None, 1),
    ("cube", Dimension::Cube, Some(12), 1),
    ("1darray", Dimension::D1, Some(3), 1),
    ("2darray", Dimension::D2, Some(3), 1),
    ("2dmsaa", Dimension::D2, None, 4),
    ("2darraymsaa", Dimension::D2, Some(3), 4),
];

const FORMATS: [Format; 8] = [
    Format::R8G8B8A8_UNORM,
    Format::B8G8R8A8_SRGB,
    Format::R16G16_SNORM,
    Format::A2R10G10B10_UNORM_PACK32,
    Format::R5G6B5_UNORM_PACK16,
    Format::B4G4R4A4_UNORM_PACK16,
    Format::E5B9G9R9_UFLOAT_PACK32,
    Format::X8_D24_UNORM_PACK32,
];

/// The new value, from the old one and the data.
type Update = fn(u32, u32) -> u32;

const ATOMICS: [(&str, Update); 12] = [
    ("swap", |_, new| new),
    ("add", u32::wrapping_add),
    ("sub", u32::wrapping_sub),
    ("smin", |old, new| (old as i32).min(new as i32) as u32),
    ("smax", |old, new| (old as i32).max(new as i32) as u32),
    ("umin", u32::min),
    ("umax", u32::max),
    ("and", |old, new| old & new),
    ("or", |old, new| old | new),
    ("xor", |old, new| old ^ new),
    ("inc", |old, limit| if old < limit { old + 1 } else { 0 }),
    ("dec", |old, limit| old.wrapping_sub(1).min(limit)),
];

pub fn cases(target: Target) -> Result<Vec<Case>> {
    let (mut all, mut random) = (Vec::new(), Rng::with_seed(target.lanes().into()));
    // Where a line is an image of one row, LLVM leaves it to its caller to say so.
    let exists = |kind: &Kind| kind.1 != Dimension::D1 || !target.has(Hazard::FLAT_1D_IMAGES);
    for kind in KINDS.into_iter().filter(exists) {
        let mut add = |format: Option<Format>, make: &dyn Fn(&mut Maker) -> Result<()>| {
            let mut maker = Maker::new(kind, format, random.fork(), target)?;
            make(&mut maker).map(|()| all.push(maker.case))
        };
        let (_, dimension, _, samples) = kind;
        let can_sample = |opcode: &&Opcode| {
            let fits = dimension.axes() == 2 || !opcode.has(Flags::GATHER);
            target.has(**opcode) && opcode.has(Flags::SAMPLER) && samples == 1 && fits
        };
        for &opcode in Opcode::ALL.iter().filter(can_sample) {
            add(None, &|maker| maker.sample(opcode.name(), target))?;
        }
        for has_level in [false, samples == 1] {
            add(None, &|maker| maker.load(has_level, target))?;
            add(None, &|maker| maker.store(has_level))?;
        }
        for (name, update) in ATOMICS {
            add(Some(Format::R32_UINT), &|maker| maker.atomic(name, update))?;
        }
        add(Some(Format::R32_UINT), &|maker| maker.atomic("cmpswap", |_, new| new))?;
        add(None, &Maker::size)?;
    }
    Ok(all)
}

struct Maker {
    case: Case,
    kind: Kind,
    image: Image,
    random: Rng,
    arguments: Vec<String>,
    has_narrow_address: bool,
    has_narrow_data: bool,
}

impl Maker {
    fn new(kind: Kind, format: Option<Format>, mut random: Rng, target: Target) -> Result<Self> {
        let (_, dimension, layers, samples) = kind;
        let format = format.unwrap_or(FORMATS[random.usize(..FORMATS.len())]);
        let sides = if dimension == Dimension::Cube { [16; 3] } else { [20, 12, 8] };
        let extent = from_fn(|axis| if axis < dimension.axes() { sides[axis] } else { 1 });
        let mut image = Image { samples, ..Image::new(0, format, dimension, extent) };
        if let Some(layers) = layers {
            image = Image { base_layer: 6, ..image.with_layers(layers) };
        }
        if samples == 1 {
            image = Image { base_level: 1, levels: 3, ..image.with_levels(5) };
        }
        let mut case = Case { stage: "cs", ..Case::default() };
        image.address = case.memory.allocate((0..image.size()).map(|_| random.u8(..)).collect());
        case.scalars.push(encode_image(&image, target)?.into());
        let [has_narrow_address, has_narrow_data] =
            [Feature::A16, Feature::PACKED_D16].map(|it| random.u8(..3) == 0 && target.has(it));
        let arguments = Vec::new();
        Ok(Self { case, kind, image, random, arguments, has_narrow_address, has_narrow_data })
    }

    fn pick<T: Copy>(&mut self, choices: &[T]) -> T {
        choices[self.random.usize(..choices.len())]
    }

    fn argument(&mut self, ty: &'static str, values: Lanes<u32>) {
        self.arguments.push(self.case.input(ty, values));
    }

    /// Adds an argument of floats, in steps that a half holds exactly.
    fn floats(&mut self, is_narrow: bool, from: f32, to: f32) -> Lanes<f32> {
        let values = from_fn(|_| ((from + self.random.f32() * (to - from)) * 64.0).floor() / 64.0);
        self.float_argument(is_narrow, values);
        values
    }

    fn float_argument(&mut self, is_narrow: bool, values: Lanes<f32>) {
        match is_narrow {
            true => self.argument("half", values.map(|each| f16::from_f32(each).to_bits().into())),
            false => self.argument("float", values.map(f32::to_bits)),
        }
    }

    /// Adds an argument of integers, of which some are out of bounds.
    fn integers(&mut self, count: u32) -> Lanes<u32> {
        let values =
            from_fn(|_| if self.random.u8(..16) == 0 { count } else { self.random.u32(..count) });
        self.argument(if self.has_narrow_address { "i16" } else { "i32" }, values);
        values
    }

    fn call(&mut self, ty: &str, name: &str, rest: &str) {
        let (kind, arguments) = (self.kind.0, self.arguments.join(", "));
        let to = if ty == "void" { "" } else { "%result = " };
        self.case.body += &format!(
            "{to}call {ty} @llvm.amdgcn.image.{name}.{kind}\
            ({arguments}, <8 x i32> %s0, {rest}i32 0, i32 0)"
        );
    }

    /// Calls an intrinsic that gives the `components` of `texels`.
    fn expect(&mut self, name: &str, rest: &str, components: u8, texels: Lanes<Texel>) {
        let is_narrow = self.has_narrow_data;
        let element = if is_narrow { "half" } else { "float" };
        let ty = match components.count_ones() {
            1 => element.to_owned(),
            count => format!("<{count} x {element}>"),
        };
        self.call(&ty, name, rest);
        let bytes = |texel: Texel| {
            let chosen = (0..4).filter(|at| components >> at & 1 != 0).map(|at| texel.floats()[at]);
            match is_narrow {
                true => chosen.flat_map(|each| f16::from_f32(each).to_le_bytes()).collect(),
                false => chosen.flat_map(f32::to_le_bytes).collect(),
            }
        };
        self.case.result = Some((ty, texels.map(bytes)));
    }

    fn sampler(&mut self) -> Sampler {
        use AddressMode::*;
        let modes = [Repeat, MirroredRepeat, ClampToEdge, ClampToBorder, MirrorClampToEdge];
        let [mag_filter, min_filter, mip_filter] =
            [(); 3].map(|()| self.pick(&[Filter::Nearest, Filter::Linear]));
        Sampler {
            mag_filter,
            min_filter,
            mip_filter,
            address_modes: [(); 3].map(|()| self.pick(&modes)),
            border: self.pick(&[
                Border::TransparentBlack,
                Border::OpaqueBlack,
                Border::OpaqueWhite,
            ]),
            compare: self.pick(&[Compare::Less, Compare::GreaterOrEqual]),
            lod_bias: self.pick(&[0.0, -1.25, -2.5]),
            max_lod: self.pick(&[1.75, 1000.0]),
            ..Sampler::default()
        }
    }

    fn locations(&mut self) -> Lanes<Location> {
        let (is_narrow, is_cube) = (self.has_narrow_address, self.kind.1 == Dimension::Cube);
        let mut all = [Location::default(); LANES];
        for axis in 0..self.kind.1.axes() {
            let (from, to, origin) = if is_cube { (1.0, 2.0, 1.0) } else { (-0.25, 1.25, 0.0) };
            let values = self.floats(is_narrow, from, to);
            all.iter_mut().zip(values).for_each(|(each, at)| each.position[axis] = at - origin);
        }
        if self.kind.2.is_some() {
            for each in &mut all {
                each.layer = self.random.u8(..4).into();
                each.face = if is_cube { self.random.usize(..6) } else { 0 };
            }
            let step = if is_cube { 8.0 } else { 1.0 };
            self.float_argument(is_narrow, all.map(|each| each.layer * step + each.face as f32));
        }
        all
    }

    /// What the instruction takes is read from its name, not from its row in the table.
    fn sample(&mut self, name: &str, target: Target) -> Result<()> {
        let words: Vec<&str> = name.split('_').skip(1).collect();
        let has = |word| words.contains(&word);
        let (image, sampler, axes) = (self.image, self.sampler(), self.kind.1.axes());
        self.case.scalars.push(encode_sampler(&sampler, target).into());
        self.case.stage = "ps";
        self.has_narrow_data &= !has("lod");
        let is_narrow = self.has_narrow_address;
        let mask = match () {
            () if has("c") => 1,
            () if has("lod") => 3,
            () if has("gather4") => 1 << self.random.u8(..4),
            () => self.random.u8(1..16),
        };
        self.arguments.push(format!("i32 {mask}"));
        let offsets: Lanes<[i32; 3]> = from_fn(|_| from_fn(|_| self.random.i32(-8..8)));
        let offsets = has("o").then_some(offsets).inspect(|all| {
            let pack = |[x, y, z]: [i32; 3]| (x & 63 | (y & 63) << 8 | (z & 63) << 16) as u32;
            self.argument("i32", all.map(pack));
        });
        let bias = has("b").then(|| self.floats(is_narrow, -2.0, 1.0));
        let reference = has("c").then(|| self.floats(false, 0.0, 1.0));
        let has_narrow_gradients =
            has("g16") || is_narrow && !target.has(Opcode::image_sample_d_g16);
        let gradients: Vec<Lanes<f32>> = (0..if has("d") { 2 * axes } else { 0 })
            .map(|_| self.floats(has_narrow_gradients, -0.5, 0.5))
            .collect();
        let locations = self.locations();
        let last = (has("l") || has("cl")).then(|| self.floats(is_narrow, 0.0, 3.0));

        let texel = |lane: usize| {
            let implicit = image.quad_gradients([0, 1, 2].map(|at| locations[lane / 4 * 4 + at]));
            let gradient = |direction: usize| {
                from_fn(
                    |axis| if axis < axes { gradients[direction * axes + axis][lane] } else { 0.0 },
                )
            };
            let last = last.map_or(0.0, |all| all[lane]);
            let lookup = Lookup {
                location: locations[lane],
                lod: match () {
                    () if has("lz") && has("gather4") => Lod::Base,
                    () if has("l") || has("lz") => Lod::Explicit(last),
                    () if has("d") => Lod::Gradients(Gradients(from_fn(gradient))),
                    () => Lod::Gradients(implicit),
                },
                bias: bias.map_or(0.0, |all| all[lane]),
                min_lod: if has("cl") { last } else { 0.0 },
                offset: offsets.map_or([0; 3], |all| all[lane]),
                reference: reference.map(|all| all[lane]),
            };
            let ([level, lod], memory) = (image.query_lod(&sampler, implicit), &self.case.memory);
            match words[0] {
                "get" => Ok(Texel::from_floats([level, lod, 0.0, 0.0])),
                "gather4" => image.gather(memory, &sampler, &lookup, mask.ilog2() as usize),
                _ => image.sample(memory, &sampler, &lookup),
            }
        };
        let texels = (0..LANES).map(texel).collect::<Result<Vec<Texel>, _>>()?;
        let name = words.join(".").replace(".g16", "").replace("get.lod", "getlod");
        let components = if has("gather4") { 0b1111 } else { mask };
        self.expect(&name, "<4 x i32> %s1, i1 0, ", components, from_fn(|lane| texels[lane]));
        Ok(())
    }

    fn places(&mut self, has_level: bool) -> Lanes<Place> {
        let mut all = [Place::default(); LANES];
        let extent = self.image.level_extent(has_level.into());
        let counts = extent.into_iter().take(self.kind.1.axes()).chain(self.kind.2);
        for (axis, count) in counts.enumerate() {
            all.iter_mut()
                .zip(self.integers(count))
                .for_each(|(each, at)| each.coordinates[axis] = at);
        }
        if self.image.samples > 1 {
            all.iter_mut().zip(self.integers(4)).for_each(|(each, at)| each.sample = at);
        } else if has_level {
            all.iter_mut().zip(self.integers(3)).for_each(|(each, at)| each.level = at);
        }
        all
    }

    fn load(&mut self, has_level: bool, target: Target) -> Result<()> {
        let is_gather =
            self.image.samples > 1 && self.random.bool() && target.has(Opcode::image_msaa_load);
        let is_gather = is_gather && self.image.format.order == realgar_memory::Order::Rgba;
        let mask = if is_gather { 2 } else { self.random.u8(1..16) };
        self.arguments.push(format!("i32 {mask}"));
        let mut texels = [Texel::default(); LANES];
        for (texel, place) in texels.iter_mut().zip(self.places(has_level)) {
            *texel = self.image.load(&self.case.memory, place)?;
            for at in (0..4).filter(|_| is_gather) {
                let place = Place { sample: place.sample / 4 * 4 + at, ..place };
                texel.0[at as usize] = self.image.load(&self.case.memory, place)?.0[1];
            }
        }
        match is_gather {
            true => self.expect("msaa.load", "", 0b1111, texels),
            false => self.expect(if has_level { "load.mip" } else { "load" }, "", mask, texels),
        }
        Ok(())
    }

    fn store(&mut self, has_level: bool) -> Result<()> {
        let data = [(); 4].map(|()| self.floats(self.has_narrow_data, 0.0, 1.0));
        let ty = format!("<4 x {}>", self.case.inputs[0].0);
        let mut vector = "poison".to_owned();
        for (index, element) in std::mem::take(&mut self.arguments).iter().enumerate() {
            self.case.body +=
                &format!("%d{index} = insertelement {ty} {vector}, {element}, i32 {index}\n");
            vector = format!("%d{index}");
        }
        self.arguments.push(format!("{ty} {vector}, i32 15"));
        let mut memory = self.case.memory.clone();
        for (lane, place) in self.places(has_level).into_iter().enumerate() {
            self.image.store(
                &mut memory,
                place,
                Texel::from_floats(data.map(|each| each[lane])),
            )?;
        }
        self.call("void", if has_level { "store.mip" } else { "store" }, "");
        self.case.written = Some((self.image.address, memory.rest(self.image.address)?.into()));
        Ok(())
    }

    fn atomic(&mut self, name: &str, update: Update) -> Result<()> {
        let data: Lanes<u32> = from_fn(|_| self.random.u32(..));
        self.argument("i32", data);
        let compares = name == "cmpswap";
        if compares {
            self.argument("i32", [0; LANES]);
        }
        let (mut memory, mut olds) = (self.case.memory.clone(), [0; LANES]);
        for (lane, place) in self.places(false).into_iter().enumerate() {
            let Some(address) = self.image.texel_address(place) else { continue };
            olds[lane] = u32::from_le_bytes(memory.read(address)?);
            // Every other lane expects what is there.
            if compares {
                self.case.inputs[1].1[lane] = olds[lane] ^ (lane % 2) as u32;
            }
            if !compares || lane % 2 == 0 {
                memory.write(address, &update(olds[lane], data[lane]).to_le_bytes())?;
            }
        }
        self.call("i32", &format!("atomic.{name}"), "");
        self.case.result = Some(("i32".into(), olds.map(|old| bytes(&[old]))));
        self.case.written = Some((self.image.address, memory.rest(self.image.address)?.into()));
        Ok(())
    }

    fn size(&mut self) -> Result<()> {
        let (axes, image) = (self.kind.1.axes(), self.image);
        let mask = ((1 << (axes + usize::from(self.kind.2.is_some()))) - 1) | 0b1000;
        self.arguments.push(format!("i32 {mask}"));
        self.has_narrow_data = false;
        let texels = self.integers(image.levels).map(|level| {
            let extent = image.level_extent(level);
            let side = |axis: usize| if axis < axes { extent[axis] } else { image.layers };
            Texel::from_dwords([side(0), side(1), side(2), image.levels])
        });
        self.expect("getresinfo", "", mask, texels);
        Ok(())
    }
}
