use std::sync::mpsc;

use troupe_document::{Edit, Gesture, Model, ModelKey, Source};

use super::{EditCommand, Editor, Event, OpenScene, Recipient};
use crate::contents::Incoming;
use crate::testing::{Fixture, edit, until};

const ONE: &str = "# Mine\n[[model]]\nfile = 'a.pmx'\n";

/// An editor with nobody to follow it but the library. No file loads until it is polled, so a test
/// decides what happens meanwhile.
struct Session {
    fixture: Fixture,
    editor: Editor,
}

impl Session {
    fn open(scenes: &[&str]) -> Self {
        let fixture = Fixture::new("model = []");
        let open = |(number, text): (u32, &&str)| {
            let path = fixture.path(&format!("{number}.toml"));
            std::fs::write(&path, text).unwrap();
            OpenScene::read(&path).unwrap()
        };
        let editor = Editor::new((0..).zip(scenes).map(open).collect());
        let mut session = Self { fixture, editor };
        session.settle();
        session
    }

    fn submit(&mut self, command: EditCommand) {
        assert!(!self.editor.is_blocked());
        (self.editor).submit(command, mpsc::channel().0, &self.fixture.library);
    }

    fn change(&mut self, model: &str, key: &str, value: &str) {
        let edit = edit(self.editor.document(), model, key, value);
        self.submit(EditCommand::Apply(edit, None));
    }

    fn change_file(&mut self, model: &str, key: &str, file: &str) {
        self.change(model, key, self.fixture.path(file).to_str().unwrap());
    }

    fn drop_files(&mut self, files: &[&str], to: Recipient) {
        let incoming = |name: &&str| Incoming {
            path: self.fixture.path(name.trim_start_matches('?')),
            optional: name.starts_with('?'),
        };
        self.submit(EditCommand::Open(files.iter().map(incoming).collect(), to));
    }

    fn save(&mut self) {
        self.submit(EditCommand::Save {
            file: None,
            copy: false,
        });
    }

    /// Waits for all that is under way, and returns what the commands were told.
    fn settle(&mut self) -> String {
        let library = &mut self.fixture.library;
        until(|| {
            library.follow(self.editor.document(), &self.editor.document().parts());
            library.poll();
            let was_idle = self.editor.is_idle();
            self.editor.poll(library);
            was_idle && library.loading().next().is_none()
        });
        let told = |event| match event {
            Event::Finished(it) => it
                .outcome
                .unwrap_or_else(|error| Some(format!("{error:#}"))),
            _ => None,
        };
        Vec::from_iter(self.editor.take_events().into_iter().filter_map(told)).join("\n")
    }

    fn model(&self, name: &str) -> &Model {
        let document = self.editor.document();
        document.models().get(document.find(name).unwrap()).unwrap()
    }

    fn motions(&self, name: &str) -> Vec<&str> {
        let files = self.model(name).motion.0.iter();
        files
            .filter_map(|it| it.path.file_name()?.to_str())
            .collect()
    }

    fn text(&self, name: &str) -> String {
        std::fs::read_to_string(self.fixture.path(name)).unwrap()
    }
}

#[test]
fn a_motion_that_fails_leaves_what_was_posed_meanwhile_and_no_step() {
    let mut session = Session::open(&[ONE]);
    session.change_file("a", "motion", "gone.vmd");
    session.change("a", "bones.root.position", "[1, 0, 0]");
    assert!(session.settle().contains("gone.vmd"));
    assert_eq!(
        (session.motions("a").len(), session.model("a").bones.len()),
        (0, 1)
    );
    session.submit(EditCommand::Undo);
    assert_eq!(session.settle(), "Undone: Change the bone root of a");
    assert_eq!(session.editor.state().undo, None);
}

#[test]
fn a_slow_load_leaves_a_key_that_was_set_meanwhile() {
    let mut session = Session::open(&[&format!("{ONE}motion = '30.vmd'")]);
    session.drop_files(&["60.vmd", "song.wav"], Recipient::Dancers);
    session.change("a", "motion", "");
    assert!(session.settle().contains("was left as it is"));
    assert!(session.motions("a").is_empty());
    assert!(session.editor.document().globals().audio.is_some());
}

#[test]
fn a_model_that_is_still_loading_does_not_enter_a_new_show_and_new_is_undone() {
    let mut session = Session::open(&[ONE]);
    session.change("a", "scale", "2");
    let before = (
        session.editor.document().clone(),
        session.editor.state().file,
    );
    session.drop_files(&["b.pmx"], Recipient::Dancers);
    session.submit(EditCommand::New);
    assert!(session.settle().contains("replaced"));
    assert!(session.editor.document().is_empty());
    session.submit(EditCommand::Undo);
    assert_eq!(
        (
            session.editor.document().clone(),
            session.editor.state().file
        ),
        before
    );
    assert!(session.editor.state().unsaved);
    session.submit(EditCommand::Redo);
    assert!(session.editor.document().is_empty());
}

#[test]
fn a_drag_and_a_drop_are_one_step_each() {
    let mut session = Session::open(&[ONE]);
    let first = session.editor.document().clone();
    for scale in ["2", "3", "4"] {
        let edit = edit(&first, "a", "scale", scale);
        session.submit(EditCommand::Apply(edit, Some(Gesture(1))));
    }
    session.drop_files(
        &["b.pmx", "60.vmd", "camera.vmd", "song.wav"],
        Recipient::Dancers,
    );
    session.settle();
    session.submit(EditCommand::Undo);
    session.submit(EditCommand::Undo);
    assert_eq!(
        session.settle(),
        "Undone: Open b.pmx and 3 more\nUndone: Change the scale of a"
    );
    assert_eq!(*session.editor.document(), first);
    assert!(!session.editor.state().unsaved);
}

#[test]
fn a_scene_of_a_playlist_keeps_its_edits_and_its_own_file() {
    let mut session = Session::open(&[ONE, "[[model]]\nfile = 'b.pmx'\n"]);
    session.change("a", "scale", "2");
    session.editor.advance();
    session.change("b", "scale", "3");
    assert!(session.editor.state().others_unsaved);
    session.submit(EditCommand::SaveAll);
    session.settle();
    assert_eq!(session.text("0.toml"), format!("{ONE}scale = 2\n"));
    assert_eq!(
        session.text("1.toml"),
        "[[model]]\nfile = 'b.pmx'\nscale = 3\n"
    );
    session.editor.advance();
    assert_eq!(
        session.editor.state().undo.unwrap(),
        "Change the scale of a"
    );
}

#[test]
fn a_save_takes_in_what_an_editor_has_just_saved() {
    let mut session = Session::open(&[ONE]);
    session.change("a", "scale", "2");
    std::fs::write(
        session.fixture.path("0.toml"),
        format!("{ONE}ik = false # typed\n"),
    )
    .unwrap();
    session.save();
    assert_eq!(session.settle(), "");
    assert_eq!(
        session.text("0.toml"),
        format!("{ONE}ik = false # typed\nscale = 2\n")
    );
    assert_eq!(
        (session.model("a").ik, session.editor.state().unsaved),
        (Some(false), false)
    );
}

#[test]
fn a_dance_keeps_the_lips_and_a_light_keeps_the_camera() {
    let mut session = Session::open(&[ONE]);
    for file in ["30.vmd", "lips.vmd", "camera.vmd", "60.vmd", "light.vmd"] {
        session.drop_files(&[file], Recipient::Dancers);
        session.settle();
    }
    assert_eq!(session.motions("a"), ["60.vmd", "lips.vmd"]);
    let (globals, file) = (session.editor.document().globals(), |name| {
        Some(Source::file(session.fixture.path(name)))
    });
    assert_eq!(
        (&globals.camera.motion, &globals.light.motion),
        (&file("camera.vmd"), &file("light.vmd"))
    );
}

#[test]
fn a_selected_prop_gets_the_motion_that_was_made_for_it_and_no_other() {
    let mut session = Session::open(&[&format!("{ONE}[[model]]\nfile = 'demo:poppy.pmx'")]);
    let prop = session.editor.document().find("a").unwrap();
    for file in ["30.vmd", "lips.vmd"] {
        session.drop_files(&[file], Recipient::Selected(prop));
    }
    session.settle();
    assert_eq!(
        [session.motions("a"), session.motions("poppy")],
        [["30.vmd"], ["lips.vmd"]]
    );
    session.drop_files(&["60.vmd"], Recipient::Nobody);
    assert!(session.settle().contains("not for the camera"));
}

#[test]
fn of_a_folders_files_only_those_with_no_rival_are_used() {
    let mut session = Session::open(&["model = []"]);
    session.drop_files(
        &["a.pmx", "?30.vmd", "?60.vmd", "?lips.vmd"],
        Recipient::Dancers,
    );
    assert!(session.settle().ends_with("30.vmd, 60.vmd"));
    assert_eq!(session.motions("a"), ["lips.vmd"]);
}

#[test]
fn a_real_stage_takes_the_place_of_the_demos_and_of_its_sky() {
    let scene = "background.picture = 'demo:sky.png'\n[[model]]\nfile = 'demo:stage.pmx'";
    let mut session = Session::open(&[scene]);
    session.drop_files(&["a.pmx"], Recipient::Dancers);
    session.settle();
    session.save();
    session.settle();
    assert!(!session.text("0.toml").contains("demo:"));
}

#[test]
fn one_motion_can_be_taken_away_while_another_is_missing() {
    let mut session = Session::open(&[&format!("{ONE}motion = ['gone.vmd', '30.vmd']")]);
    let (id, mut motions) = (
        session.editor.document().find("a").unwrap(),
        session.model("a").motion.clone(),
    );
    motions.0.pop();
    session.submit(EditCommand::Apply(
        Edit::Model(id, ModelKey::Motion(motions)),
        None,
    ));
    assert_eq!(session.motions("a"), ["gone.vmd"]);
}
