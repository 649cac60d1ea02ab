//! The objects of an X file, whatever its form.

use super::tokens::{Token, Tokens};
use crate::error::Fault;
use crate::limits::{self, NAME_CHARS, PATH_BYTES, shortened};
use crate::warnings::quoted;

#[derive(Default)]
pub(super) struct Object {
    /// Its template, in lower case.
    pub kind: String,
    pub name: String,
    /// Counts and indices too: within the limits, a float holds them exactly.
    pub numbers: Vec<f32>,
    /// Its last string.
    pub text: String,
    pub children: Vec<Object>,
}

impl Object {
    /// The kind of `{ name }`, which stands for the object of that name.
    pub const REFERENCE: &str = "{";

    pub fn is(&self, kind: &str) -> bool {
        self.kind == kind
    }

    /// How many numbers and objects it is made of.
    pub fn size(&self) -> u64 {
        1 + self.numbers.len() as u64 + self.children.iter().map(Self::size).sum::<u64>()
    }
}

/// Returns an object that holds all those of the file, which is `length` bytes long.
pub(super) fn read(tokens: &mut impl Tokens, length: usize) -> Result<Object, Fault> {
    let cut_off = || Fault::CutOff {
        section: "objects",
        length,
    };
    let (mut current, mut parents) = (Object::default(), Vec::new());
    let (mut objects, mut numbers) = (0, 0);
    // The words before a `{`.
    let mut next: Option<Object> = None;
    loop {
        let holds_data = !current.is("template") && !current.is(Object::REFERENCE);
        let number = match (tokens.next()?, &mut next) {
            (Token::Word(word), None) if !holds_data => {
                current.name = shortened(&word, NAME_CHARS);
                continue;
            }
            (Token::Word(word), None) => match parse_number(&word) {
                Some(number) => number,
                None => {
                    next = Some(Object {
                        kind: shortened(&word, NAME_CHARS).to_ascii_lowercase(),
                        ..Object::default()
                    });
                    continue;
                }
            },
            (Token::Word(word), Some(next)) if next.name.is_empty() => {
                next.name = shortened(&word, NAME_CHARS);
                continue;
            }
            (Token::Number(number), None) => number,
            (Token::Text(text), None) => {
                current.text = shortened(&text, PATH_BYTES);
                continue;
            }
            (Token::Open, next) => {
                let opened = next.take().unwrap_or_else(|| Object {
                    kind: Object::REFERENCE.into(),
                    ..Object::default()
                });
                parents.push(std::mem::replace(&mut current, opened));
                objects += 1;
                limits::X_OBJECTS.check(objects)?;
                limits::X_DEPTH.check(parents.len() as u64)?;
                continue;
            }
            (Token::Close, None) => {
                // Some exporters write one too many.
                if let Some(parent) = parents.pop() {
                    let closed = std::mem::replace(&mut current, parent);
                    current.children.push(closed);
                }
                continue;
            }
            (Token::End, _) if parents.is_empty() => return Ok(current),
            (Token::End, _) => return Err(cut_off()),
            (_, Some(next)) => {
                let word = quoted(&next.kind);
                let what = format!("{word} is neither a number nor the start of an object");
                return Err(tokens.fault(what));
            }
        };
        numbers += 1;
        limits::X_NUMBERS.check(numbers)?;
        current.numbers.push(number);
    }
}

fn parse_number(word: &str) -> Option<f32> {
    // Microsoft's C library prints NaN as `1.#QNAN0` or `-1.#IND00`.
    let not_a_number = || word.contains("1.#").then_some(f32::NAN);
    word.parse().ok().or_else(not_a_number)
}
