//! `realgar diff`.

mod pairs;

use std::path::PathBuf;

use clap::{Args, ValueEnum};

use self::pairs::{Pair, Pairs};
use crate::files::{self, Failure};
use crate::stats::record;
use crate::{Outcome, table};

/// The figures that are compared. More of each is worse, but for those of [`GOOD`].
const FIELDS: [&str; 18] = [
    "instructions",
    "code_size",
    "latency",
    "vgprs",
    "sgprs",
    "waves",
    "spilled_vgprs",
    "spilled_sgprs",
    "scratch",
    "stack",
    "lds",
    "valu",
    "salu",
    "vmem",
    "smem",
    "vopd",
    "copies",
    "branches",
];
const GOOD: [&str; 2] = ["waves", "vopd"];

#[derive(Clone, Copy, ValueEnum)]
enum Format {
    Text,
    Markdown,
}

#[derive(Args)]
pub struct Arguments {
    /// What `realgar stats` printed before the change: JSON, or CSV if it ends in .csv
    old: PathBuf,
    /// And after it
    new: PathBuf,
    /// How to print the comparison
    #[arg(long, default_value = "text")]
    format: Format,
    /// Exits with 1 if any shader's FIELD is worse by more than PERCENT, which is 0 if it is left
    /// out; or if a shader newly fails to compile
    #[arg(long, value_name = "FIELD[=PERCENT]", value_parser = gate)]
    fail_on: Vec<(&'static str, f64)>,
    /// How many shaders to name for each figure
    #[arg(long, value_name = "N", default_value_t = 5)]
    worst: usize,
}

fn gate(text: &str) -> Result<(&'static str, f64), String> {
    let (name, percent) = text.split_once('=').unwrap_or((text, "0"));
    let field = FIELDS.into_iter().find(|field| field.eq_ignore_ascii_case(name));
    let field = field.ok_or_else(|| format!("the fields are {}", FIELDS.join(", ")))?;
    let percent = percent.trim_end_matches('%').parse().ok();
    let percent = percent.filter(|percent| (0.0..f64::INFINITY).contains(percent));
    Ok((field, percent.ok_or("the percentage must be a number, and not below 0")?))
}

/// One figure, before and after.
#[derive(Clone, Copy)]
struct Change {
    field: &'static str,
    old: u64,
    new: u64,
}

impl Change {
    fn of(pair: &Pair, field: &'static str) -> Option<Self> {
        Some(Self { field, old: pair.old.count(field)?.into(), new: pair.new.count(field)?.into() })
    }

    /// Anything is infinitely more than nothing.
    fn percent(self) -> f64 {
        let gain = self.new as f64 - self.old as f64;
        if gain == 0.0 { 0.0 } else { 100.0 * gain / self.old as f64 }
    }

    /// By how many percent it is worse.
    fn harm(self) -> f64 {
        if GOOD.contains(&self.field) { -self.percent() } else { self.percent() }
    }

    fn percent_text(self) -> String {
        let percent = self.percent();
        if percent.is_finite() && percent != 0.0 {
            format!("{percent:+.2}%")
        } else {
            String::new()
        }
    }

    fn cells(self) -> [String; 3] {
        [self.old.to_string(), self.new.to_string(), self.percent_text()]
    }
}

fn changes<'a>(pairs: &'a [Pair], field: &'static str) -> impl Iterator<Item = (&'a str, Change)> {
    pairs.iter().filter_map(move |pair| Some((&*pair.name, Change::of(pair, field)?)))
}

/// Those that are worse by more than `allowed` percent, the worst first.
fn hurt<'a>(pairs: &'a [Pair], field: &'static str, allowed: f64) -> Vec<(&'a str, Change)> {
    let mut found: Vec<_> = changes(pairs, field).filter(|it| it.1.harm() > allowed).collect();
    found.sort_by(|a, b| b.1.harm().total_cmp(&a.1.harm()));
    found
}

pub fn main(arguments: &Arguments) -> Outcome {
    let (old, new) = (record::read(&arguments.old)?, record::read(&arguments.new)?);
    let pairs = Pairs::new(&old, &new);
    if pairs.both.is_empty() && pairs.broken.is_empty() && pairs.mended.is_empty() {
        return Err(Failure::new(&arguments.new, "no shader that compiles is in both files"));
    }
    for (path, records) in [(&arguments.old, &old), (&arguments.new, &new)] {
        let is_missing = |field| records.iter().any(|it| it.ok && it.count(field).is_none());
        if let Some((field, _)) = arguments.fail_on.iter().find(|gate| is_missing(gate.0)) {
            return Err(Failure::new(path, format!("--fail-on needs `{field}`, which is missing")));
        }
    }
    files::print(arguments.text(&pairs))?;

    let mut reasons = Vec::new();
    for &(field, allowed) in &arguments.fail_on {
        reasons.extend(hurt(&pairs.both, field, allowed).into_iter().map(|(name, change)| {
            let Change { old, new, .. } = change;
            format!("{name}: {field} went from {old} to {new}, which is over {allowed}% worse")
        }));
    }
    let broken = pairs.broken.iter().filter(|_| !arguments.fail_on.is_empty());
    reasons.extend(broken.map(|[name, _]| format!("{name} does not compile")));
    let failures: Vec<Failure> =
        reasons.iter().map(|it| Failure::new(&arguments.new, it)).collect();
    Ok(files::report_all(failures.iter().map(Some)))
}

fn totals(pairs: &[Pair], field: &'static str) -> Option<Vec<String>> {
    let all: Vec<Change> = changes(pairs, field).map(|each| each.1).collect();
    let sum = |is_counted: fn(&&Change) -> bool| {
        let each = all.iter().filter(is_counted);
        each.fold(Change { field, old: 0, new: 0 }, |sum, each| Change {
            field,
            old: sum.old + each.old,
            new: sum.new + each.new,
        })
    };
    let (total, affected) = (sum(|_| true), sum(|each| each.old != each.new));
    let count = |sign: f64| all.iter().filter(|each| sign * each.harm() > 0.0).count().to_string();
    let rest = [affected.percent_text(), count(-1.0), count(1.0)];
    let row = [field.into()].into_iter().chain(total.cells()).chain(rest);
    (total.old + total.new > 0).then(|| row.collect())
}

impl Arguments {
    fn section(&self, title: &str, headings: &[&str], rows: Vec<Vec<String>>) -> String {
        match self.format {
            _ if rows.is_empty() => String::new(),
            Format::Text => format!("\n{title}:\n{}", table::format(headings, &rows)),
            Format::Markdown => format!("\n### {title}\n\n{}", table::markdown(headings, &rows)),
        }
    }

    fn text(&self, Pairs { both, broken, mended, removed, added }: &Pairs) -> String {
        let differs =
            |pair: &&Pair| FIELDS.iter().any(|it| pair.old.count(it) != pair.new.count(it));
        let changed = both.iter().filter(differs).count();
        let mut text = format!("{changed} of {} shaders changed.\n", both.len());
        text += &self.section(
            "Totals",
            &["figure", "old", "new", "change", "in those affected", "helped", "hurt"],
            FIELDS.into_iter().filter_map(|field| totals(both, field)).collect(),
        );
        let worst = |field: &'static str| {
            let row = move |(name, change): (&str, Change)| {
                [field.into()].into_iter().chain(change.cells()).chain([name.into()]).collect()
            };
            hurt(both, field, 0.0).into_iter().take(self.worst).map(row)
        };
        let rows = FIELDS.into_iter().flat_map(worst).collect();
        text += &self.section("Hurt most", &["figure", "old", "new", "change", "shader"], rows);
        let rows = broken.iter().cloned().map(Vec::from).collect();
        text += &self.section("Newly failing", &["shader", "error"], rows);
        for (title, names) in [("Compile now", mended), ("Removed", removed), ("Added", added)] {
            text += &self.section(
                title,
                &["shader"],
                names.iter().map(|it| vec![it.clone()]).collect(),
            );
        }
        text
    }
}
