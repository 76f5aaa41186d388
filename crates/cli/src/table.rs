//! Text in columns.

use realgar::listing::printable;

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
    let is_numeric = |column: usize| rows.iter().all(|row| is_number(&row[column]));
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

/// Such as `12`, `+4.5%` or `10/16`; or nothing.
fn is_number(cell: &str) -> bool {
    cell.chars().all(|each| each.is_ascii_digit() || "+-.%/".contains(each))
}

/// The same table for GitHub and the like.
pub fn markdown(headings: &[&str], rows: &[Vec<String>]) -> String {
    let line = |cells: Vec<String>| format!("| {} |\n", cells.join(" | "));
    let is_numeric = |column: usize| rows.iter().all(|row| is_number(&row[column]));
    let rule = |column| if is_numeric(column) { "--:" } else { "---" }.into();
    let cell = |(column, text): (usize, &String)| match is_numeric(column) || text.is_empty() {
        true => text.clone(),
        false => code_span(text).replace('|', "\\|"),
    };
    let mut text = line(headings.iter().map(|&heading| heading.into()).collect());
    text += &line((0..headings.len()).map(rule).collect());
    text.extend(rows.iter().map(|row| line(row.iter().enumerate().map(cell).collect())));
    text
}

/// Markdown in which nothing is markup, a link or a mention.
fn code_span(text: &str) -> String {
    let longest = text.split(|each| each != '`').map(str::len).max().unwrap_or(0);
    let (fence, gap) = ("`".repeat(longest + 1), if longest > 0 { " " } else { "" });
    format!("{fence}{gap}{}{gap}{fence}", printable(text))
}
