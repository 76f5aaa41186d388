//! The rules that `-M` and `-MD` write.

use std::path::{Path, PathBuf};

/// A rule of make's, which says what `target` is made from.
pub fn rule(target: &str, source: &Path, includes: &[PathBuf]) -> String {
    let mut text = format!("{target}:");
    let mut seen = std::collections::BTreeSet::new();
    for path in std::iter::once(source).chain(includes.iter().map(PathBuf::as_path)) {
        if seen.insert(path) {
            text.extend([" ", &escaped(path)]);
        }
    }
    text + "\n"
}

/// A path as make reads it.
pub fn escaped(path: &Path) -> String {
    let text = path.to_string_lossy().replace('$', "$$");
    text.replace(' ', "\\ ").replace('#', "\\#").replace(char::is_control, "?")
}
