//! Repairs, folded to one line for each kind.

use crate::error::Fault;
use crate::limits::{NAME_CHARS, shortened};

const MOST_NAMED: usize = 6;

const ENDS_EARLY: &str =
    "the file ends early, and plays without the rest. Download or unpack it again";
const MISSING_TEXTURES: &str = "missing textures were left out. Put these beside the file";
const UNREADABLE_TEXTURES: &str =
    "textures that could not be read were left out. Download these again, or save them as PNG";

#[derive(Default)]
pub(crate) struct Warnings {
    lines: Vec<Line>,
    /// Some file looks only partly written.
    pub incomplete: bool,
}

struct Line {
    repair: &'static str,
    named: Vec<String>,
    unnamed: usize,
}

impl Warnings {
    /// Notes one case of `repair`. Only the first few cases are named, so `subject` is lazy.
    pub fn add(&mut self, repair: &'static str, subject: impl FnOnce() -> String) {
        match self.lines.iter_mut().find(|line| line.repair == repair) {
            Some(line) if line.named.len() == MOST_NAMED => line.unnamed += 1,
            Some(line) => line.named.push(subject()),
            None => self.lines.push(Line {
                repair,
                named: vec![subject()],
                unnamed: 0,
            }),
        }
    }

    pub fn ended_early(&mut self, subject: String) {
        self.incomplete = true;
        self.add(ENDS_EARLY, || subject);
    }

    /// Takes the result of reading what a file can play without, and lets the file end there.
    pub fn forgive_cut(&mut self, result: Result<(), Fault>) -> Result<(), Fault> {
        let Err(Fault::CutOff { section, .. }) = result else {
            return result;
        };
        self.ended_early(format!("it stops in its {section}"));
        Ok(())
    }

    pub fn missing_texture(&mut self, path: &str) {
        self.add(MISSING_TEXTURES, || quoted(path));
    }

    pub fn unreadable_texture(&mut self, name: &str, why: &str) {
        self.incomplete = true;
        let subject = || format!("{name} ({why})");
        self.add(UNREADABLE_TEXTURES, subject);
    }

    pub fn append(&mut self, mut other: Self) {
        self.lines.append(&mut other.lines);
        self.incomplete |= other.incomplete;
    }

    pub fn into_lines(self) -> Vec<String> {
        let text = |line: Line| format!("{}: {}", line.repair, listed(&line.named, line.unnamed));
        self.lines.into_iter().map(text).collect()
    }
}

pub(crate) fn listed(named: &[String], unnamed: usize) -> String {
    match unnamed {
        0 => named.join(", "),
        _ => format!("{} and {unnamed} more", named.join(", ")),
    }
}

pub(crate) fn quoted(name: &str) -> String {
    format!("\"{}\"", shortened(name, NAME_CHARS))
}

/// `41 "左ひざ"`. The noun before it stands in its caller's format string, where a translation finds it.
pub(crate) fn numbered(index: usize, name: &str) -> String {
    format!("{index} {}", quoted(name))
}
