//! A video that is decoded on a thread, so that a frame need not wait for it.

use std::path::PathBuf;
use std::sync::Arc;
use std::sync::mpsc::{self, Receiver, RecvTimeoutError, Sender};
use std::time::Duration;

use anyhow::{Context, Result};

use super::decoder::{Decoder, RATE, Still};
use crate::{interrupt, threads};

/// Dropping it ends its thread and ffmpeg.
pub struct VideoFeed {
    requests: Sender<u64>,
    answers: Receiver<Result<Arc<Still>>>,
    /// The picture that was last asked for, and whether that is still unanswered.
    asked: Option<(u64, bool)>,
}

impl VideoFeed {
    pub fn start(file: PathBuf) -> Self {
        let ((requests, wanted), (answer, answers)) = (mpsc::channel(), mpsc::channel());
        let work = move || {
            let decode = || {
                let mut decoder = Decoder::new(file.clone())?;
                for number in &wanted {
                    let _ = answer.send(Ok(decoder.picture(number)?));
                }
                anyhow::Ok(())
            };
            if let Err(error) = decode().with_context(|| file.display().to_string()) {
                let _ = answer.send(Err(error));
            }
        };
        // With no thread, no picture comes.
        let _ = threads::spawn("video", work);
        Self {
            requests,
            answers,
            asked: None,
        }
    }

    /// Asks for the picture at this time. Returns one that has arrived, or with `wait` that very one
    /// unless it was returned before.
    pub fn poll(&mut self, seconds: f64, wait: bool) -> Option<Result<Arc<Still>>> {
        const PATIENCE: Duration = Duration::from_millis(100);
        // A moment that is exactly a picture's must not be rounded down to the one before.
        let number = (seconds * RATE + 1e-6) as u64;
        if self
            .asked
            .is_none_or(|(asked, is_open)| asked != number && !is_open)
        {
            let _ = self.requests.send(number);
            self.asked = Some((number, true));
        }
        let (_, is_open) = self.asked.as_mut().filter(|(_, is_open)| *is_open)?;
        loop {
            match self.answers.recv_timeout(PATIENCE * u32::from(wait)) {
                Err(RecvTimeoutError::Timeout) if wait && !interrupt::requested() => {}
                Err(RecvTimeoutError::Timeout) => return None,
                answer => {
                    *is_open = false;
                    return answer.ok();
                }
            }
        }
    }
}
