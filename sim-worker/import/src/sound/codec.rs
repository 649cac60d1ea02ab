//! One way to call the three decoders: Symphonia's, and those for AAC and Opus.
//!
//! Symphonia has no Opus, and of AAC neither surround nor the HE-AAC of video sites.

use opus_rs::multistream::{ChannelMappingTable, MultistreamDecoder};
use rusty_aac::AacDecoder;
use symphonia::core::audio::{Channels, SampleBuffer};
use symphonia::core::codecs::{
    CODEC_TYPE_AAC, CODEC_TYPE_ALAC, CODEC_TYPE_MP3, CODEC_TYPE_OPUS, CodecParameters, Decoder,
};
use symphonia::core::errors::Error;
use symphonia::core::formats::Packet;

use super::stereo::Block;
use crate::error::Fault;

pub(super) const UNSUPPORTED: Fault = Fault::Unsupported {
    what: "music in an encoding that the player does not read",
    advice: "Convert it to WAV, MP3, M4A (AAC), Ogg or FLAC.",
};

const FAAC_DELAY: usize = 1024;
const OPUS_RATE: u32 = 48_000;
/// The longest packet of Opus, which is 120 ms.
const OPUS_FRAMES: usize = 5760;

pub(super) enum Codec {
    Symphonia(Box<dyn Decoder>),
    /// With its delay, which is known once a packet has been seen.
    Aac(Box<AacDecoder>, Option<usize>),
    Opus(Opus),
}

impl Codec {
    pub fn new(parameters: &CodecParameters) -> Result<Self, Fault> {
        let header = parameters.extra_data.as_deref();
        Ok(match parameters.codec {
            CODEC_TYPE_OPUS => Self::Opus(header.and_then(Opus::new).ok_or(UNSUPPORTED)?),
            CODEC_TYPE_AAC => {
                // Each packet of a bare stream has a header of its own.
                let decoder = header.map_or(Ok(AacDecoder::new()), AacDecoder::with_config_bytes);
                Self::Aac(Box::new(decoder.or(Err(UNSUPPORTED))?), None)
            }
            _ => Self::Symphonia(symphonia_decoder(parameters)?),
        })
    }

    /// How many of the first samples that `decode` gives come before the music.
    pub fn delay(&self) -> usize {
        match self {
            Self::Opus(opus) => opus.pre_skip.into(),
            // Vorbis gives nothing for its first packet, which is all of its delay.
            Self::Symphonia(decoder) => {
                let delay = mp3_parameters(&**decoder).and_then(|parameters| parameters.delay);
                delay.unwrap_or(0) as usize
            }
            Self::Aac(_, delay) => delay.unwrap_or(0),
        }
    }

    /// `None` if the packet is damaged.
    pub fn decode(&mut self, packet: &Packet) -> Option<Block> {
        let block = match self {
            Self::Symphonia(decoder) => decode_with(&mut **decoder, packet).or_else(|| {
                // A decoder refuses a change of rate or layout, as between two joined MP3s.
                let mut fresh = symphonia_decoder(mp3_parameters(&**decoder)?).ok()?;
                let block = decode_with(&mut *fresh, packet)?;
                *decoder = fresh;
                Some(block)
            })?,
            Self::Aac(decoder, delay) => {
                // FAAC declares no priming, but signs its first packet.
                delay.get_or_insert_with(|| {
                    let is_signed = packet.data.windows(7).any(|text| text == b"libfaac");
                    if is_signed { FAAC_DELAY } else { 0 }
                });
                let decoded = decoder.decode(&packet.data, None).ok()?;
                Block {
                    rate: decoded.sample_rate,
                    layout: usual_layout(decoded.channels.into()),
                    values: decoded.samples,
                }
            }
            Self::Opus(opus) => opus.decode(&packet.data)?,
        };
        (!block.layout.is_empty()).then_some(block)
    }
}

pub(super) fn fault(error: Error) -> Fault {
    match error {
        Error::Unsupported(what) if what.contains("no suitable format") => {
            Fault::Damaged("no sound can be found in it".into())
        }
        Error::Unsupported(_) => UNSUPPORTED,
        other => Fault::Damaged(other.to_string()),
    }
}

fn symphonia_decoder(parameters: &CodecParameters) -> Result<Box<dyn Decoder>, Fault> {
    // ALAC's header starts with the length of its packets, for which its decoder makes room.
    let header = parameters.extra_data.as_deref().unwrap_or_default();
    if parameters.codec == CODEC_TYPE_ALAC && !matches!(header, [0, 0 | 1, ..]) {
        return Err(Fault::Damaged("its packets are too long".into()));
    }
    let decoder = symphonia::default::get_codecs().make(parameters, &Default::default());
    decoder.map_err(fault)
}

fn mp3_parameters(decoder: &dyn Decoder) -> Option<&CodecParameters> {
    Some(decoder.codec_params()).filter(|parameters| parameters.codec == CODEC_TYPE_MP3)
}

fn decode_with(decoder: &mut dyn Decoder, packet: &Packet) -> Option<Block> {
    let decoded = decoder.decode(packet).ok()?;
    let spec = *decoded.spec();
    let mut values = Vec::new();
    if decoded.frames() > 0 {
        let mut buffer = SampleBuffer::new(decoded.frames() as u64, spec);
        buffer.copy_interleaved_ref(decoded);
        values.extend(buffer.samples());
    }
    Some(Block {
        rate: spec.rate,
        layout: spec.channels.iter().collect(),
        values,
    })
}

/// The speakers of so many channels, in the order of a WAV file.
fn usual_layout(channels: usize) -> Vec<Channels> {
    let mask = match channels {
        3 => 0x7,
        4 => 0x107,
        5 => 0x37,
        6 => 0x3f,
        7 => 0x13f,
        8 => 0x63f,
        _ => 0x3,
    };
    let mut layout = Vec::from_iter(Channels::from_bits_truncate(mask).iter());
    layout.resize(channels, Channels::empty());
    layout
}

pub(super) struct Opus {
    decoder: MultistreamDecoder,
    layout: Vec<Channels>,
    pre_skip: u16,
    gain: f32,
}

impl Opus {
    /// Reads the identification header of RFC 7845, section 5.1.
    fn new(header: &[u8]) -> Option<Self> {
        let (fixed, table) = header.split_first_chunk::<19>()?;
        let (version, channels, family) = (fixed[8], fixed[9], fixed[18]);
        // An MP4 has version 0 of the header, with its numbers the other way round.
        let number = |at: usize| match version {
            0 => u16::from_be_bytes([fixed[at], fixed[at + 1]]),
            _ => u16::from_le_bytes([fixed[at], fixed[at + 1]]),
        };
        let table = match (family, channels) {
            (0, 1 | 2) => ChannelMappingTable {
                channels,
                stream_count: 1,
                coupled_count: channels - 1,
                mapping: (0..channels).collect(),
            },
            _ => ChannelMappingTable::parse(family, channels, table)?,
        };
        let decoded = u16::from(table.stream_count) + u16::from(table.coupled_count);
        if (table.mapping.iter()).any(|&from| from != u8::MAX && u16::from(from) >= decoded) {
            return None;
        }
        Some(Self {
            decoder: MultistreamDecoder::new(OPUS_RATE as i32, table).ok()?,
            layout: vorbis_layout(channels.into()),
            pre_skip: number(10),
            gain: 10_f32.powf(f32::from(number(16).cast_signed()) / (20.0 * 256.0)),
        })
    }

    fn decode(&mut self, packet: &[u8]) -> Option<Block> {
        let frames = opus_frames(packet)?;
        let mut values = vec![0.0; frames * self.layout.len()];
        self.decoder.decode(packet, frames, &mut values).ok()?;
        values.iter_mut().for_each(|value| *value *= self.gain);
        Some(Block {
            rate: OPUS_RATE,
            layout: self.layout.clone(),
            values,
        })
    }
}

/// How long a packet is, by RFC 6716, section 3.1. The decoder must be told for packets of silence.
fn opus_frames(packet: &[u8]) -> Option<usize> {
    let configuration = usize::from(packet.first()? >> 3);
    let each = match configuration {
        0..12 => [480, 960, 1920, 2880][configuration % 4],
        12..16 => 480 << (configuration % 2),
        _ => 120 << (configuration % 4),
    };
    let count = match packet[0] & 3 {
        0 => 1,
        1 | 2 => 2,
        _ => usize::from(packet.get(1)? & 0x3f),
    };
    Some(each * count).filter(|frames| (1..=OPUS_FRAMES).contains(frames))
}

/// Vorbis and Opus put the centre between left and right, and the low-frequency channel last.
fn vorbis_layout(channels: usize) -> Vec<Channels> {
    use Channels as C;
    let front = [C::FRONT_LEFT, C::FRONT_CENTRE, C::FRONT_RIGHT];
    let (side, rear) = ([C::SIDE_LEFT, C::SIDE_RIGHT], [C::REAR_LEFT, C::REAR_RIGHT]);
    match channels {
        3 => front.into(),
        4 => [[C::FRONT_LEFT, C::FRONT_RIGHT], rear].concat(),
        5 => [&front[..], &rear].concat(),
        6 => [&front[..], &rear, &[C::LFE1]].concat(),
        7 => [&front[..], &side, &[C::REAR_CENTRE, C::LFE1]].concat(),
        8 => [&front[..], &side, &rear, &[C::LFE1]].concat(),
        _ => usual_layout(channels),
    }
}
