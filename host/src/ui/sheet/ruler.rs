//! The sheet's top: the numbers of its frames, over the waveform of the song.

use egui::{Align2, FontId, Mesh, Rect, Sense, Ui, pos2};
use troupe_protocol::FRAMES_PER_SECOND;
use troupe_protocol::pack::Sound;

use super::scale::Scale;
use crate::task::Task;
use crate::ui::action::PlayAction;
use crate::ui::context::Context;
use crate::ui::theme;

const PEAKS_PER_FRAME: f64 = 8.0;

/// The peaks of one sound, which is kept so that its address stands for it.
struct Waveform {
    sound: Sound,
    task: Task<Vec<u8>>,
    peaks: Vec<u8>,
}

#[derive(Default)]
pub struct Ruler {
    waveform: Option<Waveform>,
}

/// The loudest is 255.
fn peaks(sound: &Sound) -> Vec<u8> {
    let length = f64::from(sound.rate[0]) / FRAMES_PER_SECOND / PEAKS_PER_FRAME;
    let edge = |peak: usize| ((peak as f64 * length) as usize).min(sound.samples.len());
    let peak = |at| {
        sound.samples[edge(at)..edge(at + 1)]
            .as_flattened()
            .iter()
            .map(|it| u32::from(it.unsigned_abs()))
            .max()
    };
    let peaks = Vec::from_iter((0..).map_while(peak));
    let loudest = peaks.iter().copied().fold(1, u32::max);
    peaks
        .into_iter()
        .map(|it| (it * 255 / loudest) as u8)
        .collect()
}

impl Ruler {
    pub fn show(&mut self, ui: &Ui, rect: Rect, scale: &Scale, cx: &mut Context) {
        let painter = ui.painter_at(rect);
        painter.rect_filled(rect, 0, theme::WELL);
        let span = |[start, end]: [f64; 2]| {
            rect.with_min_x(scale.x_of(start))
                .with_max_x(scale.x_of(end))
        };
        painter.rect_filled(span([0.0, cx.show.playback.length]), 0, theme::CARD);
        if let Some(range) = cx.show.playback.loop_range {
            painter.rect_filled(span(range), 0, theme::ACCENT.gamma_multiply(0.14));
        }
        painter.add(self.waveform(rect, scale, cx));
        let step = scale.step(56.0);
        let marks = (scale.frame_at(rect.left()) as u32 / step..).map(|it| it * step);
        for (mark, x) in marks
            .map(|it| (it, scale.x_of(it.into())))
            .take_while(|it| it.1 < rect.right())
        {
            painter.vline(x, rect.top()..=rect.top() + 12.0, (1.0, theme::FAINT));
            painter.text(
                pos2(x + 3.0, rect.top()),
                Align2::LEFT_TOP,
                mark,
                FontId::proportional(11.0),
                theme::TEXT,
            );
        }
        let response = ui.interact(rect, ui.scope_id().with("ruler"), Sense::drag());
        if let Some(at) = response
            .interact_pointer_pos()
            .filter(|_| ui.input(|it| it.pointer.primary_down() || it.pointer.primary_released()))
        {
            let frame = scale.frame_at(at.x).round().max(0.0);
            if frame != cx.frame() {
                cx.ask(PlayAction::GoTo(frame as u32));
            }
        }
    }

    fn waveform(&mut self, rect: Rect, scale: &Scale, cx: &Context) -> Mesh {
        let (sound, mut mesh) = (cx.show.figures.music.as_ref(), Mesh::default());
        let address = |it: &Sound| it.samples.as_ptr();
        if self.waveform.as_ref().map(|it| address(&it.sound)) != sound.map(address) {
            self.waveform = sound.cloned().map(|sound| {
                let copy = sound.clone();
                Waveform {
                    sound,
                    task: Task::start(move || peaks(&copy)),
                    peaks: Vec::new(),
                }
            });
        }
        let Some((waveform, audio)) = self
            .waveform
            .as_mut()
            .zip(cx.show.document.globals().audio.as_ref())
        else {
            return mesh;
        };
        waveform
            .peaks
            .extend(waveform.task.outcome().into_iter().flatten());
        let index = |x: f32| {
            ((scale.frame_at(x) - audio.offset.0 * FRAMES_PER_SECOND) * PEAKS_PER_FRAME).floor()
        };
        for x in (0..rect.width() as u32)
            .map(|it| rect.left() + it as f32)
            .filter(|&x| index(x) >= 0.0)
        {
            let (from, to) = (index(x) as usize, index(x + 1.0) as usize);
            let peak = waveform
                .peaks
                .iter()
                .take(to.max(from + 1))
                .skip(from)
                .max();
            let reach = f32::from(peak.copied().unwrap_or(0)) / 255.0 * rect.height() / 2.0;
            let bar = Rect::from_x_y_ranges(
                x..=x + 1.0,
                rect.center().y - reach..=rect.center().y + reach,
            );
            mesh.add_colored_rect(bar, theme::DEEP_ACCENT.gamma_multiply(0.8));
        }
        mesh
    }
}
