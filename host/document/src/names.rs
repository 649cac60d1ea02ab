//! The names that models get when their scene gives them none.

use std::collections::{HashMap, HashSet};

use crate::scene::Source;

pub(crate) fn stem(file: &Source) -> String {
    let stem = file.path.file_stem().unwrap_or(file.path.as_os_str());
    // A scene takes that character for a sign of the wrong encoding.
    stem.to_string_lossy()
        .replace(char::REPLACEMENT_CHARACTER, "_")
}

fn numbered(stem: &str, number: u32) -> String {
    match number {
        1 => stem.into(),
        _ => format!("{stem}-{number}"),
    }
}

/// The stem itself, or else with the lowest number that is not taken.
pub fn free_name(stem: &str, is_taken: impl Fn(&str) -> bool) -> String {
    let mut names = (1..).map(|number| numbered(stem, number));
    names.find(|name| !is_taken(name)).unwrap_or_default()
}

/// Names a whole scene's models, in time that grows only as their number does.
pub(crate) struct Namer {
    taken: HashSet<String>,
    /// For each stem, the lowest number that may still be free.
    lowest: HashMap<String, u32>,
}

impl Namer {
    pub fn avoiding(taken: impl IntoIterator<Item = String>) -> Self {
        Self {
            taken: taken.into_iter().collect(),
            lowest: HashMap::new(),
        }
    }

    /// The name that a model of this file would get next.
    pub fn next(&mut self, file: &Source) -> String {
        let stem = stem(file);
        let number = self.lowest.entry(stem.clone()).or_insert(1);
        while self.taken.contains(&numbered(&stem, *number)) {
            *number += 1;
        }
        numbered(&stem, *number)
    }

    pub fn take(&mut self, name: &str) {
        self.taken.insert(name.into());
    }
}
