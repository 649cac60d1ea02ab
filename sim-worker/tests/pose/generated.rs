//! Seeded rigs that use every feature of a bone, each with a motion.

use fastrand::Rng;
use glam::{Quat, Vec3};
use troupe_demo::pmx::{Append, Bone, Ik, IkLink, Model, Morph, Offsets};
use troupe_demo::vmd::{BoneKey, MorphKey, Motion, PropertyKey};

pub const FRAMES: [f64; 4] = [0.5, 7.5, 18.0, 26.5];

pub fn generate(seed: u64) -> (Model, Motion) {
    let mut maker = Maker {
        rng: Rng::with_seed(seed),
        model: Model::triangle(),
    };
    for _ in 0..2 {
        (0..3).for_each(|_| maker.loose_bone());
        maker.limb();
    }
    (0..4).for_each(|_| maker.loose_bone());
    maker.morphs();
    let motion = maker.motion();
    (maker.model, motion)
}

struct Maker {
    rng: Rng,
    model: Model,
}

impl Maker {
    fn one_in(&mut self, odds: u32) -> bool {
        self.rng.u32(..odds) == 0
    }

    fn within(&mut self, size: f32) -> f32 {
        (self.rng.f32() * 2.0 - 1.0) * size
    }

    fn vector(&mut self, size: f32) -> Vec3 {
        Vec3::new(self.within(size), self.within(size), self.within(size))
    }

    fn rotation(&mut self, size: f32) -> [f32; 4] {
        Quat::from_scaled_axis(self.vector(size)).to_array()
    }

    fn any_bone(&mut self) -> i32 {
        self.rng.i32(0..self.model.bones.len() as i32)
    }

    fn child_of(&mut self, parent: i32, offset: Vec3) -> Bone {
        let above = &self.model.bones[parent as usize];
        let name = format!("b{}", self.model.bones.len());
        Bone {
            layer: above.layer,
            after_physics: above.after_physics,
            ..Bone::new(&name, (Vec3::from(above.position) + offset).into(), parent)
        }
    }

    fn append(&mut self) -> Append {
        let ratios = [1.0, -1.0, 0.5, -2.0, 0.25, 3.5];
        let kind = self.rng.u32(..4);
        Append {
            source: self.any_bone(),
            ratio: ratios[self.rng.u32(..6) as usize],
            rotation: kind != 0,
            translation: kind < 2,
            local: self.one_in(4),
        }
    }

    fn loose_bone(&mut self) {
        let (parent, offset) = (self.any_bone(), self.vector(2.0));
        let mut bone = self.child_of(parent, offset);
        bone.layer += [0, 0, 0, 0, 1, 1, 2, -1][self.rng.u32(..8) as usize];
        bone.layer = bone.layer.max(0);
        bone.after_physics |= self.one_in(8);
        bone.append = self.one_in(2).then(|| self.append());
        bone.fixed_axis = self.one_in(4).then(|| self.vector(1.0).normalize().into());
        self.model.add_bone(bone);
    }

    fn limits(&mut self) -> Option<[[f32; 3]; 2]> {
        let axis = self.rng.u32(..3) as usize;
        let [mut min, mut max] = [[0.0; 3]; 2];
        match self.rng.u32(..10) {
            0..3 => return None,
            3 => return IkLink::knee(0).limits,
            4 => {}
            5 => (min[axis], max[axis]) = (-2.6, 0.2),
            6 => (min[axis], max[axis]) = (-0.4, 1.3),
            // The first axis whose range is narrow picks the Euler order.
            _ => {
                for each in 0..3 {
                    let reach = if each < axis { 1.8 } else { 0.7 };
                    (min[each], max[each]) = (self.within(0.2) - reach, self.within(0.2) + reach);
                }
            }
        }
        Some([min, max])
    }

    fn limb(&mut self) {
        let root = self.any_bone();
        let (mut tip, mut links) = (root, Vec::new());
        for _ in 0..self.rng.u32(1..4) {
            tip = self.segment(tip);
            let limits = self.limits();
            links.insert(0, IkLink { bone: tip, limits });
            if self.one_in(4) {
                tip = self.segment(tip);
            }
        }
        let effector = self.segment(tip);
        self.segment(effector);
        let mut goal = self.child_of(root, Vec3::ZERO);
        goal.position = self.model.bones[effector as usize].position;
        goal.layer += self.rng.i32(0..2);
        goal.ik = Some(Ik {
            effector,
            loops: [1, 3, 8, 15, 40][self.rng.u32(..5) as usize],
            unit_angle: [0.1, 0.5, 2.0, 4.0][self.rng.u32(..4) as usize],
            links,
        });
        self.model.add_bone(goal);
    }

    fn segment(&mut self, parent: i32) -> i32 {
        let offset = Vec3::NEG_Y * 3.0 + self.vector(0.8);
        let mut bone = self.child_of(parent, offset);
        bone.append = self.one_in(8).then(|| self.append());
        self.model.add_bone(bone)
    }

    fn morphs(&mut self) {
        let shared = self.any_bone();
        for name in ["m0", "m1", "m2"] {
            let bones = [self.any_bone(), shared];
            let bones = &bones[..if name == "m2" || bones[0] == shared {
                1
            } else {
                2
            }];
            let offset = |&bone: &i32| (bone, self.vector(0.5).into(), self.rotation(0.4));
            let offsets = Offsets::Bone(bones.iter().map(offset).collect());
            self.model.morphs.push(Morph::new(name, offsets));
        }
        let group = Offsets::Group(vec![(2, self.within(1.5))]);
        self.model.morphs.push(Morph::new("group", group));
    }

    fn motion(&mut self) -> Motion {
        let mut motion = Motion::default();
        for bone in self.model.bones.clone() {
            let travel = match bone.ik {
                Some(_) => 1.5,
                None if self.one_in(4) => continue,
                None => 0.5 * f32::from(self.one_in(3)),
            };
            for frame in [0, self.rng.u32(1..20), self.rng.u32(20..30)] {
                let (translation, rotation) = (self.vector(travel).into(), self.rotation(0.5));
                motion.bones.push(BoneKey {
                    curves: [(); 4].map(|()| [(); 4].map(|()| self.rng.u8(..128))),
                    ..BoneKey::new(&bone.name, frame, translation, rotation)
                });
            }
        }
        for frame in [0, 12, 24] {
            for name in ["m0", "m1", "group"] {
                let weight = self.rng.f32() * f32::from(!self.one_in(3));
                motion.morphs.push(MorphKey::new(name, frame, weight));
            }
            let goals = self.model.bones.iter().filter(|bone| bone.ik.is_some());
            let ik = goals.map(|bone| (bone.name.clone(), self.rng.u32(..6) != 0));
            motion.properties.push(PropertyKey {
                frame,
                hidden: false,
                ik: ik.collect(),
            });
        }
        motion
    }
}
