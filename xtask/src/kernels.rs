//! Runs the benchmark's kernels on the emulator, as realgar's code and as ACO's, on equal inputs.

use anyhow::{Context, Result, ensure};
use fastrand::Rng;
use realgar::Options;
use realgar_device::{BufferRange, Cost, Program, Resources, STEP_LIMIT};
use realgar_isa::Target;
use realgar_memory::Memory;
use realgar_script::Engine;
use realgar_script::shader::{Language, Source, SpirvVersion};
use realgar_verify::{Inputs, Tolerance};

use self::Data::*;
use crate::foreign::aco;
use crate::targets::Targets;
use crate::tools::bench;

/// What a buffer starts with: this many dwords.
#[derive(Clone, Copy)]
enum Data {
    Floats(u32),
    /// Pairs of halves.
    Halves(u32),
    Bits(u32),
    Sorted(u32),
    /// Results, which are compared within a tolerance, and exactly.
    FloatResults(u32),
    IntegerResults(u32),
}

pub struct Kernel {
    name: &'static str,
    groups: [u32; 3],
    pushed: &'static [u32],
    buffers: &'static [Data],
}

const fn kernel(
    name: &'static str,
    [x, y]: [u32; 2],
    pushed: &'static [u32],
    buffers: &'static [Data],
) -> Kernel {
    Kernel { name, groups: [x, y, 1], pushed, buffers }
}

pub const COMPUTE_BOUND: Kernel =
    kernel("n_body", [32, 1], &[2048], &[Floats(8192), FloatResults(8192)]);
const KERNELS: [Kernel; 8] = [
    kernel(
        "matrix_multiply",
        [2, 2],
        &[128, 256],
        &[Floats(32768), Floats(32768), FloatResults(16384)],
    ),
    kernel(
        "quantized_matrix_vector",
        [64, 1],
        &[128],
        &[Bits(32768), Halves(4096), Floats(4096), FloatResults(64)],
    ),
    kernel("softmax", [32, 1], &[1000], &[Floats(32000), FloatResults(32000)]),
    kernel("scan", [32, 1], &[], &[Bits(32768), IntegerResults(32768), IntegerResults(32)]),
    kernel("histogram", [8, 1], &[30000], &[Bits(30000), IntegerResults(256)]),
    kernel("blur", [8, 8], &[125, 120], &[Floats(15000), FloatResults(15000)]),
    COMPUTE_BOUND,
    kernel("search", [64, 1], &[50000], &[Sorted(50000), Bits(4096), IntegerResults(4096)]),
];

impl Data {
    fn bytes(self, random: &mut Rng) -> Vec<u8> {
        let (Floats(count)
        | Halves(count)
        | Bits(count)
        | Sorted(count)
        | FloatResults(count)
        | IntegerResults(count)) = self;
        let mut dwords: Vec<u32> = std::iter::repeat_with(|| match self {
            Floats(_) => (2.0 * random.f32() - 1.0).to_bits(),
            // Between a half and one.
            Halves(_) => random.u32(..) & 0x03ff_03ff | 0x3800_3800,
            Bits(_) | Sorted(_) => random.u32(..),
            FloatResults(_) | IntegerResults(_) => 0,
        })
        .take(count as usize)
        .collect();
        if matches!(self, Sorted(_)) {
            dwords.sort_unstable();
        }
        dwords.into_iter().flat_map(u32::to_le_bytes).collect()
    }
}

impl Kernel {
    pub fn module(&self) -> Result<Vec<u8>> {
        let text = realgar_script::read_text(&bench(&format!("kernels/{}.comp", self.name)))?;
        Ok(Source { language: Language::Glsl("comp"), version: SpirvVersion::DEFAULT, text }
            .to_spirv()?)
    }

    pub fn inputs(&self) -> Inputs {
        let (mut memory, mut random) = (Memory::new(), Rng::with_seed(1));
        let push_constants = self.pushed.iter().flat_map(|dword| dword.to_le_bytes()).collect();
        let (mut resources, mut addresses) =
            (Resources { push_constants, ..Resources::default() }, Vec::new());
        for (binding, data) in (0..).zip(self.buffers) {
            let bytes = data.bytes(&mut random);
            let range = BufferRange { size: bytes.len() as u64, address: memory.allocate(bytes) };
            resources.buffers.insert((0, binding), vec![range]);
            addresses.push(range.address);
        }
        Inputs { memory, resources, groups: self.groups, wave: None, addresses }
    }

    /// What realgar's code costs, and ACO's.
    fn costs(&self, target: Target) -> Result<[Cost; 2]> {
        let (module, inputs, mut options) = (self.module()?, self.inputs(), Options::default());
        options.wave_size = Some(target.lanes());
        let run = |program: Program| {
            let mut memory = inputs.memory.clone();
            let cost =
                program.dispatch(&inputs.resources, &mut memory, inputs.groups, STEP_LIMIT)?;
            anyhow::Ok((cost, inputs.contents(&memory)))
        };
        let ours = run(realgar_script::program(&module, &options, Engine::Emulator)?)?;
        let theirs = run(aco::compile(&module, "main", target)?).context("ACO")?;
        let tolerance = |buffer: usize| {
            if matches!(self.buffers[buffer], FloatResults(_)) {
                Tolerance::Rounding
            } else {
                Tolerance::Exact
            }
        };
        let difference = realgar_verify::difference(&theirs.1, &ours.1, tolerance);
        ensure!(difference.is_none(), "the results differ: {difference:?}");
        ensure!(ours.1 != inputs.contents(&inputs.memory), "nothing was written");
        Ok([ours.0, theirs.0])
    }
}

pub fn compare() -> Result<()> {
    let mut is_behind = false;
    for target in (Targets { gpus: vec![Default::default()] }).iter() {
        println!(
            "\n| {target} | Instructions | ACO's | Ratio | Cycles | ACO's | Ratio |\n\
             |---|--:|--:|--:|--:|--:|--:|"
        );
        let mut means = [1.0; 2];
        for kernel in &KERNELS {
            let [ours, theirs] = kernel.costs(target).context(kernel.name)?;
            print!("| {} |", kernel.name);
            let figures = [(ours.instructions, theirs.instructions), (ours.cycles, theirs.cycles)];
            for (mean, (ours, theirs)) in means.iter_mut().zip(figures) {
                let ratio = ours as f64 / theirs as f64;
                print!(" {ours} | {theirs} | {ratio:.3} |");
                *mean *= ratio.powf(1.0 / KERNELS.len() as f64);
            }
            println!();
        }
        println!("| Geometric mean | | | {:.3} | | | {:.3} |", means[0], means[1]);
        is_behind |= means[0] > 1.0;
    }
    ensure!(!is_behind, "realgar's code runs more instructions than ACO's");
    Ok(())
}
