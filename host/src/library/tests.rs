use std::sync::Arc;

use troupe_document::{Part, Source};

use super::Unavailable;
use crate::testing::{Fixture, until};

const TWINS: &str = "[[model]]\nfile = 'a.pmx'\n[[model]]\nfile = 'a.pmx'\n";

#[test]
fn a_file_is_shared_and_stays_until_the_last_model_that_names_it_goes() {
    let mut fixture = Fixture::new(TWINS);
    fixture.load();
    let file = Source::file(fixture.path("a.pmx"));
    let asset = Arc::downgrade(&fixture.library.model(&file).unwrap());
    for (name, stays) in [("a", true), ("a-2", false)] {
        fixture.apply(
            &fixture
                .document
                .removal(fixture.document.find(name).unwrap()),
        );
        assert_eq!(asset.upgrade().is_some(), stays);
    }
    assert_eq!(
        fixture.library.model(&file).err(),
        Some(Unavailable::Loading)
    );
}

#[test]
fn a_load_is_reported_to_just_the_parts_that_wait_for_it() {
    let mut fixture = Fixture::new(TWINS);
    fixture.load();
    let (id, motion) = (
        fixture.document.find("a-2").unwrap(),
        fixture.path("30.vmd"),
    );
    let edit = crate::testing::edit(&fixture.document, "a-2", "motion", motion.to_str().unwrap());
    let changed = fixture.document.apply(&edit).unwrap().changed;
    fixture.library.follow(&fixture.document, &changed);
    let mut reported = Vec::new();
    until(|| {
        reported = fixture.library.poll();
        !reported.is_empty()
    });
    assert_eq!(reported, [Part::Model(id)]);
}

#[test]
fn only_a_file_that_is_not_there_is_missing() {
    let mut fixture = Fixture::new("[[model]]\nfile = '30.vmd'\nmotion = 'gone.vmd'");
    fixture.load();
    assert_eq!(fixture.library.missing(), [fixture.path("gone.vmd")]);
    fixture.change("30", "motion", "");
    assert!(fixture.library.missing().is_empty());
}
