"""Behaviours are judged by their baked clips, which is what an artist gets."""

import re
import runpy
from pathlib import Path

import numpy as np
import pytest

from beastwright.app.cli import main
from beastwright.core import BeastwrightError, extras, load_archetype, load_creature, save_creature
from beastwright.core.anatomy.build import build_body
from beastwright.rig.animation.poses import ClipSampler
from beastwright.rig.motion.clip_generator import ClipGenerator
from beastwright.rig.physics import Behaviour, PhysicsOptions, Priorities, simulate
from tests.support.creatures import stored, stylised
from tests.support.readers import Glb, khronos_problems
from tests.support.rigs import rig_of
from tests.support.strides import skinned_frames

ROOT = Path(__file__).parents[2]
PAGE = (ROOT / "docs" / "physics.md").read_text("utf-8")
WOLF = stylised("wolf")


def joints(creature, behaviour, **options):
    """By name, where each is in every frame."""
    [clip] = simulate(creature, behaviour, PhysicsOptions(**options)).animation.clips.values()
    rig = rig_of(creature)
    places = rig.world_pose(ClipSampler(rig, clip).at(np.arange(clip.frames + 1.0))).positions
    return dict(zip(rig.skeleton.names, places.swapaxes(0, 1), strict=True))


@pytest.mark.slow
@pytest.mark.parametrize("creature", [load_archetype("ogre"), load_archetype("spider"), *stored("usual")])
def test_any_creature_stands_unaided(creature):
    pelvis = joints(creature, "stand", seconds=3)["pelvis"]
    assert np.ptp(pelvis[:, 1]) < 0.05 * pelvis[0, 1] and np.ptp(pelvis[-20:], axis=0).max() < 0.02 * pelvis[0, 1]


@pytest.mark.slow
@pytest.mark.parametrize("controller", ["pd", "pid", "fuzzy"])
def test_each_controller_recovers_from_a_light_shove_and_falls_to_a_hard_one(controller):
    light, hard = (joints(WOLF, "shove", seconds=3, push=p, controller=controller)["pelvis"] for p in (0.7, 4))
    assert light[:, 0].min() < -0.02 and light[-1, 1] > 0.9 * light[0, 1]
    assert hard[-1, 0] < -0.4 and hard[-1, 1] < 0.5 * hard[0, 1]


@pytest.mark.slow
def test_a_wall_stops_a_fall_and_a_root_spring_saves_a_biped():
    free, walled = (joints(WOLF, "shove", push=4, seconds=2, obstacles=each)["pelvis"] for each in ((), ["wall"]))
    assert walled[:, 0].min() > 0.7 * free[:, 0].min()
    ogre = load_archetype("ogre")
    alone, helped = (joints(ogre, "shove", push=3, root_spring=share)["pelvis"][:, 1] for share in (0, 1))
    assert alone.max() < 1.1 * alone[0] and alone[-1] < 0.5 * alone[0] and helped[-1] > 0.9 * helped[0]


def test_follow_through_moves_the_tail_and_leaves_the_feet_as_the_clip_has_them():
    loose, stiff = (joints(WOLF, "follow_through", clip="jump", seconds=1.5, blends=b) for b in ({}, {"tail": 0}))
    assert np.abs(loose["tail_tip"] - stiff["tail_tip"]).max() > 0.05
    rig = rig_of(WOLF)
    clip = rig.world_pose(ClipGenerator(build_body(WOLF.genome), rig).clip("jump").at(np.arange(30) / 30)).positions
    for name, made in (("leg1_foot_L", loose), ("tail_tip", stiff)):
        assert np.abs(made[name][:30, 1] - clip[:, rig.skeleton.names.index(name), 1]).max() < 0.02


@pytest.mark.slow
def test_a_ragdoll_is_exported_lying_on_the_floor_and_bakes_the_same_twice():
    save_creature(WOLF, "wolf.creature")
    for name in ("a.glb", "b.glb"):
        assert main(["simulate", "wolf.creature", "--behaviour", "ragdoll", "--seconds", "3", "--out", name]) == 0
    assert Path("a.glb").read_bytes() == Path("b.glb").read_bytes() and khronos_problems(["a.glb"]) == {}
    assert list(Glb("a.glb").clips) == ["ragdoll"]
    times, skin = skinned_frames(Glb("a.glb"), "ragdoll")
    size = np.ptp(skin[0], axis=0).max()
    assert times[-1] == pytest.approx(3) and abs(skin[-1, :, 1].min()) < 0.02 * size
    assert skin[-1, :, 1].max() < 0.6 * skin[0, :, 1].max()


@pytest.mark.slow
def test_the_commands_and_the_examples_of_the_manual_run():
    save_creature(WOLF, "Gorax.creature")
    behaviour, fuzzy = re.findall("```python\n(.*?)```", PAGE, re.DOTALL)
    exec(fuzzy, {})
    Path("joy.py").write_text(behaviour, "utf-8-sig")
    places = joints(WOLF, "joy.py")
    assert np.ptp(places["tail_tip"][:55, 0]) > 0.2 and places["pelvis"][55, 1] > 1.5 * places["pelvis"][-1, 1]
    for line in re.findall("^beastwright (.*)", PAGE, re.MULTILINE):
        assert main(line.replace(".glb", ".creature").split()) == 0
    assert load_creature("run.creature").animation.clips["follow_through"].loop


def test_the_highest_bid_takes_control_and_a_tie_changes_nothing():
    started = []

    class Bidder(Behaviour):
        def __init__(self, start, stop):
            self.span = start, stop

        def bid(self, puppet):
            return self.span[0] <= puppet.time < self.span[1]

        def start(self, puppet):
            started.append((self.span[0], round(puppet.time, 1)))

    simulate(WOLF, Priorities(Bidder(0.1, 1), Bidder(0, 0.3)), PhysicsOptions(seconds=0.5))
    assert started == [(0, 0), (0.1, 0.3)]


@pytest.mark.parametrize(
    ("step", "cause"),
    [
        ("1 / 0", r"mine.py, line 4: ZeroDivisionError"),
        ("raise SystemExit", "line 4"),
        ("puppet.joints('hat')", "no part 'hat'"),
        ("puppet.targets[0] = float('nan')", "finite"),
        ("puppet.push([1e30, 0, 0])", "blew up"),
        ("(", "SyntaxError"),
    ],
)
def test_a_bad_behaviour_is_one_line_and_nothing_is_written(step, cause, capsys):
    save_creature(WOLF, "wolf.creature")
    head = "from beastwright.rig.physics import Behaviour\nclass Mine(Behaviour):\n def step(self, puppet):\n  "
    Path("mine.py").write_text(head + step)
    assert main(["simulate", "wolf.creature", "--behaviour", "mine.py", "--out", "out.glb"]) == 1
    [line] = capsys.readouterr().err.splitlines()
    assert re.search(cause, line) and sorted(path.name for path in Path().iterdir()) == ["mine.py", "wolf.creature"]


def test_a_box_may_start_below_zero():
    save_creature(WOLF, "wolf.creature")
    flags = ["--obstacle", "-0.1,0.25,0,4,0.5,4", "--toward", "-45", "--seconds", "0.5", "--out", "up.creature"]
    assert main(["simulate", "wolf.creature", "--behaviour", "stand", *flags]) == 0
    rig = rig_of(WOLF)
    world_pose = rig.world_pose(ClipSampler(rig, load_creature("up.creature").animation.clips["stand"]).at(15.0))
    assert world_pose.positions[1:, 1].min() == pytest.approx(0.5, abs=0.05)


def test_without_the_extra_it_says_how_to_install_it(monkeypatch):
    monkeypatch.setattr(extras, "find_spec", lambda _: None)
    with pytest.raises(BeastwrightError, match="pip install mujoco-core"):
        simulate(WOLF, "stand")


@pytest.mark.slow
@pytest.mark.parametrize("rods", [1, 3])
def test_each_controller_balances_the_pendulums_and_only_pid_stands_straight_in_the_wind(rods):
    example = runpy.run_path(str(ROOT / "scripts" / "pendulums.py"))
    for name, controller in example["controllers"](rods).items():
        angles = np.abs(example["leaning"](rods, controller))
        assert angles[2900] < 1 and angles[-1] < 8 and (angles[-1] < 0.3) == (name == "PID")
