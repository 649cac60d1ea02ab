//! Files that have moved are found from one answer.

use std::path::Path;

use troupe_document::relocate;

/// Makes `files`, and returns where each of `missing` is found among them.
fn found(files: &[&str], missing: &[&str], answer: &str) -> Vec<Option<String>> {
    let folder = tempfile::tempdir().unwrap();
    let path = |name: &&str| folder.path().join(name);
    for file in files.iter().map(path) {
        std::fs::create_dir_all(file.parent().unwrap()).unwrap();
        std::fs::write(file, "").unwrap();
    }
    let missing = Vec::from_iter(missing.iter().map(path));
    let found = relocate(&missing, &path(&answer));
    let inside = |new: &Path| Some(new.strip_prefix(&folder).ok()?.to_str()?.replace('\\', "/"));
    missing.iter().map(|old| inside(found.get(old)?)).collect()
}

#[test]
fn files_that_moved_together_are_found_in_their_sibling_folders() {
    let files = ["new/models/a.pmx", "new/dances/a.vmd", "new/pack.zip"];
    let missing = [
        "old/scenes/../dances/a.vmd",
        "old/models/a.pmx",
        "old/pack.zip/b.pmx",
        "old/lost.wav",
    ];
    assert_eq!(
        found(&files, &missing, files[0]),
        [
            Some(files[1].into()),
            Some(files[0].into()),
            Some("new/pack.zip/b.pmx".into()),
            None
        ]
    );
}

#[test]
fn a_folder_is_searched_and_namesakes_are_told_apart_by_their_folders_or_left() {
    let files = [
        "all/miku/Model.pmx",
        "all/rin/model.pmx",
        "all/x/a.vmd",
        "all/y/a.vmd",
    ];
    assert_eq!(
        found(&files, &["old/miku/model.pmx", "old/a.vmd"], "all"),
        [Some(files[0].into()), None]
    );
}

#[test]
fn a_file_that_was_renamed_is_taken_for_the_first_that_is_missing() {
    assert_eq!(
        found(&["new.pmx"], &["a.pmx", "b.vmd"], "new.pmx"),
        [Some("new.pmx".into()), None]
    );
}
