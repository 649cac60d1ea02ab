//! A journal gives back what was put in, as far as it is whole.

use troupe_document::{Document, Gesture, Journal, Scene, SceneState, SceneText, Step, merge};

use crate::Session;
use crate::generate::Generator;
use crate::properties::for_each_run;

fn journal_of(text: SceneText, live: Document) -> Journal {
    let scene = SceneState {
        saved: text.document().clone(),
        text: Some(text.into()),
        live,
    };
    Journal {
        scenes: vec![scene],
        steps: Vec::new(),
    }
}

/// With its paths as a journal has them.
fn scene_of(document: &Document) -> Scene {
    let absolute = document.map_sources(|source| {
        if !source.built_in {
            source.path = std::path::absolute(&source.path).unwrap();
        }
    });
    absolute.to_scene()
}

/// Returns the bytes, and the scene that they hold at the end of each record.
fn record(session: Session, generator: &mut Generator) -> (Vec<u8>, Vec<(usize, Scene)>) {
    let mut live = session.live;
    let (mut bytes, mut appender) = journal_of(session.text, live.clone()).write().unwrap();
    let mut ends = vec![(bytes.len(), scene_of(&live))];
    for _ in 0..30 {
        let edit = generator.edit(&live);
        if live.apply(&edit).is_ok() {
            let (name, gesture) = ("名前\n\"".into(), None);
            let step = Step {
                name,
                gesture,
                edit,
            };
            bytes.extend(appender.append(&step).unwrap());
            ends.push((bytes.len(), scene_of(&live)));
        }
    }
    (bytes, ends)
}

#[test]
fn any_run_of_edits_comes_back_and_so_does_a_compacted_one() {
    for_each_run(100, |session, generator| {
        let (bytes, ends) = record(session, generator);
        let (mut journal, last) = (Journal::read(&bytes).unwrap(), &ends[ends.len() - 1].1);
        assert_eq!(journal.steps.len(), ends.len() - 1);
        assert_eq!(journal.document().to_scene(), *last);
        journal.compact(3);
        let again = Journal::read(&journal.write().unwrap().0).unwrap();
        assert_eq!(
            (again.steps.len(), again.document().to_scene()),
            (3, last.clone())
        );
    });
}

#[test]
fn a_torn_or_damaged_journal_gives_back_all_before_the_tear() {
    for_each_run(12, |session, generator| {
        let (bytes, ends) = record(session, generator);
        for _ in 0..12 {
            let tear = generator.rng.usize(..bytes.len());
            let whole = ends.iter().rfind(|(end, _)| *end <= tear);
            let mut flipped = bytes.clone();
            flipped[tear] ^= 0x80;
            // After a power cut a file may have its length but not its bytes.
            let zeroed = [&bytes[..tear], &vec![0; bytes.len() - tear]].concat();
            for damaged in [&bytes[..tear], &flipped, &zeroed] {
                let found = Journal::read(damaged)
                    .ok()
                    .map(|it| it.document().to_scene());
                assert_eq!(found.as_ref(), whole.map(|(_, scene)| scene), "at {tear}");
            }
        }
    });
}

#[test]
fn a_recovered_scene_keeps_its_comments_and_takes_a_later_save_from_an_editor() {
    let text = "# Mine\n[[model]]\nfile = 'sub/../a.pmx' # lead\n";
    let mut session = Session::open(text);
    session.change("a", "scale", "2");
    let path = session.path("scene.toml");
    let bytes = journal_of(session.text, session.live).write().unwrap().0;
    let journal = Journal::read(&bytes).unwrap();
    assert!(journal.has_unsaved_work());

    let (old, mut live) = (journal.scenes[0].text.as_ref().unwrap(), journal.document());
    let new = old.revised(format!("{text}ik = false\n").into()).unwrap();
    live.apply(&merge(old.document(), new.document(), &live))
        .unwrap();
    let saved = SceneText::of(&live, &path, Some(&new)).unwrap();
    let expected = format!("{text}ik = false\nscale = 2\n");
    assert_eq!(str::from_utf8(saved.bytes()).unwrap(), expected);
}

#[test]
fn the_last_step_is_a_whole_gesture() {
    let session = Session::open("[[model]]\nfile = 'a.pmx'\n");
    let (mut journal, id) = (
        journal_of(session.text, session.live.clone()),
        session.live.named("a"),
    );
    for (scale, gesture) in [("2", 1), ("3", 2), ("4", 2)] {
        journal.steps.push(Step {
            name: format!("Drag {gesture}"),
            gesture: Some(Gesture(gesture)),
            edit: troupe_document::change(&session.live, id, "scale", Some(scale)).unwrap(),
        });
    }
    assert_eq!(journal.drop_last_step().as_deref(), Some("Drag 2"));
    assert_eq!(
        journal.document().to_scene().models[0].scale.unwrap().0,
        2.0
    );
    journal.drop_last_step();
    assert!(!journal.has_unsaved_work());
}
