//! What follows an instruction's operands.

use super::Printer;
use crate::{
    Control, Dpp, DppPattern, ExportTarget, Family, Feature, Flags, Format, ImageShape, Modifiers,
    OutputScale, ParameterLoad, SubDword,
};
use std::fmt::{self, Write};

const CACHE_SWITCHES: &[(Control, &str)] =
    &[(Control::GLC, "glc"), (Control::SLC, "slc"), (Control::DLC, "dlc")];

impl Printer<'_, '_> {
    fn list(&mut self, name: &str, items: impl IntoIterator<Item = u8>) -> fmt::Result {
        let items: Vec<String> = items.into_iter().map(|item| item.to_string()).collect();
        write!(self.out, " {name}:[{}]", items.join(","))
    }

    /// A list of the first `count` bits of `mask`, unless it is the `usual` one.
    fn mask(&mut self, name: &str, mask: u8, usual: u8, count: usize) -> fmt::Result {
        if mask == usual { Ok(()) } else { self.list(name, (0..count).map(|at| mask >> at & 1)) }
    }

    pub(super) fn vector_modifiers(&mut self) -> fmt::Result {
        let (info, modifiers) = (self.instruction.info(), self.instruction.modifiers);
        let count = info.sources().len();
        let [fetches, bounded] =
            [Control::FETCH_INACTIVE, Control::BOUND_CTRL].map(|each| modifiers.has(each));
        let is_scalar_half = |index: usize| {
            modifiers.opsel >> index & 1 != 0 && !self.instruction.operands[index].is_vgpr()
        };
        let names_halves = self.target.has(Feature::TRUE16);
        if info.format == Format::Vop3p {
            self.mask("op_sel", modifiers.opsel, 0, count)?;
            let usual = Modifiers::plain(self.instruction.opcode).opsel_hi;
            self.mask("op_sel_hi", modifiers.opsel_hi, usual, count)?;
            if !info.has(Flags::MIX) {
                self.mask("neg_lo", modifiers.neg, 0, count)?;
                self.mask("neg_hi", modifiers.neg_hi(), 0, count)?;
            }
        } else if info.has(Flags::PERMUTE) {
            self.mask("op_sel", u8::from(fetches) | u8::from(bounded) << 1, 0, 2)?;
        } else if (0..count).any(is_scalar_half) || (modifiers.opsel != 0 && !names_halves) {
            let result = (info.format != Format::Vopc).then_some(3);
            let tied = info.has(Flags::TIED).then_some(3);
            self.list(
                "op_sel",
                (0..count).chain(tied).chain(result).map(|at| modifiers.opsel >> at & 1),
            )?;
        }
        self.out.write_str(if modifiers.has(Control::CLAMP) { " clamp" } else { "" })?;
        self.out.write_str(match modifiers.scale {
            OutputScale::None => "",
            OutputScale::Times2 => " mul:2",
            OutputScale::Times4 => " mul:4",
            OutputScale::Half => " div:2",
        })?;
        match modifiers.dpp {
            Dpp::None => return modifiers.sub_dword().map_or(Ok(()), |parts| self.pieces(parts)),
            Dpp::Octets(lanes) => self.list("dpp8", Dpp::octet_sources(lanes))?,
            Dpp::Rows { pattern, row_mask, bank_mask } => {
                self.pattern(pattern)?;
                write!(self.out, " row_mask:{row_mask:#x} bank_mask:{bank_mask:#x}")?;
                self.out.write_str(if bounded { " bound_ctrl:1" } else { "" })?;
            }
        }
        self.out.write_str(if fetches { " fi:1" } else { "" })
    }

    fn pieces(&mut self, parts: SubDword) -> fmt::Result {
        const PIECES: [&str; 7] =
            ["BYTE_0", "BYTE_1", "BYTE_2", "BYTE_3", "WORD_0", "WORD_1", "DWORD"];
        let info = self.instruction.info();
        if info.format != Format::Vopc {
            let rest = ["PAD", "SEXT", "PRESERVE"][parts.rest as usize];
            write!(
                self.out,
                " dst_sel:{} dst_unused:UNUSED_{rest}",
                PIECES[parts.result as usize]
            )?;
        }
        let mut sources = parts.sources.iter().take(info.sources().len()).enumerate();
        sources.try_for_each(|(at, source)| {
            write!(self.out, " src{at}_sel:{}", PIECES[source.0 as usize])
        })
    }

    fn pattern(&mut self, pattern: DppPattern) -> fmt::Result {
        match pattern {
            DppPattern::QuadPerm(lanes) => {
                self.list("quad_perm", (0..4).map(|lane| lanes >> (2 * lane) & 3))
            }
            DppPattern::RowShl(count) => write!(self.out, " row_shl:{count}"),
            DppPattern::RowShr(count) => write!(self.out, " row_shr:{count}"),
            DppPattern::RowRor(count) => write!(self.out, " row_ror:{count}"),
            DppPattern::WaveShl => self.out.write_str(" wave_shl:1"),
            DppPattern::WaveRol => self.out.write_str(" wave_rol:1"),
            DppPattern::WaveShr => self.out.write_str(" wave_shr:1"),
            DppPattern::WaveRor => self.out.write_str(" wave_ror:1"),
            DppPattern::RowBcast15 => self.out.write_str(" row_bcast:15"),
            DppPattern::RowBcast31 => self.out.write_str(" row_bcast:31"),
            DppPattern::RowMirror => self.out.write_str(" row_mirror"),
            DppPattern::RowHalfMirror => self.out.write_str(" row_half_mirror"),
            DppPattern::RowShare(lane) => write!(self.out, " row_share:{lane}"),
            DppPattern::RowXmask(mask) => write!(self.out, " row_xmask:{mask}"),
        }
    }

    pub(super) fn memory_modifiers(&mut self) -> fmt::Result {
        let (info, modifiers) = (self.instruction.info(), self.instruction.modifiers);
        if info.format == Format::Mtbuf {
            write!(self.out, " format:{}", modifiers.format)?;
        }
        self.switches(&[(Control::IDXEN, "idxen"), (Control::OFFEN, "offen")])?;
        let [first, second] = modifiers.offset_pair().map(i32::from);
        let offsets: &[_] = match info.has(Flags::TWO_OFFSETS) {
            true => &[("offset0", first), ("offset1", second)],
            false if self.offset_is_operand() => &[],
            false => &[("offset", modifiers.offset)],
        };
        for (name, offset) in offsets.iter().filter(|(_, offset)| *offset != 0) {
            write!(self.out, " {name}:{offset}")?;
        }
        self.cache_policy()?;
        self.switches(&[(Control::TFE, "tfe")])
    }

    pub(super) fn image_modifiers(&mut self) -> fmt::Result {
        const KINDS: [&str; 8] =
            ["1D", "2D", "3D", "CUBE", "1D_ARRAY", "2D_ARRAY", "2D_MSAA", "2D_MSAA_ARRAY"];
        let shape = ImageShape::unpack(self.instruction.modifiers.immediate());
        let kind = KINDS[shape.kind as usize];
        write!(self.out, " dmask:{:#x}", shape.components)?;
        let has_dimensions = self.target.has(Feature::IMAGE_DIMENSIONS);
        if has_dimensions {
            write!(self.out, " dim:SQ_RSRC_IMG_{kind}")?;
        }
        self.switches(&[(Control::UNORM, "unorm")])?;
        self.cache_policy()?;
        self.switches(&[(Control::A16, "a16"), (Control::TFE, "tfe")])?;
        self.out.write_str(if !has_dimensions && shape.kind.has_layer() { " da" } else { "" })?;
        self.switches(&[(Control::D16, "d16")])
    }

    fn cache_policy(&mut self) -> fmt::Result {
        const MOVES: [&str; 8] = ["", "NT", "HT", "", "NT_RT", "RT_NT", "NT_HT", "NT_WB"];
        const ATOMICS: [&str; 8] =
            ["", "RETURN", "NT", "NT_RETURN", "CASCADE_RT", "", "CASCADE_NT", ""];
        if !self.target.has(Feature::CACHE_SCOPES) {
            return self.switches(CACHE_SWITCHES);
        }
        let (info, modifiers) = (self.instruction.info(), self.instruction.modifiers);
        let number = |bits: &[Control]| {
            bits.iter().rfold(0, |number, &bit| number << 1 | usize::from(modifiers.has(bit)))
        };
        let hint = number(&[Control::GLC, Control::SLC, Control::DLC]);
        let kind = if info.has(Flags::STORE) { "STORE" } else { "LOAD" };
        match hint {
            0 => {}
            _ if info.has(Flags::ATOMIC) => write!(self.out, " th:TH_ATOMIC_{}", ATOMICS[hint])?,
            3 if modifiers.has(Control::SCOPE_SYSTEM) => write!(self.out, " th:TH_{kind}_BYPASS")?,
            3 if info.has(Flags::STORE) => self.out.write_str(" th:TH_STORE_WB")?,
            3 => self.out.write_str(" th:TH_LOAD_LU")?,
            _ => write!(self.out, " th:TH_{kind}_{}", MOVES[hint])?,
        }
        let scopes = ["", " scope:SCOPE_SE", " scope:SCOPE_DEV", " scope:SCOPE_SYS"];
        self.out.write_str(scopes[number(&[Control::SCOPE_ENGINE, Control::SCOPE_DEVICE])])
    }

    pub(super) fn export_target(&mut self) -> fmt::Result {
        let immediate = self.instruction.modifiers.immediate();
        match ExportTarget::unpack(immediate) {
            Some(ExportTarget::Color(index)) => write!(self.out, " mrt{index}"),
            Some(ExportTarget::Null) => self.out.write_str(" null"),
            Some(ExportTarget::Parameter(index)) => write!(self.out, " param{index}"),
            Some(ExportTarget::Depth) => self.out.write_str(" mrtz"),
            Some(ExportTarget::Position(index)) => write!(self.out, " pos{index}"),
            Some(ExportTarget::Primitive) => self.out.write_str(" prim"),
            Some(ExportTarget::DualSource(index)) => write!(self.out, " dual_src_blend{index}"),
            None => write!(self.out, " invalid_target_{immediate}"),
        }
    }

    pub(super) fn attribute(&mut self) -> fmt::Result {
        let load = ParameterLoad::unpack(self.instruction.modifiers.immediate());
        let channel = ['x', 'y', 'z', 'w'][usize::from(load.channel)];
        write!(self.out, ", attr{}.{channel}", load.attribute)
    }

    pub(super) fn parameter(&mut self) -> fmt::Result {
        self.attribute()?;
        let ParameterLoad { va_vdst, overtakes_memory, .. } =
            ParameterLoad::unpack(self.instruction.modifiers.immediate());
        match self.target.gpu().family {
            Family::Gfx12 => {
                write!(
                    self.out,
                    " wait_va_vdst:{va_vdst} wait_vm_vsrc:{}",
                    u8::from(overtakes_memory)
                )
            }
            _ => write!(self.out, " wait_vdst:{va_vdst}"),
        }
    }

    pub(super) fn interpolation(&mut self) -> fmt::Result {
        if self.instruction.info().sources().len() < 2 {
            self.attribute()?;
        }
        let is_high = self.target.format(self.instruction.opcode) == Format::Vop3
            && ParameterLoad::unpack(self.instruction.modifiers.immediate()).select != 0;
        self.out.write_str(if is_high { " high" } else { "" })?;
        self.switches(&[(Control::CLAMP, "clamp")])
    }

    pub(super) fn switches(&mut self, names: &[(Control, &str)]) -> fmt::Result {
        for (_, name) in names.iter().filter(|(each, _)| self.instruction.modifiers.has(*each)) {
            self.out.write_char(' ')?;
            self.out.write_str(name)?;
        }
        Ok(())
    }
}
