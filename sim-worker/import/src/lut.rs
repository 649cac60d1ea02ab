//! `.cube` colour tables: a cube of colours, curves for each channel, or curves and then a cube.

use encoding_rs::UTF_8;
use glam::{UVec3, Vec3};
use troupe_protocol::import::Summary;
use troupe_protocol::pack::{Image, Span, Textures};

use crate::error::Fault;
use crate::{code_page, limits};

/// The side of what is made of a finer table, or of one with curves or a domain of its own.
const FINEST: u32 = 65;

#[derive(Default)]
struct Table {
    /// 0 if the file has none of this kind.
    points: usize,
    /// The colours that its first and its last point stand for.
    domain: Option<[Vec3; 2]>,
}

impl Table {
    /// The point before a colour, and how far that lies towards the next.
    fn place(&self, colour: Vec3) -> (UVec3, Vec3) {
        let ([low, high], last) = (self.domain.unwrap_or(UNIT), (self.points - 1) as f32);
        let at = ((colour - low) / (high - low)).clamp(Vec3::ZERO, Vec3::ONE) * last;
        let before = at.floor().min(Vec3::splat(last - 1.0));
        (before.as_uvec3(), at - before)
    }
}

const UNIT: [Vec3; 2] = [Vec3::ZERO, Vec3::ONE];

#[derive(Default)]
struct Cube {
    title: String,
    curves: Table,
    cube: Table,
    /// Those of the curves, and then those of the cube, with red changing fastest.
    colours: Vec<Vec3>,
}

pub(crate) fn parse(bytes: &[u8], summary: &mut Summary) -> Result<Textures, Fault> {
    limits::LUT_BYTES.check(bytes.len() as u64)?;
    let (text, mut cube) = (UTF_8.decode(bytes).0, Cube::default());
    for (line, text) in code_page::lines(&text) {
        cube.read(text, line)?;
    }
    cube.check()?;
    summary.counts = vec![("points".into(), cube.colours.len() as u64)];
    summary.name.clone_from(&cube.title);
    Ok(cube.bake())
}

impl Cube {
    fn read(&mut self, text: &str, line: usize) -> Result<(), Fault> {
        let wrong = |what: &str| Fault::Syntax {
            line,
            what: what.into(),
        };
        let is_padding = |c: char| c.is_whitespace() || c.is_control() || c == '\u{feff}';
        let text = text
            .split('#')
            .next()
            .unwrap_or_default()
            .trim_matches(is_padding);
        let (word, rest) = text.split_once(char::is_whitespace).unwrap_or((text, ""));
        let points = |limit: limits::Limit| match numbers(rest) {
            Some([points]) if points >= 2.0 && points.fract() == 0.0 => limit.check(points as u64),
            _ => Err(wrong("expected a size of 2 or more")),
        };
        let colour = |text| {
            numbers(text)
                .map(Vec3::from)
                .ok_or_else(|| wrong("expected three numbers"))
        };
        let range = || {
            numbers(rest)
                .map(|it| it.map(Vec3::splat))
                .ok_or_else(|| wrong("expected two numbers"))
        };
        if word.starts_with(|c: char| !c.is_alphabetic()) {
            return colour(text).map(|colour| self.colours.push(colour));
        }
        match word.to_ascii_uppercase().as_str() {
            "TITLE" => self.title = rest.trim().trim_matches('"').into(),
            "LUT_1D_SIZE" => self.curves.points = points(limits::LUT_CURVE)?,
            "LUT_3D_SIZE" => self.cube.points = points(limits::LUT_SIDE)?,
            "LUT_1D_INPUT_RANGE" => self.curves.domain = Some(range()?),
            "LUT_3D_INPUT_RANGE" => self.cube.domain = Some(range()?),
            end @ ("DOMAIN_MIN" | "DOMAIN_MAX") => {
                for table in [&mut self.curves, &mut self.cube] {
                    table.domain.get_or_insert(UNIT)[usize::from(end == "DOMAIN_MAX")] =
                        colour(rest)?;
                }
            }
            // Programs add keywords of their own.
            _ => {}
        }
        Ok(())
    }

    fn check(&self) -> Result<(), Fault> {
        let (found, needed) = (
            self.colours.len(),
            self.curves.points + self.cube.points.pow(3),
        );
        let mut domains = self.curves.domain.iter().chain(&self.cube.domain);
        Err(Fault::Damaged(match needed {
            0 => "it has no LUT_3D_SIZE or LUT_1D_SIZE".into(),
            _ if found != needed => {
                format!("its size calls for {needed} colours, and it has {found}")
            }
            _ if domains.any(|[low, high]| low.cmpge(*high).any()) => "its domain is empty".into(),
            _ => return Ok(()),
        }))
    }

    fn look_up(&self, mut colour: Vec3) -> Vec3 {
        let (curves, cube) = self.colours.split_at(self.curves.points);
        if !curves.is_empty() {
            let (before, part) = self.curves.place(colour);
            let on_curve = |axis: usize| {
                let at = before[axis] as usize;
                curves[at].lerp(curves[at + 1], part[axis])[axis]
            };
            colour = std::array::from_fn(on_curve).into();
        }
        if cube.is_empty() {
            return colour;
        }
        let ((before, part), side) = (self.cube.place(colour), self.cube.points as u32);
        let corner = |bits: u32| {
            let step = UVec3::new(bits & 1, bits >> 1 & 1, bits >> 2);
            let weight = (1.0 - (step.as_vec3() - part).abs()).element_product();
            cube[(before + step).dot(UVec3::new(1, side, side * side)) as usize] * weight
        };
        (0..8).map(corner).sum()
    }

    fn bake(&self) -> Textures {
        let is_plain = self.curves.points == 0 && self.cube.domain.is_none_or(|it| it == UNIT);
        let side = if is_plain {
            FINEST.min(self.cube.points as u32)
        } else {
            FINEST
        };
        let texel = |at: u32| {
            let point = UVec3::new(at % side, at / (side * side), at / side % side);
            let colour = self.look_up(point.as_vec3() / (side - 1) as f32);
            let parts = (colour.clamp(Vec3::ZERO, Vec3::ONE) * 1023.0)
                .round()
                .as_uvec3();
            (parts.x | parts.y << 10 | parts.z << 20).to_le_bytes()
        };
        let mut pixels = Vec::new();
        let image = Image {
            width: side * side,
            height: side,
            levels: 1,
            pixels: Span::append(&mut pixels, (0..side.pow(3)).map(texel)),
        };
        Textures {
            images: vec![image].into(),
            pixels: pixels.into(),
        }
    }
}

/// Spreadsheets and some locales write commas, between numbers or within them.
fn numbers<const N: usize>(text: &str) -> Option<[f32; N]> {
    let number = |word: &str| {
        word.trim_matches(',')
            .replace(',', ".")
            .parse()
            .ok()
            .filter(|it: &f32| it.is_finite())
    };
    let split = |is_gap: fn(char) -> bool| {
        let words = text.split(is_gap).filter(|word| !word.is_empty());
        words
            .map(number)
            .collect::<Option<Vec<_>>>()?
            .try_into()
            .ok()
    };
    split(|c| c.is_whitespace() || c == ';').or_else(|| split(|c| c.is_whitespace() || c == ','))
}
