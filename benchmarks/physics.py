"""Whether random creatures stand, fall and survive pushes, and how fast they simulate."""

import argparse
import math
import time
from concurrent.futures import ProcessPoolExecutor

import mujoco
import numpy as np

from beastwright.core import BeastwrightError, generate, load_archetype
from beastwright.rig.animation.poses import ClipSampler
from beastwright.rig.physics import PhysicsOptions
from beastwright.rig.physics.bake_to_keys import baked
from beastwright.rig.physics.behaviour_loader import load_behaviour
from beastwright.rig.physics.simulation import Simulation
from beastwright.rig.skinned_mesh import build_skinned_mesh


def ran(creature, behaviour, seconds, **options):
    run = Simulation(creature, load_behaviour(behaviour), PhysicsOptions(**options))
    for _ in range(round(30 * seconds)):
        run.advance()
    return run


def upright(run):
    return run.puppet.tilt < 0.2 and run.puppet.centre[1] > 0.9 * run.puppet.height


def trial(creature):
    """The depth is of the finished skin in the baked clip's last frame, against the creature's longest side."""
    try:
        standing, fallen = ran(creature, "stand", 10), ran(creature, "ragdoll", 6)
    except BeastwrightError:
        return None
    skinned_mesh, clip = build_skinned_mesh(creature.genome), baked(fallen, fallen.frames, False)
    moves = skinned_mesh.skeleton.skin_matrices(
        fallen.rig.world_pose(ClipSampler(fallen.rig, clip).at(np.array([170.0, 180.0])))
    )
    before, skin = (skinned_mesh.weights.deform(skinned_mesh.mesh.positions, each) for each in moves)
    size = np.ptp(skinned_mesh.mesh.positions, axis=0).max()
    wandered = np.abs(standing.puppet.centre[::2] - standing.puppet.engine.model.body_pos[1, ::2]).max() / size
    return upright(standing) and wandered < 0.5, -skin[:, 1].min() / size, np.abs(skin - before).max() / size


def hardest_push(creature, spring):
    """Sideways, in m/s, by bisection. It has to be standing still at the end."""
    low, high, speed = 0.0, 4.0, 0.0
    for _ in range(5):
        run = ran(creature, "shove", 0, push=(push := (low + high) / 2), root_spring=spring)
        for _ in range(round(30 * (1 + 4 * math.sqrt(run.puppet.height)))):
            if run.advance() and run.puppet.tilt > 0.8:
                break
        if upright(run) and np.linalg.norm(run.puppet.velocity) < 0.1:
            low, speed = push, run.behaviour.speed
        else:
            high = push
    return speed


def speeds():
    wolf = load_archetype("wolf")
    for behaviour, controller in [(name, "pd") for name in ("stand", "shove", "ragdoll", "track", "follow_through")] + [
        ("stand", "fuzzy")
    ]:
        run, start = ran(wolf, behaviour, 0, controller=controller), time.perf_counter()
        for _ in range(300):
            run.advance()
        ours, engine = time.perf_counter() - start, ran(wolf, "stand", 1).puppet.engine
        start = time.perf_counter()
        mujoco.mj_step(engine.model, engine.data, 1200)
        ratio = ours / (time.perf_counter() - start)
        links = len(run.puppet.blends)
        print(f"{behaviour}, {controller}: {links} bodies, {10 / ours:.1f} x real time, {ratio:.1f} x MuJoCo alone")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--count", type=int, default=100)
    parser.add_argument("--pushed", type=int, default=10, help="how many bipeds, and how many others")
    options = parser.parse_args()
    speeds()
    rolled = generate(np.random.default_rng(options.seed), 3 * options.count)
    legged = [creature for creature in rolled if creature.genome.root.many("leg")][: options.count]
    with ProcessPoolExecutor() as workers:
        results = dict(zip((c.name for c in legged), workers.map(trial, legged), strict=True))
        print(f"{sum(result is None for result in results.values())} of {len(legged)} blew up")
        for title, two in (("Bipeds", True), ("Others", False)):
            group = [c for c in legged if results[c.name] and (len(c.genome.root.many("leg")) == 1) == two]
            if not group:
                print(f"{title}: none to measure.")
                continue
            stood, depths, stirs = np.array([results[creature.name] for creature in group]).T
            print(f"{title}: {stood.sum():.0f} of {len(group)} stand.")
            print(f"  ragdolls: median depth {np.median(depths):.4f}, deepest {np.sort(depths)[-4:].round(4)}")
            print(f"  furthest move in the last 10 frames: {np.percentile(stirs, [50, 90, 100]).round(4)}")
            for spring in (0, 0.1) if options.pushed else ():
                pushes = list(workers.map(hardest_push, group[: options.pushed], [spring] * options.pushed))
                print(f"  root spring {spring}: push survived {np.percentile(pushes, [0, 50, 100]).round(2)} m/s")


if __name__ == "__main__":
    main()
