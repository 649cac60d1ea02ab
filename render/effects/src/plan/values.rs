//! What each semantic is worth at one draw.

use std::rc::Rc;

use glam::{Mat4, Vec3, Vec4};
use troupe_protocol::pack::Material;
use troupe_render::{Deformed, Subset};

use super::context::{ACCESSORY_SCALE, FrameContext, PlacedObject};
use crate::program::{Answer, Colour, Fact, Matrix, MmdPass, Semantic, Whose};
use crate::setup::{Aspect, Control, Item, Usage};

const GROUND_SHADOW: Vec4 = Vec4::new(0.0, 0.0, 0.0, 0.35);

/// One run of a technique.
#[derive(Clone, Copy)]
pub(super) struct Job<'a> {
    pub usage: usize,
    pub placed: PlacedObject<'a>,
    /// The size of the view.
    pub viewport: [u32; 2],
    pub step: MmdPass,
    pub world: Mat4,
    /// An accessory that only carries an effect may have none.
    pub model: Option<&'a Rc<Deformed>>,
    /// The material that it is for. With none it is for the whole scene, and is told of the first.
    pub subset: Option<&'a Subset>,
}

impl<'a> Job<'a> {
    pub fn material(&self) -> Option<&'a Subset> {
        self.subset.or(self.model?.subsets.first())
    }

    fn uses(&self, image: usize) -> bool {
        match image {
            2 => !self.placed.is_accessory,
            _ => self.material().is_some_and(|it| it.images[image].is_some()),
        }
    }

    pub fn all_uses(&self) -> [bool; 3] {
        [0, 1, 2].map(|image| self.uses(image))
    }

    fn alpha(&self) -> f32 {
        // The dummy of a post effect is often clear, and its Tr is the effect's strength.
        self.subset.map_or(1.0, |it| it.material.values.diffuse[3]) * self.placed.controls.opacity
    }
}

pub(super) fn registers(context: &FrameContext, usage: &Usage, job: &Job) -> Vec<[f32; 4]> {
    let mut registers = usage.registers.clone();
    for (at, input) in usage.program.inputs.iter().enumerate() {
        let rows = match &input.semantic {
            Semantic::Matrix(wanted) => matrix(context, job, *wanted),
            Semantic::Control {
                whose,
                item,
                answer,
            } => match usage.controls[at].and_then(|it| control(context, it, *answer)) {
                Some(rows) => rows,
                None => absent(whose, item.is_some(), *answer),
            },
            other => in_first_row(vector(context, job, other)),
        };
        let places = registers[input.registers.clone()].iter_mut();
        places
            .zip(rows.to_cols_array_2d())
            .for_each(|(place, row)| *place = row);
    }
    registers
}

fn in_first_row(vector: Vec4) -> Mat4 {
    Mat4 {
        x_axis: vector,
        ..Mat4::ZERO
    }
}

fn number(value: f32) -> Mat4 {
    in_first_row(Vec4::splat(value))
}

fn matrix(context: &FrameContext, job: &Job, wanted: Matrix) -> Mat4 {
    let viewpoint = context.viewpoint(wanted.of_light);
    let factors = [
        (wanted.projection, viewpoint.projection),
        (wanted.view, viewpoint.view),
        (wanted.world, job.world),
    ];
    let factors = factors.into_iter().filter(|it| it.0).map(|it| it.1);
    // The inverse of the whole product would lose most of its digits to the far plane.
    let product: Mat4 = match wanted.inverse {
        true => factors
            .rev()
            .map(|it| it.try_inverse().unwrap_or(Mat4::ZERO))
            .product(),
        false => factors.product(),
    };
    if wanted.transpose {
        product.transpose()
    } else {
        product
    }
}

fn vector(context: &FrameContext, job: &Job, semantic: &Semantic) -> Vec4 {
    let (scene, is_accessory) = (context.scene, f32::from(job.placed.is_accessory));

    match *semantic {
        Semantic::Material(which) => colour(job, which, scene.frame.light.colour),
        Semantic::LightDiffuse => Vec3::splat(is_accessory).extend(1.0),
        Semantic::LightAmbient => (scene.frame.light.colour - 0.3 * is_accessory).extend(1.0),
        Semantic::LightSpecular => scene.frame.light.colour.extend(1.0),
        Semantic::Position { of_light } => context.viewpoint(of_light).eye.extend(1.0),
        Semantic::Direction { of_light } => context.viewpoint(of_light).direction.extend(1.0),
        Semantic::ViewportSize => {
            Vec4::new(job.viewport[0] as f32, job.viewport[1] as f32, 0.0, 0.0)
        }
        Semantic::Time => Vec4::splat(scene.seconds),
        Semantic::ElapsedTime => Vec4::splat(context.elapsed),
        Semantic::MousePosition => scene.mouse.position.extend(0.0).extend(0.0),
        Semantic::MouseButton(button) => scene.mouse.buttons[button],
        Semantic::Fact(which) => Vec4::splat(fact(context, job, which)),
        Semantic::Matrix(_) | Semantic::Control { .. } | Semantic::Texels { .. } => Vec4::ZERO,
    }
}

fn colour(job: &Job, which: Colour, light: Vec3) -> Vec4 {
    let Some(subset) = job.material() else {
        return Vec3::ONE.extend(job.alpha());
    };
    let values = &subset.material.values;
    let (diffuse, ambient) = (
        Vec4::from(values.diffuse).truncate(),
        Vec3::from(values.ambient),
    );
    let power = if values.specular_power > 0.0 {
        values.specular_power
    } else {
        1.0
    };
    let specular = Vec3::from(values.specular) * f32::from(values.specular_power > 0.0);
    match which {
        Colour::Diffuse => diffuse.extend(job.alpha()),
        Colour::Ambient => diffuse.extend(1.0),
        Colour::Emissive => ambient.extend(1.0),
        Colour::Specular => specular.extend(1.0),
        Colour::Power => Vec4::splat(power),
        Colour::Toon => subset.shade,
        Colour::Edge => {
            Vec4::from(values.edge_colour) * Vec3::ONE.extend(job.placed.controls.opacity)
        }
        Colour::GroundShadow => GROUND_SHADOW,
        Colour::Term(image) => values.tint_terms[image].into(),
        Colour::Factor(image) => values.tint_factors[image].into(),
        Colour::LitDiffuse => (diffuse * light + ambient)
            .clamp(Vec3::ZERO, Vec3::ONE)
            .extend(job.alpha()),
        Colour::LitSpecular => (specular * light).extend(power),
    }
}

fn fact(context: &FrameContext, job: &Job, which: Fact) -> f32 {
    let has_sphere = |mode| {
        job.uses(1)
            && job
                .material()
                .is_some_and(|it| it.material.sphere_mode == mode)
    };
    match which {
        Fact::HasLight => 1.0,
        Fact::SecondShadowMode => (context.scene.frame.shadow.mode == 2).into(),
        Fact::AddsSphere => has_sphere(Material::SPHERE_ADD).into(),
        Fact::UsesSubtexture => has_sphere(Material::SPHERE_SECOND_UV).into(),
        Fact::IsTranslucent => (job.placed.controls.opacity < 1.0).into(),
        Fact::IsAdditive => job.placed.instance.style.additive.into(),
        Fact::Uses(image) => job.uses(image).into(),
        Fact::VertexCount => job.model.map_or(0, |it| it.vertex_count) as f32,
        Fact::SubsetCount => job
            .model
            .and_then(|it| it.subsets.last())
            .map_or(0, |it| it.number + 1) as f32,
    }
}

fn control(
    context: &FrameContext,
    Control { object, aspect }: Control,
    answer: Answer,
) -> Option<Mat4> {
    let placed = context.placed(object)?;
    let (instance, controls) = (placed.instance, placed.controls);
    let scale = controls.scale
        * if placed.is_accessory {
            ACCESSORY_SCALE
        } else {
            1.0
        };
    let answered = |matrix: Mat4| {
        if answer == Answer::Matrix {
            matrix
        } else {
            in_first_row(matrix.w_axis)
        }
    };
    let axes = |all: Vec3, axis: Option<usize>| {
        axis.map_or(in_first_row(all.extend(1.0)), |it| number(all[it]))
    };
    Some(match (aspect, answer) {
        (Aspect::Whole, Answer::Truth) => number(placed.is_shown().into()),
        (Aspect::Whole, Answer::Number) | (Aspect::Scale, _) => number(scale),
        (Aspect::Whole, _) if placed.is_accessory => answered(placed.world()),
        (Aspect::Whole, _) => answered(instance.placement * placed.bone(0)),
        (Aspect::Item(Item::Bone(bone, axes)), _) => {
            answered(instance.placement * placed.bone(bone) * axes)
        }
        (Aspect::Item(Item::Morph(channel)), _) => {
            number(if channel < instance.to.channels().len() {
                instance.channel(channel)
            } else {
                0.0
            })
        }
        (Aspect::Position(axis), _) => axes(controls.position, axis),
        (Aspect::Rotation(axis), _) => axes(controls.rotation, axis),
        (Aspect::Opacity, _) => number(controls.opacity),
    })
}

/// What MME answers for an object or an item that is not there.
fn absent(whose: &Whose, is_item: bool, answer: Answer) -> Mat4 {
    let is_accessory = matches!(whose, Whose::File(name) if name.ends_with(".x"));
    let scale = if is_accessory && !is_item {
        ACCESSORY_SCALE
    } else {
        1.0
    };
    match answer {
        Answer::Number if !is_item => number(scale),
        Answer::Truth | Answer::Number => Mat4::ZERO,
        Answer::Position => in_first_row(Vec4::W),
        Answer::Matrix => Mat4::from_scale(Vec3::splat(scale)),
    }
}
