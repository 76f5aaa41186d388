//! Makes up acceleration structures that surround the rays which made-up inputs give.

use std::array::from_fn;

use fastrand::Rng;
use realgar_device::rays::{Geometry, Instance, Primitives, Scene};

const PRIMITIVES: usize = 12;
const INSTANCES: u32 = 3;

pub fn made_up(random: &mut Rng) -> Scene {
    let mut point = || from_fn(|_| random.f32() * 12.0 - 5.0);
    let mut triangles = |is_opaque| {
        let all = (0..PRIMITIVES).map(|_| from_fn(|_| point())).collect();
        Geometry { primitives: Primitives::Triangles(all), is_opaque }
    };
    let meshes = vec![triangles(true), triangles(false)];
    let boxes = (0..PRIMITIVES).map(|_| point()).map(|least| [least, least.map(|it| it + 2.0)]);
    let boxes = Geometry { primitives: Primitives::Boxes(boxes.collect()), is_opaque: false };
    let instance = |number: u32| {
        let mut instance =
            Instance { custom_index: number, ..Instance::of(usize::from(number == 0)) };
        instance.transform[number as usize][3] = random.f32();
        instance
    };
    Scene { objects: vec![meshes, vec![boxes]], instances: (0..INSTANCES).map(instance).collect() }
}
