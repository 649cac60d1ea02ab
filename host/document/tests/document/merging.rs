//! A save from a text editor changes the keys that it changed, and no others.

use troupe_document::{Edit, Model, Source, parse};

use crate::Session;

/// Returns the document as it would be saved, with no comments.
#[track_caller]
fn merged(
    before: &str,
    edit_live: impl FnOnce(&mut Session),
    after: &str,
) -> troupe_document::Scene {
    let mut session = Session::open(before);
    edit_live(&mut session);
    session.revise(after);
    scene(&session.save())
}

fn scene(text: &str) -> troupe_document::Scene {
    parse(text).unwrap().to_scene()
}

const A: &str = "[[model]]\nfile = 'a.pmx'\n";
const B: &str = "[[model]]\nfile = 'b.pmx'\n";

#[test]
fn a_new_comment_leaves_every_live_change() {
    let mut session = Session::open(A);
    for (key, value) in [
        ("light.colour", "#102030"),
        ("camera.fov", "20"),
        ("background.colour", "#000000"),
        ("physics.wind", "[1, 0, 0]"),
        ("loop", "false"),
    ] {
        session.change("", key, value);
    }
    let live = session.live.clone();
    session.revise(&format!("# New\n{A}"));
    assert_eq!(session.live, live);
}

#[test]
fn keys_are_merged_within_a_model_a_bone_and_a_layer() {
    let text = |scale, moved, turned, start, fade| {
        format!(
            "{A}scale = {scale}\nbones.arm = {{ position = [{moved}, 0, 0], rotation = [{turned}, 0, 0] }}\n\
             [[model.layer]]\nmotion = 'a.vmd'\nstart = {start}\nfade = {fade}\n"
        )
    };
    let live = |session: &mut Session| {
        session.change("a", "scale", "5");
        session.change("a", "bones.arm.position", "[2, 0, 0]");
        session.change("a", "layer.1.start", "2");
    };
    let found = merged(&text(1, 1, 1, 1, 1), live, &text(3, 1, 3, 1, 3));
    assert_eq!(found, scene(&text(3, 2, 3, 2, 3)));
}

#[test]
fn a_model_that_the_editor_renames_keeps_its_id_its_live_edits_and_its_live_rider() {
    let mut session = Session::open(format!("{A}{B}"));
    let id = session.live.find("a").unwrap();
    session.change("a", "scale", "2");
    session.change("b", "attach", "{ model = 'a', bone = 'hand' }");
    session.revise(&format!("{A}name = 'lead'\n{B}"));
    assert_eq!(session.live.named("lead"), Some(id));
    let expected =
        format!("{A}name = 'lead'\nscale = 2\n{B}attach = {{ model = 'lead', bone = 'hand' }}");
    assert_eq!(scene(&session.save()), scene(&expected));
}

#[test]
fn a_live_edit_stays_with_its_copy_when_the_one_before_is_deleted() {
    let second = format!("{A}position = [5, 0, 0]\n");
    let live = |session: &mut Session| _ = session.change("a-2", "scale", "2");
    let found = merged(&format!("{A}{second}"), live, &second);
    assert_eq!(found, scene(&format!("{second}scale = 2")));
}

#[test]
fn models_that_both_sides_add_under_one_name_both_stay() {
    let live = |session: &mut Session| {
        let file = Source::file(session.path("other/b.pmx"));
        session.apply(&Edit::add(Model::of(file)));
    };
    let expected = format!("{A}{B}[[model]]\nfile = 'other/b.pmx'\nname = 'b-2'");
    assert_eq!(merged(A, live, &format!("{A}{B}")), scene(&expected));
}

#[test]
fn a_model_that_was_removed_live_comes_back_only_if_the_editor_changes_it() {
    let (both, remove) = (format!("{A}{B}"), |it: &mut Session| _ = it.remove("b"));
    let scaled = format!("{A}scale = 2\n");
    assert_eq!(
        merged(&both, remove, &format!("{scaled}{B}")),
        scene(&scaled)
    );
    let changed = format!("{both}scale = 2\n");
    assert_eq!(merged(&both, remove, &changed), scene(&changed));
}

#[test]
fn paths_that_a_save_elsewhere_has_respelt_are_no_change() {
    let mut session = Session::open(format!("{A}motion = 'old.vmd'\n"));
    let saved = session.save_as("scenes/show.toml");
    session.change("a", "motion", "demo:new.vmd");
    let live = session.live.clone();
    session.revise(&format!("# New\n{saved}"));
    assert_eq!(session.live, live);
}
