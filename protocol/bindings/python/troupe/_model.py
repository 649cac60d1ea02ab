"""What a simulation is given: the rig, and for each tick a step and a pose."""

import ctypes
import enum
import json
import math
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from . import _c


def _floats(address: int, *shape: int) -> NDArray[np.float32]:
    memory = (ctypes.c_float * math.prod(shape)).from_address(address)
    return np.frombuffer(memoryview(memory), np.float32).reshape(shape)


class Rig:
    """The model, in its file's own axes and units."""

    def __init__(self, address: int) -> None:
        self._address = address
        rig = _c.Rig.from_address(address)
        self.options: dict[str, Any] = json.loads(rig.options)
        """The model's `options` in the scene."""
        self.bone_names: list[str] = [name.decode() for name in rig.bone_names[: rig.bone_count]]
        self.morph_names: list[str] = [name.decode() for name in rig.morph_names[: rig.morph_count]]
        self.parents: NDArray[np.int32] = np.array(rig.parents[: rig.bone_count], np.int32)
        """-1 for a root. A parent may come after its child."""
        self.rest: NDArray[np.float32] = np.array(
            rig.rest[: 12 * rig.bone_count], np.float32
        ).reshape(-1, 3, 4)
        """As the bones of a pose."""
        self.to_stage: NDArray[np.float32] = np.array(rig.to_stage, np.float32)
        """The factors that take model space to the stage, where a unit is about 8 cm."""

    def bone(self, name: str) -> int:
        """By its own name, or by VRM's for that part of a body: "head", "leftHand"."""
        return _found(_c.library.troupe_find_bone(self._address, name.encode()), "bone", name)

    def morph(self, name: str) -> int:
        """By its own name, or by VRM's for that expression: "blink", "aa"."""
        return _found(_c.library.troupe_find_morph(self._address, name.encode()), "morph", name)


def _found(index: int, what: str, name: str) -> int:
    if index < 0:
        raise LookupError(f"this model has no {what} {name!r}")
    return index


class Pose:
    """Views of the worker's own memory. Write into them; copy what must outlast the call."""

    __slots__ = ("_address", "_bones", "_morphs", "_rig")

    def __init__(self, rig: Rig, address: int) -> None:
        pose = _c.Pose.from_address(address)
        self._rig, self._address = rig, address
        self._bones = _floats(pose.bones, len(rig.bone_names), 3, 4)
        self._morphs = _floats(pose.morphs, len(rig.morph_names))

    @property
    def bones(self) -> NDArray[np.float32]:
        """A 3×4 matrix in model space for each bone. `bones[:, :, 3]` are their positions."""
        return self._bones

    @property
    def morphs(self) -> NDArray[np.float32]:
        """A weight for each morph."""
        return self._morphs

    def move_bone(
        self,
        bone: int,
        rotation: Iterable[float] = (0, 0, 0, 1),
        offset: Iterable[float] = (0, 0, 0),
    ) -> None:
        """Turns a bone about its own origin and then moves it, with all that hangs from it.

        `rotation` is a unit quaternion (x, y, z, w). Both it and `offset` are in model space.
        """
        if not self._address:
            raise RuntimeError("this pose was for an earlier call")
        turn, shift = (ctypes.c_float * 4)(*rotation), (ctypes.c_float * 3)(*offset)
        _c.library.troupe_move_bone(self._rig._address, self._address, bone, turn, shift)


class InputKind(enum.IntEnum):
    CAMERA = 1
    KEY = 2
    POINTER = 3
    POINTER_BUTTON = 4
    GAMEPAD_AXIS = 5
    GAMEPAD_BUTTON = 6
    SPEED = 7
    VALUE = 8


@dataclass(frozen=True)
class Input:
    """How something now stands. `kind` may be one that `InputKind` lacks."""

    kind: int
    target: int
    values: tuple[float, ...]


class Step:
    """One tick, of 60 in a second."""

    def __init__(self, address: int) -> None:
        step = _c.Step.from_address(address)
        self.tick: int = step.tick
        self.frame: float = step.frame
        """The show's motion frame, of 30 in a second."""
        self.speed: float = step.speed
        """1 is normal and 0 is paused."""
        self.reset: bool = step.reset
        """A start or a seek: forget the past."""
        self.inputs: list[Input] = [
            Input(it.kind, it.target, tuple(it.values)) for it in step.inputs[: step.input_count]
        ]
        """What arrived since the step before."""

    def input(self, kind: InputKind, target: str | int = 0) -> tuple[float, ...] | None:
        """The values of the last such input of this step. A key, button or value has a name."""
        if isinstance(target, str):
            target = _c.library.troupe_id(target.encode())
        found = (it for it in reversed(self.inputs) if (it.kind, it.target) == (kind, target))
        return next((it.values for it in found), None)
