//! Writes MikuMikuDance projects.

/// A model's id and one of its bones.
pub type Link = [i32; 2];
pub const NO_LINK: Link = [-1, 0];

/// The keys of a track, of which the first is on frame 0.
pub type Keys<T> = Vec<(u32, T)>;

#[derive(Clone, Default)]
pub struct Model {
    pub id: u8,
    pub path: &'static str,
    /// Each key moves its bone along X.
    pub bones: Vec<(&'static str, Keys<f32>)>,
    pub morphs: Vec<(&'static str, Keys<f32>)>,
    pub goals: Vec<u32>,
    /// The one bone that may have an outside parent.
    pub rider: i32,
    /// Whether it is seen and its IK is on, and the rider's parent. With none it is all as usual.
    pub states: Keys<(bool, Link)>,
}

#[derive(Clone, Default)]
pub struct Accessory {
    pub path: &'static str,
    /// Its parent, its X and its transparency in percent.
    pub keys: Keys<(Link, f32, u8)>,
}

#[derive(Clone, Default)]
pub struct Project {
    pub is_first_version: bool,
    pub models: Vec<Model>,
    pub accessories: Vec<Accessory>,
    /// The X of the target of a flat camera that shows 16 units across.
    pub camera: Keys<f32>,
    pub gravity: Keys<f32>,
    pub music: &'static str,
}

const LINEAR: [u8; 4] = [20, 20, 107, 107];

fn floats(values: &[f32]) -> Vec<u8> {
    values.iter().flat_map(|it| it.to_le_bytes()).collect()
}

fn ints(values: &[i32]) -> Vec<u8> {
    values.iter().flat_map(|it| it.to_le_bytes()).collect()
}

fn zeros(count: usize) -> Vec<u8> {
    vec![0; count]
}

/// MMD leaves junk after the end of a text.
fn fixed(text: &str, width: usize) -> Vec<u8> {
    let mut bytes = [&encoding_rs::SHIFT_JIS.encode(text).0[..], &[0]].concat();
    bytes.resize(width, 0xfd);
    bytes
}

fn short(text: &str) -> Vec<u8> {
    let bytes = encoding_rs::SHIFT_JIS.encode(text).0;
    let cut = &bytes[..bytes.len().min(19)];
    [&[cut.len() as u8], cut].concat()
}

/// Later keys are stored backwards and with gaps in their ids, as they are after some editing.
fn list<T>(tracks: &[&[(u32, T)]], record: impl Fn(&T) -> Vec<u8>) -> Vec<u8> {
    let (mut firsts, mut later, mut id) = (Vec::new(), Vec::new(), tracks.len() as i32);
    for keys in tracks {
        for (at, (frame, value)) in keys.iter().enumerate() {
            let next = if at + 1 < keys.len() { id + 3 } else { 0 };
            let bytes = [ints(&[*frame as i32, 0, next]), record(value)].concat();
            match at {
                0 => firsts.extend(bytes),
                _ => later.insert(0, [ints(&[id]), bytes].concat()),
            }
            id += 3;
        }
    }
    [firsts, ints(&[later.len() as i32]), later.concat()].concat()
}

fn track<T: Clone>(keys: &[(u32, T)], usual: T, record: impl Fn(&T) -> Vec<u8>) -> Vec<u8> {
    let usual = [(0, usual)];
    list(&[if keys.is_empty() { &usual } else { keys }], record)
}

impl Project {
    /// Bytes that version 1 lacks.
    fn newer(&self, bytes: Vec<u8>) -> Vec<u8> {
        if self.is_first_version {
            Vec::new()
        } else {
            bytes
        }
    }

    fn model(&self, model: &Model) -> Vec<u8> {
        let names = |all: &[(&str, _)]| {
            [
                ints(&[all.len() as i32]),
                all.iter().flat_map(|it| short(it.0)).collect(),
            ]
            .concat()
        };
        let goals = Vec::from_iter(model.goals.iter().map(|&it| it as i32));
        let head = match self.is_first_version {
            true => [fixed("", 20), fixed(model.path, 256)].concat(),
            false => [
                zeros(2),
                fixed(model.path, 256),
                zeros(1),
                names(&model.bones),
                names(&model.morphs),
                ints(&[goals.len() as i32]),
                ints(&goals),
                ints(&[2, -1, model.rider]),
            ]
            .concat(),
        };
        let [bones, morphs] =
            [&model.bones, &model.morphs].map(|all| Vec::from_iter(all.iter().map(|it| &it.1[..])));
        let bone = |&x: &f32| {
            [
                LINEAR.repeat(4),
                floats(&[x, 0.0, 0.0, 0.0, 0.0, 0.0, 1.0]),
                zeros(1),
                self.newer(zeros(1)),
            ]
            .concat()
        };
        let state = |&(on, link): &(bool, Link)| {
            [
                vec![on.into(); 1 + goals.len()],
                self.newer([ints(&NO_LINK), ints(&link)].concat()),
                zeros(1),
            ]
            .concat()
        };
        [
            vec![model.id],
            head,
            zeros(22),
            vec![2],
            zeros(10),
            list(&bones, bone),
            list(&morphs, |&it| [floats(&[it]), zeros(1)].concat()),
            track(&model.states, (true, NO_LINK), state),
            zeros(
                bones.len() * if self.is_first_version { 34 } else { 31 }
                    + 4 * morphs.len()
                    + goals.len(),
            ),
            self.newer([zeros(32 + 5), vec![1, 1]].concat()),
        ]
        .concat()
    }

    fn accessory(&self, (accessory, order): (&Accessory, u8)) -> Vec<u8> {
        let key = |&(link, x, clear): &(Link, f32, u8)| {
            [
                vec![clear << 1 | 1],
                ints(&link),
                floats(&[x, 0.0, 0.0, 0.0, 0.0, 0.0, 1.0]),
                zeros(2),
            ]
            .concat()
        };
        [
            zeros(101),
            fixed(accessory.path, 256),
            vec![order],
            track(&accessory.keys, (NO_LINK, 0.0, 0), key),
            zeros(38),
            self.newer(zeros(1)),
        ]
        .concat()
    }

    pub fn to_bytes(&self) -> Vec<u8> {
        let version = if self.is_first_version { 1 } else { 2 };
        let camera = |&x: &f32| {
            [
                floats(&[-16.0, x, 0.0, 0.0, 0.0, 0.0, 0.0]),
                self.newer(ints(&NO_LINK)),
                LINEAR.repeat(6),
                vec![1],
                ints(&[30]),
                zeros(1),
            ]
            .concat()
        };
        let later = [
            vec![0, 2],
            zeros(21),
            track(&self.gravity, 9.8, |&it| {
                [zeros(5), floats(&[it, 0.0, -1.0, 0.0]), zeros(1)].concat()
            }),
            zeros(5),
            track(&[], 0.01125, |&it| {
                [vec![1], floats(&[it]), zeros(1)].concat()
            }),
            zeros(92),
        ];
        [
            fixed(&format!("Polygon Movie maker 000{version}"), 30),
            zeros(22 + version),
            vec![self.models.len() as u8],
            zeros(20 * self.models.len() * (2 - version)),
            self.models.iter().flat_map(|it| self.model(it)).collect(),
            track(&self.camera, 0.0, camera),
            zeros(37),
            track(&[], 0.6, |&it| {
                [floats(&[it, it, it, -0.5, -1.0, 0.5]), zeros(1)].concat()
            }),
            zeros(24 + 5),
            vec![self.accessories.len() as u8],
            zeros(100 * self.accessories.len()),
            self.accessories
                .iter()
                .zip(0..)
                .flat_map(|it| self.accessory(it))
                .collect(),
            zeros(28),
            vec![1],
            fixed(self.music, 256),
            zeros(12 + 256 + 4 + 12 + 256 + 4 + 16),
            self.newer(later.concat()),
        ]
        .concat()
    }
}
