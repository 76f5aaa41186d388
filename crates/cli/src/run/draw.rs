//! Draws a fragment shader over a whole picture.

use realgar::Options;
use realgar_device::draw::state::{Attribute, Linkage, State, VertexBinding};
use realgar_device::draw::{Call, Draw, Targets};
use realgar_device::{BufferRange, Cost, Error, Program, Resources};
use realgar_memory::{Dimension, Format, Image, Memory};
use realgar_script::Picture;

/// One triangle that covers the view: each corner's position, and what is passed at location 0.
const CORNERS: [[f32; 4]; 3] =
    [[-1.0, -1.0, 0.0, 0.0], [3.0, -1.0, 2.0, 0.0], [-1.0, 3.0, 0.0, 2.0]];

const VERTEX_SHADER: &str = r#"realgar-ir 1
shader "main" stage=vertex
input location=0 components=4 width=32 number=float
output location=0 components=2 width=32 number=float
output location=position components=4 width=32 number=float
%function = block
  %x:32 = load_input location=0
  %y:32 = load_input location=0 component=1
  %u:32 = load_input location=0 component=2
  %v:32 = load_input location=0 component=3
  store_output %u location=0
  store_output %v location=0 component=1
  store_output %x location=position
  store_output %y location=position component=1
  store_output 0:32 location=position component=2
  store_output 0x3f800000:32 location=position component=3
  exit to=%function
end
"#;

pub fn linkage() -> Linkage {
    let format = Format::R32G32B32A32_SFLOAT;
    Linkage {
        attributes: vec![Attribute { location: 0, binding: 0, offset: 0, format }],
        bindings: vec![VertexBinding { stride: format.size() as u32, divisor: None }],
        colors: vec![Some(Picture::FORMAT)],
        ..Linkage::default()
    }
}

/// What goes before a fragment shader that has these options.
pub fn vertex_shader(options: &Options) -> (&'static [u8], Options) {
    let mut unnamed = options.clone();
    unnamed.entry = None;
    (VERTEX_SHADER.as_bytes(), unnamed)
}

/// What is discarded is left transparent.
pub fn picture(
    programs: &[Program],
    resources: &Resources,
    memory: &mut Memory,
    [width, height]: [u32; 2],
    step_limit: u64,
) -> Result<(Cost, Picture), Error> {
    let mut image = Image::new(0, Picture::FORMAT, Dimension::D2, [width, height, 1]);
    image.address = memory.allocate(vec![0; image.size() as usize]);
    let corners: Vec<u8> = CORNERS.as_flattened().iter().flat_map(|it| it.to_le_bytes()).collect();
    let corners = BufferRange { size: corners.len() as u64, address: memory.allocate(corners) };
    let colors = vec![Some(image)];
    let draw = Draw {
        linkage: &linkage(),
        state: &State::default(),
        resources,
        vertex_buffers: &[corners],
        indices: None,
        targets: &Targets { size: [width, height], layers: 1, colors, depth_stencil: None },
        call: Call::new(0, CORNERS.len() as u32),
    };
    let cost = draw.run(&programs[0], programs.get(1), memory, step_limit)?;
    Ok((cost, Picture::of(image, memory, false).expect("an image stays allocated")))
}
