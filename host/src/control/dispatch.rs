//! Hands a client's request to the show. What has to wait for the disk is done on the client's own thread.

use std::path::PathBuf;
use std::sync::mpsc::{self, Receiver};

use anyhow::{Result, anyhow};

use crate::contents::Found;
use crate::editor::{EditCommand, Recipient};
use crate::request::{Answer, Request, answer};
use crate::show::{Client, Command};
use crate::{overwrite, partial};

pub(super) fn dispatch(request: Request, client: &Client) -> Receiver<Result<Answer, String>> {
    match request {
        Request::Screenshot { file } => {
            let (reply, outcome) = mpsc::channel();
            answer(&reply, screenshot(file, client).map(|()| Answer::Done));
            outcome
        }
        Request::Open { files, to } => {
            let files = files
                .into_iter()
                .map(Found::at)
                .flat_map(Found::into_incoming);
            client.post(EditCommand::Open(
                files.collect(),
                to.map_or(Recipient::Dancers, Recipient::Named),
            ))
        }
        other => client.post(other),
    }
}

fn screenshot(file: PathBuf, client: &Client) -> Result<()> {
    let ask = |command| client.ask(command).map_err(|error| anyhow!(error));
    partial::check_png_name(&file)?;
    if let Answer::Files(inputs) = ask(Command::ListFiles)? {
        overwrite::spare_inputs([file.clone()], &inputs)?;
    }
    match ask(Request::Screenshot { file: file.clone() }.into())? {
        Answer::Picture(readback, size) => partial::save_png(&file, &readback.wait()?, size),
        _ => Err(anyhow!("the show gave no picture")),
    }
}
