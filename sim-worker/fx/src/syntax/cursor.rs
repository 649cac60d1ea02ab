//! The tokens that the parser has not yet read.

use std::collections::HashSet;

use super::token::{Kind, Token};
use super::tree::{Name, TypeName};
use crate::error::{Fault, Place, Result};
use crate::limits;
use crate::types::Type;

pub(super) struct Cursor {
    /// The next comes last.
    tokens: Vec<Token>,
    end: Token,
    depth: usize,
    pub declared_types: HashSet<Name>,
    pub assigned: HashSet<Name>,
}

impl Cursor {
    pub fn new(mut tokens: Vec<Token>) -> Self {
        let end = Token {
            kind: Kind::End,
            text: "".into(),
            at: tokens.last().map(|last| last.at).unwrap_or_default(),
            starts_line: true,
            follows_space: true,
            is_spent: false,
        };
        tokens.reverse();
        Self {
            tokens,
            end,
            depth: 0,
            declared_types: HashSet::new(),
            assigned: HashSet::new(),
        }
    }

    pub fn peek(&self, ahead: usize) -> &Token {
        self.tokens.iter().nth_back(ahead).unwrap_or(&self.end)
    }

    pub fn at(&self) -> Place {
        self.peek(0).at
    }

    pub fn take(&mut self) -> Token {
        self.tokens.pop().unwrap_or_else(|| self.end.clone())
    }

    pub fn eat(&mut self, text: &str) -> bool {
        self.tokens.pop_if(|next| next.is(text)).is_some()
    }

    /// The words of the effect framework may be in any case.
    pub fn eat_any_case(&mut self, word: &str) -> bool {
        (self
            .tokens
            .pop_if(|next| next.text.eq_ignore_ascii_case(word)))
        .is_some()
    }

    /// The end of annotations may be joined to the `=` after it.
    pub fn eat_closing_angle(&mut self) -> bool {
        match self.tokens.last_mut() {
            Some(next) if next.is(">=") => next.text = "=".into(),
            _ => return self.eat(">"),
        }
        true
    }

    pub fn expect(&mut self, text: &str) -> Result<()> {
        match self.eat(text) {
            true => Ok(()),
            false => Err(self.unexpected(&format!("`{text}`"))),
        }
    }

    pub fn unexpected(&self, expected: &str) -> Fault {
        let found = match self.peek(0) {
            Token {
                kind: Kind::End, ..
            } => "the end".into(),
            token => format!("`{}`", token.text),
        };
        self.at()
            .fault(format!("expected {expected}, but found {found}"))
    }

    pub fn neither(&self, first: &str, second: &str) -> Fault {
        self.unexpected(&format!("`{first}` or `{second}`"))
    }

    pub fn eat_name(&mut self) -> Option<Name> {
        Some(self.tokens.pop_if(|next| next.kind == Kind::Word)?.text)
    }

    pub fn name(&mut self) -> Result<Name> {
        self.eat_name().ok_or_else(|| self.unexpected("a name"))
    }

    pub fn type_at(&self, ahead: usize) -> Option<TypeName> {
        let word = &self.peek(ahead).text;
        match self.declared_types.contains(word) {
            true => Some(TypeName::Declared(word.clone())),
            false => Type::built_in(word).map(TypeName::BuiltIn),
        }
    }

    pub fn nested<T>(&mut self, parse: impl FnOnce(&mut Self) -> Result<T>) -> Result<T> {
        self.depth += 1;
        (limits::NESTING.check(self.depth)).map_err(|fault| fault.or_at(self.at()))?;
        let parsed = parse(self);
        self.depth -= 1;
        parsed
    }

    /// Items with commas between them, and perhaps one after the last, up to and with `close`.
    pub fn list<T>(
        &mut self,
        close: &str,
        item: impl Fn(&mut Self) -> Result<T>,
    ) -> Result<Vec<T>> {
        let mut items = Vec::new();
        while !self.eat(close) {
            items.push(item(self)?);
            if !self.peek(0).is(close) && !self.eat(",") {
                return Err(self.neither(",", close));
            }
        }
        Ok(items)
    }
}
