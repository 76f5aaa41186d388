use realgar_memory::*;

/// Maps an image of floats, each of which is its own index in memory.
fn counting(shape: Image) -> (Memory, Image) {
    let mut memory = Memory::new();
    let bytes = (0..shape.size() / 4).flat_map(|index| (index as f32).to_le_bytes()).collect();
    let address = memory.allocate(bytes);
    (memory, Image { address, ..shape })
}

fn shape(dimension: Dimension, extent: [u32; 3]) -> Image {
    Image::new(0, Format::R32_SFLOAT, dimension, extent)
}

fn linear() -> Sampler {
    let filter = Filter::Linear;
    Sampler { mag_filter: filter, min_filter: filter, mip_filter: filter, ..Sampler::default() }
}

fn red(shape: Image, sampler: Sampler, coordinates: [f32; 4], lod: Lod) -> f32 {
    let (memory, image) = counting(shape);
    let lookup = Lookup::new(image.locate(coordinates), lod);
    image.sample(&memory, &sampler, &lookup).unwrap().floats()[0]
}

#[test]
fn a_view_finds_its_levels_and_layers() {
    let (memory, whole) = counting(shape(Dimension::D2, [4, 2, 1]).with_levels(3).with_layers(3));
    let view = Image { base_level: 1, levels: 2, base_layer: 1, layers: 2, ..whole };
    let load = |coordinates| view.load(&memory, Place::at(coordinates)).unwrap().floats();
    assert_eq!(load([1, 0, 1]), [2.0 * 11.0 + 8.0 + 1.0, 0.0, 0.0, 1.0]);
    assert_eq!([load([2, 0, 0]), load([0, 0, 2])], [[0.0, 0.0, 0.0, 1.0]; 2]);
    assert_eq!(view.query_size(0), [2, 1, 2]);
}

#[test]
fn address_modes_wrap() {
    for (mode, expected) in [
        (AddressMode::Repeat, [2.0, 2.0]),
        (AddressMode::MirroredRepeat, [1.0, 1.0]),
        (AddressMode::ClampToEdge, [0.0, 3.0]),
        (AddressMode::MirrorClampToEdge, [1.0, 3.0]),
        (AddressMode::ClampToBorder, [1.0, 1.0]),
    ] {
        let border = Border::OpaqueWhite;
        let sampler = Sampler { address_modes: [mode; 3], border, ..Sampler::default() };
        let at = |x| red(shape(Dimension::D1, [4, 1, 1]), sampler, [x, 0.0, 0.0, 0.0], Lod::Base);
        assert_eq!([at(-0.375), at(1.625)], expected, "{mode:?}");
    }
}

#[test]
fn linear_filters_blend_texels_and_levels() {
    let volume = shape(Dimension::D3, [2, 2, 2]).with_levels(2);
    let at = |lod| red(volume, linear(), [0.375, 0.5, 0.75, 0.0], lod);
    assert_eq!(at(Lod::Explicit(0.0)), 0.25 + 1.0 + 4.0);
    assert_eq!(at(Lod::Explicit(0.5)), (5.25 + 8.0) / 2.0);
    assert_eq!(at(Lod::Gradients(Gradients([[0.0; 3], [0.0, 0.0, 1.0]]))), 8.0);
}

#[test]
fn the_level_follows_gradients_bias_and_clamps() {
    let image = shape(Dimension::D2, [16, 16, 1]).with_levels(5);
    let quad = [[0.0, 0.0], [0.25, 0.0], [0.0, 0.125]].map(|[x, y]| image.locate([x, y, 0.0, 0.0]));
    let sampler = Sampler { lod_bias: 0.75, max_lod: 2.5, ..linear() };
    assert_eq!(image.query_lod(&sampler, image.quad_gradients(quad)), [2.5, 2.75]);
}

#[test]
fn gathers_go_anticlockwise_and_compare() {
    let (memory, image) = counting(shape(Dimension::D2, [4, 4, 1]));
    let sampler = Sampler { compare: Compare::Less, ..linear() };
    let location = image.locate([0.25, 0.25, 0.0, 0.0]);
    let lookup = Lookup { offset: [1, 0, 0], ..Lookup::new(location, Lod::Base) };
    let gather = |lookup| image.gather(&memory, &sampler, &lookup, 0).unwrap().floats();
    assert_eq!(gather(lookup), [5.0, 6.0, 2.0, 1.0]);
    let lookup = Lookup { reference: Some(5.0), ..lookup };
    assert_eq!(gather(lookup), [0.0, 1.0, 0.0, 0.0]);
    assert_eq!(image.sample(&memory, &sampler, &lookup).unwrap().floats()[0], 0.25);
}

#[test]
fn cubes_have_no_seams() {
    let cubes = shape(Dimension::Cube, [2, 2, 1]).with_layers(12);
    assert_eq!(red(cubes, Sampler::default(), [-1.0, -0.5, 0.5, 1.0], Lod::Base), 24.0 + 7.0);
    // The top left of +x meets the top right of +z, and at the corner the bottom right of +y.
    let at = |direction| red(cubes, linear(), direction, Lod::Base);
    assert_eq!(at([1.0, 0.5, 1.0, 0.0]), (0.0 + 17.0) / 2.0);
    assert!((at([1.0, 1.0, 1.0, 0.0]) - (0.0 + 17.0 + 11.0) / 3.0).abs() < 1e-5);
}
