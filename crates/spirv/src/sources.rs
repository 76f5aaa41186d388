//! The source text that a module carries, numbered as its line instructions count it.

use std::collections::BTreeMap;

use rustc_hash::FxHashMap;
use spirv::Op;

use crate::Result;
use crate::module::{self, HEADER_WORDS, Instruction};

/// The instruction set that DXC, Slang and `glslang -gV` use for lines, without its version; and
/// its numbers.
pub const DEBUG_SET: &str = "NonSemantic.Shader.DebugInfo.";
pub const DEBUG_SOURCE: u32 = 35;
const DEBUG_SOURCE_CONTINUED: u32 = 102;
pub const DEBUG_LINE: u32 = 103;
pub const DEBUG_NO_LINE: u32 = 104;

const AMBIGUOUS: &str = "(several lines have this number)";

/// By the name of the file, and then by the number of the line.
pub type Sources = BTreeMap<String, BTreeMap<u32, String>>;

pub fn sources(bytes: &[u8]) -> Result<Sources> {
    let words = module::words(bytes)?;
    let (mut strings, mut debug_set) = (FxHashMap::default(), None);
    let (mut files, mut position) = (Vec::<(String, String)>::new(), HEADER_WORDS);
    while position < words.len() {
        let instruction = Instruction::at(&words, position)?;
        position = instruction.end();
        // A string is taken once as text, so that the result is no larger than the module.
        let mut text = |id: &u32| strings.remove(id).unwrap_or_default();
        let (name, text) = match (instruction.op, instruction.operands) {
            (Op::Function, _) => break,
            (Op::Source, [_, _, name, _, ..]) => (Some(name), instruction.string(3)),
            (Op::SourceContinued, _) => (None, instruction.string(0)),
            (Op::ExtInst, [_, _, set, rest @ ..]) if Some(set) == debug_set => match rest {
                [DEBUG_SOURCE, name, id] => (Some(name), text(id)),
                [DEBUG_SOURCE_CONTINUED, id] => (None, text(id)),
                _ => continue,
            },
            (Op::String, &[id, ..]) => {
                strings.insert(id, instruction.string(1));
                continue;
            }
            (Op::ExtInstImport, [id, ..]) if instruction.string(1).starts_with(DEBUG_SET) => {
                debug_set = Some(id);
                continue;
            }
            _ => continue,
        };
        match name {
            Some(id) => files.push((strings.remove(id).unwrap_or_default(), text)),
            None => files.last_mut().into_iter().for_each(|file| file.1 += &text),
        }
    }
    let mut sources = Sources::new();
    files.iter().for_each(|(name, text)| number(name, text, &mut sources));
    Ok(sources)
}

/// Files each line under the name and the number that any `#line` before it has given it.
fn number(name: &str, text: &str, sources: &mut Sources) {
    let (mut file, mut number) = (sources.entry(name.into()).or_default(), 1u32);
    for line in text.lines() {
        let Some((next, other)) = line_directive(line) else {
            // Strings that were joined may each count from 1. Only lines of code matter.
            let known = file.entry(number).or_default();
            if is_code(known) && is_code(line) && known != line {
                *known = AMBIGUOUS.into();
            } else if !is_code(known) {
                *known = line.into();
            }
            number = number.wrapping_add(1);
            continue;
        };
        number = next;
        if let Some(other) = other {
            file = sources.entry(other.into()).or_default();
        }
    }
}

fn is_code(line: &str) -> bool {
    !line.trim().is_empty() && !["#", "//"].iter().any(|start| line.trim_start().starts_with(start))
}

fn line_directive(line: &str) -> Option<(u32, Option<&str>)> {
    let rest = line.trim_start().strip_prefix('#')?.trim_start().strip_prefix("line")?;
    Some((rest.split_whitespace().next()?.parse().ok()?, rest.split('"').nth(1)))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn line_directives_renumber_and_rename_and_a_clash_shows_no_wrong_text() {
        let (text, mut all) =
            ("// made\n#line 1\na;\nb;\n# line 9 \"h\"\nc;\n#line 2 \"f\"\nd;", Sources::new());
        number("f", text, &mut all);
        assert_eq!([&all["f"][&1], &all["f"][&2], &all["h"][&9]], ["a;", AMBIGUOUS, "c;"]);
    }
}
