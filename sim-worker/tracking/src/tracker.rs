//! One tracker: from its packets to the pose that is shown, tick by tick.

use glam::{Quat, Vec3};
use serde::{Deserialize, Serialize};
use troupe_animation::{HumanPose, find_expression};
use troupe_protocol::pack::{HumanBone, Rig};
use troupe_protocol::tracking::{Format, Reception, Signal, Tuning};

use crate::face::FaceMap;
use crate::formats::Decoder;
use crate::meter::Meter;
use crate::reading::{Face, Reading, turn_of};
use crate::shapes::Shapes;
use crate::smoothing;

/// In ticks: the silence after which a tracker is lost, and how long it takes to ease in and out.
const PATIENCE: u32 = 30;
const EASE: [f32; 2] = [12.0, 40.0];

/// The performer at rest. It outlasts a worker.
#[derive(Clone, Default, Serialize, Deserialize)]
pub struct Neutral {
    head: [f32; 3],
    shapes: Vec<f32>,
    /// Where the body stands, and how far it is turned to the left.
    place: [f32; 3],
    heading: f32,
    /// The rotations of a VMC sender's bones in a T, if those are its model's own.
    bones: Vec<[f32; 4]>,
}

enum Seen {
    Face(Box<Face>),
    Body(Box<HumanPose>),
}

pub struct Tracker {
    decoder: Decoder,
    faces: FaceMap,
    /// The two morphs of each pair that a mirror swaps.
    sided: Vec<[usize; 2]>,
    pub tuning: Tuning,
    /// If set, the tracker never eases in or out, and so keeps its last pose for ever.
    pub holds: bool,
    neutral: Neutral,
    wants_neutral: bool,
    seen: Option<Seen>,
    /// Ticks since somebody was seen.
    unseen: u32,
    /// From 0 to 1, as it eases in.
    pub presence: f32,
    shown: HumanPose,
    meter: Meter,
}

impl Tracker {
    pub fn new(format: Format, rig: &Rig) -> Self {
        let names = crate::shapes::NAMES
            .into_iter()
            .chain(["blinkLeft", "lookLeft"])
            .filter_map(|it| it.strip_suffix("Left"));
        let pair = |stem: &str| {
            Some([
                find_expression(rig, &format!("{stem}Left"))?,
                find_expression(rig, &format!("{stem}Right"))?,
            ])
        };
        Self {
            decoder: Decoder::new(format, rig),
            faces: FaceMap::new(rig),
            sided: names.filter_map(pair).collect(),
            tuning: Tuning::default(),
            holds: false,
            neutral: Neutral::default(),
            wants_neutral: false,
            seen: None,
            unseen: 0,
            presence: 0.0,
            shown: HumanPose::default(),
            meter: Meter::default(),
        }
    }

    /// A packet that cannot be read is counted, but changes no pose.
    pub fn hear(&mut self, packet: &[u8]) {
        let signal = match self.decoder.read(packet) {
            None => Signal::Unreadable,
            Some(Reading::Other) => Signal::Lost,
            Some(Reading::Lost) => {
                self.unseen = self.unseen.max(PATIENCE / 2);
                Signal::Lost
            }
            Some(Reading::Face(face)) => self.see(Seen::Face(face)),
            Some(Reading::Body(pose)) => self.see(Seen::Body(pose)),
        };
        self.meter.count(signal);
    }

    fn see(&mut self, seen: Seen) -> Signal {
        (self.seen, self.unseen) = (Some(seen), 0);
        if self.decoder.needs_rest() {
            Signal::NeedsNeutral
        } else {
            Signal::Tracking
        }
    }

    /// From now on, the performer's present pose is the model's at rest.
    pub fn take_neutral(&mut self) {
        self.wants_neutral = true;
    }

    pub fn neutral(&self) -> &Neutral {
        &self.neutral
    }

    pub fn set_neutral(&mut self, neutral: Neutral) {
        self.decoder.set_rest(&neutral.bones);
        self.neutral = neutral;
    }

    fn calibrate(&mut self) {
        let mut neutral = Neutral::default();
        match (&self.seen, self.decoder.foreign_rotations()) {
            (None, _) => return,
            (Some(Seen::Face(face)), _) => {
                (neutral.head, neutral.shapes) = (face.head.into(), face.shapes.0.into())
            }
            (Some(Seen::Body(pose)), bones) => {
                let hips = pose.rotations[HumanBone::HIPS.index()].filter(|_| bones.is_none());
                let ahead = hips.map_or(Vec3::Z, |it| Quat::from_array(it) * Vec3::Z);
                let [x, _, z] = pose.hips.unwrap_or_default();
                (neutral.place, neutral.heading) = ([x, 0.0, z], ahead.x.atan2(ahead.z));
                neutral.bones = bones.unwrap_or_default();
            }
        }
        self.set_neutral(neutral);
    }

    fn pose_of_face(&self, face: &Face) -> HumanPose {
        let signs = Vec3::from(self.tuning.invert.map(|it| if it { -1.0 } else { 1.0 }));
        let mut head =
            turn_of(Vec3::from(self.neutral.head) * signs).inverse() * turn_of(face.head * signs);
        let mut shapes = face.shapes.beyond(
            &self.neutral.shapes[..]
                .try_into()
                .map_or(Shapes::REST, Shapes),
        );
        if self.tuning.mirror {
            (head, shapes) = (Quat::from_array(mirrored(head.into())), shapes.mirrored());
        }
        self.faces.pose(&shapes, head)
    }

    fn pose_of_body(&self, body: &HumanPose) -> HumanPose {
        let (mut pose, back) = (body.clone(), Quat::from_rotation_y(-self.neutral.heading));
        let hips = &mut pose.rotations[HumanBone::HIPS.index()];
        *hips = hips.map(|it| (back * Quat::from_array(it)).into());
        pose.hips = pose
            .hips
            .map(|it| (back * (Vec3::from(it) - Vec3::from(self.neutral.place))).into());
        if self.tuning.mirror {
            let before = pose.rotations;
            HumanBone::all().for_each(|it| {
                pose.rotations[it.index()] = before[it.opposite().index()].map(mirrored)
            });
            pose.hips = pose.hips.map(|[x, y, z]| [-x, y, z]);
            for (morph, _) in &mut pose.expressions {
                let pair = self.sided.iter().find(|it| it.contains(morph));
                *morph = pair.map_or(*morph, |[left, right]| left + right - *morph);
            }
        }
        pose
    }

    /// Gives the pose to show. It is called once a tick, after that tick's packets.
    pub fn step(&mut self) -> &HumanPose {
        self.meter.tick();
        if std::mem::take(&mut self.wants_neutral) {
            self.calibrate();
        }
        self.unseen = self.unseen.saturating_add(1);
        let wanted = self.seen.as_ref().map(|seen| match seen {
            Seen::Face(face) => self.pose_of_face(face),
            Seen::Body(body) => self.pose_of_body(body),
        });
        if let Some(wanted) = &wanted {
            smoothing::follow(&mut self.shown, wanted, self.tuning.smoothing);
        }
        self.presence = match (self.holds, self.unseen <= PATIENCE) {
            (true, _) => f32::from(wanted.is_some()),
            (false, true) => self.presence + f32::from(wanted.is_some()) / EASE[0],
            (false, false) => self.presence - 1.0 / EASE[1],
        }
        .clamp(0.0, 1.0);
        self.shown.weight = self.presence * self.presence * (3.0 - 2.0 * self.presence);
        &self.shown
    }

    pub fn reception(&self) -> Reception {
        self.meter.reception()
    }
}

fn mirrored([x, y, z, w]: [f32; 4]) -> [f32; 4] {
    [x, -y, -z, w]
}
