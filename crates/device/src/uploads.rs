//! Loads code and tables for one launch, as an object's registers describe it.

use realgar_emu::{Launch, StageCode};
use realgar_isa::{Feature, Gpu, Target};
use realgar_memory::Memory;
use realgar_object::Image;
use realgar_object::registers::{self, Registers};

use crate::{Cost, Error, MAX_SCRATCH, hsa};

/// Where code is loaded: the high half of its address.
const CODE_WINDOW: u32 = 0x7;

/// What a launch has put in memory, and takes out again.
pub struct Uploads<'a> {
    pub memory: &'a mut Memory,
    pub addresses: Vec<u64>,
}

impl<'a> Uploads<'a> {
    pub fn new(memory: &'a mut Memory) -> Self {
        Self { memory, addresses: Vec::new() }
    }

    pub fn add(&mut self, window: u32, bytes: Vec<u8>) -> u64 {
        let address = self.memory.allocate_in_window(window, bytes);
        self.addresses.push(address);
        address
    }

    /// Where a buffer descriptor can point.
    pub fn add_buffer(&mut self, bytes: Vec<u8>) -> u64 {
        let address = self.memory.allocate(bytes);
        self.addresses.push(address);
        address
    }

    /// In a window, at a multiple of `alignment`.
    pub fn add_aligned(&mut self, window: u32, bytes: Vec<u8>, alignment: u64) -> u64 {
        let start = self.add(window, Vec::new());
        self.addresses.pop();
        self.memory.free(start);
        let padding = start.next_multiple_of(alignment) - start;
        self.add(window, [vec![0; padding as usize], bytes].concat()) + padding
    }

    /// The address is needed before the bytes can be relocated, so they are added twice.
    pub fn add_relocated(&mut self, image: &Image, add: fn(&mut Self, Vec<u8>) -> u64) -> u64 {
        let base = add(self, image.bytes.clone());
        self.addresses.pop();
        let mut bytes = self.memory.free(base).expect("it was just allocated");
        image.relocate(&mut bytes, base);
        add(self, bytes)
    }

    /// Loads the code, and makes the launch that the registers describe, with no arguments yet.
    pub fn launch(
        &mut self,
        image: &Image,
        entry: u64,
        registers: Registers,
        wave_size: u32,
        grid: hsa::Grid,
    ) -> Result<Launch, Error> {
        let unknown = || {
            Error::Launch(format!(
                "the object is for a GPU that is not supported (machine {:#x})",
                image.machine
            ))
        };
        let target =
            Target::new(Gpu::by_elf_machine(image.machine.into()).ok_or_else(unknown)?, wave_size)
                .map_err(|error| Error::Launch(error.to_string()))?;
        let invocations = grid.local.iter().try_fold(1u32, |all, &side| all.checked_mul(side));
        if invocations.is_none_or(|count| count == 0 || count > target.limits().workgroup_size) {
            return Err(Error::Launch(format!(
                "a workgroup cannot have the size {:?}",
                grid.local
            )));
        }
        let base = match image.has_variables {
            true => self.add_relocated(image, |own, bytes| own.add_buffer(bytes)),
            false => self.add_relocated(image, |own, bytes| own.add(CODE_WINDOW, bytes)),
        };
        let code = base..base + image.bytes.len() as u64;
        let flags = [
            (registers::DX10_CLAMP, 8),
            (registers::IEEE_MODE, 9),
            (registers::FP16_OVERFLOW, 23),
            (registers::FLOAT_MODE, 0),
        ];
        let stage = StageCode {
            target,
            code,
            entry: base + entry,
            mode: flags.into_iter().map(|(field, bit)| registers.get(field) << bit).sum(),
            vgprs: registers.vgprs(wave_size).min(target.limits().vgprs),
            shared_vgprs: match target.has(Feature::SHARED_VGPRS) && target.is_wave64() {
                true => registers.get(registers::SHARED_VGPR_BLOCKS) * registers::SHARED_VGPR_STEP,
                false => 0,
            },
            sgprs: (registers.get(registers::SGPR_BLOCKS) + 1) * registers::SGPR_STEP,
            lds_size: registers.get(registers::LDS_BLOCKS) * registers::LDS_STEP,
            scratch_size: 0,
        };
        Ok(Launch {
            stage,
            spreads: registers.has(registers::WGP_MODE),
            user_sgprs: vec![0; registers.get(registers::USER_SGPRS) as usize],
            workgroup_ids: registers::WORKGROUP_ID_ENABLE.map(|field| registers.has(field)),
            workgroup_info: registers.has(registers::WORKGROUP_INFO_ENABLE),
            scratch_offset: registers.has(registers::SCRATCH_ENABLE),
            needs_initial_sgprs: false,
            local_ids: (registers.get(registers::EXTRA_LOCAL_IDS) + 1).min(3),
            workgroup_size: grid.local,
            groups: grid.groups,
            step_limit: 0,
        })
    }

    pub fn run(self, launch: &Launch) -> Result<Cost, Error> {
        if launch.stage.scratch_size > MAX_SCRATCH
            || launch.stage.lds_size > launch.stage.target.limits().lds_per_workgroup
        {
            return Err(Error::Launch(
                "the launch needs more scratch memory or LDS than there is".into(),
            ));
        }
        if launch.stage.scratch_size > 0 && !launch.scratch_offset {
            return Err(Error::Launch(
                "the code has scratch memory, but does not enable it".into(),
            ));
        }
        Ok(realgar_emu::dispatch(launch, self.memory)?)
    }
}

impl Drop for Uploads<'_> {
    fn drop(&mut self) {
        self.addresses.iter().for_each(|&address| drop(self.memory.free(address)));
    }
}
