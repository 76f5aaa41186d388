//! Assembly text. It is decoded from the words, so it shows what will run.

use std::collections::BTreeSet;

use realgar_isa::{Bundle, Feature, Flags, decode};

use crate::Compiled;

pub fn write(compiled: &Compiled) -> String {
    let (target, words) = (compiled.target, &compiled.binary.words);
    let (mut code, mut at) = (Vec::<(usize, Bundle, Option<usize>)>::new(), 0);
    while 4 * at < compiled.binary.size {
        let (bundle, length) =
            decode(&words[at..], target).expect("realgar decodes what it encodes");
        let distance = bundle
            .first
            .opcode
            .has(Flags::BRANCH)
            .then(|| bundle.first.modifiers.immediate() as i16);
        code.push((
            at,
            bundle,
            distance.map(|distance| (at + length).wrapping_add_signed(distance.into())),
        ));
        at += length;
    }
    let targets: Vec<usize> =
        code.iter().filter_map(|each| each.2).collect::<BTreeSet<_>>().into_iter().collect();
    let label = |at: usize| Some(format!(".L{}", targets.binary_search(&at).ok()?));
    let symbol: String = compiled
        .entry()
        .chars()
        .map(|each| if each.is_ascii_alphanumeric() { each } else { '_' })
        .collect();
    let halves = if target.has(Feature::TRUE16) { "+real-true16," } else { "" };
    let features = format!("{halves}+wavefrontsize{}", target.lanes());
    let mut lines = vec![
        format!("; llvm-mc -triple=amdgcn -mcpu={} -mattr={features}", target.gpu().name),
        "\t.text".into(),
        format!("\"{symbol}\":"),
    ];
    for (at, bundle, goes_to) in &code {
        lines.extend(label(*at).map(|name| format!("{name}:")));
        lines.push(format!("\t{}", bundle.text(target, goes_to.and_then(label).as_deref())));
    }
    let padding = |word| format!("\t.fill {}, 4, {word:#x} ; padding", words.len() - at);
    lines.extend(words.get(at).map(padding));
    let data = compiled.shader.interface.constant_data.as_chunks().0;
    lines.extend((!data.is_empty()).then(|| {
        "\t.section .rodata.constants, \"a\" ; must be loaded directly after the code".into()
    }));
    for row in data.chunks(4) {
        let numbers: Vec<String> =
            row.iter().map(|&word| format!("{:#010x}", u32::from_le_bytes(word))).collect();
        lines.push(format!("\t.long {}", numbers.join(", ")));
    }
    lines.join("\n") + "\n"
}
