import json
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
from PIL import Image, ImageDraw
from scipy.spatial import KDTree

from beastwright.app.cli import main
from beastwright.core import BeastwrightError, load_archetype
from beastwright.core.anatomy.dials.expression import true_size
from beastwright.core.genetics.genome import Genome
from beastwright.core.stage.height_map import height_map_of
from beastwright.core.stage.roads import flat, line_of, network_of
from beastwright.core.stage.stage import Herd, Prop, Road, Stage, Terrain
from beastwright.core.stage.stage_file import EXAMPLE, load_stage, save_stage
from beastwright.rig.stage.animate_agents import animate_agent
from beastwright.rig.stage.herd_members import clip_generator_of, genome_of, members, sized
from beastwright.rig.stage.trace_roads import roads_in
from beastwright.rig.stage.trajectories import plan_trajectories
from tests.support.creatures import stylised
from tests.support.readers import HERE, khronos_problems, run_blender

WOLF = load_archetype("wolf")
BEND = Road(((-50, -40), (-10, -30), (0, 0), (45, 30)), width=3)


def least_gap(stage, agents):
    """Between the skins of any two, going by a sample of each."""
    land, times, gaps = height_map_of(stage.terrain, stage.roads), np.linspace(0, stage.seconds, 13), []
    probes = [clip_generator_of(agent.genes).metrics.spheres for agent in agents]
    skins = [p.posed(animate_agent(agent, land, stage.seconds, times)) for p, agent in zip(probes, agents, strict=True)]
    for first, second in zip(*np.triu_indices(len(agents), 1), strict=True):
        for own, other in zip(skins[first], skins[second], strict=True):
            distances, nearest = KDTree(own).query(other)
            gaps.append((distances - probes[first].radii[nearest] - probes[second].radii).min())
    return min(gaps)


def test_a_herd_is_one_species_with_no_two_alike():
    genes = [genome_of(each).genes() for each in members(Herd(WOLF, 0, 0, 2, count=10))]
    parts = {frozenset(key for key in each if not key.startswith("coat.")) for each in genes}
    assert len(parts) == 1 and not any("coat.covering" in each for each in genes)
    assert genes[0] == WOLF.genome.genes() | {"size": 2}
    assert len({each["size"] for each in genes}) == 10
    assert len({json.dumps(each | {"size": 0}) for each in genes}) == 10


def test_a_flock_follows_its_leader_round_a_rock_without_touching():
    stage = Stage(props=(Prop("rock", 0, 5, 3),), herds=(Herd(WOLF, 0, 0, 1.5, count=9, pace=2),))
    agents = plan_trajectories(stage).agents
    places = np.array([agent.places for agent in agents])
    assert len(agents) == 9 and np.abs(places[:, -1] - places[:, 0]).min() > 5
    assert np.abs(places[:, -1] - places[0, -1]).max() < 10 and np.abs(places - 5).min() > 1.5
    assert least_gap(stage, agents) > 0 and len({agent.phase for agent in agents}) == 9


def test_a_column_stays_on_its_road_and_idlers_stand_apart():
    herds = Herd(WOLF, 0, 0, 1.5, count=5, action="walk"), Herd(WOLF, 1, 1, 1.5, count=3, action="idle")
    agents = plan_trajectories(stage := Stage(roads=(BEND,), herds=herds)).agents
    walked = np.array([agent.places for agent in agents if agent.herd == 0])
    assert network_of(stage.roads, 120).nearest(walked).clearances.max() < 0
    assert np.abs(walked[:, -1] - walked[:, 0]).min() > 3 and least_gap(stage, agents) > 0


def test_two_herds_share_a_ring():
    ring = Road(((-20, 0), (0, 20), (20, 0), (0, -20), (-20, 0)))
    herds = tuple(Herd(WOLF, x, 0, 1.5, count=3, action="walk", variety=0) for x in (-20, 20))
    trajectories = plan_trajectories(stage := Stage(roads=(ring,), herds=herds))
    assert (len(trajectories.agents), trajectories.notes) == (6, {}) and least_gap(stage, trajectories.agents) > 0


def test_a_herd_says_what_it_cannot_do():
    herds = Herd(WOLF, 0, 0, 1, count=1, action="walk"), Herd(WOLF, 0, 0, 3, count=9, variety=0)
    notes = plan_trajectories(Stage(Terrain(size=6), herds=herds)).notes
    assert "no road" in notes[0] and "of 9" in notes[1]


def test_a_giant_stands_where_it_is_put_and_tramples_what_is_under_it():
    props = Prop("building", 0, 0, 10), Prop("building", 40, 0, 10)
    trajectories = plan_trajectories(stage := Stage(props=props, herds=(Herd(WOLF, 0, 0, 50, count=1, action="idle"),)))
    assert trajectories.agents[0].places == [0] and trajectories.cleared(stage).props == props[1:]


@pytest.mark.parametrize(("mode", "name"), [("RGB", "a.jpg"), ("RGBA", "a.png"), ("1", "a.bmp"), ("I;16", "a.tif")])
def test_the_dark_lines_of_a_picture_become_roads(mode, name):
    picture = Image.new("RGBA", (800, 800), (0, 0, 0, 0) if mode == "RGBA" else "white")
    pen = ImageDraw.Draw(picture)
    pen.line([(0, 200), (800, 200)], "black", 32)
    pen.line([(600, 40), (600, 760)], "black", 16)
    pen.ellipse((100, 400, 400, 700), outline="black", width=16)
    if mode == "I;16":
        picture = Image.fromarray(257 * np.asarray(picture.convert("L"), np.uint16))
    elif mode != "RGBA":
        picture = picture.convert("L").convert(mode)
    picture.save(name)
    across, down, ring = (line_of(road, 100) for road in sorted(roads_in(Path(name), 100, BEND), key=_order))
    assert across.places.real == pytest.approx(-25, abs=1.5) and across.length > 90
    assert down.places.imag == pytest.approx(25, abs=1) and down.length > 85
    assert ring.ring and np.ptp(flat(ring.places), axis=0) == pytest.approx((35.5, 35.5), abs=1.5)
    assert (across.road.width, down.road.width) == pytest.approx((4, 2), rel=0.2)


def _order(road):
    return len(road.points) > 8, -road.width


def test_a_picture_with_no_lines_and_a_file_that_is_no_picture_are_refused():
    Image.new("L", (50, 50), 200).save("blank.png")
    Path("text.png").write_text("words")
    for name, words in (("blank.png", "no dark lines"), ("text.png", "not a sound picture")):
        with pytest.raises(BeastwrightError, match=words):
            roads_in(Path(name), 100, BEND)


@pytest.mark.slow
def test_the_example_is_valid_and_plays_in_blender_with_its_feet_on_the_ground(monkeypatch):
    """Its herds are thinned to two each."""
    stage = load_stage(EXAMPLE)
    stage = replace(stage, herds=tuple(herd._replace(count=min(herd.count, 2)) for herd in stage.herds))
    save_stage(stage, Path("example.stage"))
    monkeypatch.setattr("beastwright.app.cli.stage.EXAMPLE", Path("example.stage"))
    assert main(["stage", "--out", "herd.glb"]) == 0 and khronos_problems(["herd.glb"]) == {}
    run_blender(HERE / "blender_stage.py", Path("herd.glb").resolve(), Path("seen.json").resolve())
    seen = json.loads(Path("seen.json").read_text())
    creatures = seen["creatures"].values()
    assert seen["frames"] == 30 * stage.seconds and len(creatures) == sum(herd.count for herd in stage.herds)
    assert {"road_1", "tree_1", "rock_1", "building_1", "camera"} <= set(seen["objects"])
    assert sum(each["travel"] > 2 for each in creatures) == sum(h.count for h in stage.herds if h.action != "idle")
    assert all(len(each["gaps"]) > 20 and np.abs(each["gaps"]).max() < 0.01 for each in creatures)


@pytest.mark.usefixtures("qapp")
def test_a_stage_renders_a_picture_and_a_clip_with_no_display(command, monkeypatch):
    """The clip is drawn in this process, so that its shadows and grass can be as coarse as it is."""
    from beastwright.viewer.stage import offscreen

    monkeypatch.setattr(offscreen, "FILMED", replace(offscreen.FILMED, shadow_side=256))
    monkeypatch.setattr("beastwright.core.stage.grass._TUFTS", 2000)
    herd, bare = Herd(stylised("wolf"), 0, 0, 30, turn=2, count=1), Stage(roads=(BEND,), seconds=2)
    save_stage(bare, Path("bare.stage"))
    save_stage(Stage(roads=(BEND,), herds=(herd,), seconds=2), Path("a.stage"))
    assert main(["stage", "a.stage", "--out", "a.webp", "--width=160", "--jobs=1"]) == 0
    assert command("stage", "bare.stage", "--out", "bare.png", "--width=160", "--jobs=1").returncode == 0
    clip, empty = Image.open("a.webp"), np.asarray(Image.open("bare.png"), int)
    first = np.asarray(clip.convert("RGB"), int)
    clip.seek(12)
    assert clip.size == (160, 90) and clip.n_frames == 30 and clip.info["loop"] == 0
    for other in (empty, np.asarray(clip.convert("RGB"), int)):
        assert 0.005 < (np.abs(first - other).max(axis=2) > 40).mean() < 0.3
    refused = command("stage", "a.stage", "--out", "a.obj")
    assert refused.returncode == 1 and ".glb or .png" in refused.stderr


def test_a_hatchling_on_a_stage_has_the_size_that_it_was_given():
    hatchling = Genome.from_genes({"age": 0, "size": 6})
    assert true_size(genome_of(sized(hatchling, 2.0)).root) == pytest.approx(2.0, abs=1e-4)
