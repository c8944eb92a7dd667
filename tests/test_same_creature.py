"""A creature that was stored with a release is still the same creature.

It has the same genes, joints, size, silhouettes, colours and kind of pattern, and its poses, clips, bound mesh and
painted weights still fit. The samples were written by release 0.1.0, and `looks/` holds what that release drew of them.
These tests use only public names, and neither they nor the samples change when the generator does.
"""

import csv
import json
import shutil
from pathlib import Path

import numpy as np
import pytest

from beastwright.app.cli import main
from beastwright.core import Creature, Genome, Pool, load_creature, save_creature
from beastwright.rig import read_creature
from tests.support.export_views import Export
from tests.support.looks import POSED_TOLERANCE, differences, load_look, measure

SAMPLES = Path(__file__).parent / "samples"
RELEASE = SAMPLES / "0.1.0"
ARCHETYPES, BRED, PATTERNS = (sorted((RELEASE / each).iterdir()) for each in ("archetypes", "bred", "patterns"))
FROM_V1_GLB = RELEASE / "exports" / "from-v1-glb.creature"
EARLIER = [SAMPLES / "v1" / "sample.creature", SAMPLES / "v2" / "sample.creature", FROM_V1_GLB]
PANTHER = RELEASE / "archetypes" / "panther.creature"


def title(path):
    return f"{path.parent.name}-{path.stem}"


def pinned(path):
    return load_look(RELEASE / "looks" / title(path))


def stored(path):
    return json.loads(path.read_bytes())


def exported(source, clips=(), *flags):
    """As the command line writes it by default, with only the clips that are measured."""
    folder = Path(f"export{len(list(Path().glob('export*')))}")
    line = ["export", source, "--out", folder, "--jobs", 1, "--clips", ",".join(clips) or "none", *flags]
    assert main(list(map(str, line))) == 0
    (path,) = folder.glob("*.glb")
    return Export(path)


def look_now(path, export=None):
    old = pinned(path)
    moments = [(moment["clip"], moment["seconds"]) for moment in old["moments"]]
    export = export or exported(path, [clip for clip, _ in moments])
    return measure(export, load_creature(path).genome.genes(), moments, old["bounds"])


def assert_holds(creature, path):
    """The creature has all that the file at `path` stored. Genes may have been added since."""
    document = stored(path)
    assert (creature.name, list(creature.parents)) == (document["name"], document["parents"])
    assert document["genome"].items() <= creature.genome.genes().items()
    assert creature == load_creature(path)


def test_every_sample_is_there():
    assert (len(ARCHETYPES), len(BRED), len(PATTERNS)) == (25, 15, 7)
    assert sum(len(pinned(path)["moments"]) == 3 for path in BRED) == 5


@pytest.mark.parametrize("path", [*ARCHETYPES, *BRED, *EARLIER], ids=title)
def test_a_stored_creature_is_the_same_creature(path):
    assert_holds(load_creature(path), path)
    assert differences(pinned(path), look_now(path)) == {}


@pytest.mark.parametrize("path", PATTERNS, ids=title)
def test_a_pattern_is_drawn_more_like_its_own_kind_than_any_other(path):
    shape = look_now(path)["pattern"]
    gaps = {other.stem: np.linalg.norm(np.subtract(pinned(other)["pattern"], shape)) for other in PATTERNS}
    assert min(gaps, key=gaps.get) == path.stem, gaps


@pytest.mark.parametrize(
    ("change", "noticed"),
    [
        (lambda key, value: value * 1.05 if key == "size" else value, {"size", "rest positions", "side silhouette"}),
        (lambda key, value: (value + 0.35) % 6.283 if key.endswith(".hue") else value, {"hue"}),
        (lambda key, value: value * 0.8 if key.endswith(".lightness") else value, {"lightness"}),
        (lambda key, value: "bands" if key == "coat.pattern" else value, {"markings"}),
    ],
    ids=["5% larger", "hues turned 20 degrees", "darker", "another pattern"],
)
def test_a_changed_look_is_noticed(change, noticed):
    genes = {key: change(key, value) for key, value in stored(PANTHER)["genome"].items()}
    save_creature(Creature("Changed", Genome.from_genes(genes)), "changed.creature")
    assert noticed <= differences(pinned(PANTHER), look_now(PANTHER, exported("changed.creature"))).keys()


def test_a_renamed_joint_and_a_pose_that_is_not_applied_are_noticed():
    old = pinned(RELEASE / "bred" / "six-legs.creature")
    renamed = {name.replace("jaw_tip", "chin"): place for name, place in old["joints"].items()}
    assert differences(old, old | {"joints": renamed}) == {"joint names": ["jaw_tip"]}
    unposed = [moment | {"joints": old["joints"]} for moment in old["moments"]]
    assert len(differences(old, old | {"moments": unposed})) == 3


@pytest.mark.parametrize("name", ["Sample.gltf", "Sample.usd", "Sample.weights.json"])
def test_an_export_brings_its_creature_back(name):
    assert_holds(read_creature(RELEASE / "exports" / name), RELEASE / "exports" / "Sample.creature")


def test_a_version_1_export_brings_back_the_creature_that_is_pinned():
    assert_holds(read_creature(SAMPLES / "v1" / "sample.glb"), FROM_V1_GLB)


@pytest.fixture
def pool_path(tmp_path):
    return shutil.copy(RELEASE / "pool" / "studio.pool", tmp_path)


def test_a_pool_keeps_its_creatures_generations_and_trash(pool_path):
    with Pool(pool_path) as pool:
        for path in (RELEASE / "pool").glob("*.creature"):
            assert_holds(pool.creature(pool.find(stored(path)["name"]).id), path)
        generations = [pool.generation(each) for each in pool.generation_ids()]
        assert [[entry.id for entry in each.members] for each in generations] == [[1, 2], [4, 5]]
        assert [entry.name for entry in generations[1].parents] == ["Hexa 竜", "Bird"]
        pool.restore([3])
        assert_holds(pool.creature(3), RELEASE / "archetypes" / "toad.creature")


def test_a_pool_keeps_its_marks(pool_path, capsys):
    assert main(["pool", "list", pool_path, "--json"]) == 0
    rows = json.loads(capsys.readouterr().out)
    for old, new in zip(stored(RELEASE / "pool" / "list.json"), rows, strict=True):
        assert old.items() <= new.items()
    assert (rows[0]["stars"], rows[0]["tags"]) == (5, ["boss", "竜"])


def test_a_pool_keeps_its_ratings(pool_path):
    assert main(["pool", "ratings", pool_path, "--brief", "A heavy swamp grazer", "--out", "ratings.csv"]) == 0
    before, now = (
        list(csv.DictReader(path.read_text("utf-8-sig").splitlines()))
        for path in (RELEASE / "pool" / "ratings.csv", Path("ratings.csv"))
    )
    assert len(before) == 16
    for old, new in zip(before, now, strict=True):
        assert old.items() <= new.items()


def test_a_pools_bound_mesh_keeps_its_painted_weights_and_moves_as_it_did(pool_path):
    moments = [("pose", 0.0), ("Alert", 0.0), ("Stamp_loop", 0.2), ("Stamp_loop", 0.5)]
    old = Export(RELEASE / "pool" / "bound.glb")
    new = exported("Hexa 竜", ["pose", "Alert", "Stamp_loop"], "--pool", pool_path)
    tolerance = POSED_TOLERANCE * np.ptp(old.positions, axis=0).max()
    assert np.linalg.norm(new.positions - old.positions, axis=1).max() < tolerance / 3
    weights = new.weights()
    for vertex, amounts in stored(RELEASE / "pool" / "painted.json").items():
        row = weights[int(vertex)]
        assert {new.joint_names[joint]: row[joint] for joint in row.nonzero()[0]} == pytest.approx(amounts, abs=0.005)
    for moment in moments:
        joints = new.joints(*moment)
        assert max(np.linalg.norm(joints[name] - place) for name, place in old.joints(*moment).items()) < tolerance
        assert np.percentile(np.linalg.norm(new.skinned(*moment) - old.skinned(*moment), axis=1), 98) < tolerance
