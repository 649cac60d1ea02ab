//! What holds for any run of edits.

use fastrand::Rng;
use troupe_document::{Document, Gesture, History, SceneText, Unsaved, difference, merge};

use crate::Session;
use crate::generate::Generator;

const STARTS: [&str; 4] = [
    "model = []\n",
    "# Top\n\n# One\n[[model]]\nfile = 'a.pmx'\nphysics = false # off\n[[model.layer]]\nmotion = 'x.vmd'\n\
     [light]\ncolor = '#102030'\n[[model]]\nfile = './sub\\a.pmx'\noptions.port = 3\n\
     [model.bones.arm]\nposition = [1, 2, 3]\n[[crowd]]\nfile = 'b.pmx'\ncount = 3\n",
    "camera.fov = 20\nmodel = [ # all\n  { file = 'a.pmx' }, # one\n  # Two\n  { file = 'b.pmx', \
     motion = [\n 'x.vmd', # x\n 'y.vmd' ] } # two\n]\ncrowd = [{ file = 'b.pmx', count = 1 }]\n",
    "\u{feff}physics = true\r\n[audio]\r\nfile = 'song.wav'\r\n[[crowd]]\r\nfile = 'a.pmx'\r\ncount = 9\r\n",
];

pub fn for_each_run(runs: u64, check: impl Fn(Session, &mut Generator)) {
    for seed in 0..runs {
        println!("seed {seed}");
        let session = Session::open(STARTS[seed as usize % STARTS.len()]);
        let (rng, folder) = (Rng::with_seed(seed), &session.path(""));
        check(session, &mut Generator { rng, folder });
    }
}

fn scramble(document: &mut Document, edits: usize, generator: &mut Generator) {
    for _ in 0..edits {
        let _ = document.apply(&generator.edit(document));
    }
}

#[test]
fn any_run_of_edits_undone_gives_the_first_document_and_redone_the_last() {
    for_each_run(200, |session, generator| {
        let (first, mut live, mut history) =
            (&session.live, session.live.clone(), History::default());
        for _ in 0..60 {
            if let Ok(applied) = live.apply(&generator.edit(&live)) {
                let gesture = Some(Gesture(generator.rng.u64(..3))).filter(|it| it.0 > 0);
                history.record(String::new(), applied.inverse, gesture);
            }
        }
        let last = live.clone();
        assert_ne!(last, *first);
        while history.undo_name().is_some() {
            history.undo(&mut live).unwrap();
        }
        assert_eq!(live, *first);
        while history.redo_name().is_some() {
            history.redo(&mut live).unwrap();
        }
        assert_eq!(live, last);
    });
}

#[test]
fn a_refused_edit_changes_nothing_and_an_accepted_one_names_all_that_it_changed() {
    for_each_run(200, |session, generator| {
        let (mut live, mut unsaved, mut refused) = (session.live.clone(), Unsaved::default(), 0);
        for _ in 0..80 {
            let before = live.clone();
            match live.apply(&generator.edit(&live)) {
                Ok(applied) => {
                    let mut own = Unsaved::between(&before, &live);
                    own.follow(&live, &live, &applied.changed);
                    assert!(!own.any(), "a change was not reported");
                    unsaved.follow(&session.live, &live, &applied.changed);
                }
                Err(_) => {
                    refused += 1;
                    assert_eq!(live, before);
                    assert!(live.riders().eq(before.riders()));
                }
            }
            assert_eq!(unsaved.any(), live != session.live);
            let mut models = live.models().iter();
            assert!(models.all(|(id, model)| live.named(&model.name) == Some(id)));
        }
        assert!(refused > 0);
    });
}

#[test]
fn save_and_load_are_the_identity() {
    for_each_run(300, |mut session, generator| {
        let mut earlier = vec![session.live.clone()];
        for _ in 0..6 {
            // Going back is what an undo after a save does.
            if generator.rng.u8(..3) == 0 {
                let back = generator.rng.choice(&earlier).unwrap();
                session.apply(&difference(&session.live, back));
            }
            scramble(&mut session.live, 12, generator);
            earlier.push(session.live.clone());
            let name = ["scene.toml", "else where/シーン.toml"][generator.rng.usize(..2)];
            let text = session.save_as(name);
            let read = SceneText::read(&session.path(name)).unwrap();
            let read = (read.document())
                .map_sources(|source| source.path = troupe_document::without_parents(&source.path));
            assert_eq!(read.to_scene(), session.live.to_scene(), "{text}");
            assert_eq!(session.save_as(name), text);
        }
    });
}

#[test]
fn the_difference_of_two_documents_turns_one_into_the_other() {
    for_each_run(200, |session, generator| {
        let [mut from, mut to] = [(); 2].map(|()| session.live.clone());
        scramble(&mut from, 30, generator);
        scramble(&mut to, 30, generator);
        from.apply(&difference(&from, &to)).unwrap();
        assert_eq!(from, to);
    });
}

#[test]
fn a_merge_with_one_side_unchanged_gives_the_other() {
    for_each_run(200, |session, generator| {
        let (before, mut changed) = (&session.live, session.live.clone());
        scramble(&mut changed, 30, generator);
        assert!(merge(before, before, &changed).parts().is_empty());
        let mut live = before.clone();
        live.apply(&merge(before, &changed, before)).unwrap();
        assert_eq!(live, changed);
    });
}
