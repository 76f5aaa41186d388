//! What the engines are given.

use realgar_device::draw::Call;
use realgar_device::draw::state::Topology;
use realgar_ir::{FragmentModes, Location};
use realgar_memory::Format;

use crate::scene::*;

#[test]
fn a_lone_pixel_gets_three_helpers_in_its_quad() {
    let mut lanes = Vec::new();
    Scene::new().shade(&[at(3.0, 4.0, 0.0), at(4.2, 4.0, 0.0), at(3.0, 5.2, 0.0)], |_, it| {
        lanes.push((it.position[0], it.position[1], it.coverage));
        None
    });
    assert_eq!(lanes, [(2.5, 4.5, 0), (3.5, 4.5, 1), (2.5, 5.5, 0), (3.5, 5.5, 0)]);
}

#[test]
fn a_shader_that_runs_for_each_sample_sees_the_standard_positions() {
    let mut scene = Scene::with(Format::R32G32B32A32_SFLOAT, Format::D32_SFLOAT, 8);
    scene.modes = FragmentModes::PER_SAMPLE;
    scene.shade(&everything(0.0), |wave, it| {
        let [x, y] = wave.sample_positions[it.sample as usize];
        assert_eq!([x, y], [it.position[0].fract(), it.position[1].fract()]);
        Some(color([x, y, it.coverage as f32, it.weights[2][0] * 16.0]))
    });
    // From the Vulkan specification's table.
    let xs = [0.5625, 0.4375, 0.8125, 0.3125, 0.1875, 0.0625, 0.6875, 0.9375];
    let ys = [0.3125, 0.6875, 0.5625, 0.1875, 0.8125, 0.4375, 0.9375, 0.0625];
    for (sample, (x, y)) in (0..).zip(xs.into_iter().zip(ys)) {
        assert_eq!(scene.sample([5, 2, 0], sample), [x, y, (1 << sample) as f32, 5.0 + x]);
    }
}

#[test]
fn instances_share_a_wave_and_primitives_share_their_vertices() {
    let mut scene = Scene::new();
    scene.indices = Some(vec![0, 1, 2, 2, 1, 3]);
    scene.call = Some(Call { count: 6, base_vertex: 1, first_instance: 5, instances: 3 });
    scene.fill(&vec![at(0.0, 0.0, 0.0); 5], WHITE);
    let instance = |number| [1, 2, 3, 4].map(|index| [number, index]).to_vec();
    assert_eq!(scene.launched, [[instance(5), instance(6)].concat(), instance(7)]);
}

#[test]
fn an_index_of_all_ones_restarts_a_strip_but_not_the_count_of_primitives() {
    let corner = |index: u32| at((index / 2 * 2) as f32, (index % 2 * 8) as f32, 0.0);
    let mut scene = Scene::new();
    (scene.state.topology, scene.state.restarts) = (Topology::TriangleStrip, true);
    scene.indices = Some(vec![0, 1, 2, 3, 255, 4, 255, 255, 6, 7, 8, 9]);
    scene.shade(&(0..10).map(corner).collect::<Vec<_>>(), |wave, _| {
        Some(color([wave.vertices[0][Location::PrimitiveId.slot(0)] as f32, 0.0, 0.0, 1.0]))
    });
    scene.assert_covers(|x, _| !(2.0..6.0).contains(&x));
    assert_eq!(scene.pixel(7, 7)[0], 3.0);
}

#[test]
fn a_draw_that_discards_still_shades_its_vertices() {
    let mut scene = Scene::new();
    scene.state.rasterizer.discards = true;
    scene.fill(&everything(0.0), WHITE).assert_covers(|_, _| false);
    assert_eq!(scene.launched, [[[0, 0], [0, 1], [0, 2]]]);
}
