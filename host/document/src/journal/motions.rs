//! The edited motions of a journal. Each track is written once, however many motions share it.

use std::collections::{HashMap, HashSet};
use std::sync::Arc;

use anyhow::{Context, Result};
use base64::prelude::{BASE64_STANDARD, Engine};
use serde::{Deserialize, Serialize};
use troupe_motion::{Channel, Motion, Track, clip_of, tracks_of};
use troupe_protocol::pack::{Bytes, Clip, Pack, Rig};

use crate::scene::Source;

#[derive(Serialize, Deserialize)]
pub(super) struct MotionRecord {
    /// The names of its tracks, in Base64.
    tracks: String,
    /// A clip of those that no earlier record has, in Base64.
    news: String,
}

fn name((channel, track): (&Channel, &Track)) -> u64 {
    u64::from(crc32fast::hash(channel.tag().as_bytes())) ^ track.digest()
}

/// The digests of the motions that a journal holds so far, and the names of their tracks.
#[derive(Default)]
pub(super) struct Written {
    motions: HashSet<u64>,
    tracks: HashSet<u64>,
}

impl Written {
    /// `None` if it is no edited motion, or is written already.
    pub fn record(&mut self, source: &Source) -> Option<MotionRecord> {
        let motion = source
            .edited
            .as_ref()
            .filter(|it| self.motions.insert(it.digest()))?;
        let mut news = Vec::new();
        clip_of(
            motion
                .tracks()
                .iter()
                .filter(|&it| self.tracks.insert(name(it))),
        )
        .write_to(&mut news)
        .ok()?;
        let names = Vec::from_iter(motion.tracks().iter().flat_map(|it| name(it).to_le_bytes()));
        Some(MotionRecord {
            tracks: BASE64_STANDARD.encode(names),
            news: BASE64_STANDARD.encode(news),
        })
    }
}

/// The motions that have been read so far. While it holds them, the tables of a record can name them.
#[derive(Default)]
pub(super) struct Read {
    motions: Vec<Arc<Motion>>,
    tracks: HashMap<u64, (Channel, Track)>,
}

impl Read {
    pub fn take_from(&mut self, text: &str) -> Result<()> {
        #[derive(Deserialize)]
        struct Outline {
            #[serde(default)]
            motion: Vec<MotionRecord>,
        }
        for record in toml::from_str::<Outline>(text)?.motion {
            let clip = Clip::open(&Bytes::aligned(&BASE64_STANDARD.decode(record.news)?))?;
            let news = tracks_of(&clip, &Rig::default()).into_iter();
            self.tracks
                .extend(news.map(|it| (name((&it.0, &it.1)), it)));
            let names = BASE64_STANDARD.decode(record.tracks)?;
            let tracks = names
                .as_chunks()
                .0
                .iter()
                .map(|&it| self.tracks.get(&u64::from_le_bytes(it)).cloned());
            self.motions.push(Motion::new(
                tracks
                    .collect::<Option<_>>()
                    .context("a motion lacks a track")?,
            ));
        }
        Ok(())
    }
}
