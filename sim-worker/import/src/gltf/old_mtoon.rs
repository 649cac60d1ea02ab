//! MToon as VRM 0.x has it: the properties of a Unity shader.

use glam::Vec3;
use serde_json::{Value, json};

use super::json::Json;

/// In Unity's render queue, blended materials start this far after those that also write depth.
pub(super) const QUEUE_GAP: i32 = 499;

/// Unity's colours are gamma-encoded.
pub(super) fn linear([red, green, blue, alpha]: [f32; 4]) -> [f32; 4] {
    let colour = Vec3::new(red, green, blue).clamp(Vec3::ZERO, Vec3::splat(100.0));
    colour.powf(2.2).extend(alpha).into()
}

/// Unity's V runs upwards.
pub(super) fn offset([u, v]: [f32; 2], scale: [f32; 2]) -> [f32; 2] {
    [u, 1.0 - scale[1] - v]
}

/// The same material as VRM 1.0 would write it, if it is an MToon one.
pub(super) fn upgraded(old: Json) -> Option<Value> {
    if old.get("shader").text() != "VRM/MToon" {
        return None;
    }
    let number = |name, default| old.get("floatProperties").get(name).number(default);
    let vector = |name, default| old.get("vectorProperties").get(name).numbers(default);
    let colour = |name, grey: f32| linear(vector(name, [grey, grey, grey, 1.0]));
    let [u, v, width, height] = vector("_MainTex", [0.0, 0.0, 1.0, 1.0]);
    let transform = json!({"offset": offset([u, v], [width, height]), "scale": [width, height]});
    let texture = |name| {
        json!({
            "index": old.get("textureProperties").get(name).index(),
            "scale": if name == "_BumpMap" { number("_BumpScale", 1.0) } else { 1.0 },
            "extensions": {"KHR_texture_transform": transform},
        })
    };
    let keyword = |name| old.get("keywordMap").get(name).is_true();
    let (alpha_mode, writes_depth, usual_queue) = match number("_BlendMode", 0.0) as u32 {
        mode if mode >= 2 || keyword("_ALPHABLEND_ON") => match mode == 3 {
            true => ("BLEND", true, 2501),
            false => ("BLEND", false, 2501 + QUEUE_GAP),
        },
        mode if mode == 1 || keyword("_ALPHATEST_ON") => ("MASK", true, 2450),
        _ => ("OPAQUE", true, 2000),
    };
    let queue = old.get("renderQueue").number(-1.0) as i32;
    let (shift, toony) = (number("_ShadeShift", 0.0), number("_ShadeToony", 0.9));
    let toony = toony + (1.0 - toony) * (0.5 + 0.5 * shift);
    let outline = ["none", "worldCoordinates", "screenCoordinates"];
    let mtoon = json!({
        "transparentWithZWrite": writes_depth,
        "renderQueueOffsetNumber": if queue > 0 { queue - usual_queue } else { 0 },
        "shadeColorFactor": colour("_ShadeColor", 0.86),
        "shadeMultiplyTexture": texture("_ShadeTexture"),
        "shadingShiftFactor": toony - 1.0 - shift,
        "shadingToonyFactor": toony,
        "giEqualizationFactor": 1.0 - number("_IndirectLightIntensity", 0.1),
        "matcapTexture": texture("_SphereAdd"),
        "parametricRimColorFactor": colour("_RimColor", 0.0),
        "rimMultiplyTexture": texture("_RimTexture"),
        "rimLightingMixFactor": number("_RimLightingMix", 0.0),
        "parametricRimFresnelPowerFactor": number("_RimFresnelPower", 1.0),
        "parametricRimLiftFactor": number("_RimLift", 0.0),
        "outlineWidthMode": outline.get(number("_OutlineWidthMode", 0.0) as usize),
        "outlineWidthFactor": number("_OutlineWidth", 0.0) * 0.01,
        "outlineWidthMultiplyTexture": texture("_OutlineWidthTexture"),
        "outlineColorFactor": colour("_OutlineColor", 0.0),
        "outlineLightingMixFactor": number("_OutlineColorMode", 0.0) * number("_OutlineLightingMix", 1.0),
        "uvAnimationMaskTexture": texture("_UvAnimMaskTexture"),
        "uvAnimationScrollXSpeedFactor": number("_UvAnimScrollX", 0.0),
        "uvAnimationScrollYSpeedFactor": -number("_UvAnimScrollY", 0.0),
        "uvAnimationRotationSpeedFactor": number("_UvAnimRotation", 0.0) * std::f32::consts::TAU,
    });
    Some(json!({
        "pbrMetallicRoughness": {
            "baseColorFactor": colour("_Color", 1.0),
            "baseColorTexture": texture("_MainTex"),
        },
        "normalTexture": texture("_BumpMap"),
        "emissiveFactor": colour("_EmissionColor", 0.0),
        "emissiveTexture": texture("_EmissionMap"),
        "alphaMode": alpha_mode,
        "alphaCutoff": number("_Cutoff", 0.5),
        "doubleSided": number("_CullMode", 2.0) != 2.0,
        "extensions": {"VRMC_materials_mtoon": mtoon},
    }))
}
