//! The mixer on a simulated device, whose clock drifts and which tells its place unevenly.

use std::f64::consts::TAU;

use troupe_audio::{Mixer, Track};
use troupe_protocol::pack::Sound;
use troupe_protocol::{FRAMES_PER_SECOND, LoopRange, TICKS_PER_SECOND, TimeMap};

const RATE: u32 = 12_000;
const BLOCK: usize = 120;
const LATENCY_TICKS: f64 = 4.0;

fn track(seconds: u32, offset: f64, wave: impl Fn(f64) -> f64) -> Track {
    const RATE: u32 = 11_025;
    let sample = |at| [(wave(f64::from(at) / f64::from(RATE)) * 32768.0) as i16; 2];
    let sound = Sound {
        rate: vec![RATE].into(),
        samples: (0..seconds * RATE).map(sample).collect(),
        channels: vec![1].into(),
    };
    Track {
        sound,
        offset,
        volume: 1.0,
        keep_pitch: false,
    }
}

/// A click at the start of every second.
fn clicks(offset: f64) -> Track {
    track(200, offset, |time| 0.8 * f64::from(time.fract() < 0.004))
}

struct Show {
    mixer: Mixer,
    times: Vec<TimeMap>,
    /// How much faster than the wall's the device's clock is.
    drift: f64,
    clock: f64,
    random: fastrand::Rng,
    /// Each sample, and the motion frame that was on show when it was heard.
    heard: Vec<(f32, f64)>,
}

impl Show {
    fn new(track: Track, drift: f64) -> Self {
        let mut mixer = Mixer::default();
        mixer.track = Some(track);
        mixer.retime(TimeMap::default());
        Self {
            mixer,
            times: vec![TimeMap::default()],
            drift,
            clock: 0.0,
            random: fastrand::Rng::with_seed(3),
            heard: Vec::new(),
        }
    }

    fn frame_at(&self, moment: f64) -> f64 {
        let time = self.times.iter().rfind(|time| time.tick as f64 <= moment);
        time.unwrap().frame_at(moment)
    }

    fn play(&mut self, seconds: f64) {
        let sample_ticks = TICKS_PER_SECOND / f64::from(RATE) / (1.0 + self.drift);
        for _ in 0..(seconds * f64::from(RATE)) as usize / BLOCK {
            let (mut block, start) = ([[0.0; 2]; BLOCK], self.clock + LATENCY_TICKS);
            let told = start + self.random.f64() - 0.5;
            let nudge = self.mixer.fill(&mut block, RATE, told);
            assert!(nudge.abs() < 0.1, "the clock jumps by {nudge} ticks");
            for (at, [left, _]) in block.into_iter().enumerate() {
                let frame = self.frame_at(start + at as f64 * sample_ticks);
                self.heard.push((left, frame));
            }
            self.clock += BLOCK as f64 * sample_ticks + nudge;
        }
    }

    /// With as much notice as the host gives.
    fn change(&mut self, change: impl FnOnce(&mut TimeMap)) {
        let tick = self.clock as u64 + 6;
        let mut time = TimeMap {
            tick,
            frame: self.frame_at(tick as f64),
            ..*self.times.last().unwrap()
        };
        change(&mut time);
        self.times.push(time);
        self.mixer.retime(time);
    }

    /// Every click since the last look fell within a frame of its nod. Returns how many there were.
    #[track_caller]
    fn clicks_in_step(&mut self, offset: f64) -> usize {
        let heard = std::mem::take(&mut self.heard);
        let onsets = heard
            .windows(2)
            .filter(|pair| pair[0].0 < 0.4 && pair[1].0 >= 0.4);
        let frames = Vec::from_iter(onsets.map(|pair| pair[1].1));
        for frame in &frames {
            let second = frame / FRAMES_PER_SECOND - offset;
            let error = (second - second.round()) * FRAMES_PER_SECOND;
            assert!(error.abs() < 1.0, "a click at frame {frame} is {error} out");
        }
        frames.len()
    }
}

#[test]
fn three_minutes_of_clicks_keep_to_their_nods() {
    for (drift, offset) in [(0.005, 0.25), (-0.005, -0.4)] {
        let mut show = Show::new(clicks(offset), drift);
        show.play(180.0);
        assert_eq!(show.clicks_in_step(offset), 180);
        // It is the show that gave way, by nearly a second; the music ran on unbroken.
        assert!((show.clock - 180.0 * TICKS_PER_SECOND).abs() < 1.0);
    }
}

#[test]
fn clicks_keep_their_place_through_speeds_seeks_loops_and_stalls() {
    let mut show = Show::new(clicks(0.5), 0.005);
    for (speed, clicks) in [(0.5, 10), (2.0, 40), (0.0, 0), (1.0, 20)] {
        show.change(|time| time.speed = speed);
        show.play(20.0);
        assert_eq!(show.clicks_in_step(0.5), clicks, "at speed {speed}");
    }
    show.change(|time| {
        time.frame = 4510.0;
        time.range = Some(LoopRange {
            start: 4500.0,
            end: 4537.5,
        });
    });
    show.play(20.0);
    assert_eq!(show.clicks_in_step(0.5), 16);
    // The device stands still for a short while and for a long one, and the show does not.
    for stall in [4.0, 100.0] {
        show.clock += stall;
        show.play(0.2);
        show.heard.clear();
        show.play(5.0);
        assert_eq!(show.clicks_in_step(0.5), 4);
    }
}

#[test]
fn no_change_makes_a_click() {
    let mut show = Show::new(
        track(60, 0.0, |time| 0.5 * (TAU * 50.0 * time).sin()),
        0.005,
    );
    let mut random = fastrand::Rng::with_seed(5);
    for _ in 0..300 {
        let (share, track) = (random.f64(), show.mixer.track.as_mut().unwrap());
        match random.u32(..6) {
            0 => track.volume = share,
            1 => track.offset = share,
            2 => show.clock += 10.0 * share,
            3 => show.change(|time| time.frame = 300.0 * share),
            4 => show.change(|time| time.speed = (4.99 * share).floor() / 2.0),
            _ => show.change(|time| {
                let (start, end) = (60.0, 61.0 + 9.0 * share);
                time.range = Some(LoopRange { start, end });
            }),
        }
        show.play(0.2 * random.f64());
    }
    let steps = show
        .heard
        .windows(2)
        .map(|pair| (pair[1].0 - pair[0].0).abs());
    // The tone itself moves by 0.026 a sample at twice its speed; a cut would be up to 1.
    let steepest = steps.fold(0.0, f32::max);
    assert!((0.01..0.04).contains(&steepest), "{steepest}");
}

#[test]
fn resampling_is_clean_and_keeps_out_what_is_too_high() {
    let tone = |time: f64| 0.5 * (TAU * 3000.0 * time).sin();
    for (speed, gain) in [(1.0, 1.0), (0.5, 1.0), (3.0, 0.0)] {
        let (mut mixer, mut block) = (Mixer::default(), [[0.0; 2]; 2000]);
        mixer.track = Some(track(1, 0.0, tone));
        mixer.retime(TimeMap {
            speed,
            ..TimeMap::default()
        });
        mixer.fill(&mut block, RATE, 0.0);
        for (at, [left, _]) in block.into_iter().enumerate().skip(200) {
            let expected = gain * tone(at as f64 * speed / f64::from(RATE));
            assert!(
                (f64::from(left) - expected).abs() < 5e-4,
                "{left} at speed {speed}"
            );
        }
    }
}

/// What the device is given for a track that keeps its pitch.
fn stretched(track: Track, speed: f64, rate: u32, seconds: f64) -> Vec<f32> {
    let mut mixer = Mixer::default();
    mixer.track = Some(keeping_pitch(track));
    mixer.retime(TimeMap {
        speed,
        ..TimeMap::default()
    });
    let mut block = vec![[0.0; 2]; (seconds * f64::from(rate)) as usize];
    mixer.fill(&mut block, rate, 0.0);
    Vec::from_iter(block.into_iter().map(|[left, _]| left))
}

fn keeping_pitch(track: Track) -> Track {
    Track {
        keep_pitch: true,
        ..track
    }
}

/// The amplitude of one frequency in samples of the device.
fn amplitude(samples: &[f32], hertz: f64) -> f64 {
    let part = |wave: fn(f64) -> f64| {
        let phases = (0..).map(|at| TAU * hertz * f64::from(at) / f64::from(RATE));
        let products = samples.iter().zip(phases);
        products
            .map(|(&value, phase)| f64::from(value) * wave(phase))
            .sum::<f64>()
    };
    2.0 * part(f64::sin).hypot(part(f64::cos)) / samples.len() as f64
}

#[test]
fn a_stretched_chord_keeps_its_notes_at_any_speed() {
    let notes = [80.0, 240.0, 400.0];
    let chord = |time: f64| {
        notes
            .map(|hertz| 0.25 * (TAU * hertz * time).sin())
            .iter()
            .sum()
    };
    for speed in [0.1, 0.5, 0.9, 1.3, 2.0, 4.0] {
        let heard = stretched(track(9, 0.0, chord), speed, RATE, 2.0);
        for tenth in heard.chunks(RATE as usize / 10).skip(2) {
            for hertz in notes {
                let found = amplitude(tenth, hertz);
                assert!(
                    (found - 0.25).abs() < 0.02,
                    "{found} of {hertz} Hz at {speed}"
                );
            }
        }
    }
}

#[test]
fn a_stretched_melody_stays_within_a_frame_of_the_show() {
    // The note changes with no break in the wave, so that there is no onset to go by.
    let melody = |time: f64| 0.5 * (TAU * if time < 1.0 { 500.0 } else { 600.0 } * time).sin();
    for speed in [0.1, 0.5, 2.0, 4.0] {
        let heard = stretched(track(2, 0.0, melody), speed, RATE, 1.5 / speed);
        let length = RATE as usize / 100;
        for (number, part) in heard.chunks_exact(length).enumerate().skip(1) {
            let second = (number as f64 + 0.5) / 100.0 * speed;
            let is_high = amplitude(part, 600.0) > amplitude(part, 500.0);
            assert!(
                is_high == (second > 1.0) || (second - 1.0).abs() < 1.0 / FRAMES_PER_SECOND,
                "the wrong note sounds at {second} s, at speed {speed}"
            );
        }
    }
}

#[test]
fn each_stretched_beat_strikes_once_on_time_and_in_full() {
    let beats = |time: f64| {
        let since = (time + 0.2) % 0.37;
        0.1 * (TAU * 110.0 * time).sin()
            + 0.8 * (-since * 150.0).exp() * (TAU * 2000.0 * since).cos()
    };
    for speed in [0.1, 0.25, 0.5, 0.8, 1.5, 2.0, 4.0] {
        let heard = stretched(track(4, 0.0, beats), speed, RATE, 3.0 / speed);
        let loud = (0..heard.len()).filter(|&at| heard[at].abs() > 0.5);
        let loud = Vec::from_iter(loud.map(|at| at as f64 / f64::from(RATE)));
        let strikes = Vec::from_iter(loud.chunk_by(|a, b| b - a < 0.003).map(|run| run[0]));
        assert_eq!(strikes.len(), 8, "at speed {speed}: {strikes:?}");
        for (number, strike) in strikes.iter().enumerate() {
            let error = strike * speed - (0.17 + 0.37 * number as f64);
            assert!(error.abs() < 0.002, "{error} s out at speed {speed}");
        }
    }
}

#[test]
fn stretched_clicks_keep_to_their_nods_on_a_device_that_drifts() {
    let mut show = Show::new(keeping_pitch(clicks(0.5)), 0.005);
    for (speed, clicks) in [(0.5, 10), (2.0, 40), (1.0, 20), (0.25, 5)] {
        show.change(|time| time.speed = speed);
        show.play(20.0);
        assert_eq!(show.clicks_in_step(0.5), clicks, "at speed {speed}");
    }
}

#[test]
fn at_speed_one_the_samples_pass_through_unchanged() {
    let noise = |time: f64| fastrand::Rng::with_seed(time.to_bits()).f64() - 0.5;
    let music = track(1, 0.0, noise);
    let heard = stretched(music.clone(), 1.0, music.sound.rate[0], 1.0);
    let given = music.sound.samples.iter();
    let given = given.map(|sample| f32::from(sample[0]) / 32768.0);
    // The first few fade in.
    assert!(given.skip(100).eq(heard.into_iter().skip(100)));
}
