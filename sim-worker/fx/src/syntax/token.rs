//! Splits text into tokens. Nothing is an error yet, since it may lie in a part that is left out.

use std::rc::Rc;

use encoding_rs::SHIFT_JIS;

use crate::error::Place;

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Kind {
    Word,
    Number,
    /// With its quotes.
    Text,
    /// Punctuation, or a stray character.
    Mark,
    End,
}

#[derive(Clone, Debug)]
pub(super) struct Token {
    pub kind: Kind,
    pub text: Rc<str>,
    pub at: Place,
    pub starts_line: bool,
    pub follows_space: bool,
    /// It names a macro, but came out of that very macro.
    pub is_spent: bool,
}

impl Token {
    pub fn is(&self, text: &str) -> bool {
        &*self.text == text
    }

    pub fn replaced(&self, kind: Kind, text: &str) -> Self {
        let text = text.into();
        Self {
            kind,
            text,
            ..self.clone()
        }
    }
}

const LONG_MARKS: [&str; 20] = [
    "<<=", ">>=", "##", "++", "--", "&&", "||", "<<", ">>", "<=", ">=", "==", "!=", "+=", "-=",
    "*=", "/=", "%=", "&=", "|=",
];

pub(super) fn split(text: &str, file: u32) -> Vec<Token> {
    let (text, line_starts) = spliced(text);
    let (mut tokens, mut rest) = (Vec::new(), text.as_str());
    let (mut starts_line, mut follows_space) = (true, true);
    while let Some(first) = rest.chars().next() {
        let (kind, length) = next(rest, first);
        if let Some(kind) = kind {
            let offset = text.len() - rest.len();
            let line = line_starts.partition_point(|&start| start <= offset) as u32;
            tokens.push(Token {
                kind,
                text: rest[..length].into(),
                at: Place { file, line },
                starts_line,
                follows_space,
                is_spent: false,
            });
        }
        follows_space = kind.is_none();
        starts_line = first == '\n' || starts_line && follows_space;
        rest = &rest[length..];
    }
    tokens
}

/// Joins the lines that end in a backslash. Also returns where each of the old lines starts.
fn spliced(text: &str) -> (String, Vec<usize>) {
    let (mut joined, mut starts) = (String::with_capacity(text.len() + 1), Vec::new());
    for line in text
        .lines()
        .flat_map(|line| line.trim_end_matches('\r').split('\r'))
    {
        starts.push(joined.len());
        match line.strip_suffix('\\') {
            Some(continued) => joined.push_str(continued),
            None => joined.extend([line, "\n"]),
        }
    }
    (joined, starts)
}

/// The kind and the length of what comes first. Spaces and comments have no kind.
fn next(rest: &str, first: char) -> (Option<Kind>, usize) {
    let is_padding = first.is_whitespace() || first.is_control() || first == '\u{feff}';
    let after_point = rest.strip_prefix('.').unwrap_or(rest);
    if is_padding {
        (None, first.len_utf8())
    } else if rest.starts_with("//") {
        (None, rest.find('\n').unwrap_or(rest.len()))
    } else if let Some(comment) = rest.strip_prefix("/*") {
        (None, comment.find("*/").map_or(rest.len(), |end| end + 4))
    } else if after_point.starts_with(|c: char| c.is_ascii_digit()) {
        (Some(Kind::Number), number_length(rest))
    } else if first.is_ascii_alphabetic() || first == '_' {
        (Some(Kind::Word), word_length(rest))
    } else if first == '"' {
        text_length(rest)
    } else {
        let long = LONG_MARKS.iter().find(|mark| rest.starts_with(**mark));
        (
            Some(Kind::Mark),
            long.map_or(first.len_utf8(), |it| it.len()),
        )
    }
}

fn word_length(rest: &str) -> usize {
    let ends = |c: char| !c.is_ascii_alphanumeric() && c != '_';
    rest.find(ends).unwrap_or(rest.len())
}

fn number_length(rest: &str) -> usize {
    let mut length = word_length(rest);
    // A number may have a swizzle, as in `1.xxx`.
    if let Some(fraction) = rest[length..].strip_prefix('.')
        && !fraction.starts_with(['x', 'y', 'z', 'w', 'r', 'g', 'b', 'a'])
    {
        length += 1 + word_length(fraction);
    }
    if rest[..length].ends_with(['e', 'E'])
        && !rest.starts_with("0x")
        && let Some(exponent) = rest[length..].strip_prefix(['+', '-'])
    {
        length += 1 + word_length(exponent);
    }
    length
}

/// A string with no end is one stray mark, as far as its line goes.
fn text_length(rest: &str) -> (Option<Kind>, usize) {
    let (mut is_escaped, mut before) = (false, '"');
    for (at, c) in rest.char_indices().skip(1) {
        match c {
            '\n' => return (Some(Kind::Mark), at),
            '"' if !is_escaped => return (Some(Kind::Text), at + 1),
            _ => is_escaped = c == '\\' && !is_escaped && !ends_in_backslash(before),
        }
        before = c;
    }
    (Some(Kind::Mark), rest.len())
}

/// Direct3D's compiler reads bytes, so authors double the backslash that such a character ends in.
fn ends_in_backslash(c: char) -> bool {
    !c.is_ascii()
        && SHIFT_JIS
            .encode(c.encode_utf8(&mut [0; 4]))
            .0
            .ends_with(b"\\")
}

/// What a string token stands for. An unknown escape is kept, since it is mostly part of a path.
pub(super) fn unquoted(token: &str) -> String {
    let (mut text, mut chars) = (String::new(), token[1..token.len() - 1].chars().peekable());
    while let Some(c) = chars.next() {
        let escaped = chars.next_if(|next| c == '\\' && matches!(next, '\\' | '"'));
        text.push(escaped.unwrap_or(c));
        chars.next_if(|&next| next == '\\' && ends_in_backslash(c));
    }
    text
}
