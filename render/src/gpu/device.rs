//! The device, and what can go wrong with it.

use std::sync::mpsc::{Receiver, RecvTimeoutError};
use std::sync::{Arc, OnceLock};
use std::time::Duration;

use super::job_thread::JobThread;

/// What WebGPU asks of a device. Direct3D 12's first tier of binding has only two.
const LEAST_STORAGE_BUFFERS: u32 = 8;

/// An open device. Clones share it.
#[derive(Clone, Debug)]
pub struct Gpu {
    pub instance: wgpu::Instance,
    pub adapter: wgpu::Adapter,
    pub device: wgpu::Device,
    pub queue: wgpu::Queue,
    /// It is a server's card, on which only a few of the processors run vertex and pixel shaders.
    pub rasterises_slowly: bool,
    loss: Arc<OnceLock<Loss>>,
    submitter: Option<Arc<JobThread>>,
}

#[derive(Debug)]
enum Loss {
    /// The driver has taken it away, with these words.
    Removed(String),
    Error(String),
}

#[derive(Debug, thiserror::Error)]
#[error(
    "no usable GPU was found ({0}). Install your graphics card's driver or, on Linux without one, \
     Mesa's software Vulkan driver (Debian and Ubuntu: `apt install mesa-vulkan-drivers libvulkan1`)."
)]
pub struct GpuError(String);

#[derive(Clone, Debug, thiserror::Error)]
#[non_exhaustive]
pub enum RenderError {
    #[error(
        "the model needs a buffer of {} MB, but this GPU allows {} MB. Use a lighter model.",
        needed >> 20,
        limit >> 20
    )]
    ModelTooLarge { needed: u64, limit: u64 },
    #[error(
        "a crowd of this model can have at most {most} members. Give it fewer, or use a lighter model."
    )]
    CrowdTooLarge { most: usize },
    #[error(
        "cannot draw {width}x{height}: on this GPU each side must be from 1 to {limit} pixels. Choose another size."
    )]
    BadSize { width: u32, height: u32, limit: u32 },
    #[error("the GPU is out of memory. Use fewer models, smaller textures or a smaller picture.")]
    OutOfMemory,
    #[error("the GPU stopped working. Try again, or update its driver. It says: {0}")]
    Lost(String),
}

impl Gpu {
    /// Opens the fastest adapter that can draw to `surface`, or the one that `WGPU_ADAPTER_NAME`
    /// or `WGPU_POWER_PREF` asks for. If that does not open, the others are tried.
    pub fn new(
        instance: wgpu::Instance,
        surface: Option<&wgpu::Surface>,
    ) -> Result<Self, GpuError> {
        let open = |adapter| Self::open(instance.clone(), adapter);
        let first = choose_adapter(&instance, surface)?;
        let tried = first.get_info();
        open(first).or_else(|error| {
            // On Windows a card has two drivers, Vulkan's and Direct3D's, and one may be broken.
            let mut others = adapters_for(&instance, surface);
            others.retain(|it| it.get_info() != tried);
            others.sort_by_key(|it| it.get_info().device_type == wgpu::DeviceType::Cpu);
            (others.into_iter().find_map(|it| open(it).ok())).ok_or(error)
        })
    }

    fn open(instance: wgpu::Instance, adapter: wgpu::Adapter) -> Result<Self, GpuError> {
        if adapter.limits().max_storage_buffers_per_shader_stage < LEAST_STORAGE_BUFFERS {
            let name = adapter.get_info().name;
            return Err(GpuError(format!("{name} or its driver is too old")));
        }
        let mut wanted = wgpu::Features::TIMESTAMP_QUERY
            | wgpu::Features::TIMESTAMP_QUERY_INSIDE_ENCODERS
            | wgpu::Features::TIMESTAMP_QUERY_INSIDE_PASSES
            | wgpu::Features::DEPTH32FLOAT_STENCIL8
            | wgpu::Features::FLOAT32_FILTERABLE
            | wgpu::Features::FLOAT32_BLENDABLE
            | wgpu::Features::POLYGON_MODE_LINE
            | wgpu::Features::IMMEDIATES;
        // With this feature wgpu goes by the driver's word alone, and vkd3d does not own up to multisampled depth.
        let depth = adapter.get_texture_format_features(wgpu::TextureFormat::Depth24PlusStencil8);
        wanted.set(
            wgpu::Features::TEXTURE_ADAPTER_SPECIFIC_FORMAT_FEATURES,
            depth.flags.sample_count_supported(4),
        );
        let (device, queue) = pollster::block_on(adapter.request_device(&wgpu::DeviceDescriptor {
            required_features: adapter.features() & wanted,
            required_limits: adapter.limits(),
            ..Default::default()
        }))
        .map_err(|error| GpuError(error.to_string()))?;

        // wgpu would panic on an error. Treated as a loss, it costs the show one new device.
        let loss = Arc::new(OnceLock::new());
        let (on_loss, on_error) = (loss.clone(), loss.clone());
        device.set_device_lost_callback(move |_, message| {
            on_loss.get_or_init(|| Loss::Removed(message));
        });
        device.on_uncaptured_error(Arc::new(move |error| {
            on_error.get_or_init(|| Loss::Error(error.to_string()));
        }));
        Ok(Self {
            rasterises_slowly: is_server_card(&adapter.get_info().name),
            instance,
            adapter,
            device,
            queue,
            loss,
            submitter: None,
        })
    }

    /// Moves submissions to a thread of their own, if one can be started. From then on, whatever
    /// must follow a frame goes through [`Self::after_submitted`], or comes after [`Self::flush`].
    ///
    /// wgpu validates and encodes a frame only when its encoder is finished. That and the driver's
    /// submission cost about a millisecond whatever the frame holds, which the frame thread is spared.
    pub fn submitting_in_background(self) -> Self {
        let submitter = JobThread::start("submit").ok().map(Arc::new);
        Self { submitter, ..self }
    }

    /// Runs `job` after all that was submitted before it.
    pub fn after_submitted(&self, job: impl FnOnce(&wgpu::Queue) + Send + 'static) {
        match &self.submitter {
            Some(submitter) => {
                let queue = self.queue.clone();
                submitter.push(move || job(&queue));
            }
            None => job(&self.queue),
        }
    }

    pub fn submit(&self, encoder: wgpu::CommandEncoder) {
        self.after_submitted(move |queue| _ = queue.submit([encoder.finish()]));
    }

    /// Waits until the driver has been handed all that was submitted, but not for the GPU.
    pub fn flush(&self) {
        if let Some(submitter) = &self.submitter {
            submitter.drain();
        }
    }

    /// Waits for what a callback of wgpu's sends. `None` if it hangs up instead.
    /// The GPU is not asked within `patience`, in which another thread's submission may bring the answer.
    pub fn wait_for<T>(
        &self,
        callback: &Receiver<T>,
        mut patience: Duration,
    ) -> Result<Option<T>, RenderError> {
        loop {
            let answer = callback.recv_timeout(patience);
            self.check()?;
            if self.is_lost() || !matches!(answer, Err(RecvTimeoutError::Timeout)) {
                return Ok(answer.ok());
            }
            // An empty submission delivers callbacks, and unlike a poll it neither holds up the
            // thread that draws nor panics on a lost device.
            self.after_submitted(|queue| _ = queue.submit([]));
            patience = patience.max(Duration::from_millis(1));
        }
    }

    /// Opens a device that needs no display.
    pub fn headless() -> Result<Self, GpuError> {
        let descriptor = wgpu::InstanceDescriptor::new_without_display_handle_from_env();
        Self::new(wgpu::Instance::new(descriptor), None)
    }

    /// Once this holds, nothing more is drawn: open a new `Gpu` and build a new renderer on it.
    pub fn is_lost(&self) -> bool {
        self.loss.get().is_some() || self.submitter.as_ref().is_some_and(|it| it.has_failed())
    }

    /// Why the device is lost, if it is.
    pub fn check(&self) -> Result<(), RenderError> {
        Err(RenderError::Lost(match self.loss.get() {
            None => return Ok(()),
            Some(Loss::Removed(message)) => format!("the device was lost. {message}"),
            Some(Loss::Error(error)) => error.clone(),
        }))
    }

    /// The error for which it counts as lost, although the driver still has it.
    pub fn error(&self) -> Option<&str> {
        match self.loss.get()? {
            Loss::Removed(_) => None,
            Loss::Error(error) => Some(error),
        }
    }

    /// The memory in use, where the driver's allocator tells.
    pub fn allocated_bytes(&self) -> Option<u64> {
        let report = self.device.generate_allocator_report()?;
        Some(report.total_allocated_bytes)
    }

    pub fn is_software(&self) -> bool {
        self.adapter.get_info().device_type == wgpu::DeviceType::Cpu
    }

    pub fn anisotropy(&self) -> u16 {
        if self.is_software() { 1 } else { 8 }
    }

    /// The size of the largest storage buffer that will be made.
    pub(crate) fn buffer_limit(&self) -> u64 {
        let limits = self.device.limits();
        let binding = limits.max_storage_buffer_binding_size;
        binding.min(limits.max_buffer_size).min(1 << 30)
    }

    /// Runs `allocate`, and keeps the device if there is no room for what it makes.
    pub(crate) fn try_allocate<T>(&self, allocate: impl FnOnce() -> T) -> Result<T, RenderError> {
        // Whatever refers to a failed allocation fails validation in turn.
        let invalid = self.device.push_error_scope(wgpu::ErrorFilter::Validation);
        let full = self.device.push_error_scope(wgpu::ErrorFilter::OutOfMemory);
        let made = allocate();
        let full = pollster::block_on(full.pop());
        let invalid = pollster::block_on(invalid.pop());
        if full.is_some() {
            return Err(RenderError::OutOfMemory);
        }
        if let Some(error) = invalid {
            self.loss.get_or_init(|| Loss::Error(error.to_string()));
        }
        Ok(made)
    }
}

/// Nothing that a driver reports tells how many processors run pixel shaders, so the name has to.
fn is_server_card(name: &str) -> bool {
    let is_server = |word: &str| {
        word.trim_start_matches('G')
            .strip_prefix(['H', 'B'])
            .is_some_and(|it| it.parse::<u32>().is_ok())
    };
    name.starts_with("NVIDIA") && name.split([' ', '-']).any(is_server)
}

fn adapters_for(instance: &wgpu::Instance, surface: Option<&wgpu::Surface>) -> Vec<wgpu::Adapter> {
    let mut all = pollster::block_on(instance.enumerate_adapters(wgpu::Backends::all()));
    all.retain(|adapter| surface.is_none_or(|surface| adapter.is_surface_supported(surface)));
    all
}

fn choose_adapter(
    instance: &wgpu::Instance,
    surface: Option<&wgpu::Surface>,
) -> Result<wgpu::Adapter, GpuError> {
    // wgpu's own helper for this variable panics when nothing matches.
    if let Ok(name) = std::env::var("WGPU_ADAPTER_NAME") {
        return adapters_for(instance, surface)
            .into_iter()
            .find(|adapter| (adapter.get_info().name.to_lowercase()).contains(&name.to_lowercase()))
            .ok_or_else(|| GpuError(format!("none matches WGPU_ADAPTER_NAME={name:?}")));
    }
    let options = wgpu::RequestAdapterOptions {
        power_preference: wgpu::PowerPreference::from_env()
            .unwrap_or(wgpu::PowerPreference::HighPerformance),
        compatible_surface: surface,
        ..Default::default()
    };
    pollster::block_on(instance.request_adapter(&options))
        .map_err(|_| GpuError("no Vulkan, Direct3D 12 or Metal driver answered".into()))
}
