"""Write a simulation for Troupe: subclass `Simulation`, and pass the class to `main`."""

import ctypes
import io
import os
import sys
import traceback
from collections.abc import Callable
from typing import NoReturn, ParamSpec, TypeVar

from . import _c
from ._model import Input, InputKind, Pose, Rig, Step

__all__ = ["Input", "InputKind", "Pose", "Rig", "Simulation", "Step", "main"]

_P = ParamSpec("_P")
_R = TypeVar("_R")


class Simulation:
    """Changes the poses that the model's motions and physics make. Override what you need."""

    def __init__(self, rig: Rig) -> None:
        """The place to load files, open sockets and import large packages."""

    def before_physics(self, step: Step, pose: Pose) -> None:
        """Changes the pose that the model's motions made. Hair and cloth then follow it."""

    def after_physics(self, step: Step, pose: Pose) -> None:
        """Has the last word on the pose."""

    def save(self) -> bytes | None:
        """The whole state, which earns invisible restarts. With no state, that is `b""`."""
        return None

    def restore(self, state: bytes) -> None:
        """Takes back a state from `save`."""


def _reporting(call: Callable[_P, _R]) -> Callable[_P, _R]:
    """No exception can pass through C, so it ends the worker and goes to the status."""

    def guarded(*args: _P.args, **kwargs: _P.kwargs) -> _R:
        try:
            return call(*args, **kwargs)
        except BaseException as error:
            frames = error.__traceback__
            while frames and frames.tb_frame.f_code.co_filename == __file__:
                frames = frames.tb_next
            lines = traceback.format_exception(type(error), error, frames)
            _c.library.troupe_fail("".join(lines).encode(errors="replace"))
            raise

    return guarded


class _Calls:
    """The C library's calls, on their way to a simulation."""

    def __init__(self, kind: type[Simulation]) -> None:
        self.kind = kind

    def create(self, rig: int) -> None:
        self.rig = Rig(rig)
        self.simulation = self.kind(self.rig)

    def stage(self, name: str) -> object:
        def call(_: int, step: int, address: int) -> None:
            pose = Pose(self.rig, address)
            getattr(self.simulation, name)(Step(step), pose)
            pose._address = 0

        overridden = getattr(self.kind, name) is not getattr(Simulation, name)
        return _c.Stage(_reporting(call)) if overridden else _c.Stage()

    def save(self, _: int, state: int, size: int) -> bool:
        saved = self.simulation.save()
        if saved is None:
            return False
        self.saved = ctypes.create_string_buffer(saved, len(saved))
        ctypes.c_void_p.from_address(state).value = ctypes.addressof(self.saved)
        ctypes.c_size_t.from_address(size).value = len(saved)
        return True

    def restore(self, _: int, state: int, size: int) -> bool:
        self.simulation.restore(ctypes.string_at(state, size))
        return True


def main(
    simulation: type[Simulation],
    *,
    live: bool = False,
    network: bool = False,
    write_files: bool = False,
    startup_seconds: float = 3,
    memory_mb: int = 2048,
) -> NoReturn:
    """The whole of a plugin's program.

    It serves the host that started it, or with the argument `run` plays a model by itself. A `live`
    plugin steps just ahead of the clock and gets live input, instead of running ahead. Files can
    always be read, since Python imports as it goes.
    """
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(line_buffering=True)
    calls = _Calls(simulation)
    plugin = _c.Plugin(
        size=ctypes.sizeof(_c.Plugin),
        needs=_c.READ_FILES | _c.LIVE * live | _c.NETWORK * network | _c.WRITE_FILES * write_files,
        startup_ms=round(startup_seconds * 1000),
        memory_mb=memory_mb,
        create=_c.Create(_reporting(calls.create)),
        before_physics=calls.stage("before_physics"),
        after_physics=calls.stage("after_physics"),
        save=_c.Save(_reporting(calls.save)),
        restore=_c.Restore(_reporting(calls.restore)),
    )
    arguments = (ctypes.c_char_p * len(sys.argv))(*map(os.fsencode, sys.argv))
    sys.exit(_c.library.troupe_main(plugin, len(arguments), arguments))
