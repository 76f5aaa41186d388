//! Launches the cases of a program test, as an OpenCL runtime would.

use std::collections::{BTreeMap, BTreeSet};

use realgar::Options;
use realgar_device::hsa::{self, Grid, Value};
use realgar_device::{Cost, Program, STEP_LIMIT};
use realgar_memory::Memory;
use realgar_object::hsa::Object;

use super::{Case, ProgramTest};
use crate::run::failed;
use crate::{Engine, Result};

/// A runtime maps whole pages, and some tests run more work items than they have data for.
const PAGE: usize = 4096;
/// What an output holds at first, so that a missing store shows.
const UNWRITTEN: u8 = 0xa5;

impl ProgramTest {
    /// Runs every case on `object`, which is the test's program, compiled.
    pub fn run(&self, object: &Object) -> Result<()> {
        self.cases.iter().try_for_each(|case| case.run(object).map(drop))
    }

    /// The names of the kernels that it runs, each once.
    pub fn kernels(&self) -> BTreeSet<&str> {
        self.cases.iter().map(|case| &*case.kernel).collect()
    }

    /// Runs the cases of one kernel, and gives what each cost.
    pub fn run_kernel(&self, name: &str, object: &Object) -> Result<Vec<Cost>> {
        self.cases.iter().filter(|case| case.kernel == name).map(|case| case.run(object)).collect()
    }

    /// Compiles each kernel of `module`, which is the test's program, and runs its cases.
    pub fn run_module(&self, module: &[u8], options: &Options) -> Result<()> {
        self.kernels().into_iter().try_for_each(|name| {
            let mut options = options.clone();
            options.entry = Some(name.into());
            match crate::program(module, &options, Engine::Emulator)? {
                Program::Hsa(object) => self.run_kernel(name, &object).map(drop),
                _ => Err(failed("the program has no kernel")),
            }
        })
    }
}

impl Case {
    fn grid(&self, most: u32) -> Result<Grid> {
        let dimensions = self.dimensions.unwrap_or(1);
        let in_use = |sides: [u32; 3]| {
            [0, 1, 2].map(|axis| if axis < dimensions { sides[usize::from(axis)] } else { 1 })
        };
        let global = in_use(self.global_size);
        let widest = (1..=most).rfind(|&width| global[0].is_multiple_of(width)).unwrap_or(1);
        let local = self.local_size.map_or([widest, 1, 1], in_use);
        match (0..3).all(|axis| global[axis].is_multiple_of(local[axis])) {
            true => Ok(Grid {
                groups: [0, 1, 2].map(|axis| global[axis] / local[axis]),
                local,
                dimensions,
                offset: self.global_offset,
            }),
            false => Err(failed("the local size does not divide the global size")),
        }
    }

    fn run(&self, object: &Object) -> Result<Cost> {
        self.launch(object).map_err(|error| failed(format!("{}: {error}", self.name)))
    }

    fn launch(&self, object: &Object) -> Result<Cost> {
        let kernel = object.kernel(Some(&self.kernel)).map_err(failed)?;
        let (mut memory, mut values, mut addresses) =
            (Memory::new(), BTreeMap::new(), BTreeMap::new());
        let mut buffer = |index: usize, mut bytes: Vec<u8>| {
            bytes.resize(bytes.len().next_multiple_of(PAGE), UNWRITTEN);
            let address = *addresses.entry(index).or_insert_with(|| memory.allocate(bytes));
            Value::Bytes(address.to_le_bytes().into())
        };
        for input in &self.inputs {
            let declared = kernel.metadata.args.get(input.index);
            let value = match (input.is_buffer, input.probe.values.is_empty()) {
                _ if declared.is_some_and(|declared| declared.is_shared()) => {
                    Value::Shared(input.size as u32)
                }
                (true, true) => Value::Bytes(0u64.to_le_bytes().into()),
                (true, false) => buffer(input.index, input.bytes()?),
                (false, _) => Value::Bytes(input.bytes()?),
            };
            values.insert(input.index, value);
        }
        for output in &self.outputs {
            values.insert(output.index, buffer(output.index, vec![UNWRITTEN; output.size]));
        }

        let (values, grid) = (
            Vec::from_iter(values.into_values()),
            self.grid(kernel.metadata.max_flat_workgroup_size)?,
        );
        let cost = hsa::dispatch(object, kernel, &values, &mut memory, grid, STEP_LIMIT)
            .map_err(failed)?;
        self.outputs.iter().try_for_each(|output| {
            let bytes = memory.rest(addresses[&output.index]).map_err(failed)?;
            output.probe.check(&format!("argument {}", output.index), bytes)
        })?;
        Ok(cost)
    }
}
