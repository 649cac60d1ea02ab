//! C's preprocessor directives.

use super::condition;
use super::macros::{Macros, spelling};
use super::token::{self, Kind, Token};
use crate::error::{Fault, Place, Result, fail};
use crate::limits;

/// Reads a file by its path from the effect's folder, as written. It gives `None` if there is no such
/// file, and an error says why one cannot be read.
pub type Includes<'a> = dyn FnMut(&str) -> std::result::Result<Option<String>, String> + 'a;

/// An `#if` that has not ended.
struct Branch {
    at: Place,
    is_on: bool,
    /// No further part of it can be on.
    is_settled: bool,
}

struct Preprocessor<'a, 'b> {
    includes: &'a mut Includes<'b>,
    files: &'a mut Vec<String>,
    /// The folder of each file that is being read, outermost first.
    folders: Vec<String>,
    /// The files that have said `#pragma once`.
    read_once: Vec<String>,
    bytes: usize,
    macros: Macros,
    /// They wait for a directive that changes the macros, since an `#if` may lie among arguments.
    unexpanded: Vec<Token>,
    done: Vec<Token>,
}

pub(super) fn run(
    text: &str,
    includes: &mut Includes,
    files: &mut Vec<String>,
) -> Result<Vec<Token>> {
    let mut preprocessor = Preprocessor {
        includes,
        files,
        folders: vec![String::new()],
        read_once: Vec::new(),
        bytes: 0,
        macros: Macros::default(),
        unexpanded: Vec::new(),
        done: Vec::new(),
    };
    preprocessor
        .macros
        .define(&token::split("MME_MIPMAP 1", 0))?;
    preprocessor.file(text, 0)?;
    preprocessor.flush()?;
    Ok(preprocessor.done)
}

impl Preprocessor<'_, '_> {
    fn flush(&mut self) -> Result<()> {
        let tokens = std::mem::take(&mut self.unexpanded);
        self.done.append(&mut self.macros.expand(tokens, 0)?);
        Ok(())
    }

    fn file(&mut self, text: &str, file: u32) -> Result<()> {
        self.bytes += text.len();
        limits::SOURCE_BYTES.check(self.bytes)?;
        let mut branches = Vec::<Branch>::new();
        for line in token::split(text, file).chunk_by(|_, next| !next.starts_line) {
            let is_on = branches.last().is_none_or(|branch| branch.is_on);
            match line {
                [mark, name, rest @ ..] if mark.is("#") => {
                    (self.directive(name, rest, is_on, &mut branches))
                        .map_err(|fault| fault.or_at(name.at))?;
                }
                _ if is_on && !line[0].is("#") => {
                    let counted = limits::TOKENS.check(self.unexpanded.len() + line.len());
                    counted.map_err(|fault| fault.or_at(line[0].at))?;
                    self.unexpanded.extend_from_slice(line);
                }
                _ => {}
            }
        }
        (branches.last()).map_or(Ok(()), |open| Err(open.at.fault("this #if has no #endif")))
    }

    fn directive(
        &mut self,
        name: &Token,
        rest: &[Token],
        is_on: bool,
        branches: &mut Vec<Branch>,
    ) -> Result<()> {
        let word = &*name.text;
        let subject = rest.first().map_or("", |it| &it.text);
        if matches!(word, "if" | "ifdef" | "ifndef") {
            branches.push(Branch {
                at: name.at,
                is_on: false,
                is_settled: !is_on,
            });
        }
        match word {
            "if" | "ifdef" | "ifndef" | "elif" | "else" | "endif" => {
                let Some(mut branch) = branches.pop() else {
                    fail!("this #{word} has no #if");
                };
                branch.is_on = !branch.is_settled
                    && match word {
                        "if" | "elif" => condition::holds(rest, &mut self.macros)?,
                        "ifdef" | "ifndef" => self.macros.has(subject) == (word == "ifdef"),
                        _ => true,
                    };
                branch.is_settled |= branch.is_on;
                branches.extend((word != "endif").then_some(branch));
            }
            _ if !is_on => {}
            "define" => self.flush().and_then(|()| self.macros.define(rest))?,
            "undef" => self.flush().map(|()| self.macros.undefine(subject))?,
            "include" => self.include(rest)?,
            "error" => fail!("#error {}", spelling(rest)?),
            "pragma" if subject == "once" => {
                (self.read_once).push(self.files[name.at.file as usize].to_lowercase());
            }
            "pragma" | "line" | "warning" => {}
            _ => fail!("#{word} is no directive"),
        }
        Ok(())
    }

    fn include(&mut self, line: &[Token]) -> Result<()> {
        limits::INCLUDE_DEPTH.check(self.folders.len())?;
        limits::INCLUDES.check(self.files.len())?;
        let named = match line.first().map(|it| it.kind) {
            Some(Kind::Word) => self.macros.expand(line.to_vec(), 0)?,
            _ => line.to_vec(),
        };
        let name = match &named[..] {
            [name, ..] if name.kind == Kind::Text => name.text.trim_matches('"').to_owned(),
            [open, name @ .., close] if open.is("<") && close.is(">") => spelling(name)?,
            _ => fail!("#include needs a file's name in quotes"),
        };
        let name = name.replace('\\', "/");
        let paths = Vec::from_iter(self.folders.iter().rev().map(|it| format!("{it}{name}")));
        for path in paths {
            let unreadable = |why| Fault::new(format!("\"{name}\" cannot be included: {why}"));
            let Some(text) = (self.includes)(&path).map_err(unreadable)? else {
                continue;
            };
            if !self.read_once.contains(&path.to_lowercase()) {
                (self.folders).push(path[..path.rfind('/').map_or(0, |at| at + 1)].into());
                self.files.push(path);
                self.file(&text, self.files.len() as u32 - 1)?;
                self.folders.pop();
            }
            return Ok(());
        }
        fail!("the file \"{name}\", which it includes, is missing")
    }
}
