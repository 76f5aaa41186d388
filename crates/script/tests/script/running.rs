//! Runs scripts on the interpreter.

use realgar_script::{Engine, Error};

/// The suffix tells the language.
pub fn run(suffix: &str, text: &str) -> Result<(), Error> {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("script").with_extension(suffix);
    std::fs::write(&path, text).unwrap();
    realgar_script::run(&realgar_script::load(&path)?, &Default::default(), Engine::Interpreter)
}

/// Asserts that the script passes, and that it fails after each change of a word or a phrase.
#[track_caller]
pub fn check(suffix: &str, text: &str, changes: &[(&str, &str)]) {
    assert_eq!(run(suffix, text), Ok(()));
    for (from, to) in changes {
        let outcome = run(suffix, &text.replacen(from, to, 1));
        assert!(matches!(outcome, Err(Error::Failed(_))), "with `{to}` for `{from}`: {outcome:?}");
    }
}

#[track_caller]
pub fn assert_unsupported(suffix: &str, text: &str, word: &str) {
    let outcome = run(suffix, text);
    assert!(matches!(&outcome, Err(Error::Unsupported(why)) if why.contains(word)), "{outcome:?}");
}
