//! The most that a file may hold. `docs/formats.md` states these.

use troupe_protocol::pack::Rig;

pub(crate) use crate::error::Limit;

const fn limit(most: u64, what: &'static str) -> Limit {
    Limit { what, most }
}

/// On disk, or once unpacked from an archive.
pub(crate) const FILE_BYTES: Limit = limit(512 << 20, "bytes");
/// In a folder or an archive, with those of the archives inside it.
pub(crate) const FILES: Limit = limit(65_535, "files");
pub(crate) const ARCHIVE_DEPTH: Limit = limit(4, "archives one inside another");
/// Of archives inside others, and of those that cannot be read a file at a time.
pub(crate) const UNPACKED_BYTES: Limit = limit(2 << 30, "bytes to unpack");
/// The memory of a 7z or RAR decoder.
pub(crate) const DECODER_BYTES: u64 = 2 << 30;
pub(crate) const TEXT_BYTES: Limit = limit(1 << 20, "bytes in one text");

pub(crate) const VERTICES: Limit = limit(8_000_000, "vertices");
pub(crate) const INDICES: Limit = limit(48_000_000, "triangle corners");
pub(crate) const MATERIALS: Limit = limit(16_384, "materials");
pub(crate) const BONES: Limit = limit(Rig::MAX_BONES as u64, "bones");
pub(crate) const IK_LINKS: Limit = limit(65_535, "IK links");
pub(crate) const MORPHS: Limit = limit(Rig::MAX_MORPHS as u64, "morphs");
pub(crate) const VERTEX_OFFSETS: Limit = limit(32_000_000, "vertex and UV morph offsets");
pub(crate) const RIG_OFFSETS: Limit = limit(1_000_000, "group, bone and material morph offsets");
pub(crate) const BODIES: Limit = limit(16_384, "rigid bodies");
pub(crate) const JOINTS: Limit = limit(32_768, "joints");
pub(crate) const SOFT_BODIES: Limit = limit(256, "soft bodies");

pub(crate) const X_BYTES: Limit = limit(256 << 20, "bytes of X data");
pub(crate) const X_BLOCKS: Limit = limit(65_535, "compressed blocks");
pub(crate) const X_DEPTH: Limit = limit(128, "levels of nesting");
pub(crate) const X_OBJECTS: Limit = limit(1_000_000, "objects");
pub(crate) const X_NUMBERS: Limit = limit(32_000_000, "numbers");

pub(crate) const JSON_VALUES: Limit = limit(16_000_000, "keys and values in its JSON");
pub(crate) const BUFFER_BYTES: Limit = limit(1 << 30, "bytes of buffers");
pub(crate) const ACCESSOR_NUMBERS: Limit =
    limit(512_000_000, "numbers in the accessors that it uses");
pub(crate) const NODE_DEPTH: Limit = limit(1024, "levels of nodes");
pub(crate) const PRIMITIVES: Limit = limit(262_144, "primitives");
pub(crate) const SKIN_JOINTS: Limit = limit(65_536, "skin joints and rigid meshes");
pub(crate) const CLIPS: Limit = limit(4096, "animations");
pub(crate) const CONSTRAINTS: Limit = limit(1024, "node constraints");
pub(crate) const COLLIDERS: Limit = limit(4096, "spring colliders");
pub(crate) const SPRING_PAIRS: Limit = limit(1_000_000, "pairs of a spring and a collider");
pub(crate) const TRACK_NAME_BYTES: Limit = limit(256 << 20, "bytes in the names of its tracks");

pub(crate) const POSE_BYTES: Limit = limit(16 << 20, "bytes of pose text");
pub(crate) const KEYS: Limit = limit(16_000_000, "keys of one kind");
pub(crate) const TRACKS: Limit = limit(65_535, "tracks of one kind");

pub(crate) const PLACE_KEYS: Limit = limit(
    400_000,
    "keys of accessories, outside parents and the camera",
);

pub(crate) const TEXTURES: Limit = limit(16_384, "textures");
pub(crate) const TEXTURE_BYTES: Limit = limit(1 << 30, "bytes of texture files");
pub(crate) const IMAGE_SIDE: Limit = limit(16_384, "pixels along a side");
pub(crate) const TEXTURE_PIXELS: Limit = limit(1 << 30, "pixels in its textures");
/// Past this many, the largest textures of a model are halved.
pub(crate) const KEPT_PIXELS: u64 = 1 << 28;

pub(crate) const EFFECT_BYTES: Limit = limit(4 << 20, "bytes of text");
pub(crate) const EFFECT_TEXELS: Limit = limit(1 << 30, "bytes of decoded textures");
pub(crate) const EFFECT_RULES: Limit = limit(4096, "rules in its DefaultEffect annotations");
pub(crate) const MAPPED_OBJECTS: Limit = limit(2048, "objects");
pub(crate) const MAPPED_FILES: Limit = limit(4096, "files");
pub(crate) const LUT_BYTES: Limit = limit(128 << 20, "bytes of text");
pub(crate) const LUT_SIDE: Limit = limit(129, "points along each side of its table");
pub(crate) const LUT_CURVE: Limit = limit(65_536, "points in its curves");
pub(crate) const PANORAMA_PIXELS: Limit = limit(1 << 27, "pixels");

pub(crate) const SAMPLES: Limit = limit(1 << 28, "samples of sound or more");

pub(crate) const PATH_BYTES: usize = 1024;
pub(crate) const NAME_CHARS: usize = 120;
pub(crate) const COMMENT_CHARS: usize = 8192;
/// Of an English name or that of a display frame. All of a model's must fit into one message to the host.
pub(crate) const LABEL_CHARS: usize = 24;
/// The display frames after so many rows are left out.
pub(crate) const DISPLAY_ITEMS: usize = 1 << 15;

/// A stranger's text, cut to a length fit for a message.
pub(crate) fn shortened(text: &str, chars: usize) -> String {
    match text.char_indices().nth(chars) {
        Some((end, _)) => format!("{}…", &text[..end]),
        None => text.into(),
    }
}
