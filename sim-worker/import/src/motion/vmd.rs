//! VMD, with either header.

use std::collections::HashMap;

use encoding_rs::Encoding;
use troupe_protocol::pack::{
    BoneKey, CameraKey, Clip, LightKey, MorphKey, ShadowKey, SwitchKey, Track, VMD_FULL_NAMES,
};

use super::tracks::{Name, NamedKey, Names, Tracks, in_order};
use crate::error::Fault;
use crate::reader::{Reader, until_nul};
use crate::warnings::Warnings;
use crate::{code_page, limits};

/// Of an IK name's 20 bytes too, MMD only writes this many.
const NAME_BYTES: usize = 15;

const STRAY: &str = "stray bytes at the end of the file were ignored";

pub(super) fn parse(bytes: &[u8], warnings: &mut Warnings) -> Result<(String, Clip), Fault> {
    let mut file = Reader::new(bytes);
    let first_version = file.bytes(30)?.starts_with(b"Vocaloid Motion Data file");
    let model = until_nul(file.bytes(if first_version { 10 } else { 20 })?);
    let mut keys = Keys {
        bones: Named::new(),
        morphs: Named::new(),
        iks: Named::new(),
        visibility: Vec::new(),
        camera: Vec::new(),
        light: Vec::new(),
        shadow: Vec::new(),
        any: false,
    };
    let mut full_names = HashMap::new();
    match keys.read(&mut file) {
        Ok(stray) if let Some(names) = read_full_names(&bytes[bytes.len() - stray..]) => {
            full_names = names
        }
        // Padding holds no key.
        Ok(stray) if bytes[bytes.len() - stray..].iter().all(|&byte| byte == 0) => {}
        Ok(stray) => warnings.add(STRAY, || format!("{stray} bytes")),
        Err(fault) if keys.any => warnings.forgive_cut(Err(fault))?,
        Err(fault) => return Err(fault),
    }

    let texts = keys.bones.names().chain(keys.morphs.names());
    let likeliest = code_page::likeliest(texts.chain(keys.iks.names()).chain([model]));
    let encoding = if full_names.is_empty() {
        likeliest
    } else {
        encoding_rs::SHIFT_JIS
    };
    let (mut clip, mut names) = (Clip::default(), Names::default());
    (clip.bone_tracks, clip.bone_keys) = keys
        .bones
        .decoded(encoding, &full_names)?
        .pack(&mut names, warnings);
    (clip.morph_tracks, clip.morph_keys) = keys
        .morphs
        .decoded(encoding, &full_names)?
        .pack(&mut names, warnings);
    (clip.ik_tracks, clip.ik_keys) = keys
        .iks
        .decoded(encoding, &full_names)?
        .pack(&mut names, warnings);
    clip.visibility_keys = in_order(keys.visibility, || "visibility".into(), warnings).into();
    clip.camera_keys = in_order(keys.camera, || "the camera".into(), warnings).into();
    clip.light_keys = in_order(keys.light, || "the light".into(), warnings).into();
    clip.shadow_keys = in_order(keys.shadow, || "self shadow".into(), warnings).into();
    (clip.text, clip.track_aliases) = (names.text.into(), names.aliases.into());
    Ok((code_page::decode(encoding, model).0, clip))
}

/// By the bytes of their fields.
fn read_full_names(tail: &[u8]) -> Option<HashMap<&[u8], &str>> {
    let (mut file, mut names) = (
        Reader::new(tail.strip_prefix(VMD_FULL_NAMES)?),
        HashMap::new(),
    );
    while file.left() > 0 {
        let (field, length) = (file.bytes(NAME_BYTES).ok()?, file.get::<u32>().ok()?);
        names.insert(
            until_nul(field),
            str::from_utf8(file.bytes(length as usize).ok()?).ok()?,
        );
    }
    Some(names)
}

/// Keys by the bytes of their names, which are decoded once all have been seen.
struct Named<'a, K> {
    tracks: Vec<(&'a [u8], Vec<K>)>,
    by_bytes: HashMap<&'a [u8], usize>,
}

impl<'a, K: NamedKey> Named<'a, K> {
    fn new() -> Self {
        Self {
            tracks: Vec::new(),
            by_bytes: HashMap::new(),
        }
    }

    fn push(&mut self, field: &'a [u8], key: K) -> Result<(), Fault> {
        let bytes = until_nul(&field[..NAME_BYTES]);
        let track = *self.by_bytes.entry(bytes).or_insert_with(|| {
            self.tracks.push((bytes, Vec::new()));
            self.tracks.len() - 1
        });
        self.tracks[track].1.push(key);
        limits::TRACKS.check(self.tracks.len() as u64).map(drop)
    }

    fn names(&self) -> impl Iterator<Item = &'a [u8]> {
        self.tracks.iter().map(|&(name, _)| name)
    }

    /// Many names are valid in two encodings, and merged motions mix them. So the other readings
    /// are kept as aliases, and the model decides.
    fn decoded(
        self,
        encoding: &'static Encoding,
        full_names: &HashMap<&[u8], &str>,
    ) -> Result<Tracks<K>, Fault> {
        let mut tracks = Tracks::new();
        for (bytes, keys) in self.tracks {
            let name = full_names
                .get(bytes)
                .map_or_else(|| decode_name(encoding, bytes), |it| Name::whole(it));
            let mut aliases = code_page::ENCODINGS
                .map(|it| decode_name(it, bytes))
                .to_vec();
            let is_sound =
                |text: &str| !text.is_empty() && !text.contains(char::REPLACEMENT_CHARACTER);
            aliases.retain(|alias| *alias != name && is_sound(&alias.text));
            tracks.add(name, aliases, keys)?;
        }
        Ok(tracks)
    }
}

fn decode_name(encoding: &'static Encoding, bytes: &[u8]) -> Name {
    let (text, is_cut) = code_page::decode(encoding, bytes);
    let end = match (is_cut, bytes.len()) {
        (true, _) => Track::CUT,
        (false, NAME_BYTES) => Track::MAYBE_CUT,
        (false, _) => Track::WHOLE,
    };
    Name { text, end }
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
            orthographic: file.switch()?.into(),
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
            range: super::shadow_range(file.get()?),
        });
        Ok(())
    }

    fn switches(&mut self, file: &mut Reader<'a>) -> Result<(), Fault> {
        let (frame, on) = (frame(file)?, file.switch()?.into());
        let chains = file.get::<u32>()? as usize;
        let mut list = Reader::new(file.bytes(chains.saturating_mul(21))?);
        self.visibility.push(SwitchKey { frame, on });
        for _ in 0..chains {
            let (name, on) = (list.bytes(20)?, list.switch()?.into());
            self.iks.push(name, SwitchKey { frame, on })?;
        }
        Ok(())
    }
}

fn frame(file: &mut Reader) -> Result<f32, Fault> {
    Ok(file.get::<u32>()? as f32)
}

fn curve(points: [u8; 4]) -> [u8; 4] {
    points.map(|point| point.min(127))
}
