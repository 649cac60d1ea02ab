//! The bone tree: append, and placing each bone under its parent.

use std::ops::Range;

use troupe_protocol::pack::{Bone, NONE, Rig};
use troupe_protocol::{BoneMatrix, IDENTITY};

use crate::math::{NO_TURN, Quat, Transform, Vec3, position, power, rotation_of};

const APPENDS: u32 = Bone::APPEND_ROTATION | Bone::APPEND_TRANSLATION;

/// What a simulated body does to its bone.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Drive {
    Nothing,
    /// The bone turns with the body, but stays where its parent puts it.
    Rotation,
    Whole,
}

#[derive(Clone, Copy)]
struct Node {
    /// A root's is the number of bones, where `world` has an identity.
    parent: u32,
    /// Where `world` has what it hangs from: its parent, or beyond that identity a bone of another model.
    above: u32,
    /// Its position at rest, seen from what it hangs from.
    offset: Vec3,
    flags: u32,
    source: u32,
    ratio: f32,
    /// The bone and its descendants are this run of `descent`.
    first: u32,
    end: u32,
}

pub(crate) struct Skeleton {
    nodes: Vec<Node>,
    /// Depth first, so parents come before their children.
    descent: Vec<u32>,
    fixed_axes: Vec<(usize, Vec3)>,
    rest: Vec<Vec3>,
    /// The bones with an append.
    appending: Vec<usize>,
    /// The bones that hang from another model.
    outside_parented: Vec<usize>,
    /// From keys and morphs.
    keyed: Vec<Transform>,
    /// With the append, once the bone has been updated.
    pub posed: Vec<Transform>,
    /// What IK adds.
    pub turns: Vec<Option<Quat>>,
    pub world: Vec<BoneMatrix>,
    pub drives: Vec<Drive>,
    /// The keys already hold the appends.
    pub is_solved: bool,
    /// Physics has run this tick, so the bones that it drives keep what it gave them.
    simulated: bool,
}

impl Skeleton {
    pub fn new(rig: &Rig) -> Self {
        let count = rig.bones.len();
        let rest: Vec<_> = rig.bones.iter().map(|b| Vec3::from(b.position)).collect();
        let node = |bone: &Bone| {
            let (parent, origin) = match bone.parent {
                NONE => (count as u32, Vec3::zero()),
                parent => (parent, rest[parent as usize]),
            };
            Node {
                parent,
                above: parent,
                offset: Vec3::from(bone.position) - origin,
                flags: bone.flags,
                source: bone.append_source,
                ratio: bone.append_ratio,
                first: 0,
                end: 0,
            }
        };
        let mut nodes: Vec<_> = rig.bones.iter().map(node).collect();
        let fixed_axis = |(index, bone): (usize, &Bone)| {
            let fixed = bone.flags & Bone::FIXED_AXIS != 0;
            fixed.then(|| (index, Vec3::from(bone.fixed_axis).normalize()))
        };
        let appends = |&bone: &usize| rig.bones[bone].flags & APPENDS != 0;
        Self {
            descent: number_depth_first(&mut nodes),
            nodes,
            fixed_axes: rig
                .bones
                .iter()
                .enumerate()
                .filter_map(fixed_axis)
                .collect(),
            rest,
            appending: (0..count).filter(appends).collect(),
            outside_parented: Vec::new(),
            keyed: vec![Transform::REST; count],
            posed: vec![Transform::REST; count],
            turns: vec![None; count],
            world: vec![IDENTITY; count + 1],
            drives: vec![Drive::Nothing; count],
            is_solved: false,
            simulated: false,
        }
    }

    /// Has each of these bones lie at a matrix, and all others on their own parents.
    pub fn set_outside_parents(&mut self, parents: &[(usize, BoneMatrix)]) {
        for bone in self.outside_parented.drain(..) {
            let node = &mut self.nodes[bone];
            let origin = self
                .rest
                .get(node.parent as usize)
                .copied()
                .unwrap_or(Vec3::zero());
            (node.above, node.offset) = (node.parent, self.rest[bone] - origin);
        }
        self.world.truncate(self.nodes.len() + 1);
        for &(bone, matrix) in parents {
            if let Some(node) = self.nodes.get_mut(bone) {
                (node.above, node.offset) = (self.world.len() as u32, Vec3::zero());
                self.world.push(matrix);
                self.outside_parented.push(bone);
            }
        }
    }

    /// Keeps the whole angle of a keyed rotation, but about the bone's own axis.
    pub fn fix_axes(&self, keyed: &mut [Transform]) {
        for &(bone, axis) in &self.fixed_axes {
            let rotation = &mut keyed[bone].rotation;
            let sine = rotation.vector().length();
            let backwards = rotation.vector().dot(axis) < 0.0;
            *rotation = if axis.dot(axis) > 0.5 {
                Quat::from_parts(axis * if backwards { -sine } else { sine }, rotation.w)
            } else {
                NO_TURN
            };
        }
    }

    /// Starts a tick. Until it is updated, a bone is an identity to those that depend on it.
    pub fn reset(&mut self, keyed: &[Transform]) {
        self.simulated = false;
        self.world[..self.nodes.len()].fill(IDENTITY);
        self.turns.fill(None);
        self.posed.copy_from_slice(keyed);
        for &bone in &self.appending {
            self.keyed[bone] = keyed[bone];
            if self.nodes[bone].flags & Bone::APPEND_ROTATION != 0 {
                self.posed[bone].rotation = NO_TURN;
            }
            if self.nodes[bone].flags & Bone::APPEND_TRANSLATION != 0 {
                self.posed[bone].translation = Vec3::zero();
            }
        }
    }

    #[inline(always)]
    pub fn update(&mut self, bone: usize) {
        if self.nodes[bone].flags & APPENDS != 0 {
            self.posed[bone] = self.appended(bone);
        }
        self.place(bone);
    }

    #[inline(never)]
    fn appended(&self, bone: usize) -> Transform {
        if self.is_solved {
            return self.keyed[bone];
        }
        let node = &self.nodes[bone];
        let source = node.source as usize;
        let inherited = if node.flags & Bone::APPEND_LOCAL != 0 {
            Transform {
                rotation: rotation_of(&self.world[source]),
                translation: position(&self.world[source]) - self.rest[source],
            }
        } else {
            self.posed[source]
        };
        let mut posed = self.keyed[bone];
        if node.flags & Bone::APPEND_ROTATION != 0 {
            let rotation = self.turned(source, inherited.rotation);
            posed.rotation = posed.rotation * power(rotation, node.ratio);
        }
        if node.flags & Bone::APPEND_TRANSLATION != 0 {
            posed.translation = posed.translation + inherited.translation * node.ratio;
        }
        posed
    }

    #[inline(always)]
    fn turned(&self, bone: usize, rotation: Quat) -> Quat {
        self.turns[bone].map_or(rotation, |turn| turn * rotation)
    }

    /// Where the bone is in its parent's axes.
    #[inline(always)]
    pub fn relative(&self, bone: usize) -> Transform {
        let posed = &self.posed[bone];
        Transform {
            rotation: self.turned(bone, posed.rotation),
            translation: self.nodes[bone].offset + posed.translation,
        }
    }

    /// The bone must not be a root.
    pub fn parent(&self, bone: usize) -> usize {
        self.nodes[bone].parent as usize
    }

    #[inline(always)]
    pub fn parent_matrix(&self, bone: usize) -> &BoneMatrix {
        &self.world[self.nodes[bone].above as usize]
    }

    /// Puts the bone under its parent, as it is posed already.
    #[inline(always)]
    pub fn place(&mut self, bone: usize) {
        let placed = self.relative(bone).under(self.parent_matrix(bone));
        match self.drive(bone) {
            Drive::Nothing => self.world[bone] = placed,
            Drive::Rotation => {
                for (row, placed) in self.world[bone].iter_mut().zip(placed) {
                    row[3] = placed[3];
                }
            }
            Drive::Whole => {}
        }
    }

    #[inline(always)]
    fn drive(&self, bone: usize) -> Drive {
        if self.simulated {
            self.drives[bone]
        } else {
            Drive::Nothing
        }
    }

    /// Places a bone and updates all below it. Returns how many bones that is.
    pub fn place_with_descendants(&mut self, bone: usize) -> usize {
        self.place(bone);
        let subtree = self.subtree(bone);
        for at in subtree.clone().skip(1) {
            self.update(self.descent[at] as usize);
        }
        subtree.len()
    }

    /// Whether a bone below `top` appends another that an update of them all reaches later.
    pub fn appends_backwards_under(&self, top: usize) -> bool {
        let subtree = self.subtree(top);
        self.with_descendants(top).iter().any(|&bone| {
            let node = &self.nodes[bone as usize];
            let later = node.first as usize + 1..subtree.end;
            node.flags & APPENDS != 0 && later.contains(&self.subtree(node.source as usize).start)
        })
    }

    /// Of `bones`, those that hang from none of the others.
    pub fn topmost(&self, mut bones: Vec<usize>) -> Vec<usize> {
        bones.sort_by_key(|&bone| self.nodes[bone].first);
        bones.dedup_by(|bone, top| self.hangs_from(*bone, *top));
        bones
    }

    /// Once physics has written the bones that it drives, brings their descendants along.
    pub fn follow_bodies(&mut self) {
        self.simulated = true;
        let mut carried_until = 0;
        for at in 0..self.descent.len() {
            let bone = self.descent[at] as usize;
            let drive = self.drives[bone];
            if drive != Drive::Nothing {
                carried_until = carried_until.max(self.subtree(bone).end);
            }
            if at < carried_until && drive != Drive::Whole {
                self.place(bone);
            }
        }
    }

    fn subtree(&self, bone: usize) -> Range<usize> {
        self.nodes[bone].first as usize..self.nodes[bone].end as usize
    }

    pub fn with_descendants(&self, bone: usize) -> &[u32] {
        &self.descent[self.subtree(bone)]
    }

    /// Whether `bone` is `top` or lies below it.
    pub fn hangs_from(&self, bone: usize, top: usize) -> bool {
        let first = self.nodes[bone].first as usize;
        self.subtree(top).contains(&first)
    }

    /// Whether the bone keeps its place on its parent, whatever turns at or below `top`.
    pub fn is_rigid_under(&self, bone: usize, top: usize) -> bool {
        let node = &self.nodes[bone];
        let appends = node.flags & APPENDS != 0;
        self.drive(bone) == Drive::Nothing
            && node.above == node.parent
            && !(appends && self.hangs_from(node.source as usize, top))
    }

    /// Whether an update would leave the bone as it is.
    pub fn is_current(&self, bone: usize) -> bool {
        let appends = self.nodes[bone].flags & APPENDS != 0;
        (!appends || self.appended(bone) == self.posed[bone])
            && self.relative(bone).under(self.parent_matrix(bone)) == self.world[bone]
    }
}

/// Fills in each node's subtree, and returns the bones in that order.
fn number_depth_first(nodes: &mut [Node]) -> Vec<u32> {
    let mut children = vec![Vec::new(); nodes.len() + 1];
    for (bone, node) in nodes.iter().enumerate().rev() {
        children[node.parent as usize].push(bone as u32);
    }
    let mut descent = Vec::with_capacity(nodes.len());
    let mut waiting = children.pop().unwrap_or_default();
    while let Some(bone) = waiting.pop() {
        nodes[bone as usize].first = descent.len() as u32;
        descent.push(bone);
        nodes[bone as usize].end = descent.len() as u32;
        waiting.append(&mut children[bone as usize]);
    }
    for &bone in descent.iter().rev() {
        let Node { parent, end, .. } = nodes[bone as usize];
        if let Some(parent) = nodes.get_mut(parent as usize) {
            parent.end = parent.end.max(end);
        }
    }
    descent
}
