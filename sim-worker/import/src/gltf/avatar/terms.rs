//! An avatar's terms of use, as lines that a person can read.

use serde_json::Value;

use super::Avatar;
use crate::gltf::json::Json;
use crate::limits::shortened;

/// So that one long line cannot push the others out of the comment.
const LINE_CHARS: usize = 400;

/// A label, the key, and what the key means when it is absent.
type Terms = &'static [(&'static str, &'static str, &'static str)];

const OLD: Terms = &[
    ("Author", "author", ""),
    ("Version", "version", ""),
    ("Contact", "contactInformation", ""),
    ("Based on", "reference", ""),
    ("Licence", "licenseName", "not stated"),
    ("Other licence", "otherLicenseUrl", ""),
    ("Who may perform as it", "allowedUserName", "not stated"),
    ("Commercial use", "commercialUssageName", "not stated"),
    ("Violent use", "violentUssageName", "not stated"),
    ("Sexual use", "sexualUssageName", "not stated"),
    ("Other permissions", "otherPermissionUrl", ""),
];

const NEW: Terms = &[
    ("Author", "authors", ""),
    ("Version", "version", ""),
    ("Copyright", "copyrightInformation", ""),
    ("Contact", "contactInformation", ""),
    ("Based on", "references", ""),
    ("Licence", "licenseUrl", "not stated"),
    ("Other licence", "otherLicenseUrl", ""),
    ("Third-party licences", "thirdPartyLicenses", ""),
    ("Who may perform as it", "avatarPermission", "onlyAuthor"),
    ("Commercial use", "commercialUsage", "personalNonProfit"),
    (
        "Very violent use",
        "allowExcessivelyViolentUsage",
        "Disallow",
    ),
    ("Very sexual use", "allowExcessivelySexualUsage", "Disallow"),
    (
        "Political or religious use",
        "allowPoliticalOrReligiousUsage",
        "Disallow",
    ),
    (
        "Antisocial or hateful use",
        "allowAntisocialOrHateUsage",
        "Disallow",
    ),
    ("Credit", "creditNotation", "required"),
    ("Redistribution", "allowRedistribution", "Disallow"),
    ("Changing it", "modification", "prohibited"),
];

pub(in crate::gltf) fn name_and_terms(avatar: Avatar) -> (String, String) {
    let (meta, name, terms) = match avatar {
        Avatar::Old(vrm) => (vrm.get("meta"), "title", OLD),
        Avatar::New(vrm) => (vrm.get("meta"), "name", NEW),
    };
    let mut text = String::from("Terms of use");
    for &(label, key, unstated) in terms {
        let given = meta.get(key);
        let value = match given.0 {
            Value::Bool(true) => "allowed".into(),
            Value::Bool(false) => "not allowed".into(),
            Value::Array(_) => given.items().map(Json::text).collect::<Vec<_>>().join(", "),
            Value::String(given) if !given.is_empty() => in_words(given).into(),
            _ => in_words(unstated).to_owned(),
        };
        if !value.is_empty() {
            // A value keeps to its line, or it could pass for other terms.
            let value = shortened(&value, LINE_CHARS).replace(['\r', '\n'], " ");
            text += &format!("\n{label}: {value}");
        }
    }
    (meta.get(name).text().into(), text)
}

fn in_words(value: &str) -> &str {
    match value {
        "Allow" | "allowModification" => "allowed",
        "Disallow" | "prohibited" => "not allowed",
        "OnlyAuthor" | "onlyAuthor" => "only the author",
        "ExplicitlyLicensedPerson" | "onlySeparatelyLicensedPerson" => "only those with a licence",
        "Everyone" => "everyone",
        "personalNonProfit" => "not allowed (personal, non-profit use only)",
        "personalProfit" => "allowed for individuals",
        "corporation" => "allowed for individuals and companies",
        "allowModificationRedistribution" => "allowed, and so is passing on the result",
        "Redistribution_Prohibited" => "redistribution is prohibited",
        other => other,
    }
}
