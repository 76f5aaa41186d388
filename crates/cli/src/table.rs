//! Text in columns.

/// Numbers go to the right. A control character in a cell is shown as its escape.
pub fn format(headings: &[&str], rows: &[Vec<String>]) -> String {
    let headings: Vec<String> = headings.iter().map(|&heading| heading.into()).collect();
    let all: Vec<Vec<String>> = [&headings]
        .into_iter()
        .chain(rows)
        .map(|row| row.iter().map(|cell| printable(cell)).collect())
        .collect();
    let width =
        |column: usize| all.iter().map(|row| row[column].chars().count()).max().unwrap_or(0);
    let is_numeric = |column: usize| rows.iter().all(|row| row[column].parse::<u64>().is_ok());
    let columns: Vec<(usize, bool)> =
        (0..headings.len()).map(|column| (width(column), is_numeric(column))).collect();
    let line = |row: &Vec<String>| {
        let pad = |(cell, &(width, is_numeric)): (&String, &(usize, bool))| {
            if is_numeric { format!("{cell:>width$}") } else { format!("{cell:width$}") }
        };
        row.iter().zip(&columns).map(pad).collect::<Vec<_>>().join("  ").trim_end().to_owned()
            + "\n"
    };
    all.iter().map(line).collect()
}

/// Text from a user's file, which must stay on its line and not steer the terminal.
pub fn printable(text: &str) -> String {
    text.chars()
        .map(
            |each| {
                if each.is_control() { each.escape_default().to_string() } else { each.to_string() }
            },
        )
        .collect()
}
