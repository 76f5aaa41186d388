//! Preprocessed tokens as text again.

use super::{Kind, Preprocessed, Punctuation, Token};
use crate::Context;

/// Text that compiles to the same shader. Each token stays on a line with its neighbours.
pub fn to_text(context: &Context, preprocessed: &Preprocessed) -> String {
    let (mut text, mut kept) = (String::new(), preprocessed.kept.iter().peekable());
    let mut previous: Option<(Token, &str, u32)> = None;
    for (index, &token) in preprocessed.tokens.iter().enumerate() {
        while let Some((_, directive)) = kept.next_if(|&&(before, _)| before == index) {
            text.extend([if previous.take().is_some() { "\n" } else { "" }, directive, "\n"]);
        }
        if token.kind == Kind::End {
            break;
        }
        let place = context.sources.place(token.span.start);
        let indentation = &place.text[..place.text.len() - place.text.trim_ascii_start().len()];
        let mut line = place.line;
        match previous {
            // A macro's arguments may be on later lines than the rest of its expansion.
            Some((last, file, last_line)) if file == &**place.file && last_line >= line => {
                text.extend((token.is_spaced || would_join(last, token)).then_some(' '));
                line = last_line;
            }
            Some(_) => text.extend(["\n", indentation]),
            None => text.push_str(indentation),
        }
        text.push_str(token.text(&context.names));
        previous = Some((token, place.file, line));
    }
    text.extend(previous.map(|_| '\n'));
    text
}

/// Whether two tokens would be read otherwise with nothing between them.
fn would_join(left: Token, right: Token) -> bool {
    match (left.kind, right.kind) {
        (Kind::Punctuation(Punctuation::Slash), Kind::Punctuation(_)) => true,
        (Kind::Punctuation(first), Kind::Punctuation(second)) => {
            let both = [first.text(), second.text()].concat();
            Punctuation::starting(both.as_bytes()).is_some_and(|(longest, _)| longest != first)
        }
        (Kind::Number, Kind::Punctuation(Punctuation::Dot))
        | (Kind::Punctuation(Punctuation::Dot), Kind::Number) => true,
        (Kind::Punctuation(_), _) | (_, Kind::Punctuation(_)) => false,
        _ => true,
    }
}
