use realgar_memory::{Format, Numeric, Texel};

fn encoded(format: Format, texel: Texel) -> u64 {
    let mut bytes = [0; 8];
    format.encode(texel, &mut bytes);
    u64::from_le_bytes(bytes)
}

#[test]
fn known_texels_convert_both_ways() {
    let cases: &[(Format, u64, [f32; 4])] = &[
        (Format::R8G8B8A8_UNORM, 0xff00_33ff, [1.0, 0.2, 0.0, 1.0]),
        (Format::B8G8R8A8_UNORM, 0x0000_33ff, [0.0, 0.2, 1.0, 0.0]),
        (Format::R8G8_SNORM, 0x7f81, [-1.0, 1.0, 0.0, 1.0]),
        (Format::R16G16_SSCALED, 0x0005_fffe, [-2.0, 5.0, 0.0, 1.0]),
        (Format::R16G16B16_SFLOAT, 0x3800_c000_3c00, [1.0, -2.0, 0.5, 1.0]),
        (Format::R5G6B5_UNORM_PACK16, 0xf800, [1.0, 0.0, 0.0, 1.0]),
        (Format::R4G4B4A4_UNORM_PACK16, 0xf300, [1.0, 0.2, 0.0, 0.0]),
        (Format::B4G4R4A4_UNORM_PACK16, 0xf300, [0.0, 0.2, 1.0, 0.0]),
        (Format::A1R5G5B5_UNORM_PACK16, 0x801f, [0.0, 0.0, 1.0, 1.0]),
        (Format::A2B10G10R10_SNORM_PACK32, 0xc000_01ff, [1.0, 0.0, 0.0, -1.0]),
        (Format::B10G11R11_UFLOAT_PACK32, 0x7020_03c0, [1.0, 2.0, 0.5, 1.0]),
        (Format::E5B9G9R9_UFLOAT_PACK32, 0x8101_0100, [1.0, 0.5, 0.25, 1.0]),
        (Format::R8G8B8A8_SRGB, 0x33ff_0080, [0.2158605, 0.0, 1.0, 0.2]),
        (Format::X8_D24_UNORM_PACK32, 0xff_ffff, [1.0, 0.0, 0.0, 1.0]),
    ];
    for &(format, bits, floats) in cases {
        assert_eq!(format.decode(&bits.to_le_bytes()).floats(), floats, "{format}");
        assert_eq!(encoded(format, Texel::from_floats(floats)), bits, "{format}");
    }
}

#[test]
fn values_out_of_range_saturate() {
    let floats = Texel::from_floats([-3.0, f32::NAN, 1e9, 0.5]);
    assert_eq!(encoded(Format::R8G8B8A8_UNORM, floats), 0x80ff_0000);
    assert_eq!(encoded(Format::B10G11R11_UFLOAT_PACK32, floats), 0x3df << 22 | 0x7e0 << 11);
    let integers = Texel::from_dwords([300, -300i32 as u32, 0, 0]);
    assert_eq!(encoded(Format::R8G8_SINT, integers), 0x807f);
    assert_eq!(Format::R8G8_SINT.decode(&[0x80, 1]).dwords(), [-128i32 as u32, 1, 0, 1]);
}

#[test]
fn every_format_stores_what_it_loaded() {
    for &(name, format) in Format::ALL {
        assert_eq!(Format::from_name(name), Some(format));
        for seed in 0..=255u8 {
            let bytes: [u8; 32] = std::array::from_fn(|at| seed.wrapping_mul(2 * at as u8 + 37));
            let (texel, mut stored) = (format.decode(&bytes), [0; 32]);
            if format.numeric != Numeric::Ufloat || !texel.floats().iter().any(|x| x.is_nan()) {
                format.encode(texel, &mut stored[..format.size()]);
                assert_eq!(format.decode(&stored), texel, "{name}");
            }
        }
    }
}

#[test]
fn writing_depth_keeps_stencil() {
    let mut bytes = [1, 2, 3, 4];
    Format::D24_UNORM_S8_UINT.encode(Texel::from_floats([1.0; 4]), &mut bytes);
    assert_eq!(bytes, [255, 255, 255, 4]);
    assert_eq!(Format::D24_UNORM_S8_UINT.stencil_offset(), Some(3));
}
