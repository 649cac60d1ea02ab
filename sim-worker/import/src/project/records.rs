//! A PMM file, just as it is laid out. No section has a length, so every field has to be passed.

use troupe_protocol::import::{Place, ProjectOptions};
use troupe_protocol::pack::{BoneKey, CameraKey, Curve, LightKey, ShadowKey};

use super::list::{Keys, track, tracks};
use crate::error::Fault;
use crate::limits;
use crate::model::Outline;
use crate::motion::shadow_range;
use crate::numbers::zero_wild;
use crate::reader::{Reader, until_nul};
use crate::warnings::Warnings;

const PATH_BYTES: usize = 256;
/// The physics mode in which keys cannot switch a bone's physics off.
const ALWAYS_ON: u8 = 1;

/// A model's id and the number of one of its bones. No model has the id -1.
pub(super) type Link = [i32; 2];

/// The frames inside its keys are not set yet, and its text is not decoded.
#[derive(Default)]
pub(super) struct Records<'a> {
    pub models: Vec<Model<'a>>,
    pub accessories: Vec<Accessory<'a>>,
    pub camera: Keys<(CameraKey, Link)>,
    pub light: Keys<LightKey>,
    pub shadow: Keys<ShadowKey>,
    pub gravity: Keys<[f32; 3]>,
    pub options: ProjectOptions,
    /// The music, the picture and the video.
    pub media: [&'a [u8]; 3],
    /// The accessories whose order is below it are drawn before the models.
    pub first_after_models: u32,
    pub always_simulates: bool,
}

#[derive(Default)]
pub(super) struct Model<'a> {
    pub id: u8,
    pub order: u8,
    pub name: &'a [u8],
    pub path: &'a [u8],
    /// Those of its bones and of its morphs. Version 1 has none.
    pub names: Option<[Vec<&'a [u8]>; 2]>,
    pub goals: Vec<u32>,
    /// The bones that may have an outside parent. The model as a whole is -1.
    pub riders: Vec<i32>,
    pub bones: Vec<Keys<BoneKey>>,
    pub morphs: Vec<Keys<f32>>,
    pub states: Keys<State<'a>>,
    pub additive: bool,
    pub shadow: bool,
}

pub(super) struct State<'a> {
    pub visible: bool,
    /// One for each goal.
    pub chains: &'a [u8],
    /// One for each rider.
    pub parents: Vec<Link>,
}

pub(super) struct Accessory<'a> {
    pub order: u8,
    pub path: &'a [u8],
    pub places: Keys<(Place, Link)>,
    pub additive: bool,
}

/// Reads the model at a path as it is written.
type Outlines<'a> = dyn FnMut(&[u8]) -> Result<Outline, Fault> + 'a;

pub(super) fn read<'a>(
    bytes: &'a [u8],
    outline: &mut Outlines,
    warnings: &mut Warnings,
) -> Result<Records<'a>, Fault> {
    let file = &mut Reader::new(bytes);
    let is_first = match &file.bytes(30)?[20..24] {
        b"0001" => true,
        b"0002" => false,
        _ => {
            return Err(Fault::Unsupported {
                what: "a project of an unknown version",
                advice: "Save it again from MikuMikuDance.",
            });
        }
    };
    file.bytes(if is_first { 23 } else { 24 })?;
    let count = usize::from(file.get::<u8>()?);
    file.section = "models";
    file.bytes(if is_first { 20 * count } else { 0 })?;
    let models = (0..count).map(|_| model(file, is_first.then_some(&mut *outline)));
    let mut records = Records {
        models: models.collect::<Result<_, _>>()?,
        ..Records::default()
    };

    file.section = "camera keys";
    records.camera = track(file, |file| camera_key(file, is_first))?;
    file.bytes(37)?;
    file.section = "light keys";
    records.light = track(file, |file| {
        let (colour, direction, _) = (file.get()?, file.get()?, file.switch()?);
        Ok(LightKey {
            frame: 0.0,
            colour,
            direction,
        })
    })?;
    file.bytes(24)?;

    file.section = "accessories";
    let count = usize::from(file.bytes(6)?[5]);
    file.bytes(100 * count)?;
    records.accessories = (0..count)
        .map(|_| accessory(file, is_first))
        .collect::<Result<_, _>>()?;

    file.section = "settings";
    let mut rest = settings(file, &mut records);
    if !is_first {
        rest = rest.and_then(|()| later_settings(file, &mut records));
    }
    warnings.forgive_cut(rest)?;
    Ok(records)
}

/// `outline` is given for version 1, whose lists are as long as those in the model's own file.
fn model<'a>(file: &mut Reader<'a>, outline: Option<&mut Outlines>) -> Result<Model<'a>, Fault> {
    let is_first = outline.is_some();
    let mut model = Model {
        id: file.get()?,
        shadow: true,
        ..Model::default()
    };
    let (bones, morphs);
    if let Some(outline) = outline {
        (model.name, model.path) = (until_nul(file.bytes(20)?), path(file)?);
        let outline = outline(model.path)?;
        (bones, morphs, model.goals) = (outline.bones.len(), outline.morphs.len(), outline.goals);
    } else {
        (model.name, _, model.path, _) = (text(file)?, text(file)?, path(file)?, file.switch()?);
        let names = [
            many(file, limits::BONES, text)?,
            many(file, limits::MORPHS, text)?,
        ];
        (bones, morphs) = (names[0].len(), names[1].len());
        model.names = Some(names);
        model.goals = many(file, limits::BONES, Reader::get)?;
        model.riders = many(file, limits::BONES, Reader::get)?;
    }
    model.order = file.bytes(22)?[0];
    let display_frames = usize::from(file.get::<u8>()?);
    file.bytes(display_frames + 8)?;

    model.bones = tracks(file, bones, |file| {
        let (curves, translation, rotation) = (curves(file)?, file.get()?, file.get()?);
        let (_, physics_off) = (file.switch()?, !is_first && file.switch()?);
        Ok(BoneKey {
            frame: 0.0,
            translation,
            rotation,
            curves,
            physics_off: physics_off.into(),
        })
    })?;
    model.morphs = tracks(file, morphs, |file| Ok((file.get()?, file.switch()?).0))?;
    let (goals, riders) = (model.goals.len(), model.riders.len());
    model.states = track(file, |file| {
        let (visible, chains) = (file.switch()?, file.bytes(goals)?);
        let parents = (0..riders).map(|_| file.get()).collect::<Result<_, _>>()?;
        file.switch().map(|_| State {
            visible,
            chains,
            parents,
        })
    })?;
    // The pose in the editor, which keys do not need.
    file.bytes(bones * if is_first { 34 } else { 31 } + 4 * morphs + goals + 16 * riders)?;
    if !is_first {
        let [additive, .., shadow, _] = file.get::<[u8; 7]>()?;
        (model.additive, model.shadow) = (additive != 0, shadow != 0);
    }
    Ok(model)
}

fn camera_key(file: &mut Reader, is_first: bool) -> Result<(CameraKey, Link), Fault> {
    let (distance, target, angles) = (file.get()?, file.get()?, file.get()?);
    let parent = if is_first { [-1, 0] } else { file.get()? };
    let (curves, orthographic) = (curves(file)?, file.switch()?.into());
    let (fov_degrees, _) = (file.get::<i32>()?.clamp(1, 179) as f32, file.switch()?);
    Ok((
        CameraKey {
            frame: 0.0,
            target,
            angles,
            distance,
            fov_degrees,
            orthographic,
            curves,
        },
        parent,
    ))
}

fn accessory<'a>(file: &mut Reader<'a>, is_first: bool) -> Result<Accessory<'a>, Fault> {
    let (_, path, order) = (file.bytes(101)?, path(file)?, file.get()?);
    let places = track(file, |file| {
        let (shown, parent, mut numbers) =
            (file.get::<u8>()?, file.get()?, file.get::<[f32; 7]>()?);
        zero_wild(&mut numbers);
        let ([x, y, z, rotation @ .., scale], [shadow, _]) = (numbers, file.get::<[u8; 2]>()?);
        let place = Place {
            parent: None,
            position: [x, y, z],
            rotation: rotation.map(f32::to_degrees),
            scale: scale.max(0.0),
            opacity: f32::from(100_u8.saturating_sub(shown >> 1)) / 100.0,
            visible: shown & 1 != 0,
            shadow: shadow != 0,
        };
        Ok((place, parent))
    })?;
    file.bytes(38)?;
    Ok(Accessory {
        order,
        path,
        places,
        additive: !is_first && file.switch()?,
    })
}

fn settings<'a>(file: &mut Reader<'a>, records: &mut Records<'a>) -> Result<(), Fault> {
    records.options.looping = file.bytes(28)?[17] != 0;
    let (has_music, music) = (file.switch()?, path(file)?);
    let (_, video, video_state) = (file.bytes(12)?, path(file)?, file.get::<u32>()?);
    let (_, picture, [has_picture, _, _, ground_shadow]) =
        (file.bytes(12)?, path(file)?, file.get::<[u8; 4]>()?);
    let [_, screen_mode, first_after_models, _] = file.get::<[u32; 4]>()?;
    let is_behind = video_state & 1 != 0;
    // In screen mode 3 the video is on the materials of screens.
    let media = [
        (has_music, music),
        (has_picture != 0, picture),
        (is_behind || screen_mode == 3, video),
    ];
    records.media = media.map(|(is_on, path)| if is_on { path } else { &[] });
    (records.options.ground_shadow, records.options.video_behind) = (ground_shadow != 0, is_behind);
    records.first_after_models = first_after_models;
    Ok(())
}

/// Those that version 1 lacks.
fn later_settings(file: &mut Reader, records: &mut Records) -> Result<(), Fault> {
    let mode = file.bytes(23)?[1];
    (records.options.physics, records.always_simulates) = (mode != 0, mode == ALWAYS_ON);
    records.gravity = track(file, |file| {
        let (_noise, mut numbers, _) = (file.bytes(5)?, file.get::<[f32; 4]>()?, file.switch()?);
        zero_wild(&mut numbers);
        let [acceleration, direction @ ..] = numbers;
        // MMD shows a tenth of the units that it simulates.
        Ok(direction.map(|it| it * acceleration * 10.0))
    })?;
    records.options.self_shadow = file.bytes(5)?[0] != 0;
    records.shadow = track(file, |file| {
        let (mode, range, _) = (
            file.get::<u8>()?.min(2).into(),
            file.get::<f32>()?,
            file.switch()?,
        );
        Ok(ShadowKey {
            frame: 0.0,
            mode,
            range: shadow_range(range),
        })
    })?;
    let rest = file.bytes(88)?;
    (records.options.black_background, records.options.floor) = (rest[12] != 0, rest[87] != 0);
    Ok(())
}

fn many<'a, T>(
    file: &mut Reader<'a>,
    limit: limits::Limit,
    read: fn(&mut Reader<'a>) -> Result<T, Fault>,
) -> Result<Vec<T>, Fault> {
    (0..file.count(limit, 1)?).map(|_| read(file)).collect()
}

fn curves<const N: usize>(file: &mut Reader) -> Result<[Curve; N], Fault> {
    let bytes = file.bytes(4 * N)?;
    Ok(std::array::from_fn(|at| {
        std::array::from_fn(|point| bytes[4 * at + point].min(127))
    }))
}

fn text<'a>(file: &mut Reader<'a>) -> Result<&'a [u8], Fault> {
    let length = file.get::<u8>()?;
    file.bytes(length.into()).map(until_nul)
}

fn path<'a>(file: &mut Reader<'a>) -> Result<&'a [u8], Fault> {
    file.bytes(PATH_BYTES).map(until_nul)
}
