//! Execution modes: the size of the workgroup, what fragments ask for, and the float controls.

use realgar_ir::float::{Denormals, FloatMode, FloatModes, Rounding};
use realgar_ir::{Flags, FragmentModes, Kernel, Type};
use spirv::{Decoration, ExecutionMode, FPFastMathMode};

use super::Translator;
use crate::module::{Instruction, Module};
use crate::{Result, invalid, unsupported};

/// What float operations must keep.
pub struct FloatFlags {
    /// Unless they say otherwise.
    by_width: [Flags; 3],
    everywhere: Flags,
}

impl FloatFlags {
    pub fn new(is_strict: bool) -> Self {
        let usual = if is_strict { Flags::STRICT } else { Flags::empty() };
        Self { by_width: [usual; 3], everywhere: Flags::empty() }
    }
}

/// Which invocations of a workgroup form the quads that derivatives are taken in.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum DerivativeGroup {
    Linear,
    /// Two by two.
    Square,
}

fn fragment_mode(mode: ExecutionMode) -> Option<FragmentModes> {
    use ExecutionMode::*;
    Some(match mode {
        OriginUpperLeft | DepthReplacing | StencilRefReplacingEXT => FragmentModes::empty(),
        OriginLowerLeft => FragmentModes::ORIGIN_LOWER_LEFT,
        PixelCenterInteger => FragmentModes::INTEGER_CENTER,
        EarlyFragmentTests => FragmentModes::EARLY_TESTS,
        EarlyAndLateFragmentTestsAMD => FragmentModes::EARLY_AND_LATE_TESTS,
        // Promises of the stencil value, which only allow earlier tests.
        _ if (StencilRefUnchangedFrontAMD..=StencilRefLessBackAMD).contains(&mode) => {
            FragmentModes::empty()
        }
        PostDepthCoverage => FragmentModes::POST_DEPTH_COVERAGE | FragmentModes::EARLY_TESTS,
        DepthGreater => FragmentModes::DEPTH_GREATER,
        DepthLess => FragmentModes::DEPTH_LESS,
        DepthUnchanged => FragmentModes::DEPTH_UNCHANGED,
        _ => return None,
    })
}

fn width_index(bits: u32) -> usize {
    (bits as usize / 32).min(2)
}

fn mode_of(instruction: &Instruction) -> Result<ExecutionMode> {
    let number = instruction.word(1)?;
    ExecutionMode::from_u32(number)
        .ok_or_else(|| unsupported(format_args!("execution mode {number}")))
}

pub fn float_modes(module: &Module, keeps_denormals: bool) -> Result<FloatModes> {
    let denormals = if keeps_denormals { Denormals::Preserve } else { Denormals::Any };
    let usual = FloatMode { denormals, ..FloatMode::default() };
    let mut modes = FloatModes { f16: usual, f32: usual, f64: usual };
    for instruction in &module.modes {
        let width = instruction.rest(2).first().map_or(0, |&bits| width_index(bits));
        let mode = [&mut modes.f16, &mut modes.f32, &mut modes.f64]
            .into_iter()
            .nth(width)
            .expect("there are three widths");
        match mode_of(instruction)? {
            ExecutionMode::DenormPreserve => mode.denormals = Denormals::Preserve,
            ExecutionMode::DenormFlushToZero => mode.denormals = Denormals::Flush,
            ExecutionMode::RoundingModeRTZ => mode.rounding = Rounding::TowardZero,
            _ => {}
        }
    }
    Ok(modes)
}

fn flags_of(fast_math: u32) -> Flags {
    use FPFastMathMode as Fast;
    let allowed = Fast::from_bits_retain(fast_math);
    let lacks = |all| !allowed.contains(all) && !allowed.contains(Fast::FAST);
    let mut flags = Flags::empty();
    flags.set(Flags::SPECIAL_VALUES, lacks(Fast::NOT_NAN | Fast::NOT_INF | Fast::NSZ));
    flags.set(Flags::EXACT, lacks(Fast::ALLOW_CONTRACT | Fast::ALLOW_REASSOC));
    flags
}

impl Translator<'_> {
    /// Applies the modes that may name constants. `built_in_size` overrides them.
    pub(super) fn apply_modes(&mut self, built_in_size: Option<u32>) -> Result {
        use ExecutionMode::*;
        let mut size = None;
        for instruction in &self.module.modes {
            match mode_of(instruction)? {
                LocalSize | LocalSizeId => {
                    let [_, mode, x, y, z] = instruction.fixed()?;
                    size = Some(match mode == LocalSize as u32 {
                        true => [x, y, z],
                        false => [self.constant(x)?, self.constant(y)?, self.constant(z)?],
                    });
                }
                SignedZeroInfNanPreserve => {
                    self.float_flags.by_width[width_index(instruction.word(2)?)] |=
                        Flags::SPECIAL_VALUES
                }
                FPFastMathDefault => {
                    let bits = self.types[self.ty(instruction.word(2)?)?].scalar.bits();
                    self.float_flags.by_width[width_index(bits)] =
                        flags_of(self.constant(instruction.word(3)?)?);
                }
                ContractionOff => {
                    self.float_flags.by_width.iter_mut().for_each(|flags| *flags |= Flags::EXACT)
                }
                DenormPreserve | DenormFlushToZero | RoundingModeRTE | RoundingModeRTZ => {}
                // Lanes always meet again as early as they can.
                SubgroupUniformControlFlowKHR
                | MaximallyReconvergesKHR
                | LocalSizeHint
                | LocalSizeHintId
                | VecTypeHint => {}
                SubgroupSize if instruction.word(2)? == self.shader.subgroup_size => {}
                SubgroupSize => {
                    let (wanted, own) = (instruction.word(2)?, self.shader.subgroup_size);
                    return Err(unsupported(format_args!(
                        "a subgroup of {wanted}, in a wave of {own},"
                    )));
                }
                DerivativeGroupLinearKHR => self.derivative_group = Some(DerivativeGroup::Linear),
                DerivativeGroupQuadsKHR => self.derivative_group = Some(DerivativeGroup::Square),
                other if let Some(modes) = fragment_mode(other) => {
                    self.shader.fragment_modes |= modes
                }
                other => return Err(unsupported(format_args!("the execution mode {other:?}"))),
            }
        }
        if self.shader.stage.is_ray_tracing() {
            return Ok(());
        } else if self.shader.stage.is_graphics() {
            // Which operations an invariant output depends on is found once variables are values.
            if self.module.decorations.all().has(Decoration::Invariant) {
                self.float_flags.everywhere = Flags::INVARIANT;
            }
            return Ok(());
        }
        if let Some(id) = built_in_size {
            let sides = self.sized(id, 3)?;
            size = Some([0, 1, 2].map(|axis| self.b.constant(sides[axis]).unwrap_or(0) as u32));
        }
        if let (None, Some(kernel)) = (size, &mut self.shader.kernel) {
            kernel.is_sized_at_launch = true;
            size = Some([Kernel::MAX_INVOCATIONS; 3]);
        }
        let size = size.ok_or_else(|| invalid("the entry point has no workgroup size"))?;
        let invocations = size.iter().try_fold(1u32, |all, &side| all.checked_mul(side));
        if invocations.is_none_or(|count| count == 0) {
            return Err(invalid(format_args!("the workgroup size is {size:?}")));
        }
        self.shader.workgroup_size = size;
        let is_whole = match self.derivative_group {
            None => true,
            Some(DerivativeGroup::Linear) => self.shader.invocations().is_multiple_of(4),
            Some(DerivativeGroup::Square) => size[..2].iter().all(|side| side.is_multiple_of(2)),
        };
        if !is_whole {
            return Err(invalid(format_args!("a workgroup of {size:?} is not made of quads")));
        }
        Ok(())
    }

    /// Gives the builder the flags of the instruction `id`, which works on floats of type `ty`.
    pub(super) fn set_float_flags(&mut self, id: u32, ty: Type) {
        let decorated = self.module.decorations.of(id);
        let own = decorated.get(Decoration::FPFastMathMode).map(flags_of);
        self.b.flags = own.unwrap_or(self.float_flags.by_width[width_index(ty.bits())]);
        self.b.flags |= self.float_flags.everywhere;
        if decorated.has(Decoration::NoContraction) || self.options.exact {
            self.b.flags |= Flags::STRICT;
        }
    }
}
