//! Many random programs, on all cores.

use std::ops::Range;

use anyhow::{Result, ensure};
use rayon::prelude::*;
use realgar::Gpu;
use realgar_verify::random;

/// After this many failures, the rest say nothing new.
const SHOWN: usize = 8;

pub fn check(seeds: Range<u64>, gpu: Gpu) -> Result<()> {
    let failing = seeds
        .clone()
        .into_par_iter()
        .filter_map(|seed| Some((seed, random::check(seed, gpu).err()?)));
    let failures: Vec<_> = failing.take_any(SHOWN).collect();
    for (seed, failure) in &failures {
        let path = std::env::temp_dir().join(format!("random-{}-{seed}.rir", gpu.name()));
        std::fs::write(&path, &failure.text)?;
        let realgar::Options { abi, optimize, stress, .. } = failure.options;
        println!(
            "{}: abi {abi:?}, optimize {optimize}, stress {stress}: {}",
            path.display(),
            failure.problem
        );
    }
    ensure!(failures.is_empty(), "{}: the engines differ", gpu.name());
    println!("{}: the engines agree on the programs of seeds {seeds:?}", gpu.name());
    Ok(())
}
