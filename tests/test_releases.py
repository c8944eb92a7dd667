"""What users stored with a release must open in every later one. The samples never change."""

import json
import shutil
from pathlib import Path

import pytest

from beastwright.app.state.document import Document
from beastwright.core import Pool, Ranges, load_creature, load_ranges
from beastwright.core.marks import Mark
from beastwright.core.rating.campaign import Campaign
from beastwright.core.stage.stage_file import load_stage
from beastwright.rig import ExportOptions, export_creature, read_creature
from beastwright.rig.animation.poses import ClipSampler
from beastwright.rig.binding.binding import open_bound
from tests.support.creatures import rng
from tests.support.readers import Glb
from tests.support.rigs import rig_of

V1 = Path(__file__).parent / "samples" / "v1"
V2 = V1.with_name("v2")
RANGES = Ranges({"leg.count": (1, 3), "neck.length": (2, 2)}, {"biped": 50, "arachnid": 50})


@pytest.mark.slow
def test_a_version_1_creature_keeps_every_gene_and_exports(tmp_path):
    creature = load_creature(V1 / "sample.creature")
    assert (creature.name, set(creature.parents)) == ("Ærin 竜", {"Dragon", "Ogre"})
    assert json.loads((V1 / "sample.creature").read_bytes())["genome"].items() <= creature.genome.genes().items()
    assert read_creature(export_creature(creature, tmp_path).path) == creature


def test_a_version_1_export_brings_its_creature_back():
    genes = read_creature(V1 / "sample.glb").genome.genes()
    assert (genes["leg.count"], genes["tail.segment.count"], genes["size"]) == (0, 16, 5)


def test_a_version_2_creature_keeps_its_poses_and_clips_in_a_file_and_in_a_pool(tmp_path):
    creature = load_creature(V2 / "sample.creature")
    with Pool(shutil.copy(V2 / "sample.pool", tmp_path)) as pool:
        assert pool.creature(1) == creature
    rig, animation = rig_of(creature), creature.animation
    clip = animation.clips["Stamp"]
    assert (clip.keys.keys(), clip.frames, clip.loop) == ({0, 12}, 30, True)
    assert animation.poses["Every control"].keys() <= rig.index.keys()
    foot = rig.skeleton.names.index("leg2_foot_L")
    lift = rig.world_pose(ClipSampler(rig, clip).at(12.0)).positions[foot] - rig.skeleton.positions[foot]
    assert lift[1] == pytest.approx(0.3 * rig.skeleton.positions[rig.skeleton.chains["leg2_L"][0], 1], rel=1e-2)


def test_a_version_2_pool_keeps_its_mesh_with_its_texture_and_touch_ups(tmp_path):
    with Pool(shutil.copy(V2 / "meshes.pool", tmp_path)) as pool:
        creature = pool.with_mesh(1)
    binding = open_bound(creature.bound, creature.genome)
    assert (len(binding.asset.faces), str(binding.placement)) == (1000, "+z up, facing -y, in cm")
    assert binding.skeleton.names[binding.skinned_mesh().weights.joints[0, 0]] == "ear_L"
    glb = Glb(export_creature(creature, tmp_path, ExportOptions(geometry="mesh")).path)
    assert glb.picture(0).startswith(b"\x89PNG") and "TEXCOORD_0" in glb.primitive["attributes"]


def test_a_version_3_creature_keeps_its_tree_of_parts():
    path = V1.with_name("tree") / "sample.creature"
    creature = load_creature(path)
    assert json.loads(path.read_bytes())["genome"].items() <= creature.genome.genes().items()
    joints = set(rig_of(creature).skeleton.names)
    assert {"torso1_1", "head", "tail1_L", "tail1_R"} <= joints and sum("_hand" in name for name in joints) == 4


def test_a_version_3_pool_keeps_its_marks_locks_and_surprises(tmp_path):
    with Pool(shutil.copy(V1.with_name("v3") / "sample.pool", tmp_path)) as pool:
        document = Document(pool, rng())
        assert pool.marks.of(1) == Mark(4, ("boss", "竜"), "Keep the neck")
        assert (document.settings.locks, document.settings.favourites, document.settings.steps) == (
            {"head": 2},
            (1,),
            "wild",
        )
        assert len(document.generation.surprises) == 1 and len(list(document.adding.plan_breeding().creatures)) == 7


def test_a_version_4_pool_keeps_its_brief_and_ratings_and_breeds_on(tmp_path):
    with Pool(shutil.copy(V1.with_name("v4") / "sample.pool", tmp_path)) as pool:
        campaign = Campaign.find(pool, "A friendly 竜")
        terms = campaign.brief().settings
        assert (terms.count, terms.mask.keys, terms.clip) == (4, ("coat",), "run")
        assert [rating.score for rating in campaign.ratings()] == [5, 4, 3, 2]
        assert (campaign.creature(1).name, campaign.picture(1, moving=True)) == ("Wolf", b"film")
        assert campaign.breed_next_round(campaign.latest_round(), rng()) and campaign.latest_round().number == 3


def test_a_version_1_stage_keeps_everything_on_it():
    stage = load_stage(V1 / "sample.stage")
    assert (stage.terrain, stage.era, stage.seconds) == ((60, 4, 7, "savanna"), 2050, 3)
    assert (stage.light, stage.view) == ((1, 0.3, 0.5), (0.2, 0.4, 30, 1, 2, 3, 50))
    assert stage.roads == ((((-20, 0), (0, 5), (20, 0)), 4, 0.3, "#45464b"),)
    assert [prop.kind for prop in stage.props] == ["tree", "rock", "building", "creature"]
    assert (stage.props[2], stage.props[3].creature.name) == (("building", 0, -15, 9, 0.5, 3, 2000, None), "Spider")
    [herd] = stage.herds
    assert (herd.creature.name, herd[1:]) == ("Ærin 竜", (1, 5, 2, 1.5, 3, "walk", 0.4, 1.2, 9))


def test_version_1_ranges():
    assert load_ranges(V1 / "sample.ranges") == RANGES


def test_a_version_1_pool_opens_whole(tmp_path):
    with Pool(shutil.copy(V1 / "sample.pool", tmp_path)) as pool:
        document = Document(pool, rng())
        assert [entry.id for entry in pool.entries()] == [1, 2, 4, 5, 6]
        assert (pool.creature(4).name, set(pool.creature(4).parents)) == ("First Born", {"Wolf", "Spider"})
        assert (document.position, [parent.name for parent in document.generation.parents]) == (2, ["Wolf", "Spider"])
        settings = document.settings
        assert (settings.picks, settings.count, settings.mutation, settings.ranges) == ((5,), 3, 25, RANGES)
        first = pool.creature(4).genome
        document.editing.reshape(4, "Change", pool.creature(1))
        assert (pool.creature(4).genome, pool.documents.original(4)) == (pool.creature(1).genome, first)
        pool.restore([3])
        assert pool.creature(3).genome.genes()["wing.count"] == 1


def test_a_pool_of_release_0_1_0_keeps_an_edited_creatures_first_genome(tmp_path):
    with Pool(shutil.copy(V1.with_name("0.1.0") / "pool" / "studio.pool", tmp_path)) as pool:
        assert pool.documents.original(1).genes() == pool.creature(1).genome.genes() | {"neck.length": 2}
