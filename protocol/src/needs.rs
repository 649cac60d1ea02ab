//! What a plugin asks of its host, beyond what every worker gets.

use std::time::Duration;

/// Built from [`Needs::default`], which asks for nothing.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Needs {
    /// It steps just ahead of the clock and is sent live input, instead of running ahead.
    pub live: bool,
    pub network: bool,
    pub read_files: bool,
    pub write_files: bool,
    /// How long it may take to create its simulation.
    pub startup: Duration,
    /// Its cap on address space.
    pub memory_mb: u32,
}

impl Default for Needs {
    fn default() -> Self {
        Self {
            live: false,
            network: false,
            read_files: false,
            write_files: false,
            startup: Duration::from_secs(3),
            memory_mb: 2048,
        }
    }
}

impl Needs {
    pub(crate) const MAX_STARTUP: Duration = Duration::from_secs(600);

    pub fn live(self) -> Self {
        Self { live: true, ..self }
    }

    /// IPv4 and IPv6 sockets.
    pub fn network(mut self) -> Self {
        self.network = true;
        self
    }

    pub fn read_files(mut self) -> Self {
        self.read_files = true;
        self
    }

    /// It may then also read them.
    pub fn write_files(mut self) -> Self {
        self.write_files = true;
        self.read_files()
    }

    /// At most ten minutes.
    pub fn startup(self, startup: Duration) -> Self {
        Self { startup, ..self }
    }

    pub fn memory_mb(self, memory_mb: u32) -> Self {
        Self { memory_mb, ..self }
    }

    /// As the region's header holds them.
    pub(crate) fn to_words(self) -> [u64; 3] {
        let flags = [self.live, self.network, self.read_files, self.write_files];
        [
            (0..).zip(flags).map(|(bit, on)| u64::from(on) << bit).sum(),
            self.startup.min(Self::MAX_STARTUP).as_millis() as u64,
            self.memory_mb.into(),
        ]
    }

    /// Every value of the words is valid, and zeros ask for nothing.
    pub(crate) fn from_words([flags, startup, memory_mb]: [u64; 3]) -> Self {
        let [live, network, read_files, write_files] =
            [0, 1, 2, 3].map(|bit| flags >> bit & 1 == 1);
        let usual = Self::default();
        Self {
            live,
            network,
            read_files,
            write_files,
            startup: Duration::from_millis(startup).clamp(usual.startup, Self::MAX_STARTUP),
            memory_mb: match memory_mb as u32 {
                0 => usual.memory_mb,
                given => given,
            },
        }
    }
}
