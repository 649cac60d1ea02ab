//! Expressions. Each becomes a morph that drives the targets of meshes and the values of materials.

use std::collections::HashMap;

use troupe_protocol::pack::{Expression, MaterialOffset, MorphMember, NONE, Span, SurfaceValues};

use super::Avatar;
use crate::error::Fault;
use crate::gltf::json::Json;
use crate::gltf::{Draft, old_mtoon};
use crate::limits;

impl<'a> Draft<'a> {
    pub(super) fn add_expressions(&mut self, avatar: Avatar<'a>) -> Result<(), Fault> {
        let listed: Vec<(&str, Json)> = match avatar {
            Avatar::Old(vrm) => {
                let named = |group: Json<'a>| {
                    let preset = Expression::current_name(group.get("presetName").text());
                    (preset.unwrap_or(group.get("name").text()), group)
                };
                vrm.get("blendShapeMaster")
                    .get("blendShapeGroups")
                    .items()
                    .map(named)
                    .collect()
            }
            Avatar::New(vrm) => {
                let kinds = ["preset", "custom"].into_iter();
                kinds
                    .flat_map(|kind| vrm.get("expressions").get(kind).entries())
                    .collect()
            }
        };
        let mut showing = HashMap::<_, Vec<_>>::new();
        for (index, node) in self.root.get("nodes").items().enumerate() {
            if let Some(mesh) = node.get("mesh").index() {
                showing.entry(mesh).or_default().push(index);
            }
        }
        let materials = self.root.get("materials").items().enumerate();
        let materials: HashMap<_, _> = materials
            .map(|(at, m)| (m.get("name").text(), at))
            .collect();

        let (mut expressions, mut binds) = (Vec::new(), 0);
        for (name, json) in listed {
            let (members, offsets) = (self.members.len(), self.material_offsets.len());
            for bind in json.get("morphTargetBinds").items() {
                if let Some(node) = self.node(bind.get("node")) {
                    self.bind_target(node, bind, 1.0);
                }
            }
            for bind in json.get("binds").items() {
                let nodes = bind.get("mesh").index().and_then(|mesh| showing.get(&mesh));
                for &node in nodes.into_iter().flatten() {
                    binds += 1;
                    limits::RIG_OFFSETS.check(binds)?;
                    self.bind_target(node, bind, 0.01);
                }
            }
            self.bind_materials(json, &materials);
            let since = |start: usize, end: usize| Span {
                start: start as u32,
                len: (end - start) as u32,
            };
            let members = since(members, self.members.len());
            let offsets = since(offsets, self.material_offsets.len());
            limits::RIG_OFFSETS.check((self.members.len() + self.material_offsets.len()) as u64)?;
            expressions.push(expression(self.morphs.len() as u32, name, json));
            let morph = self.add_morph(name, 0.0)?;
            (morph.members, morph.material_offsets) = (members, offsets);
        }
        self.rig.expressions = expressions.into();
        Ok(())
    }

    fn bind_target(&mut self, node: usize, bind: Json, unit: f32) {
        let morphs = self.node_morphs[node];
        if let Some(target) = self.index(bind.get("index"), morphs.len as usize, "morph target") {
            self.members.push(MorphMember {
                morph: morphs.start + target as u32,
                ratio: bind.get("weight").number(0.0) * unit,
            });
        }
    }

    fn bind_materials(&mut self, json: Json, by_name: &HashMap<&str, usize>) {
        let count = self.materials.entries.len() - 1;
        let goal = |bind: Json| bind.get("targetValue").numbers([0.0, 0.0, 0.0, 1.0]);
        for bind in json.get("materialColorBinds").items() {
            let material = self.index(bind.get("material"), count, "material");
            self.bind_values(material, |values| {
                paint(values, bind.get("type").text(), goal(bind))
            });
        }
        for bind in json.get("textureTransformBinds").items() {
            let material = self.index(bind.get("material"), count, "material");
            self.bind_values(material, |values| {
                values.uv_scale = bind.get("scale").numbers([1.0; 2]);
                values.uv_offset = bind.get("offset").numbers([0.0; 2]);
            });
        }
        for bind in json.get("materialValues").items() {
            let material = by_name.get(bind.get("materialName").text()).copied();
            let [width, height, u, v] = goal(bind);
            self.bind_values(material, |values| match bind.get("propertyName").text() {
                "_MainTex_ST" => {
                    values.uv_scale = [width, height];
                    values.uv_offset = old_mtoon::offset([u, v], values.uv_scale);
                }
                colour => paint(values, colour, old_mtoon::linear(goal(bind))),
            });
        }
    }

    /// `reach` makes a material's values what they are at the expression's full weight.
    fn bind_values(&mut self, material: Option<usize>, reach: impl FnOnce(&mut SurfaceValues)) {
        let Some(material) = material else {
            return;
        };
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
        self.material_offsets.push(MaterialOffset {
            materials: Span {
                start: self.materials.animate(material) as u32,
                len: 1,
            },
            multiply: 0,
            values: values[0].into(),
        });
    }
}

/// Sets a colour by its name in either version.
fn paint(values: &mut SurfaceValues, name: &str, colour: [f32; 4]) {
    let painted: &mut [f32] = match name {
        "color" | "_Color" => &mut values.colour,
        "emissionColor" | "_EmissionColor" => &mut values.emission,
        "shadeColor" | "_ShadeColor" => &mut values.shade_colour,
        "rimColor" | "_RimColor" => &mut values.rim_colour,
        "outlineColor" | "_OutlineColor" => &mut values.outline_colour[..3],
        "matcapColor" => &mut values.matcap_colour,
        _ => &mut [],
    };
    painted.copy_from_slice(&colour[..painted.len()]);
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
