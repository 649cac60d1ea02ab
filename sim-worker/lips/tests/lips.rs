//! Lips, for voices that are made in another way than those which the network was taught on.

use std::f32::consts::{PI, TAU};

use troupe_lips::{Listener, Mouth, clip_of, mouths_of};
use troupe_protocol::pack::Sound;

/// A pitch, and three formants for each vowel: a man's and a woman's.
const VOICES: [(f32, [[f32; 3]; 5]); 2] = [
    (
        120.0,
        [
            [775.0, 1160.0, 2700.0],
            [260.0, 2260.0, 3000.0],
            [360.0, 1300.0, 2250.0],
            [475.0, 1840.0, 2500.0],
            [500.0, 840.0, 2600.0],
        ],
    ),
    (
        220.0,
        [
            [890.0, 1400.0, 3050.0],
            [325.0, 2700.0, 3450.0],
            [375.0, 1550.0, 2750.0],
            [510.0, 2300.0, 3000.0],
            [510.0, 925.0, 3000.0],
        ],
    ),
];

/// Half a second of pulses through resonators.
fn vowel(pitch: f32, formants: [f32; 3], rate: u32) -> Vec<f32> {
    let period = (rate as f32 / pitch) as u32;
    let mut sound =
        Vec::from_iter((0..rate / 2).map(|at| f32::from(at % period == 0) - 1.0 / period as f32));
    for (hertz, width) in formants
        .into_iter()
        .chain([3900.0])
        .zip([90.0, 110.0, 170.0, 250.0])
    {
        let (radius, mut past) = ((-PI * width / rate as f32).exp(), [0.0; 2]);
        for sample in &mut sound {
            *sample += 2.0 * radius * (TAU * hertz / rate as f32).cos() * past[0]
                - radius * radius * past[1];
            past = [*sample, past[0]];
        }
    }
    let mut low = 0.0;
    for sample in &mut sound {
        low += (*sample - low) * TAU * 150.0 / rate as f32;
        *sample = low;
    }
    let peak = sound.iter().fold(0.0, |most: f32, it| most.max(it.abs()));
    sound.iter().map(|it| 0.4 * it / peak).collect()
}

/// Each vowel in the second half of a second of its own, over a faint hiss, and a pause at the end.
fn speech((pitch, vowels): (f32, [[f32; 3]; 5]), rate: u32) -> Vec<f32> {
    let (pause, mut noise) = (vec![0.0; rate as usize / 2], fastrand::Rng::with_seed(1));
    let spoken = vowels
        .into_iter()
        .flat_map(|it| [pause.clone(), vowel(pitch, it, rate)].concat());
    spoken
        .chain(pause.clone())
        .map(|it| it + 0.002 * (noise.f32() - 0.5))
        .collect()
}

fn sound(samples: &[f32], rate: u32) -> Sound {
    let samples = Vec::from_iter(samples.iter().map(|it| [(it * 32767.0) as i16; 2]));
    Sound {
        rate: vec![rate].into(),
        samples: samples.into(),
        ..Sound::default()
    }
}

fn opening(mouth: &Mouth) -> f32 {
    mouth.iter().sum()
}

fn strongest(mouth: &Mouth) -> usize {
    (0..5)
        .max_by(|&a, &b| mouth[a].total_cmp(&mouth[b]))
        .unwrap()
}

#[test]
fn a_file_gives_each_vowel_within_a_frame_and_a_closed_mouth_between_at_any_rate_and_level() {
    for (voice, rate, gain) in VOICES
        .into_iter()
        .flat_map(|it| [(it, 16_000, 1.0), (it, 44_100, 0.2), (it, 96_000, 1.0)])
    {
        let mouths = mouths_of(&sound(
            &Vec::from_iter(speech(voice, rate).iter().map(|it| it * gain)),
            rate,
        ));
        assert!(mouths.iter().all(|it| opening(it) <= 1.0001));
        for (vowel, second) in mouths.chunks_exact(60).enumerate() {
            assert!(
                second[2..=28].iter().all(|it| opening(it) == 0.0),
                "{rate} {vowel}"
            );
            assert!(
                second[31..].iter().all(|it| opening(it) > 0.5),
                "{rate} {vowel}"
            );
            assert_eq!(strongest(&second[45]), vowel, "{} Hz at {rate}", voice.0);
        }
    }
}

#[test]
fn a_live_voice_opens_the_mouth_within_two_blocks_and_silence_shuts_it() {
    let mut listener = Listener::new(48_000);
    let mouths = Vec::from_iter(
        speech(VOICES[1], 48_000)
            .chunks(480)
            .map(|it| listener.hear(it)),
    );
    for (vowel, second) in mouths.chunks_exact(100).enumerate() {
        assert_eq!((opening(&second[49]), strongest(&second[75])), (0.0, vowel));
        assert!(opening(&second[51]) > 0.3, "{:?}", &second[50..54]);
    }
    assert!(opening(&listener.hear(&[f32::NAN; 480])) == 0.0);
}

#[test]
fn any_sound_gives_a_valid_clip() {
    for (length, rate) in [
        (0, 8000),
        (1, 1000),
        (5000, 1000),
        (100, 768_000),
        (48_000, 48_000),
    ] {
        let clip = clip_of(&sound(&vec![0.0; length], rate));
        clip.check().unwrap();
        assert!(clip.spline_values.iter().all(|&it| it == 0.0));
    }
}
