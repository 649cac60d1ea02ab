#!/usr/bin/env python3
"""The dancer turns to jelly: each bone trails its place on a spring, the more the higher it is.

`options = { wobble = 1 }` says how much, and so does `troupe ctl set NAME wobble 2`.
"""

import numpy as np

import troupe

STIFFNESS, DAMPING, TICK = 160, 5, 1 / 60


class Jelly(troupe.Simulation):
    def __init__(self, rig: troupe.Rig) -> None:
        self.wobble = float(rig.options.get("wobble", 1))
        heights = rig.rest[:, 1, 3:].clip(0)
        self.looseness = heights / heights.max(initial=1e-6)
        # Where each bone's spring has got to, and how fast it moves.
        self.state = np.zeros((2, len(heights), 3), np.float32)

    def before_physics(self, step: troupe.Step, pose: troupe.Pose) -> None:
        if values := step.input(troupe.InputKind.VALUE, "wobble"):
            self.wobble = values[0]
        wanted, (place, velocity) = pose.bones[:, :, 3], self.state
        if step.reset:
            place[:], velocity[:] = wanted, 0
        velocity += (STIFFNESS * (wanted - place) - DAMPING * velocity) * TICK
        place += velocity * TICK
        wanted += (place - wanted) * self.looseness * self.wobble

    def save(self) -> bytes:
        return self.state.tobytes()

    def restore(self, state: bytes) -> None:
        self.state[:] = np.frombuffer(state, np.float32).reshape(self.state.shape)


if __name__ == "__main__":
    troupe.main(Jelly)
