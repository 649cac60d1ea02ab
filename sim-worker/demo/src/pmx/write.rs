//! The byte layout of a PMX file.

use super::{
    Body, Bone, DisplayFrame, DisplayItem, Encoding, IndexWidths, Joint, Material, MaterialOffset,
    Model, Morph, Offsets, Skin, SoftBody, Tail, Toon, Vertex,
};
use crate::bytes::Bytes;

pub(super) fn model(model: &Model) -> Vec<u8> {
    let widths = model.widths.unwrap_or_else(|| narrowest(model));
    let layout = Layout {
        encoding: model.encoding,
        extra_uvs: model.extra_uvs.into(),
        widths,
    };
    let mut out = Bytes::default();
    out.raw(b"PMX ")
        .floats(&[if model.version_2_1 { 2.1 } else { 2.0 }])
        .raw(&[
            8 + model.extra_header.len() as u8,
            model.encoding as u8,
            model.extra_uvs,
        ])
        .raw(&[
            widths.vertex,
            widths.texture,
            widths.material,
            widths.bone,
            widths.morph,
            widths.body,
        ])
        .raw(&model.extra_header);
    layout.texts(
        &mut out,
        [
            &model.name,
            &model.english_name,
            &model.comment,
            &model.english_comment,
        ],
    );
    out.list(&model.vertices, |out, vertex| layout.vertex(out, vertex))
        .list(&model.indices, |out, &vertex| {
            _ = out.index(widths.vertex, vertex)
        })
        .list(&model.textures, |out, path| layout.texts(out, [path]))
        .list(&model.materials, |out, material| {
            layout.material(out, material)
        })
        .list(&model.bones, |out, bone| layout.bone(out, bone))
        .list(&model.morphs, |out, morph| layout.morph(out, morph))
        .list(&model.display_frames, |out, frame| {
            layout.display_frame(out, frame)
        })
        .list(&model.bodies, |out, body| layout.body(out, body))
        .list(&model.joints, |out, joint| layout.joint(out, joint));
    if model.version_2_1 {
        out.list(&model.soft_bodies, |out, body| layout.soft_body(out, body));
    }
    out.0
}

fn narrowest(model: &Model) -> IndexWidths {
    let unsigned = |count: usize| match count {
        0..0x100 => 1,
        0x100..0x1_0000 => 2,
        _ => 4,
    };
    let signed = |count: usize| unsigned(2 * count);
    IndexWidths {
        vertex: unsigned(model.vertices.len()),
        texture: signed(model.textures.len()),
        material: signed(model.materials.len()),
        bone: signed(model.bones.len()),
        morph: signed(model.morphs.len()),
        body: signed(model.bodies.len()),
    }
}

struct Layout {
    encoding: Encoding,
    extra_uvs: usize,
    widths: IndexWidths,
}

impl Layout {
    fn texts<const N: usize>(&self, out: &mut Bytes, texts: [&str; N]) {
        for text in texts {
            let bytes: Vec<u8> = match self.encoding {
                Encoding::Utf16 => text.encode_utf16().flat_map(u16::to_le_bytes).collect(),
                Encoding::Utf8 => text.into(),
            };
            out.word(bytes.len() as u32).raw(&bytes);
        }
    }

    fn vertex(&self, out: &mut Bytes, vertex: &Vertex) {
        out.floats(&vertex.position)
            .floats(&vertex.normal)
            .floats(&vertex.uv)
            .floats(vertex.extra[..self.extra_uvs].as_flattened());
        let width = self.widths.bone;
        match vertex.skin {
            Skin::Bdef1(bone) => out.byte(0).index(width, bone),
            Skin::Bdef2 { bones, weight } => out.byte(1).indices(width, &bones).floats(&[weight]),
            Skin::Bdef4 { bones, weights } => out.byte(2).indices(width, &bones).floats(&weights),
            Skin::Sdef {
                bones,
                weight,
                c,
                r0,
                r1,
            } => out
                .byte(3)
                .indices(width, &bones)
                .floats(&[weight])
                .floats([c, r0, r1].as_flattened()),
            Skin::Qdef { bones, weights } => out.byte(4).indices(width, &bones).floats(&weights),
        }
        .floats(&[vertex.edge_scale]);
    }

    fn material(&self, out: &mut Bytes, material: &Material) {
        self.texts(out, [&material.name, &material.english_name]);
        out.floats(&material.diffuse)
            .floats(&material.specular)
            .floats(&[material.power])
            .floats(&material.ambient)
            .byte(material.flags)
            .floats(&material.edge_colour)
            .floats(&[material.edge_size])
            .indices(self.widths.texture, &[material.texture, material.sphere])
            .byte(material.sphere_mode);
        match material.toon {
            Toon::Shared(ramp) => out.raw(&[1, ramp]),
            Toon::Texture(texture) => out.byte(0).index(self.widths.texture, texture),
        };
        self.texts(out, [&material.memo]);
        out.word(material.index_count);
    }

    fn bone(&self, out: &mut Bytes, bone: &Bone) {
        let width = self.widths.bone;
        self.texts(out, [&bone.name, &bone.english_name]);
        out.floats(&bone.position)
            .index(width, bone.parent)
            .word(bone.layer as u32)
            .raw(&bone_flags(bone).to_le_bytes());
        match bone.tail {
            Tail::Offset(offset) => out.floats(&offset),
            Tail::Bone(tail) => out.index(width, tail),
        };
        if let Some(append) = bone
            .append
            .filter(|append| append.rotation || append.translation)
        {
            out.index(width, append.source).floats(&[append.ratio]);
        }
        if let Some(axis) = bone.fixed_axis {
            out.floats(&axis);
        }
        if let Some(axes) = bone.local_axes {
            out.floats(axes.as_flattened());
        }
        if let Some(key) = bone.external_parent {
            out.word(key as u32);
        }
        if let Some(ik) = &bone.ik {
            out.index(width, ik.effector)
                .word(ik.loops as u32)
                .floats(&[ik.unit_angle])
                .list(&ik.links, |out, link| {
                    out.index(width, link.bone).byte(link.limits.is_some());
                    if let Some(limits) = link.limits {
                        out.floats(limits.as_flattened());
                    }
                });
        }
    }

    fn morph(&self, out: &mut Bytes, morph: &Morph) {
        let widths = self.widths;
        let member = |out: &mut Bytes, &(morph, ratio): &(i32, f32)| {
            out.index(widths.morph, morph).floats(&[ratio]);
        };
        self.texts(out, [&morph.name, &morph.english_name]);
        out.byte(morph.panel);
        match &morph.offsets {
            Offsets::Group(members) => out.byte(0).list(members, member),
            Offsets::Vertex(offsets) => out.byte(1).list(offsets, |out, (vertex, offset)| {
                out.index(widths.vertex, *vertex).floats(offset);
            }),
            Offsets::Bone(offsets) => {
                out.byte(2)
                    .list(offsets, |out, (bone, translation, rotation)| {
                        out.index(widths.bone, *bone)
                            .floats(translation)
                            .floats(rotation);
                    })
            }
            Offsets::Uv { set, offsets } => {
                out.byte(3 + set).list(offsets, |out, (vertex, offset)| {
                    out.index(widths.vertex, *vertex).floats(offset);
                })
            }
            Offsets::Material(offsets) => out
                .byte(8)
                .list(offsets, |out, offset| self.material_offset(out, offset)),
            Offsets::Flip(members) => out.byte(9).list(members, member),
            Offsets::Impulse(impulses) => out.byte(10).list(impulses, |out, impulse| {
                out.index(widths.body, impulse.body)
                    .byte(impulse.local)
                    .floats(&impulse.velocity)
                    .floats(&impulse.torque);
            }),
        };
    }

    fn material_offset(&self, out: &mut Bytes, offset: &MaterialOffset) {
        out.index(self.widths.material, offset.material)
            .byte(offset.add)
            .floats(&offset.diffuse)
            .floats(&offset.specular)
            .floats(&[offset.power])
            .floats(&offset.ambient)
            .floats(&offset.edge_colour)
            .floats(&[offset.edge_size])
            .floats([offset.texture_tint, offset.sphere_tint, offset.toon_tint].as_flattened());
    }

    fn display_frame(&self, out: &mut Bytes, frame: &DisplayFrame) {
        self.texts(out, [&frame.name, &frame.english_name]);
        out.byte(frame.special).list(&frame.items, |out, item| {
            match *item {
                DisplayItem::Bone(bone) => out.byte(0).index(self.widths.bone, bone),
                DisplayItem::Morph(morph) => out.byte(1).index(self.widths.morph, morph),
            };
        });
    }

    fn body(&self, out: &mut Bytes, body: &Body) {
        self.texts(out, [&body.name, &body.english_name]);
        out.index(self.widths.bone, body.bone)
            .byte(body.group)
            .raw(&body.mask.to_le_bytes())
            .byte(body.shape as u8)
            .floats([body.size, body.position, body.rotation].as_flattened())
            .floats(&[
                body.mass,
                body.linear_damping,
                body.angular_damping,
                body.restitution,
                body.friction,
            ])
            .byte(body.mode as u8);
    }

    fn joint(&self, out: &mut Bytes, joint: &Joint) {
        self.texts(out, [&joint.name, &joint.english_name]);
        let vectors = [
            joint.position,
            joint.rotation,
            joint.linear_min,
            joint.linear_max,
            joint.angular_min,
            joint.angular_max,
            joint.linear_spring,
            joint.angular_spring,
        ];
        out.byte(joint.kind as u8)
            .indices(self.widths.body, &joint.bodies)
            .floats(vectors.as_flattened());
    }

    fn soft_body(&self, out: &mut Bytes, body: &SoftBody) {
        self.texts(out, [&body.name, &body.english_name]);
        out.byte(body.shape)
            .index(self.widths.material, body.material)
            .byte(body.group)
            .raw(&body.mask.to_le_bytes())
            .byte(body.flags)
            .raw(body.settings.map(u32::to_le_bytes).as_flattened());
        out.list(&body.anchors, |out, &(held_by, vertex)| {
            out.index(self.widths.body, held_by)
                .index(self.widths.vertex, vertex)
                .byte(0);
        });
        out.list(&body.pins, |out, &vertex| {
            _ = out.index(self.widths.vertex, vertex)
        });
    }
}

fn bone_flags(bone: &Bone) -> u16 {
    let append = bone.append.unwrap_or_default();
    [
        (0x1, matches!(bone.tail, Tail::Bone(_))),
        (0x2, bone.rotatable),
        (0x4, bone.movable),
        (0x8, bone.visible),
        (0x10, bone.operable),
        (0x20, bone.ik.is_some()),
        (0x80, append.local),
        (0x100, append.rotation),
        (0x200, append.translation),
        (0x400, bone.fixed_axis.is_some()),
        (0x800, bone.local_axes.is_some()),
        (0x1000, bone.after_physics),
        (0x2000, bone.external_parent.is_some()),
    ]
    .into_iter()
    .filter_map(|(flag, set)| set.then_some(flag))
    .sum()
}
