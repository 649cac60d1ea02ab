//! Sends commands to one worker, from a thread that may block without harm.

use std::collections::HashSet;
use std::error::Error;
use std::sync::Arc;
use std::sync::mpsc::Receiver;

use ipc_channel::ipc::IpcSender;
use troupe_protocol::message::{Command, Growing};
use troupe_protocol::os::{self, Courier};
use troupe_protocol::region::Region;

use super::assignment::Assignment;
use crate::schedule::Scheduled;

pub enum Order {
    Follow(Vec<Scheduled>),
    Wake,
}

pub struct Dispatcher {
    pub assignment: Arc<Assignment>,
    pub region: Arc<Region>,
    pub courier: Courier,
}

impl Dispatcher {
    /// Ends when the worker or its link is gone. The watchdog notices whatever goes wrong here.
    pub fn run(mut self, greeted: &Receiver<String>, orders: &Receiver<Order>) {
        let Ok(server) = greeted.recv() else { return };
        // `connect` panics on a NUL.
        if !server.contains('\0') {
            let _ = self.send_all(&server, orders);
            os::forget_server(&server);
        }
    }

    fn send_all(&mut self, server: &str, orders: &Receiver<Order>) -> Result<(), Box<dyn Error>> {
        let commands = IpcSender::connect(server.to_owned())?;
        os::forget_server(server);
        let send = |command| commands.send(Growing::new(&command));
        send(Command::Open {
            rig: self.courier.give_pack(&self.assignment.model.sealed_rig)?,
            region: self.courier.give_words(self.region.memory())?,
            options: self.assignment.options.clone(),
            phase: self.assignment.phase,
            exact: self.assignment.exact,
        })?;
        let mut held = HashSet::new();
        for order in orders {
            send(match order {
                Order::Follow(plans) => self.follow(&plans, &mut held)?,
                Order::Wake => Command::Wake,
            })?;
        }
        Ok(())
    }

    fn follow(&mut self, plans: &[Scheduled], held: &mut HashSet<u64>) -> std::io::Result<Command> {
        let had = std::mem::take(held);
        let mut give = |id: u64, pack| {
            (held.insert(id) && !had.contains(&id))
                .then(|| self.courier.give_pack(pack).map(|ticket| (id, ticket)))
        };
        let neighbours = || plans.iter().flat_map(|scheduled| &scheduled.neighbours);
        let clips = plans
            .iter()
            .flat_map(|it| &it.clips)
            .chain(neighbours().flat_map(|it| &it.1));
        let new_clips = clips
            .filter_map(|it| give(it.id, &it.sealed_clip))
            .collect::<Result<_, _>>()?;
        let new_rigs = neighbours()
            .filter_map(|(it, _)| give(it.id, &it.sealed_rig))
            .collect::<Result<_, _>>()?;
        let plans = plans.iter().map(|scheduled| {
            (
                Growing::new(&scheduled.plan),
                scheduled.clips.iter().map(|clip| clip.id).collect(),
            )
        });
        Ok(Command::Follow {
            plans: plans.collect(),
            new_clips,
            new_rigs,
        })
    }
}
