//! Mutates text by words and by lines, so that much of it still parses.

use std::ops::Range;

use fastrand::Rng;

const EDGES: [&str; 16] = [
    "0",
    "1",
    "2",
    "3",
    "8",
    "16",
    "33",
    "64",
    "255",
    "65536",
    "268435456",
    "2147483647",
    "2147483648",
    "4294967295",
    "18446744073709551615",
    "-1",
];

#[derive(Clone, Copy, PartialEq)]
enum Class {
    Word,
    Space,
    Mark,
}

fn class(byte: u8) -> Class {
    match byte {
        b'_' | b'%' | b'@' => Class::Word,
        _ if byte.is_ascii_alphanumeric() => Class::Word,
        _ if byte.is_ascii_whitespace() => Class::Space,
        _ => Class::Mark,
    }
}

/// The run of bytes around `at` that are `alike`.
fn around(text: &[u8], at: usize, alike: impl Fn(u8) -> bool) -> Range<usize> {
    let before = text[..at].iter().rev().take_while(|&&byte| alike(byte)).count();
    at - before..at + text[at..].iter().take_while(|&&byte| alike(byte)).count()
}

fn token(text: &[u8], at: usize) -> Range<usize> {
    around(text, at, |byte| class(byte) == class(text[at]))
}

fn line(text: &[u8], at: usize) -> Range<usize> {
    let line = around(text, at, |byte| byte != b'\n');
    line.start..text.len().min(line.end + 1)
}

/// A token of `text` that could stand where `old` does, if one turns up soon.
fn replacement<'a>(old: &[u8], text: &'a [u8], rng: &mut Rng) -> Option<&'a [u8]> {
    let kind = |first: u8| (class(first), first.is_ascii_digit(), first.is_ascii_punctuation());
    let mut tokens = (0..32).map(|_| &text[token(text, rng.usize(..text.len()))]);
    tokens.find(|&new| new != old && kind(new[0]) == kind(old[0]))
}

/// A place in `donor` that comes after the same few bytes as the end of `before`.
fn sequel(before: &[u8], donor: &[u8], rng: &mut Rng) -> Option<usize> {
    let context = &before[before.len().saturating_sub(rng.usize(1..8))..];
    let places = (0..donor.len()).filter(|&at| donor[..at].ends_with(context));
    rng.choice(places.collect::<Vec<_>>())
}

/// `text`, with one piece changed for a piece of `donor`. Neither is empty.
fn change(text: &[u8], donor: &[u8], rng: &mut Rng) -> Vec<u8> {
    let at = rng.usize(..text.len());
    let at = (at..text.len()).find(|&at| class(text[at]) != Class::Space).unwrap_or(at);
    let (word, row) = (token(text, at), line(text, at));
    let given = &donor[line(donor, rng.usize(..donor.len()))];
    let (range, new): (_, &[u8]) = match rng.u8(..20) {
        0 => (row, &[]),
        1 => (row.start..row.start, given),
        2 => (row, given),
        3 => (word, &[]),
        4..8 if text[word.start].is_ascii_digit() => {
            (word, EDGES[rng.usize(..EDGES.len())].as_bytes())
        }
        12..17 if let Some(at) = sequel(&text[..word.start], donor, rng) => {
            (word, &donor[at..token(donor, at).end])
        }
        17.. if let Some(at) = sequel(&text[..word.start], donor, rng) => {
            (word.start..row.end.max(word.start), &donor[at..line(donor, at).end])
        }
        _ => (word.clone(), replacement(&text[word], donor, rng).unwrap_or_default()),
    };
    [&text[..range.start], new, &text[range.end..]].concat()
}

pub fn cross(text: &[u8], donor: &[u8], out: &mut [u8], seed: u32) -> usize {
    if text.is_empty() || donor.is_empty() {
        return 0;
    }
    let changed = change(text, donor, &mut Rng::with_seed(seed.into()));
    let size = changed.len().min(out.len());
    out[..size].copy_from_slice(&changed[..size]);
    size
}

pub fn mutate(data: &mut [u8], size: usize, max_size: usize, seed: u32) -> usize {
    if size == 0 || seed.is_multiple_of(4) {
        return libfuzzer_sys::fuzzer_mutate(data, size, max_size);
    }
    let text = data[..size].to_vec();
    cross(&text, &text, &mut data[..max_size], seed)
}

/// Makes these the target's mutators.
#[macro_export]
macro_rules! mutate_tokens {
    () => {
        libfuzzer_sys::fuzz_mutator!(|data: &mut [u8], size: usize, max_size: usize, seed: u32| {
            $crate::tokens::mutate(data, size, max_size, seed)
        });
        libfuzzer_sys::fuzz_crossover!(|text: &[u8], donor: &[u8], out: &mut [u8], seed: u32| {
            $crate::tokens::cross(text, donor, out, seed)
        });
    };
}
