//! Opcodes that can stand in for one another.

use super::{Flags, Format, Opcode, Predicate};
use crate::{Family, Target};

/// Defines a function from each opcode to its partner, and perhaps one that leads back.
macro_rules! pairs {
    ($forth:ident, $back:ident: $($from:ident $to:ident,)*) => {
        pairs!($forth: $($from $to,)*);
        pairs!($back: $($to $from,)*);
    };
    ($(#[$doc:meta])* $vis:vis $forth:ident: $($from:ident $to:ident,)*) => {
        impl Opcode {
            $(#[$doc])*
            $vis const fn $forth(self) -> Option<Self> {
                match self { $(Self::$from => Some(Self::$to),)* _ => None }
            }
        }
    };
}

pairs! {
    reversed, unreversed:
    v_sub_f16 v_subrev_f16,
    v_sub_f32 v_subrev_f32,
    v_sub_nc_u32 v_subrev_nc_u32,
    v_sub_nc_u16 v_subrev_nc_u16,
    v_sub_co_u32 v_subrev_co_u32,
    v_sub_co_ci_u32 v_subrev_co_ci_u32,
}

pairs! {
    /// For an opcode that has no `opsel` for its 16 bits of data: its twin for the high half.
    pub high_half_twin:
    v_fma_mixlo_f16 v_fma_mixhi_f16,
    v_mad_mixlo_f16 v_mad_mixhi_f16,
    ds_store_b8 ds_store_b8_d16_hi,
    ds_store_b16 ds_store_b16_d16_hi,
    ds_load_u8_d16 ds_load_u8_d16_hi,
    ds_load_i8_d16 ds_load_i8_d16_hi,
    ds_load_u16_d16 ds_load_u16_d16_hi,
    buffer_load_d16_u8 buffer_load_d16_hi_u8,
    buffer_load_d16_i8 buffer_load_d16_hi_i8,
    buffer_load_d16_b16 buffer_load_d16_hi_b16,
    buffer_store_b8 buffer_store_d16_hi_b8,
    buffer_store_b16 buffer_store_d16_hi_b16,
    buffer_load_d16_format_x buffer_load_d16_hi_format_x,
    buffer_store_d16_format_x buffer_store_d16_hi_format_x,
    flat_load_d16_u8 flat_load_d16_hi_u8,
    flat_load_d16_i8 flat_load_d16_hi_i8,
    flat_load_d16_b16 flat_load_d16_hi_b16,
    flat_store_b8 flat_store_d16_hi_b8,
    flat_store_b16 flat_store_d16_hi_b16,
    global_load_d16_u8 global_load_d16_hi_u8,
    global_load_d16_i8 global_load_d16_hi_i8,
    global_load_d16_b16 global_load_d16_hi_b16,
    global_store_b8 global_store_d16_hi_b8,
    global_store_b16 global_store_d16_hi_b16,
    scratch_load_d16_u8 scratch_load_d16_hi_u8,
    scratch_load_d16_i8 scratch_load_d16_hi_i8,
    scratch_load_d16_b16 scratch_load_d16_hi_b16,
    scratch_store_b8 scratch_store_d16_hi_b8,
    scratch_store_b16 scratch_store_d16_hi_b16,
}

pairs! {
    /// The multiply-add that accumulates in its destination, and so has a 32-bit encoding.
    pub accumulating_twin:
    v_fma_f16 v_fmac_f16,
    v_fma_f32 v_fmac_f32,
    v_mad_f16 v_mac_f16,
    v_mad_f32 v_mac_f32,
    v_fma_dx9_zero_f32 v_fmac_dx9_zero_f32,
    v_pk_fma_f16 v_pk_fmac_f16,
    v_dot2_f32_f16 v_dot2acc_f32_f16,
}

/// The opcodes of dual issue, with their numbers there.
macro_rules! dual_opcodes {
    ($($opcode:ident $number:literal,)*) => {
        impl Opcode {
            #[inline]
            pub(crate) const fn dual_number(self) -> Option<u32> {
                match self { $(Self::$opcode => Some($number),)* _ => None }
            }
        }
    };
}

dual_opcodes! {
    v_fmac_f32 0,
    v_fmaak_f32 1,
    v_fmamk_f32 2,
    v_mul_f32 3,
    v_add_f32 4,
    v_sub_f32 5,
    v_subrev_f32 6,
    v_mul_dx9_zero_f32 7,
    v_mov_b32 8,
    v_cndmask_b32 9,
    v_max_f32 10,
    v_min_f32 11,
    v_dot2acc_f32_f16 12,
    v_add_nc_u32 16,
    v_lshlrev_b32 17,
    v_and_b32 18,
}

/// The field for the first opcode of a pair is a bit shorter than that for the second.
const DUAL_X_NUMBERS: u32 = 16;

/// The table keeps the comparisons of one type together, and there are at most this many.
const PREDICATES: usize = 16;

impl Opcode {
    /// Whether it can be the first of a dual-issue pair.
    #[inline]
    pub const fn is_dual_x(self) -> bool {
        matches!(self.dual_number(), Some(0..DUAL_X_NUMBERS))
    }

    /// Whether it can be the second of a dual-issue pair. All that can be first can be second.
    #[inline]
    pub const fn is_dual_y(self) -> bool {
        self.dual_number().is_some()
    }

    /// The opcode that gives the same result with its first two operands exchanged.
    #[inline]
    pub fn swapped(self) -> Option<Self> {
        let info = self.info();
        match info.predicate {
            _ if info.has(Flags::COMMUTES) => Some(self),
            Some(_) if info.operands.len() < 2 => None,
            Some(test) if test.contains(Predicate::LT) == test.contains(Predicate::GT) => {
                Some(self)
            }
            Some(test) => self.with_predicate(test ^ Predicate::LG),
            None => self.reversed().or(self.unreversed()),
        }
    }

    /// The comparison with the opposite result, NaNs included.
    pub fn inverse(self) -> Option<Self> {
        self.with_predicate(!self.info().predicate?)
    }

    /// The comparison of the same kind and type that tests `predicate`.
    pub fn with_predicate(self, predicate: Predicate) -> Option<Self> {
        let info = self.info();
        info.predicate?;
        let outcomes =
            if info.operands[0].ty.is_float() { Predicate::ALWAYS } else { Predicate::O };
        let nearby = Self::ALL.iter().skip((self as usize).saturating_sub(PREDICATES));
        nearby.take(2 * PREDICATES).copied().find(|other| {
            let other = other.info();
            other.predicate.is_some_and(|test| (test ^ predicate) & outcomes == Predicate::NEVER)
                && (other.format, other.flags, other.operands)
                    == (info.format, info.flags, info.operands)
        })
    }

    /// The flat or buffer access that does what this global or scratch one does.
    pub fn addressed_as(self, format: Format) -> Option<Self> {
        let first = if format == Format::Flat { Self::flat_load_u8 } else { Self::buffer_load_u8 };
        // These formats number their opcodes alike from gfx11.
        let number = |opcode: Self| opcode.info().number(Family::Gfx11);
        let others =
            Self::ALL[first as usize..].iter().take_while(|other| other.format() == format);
        others.copied().find(|&other| number(other) == number(self))
    }

    /// The twin of a 32-bit scalar opcode that works on a lane mask.
    #[inline]
    pub fn for_masks(self, target: Target) -> Self {
        // The table has each 64-bit form directly after its 32-bit one.
        let twin = Self::ALL[self as usize + usize::from(target.is_wave64())];
        debug_assert!(twin == self || twin.info().name == self.info().name.replace("b32", "b64"));
        twin
    }

    /// The load that extends the sign, for one that extends with zeros.
    pub fn signed_twin(self) -> Self {
        let twin = match self {
            Self::ds_load_u8 => Self::ds_load_i8,
            Self::ds_load_u16 => Self::ds_load_i16,
            // The table has these directly after their twins.
            _ => Self::ALL[self as usize + 1],
        };
        debug_assert_eq!(twin.info().name, self.info().name.replace("_u", "_i"));
        twin
    }

    /// For an access to one formatted component: that to `count` of them, perhaps of 16 bits.
    pub fn with_components(self, count: usize, is_packed: bool) -> Self {
        // The table has runs of four loads and four stores, and then the same with 16 bits.
        let twin = Self::ALL[self as usize + count - 1 + 8 * usize::from(is_packed)];
        let width = if is_packed { "d16_format" } else { "format" };
        debug_assert_eq!(
            twin.info().name,
            self.info().name.replace("format_x", &format!("{width}_{}", &"xyzw"[..count]))
        );
        twin
    }

    /// The `v_cmpx` that writes this comparison's result to EXEC.
    pub fn exec_twin(self) -> Option<Self> {
        // The table repeats the vector comparisons, in the same order, as `v_cmpx`.
        let distance = Self::v_cmpx_f_f16 as usize - Self::v_cmp_f_f16 as usize;
        let plain = Self::v_cmp_f_f16..Self::v_cmpx_f_f16;
        plain.contains(&self).then(|| Self::ALL[self as usize + distance])
    }
}
