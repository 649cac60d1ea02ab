//! Objects with effects before a camera, drawn into 8 by 8 pixels.

use std::collections::HashMap;
use std::path::Path;
use std::sync::{Arc, LazyLock};

use glam::{Mat4, Vec3, Vec4};
use troupe_demo::pmx::{self, Material, Vertex};
use troupe_effects::*;
use troupe_protocol::effect::{Choice, EffectFile};
use troupe_protocol::import::{Content, Wanted};
use troupe_protocol::pack::Rig;
use troupe_protocol::{Pose, PoseShape};
use troupe_render::{
    Camera, Frame, Gpu, Instance, ModelId, Offscreen, PreparedModel, Renderer, Style,
};

pub const SIDE: usize = 8;
pub const RED: [u8; 3] = [255, 0, 0];
pub const GREEN: [u8; 3] = [0, 255, 0];
pub const BLUE: [u8; 3] = [0, 0, 255];
pub const BLACK: [u8; 3] = [0; 3];
pub const WHITE: [u8; 3] = [255; 3];

static GPU: LazyLock<Gpu> = LazyLock::new(|| Gpu::headless().unwrap());

/// Upright strips side by side, one for each colour. Together they fill the picture.
pub fn strips(colours: &[[u8; 3]]) -> pmx::Model {
    let mut model = pmx::Model {
        vertices: Vec::new(),
        indices: Vec::new(),
        materials: Vec::new(),
        ..pmx::Model::triangle()
    };
    for (at, colour) in colours.iter().enumerate() {
        model
            .indices
            .extend([0, 1, 2, 2, 1, 3].map(|it| it + 4 * at as u32));
        model.vertices.extend(
            [[0.0, 0.0], [1.0, 0.0], [0.0, 1.0], [1.0, 1.0]].map(|[u, v]| {
                let x = (at as f32 + u) / colours.len() as f32;
                Vertex {
                    uv: [x, v],
                    ..Vertex::new([8.0 * x - 4.0, 4.0 - 8.0 * v, 0.0], 0)
                }
            }),
        );
        let colour = Vec3::from(colour.map(f32::from)) / 255.0;
        model
            .materials
            .push(Material::new("", colour.extend(1.0).into(), 6));
    }
    model
}

pub fn png(width: u32, pixels: &[[u8; 3]]) -> Vec<u8> {
    let image = image::RgbImage::from_raw(width, pixels.len() as u32 / width, pixels.concat());
    let mut bytes = std::io::Cursor::new(Vec::new());
    image
        .unwrap()
        .write_to(&mut bytes, image::ImageFormat::Png)
        .unwrap();
    bytes.into_inner()
}

pub fn file(name: &str) -> Option<Choice> {
    Some(Choice::File(name.into()))
}

/// An effect that writes up to eight vectors into the picture, for [`Picture::assert_numbers`].
pub fn probe(globals: &str, vectors: &[&str]) -> String {
    let rows = String::from_iter(
        vectors
            .iter()
            .enumerate()
            .map(|(at, it)| format!("if (row == {at}) return {it};")),
    );
    format!(
        "{globals} float4 Row(float row) {{ {rows} return 0; }}
         PIXEL(Probe, Digits(Row(at.y)[at.x % 4])) technique {{ QUAD_OF(A, Beyond(), Probe(), AlphaBlendEnable = false;) }}"
    )
}

pub struct Member {
    pub object: Object,
    pub controls: Controls,
    pub style: Style,
    pub pose: Pose,
    model: ModelId,
    rig: Rig,
}

pub struct Show {
    pub members: Vec<Member>,
    /// All but the instances.
    pub frame: Frame<'static>,
    pub seconds: f32,
    pub mouse: Mouse,
    files: Vec<(String, Vec<u8>)>,
    programs: HashMap<String, Arc<Program>>,
    renderer: Renderer,
    /// One for each way to draw quads. They must agree.
    pub effects: Vec<EffectRenderer>,
}

impl Show {
    pub fn new() -> Self {
        let ways = [
            Some(Quads::Rasterised),
            Quads::can_compute(&GPU).then_some(Quads::Computed),
        ];
        // One unit is one pixel.
        let camera = Camera {
            target: Vec3::ZERO,
            distance: -8.0,
            orthographic: true,
            ..Camera::default()
        };
        Self {
            members: Vec::new(),
            frame: Frame {
                camera,
                background: [0.0, 0.0, 0.0, 1.0],
                ..Frame::default()
            },
            seconds: 0.0,
            mouse: Mouse::default(),
            files: vec![("common.fxh".into(), include_bytes!("common.fxh").into())],
            programs: HashMap::new(),
            renderer: Renderer::new(&GPU),
            effects: ways
                .iter()
                .flatten()
                .map(|&it| EffectRenderer::new(&GPU, it))
                .collect(),
        }
    }

    pub fn write(&mut self, name: &str, bytes: Vec<u8>) {
        self.files.retain(|it| it.0 != name);
        self.files.push((name.into(), bytes));
        self.programs.remove(name);
    }

    pub fn write_effect(&mut self, name: &str, text: &str) {
        self.write(name, format!("#include \"common.fxh\"\n{text}").into());
    }

    fn open(&self, name: &str, wanted: Wanted) -> Content {
        troupe_import::open_in_memory(&self.files, name, wanted)
            .unwrap_or_else(|it| panic!("{it}"))
            .content
    }

    /// The end of its name says whether it is an accessory.
    pub fn add(&mut self, name: &str, model: &pmx::Model) -> &mut Member {
        self.write("model.pmx", model.to_bytes());
        let Content::Model(model) = self.open("model.pmx", Wanted::Model) else {
            panic!("it is no model")
        };
        let id = self.members.len() as u64 + 1;
        self.members.push(Member {
            object: Object {
                id,
                file_name: name.into(),
                is_accessory: name.ends_with(".x"),
                ..Object::default()
            },
            controls: Controls {
                object: id,
                scale: 1.0,
                opacity: 1.0,
                ..Controls::default()
            },
            style: Style::default(),
            pose: Pose::rest(&model.rig),
            model: self
                .renderer
                .add_model(Arc::new(PreparedModel::new(&model.mesh, &model.textures))),
            rig: model.rig,
        });
        assert!(self.renderer.upload(usize::MAX));
        self.members.last_mut().unwrap()
    }

    /// Its effect is the file of its own name, with `.fx` added.
    pub fn add_with(&mut self, name: &str, model: &pmx::Model, effect: &str) -> &mut Member {
        let path = format!("{name}.fx");
        self.write_effect(&path, effect);
        let member = self.add(name, model);
        member.object.main.whole = file(&path);
        member
    }

    pub fn add_post(&mut self, name: &str, effect: &str) -> &mut Member {
        self.add_with(name, &pmx::Model::triangle(), &format!("POST {effect}"))
    }

    pub fn setup(&mut self) -> Arc<Setup> {
        static STOCK: LazyLock<Arc<Program>> = LazyLock::new(|| {
            let file = EffectFile {
                effect: troupe_import::stock_effect(),
                ..EffectFile::default()
            };
            Arc::new(Program::new("stock".into(), file))
        });
        let objects = self.members.iter().map(|it| it.object.clone()).collect();
        Arc::new(Setup::new(objects, &STOCK, self))
    }

    /// No effect may be in trouble.
    #[track_caller]
    pub fn draw(&mut self) -> Picture {
        let setup = self.setup();
        let picture = self.draw_under(&setup);
        assert_eq!(self.effects[0].troubles(), []);
        picture
    }

    #[track_caller]
    pub fn draw_under(&mut self, setup: &Arc<Setup>) -> Picture {
        let instances = Vec::from_iter(self.members.iter().map(|it| Instance {
            model: it.model,
            placement: Mat4::from_translation(it.controls.position)
                * Mat4::from_scale(Vec3::splat(it.controls.scale)),
            from: &it.pose,
            to: &it.pose,
            blend: 0.0,
            fill_limit: None,
            style: it.style,
        }));
        let scene = Scene {
            frame: Frame {
                instances: &instances,
                ..self.frame
            },
            controls: &Vec::from_iter(self.members.iter().map(|it| it.controls)),
            seconds: self.seconds,
            mouse: self.mouse,
            backdrop: Backdrop::Colour,
        };
        let target = Offscreen::new(&GPU, SIDE as u32, SIDE as u32).unwrap();
        let mut pictures = Vec::from_iter(self.effects.iter_mut().map(|effects| {
            effects.set(setup);
            effects.draw(
                &mut self.renderer,
                (&scene, Pace::Film),
                target.texture(),
                Renderer::draw,
            );
            Picture(bytemuck::pod_collect_to_vec(
                &target.start_read().wait().unwrap(),
            ))
        }));
        assert!(
            pictures.iter().all(|it| *it == pictures[0]),
            "the ways to draw quads differ: {pictures:?}"
        );
        pictures.remove(0)
    }
}

impl Sources for Show {
    fn program(&mut self, path: &Path, _: usize) -> Option<Arc<Program>> {
        let name = path.to_str().unwrap();
        self.files.iter().find(|it| it.0 == name)?;
        if !self.programs.contains_key(name) {
            let Content::Effect(file) = self.open(name, Wanted::Effect) else {
                panic!("it is no effect")
            };
            self.programs
                .insert(name.into(), Arc::new(Program::new(name.into(), *file)));
        }
        self.programs.get(name).cloned()
    }

    fn bone(&self, object: usize, name: &str) -> Option<Item> {
        let rig = &self.members[object].rig;
        let bone = rig.bones.iter().position(|it| rig.name(it.name) == name)?;
        Some(Item::Bone(bone, Mat4::IDENTITY))
    }

    fn morph(&self, object: usize, name: &str) -> Option<Item> {
        let rig = &self.members[object].rig;
        let morph = rig.morphs.iter().position(|it| rig.name(it.name) == name)?;
        Some(Item::Morph(PoseShape::FIRST_MORPH + morph))
    }
}

/// The picture of one post effect, with nothing else in the scene.
#[track_caller]
pub fn post(effect: &str) -> Picture {
    let mut show = Show::new();
    show.add_post("post.x", effect);
    show.draw()
}

#[derive(Debug, PartialEq)]
pub struct Picture(pub Vec<[u8; 4]>);

impl Picture {
    pub fn at(&self, x: usize, y: usize) -> [u8; 3] {
        *self.0[y * SIDE + x].first_chunk().unwrap()
    }

    /// The one colour that all of it has.
    #[track_caller]
    pub fn colour(&self) -> [u8; 3] {
        assert!(self.0.iter().all(|it| *it == self.0[0]), "{self:?}");
        self.at(0, 0)
    }

    /// The colour of each of so many upright strips.
    pub fn strips<const N: usize>(&self) -> [[u8; 3]; N] {
        std::array::from_fn(|at| self.at((2 * at + 1) * SIDE / (2 * N), SIDE / 2))
    }

    /// The reds of the top row.
    pub fn reds(&self) -> [u8; SIDE] {
        std::array::from_fn(|x| self.at(x, 0)[0])
    }

    #[track_caller]
    pub fn assert_numbers(&self, expected: &[[f32; 4]]) {
        let number = |[a, b, c]: [u8; 3]| u32::from_be_bytes([0, a, b, c]) as f32 / 4096.0 - 2048.0;
        for (row, &expected) in expected.iter().enumerate() {
            let found = Vec4::from([0, 1, 2, 3].map(|x| number(self.at(x, row))));
            assert!(
                found.abs_diff_eq(expected.into(), 1e-3),
                "row {row}: {found}, not {expected:?}"
            );
        }
    }
}
