//! Lips for a whole sound. It looks both ways in time, so nothing lags.

use troupe_protocol::FRAMES_PER_SECOND;
use troupe_protocol::pack::{Clip, Expression, Sound, Span, Spline};

use crate::Mouth;
use crate::opening::Levels;
use crate::spectrum::Spectrum;
use crate::vowels::TRAINED;

pub const MOUTHS_A_SECOND: f64 = 60.0;
/// The weights of neighbouring moments in the choice of a vowel.
const NEIGHBOURS: [f32; 5] = [1.0, 2.0, 3.0, 2.0, 1.0];
/// What lies further below the loudest moment is a pause, and says nothing of the voice's level.
const PAUSE: f32 = 30.0;

/// The mouths of a sound, from its start. The first and the last are closed.
pub fn mouths_of(sound: &Sound) -> Vec<Mouth> {
    let (rate, samples) = (sound.rate[0], &*sound.samples);
    let (mut spectrum, hop) = (Spectrum::new(rate), f64::from(rate) / MOUTHS_A_SECOND);
    let heard = Vec::from_iter(
        (0..(samples.len() as f64 / hop).ceil() as usize).map(|moment| {
            let first = (moment as f64 * hop) as isize - spectrum.samples() as isize / 2;
            let sample = |at: isize| {
                samples.get(at as usize).map_or(0.0, |&[left, right]| {
                    (f32::from(left) + f32::from(right)) / 65536.0
                })
            };
            let (shape, loudness) = spectrum.of((first..).map(sample));
            (TRAINED.run(&shape).1, loudness)
        }),
    );
    let levels = levels_of(heard.iter().map(|it| it.1).collect());
    let mouth = |moment: usize| {
        let mut sum = [0.0; 5];
        for (at, weight) in (moment as isize - 2..).zip(NEIGHBOURS) {
            if let Some((vowels, loudness)) = heard.get(at as usize) {
                sum = std::array::from_fn(|it| {
                    sum[it] + vowels[it] * weight * levels.opening(*loudness)
                });
            }
        }
        let scale = levels.opening(heard[moment].1) / sum.iter().sum::<f32>().max(1e-6);
        sum.map(|it| it * scale)
    };
    [[0.0; 5]]
        .into_iter()
        .chain((1..heard.len()).map(mouth))
        .chain([[0.0; 5]])
        .collect()
}

fn levels_of(mut loudnesses: Vec<f32>) -> Levels {
    loudnesses.sort_by(f32::total_cmp);
    let loudest = loudnesses.last().copied().unwrap_or_default();
    let spoken = &loudnesses[loudnesses.partition_point(|&it| it < loudest - PAUSE)..];
    let percentile =
        |all: &[f32], at: usize| all.get(all.len() * at / 100).copied().unwrap_or_default();
    Levels {
        voice: percentile(spoken, 85),
        noise: percentile(&loudnesses, 5),
    }
}

/// A clip that moves the five vowels of any model, and is as long as the sound.
pub fn clip_of(sound: &Sound) -> Clip {
    let mouths = mouths_of(sound);
    let (mut text, mut frames, mut values) = (Vec::new(), Vec::new(), Vec::new());
    let times =
        (0..mouths.len()).map(|at| (at as f64 * FRAMES_PER_SECOND / MOUTHS_A_SECOND) as f32);
    let splines =
        Vec::from_iter(
            Expression::VOWELS
                .iter()
                .enumerate()
                .map(|(vowel, name)| Spline {
                    property: Spline::EXPRESSION,
                    target: 0,
                    name: Span::append(&mut text, name.bytes()),
                    interpolation: Spline::LINEAR,
                    frames: Span::append(&mut frames, times.clone()),
                    values: Span::append(&mut values, mouths.iter().map(|it| it[vowel])),
                }),
        );
    Clip {
        text: text.into(),
        splines: splines.into(),
        spline_frames: frames.into(),
        spline_values: values.into(),
        ..Clip::default()
    }
}
