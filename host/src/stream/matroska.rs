//! Just enough Matroska to hand ffmpeg raw pictures and sound, each with its time, through one pipe.

use std::io::{self, Write};

use super::outlet::StreamOptions;

/// Samples a second.
pub(super) const RATE: u32 = 48_000;

const EBML: u32 = 0x1a45_dfa3;
const DOC_TYPE: u32 = 0x4282;
const SEGMENT: u32 = 0x1853_8067;
const INFO: u32 = 0x1549_a966;
const TIMESTAMP_SCALE: u32 = 0x2a_d7b1;
const TRACKS: u32 = 0x1654_ae6b;
const TRACK: u32 = 0xae;
const TRACK_NUMBER: u32 = 0xd7;
const TRACK_TYPE: u32 = 0x83;
const CODEC: u32 = 0x86;
const DEFAULT_DURATION: u32 = 0x23_e383;
const VIDEO: u32 = 0xe0;
const WIDTH: u32 = 0xb0;
const HEIGHT: u32 = 0xba;
const FOURCC: u32 = 0x2e_b524;
const AUDIO: u32 = 0xe1;
const FREQUENCY: u32 = 0xb5;
const CHANNELS: u32 = 0x9f;
const BIT_DEPTH: u32 = 0x6264;
const CLUSTER: u32 = 0x1f43_b675;
const TIMESTAMP: u32 = 0xe7;
const SIMPLE_BLOCK: u32 = 0xa3;
const UNKNOWN_SIZE: u64 = (1 << 56) - 1;

/// Its number is also its type.
#[derive(Clone, Copy)]
pub(super) enum Track {
    Picture = 1,
    Sound = 2,
}

fn opening(id: u32, size: u64) -> Vec<u8> {
    id.to_be_bytes()
        .into_iter()
        .skip_while(|&it| it == 0)
        .chain((1 << 56 | size).to_be_bytes())
        .collect()
}

fn element(id: u32, content: &[u8]) -> Vec<u8> {
    [&opening(id, content.len() as u64), content].concat()
}

fn number(id: u32, value: impl Into<u64>) -> Vec<u8> {
    element(id, &value.into().to_be_bytes())
}

/// Times are in microseconds, pictures in planar 4:2:0, and sound in pairs of floats.
pub(super) fn head(
    StreamOptions {
        size,
        fps,
        transparent,
    }: StreamOptions,
) -> Vec<u8> {
    let track = |track: Track, codec: &str, rest: &[Vec<u8>]| {
        element(
            TRACK,
            &[
                number(TRACK_NUMBER, track as u64),
                number(TRACK_TYPE, track as u64),
                element(CODEC, codec.as_bytes()),
                rest.concat(),
            ]
            .concat(),
        )
    };
    let video = [
        number(WIDTH, size.width),
        number(HEIGHT, size.height),
        element(FOURCC, if transparent { b"Y4\x0b\x08" } else { b"I420" }),
    ];
    let audio = [
        element(FREQUENCY, &f64::from(RATE).to_be_bytes()),
        number(CHANNELS, 2_u8),
        number(BIT_DEPTH, 32_u8),
    ];
    let tracks = [
        track(
            Track::Picture,
            "V_UNCOMPRESSED",
            &[
                number(DEFAULT_DURATION, 1_000_000_000 / fps),
                element(VIDEO, &video.concat()),
            ],
        ),
        track(
            Track::Sound,
            "A_PCM/FLOAT/IEEE",
            &[element(AUDIO, &audio.concat())],
        ),
    ];
    [
        element(EBML, &element(DOC_TYPE, b"matroska")),
        opening(SEGMENT, UNKNOWN_SIZE),
        element(INFO, &number(TIMESTAMP_SCALE, 1000_u16)),
        element(TRACKS, &tracks.concat()),
    ]
    .concat()
}

/// `sample` is the number of the sound's sample that it begins with.
pub(super) fn write_block(
    out: &mut impl Write,
    track: Track,
    sample: u64,
    data: &[u8],
) -> io::Result<()> {
    let key_frame_at_once = [0x80 | track as u8, 0, 0, 0x80];
    let block = [
        opening(SIMPLE_BLOCK, (key_frame_at_once.len() + data.len()) as u64),
        key_frame_at_once.into(),
    ];
    let inner = [
        number(TIMESTAMP, sample * 1_000_000 / u64::from(RATE)),
        block.concat(),
    ]
    .concat();
    out.write_all(&[opening(CLUSTER, (inner.len() + data.len()) as u64), inner].concat())?;
    out.write_all(data)
}
