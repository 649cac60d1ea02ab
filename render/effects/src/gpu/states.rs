//! The render states of a pass.

use troupe_protocol::effect::{State, StateValue};
use wgpu::{BlendComponent, BlendFactor, BlendOperation, CompareFunction, StencilOperation};

use crate::program::{Format, MmdPass};

/// The stencil bit that lets the ground shadow darken a pixel only once.
const SHADED: u32 = 0x80;

/// States as an effect sets them, with the parameters that they may name.
#[derive(Clone, Copy)]
pub(crate) struct States<'a> {
    pub set: &'a [State],
    pub registers: &'a [[f32; 4]],
}

/// The states that are built into a pipeline.
#[derive(Clone, PartialEq, Eq, Hash)]
pub(crate) struct Fixed {
    pub blend: Option<wgpu::BlendState>,
    pub masks: [wgpu::ColorWrites; 4],
    /// `None` for a quad that neither tests nor writes.
    pub depth: Option<wgpu::DepthStencilState>,
    pub primitive: wgpu::PrimitiveState,
    pub tests_alpha: bool,
    pub writes_srgb: bool,
}

/// The states that may differ from one draw to the next.
#[derive(Clone, Copy, Default)]
pub(crate) struct Dynamic {
    /// The `D3DCMPFUNC`, and the reference.
    pub alpha_test: [f32; 2],
    pub stencil_reference: u32,
    pub blend_factor: wgpu::Color,
}

impl Fixed {
    /// It writes every pixel as it is given.
    pub fn copying() -> Self {
        Self {
            blend: None,
            masks: [wgpu::ColorWrites::ALL; 4],
            depth: None,
            primitive: Default::default(),
            tests_alpha: true,
            writes_srgb: false,
        }
    }

    /// A shader that gives a depth needs a target for it, even if the pass has no use for one.
    pub fn provide_depth(&mut self) {
        self.depth.get_or_insert(wgpu::DepthStencilState {
            format: Format::DEPTH.stored,
            depth_write_enabled: Some(false),
            depth_compare: Some(CompareFunction::Always),
            stencil: Default::default(),
            bias: Default::default(),
        });
    }
}

impl States<'_> {
    fn numbers(&self, name: &str) -> Option<Vec<f64>> {
        Some(match &self.set.iter().find(|it| it.name == name)?.value {
            StateValue::Numbers(numbers) => numbers.clone(),
            StateValue::Register(at) => self.registers[*at as usize].map(f64::from).into(),
        })
    }

    pub fn number(&self, name: &str) -> Option<f64> {
        self.numbers(name)?.first().copied()
    }

    /// Masks are often written as negative numbers.
    pub fn whole(&self, name: &str) -> Option<u32> {
        Some(self.number(name)? as i64 as u32)
    }

    pub fn is_on(&self, name: &str) -> Option<bool> {
        Some(self.number(name)? != 0.0)
    }

    /// A `D3DCOLOR`, which may be written as one or as a vector.
    pub fn colour(&self, name: &str) -> Option<u32> {
        let numbers = self.numbers(name)?;
        if let [packed] = numbers[..] {
            return Some(packed as i64 as u32);
        }
        let byte = |at: usize| (255.0 * numbers.get(at).unwrap_or(&0.0)).round() as u8;
        Some(u32::from_le_bytes([2, 1, 0, 3].map(byte)))
    }

    /// What is not set is as MMD leaves it for this step. `None` is the step of a quad.
    pub fn resolve(
        &self,
        step: Option<MmdPass>,
        is_two_sided: bool,
        is_additive: bool,
    ) -> (Fixed, Dynamic) {
        let is_additive =
            is_additive && matches!(step, Some(MmdPass::Object | MmdPass::ShadowedObject));
        let is_shadow = step == Some(MmdPass::GroundShadow);
        let primitive = self.primitive(match step {
            Some(MmdPass::Edge) => 2,
            None | Some(MmdPass::GroundShadow | MmdPass::ShadowMap) => 1,
            _ if is_two_sided => 1,
            _ => 3,
        });
        let mask = |name| wgpu::ColorWrites::from_bits_truncate(self.whole(name).unwrap_or(0xf));
        let [blue, green, red, alpha] =
            (self.colour("BlendFactor").unwrap_or(u32::MAX).to_le_bytes())
                .map(|it| f64::from(it) / 255.0);
        let fixed = Fixed {
            blend: (self
                .is_on("AlphaBlendEnable")
                .unwrap_or(step != Some(MmdPass::ShadowMap)))
            .then(|| self.blend(is_additive)),
            masks: [
                "ColorWriteEnable",
                "ColorWriteEnable1",
                "ColorWriteEnable2",
                "ColorWriteEnable3",
            ]
            .map(mask),
            depth: self.depth(step, !is_additive && !is_shadow, primitive.topology),
            primitive,
            tests_alpha: self.is_on("AlphaTestEnable").unwrap_or(true),
            writes_srgb: self.is_on("SRGBWriteEnable").unwrap_or(false),
        };
        let dynamic = Dynamic {
            alpha_test: [
                self.whole("AlphaFunc").unwrap_or(7).clamp(1, 8),
                self.whole("AlphaRef").unwrap_or(1) & 0xff,
            ]
            .map(|it| it as f32),
            stencil_reference: self.whole("StencilRef").unwrap_or(if is_shadow {
                SHADED
            } else {
                0
            }),
            blend_factor: wgpu::Color {
                r: red,
                g: green,
                b: blue,
                a: alpha,
            },
        };
        (fixed, dynamic)
    }

    fn primitive(&self, usual_culling: u32) -> wgpu::PrimitiveState {
        let fill = self.whole("FillMode");
        wgpu::PrimitiveState {
            topology: match fill {
                Some(1) => wgpu::PrimitiveTopology::PointList,
                _ => wgpu::PrimitiveTopology::TriangleList,
            },
            polygon_mode: match fill {
                Some(2) => wgpu::PolygonMode::Line,
                _ => wgpu::PolygonMode::Fill,
            },
            front_face: wgpu::FrontFace::Cw,
            cull_mode: match self.whole("CullMode").unwrap_or(usual_culling) {
                2 => Some(wgpu::Face::Front),
                3 => Some(wgpu::Face::Back),
                _ => None,
            },
            ..Default::default()
        }
    }

    fn blend(&self, is_additive: bool) -> wgpu::BlendState {
        let (source, destination) = (self.whole("SrcBlend"), self.whole("DestBlend"));
        let usual_destination = if is_additive { 2 } else { 6 };
        let color = component(
            source.unwrap_or(5),
            destination.unwrap_or(usual_destination),
            self.whole("BlendOp"),
        );
        let alpha = if self.is_on("SeparateAlphaBlendEnable") == Some(true) {
            let [source, destination, operation] =
                ["SrcBlendAlpha", "DestBlendAlpha", "BlendOpAlpha"].map(|it| self.whole(it));
            component(source.unwrap_or(2), destination.unwrap_or(1), operation)
        } else if source.or(destination).is_none() && color.operation == BlendOperation::Add {
            // Alpha then says how much of the pixel is covered, which a transparent picture needs.
            BlendComponent::OVER
        } else {
            color
        };
        wgpu::BlendState { color, alpha }
    }

    fn depth(
        &self,
        step: Option<MmdPass>,
        usually_writes: bool,
        topology: wgpu::PrimitiveTopology,
    ) -> Option<wgpu::DepthStencilState> {
        let is_shadow = step == Some(MmdPass::GroundShadow);
        let tests = self.is_on("ZEnable").unwrap_or(step.is_some());
        let stencil = match self.is_on("StencilEnable") {
            Some(true) => self.stencil(),
            None if is_shadow => shading_once(),
            _ => Default::default(),
        };
        let bias = wgpu::DepthBiasState {
            constant: self
                .number("DepthBias")
                .map_or(-4 * i32::from(is_shadow), |it| {
                    (it * f64::from(1 << 24)) as i32
                }),
            slope_scale: self.number("SlopeScaleDepthBias").unwrap_or(0.0) as f32,
            clamp: 0.0,
        };
        (tests || stencil.is_enabled() || step.is_some()).then(|| wgpu::DepthStencilState {
            format: Format::DEPTH.stored,
            depth_write_enabled: Some(
                tests && self.is_on("ZWriteEnable").unwrap_or(usually_writes),
            ),
            depth_compare: Some(comparison(if tests {
                self.whole("ZFunc").unwrap_or(4)
            } else {
                8
            })),
            stencil,
            bias: if topology == wgpu::PrimitiveTopology::TriangleList {
                bias
            } else {
                Default::default()
            },
        })
    }

    fn stencil(&self) -> wgpu::StencilState {
        use StencilOperation::*;
        let face = |prefix: &str| {
            let value = |name: &str| self.whole(&format!("{prefix}Stencil{name}"));
            let operations = [
                Keep,
                Zero,
                Replace,
                IncrementClamp,
                DecrementClamp,
                Invert,
                IncrementWrap,
                DecrementWrap,
            ];
            let [fail_op, depth_fail_op, pass_op] =
                ["Fail", "ZFail", "Pass"].map(|it| numbered(&operations, value(it).unwrap_or(1)));
            wgpu::StencilFaceState {
                compare: comparison(value("Func").unwrap_or(8)),
                fail_op,
                depth_fail_op,
                pass_op,
            }
        };
        wgpu::StencilState {
            front: face(""),
            back: face(if self.is_on("TwoSidedStencilMode") == Some(true) {
                "CCW_"
            } else {
                ""
            }),
            read_mask: self.whole("StencilMask").unwrap_or(0xff) & 0xff,
            write_mask: self.whole("StencilWriteMask").unwrap_or(0xff) & 0xff,
        }
    }
}

fn shading_once() -> wgpu::StencilState {
    let face = wgpu::StencilFaceState {
        compare: CompareFunction::NotEqual,
        pass_op: StencilOperation::Replace,
        ..wgpu::StencilFaceState::IGNORE
    };
    wgpu::StencilState {
        front: face,
        back: face,
        read_mask: SHADED,
        write_mask: SHADED,
    }
}

/// Direct3D 9's enumerations count from 1.
pub(super) fn numbered<T: Copy>(choices: &[T], number: u32) -> T {
    choices[(number as usize).clamp(1, choices.len()) - 1]
}

fn comparison(number: u32) -> CompareFunction {
    use CompareFunction::*;
    numbered(
        &[
            Never,
            Less,
            Equal,
            LessEqual,
            Greater,
            NotEqual,
            GreaterEqual,
            Always,
        ],
        number,
    )
}

fn component(source: u32, destination: u32, operation: Option<u32>) -> BlendComponent {
    use BlendFactor::*;
    use BlendOperation::*;
    let factors = [
        Zero,
        One,
        Src,
        OneMinusSrc,
        SrcAlpha,
        OneMinusSrcAlpha,
        DstAlpha,
        OneMinusDstAlpha,
        Dst,
        OneMinusDst,
        SrcAlphaSaturated,
        SrcAlpha,
        OneMinusSrcAlpha,
        Constant,
        OneMinusConstant,
    ];
    let operation = numbered(
        &[Add, Subtract, ReverseSubtract, Min, Max],
        operation.unwrap_or(1),
    );
    let (source, destination) = match (operation, source) {
        (Min | Max, _) => (2, 2),
        // These two set both factors.
        (_, 12) => (5, 6),
        (_, 13) => (6, 5),
        _ => (source, destination),
    };
    BlendComponent {
        src_factor: numbered(&factors, source),
        dst_factor: numbered(&factors, destination),
        operation,
    }
}
