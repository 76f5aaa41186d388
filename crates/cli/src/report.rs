//! `realgar report`.
//!
//! The page is a fixed script and one block of JSON. Users' text is only in the latter, and the
//! script only ever sets it as text.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

use clap::Args;
use realgar::listing::{Curve, Entry, Holder, Listing, Mark, Place, label_name};
use realgar::{Compiled, Compiler, Gpu};
use serde_json::{Value, json};

use crate::Outcome;
use crate::files::{self, Failure, STANDARD};
use crate::settings::Settings;
use crate::stats::record::{Record, limit_name};

#[derive(Args)]
pub struct Arguments {
    /// A shader. SPIR-V has its source shown if it was compiled with -g
    #[arg(value_name = "FILE")]
    input: PathBuf,
    /// Where to write; `-` for standard output [default: the input's name with .html added]
    #[arg(short, value_name = "FILE")]
    output: Option<PathBuf>,
    #[command(flatten)]
    settings: Settings,
}

pub fn main(Arguments { input, output, settings }: &Arguments) -> Outcome {
    let usual = || match input.file_name().filter(|_| input != STANDARD) {
        Some(name) => Path::new(name).with_added_extension("html"),
        None => STANDARD.into(),
    };
    let (output, mut options) = (output.clone().unwrap_or_else(usual), settings.options());
    files::keep_input(input, &output)?;
    options.debug = true;
    let compiled = Compiler::new().compile(&settings.glsl.read_shader_with_lines(input)?, &options);
    let compiled = compiled.map_err(|error| Failure::of_compile(input, &error))?;
    files::write(&output, page(&data(input, options.gpu, &compiled)).as_bytes()).map(|()| true)
}

fn page(data: &Value) -> String {
    format!(
        include_str!("report/page.html"),
        style = include_str!("report/page.css"),
        script = concat!(
            include_str!("report/elements.js"),
            include_str!("report/charts.js"),
            include_str!("report/page.js"),
        ),
        // With no `<`, nothing can end the element that it is in.
        data = data.to_string().replace('<', "\\u003c"),
    )
}

/// Every line that has text or code, in order.
fn source_rows<'a>(listing: &Listing<'a>) -> Vec<Place<'a>> {
    let mut all: BTreeSet<Place> = listing.code.iter().flat_map(|it| it.places).flatten().collect();
    all.extend(listing.holders().iter().filter_map(|holder| holder.place));
    for (file, lines) in listing.sources() {
        all.extend(lines.keys().map(|&line| Place { file, line }));
    }
    all.into_iter().collect()
}

fn data(path: &Path, gpu: Gpu, compiled: &Compiled) -> Value {
    let (listing, mut record) = (compiled.listing(), Record::new(path, gpu));
    record.entry = Some(compiled.entry().into());
    let (record, rows) = (record.with(compiled.statistics()), source_rows(&listing));
    let row_of = |place: Option<Place>| rows.binary_search(&place?).ok();
    let mut files = BTreeMap::<&str, Vec<Value>>::new();
    for &place in &rows {
        files.entry(place.file).or_default().push(json!([place.line, listing.source(place)]));
    }
    let instruction = |entry: &Entry| {
        let mark = entry.mark.map(|mark| match mark {
            Mark::Spill => "spill",
            Mark::Divergence => "divergent",
            Mark::Wait => "wait",
        });
        let rows: BTreeSet<usize> = entry.places.into_iter().filter_map(row_of).collect();
        let Entry { text, live_vgprs, live_sgprs, branch, .. } = entry;
        json!([text, rows, live_vgprs, live_sgprs, mark, entry.label.map(label_name), branch])
    };
    let holder = |it: &Holder| {
        let row = row_of(it.place);
        json!({"name": it.name, "row": row, "vgprs": it.vgprs, "sgprs": it.sgprs})
    };
    let curve = |it: &Curve| {
        let resource = limit_name(it.resource);
        json!({"resource": resource, "used": it.used, "steps": it.steps})
    };
    json!({
        "version": env!("CARGO_PKG_VERSION"),
        "architecture": gpu.architecture(),
        "statistics": record,
        "nextWave": record.next_wave(),
        "files": Vec::from_iter(files),
        "code": Vec::from_iter(listing.code.iter().map(instruction)),
        "peak": listing.peak(),
        "holders": Vec::from_iter(listing.holders().iter().map(holder)),
        "curves": Vec::from_iter(listing.occupancy().iter().map(curve)),
    })
}
