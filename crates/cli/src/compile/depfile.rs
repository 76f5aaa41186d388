//! The rules that `-M` and `-MD` write.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

/// A rule of make's, which says what `target` is made from; and if `is_phony`, an empty one for
/// each header.
pub fn rule(target: &str, source: &Path, includes: &[PathBuf], is_phony: bool) -> String {
    let mut seen = BTreeSet::from([source]);
    let headers = includes.iter().filter(|path| seen.insert(path)).map(|path| escaped(path));
    let headers: Vec<String> = headers.collect();
    let mut text = format!("{target}: {}", escaped(source));
    text.extend(headers.iter().map(|header| format!(" {header}")));
    text.extend(headers.iter().filter(|_| is_phony).map(|header| format!("\n{header}:")));
    text + "\n"
}

/// A path as make reads it. On Windows, it knows the colon of a drive.
pub fn escaped(path: &Path) -> String {
    let text = path.to_string_lossy().replace('$', "$$");
    let text = if cfg!(windows) { text } else { text.replace(':', "\\:") };
    text.replace(' ', "\\ ").replace('#', "\\#").replace(char::is_control, "?")
}
