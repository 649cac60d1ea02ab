//! The tokens of both forms of X. Separators and GUIDs are dropped: counts give the structure.

use std::borrow::Cow;

use encoding_rs::{Encoding, SHIFT_JIS};

use crate::error::Fault;
use crate::reader::{Reader, until_nul};
use crate::source::likeliest;

/// Nothing says what code page a file is in. A wrong guess that loses no byte does no harm, since
/// textures are also looked for under the other readings of their names.
pub(super) fn decode(bytes: &[u8]) -> Cow<'_, str> {
    if let Some((marked, _)) = Encoding::for_bom(bytes) {
        return marked.decode(bytes).0;
    }
    let japanese = || SHIFT_JIS.decode_without_bom_handling_and_without_replacement(bytes);
    let unicode = str::from_utf8(bytes).ok().map(Cow::from);
    unicode
        .or_else(japanese)
        .unwrap_or_else(|| likeliest(bytes))
}

pub(super) enum Token<'a> {
    /// A name; in the text form, also a number.
    Word(Cow<'a, str>),
    Number(f32),
    Text(Cow<'a, str>),
    Open,
    Close,
    End,
}

pub(super) trait Tokens {
    fn next(&mut self) -> Result<Token<'_>, Fault>;

    /// An error at the last token.
    fn fault(&self, what: String) -> Fault;
}

pub(super) struct TextTokens<'a> {
    text: &'a str,
    rest: &'a str,
}

impl<'a> TextTokens<'a> {
    pub fn new(text: &'a str) -> Self {
        let start = text.trim_start();
        let header = start.get(..super::HEADER_BYTES);
        let rest = &start[header.filter(|h| h.starts_with("xof ")).map_or(0, str::len)..];
        Self { text, rest }
    }

    /// Moves past the next of `ends`, and returns what came before it.
    fn until(&mut self, ends: &[char]) -> &'a str {
        let (before, after) = self.rest.split_once(ends).unwrap_or((self.rest, ""));
        self.rest = after;
        before
    }
}

fn separates(c: char) -> bool {
    c <= ' ' || matches!(c, ',' | ';' | '\u{a0}' | '\u{3000}')
}

impl Tokens for TextTokens<'_> {
    #[inline]
    fn next(&mut self) -> Result<Token<'_>, Fault> {
        loop {
            let start = self.rest.trim_start_matches(separates);
            let mut chars = start.chars();
            let first = chars.next();
            self.rest = chars.as_str();
            return Ok(match first {
                None => Token::End,
                Some('{') => Token::Open,
                Some('}') => Token::Close,
                Some('"') => Token::Text(self.until(&['"']).into()),
                Some('<') => {
                    self.until(&['>']);
                    continue;
                }
                Some('#' | '/') => {
                    self.until(&['\n', '\r']);
                    continue;
                }
                Some(_) => {
                    let end = start.find(|c| separates(c) || matches!(c, '{' | '}' | '"' | '/'));
                    let (word, rest) = start.split_at(end.unwrap_or(start.len()));
                    self.rest = rest;
                    Token::Word(word.into())
                }
            });
        }
    }

    fn fault(&self, what: String) -> Fault {
        let before = &self.text[..self.text.len() - self.rest.len()];
        let line = before.lines().count();
        Fault::Syntax { line, what }
    }
}

pub(super) struct BinaryTokens<'a> {
    file: Reader<'a>,
    wide_floats: bool,
    /// What is left of the list that is being read.
    integers: u32,
    floats: u32,
}

impl<'a> BinaryTokens<'a> {
    pub fn new(data: &'a [u8], wide_floats: bool) -> Self {
        let mut file = Reader::new(data);
        file.section = "objects";
        Self {
            file,
            wide_floats,
            integers: 0,
            floats: 0,
        }
    }

    fn string(&mut self) -> Result<Cow<'static, str>, Fault> {
        let length = self.file.get::<u32>()? as usize;
        Ok(decode(until_nul(self.file.bytes(length)?))
            .into_owned()
            .into())
    }
}

impl Tokens for BinaryTokens<'_> {
    #[inline]
    fn next(&mut self) -> Result<Token<'_>, Fault> {
        loop {
            if self.integers > 0 {
                self.integers -= 1;
                return Ok(Token::Number(self.file.get::<u32>()? as f32));
            }
            if self.floats > 0 {
                self.floats -= 1;
                return Ok(Token::Number(match self.wide_floats {
                    true => self.file.get::<f64>()? as f32,
                    false => self.file.get()?,
                }));
            }
            let Ok(code) = self.file.get::<u16>() else {
                return Ok(Token::End);
            };
            match code {
                1 => return self.string().map(Token::Word),
                2 => return self.string().map(Token::Text),
                3 => self.integers = 1,
                5 => drop(self.file.bytes(16)?),
                6 => self.integers = self.file.get()?,
                7 => self.floats = self.file.get()?,
                10 => return Ok(Token::Open),
                11 => return Ok(Token::Close),
                31 => return Ok(Token::Word("template".into())),
                // Padding, punctuation, and the types in templates.
                0 | 12..=20 | 40..=52 => {}
                _ => return Err(self.fault(format!("unknown token {code}"))),
            }
        }
    }

    fn fault(&self, what: String) -> Fault {
        self.file.damaged(format_args!("{what}"))
    }
}
