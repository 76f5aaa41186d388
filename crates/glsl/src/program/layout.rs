//! Where values lie: at which bytes of a block, and at which locations of an interface.

use std::rc::Rc;

use super::{Key, Layout, Member, Numeric, StructId, Type, Types};

/// What `std140` rounds the alignment of arrays, matrices and structures up to.
const VEC4_BYTES: u64 = 16;
const POINTER_BYTES: u64 = 8;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Packing {
    Std140,
    Std430,
    Scalar,
    /// OpenGL leaves these open. They are `std140` for uniforms, and `std430` for buffers.
    Shared,
    Packed,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Rules {
    pub packing: Packing,
    pub is_row_major: bool,
}

impl Rules {
    /// With no more padding than its scalars need, as in transform feedback.
    pub const TIGHT: Self = Self { packing: Packing::Scalar, is_row_major: false };

    /// Those of a block in memory; other blocks have none.
    pub fn of(layout: &Layout) -> Option<Self> {
        let packing = match layout.get(Key::Packing)? {
            value if value == Packing::Std430 as u32 => Packing::Std430,
            value if value == Packing::Scalar as u32 => Packing::Scalar,
            _ => Packing::Std140,
        };
        Some(Self { packing, is_row_major: layout.get(Key::RowMajor) == Some(1) })
    }

    pub fn within(self, member: &Member) -> Self {
        let own = member.qualifiers.layout.get(Key::RowMajor);
        Self { is_row_major: own.map_or(self.is_row_major, |value| value == 1), ..self }
    }

    fn rounded(self, alignment: u64) -> u64 {
        if self.packing == Packing::Std140 { alignment.max(VEC4_BYTES) } else { alignment }
    }

    /// A matrix as the vectors that it is stored in, and how many there are.
    fn vectors(self, matrix: Numeric) -> (Type, u8) {
        let Numeric { scalar, rows, columns } = matrix;
        let (length, count) = if self.is_row_major { (columns, rows) } else { (rows, columns) };
        (Type::vector(scalar, length), count)
    }
}

/// A structure, laid out by some rules.
pub struct Placement {
    rules: Rules,
    alignment: u64,
    size: u64,
    /// Where each member starts and ends.
    pub extents: Vec<(u64, u64)>,
}

/// Sizes stop growing here, far past any that is allowed, so that sums cannot overflow.
const TOO_LARGE: u64 = 1 << 40;

impl Types {
    pub fn alignment(&self, ty: Type, rules: Rules) -> u64 {
        match ty {
            Type::Numeric(it) if it.is_matrix() => {
                rules.rounded(self.alignment(rules.vectors(it).0, rules))
            }
            Type::Numeric(it) if rules.packing == Packing::Scalar => (it.scalar.bits() / 8).into(),
            Type::Numeric(it) => {
                (it.scalar.bits() / 8 * u32::from(it.rows).next_power_of_two()).into()
            }
            Type::Array(_) => rules.rounded(self.alignment(self.innermost(ty), rules)),
            Type::Struct(id) => self.placement(id, rules).alignment,
            Type::AtomicCounter => 4,
            _ => POINTER_BYTES,
        }
    }

    pub fn size(&self, ty: Type, rules: Rules) -> u64 {
        let is_tight = rules.packing == Packing::Scalar;
        match (ty, self.as_array(ty)) {
            (_, Some((element, length))) => {
                let size = self.size(element, rules);
                let stride = size.next_multiple_of(rules.rounded(self.alignment(element, rules)));
                let all = stride.saturating_mul(length.get().unwrap_or(0).into()).min(TOO_LARGE);
                if is_tight { all.saturating_sub(stride - size) } else { all }
            }
            (Type::Numeric(it), _) if it.is_matrix() => {
                self.matrix_stride(it, rules) * u64::from(rules.vectors(it).1)
            }
            (Type::Numeric(it), _) => (it.scalar.bits() / 8 * u32::from(it.rows)).into(),
            (Type::Struct(id), _) => self.placement(id, rules).size,
            _ => self.alignment(ty, rules),
        }
    }

    /// The bytes from one element of an array of `element` to the next.
    pub fn stride(&self, element: Type, rules: Rules) -> u64 {
        self.size(element, rules).next_multiple_of(rules.rounded(self.alignment(element, rules)))
    }

    pub fn matrix_stride(&self, matrix: Numeric, rules: Rules) -> u64 {
        self.stride(rules.vectors(matrix).0, rules)
    }

    pub fn placement(&self, id: StructId, rules: Rules) -> Rc<Placement> {
        if let Some(known) = self[id].placements.borrow().iter().find(|it| it.rules == rules) {
            return known.clone();
        }
        let (mut extents, mut end, mut widest) = (Vec::new(), 0u64, 1);
        for member in &self[id].members {
            let (rules, layout) = (rules.within(member), &member.qualifiers.layout);
            let asked = u64::from(layout.get(Key::Align).unwrap_or(1).max(1));
            let natural = self.alignment(member.ty, rules);
            let start = match layout.get(Key::Offset) {
                Some(offset) => u64::from(offset).next_multiple_of(asked),
                None => end.next_multiple_of(asked.max(natural)),
            };
            (end, widest) =
                ((start + self.size(member.ty, rules)).min(TOO_LARGE), widest.max(natural));
            extents.push((start, end));
        }
        let (alignment, end) = (rules.rounded(widest), extents.iter().map(|it| it.1).max());
        let size = match rules.packing {
            Packing::Scalar => end.unwrap_or(0),
            _ => end.unwrap_or(0).next_multiple_of(alignment),
        };
        let placement = Rc::new(Placement { rules, alignment, size, extents });
        self[id].placements.borrow_mut().push(placement.clone());
        placement
    }

    /// Where each member starts and ends.
    pub fn extents(&self, id: StructId, rules: Rules) -> impl Iterator<Item = (u64, u64)> {
        let placement = self.placement(id, rules);
        (0..placement.extents.len()).map(move |index| placement.extents[index])
    }

    /// The bytes that a pointer to a block moves by, which are a multiple of its alignment.
    pub fn referent_size(&self, id: StructId) -> u64 {
        let rules = Rules::of(&self[id].qualifiers.layout);
        let last = rules.and_then(|rules| self.placement(id, rules).extents.last().copied());
        let end = last.map_or(0, |(_, end)| end);
        end.next_multiple_of(self.referent_alignment(id).into())
    }

    pub fn referent_alignment(&self, id: StructId) -> u32 {
        self[id].qualifiers.layout.get(Key::BufferReferenceAlign).unwrap_or(VEC4_BYTES as u32)
    }

    /// How many locations an input or an output takes.
    pub fn locations(&self, ty: Type) -> u32 {
        let each = match self.innermost(ty) {
            Type::Numeric(it) => {
                u32::from(it.columns) * if it.scalar.bits() == 64 && it.rows > 2 { 2 } else { 1 }
            }
            Type::Struct(id) => {
                self[id].members.iter().map(|it| self.locations(it.ty)).fold(0, u32::saturating_add)
            }
            _ => 1,
        };
        each.saturating_mul(self.elements(ty))
    }
}
