//! The fault matrix: seeded faults in workers, importers, the device and the host, amid edits, seeks
//! and reloads.

use std::collections::{BTreeMap, HashSet};
use std::process::Stdio;
use std::time::{Duration, Instant};

use serde_json::Value;
use troupe_demo::{DANCE, DANCER};

use crate::harness::models::{RED, square};
use crate::harness::process::{Holdings, children, field, holdings, is_alive, signal};
use crate::harness::{Show, Studio, wait_for};
use crate::restarts::fault_signals;

/// The models whose workers are struck come first. The others are the healthy ones.
const STRUCK: usize = 12;
const MODELS: usize = STRUCK + 3;
/// Twenty faults of one worker within five seconds would escalate, which changes its poses.
const RESPITE: Duration = Duration::from_millis(400);
/// Every pose lies within this many seconds of a seek or a start, so the calm run is as long.
const CALM_SECONDS: u32 = 12;
const SEEKS: [u32; 5] = [0, 70, 140, 210, 280];
/// Faults are dealt from a shuffled deck. The host's take the place of workers', at the top of each
/// deck in the first half of the run, so that one host has to stand all of the second half.
const DECK: [(Fault, usize); 3] = [
    (Fault::Worker, 181),
    (Fault::Importer, 16),
    (Fault::Device, 3),
];
const HOST_FAULTS: usize = 2;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
enum Fault {
    Worker,
    Importer,
    Device,
    Host,
}

fn dancer(name: impl std::fmt::Display, first_frame: f64, more: &str) -> String {
    format!(
        "[[model]]\nname = '{name}'\nfile = '{DANCER}'\n\
         layer = [{{ motion = '{DANCE}', start = -{first_frame} }}]\n{more}\n"
    )
}

/// Only a square is in view, so that a software driver leaves the workers some CPU time.
fn scene(brightness: u8) -> String {
    let models = (0..MODELS).map(|number| {
        let x = 1000 * (1 + number);
        let more = format!("position = [{x}, 0, 0]\nplugin = 'faulty'\noptions.fault = 'signals'");
        dancer(number, 0.0, &more)
    });
    format!(
        "loop = false\ncamera = {{ target = [0, 10, 0], distance = 400 }}\n\
         light = {{ colour = '#8080{brightness:02x}', self_shadow = false }}\n{}\
         [[model]]\nname = 'prop'\nfile = 'prop.pmx'\nposition = [-1000, 0, 0]\n\
         [[model]]\nfile = 'square.pmx'\n",
        String::from_iter(models)
    )
}

struct Matrix<'a> {
    studio: &'a Studio,
    show: Show,
    random: fastrand::Rng,
    /// For each struck model: its faults under this host, and when it had the last.
    struck: [(u64, Instant); STRUCK],
    sought: Instant,
    faults: BTreeMap<Fault, usize>,
    upheavals: BTreeMap<&'static str, usize>,
    frames: u64,
    stale_when_struck: u64,
    slowest_return: Duration,
}

impl Matrix<'_> {
    fn ctl(&self, arguments: &str) {
        self.show.tell(self.studio, arguments);
    }

    /// It does not wait for the command, so that the next faults fall within it.
    fn upheaval(&mut self) -> Option<std::process::Child> {
        let is_overdue = self.sought.elapsed() > Duration::from_secs(2);
        let (kind, command) = match self.random.u8(..24) {
            choice if choice == 0 || is_overdue => {
                self.sought = Instant::now();
                (
                    "seeks",
                    format!("seek {}", self.random.choice(SEEKS).unwrap()),
                )
            }
            1..=3 => {
                let (scale, model) = (self.random.u8(1..4), self.random.usize(..MODELS));
                ("edits", format!("change scale {scale} --model {model}"))
            }
            4 => {
                self.studio.write("scene.new", scene(self.random.u8(..)));
                let [new, old] = ["scene.new", "scene.toml"].map(|it| self.studio.path(it));
                std::fs::rename(new, old).unwrap();
                *self.upheavals.entry("saves of the scene").or_default() += 1;
                return None;
            }
            _ => return None,
        };
        *self.upheavals.entry(kind).or_default() += 1;
        Some(self.show.ctl(self.studio, &command).spawn().unwrap())
    }

    fn has_recovered(&self, status: &Value, index: usize) -> bool {
        let model = &status["models"][index];
        let is_invisible = model["recovery"].is_null() || model["recovery"] == "checkpoint";
        assert!(is_invisible, "{model}");
        model["state"] == "running" && model["restarts"] == self.struck[index].0
    }

    fn strike_worker(&mut self) {
        let first = self.random.usize(..STRUCK);
        let (target, pid) = wait_for("a model to recover", || {
            let status = self.show.status();
            let mut all = (0..STRUCK).map(|step| (first + step) % STRUCK);
            let target = all.find(|&it| {
                self.struck[it].1.elapsed() > RESPITE && self.has_recovered(&status, it)
            })?;
            Some((target, status["models"][target]["pid"].as_u64()?))
        });
        // Endless loops are fewer, since each takes a core until it is noticed.
        let kind = self
            .random
            .choice([0, 0, 1, 1, 2, 2, 3, 4, 4, 5, 5, 6, 6, 7])
            .unwrap();
        signal(pid as u32, fault_signals()[kind]);
        self.struck[target] = (self.struck[target].0 + 1, Instant::now());
    }

    /// Has a file reloaded or added, and ends or stops its importer.
    fn strike_importer(&mut self) {
        let host = self.show.host_pid();
        let harm = self
            .random
            .choice([libc::SIGKILL, libc::SIGABRT, libc::SIGSTOP])
            .unwrap();
        let strike = |file: &str| {
            let imports = |pid: &u32| {
                let line = std::fs::read_to_string(format!("/proc/{pid}/cmdline"));
                line.is_ok_and(|line| line.contains(file))
            };
            let importer = children(host).into_iter().find(imports);
            importer.map(|pid| signal(pid, harm))
        };
        if self.random.u8(..4) == 0 {
            *self.upheavals.entry("reloads of a model").or_default() += 1;
            let has_error = |status: &Value| status["errors"][0].is_string();
            let save = || self.studio.write("prop.pmx", self.studio.read(DANCER));
            // An importer may finish before it is found.
            let mut saved = None::<Instant>;
            wait_for("a reload to fail", || {
                if saved.is_none_or(|it| it.elapsed() > Duration::from_secs(2)) {
                    save();
                    saved = Some(Instant::now());
                }
                strike("prop.pmx");
                has_error(&self.show.status()).then_some(())
            });
            save();
            self.show.until("the reload", |status| !has_error(status));
            return;
        }
        loop {
            let mut add = self.show.ctl(self.studio, "add guest.pmx");
            let mut add = add.stderr(Stdio::null()).spawn().unwrap();
            wait_for("an importer", || {
                strike("guest.pmx").or(add.try_wait().unwrap().map(drop))
            });
            match add.wait().unwrap().success() {
                true => self.ctl("remove guest"),
                false => return,
            }
        }
    }

    fn strike_host(&mut self) {
        self.audit();
        let harm = self
            .random
            .choice([libc::SIGKILL, libc::SIGABRT, libc::SIGSTOP, 0])
            .unwrap();
        let (old, began) = (children(self.show.host_pid()), Instant::now());
        self.show.outlive(|pid| match harm {
            0 => drop(self.show.ctl(self.studio, "rehearse hung-driver").output()),
            _ => signal(pid, harm),
        });
        self.slowest_return = self.slowest_return.max(began.elapsed());
        assert!(!old.into_iter().any(is_alive));
        (self.struck, self.sought) = ([(0, began); STRUCK], Instant::now());
    }

    /// For the end of a host's life.
    fn audit(&mut self) {
        let all_run = |status: &Value| (0..STRUCK).all(|it| self.has_recovered(status, it));
        let status = self.show.until("all to recover", all_run);
        let stale = |index: usize| status["models"][index]["stale_frames"].as_u64().unwrap();
        assert!((STRUCK..MODELS).all(|index| stale(index) == 0), "{status}");
        self.stale_when_struck += (0..STRUCK).map(stale).sum::<u64>();
        self.frames += status["frames"].as_u64().unwrap();
    }

    fn deal(&mut self, host_faults: usize) {
        let mut deck = Vec::from_iter(DECK.iter().flat_map(|&(fault, count)| vec![fault; count]));
        deck[..host_faults].fill(Fault::Host);
        self.random.shuffle(&mut deck[host_faults..]);
        let mut commands = Vec::new();
        for fault in deck {
            // A command that is under way when its host dies gets no answer.
            commands.extend((fault != Fault::Host).then(|| self.upheaval()).flatten());
            match fault {
                Fault::Worker => self.strike_worker(),
                Fault::Importer => self.strike_importer(),
                Fault::Device => self.ctl("rehearse lost-device"),
                Fault::Host => self.strike_host(),
            }
            *self.faults.entry(fault).or_default() += 1;
        }
        assert!(commands.iter_mut().all(|it| it.wait().unwrap().success()));
    }

    /// What the host holds, and its private memory.
    fn settled(&self) -> (Holdings, String) {
        let host = self.show.host_pid();
        self.ctl("seek 0");
        self.show.play_frames(60);
        (self.show.least_holdings(), field(host, "RssAnon").unwrap())
    }
}

fn hashes(trace: &str) -> impl Iterator<Item = String> {
    let lines = trace
        .lines()
        .map(|line| serde_json::from_str::<Value>(line).unwrap());
    let of_dancers = lines.filter(|line| line["model"].as_str().unwrap().parse::<u32>().is_ok());
    of_dancers.map(|line| line["hash"].as_str().unwrap().to_owned())
}

/// Each seek and each new host starts the dance at some frame. A calm show with one dancer for each
/// of those frames must have every pose. Its own late frames skip some, so it gets a few runs.
fn assert_calm_poses(studio: &Studio, mut poses: HashSet<String>, log: &str) {
    let resumed = log.split("going on from frame ").skip(1);
    let resumed = resumed.map(|rest| rest.lines().next().unwrap().parse().unwrap());
    let frames = SEEKS.map(f64::from).into_iter().chain(resumed).enumerate();
    let dancers = String::from_iter(frames.map(|(number, frame)| dancer(number, frame, "")));
    for _ in 0..3 {
        let mut calm = studio.play(
            &format!("loop = false\n{dancers}"),
            &format!("--seconds {CALM_SECONDS}"),
        );
        calm.finish()
            .1
            .values()
            .for_each(|hash| _ = poses.remove(hash));
        if poses.is_empty() {
            return;
        }
    }
    panic!("{} poses are not those of a calm run", poses.len());
}

fn run(decks: usize) {
    let (studio, began) = (Studio::new(), Instant::now());
    for name in ["prop.pmx", "guest.pmx"] {
        studio.write(name, studio.read(DANCER));
    }
    studio.write("square.pmx", square(RED));
    studio.write("scene.toml", scene(0));
    let troupe = studio.troupe("scene.toml --headless --size 64x48 --keep-alive");
    let mut matrix = Matrix {
        show: Show::start(&studio, troupe),
        studio: &studio,
        random: fastrand::Rng::with_seed(11),
        struck: [(0, began); STRUCK],
        sought: Instant::now(),
        faults: BTreeMap::new(),
        upheavals: BTreeMap::new(),
        frames: 0,
        stale_when_struck: 0,
        slowest_return: Duration::ZERO,
    };
    matrix.deal(HOST_FAULTS);
    let keeper = holdings(matrix.show.process.id());
    (1..decks / 2).for_each(|_| matrix.deal(HOST_FAULTS));
    let first = matrix.settled();
    (0..decks / 2).for_each(|_| matrix.deal(0));
    matrix.audit();
    let last = matrix.settled();
    assert_eq!(
        (last.0, holdings(matrix.show.process.id())),
        (first.0, keeper)
    );
    matrix.show.quit();
    let trace = std::fs::read_to_string(matrix.show.trace_file()).unwrap();
    let Matrix {
        faults,
        upheavals,
        frames,
        stale_when_struck,
        slowest_return,
        ..
    } = matrix;
    println!(
        "{faults:?} amid {upheavals:?}, in {:.0?}\n{frames} frames and {} poses; the struck models had \
         {stale_when_struck} stale frames; a host was back within {slowest_return:.2?}\n\
         half way: {first:?}\nat the end: {last:?}",
        began.elapsed(),
        hashes(&trace).count()
    );
    assert_calm_poses(&studio, hashes(&trace).collect(), &matrix.show.log());
}

#[troupe_test::needs(gpu)]
#[test]
fn four_hundred_faults_of_every_kind_reach_no_healthy_model() {
    run(2);
}

#[test]
#[ignore = "takes eight minutes, and prints memory"]
fn ten_thousand_faults_of_every_kind_reach_no_healthy_model() {
    run(50);
}
