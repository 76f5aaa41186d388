//! The statistics file: a record for each entry point on each GPU, as JSON lines or as CSV.

use std::path::Path;

use realgar::{Gpu, Limit, Statistics};
use serde::{Deserialize, Serialize};

use crate::files::{self, Failure};

const FORMAT_VERSION: u32 = 1;
/// A spreadsheet takes a cell that starts with one of these for a formula, unless it is quoted.
const FORMULA_STARTS: [char; 7] = ['=', '+', '-', '@', '\t', '\r', QUOTE];
const QUOTE: char = '\'';

macro_rules! record {
    ($($count:ident)*) => {
        /// A shader that did not compile has no figures.
        #[derive(Clone, Default, Deserialize, Serialize)]
        pub struct Record {
            format_version: u32,
            pub file: String,
            pub entry: Option<String>,
            pub stage: Option<String>,
            pub gpu: String,
            pub ok: bool,
            pub error: Option<String>,
            pub compile_us: Option<f64>,
            pub limited_by: Option<String>,
            $(pub $count: Option<u32>,)*
        }

        impl Record {
            pub fn with(self, statistics: Statistics) -> Self {
                let limited_by = Some(limit_name(statistics.limited_by).into());
                Self { ok: true, limited_by, $($count: Some(statistics.$count),)* ..self }
            }

            /// A figure, by the name of its field.
            pub fn count(&self, field: &str) -> Option<u32> {
                match field {
                    $(stringify!($count) => self.$count,)*
                    _ => None,
                }
            }
        }
    };
}

record! {
    wave_size instructions code_size sgprs vgprs spilled_sgprs spilled_vgprs scratch stack lds waves
    max_waves excess_vgprs excess_sgprs excess_lds valu salu vmem smem vopd copies branches latency
}

pub fn limit_name(limit: Limit) -> &'static str {
    match limit {
        Limit::Vgprs => "vgprs",
        Limit::Lds => "lds",
        Limit::Sgprs => "sgprs",
        _ => "wave_slots",
    }
}

impl Record {
    pub fn new(path: &Path, gpu: Gpu) -> Self {
        let (file, gpu) = (path.display().to_string(), gpu.name().into());
        Self { format_version: FORMAT_VERSION, file, gpu, ..Self::default() }
    }

    /// What would have to go for a SIMD to hold one more wave, in words.
    pub fn next_wave(&self) -> Option<String> {
        let excesses = [
            (self.excess_vgprs?, "VGPR", ""),
            (self.excess_sgprs?, "SGPR", ""),
            (self.excess_lds?, "byte", " of LDS"),
        ];
        let phrase = |&(count, unit, of): &(u32, &str, &str)| {
            format!("{count} {unit}{}{of}", if count == 1 { "" } else { "s" })
        };
        let phrases: Vec<String> = excesses.iter().filter(|each| each.0 > 0).map(phrase).collect();
        (!phrases.is_empty()).then(|| phrases.join(" and "))
    }

    /// The fields that hold a user's text.
    fn texts(&mut self) -> impl Iterator<Item = &mut String> {
        [&mut self.file].into_iter().chain(&mut self.entry).chain(&mut self.error)
    }
}

pub fn to_json(records: &[Record]) -> String {
    let line = |record| serde_json::to_string(record).expect("a record is plain data") + "\n";
    records.iter().map(line).collect()
}

pub fn to_csv(records: &[Record]) -> Vec<u8> {
    let mut writer = csv::Writer::from_writer(Vec::new());
    for mut record in records.iter().cloned() {
        let formulas = record.texts().filter(|text| text.starts_with(FORMULA_STARTS));
        formulas.for_each(|text| text.insert(0, QUOTE));
        writer.serialize(record).expect("a record is plain data");
    }
    writer.into_inner().expect("memory takes any bytes")
}

/// Reads CSV if the file's name says so, and else JSON.
pub fn read(path: &Path) -> Result<Vec<Record>, Failure> {
    let text = files::read_text(path)?;
    let wanted = "`realgar stats --format json`, or a .csv file from `--format csv`";
    let bad = |error: &dyn ToString| {
        Failure::new(path, format!("expected the output of {wanted}: {}", error.to_string()))
    };
    let records: Vec<Record> = if files::has_suffix(path, "csv") {
        from_csv(&text).map_err(|error| bad(&error))?
    } else {
        let records = serde_json::Deserializer::from_str(&text).into_iter();
        records.collect::<Result<_, _>>().map_err(|error| bad(&error))?
    };
    match records.iter().find(|record| record.format_version > FORMAT_VERSION) {
        Some(Record { format_version, .. }) => Err(Failure::new(
            path,
            format!("format version {format_version} needs a newer realgar"),
        )),
        None => Ok(records),
    }
}

fn from_csv(text: &str) -> csv::Result<Vec<Record>> {
    let mut reader =
        csv::ReaderBuilder::new().trim(csv::Trim::Headers).from_reader(text.as_bytes());
    let headings = reader.headers()?.clone();
    let record = |row: csv::StringRecord| {
        // A spreadsheet saves `true` in capitals.
        let lowered = |(heading, cell): (&str, &str)| {
            if heading == "ok" { cell.to_lowercase() } else { cell.into() }
        };
        let row: csv::StringRecord = headings.iter().zip(&row).map(lowered).collect();
        let mut record: Record = row.deserialize(Some(&headings))?;
        record.texts().filter(|text| text.starts_with(QUOTE)).for_each(|text| _ = text.remove(0));
        Ok(record)
    };
    reader.records().map(|row| record(row?)).collect()
}
