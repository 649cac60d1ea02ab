//! The materials of VRM 0.x, which are the properties of Unity shaders.
//!
//! They are rewritten as VRM 1.0 would have them. Where UniVRM and three-vrm differ, UniVRM is
//! followed, since authors made their avatars look right in it.

use glam::Vec3;
use serde_json::{Value, json};

use super::json::Json;

/// In Unity's render queue, blended materials start this far after those that also write depth.
pub(super) const QUEUE_GAP: i32 = 499;

/// What a shader's name says about how its material is drawn.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Shader {
    MToon,
    /// It shows a colour and a texture, and ignores vertex colours.
    Unlit(RenderMode),
    /// The glTF material describes it in full.
    Gltf,
    Unknown,
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum RenderMode {
    Opaque,
    Cutout,
    Transparent,
    TransparentWithZWrite,
}

impl Shader {
    pub fn of(properties: Json) -> Self {
        match properties.get("shader").text() {
            "VRM/MToon" => Self::MToon,
            "VRM/UnlitTexture" | "Unlit/Texture" | "Unlit/Color" => Self::Unlit(RenderMode::Opaque),
            "VRM/UnlitCutout" | "Unlit/Transparent Cutout" => Self::Unlit(RenderMode::Cutout),
            "VRM/UnlitTransparent" | "Unlit/Transparent" => Self::Unlit(RenderMode::Transparent),
            "VRM/UnlitTransparentZWrite" => Self::Unlit(RenderMode::TransparentWithZWrite),
            "" | "VRM_USE_GLTFSHADER" | "Standard" | "UniGLTF/UniUnlit" => Self::Gltf,
            _ => Self::Unknown,
        }
    }
}

/// Decodes sRGB, as Unity does to the colours of a material.
pub(super) fn linear([red, green, blue, alpha]: [f32; 4]) -> [f32; 4] {
    let colour = Vec3::new(red, green, blue).clamp(Vec3::ZERO, Vec3::splat(100.0));
    let curved = ((colour + 0.055) / 1.055).powf(2.4);
    let is_dark = colour.cmple(Vec3::splat(0.04045));
    let decoded = Vec3::select(is_dark, colour / 12.92, curved);
    decoded.extend(alpha).into()
}

/// Unity's V runs upwards.
pub(super) fn offset([u, v]: [f32; 2], scale: [f32; 2]) -> [f32; 2] {
    [u, 1.0 - scale[1] - v]
}

/// Whether the file was written by UniVRM, before version 0.`minor`.
pub(super) fn predates(vrm: Json, minor: u32) -> bool {
    let version = vrm.get("exporterVersion").text().strip_prefix("UniVRM-0.");
    let digits = version.and_then(|rest| rest.split(|c: char| !c.is_ascii_digit()).next());
    digits
        .and_then(|digits| digits.parse().ok())
        .is_some_and(|own: u32| own < minor)
}

/// The properties of an MToon or an unlit shader, as a glTF material with MToon's extension.
pub(super) fn upgraded(properties: Json, shader: Shader) -> Option<Value> {
    let old = Properties(properties);
    let mode = match shader {
        Shader::MToon => old.render_mode(),
        Shader::Unlit(mode) => mode,
        Shader::Gltf | Shader::Unknown => return None,
    };
    let (alpha_mode, usual_queue) = match mode {
        RenderMode::Opaque => ("OPAQUE", 2000),
        RenderMode::Cutout => ("MASK", 2450),
        RenderMode::TransparentWithZWrite => ("BLEND", 2501),
        RenderMode::Transparent => ("BLEND", 2501 + QUEUE_GAP),
    };
    let mut material = match shader {
        Shader::MToon => old.mtoon(),
        _ => json!({}),
    };
    material["pbrMetallicRoughness"] = json!({
        "baseColorFactor": old.colour("_Color", [1.0; 3]),
        "baseColorTexture": old.texture("_MainTex"),
    });
    material["alphaMode"] = alpha_mode.into();
    material["alphaCutoff"] = old.number("_Cutoff", 0.5).into();
    let queue = properties.get("renderQueue").number(-1.0) as i32;
    let mtoon = &mut material["extensions"]["VRMC_materials_mtoon"];
    mtoon["transparentWithZWrite"] = (mode != RenderMode::Transparent).into();
    mtoon["renderQueueOffsetNumber"] = if queue > 0 { queue - usual_queue } else { 0 }.into();
    Some(material)
}

#[derive(Clone, Copy)]
struct Properties<'a>(Json<'a>);

impl Properties<'_> {
    fn number(self, name: &str, default: f32) -> f32 {
        self.0.get("floatProperties").get(name).number(default)
    }

    fn vector(self, name: &str, default: [f32; 4]) -> [f32; 4] {
        self.0.get("vectorProperties").get(name).numbers(default)
    }

    fn colour(self, name: &str, [red, green, blue]: [f32; 3]) -> [f32; 4] {
        linear(self.vector(name, [red, green, blue, 1.0]))
    }

    fn texture_index(self, name: &str) -> Option<usize> {
        self.0.get("textureProperties").get(name).index()
    }

    /// The offset and the scale of the main texture, which serve every map that is read by UV.
    fn tiling(self) -> [f32; 4] {
        self.vector("_MainTex", [0.0, 0.0, 1.0, 1.0])
    }

    fn texture(self, name: &str) -> Value {
        let [u, v, width, height] = self.tiling();
        let scale = [width, height];
        json!({
            "index": self.texture_index(name),
            "extensions": {"KHR_texture_transform": {"offset": offset([u, v], scale), "scale": scale}},
        })
    }

    fn scaled_texture(self, name: &str, scale: f32) -> Value {
        let mut texture = self.texture(name);
        texture["scale"] = scale.into();
        texture
    }

    fn render_mode(self) -> RenderMode {
        let keyword = |name| self.0.get("keywordMap").get(name).is_true();
        match self.number("_BlendMode", 0.0) as u32 {
            mode if mode >= 2 || keyword("_ALPHABLEND_ON") => {
                match self.number("_ZWrite", f32::from(mode == 3)) == 1.0 {
                    true => RenderMode::TransparentWithZWrite,
                    false => RenderMode::Transparent,
                }
            }
            mode if mode == 1 || keyword("_ALPHATEST_ON") => RenderMode::Cutout,
            _ => RenderMode::Opaque,
        }
    }

    /// What MToon has beyond an unlit material.
    fn mtoon(self) -> Value {
        let number = |name, default| self.number(name, default);
        let (shift, toony) = (number("_ShadeShift", 0.0), number("_ShadeToony", 0.9));
        let toony = toony + (1.0 - toony) * (0.5 + 0.5 * shift);
        // The grade map scales the light. As a shift map it gives the same at black, mid-grey and white.
        let grade = (self.texture_index("_ShadingGradeTexture"))
            .map_or(0.0, |_| 2.0 * number("_ShadingGradeRate", 1.0));
        // Many authors set only the main texture, and would get a flat patch for shade.
        let shade = (self.texture_index("_ShadeTexture")).map_or("_MainTex", |_| "_ShadeTexture");
        // A width counts centimetres, or hundredths of half the screen's height.
        let (outline_mode, outline_unit) = match number("_OutlineWidthMode", 0.0) as u32 {
            1 => ("worldCoordinates", 0.01),
            2 => ("screenCoordinates", 0.005),
            _ => ("none", 0.0),
        };
        // Unity scrolls after it has tiled, and VRM 1.0 before.
        let [_, _, width, height] = self.tiling();
        let mtoon = json!({
            "shadeColorFactor": self.colour("_ShadeColor", [0.97, 0.81, 0.86]),
            "shadeMultiplyTexture": self.texture(shade),
            "shadingShiftFactor": toony - 1.0 - shift - grade,
            "shadingShiftTexture": self.scaled_texture("_ShadingGradeTexture", grade),
            "shadingToonyFactor": toony,
            "giEqualizationFactor": 1.0 - number("_IndirectLightIntensity", 0.1),
            "matcapTexture": {"index": self.texture_index("_SphereAdd")},
            "parametricRimColorFactor": self.colour("_RimColor", [0.0; 3]),
            "rimMultiplyTexture": self.texture("_RimTexture"),
            "rimLightingMixFactor": number("_RimLightingMix", 0.0),
            "parametricRimFresnelPowerFactor": number("_RimFresnelPower", 1.0),
            "parametricRimLiftFactor": number("_RimLift", 0.0),
            "outlineWidthMode": outline_mode,
            "outlineWidthFactor": number("_OutlineWidth", 0.0) * outline_unit,
            "outlineWidthMultiplyTexture": self.texture("_OutlineWidthTexture"),
            "outlineColorFactor": self.colour("_OutlineColor", [0.0; 3]),
            "outlineLightingMixFactor": number("_OutlineColorMode", 0.0) * number("_OutlineLightingMix", 1.0),
            "uvAnimationMaskTexture": self.texture("_UvAnimMaskTexture"),
            "uvAnimationScrollXSpeedFactor": number("_UvAnimScrollX", 0.0) / width,
            "uvAnimationScrollYSpeedFactor": -number("_UvAnimScrollY", 0.0) / height,
            "uvAnimationRotationSpeedFactor": number("_UvAnimRotation", 0.0) * std::f32::consts::TAU,
        });
        json!({
            "normalTexture": self.scaled_texture("_BumpMap", number("_BumpScale", 1.0)),
            // Unity keeps this one colour linear.
            "emissiveFactor": self.vector("_EmissionColor", [0.0; 4]),
            "emissiveTexture": self.texture("_EmissionMap"),
            "doubleSided": number("_CullMode", 2.0) != 2.0,
            "extensions": {"VRMC_materials_mtoon": mtoon},
        })
    }
}
