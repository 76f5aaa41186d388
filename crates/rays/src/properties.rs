//! What a shader can ask of a ray and of its hits.

use realgar_ir::{Builder, List, Op, Value};

use crate::fields::{CULL_MASK, DIRECTION, FLAGS, Field, Hit, ORIGIN, Record, T_MIN, choose, kind};
use crate::nodes::{self, instance, leaf};

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Property {
    Flags,
    CullMask,
    WorldOrigin,
    WorldDirection,
    TMin,
    T,
    Kind,
    /// As a ray query numbers them.
    Type,
    Weights,
    IsFront,
    ObjectOrigin,
    ObjectDirection,
    InstanceId,
    CustomIndex,
    RecordOffset,
    ObjectToWorld,
    WorldToObject,
    Primitive,
    Geometry,
    Positions,
}

/// Of the committed hit. A candidate's are one less.
const TRIANGLE_TYPE: u32 = 1;
const GENERATED_TYPE: u32 = 2;

impl Record {
    pub fn read(self, b: &mut Builder, hit: Hit, property: Property) -> List {
        use Property::*;
        let low_bits = |b: &mut Builder, node: Field<2>, field, end: u32| {
            let whole = self.follow(b, node).get(b, field);
            List::from_slice(&[b.with_constant(Op::iand, whole, (end - 1).into())])
        };
        let (of_instance, short) = (hit.instance(), 1 << instance::BYTE_SHIFT);
        match property {
            Flags => self.list(b, FLAGS),
            CullMask => self.list(b, CULL_MASK),
            WorldOrigin => self.list(b, ORIGIN),
            WorldDirection => self.list(b, DIRECTION),
            TMin => self.list(b, T_MIN),
            T => self.list(b, hit.t()),
            Kind => self.list(b, hit.kind()),
            Type => List::from_slice(&[self.type_of(b, hit)]),
            Weights => self.list(b, hit.weights()),
            IsFront => {
                let own = self.get(b, hit.kind());
                List::from_slice(&[b.with_constant(Op::ieq, own, kind::FRONT.into())])
            }
            ObjectOrigin | ObjectDirection => {
                let world = [ORIGIN, DIRECTION].map(|field| self.load(b, field));
                let node = self.follow(b, of_instance);
                let both = nodes::into_object(b, node, world);
                List::from_slice(&both[usize::from(property == ObjectDirection)])
            }
            InstanceId => self.follow(b, of_instance).list(b, instance::ID),
            CustomIndex => low_bits(b, of_instance, instance::CUSTOM_INDEX_AND_MASK, short),
            RecordOffset => low_bits(b, of_instance, instance::RECORD_AND_FLAGS, short),
            ObjectToWorld => self.follow(b, of_instance).list(b, instance::OBJECT_TO_WORLD),
            WorldToObject => self.follow(b, of_instance).list(b, instance::WORLD_TO_OBJECT),
            Primitive => self.follow(b, hit.leaf()).list(b, leaf::PRIMITIVE),
            Geometry => low_bits(b, hit.leaf(), leaf::GEOMETRY, leaf::IS_OPAQUE),
            Positions => self.follow(b, hit.leaf()).list(b, leaf::POSITIONS),
        }
    }

    /// For a property that can be indexed: its global address, and its size.
    pub fn locate(self, b: &mut Builder, hit: Hit, property: Property) -> Option<(Value, u32)> {
        fn extent<const N: usize>(field: Field<N>) -> (u32, u32) {
            (field.offset(), 4 * N as u32)
        }
        let (node, (offset, size)) = match property {
            Property::ObjectToWorld => (hit.instance(), extent(instance::OBJECT_TO_WORLD)),
            Property::WorldToObject => (hit.instance(), extent(instance::WORLD_TO_OBJECT)),
            Property::Positions => (hit.leaf(), extent(leaf::POSITIONS)),
            _ => return None,
        };
        let address = self.address(b, node);
        Some((b.with_constant(Op::iadd, address, offset.into()), size))
    }

    fn list<const N: usize>(self, b: &mut Builder, field: Field<N>) -> List {
        List::from_slice(&self.load(b, field))
    }

    fn type_of(self, b: &mut Builder, hit: Hit) -> Value {
        let is_triangle = self.is_triangle(b, hit);
        let types = [TRIANGLE_TYPE, GENERATED_TYPE];
        if hit == Hit::Candidate {
            return choose(b, is_triangle, types.map(|number| number - 1));
        }
        let (own, found) = (self.get(b, hit.kind()), choose(b, is_triangle, types));
        let (is_miss, zero) = (b.with_constant(Op::ieq, own, kind::NONE.into()), b.u32(0));
        b.select(is_miss, zero, found)
    }
}
