//! The views of a frame, and which copies of which models each of them sees.

use bytemuck::{Pod, Zeroable};
use glam::{Mat3, Mat4, Vec3, Vec3A, Vec4, Vec4Swizzles};

use super::cascades::Cascades;
use super::frame::{Frame, GROUND_LIFT, Style};
use super::item::DrawItem;
use super::projection;
use crate::assets::bounds::Aabb;
use crate::assets::draw_order::{CAMERA_VIEW, FIRST_SHADOW_VIEW, GROUND_VIEW, MAX_CASCADES, VIEWS};

/// What is no higher than this above the floor is the floor itself, and is not mirrored in it.
const MIRROR_THICKNESS: f32 = 0.35;

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct View {
    matrix: Mat4,
    size: [f32; 2],
    samples: u32,
    rasterised: u32,
}

impl View {
    fn new(matrix: Mat4, size: [u32; 2], samples: u32) -> Self {
        Self {
            matrix,
            size: size.map(|side| side as f32),
            samples,
            rasterised: 0,
        }
    }

    fn sees(&self, aabb: Aabb) -> bool {
        let [x, y, z, w] = [0, 1, 2, 3].map(|row| self.matrix.row(row));
        let planes = [w + x, w - x, w + y, w - y, w - z];
        planes.iter().all(|&plane| aabb.span(plane)[1] >= 0.0)
    }

    /// At the nearest corner of a box; infinite if that lies behind the eye.
    fn pixels_per_unit(&self, aabb: Aabb) -> f32 {
        let [x, y] = [0, 1].map(|axis| self.matrix.row(axis).xyz().length() * self.size[axis]);
        0.5 * x.max(y) / aabb.span(self.matrix.row(3))[0].max(f32::MIN_POSITIVE)
    }
}

/// The sizes of the targets that a frame is drawn into.
#[derive(Clone, Copy)]
pub(crate) struct Resolution {
    pub size: [u32; 2],
    /// That of the finished picture, which a mirror's is smaller than.
    pub picture_size: [u32; 2],
    /// How many samples each pixel has.
    pub samples: u32,
    /// The side of a shadow map.
    pub shadow_texels: u32,
}

/// What a draw list is for.
#[derive(Clone, Copy)]
pub(crate) enum Viewpoint<'a> {
    Camera,
    /// What the camera sees in the floor, upside down and without shadows.
    Mirror,
    /// Only shadow maps, at most [`MAX_CASCADES`], with these matrices.
    Lamps(&'a [Mat4]),
}

/// `SceneUniform` in `scene.wgsl`.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(crate) struct SceneUniform {
    views: [View; VIEWS],
    to_light: Mat4,
    squares: [Vec4; MAX_CASCADES],
    /// With w = 0, the direction towards an orthographic camera.
    eye: Vec4,
    ahead: Vec4,
    right: Vec3,
    edge_width: f32,
    up: Vec3,
    shadow_reach: f32,
    light_colour: Vec3,
    shadow_depth: f32,
    towards_light: Vec3,
    pub cascades: u32,
    ground_depth: Vec3,
    /// How many words of the raster buffer a dense frame needs.
    pub raster: u32,
    view_height: f32,
    lowest: f32,
    padding: [u32; 2],
}

impl SceneUniform {
    /// Also marks in `items` the views that see each copy, and the level of detail that they need.
    pub fn new(
        frame: &Frame,
        viewpoint: Viewpoint,
        resolution: Resolution,
        items: &mut [DrawItem],
    ) -> Self {
        match viewpoint {
            Viewpoint::Camera => Self::of_camera(frame, false, resolution, items),
            Viewpoint::Mirror => Self::of_camera(frame, true, resolution, items),
            Viewpoint::Lamps(matrices) => Self::of_lamps(matrices, resolution, items),
        }
    }

    fn of_lamps(matrices: &[Mat4], resolution: Resolution, items: &mut [DrawItem]) -> Self {
        let mut views = [View::zeroed(); VIEWS];
        for (index, &matrix) in (FIRST_SHADOW_VIEW..).zip(matrices) {
            views[index] = View::new(matrix, [resolution.shadow_texels; 2], 1);
            mark_casters(items, index, &views[index]);
        }
        for item in items {
            item.level = level_for(item, &views);
        }
        Self {
            views,
            lowest: f32::MIN,
            ..Self::zeroed()
        }
    }

    fn of_camera(
        frame: &Frame,
        is_mirrored: bool,
        resolution: Resolution,
        items: &mut [DrawItem],
    ) -> Self {
        let Resolution {
            size,
            picture_size,
            samples,
            shadow_texels,
        } = resolution;
        let aspect = picture_size[0] as f32 / picture_size[1] as f32;
        let matrix = projection::of_sample(frame, picture_size);
        let (camera, matrix, lowest) = match (is_mirrored, frame.look.floor) {
            (false, _) => (frame.camera, matrix, f32::MIN),
            (true, floor) => (
                frame.camera.mirrored(floor),
                projection::in_mirror(matrix, &frame.camera, aspect, floor),
                floor + MIRROR_THICKNESS,
            ),
        };
        let edge_width = camera.edge_width(aspect);

        let mut views = [View::zeroed(); VIEWS];
        views[CAMERA_VIEW] = View::new(matrix, size, samples);
        for item in items.iter_mut() {
            // Shadow maps are fitted to the boxes, and must be sharp on what is near.
            if item.level_at(views[CAMERA_VIEW].pixels_per_unit(item.bounds)) == 0 {
                item.tighten();
            }
            // Morphs may widen an outline, so there is some to spare.
            let edge =
                (item.model.widest_edge + 4.0) * edge_width * item.bounds.span(matrix.row(3))[1];
            let half = item.bounds.half() + Vec3A::splat(edge.max(0.0));
            let seen = !item.instance.style.only_shades
                && views[CAMERA_VIEW].sees(Aabb::around(item.bounds.centre(), half));
            item.views = u32::from(seen && item.bounds.max.y >= lowest) << CAMERA_VIEW;
        }

        let cascades = match is_mirrored {
            true => Cascades::default(),
            false => Cascades::fit(frame, aspect, shadow_texels, items),
        };
        let mut raster = size[0].saturating_mul(size[1] * samples);
        let mut add_view = |index: usize, view: View| {
            views[index] = View {
                rasterised: raster,
                ..view
            };
            raster = raster.saturating_add(view.size[0] as u32 * view.size[1] as u32);
        };
        if frame.ground_shadow
            && !is_mirrored
            && !frame.has_soft_shadows()
            && let Some(flatten) = frame.light.flattening(0.0)
        {
            let view = View::new(matrix * flatten, size, samples);
            let mut is_seen = camera.eye().y > GROUND_LIFT;
            let casts = |style: Style| style.has_shadow() && !style.only_shades;
            for item in items.iter_mut().filter(|it| casts(it.instance.style)) {
                // Its shadow is that on y = 0 of a copy that is as much lower, raised again.
                let (ground, mut own) = (item.instance.style.ground, view);
                own.matrix.w_axis += ground * (matrix.y_axis - view.matrix.y_axis);
                let shows = camera.eye().y > ground + GROUND_LIFT && own.sees(item.bounds);
                item.views |= u32::from(shows) << GROUND_VIEW;
                is_seen |= shows;
            }
            if is_seen {
                add_view(GROUND_VIEW, view);
            }
        }
        let mut squares = [Vec4::ZERO; MAX_CASCADES];
        for (index, square) in cascades.squares.iter().enumerate() {
            let view = View::new(cascades.matrix(square), [shadow_texels; 2], 1);
            add_view(FIRST_SHADOW_VIEW + index, view);
            mark_casters(items, FIRST_SHADOW_VIEW + index, &view);
            let usable = square.usable_half(shadow_texels as f32);
            squares[index] = square.centre.extend(square.side).extend(usable);
        }

        for item in items {
            item.level = level_for(item, &views);
        }

        let [right, up, forward] = Vec3::AXES.map(|axis| camera.rotation() * axis);
        Self {
            views,
            to_light: cascades.to_light,
            squares,
            eye: if camera.orthographic {
                (-forward).extend(0.0)
            } else {
                camera.eye().extend(1.0)
            },
            ahead: forward.extend(-forward.dot(camera.eye())),
            right,
            edge_width,
            up,
            shadow_reach: cascades.reach,
            light_colour: frame.light.colour,
            shadow_depth: cascades.depth,
            towards_light: -frame.light.unit_direction(),
            cascades: cascades.squares.len() as u32,
            ground_depth: ground_depth(views[GROUND_VIEW].matrix),
            raster,
            view_height: 2.0 / matrix.row(1).truncate().length(),
            lowest,
            padding: [0; 2],
        }
    }

    pub fn camera_matrix(&self) -> &Mat4 {
        &self.views[CAMERA_VIEW].matrix
    }

    pub fn has_ground_shadow(&self) -> bool {
        self.views[GROUND_VIEW].samples > 0
    }
}

fn mark_casters(items: &mut [DrawItem], index: usize, view: &View) {
    for item in items.iter_mut().filter(|it| it.instance.style.has_shadow()) {
        item.views |= u32::from(view.sees(item.bounds)) << index;
    }
}

/// One level serves all views, so that a copy's shadow fits the surface that it falls on.
fn level_for(item: &DrawItem, views: &[View; VIEWS]) -> usize {
    // A shadow map may be far finer than the picture, which alone shows a copy in view.
    let counted = if item.is_seen() {
        FIRST_SHADOW_VIEW
    } else {
        VIEWS
    };
    let seeing = (0..counted).filter(|&view| item.is_in(view));
    let sharpest = seeing.map(|view| views[view].pixels_per_unit(item.bounds));
    item.level_at(sharpest.fold(0.0, f32::max))
}

/// The plane y = 0 in a view's clip space, as depth over x, y and 1.
fn ground_depth(view: Mat4) -> Vec3 {
    let [x, z, origin] = [view.x_axis, view.z_axis, view.w_axis];
    let to_screen = Mat3::from_cols(x.xyw(), z.xyw(), origin.xyw());
    to_screen.inverse().transpose() * Vec3::new(x.z, z.z, origin.z)
}
