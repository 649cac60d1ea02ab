//! The process that `--keep-alive` starts as. It opens no model, window or device, so little can kill it.

use std::io::{self, BufRead, BufReader, PipeReader};
use std::process::{Child, ExitCode, ExitStatus};
use std::sync::mpsc::{self, Receiver, RecvTimeoutError};
use std::time::{Duration, Instant};

use anyhow::{Context, Result};
use troupe_protocol::os;

use super::messages::{
    BEAT_INTERVAL, Beat, HUNG_BEATS, Health, Legacy, ORDERS_VARIABLE, Orders, PATIENT_BEATS,
};
use super::streak::Streak;
use crate::journal::{self, Claim};
use crate::{interrupt, log, partial, threads};

/// A host that has been told to quit gets this many beats to do so.
const PARTING_BEATS: u32 = 100;

/// How a host's life went.
struct Life {
    /// `None` if it hung, and was killed for that.
    status: Option<ExitStatus>,
    health: Health,
    played: Duration,
}

/// Runs this program again with the same arguments, until a host quits. A host that is being
/// `debugged` may hang.
pub fn keep(debugged: bool) -> Result<ExitCode> {
    let unkept = |error| {
        log::warn(format_args!(
            "a new host will not have unsaved edits: {error}"
        ))
    };
    let claim = Claim::new().map_err(unkept).ok();
    let mut orders = Orders {
        journal: claim.as_ref().map(|claim| claim.path.clone().into()),
        ..Orders::default()
    };
    let (mut streak, mut original) = (Streak::default(), None);
    let code = loop {
        let life = live(&mut orders, debugged).context("cannot start the host")?;
        let code = life.status.and_then(|status| status.code());
        if code == Some(0) || life.health == Health::Quitting || interrupt::requested() {
            break u8::from(code == Some(1));
        } else if code == Some(1) && orders.legacy.position.is_none() {
            // There never was a show, and the host has said why.
            break 1;
        }
        let is_refusal = code == Some(1) && life.health != Health::Broken;
        let wait = streak.note_death(life.played, !is_refusal);
        let cause = (life.status).map_or("hung".into(), |status| format!("died ({status})"));
        match (wait.as_secs(), streak.deaths) {
            (0, _) => log::warn(format_args!("the host {cause}; starting it again")),
            (seconds, deaths) => log::warn(format_args!(
                "the host {cause}, which makes {deaths} times in a row; starting it again in \
                 {seconds} s"
            )),
        }
        (orders.restarts, orders.attempt) = (orders.restarts + 1, streak.attempt);
        original =
            (claim.as_ref().filter(|_| streak.attempt > 0)).and_then(|it| rewind(it, original));
        if !interrupt::rest(wait) {
            break 0;
        }
    };
    remove_dead_socket(&orders.legacy);
    Ok(code.into())
}

/// Each attempt to leave something out starts from the journal as it was before the first. A copy of
/// that stays behind, so that what is left out can be recovered.
fn rewind(claim: &Claim, original: Option<Vec<u8>>) -> Option<Vec<u8>> {
    let (place, bytes) = match original {
        Some(bytes) => (claim.path.clone(), bytes),
        None => (journal::new_path().ok()?, std::fs::read(&claim.path).ok()?),
    };
    let _ = partial::save_whole(&place, &bytes).map_err(log::warn);
    Some(bytes)
}

fn remove_dead_socket(legacy: &Legacy) {
    if let Some(path) = &legacy.control
        && os::connect_control(path.as_ref())
            .is_err_and(|error| error.kind() == io::ErrorKind::ConnectionRefused)
    {
        os::ControlListener::remove(path.as_ref());
    }
}

/// Starts a host and watches it until it has ended. `orders` are kept up to date for the next.
fn live(orders: &mut Orders, debugged: bool) -> Result<Life> {
    let (reader, writer) = io::pipe()?;
    let beats = listen(reader)?;
    let mut host = (os::own_program()?.args(std::env::args_os().skip(1)))
        .env(ORDERS_VARIABLE, serde_json::to_string(orders)?)
        .stdin(writer)
        .spawn()?;
    let (mut health, mut silence, mut began) = (None, 0, None);
    let status = loop {
        match beats.recv_timeout(BEAT_INTERVAL) {
            Ok(beat) => (orders.legacy, health, silence) = (beat.legacy, Some(beat.health), 0),
            Err(RecvTimeoutError::Disconnected) => break wait_for_end(&mut host)?,
            Err(RecvTimeoutError::Timeout) => {
                silence += 1;
                // A child of the host's may keep the pipe open.
                if let Some(status) = host.try_wait()? {
                    break Some(status);
                }
            }
        }
        began = began.or((health == Some(Health::Playing)).then(Instant::now));
        if interrupt::requested() || matches!(health, Some(Health::Quitting | Health::Broken)) {
            break wait_for_end(&mut host)?;
        }
        let patience = health.map_or(PATIENT_BEATS, |_| HUNG_BEATS);
        if !debugged && (health == Some(Health::Hung) || silence > patience) {
            break None;
        }
    };
    let played = began.map_or(Duration::ZERO, |began| began.elapsed());
    // Its socket and its journal are free only once it has gone.
    let _ = host.kill();
    host.wait()?;
    Ok(Life {
        status,
        health: health.unwrap_or(Health::Starting),
        played,
    })
}

/// `None` if it takes too long.
fn wait_for_end(host: &mut Child) -> io::Result<Option<ExitStatus>> {
    for _ in 0..10 * PARTING_BEATS {
        if let Some(status) = host.try_wait()? {
            return Ok(Some(status));
        }
        std::thread::sleep(BEAT_INTERVAL / 10);
    }
    Ok(None)
}

/// On a signal it closes the pipe, which tells the host to quit.
fn listen(pipe: PipeReader) -> io::Result<Receiver<Beat>> {
    let (sender, beats) = mpsc::channel();
    threads::spawn("beats", move || {
        let lines = BufReader::new(pipe).lines().map_while(Result::ok);
        let beats = lines.filter_map(|line| serde_json::from_str(&line).ok());
        let mut wanted = beats.take_while(|_| !interrupt::requested());
        let _ = wanted.try_for_each(|beat| sender.send(beat).map_err(drop));
    })?;
    Ok(beats)
}
