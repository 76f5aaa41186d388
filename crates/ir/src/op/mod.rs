//! Operations. `table.rs` has a row for each; this file turns rows into code.

mod evaluate;
mod table;

use bitflags::bitflags;

pub use self::evaluate::Evaluation;
pub use self::table::Op;
use crate::Type;

bitflags! {
    /// What passes need to know of an operation. One with none of the first four is *pure*: a
    /// function of its operands that may be merged, moved or removed.
    #[derive(Clone, Copy, Debug, PartialEq, Eq)]
    pub struct Properties: u16 {
        /// Part of the function's structure: never made or dropped by itself.
        const STRUCTURE = 1 << 0;
        /// Its result depends on memory, or on an argument that may be overwritten.
        const READS = 1 << 1;
        /// Has an effect, and stays though its result is unused.
        const WRITES = 1 << 2;
        /// Depends on which lanes are active, so it never moves or merges across regions.
        const CONVERGENT = 1 << 3;
        /// Ends an arm.
        const TERMINATOR = 1 << 4;
        /// Its result is the same in all lanes, whatever its operands.
        const UNIFORM = 1 << 5;
        /// Its result can differ between lanes, whatever its operands.
        const DIVERGENT = 1 << 6;
        /// Its first two operands may trade places.
        const COMMUTATIVE = 1 << 7;
        /// On hardware, within an ulp or so of its definition. At 32 bits it flushes denormal
        /// operands and results, unless the shader asks to preserve them.
        const APPROXIMATE = 1 << 8;
        /// May have up to sixteen results, all of one type: itself, and `component`s.
        const MANY_RESULTS = 1 << 9;
        /// Its last operand may repeat.
        const MANY_OPERANDS = 1 << 10;
        /// Takes differences across each quad: four lanes that are two rows of two. So helper
        /// lanes must have computed its operands. An inactive lane's are unspecified.
        const DERIVATIVE = 1 << 11;
    }
}

/// The types that an operand or a result may have.
///
/// `Bits`, `Int` and `Float` all stand for the instruction's one *working type*, and say which
/// widths it may be. A conversion's result has a width of its own.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Slot {
    Exactly(Type),
    /// 1 to 64 bits.
    Bits,
    /// 8 to 64 bits.
    Int,
    /// 16 to 64 bits.
    Float,
}

impl Slot {
    pub fn admits(self, ty: Type) -> bool {
        match self {
            Self::Exactly(only) => ty == only,
            Self::Bits => ty.bits() >= 1,
            Self::Int => ty.bits() >= 8,
            Self::Float => ty.bits() >= 16,
        }
    }
}

/// An operation's row.
#[derive(Debug)]
pub struct OpInfo {
    pub name: &'static str,
    pub operands: &'static [Slot],
    pub result: Slot,
    pub properties: Properties,
    /// Whether the result's width is independent of the operands'.
    pub is_conversion: bool,
    /// The variant of [`Attribute`](crate::Attribute) that it takes.
    pub attribute: &'static str,
    /// For arithmetic and conversions: the result for constant operands. `None` where that is
    /// unspecified, or depends on a rounding mode.
    pub fold: Option<Fold>,
}

type Fold = fn(&Evaluation, &[u64]) -> Option<u64>;

/// How an access to memory is addressed, once it is lowered.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Addressing {
    Buffer,
    Global,
    Scratch,
    Shared,
}

impl Addressing {
    /// How many operands give the address. The last is an offset of 32 bits.
    pub fn operands(self) -> usize {
        match self {
            Self::Buffer => 5,
            Self::Global => 2,
            Self::Shared | Self::Scratch => 1,
        }
    }
}

impl Op {
    pub fn addressing(self) -> Option<Addressing> {
        use Op::*;
        Some(match self {
            load_buffer | store_buffer | buffer_atomic | buffer_atomic_swap => Addressing::Buffer,
            load_global | store_global | global_atomic | global_atomic_swap => Addressing::Global,
            load_shared | store_shared | shared_atomic | shared_atomic_swap => Addressing::Shared,
            load_scratch | store_scratch => Addressing::Scratch,
            _ => return None,
        })
    }

    pub fn name(self) -> &'static str {
        self.info().name.trim_start_matches("r#")
    }

    /// Whether it has any of `properties`.
    #[inline]
    pub fn has(self, properties: Properties) -> bool {
        self.info().properties.intersects(properties)
    }

    #[inline]
    pub fn is_pure(self) -> bool {
        use Properties as P;
        !self.has(P::STRUCTURE.union(P::READS).union(P::WRITES).union(P::CONVERGENT))
    }

    /// Whether it is arithmetic or a conversion.
    #[inline]
    pub fn is_arithmetic(self) -> bool {
        self.info().fold.is_some()
    }

    /// Whether only lowering makes it. Such operations are one run of the table.
    pub fn is_lowered(self) -> bool {
        (Self::load_buffer..=Self::jump).contains(&self) && self != Self::opaque
            || self == Self::lanes_below
    }

    /// Whether it can work on the type `from` and give the type `to`.
    pub fn admits(self, from: Type, to: Type) -> bool {
        let info = self.info();
        let fits = match self {
            Self::zext | Self::sext => from < to,
            Self::trunc => from > to,
            Self::high_half => from.bits() == 2 * to.bits(),
            Self::pack => 2 * from.bits() == to.bits(),
            Self::u2f | Self::i2f => from >= Type::B32,
            Self::f2u | Self::f2i => to >= Type::B32,
            Self::f2f => from.bits().max(to.bits()) == 2 * from.bits().min(to.bits()),
            Self::f2f16_rte | Self::f2f16_rtz => from == Type::B32,
            Self::fexp2 | Self::flog2 | Self::fsin_turns | Self::fcos_turns => {
                from == to && to < Type::B64
            }
            Self::deref_index
            | Self::deref_cast
            | Self::count_below_lane
            | Self::inverse_ballot => from >= Type::B32,
            _ => matches!(info.result, Slot::Exactly(_)) || from == to,
        };
        let has_open_slot = info.operands.iter().any(|slot| !matches!(slot, Slot::Exactly(_)));
        let takes = |slot: &Slot| matches!(slot, Slot::Exactly(_)) || slot.admits(from);
        (fits || !has_open_slot) && info.result.admits(to) && info.operands.iter().all(takes)
    }

    /// The operand that leaves the other unchanged, for an operation that can combine lanes.
    pub fn identity(self, ty: Type) -> Option<u64> {
        let float = |number| Some(crate::float::from_host(ty, number));
        match self {
            Self::iadd | Self::ior | Self::ixor | Self::umax => Some(0),
            Self::imul => Some(1),
            Self::iand | Self::umin => Some(ty.mask()),
            Self::imin => Some(ty.mask() >> 1),
            Self::imax => Some(ty.sign_bit()),
            Self::fadd => float(-0.0),
            Self::fmul => float(1.0),
            Self::fmin => float(f64::INFINITY),
            Self::fmax => float(f64::NEG_INFINITY),
            _ => None,
        }
    }
}

/// Makes [`Op`], its rows, and a [`Builder`](crate::Builder) method for each arithmetic
/// operation and conversion.
macro_rules! operations {
    (
        |$at:ident|
        arithmetic {$(
            $(#[$a_doc:meta])* $a:ident($($a_name:ident: $a_slot:ident),*) -> $a_result:ident
            $([$($a_property:ident),*])? => $a_fold:expr;
        )*}
        conversions {$(
            $(#[$c_doc:meta])* $c:ident($($c_name:ident: $c_slot:ident),*) -> $c_result:ident
            => $c_fold:expr;
        )*}
        others {$(
            $(#[$o_doc:meta])* $o:ident($($o_name:ident: $o_slot:ident),*) -> $o_result:ident
            $({$o_attribute:ident})? $([$($o_property:ident),*])?;
        )*}
    ) => {
        /// What an instruction does.
        #[allow(non_camel_case_types)]
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
        pub enum Op {
            $($(#[$a_doc])* $a,)* $($(#[$c_doc])* $c,)* $($(#[$o_doc])* $o,)*
        }

        static ROWS: [OpInfo; Op::ALL.len()] = [
            $(operations!(@row $a($($a_slot)*) $a_result [$($($a_property)*)?] false, "None",
                operations!(@fold $at ($($a_name: $a_slot),*) $a_result $a_fold)),)*
            $(operations!(@row $c($($c_slot)*) $c_result [] true, "None",
                operations!(@fold $at ($($c_name: $c_slot),*) $c_result $c_fold)),)*
            $(operations!(@row $o($($o_slot)*) $o_result [$($($o_property)*)?] false,
                [$(stringify!($o_attribute),)? "None"][0], None),)*
        ];

        impl Op {
            pub const ALL: &[Op] = &[$(Op::$a,)* $(Op::$c,)* $(Op::$o,)*];

            #[inline]
            pub fn info(self) -> &'static OpInfo {
                &ROWS[self as usize]
            }
        }

        impl crate::Builder {
            $($(#[$a_doc])*
            pub fn $a(&mut self, $($a_name: crate::Value),*) -> crate::Value {
                self.arithmetic(Op::$a, &[$($a_name),*])
            })*
            $($(#[$c_doc])*
            pub fn $c(&mut self, to: Type, $($c_name: crate::Value),*) -> crate::Value {
                self.emit(Op::$c, to, &[$($c_name),*], crate::Attribute::None)
            })*
        }
    };
    (@row $op:ident($($slot:ident)*) $result:ident [$($property:ident)*]
        $is_conversion:expr, $attribute:expr, $fold:expr) => {
        OpInfo {
            name: stringify!($op),
            operands: &[$(slot::$slot::SLOT),*],
            result: slot::$result::SLOT,
            properties: Properties::empty()$(.union(Properties::$property))*,
            is_conversion: $is_conversion,
            attribute: $attribute,
            fold: $fold,
        }
    };
    (@fold $at:ident ($($name:ident: $slot:ident),*) $result:ident $fold:expr) => {
        Some(|$at, operands| {
            let &[$($name),*] = operands else { return None };
            $(let $name = slot::$slot::read($at, $name);)*
            slot::$result::write($at, $fold)
        })
    };
}
use operations;
