//! Bones, and the frames in which an editor lists them.

use super::NONE;

#[derive(Clone, Copy, Debug)]
pub enum Tail {
    Offset([f32; 3]),
    Bone(i32),
}

/// A share of another bone's movement.
#[derive(Clone, Copy, Debug, Default)]
pub struct Append {
    pub source: i32,
    pub ratio: f32,
    pub rotation: bool,
    pub translation: bool,
    pub local: bool,
}

impl Append {
    pub fn rotation(source: i32, ratio: f32) -> Self {
        Self {
            source,
            ratio,
            rotation: true,
            ..Self::default()
        }
    }

    pub fn translation(source: i32, ratio: f32) -> Self {
        Self {
            source,
            ratio,
            translation: true,
            ..Self::default()
        }
    }
}

#[derive(Clone, Copy, Debug, Default)]
pub struct IkLink {
    pub bone: i32,
    /// The least and greatest angles.
    pub limits: Option<[[f32; 3]; 2]>,
}

impl IkLink {
    pub fn free(bone: i32) -> Self {
        Self { bone, limits: None }
    }

    /// Bends about X only, from −180° to −0.5°.
    pub fn knee(bone: i32) -> Self {
        let limits = [-180.0_f32, -0.5].map(|degrees| [degrees.to_radians(), 0.0, 0.0]);
        Self {
            bone,
            limits: Some(limits),
        }
    }
}

#[derive(Clone, Debug, Default)]
pub struct Ik {
    pub effector: i32,
    pub loops: i32,
    pub unit_angle: f32,
    /// From the effector outwards.
    pub links: Vec<IkLink>,
}

#[derive(Clone, Debug)]
pub struct Bone {
    pub name: String,
    pub english_name: String,
    /// In model space.
    pub position: [f32; 3],
    pub parent: i32,
    pub layer: i32,
    pub rotatable: bool,
    pub movable: bool,
    pub visible: bool,
    pub operable: bool,
    pub after_physics: bool,
    pub tail: Tail,
    pub append: Option<Append>,
    pub fixed_axis: Option<[f32; 3]>,
    /// X and Z.
    pub local_axes: Option<[[f32; 3]; 2]>,
    pub external_parent: Option<i32>,
    pub ik: Option<Ik>,
}

impl Bone {
    pub fn new(name: &str, position: [f32; 3], parent: i32) -> Self {
        Self {
            name: name.into(),
            english_name: String::new(),
            position,
            parent,
            layer: 0,
            rotatable: true,
            movable: true,
            visible: true,
            operable: true,
            after_physics: false,
            tail: Tail::Offset([0.0; 3]),
            append: None,
            fixed_axis: None,
            local_axes: None,
            external_parent: None,
            ik: None,
        }
    }
}

impl Default for Bone {
    fn default() -> Self {
        Self::new("", [0.0; 3], NONE)
    }
}

#[derive(Clone, Copy, Debug)]
pub enum DisplayItem {
    Bone(i32),
    Morph(i32),
}

#[derive(Clone, Debug, Default)]
pub struct DisplayFrame {
    pub name: String,
    pub english_name: String,
    pub special: bool,
    pub items: Vec<DisplayItem>,
}
