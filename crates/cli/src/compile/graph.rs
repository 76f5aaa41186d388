//! The control-flow graph of machine code, in Graphviz's DOT.

use realgar::listing::{Entry, Listing, Mark, label_name};

use realgar::listing::printable;

/// What goes between quotes. Graphviz reads HTML's entities even there.
fn escaped(text: &str) -> String {
    printable(text).replace('\\', "\\\\").replace('"', "\\\"").replace('&', "&amp;")
}

pub fn dot(name: &str, listing: &Listing) -> String {
    let mut lines = vec![
        format!("digraph \"{}\" {{", escaped(name)),
        "  node [shape=box, fontname=monospace, fontsize=10];".into(),
    ];
    let goes_on = |entry: &Entry| entry.falls_through && entry.branch.is_none();
    let mut blocks = listing.code.chunk_by(|a, b| goes_on(a) && b.label.is_none()).peekable();
    while let Some(block) = blocks.next() {
        let (own, last) = (block[0].offset, &block[block.len() - 1]);
        let diverges = block.iter().any(|entry| entry.mark == Some(Mark::Divergence));
        let style = if diverges { ", style=filled, fillcolor=lightyellow" } else { "" };
        lines.push(format!("  b{own} [label={}{style}];", label(block, listing)));
        if let Some(next) = blocks.peek().filter(|_| last.falls_through) {
            lines.push(format!("  b{own} -> b{};", next[0].offset));
        }
        if let Some(goal) = last.branch.map(|index| listing.code[index].offset) {
            let style = if last.falls_through { " [style=dashed]" } else { "" };
            lines.push(format!("  b{own} -> b{goal}{style};"));
        }
    }
    lines.join("\n") + "\n}\n"
}

/// Graphviz refuses a string of more than 16 KiB, so there is one for each line.
fn label(block: &[Entry], listing: &Listing) -> String {
    let mut lines = Vec::from_iter(block[0].label.map(|number| label_name(number) + ":"));
    for run in block.chunk_by(|a, b| a.places[0] == b.places[0]) {
        let source = |place| format!("; {place}  {}", listing.excerpt(place));
        lines.extend(run[0].places[0].map(source));
        lines.extend(run.iter().map(|entry| format!("  {}", entry.text)));
    }
    let quoted = lines.iter().map(|line| format!("\"{}\\l\"", escaped(line)));
    quoted.collect::<Vec<_>>().join("\n    + ")
}
