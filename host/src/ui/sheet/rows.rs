//! The sheet's rows: a model's display frames, each of which opens into its bones and morphs.

use std::collections::HashSet;
use std::sync::{Arc, Weak};

use egui::{Rect, Sense, Ui};
use troupe_document::{Animated, Model};
use troupe_language::tr;
use troupe_motion::Channel;
use troupe_protocol::pack::{Body, HumanBone};
use troupe_protocol::printable;

use super::subject::Subject;
use crate::library::ModelAsset;
use crate::show::Member;
use crate::ui::context::Context;
use crate::ui::{labels, scene_keys, theme};

pub const ROW: f32 = 19.0;

struct Group {
    title: String,
    channels: Vec<Channel>,
    /// One for each channel.
    details: Vec<Detail>,
    is_open: bool,
}

#[derive(Clone, Default)]
pub struct Detail {
    pub label: String,
    pub gloss: String,
    pub bone: Option<usize>,
    /// It is a bone that physics moves.
    pub swings: bool,
}

pub struct Row<'a> {
    /// Its group, and its place in that.
    pub id: (usize, Option<usize>),
    pub channels: &'a [Channel],
    pub kind: RowKind<'a>,
}

pub enum RowKind<'a> {
    Group { title: &'a str, is_open: bool },
    Track(&'a Detail),
}

pub struct Layout<'a> {
    pub all: Vec<Row<'a>>,
    /// Where the first row is, which may be above the sheet.
    pub top: f32,
}

#[derive(Default)]
pub struct Rows {
    groups: Vec<Group>,
    /// Whether they are a model's, and which asset they were made for.
    owner: Option<(bool, Weak<ModelAsset>)>,
    known: HashSet<Channel>,
    scroll: f32,
    /// The bone that it last scrolled to.
    revealed: Option<String>,
}

impl<'a> Layout<'a> {
    /// Each row that is in view, with its top.
    pub fn within(&self, rect: Rect) -> impl Iterator<Item = (&Row<'a>, f32)> {
        let tops = (0..).map(|at| self.top + at as f32 * ROW);
        self.all
            .iter()
            .zip(tops)
            .filter(move |it| it.1 + ROW > rect.top() && it.1 < rect.bottom())
    }
}

impl Group {
    fn new(title: &str, rows: impl IntoIterator<Item = (Channel, Detail)>) -> Self {
        let (channels, details) = rows.into_iter().unzip();
        Self {
            title: printable(title),
            channels,
            details,
            is_open: false,
        }
    }
}

fn plain(channel: Channel, label: &str) -> (Channel, Detail) {
    (
        channel,
        Detail {
            label: printable(label),
            ..Detail::default()
        },
    )
}

impl Rows {
    pub fn toggle(&mut self, group: usize) {
        self.groups[group].is_open ^= true;
    }

    /// Follows the subject, the selected bone and the wheel.
    pub fn layout(&mut self, ui: &Ui, rect: Rect, subject: &Subject, cx: &Context) -> Layout<'_> {
        self.follow(subject, cx);
        let bone = cx
            .selected()
            .and_then(|it| it.bone_name())
            .map(String::from);
        if std::mem::replace(&mut self.revealed, bone.clone()) != bone {
            bone.into_iter()
                .for_each(|it| self.reveal(&Channel::Bone(it), rect.height()));
        }
        let mut all = Vec::new();
        for (
            number,
            Group {
                title,
                channels,
                details,
                is_open,
            },
        ) in self
            .groups
            .iter()
            .enumerate()
            .filter(|it| !it.1.channels.is_empty())
        {
            all.push(Row {
                id: (number, None),
                channels,
                kind: RowKind::Group {
                    title,
                    is_open: *is_open,
                },
            });
            let row = |(at, detail)| Row {
                id: (number, Some(at)),
                channels: &channels[at..=at],
                kind: RowKind::Track(detail),
            };
            all.extend(details.iter().enumerate().take_while(|_| *is_open).map(row));
        }
        self.scroll = scrolled(ui, rect, self.scroll, all.len() as f32 * ROW);
        Layout {
            all,
            top: rect.top() - self.scroll,
        }
    }

    fn follow(&mut self, subject: &Subject, cx: &Context) {
        let (is_model, member) = (
            subject.model.is_some(),
            cx.selected().and_then(|it| it.member),
        );
        let asset = member.map_or(Weak::new(), |it| Arc::downgrade(&it.model));
        if !self
            .owner
            .as_ref()
            .is_some_and(|it| it.0 == is_model && it.1.ptr_eq(&asset))
        {
            self.groups = if is_model {
                of_model(member)
            } else {
                of_scene()
            };
            self.groups.push(Group::new(tr("Not in this model"), []));
            self.known = self
                .groups
                .iter()
                .flat_map(|it| it.channels.clone())
                .collect();
            (self.owner, self.scroll, self.revealed) = (Some((is_model, asset)), 0.0, None);
        }
        for channel in subject.tracks.keys() {
            if let Some(last) = self
                .groups
                .last_mut()
                .filter(|_| !self.known.contains(channel))
            {
                let tag = channel.tag();
                let (channel, detail) =
                    plain(channel.clone(), tag.split_once(' ').map_or(&tag, |it| it.1));
                self.known.insert(channel.clone());
                last.channels.push(channel);
                last.details.push(detail);
            }
        }
    }

    fn reveal(&mut self, channel: &Channel, height: f32) {
        let mut above = 0;
        for group in self.groups.iter_mut().filter(|it| !it.channels.is_empty()) {
            if let Some(at) = group.channels.iter().position(|it| it == channel) {
                let top = (above + 1 + at) as f32 * ROW;
                (group.is_open, self.scroll) =
                    (true, self.scroll.max(top + 2.0 * ROW - height).min(top));
                return;
            }
            above += 1 + if group.is_open {
                group.channels.len()
            } else {
                0
            };
        }
    }
}

/// The wheel scrolls, and so does a bar just left of the rows.
fn scrolled(ui: &Ui, rect: Rect, mut scroll: f32, height: f32) -> f32 {
    if ui.rect_contains_pointer(rect) {
        scroll -= ui.input(|it| it.smooth_scroll_delta.y);
    }
    let (rail, share) = (
        rect.with_min_x(rect.left() - 6.0).with_max_x(rect.left()),
        rect.height() / height,
    );
    if share < 1.0 {
        scroll += ui
            .interact(rail, ui.scope_id().with("rows"), Sense::drag())
            .drag_delta()
            .y
            / share;
        let top = rail.top() + scroll.clamp(0.0, height - rect.height()) * share;
        let thumb = rail
            .shrink(1.0)
            .with_min_y(top)
            .with_max_y(top + (rect.height() * share).max(8.0));
        ui.painter()
            .with_clip_rect(rail)
            .rect_filled(thumb, 2, theme::FAINT);
    }
    scroll.min(height - rect.height()).max(0.0)
}

fn of_scene() -> Vec<Group> {
    let property = |name: &str, label| plain(Channel::Property(name.into()), label);
    let view = [
        plain(Channel::Camera, tr("Camera")),
        property("camera.attach", tr("Camera rides on")),
        plain(Channel::Light, tr("Light")),
        plain(Channel::Shadow, tr("Shadows on models")),
        property("physics.gravity", tr("Gravity")),
    ];
    vec![
        Group {
            is_open: true,
            ..Group::new(tr("Camera and light"), view)
        },
        Group::new(
            tr("Look"),
            scene_keys::LOOK.map(|it| property(it.0, tr(it.1))),
        ),
    ]
}

fn of_model(member: Option<&Member>) -> Vec<Group> {
    let labels = [
        tr("Position"),
        tr("Rotation"),
        tr("Scale (Si)"),
        tr("Opacity (Tr)"),
        tr("Hidden"),
        tr("Shadow"),
        tr("Rides on"),
    ];
    let place = Model::PROPERTIES
        .iter()
        .zip(labels)
        .map(|(&name, label)| plain(Channel::Property(name.into()), label));
    let is_prop = member.is_none_or(|it| !it.model.is_character());
    let mut groups = vec![Group {
        is_open: is_prop,
        ..Group::new(tr("Place"), place)
    }];
    let Some(member) = member else { return groups };
    let rig = &member.model.rig;
    let goals = rig
        .iks
        .iter()
        .map(|it| rig.name(rig.bones[it.bone as usize].name));
    let switches = [plain(Channel::Visibility, tr("Visible"))]
        .into_iter()
        .chain(goals.map(|it| plain(Channel::Ik(it.into()), it)));
    groups.push(Group::new(tr("Visibility and IK"), switches));

    let swinging = HashSet::<usize>::from_iter(
        rig.bodies
            .iter()
            .filter(|it| it.mode != Body::KINEMATIC)
            .map(|it| it.bone as usize),
    );
    let row = |channel: fn(String) -> Channel, names: [&str; 3], bone: Option<usize>| {
        let (label, gloss) = (printable(names[0]), printable(labels::gloss(names)));
        Some((
            channel(names[0].into()),
            Detail {
                label,
                gloss,
                bone,
                swings: bone.is_some_and(|it| swinging.contains(&it)),
            },
        ))
    };
    // Each is taken by the first group that names it.
    let mut bones = Vec::from_iter(
        labels::bones(member)
            .into_iter()
            .enumerate()
            .map(|(at, it)| row(Channel::Bone, it, Some(at))),
    );
    let mut morphs = Vec::from_iter(
        labels::morphs(member)
            .into_iter()
            .map(|it| row(Channel::Morph, it, None)),
    );
    for frame in &labels::of(member).display_frames {
        let own = frame
            .bones
            .iter()
            .filter_map(|&at| bones.get_mut(at as usize)?.take());
        groups.push(Group::new(
            &frame.name,
            own.chain(
                frame
                    .morphs
                    .iter()
                    .filter_map(|&at| morphs.get_mut(at as usize)?.take()),
            ),
        ));
    }
    groups.push(Group::new(
        tr("Body"),
        HumanBone::all().filter_map(|it| bones[rig.human_bone(it)?].take()),
    ));
    groups.push(Group::new(tr("Other morphs"), morphs.into_iter().flatten()));
    groups.push(Group::new(tr("Other bones"), bones.into_iter().flatten()));
    groups
}
