//! Drags files onto a window as a file manager does, by the XDND protocol.

use std::path::PathBuf;

use x11rb::connection::Connection;
use x11rb::protocol::Event;
use x11rb::protocol::xproto::{
    ClientMessageEvent, ConnectionExt, EventMask, PropMode, SELECTION_NOTIFY_EVENT,
    SelectionNotifyEvent, Window, WindowClass,
};
use x11rb::rust_connection::RustConnection;
use x11rb::wrapper::ConnectionExt as _;
use x11rb::{CURRENT_TIME, NONE};

use super::wait_for;

const VERSION: u32 = 5;

/// Files that are held over a window.
pub struct Drag {
    server: RustConnection,
    source: Window,
    target: Window,
}

impl Drag {
    pub fn over(display: &str, target: Window, files: impl Iterator<Item = PathBuf>) -> Self {
        let (server, _) = RustConnection::connect(Some(display)).unwrap();
        let (source, root) = (server.generate_id().unwrap(), server.setup().roots[0].root);
        let (class, plain) = (WindowClass::INPUT_ONLY, Default::default());
        (server.create_window(0, source, root, 0, 0, 1, 1, 0, class, 0, &plain)).unwrap();
        let drag = Self {
            server,
            source,
            target,
        };
        let (server, selection) = (&drag.server, drag.atom("XdndSelection"));
        (server.set_selection_owner(source, selection, CURRENT_TIME)).unwrap();
        drag.tell(
            "XdndEnter",
            [VERSION << 24, drag.atom("text/uri-list"), NONE, NONE],
        );
        drag.tell(
            "XdndPosition",
            [0, 0, CURRENT_TIME, drag.atom("XdndActionCopy")],
        );

        let asked = wait_for("the window to ask for the files", || {
            match server.poll_for_event().unwrap()? {
                Event::SelectionRequest(asked) => Some(asked),
                _ => None,
            }
        });
        let uri = |file: PathBuf| format!("file://{}\r\n", file.display()).replace(' ', "%20");
        let list = String::from_iter(files.map(uri));
        let (requestor, property, target) = (asked.requestor, asked.property, asked.target);
        (server.change_property8(
            PropMode::REPLACE,
            requestor,
            property,
            target,
            list.as_bytes(),
        ))
        .unwrap();
        let answer = SelectionNotifyEvent {
            response_type: SELECTION_NOTIFY_EVENT,
            sequence: 0,
            time: asked.time,
            requestor,
            selection,
            target,
            property,
        };
        drag.send(answer);
        drag
    }

    pub fn let_go(self) {
        self.tell("XdndDrop", [0, CURRENT_TIME, 0, 0]);
        let finished = self.atom("XdndFinished");
        wait_for("the window to take the files", || {
            let event = self.server.poll_for_event().unwrap()?;
            matches!(event, Event::ClientMessage(message) if message.type_ == finished)
                .then_some(())
        });
    }

    fn atom(&self, name: &str) -> u32 {
        let asked = self.server.intern_atom(false, name.as_bytes()).unwrap();
        asked.reply().unwrap().atom
    }

    fn tell(&self, message: &str, [a, b, c, d]: [u32; 4]) {
        let data = [self.source, a, b, c, d];
        self.send(ClientMessageEvent::new(
            32,
            self.target,
            self.atom(message),
            data,
        ));
    }

    fn send(&self, event: impl Into<[u8; 32]>) {
        let sent = (self.server).send_event(false, self.target, EventMask::NO_EVENT, event);
        sent.unwrap().check().unwrap();
    }
}
