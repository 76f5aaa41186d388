//! What assemblers call an opcode on the families that do not use its gfx11 name.

use std::borrow::Cow;
use std::ops::RangeInclusive;

use super::Opcode;
use crate::Family::{self, *};

/// The families, how the names start, and the parts to replace, in order.
type Renaming = (RangeInclusive<Family>, &'static [&'static str], &'static str);

const MEMORY: &[&str] =
    &["s_load", "s_buffer", "buffer_", "tbuffer_", "flat_", "global_", "scratch_"];
const ATOMICS: &[&str] = &["buffer_atomic", "flat_atomic", "global_atomic"];

#[rustfmt::skip]
const RENAMINGS: &[Renaming] = &[
    (Gfx8..=Gfx10, ATOMICS,
        "cmpswap_f32>fcmpswap min_f32>fmin max_f32>fmax min_i>smin_b max_i>smax_b min_u>umin_b \
         max_u>umax_b _b32> _u32> _b64>_x2 _u64>_x2"),
    (Gfx8..=Gfx10, MEMORY,
        "d16_hi_u8>ubyte_d16_hi d16_hi_i8>sbyte_d16_hi d16_hi_b8>byte_d16_hi \
         d16_hi_b16>short_d16_hi d16_u8>ubyte_d16 d16_i8>sbyte_d16 d16_b16>short_d16 \
         d16_hi_format>format_d16_hi d16_format>format_d16 _u8>_ubyte _i8>_sbyte _u16>_ushort \
         _i16>_sshort _b8>_byte _b16>_short addtid_b32>dword_addtid b32>dword b64>dwordx2 \
         b96>dwordx3 b128>dwordx4 b256>dwordx8 b512>dwordx16"),
    (Gfx8..=Gfx10, &["ds_"],
        "_2addr_stride64>2st64 _2addr>2 load>read storexchg>wrxchg cmpstore>cmpst store>write"),
    (Gfx8..=Gfx10, &["s_"],
        "ctz>ff1 clz_i32_u>flbit_i32_b cls>flbit _not0>n1 _not1>n2 \
         set_inst_prefetch_distance>inst_prefetch"),
    (Gfx8..=Gfx10, &["v_"],
        "cvt_nearest>cvt_rpi cvt_floor>cvt_flr clz_i32_u32>ffbh_u32 ctz_i32_b32>ffbl_b32 cls>ffbh \
         dx9_zero>legacy dot2acc>dot2c dot4acc>dot4c pk_rtz>pkrtz pk_norm>pknorm _t_f>_tru_f \
         vintrp>interp"),
    (Gfx8..=Gfx8, &["v_"], "add_co_ci>addc sub_co_ci>subb subrev_co_ci>subbrev _co_>_"),
    (Gfx9..=Gfx9, &["v_"], "add_co_ci>addc_co sub_co_ci>subb_co subrev_co_ci>subbrev_co"),
    (Gfx8..=Gfx9, &["v_"], "_nc_>_"),
    (Gfx12..=Gfx12, &["s_add_u", "s_add_i", "s_sub_u", "s_sub_i", "s_addk"],
        "_u3>_co_u3 _i3>_co_i3"),
    (Gfx12..=Gfx12, &["s_"], "addc>add_co_ci subb>sub_co_ci waitcnt_depctr>wait_alu"),
    (Gfx12..=Gfx12, &[""],
        "min_f>min_num_f max_f>max_num_f min3_f>min3_num_f max3_f>max3_num_f med3_f>med3_num_f \
         min_rtn_f>min_num_rtn_f max_rtn_f>max_num_rtn_f mad_u64>mad_co_u64 mad_i64>mad_co_i64 \
         csub>sub_clamp lds_param>ds_param"),
    (Gfx12..=Gfx12, &["exp"], "exp>export"),
    (Gfx12..=Gfx12, &["image_atomic"],
        "add>add_uint sub>sub_uint smin>min_int umin>min_uint smax>max_int umax>max_uint \
         inc>inc_uint dec>dec_uint"),
];

impl Opcode {
    /// The name in assembly text.
    pub fn mnemonic(self, family: Family) -> Cow<'static, str> {
        let applies = |(families, starts, _): &&Renaming| {
            families.contains(&family) && starts.iter().any(|start| self.name().starts_with(start))
        };
        let changes = RENAMINGS.iter().filter(applies).flat_map(|row| row.2.split_whitespace());
        let changes = changes.filter_map(|change| change.split_once('>'));
        changes.fold(self.name().into(), |name, (old, new)| match name.contains(old) {
            true => name.replace(old, new).into(),
            false => name,
        })
    }
}
