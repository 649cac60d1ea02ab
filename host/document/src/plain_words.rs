//! Serde's messages, in the terms of a scene file.

/// Serde speaks of Rust's types, which a scene's author need not know.
pub(crate) fn in_plain_words(message: &str) -> String {
    // TOML's own messages about syntax have the same form, and are plain already.
    let is_serdes = [
        "invalid type",
        "invalid value",
        "invalid length",
        "unknown ",
    ];
    let is_serdes = is_serdes.iter().any(|start| message.starts_with(start));
    let Some((found, wanted)) = message.rsplit_once(", expected ").filter(|_| is_serdes) else {
        return message.replace("missing field", "missing key");
    };
    let wanted = match wanted {
        "f64" => "a number",
        "u32" => "a whole number that is not negative",
        "a boolean" => "true or false",
        "a string" => "text in quotes",
        "a sequence" => "a list in [ ]",
        _ if wanted == "a map" || wanted.starts_with("struct ") => "a table of keys in { }",
        _ => wanted,
    };
    let found = match found.split_once(": ").map_or(found, |(_, value)| value) {
        "sequence" => "a list",
        "map" => "a table",
        value => ([
            "unknown field ",
            "unknown variant ",
            "integer ",
            "floating point ",
            "boolean ",
            "string ",
        ]
        .iter())
        .find_map(|kind| value.strip_prefix(kind))
        .unwrap_or(value),
    };
    format!("expected {wanted}, not {found}")
}
