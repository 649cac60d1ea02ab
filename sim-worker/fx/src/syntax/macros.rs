//! C's macros.

use std::collections::{HashMap, HashSet};
use std::rc::Rc;

use super::token::{self, Kind, Token};
use crate::error::{Result, fail};
use crate::limits;

struct Macro {
    /// `None` if it is used without brackets.
    parameters: Option<HashMap<Rc<str>, usize>>,
    body: Vec<Token>,
}

enum Pending {
    Token(Token),
    /// All that a macro stood for has been read.
    EndOf(Rc<str>),
}

#[derive(Default)]
pub(super) struct Macros {
    defined: HashMap<Rc<str>, Rc<Macro>>,
    /// Those that are being expanded, and so cannot be again.
    active: HashSet<Rc<str>>,
    tokens_made: usize,
}

impl Macros {
    /// Takes what follows `#define`.
    pub fn define(&mut self, line: &[Token]) -> Result<()> {
        let [
            name @ Token {
                kind: Kind::Word, ..
            },
            rest @ ..,
        ] = line
        else {
            fail!("#define needs a name");
        };
        let (mut parameters, mut body) = (None, rest);
        if rest
            .first()
            .is_some_and(|it| it.is("(") && !it.follows_space)
        {
            let Some(end) = rest.iter().position(|it| it.is(")")) else {
                fail!("the parameters of the macro {} have no end", name.text);
            };
            let names = rest[1..end].iter().filter(|it| !it.is(","));
            parameters = Some(names.map(|it| it.text.clone()).zip(0..).collect());
            body = &rest[end + 1..];
        }
        let body = body.to_vec();
        (self.defined).insert(name.text.clone(), Macro { parameters, body }.into());
        Ok(())
    }

    pub fn undefine(&mut self, name: &str) {
        self.defined.remove(name);
    }

    pub fn has(&self, name: &str) -> bool {
        self.defined.contains_key(name)
    }

    pub fn expand(&mut self, tokens: Vec<Token>, depth: usize) -> Result<Vec<Token>> {
        limits::NESTING.check(depth)?;
        self.count(tokens.len())?;
        let mut pending = Vec::from_iter(tokens.into_iter().rev().map(Pending::Token));
        let mut done = Vec::new();
        while let Some(mut token) = self.take(&mut pending) {
            token.is_spent |= self.active.contains(&token.text);
            let named = self.defined.get(&token.text).filter(|_| !token.is_spent);
            let is_called = || {
                let mut tokens = pending.iter().rev().filter_map(|it| match it {
                    Pending::Token(token) => Some(token),
                    Pending::EndOf(_) => None,
                });
                tokens.next().is_some_and(|next| next.is("("))
            };
            let Some(used) = named.filter(|it| it.parameters.is_none() || is_called()) else {
                done.push(token);
                continue;
            };
            let made = self.replacement(&used.clone(), &token, &mut pending, depth);
            let made = made.map_err(|fault| fault.or_at(token.at))?;
            self.active.insert(token.text.clone());
            pending.push(Pending::EndOf(token.text));
            pending.extend(made.into_iter().rev().map(Pending::Token));
        }
        Ok(done)
    }

    fn count(&mut self, tokens: usize) -> Result<()> {
        self.tokens_made += tokens;
        limits::TOKENS.check(self.tokens_made)
    }

    fn take(&mut self, pending: &mut Vec<Pending>) -> Option<Token> {
        loop {
            match pending.pop()? {
                Pending::Token(token) => return Some(token),
                Pending::EndOf(name) => self.active.remove(&name),
            };
        }
    }

    fn arguments(&mut self, name: &str, pending: &mut Vec<Pending>) -> Result<Vec<Vec<Token>>> {
        self.take(pending);
        let (mut arguments, mut argument, mut depth) = (Vec::new(), Vec::new(), 0);
        while let Some(mut token) = self.take(pending) {
            token.is_spent |= self.active.contains(&token.text);
            if depth == 0 && (token.is(",") || token.is(")")) {
                arguments.push(std::mem::take(&mut argument));
                if token.is(")") {
                    return Ok(arguments);
                }
            } else {
                depth += i32::from(token.is("(")) - i32::from(token.is(")"));
                argument.push(token);
            }
        }
        fail!("the arguments of the macro {name} have no end")
    }

    fn replacement(
        &mut self,
        used: &Macro,
        call: &Token,
        pending: &mut Vec<Pending>,
        depth: usize,
    ) -> Result<Vec<Token>> {
        let (name, mut arguments) = (&call.text, Vec::new());
        if let Some(parameters) = &used.parameters {
            arguments = self.arguments(name, pending)?;
            let needed = parameters.len();
            if arguments.len() != needed.max(1) {
                fail!(
                    "the macro {name} takes {needed} arguments, not {}",
                    arguments.len()
                );
            }
        }
        let argument = |token: &Token| arguments.get(*used.parameters.as_ref()?.get(&token.text)?);
        let (mut made, mut body) = (Vec::<Token>::new(), used.body.iter().peekable());
        let (mut is_pasted, mut left_is_empty) = (false, true);
        while let Some(token) = body.next() {
            self.count(1)?;
            if token.is("##") {
                is_pasted = true;
                continue;
            }
            let is_raw = is_pasted || body.peek().is_some_and(|next| next.is("##"));
            let quoted = body.next_if(|next| token.is("#") && argument(next).is_some());
            let mut part = match (quoted.and_then(argument), argument(token)) {
                (Some(quoted), _) => vec![call.replaced(Kind::Text, &quote(quoted)?)],
                (_, Some(given)) if is_raw => given.clone(),
                (_, Some(given)) => self.expand(given.clone(), depth + 1)?,
                _ => vec![token.clone()],
            };
            let is_empty = part.is_empty();
            if is_pasted
                && !is_empty
                && let Some(left) = made.pop_if(|_| !left_is_empty)
            {
                let joined = format!("{}{}", left.text, part[0].text);
                limits::TOKEN_BYTES.check(joined.len())?;
                part.splice(..1, token::split(&joined, 0));
            }
            self.count(part.iter().map(|it| 1 + it.text.len() / 64).sum())?;
            made.extend(part.into_iter().map(|it| Token { at: call.at, ..it }));
            left_is_empty = is_empty && (left_is_empty || !is_pasted);
            is_pasted = false;
        }
        Ok(made)
    }
}

/// The tokens as they were written.
pub(super) fn spelling(tokens: &[Token]) -> Result<String> {
    limits::TOKEN_BYTES.check(tokens.iter().map(|it| it.text.len()).sum())?;
    let spaced = (tokens.iter()).flat_map(|it| [if it.follows_space { " " } else { "" }, &it.text]);
    Ok(String::from_iter(spaced).trim_start().into())
}

fn quote(tokens: &[Token]) -> Result<String> {
    let text = spelling(tokens)?.replace('\\', "\\\\").replace('"', "\\\"");
    Ok(format!("\"{text}\""))
}
