//! Colours, type, and the few widgets that every panel shares.

use std::sync::Arc;

use egui::{
    Button, Color32, Context, FontData, FontId, Frame, Margin, RichText, Stroke, TextStyle, Ui,
    vec2,
};
use troupe_language::Language;

use super::fonts::{definitions, system_fonts};
use super::text::for_reading;
use crate::task::Task;

pub const PANEL: Color32 = Color32::from_rgb(27, 28, 35);
pub const CARD: Color32 = Color32::from_rgb(37, 39, 48);
pub const WELL: Color32 = Color32::from_rgb(19, 20, 25);
pub const LINE: Color32 = Color32::from_rgb(52, 54, 66);
pub const TEXT: Color32 = Color32::from_rgb(222, 224, 232);
pub const FAINT: Color32 = Color32::from_rgb(146, 150, 166);
pub const ACCENT: Color32 = Color32::from_rgb(150, 140, 255);
pub const DEEP_ACCENT: Color32 = Color32::from_rgb(92, 80, 206);
pub const GOOD: Color32 = Color32::from_rgb(98, 204, 150);
pub const WARNING: Color32 = Color32::from_rgb(240, 190, 96);
pub const BAD: Color32 = Color32::from_rgb(244, 118, 118);

/// The system's fonts, which are looked for while the show goes on.
pub struct Theme {
    language: Language,
    search: Task<Vec<Arc<FontData>>>,
    fonts: Vec<Arc<FontData>>,
}

impl Theme {
    pub fn new() -> Self {
        let language = Language::current();
        Self {
            language,
            search: Task::start(move || system_fonts(language)),
            fonts: Vec::new(),
        }
    }

    pub fn context(&self) -> Context {
        let context = Context::default();
        context.set_theme(egui::Theme::Dark);
        context.all_styles_mut(set_style);
        // Time is told by frames, and a slow one would make a click too long to count.
        context.options_mut(|options| options.input_options.max_click_duration = f64::INFINITY);
        // A field that kept the focus through a drag would swallow the next shortcut.
        context.options_mut(|options| {
            options.input_options.surrender_focus_on = egui::SurrenderFocusOn::Presses
        });
        context.set_fonts(definitions(&self.fonts));
        context
    }

    pub fn poll(&mut self, context: &Context) {
        let language = Language::current();
        if std::mem::replace(&mut self.language, language) != language {
            self.search = Task::start(move || system_fonts(language));
        }
        if let Some(fonts) = self.search.outcome() {
            self.fonts = fonts;
            context.set_fonts(definitions(&self.fonts));
        }
    }
}

fn set_style(style: &mut egui::Style) {
    for (text, size) in [
        (TextStyle::Small, 12.0),
        (TextStyle::Body, 13.5),
        (TextStyle::Button, 13.5),
        (TextStyle::Heading, 18.0),
    ] {
        style.text_styles.insert(text, FontId::proportional(size));
    }
    style.drag_value_text_style = TextStyle::Body;
    style.interaction.selectable_labels = false;
    let spacing = &mut style.spacing;
    (spacing.item_spacing, spacing.button_padding) = (vec2(6.0, 6.0), vec2(10.0, 2.0));
    // A bar that shows only under the pointer would hide that there is more to see.
    spacing.scroll = egui::style::ScrollStyle::solid();
    (spacing.interact_size.y, spacing.slider_rail_height) = (24.0, 4.0);
    let visuals = &mut style.visuals;
    (visuals.panel_fill, visuals.window_fill) = (PANEL, CARD);
    (visuals.extreme_bg_color, visuals.weak_text_color) = (WELL, Some(FAINT));
    (visuals.window_stroke, visuals.menu_corner_radius) = (Stroke::new(1.0, LINE), 8.into());
    visuals.selection.bg_fill = DEEP_ACCENT;
    visuals.selection.stroke = Stroke::new(1.0, Color32::WHITE);
    visuals.slider_trailing_fill = true;
    visuals.handle_shape = egui::style::HandleShape::Rect { aspect_ratio: 0.55 };
    let widgets = &mut visuals.widgets;
    widgets.noninteractive.bg_stroke.color = LINE;
    widgets.noninteractive.fg_stroke.color = TEXT;
    for (state, grey) in [
        (&mut widgets.inactive, 50),
        (&mut widgets.open, 58),
        (&mut widgets.hovered, 66),
        (&mut widgets.active, 78),
    ] {
        let fill = Color32::from_rgb(grey, grey + 2, grey + 14);
        (state.weak_bg_fill, state.bg_stroke) = (fill, Stroke::NONE);
        (state.corner_radius, state.expansion) = (5.into(), 0.0);
        state.fg_stroke.color = TEXT;
        // Boxes and rails are small, and must show on a card.
        state.bg_fill = Color32::from_rgb(grey + 18, grey + 20, grey + 34);
    }
}

pub fn bar(across: i8, down: i8) -> Frame {
    let margin = Margin::symmetric(across, down);
    Frame::new().fill(PANEL).inner_margin(margin)
}

/// For what floats over the picture.
pub fn card(margin: i8) -> Frame {
    let frame = Frame::new().fill(CARD).stroke(Stroke::new(1.0, LINE));
    frame.corner_radius(9).inner_margin(margin)
}

pub fn main_button(label: &str) -> Button<'_> {
    Button::new(RichText::new(label).color(Color32::WHITE)).fill(DEEP_ACCENT)
}

pub fn section(ui: &mut Ui, title: &str) {
    ui.add_space(8.0);
    ui.label(RichText::new(title).color(ACCENT));
}

pub fn hint(ui: &mut Ui, text: impl Into<String>) {
    ui.label(RichText::new(text).small().weak());
}

/// Why something is not working, if it is not.
pub fn trouble(ui: &mut Ui, cause: &Option<String>) {
    if let Some(cause) = cause {
        ui.label(RichText::new(for_reading(cause)).small().color(WARNING));
    }
}

pub fn dot(ui: &mut Ui, colour: Color32) {
    let (rect, _) = ui.allocate_exact_size(vec2(10.0, 20.0), egui::Sense::hover());
    ui.painter().circle_filled(rect.center(), 4.0, colour);
}
