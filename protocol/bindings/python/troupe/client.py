"""Direct a show that was started with `troupe --listen PORT`."""

import itertools
import json
import os
import socket
import sys
import time
from collections import deque
from collections.abc import Iterator
from contextlib import ExitStack
from pathlib import Path
from typing import Any, Literal, TypedDict, cast

from websockets.exceptions import ConnectionClosed, InvalidStatus
from websockets.sync.client import connect

__all__ = ["Client", "Event", "EventName", "ModelStatus", "ShowError", "Status"]

File = str | os.PathLike[str]
EventName = Literal[
    "gesture-ended",
    "speech-started",
    "speech-ended",
    "motion-ended",
    "model-loaded",
    "model-failed",
    "worker-restarted",
    "scene-changed",
    "hotkey-pressed",
]


class _Named(TypedDict):
    event: EventName


class Event(_Named, total=False):
    model: str
    interrupted: bool
    error: str
    keys: str


class ModelStatus(TypedDict):
    name: str
    state: Literal["loading", "running", "restarting", "quarantined", "failed"]
    restarts: int
    last_error: str | None


class Status(TypedDict):
    """The keys that programs use most. `troupe ctl status --json` shows all."""

    motion_frame: float
    paused: bool
    length: float
    errors: list[str]
    models: list[ModelStatus]


class ShowError(Exception):
    """The show has refused something, and says why."""


def _own_token() -> str:
    if token := os.environ.get("TROUPE_TOKEN"):
        return token.strip()
    if sys.platform == "win32":
        settings = Path(os.environ["APPDATA"])
    elif sys.platform == "darwin":
        settings = Path.home() / "Library" / "Application Support"
    else:
        settings = Path(os.environ.get("XDG_CONFIG_HOME") or Path.home() / ".config")
    return (settings / "troupe" / "token").read_text(encoding="utf-8-sig").strip()


class Client:
    """One connection, for one thread. Without a token it takes the one of this computer's user."""

    def __init__(self, port: int, host: str = "127.0.0.1", token: str | None = None) -> None:
        headers = {"Authorization": f"Bearer {token or _own_token()}"}
        # websockets would otherwise go through the system's proxy, even to this computer.
        direct = socket.create_connection((host.strip("[]"), port), timeout=10)
        direct.settimeout(None)
        self._opened = ExitStack()
        try:
            connection = connect(
                f"ws://{host}:{port}",
                sock=direct,
                additional_headers=headers,
                max_size=None,
                max_queue=4096,
            )
            self._socket = self._opened.enter_context(connection)
        except InvalidStatus as refusal:
            raise ShowError("the token is wrong. `troupe token` prints it") from refusal
        self._ids = itertools.count()
        self._events: deque[Event] = deque(maxlen=4096)
        self.call("events")

    def __enter__(self) -> "Client":
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        self._opened.close()

    def _receive(self, timeout: float | None) -> dict[str, Any]:
        message: dict[str, Any] = json.loads(self._socket.recv(timeout))
        if message.get("method") == "event":
            self._events.append(message["params"])
        return message

    def call(self, method: str, **params: object) -> object:
        """Any command of `troupe ctl`, with its arguments by name."""
        number = next(self._ids)
        call = {"jsonrpc": "2.0", "id": number, "method": method, "params": params}
        # The show has another working folder.
        self._socket.send(json.dumps(call, default=os.path.abspath))
        while (answer := self._receive(None)).get("id") != number:
            pass
        if "error" in answer:
            raise ShowError(answer["error"]["message"])
        return answer["result"]

    def events(self, timeout: float | None = None) -> Iterator[Event]:
        """All since the connection was made. Raises TimeoutError after `timeout` seconds."""
        end = None if timeout is None else time.monotonic() + timeout
        while True:
            while self._events:
                yield self._events.popleft()
            try:
                self._receive(None if end is None else max(0.0, end - time.monotonic()))
            except ConnectionClosed:
                return

    def wait_for(
        self, name: EventName, model: str | None = None, timeout: float | None = None
    ) -> Event:
        """The next such event. Those before it are dropped."""
        for event in self.events(timeout):
            if event["event"] == name and model in (None, event.get("model")):
                return event
        raise ShowError("the show has ended")

    def status(self) -> Status:
        return cast(Status, self.call("status"))

    def gesture(self, model: str, motion: File, *, wait: bool = False) -> None:
        """Plays a motion once over whatever else moves the model, and fades back."""
        self.call("gesture", name=model, motion=Path(motion), wait=wait)

    def say(self, model: str, sound: File, *, wait: bool = False, interrupt: bool = False) -> None:
        """Plays a sound with lips, after what the model is saying already."""
        self.call("say", name=model, sound=Path(sound), wait=wait, interrupt=interrupt)

    def hush(self, model: str) -> None:
        self.call("hush", name=model)

    def express(self, model: str, expression: str | None, weight: float = 1.0) -> None:
        """Fades to an expression or a morph, or with None back."""
        self.call("express", name=model, expression=expression, weight=weight)

    def motion(self, model: str, *motions: File) -> None:
        """Cross-fades to other motions, or with none to rest."""
        self.call("motion", name=model, motions=[Path(motion) for motion in motions])

    def change(self, key: str, value: str | None, model: str | None = None) -> None:
        """Sets a key of the scene to a value, which is written as in a scene file."""
        self.call("change", key=key, value=value, model=model)

    def pause(self) -> None:
        self.call("pause")

    def play(self) -> None:
        self.call("play")

    def seek(self, frame: float) -> None:
        self.call("seek", frame=frame)

    def screenshot(self, file: File) -> None:
        self.call("screenshot", file=Path(file))
