//! Spring bones and their colliders.

use glam::Vec3;
use troupe_protocol::pack::{Collider, NONE, Rig, Span, Spring};

use super::Avatar;
use crate::error::Fault;
use crate::gltf::json::Json;
use crate::gltf::nodes::Nodes;
use crate::limits;
use crate::warnings::Warnings;

/// How far past the last bone of a chain its tail lies in VRM 0.x, in metres.
const LEAF_TAIL: f32 = 0.07;

const UNKNOWN_SHAPE: &str = "spring colliders of an unknown shape were left out";

struct Builder<'a> {
    nodes: &'a Nodes,
    warnings: &'a mut Warnings,
    springs: Vec<Spring>,
    has_spring: Vec<bool>,
    colliders: Vec<Collider>,
    /// The colliders of each of the file's groups.
    groups: Vec<Vec<u32>>,
    spring_colliders: Vec<u32>,
}

/// What the springs of a chain share.
struct Chain {
    centre: u32,
    colliders: Vec<u32>,
}

pub(super) fn add(
    root: Json,
    avatar: Option<Avatar>,
    nodes: &Nodes,
    rig: &mut Rig,
    warnings: &mut Warnings,
) -> Result<(), Fault> {
    let mut all = Builder {
        nodes,
        warnings,
        springs: Vec::new(),
        has_spring: vec![false; nodes.bones.len()],
        colliders: Vec::new(),
        groups: Vec::new(),
        spring_colliders: Vec::new(),
    };
    match avatar {
        Some(Avatar::Old(vrm)) => all.old_springs(root, vrm.get("secondaryAnimation"))?,
        _ => all.new_springs(root.extension("VRMC_springBone"))?,
    }
    limits::COLLIDERS.check(all.colliders.len() as u64)?;
    rig.springs = all.springs.into();
    rig.colliders = all.colliders.into();
    rig.spring_colliders = all.spring_colliders.into();
    Ok(())
}

impl Builder<'_> {
    fn node(&mut self, index: Json) -> Option<usize> {
        self.nodes.find(index, self.warnings)
    }

    /// A chain lists its joints; the last is only a tail.
    fn new_springs(&mut self, json: Json) -> Result<(), Fault> {
        let mut numbers = Vec::new();
        for given in json.get("colliders").items() {
            let node = self.node(given.get("node"));
            let collider = node.and_then(|node| collider(node, given));
            if node.is_some() && collider.is_none() {
                let subject = || format!("collider {}", numbers.len());
                self.warnings.add(UNKNOWN_SHAPE, subject);
            }
            numbers.push(collider.map(|_| self.colliders.len() as u32));
            self.colliders.extend(collider);
        }
        for group in json.get("colliderGroups").items() {
            let members = group.get("colliders").items();
            let members = members.filter_map(|at| {
                numbers
                    [at.index_below(numbers.len(), self.warnings, |it| format!("collider {it}"))?]
            });
            self.groups.push(members.collect());
        }
        for spring in json.get("springs").items() {
            let chain = self.chain(spring)?;
            let joints = spring.get("joints").items();
            for (joint, next) in joints.clone().zip(joints.skip(1)) {
                let [Some(bone), Some(end)] = [joint, next].map(|at| self.node(at.get("node")))
                else {
                    continue;
                };
                let tail = match self.nodes.bones[end].parent as usize == bone {
                    true => self.nodes.locals[end].translation.into(),
                    false => (self.nodes.rest[bone].inverse() * self.nodes.rest[end])
                        .translation
                        .into(),
                };
                let down = joint.get("gravityDir").numbers([0.0, -1.0, 0.0]);
                self.add(bone, tail, &chain, joint, down.into())?;
            }
        }
        Ok(())
    }

    /// A chain names roots, and every bone from those down is a spring.
    fn old_springs(&mut self, root: Json, json: Json) -> Result<(), Fault> {
        // Unlike the nodes, these vectors were saved in Unity's axes.
        let vector = |json: Json| {
            let [x, y, z] = ["x", "y", "z"].map(|key| json.get(key).number(0.0));
            Vec3::new(x, y, -z)
        };
        for group in json.get("colliderGroups").items() {
            let node = self.node(group.get("node"));
            let spheres = group.get("colliders").items().filter_map(|sphere| {
                let centre = vector(sphere.get("offset"));
                Some(Collider {
                    bone: node? as u32,
                    shape: Collider::CAPSULE,
                    points: [centre.into(); 2],
                    radius: sphere.get("radius").number(0.0),
                })
            });
            let added = Span::append(&mut self.colliders, spheres);
            self.groups
                .push((added.start..added.start + added.len).collect());
        }
        let nodes = self.nodes;
        let mut reached = vec![false; nodes.bones.len()];
        for group in json.get("boneGroups").items() {
            let chain = self.chain(group)?;
            let down = match group.get("gravityDir") {
                given if given.exists() => vector(given),
                _ => Vec3::NEG_Y,
            };
            let roots = group.get("bones").items();
            let mut waiting: Vec<_> = roots.filter_map(|root| self.node(root)).collect();
            while let Some(bone) = waiting.pop() {
                if std::mem::replace(&mut reached[bone], true) {
                    continue;
                }
                let children = root.get("nodes").at(bone).get("children").items();
                let is_own = |&child: &usize| {
                    nodes
                        .bones
                        .get(child)
                        .is_some_and(|child| child.parent as usize == bone)
                };
                let mut children = children.filter_map(Json::index).filter(is_own).peekable();
                let offset = |node: usize| Vec3::from(nodes.locals[node].translation);
                let onwards = offset(bone).normalize_or_zero() * LEAF_TAIL;
                let tail = children.peek().map_or(onwards, |&child| offset(child));
                self.add(bone, tail, &chain, group, down)?;
                waiting.extend(children);
            }
        }
        Ok(())
    }

    fn chain(&mut self, json: Json) -> Result<Chain, Fault> {
        let mut colliders = Vec::new();
        for group in json.get("colliderGroups").items() {
            let group = group.index_below(self.groups.len(), self.warnings, |it| {
                format!("collider group {it}")
            });
            if let Some(group) = group {
                colliders.extend(&self.groups[group]);
                limits::COLLIDERS.check(colliders.len() as u64)?;
            }
        }
        let centre = self.node(json.get("center"));
        Ok(Chain {
            centre: centre.map_or(NONE, |node| node as u32),
            colliders,
        })
    }

    fn add(
        &mut self,
        bone: usize,
        tail: Vec3,
        chain: &Chain,
        json: Json,
        down: Vec3,
    ) -> Result<(), Fault> {
        if !tail.length_squared().is_normal() || std::mem::replace(&mut self.has_spring[bone], true)
        {
            return Ok(());
        }
        let pairs = self.spring_colliders.len() + chain.colliders.len();
        limits::SPRING_PAIRS.check(pairs as u64)?;
        // VRM 0.x spells it so.
        let stiffness = json.get("stiffness").or(json.get("stiffiness"));
        self.springs.push(Spring {
            bone: bone as u32,
            tail: tail.into(),
            centre: chain.centre,
            stiffness: stiffness.number(1.0),
            gravity: (down * json.get("gravityPower").number(0.0)).into(),
            drag: json.get("dragForce").number(0.5).clamp(0.0, 1.0),
            radius: json.get("hitRadius").number(0.0),
            colliders: Span::append(&mut self.spring_colliders, chain.colliders.iter().copied()),
        });
        Ok(())
    }
}

fn collider(node: usize, json: Json) -> Option<Collider> {
    let extended = json.extension("VRMC_springBone_extended_collider");
    let mut shapes = [extended, json].into_iter().flat_map(|holder| {
        ["sphere", "capsule", "plane"].map(|kind| (kind, holder.get("shape").get(kind)))
    });
    let (kind, shape) = shapes.find(|(_, shape)| shape.exists())?;
    let start = shape.get("offset").numbers([0.0; 3]);
    let end = match kind {
        "sphere" => start,
        "capsule" => shape.get("tail").numbers([0.0; 3]),
        _ => shape.get("normal").numbers([0.0, 0.0, 1.0]),
    };
    Some(Collider {
        bone: node as u32,
        shape: match shape.get("inside").is_true() {
            _ if kind == "plane" => Collider::PLANE,
            true => Collider::INSIDE_CAPSULE,
            false => Collider::CAPSULE,
        },
        points: [start, end],
        radius: shape.get("radius").number(0.0),
    })
}
