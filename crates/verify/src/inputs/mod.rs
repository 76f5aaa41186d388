//! Makes up inputs that are likely to reach a shader's stores: small sizes and indices, sane
//! floats, and pointers that point somewhere.

mod images;
pub(crate) mod pipeline;
mod scenes;
mod waves;

use std::collections::BTreeMap;

use fastrand::Rng;
use half::f16;
use realgar_device::{BufferRange, Resources};
use realgar_interp::Shaded;
use realgar_ir::abi::DescriptorKind;
use realgar_ir::{
    Attribute, Binding, Builder, Number, Op, Shader, Slot, Spaces, Type, Value, Variable,
};
use realgar_memory::Memory;

pub use self::images::Images;
use self::waves::output_bytes;
pub use self::waves::{Stream, Wave};

const BUFFER_BYTES: usize = 1 << 17;
const POINTED_BYTES: usize = 1 << 20;
const MAX_ARRAY: u32 = 4;
/// How far a use is followed back to the loads that feed it.
const MAX_DEPTH: u32 = 6;

/// What a loaded value is used as. A later kind says more.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
enum Kind {
    #[default]
    Integer,
    Half,
    Single,
    Double,
    Pointer,
}

/// What the places of one piece of memory are used as.
#[derive(Clone, Default)]
struct Shape {
    /// At offsets that are constant.
    fixed: BTreeMap<u32, Kind>,
    /// In the elements of an array: its stride, and the offsets modulo that.
    repeated: BTreeMap<(u32, u32), Kind>,
}

#[derive(Default)]
pub struct Shapes {
    /// Each binding, with the length of its array.
    buffers: BTreeMap<(u32, u32), (u32, Shape)>,
    push: Shape,
    push_size: usize,
    /// All that is reached by address.
    pointed: Shape,
    images: Images,
    /// The bindings of acceleration structures.
    scenes: Vec<Binding>,
    stream: Option<Stream>,
}

#[derive(Default)]
pub struct Inputs {
    pub memory: Memory,
    pub resources: Resources,
    pub groups: [u32; 3],
    /// What a vertex or a fragment shader runs on, instead of groups.
    pub wave: Option<Wave>,
    /// Of each buffer and image.
    pub addresses: Vec<u64>,
}

fn array_length(at: Binding) -> u32 {
    if at.count == 0 { MAX_ARRAY } else { at.count.min(64) }
}

impl Inputs {
    pub fn contents(&self, memory: &Memory) -> Vec<Vec<u8>> {
        self.addresses
            .iter()
            .map(|&address| memory.rest(address).expect("a buffer stays allocated").to_vec())
            .collect()
    }

    /// The contents after a wave, and then its outputs, unless no lane survived.
    pub fn results(&self, reference: &Shader, memory: &Memory, shaded: &Shaded) -> Vec<Vec<u8>> {
        let mut all = self.contents(memory);
        all.extend(Some(output_bytes(reference, shaded)).filter(|bytes| !bytes.is_empty()));
        all
    }
}

impl Shapes {
    pub fn of(reference: &Shader) -> Self {
        let (mut shader, mut shapes) = (reference.clone(), Self::default());
        realgar_opt::optimize(&mut shader, &mut Builder::default(), &mut |_, _| {});
        (shapes.images, shapes.stream) = (Images::of(reference), Stream::of(reference));
        for variable in shader.variables.values().filter(|variable| variable.opaque.is_none()) {
            variable.binding.inspect(|&at| {
                shapes.buffers.entry((at.set, at.binding)).or_default().0 = array_length(at)
            });
            shapes.push_size = shapes.push_size.max(if variable.space == Spaces::PUSH {
                variable.size as usize
            } else {
                0
            });
        }
        let is_scene =
            |each: &&Variable| each.opaque == Some(DescriptorKind::AccelerationStructure);
        shapes.scenes =
            shader.variables.values().filter(is_scene).filter_map(|it| it.binding).collect();
        let function = &shader.body;
        for value in function.values() {
            let op = function[value].op;
            shapes.trace_image(&shader, value);
            for (&operand, slot) in function.operands(value).iter().zip(op.info().operands) {
                let kind = match (slot, function[operand].ty) {
                    (_, Type::B64) if op == Op::deref_cast => Kind::Pointer,
                    (Slot::Float, Type::B16) => Kind::Half,
                    (Slot::Float, Type::B32) => Kind::Single,
                    (Slot::Float, _) => Kind::Double,
                    _ => continue,
                };
                shapes.trace(&shader, operand, kind, MAX_DEPTH);
            }
        }
        shapes
    }

    /// Notes the floats that an image operation takes.
    fn trace_image(&mut self, shader: &Shader, value: Value) {
        let function = &shader.body;
        let Attribute::Image(access) = function[value].attribute else { return };
        let layout = access.layout(function[value].op);
        let floats = match layout.sampler {
            Some(sampler) => layout.offset.unwrap_or(sampler) + 1..layout.data.end,
            None if access.number == Number::Float => layout.data,
            None => return,
        };
        for &operand in &function.operands(value)[floats] {
            let kind = if function[operand].ty == Type::B16 { Kind::Half } else { Kind::Single };
            self.trace(shader, operand, kind, MAX_DEPTH);
        }
    }

    fn trace(&mut self, shader: &Shader, value: Value, kind: Kind, depth: u32) {
        let function = &shader.body;
        let (owner, index) = function.owner(value);
        let operands = function.operands(owner);
        let through = match function[owner].op {
            Op::load_deref => {
                return self.note(
                    shader,
                    operands[0],
                    index as u32 * function[owner].ty.bytes(),
                    kind,
                );
            }
            Op::select => &operands[1..],
            Op::iadd | Op::pack if kind == Kind::Pointer => {
                &operands[..1 + usize::from(function[owner].op == Op::iadd)]
            }
            Op::trunc
            | Op::high_half
            | Op::deref_address
            | Op::deref_cast
            | Op::deref_index
            | Op::deref_member => &operands[..1],
            Op::r#loop => &operands[index..=index],
            _ => return,
        };
        through
            .iter()
            .filter(|_| depth > 0)
            .for_each(|&operand| self.trace(shader, operand, kind, depth - 1));
    }

    fn note(&mut self, shader: &Shader, mut deref: Value, mut offset: u32, kind: Kind) {
        let (function, mut stride) = (&shader.body, 0);
        let shape = loop {
            let operands = function.operands(deref);
            match function[deref].attribute {
                Attribute::Offset(bytes) => offset = offset.wrapping_add(bytes),
                Attribute::Array { stride: own, .. } => match function.constant(operands[1]) {
                    Some(index) => offset = offset.wrapping_add(own.wrapping_mul(index as u32)),
                    None => stride = if stride == 0 { own } else { stride },
                },
                Attribute::Root { variable, space } => match shader.variables[variable].binding {
                    Some(at) => break &mut self.buffers.entry((at.set, at.binding)).or_default().1,
                    None if space == Spaces::PUSH => break &mut self.push,
                    None => return,
                },
                _ => break &mut self.pointed,
            }
            deref = operands[0];
        };
        let known = if stride == 0 {
            shape.fixed.entry(offset).or_default()
        } else {
            shape.repeated.entry((stride, offset % stride)).or_default()
        };
        *known = kind.max(*known);
    }

    /// Each attempt has sizes of its own style, since shaders differ in what gets them past their
    /// guards.
    pub fn inputs(&self, seed: u64, attempt: u64) -> Inputs {
        const SIZES: [&[u32]; 8] = [
            &[1, 2, 3, 4],
            &[32],
            &[1],
            &[256],
            &[4, 8, 16],
            &[0, 1, 1, 2, 64, 256],
            &[2],
            &[0, 0, 1, 8],
        ];
        let mut memory = Memory::new();
        let pointed = memory.allocate(vec![0; POINTED_BYTES]);
        let mut filler = Filler {
            random: Rng::with_seed(seed.wrapping_mul(1 << 20).wrapping_add(attempt)),
            sizes: SIZES[attempt as usize % SIZES.len()],
            pointed,
        };
        let (mut resources, mut addresses) = (Resources::default(), Vec::new());
        resources.push_constants = filler.fill(&self.push, self.push_size, false);
        for (&place, (count, shape)) in &self.buffers {
            for _ in 0..*count {
                let is_data = attempt.is_multiple_of(3) && shape.fixed.is_empty();
                addresses.push(memory.allocate(filler.fill(shape, BUFFER_BYTES, is_data)));
                resources.buffers.entry(place).or_default().push(BufferRange {
                    address: addresses[addresses.len() - 1],
                    size: BUFFER_BYTES as u64,
                });
            }
        }
        let shapes = self.buffers.values().map(|buffer| &buffer.1).chain([&self.push]);
        if shapes
            .flat_map(|shape| shape.fixed.values().chain(shape.repeated.values()))
            .any(|&kind| kind == Kind::Pointer)
        {
            let region = filler.fill(&self.pointed, POINTED_BYTES / 16, false);
            memory.write(pointed, &region.repeat(16)).expect("it is the size that was allocated");
            addresses.push(pointed);
        }
        let groups = [1 + (attempt / 8 + attempt) as u32 % 2, 1, 1];
        let wave = self.stream.as_ref().map(|stream| stream.wave(&mut filler.random));
        let mut inputs = Inputs { memory, resources, groups, wave, addresses };
        self.images.bind(&mut inputs, &mut filler.random);
        for &at in &self.scenes {
            let upload = |_| scenes::made_up(&mut filler.random).upload(&mut inputs.memory);
            inputs
                .resources
                .scenes
                .insert((at.set, at.binding), (0..array_length(at)).map(upload).collect());
        }
        inputs
    }
}

struct Filler<'a> {
    random: Rng,
    sizes: &'a [u32],
    pointed: u64,
}

impl Filler<'_> {
    /// If `is_data`, the integers have all their bits in use.
    fn fill(&mut self, shape: &Shape, size: usize, is_data: bool) -> Vec<u8> {
        let mut integer = || {
            if is_data {
                self.random.u32(..) & 0xbbff_bbff
            } else {
                self.sizes[self.random.usize(..self.sizes.len())]
            }
        };
        let mut bytes: Vec<u8> =
            (0..size.div_ceil(4)).flat_map(|_| integer().to_le_bytes()).collect();
        let repeated = shape.repeated.iter().flat_map(|(&(stride, first), &kind)| {
            (first as usize..size).step_by(stride as usize).map(move |at| (at, kind))
        });
        for (at, kind) in repeated.chain(shape.fixed.iter().map(|(&at, &kind)| (at as usize, kind)))
        {
            // Few bits, so that sums are often exact however they are ordered.
            let number = f64::from(self.random.i32(1..=32)) / 16.0
                * if is_data && self.random.bool() { -1.0 } else { 1.0 };
            let (bits, width) = match kind {
                Kind::Integer => continue,
                Kind::Half => (f16::from_f64(number).to_bits().into(), 2),
                Kind::Single => ((number as f32).to_bits().into(), 4),
                Kind::Double => (number.to_bits(), 8),
                Kind::Pointer => {
                    (self.pointed + self.random.u64(1..12) * (POINTED_BYTES as u64 / 16), 8)
                }
            };
            bytes
                .get_mut(at..at + width)
                .into_iter()
                .for_each(|place| place.copy_from_slice(&bits.to_le_bytes()[..width]));
        }
        bytes
    }
}
