//! A running host.

use std::collections::HashMap;
use std::io::{BufRead, BufReader, Write};
use std::os::unix::net::UnixStream;
use std::path::PathBuf;
use std::process::Command;
use std::sync::atomic::{AtomicU32, Ordering};

use image::RgbaImage;
use serde_json::Value;

use super::models::find;
use super::process::{Holdings, Running, holdings, signal};
use super::{Studio, succeeds, wait_for};

/// The hash of each model's pose at each tick.
pub type Trace = HashMap<(String, u64), String>;

pub struct Show {
    pub process: Running,
    /// Its socket, log, trace and report are this path with an extension.
    stem: PathBuf,
}

impl Show {
    /// Returns once it is playing.
    pub fn start(studio: &Studio, mut command: Command) -> Self {
        static SHOWS: AtomicU32 = AtomicU32::new(0);
        let stem = studio.path(&format!("show-{}", SHOWS.fetch_add(1, Ordering::Relaxed)));
        for flag in ["control", "trace", "report"] {
            command
                .arg(format!("--{flag}"))
                .arg(stem.with_extension(flag));
        }
        let process = Running::start(
            command.stderr(std::fs::File::create(stem.with_extension("log")).unwrap()),
        );
        let mut show = Self { process, stem };
        wait_for("the show to begin", || {
            assert!(
                show.process.0.try_wait().unwrap().is_none(),
                "the show ended: {}",
                show.log()
            );
            show.try_status().filter(|status| status["frames"] != 0)
        });
        show
    }

    pub fn socket(&self) -> PathBuf {
        self.stem.with_extension("control")
    }

    pub fn trace_file(&self) -> PathBuf {
        self.stem.with_extension("trace")
    }

    pub fn log(&self) -> String {
        std::fs::read_to_string(self.stem.with_extension("log")).unwrap()
    }

    pub fn ctl(&self, studio: &Studio, arguments: &str) -> Command {
        studio.troupe(&format!(
            "ctl --control {} {arguments}",
            self.socket().display()
        ))
    }

    /// Runs a command of `troupe ctl` that must succeed, and returns what it prints.
    #[track_caller]
    pub fn tell(&self, studio: &Studio, arguments: &str) -> String {
        succeeds(&mut self.ctl(studio, arguments))
    }

    #[track_caller]
    pub fn screenshot(&self, studio: &Studio) -> RgbaImage {
        self.tell(studio, "screenshot now.png");
        studio.picture("now.png")
    }

    /// Takes screenshots until the square of that colour is at that place.
    #[track_caller]
    pub fn until_at(&self, studio: &Studio, colour: [f32; 3], [x, y]: [f32; 2]) {
        wait_for(&format!("the square to reach {x}, {y}"), || {
            find(&self.screenshot(studio), colour)
                .filter(|(at, _)| (at[0] - x).hypot(at[1] - y) < 0.2)
        });
    }

    /// Straight from the socket, which is cheaper to poll than `troupe ctl`.
    fn try_status(&self) -> Option<Value> {
        let mut stream = UnixStream::connect(self.socket()).ok()?;
        stream.write_all(b"{\"command\":\"status\"}\n").ok()?;
        let mut line = String::new();
        BufReader::new(stream).read_line(&mut line).ok()?;
        serde_json::from_str::<Value>(&line)
            .ok()?
            .get("Ok")
            .cloned()
    }

    pub fn status(&self) -> Value {
        self.try_status()
            .unwrap_or_else(|| panic!("the show does not answer: {}", self.log()))
    }

    #[track_caller]
    pub fn until(&self, what: &str, holds: impl Fn(&Value) -> bool) -> Value {
        wait_for(what, || Some(self.status()).filter(&holds))
    }

    pub fn host_pid(&self) -> u32 {
        self.status()["pid"].as_u64().unwrap() as u32
    }

    /// For a show that is kept alive: does `harm` to its host, and waits until another plays.
    #[track_caller]
    pub fn outlive(&self, harm: impl FnOnce(u32)) -> Value {
        let old = self.host_pid();
        harm(old);
        wait_for("another host", || {
            let is_new = |status: &Value| status["pid"] != old && status["frames"] != 0;
            self.try_status().filter(is_new)
        })
    }

    pub fn play_frames(&self, count: u64) -> Value {
        let last = self.status()["frames"].as_u64().unwrap() + count;
        self.until("more frames", |status| {
            status["frames"].as_u64().unwrap() >= last
        })
    }

    pub fn pid_of(&self, name: &str) -> u32 {
        model(&self.status(), name)["pid"].as_u64().unwrap() as u32
    }

    /// The least that the host holds over a second, since old rings are played out and clients come
    /// and go.
    pub fn least_holdings(&self) -> Holdings {
        let host = self.host_pid();
        let looks = (0..20).map(|_| {
            self.play_frames(3);
            holdings(host)
        });
        looks
            .min_by_key(|it| it.descriptors + it.threads + it.shared_mappings)
            .unwrap()
    }

    pub fn crash(&mut self) {
        signal(self.process.id(), libc::SIGKILL);
        self.process.wait();
    }

    pub fn quit(&mut self) -> (Value, Trace) {
        signal(self.process.id(), libc::SIGTERM);
        self.finish()
    }

    /// Waits for a clean exit, and returns the report and the trace.
    pub fn finish(&mut self) -> (Value, Trace) {
        assert!(self.process.wait().success(), "{}", self.log());
        let read =
            |extension| std::fs::read_to_string(self.stem.with_extension(extension)).unwrap();
        let entry = |line: &str| {
            let line: Value = serde_json::from_str(line).unwrap();
            let text = |key: &str| line[key].as_str().unwrap().to_owned();
            (
                (text("model"), line["tick"].as_u64().unwrap()),
                text("hash"),
            )
        };
        (
            serde_json::from_str(&read("report")).unwrap(),
            read("trace").lines().map(entry).collect(),
        )
    }
}

impl Drop for Show {
    fn drop(&mut self) {
        if std::thread::panicking() {
            eprintln!(
                "{}\n{:?}",
                self.log(),
                self.try_status().map(|status| status.to_string())
            );
        }
    }
}

/// Null if there is none of that name.
pub fn model<'a>(status: &'a Value, name: &str) -> &'a Value {
    status["models"]
        .as_array()
        .unwrap()
        .iter()
        .find(|model| model["name"] == name)
        .unwrap_or(&Value::Null)
}

pub fn names(status: &Value) -> Vec<&str> {
    let models = status["models"].as_array().unwrap().iter();
    models.map(|it| it["name"].as_str().unwrap()).collect()
}

/// One model's part of a trace, without its name, so that it can be compared with another's.
pub fn poses_of(trace: &Trace, name: &str) -> Trace {
    let own = trace.iter().filter(|((model, _), _)| model == name);
    own.map(|((_, tick), hash)| ((String::new(), *tick), hash.clone()))
        .collect()
}

/// A late frame skips a tick, so each trace may lack a few that the other has.
#[track_caller]
pub fn assert_same_poses(found: &Trace, expected: &Trace) {
    let shared: Vec<_> = found
        .iter()
        .filter_map(|(key, hash)| Some((key, hash, expected.get(key)?)))
        .collect();
    assert!(
        shared.len() * 2 > found.len().min(expected.len()),
        "the traces hardly overlap"
    );
    let first_difference = shared
        .iter()
        .filter(|(_, a, b)| a != b)
        .map(|(key, ..)| key)
        .min_by_key(|(_, tick)| tick);
    assert_eq!(first_difference, None);
}
