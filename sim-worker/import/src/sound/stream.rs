//! The packets of one track of sound, and what their container says of their length.

use std::io::{Cursor, ErrorKind};

use symphonia::core::codecs::{CODEC_TYPE_AAC, CODEC_TYPE_NULL, CodecParameters};
use symphonia::core::errors::Error;
use symphonia::core::formats::{FormatReader, Packet};
use symphonia::core::io::{MediaSource, MediaSourceStream, ReadOnlySource};

use super::codec::{UNSUPPORTED, fault};
use super::mp4::{self, Edit};
use super::ogg::Link;
use crate::error::Fault;

/// After this many errors in a row, a reader is taken to be stuck.
const MAX_READ_ERRORS: usize = 1000;

const NO_SOUND_TRACK: Fault = Fault::Unsupported {
    what: "a video without sound",
    advice: "Name a file that holds the music.",
};

pub(super) struct Stream {
    pub parameters: CodecParameters,
    pub edit: Option<Edit>,
    reader: Reader,
    end: End,
    /// Where the last packet ended, in the container's units.
    reached: u64,
    is_stuck: bool,
}

enum Reader {
    Track(Box<dyn FormatReader>, u32),
    /// Bare AAC, and how far it has been read. Symphonia knows only one of its four headers.
    Adts(Vec<u8>, usize),
}

/// What the container declares of the end.
enum End {
    Open,
    /// An Ogg stream stops after this many samples, inside its last packet.
    After(u64),
    /// An MP4 lists every packet, and they last this long.
    Listed(u64),
}

impl Stream {
    pub fn open(format: &str, bytes: Vec<u8>) -> Result<Self, Fault> {
        match format {
            "m4a" => {
                let movie = mp4::Movie::find(&bytes)
                    .filter(mp4::Movie::has_whole_tables)
                    .ok_or_else(|| Fault::Damaged("its index is missing or broken".into()))?;
                let number = movie.sound_track().ok_or(NO_SOUND_TRACK)?;
                let edit = movie.edit(number);
                let mut stream = Self::probe(Box::new(Cursor::new(bytes)), Some(number))?;
                stream.edit = edit;
                stream.end = stream.parameters.n_frames.map_or(End::Open, End::Listed);
                Ok(stream)
            }
            "mp3" | "aac" if rusty_aac::is_adts(&bytes) => {
                let mut parameters = CodecParameters::new();
                parameters.for_codec(CODEC_TYPE_AAC);
                Ok(Self::new(parameters, Reader::Adts(bytes, 0)))
            }
            _ => Self::probe_forwards(bytes),
        }
    }

    pub fn of_ogg(link: Link) -> Result<Self, Fault> {
        let mut stream = Self::probe_forwards(link.bytes.to_vec())?;
        if let Reader::Track(_, serial) = stream.reader {
            stream.end = link.length(serial).map_or(End::Open, End::After);
        }
        Ok(stream)
    }

    /// A reader that can seek looks for the length, and may fail at the end of a damaged file.
    fn probe_forwards(bytes: Vec<u8>) -> Result<Self, Fault> {
        Self::probe(Box::new(ReadOnlySource::new(Cursor::new(bytes))), None)
    }

    /// With no number, it takes the first track of sound.
    fn probe(source: Box<dyn MediaSource>, number: Option<usize>) -> Result<Self, Fault> {
        let probed = symphonia::default::get_probe().format(
            &Default::default(),
            MediaSourceStream::new(source, Default::default()),
            &Default::default(),
            &Default::default(),
        );
        let reader = probed.map_err(fault)?.format;
        let mut tracks = reader.tracks().iter();
        let track = match number {
            Some(number) => tracks.nth(number),
            None => tracks.find(|track| track.codec_params.sample_rate.is_some()),
        };
        let track = track.ok_or(NO_SOUND_TRACK)?.clone();
        if track.codec_params.codec == CODEC_TYPE_NULL {
            return Err(UNSUPPORTED);
        }
        Ok(Self::new(
            track.codec_params,
            Reader::Track(reader, track.id),
        ))
    }

    fn new(parameters: CodecParameters, reader: Reader) -> Self {
        Self {
            parameters,
            edit: None,
            reader,
            end: End::Open,
            reached: 0,
            is_stuck: false,
        }
    }

    pub fn next_packet(&mut self) -> Option<Packet> {
        let (reader, id) = match &mut self.reader {
            Reader::Track(reader, id) => (reader, *id),
            Reader::Adts(bytes, at) => return next_adts_frame(bytes, at),
        };
        let mut errors = 0;
        while errors < MAX_READ_ERRORS {
            match reader.next_packet() {
                Ok(packet) if packet.track_id() == id => {
                    self.reached = packet.ts.saturating_add(packet.dur);
                    return Some(packet);
                }
                Ok(_) => {}
                Err(Error::IoError(error)) if error.kind() == ErrorKind::UnexpectedEof => {
                    return None;
                }
                Err(_) => errors += 1,
            }
        }
        self.is_stuck = true;
        None
    }

    /// Once the packets have run out.
    pub fn ended_early(&self) -> bool {
        match self.end {
            End::Listed(length) => self.reached < length - length / 100,
            _ => self.is_stuck,
        }
    }

    /// How many of the last decoded samples only fill up a packet. A declared end is believed only
    /// where it agrees with what was decoded.
    pub fn padding(&self, decoded: u64, longest_packet: u64) -> u64 {
        match self.end {
            End::After(length) => {
                Some(decoded.saturating_sub(length)).filter(|&padding| padding < longest_packet)
            }
            _ => (self.parameters.padding.map(u64::from))
                .filter(|_| self.parameters.n_frames == Some(decoded)),
        }
        .unwrap_or(0)
    }
}

fn next_adts_frame(bytes: &[u8], at: &mut usize) -> Option<Packet> {
    let frame = (*at..bytes.len()).find_map(|start| {
        let rest = Some(&bytes[start..]).filter(|rest| rusty_aac::is_adts(rest))?;
        let frame = start..start + rusty_aac::parse_adts(rest).ok()?.frame_length;
        (frame.end <= bytes.len()).then_some(frame)
    })?;
    *at = frame.end;
    Some(Packet::new_from_slice(0, 0, 0, &bytes[frame]))
}
