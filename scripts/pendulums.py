"""Balances an inverted pendulum, and a chain of three, with each controller, and plots how far they lean.

Every joint has a motor. They start tilted, and halfway through a steady wind begins to blow.
"""

import argparse
import os
from pathlib import Path

import mujoco
import numpy as np
import pyqtgraph as pg

from beastwright.core.vectors import Floats
from beastwright.rig.physics import PD, PID, FuzzyControl
from beastwright.rig.physics.controllers import Controller

SECONDS, STEP = 6.0, 0.001
TILT, WIND = 0.25, 1.0  # radians, and newtons on each rod
ROD = 0.5  # metres long, and 1 kg
COLOURS = {"PD": "#3b78d8", "PID": "#e08a1e", "Fuzzy": "#2f9e5b"}


def controllers(rods: int) -> dict[str, Controller]:
    """Gains go by the torque that topples each joint, for each radian that it leans."""
    load = 9.81 * ROD * np.arange(rods, 0, -1) ** 2 / 2
    p, d, most = 6 * load, 0.7 * load * np.arange(rods, 0, -1) ** 0.8, 3 * load
    return {"PD": PD(p, d, most), "PID": PID(p, 1.2 * p, d, most), "Fuzzy": FuzzyControl(0.3, most / d / 1.6, most)}


def leaning(rods: int, controller: Controller) -> Floats:
    """The degrees by which the top is off upright, at each step."""
    spec = mujoco.MjSpec()
    spec.option.timestep, body = STEP, spec.worldbody
    for rod in range(rods):
        body = body.add_body(pos=(0, 0, ROD * bool(rod)))
        body.add_joint(axis=(0, 1, 0), armature=0.02)
        body.add_geom(type=mujoco.mjtGeom.mjGEOM_CAPSULE, fromto=(0, 0, 0, 0, 0, ROD), size=(0.02, 0, 0), mass=1)
    model = spec.compile()
    data, angles = mujoco.MjData(model), []
    data.qpos[0] = TILT
    while data.time < SECONDS:
        data.xfrc_applied[1:, 0] = WIND * (data.time > SECONDS / 2)
        data.qfrc_applied[:] = controller(-data.qpos, -data.qvel, STEP)
        mujoco.mj_step(model, data)
        angles.append(data.qpos.sum())
    return np.degrees(angles)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--out", type=Path, default=Path("pendulums.png"))
    out = parser.parse_args().out
    os.environ.setdefault("QT_QPA_PLATFORM", "offscreen")
    pg.mkQApp()
    pg.setConfigOptions(antialias=True, background="w", foreground="#333")
    page = pg.GraphicsLayoutWidget(size=(1000, 320))
    for rods, title in ((1, "One pendulum"), (3, "A chain of three")):
        plot = page.addPlot(title=title, labels={"left": "Lean of the top (degrees)", "bottom": "Seconds"})
        plot.addLegend(offset=(-10, 10))
        plot.showGrid(y=True, alpha=0.15)
        for name, controller in controllers(rods).items():
            angles = leaning(rods, controller)
            plot.plot(STEP * np.arange(len(angles)), angles, pen=pg.mkPen(COLOURS[name], width=2), name=name)
            print(f"{title}, {name}: {angles[len(angles) // 2 - 1]:.2f}° in the calm, {angles[-1]:.2f}° in the wind")
    page.show()
    pg.mkQApp().processEvents()
    page.grab().save(str(out))


if __name__ == "__main__":
    main()
