//! Text that `llvm-mc` assembles. What is said of the code is in comments.

use realgar_isa::Feature;

use super::{Holder, Listing, Mark, Place, label_name, printable};

/// The column of an instruction's comment.
const COMMENT_COLUMN: usize = 60;

/// Text from a user's file, which must stay within its comment.
fn comment(text: &str) -> String {
    format!("; {}", printable(text)).trim_end().into()
}

impl Listing<'_> {
    /// With `shows_live`, each instruction has its live registers, and the peak has their holders.
    pub fn assembly(&self, shows_live: bool) -> String {
        let (target, entry) = (self.compiled.target, self.compiled.entry());
        let symbol = entry.replace(|each: char| !each.is_ascii_alphanumeric(), "_");
        let halves = if target.has(Feature::TRUE16) { "+real-true16," } else { "" };
        let features = format!("{halves}+wavefrontsize{}", target.lanes());
        let mut lines = vec![
            format!("; llvm-mc -triple=amdgcn -mcpu={} -mattr={features}", target.gpu().name),
            "\t.text".into(),
            format!("\"{symbol}\":"),
        ];
        let mut shown = [None; 2];
        for (index, entry) in self.code.iter().enumerate() {
            if let Some(number) = entry.label {
                lines.push(label_name(number) + ":");
                shown = [None; 2];
            }
            let [first, second] = entry.places;
            let places = [first, second.filter(|_| second != first)];
            if places.iter().flatten().any(|&place| !shown.contains(&Some(place))) {
                lines.extend(places.into_iter().flatten().map(|place| self.source_line(place)));
            }
            shown = places;
            if !shows_live {
                lines.push(format!("\t{}", entry.text));
                continue;
            }
            let mark = match entry.mark {
                Some(Mark::Spill) => "  spill",
                Some(Mark::Divergence) => "  divergent",
                Some(Mark::Wait) | None => "",
            };
            let (text, vgprs, sgprs) = (&entry.text, entry.live_vgprs, entry.live_sgprs);
            lines.push(format!("\t{text:COMMENT_COLUMN$} ; {vgprs:3} v {sgprs:3} s{mark}"));
            if index == self.peak() {
                lines.push("; ^ the peak. Its registers hold:".into());
                lines.extend(self.holders().iter().map(holder_line));
            }
        }
        lines.extend(self.data());
        lines.join("\n") + "\n"
    }

    fn source_line(&self, place: Place) -> String {
        comment(&format!("{place}  {}", self.excerpt(place)))
    }

    /// The padding after the code, and the constants after that.
    fn data(&self) -> Vec<String> {
        let binary = &self.compiled.binary;
        let padding = &binary.words[binary.size / 4..];
        let fill = |word| format!("\t.fill {}, 4, {word:#x} ; padding", padding.len());
        let mut lines = Vec::from_iter(padding.first().map(fill));
        let data = self.compiled.shader.interface.constant_data.as_chunks().0;
        lines.extend((!data.is_empty()).then(|| {
            "\t.section .rodata.constants, \"a\" ; must be loaded directly after the code".into()
        }));
        for row in data.chunks(4) {
            let numbers: Vec<String> =
                row.iter().map(|&word| format!("{:#010x}", u32::from_le_bytes(word))).collect();
            lines.push(format!("\t.long {}", numbers.join(", ")));
        }
        lines
    }
}

fn holder_line(&Holder { name, place, vgprs, sgprs }: &Holder) -> String {
    let from = place.map_or(String::new(), |place| format!(", from {place}"));
    comment(&format!("  {vgprs:3} v {sgprs:3} s  {}{from}", name.unwrap_or("(unnamed)")))
}
