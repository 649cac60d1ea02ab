//! JSON-RPC 2.0 for one client: each command is a method, with its arguments by name.

use std::sync::mpsc::{Receiver, TryRecvError};
use std::time::Instant;

use serde_json::{Value, json};

use super::dispatch::dispatch;
use super::wire::Outcome;
use crate::events::ShowEvent;
use crate::request::{Answer, ENDED, Request};
use crate::show::Client;

/// Calls a second, which is also how many may come at once.
const RATE: f64 = 200.0;
const MOST_UNANSWERED: usize = 128;

const PARSE_ERROR: i32 = -32700;
const INVALID_REQUEST: i32 = -32600;
const NO_SUCH_METHOD: i32 = -32601;
const INVALID_PARAMS: i32 = -32602;
const FAILED: i32 = -32000;
const TOO_MANY: i32 = -32001;

type Failure = (i32, String);

enum Progress {
    Awaited(Receiver<Result<Answer, String>>),
    Done(Result<Value, Failure>),
}

struct Call {
    /// A notification has none, and gets no answer.
    id: Option<Value>,
    progress: Progress,
}

pub(super) struct Session {
    client: Client,
    /// The calls of each message, and whether it is a batch.
    unanswered: Vec<(Vec<Call>, bool)>,
    events: Option<Receiver<ShowEvent>>,
    /// How many calls it may still make, and when that was so.
    allowance: (f64, Instant),
}

impl Session {
    pub fn new(client: Client) -> Self {
        Self {
            client,
            unanswered: Vec::new(),
            events: None,
            allowance: (RATE, Instant::now()),
        }
    }

    pub fn receive(&mut self, message: &[u8]) {
        let calls = match serde_json::from_slice(message) {
            Ok(Value::Array(calls)) if (1..=MOST_UNANSWERED).contains(&calls.len()) => {
                (calls.into_iter().map(|it| self.call(it)).collect(), true)
            }
            Ok(call) => (vec![self.call(call)], false),
            Err(error) => (
                vec![Call {
                    id: Some(Value::Null),
                    progress: Progress::Done(Err((PARSE_ERROR, error.to_string()))),
                }],
                false,
            ),
        };
        self.unanswered.push(calls);
    }

    fn call(&mut self, call: Value) -> Call {
        let started = self
            .admit()
            .and_then(|()| request_of(&call))
            .map(|it| dispatch(it, &self.client));
        let id = call
            .get("id")
            .cloned()
            .or(matches!(started, Err((INVALID_REQUEST, _))).then_some(Value::Null));
        Call {
            id,
            progress: started
                .map_or_else(|failure| Progress::Done(Err(failure)), Progress::Awaited),
        }
    }

    fn admit(&mut self) -> Result<(), Failure> {
        let (left, since) = &mut self.allowance;
        *left = (*left
            + RATE
                * std::mem::replace(since, Instant::now())
                    .elapsed()
                    .as_secs_f64())
        .min(RATE);
        if *left < 1.0
            || self.unanswered.iter().map(|it| it.0.len()).sum::<usize>() >= MOST_UNANSWERED
        {
            return Err((
                TOO_MANY,
                format!(
                    "too many calls. Make at most {RATE} a second, with {MOST_UNANSWERED} unanswered"
                ),
            ));
        }
        *left -= 1.0;
        Ok(())
    }

    pub fn is_idle(&self) -> bool {
        self.unanswered.is_empty() && self.events.is_none()
    }

    /// Never waits. Returns what is to be sent, and whether events have been lost, which ends the session.
    pub fn poll(&mut self) -> (Vec<Value>, bool) {
        for call in self.unanswered.iter_mut().flat_map(|it| &mut it.0) {
            let Progress::Awaited(answer) = &call.progress else {
                continue;
            };
            call.progress = Progress::Done(match answer.try_recv() {
                Err(TryRecvError::Empty) => continue,
                Err(TryRecvError::Disconnected) => Err((FAILED, ENDED.into())),
                Ok(Ok(Answer::Events(events))) => {
                    self.events.get_or_insert(events);
                    Ok(Value::Null)
                }
                Ok(answer) => answer
                    .map(|it| json!(Outcome::of(it)))
                    .map_err(|it| (FAILED, it)),
            });
        }
        let done = self.unanswered.extract_if(.., |it| {
            it.0.iter()
                .all(|it| matches!(it.progress, Progress::Done(_)))
        });
        let mut messages = Vec::from_iter(done.filter_map(|(calls, is_batch)| {
            let mut answers = Vec::from_iter(calls.into_iter().filter_map(Call::into_answer));
            if is_batch && !answers.is_empty() {
                Some(answers.into())
            } else {
                answers.pop()
            }
        }));
        while let Some(events) = &self.events {
            match events.try_recv() {
                Ok(event) => {
                    messages.push(json!({"jsonrpc": "2.0", "method": "event", "params": event}))
                }
                Err(error) => return (messages, error == TryRecvError::Disconnected),
            }
        }
        (messages, false)
    }
}

impl Call {
    fn into_answer(self) -> Option<Value> {
        match self.progress {
            Progress::Done(Ok(result)) => {
                Some(json!({"jsonrpc": "2.0", "id": self.id?, "result": result}))
            }
            Progress::Done(Err((code, message))) => Some(
                json!({"jsonrpc": "2.0", "id": self.id?, "error": {"code": code, "message": message}}),
            ),
            Progress::Awaited(_) => None,
        }
    }
}

fn request_of(call: &Value) -> Result<Request, Failure> {
    let method = call["method"].as_str().filter(|_| call["jsonrpc"] == "2.0");
    let method = method.ok_or((INVALID_REQUEST, format!("expected \"jsonrpc\": \"2.0\" and a \"method\", or a list of up to {MOST_UNANSWERED} such calls")))?;
    if !<Request as clap::Subcommand>::has_subcommand(method) {
        return Err((
            NO_SUCH_METHOD,
            format!("there is no method \"{method}\". `troupe ctl help` lists them"),
        ));
    }
    let mut fields = match &call["params"] {
        Value::Object(fields) => fields.clone(),
        none if none.is_null() || *none == json!([]) => Default::default(),
        _ => return Err((INVALID_PARAMS, "give the params by name".into())),
    };
    fields.insert("command".into(), method.into());
    let request: Request = serde_json::from_value(fields.into())
        .map_err(|error| (INVALID_PARAMS, error.to_string()))?;
    match request.non_finite_number() {
        Some(_) => Err((INVALID_PARAMS, "a number is too large".into())),
        None => Ok(request),
    }
}
