use realgar_object::registers::{self, Registers};
use realgar_object::{Code, hsa, vulkan};

const GFX1100: u8 = 0x41;
const S_ENDPGM: u32 = 0xbfb0_0000;
const CODE: Code = Code {
    name: "main",
    machine: GFX1100,
    text: &S_ENDPGM.to_le_bytes(),
    size: 4,
    constants: &[1, 2, 3],
    writes_constants: false,
};

fn registers() -> Registers {
    let mut registers = Registers::default();
    registers.set(registers::USER_SGPRS, 2u32);
    registers.set(registers::VGPR_BLOCKS, 3u32);
    registers.set(registers::PREFETCH_BLOCKS, 1u32);
    registers
}

fn description() -> vulkan::Description {
    let content = vulkan::Content::DescriptorSet { set: 3 };
    let file = vulkan::RegisterFile::Sgpr;
    vulkan::Description {
        version: vulkan::VERSION,
        entry: CODE.name.into(),
        stage: vulkan::Stage::Compute,
        wave_size: 64,
        workgroup_size: [8, 4, 2],
        registers: registers(),
        lds_size: 12,
        scratch_size: 16,
        address_high: 0xffff_8000,
        push_constant_size: 4,
        arguments: vec![vulkan::Argument { file, register: 1, dwords: 1, content }],
        bindings: Vec::new(),
    }
}

fn hsa_object() -> Vec<u8> {
    let properties = hsa::UserSgpr::KernargPointer.property() | hsa::KernelDescriptor::WAVE32;
    let descriptor =
        hsa::KernelDescriptor { registers: registers(), properties, ..Default::default() };
    let symbol = hsa::descriptor_symbol(CODE.name);
    let metadata = hsa::Metadata { name: CODE.name.into(), symbol, ..Default::default() };
    hsa::write(&CODE, realgar_isa::Gpu::by_name("gfx1100").unwrap(), descriptor, metadata)
}

#[test]
fn a_vulkan_object_reads_back_with_its_constants_after_its_code() {
    let object = vulkan::Object::read(&vulkan::write(&CODE, &description())).unwrap();
    assert_eq!(object.description, description());
    assert_eq!((object.image.machine, object.entry % 256), (GFX1100, 0));
    assert_eq!(object.image.bytes[object.entry as usize..][..7], [0, 0, 0xb0, 0xbf, 1, 2, 3]);
}

#[test]
fn a_note_of_another_version_is_refused() {
    let file = vulkan::write(&CODE, &vulkan::Description { version: 99, ..description() });
    assert!(vulkan::Object::read(&file).unwrap_err().to_string().contains("version 99"));
}

#[test]
fn a_kernel_descriptor_has_the_layout_of_the_hsa_abi() {
    let object = hsa::Object::read(&hsa_object()).unwrap();
    let kernel = object.kernel(None).unwrap();
    let word = |at: u64| object.image.bytes[at as usize..].first_chunk().copied().unwrap();
    let words = [44, 48, 52, 56].map(|at| u32::from_le_bytes(word(kernel.descriptor_offset + at)));
    assert_eq!(words, [0x10, 3, 4, 0x408]);
    assert_eq!(word(kernel.entry), S_ENDPGM.to_le_bytes());
    assert!(object.kernel(Some("other")).is_err());
}

#[test]
fn one_abi_is_not_taken_for_the_other() {
    assert!(!vulkan::Object::is_one(&hsa_object()));
    assert!(hsa::Object::read(&vulkan::write(&CODE, &description())).is_err());
}

#[test]
fn a_damaged_object_never_panics() {
    let file = hsa_object();
    assert!((0..file.len()).all(|end| hsa::Object::read(&file[..end]).is_err()));
    let refused = (0..file.len()).filter(|&at| {
        let mut file = file.clone();
        file[at] ^= 0xff;
        hsa::Object::read(&file).is_err()
    });
    assert!(refused.count() > 100);
}

#[test]
fn the_entry_of_a_damaged_object_is_never_outside_it() {
    let file = vulkan::write(&CODE, &description());
    for at in 0..file.len() {
        let mut file = file.clone();
        file[at] ^= 0xff;
        let object = vulkan::Object::read(&file);
        assert!(object.iter().all(|it| it.entry < it.image.bytes.len() as u64), "{at}");
    }
}
