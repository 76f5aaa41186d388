//! Tokens.

use crate::names::{Name, Names};
use crate::source::Span;

#[derive(Clone, Copy, Debug)]
pub struct Token {
    pub kind: Kind,
    /// Whether white space comes before it.
    pub is_spaced: bool,
    /// Whether it names a macro that was being expanded when it was met, and so stays as it is.
    pub is_inert: bool,
    /// The text of a word, a number or a string.
    pub name: Name,
    pub span: Span,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    Identifier,
    Number,
    Text,
    Punctuation(Punctuation),
    /// A character that GLSL has no use for.
    Stray,
    EndOfLine,
    End,
    /// Only after the preprocessor: a word that the language has at that point.
    Keyword,
    Reserved,
    /// Only in a macro's body: a parameter, by its index.
    Parameter(u8),
    /// Only while expanding: the macro of this name may be expanded again.
    EndOfMacro,
}

impl Token {
    pub fn new(kind: Kind, name: Name, span: Span) -> Self {
        Self { kind, is_spaced: true, is_inert: false, name, span }
    }

    pub fn is(self, punctuation: Punctuation) -> bool {
        self.kind == Kind::Punctuation(punctuation)
    }

    pub fn ends_line(self) -> bool {
        matches!(self.kind, Kind::EndOfLine | Kind::End)
    }

    pub fn text(self, names: &Names) -> &str {
        match self.kind {
            Kind::Punctuation(punctuation) => punctuation.text(),
            _ => &names[self.name],
        }
    }

    /// As an error message calls it.
    pub fn describe(self, names: &Names) -> String {
        match self.kind {
            Kind::EndOfLine => "the end of the line".into(),
            Kind::End => "the end of the text".into(),
            Kind::Stray => format!("the character `{}`", self.text(names).escape_default()),
            Kind::Keyword => format!("the keyword `{}`", self.text(names)),
            Kind::Reserved => format!("the reserved word `{}`", self.text(names)),
            _ => format!("`{}`", self.text(names)),
        }
    }
}

macro_rules! punctuation {
    ($($name:ident [$($byte:literal)+])*) => {
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        pub enum Punctuation { $($name,)* }

        impl Punctuation {
            pub fn text(self) -> &'static str {
                let bytes: &[u8] = match self { $(Self::$name => &[$($byte),+],)* };
                str::from_utf8(bytes).expect("punctuation is ASCII")
            }

            /// The longest one that `bytes` start with, and its length.
            pub fn starting(bytes: &[u8]) -> Option<(Self, usize)> {
                match bytes {
                    $([$($byte,)+ ..] => Some((Self::$name, [$($byte),+].len())),)*
                    _ => None,
                }
            }
        }
    };
}

punctuation! {
    ShiftLeftAssign [b'<' b'<' b'=']  ShiftRightAssign [b'>' b'>' b'=']
    ShiftLeft [b'<' b'<']  ShiftRight [b'>' b'>']  LessEqual [b'<' b'=']  GreaterEqual [b'>' b'=']
    Equal [b'=' b'=']  NotEqual [b'!' b'=']  AndAnd [b'&' b'&']  OrOr [b'|' b'|']
    XorXor [b'^' b'^']  PlusPlus [b'+' b'+']  MinusMinus [b'-' b'-']  Paste [b'#' b'#']
    PlusAssign [b'+' b'=']  MinusAssign [b'-' b'=']  StarAssign [b'*' b'=']
    SlashAssign [b'/' b'=']  PercentAssign [b'%' b'=']  AndAssign [b'&' b'=']
    OrAssign [b'|' b'=']  XorAssign [b'^' b'=']
    Open [b'(']  Close [b')']  OpenBracket [b'[']  CloseBracket [b']']  OpenBrace [b'{']
    CloseBrace [b'}']  Dot [b'.']  Comma [b',']  Colon [b':']  Semicolon [b';']  Question [b'?']
    Assign [b'=']  Plus [b'+']  Minus [b'-']  Star [b'*']  Slash [b'/']  Percent [b'%']
    Less [b'<']  Greater [b'>']  And [b'&']  Or [b'|']  Xor [b'^']  Not [b'!']  Tilde [b'~']
    Hash [b'#']
}

impl Punctuation {
    /// How tightly it binds as a binary operator, from 1.
    pub fn precedence(self) -> Option<u8> {
        use Punctuation::*;
        Some(match self {
            OrOr => 1,
            XorXor => 2,
            AndAnd => 3,
            Or => 4,
            Xor => 5,
            And => 6,
            Equal | NotEqual => 7,
            Less | Greater | LessEqual | GreaterEqual => 8,
            ShiftLeft | ShiftRight => 9,
            Plus | Minus => 10,
            Star | Slash | Percent => 11,
            _ => return None,
        })
    }

    /// The operator of a compound assignment.
    pub fn compounded(self) -> Option<Self> {
        use Punctuation::*;
        Some(match self {
            PlusAssign => Plus,
            MinusAssign => Minus,
            StarAssign => Star,
            SlashAssign => Slash,
            PercentAssign => Percent,
            AndAssign => And,
            OrAssign => Or,
            XorAssign => Xor,
            ShiftLeftAssign => ShiftLeft,
            ShiftRightAssign => ShiftRight,
            _ => return None,
        })
    }
}
