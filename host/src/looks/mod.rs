//! From a scene's preset and keys to the numbers that the renderer takes.

mod presets;

use troupe_document::{Amount, Background, Colour, Look, Number, ToneMapping};

pub use self::presets::{Finish, describe};

impl Finish {
    pub fn of(keys: &Look, background: &Background) -> Self {
        let mut finish = presets::values(keys.preset.unwrap_or_default());
        let Self {
            look,
            background: backdrop,
            brightness,
            tint,
        } = &mut finish;
        let Look {
            bloom,
            occlusion,
            shadow,
            grade,
            fog,
            ..
        } = keys;
        if let Some(colour) = background.colour.map(Colour::rgb) {
            (*backdrop, look.fog_colour, look.backdrop_top) = (colour, colour, None);
        }
        (look.lut, look.sky_strength) =
            (grade.lut.is_some().into(), background.sky.is_some().into());
        let amounts = [
            (brightness, keys.lighting.strength),
            (&mut look.bloom, bloom.strength),
            (&mut look.bloom_threshold, bloom.threshold),
            (&mut look.glow, bloom.glow),
            (&mut look.aperture, keys.focus.aperture),
            (&mut look.occlusion, occlusion.strength),
            (&mut look.occlusion_radius, occlusion.radius),
            (&mut look.shadow, shadow.strength),
            (&mut look.shadow_softness, shadow.softness),
            (&mut look.mirror, keys.mirror.strength),
            (&mut look.rim, keys.rim.strength),
            (&mut look.fog, fog.strength),
            (&mut look.fog_start, fog.start),
            (&mut look.contrast, grade.contrast),
            (&mut look.saturation, grade.saturation),
            (&mut look.lut, grade.lut.as_ref().and(grade.lut_strength)),
            (&mut look.vignette, keys.vignette.strength),
            (
                &mut look.sky_strength,
                background.sky.as_ref().and(background.sky_strength),
            ),
        ];
        for (value, given) in amounts {
            *value = given.map_or(*value, |Amount(given)| given as f32);
        }
        let numbers = [
            (&mut look.exposure, grade.exposure),
            (&mut look.warmth, grade.warmth),
            (&mut look.sky_degrees, background.sky_rotation),
        ];
        for (value, given) in numbers {
            *value = given.map_or(*value, |Number(given)| given as f32);
        }
        let colours = [
            (tint, keys.lighting.colour),
            (&mut look.rim_colour, keys.rim.colour),
            (&mut look.fog_colour, fog.colour),
        ];
        for (value, given) in colours {
            *value = given.map_or(*value, Colour::rgb);
        }
        look.tone_mapping = match grade.tone_mapping {
            None => look.tone_mapping,
            Some(ToneMapping::None) => troupe_render::ToneMapping::None,
            Some(ToneMapping::Soft) => troupe_render::ToneMapping::Soft,
            Some(ToneMapping::Filmic) => troupe_render::ToneMapping::Filmic,
        };
        finish.look.lighting = finish.tint * finish.brightness;
        finish.fill_in_strengths(keys);
        finish
    }

    /// Whoever says where the focus is, or what blooms, wants to see that.
    fn fill_in_strengths(&mut self, Look { focus, bloom, .. }: &Look) {
        const USUAL: f32 = 0.5;
        let has_focus = focus.model.is_some() || focus.distance.is_some();
        if has_focus && focus.aperture.is_none() && self.look.aperture == 0.0 {
            self.look.aperture = USUAL;
        }
        let has_bloom = bloom.threshold.is_some() || bloom.glow.is_some();
        if has_bloom && bloom.strength.is_none() && self.look.bloom == 0.0 {
            self.look.bloom = USUAL;
        }
    }
}
