use troupe_document::{Edit, Model, Part, Source};
use troupe_protocol::TimeMap;

use super::{Ticks, WorkerNews, WorkerOptions, Workers};
use crate::frame::Cue;
use crate::testing::Fixture;

const TICKS: Ticks = Ticks { now: 0, soon: 6 };

/// Returns a letter for each cue: Enter, Feed or Exit.
fn follow(workers: &mut Workers, changed: &[Part], fixture: &Fixture) -> (String, WorkerNews) {
    let start = (TICKS.soon, TimeMap::default());
    workers.follow(&fixture.document, &fixture.library, changed, start);
    workers.poll(TICKS, false);
    let news = workers.take_news();
    let letter = |cue: &Cue| match cue {
        Cue::Enter { .. } => 'E',
        Cue::Feed { .. } => 'F',
        Cue::Exit(_) => 'X',
        _ => '?',
    };
    (news.cues.iter().map(letter).collect(), news)
}

fn playing(models: usize) -> (Workers, Fixture) {
    let mut fixture = Fixture::new(&"[[model]]\nfile = 'a.pmx'\n".repeat(models));
    let mut workers = Workers::new(WorkerOptions::default(), false).unwrap();
    let (cues, _) = follow(&mut workers, &fixture.load(), &fixture);
    assert_eq!(cues, "E".repeat(models) + &"F".repeat(models));
    (workers, fixture)
}

#[test]
fn an_edit_touches_one_model_of_many_and_replaces_it_only_for_a_new_file() {
    let (mut workers, mut fixture) = playing(2000);
    let id = fixture.document.find("a-7").unwrap();
    for (key, value, file, expected) in [
        ("position", "[1, 0, 0]", "", ""),
        ("ik", "false", "", "F"),
        ("motion", "", "30.vmd", "F"),
        ("file", "", "b.pmx", "EFX"),
    ] {
        let changed = match file {
            "" => fixture.change("a-7", key, value),
            _ => fixture.change_file("a-7", key, file),
        };
        let (cues, news) = follow(&mut workers, &changed, &fixture);
        assert_eq!(cues, expected, "{key}");
        assert!(news.playing.iter().map(|it| it.0).eq([id]), "{key}");
    }
}

#[test]
fn a_model_whose_new_file_fails_plays_on_and_says_why_once() {
    let (mut workers, mut fixture) = playing(1);
    let changed = fixture.change_file("a", "motion", "gone.vmd");
    let mut errors = || {
        workers.follow(
            &fixture.document,
            &fixture.library,
            &changed,
            Default::default(),
        )
    };
    assert!(errors()[0].contains("gone.vmd"));
    assert!(errors().is_empty());
    assert!(workers.take_news().playing[0].1.shown.is_some());
}

#[test]
fn a_model_takes_over_from_a_namesake_that_goes_as_it_comes() {
    let (mut workers, mut fixture) = playing(1);
    let removal = fixture
        .document
        .removal(fixture.document.find("a").unwrap());
    let addition = Edit::add(Model::of(Source::file(fixture.path("a.pmx"))));
    let changed = fixture.apply(&Edit::Batch(vec![removal, addition]));
    let (cues, news) = follow(&mut workers, &changed, &fixture);
    assert_eq!(cues, "");
    assert!(
        news.playing
            .iter()
            .map(|it| it.1.shown.is_some())
            .eq([false, true])
    );
}
