//! VMD, with either header.

use std::collections::HashMap;

use troupe_protocol::pack::{
    BoneKey, CameraKey, Clip, LightKey, MorphKey, ShadowKey, SwitchKey, Track,
};

use super::tracks::{Mend, Tracks, in_order};
use crate::error::Fault;
use crate::limits;
use crate::reader::{Reader, shift_jis, until_nul};
use crate::warnings::Warnings;

/// Of an IK name's 20 bytes too, MMD only writes this many.
const NAME_BYTES: usize = 15;

const STRAY: &str = "stray bytes at the end of the file were ignored";

pub(super) fn parse(bytes: &[u8], warnings: &mut Warnings) -> Result<(String, Clip), Fault> {
    let mut file = Reader::new(bytes);
    let first_version = file.bytes(30)?.starts_with(b"Vocaloid Motion Data file");
    let model = file.fixed_text(if first_version { 10 } else { 20 })?;
    let mut keys = Keys {
        bones: Named::new("bone"),
        morphs: Named::new("morph"),
        iks: Named::new("IK switch"),
        visibility: Vec::new(),
        camera: Vec::new(),
        light: Vec::new(),
        shadow: Vec::new(),
        any: false,
    };
    match keys.read(&mut file) {
        Ok(0) => {}
        Ok(stray) => warnings.add(STRAY, || format!("{stray} bytes")),
        Err(Fault::CutOff { section, .. }) if keys.any => {
            warnings.ended_early(&format!("its {section}"));
        }
        Err(fault) => return Err(fault),
    }

    let (mut clip, mut text) = (Clip::default(), Vec::new());
    (clip.bone_tracks, clip.bone_keys) = keys.bones.tracks.pack(&mut text, warnings);
    (clip.morph_tracks, clip.morph_keys) = keys.morphs.tracks.pack(&mut text, warnings);
    (clip.ik_tracks, clip.ik_keys) = keys.iks.tracks.pack(&mut text, warnings);
    clip.visibility_keys = in_order(keys.visibility, || "visibility".into(), warnings).into();
    clip.camera_keys = in_order(keys.camera, || "the camera".into(), warnings).into();
    clip.light_keys = in_order(keys.light, || "the light".into(), warnings).into();
    clip.shadow_keys = in_order(keys.shadow, || "self shadow".into(), warnings).into();
    clip.text = text.into();
    Ok((model, clip))
}

/// Tracks by the bytes of their names, so that each name is decoded once.
struct Named<'a, K> {
    tracks: Tracks<K>,
    by_bytes: HashMap<&'a [u8], usize>,
}

impl<'a, K: Mend> Named<'a, K> {
    fn new(what: &'static str) -> Self {
        Self {
            tracks: Tracks::new(what),
            by_bytes: HashMap::new(),
        }
    }

    fn push(&mut self, field: &'a [u8], key: K) -> Result<(), Fault> {
        let bytes = until_nul(&field[..NAME_BYTES]);
        let track = match self.by_bytes.get(bytes) {
            Some(&track) => track,
            None => {
                let (name, cut) = shift_jis(bytes);
                let name_end = match (cut, bytes.len()) {
                    (true, _) => Track::CUT,
                    (false, NAME_BYTES) => Track::MAYBE_CUT,
                    (false, _) => Track::WHOLE,
                };
                let track = self.tracks.named(name, name_end)?;
                self.by_bytes.insert(bytes, track);
                limits::TRACKS.check(self.by_bytes.len() as u64)?;
                track
            }
        };
        self.tracks.push(track, key);
        Ok(())
    }
}

struct Keys<'a> {
    bones: Named<'a, BoneKey>,
    morphs: Named<'a, MorphKey>,
    iks: Named<'a, SwitchKey>,
    visibility: Vec<SwitchKey>,
    camera: Vec<CameraKey>,
    light: Vec<LightKey>,
    shadow: Vec<ShadowKey>,
    /// Whether a whole key has been read.
    any: bool,
}

type ReadKey<'a> = fn(&mut Keys<'a>, &mut Reader<'a>) -> Result<(), Fault>;

impl<'a> Keys<'a> {
    /// Returns how many bytes at the end are no section.
    fn read(&mut self, file: &mut Reader<'a>) -> Result<usize, Fault> {
        let sections: [(_, ReadKey<'a>); 6] = [
            ("bone keys", Self::bone),
            ("morph keys", Self::morph),
            ("camera keys", Self::camera),
            ("light keys", Self::light),
            ("self-shadow keys", Self::shadow),
            ("visibility and IK keys", Self::switches),
        ];
        for (number, (section, read_key)) in sections.into_iter().enumerate() {
            file.section = section;
            let left = file.left();
            let count = match file.count(limits::KEYS, 0) {
                Ok(count) => count,
                // Older versions of MMD stop sooner, and some tools leave junk there.
                Err(_) if number > 0 && (self.any || left < 4) => return Ok(left),
                Err(fault) => return Err(fault),
            };
            for _ in 0..count {
                read_key(self, file)?;
                self.any = true;
            }
        }
        Ok(file.left())
    }

    fn bone(&mut self, file: &mut Reader<'a>) -> Result<(), Fault> {
        let (name, frame) = (file.bytes(NAME_BYTES)?, frame(file)?);
        let (translation, rotation) = (file.get()?, file.get()?);
        // Each channel has a row. The first also seems to hold all four, but it is overwritten in
        // part by the physics switch.
        let rows: [[u8; 16]; 4] = file.get()?;
        let key = BoneKey {
            frame,
            translation,
            rotation,
            curves: rows.map(|row| curve([row[0], row[4], row[8], row[12]])),
            physics_off: (rows[0][2..4] == [0x63, 0x0f]).into(),
        };
        self.bones.push(name, key)
    }

    fn morph(&mut self, file: &mut Reader<'a>) -> Result<(), Fault> {
        let (name, frame, weight) = (file.bytes(NAME_BYTES)?, frame(file)?, file.get()?);
        self.morphs.push(name, MorphKey { frame, weight })
    }

    fn camera(&mut self, file: &mut Reader<'a>) -> Result<(), Fault> {
        self.camera.push(CameraKey {
            frame: frame(file)?,
            distance: file.get()?,
            target: file.get()?,
            angles: file.get()?,
            curves: (file.get::<[[u8; 4]; 6]>()?).map(|[x1, x2, y1, y2]| curve([x1, y1, x2, y2])),
            fov_degrees: file.get::<i32>()?.clamp(1, 179) as f32,
            orthographic: switch(file)?,
        });
        Ok(())
    }

    fn light(&mut self, file: &mut Reader<'a>) -> Result<(), Fault> {
        self.light.push(LightKey {
            frame: frame(file)?,
            colour: file.get()?,
            direction: file.get()?,
        });
        Ok(())
    }

    fn shadow(&mut self, file: &mut Reader<'a>) -> Result<(), Fault> {
        self.shadow.push(ShadowKey {
            frame: frame(file)?,
            mode: file.get::<u8>()?.min(2).into(),
            range: 10_000.0 - 100_000.0 * file.get::<f32>()?,
        });
        Ok(())
    }

    fn switches(&mut self, file: &mut Reader<'a>) -> Result<(), Fault> {
        let (frame, on) = (frame(file)?, switch(file)?);
        let chains = file.get::<u32>()? as usize;
        let mut list = Reader::new(file.bytes(chains.saturating_mul(21))?);
        self.visibility.push(SwitchKey { frame, on });
        for _ in 0..chains {
            let (name, on) = (list.bytes(20)?, switch(&mut list)?);
            self.iks.push(name, SwitchKey { frame, on })?;
        }
        Ok(())
    }
}

fn frame(file: &mut Reader) -> Result<f32, Fault> {
    Ok(file.get::<u32>()? as f32)
}

fn switch(file: &mut Reader) -> Result<u32, Fault> {
    Ok((file.get::<u8>()? != 0).into())
}

fn curve(points: [u8; 4]) -> [u8; 4] {
    points.map(|point| point.min(127))
}
