//! What the keyboard and the menu do to keys.

use troupe_language::{tr, tr_format};
use troupe_motion::{Channel, Selection, Track, Tracks, mirrored};

use super::subject::Subject;
use crate::ui::action::{KeysAction, PlayAction};
use crate::ui::context::Context;

#[derive(Default)]
pub struct Commands {
    pub selection: Selection,
    clipboard: Tracks,
    /// It is for the system's clipboard, without which the key for pasting never arrives.
    pub note: Option<String>,
}

fn count(tracks: &Tracks) -> usize {
    tracks.values().map(|it| it.len()).sum()
}

impl Commands {
    pub fn carry_out(&mut self, action: KeysAction, subject: &Subject, cx: &mut Context) {
        let (selection, frame) = (self.selection.clone(), cx.frame() as i64);
        let start = subject.start(&Channel::Visibility);
        let own = |frame: i64| (frame - start).max(0) as u32;
        match action {
            KeysAction::ShowOrHide => {}
            KeysAction::Set => set(subject, cx),
            KeysAction::Previous | KeysAction::Next => {
                neighbour(subject, frame, action == KeysAction::Next, cx)
                    .into_iter()
                    .for_each(|it| cx.ask(PlayAction::GoTo(it.max(0) as u32)))
            }
            KeysAction::SelectAll => self.selection = Selection::of(&subject.tracks, 0..=u32::MAX),
            KeysAction::Copy | KeysAction::Cut | KeysAction::Delete | KeysAction::Stretch(_)
                if selection.is_empty() =>
            {
                cx.notices.news(tr("Select some keys first.").into())
            }
            KeysAction::Copy | KeysAction::Cut => {
                (self.clipboard, self.note) = (
                    selection.copy(&subject.tracks),
                    Some(tr_format!("{} keys", selection.len())),
                );
                if action == KeysAction::Cut {
                    self.carry_out(KeysAction::Delete, subject, cx);
                }
            }
            KeysAction::Delete => {
                self.selection = Selection::default();
                subject.change((tr("Delete keys"), selection.len()), cx, move |tracks| {
                    selection.delete(tracks)
                })
            }
            KeysAction::Paste | KeysAction::PasteMirrored => {
                let mut copied = if action == KeysAction::Paste {
                    self.clipboard.clone()
                } else {
                    mirrored(&self.clipboard)
                };
                copied.retain(|channel, _| is_of_scene(channel) == subject.model.is_none());
                let Some(first) = copied.keys().next() else {
                    return cx
                        .notices
                        .news(tr("No keys of this kind have been copied.").into());
                };
                let at = (frame - subject.start(first)).max(0) as u32;
                self.selection = Selection::of(&copied, 0..=u32::MAX);
                self.selection.retime(&Tracks::new(), |it| it + at);
                subject.change((tr("Paste keys"), count(&copied)), cx, move |tracks| {
                    Selection::default().paste(tracks, &copied, at)
                })
            }
            KeysAction::Stretch(factor) => {
                retime(&mut self.selection, Retiming::Stretch(factor), subject, cx)
            }
            KeysAction::Mirror => self.remake(tr("Mirror the motion"), subject, cx, |tracks| {
                let emptied = tracks.keys().map(|it| (it.clone(), Track::default()));
                emptied.chain(mirrored(tracks)).collect()
            }),
            KeysAction::TrimToLoop => {
                let Some([from, to]) = cx
                    .show
                    .playback
                    .loop_range
                    .map(|it| it.map(|it| own(it as i64)))
                else {
                    return;
                };
                self.remake(tr("Trim the motion"), subject, cx, move |tracks| {
                    each(tracks, |it| it.trimmed(from..=to))
                });
                cx.ask(PlayAction::LoopAll);
            }
            KeysAction::Delay(frames) => {
                self.remake(tr("Delay the motion"), subject, cx, move |tracks| {
                    each(tracks, |it| it.delayed(frames))
                })
            }
        }
    }

    fn remake(
        &mut self,
        name: &str,
        subject: &Subject,
        cx: &mut Context,
        change: impl FnOnce(&Tracks) -> Tracks + Send + 'static,
    ) {
        self.selection = Selection::default();
        subject.change((name, count(&subject.tracks)), cx, change);
    }
}

fn each(tracks: &Tracks, change: impl Fn(&Track) -> Track) -> Tracks {
    tracks
        .iter()
        .map(|(channel, track)| (channel.clone(), change(track)))
        .collect()
}

/// The properties of a scene lie in its tables, and those of a model do not.
fn is_of_scene(channel: &Channel) -> bool {
    match channel {
        Channel::Property(name) => name.contains('.'),
        other => matches!(other, Channel::Camera | Channel::Light | Channel::Shadow),
    }
}

fn set(subject: &Subject, cx: &mut Context) {
    let channels = match cx.selected() {
        None => vec![Channel::Camera],
        // What has just been let go of may not be in the replica yet.
        Some(it)
            if !(it.model.bones.is_empty() && it.model.morphs.is_empty() && cx.link.is_idle()) =>
        {
            Vec::new()
        }
        Some(it) => match it.bone_name() {
            Some(name) => vec![Channel::Bone(name.into())],
            None => ["position", "rotation"]
                .map(|it| Channel::Property(it.into()))
                .into(),
        },
    };
    subject.key(
        channels.into_iter().map(|it| (it, None)).collect(),
        true,
        cx,
    );
}

/// The frame of the nearest key of the selected bone, or with none of any track.
fn neighbour(subject: &Subject, frame: i64, is_next: bool, cx: &Context) -> Option<i64> {
    let bone = cx
        .selected()
        .and_then(|it| it.bone_name())
        .map(|it| Channel::Bone(it.into()));
    let tracks = subject
        .tracks
        .iter()
        .filter(|it| bone.as_ref().is_none_or(|bone| bone == it.0));
    let nearest = tracks.filter_map(|(channel, track)| {
        let start = subject.start(channel);
        let at = track.before((frame - start + i64::from(is_next)).max(0) as u32);
        Some(
            start
                + i64::from(
                    track
                        .get(if is_next { at } else { at.checked_sub(1)? })?
                        .frame,
                ),
        )
    });
    nearest.min_by_key(|it| it.abs_diff(frame))
}

#[derive(Clone, Copy, PartialEq)]
pub enum Retiming {
    Shift(i64),
    /// From the first selected key on.
    Stretch(f32),
}

impl Retiming {
    /// Keys stop together at frame 0.
    pub fn of(self, selection: &Selection) -> impl Fn(u32) -> u32 + Copy + use<> {
        let [first, _] = selection.span().unwrap_or_default();
        move |frame| match self {
            Self::Shift(frames) => (i64::from(frame) + frames.max(-i64::from(first))) as u32,
            Self::Stretch(factor) => {
                first.saturating_add((frame.saturating_sub(first) as f32 * factor).round() as u32)
            }
        }
    }
}

pub fn retime(selection: &mut Selection, retiming: Retiming, subject: &Subject, cx: &mut Context) {
    let (mut old, moved) = (selection.clone(), retiming.of(selection));
    selection.retime(&Tracks::new(), moved);
    subject.change((tr("Move keys"), old.len()), cx, move |tracks| {
        old.retime(tracks, moved)
    });
}
