//! A clip: tracks of keys, bound to a rig by name when a plan starts.
//!
//! Keys are sorted by frame, and only a spline's may share one. No track is empty.

use super::check::{Runs, each, finite, within};
use super::container::{pack, record};
use super::{HumanBone, PackError, Span, Spline};

pack! {
    pub struct Clip = b"TClp" {
        /// UTF-8 names.
        pub text: [u8],
        pub bone_tracks: [Track],
        pub bone_keys: [BoneKey],
        pub morph_tracks: [Track],
        pub morph_keys: [MorphKey],
        /// Named after the IK bone. A chain is on until its first key.
        pub ik_tracks: [Track],
        pub ik_keys: [SwitchKey],
        pub visibility_keys: [SwitchKey],
        pub camera_keys: [CameraKey],
        pub light_keys: [LightKey],
        pub shadow_keys: [ShadowKey],
        /// In UTF-8, the name of a clip that came with its model.
        pub title: [u8],
        pub splines: [Spline],
        pub spline_frames: [f32],
        pub spline_values: [f32],
        /// Sorted by [`TrackAlias::of`].
        pub track_aliases: [TrackAlias],
        /// If the bone keys already hold what IK, append and bone morphs would add: for each bone track, the
        /// bone that it was taken from.
        pub solved: [u32],
        /// Not empty if its keys already hold what physics would do.
        pub simulated: [u32],
    }
}

/// A mark that may follow a VMD's last section. After it, each name that did not fit has its field of 15 bytes, a
/// 32-bit length, and itself in UTF-8.
pub const VMD_FULL_NAMES: &[u8] = b"Troupe names 1\0";

/// The inner points of a cubic Bézier from (0, 0) to (1, 1): x1, y1, x2, y2, each out of 127.
pub type Curve = [u8; 4];

record! {
    pub struct Track {
        pub name: Span,
        /// [`Track::WHOLE`], [`Track::MAYBE_CUT`] or [`Track::CUT`].
        pub name_end: u32,
        pub keys: Span,
    }

    /// A track's name as another encoding reads it. It binds where the name itself does not.
    pub struct TrackAlias {
        /// Where the track's own name starts in `text`.
        pub of: u32,
        pub name: Span,
        pub name_end: u32,
    }

    pub struct BoneKey {
        pub frame: f32,
        /// From the rest position.
        pub translation: [f32; 3],
        pub rotation: [f32; 4],
        /// For X, Y, Z and rotation, on the way to this key.
        pub curves: [Curve; 4],
        /// 1 if the bone's bodies follow it until the next key.
        pub physics_off: u32,
    }

    pub struct MorphKey {
        pub frame: f32,
        pub weight: f32,
    }

    pub struct SwitchKey {
        pub frame: f32,
        /// 0 or 1.
        pub on: u32,
    }

    pub struct CameraKey {
        pub frame: f32,
        pub target: [f32; 3],
        pub angles: [f32; 3],
        pub distance: f32,
        pub fov_degrees: f32,
        /// 0 or 1.
        pub orthographic: u32,
        /// For X, Y, Z, angles, distance and field of view, on the way to this key.
        pub curves: [Curve; 6],
    }

    pub struct LightKey {
        pub frame: f32,
        pub colour: [f32; 3],
        /// The way the light travels.
        pub direction: [f32; 3],
    }

    pub struct ShadowKey {
        pub frame: f32,
        /// 0 is off; 1 and 2 are MMD's modes.
        pub mode: u32,
        /// As MMD shows it; 8875 by default.
        pub range: f32,
    }
}

impl Track {
    pub const WHOLE: u32 = 0;
    /// The name filled its field, so the real one may be longer.
    pub const MAYBE_CUT: u32 = 1;
    /// The name ended in mid-character, so the real one is longer.
    pub const CUT: u32 = 2;
}

impl TrackAlias {
    /// A track's later aliases are ignored.
    pub const MOST: usize = 8;
}

/// Anything that lies at a motion frame.
pub trait Key {
    fn frame(&self) -> f32;

    #[doc(hidden)]
    fn is_finite(&self) -> bool;
}

macro_rules! keys {
    ($($key:ty: $($floats:ident),*;)*) => {$(
        impl Key for $key {
            #[inline]
            fn frame(&self) -> f32 {
                self.frame
            }

            fn is_finite(&self) -> bool {
                finite(&self.frame) $(&& finite(&self.$floats))*
            }
        }
    )*};
}

keys! {
    BoneKey: translation, rotation;
    MorphKey: weight;
    SwitchKey: ;
    CameraKey: target, angles, distance, fov_degrees;
    LightKey: colour, direction;
    ShadowKey: range;
}

impl Clip {
    pub fn name(&self, track: &Track) -> &str {
        track.name.text(&self.text)
    }

    /// The track's name and then its aliases, each with its [`Track::name_end`].
    pub fn readings(&self, track: &Track) -> impl Iterator<Item = (&str, u32)> {
        let of = track.name.start;
        let first = self.track_aliases.partition_point(|alias| alias.of < of);
        let aliases = self.track_aliases[first..].iter();
        let aliases = aliases.take_while(move |alias| alias.of == of);
        let aliases = aliases.take(TrackAlias::MOST);
        std::iter::once((self.name(track), track.name_end))
            .chain(aliases.map(|alias| (alias.name.text(&self.text), alias.name_end)))
    }

    pub fn title(&self) -> &str {
        std::str::from_utf8(&self.title).unwrap_or_default()
    }

    /// The frame of the last key.
    pub fn length(&self) -> f64 {
        fn last<K: Key>(keys: &[K]) -> f32 {
            keys.iter().map(K::frame).fold(0.0, f32::max)
        }
        let model = last(&self.bone_keys).max(last(&self.morph_keys));
        let switches = last(&self.ik_keys).max(last(&self.visibility_keys));
        let view = last(&self.camera_keys)
            .max(last(&self.light_keys))
            .max(last(&self.shadow_keys));
        let splines = self.spline_frames.iter().copied().fold(0.0, f32::max);
        model.max(switches).max(view).max(splines).into()
    }

    pub fn check(&self) -> Result<(), PackError> {
        self.check_tracks("bone tracks", &self.bone_tracks, &self.bone_keys)?;
        self.check_tracks("morph tracks", &self.morph_tracks, &self.morph_keys)?;
        self.check_tracks("IK tracks", &self.ik_tracks, &self.ik_keys)?;
        self.check_splines()?;
        each("track aliases", &self.track_aliases, |alias| {
            within(alias.name, self.text.len())
        })?;
        check_keys("visibility keys", &self.visibility_keys)?;
        check_keys("camera keys", &self.camera_keys)?;
        check_keys("light keys", &self.light_keys)?;
        check_keys("shadow keys", &self.shadow_keys)
    }

    fn check_splines(&self) -> Result<(), PackError> {
        each("spline frames", &self.spline_frames, finite)?;
        each("spline values", &self.spline_values, finite)?;
        let mut frames = Runs::over(self.spline_frames.len());
        each("splines", &self.splines, |spline| {
            let cubic = spline.interpolation == Spline::CUBIC;
            let stride = spline.width() as u64 * if cubic { 3 } else { 1 };
            spline.property <= Spline::GAZE
                && spline.interpolation <= Spline::CUBIC
                && (spline.property != Spline::HUMAN_ROTATION
                    || (spline.target as usize) < HumanBone::COUNT)
                && within(spline.name, self.text.len())
                && within(spline.values, self.spline_values.len())
                && spline.frames.len > 0
                && u64::from(spline.values.len) == u64::from(spline.frames.len) * stride
                && frames.take(spline.frames)
                && spline.frames.of(&self.spline_frames).is_sorted()
        })
    }

    fn check_tracks<K: Key>(
        &self,
        array: &'static str,
        tracks: &[Track],
        keys: &[K],
    ) -> Result<(), PackError> {
        each(array, keys, K::is_finite)?;
        let mut runs = Runs::over(keys.len());
        each(array, tracks, |track| {
            within(track.name, self.text.len())
                && track.keys.len > 0
                && runs.take(track.keys)
                && check_keys(array, track.keys.of(keys)).is_ok()
        })
    }
}

fn check_keys<K: Key>(array: &'static str, keys: &[K]) -> Result<(), PackError> {
    let mut previous = f32::NEG_INFINITY;
    each(array, keys, |key| {
        key.is_finite() && std::mem::replace(&mut previous, key.frame()) < key.frame()
    })
}
