//! Every word that the window can show has its translations, and no translation is left over.

use std::collections::BTreeSet;
use std::path::Path;

use proc_macro2::{Delimiter, TokenStream, TokenTree};

/// The window may show any sentence from these folders.
const SPEAKING: &[&str] = &[
    "host/launcher",
    "host/src",
    "host/document/src",
    "protocol/src/import/mod.rs",
    "protocol/src/os",
    "protocol/src/pose.rs",
    "protocol/src/region/mod.rs",
    "render/effects/src",
    "render/src/assets/complexity.rs",
    "render/src/gpu",
    "render/src/targets/offscreen.rs",
    "sim-worker/fx/src",
    "sim-worker/import/src",
    "sim-worker/src",
    "sim-worker/write/src",
];
/// Within them, these speak only to a terminal, a program or a shader compiler.
const SILENT: &[&str] = &[
    "host/src/bench",
    "host/src/cli.rs",
    "host/src/control",
    "host/src/keep_alive",
    "host/src/log.rs",
    "host/src/play/args.rs",
    "host/src/plugin_tools",
    "host/src/status.rs",
    "host/src/testing.rs",
    "host/src/ui/fonts.rs",
    "render/effects/src/gpu/compute.rs",
    "render/effects/src/gpu/utility.rs",
    "sim-worker/src/check.rs",
    "sim-worker/src/cli.rs",
    "sim-worker/src/run.rs",
];
/// Names in the window that are the same in every language.
const UNIVERSAL: [&str; 5] = ["Si", "Tr", "Ctrl+O", "Ctrl+Alt+1", "Ctrl+Alt+{it}"];

#[derive(Default)]
struct Wording {
    /// What goes through `tr`, `msg` or `tr_format`.
    labels: BTreeSet<String>,
    /// Every other string.
    others: BTreeSet<String>,
}

impl Wording {
    fn of(folders: &[&str], but: &[&str]) -> Self {
        let mut all = Self::default();
        let mut waiting = Vec::from_iter(folders.iter().map(|it| root().join(it)));
        while let Some(path) = waiting.pop() {
            if but.iter().any(|it| path.ends_with(it)) || path.file_stem().unwrap() == "tests" {
                continue;
            } else if let Ok(entries) = path.read_dir() {
                waiting.extend(entries.map(|it| it.unwrap().path()));
            } else if path.extension().is_some_and(|it| it == "rs") {
                all.read(std::fs::read_to_string(path).unwrap().parse().unwrap(), "");
            }
        }
        all
    }

    /// `call` is the name before the brackets that the tokens are in.
    fn read(&mut self, tokens: TokenStream, call: &str) {
        let (mut tokens, mut name) = (tokens.into_iter().enumerate(), String::new());
        while let Some((place, token)) = tokens.next() {
            match &token {
                TokenTree::Punct(mark) if mark.as_char() == '!' => continue,
                TokenTree::Group(group) if name == "#" => match group.stream().to_string() {
                    attribute if attribute.starts_with("error") => self.read(group.stream(), ""),
                    attribute if attribute == "cfg (test)" => {
                        _ = tokens.find(|it| ends_an_item(&it.1))
                    }
                    _ => {}
                },
                TokenTree::Group(_)
                    if ["expect", "assert", "unreachable", "panic"].contains(&&*name) => {}
                TokenTree::Group(group) => self.read(group.stream(), &name),
                TokenTree::Literal(literal) => {
                    if let syn::Lit::Str(text) = syn::Lit::new(literal.clone()) {
                        match place == 0 && ["tr", "msg", "tr_format"].contains(&call) {
                            true => self.labels.insert(text.value()),
                            false => self.others.insert(text.value()),
                        };
                    }
                }
                _ => {}
            }
            name = match token {
                TokenTree::Group(_) => String::new(),
                other => other.to_string(),
            };
        }
    }
}

fn ends_an_item(token: &TokenTree) -> bool {
    match token {
        TokenTree::Group(group) => group.delimiter() == Delimiter::Brace,
        other => other.to_string() == ";",
    }
}

fn is_sentence(text: &str) -> bool {
    let is_word = |word: &&str| {
        let word = word.trim_end_matches([',', '.', ':']);
        word.len() > 1 && word.bytes().all(|it| it.is_ascii_alphabetic())
    };
    let is_code = text.ends_with([';', '{', '\n']) || text.contains(" = ") && !text.contains('`');
    text.split(' ').filter(is_word).count() >= 3
        && text
            .split(' ')
            .any(|it| it.len() > 1 && it.bytes().all(|it| it.is_ascii_lowercase()))
        && !is_code
}

/// Those that have none are numbered.
fn placeholders(text: &str) -> BTreeSet<String> {
    let (plain, mut unnamed) = (text.replace("{{", ""), 0..);
    let names = plain
        .split('{')
        .skip(1)
        .map(|it| match it.split(['}', ':']).next().unwrap() {
            "" => unnamed.next().unwrap().to_string(),
            name => name.into(),
        });
    names.collect()
}

fn root() -> &'static Path {
    Path::new(env!("CARGO_MANIFEST_DIR")).parent().unwrap()
}

#[test]
fn each_catalogue_has_all_that_the_window_can_say_and_no_more() {
    let Wording { labels, others } = Wording::of(SPEAKING, SILENT);
    // A few words of those that speak to a terminal are in the window too.
    let said = Wording::of(SPEAKING, &[]).others;
    let sentences = BTreeSet::from_iter(others.iter().filter(|it| is_sentence(it)).cloned());
    for file in ["ja.po", "zh_CN.po"] {
        let catalogue =
            polib::po_file::parse(&root().join("host/language/locales").join(file)).unwrap();
        let ids = |is_message| {
            let entries = catalogue
                .messages()
                .filter(|it| it.msgctxt().is_some() == is_message);
            BTreeSet::from_iter(entries.map(|it| it.msgid().to_owned()))
        };
        let (own_labels, own_messages) = (ids(false), ids(true));
        let missing = Vec::from_iter(
            (&labels - &own_labels)
                .into_iter()
                .chain(&sentences - &own_messages),
        );
        assert!(missing.is_empty(), "{file} lacks {missing:#?}");
        let unused = Vec::from_iter(
            (&own_labels - &labels)
                .into_iter()
                .chain(&own_messages - &said),
        );
        assert!(unused.is_empty(), "{file} has no use for {unused:#?}");
        for entry in catalogue.messages() {
            let (english, wording) = (entry.msgid(), entry.msgstr().unwrap());
            let fits = placeholders(wording).is_subset(&placeholders(english));
            assert!(
                fits && !wording.is_empty(),
                "{file}: {wording:?} does not fit {english:?}"
            );
        }
    }
}

#[test]
fn the_window_has_no_label_that_bypasses_the_catalogues() {
    let is_label = |text: &&String| {
        matches!(text.as_bytes(), [b'A'..=b'Z', b'a'..=b'z' | b' ', ..])
            && !UNIVERSAL.contains(&text.as_str())
    };
    let others = Wording::of(&["host/src/ui"], SILENT).others;
    let bare = Vec::from_iter(others.iter().filter(is_label));
    assert!(bare.is_empty(), "wrap these in `tr`: {bare:#?}");
}
