//! Draws with shaders that are closures, so that only the fixed functions are under test.

use realgar_device::draw::state::{Linkage, State};
use realgar_device::draw::{Call, Draw, Engine, IndexSize, Signature, Targets};
use realgar_device::{BufferRange, Cost, Error, Resources};
use realgar_interp::{Fragment, FragmentWave, Shaded, Slots, VertexWave};
use realgar_ir::{FragmentModes, Interpolation, IoDeclaration, Location, Number, Type};
use realgar_memory::{Dimension, Format, Image, Memory, Place};

pub const SIDE: u32 = 8;
pub const COLOR: Location = Location::Numbered(0);
pub const WHITE: [f32; 4] = [1.0; 4];

/// The bits that a shader gives at each location.
#[derive(Clone, Default)]
pub struct Outputs(Vec<(Location, Vec<u32>)>);

impl Outputs {
    pub fn and(mut self, location: Location, floats: &[f32]) -> Self {
        self.0.push((location, floats.iter().map(|float| float.to_bits()).collect()));
        self
    }

    pub fn and_integer(mut self, location: Location, integer: u32) -> Self {
        self.0.push((location, vec![integer]));
        self
    }

    fn slots(&self) -> Slots {
        let mut slots = Slots::default();
        for (location, all) in &self.0 {
            (0..).zip(all).for_each(|(component, &bits)| slots[location.slot(component)] = bits);
        }
        slots
    }

    fn declarations(&self) -> Vec<IoDeclaration> {
        let declaration = |(location, all): &(Location, Vec<u32>)| IoDeclaration {
            first: location.slot(0),
            components: all.len() as u8,
            width: Type::B32,
            number: Number::Float,
            interpolation: Interpolation::Flat,
        };
        self.0.iter().map(declaration).collect()
    }
}

pub fn color(color: [f32; 4]) -> Outputs {
    Outputs::default().and(COLOR, &color)
}

pub fn clip(position: [f32; 4]) -> Outputs {
    Outputs::default().and(Location::Position, &position)
}

/// A vertex at a place in the window.
pub fn at(x: f32, y: f32, z: f32) -> Outputs {
    clip([x / SIDE as f32 * 2.0 - 1.0, y / SIDE as f32 * 2.0 - 1.0, z, 1.0])
}

/// A triangle over the whole window. It runs clockwise in Vulkan.
pub fn everything(z: f32) -> [Outputs; 3] {
    [at(0.0, 0.0, z), at(16.0, 0.0, z), at(0.0, 16.0, z)]
}

/// Gives nothing to discard.
type Shade<'a> = &'a mut dyn FnMut(&FragmentWave, &Fragment) -> Option<Outputs>;

struct Closures<'a> {
    signature: Signature,
    vertices: &'a [Outputs],
    shade: Shade<'a>,
    shaded: Shaded,
    /// The instance and the index of each lane of each wave of vertices.
    launched: Vec<Vec<[u32; 2]>>,
}

impl Engine for Closures<'_> {
    fn signature(&self) -> Signature {
        self.signature.clone()
    }

    fn vertices(&mut self, wave: &mut VertexWave, _: &mut Memory) -> Result<&Shaded, Error> {
        self.launched.push(wave.vertices.iter().map(|it| [it.instance, it.index]).collect());
        let outputs = wave.vertices.iter().map(|it| self.vertices[it.index as usize].slots());
        self.shaded.outputs = outputs.collect();
        Ok(&self.shaded)
    }

    fn fragments(&mut self, wave: &FragmentWave, _: &mut Memory) -> Result<&Shaded, Error> {
        let lanes = wave.fragments.len();
        assert!(lanes <= self.signature.wave_size && lanes.is_multiple_of(4));
        self.shaded = Shaded::default();
        for (lane, fragment) in wave.fragments.iter().enumerate() {
            let outputs = (self.shade)(wave, fragment);
            self.shaded.survivors |= u64::from(outputs.is_some() && fragment.coverage != 0) << lane;
            self.shaded.outputs.push(outputs.unwrap_or_default().slots());
        }
        Ok(&self.shaded)
    }

    fn cost(&self) -> Cost {
        Cost::default()
    }
}

pub struct Scene {
    pub memory: Memory,
    pub linkage: Linkage,
    pub state: State,
    pub targets: Targets,
    pub modes: FragmentModes,
    /// Where the fragment shader has outputs.
    pub declared: Outputs,
    pub indices: Option<Vec<u8>>,
    /// By default, each vertex or index once.
    pub call: Option<Call>,
    pub launched: Vec<Vec<[u32; 2]>>,
}

impl Scene {
    pub fn new() -> Self {
        Self::with(Format::R32G32B32A32_SFLOAT, Format::D32_SFLOAT_S8_UINT, 1)
    }

    /// With two layers.
    pub fn with(color_format: Format, depth_format: Format, samples: u32) -> Self {
        let mut memory = Memory::new();
        let [colors, depth_stencil] = [color_format, depth_format].map(|format| {
            let image = Image::new(0, format, Dimension::D2, [SIDE, SIDE, 1]).with_layers(2);
            let image = Image { samples, ..image };
            Some(Image { address: memory.allocate(vec![0; image.size() as usize]), ..image })
        });
        Self {
            memory,
            linkage: Linkage { samples, ..Linkage::default() },
            state: State::default(),
            targets: Targets { size: [SIDE; 2], layers: 2, colors: vec![colors], depth_stencil },
            modes: FragmentModes::empty(),
            declared: color(WHITE),
            indices: None,
            call: None,
            launched: Vec::new(),
        }
    }

    pub fn shade(
        &mut self,
        vertices: &[Outputs],
        mut shade: impl FnMut(&FragmentWave, &Fragment) -> Option<Outputs>,
    ) -> &mut Self {
        let engine = |outputs: &Outputs, shade| Closures {
            signature: Signature {
                wave_size: 8,
                outputs: outputs.declarations(),
                modes: self.modes,
            },
            vertices,
            shade,
            shaded: Shaded::default(),
            launched: Vec::new(),
        };
        let mut nothing = |_: &FragmentWave, _: &Fragment| None;
        let mut vertex = engine(&vertices[0], &mut nothing);
        let mut fragment = engine(&self.declared, &mut shade);
        let count = self.indices.as_ref().map_or(vertices.len(), Vec::len) as u32;
        let indices = self.indices.clone().map(|bytes| BufferRange {
            size: bytes.len() as u64,
            address: self.memory.allocate(bytes),
        });
        let draw = Draw {
            linkage: &self.linkage,
            state: &self.state,
            resources: &Resources::default(),
            vertex_buffers: &[],
            indices: indices.map(|buffer| (buffer, IndexSize::U8)),
            targets: &self.targets,
            call: self.call.unwrap_or(Call::new(0, count)),
        };
        draw.run_on([&mut vertex, &mut fragment], &mut self.memory).unwrap();
        self.launched = vertex.launched;
        self
    }

    pub fn fill(&mut self, vertices: &[Outputs], with: [f32; 4]) -> &mut Self {
        self.shade(vertices, |_, _| Some(color(with)))
    }

    pub fn sample(&self, pixel: [u32; 3], sample: u32) -> [f32; 4] {
        let image = self.targets.colors[0].unwrap();
        image.load(&self.memory, Place { sample, ..Place::at(pixel) }).unwrap().floats()
    }

    pub fn pixel(&self, x: u32, y: u32) -> [f32; 4] {
        self.sample([x, y, 0], 0)
    }

    pub fn depth_and_stencil(&self, x: u32, y: u32) -> (f32, u8) {
        let image = self.targets.depth_stencil.unwrap();
        let bytes = self.memory.rest(image.texel_address(Place::at([x, y, 0])).unwrap()).unwrap();
        (image.format.decode(bytes).floats()[0], bytes[image.format.stencil_offset().unwrap()])
    }

    /// Asserts that the pixels with any alpha are those whose centres are `inside`.
    #[track_caller]
    pub fn assert_covers(&self, inside: impl Fn(f32, f32) -> bool) {
        let chart = |is_set: &dyn Fn(u32, u32) -> bool| {
            let row = |y| (0..SIDE).map(|x| if is_set(x, y) { '#' } else { '.' }).collect();
            (0..SIDE).map(row).collect::<Vec<String>>()
        };
        let expected = chart(&|x, y| inside(x as f32 + 0.5, y as f32 + 0.5));
        assert_eq!(chart(&|x, y| self.pixel(x, y)[3] != 0.0), expected);
    }
}

/// An input, from the weights that [`realgar_ir::SystemValue::WEIGHTS`] has at `kind`.
pub fn blended(
    wave: &FragmentWave,
    fragment: &Fragment,
    slot: realgar_ir::IoSlot,
    kind: usize,
) -> f32 {
    let ([a, b, c], [i, j]) =
        (wave.vertices.each_ref().map(|it| f32::from_bits(it[slot])), fragment.weights[kind]);
    (1.0 - i - j) * a + i * b + j * c
}

#[track_caller]
pub fn assert_near(actual: &[f32], expected: &[f32]) {
    let is_near = actual.iter().zip(expected).all(|(a, b)| (a - b).abs() < 1e-3);
    assert!(is_near, "{actual:?} is not {expected:?}");
}
