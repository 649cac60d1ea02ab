//! What one step of a slider costs the thread that keeps the clock, among few models and among many.

use std::io::{self, Write};
use std::sync::{Arc, mpsc};
use std::time::Instant;

use anyhow::Result;
use glam::Vec3;
use serde::Serialize;
use troupe_document::{Document, Edit, Gesture, ModelKey, Vector};

use super::dancer::Dancer;
use super::percentiles::percentiles;
use crate::backend::Backend;
use crate::clock::Clock;
use crate::editor::{EditCommand, Editor, Event, OpenScene};
use crate::library::Key;
use crate::show::{Followers, Mode, News, Options};

const MODELS: [usize; 2] = [4, 2000];
const STEPS: usize = 2000;

#[derive(Serialize)]
pub struct Figures {
    models: usize,
    edit_us_p50: f64,
    edit_us_p99: f64,
}

pub fn measure(dancer: &Dancer, backend: Backend) -> Result<Vec<Figures>> {
    MODELS
        .into_iter()
        .map(|count| drag(dancer, count, backend))
        .collect()
}

/// Moves one model, from the command to the cues for the frame thread. No worker is started.
fn drag(dancer: &Dancer, models: usize, backend: Backend) -> Result<Figures> {
    let document = Document::new(dancer.copies(models))?;
    let (id, parts) = (document.models().ids()[models / 2], document.parts());
    let options = Options {
        drawn: false,
        ..Options::new(Mode::Film, backend)
    };
    let mut followers = Followers::new(&options, &Arc::new(Clock::new(0)), &mpsc::channel().0)?;
    (followers.library).load(Key::of_part(troupe_document::Part::Model(id), &document))?;
    followers.follow(&document, parts, 0, &mut News::default());
    while {
        followers.collect(&document, &mut News::default());
        !followers.cues.are_settled()
    } {
        std::thread::yield_now();
    }
    let (mut editor, reply) = (
        Editor::new(vec![OpenScene::new(document)]),
        mpsc::channel().0,
    );
    let step = |step: usize| {
        let began = Instant::now();
        let edit = Edit::Model(id, ModelKey::Position(Vector(Vec3::X * step as f32)));
        let (command, mut news) = (EditCommand::Apply(edit, Some(Gesture(1))), News::default());
        editor.submit(command, reply.clone(), &followers.library);
        for event in editor.take_events() {
            if let Event::Edited { changed, .. } = event {
                followers.follow(editor.document(), changed, 0, &mut news);
            }
        }
        followers.collect(editor.document(), &mut news);
        std::hint::black_box(editor.state());
        began.elapsed().as_secs_f64() * 1e6
    };
    let times = (0..STEPS).map(step).collect();
    let [edit_us_p50, edit_us_p99] = percentiles(times, [50, 99]).unwrap_or_default();
    Ok(Figures {
        models,
        edit_us_p50,
        edit_us_p99,
    })
}

pub fn print(all: &[Figures], out: &mut impl Write) -> io::Result<()> {
    writeln!(out, "One step of a slider\n\nmodels   median µs   99% µs")?;
    for it in all {
        writeln!(
            out,
            "{:>6} {:>11.1} {:>8.1}",
            it.models, it.edit_us_p50, it.edit_us_p99
        )?;
    }
    writeln!(out)
}
