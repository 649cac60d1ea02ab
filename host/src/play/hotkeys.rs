//! The scene's hotkeys: from the system where it tells of them, and otherwise from the window.

use std::sync::mpsc::{self, Sender};

use global_hotkey::hotkey::{Code, HotKey, Modifiers};
use global_hotkey::{GlobalHotKeyEvent, GlobalHotKeyManager, HotKeyState};
use troupe_document::{Hotkey, Name};
use winit::event::WindowEvent;
use winit::keyboard::PhysicalKey;

use crate::{log, threads};

type Binding = (HotKey, Name);

/// The keys that are taken from all other programs.
#[derive(Default)]
struct Claims {
    manager: Option<GlobalHotKeyManager>,
    held: Vec<HotKey>,
}

impl Claims {
    fn set(&mut self, wanted: Vec<Binding>) {
        if self.manager.is_none() && !wanted.is_empty() {
            self.manager = GlobalHotKeyManager::new().ok();
        }
        let Some(manager) = &self.manager else { return };
        for key in self
            .held
            .extract_if(.., |key| wanted.iter().all(|it| it.0 != *key))
        {
            let _ = manager.unregister(key);
        }
        for (key, name) in wanted {
            if self.held.contains(&key) {
                continue;
            }
            match manager.register(key) {
                Ok(()) => self.held.push(key),
                Err(error) => log::warn(format_args!(
                    "the hotkey {} works only in this window: {error}",
                    *name
                )),
            }
        }
    }
}

#[derive(Default)]
pub struct Hotkeys {
    written: Vec<Name>,
    bindings: Vec<Binding>,
    /// Windows and macOS want them made on the window's thread. X11 takes its time, and so has a thread.
    claims: Claims,
    x11: Option<Sender<Vec<Binding>>>,
    modifiers: Modifiers,
}

/// A key that types must stay free for other programs.
fn may_claim(key: &HotKey) -> bool {
    let name = key.key.to_string();
    let is_spare = name.starts_with("Numpad")
        || name
            .strip_prefix('F')
            .is_some_and(|it| it.parse::<u8>().is_ok());
    is_spare || !(key.mods - Modifiers::SHIFT).is_empty()
}

impl Hotkeys {
    pub fn follow(&mut self, hotkeys: &[Hotkey]) {
        if hotkeys.iter().map(|it| &it.keys).eq(&self.written) {
            return;
        }
        self.written = hotkeys.iter().map(|it| it.keys.clone()).collect();
        let parse = |name: &Name| {
            let unknown = |_| {
                log::warn(format_args!(
                    "the hotkey \"{}\" is not understood. Write it like Ctrl+Alt+1, F9 or Numpad5",
                    **name
                ))
            };
            Some((name.trim().parse().map_err(unknown).ok()?, name.clone()))
        };
        self.bindings = self
            .written
            .iter()
            .filter(|it| !it.is_empty())
            .filter_map(parse)
            .collect();
        let wanted = Vec::from_iter(self.bindings.iter().filter(|it| may_claim(&it.0)).cloned());
        if !cfg!(target_os = "linux") {
            return self.claims.set(wanted);
        }
        let x11 = self.x11.get_or_insert_with(|| {
            let (sender, wishes) = mpsc::channel();
            let _ = threads::spawn("hotkeys", move || {
                let mut claims = Claims::default();
                wishes.into_iter().for_each(|it| claims.set(it));
            });
            sender
        });
        let _ = x11.send(wanted);
    }

    /// Those that the system has told of since the last call, as the scene spells them.
    pub fn pressed(&self) -> Vec<String> {
        let presses = GlobalHotKeyEvent::receiver()
            .try_iter()
            .filter(|it| it.state() == HotKeyState::Pressed);
        presses
            .filter_map(|press| {
                Some(
                    self.bindings
                        .iter()
                        .find(|it| it.0.id() == press.id())?
                        .1
                        .to_string(),
                )
            })
            .collect()
    }

    /// The hotkey that this event presses. A key that the system tells of never reaches a window.
    pub fn hear(&mut self, event: &WindowEvent) -> Option<String> {
        match event {
            WindowEvent::ModifiersChanged(modifiers) => {
                let held = modifiers.state();
                let all = [
                    (held.control_key(), Modifiers::CONTROL),
                    (held.shift_key(), Modifiers::SHIFT),
                    (held.alt_key(), Modifiers::ALT),
                    (held.super_key(), Modifiers::META),
                ];
                self.modifiers = all.into_iter().filter(|it| it.0).map(|it| it.1).collect();
                None
            }
            WindowEvent::KeyboardInput {
                event,
                is_synthetic: false,
                ..
            } if event.state.is_pressed() && !event.repeat => {
                let PhysicalKey::Code(code) = event.physical_key else {
                    return None;
                };
                let code: Code = format!("{code:?}").parse().ok()?;
                Some(
                    self.bindings
                        .iter()
                        .find(|it| it.0.matches(self.modifiers, code))?
                        .1
                        .to_string(),
                )
            }
            _ => None,
        }
    }
}
