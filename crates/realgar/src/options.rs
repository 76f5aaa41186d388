//! What to compile for, and how.

use std::collections::BTreeMap;
use std::str::FromStr;

use crate::{Error, ErrorKind};

/// What to compile for, and how. Start from the default, and set what differs.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Options {
    /// By default gfx1100.
    pub gpu: Gpu,
    /// 32 or 64. By default the compiler chooses.
    pub wave_size: Option<u32>,
    /// By default the one that suits the input.
    pub abi: Option<Abi>,
    /// The entry point's name. It is needed only where there are several.
    pub entry: Option<String>,
    /// Specialisation constants, by id.
    pub specializations: BTreeMap<u32, Specialization>,
    /// Whether an access outside a buffer is defined: a load gives zero, and a store does nothing.
    pub robust: bool,
    /// Whether to run the passes that only make the code better. By default they run.
    pub optimize: bool,
    /// Whether realgar checks its own work after every pass, which takes some time.
    pub self_check: bool,
    /// Whether [`Compiled::assembly`](crate::Compiled::assembly) shows the source lines that the
    /// module carries. The code is the same either way.
    pub debug: bool,
    /// Shrinks the register files, to test the compiler.
    #[doc(hidden)]
    pub stress: bool,
    /// Treats every float operation of SPIR-V as precise, so that results can be compared exactly.
    #[doc(hidden)]
    pub exact: bool,
    /// Takes IR that is lowered already, on trust: nothing checks that it suits the GPU.
    #[doc(hidden)]
    pub takes_lowered: bool,
}

impl Default for Options {
    fn default() -> Self {
        Self {
            gpu: Gpu::default(),
            wave_size: None,
            abi: None,
            entry: None,
            specializations: BTreeMap::new(),
            robust: false,
            optimize: true,
            self_check: cfg!(debug_assertions),
            debug: false,
            stress: false,
            exact: false,
            takes_lowered: false,
        }
    }
}

/// How the code is launched and reaches its resources.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Abi {
    /// Descriptor sets and push constants, for a driver.
    Vulkan,
    /// An AMDHSA kernel, for HIP or ROCr.
    Hsa,
}

/// The value of a specialisation constant.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub enum Specialization {
    /// Its bits, as Vulkan gives them.
    Bits(u64),
    /// A whole number, converted to the constant's type. It is an error if it does not fit.
    Integer(i128),
    /// A number for a constant of any float type.
    Float(f64),
}

/// A GPU. Parse one from its LLVM name or its chip's name, in any case.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Gpu(pub(crate) &'static realgar_isa::Gpu);

impl Gpu {
    /// Every GPU that realgar compiles for.
    pub fn all() -> impl Iterator<Item = Self> {
        realgar_isa::Gpu::all().iter().map(Self)
    }

    /// The name that LLVM uses, such as `gfx1100`.
    pub fn name(self) -> &'static str {
        self.0.name
    }

    /// Such as `navi31`.
    pub fn chips(self) -> &'static [&'static str] {
        self.0.chips
    }

    /// Such as `RDNA3`.
    pub fn architecture(self) -> &'static str {
        self.0.architecture
    }

    /// What it is sold as.
    pub fn products(self) -> &'static str {
        self.0.products
    }

    /// The wave sizes that it has, the smallest first.
    pub fn wave_sizes(self) -> impl Iterator<Item = u32> {
        self.0.wave_sizes().iter().map(|size| size.lanes())
    }
}

impl Default for Gpu {
    fn default() -> Self {
        "gfx1100".parse().expect("the table has the default GPU")
    }
}

impl FromStr for Gpu {
    type Err = Error;

    fn from_str(name: &str) -> Result<Self, Error> {
        realgar_isa::Gpu::by_name(name)
            .map(Self)
            .map_err(|error| Error::new(ErrorKind::Invalid, error))
    }
}
