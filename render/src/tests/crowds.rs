//! Crowds: the animate pass against the CPU's animator, and what it draws.

use std::sync::Arc;

use bytemuck::Zeroable;
use fastrand::Rng;
use glam::{Affine3A, Mat4, Quat, Vec3, Vec4};
use troupe_protocol::pack::*;
use troupe_protocol::{BoneMatrix, PoseShape};

use super::builder::{self, GREEN, MeshBuilder, RED, rows};
use super::harness::Harness;
use crate::assets::crowd::cpu_animator::CpuAnimator;
use crate::assets::record_layout::RecordLayout;
use crate::{ClipPlayback, Crowd, CrowdClips, CrowdId, CrowdMember, PreparedModel};

const TOLERANCE: f32 = 1e-5;
const CLEAR: [u8; 4] = [0; 4];

#[derive(Default)]
struct Tracks {
    splines: Vec<Spline>,
    frames: Vec<f32>,
    values: Vec<f32>,
}

impl Tracks {
    fn with(mut self, [property, target, how]: [u32; 3], frames: &[f32], values: &[f32]) -> Self {
        self.splines.push(Spline {
            property,
            target,
            name: Span::default(),
            interpolation: how,
            frames: Span::append(&mut self.frames, frames.iter().copied()),
            values: Span::append(&mut self.values, values.iter().copied()),
        });
        self
    }

    fn clip(self) -> Clip {
        let clip = Clip {
            splines: self.splines.into(),
            spline_frames: self.frames.into(),
            spline_values: self.values.into(),
            ..Default::default()
        };
        clip.check().unwrap();
        clip
    }
}

/// A square whose material is animated, with a joint for each node.
struct Figure {
    rig: Rig,
    mesh: Mesh,
    clips: Vec<Clip>,
}

impl Figure {
    fn new(nodes: Vec<(u32, Node)>, binds: Vec<BoneMatrix>, clips: Vec<Clip>) -> Self {
        let mut builder = MeshBuilder::default();
        builder.square([0.0; 3], 0.5, RED).first_channel = 2;
        let bone = |&(parent, _): &(u32, Node)| Bone {
            parent,
            ..Bone::zeroed()
        };
        let joint = |(bone, inverse_bind)| SkinJoint { bone, inverse_bind };
        Self {
            rig: Rig {
                bones: nodes.iter().map(bone).collect(),
                nodes: nodes.iter().map(|&(_, node)| node).collect(),
                morphs: vec![Morph::zeroed()].into(),
                rest_weights: vec![0.25].into(),
                animated_materials: vec![builder.materials[0].values].into(),
                ..Default::default()
            },
            mesh: Mesh {
                vertices: builder.vertices.into(),
                indices: builder.indices.into(),
                materials: builder.materials.into(),
                skin_joints: (0..).zip(binds).map(joint).collect(),
                targets: Array::from(vec![MorphTarget {
                    channel: 1,
                    ..MorphTarget::zeroed()
                }]),
                ..Default::default()
            },
            clips,
        }
    }

    /// One node, which rests at x = 1.
    fn simple(clips: impl IntoIterator<Item = Tracks>) -> Self {
        let node = Node {
            translation: [1.0, 0.0, 0.0],
            rotation: Quat::IDENTITY.into(),
            scale: [1.0; 3],
        };
        let clips = clips.into_iter().map(Tracks::clip).collect();
        Self::new(vec![(NONE, node)], vec![rows(Affine3A::IDENTITY)], clips)
    }

    fn crowd_clips(&self) -> Arc<CrowdClips> {
        let model = PreparedModel::new(&self.mesh, &Textures::default());
        Arc::new(CrowdClips::new(model.into(), &self.rig, &self.clips))
    }

    /// Each member's skin matrices from the GPU, once they and its channels agree with the CPU's.
    fn posed(
        &self,
        harness: &mut Harness,
        members: &[CrowdMember],
        frame: f64,
    ) -> Vec<Vec<BoneMatrix>> {
        let crowd_clips = self.crowd_clips();
        let id = enter(harness, &crowd_clips, members);
        harness.draw_all(&[], &[(id, frame)]);
        let on_gpu = &harness.renderer.store.crowds[&id];
        let batch = &harness.renderer.camera.batches[&(on_gpu.model, 0)];
        let [palette, records] = [&batch.palette, &batch.records].map(|it| harness.read::<f32>(it));
        let (animator, record) = (
            CpuAnimator::new(&self.rig, &self.clips),
            crowd_clips.model.record,
        );
        let mut palette = palette.as_chunks::<16>().0.iter();
        let check = |(copy, member): (usize, &crate::assets::crowd::members::PackedMember)| {
            let samples = member.plays.map(|play| {
                let laps = (f64::from(play.rate) * frame.fract()) as u64
                    + u64::from(play.rate) * frame as u64
                    + u64::from(play.phase);
                let share = ((laps as u32 >> 8) + 1) as f32 / (1 << 24) as f32;
                let clip = play.clip as usize;
                (clip, play.weight, share * self.clips[clip].length() as f32)
            });
            let pose = animator.pose(&samples);
            let found =
                &records[4 * (copy * record.len as usize + RecordLayout::HEADER as usize)..];
            let (morphs, material) = pose.channels().split_at(PoseShape::material_channel(1, 0));
            assert_close(&found[..material.len() + 2], &[material, morphs].concat());
            Vec::from_iter(self.mesh.skin_joints.iter().map(|joint| {
                let found = &palette.next().unwrap()[..12];
                let wanted = compose(&pose.bones()[joint.bone as usize], &joint.inverse_bind);
                assert_close(found, wanted.as_flattened());
                bytemuck::cast_slice(found)[0]
            }))
        };
        let all = on_gpu.crowd.members.iter().enumerate().map(check).collect();
        harness.renderer.remove_crowd(id);
        all
    }
}

fn enter(harness: &mut Harness, crowd_clips: &Arc<CrowdClips>, members: &[CrowdMember]) -> CrowdId {
    let crowd = Crowd::new(crowd_clips.clone(), members).unwrap();
    let id = harness.renderer.add_crowd(crowd.into());
    assert!(harness.renderer.upload(usize::MAX));
    id
}

#[track_caller]
fn assert_close(found: &[f32], wanted: &[f32]) {
    let close = (found.iter().zip(wanted)).all(|(a, b)| (a - b).abs() <= TOLERANCE);
    assert!(close, "{found:?}, not {wanted:?}");
}

fn member(x: f32, y: f32, weights: &[f32]) -> CrowdMember {
    let play = |(clip, &weight)| ClipPlayback {
        clip,
        weight,
        speed: 1.0,
        phase: 0.0,
    };
    CrowdMember {
        placement: Mat4::from_translation(Vec3::new(x, y, 0.0)),
        plays: weights.iter().enumerate().map(play).collect(),
    }
}

fn random_vector(rng: &mut Rng) -> Vec4 {
    Vec4::from(std::array::from_fn(|_| 2.0 * rng.f32() - 1.0))
}

/// Few keys on a coarse grid of frames, so that lone keys, steps and held ends are all common.
fn random_clip(rng: &mut Rng, bones: u32) -> Clip {
    let of_bones = (0..bones).flat_map(|bone| [0, 1, 2].map(|part| (part, bone)));
    let of_channels = [3, 8, 11, 39].map(|float| (Spline::MATERIAL, float));
    let targets = of_bones.chain(of_channels).chain([(Spline::MORPH, 0)]);
    let tracks = targets.fold(Tracks::default(), |tracks, (property, target)| {
        if rng.u8(..3) == 0 {
            return tracks;
        }
        let keys = rng.choice([1, 2, 3, 8, 40]).unwrap();
        let mut frames = Vec::from_iter((0..keys).map(|_| f32::from(rng.u8(..16))));
        frames.sort_by(f32::total_cmp);
        let (how, no_w, hinge) = (rng.u32(..3), rng.u8(..4) == 0, rng.u8(..4) == 0);
        let rows = if how == Spline::CUBIC { 3 } else { 1 };
        let values = Vec::from_iter((0..keys * rows).flat_map(|row| {
            let mut noise = random_vector(rng);
            noise.y *= f32::from(u8::from(!hinge));
            let is_slope = rows == 3 && row % 3 != 1;
            let (value, width) = match property {
                Spline::ROTATION if no_w => (noise.with_w(1.0), 4),
                // A cubic between opposite signs passes through zero, where no rotation is meant.
                Spline::ROTATION if rows == 3 => (noise.with_w(1.5).normalize(), 4),
                Spline::ROTATION => (noise.normalize(), 4),
                Spline::TRANSLATION => (0.3 * noise, 3),
                Spline::SCALE => (1.0 + 0.1 * noise, 3),
                _ => (noise, 1),
            };
            let slope = 0.02 * noise.with_w(if no_w { 0.0 } else { noise.w });
            let row = if is_slope { slope } else { value };
            row.to_array().into_iter().take(width)
        }));
        tracks.with([property, target, how], &frames, &values)
    });
    tracks.clip()
}

#[troupe_test::needs(gpu)]
#[test]
fn random_crowds_agree_with_the_cpu() {
    let mut harness = Harness::new();
    for (seed, bones) in (0..).zip([1, 2, 5, 9, 24, 65, 65, 85, 86, 300]) {
        let rng = &mut Rng::with_seed(seed);
        // Parents come in any order.
        let mut order = Vec::from_iter(0..bones);
        rng.shuffle(&mut order);
        let mut nodes = vec![(NONE, Node::zeroed()); bones as usize];
        for (at, &bone) in order.iter().enumerate() {
            let node = Node {
                translation: (0.3 * random_vector(rng)).truncate().into(),
                rotation: random_vector(rng).normalize().into(),
                scale: (1.0 + 0.1 * random_vector(rng)).truncate().into(),
            };
            nodes[bone as usize] = (*rng.choice(&order[..at]).unwrap_or(&NONE), node);
        }
        let binds = Vec::from_iter((0..bones).map(|_| {
            let turn = Quat::from_vec4(random_vector(rng).normalize());
            let shift = 0.3 * random_vector(rng).truncate();
            rows(Affine3A::from_rotation_translation(turn, shift))
        }));
        let clips = (0..5).map(|_| random_clip(rng, bones)).collect();
        let members = Vec::from_iter((0..24).map(|_| CrowdMember {
            placement: Mat4::IDENTITY,
            plays: Vec::from_iter((0..rng.usize(..=4)).map(|_| ClipPlayback {
                clip: rng.usize(..5),
                weight: rng.choice([0.0, 0.1, 0.25, 0.7, 1.0, 3.0]).unwrap(),
                speed: 2.0 * rng.f64(),
                phase: rng.f64(),
            })),
        }));
        let frame = f64::from(rng.u32(..1 << 28)) / 256.0;
        let mut figure = Figure::new(nodes, binds, clips);
        // Some nodes then carry several joints, and some none.
        let stray = |&joint: &SkinJoint| SkinJoint {
            bone: if rng.u8(..8) == 0 {
                rng.u32(..bones)
            } else {
                joint.bone
            },
            ..joint
        };
        figure.mesh.skin_joints = figure.mesh.skin_joints.iter().map(stray).collect();
        figure.posed(&mut harness, &members, frame);
    }
}

/// Pads a clip to 32 frames.
fn long() -> Tracks {
    Tracks::default().with([Spline::MORPH, 0, Spline::STEP], &[32.0], &[0.0])
}

fn slides(frames: &[f32], xs: &[f32]) -> Tracks {
    let values = Vec::from_iter(xs.iter().flat_map(|&x| [x, 0.0, 0.0]));
    long().with([Spline::TRANSLATION, 0, Spline::LINEAR], frames, &values)
}

fn turns(keys: &[[f32; 4]]) -> Tracks {
    let frames = &[0.0, 32.0][..keys.len()];
    let rotation = [Spline::ROTATION, 0, Spline::LINEAR];
    long().with(rotation, frames, keys.as_flattened())
}

#[troupe_test::needs(gpu)]
#[test]
fn ends_hold_and_two_keys_at_one_frame_are_a_step() {
    let figure = Figure::simple([slides(&[4.0, 8.0, 8.0, 12.0], &[1.0, 2.0, -2.0, -1.0])]);
    let mut harness = Harness::new();
    let (frames, xs) = (
        [0.0, 6.0, 7.5, 8.0, 20.0, 32e6 + 10.0],
        [1.0, 1.5, 1.875, -2.0, -1.0, -1.5],
    );
    for (frame, x) in frames.into_iter().zip(xs) {
        let posed = figure.posed(&mut harness, &[member(0.0, 0.0, &[1.0])], frame);
        assert_close(&posed[0][0][0][3..], &[x]);
    }
}

#[troupe_test::needs(gpu)]
#[test]
fn members_move_as_evenly_after_a_month_as_at_first() {
    let slide = [Spline::TRANSLATION, 0, Spline::LINEAR];
    let clip = Tracks::default().with(slide, &[0.0, 47.0], &[0.0, 0.0, 0.0, 1.0, 0.0, 0.0]);
    let (figure, mut harness) = (Figure::simple([clip]), Harness::new());
    for start in [0.0, 78e6] {
        let xs = [0.0, 0.2, 0.4, 0.6, 0.8, 1.0].map(|frames| {
            figure.posed(&mut harness, &[member(0.0, 0.0, &[1.0])], start + frames)[0][0][0][3]
        });
        for [before, after] in xs.array_windows() {
            assert_close(&[after - before], &[0.2 / 47.0]);
        }
    }
}

#[troupe_test::needs(gpu)]
#[test]
fn weights_are_scaled_down_to_one_or_filled_up_with_rest() {
    let figure = Figure::simple([slides(&[5.0], &[3.0]), slides(&[0.0], &[-1.0]), long()]);
    let cases: [(&[f32], f32); 5] = [
        (&[1.0], 3.0),
        (&[0.25], 1.5),
        (&[3.0, 1.0], 2.0),
        (&[0.0, 0.0, 1.0], 1.0),
        (&[0.5, 0.0, 0.5], 2.0),
    ];
    let members = cases.map(|(weights, _)| member(0.0, 0.0, weights));
    let posed = figure.posed(&mut Harness::new(), &members, 9.0);
    for (member, (_, x)) in posed.iter().zip(cases) {
        assert_close(&member[0][0][3..], &[x]);
    }
}

#[troupe_test::needs(gpu)]
#[test]
fn rotations_take_the_short_way_and_w_is_one_without_a_curve() {
    let about_z = |degrees: f32| Quat::from_rotation_z(degrees.to_radians());
    let figure = Figure::simple([
        turns(&[about_z(20.0).into(), (-about_z(100.0)).into()]),
        turns(&[(-about_z(80.0)).into()]),
        turns(&[[0.0, 0.0, 1.0, 1.0]]),
    ]);
    let cases: [(&[f32], f32); 4] = [
        (&[1.0], 40.0),
        (&[1.0, 1.0], 60.0),
        (&[0.0, 0.0, 1.0], 90.0),
        (&[0.0, 0.0, 0.5], 45.0),
    ];
    let members = cases.map(|(weights, _)| member(0.0, 0.0, weights));
    let posed = figure.posed(&mut Harness::new(), &members, 8.0);
    for (member, (_, degrees)) in posed.iter().zip(cases) {
        let wanted = rows(Affine3A::from_rotation_translation(
            about_z(degrees),
            Vec3::X,
        ));
        assert_close(member[0].as_flattened(), wanted.as_flattened());
    }
}

#[troupe_test::needs(gpu)]
#[test]
fn each_member_has_its_own_place_time_and_material() {
    let material = |float| [Spline::MATERIAL, float, Spline::STEP];
    let clip = slides(&[0.0], &[0.0])
        .with(material(8), &[0.0, 10.0], &[1.0, 0.0])
        .with(material(9), &[0.0, 10.0], &[0.0, 1.0])
        .with(material(3), &[0.0, 20.0], &[1.0, 0.0]);
    let crowd_clips = Figure::simple([clip]).crowd_clips();
    let mut members = [-3.0, -1.0, 1.0, 3.0].map(|x| member(x, 2.0, &[1.0]));
    members[1].plays[0].speed = 3.0;
    members[2].plays[0].phase = 0.5;
    members[3].placement *= Mat4::from_scale(Vec3::new(-1.0, 1.0, 1.0));

    let (mut harness, mut other, pose) = (Harness::new(), MeshBuilder::default(), builder::rest());
    other.square([0.0; 3], 1.0, GREEN);
    let model = harness.add(other.prepared());
    let crowd = enter(&mut harness, &crowd_clips, &members);
    let lead = super::harness::copy(model, &pose, [0.0, -2.0, 0.0]);
    let picture = harness.draw_all(&[lead], &[(crowd, 5.0)]);
    picture.expect([-3.0, 2.0], [255, 0, 0, 255]);
    picture.expect([-1.0, 2.0], [0, 255, 0, 255]);
    picture.expect([1.0, 2.0], CLEAR);
    picture.expect([3.0, 2.0], [255, 0, 0, 255]);
    picture.expect([0.0, -2.0], [0, 255, 0, 255]);
}

#[troupe_test::needs(gpu)]
#[test]
fn crowds_that_come_and_go_reuse_buffers() {
    let (mut harness, crowd_clips) = (Harness::new(), Figure::simple([long()]).crowd_clips());
    let mut seen = Vec::new();
    let mut shown = enter(
        &mut harness,
        &crowd_clips,
        &vec![member(0.0, 0.0, &[1.0]); 50],
    );
    for round in 0..12 {
        let x = round as f32 / 2.0 - 4.0;
        let members = vec![member(x, 0.0, &[1.0]); 50 - round];
        let next = enter(&mut harness, &crowd_clips, &members);
        (harness.renderer).remove_crowd(std::mem::replace(&mut shown, next));
        let picture = harness.draw_all(&[], &[(shown, 0.0)]);
        picture.expect([x + 1.0, 0.0], [255, 0, 0, 255]);
        picture.expect([x + 0.2, 0.0], CLEAR);
        let (crowd, batches) = (
            &harness.renderer.store.crowds[&shown],
            &harness.renderer.camera.batches,
        );
        let working = batches.values().map(|batch| &batch.skinned);
        for buffer in working.chain([&crowd.table, &crowd.members]) {
            if !seen.contains(buffer) {
                seen.push(buffer.clone());
            }
        }
    }
    // Two each for the crowd that comes and the one that goes, and one to skin into.
    assert_eq!(seen.len(), 5);
    harness.renderer.remove_crowd(shown);
    assert!(harness.renderer.store.models.is_empty() && harness.renderer.camera.batches.is_empty());
}
