//! Typed arrays in buffers: strided, quantised or sparse.

use super::document::Document;
use super::json::Json;
use crate::error::Fault;
use crate::limits::{self, Limit};

/// How one number is stored.
#[derive(Clone, Copy)]
struct Component {
    kind: usize,
    bytes: usize,
    /// What stands for 1, if the numbers are fractions.
    whole: Option<f64>,
}

impl Component {
    fn new(kind: Json, normalised: bool) -> Option<Self> {
        let kind = kind.index()?;
        let (bytes, whole) = match kind {
            5120 => (1, Some(127.0)),
            5121 => (1, Some(255.0)),
            5122 => (2, Some(32_767.0)),
            5123 => (2, Some(65_535.0)),
            5125 | 5126 => (4, None),
            _ => return None,
        };
        let whole = whole.filter(|_| normalised);
        Some(Self { kind, bytes, whole })
    }

    #[inline]
    fn read(self, bytes: &[u8]) -> f64 {
        use bytemuck::pod_read_unaligned as read;
        let number = match self.kind {
            5120 => read::<i8>(bytes).into(),
            5121 => read::<u8>(bytes).into(),
            5122 => read::<i16>(bytes).into(),
            5123 => read::<u16>(bytes).into(),
            5125 => read::<u32>(bytes).into(),
            _ => read::<f32>(bytes).into(),
        };
        self.whole
            .map_or(number, |whole| f64::max(number / whole, -1.0))
    }
}

pub(super) struct Accessor<'a> {
    document: &'a Document<'a>,
    index: Json<'a>,
    json: Json<'a>,
    component: Component,
    pub count: usize,
    /// How many numbers an element has.
    pub width: usize,
}

impl<'a> Accessor<'a> {
    /// `limit` is of its elements, and `widths` are those that will do.
    pub fn new(
        document: &'a Document,
        index: Json<'a>,
        widths: &[usize],
        limit: Limit,
    ) -> Result<Self, Fault> {
        let json = document.root().get("accessors").item(index);
        if !json.exists() {
            return Err(damaged(index, "is needed, but missing"));
        }
        let types = [
            ("SCALAR", 1),
            ("VEC2", 2),
            ("VEC3", 3),
            ("VEC4", 4),
            ("MAT4", 16),
        ];
        let width = types
            .iter()
            .find(|(name, _)| *name == json.get("type").text());
        let width = width
            .map(|(_, width)| *width)
            .filter(|w| widths.contains(w));
        let component = Component::new(json.get("componentType"), json.get("normalized").is_true());
        let (Some(width), Some(component)) = (width, component) else {
            return Err(damaged(index, "is of the wrong type for its use"));
        };
        Ok(Self {
            document,
            index,
            json,
            component,
            count: limit.check(json.get("count").index().unwrap_or(0) as u64)?,
            width,
        })
    }

    /// It must have as many elements as what it belongs to.
    pub fn of_count(self, count: usize) -> Result<Self, Fault> {
        if self.count != count {
            let what = format!("has {} elements where {count} are needed", self.count);
            return Err(damaged(self.index, &what));
        }
        Ok(self)
    }

    pub fn floats(&self) -> Result<Vec<f32>, Fault> {
        self.read(|number| number as f32)
    }

    pub fn integers(&self) -> Result<Vec<u32>, Fault> {
        self.read(|number| number as u32)
    }

    fn read<T: Copy + Default>(&self, convert: impl Fn(f64) -> T) -> Result<Vec<T>, Fault> {
        let read_so_far = &self.document.numbers_read;
        read_so_far.set(read_so_far.get() + (self.count * self.width) as u64);
        limits::ACCESSOR_NUMBERS.check(read_so_far.get())?;
        let decode = |numbers: &mut [T], element: &[u8]| {
            for (number, bytes) in numbers
                .iter_mut()
                .zip(element.chunks_exact(self.component.bytes))
            {
                *number = convert(self.component.read(bytes));
            }
        };
        let size = self.width * self.component.bytes;
        let dense = self.json.get("bufferView").exists();
        let dense = dense
            .then(|| self.elements(self.json, self.count, size))
            .transpose()?;
        let mut numbers = vec![T::default(); self.count * self.width];
        for (numbers, element) in numbers
            .chunks_exact_mut(self.width)
            .zip(dense.into_iter().flatten())
        {
            decode(numbers, element);
        }
        let sparse = self.json.get("sparse");
        if let Some(count) = sparse.get("count").index() {
            let misplaced = || damaged(self.index, "has a sparse index that is out of range");
            let place = Component::new(sparse.get("indices").get("componentType"), false);
            let place = place
                .filter(|_| count <= self.count)
                .ok_or_else(misplaced)?;
            let places = self.elements(sparse.get("indices"), count, place.bytes)?;
            for (at, element) in places.zip(self.elements(sparse.get("values"), count, size)?) {
                let numbers = numbers
                    .chunks_exact_mut(self.width)
                    .nth(place.read(at) as usize);
                decode(numbers.ok_or_else(misplaced)?, element);
            }
        }
        Ok(numbers)
    }

    /// The bytes of each element, from something that has a buffer view and an offset.
    fn elements(
        &self,
        holder: Json,
        count: usize,
        size: usize,
    ) -> Result<impl Iterator<Item = &'a [u8]> + use<'a>, Fault> {
        let (view, stride) = self.document.view(holder.get("bufferView"))?;
        let (start, stride) = (
            holder.get("byteOffset").index().unwrap_or(0),
            stride.unwrap_or(size),
        );
        let end = |last: usize| start as u64 + last as u64 * stride as u64 + size as u64;
        if count.checked_sub(1).map_or(0, end) > view.len() as u64 {
            return Err(damaged(self.index, "runs past the end of its buffer view"));
        }
        Ok((0..count).map(move |element| &view[start + element * stride..][..size]))
    }
}

fn damaged(index: Json, what: &str) -> Fault {
    match index.index() {
        Some(index) => Fault::Damaged(format!("accessor {index} {what}")),
        None => Fault::Damaged(format!("an accessor {what}")),
    }
}
