//! Splits a script into lines and words.
//!
//! `#` starts a comment, and a backslash at the end of a line joins the next line to it. Shader
//! text is taken line by line, untouched.

use std::collections::VecDeque;
use std::iter::Peekable;
use std::str::Lines;

use crate::data::Number;
use crate::{Error, Result};

#[derive(Clone)]
pub struct Words<'a> {
    lines: Peekable<Lines<'a>>,
    /// The number of the line last read, from 1.
    pub line: usize,
    /// What is left of the current statement.
    words: VecDeque<&'a str>,
    /// What parts words, as well as spaces.
    punctuation: &'static str,
}

impl<'a> Words<'a> {
    pub fn new(text: &'a str) -> Self {
        Self { lines: text.lines().peekable(), line: 0, words: VecDeque::new(), punctuation: "" }
    }

    /// For VkScript and piglit, whose brackets and commas are only for the eye.
    pub fn with_punctuation(text: &'a str) -> Self {
        Self { punctuation: "(),;", ..Self::new(text) }
    }

    fn raw_line(&mut self) -> Option<&'a str> {
        self.lines.next().inspect(|_| self.line += 1)
    }

    /// The text up to the first line that `ends` it, or to the end of the file.
    pub fn text_until(&mut self, ends: impl Fn(&str) -> bool) -> String {
        let mut text = String::new();
        while let Some(line) = self.lines.next_if(|line| !ends(line)) {
            self.line += 1;
            text.extend([line, "\n"]);
        }
        text
    }

    /// Moves to the next line that has words, and says whether there was one. The current
    /// statement must have been read to its end.
    pub fn next_statement(&mut self) -> Result<bool> {
        self.end_of_statement()?;
        while let Some(line) = self.raw_line() {
            let code = line.split_once('#').map_or(line, |(code, _)| code).trim_end();
            let continued = code.strip_suffix('\\');
            let parts = |it: char| it.is_whitespace() || self.punctuation.contains(it);
            self.words.extend(continued.unwrap_or(code).split(parts).filter(|it| !it.is_empty()));
            if continued.is_none() && !self.words.is_empty() {
                break;
            }
        }
        Ok(!self.words.is_empty())
    }

    pub fn end_of_statement(&self) -> Result<()> {
        self.peek().map_or(Ok(()), |word| Err(unknown("the word", word)))
    }

    /// Inside a block that `END` closes: moves on to the next word, which may be on a later
    /// line, and says whether the block goes on.
    pub fn block_continues(&mut self) -> Result<bool> {
        if self.words.is_empty() && !self.next_statement()? {
            return Err(Error::Failed("END is missing".into()));
        }
        Ok(!self.accept("END"))
    }

    pub fn peek(&self) -> Option<&'a str> {
        self.words.front().copied()
    }

    /// The next word, if the statement has one.
    pub fn optional(&mut self) -> Option<&'a str> {
        self.words.pop_front()
    }

    /// The next word, which is `what`.
    pub fn word(&mut self, what: &str) -> Result<&'a str> {
        self.optional().ok_or_else(|| Error::Failed(format!("{what} is missing")))
    }

    /// Takes `keyword` if it is next.
    pub fn accept(&mut self, keyword: &str) -> bool {
        self.words.pop_front_if(|word| *word == keyword).is_some()
    }

    /// Takes the words of `phrase` if they are all next.
    pub fn accept_phrase(&mut self, phrase: &str) -> bool {
        let count = phrase.split(' ').count();
        let is_next = phrase.split(' ').eq(self.words.iter().copied().take(count));
        self.words.drain(..if is_next { count } else { 0 });
        is_next
    }

    /// What is left of the statement.
    pub fn rest(&mut self) -> Vec<&'a str> {
        self.words.drain(..).collect()
    }

    /// The heading of a section, such as `[test]`, if the statement is one.
    pub fn heading(&mut self) -> Option<String> {
        self.peek().is_some_and(|word| word.starts_with('[')).then(|| self.rest().join(" "))
    }

    /// The text up to the next heading.
    pub fn section_text(&mut self) -> String {
        self.text_until(|line| {
            let code = line.split_once('#').map_or(line, |(code, _)| code).trim_end();
            code.starts_with('[') && !code.starts_with("[[") && code.ends_with(']')
        })
    }

    pub fn expect(&mut self, keyword: &str) -> Result<()> {
        match self.word(keyword)? {
            word if word == keyword => Ok(()),
            word => Err(Error::Unsupported(format!("`{word}` in place of {keyword}"))),
        }
    }

    pub fn number(&mut self) -> Result<Number> {
        self.word("a number")?.parse()
    }

    pub fn integer<T: TryFrom<i128>>(&mut self) -> Result<T> {
        integer(self.word("an integer")?)
    }

    pub fn integers<T: TryFrom<i128> + Copy + Default, const N: usize>(
        &mut self,
    ) -> Result<[T; N]> {
        self.several(Self::integer)
    }

    /// The integer after `keyword`, if that is next.
    pub fn integer_after<T: TryFrom<i128>>(&mut self, keyword: &str) -> Result<Option<T>> {
        self.accept(keyword).then(|| self.integer()).transpose()
    }

    pub fn float(&mut self) -> Result<f32> {
        Ok(self.number()?.to_f64() as f32)
    }

    pub fn floats<const N: usize>(&mut self) -> Result<[f32; N]> {
        self.several(Self::float)
    }

    fn several<T: Copy + Default, const N: usize>(
        &mut self,
        read: fn(&mut Self) -> Result<T>,
    ) -> Result<[T; N]> {
        let mut all = [T::default(); N];
        all.iter_mut().try_for_each(|each| read(self).map(|value| *each = value))?;
        Ok(all)
    }

    pub fn number_is_next(&self) -> bool {
        self.peek().is_some_and(|word| word.parse::<Number>().is_ok())
    }

    /// The rest of the statement: one number or more.
    pub fn numbers(&mut self) -> Result<Vec<Number>> {
        let mut numbers = vec![self.number()?];
        while let Some(word) = self.optional() {
            numbers.push(word.parse()?);
        }
        Ok(numbers)
    }
}

pub fn integer<T: TryFrom<i128>>(word: &str) -> Result<T> {
    match word.parse()? {
        Number::Integer(value) => {
            T::try_from(value).map_err(|_| Error::Failed(format!("{word} is out of range")))
        }
        Number::Float(_) => Err(Error::Failed(format!("{word} is not an integer"))),
    }
}

/// The refusal of a word that is not known, or not supported yet.
pub fn unknown(what: &str, word: &str) -> Error {
    Error::Unsupported(format!("{what} `{word}`"))
}
