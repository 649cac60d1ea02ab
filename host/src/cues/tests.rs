use glam::Vec3;
use troupe_document::Part;

use super::Cues;
use crate::animation::Animation;
use crate::frame::{Cue, Environment, InstanceId};
use crate::testing::{Fixture, until};
use crate::workers::Playing;

/// Each model is played by the instance of its index. Returns the cues, and the errors.
fn follow(cues: &mut Cues, changed: &[Part], fixture: &Fixture) -> (Vec<Cue>, Vec<String>) {
    let Fixture {
        document, library, ..
    } = fixture;
    let models = (0..).zip(document.models().iter());
    let models = models.filter(|(_, (id, _))| changed.contains(&Part::Model(*id)));
    let playing = Vec::from_iter(models.map(|(index, (id, model))| {
        let (asset, animation) = Animation::of(model, document.globals(), library).unwrap();
        let shown = Some((InstanceId(index), asset.clone()));
        let latest = Some((asset, animation.clips));
        (id, Playing { latest, shown })
    }));
    cues.follow(document, library, changed);
    cues.follow_models(document, &playing);
    let (mut all, mut errors) = (Vec::new(), Vec::new());
    until(|| {
        let news = cues.poll(document);
        all.extend(news.0);
        errors.extend(news.1);
        cues.are_settled()
    });
    (all, errors)
}

fn environment(cues: &[Cue]) -> &Environment {
    let last = cues.iter().rev().find_map(|cue| match cue {
        Cue::Environment(environment) => Some(environment),
        _ => None,
    });
    last.expect("no environment was sent")
}

fn started(scene: &str) -> (Cues, Fixture, Vec<Cue>) {
    let (mut cues, mut fixture) = (Cues::new().unwrap(), Fixture::new(scene));
    let (sent, errors) = follow(&mut cues, &fixture.load(), &fixture);
    assert_eq!(errors, [""; 0]);
    (cues, fixture, sent)
}

#[test]
fn moving_one_model_of_many_places_that_one_and_fits_the_camera_to_it() {
    let (mut cues, mut fixture, sent) = started(&"[[model]]\nfile = 'a.pmx'\n".repeat(2000));
    let [low, high] = environment(&sent).subject.unwrap();
    for (position, shift) in [("[100, 0, 0]", 100.0), ("", 0.0)] {
        let (sent, _) = follow(
            &mut cues,
            &fixture.change("a-8", "position", position),
            &fixture,
        );
        assert!(matches!(
            sent[..],
            [Cue::Place(InstanceId(7), ..), Cue::Environment(_)]
        ));
        assert_eq!(
            environment(&sent).subject,
            Some([low, high + Vec3::X * shift])
        );
    }
}

#[test]
fn a_picture_that_is_missing_holds_up_neither_the_light_nor_the_camera() {
    let (mut cues, mut fixture, _) = started("model = []");
    let changed = fixture.change_file("", "background.picture", "gone.png");
    assert!(follow(&mut cues, &changed, &fixture).1[0].contains("gone.png"));
    let mut changed = fixture.change_file("", "light.motion", "light.vmd");
    changed.extend(fixture.change("", "camera.fov", "20"));
    let (sent, errors) = follow(&mut cues, &changed, &fixture);
    let shown = environment(&sent);
    assert_eq!(
        (shown.light(0.0).colour, shown.camera(0.0, 1.0).fov_degrees),
        (Vec3::X, 20.0)
    );
    assert_eq!((errors.len(), cues.file_errors().count()), (0, 1));
}

#[test]
fn a_rider_is_placed_on_its_bone_or_told_that_there_is_none() {
    let (mut cues, mut fixture, _) =
        started("[[model]]\nfile = 'a.pmx'\n[[model]]\nfile = 'b.pmx'");
    for (bone, expected, complaints) in [("root", Some((InstanceId(0), 0)), 0), ("rot", None, 1)] {
        let changed = fixture.change(
            "b",
            "attach",
            &format!("{{ model = 'a', bone = '{bone}' }}"),
        );
        let (sent, errors) = follow(&mut cues, &changed, &fixture);
        assert!(
            matches!(sent[0], Cue::Place(InstanceId(1), placed, _) if placed.rides == expected)
        );
        assert_eq!(errors.len(), complaints);
    }
}
