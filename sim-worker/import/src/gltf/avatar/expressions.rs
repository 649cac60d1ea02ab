//! Expressions. Each becomes a morph that drives the targets of meshes and the values of materials.

use std::collections::{HashMap, HashSet};

use troupe_protocol::pack::{Expression, MaterialOffset, MorphMember, NONE, Span, SurfaceValues};

use super::Avatar;
use crate::error::Fault;
use crate::gltf::json::Json;
use crate::gltf::materials::Materials;
use crate::gltf::morphs::Morphs;
use crate::gltf::nodes::Nodes;
use crate::gltf::vrm0_materials;
use crate::limits;
use crate::model::OUT_OF_RANGE;
use crate::warnings::{Warnings, quoted};

const UNKNOWN_PROPERTY: &str = "expressions do not change material properties that Troupe lacks";

/// Adds a morph for each expression.
pub(super) fn read(
    root: Json,
    avatar: Avatar,
    nodes: &Nodes,
    morphs: &mut Morphs,
    materials: &mut Materials,
    warnings: &mut Warnings,
) -> Result<Vec<Expression>, Fault> {
    let listed: Vec<(&str, Json)> = match avatar {
        Avatar::Old(vrm) => old_expressions(vrm),
        Avatar::New(vrm) => {
            let kinds = ["preset", "custom"].into_iter();
            kinds
                .flat_map(|kind| vrm.get("expressions").get(kind).entries())
                .collect()
        }
    };
    let mut showing = HashMap::<_, Vec<_>>::new();
    for (index, node) in root.get("nodes").items().enumerate() {
        if let Some(mesh) = node.get("mesh").index() {
            showing.entry(mesh).or_default().push(index);
        }
    }
    let mut by_name = HashMap::<_, Vec<_>>::new();
    for (index, material) in root.get("materials").items().enumerate() {
        let alike = by_name.entry(material.get("name").text()).or_default();
        alike.push(index);
    }

    let mut binder = Binder {
        morphs,
        materials,
        warnings,
    };
    let (mut expressions, mut binds) = (Vec::new(), 0);
    for (name, json) in listed {
        let (members, offsets) = (
            binder.morphs.members.len(),
            binder.morphs.material_offsets.len(),
        );
        for bind in json.get("morphTargetBinds").items() {
            if let Some(node) = nodes.find(bind.get("node"), binder.warnings) {
                binder.bind_target(node, bind, 1.0);
            }
        }
        for bind in json.get("binds").items() {
            let nodes = bind.get("mesh").index().and_then(|mesh| showing.get(&mesh));
            for &node in nodes.into_iter().flatten() {
                binds += 1;
                limits::RIG_OFFSETS.check(binds)?;
                binder.bind_target(node, bind, 0.01);
            }
        }
        binder.bind_materials(json);
        binder.bind_old_materials(json, &by_name)?;
        let since = |start: usize, end: usize| Span {
            start: start as u32,
            len: (end - start) as u32,
        };
        let members = since(members, binder.morphs.members.len());
        let offsets = since(offsets, binder.morphs.material_offsets.len());
        let total = binder.morphs.members.len() + binder.morphs.material_offsets.len();
        limits::RIG_OFFSETS.check(total as u64)?;
        expressions.push(expression(binder.morphs.names.len() as u32, name, json));
        let morph = binder.morphs.add(name, 0.0)?;
        (morph.members, morph.material_offsets) = (members, offsets);
    }
    Ok(expressions)
}

/// Turns the binds of an expression into members and material offsets of the next morph.
struct Binder<'a, 'json> {
    morphs: &'a mut Morphs<'json>,
    materials: &'a mut Materials,
    warnings: &'a mut Warnings,
}

impl Binder<'_, '_> {
    fn material(&mut self, bind: Json) -> Option<usize> {
        let (index, count) = (bind.get("material"), self.materials.entries.len() - 1);
        index.index_below(count, self.warnings, |it| format!("material {it}"))
    }

    fn bind_target(&mut self, node: usize, bind: Json, unit: f32) {
        let morphs = self.morphs.of_nodes[node];
        let target = bind
            .get("index")
            .index_below(morphs.len as usize, self.warnings, |it| {
                format!("morph target {it}")
            });
        if let Some(target) = target {
            // Expressions set a target's weight outright, whatever the mesh gives it at rest.
            self.morphs.rest_weights[morphs.start as usize + target] = 0.0;
            self.morphs.members.push(MorphMember {
                morph: morphs.start + target as u32,
                ratio: bind.get("weight").number(0.0) * unit,
            });
        }
    }

    fn bind_materials(&mut self, json: Json) {
        for bind in json.get("materialColorBinds").items() {
            if let Some(material) = self.material(bind) {
                self.bind_colour(material, bind.get("type").text(), goal(bind));
            }
        }
        for bind in json.get("textureTransformBinds").items() {
            if let Some(material) = self.material(bind) {
                self.materials.move_all_maps(material);
                self.bind_values(material, |values| {
                    values.uv_scale = bind.get("scale").numbers([1.0; 2]);
                    values.uv_offset = bind.get("offset").numbers([0.0; 2]);
                });
            }
        }
    }

    /// VRM 0.x binds by names, and VRoid gives one name to several materials.
    fn bind_old_materials(
        &mut self,
        json: Json,
        by_name: &HashMap<&str, Vec<usize>>,
    ) -> Result<(), Fault> {
        for bind in json.get("materialValues").items() {
            let name = bind.get("materialName").text();
            let Some(materials) = by_name.get(name) else {
                let subject = || format!("material {}", quoted(name));
                self.warnings.add(OUT_OF_RANGE, subject);
                continue;
            };
            limits::RIG_OFFSETS
                .check((self.morphs.material_offsets.len() + materials.len()) as u64)?;
            for &material in materials {
                self.bind_property(material, bind.get("propertyName").text(), goal(bind));
            }
        }
        Ok(())
    }

    fn bind_property(&mut self, material: usize, property: &str, goal: [f32; 4]) {
        let axes = match property {
            "_MainTex_ST" => 0..2,
            "_MainTex_ST_S" => 0..1,
            "_MainTex_ST_T" => 1..2,
            // The shaders read no tiling but the main texture's.
            _ if property.contains("_ST") => return,
            "_EmissionColor" => return self.bind_colour(material, property, goal),
            _ => return self.bind_colour(material, property, vrm0_materials::linear(goal)),
        };
        let [width, height, u, v] = goal;
        let scale = [width, height];
        let offset = vrm0_materials::offset([u, v], scale);
        self.materials.move_all_maps(material);
        self.bind_values(material, |values| {
            for axis in axes {
                (values.uv_scale[axis], values.uv_offset[axis]) = (scale[axis], offset[axis]);
            }
        });
    }

    fn bind_colour(&mut self, material: usize, name: &str, colour: [f32; 4]) {
        let mut is_known = false;
        self.bind_values(material, |values| {
            let bound = colour_named(values, name);
            is_known = !bound.is_empty();
            bound.copy_from_slice(&colour[..bound.len()]);
        });
        if !is_known {
            self.warnings.add(UNKNOWN_PROPERTY, || quoted(name));
        }
    }

    /// `reach` makes a material's values what they are at the expression's full weight.
    fn bind_values(&mut self, material: usize, reach: impl FnOnce(&mut SurfaceValues)) {
        let rest = self.materials.entries[material].values;
        let mut values = [rest];
        reach(&mut values[0]);
        let terms: &mut [f32] = bytemuck::cast_slice_mut(&mut values);
        for (term, rest) in terms
            .iter_mut()
            .zip(bytemuck::cast_slice::<_, f32>(&[rest]))
        {
            *term -= rest;
        }
        self.morphs.material_offsets.push(MaterialOffset {
            materials: Span {
                start: self.materials.animate(material) as u32,
                len: 1,
            },
            multiply: 0,
            values: values[0].into(),
        });
    }
}

/// The blend shape groups of VRM 0.x, under the names of VRM 1.0.
fn old_expressions(vrm: Json<'_>) -> Vec<(&str, Json<'_>)> {
    let groups = vrm.get("blendShapeMaster").get("blendShapeGroups").items();
    let preset = |group: Json, key| Expression::current_name(group.get(key).text());
    let presets = groups.clone().filter_map(|it| preset(it, "presetName"));
    let mut taken: HashSet<_> = presets.collect();
    Vec::from_iter(groups.map(|group| {
        // UniVRM takes a group that only has the name of a preset for that preset.
        let by_name = || preset(group, "name").filter(|name| taken.insert(name));
        let name = preset(group, "presetName").or_else(by_name);
        (name.unwrap_or(group.get("name").text()), group)
    }))
}

fn goal(bind: Json) -> [f32; 4] {
    bind.get("targetValue").numbers([0.0, 0.0, 0.0, 1.0])
}

/// By its name in either version. It is empty if there is no such colour.
fn colour_named<'a>(values: &'a mut SurfaceValues, name: &str) -> &'a mut [f32] {
    match name {
        "color" | "_Color" => &mut values.colour,
        "emissionColor" | "_EmissionColor" => &mut values.emission,
        "shadeColor" | "_ShadeColor" => &mut values.shade_colour,
        "rimColor" | "_RimColor" => &mut values.rim_colour,
        "outlineColor" | "_OutlineColor" => &mut values.outline_colour[..3],
        "matcapColor" => &mut values.matcap_colour,
        _ => &mut [],
    }
}

fn expression(morph: u32, name: &str, json: Json) -> Expression {
    Expression {
        morph,
        binary: json.get("isBinary").is_true().into(),
        group: match name {
            "blink" | "blinkLeft" | "blinkRight" => Expression::BLINK,
            "lookLeft" | "lookRight" | "lookUp" | "lookDown" => Expression::GAZE,
            "aa" | "ih" | "ou" | "ee" | "oh" => Expression::MOUTH,
            _ => NONE,
        },
        overrides: ["overrideBlink", "overrideLookAt", "overrideMouth"].map(|key| {
            match json.get(key).text() {
                "block" => Expression::BLOCK,
                "blend" => Expression::BLEND,
                _ => 0,
            }
        }),
    }
}
