//! Vertex attributes, as the interpreter is given them.

use realgar_device::draw::state::{Attribute, Linkage, State, VertexBinding};
use realgar_device::draw::{Call, Draw, Targets};
use realgar_device::{BufferRange, Program, Resources};
use realgar_interp::{Vertex, VertexWave};
use realgar_ir::Location;
use realgar_memory::{Format, Memory};

/// The four slots at `location` of a vertex, when `format` is at location 0, two bytes into each
/// element of `bytes`. `declared` is the width and kind of the input. The first instance is 1.
fn fetched(
    (format, binding): (Format, VertexBinding),
    bytes: &[u8],
    (location, declared): (u8, &str),
    [instance, index]: [u32; 2],
) -> [u32; 4] {
    let bits = if declared.contains("16") { 16 } else { 32 };
    let load = |at| format!("%v{at}:{bits} = load_input location={location} component={at}\n");
    let store = |at| format!("store_output %v{at} location={location} component={at}\n");
    let text = format!(
        "realgar-ir 1\nshader \"main\" stage=vertex subgroup=32
        input location={location} components=4 {declared}
        output location={location} components=4 {declared}
        %f = block\n{}{}exit to=%f\nend\n",
        [0, 1, 2, 3].map(load).concat(),
        [0, 1, 2, 3].map(store).concat(),
    );
    let (program, mut memory) =
        (Program::Ir(realgar_ir::text::parse(&text).unwrap().into()), Memory::new());
    let attributes = vec![Attribute { location: 0, binding: 0, offset: 2, format }];
    let draw = Draw {
        linkage: &Linkage { attributes, bindings: vec![binding], ..Linkage::default() },
        state: &State::default(),
        resources: &Resources::default(),
        vertex_buffers: &[BufferRange {
            address: memory.allocate(bytes.into()),
            size: bytes.len() as u64,
        }],
        indices: None,
        targets: &Targets { size: [1; 2], layers: 1, colors: Vec::new(), depth_stencil: None },
        call: Call { first_instance: 1, ..Call::new(0, 0) },
    };
    let vertices = vec![Vertex { index, instance, ..Vertex::default() }];
    let (mut engine, mut wave) = (
        program.engine(&draw, &mut memory, 100).unwrap(),
        VertexWave { vertices, ..Default::default() },
    );
    let outputs = &engine.vertices(&mut wave, &mut memory).unwrap().outputs[0];
    [0, 1, 2, 3].map(|component| outputs[Location::Numbered(location).slot(component)])
}

const UINT: &str = "width=32 number=uint";

fn each(stride: u32, divisor: Option<u32>) -> VertexBinding {
    VertexBinding { stride, divisor }
}

#[test]
fn the_element_follows_the_vertex_or_the_instance_over_its_divisor() {
    let bytes: Vec<u8> = (0..30).collect();
    let read = |divisor| fetched((Format::R8G8_UINT, each(4, divisor)), &bytes, (0, UINT), [8, 5]);
    assert_eq!(read(None), [22, 23, 0, 1]);
    assert_eq!(read(Some(3)), [14, 15, 0, 1]);
    assert_eq!(read(Some(0)), [6, 7, 0, 1]);
    assert_eq!(read(Some(1)), [0, 0, 0, 1], "element 8 is past the end");
}

#[test]
fn an_attribute_is_converted_to_the_width_of_its_input() {
    let layout = (Format::B8G8R8A8_SNORM, each(8, None));
    let halves = fetched(layout, &[9, 9, 127, 0, 0x81, 127], (0, "width=16 number=float"), [1, 0]);
    assert_eq!(halves, [0xbc00, 0, 0x3c00, 0x3c00]);
    let unbound = fetched(layout, &[9; 6], (1, "width=32 number=float"), [1, 0]);
    assert_eq!(unbound.map(f32::from_bits), [0.0, 0.0, 0.0, 1.0]);
}

#[test]
fn four_wide_components_fill_two_locations() {
    let bytes = [vec![0; 2], (1..=8u32).flat_map(u32::to_le_bytes).collect()].concat();
    let layout = (Format::R64G64B64A64_UINT, each(32, None));
    let read = |location| fetched(layout, &bytes, (location, "width=64 number=uint"), [1, 0]);
    assert_eq!([read(0), read(1)], [[1, 2, 3, 4], [5, 6, 7, 8]]);
}
