//! The order of those passes, and the pictures that go from one to the next.

use wgpu::TextureView;

use super::step::Step;
use crate::draw_list::frame::Frame;
use crate::gpu::bind::{COLOUR_SAMPLES, DEPTH_SAMPLES, TEXELS, TEXTURE};
use crate::gpu::layouts::Layouts;
use crate::passes::Recording;
use crate::shaders;
use crate::targets::colour::Attachments;
use crate::targets::look::{BYTES, LIGHT, LookTargets, NUMBER, PRECISE, Target};

const COLOUR: Target = Target("colour", LIGHT, 0);
const MASKS: Target = Target("masks", BYTES, 0);
const DEPTH: Target = Target("depth", NUMBER, 0);
const REFLECTION: Target = Target("reflection", LIGHT, 1);
const SHADE: Target = Target("shade", BYTES, 0);
const COMPOSED: Target = Target("composed", LIGHT, 0);
const BLUR: Target = Target("blur", NUMBER, 0);
const HALF_LIGHT: Target = Target("half light", LIGHT, 1);
const HALF_BLUR: Target = Target("half blur", NUMBER, 1);
const BLURRED: Target = Target("blurred", LIGHT, 1);
const VEILED: Target = Target("veiled", BYTES, 1);
const SUMS: [Target; 2] = [
    Target("even sum", PRECISE, 0),
    Target("odd sum", PRECISE, 0),
];
const MEAN: Target = Target("mean", LIGHT, 0);
const FINISHED: Target = Target("finished", BYTES, 0);

/// Bloom spreads over pictures down to about this many rows, so that it looks the same at any size.
const SMALLEST_BLOOM: u32 = 12;
/// A blur of a smaller radius, in pixels, would not be seen.
const LEAST_BLUR: f32 = 0.6;

pub(crate) struct PostPasses {
    resolve: Step,
    resolve_reflection: Step,
    shade: Step,
    compose: Step,
    halve: Step,
    bokeh: Step,
    focus: Step,
    accumulate: Step,
    pick: Step,
    shrink: Step,
    grow: Step,
    grade: Step,
    /// It is bound in place of a picture that is not read.
    unread: TextureView,
}

pub(crate) struct PostInputs<'a> {
    pub frame: &'a Frame<'a>,
    /// The bind groups of the camera's view and of the look.
    pub groups: [&'a wgpu::BindGroup; 2],
    pub targets: &'a LookTargets,
    pub backdrop: Option<&'a TextureView>,
    pub lut: Option<&'a TextureView>,
    /// In pixels.
    pub widest_blur: f32,
}

impl PostInputs<'_> {
    fn begin<'a>(&self, recording: &'a mut Recording, name: &'static str) -> wgpu::ComputePass<'a> {
        let mut pass = recording.timer.compute_pass(&mut recording.encoder, name);
        pass.set_bind_group(0, self.groups[0], &[]);
        pass.set_bind_group(3, self.groups[1], &[]);
        pass
    }

    fn get<const N: usize>(&self, targets: [Target; N]) -> [TextureView; N] {
        targets.map(|target| self.targets.get(target))
    }
}

impl PostPasses {
    pub fn new(device: &wgpu::Device, layouts: &Layouts, unread: TextureView) -> Self {
        let step = |module: &_, entry, inputs: &[_], outputs: &[_]| {
            Step::new((device, layouts), (module, entry), inputs, outputs)
        };
        let (resolve, bloom) = (
            shaders::RESOLVE.module(device),
            shaders::BLOOM.module(device),
        );
        let samples = [COLOUR_SAMPLES, COLOUR_SAMPLES, DEPTH_SAMPLES];
        let composed = [TEXELS, TEXELS, TEXELS, TEXELS, TEXTURE, TEXTURE];
        let focused = [TEXELS, TEXELS, TEXTURE, TEXTURE];
        Self {
            resolve: step(&resolve, "resolve", &samples, &[LIGHT, BYTES, NUMBER]),
            resolve_reflection: step(&resolve, "resolve_reflection", &samples, &[LIGHT]),
            shade: step(
                &shaders::SHADE.module(device),
                "main",
                &[TEXELS; 3],
                &[BYTES],
            ),
            compose: step(
                &shaders::COMPOSE.module(device),
                "main",
                &composed,
                &[LIGHT, NUMBER],
            ),
            halve: step(
                &shaders::HALVE.module(device),
                "main",
                &[TEXELS; 2],
                &[LIGHT, NUMBER],
            ),
            bokeh: step(
                &shaders::BOKEH.module(device),
                "main",
                &[TEXELS; 2],
                &[LIGHT, BYTES],
            ),
            focus: step(&shaders::FOCUS.module(device), "main", &focused, &[LIGHT]),
            accumulate: step(
                &shaders::ACCUMULATE.module(device),
                "main",
                &[TEXELS; 2],
                &[PRECISE, LIGHT],
            ),
            pick: step(&bloom, "pick", &[TEXTURE], &[LIGHT]),
            shrink: step(&bloom, "shrink", &[TEXTURE], &[LIGHT]),
            grow: step(&bloom, "grow", &[TEXTURE; 2], &[LIGHT]),
            grade: step(
                &shaders::GRADE.module(device),
                "main",
                &[TEXTURE; 3],
                &[BYTES],
            ),
            unread,
        }
    }

    /// Only the last sample of a picture changes `target`.
    pub fn encode(&self, recording: &mut Recording, inputs: &PostInputs, target: &wgpu::Texture) {
        let Frame { look, sample, .. } = inputs.frame;
        let mut light = self.compose(recording, inputs);
        if inputs.widest_blur > LEAST_BLUR {
            light = self.focus(recording, inputs, &light);
        }
        if sample.count > 1 {
            let turn = sample.index as usize % 2;
            let [before, after, mean] = inputs.get([SUMS[1 - turn], SUMS[turn], MEAN]);
            let pass = &mut inputs.begin(recording, "samples");
            self.accumulate
                .run(pass, &[&light, &before], &[&after, &mean]);
            light = mean;
        }
        if !sample.is_last() {
            return;
        }
        let bloom = (look.bloom > 0.0).then(|| self.bloom(recording, inputs, &light));
        let [bloom, lut] = [bloom.as_ref(), inputs.lut].map(|it| it.unwrap_or(&self.unread));
        let [finished] = inputs.get([FINISHED]);
        (self.grade).run(
            &mut inputs.begin(recording, "grade"),
            &[&light, bloom, lut],
            &[&finished],
        );
        let (from, to) = (finished.texture().as_image_copy(), target.as_image_copy());
        (recording.encoder).copy_texture_to_texture(from, to, target.size());
    }

    fn compose(&self, recording: &mut Recording, inputs: &PostInputs) -> TextureView {
        let (frame, targets) = (inputs.frame, inputs.targets);
        let resolve = |step: &Step, pass: &mut _, from: &Attachments, to: &[&TextureView]| {
            let masks = from.masks.as_ref().unwrap_or(&from.colour);
            step.run(pass, &[&from.colour, masks, &from.depth_alone()], to);
        };
        let [colour, masks, depth] = &inputs.get([COLOUR, MASKS, DEPTH]);
        let reflection = frame.has_mirror().then(|| targets.get(REFLECTION));
        let mut pass = inputs.begin(recording, "resolve");
        resolve(
            &self.resolve,
            &mut pass,
            &targets.camera,
            &[colour, masks, depth],
        );
        if let Some(reflection) = &reflection {
            resolve(
                &self.resolve_reflection,
                &mut pass,
                targets.mirror(),
                &[reflection],
            );
        }
        drop(pass);

        let shade = (frame.look.shadow + frame.look.occlusion > 0.0).then(|| {
            let (shade, pass) = (targets.get(SHADE), &mut inputs.begin(recording, "shade"));
            self.shade.run(pass, &[colour, masks, depth], &[&shade]);
            shade
        });
        let [shade, reflection, backdrop] = [shade.as_ref(), reflection.as_ref(), inputs.backdrop]
            .map(|it| it.unwrap_or(&self.unread));
        let ([light, blur], pass) = (
            inputs.get([COMPOSED, BLUR]),
            &mut inputs.begin(recording, "compose"),
        );
        let from = [colour, masks, depth, shade, reflection, backdrop];
        self.compose.run(pass, &from, &[&light, &blur]);
        light
    }

    fn focus(
        &self,
        recording: &mut Recording,
        inputs: &PostInputs,
        light: &TextureView,
    ) -> TextureView {
        let [blur, half_light, half_blur, blurred, veiled] =
            &inputs.get([BLUR, HALF_LIGHT, HALF_BLUR, BLURRED, VEILED]);
        // The resolved colour has been used, so its picture is free.
        let ([focused], pass) = (inputs.get([COLOUR]), &mut inputs.begin(recording, "focus"));
        self.halve
            .run(pass, &[light, blur], &[half_light, half_blur]);
        self.bokeh
            .run(pass, &[half_light, half_blur], &[blurred, veiled]);
        self.focus
            .run(pass, &[light, blur, blurred, veiled], &[&focused]);
        focused
    }

    fn bloom(
        &self,
        recording: &mut Recording,
        inputs: &PostInputs,
        light: &TextureView,
    ) -> TextureView {
        let levels = (inputs.targets.size(0)[1] / SMALLEST_BLOOM).max(2).ilog2();
        let down = |level| inputs.targets.get(Target("bright", LIGHT, level));
        let pass = &mut inputs.begin(recording, "bloom");
        self.pick.run(pass, &[light], &[&down(1)]);
        for level in 1..levels {
            self.shrink.run(pass, &[&down(level)], &[&down(level + 1)]);
        }
        (1..levels).rev().fold(down(levels), |smaller, level| {
            let grown = inputs.targets.get(Target("bloom", LIGHT, level));
            self.grow.run(pass, &[&smaller, &down(level)], &[&grown]);
            grown
        })
    }
}
