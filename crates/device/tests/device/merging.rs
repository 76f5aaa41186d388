//! Depth, stencil, blending, clearing and resolving.

use realgar_device::draw::state::{
    Blend, BlendOp, DepthBias, Equation, Factor, Operand, Stencil, StencilOp, Term,
};
use realgar_device::draw::{Clear, resolve};
use realgar_ir::{FragmentModes, Location};
use realgar_memory::{Compare, Format, Texel};

use crate::scene::*;

/// Its depth is an eighth of its column.
fn ramp() -> [Outputs; 3] {
    [at(0.0, 0.0, 0.0), at(16.0, 0.0, 2.0), at(0.0, 16.0, 0.0)]
}

fn cleared(mut scene: Scene, color: [f32; 4], depth: f32, stencil: u8) -> Scene {
    let color = Some(Texel::from_floats(color));
    let clear = Clear { color, depth: Some(depth), stencil: Some(stencil) };
    scene.targets.clear(clear, &mut scene.memory).unwrap();
    scene
}

fn depth_tested(format: Format, compare: Compare, depth: f32) -> Scene {
    let mut scene =
        cleared(Scene::with(Format::R32G32B32A32_SFLOAT, format, 1), [0.0; 4], depth, 7);
    (scene.state.depth.tests, scene.state.depth.writes) = (true, true);
    scene.state.depth.compare = compare;
    scene
}

#[test]
fn what_passes_the_depth_test_is_written() {
    let mut scene = depth_tested(Format::D32_SFLOAT_S8_UINT, Compare::Less, 0.5);
    scene.fill(&ramp(), WHITE).assert_covers(|x, _| x < 4.0);
    assert_eq!([1, 6].map(|x| scene.depth_and_stencil(x, 0)), [(1.5 / 8.0, 7), (0.5, 7)]);
}

#[test]
fn depths_are_compared_as_the_target_holds_them() {
    for (format, is_equal) in [(Format::D16_UNORM, true), (Format::D32_SFLOAT, false)] {
        let mut scene = depth_tested(format, Compare::Equal, 0.2);
        scene.fill(&everything(0.200_001), WHITE).assert_covers(|_, _| is_equal);
    }
}

#[test]
fn bounds_test_the_depth_that_is_already_there() {
    let mut scene = depth_tested(Format::D32_SFLOAT, Compare::Always, 0.0);
    scene.fill(&ramp(), [0.0; 4]).state.depth.bounds = Some([0.25, 0.5]);
    scene.fill(&everything(0.9), WHITE).assert_covers(|x, _| (2.0..4.0).contains(&x));
}

#[test]
fn bias_adds_steps_of_the_format_and_a_share_of_the_slope() {
    let biased = |format, constant, slope, clamp| {
        let mut scene = depth_tested(format, Compare::Always, 0.0);
        scene.state.rasterizer.depth_bias = DepthBias { constant, slope, clamp };
        let half = [at(0.0, 0.0, 0.0), at(8.0, 0.0, 0.5), at(0.0, 8.0, 0.0)];
        scene.fill(&half, WHITE).depth_and_stencil(0, 0).0 - 1.0 / 32.0
    };
    assert_near(&[biased(Format::D16_UNORM_S8_UINT, 16384.0, 2.0, 0.0)], &[0.25 + 0.125]);
    assert_near(&[biased(Format::D16_UNORM_S8_UINT, 16384.0, 2.0, 0.1)], &[0.1]);
    // The deepest corner has the exponent -1.
    assert_eq!(biased(Format::D32_SFLOAT_S8_UINT, 4_194_304.0, 0.0, 0.0), 0.25);
}

#[test]
fn late_tests_use_the_shaders_depth_and_early_ones_write_even_what_is_discarded() {
    let shade = |modes| {
        let (mut scene, mut live) =
            (depth_tested(Format::D32_SFLOAT_S8_UINT, Compare::Less, 0.5), 0);
        let outputs = color(WHITE).and(Location::Depth, &[0.25]);
        (scene.modes, scene.declared) = (modes, outputs.clone());
        scene.shade(&ramp(), |_, it| {
            live += it.coverage;
            (it.position[1] > 1.0).then(|| outputs.clone())
        });
        (scene, live)
    };
    let (late, live) = shade(FragmentModes::empty());
    late.assert_covers(|_, y| y > 1.0);
    assert_eq!(
        (live, late.depth_and_stencil(0, 0).0, late.depth_and_stencil(0, 1).0),
        (64, 0.5, 0.25)
    );
    let (early, live) = shade(FragmentModes::EARLY_TESTS);
    early.assert_covers(|x, y| x < 4.0 && y > 1.0);
    assert_eq!((live, early.depth_and_stencil(0, 0).0), (32, 1.0 / 16.0));
}

#[test]
fn each_stencil_operation_gives_its_value() {
    use StencilOp::*;
    for (on_pass, old, new) in [
        (Keep, 9, 9),
        (Zero, 9, 0),
        (Replace, 9, 5),
        (Increment, 255, 255),
        (Increment, 9, 10),
        (Decrement, 0, 0),
        (Invert, 0x0f, 0xf0),
        (IncrementWrapping, 255, 0),
        (DecrementWrapping, 0, 255),
    ] {
        let mut scene = cleared(Scene::new(), [0.0; 4], 1.0, old);
        scene.state.stencil.tests = true;
        scene.state.stencil.back = Stencil { on_pass, reference: 5, ..Stencil::default() };
        assert_eq!(scene.fill(&everything(0.0), WHITE).depth_and_stencil(3, 3), (1.0, new));
    }
}

#[test]
fn the_stencil_operation_follows_which_test_failed() {
    let mut scene = depth_tested(Format::D24_UNORM_S8_UINT, Compare::Less, 0.5);
    scene.state.stencil.tests = true;
    scene.state.stencil.back = Stencil {
        compare: Compare::Equal,
        reference: 0,
        compare_mask: 0x0f,
        write_mask: 0x3f,
        on_fail: StencilOp::Invert,
        on_depth_fail: StencilOp::Decrement,
        on_pass: StencilOp::Replace,
    };
    scene.declared = color(WHITE).and_integer(Location::Stencil, 0);
    scene.shade(&ramp(), |_, it| {
        let reference = if it.position[1] < 4.0 { 0xf7 } else { 0xf6 };
        Some(color(WHITE).and_integer(Location::Stencil, reference))
    });
    scene.assert_covers(|x, y| x < 4.0 && y < 4.0);
    let stencils = [(0, 0), (7, 0), (0, 7)].map(|(x, y)| scene.depth_and_stencil(x, y).1);
    assert_eq!(stencils, [0x37, 6, 0x38]);
}

#[test]
fn blending_follows_its_equations() {
    use {BlendOp::*, Factor::*, Operand::*, Term::*};
    let (old, new, second) =
        ([0.5, 0.25, 1.0, 0.875], [1.0, 0.5, 0.0, 0.25], [0.5, 1.0, 0.25, 0.0]);
    for (source, op, destination, expected) in [
        (Of(Alpha(Source)), Add, OneMinus(Alpha(Source)), [0.625, 0.3125, 0.75, 0.71875]),
        (Of(Color(Destination)), Subtract, Of(Color(Constant)), [0.25, 0.0, -0.5, -0.21875]),
        (Of(AlphaSaturate), ReverseSubtract, OneMinus(Zero), [0.375, 0.1875, 1.0, 0.625]),
        (Of(Zero), Min, Of(Zero), [0.5, 0.25, 0.0, 0.25]),
        (Of(Zero), Max, Of(Zero), [1.0, 0.5, 1.0, 0.875]),
        (Of(Color(SecondSource)), Add, OneMinus(Alpha(SecondSource)), [1.0, 0.75, 1.0, 0.875]),
    ] {
        let (mut scene, equation) =
            (cleared(Scene::new(), old, 1.0, 0), Equation { source, op, destination });
        scene.state.blend =
            Blend { is_on: true, color: equation, alpha: equation, constant: [0.5; 4] };
        let outputs = color(new).and(Location::SecondColor, &second);
        scene.declared = outputs.clone();
        assert_eq!(
            scene.shade(&everything(0.0), |_, _| Some(outputs.clone())).pixel(1, 1),
            expected
        );
    }
}

#[test]
fn a_normalised_target_clamps_the_source_first_and_masked_channels_stay() {
    let mut scene =
        cleared(Scene::with(Format::B8G8R8A8_UNORM, Format::D16_UNORM, 1), [0.4; 4], 1.0, 0);
    (scene.state.blend.is_on, scene.state.kept_channels) = (true, 0b0100);
    scene.state.blend.color.source = Factor::Of(Term::Color(Operand::Destination));
    assert_near(
        &scene.fill(&everything(0.0), [2.0, 0.5, 0.0, 1.0]).pixel(0, 0),
        &[0.4, 0.2, 0.4, 1.0],
    );
}

#[test]
fn resolving_takes_the_mean_of_the_samples_that_the_mask_let_through() {
    let mut scene = Scene::with(Format::R32G32B32A32_SFLOAT, Format::D32_SFLOAT, 4);
    let outputs = color(WHITE).and_integer(Location::SampleMask, 0b1011);
    scene.declared = outputs.clone();
    scene.shade(&everything(0.0), |_, _| Some(outputs.clone()));
    assert_eq!([0, 1, 2, 3].map(|sample| scene.sample([1, 1, 0], sample)[0]), [1.0, 1.0, 0.0, 1.0]);
    let from = scene.targets.colors[0].unwrap();
    let to = scene.targets.colors[0].as_mut().unwrap();
    to.samples = 1;
    to.address = scene.memory.allocate(vec![0; to.size() as usize]);
    resolve(&from, to, &mut scene.memory).unwrap();
    assert_eq!(scene.pixel(6, 3), [0.75; 4]);
}
