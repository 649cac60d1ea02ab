//! Finds the surface that a model should stand on.

use std::sync::Arc;

use anyhow::{Context, Result, ensure};
use glam::{Mat4, Vec3};
use troupe_document::{Document, Edit, ModelId, ModelKey, Number, Vector};
use troupe_protocol::Pose;
use troupe_render::{Picker, Ray};

use super::pending::Work;
use crate::cues::transform;
use crate::library::{Library, ModelAsset};
use crate::task::Task;

/// Floors are looked for this far around the model too, so that a crack between boards is no hole.
const STANCE: f32 = 1.0;
/// A search goes down through at most so many surfaces of one stage.
const MOST_SURFACES: usize = 256;

pub(super) fn stand(id: ModelId, document: &Document, library: &Library) -> Result<Work> {
    let model = document.model(id)?;
    let (name, position) = (model.name.to_string(), model.position.0);
    ensure!(
        model.attach.is_none(),
        "{name} rides on another model. Stand that one"
    );
    let own = library
        .model(&model.file)
        .ok()
        .with_context(|| format!("{name} has not loaded"))?;
    ensure!(
        own.mesh.is_some(),
        "this show has no surfaces, because of --no-draw"
    );
    let height = transform(model, &own.rig)
        .transform_vector3(own.bounds.unwrap_or_default()[1])
        .y;
    let others = document.models().iter().filter(|&(other, model)| {
        other != id
            && model.attach.is_none()
            && model.hidden != Some(true)
            && model.additive != Some(true)
    });
    let stages = Vec::from_iter(others.filter_map(|(_, model)| {
        let asset = library
            .model(&model.file)
            .ok()
            .filter(|it| !it.is_character())?;
        Some((transform(model, &asset.rig), asset))
    }));
    let title = format!("Stand {name} on the stage");
    let task = Task::start(move || {
        let floor = floor_under(position, height, &stages);
        let floor = floor.with_context(|| {
            format!("there is no stage above or below {name}. Move it over one")
        })?;
        let floor = (f64::from(floor) * 1e3).round() / 1e3 + 0.0;
        let keys = [
            ModelKey::Position(Vector(position.with_y(floor as f32))),
            ModelKey::Ground((floor != 0.0).then_some(Number(floor))),
        ];
        Ok(keys.into_iter().map(|key| Edit::Model(id, key)).collect())
    });
    Ok(Work::Derive(title, task))
}

/// The stages are taken at rest.
fn floor_under(position: Vec3, height: f32, stages: &[(Mat4, Arc<ModelAsset>)]) -> Option<f32> {
    let pickers = Vec::from_iter(stages.iter().filter_map(|(placement, asset)| {
        let mut picker = Picker::new(asset.mesh.as_ref()?);
        picker.pose(&Pose::rest(&asset.rig));
        Some((picker, *placement))
    }));
    let steps = [Vec3::ZERO, Vec3::X, Vec3::NEG_X, Vec3::Z, Vec3::NEG_Z];
    let mut floors = Vec::from_iter(steps.into_iter().filter_map(|step| {
        let through = |(picker, placement): &(Picker, Mat4)| {
            surfaces(picker, *placement, position + STANCE * step)
        };
        nearest_with_headroom(
            pickers.iter().flat_map(through).collect(),
            position.y,
            height,
        )
    }));
    floors.sort_by(f32::total_cmp);
    floors.get(floors.len() / 2).copied()
}

/// The heights of all that is seen from above along a plumb line.
fn surfaces(picker: &Picker, placement: Mat4, through: Vec3) -> Vec<f32> {
    const HIGHEST: f32 = 2000.0;
    const STEP: f32 = 0.005;
    let below = |height: f32| {
        let ray = Ray {
            origin: through.with_y(height),
            direction: Vec3::NEG_Y,
        };
        Some(picker.pick(ray, placement)?.point.y)
    };
    let heights = std::iter::successors(below(through.y + HIGHEST), |last| below(last - STEP));
    heights.take(MOST_SURFACES).collect()
}

/// Of the surfaces with room for the model above them, the one nearest to its feet.
fn nearest_with_headroom(mut heights: Vec<f32>, feet: f32, height: f32) -> Option<f32> {
    heights.sort_by(f32::total_cmp);
    let ceilings = heights.iter().copied().skip(1).chain([f32::INFINITY]);
    let roomy = heights
        .iter()
        .zip(ceilings)
        .filter(|&(floor, ceiling)| ceiling - floor > 0.8 * height);
    roomy
        .map(|(&floor, _)| floor)
        .min_by(|a, b| (a - feet).abs().total_cmp(&(b - feet).abs()))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_model_gets_neither_the_roof_nor_the_cellar() {
        let house = || vec![60.0, -3.0, 5.0, -40.0];
        let floors = [0.0, 50.0, -30.0].map(|feet| nearest_with_headroom(house(), feet, 20.0));
        assert_eq!(floors, [Some(5.0), Some(60.0), Some(-40.0)]);
        assert_eq!(nearest_with_headroom(Vec::new(), 0.0, 20.0), None);
    }
}
