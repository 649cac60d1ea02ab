//! VPD: a pose as text, which becomes a motion of one frame.

use troupe_protocol::pack::{BoneKey, Clip, MorphKey};

use super::LINEAR;
use super::tracks::{Name, Names, Tracks};
use crate::error::Fault;
use crate::warnings::{Warnings, quoted};
use crate::{code_page, limits};

const ENCODING: &str = "some characters could not be read, so names may not match";

pub(super) fn parse(bytes: &[u8], warnings: &mut Warnings) -> Result<(String, Clip), Fault> {
    limits::POSE_BYTES.check(bytes.len() as u64)?;
    // A byte-order mark overrides the guess.
    let (text, _, malformed) = code_page::likeliest([bytes]).decode(bytes);
    if malformed {
        let advice = || "save the file as Shift-JIS or UTF-8".into();
        warnings.add(ENCODING, advice);
    }
    let mut pose = Pose {
        bones: Tracks::new(),
        morphs: Tracks::new(),
        block: None,
        blocks: 0,
    };
    let mut header = Vec::new();
    let mut lines = code_page::lines(&text).peekable();
    while let Some((line, content)) = lines.next() {
        let content = content.split("//").next().unwrap_or_default().trim();
        if pose.block.is_some() || content.contains('{') {
            let result = pose.read(content);
            // A cut may fall in the middle of a number.
            if lines.peek().is_some() || content.contains('}') {
                result.map_err(|fault| fault.at(line))?;
            }
        } else if pose.blocks > 0 && content.contains([';', '}']) {
            return Err(Mistake::Syntax("numbers outside a bone or morph".into()).at(line));
        } else if !content.is_empty() && header.len() < 3 {
            header.push(content.trim_end_matches(';').trim_end());
        }
    }
    // The count is often wrong; it only tells an empty pose from one that was cut off.
    if pose.blocks == 0 && header.get(2) != Some(&"0") {
        return Err(Fault::CutOff {
            section: "first bone",
            length: bytes.len(),
        });
    }
    if let Some(block) = &pose.block {
        let place = quoted(block.name);
        warnings.ended_early(format!("it stops in {place}"));
    }
    let (mut clip, mut names) = (Clip::default(), Names::default());
    (clip.bone_tracks, clip.bone_keys) = pose.bones.pack(&mut names, warnings);
    (clip.morph_tracks, clip.morph_keys) = pose.morphs.pack(&mut names, warnings);
    clip.text = names.text.into();
    let model = header.get(1).map_or("", |m| m.trim_end_matches(".osm"));
    Ok((model.into(), clip))
}

enum Mistake {
    Syntax(String),
    Other(Fault),
}

impl Mistake {
    fn at(self, line: usize) -> Fault {
        match self {
            Self::Syntax(what) => Fault::Syntax { line, what },
            Self::Other(fault) => fault,
        }
    }
}

struct Pose<'a> {
    bones: Tracks<BoneKey>,
    morphs: Tracks<MorphKey>,
    block: Option<Block<'a>>,
    /// How many have been closed.
    blocks: usize,
}

/// `Bone0{name`, numbers, `}`.
struct Block<'a> {
    is_morph: bool,
    name: &'a str,
    numbers: Vec<f32>,
}

impl<'a> Pose<'a> {
    fn read(&mut self, line: &'a str) -> Result<(), Mistake> {
        let Some(block) = &mut self.block else {
            let (kind, name) = line.split_once('{').unwrap_or_default();
            self.block = Some(Block {
                is_morph: kind.to_ascii_lowercase().starts_with("morph"),
                name: name.trim(),
                numbers: Vec::new(),
            });
            return Ok(());
        };
        let (numbers, after) = line.split_once('}').unzip();
        let words = numbers.unwrap_or(line).split([',', ';']);
        for word in words.flat_map(str::split_whitespace) {
            let no_number = |_| Mistake::Syntax(format!("{} is not a number", quoted(word)));
            block.numbers.push(word.parse().map_err(no_number)?);
        }
        if let Some(after) = after {
            self.close()?;
            if after.contains('{') {
                return self.read(after.trim());
            }
        }
        Ok(())
    }

    fn close(&mut self) -> Result<(), Mistake> {
        let Some(block) = self.block.take() else {
            return Ok(());
        };
        let name = Name::whole(block.name);
        match (block.is_morph, block.numbers.as_slice()) {
            (true, &[weight]) => {
                let key = MorphKey { frame: 0.0, weight };
                self.morphs
                    .add(name, Vec::new(), vec![key])
                    .map_err(Mistake::Other)?;
            }
            (false, &[tx, ty, tz, x, y, z, w]) => {
                let key = BoneKey {
                    frame: 0.0,
                    translation: [tx, ty, tz],
                    rotation: [x, y, z, w],
                    curves: [LINEAR; 4],
                    physics_off: 0,
                };
                self.bones
                    .add(name, Vec::new(), vec![key])
                    .map_err(Mistake::Other)?;
            }
            (is_morph, numbers) => {
                let (name, found) = (quoted(&name.text), numbers.len());
                let needed = if is_morph { 1 } else { 7 };
                let what = format!("{name} has {found} numbers but needs {needed}");
                return Err(Mistake::Syntax(what));
            }
        }
        self.blocks += 1;
        Ok(())
    }
}
