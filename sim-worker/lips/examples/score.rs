//! Measures how often the right vowel is shown, on recordings that are labelled.
//!
//! Each line of standard input is a vowel (a, i, u, e or o), its start and end in seconds, and the
//! path of a sound, with tabs between. A vowel is right if it is the one that is shown most in its time.

use std::error::Error;

use troupe_lips::{Listener, MOUTHS_A_SECOND, Mouth, mouths_of};
use troupe_protocol::import::{Content, Wanted};
use troupe_protocol::pack::Sound;

fn as_heard_live(sound: &Sound) -> Vec<Mouth> {
    let mut listener = Listener::new(sound.rate[0]);
    let samples = Vec::from_iter(sound.samples.iter().map(|it| f32::from(it[0]) / 32768.0));
    let block = (f64::from(sound.rate[0]) / MOUTHS_A_SECOND).round() as usize;
    // A microphone hears the room before anybody speaks.
    listener.hear(&vec![0.0; 30 * block]);
    samples.chunks(block).map(|it| listener.hear(it)).collect()
}

fn main() -> Result<(), Box<dyn Error>> {
    let mut shown = [[[0; 5]; 5]; 2];
    for line in std::io::stdin().lines() {
        let line = line?;
        let [vowel, start, end, path] = Vec::from_iter(line.split('\t'))[..] else {
            return Err(format!("expected four fields: {line}").into());
        };
        let said = "aiueo".find(vowel).ok_or("expected a, i, u, e or o")?;
        let Content::Sound(sound) = troupe_import::open(path.as_ref(), Wanted::Sound)?.content
        else {
            return Err(format!("{path} is no sound").into());
        };
        let [start, end] =
            [start.parse::<f64>()?, end.parse()?].map(|it| (it * MOUTHS_A_SECOND) as usize);
        for (table, mouths) in shown
            .iter_mut()
            .zip([mouths_of(&sound), as_heard_live(&sound)])
        {
            let total = |vowel: &usize| {
                mouths
                    .iter()
                    .take(end)
                    .skip(start)
                    .map(|it| it[*vowel])
                    .sum::<f32>()
            };
            let most = (0..5).max_by(|a, b| total(a).total_cmp(&total(b)));
            if let Some(most) = most.filter(|it| total(it) > 0.0) {
                table[said][most] += 1;
            }
        }
    }
    for (way, table) in ["from a file", "live"].into_iter().zip(shown) {
        let right: u32 = (0..5).map(|it| table[it][it]).sum();
        println!("{way}: {right} right; said by shown: {table:?}");
    }
    Ok(())
}
