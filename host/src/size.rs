//! The size of a picture, in pixels.

pub const MAX_SIDE: u32 = 8192;

#[derive(Clone, Copy, Debug, PartialEq, serde::Serialize, serde::Deserialize)]
pub struct Size {
    pub width: u32,
    pub height: u32,
}

impl Size {
    pub fn of(texture: &wgpu::Texture) -> Self {
        let (width, height) = (texture.width(), texture.height());
        Self { width, height }
    }

    pub fn aspect(self) -> f32 {
        self.width as f32 / self.height as f32
    }
}

impl std::str::FromStr for Size {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let side = |text: &str| {
            text.trim()
                .parse()
                .ok()
                .filter(|side| (1..=MAX_SIDE).contains(side))
        };
        let size = text
            .split_once(['x', 'X', '×'])
            .and_then(|(width, height)| {
                Some(Self {
                    width: side(width)?,
                    height: side(height)?,
                })
            });
        size.ok_or(format!(
            "expected a size such as 1920x1080, with sides from 1 to {MAX_SIDE}"
        ))
    }
}
