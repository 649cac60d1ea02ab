//! Moves the values of a formatted text into another wording of it.

/// The words of a format string, and between each two of them the name of a value.
struct Template {
    words: Vec<String>,
    /// One that has none is called by its number among such.
    names: Vec<String>,
}

impl Template {
    fn of(text: &str) -> Self {
        let (mut words, mut names, mut unnamed) = (Vec::new(), Vec::new(), 0..);
        let (mut letters, mut word) = (text.chars().peekable(), String::new());
        while let Some(letter) = letters.next() {
            if !matches!(letter, '{' | '}') || letters.next_if_eq(&letter).is_some() {
                word.push(letter);
                continue;
            }
            let inside = String::from_iter(letters.by_ref().take_while(|&it| it != '}'));
            names.extend(match inside.split(':').next() {
                None | Some("") => unnamed.next().map(|it: u32| it.to_string()),
                name => name.map(String::from),
            });
            words.push(std::mem::take(&mut word));
        }
        words.push(word);
        Self { words, names }
    }

    /// Each is as short as it can be, but for the last.
    fn values_in<'a>(&self, text: &'a str) -> Option<Vec<&'a str>> {
        let (first, others) = self.words.split_first()?;
        let mut rest = text.strip_prefix(first.as_str())?;
        let Some((last, between)) = others.split_last() else {
            return rest.is_empty().then(Vec::new);
        };
        rest = rest.strip_suffix(last.as_str())?;
        let mut values = Vec::new();
        for word in between {
            let value;
            (value, rest) = rest.split_once(word.as_str())?;
            values.push(value);
        }
        values.push(rest);
        Some(values)
    }
}

/// The longest run of its own words, which every text that was made from it holds.
pub fn mark_of(template: &str) -> String {
    (Template::of(template).words.into_iter())
        .max_by_key(String::len)
        .unwrap_or_default()
}

/// `None` unless `text` was made from `template`. Each value goes through `change`.
pub fn refill(
    template: &str,
    text: &str,
    wording: &str,
    change: impl Fn(&str) -> String,
) -> Option<String> {
    let (from, to) = (Template::of(template), Template::of(wording));
    let (values, mut words) = (from.values_in(text)?, to.words.into_iter());
    let mut filled = words.next()?;
    for (name, word) in to.names.iter().zip(words) {
        filled += &change(values[from.names.iter().position(|it| it == name)?]);
        filled += &word;
    }
    Some(filled)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn values_change_places_and_stay_text() {
        let moved = |template, text, wording| refill(template, text, wording, str::to_owned);
        assert_eq!(
            moved("{} of {all:.1}", "{0} of 2.0", "{all}の{0}").unwrap(),
            "2.0の{0}"
        );
        assert_eq!(moved("{{a}} {}", "{a} b", "{0} {{c}}").unwrap(), "b {c}");
        assert_eq!(moved("a {} a", "a a", "{0}"), None);
        assert_eq!(moved("Loading {}", "Loaded it", "{0}"), None);
    }
}
