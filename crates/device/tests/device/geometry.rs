//! Which pixels a primitive covers, and what varies across them.

use realgar_device::draw::state::{Convention, PolygonMode, Provoking, Topology, Viewport};
use realgar_ir::{FragmentModes, Location};
use realgar_memory::Format;

use crate::scene::*;

const PERSPECTIVE: usize = 0;
const LINEAR: usize = 3;

#[test]
fn the_front_is_anticlockwise_in_the_picture_under_either_convention() {
    for (convention, front_is_clockwise, is_front) in [
        (Convention::Vulkan, false, false),
        (Convention::Vulkan, true, true),
        (Convention::OpenGl, false, true),
    ] {
        let mut scene = Scene::new();
        scene.linkage.convention = convention;
        scene.state.rasterizer.front_is_clockwise = front_is_clockwise;
        scene.state.rasterizer.culls_front = true;
        scene.fill(&everything(0.0), WHITE).assert_covers(|_, _| !is_front);
        (scene.state.rasterizer.culls_front, scene.state.rasterizer.culls_back) = (false, true);
        scene.shade(&everything(0.0), |wave, _| wave.is_front_facing.then(|| color(WHITE)));
        scene.assert_covers(|_, _| true);
    }
}

#[test]
fn the_near_and_far_planes_cut_unless_depth_is_clamped() {
    // z is x / 2 - 2: it passes -1, 0 and 1 at the columns 2, 4 and 6.
    let slope = [at(0.0, 0.0, -2.0), at(16.0, 0.0, 6.0), at(0.0, 16.0, -2.0)];
    Scene::new().fill(&slope, WHITE).assert_covers(|x, _| (4.0..6.0).contains(&x));

    let mut scene = Scene::new();
    scene.linkage.convention = Convention::OpenGl;
    scene.shade(&slope, |_, it| Some(color([it.position[2]; 4])));
    scene.assert_covers(|x, _| (2.0..6.0).contains(&x));
    assert_near(&scene.pixel(3, 0), &[1.5 / 4.0]);

    let mut scene = Scene::new();
    (scene.state.depth.clamps, scene.state.depth.tests, scene.state.depth.writes) =
        (true, true, true);
    scene.state.viewports.push(Viewport { depths: [0.25, 0.75], ..Viewport::whole([SIDE; 2]) });
    scene.fill(&slope, WHITE).assert_covers(|_, _| true);
    assert_eq!([0, 4, 7].map(|x| scene.depth_and_stencil(x, 0).0), [0.25, 0.375, 0.75]);
}

#[test]
fn a_floor_that_runs_behind_the_eye_is_interpolated_in_perspective() {
    // The plane y = 1, with its distance w as the varying. A row at height h sees it at w = 1 / h.
    let corner = |x: f32, w: f32| clip([x, 1.0, w / 2.0, w]).and(COLOR, &[w]);
    let floor = [corner(-1000.0, -10.0), corner(1000.0, -10.0), corner(0.0, 100.0)];
    let mut scene = Scene::new();
    scene.shade(&floor, |wave, it| {
        Some(color([blended(wave, it, COLOR.slot(0), PERSPECTIVE), it.position[3], 0.0, 1.0]))
    });
    scene.assert_covers(|_, y| y > 4.0);
    for y in 5..SIDE {
        let distance = 1.0 / ((y as f32 + 0.5) / 4.0 - 1.0);
        assert!(scene.pixel(3, y)[..2].iter().all(|it| (it - distance).abs() < 0.01));
    }
}

#[test]
fn linear_weights_ignore_w_even_in_a_clipped_triangle() {
    let corner = |x: f32, y: f32, w: f32| clip([x * w, y * w, x * w, w]).and(COLOR, &[x]);
    let mut scene = Scene::new();
    scene.shade(
        &[corner(-1.0, -1.0, 1.0), corner(3.0, -1.0, 5.0), corner(-1.0, 3.0, 2.0)],
        |wave, it| Some(color([blended(wave, it, COLOR.slot(0), LINEAR), 0.0, 0.0, 1.0])),
    );
    scene.assert_covers(|x, _| x > 4.0);
    assert_near(&[4, 7].map(|x| scene.pixel(x, 2)[0]), &[0.125, 0.875]);
}

#[test]
fn only_enabled_clip_distances_cut() {
    let corner =
        |x: f32, y: f32| at(x, y, 0.0).and(Location::ClipDistance, &[x - 2.0, -1.0, 5.0 - y]);
    let mut scene = Scene::new();
    scene.linkage.clip_mask = 0b101;
    scene.fill(&[corner(0.0, 0.0), corner(16.0, 0.0), corner(0.0, 16.0)], WHITE);
    scene.assert_covers(|x, y| x > 2.0 && y < 5.0);
}

#[test]
fn a_cull_distance_removes_a_primitive_only_if_it_is_negative_throughout() {
    for (last, is_kept) in [([1.0, -1.0], false), ([1.0, 0.0], true)] {
        let distances = [[-1.0, -1.0], [-1.0, -1.0], last];
        let vertices = everything(0.0).into_iter().zip(distances);
        let vertices: Vec<_> =
            vertices.map(|(it, own)| it.and(Location::CullDistance, &own)).collect();
        Scene::new().fill(&vertices, WHITE).assert_covers(|_, _| is_kept);
    }
}

#[test]
fn positions_that_are_huge_or_not_numbers_are_harmless() {
    let huge =
        [clip([-1e9, -1e9, 0.0, 1.0]), clip([1e9, -1e9, 0.0, 1.0]), clip([0.0, 1e9, 0.0, 1.0])];
    Scene::new().fill(&huge, WHITE).assert_covers(|_, _| true);
    let odd = [0.0, -0.0, 1.0, -1.0, 1e-40, f32::MAX, f32::MIN, f32::INFINITY, f32::NAN];
    let mut random = fastrand::Rng::with_seed(2);
    for topology in [Topology::Points, Topology::Lines, Topology::Triangles] {
        let mut any = || odd[random.usize(..odd.len())];
        let vertex = |_| clip([any(), any(), any(), any()]).and(Location::PointSize, &[any()]);
        let mut scene = Scene::new();
        (scene.state.topology, scene.state.depth.clamps) = (topology, true);
        scene.shade(&(0..3000).map(vertex).collect::<Vec<_>>(), |_, it| {
            assert!(it.position[..2].iter().all(|axis| (0.0..8.0).contains(axis)));
            None
        });
    }
}

#[test]
fn a_primitive_chooses_its_viewport_and_its_layer() {
    let mut scene = Scene::new();
    let flipped = Viewport { corner: [2.0, 7.0], size: [4.0, -4.0], depths: [0.0, 1.0] };
    scene.state.viewports = vec![Viewport::whole([SIDE; 2]), flipped];
    let upper_half = [at(-40.0, 4.0, 0.0), at(40.0, 4.0, 0.0), at(0.0, -40.0, 0.0)];
    scene.fill(&upper_half.map(|it| it.and_integer(Location::Viewport, 1)), WHITE);
    scene.fill(&everything(0.0).map(|it| it.and_integer(Location::Layer, 1)), [0.5; 4]);
    scene.assert_covers(|x, y| (2.0..6.0).contains(&x) && (5.0..7.0).contains(&y));
    assert_eq!(scene.sample([0, 0, 1], 0), [0.5; 4]);
}

#[test]
fn a_point_is_a_square_with_coordinates_from_its_top_left() {
    for (convention, first_row) in [(Convention::Vulkan, 0.125), (Convention::OpenGl, 0.875)] {
        let mut scene = Scene::new();
        (scene.state.topology, scene.linkage.convention) = (Topology::Points, convention);
        let points =
            [at(3.0, 4.0, 0.0), at(8.5, 0.0, 0.0)].map(|it| it.and(Location::PointSize, &[4.0]));
        scene.shade(&points, |wave, it| {
            let [s, t] =
                [0, 1].map(|axis| blended(wave, it, Location::PointCoord.slot(axis), PERSPECTIVE));
            Some(color([s, t, 0.0, 1.0]))
        });
        scene.assert_covers(|x, y| (1.0..5.0).contains(&x) && (2.0..6.0).contains(&y));
        assert_near(&scene.pixel(2, 2), &[0.375, first_row]);
    }
}

#[test]
fn a_line_has_one_pixel_for_each_step_along_its_major_axis() {
    let mut scene = Scene::new();
    scene.state.topology = Topology::Lines;
    let ends = [at(0.0, 1.0, 0.0).and(COLOR, &[0.0]), at(8.0, 4.0, 0.0).and(COLOR, &[8.0])];
    scene.shade(&ends, |wave, it| Some(color([blended(wave, it, COLOR.slot(0), LINEAR); 4])));
    scene.assert_covers(|x, y| (1.0 + x * 3.0 / 8.0).floor() == y.floor());
    assert_near(&scene.pixel(4, 2), &[4.5]);

    let mut scene = Scene::new();
    (scene.state.topology, scene.state.rasterizer.line_width) = (Topology::Lines, 3.0);
    scene.fill(&[at(2.5, 6.0, 0.0), at(2.5, 1.0, 0.0)], WHITE);
    scene.assert_covers(|x, y| (1.0..4.0).contains(&x) && (1.0..6.0).contains(&y));
}

#[test]
fn a_polygon_can_be_drawn_as_its_corners_or_its_edges() {
    let triangle = [at(1.5, 1.5, 0.0), at(6.5, 1.5, 0.0), at(1.5, 6.5, 0.0)];
    let mut scene = Scene::new();
    scene.state.rasterizer.polygon_mode = PolygonMode::Point;
    scene
        .fill(&triangle, WHITE)
        .assert_covers(|x, y| [(1.5, 1.5), (6.5, 1.5), (1.5, 6.5)].contains(&(x, y)));
    scene.state.rasterizer.polygon_mode = PolygonMode::Line;
    scene
        .fill(&triangle, WHITE)
        .assert_covers(|x, y| x.min(y) >= 1.5 && x + y <= 8.0 && (x.min(y) == 1.5 || x + y == 8.0));
}

#[test]
fn flat_values_come_from_the_provoking_vertex() {
    let corners = [(0.0, 0.0), (8.0, 0.0), (0.0, 8.0), (8.0, 8.0)].into_iter().zip(0..);
    let strip: Vec<_> =
        corners.map(|((x, y), index)| at(x, y, 0.0).and_integer(COLOR, index)).collect();
    for (provoking, expected) in [(Provoking::First, [0.0, 1.0]), (Provoking::Last, [2.0, 3.0])] {
        let mut scene = Scene::new();
        (scene.state.topology, scene.state.rasterizer.provoking) =
            (Topology::TriangleStrip, provoking);
        scene.state.rasterizer.culls_front = true;
        scene.shade(&strip, |wave, _| {
            let flat = |location: Location| wave.vertices[0][location.slot(0)] as f32;
            Some(color([flat(COLOR), flat(Location::PrimitiveId), 0.0, 1.0]))
        });
        assert_eq!(scene.pixel(0, 0), [expected[0], 0.0, 0.0, 1.0]);
        assert_eq!(scene.pixel(7, 7), [expected[1], 1.0, 0.0, 1.0]);
    }
}

#[test]
fn the_position_follows_the_origin_and_centre_that_the_shader_asks_for() {
    for (convention, modes, expected) in [
        (Convention::Vulkan, FragmentModes::empty(), [1.5, 2.5]),
        (Convention::OpenGl, FragmentModes::ORIGIN_LOWER_LEFT, [1.5, 2.5]),
        (Convention::OpenGl, FragmentModes::INTEGER_CENTER, [1.0, 5.0]),
    ] {
        let mut scene = Scene::new();
        (scene.linkage.convention, scene.modes) = (convention, modes);
        scene.shade(&everything(0.0), |_, it| Some(color(it.position)));
        assert_eq!(scene.pixel(1, 2)[..2], expected);
    }
}

#[test]
fn the_centroid_of_a_partly_covered_pixel_is_inside_the_primitive() {
    const CENTROID: usize = 1;
    let mut scene = Scene::with(Format::R32G32B32A32_SFLOAT, Format::D32_SFLOAT, 4);
    let corner = |x: f32, y: f32| at(x, y, 0.0).and(COLOR, &[x]);
    scene.shade(&[corner(2.75, -9.0), corner(2.75, 30.0), corner(40.0, 0.0)], |wave, it| {
        let [centre, centroid] =
            [PERSPECTIVE, CENTROID].map(|kind| blended(wave, it, COLOR.slot(0), kind));
        Some(color([centre, centroid, it.coverage as f32, 1.0]))
    });
    // Of the four standard samples, only the second, at 7/8, is right of 3/4.
    assert_near(&scene.sample([2, 1, 0], 1), &[2.5, 2.875, 2.0]);
    assert_eq!(scene.sample([2, 1, 0], 0), [0.0; 4]);
    assert_near(&scene.sample([3, 1, 0], 0), &[3.5, 3.5, 15.0]);
}
