//! Collects many panics in one run.
//!
//! With `PANICS=FOLDER` a panic does not end the process, which would have to load its corpus
//! again. The folder gets the smallest input for each place that panics, and the message.

use std::fs;
use std::panic::{self, AssertUnwindSafe, PanicHookInfo};
use std::path::PathBuf;
use std::sync::{LazyLock, Mutex};

/// Enough of a message to tell apart the faults that show in one place.
const TELLING_LETTERS: usize = 40;

/// The name of the last panic's files, and its message.
static LAST: Mutex<(String, String)> = Mutex::new((String::new(), String::new()));

static FOLDER: LazyLock<Option<PathBuf>> = LazyLock::new(|| {
    let folder = std::env::var_os("PANICS")?;
    fs::create_dir_all(&folder).unwrap();
    panic::set_hook(Box::new(note));
    Some(folder.into())
});

fn note(info: &PanicHookInfo) {
    let place = info.location().unwrap();
    let file = place.file().rsplit("crates/").next().unwrap().replace('/', "-");
    let words = info.payload_as_str().unwrap_or_default().chars();
    let gist: String = words.filter(char::is_ascii_alphabetic).take(TELLING_LETTERS).collect();
    *LAST.lock().unwrap() = (format!("{file}-{}-{gist}", place.line()), format!("{info}\n"));
}

pub fn run(input: &[u8], target: impl FnOnce(&[u8])) {
    let Some(folder) = &*FOLDER else { return target(input) };
    if panic::catch_unwind(AssertUnwindSafe(|| target(input))).is_err() {
        let (name, message) = &*LAST.lock().unwrap();
        let path = folder.join(name);
        if path.metadata().map_or(true, |known| known.len() > input.len() as u64) {
            fs::write(path, input).unwrap();
            fs::write(folder.join(format!("{name}.txt")), message).unwrap();
        }
    }
}
