//! Materials, and the values of theirs that clips and expressions change.

use std::mem::offset_of;
use std::ops::Range;

use glam::{Vec2, Vec3};
use troupe_protocol::pack::{Map, Material, MaterialValues, NONE, Surface, SurfaceValues};

use super::json::Json;
use super::vrm0_materials::{self, Shader};
use crate::error::Fault;
use crate::limits;
use crate::model::OUT_OF_RANGE;
use crate::warnings::{Warnings, numbered};

const MTOON: &str = "extensions/VRMC_materials_mtoon/";
const SPECULAR_GLOSSINESS: &str = "KHR_materials_pbrSpecularGlossiness";
const TRANSFORM: &str = "/extensions/KHR_texture_transform/";

const UNKNOWN_SHADER: &str = "materials of an unknown Unity shader are drawn as plain glTF ones";
const LATER_UVS: &str = "maps that use a third or later UV set are read by the first";
const SPECULAR_MAP: &str = "maps of specular strength were left out";
const MOVED_APART: &str = "maps that clips move apart share one transform, and move together";

/// Where each map is in a material. A `~` stands for MToon's extension.
const MAPS: [(usize, &str); 11] = [
    (Map::COLOUR, "pbrMetallicRoughness/baseColorTexture"),
    (Map::EMISSION, "emissiveTexture"),
    (Map::SHADE, "~shadeMultiplyTexture"),
    (Map::MATCAP, "~matcapTexture"),
    (Map::RIM, "~rimMultiplyTexture"),
    (Map::NORMAL, "normalTexture"),
    (
        Map::METALLIC_ROUGHNESS,
        "pbrMetallicRoughness/metallicRoughnessTexture",
    ),
    (Map::OCCLUSION, "occlusionTexture"),
    (Map::SHADING_SHIFT, "~shadingShiftTexture"),
    (Map::OUTLINE_WIDTH, "~outlineWidthMultiplyTexture"),
    (Map::UV_MOTION_MASK, "~uvAnimationMaskTexture"),
];

macro_rules! values {
    ($($field:ident = $path:literal or $default:expr;)*) => {
        &[$(($path, offset_of!(SurfaceValues, $field) / size_of::<f32>(), &$default)),*]
    };
}

/// Where each value is in a material, where it is among the floats, and its default.
type Values = &'static [(&'static str, usize, &'static [f32])];

const VALUES: Values = values! {
    colour = "pbrMetallicRoughness/baseColorFactor" or [1.0; 4];
    metallic = "pbrMetallicRoughness/metallicFactor" or [1.0];
    roughness = "pbrMetallicRoughness/roughnessFactor" or [1.0];
    emission = "emissiveFactor" or [0.0; 3];
    emission_strength = "extensions/KHR_materials_emissive_strength/emissiveStrength" or [1.0];
    alpha_cutoff = "alphaCutoff" or [0.5];
    normal_scale = "normalTexture/scale" or [1.0];
    occlusion_strength = "occlusionTexture/strength" or [1.0];
    shade_colour = "~shadeColorFactor" or [0.0; 3];
    shading_shift = "~shadingShiftFactor" or [0.0];
    shading_shift_scale = "~shadingShiftTexture/scale" or [1.0];
    shading_toony = "~shadingToonyFactor" or [0.9];
    gi_equalisation = "~giEqualizationFactor" or [0.9];
    matcap_colour = "~matcapFactor" or [1.0; 3];
    rim_colour = "~parametricRimColorFactor" or [0.0; 3];
    rim_lighting_mix = "~rimLightingMixFactor" or [1.0];
    rim_power = "~parametricRimFresnelPowerFactor" or [5.0];
    rim_lift = "~parametricRimLiftFactor" or [0.0];
    outline_width = "~outlineWidthFactor" or [0.0];
    outline_colour = "~outlineColorFactor" or [0.0; 3];
    outline_lighting_mix = "~outlineLightingMixFactor" or [1.0];
};

const TRANSFORM_VALUES: Values = values! {
    uv_offset = "offset" or [0.0; 2];
    uv_scale = "scale" or [1.0; 2];
    uv_rotation = "rotation" or [0.0];
};

/// Offset, scale and rotation, in the order in which [`SurfaceValues`] has them.
type UvTransform = [f32; 5];
const FIRST_UV_VALUE: usize = TRANSFORM_VALUES[0].1;

pub(super) struct Entry {
    surface: Surface,
    pub flags: u32,
    pub values: SurfaceValues,
    /// Its place among the animated materials.
    pub slot: Option<usize>,
    transforms: [UvTransform; MAPS.len()],
    /// The maps whose transforms a clip or an expression moves.
    moving: [bool; MAPS.len()],
    /// It names the material in warnings.
    label: String,
    /// The warnings that are due if it is drawn.
    losses: Vec<&'static str>,
}

pub(super) struct Materials {
    /// The file's, and then the default.
    pub entries: Vec<Entry>,
    animated: Vec<usize>,
}

impl Materials {
    pub fn new(root: Json) -> Result<Self, Fault> {
        let materials = root.get("materials");
        let count = limits::MATERIALS.check(materials.items().len() as u64)?;
        limits::TEXTURES.check(root.get("images").items().len() as u64)?;
        let old = root.extension("VRM").get("materialProperties");
        let entry = |index| {
            let shader = Shader::of(old.at(index));
            let upgraded = vrm0_materials::upgraded(old.at(index), shader);
            let material = upgraded.as_ref().map_or(materials.at(index), Json);
            let name = materials.at(index).get("name").text();
            Entry {
                label: format!("material {}", numbered(index, name)),
                ..Entry::new(root, material, shader)
            }
        };
        Ok(Self {
            entries: (0..=count).map(entry).collect(),
            animated: Vec::new(),
        })
    }

    /// Its images are the file's.
    pub fn surface(&self, material: usize) -> Surface {
        let entry = &self.entries[material];
        let floats: &[f32; MaterialValues::CHANNELS] = bytemuck::cast_ref(&entry.values);
        let mut surface = entry.surface;
        for (slot, map) in surface.maps.iter_mut().enumerate() {
            let shares = match entry.moving.contains(&true) {
                true => entry.moving[slot],
                false => floats[FIRST_UV_VALUE..].starts_with(&entry.transforms[slot]),
            };
            if (!shares || slot == Map::MATCAP) && map.image != NONE {
                map.flags |= Map::OWN_TRANSFORM;
            }
        }
        surface
    }

    pub fn report_losses(&self, material: usize, warnings: &mut Warnings) {
        let entry = &self.entries[material];
        for (at, loss) in entry.losses.iter().enumerate() {
            if !entry.losses[..at].contains(loss) {
                warnings.add(loss, || entry.label.clone());
            }
        }
    }

    /// Puts all the maps of a material under its shared transform, which an expression moves.
    pub fn move_all_maps(&mut self, material: usize) {
        self.entries[material].moving.fill(true);
    }

    /// Makes a material one of the animated ones, and returns its place among them.
    pub fn animate(&mut self, material: usize) -> usize {
        *self.entries[material].slot.get_or_insert_with(|| {
            self.animated.push(material);
            self.animated.len() - 1
        })
    }

    /// The floats of the animated materials that a JSON pointer into a material names.
    pub fn animate_path(&mut self, material: usize, path: &str) -> Option<Range<usize>> {
        let entry = self.entries.split_last_mut()?.1.get_mut(material)?;
        let path = path.replace(MTOON, "~");
        let find = |values: Values, path: &str| values.iter().find(|value| value.0 == path);
        let &(_, first, default) = match path.split_once(TRANSFORM) {
            Some((map, value)) => {
                let (slot, _) = MAPS.into_iter().find(|&(_, own)| own == map)?;
                let value = find(TRANSFORM_VALUES, value).filter(|_| slot != Map::MATCAP)?;
                let mut others = entry.moving.iter().zip(entry.transforms);
                if others.any(|(&moves, at_rest)| moves && at_rest != entry.transforms[slot]) {
                    entry.losses.push(MOVED_APART);
                }
                entry.share_transform_of(slot);
                entry.moving[slot] = true;
                value
            }
            None => find(VALUES, &path)?,
        };
        let first = self.animate(material) * MaterialValues::CHANNELS + first;
        Some(first..first + default.len())
    }

    pub fn animated_values(&self) -> impl Iterator<Item = MaterialValues> {
        let materials = self.animated.iter();
        materials.map(|&material| self.entries[material].values.into())
    }
}

impl Entry {
    fn new(root: Json, material: Json, shader: Shader) -> Self {
        let at = |path: &str| {
            path.replace('~', MTOON)
                .split('/')
                .fold(material, Json::get)
        };
        let mut floats = [0.0; MaterialValues::CHANNELS];
        read(VALUES, at, &mut floats);
        let mut values: SurfaceValues = bytemuck::cast(floats);
        values.outline_colour[3] = 1.0;
        let old_strength = material.extension("VRMC_materials_hdr_emissiveMultiplier");
        values.emission_strength *= old_strength.get("emissiveMultiplier").number(1.0);
        let mut textures = [at(""); MAPS.len()];
        for (slot, path) in MAPS {
            textures[slot] = at(path);
        }

        let mtoon = material.extension("VRMC_materials_mtoon");
        let shading = match shader {
            Shader::Unlit(_) => Surface::UNLIT,
            _ if mtoon.exists() => Surface::MTOON,
            _ if material.extension("KHR_materials_unlit").exists() => Surface::UNLIT,
            _ if material.extension(SPECULAR_GLOSSINESS).exists() => Surface::SPECULAR_GLOSSINESS,
            _ => Surface::METALLIC_ROUGHNESS,
        };
        let mut losses = Vec::from_iter((shader == Shader::Unknown).then_some(UNKNOWN_SHADER));
        if shading == Surface::SPECULAR_GLOSSINESS {
            read_specular_glossiness(material, &mut values, &mut textures);
        } else if shading == Surface::METALLIC_ROUGHNESS {
            read_specular(material, &mut values, &mut textures, &mut losses);
        }
        if matches!(shader, Shader::Gltf | Shader::Unknown) {
            decode_old_colours(root.extension("VRM"), &mut values);
        }
        let maps = textures.map(|info| map(root, info, &mut losses));
        let (transforms, maps) = (maps.map(|it| it.1), maps.map(|it| it.0));

        let alpha_mode = match material.get("alphaMode").text() {
            "MASK" => Surface::MASK,
            "BLEND" => Surface::BLEND,
            _ => Surface::OPAQUE,
        };
        let writes_depth =
            alpha_mode != Surface::BLEND || mtoon.get("transparentWithZWrite").is_true();
        let outline_mode = match mtoon.get("outlineWidthMode").text() {
            "worldCoordinates" => Some(Surface::OUTLINE_IN_MODEL_UNITS),
            "screenCoordinates" => Some(Surface::OUTLINE_IN_SCREEN_HEIGHTS),
            _ => None,
        };
        let queue = match alpha_mode {
            Surface::BLEND => mtoon.get("renderQueueOffsetNumber").number(0.0) as i32,
            _ => 0,
        };
        let surface = Surface {
            shading,
            alpha_mode,
            writes_depth: writes_depth.into(),
            outline_mode: outline_mode.unwrap_or_default(),
            order: queue
                + if writes_depth {
                    0
                } else {
                    vrm0_materials::QUEUE_GAP
                },
            uv_motion: ["ScrollX", "ScrollY", "Rotation"].map(|part| {
                mtoon
                    .get(&format!("uvAnimation{part}SpeedFactor"))
                    .number(0.0)
            }),
            maps,
        };
        let flags = [
            (Material::TWO_SIDED, material.get("doubleSided").is_true()),
            (
                Material::EDGE,
                outline_mode.is_some() && values.outline_width > 0.0,
            ),
            (
                Material::CASTS_SHADOW | Material::GROUND_SHADOW,
                writes_depth,
            ),
            (Material::RECEIVES_SHADOW, shading != Surface::UNLIT),
            (Material::NO_VERTEX_COLOURS, mtoon.exists()),
        ];
        let mut entry = Self {
            surface,
            flags: flags.iter().map(|&(flag, set)| flag * u32::from(set)).sum(),
            values,
            slot: None,
            transforms,
            moving: [false; MAPS.len()],
            label: String::new(),
            losses,
        };
        let by_uv = |&slot: &usize| slot != Map::MATCAP && maps[slot].image != NONE;
        entry.share_transform_of((0..MAPS.len()).find(by_uv).unwrap_or(0));
        entry
    }

    fn share_transform_of(&mut self, slot: usize) {
        let floats: &mut [f32; MaterialValues::CHANNELS] = bytemuck::cast_mut(&mut self.values);
        floats[FIRST_UV_VALUE..][..5].copy_from_slice(&self.transforms[slot]);
    }
}

fn read<'a>(values: Values, at: impl Fn(&str) -> Json<'a>, floats: &mut [f32]) {
    for &(path, first, defaults) in values {
        let given = at(path);
        for (index, &default) in defaults.iter().enumerate() {
            floats[first + index] = given.at(index).or(given).number(default);
        }
    }
}

fn read_specular_glossiness<'a>(
    material: Json<'a>,
    values: &mut SurfaceValues,
    textures: &mut [Json<'a>],
) {
    let given = material.extension(SPECULAR_GLOSSINESS);
    values.colour = given.get("diffuseFactor").numbers([1.0; 4]);
    values.shade_colour = given.get("specularFactor").numbers([1.0; 3]);
    values.roughness = 1.0 - given.get("glossinessFactor").number(1.0);
    textures[Map::COLOUR] = given.get("diffuseTexture");
    textures[Map::SPECULAR] = given.get("specularGlossinessTexture");
    textures[Map::METALLIC_ROUGHNESS] = Json(&serde_json::Value::Null);
}

/// How much light a metallic-roughness material mirrors where it is no metal.
fn read_specular<'a>(
    material: Json<'a>,
    values: &mut SurfaceValues,
    textures: &mut [Json<'a>],
    losses: &mut Vec<&'static str>,
) {
    let ior = material.extension("KHR_materials_ior").get("ior");
    let ior = ior.number(1.5).max(0.0);
    let given = material.extension("KHR_materials_specular");
    let tint = Vec3::from(given.get("specularColorFactor").numbers([1.0; 3]));
    let head_on = (tint * ((ior - 1.0) / (ior + 1.0)).powi(2)).min(Vec3::ONE);
    values.shade_colour = (head_on * given.get("specularFactor").number(1.0)).into();
    textures[Map::SPECULAR] = given.get("specularColorTexture");
    losses.extend(
        given
            .get("specularTexture")
            .exists()
            .then_some(SPECULAR_MAP),
    );
}

/// UniVRM once wrote these factors of a glTF material gamma-encoded.
fn decode_old_colours(vrm: Json, values: &mut SurfaceValues) {
    if vrm0_materials::predates(vrm, 54) {
        values.colour = vrm0_materials::linear(values.colour);
    }
    if vrm0_materials::predates(vrm, 107) {
        let whole = Vec3::from(values.emission) * values.emission_strength;
        let [emission @ .., _] = vrm0_materials::linear(whole.extend(1.0).into());
        (values.emission, values.emission_strength) = (emission, 1.0);
    }
}

fn map(root: Json, info: Json, losses: &mut Vec<&'static str>) -> (Map, UvTransform) {
    const NEAREST: usize = 9728;
    const CLAMP: usize = 33_071;
    const MIRROR: usize = 33_648;
    let texture = root.get("textures").item(info.get("index"));
    let sampler = root.get("samplers").item(texture.get("sampler"));
    let moved = info.extension("KHR_texture_transform");
    let mut floats = [0.0; MaterialValues::CHANNELS];
    read(TRANSFORM_VALUES, |key| moved.get(key), &mut floats);
    let transform: UvTransform = std::array::from_fn(|at| floats[FIRST_UV_VALUE + at]);
    let [u, v, width, height, rotation] = transform;
    let [cos, sin] = Vec2::from_angle(rotation).into();
    let uv_set = moved.get("texCoord").or(info.get("texCoord")).index();
    let second_uv = uv_set == Some(1);
    losses.extend((uv_set > Some(1)).then_some(LATER_UVS));
    losses.extend((info.get("index").is_set() && !texture.exists()).then_some(OUT_OF_RANGE));
    let nearest = sampler.get("magFilter").index() == Some(NEAREST);
    let map = Map {
        image: texture.get("source").index().map_or(NONE, |at| at as u32),
        flags: Map::SECOND_UV * u32::from(second_uv) + Map::NEAREST * u32::from(nearest),
        wrap: ["wrapS", "wrapT"].map(|key| match sampler.get(key).index() {
            Some(CLAMP) => Map::CLAMP,
            Some(MIRROR) => Map::MIRROR,
            _ => Map::REPEAT,
        }),
        transform: [
            [cos * width, sin * height, u],
            [-sin * width, cos * height, v],
        ],
    };
    (map, transform)
}
