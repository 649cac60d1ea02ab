//! A save keeps what the user wrote.

use troupe_document::{Edit, Model, Source};

use crate::Session;

const WRITTEN: &str = "# My show\n[[model]] # the lead\nposition = [1, 0, 0] # left\n\
    file = './a.pmx'\n\n# Warm\n[light]\ncolor = '#ffeecc'\n\n# The other\n[[model]]\nfile = 'b\\a.pmx'\n\
    physics = false # stiff\n";

#[test]
fn only_what_changed_is_rewritten() {
    let mut session = Session::open(WRITTEN);
    assert_eq!(session.save(), WRITTEN);
    session.change("a", "position", "[0.1, 2, 0]");
    session.change("", "light.colour", "#102030");
    let expected = WRITTEN.replace("[1, 0, 0]", "[0.1, 2, 0]");
    assert_eq!(session.save(), expected.replace("'#ffeecc'", "\"#102030\""));
}

#[test]
fn new_keys_and_tables_come_below_the_heading() {
    let mut session = Session::open(WRITTEN);
    session.change("", "loop", "false");
    session.change("", "camera.fov", "20");
    let expected = WRITTEN.replace("show\n", "show\nloop = false\n") + "\n[camera]\nfov = 20\n";
    assert_eq!(session.save(), expected);
}

#[test]
fn a_table_goes_with_its_last_key_unless_it_has_a_comment() {
    let text = "[[model]]\nfile = 'a.pmx'\n";
    let mut session = Session::open(text);
    session.change("a", "morphs.smile", "1");
    assert!(session.save().contains("[model.morphs]"));
    session.change("a", "morphs.smile", "");
    assert_eq!(session.save(), text);

    let commented = format!("{text}[model.morphs] # face\n");
    let mut session = Session::open(format!("{commented}smile = 1\n"));
    session.change("a", "morphs.smile", "");
    assert_eq!(session.save(), commented);
}

#[test]
fn what_was_removed_saved_and_undone_gets_its_comments_back() {
    let text = "# Show\n\n# Song\n[audio]\nfile = 'a.wav' # loud\n\n# Lead\n[[model]]\nfile = 'a.pmx'\n\
        # Big\nscale = 2 # twice\n\n# Second\n[[model]] # b\nfile = 'b.pmx' # blue\n\n\
        # Herd\n[[crowd]]\nfile = 'c.glb'\ncount = 2\n";
    let mut session = Session::open(text);
    let undos = [
        session.remove("b"),
        session.change("a", "scale", ""),
        session.change("", "audio", ""),
        session.change("", "crowd.1", ""),
    ];
    assert_eq!(
        session.save(),
        "# Show\n\n\n# Lead\n[[model]]\nfile = 'a.pmx'\n"
    );
    session.apply(&undos.into_iter().rev().collect());
    let saved = session.save();
    let [mut found, mut expected] = [&saved, text].map(|text| Vec::from_iter(text.lines()));
    found.sort();
    expected.sort();
    assert_eq!(found, expected, "{saved}");
    assert!(saved.contains("# Second\n[[model]] # b\nfile = 'b.pmx' # blue\n"));
}

#[test]
fn an_inline_list_of_models_keeps_its_form_and_its_comments() {
    let text = "# Top\nloop = false\n# Cast\nmodel = [ # all\n  { file = 'a.pmx' }, # lead\n  \
        # Behind\n  { file = 'b.pmx', scale = 2 }, # second\n] # end\n";
    let mut session = Session::open(text);
    assert_eq!(session.save(), text);
    session.change("b", "scale", "3");
    let undo = session.remove("a");
    let scaled = text.replace("scale = 2", "scale = 3");
    assert_eq!(
        session.save(),
        scaled.replace("  { file = 'a.pmx' }, # lead\n", "")
    );
    session.apply(&undo);
    assert_eq!(session.save(), scaled);
}

#[test]
fn an_empty_stage_keeps_its_comments_when_a_model_comes() {
    let mut session = Session::open("loop = false\n# Nobody yet\nmodel = [] # soon\n");
    session.apply(&Edit::add(Model::of(Source::file(session.path("a.pmx")))));
    assert_eq!(
        session.save(),
        "loop = false\n\n# Nobody yet\n# soon\n[[model]]\nfile = \"a.pmx\"\n"
    );
}

#[test]
fn a_list_of_motions_keeps_the_comments_of_those_that_stay() {
    let text = "[[model]]\nfile = 'a.pmx'\nmotion = [\n  'a.vmd', # body\n  'b.vmd', # lips\n  'c.vmd', # eyes\n]\n";
    let mut session = Session::open(text);
    session.change("a", "motion.2", "");
    assert_eq!(session.save(), text.replace("  'b.vmd', # lips\n", ""));
}

#[test]
fn comments_in_another_encoding_and_line_ends_keep_their_bytes() {
    let text = |scale: &str| {
        let end = format!("\r\nscale = {scale}\r\n");
        [
            b"# \x83\x7e\x83\x4e\r\n[[model]]\r\nfile = 'a.pmx' # caf\xe9",
            end.as_bytes(),
        ]
        .concat()
    };
    let mut session = Session::open(text("2"));
    session.change("a", "scale", "3");
    session.save();
    assert_eq!(session.text.bytes(), text("3"));
}

#[test]
fn a_crowd_keeps_its_comments_when_it_changes_and_another_goes() {
    let second = "[[crowd]] # right\ncount = 4 # or so\nfile = 'b.glb'\n";
    let mut session = Session::open(format!(
        "[[crowd]] # left\nfile = 'a.glb'\ncount = 3\n{second}"
    ));
    session.change("", "crowd.2.count", "9");
    session.change("", "crowd.1", "");
    assert_eq!(session.save(), second.replace('4', "9"));
}

#[test]
fn a_hotkeys_camera_follows_a_model_to_its_new_name() {
    let mut session = Session::open(
        "[[model]]\nfile = 'a.pmx'\n[[hotkey]]\nkeys = 'F9'\ncamera.follow = { model = 'a', bone = 'head' }\n",
    );
    let followed = |session: &Session| {
        let camera = session.live.globals().hotkeys[0].camera.as_ref().unwrap();
        camera.follow.as_ref().map(|it| it.model.to_string())
    };
    session.change("a", "name", "lead");
    assert_eq!(followed(&session).as_deref(), Some("lead"));
    session.remove("lead");
    assert_eq!(followed(&session), None);
}

#[test]
fn names_and_settings_survive_a_move_to_another_folder() {
    let mut session = Session::open(WRITTEN);
    session.remove("a");
    session.change("a-2", "physics.wind", "[1, 0, 0]");
    let saved = session.save_as("deeper/scene.toml");
    for line in [
        "file = \"../b/a.pmx\"\n",
        "physics = { enabled = false, wind = [1, 0, 0] } # stiff\n",
        "name = \"a-2\"\n",
    ] {
        assert!(saved.contains(line), "{saved}");
    }
}

#[cfg(unix)]
#[test]
fn a_name_that_is_not_text_or_looks_like_the_demos_is_found_again() {
    use std::os::unix::ffi::OsStrExt;
    for name in [
        &b"demo:a.pmx"[..],
        b"a\\b.pmx",
        b"a\nb.pmx",
        b"\x83\x7e%41.pmx",
    ] {
        let mut session = Session::open("[[model]]\nfile = 'a.pmx'\n");
        let file = Source::file(session.path("").join(std::ffi::OsStr::from_bytes(name)));
        let id = session.live.find("a").unwrap();
        session.apply(&Edit::Model(
            id,
            troupe_document::ModelKey::File(file.clone()),
        ));
        session.save();
        let read = troupe_document::SceneText::read(&session.path("scene.toml")).unwrap();
        assert_eq!(read.document().sources(), [file]);
    }
}

#[cfg(unix)]
#[test]
fn a_path_keeps_the_link_that_it_was_opened_through_and_leaves_a_linked_folder_rightly() {
    let mut session = Session::open("[[model]]\nfile = 'tree/models/a.pmx'\n");
    for folder in ["far/away", "tree/deep/down"] {
        std::fs::create_dir_all(session.path(folder)).unwrap();
    }
    for (link, to) in [
        ("tree/models", "far/away"),
        ("tree/linked", "tree/deep/down"),
    ] {
        std::os::unix::fs::symlink(session.path(to), session.path(link)).unwrap();
    }
    for (scene, path) in [
        ("tree/scenes/a.toml", "../models/a.pmx"),
        ("tree/linked/a.toml", "../../models/a.pmx"),
    ] {
        assert_eq!(
            session.save_as(scene),
            format!("[[model]]\nfile = \"{path}\"\n")
        );
    }
}
