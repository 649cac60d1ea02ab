//! The translations into one language.

use std::cmp::Reverse;
use std::collections::HashMap;

use crate::template;

/// A message holds others no deeper than this.
const DEEPEST: u32 = 6;
/// What joins messages that have nothing else to do with each other.
const JOINTS: [&str; 4] = ["\n", ": ", "; ", ". "];

/// An entry with a context, which is recognised in finished text.
struct Message {
    mark: String,
    template: String,
    wording: String,
}

#[derive(Default)]
pub struct Catalogue {
    labels: HashMap<String, String>,
    /// The most telling come first.
    messages: Vec<Message>,
}

impl Catalogue {
    /// The tests see to it that the file can be read.
    pub fn read(file: &str) -> Self {
        let (mut all, entries) = (
            Self::default(),
            polib::po_file::parse_from_reader(file.as_bytes()),
        );
        for entry in entries.iter().flat_map(|it| it.messages()) {
            let (template, wording) = (
                entry.msgid().to_owned(),
                entry.msgstr().unwrap_or_default().into(),
            );
            match entry.msgctxt() {
                None => _ = all.labels.insert(template, wording),
                Some(_) => all.messages.push(Message {
                    mark: template::mark_of(&template),
                    template,
                    wording,
                }),
            }
        }
        all.messages
            .sort_by_key(|it| Reverse((it.mark.len(), it.template.len())));
        all
    }

    pub fn label(&self, english: &str) -> Option<&str> {
        self.labels.get(english).map(String::as_str)
    }

    pub fn message(&self, english: &str) -> String {
        self.within(english, DEEPEST)
    }

    fn within(&self, english: &str, depth_left: u32) -> String {
        let Some(depth_left) = depth_left.checked_sub(1) else {
            return english.into();
        };
        let inner = |part: &str| self.within(part, depth_left);
        let known = |text: &str| {
            let mut likely = self.messages.iter().filter(|it| text.contains(&it.mark));
            likely.find_map(|it| template::refill(&it.template, text, &it.wording, inner))
        };
        // The first item's last value would otherwise swallow the rest of a list.
        let list = || {
            let is_list = english.contains(", ") && !english.contains(": ");
            let item = |text: &str| {
                let reason = text.strip_suffix(')').and_then(|it| it.split_once("\" ("));
                let explained = reason.map(|(name, why)| format!("{name}\" ({})", inner(why)));
                explained.or_else(|| {
                    known(text)
                        .filter(|_| text.ends_with(['"', ')']) || text.ends_with(char::is_numeric))
                })
            };
            let items = is_list.then(|| english.split(", ").map(item))?;
            Some(items.collect::<Option<Vec<_>>>()?.join(", "))
        };
        let parts = || {
            let (joint, (head, tail)) = JOINTS
                .iter()
                .find_map(|it| Some((it, english.split_once(it)?)))?;
            Some(inner(head) + joint + &inner(tail))
        };
        (list().or_else(|| known(english)).or_else(parts)).unwrap_or_else(|| english.into())
    }
}
