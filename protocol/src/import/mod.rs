//! What the importer makes of a file.

mod labels;
mod project;
mod stream;

use std::ffi::OsString;
use std::hash::{Hash, Hasher};
use std::path::PathBuf;

use serde::{Deserialize, Serialize};

pub use self::labels::{DisplayFrame, Labels};
pub use self::project::{Object, Parent, Place, Project, ProjectOptions, RidingBone};
pub use self::stream::{Received, receive, send};
use crate::Settings;
use crate::effect::{EffectFile, EffectMap};
use crate::pack::{Clip, Mesh, Rig, Sound, Textures};

/// The address space that an importer may use.
pub const MEMORY_CAP: u64 = 8 << 30;

#[derive(Clone, Debug)]
pub struct Imported {
    pub summary: Summary,
    pub content: Content,
}

#[derive(Clone, Debug)]
pub enum Content {
    Model(Box<Model>),
    Motion(Box<Clip>),
    /// One image.
    Picture(Textures),
    /// Recognised, not decoded.
    Music,
    Sound(Sound),
    /// Two equirectangular images of linear RGB9E5: as it is seen, and as it lights surfaces, which are
    /// rougher at each level.
    Panorama(Textures),
    /// One image of RGB10A2: squares of red and green, side by side for each level of blue.
    Lut(Textures),
    /// Recognised, not decoded.
    Video,
    Effect(Box<EffectFile>),
    EffectMap(EffectMap),
    Project(Box<Project>),
}

#[derive(Clone, Debug)]
pub struct Model {
    pub rig: Rig,
    pub mesh: Mesh,
    pub textures: Textures,
    /// The clips that came in its file. No two have one title.
    pub clips: Vec<Clip>,
}

/// Which of a model's clips has this title or this number, or a message that lists them.
pub fn find_clip(clips: &[Clip], title: &str) -> Result<usize, String> {
    const MOST_LISTED: usize = 100;
    let titles = || clips.iter().map(Clip::title);
    let exact = titles().position(|own| own == title);
    let found = exact.or_else(|| titles().position(|own| own.eq_ignore_ascii_case(title)));
    let numbered = || title.parse().ok().filter(|&index| index < clips.len());
    found.or_else(numbered).ok_or_else(|| {
        let listed: Vec<_> = titles().take(MOST_LISTED).collect();
        let listed = listed.join("\", \"");
        let choice = match clips.len() {
            0 => "It has no clips of its own".into(),
            1..=MOST_LISTED => format!("Its clips are \"{listed}\""),
            count => format!("The first of its {count} clips are \"{listed}\""),
        };
        crate::printable(&format!("there is no clip \"{title}\". {choice}."))
    })
}

/// What `troupe check` reports. Its text is untrusted: print it through [`crate::printable`].
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Summary {
    /// The format, in lower case: `pmx`, `vmd`, `png`.
    pub kind: String,
    /// The file's own name, also where it was picked from a folder or an archive.
    pub file_name: String,
    /// The name and the comment inside the file.
    pub name: String,
    pub comment: String,
    /// The names of a model's materials, where its format has them.
    pub materials: Vec<String>,
    pub labels: Labels,
    pub counts: Vec<(String, u64)>,
    /// Damage that was repaired, and features that were left out.
    pub warnings: Vec<String>,
    /// The file ended early, or a texture that is there could not be decoded. A live reload takes
    /// this for a save that is still under way.
    pub incomplete: bool,
    /// The file beside it that MikuMikuEffect pairs it with: a model's `.fx` or `.emd`, or an effect's
    /// model.
    pub companion: Option<OsString>,
    /// The files that a project names and that were not found, as it names them.
    pub missing: Vec<String>,
    /// Where a `.vac` puts its accessory. The parent's object has no meaning.
    pub place: Option<Place>,
    /// The files on disk that it was made from: first its own, or the outermost archive around it,
    /// and then its textures and buffers.
    #[serde(skip)]
    pub sources: Vec<PathBuf>,
}

impl Summary {
    /// Some formats have materials without names.
    pub fn material_count(&self) -> usize {
        let count = self.counts.iter().find(|it| it.0 == "materials");
        count.map_or(self.materials.len(), |it| it.1 as usize)
    }
}

/// The other files and the readmes that come with a model. Its text is untrusted.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Inventory {
    /// The paths inside a folder or an archive of its models, or failing those of its motions, or
    /// of its music.
    pub choices: Vec<String>,
    /// The path of every model, motion and piece of music in it, and which of those it is.
    pub contents: Vec<(String, Wanted)>,
    /// The name and the content of each text file.
    pub readmes: Vec<(String, String)>,
}

/// What a crowd plays: motions that are merged into one clip, or else clips of the model's own.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct CrowdMotions {
    /// With none, the model's first.
    pub clips: Vec<String>,
    /// The flag marks one of the demo's files.
    pub motions: Vec<(PathBuf, bool)>,
    /// The physics of what has to be baked. Its numbers are finite.
    pub settings: Settings,
}

impl Eq for CrowdMotions {}

impl Hash for CrowdMotions {
    fn hash<H: Hasher>(&self, hasher: &mut H) {
        (&self.clips, &self.motions).hash(hasher);
    }
}

/// What the caller needs. It picks among the files of a folder or an archive, and refuses other kinds.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Wanted {
    Anything,
    Model,
    Motion,
    Picture,
    /// Music, decoded.
    Sound,
    Panorama,
    Lut,
    Video,
    /// An effect, or a map of effects.
    Effect,
    /// The motion of lips that say a sound.
    Lips,
}

impl Wanted {
    /// As it is spelt on the importer's command line.
    pub fn name(self) -> &'static str {
        match self {
            Self::Anything => "anything",
            Self::Model => "model",
            Self::Motion => "motion",
            Self::Picture => "picture",
            Self::Sound => "sound",
            Self::Panorama => "panorama",
            Self::Lut => "lut",
            Self::Video => "video",
            Self::Effect => "effect",
            Self::Lips => "lips",
        }
    }
}

impl std::str::FromStr for Wanted {
    type Err = &'static str;

    fn from_str(name: &str) -> Result<Self, Self::Err> {
        let all = [
            Self::Anything,
            Self::Model,
            Self::Motion,
            Self::Picture,
            Self::Sound,
            Self::Panorama,
            Self::Lut,
            Self::Video,
            Self::Effect,
            Self::Lips,
        ];
        all.into_iter()
            .find(|wanted| wanted.name() == name)
            .ok_or("not a kind of file")
    }
}
