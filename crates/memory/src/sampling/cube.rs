//! Between directions and the faces of a cube.

/// For each face, the axis and sign of s, of t and of the way that it faces.
const FACES: [[(usize, f32); 3]; 6] = [
    [(2, -1.0), (1, -1.0), (0, 1.0)],
    [(2, 1.0), (1, -1.0), (0, -1.0)],
    [(0, 1.0), (2, 1.0), (1, 1.0)],
    [(0, 1.0), (2, -1.0), (1, -1.0)],
    [(0, 1.0), (1, -1.0), (2, 1.0)],
    [(0, -1.0), (1, -1.0), (2, -1.0)],
];

/// The face that `direction` points at. In a tie z wins, then y.
pub fn face_of(direction: [f32; 3]) -> usize {
    let [x, y, z] = direction.map(f32::abs);
    let axis = if z >= x && z >= y { 2 } else { usize::from(y >= x) };
    2 * axis + usize::from(direction[axis] < 0.0)
}

/// `vector` along the s, the t and the outward axis of `face`.
fn to_face(face: usize, vector: [f32; 3]) -> [f32; 3] {
    FACES[face].map(|(axis, sign)| vector[axis] * sign)
}

fn from_face(face: usize, local: [f32; 3]) -> [f32; 3] {
    let mut vector = [0.0; 3];
    for ((axis, sign), value) in FACES[face].into_iter().zip(local) {
        vector[axis] = value * sign;
    }
    vector
}

/// Where on `face`, from 0 to 1, `direction` points.
///
/// Vulkan leaves the rounding open. This and [`project_gradient`] round as a GPU's code does, with
/// one reciprocal and a position from 1 to 2, so that the engines can be compared bit for bit.
pub fn project(face: usize, direction: [f32; 3]) -> [f32; 3] {
    let [s, t, major] = to_face(face, direction);
    let [s, t] = [s, t].map(|value| value.mul_add((2.0 * major).recip(), 1.5) - 1.0);
    [s, t, 0.0]
}

/// A direction that points at `position` on `face`.
pub fn direction(face: usize, [s, t, _]: [f32; 3]) -> [f32; 3] {
    from_face(face, [2.0 * s - 1.0, 2.0 * t - 1.0, 1.0])
}

/// How fast the position on the face moves when `direction` changes by `gradient`.
pub fn project_gradient(direction: [f32; 3], gradient: [f32; 3]) -> [f32; 3] {
    let face = face_of(direction);
    let ([s, t, major], [ds, dt, dmajor]) = (to_face(face, direction), to_face(face, gradient));
    let scale = (2.0 * major).recip();
    let quotient = |value: f32, change: f32| (value * scale).mul_add(-2.0 * dmajor, change) * scale;
    [quotient(s, ds), quotient(t, dt), 0.0]
}

/// The face and texel that `texel` names, which may lie over one edge of `face`.
pub fn fold(face: usize, texel: [i64; 2], size: u32) -> (usize, [u32; 2]) {
    // In half texels from the middle of the cube, where every centre is a whole number.
    let size = size as f32;
    let [s, t] = texel.map(|index| (2.0 * index as f32 + 1.0 - size).clamp(-size, size));
    let over_an_edge = s.abs() == size || t.abs() == size;
    let centre = from_face(face, [s, t, if over_an_edge { size - 1.0 } else { size }]);
    let face = face_of(centre);
    let [s, t, _] = to_face(face, centre);
    (face, [s, t].map(|value| ((value + size) / 2.0) as u32))
}
