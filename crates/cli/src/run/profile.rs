//! Where a run spent its instructions.

use std::collections::BTreeMap;

use realgar::listing::{Listing, Place};
use realgar_device::{Cost, Visits};

use crate::table;

#[derive(Clone, Copy, Default)]
struct Tally {
    instructions: u64,
    /// The lanes that were active in vector instructions, and those that could have been.
    active: u64,
    possible: u64,
}

impl Tally {
    fn add(&mut self, visits: &Visits) {
        let format = visits.bundle.first.info().format;
        self.instructions += visits.count;
        if format.is_valu() || visits.bundle.first.reads(visits.target).any(|it| it.0.is_vgpr()) {
            self.active += visits.lanes;
            self.possible += visits.count * u64::from(visits.target.lanes());
        }
    }

    fn of<'a>(all: impl IntoIterator<Item = &'a Visits>) -> Self {
        let mut tally = Self::default();
        all.into_iter().for_each(|visits| tally.add(visits));
        tally
    }

    fn row(self, total: Self, place: String, text: &str) -> Vec<String> {
        let percent = |part: u64, whole: u64| match whole {
            0 => String::new(),
            _ => format!("{:.1}%", 100.0 * part as f64 / whole as f64),
        };
        let share = percent(self.instructions, total.instructions);
        vec![
            self.instructions.to_string(),
            share,
            percent(self.active, self.possible),
            place,
            text.into(),
        ]
    }
}

/// A row for each source line, or for each instruction if there are no lines.
pub fn table(cost: &Cost, listing: Option<&Listing>) -> String {
    let (total, mut lines) = (Tally::of(&cost.profile), BTreeMap::<Option<Place>, Tally>::new());
    for visits in &cost.profile {
        lines.entry(listing.and_then(|it| it.place_at(visits.offset))).or_default().add(visits);
    }
    let of_instruction = |visits: &Visits| {
        let text = visits.bundle.text(visits.target, None).to_string();
        Tally::of([visits]).row(total, format!("{:#06x}", visits.offset), &text)
    };
    let of_line = |(place, tally): (&Option<Place>, &Tally)| match place.zip(listing) {
        Some((place, all)) => tally.row(total, place.to_string(), &all.excerpt(place)),
        None => tally.row(total, "(no line)".into(), ""),
    };
    let (mut rows, [place, text]): (Vec<_>, _) = match lines.keys().any(Option::is_some) {
        true => (lines.iter().map(of_line).collect(), ["line", "source"]),
        false => (cost.profile.iter().map(of_instruction).collect(), ["offset", "code"]),
    };
    rows.push(total.row(total, "total".into(), ""));
    table::format(&["instructions", "share", "active lanes", place, text], &rows)
}
