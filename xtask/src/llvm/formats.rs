//! The number of each buffer format, against what LLVM assembles its name to.

use std::process::Command;

use anyhow::{Result, ensure};
use realgar_isa::{FormatNumbering, TexelFormat};

const NUMBERINGS: [(FormatNumbering, &str); 3] = [
    (FormatNumbering::SPLIT_BUFFER, "gfx900"),
    (FormatNumbering::Gfx10, "gfx1030"),
    (FormatNumbering::Gfx11, "gfx1100"),
];

pub fn check() -> Result<()> {
    for (numbering, gpu) in NUMBERINGS {
        let lines = |(format, code): (TexelFormat, u8)| {
            let widths = format.bits.iter().rev().filter(|&&width| width != 0);
            let data = widths.map(u8::to_string).collect::<Vec<_>>().join("_");
            let number = format!("{:?}", format.number).to_uppercase();
            let name = match numbering {
                FormatNumbering::Split { .. } => {
                    format!("[BUF_DATA_FORMAT_{data}, BUF_NUM_FORMAT_{number}]")
                }
                _ => format!("[BUF_FMT_{data}_{number}]"),
            };
            [name, code.to_string()]
                .map(|each| format!("tbuffer_load_format_x v0, off, s[0:3], 0 format:{each}"))
        };
        let lines: Vec<String> = TexelFormat::of_buffers(numbering).flat_map(lines).collect();
        let mut assembler = Command::new("llvm-mc-22");
        let bytes =
            super::assemble_with(assembler.arg(format!("--mcpu={gpu}")), &lines.join("\n"))?;
        ensure!(bytes.len() == lines.len(), "LLVM gave another number of instructions");
        for (lines, bytes) in lines.chunks(2).zip(bytes.chunks(2)) {
            ensure!(bytes[0] == bytes[1], "{gpu}: these differ: {lines:?}");
        }
        println!("{gpu}: {} buffer formats agree with LLVM", lines.len() / 2);
    }
    Ok(())
}
