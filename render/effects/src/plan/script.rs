//! Runs the script of one technique.

use std::ops::Range;

use glam::Vec4;
use troupe_protocol::effect::{Command, ParameterKind};
use troupe_protocol::pack::Material;
use troupe_render::Subset;

use super::context::FrameContext;
use super::mesh::{Mesh, Quad};
use super::painter::{Bound, Call, Painter};
use super::sampling::{self, Read};
use super::steps::{DepthClear, Fault, in_bytes};
use super::values::{self, Job};
use crate::gpu::States;
use crate::program::{MmdPass, Occasion, Role, Semantic};
use crate::setup::{Resource, STOCK};

/// Of all the scripts of one picture.
const MOST_COMMANDS: usize = 1 << 20;

/// What the scripts of one picture work with.
pub(super) struct Planner<'a> {
    pub context: &'a FrameContext<'a>,
    pub painter: Painter<'a>,
    pub reads_shadow_map: bool,
    /// A usage, one of its inputs, and the place of a block of registers that wants those texels.
    pub texel_orders: Vec<(usize, usize, usize)>,
    pub commands: usize,
}

/// Draws the scene that a post effect works on.
pub(super) type External<'e, 'a> = &'e mut dyn FnMut(&mut Planner<'a>, &Bound) -> Result<(), Fault>;

/// What lasts until a technique ends.
struct Run<'r, 'a> {
    planner: &'r mut Planner<'a>,
    job: &'r Job<'r>,
    technique: usize,
    registers: Vec<[f32; 4]>,
    defaults: &'r Bound,
    bound: Bound,
    clear_colour: [f32; 4],
    clear_depth: f32,
    clear_stencil: u32,
    external: Option<External<'r, 'a>>,
}

/// A loop that is under way.
struct Loop {
    /// The place of its first command.
    start: usize,
    rounds: Range<u32>,
}

pub(super) fn run<'a>(
    planner: &mut Planner<'a>,
    job: &Job,
    technique: usize,
    defaults: &Bound,
    external: Option<External<'_, 'a>>,
) -> Result<(), Fault> {
    let usage = &planner.context.setup.usages[job.usage];
    let script = &usage.program.effect.techniques[technique].script;
    if script.is_empty() {
        return Ok(());
    }
    let mut run = Run {
        registers: values::registers(planner.context, usage, job),
        bound: defaults.clone(),
        clear_colour: [0.0; 4],
        clear_depth: 1.0,
        clear_stencil: 0,
        external: external.map(|it| it as _),
        planner,
        job,
        technique,
        defaults,
    };
    run.script(script, None)
}

impl Run<'_, '_> {
    fn fault(&self, why: String) -> Fault {
        Fault {
            usage: self.job.usage,
            why,
        }
    }

    fn register_of(&self, parameter: usize) -> Option<usize> {
        match &self.planner.context.setup.usages[self.job.usage]
            .program
            .effect
            .parameters[parameter]
            .kind
        {
            ParameterKind::Numbers { registers, .. } => Some(registers.start as usize),
            _ => None,
        }
    }

    fn value(&self, parameter: usize) -> [f32; 4] {
        self.register_of(parameter)
            .map_or([0.0; 4], |it| self.registers[it])
    }

    fn script(&mut self, script: &[Command], pass: Option<usize>) -> Result<(), Fault> {
        let (mut at, mut loops) = (0, Vec::<Loop>::new());
        while let Some(&command) = script.get(at) {
            at += 1;
            self.planner.commands += 1;
            if self.planner.commands > MOST_COMMANDS {
                return Err(self.fault(format!(
                    "its scripts run more than {MOST_COMMANDS} commands for one picture"
                )));
            }
            // A loop of no rounds is walked through once, with nothing done.
            let is_skipped = loops.last().is_some_and(|it| it.rounds.is_empty());
            match (command, loops.last_mut()) {
                (Command::Loop(count), _) => {
                    let count = if is_skipped {
                        0
                    } else {
                        self.value(count)[0] as u32
                    };
                    loops.push(Loop {
                        start: at,
                        rounds: 0..count,
                    });
                }
                (Command::LoopEnd, Some(inner)) => {
                    inner.rounds.next();
                    match inner.rounds.is_empty() {
                        true => _ = loops.pop(),
                        false => at = inner.start,
                    }
                }
                _ if is_skipped => {}
                (Command::LoopIndex(parameter), Some(inner)) => {
                    if let Some(register) = self.register_of(parameter) {
                        self.registers[register] = [inner.rounds.start as f32; 4];
                    }
                }
                _ => self.command(command, pass)?,
            }
        }
        Ok(())
    }

    fn command(&mut self, command: Command, pass: Option<usize>) -> Result<(), Fault> {
        let (context, usage) = (self.planner.context, self.job.usage);
        let (program, recorder) = (
            &context.setup.usages[usage].program,
            &mut self.planner.painter.recorder,
        );
        match (command, pass) {
            (Command::ColourTarget(slot, parameter), _) => {
                let own = parameter
                    .map(|it| sampling::target(context, &mut self.planner.painter, usage, it));
                let own = own.transpose().map_err(|why| self.fault(why))?.flatten();
                self.bound.colours[slot as usize] =
                    own.or(self.defaults.colours[slot as usize].clone());
            }
            (Command::DepthTarget(parameter), _) => {
                let resource = parameter.and_then(|it| context.setup.usages[usage].resources[it]);
                self.bound.depth = match resource.map(|it| &context.setup.resources[it]) {
                    Some(Resource::Depth { key }) => *key,
                    _ => self.defaults.depth,
                };
            }
            (Command::SetClearColour(it), _) => self.clear_colour = self.value(it),
            (Command::SetClearDepth(it), _) => self.clear_depth = self.value(it)[0],
            (Command::SetClearStencil(it), _) => self.clear_stencil = self.value(it)[0] as u32,
            (Command::ClearColour, _) => {
                self.bound
                    .colours
                    .iter()
                    .flatten()
                    .for_each(|it| recorder.clear(it, in_bytes(self.clear_colour)));
            }
            (Command::ClearDepth | Command::ClearStencil, _) => {
                let depth = (command == Command::ClearDepth).then_some(self.clear_depth);
                recorder.clear_depth(self.bound.depth, DepthClear::to(depth, self.clear_stencil));
            }
            (Command::External, _) => {
                if let Some(external) = self.external.take() {
                    let payer = recorder.payer;
                    external(self.planner, &self.bound)?;
                    self.planner.painter.recorder.payer = payer;
                }
            }
            (Command::Pass(pass), _) => self.script(
                &program.effect.techniques[self.technique].passes[pass].script,
                Some(pass),
            )?,
            (Command::DrawGeometry, Some(pass)) => match (self.job.subset, self.job.model) {
                // MMD leaves out a material that is wholly clear. The rest of its script still counts.
                (Some(subset), _) if subset.material.values.diffuse[3] <= 0.0 => {}
                (Some(subset), _) => self.draw(pass, Some(subset))?,
                (None, Some(model)) if program.role != Role::Object => {
                    model
                        .subsets
                        .iter()
                        .try_for_each(|subset| self.draw(pass, Some(subset)))?;
                }
                _ => {}
            },
            (Command::DrawBuffer, Some(pass)) => self.draw(pass, None)?,
            _ => {}
        }
        Ok(())
    }

    /// With no subset it draws the quad.
    fn draw(&mut self, pass: usize, subset: Option<&Subset>) -> Result<(), Fault> {
        let (context, mut job) = (self.planner.context, *self.job);
        let (usages, stock_registers) = (&context.setup.usages, std::cell::OnceCell::new());
        let program = &usages[job.usage].program;
        let states = States {
            set: &program.effect.techniques[self.technique].passes[pass].states,
            registers: &self.registers,
        };
        let (code, registers) = match (&program.code[self.technique][pass], subset) {
            (Some(code), _) => (code, &self.registers),
            (None, None) => return Ok(()),
            // A pass with no shaders has MMD's, under its own states.
            (None, Some(_)) => {
                job.usage = STOCK;
                let stock = &usages[STOCK].program;
                let technique = stock.technique(Occasion {
                    step: job.step,
                    subset: 0,
                    uses: job.all_uses(),
                });
                let Some(code) = technique.and_then(|it| stock.code[it][0].as_ref()) else {
                    return Ok(());
                };
                (
                    code,
                    stock_registers
                        .get_or_init(|| values::registers(context, &usages[STOCK], &job)),
                )
            }
        };
        let model = job.model.zip(subset);
        let is_two_sided = subset.is_some_and(|it| it.material.flags & Material::TWO_SIDED != 0);
        let mut states = states.resolve(
            subset.map(|_| job.step),
            is_two_sided,
            job.placed.instance.style.additive,
        );
        if model.is_some_and(|it| it.0.is_mirrored) {
            states.0.primitive.front_face = wgpu::FrontFace::Ccw;
        }
        let Planner {
            painter,
            reads_shadow_map,
            texel_orders,
            ..
        } = self.planner;
        let fault = |why| Fault {
            usage: self.job.usage,
            why,
        };
        let mut textures = [Vec::new(), Vec::new()];
        for (all, shader) in textures.iter_mut().zip(&code.shaders) {
            for &(sampler, dimension) in &shader.samplers {
                let read = Read {
                    job: &job,
                    bound: &self.bound,
                    registers,
                    sampler,
                    dimension,
                };
                all.push(sampling::bind(context, painter, &read, reads_shadow_map).map_err(fault)?);
            }
        }
        let (mesh, indices) = model.map_or((Mesh::Quad, Quad::INDICES), |(model, subset)| {
            (Mesh::Model(model.clone()), subset.indices.clone())
        });
        let edge = subset
            .filter(|_| job.step == MmdPass::Edge)
            .map_or(Vec4::ZERO, |it| edge_plane(context, it));
        let call = Call {
            code,
            states,
            textures,
            registers,
            edge: edge.into(),
            mesh,
            indices,
        };
        let place = painter.draw(&self.bound, 0, call).map_err(fault)?;
        for (input, it) in usages[job.usage].program.inputs.iter().enumerate() {
            if matches!(it.semantic, Semantic::Texels { .. }) {
                texel_orders.push((job.usage, input, place));
                painter.recorder.forget_block();
            }
        }
        Ok(())
    }
}

/// A vertex's distance from it is the width of the outline there, as in the plain picture.
fn edge_plane(context: &FrameContext, subset: &Subset) -> Vec4 {
    let width = context
        .scene
        .frame
        .camera
        .edge_width(context.size[0] as f32 / context.size[1] as f32);
    let distance = (context.camera.projection * context.camera.view).row(3);
    subset
        .outline
        .map_or(distance * width * subset.material.values.edge_size, |it| {
            Vec4::W * it
        })
}
