//! A ray and its hits, as dwords in memory.

use realgar_ir::{
    Access, Alignment, Attribute, Builder, MemoryAccess, Op, Shader, Spaces, Type, Value, Variable,
};

/// `N` dwords, from this one on.
#[derive(Clone, Copy)]
pub struct Field<const N: usize>(pub u32);

impl<const N: usize> Field<N> {
    pub const fn next<const M: usize>(self) -> Field<M> {
        Field(self.0 + N as u32)
    }

    pub const fn first<const M: usize>(self) -> Field<M> {
        Field(self.0)
    }

    pub const fn offset(self) -> u32 {
        4 * self.0
    }
}

pub const SCENE: Field<2> = Field(0);
pub const FLAGS: Field<1> = SCENE.next();
pub const CULL_MASK: Field<1> = FLAGS.next();
pub const ORIGIN: Field<3> = CULL_MASK.next();
pub const T_MIN: Field<1> = ORIGIN.next();
pub const DIRECTION: Field<3> = T_MIN.next();
/// All of the above.
pub const RAY: Field<11> = SCENE.first();
const HITS: Field<{ 2 * Hit::DWORDS }> = Field(12);
/// Where the fields start that a query and a pipeline's ray do not share.
pub const SHARED: Field<0> = HITS.next();

pub mod flag {
    pub const OPAQUE: u32 = 1 << 0;
    pub const NO_OPAQUE: u32 = 1 << 1;
    pub const TERMINATE_ON_FIRST_HIT: u32 = 1 << 2;
    pub const SKIP_CLOSEST_HIT: u32 = 1 << 3;
    pub const CULL_BACK: u32 = 1 << 4;
    pub const CULL_FRONT: u32 = 1 << 5;
    pub const CULL_OPAQUE: u32 = 1 << 6;
    pub const CULL_NO_OPAQUE: u32 = 1 << 7;
    pub const SKIP_TRIANGLES: u32 = 1 << 8;
    pub const SKIP_BOXES: u32 = 1 << 9;
}

/// Kinds of hit. Those below the triangles' are of generated hits.
pub mod kind {
    pub const FRONT: u32 = 0xfe;
    pub const BACK: u32 = 0xff;
    pub const NONE: u32 = 0x100;
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Hit {
    Candidate,
    /// Until there is one, its t is the ray's greatest.
    Committed,
}

impl Hit {
    const DWORDS: usize = 14;
    /// The most bytes of attributes.
    pub const ATTRIBUTES_SIZE: u32 = 32;

    pub(crate) const fn t(self) -> Field<1> {
        Field(HITS.0 + self as u32 * Self::DWORDS as u32)
    }

    pub(crate) const fn kind(self) -> Field<1> {
        self.t().next()
    }

    /// The addresses of two nodes.
    pub(crate) const fn instance(self) -> Field<2> {
        self.kind().next()
    }

    pub(crate) const fn leaf(self) -> Field<2> {
        self.instance().next()
    }

    pub(crate) const fn attributes(self) -> Field<8> {
        self.leaf().next()
    }

    pub(crate) const fn weights(self) -> Field<2> {
        self.attributes().first()
    }

    /// All that a triangle's hit has.
    pub(crate) const fn whole(self) -> Field<8> {
        self.t().first()
    }
}

/// What a shader gives to start a ray. The scene has 64 bits.
#[derive(Clone, Copy)]
pub struct Ray {
    pub scene: Value,
    pub flags: Value,
    pub cull_mask: Value,
    pub origin: [Value; 3],
    pub t_min: Value,
    pub direction: [Value; 3],
    pub t_max: Value,
}

/// A place that has fields.
#[derive(Clone, Copy)]
pub struct Record {
    pub(crate) place: Value,
    access: Access,
}

impl Record {
    const ALIGNMENT: u32 = 16;

    pub fn private(place: Value) -> Self {
        Self { place, access: Access::empty() }
    }

    /// A new private variable.
    pub fn declare(shader: &mut Shader, b: &mut Builder, size: u32) -> Self {
        let space = Spaces::PRIVATE;
        let variable = shader.variables.push(Variable::new(space, size, Self::ALIGNMENT));
        Self::private(b.emit(Op::deref_var, Type::Deref, &[], Attribute::Root { variable, space }))
    }

    /// A node if the address has 64 bits, and else private memory.
    pub(crate) fn at(b: &mut Builder, address: Value) -> Self {
        let (spaces, access) = match b.type_of(address) {
            Type::B64 => (Spaces::GLOBAL, Access::UNCHANGING),
            _ => (Spaces::PRIVATE, Access::empty()),
        };
        let pointer = Attribute::Pointer { spaces, alignment: Alignment::of(Self::ALIGNMENT) };
        Self { place: b.emit(Op::deref_cast, Type::Deref, &[address], pointer), access }
    }

    pub(crate) fn load<const N: usize>(self, b: &mut Builder, field: Field<N>) -> [Value; N] {
        let (place, memory) = (b.deref_member(self.place, field.offset()), self.memory());
        let loaded = b.emit_many(Op::load_deref, Type::B32, N, &[place], Attribute::Memory(memory));
        std::array::from_fn(|at| loaded.at(at))
    }

    pub(crate) fn store<const N: usize>(self, b: &mut Builder, field: Field<N>, all: [Value; N]) {
        let place = b.deref_member(self.place, field.offset());
        b.store_deref(place, &all, self.memory());
    }

    fn memory(self) -> MemoryAccess {
        MemoryAccess::new(Alignment::of(4), self.access)
    }

    pub(crate) fn get(self, b: &mut Builder, field: Field<1>) -> Value {
        self.load(b, field)[0]
    }

    pub(crate) fn set(self, b: &mut Builder, field: Field<1>, value: Value) {
        self.store(b, field, [value]);
    }

    pub(crate) fn set_constant(self, b: &mut Builder, field: Field<1>, bits: u32) {
        let value = b.u32(bits);
        self.set(b, field, value);
    }

    pub(crate) fn address(self, b: &mut Builder, field: Field<2>) -> Value {
        let [low, high] = self.load(b, field);
        b.pack(Type::B64, low, high)
    }

    pub(crate) fn set_address(self, b: &mut Builder, field: Field<2>, address: Value) {
        let halves = [b.trunc(Type::B32, address), b.high_half(Type::B32, address)];
        self.store(b, field, halves);
    }

    /// The node whose address a field has.
    pub(crate) fn follow(self, b: &mut Builder, field: Field<2>) -> Self {
        let address = self.address(b, field);
        Self::at(b, address)
    }

    pub(crate) fn copy<const N: usize>(
        self,
        b: &mut Builder,
        field: Field<N>,
        to: (Self, Field<N>),
    ) {
        let values = self.load(b, field);
        to.0.store(b, to.1, values);
    }

    pub(crate) fn has_flag(self, b: &mut Builder, bits: u32) -> Value {
        let flags = self.get(b, FLAGS);
        has_any(b, flags, bits)
    }

    pub(crate) fn is_triangle(self, b: &mut Builder, hit: Hit) -> Value {
        let own = self.get(b, hit.kind());
        let either = b.with_constant(Op::ior, own, (kind::FRONT ^ kind::BACK).into());
        b.with_constant(Op::ieq, either, kind::BACK.into())
    }

    pub(crate) fn set_ray(self, b: &mut Builder, ray: Ray) {
        let mask = b.with_constant(Op::iand, ray.cull_mask, u8::MAX.into());
        self.set_address(b, SCENE, ray.scene);
        self.set(b, FLAGS, ray.flags);
        self.set(b, CULL_MASK, mask);
        self.store(b, ORIGIN, ray.origin);
        self.set(b, T_MIN, ray.t_min);
        self.store(b, DIRECTION, ray.direction);
        self.set(b, Hit::Committed.t(), ray.t_max);
    }
}

pub fn has_any(b: &mut Builder, value: Value, bits: u32) -> Value {
    let masked = b.with_constant(Op::iand, value, bits.into());
    b.with_constant(Op::ine, masked, 0)
}

/// One of two constants.
pub fn choose(b: &mut Builder, condition: Value, choices: [u32; 2]) -> Value {
    let [then, otherwise] = choices.map(|bits| b.u32(bits));
    b.select(condition, then, otherwise)
}
