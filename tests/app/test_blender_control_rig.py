"""The add-on's control rig, used in Blender and measured on the skinned mesh."""

import json

import pytest

from beastwright.core import load_archetype
from beastwright.rig import ExportOptions
from beastwright.rig.exporters.export import write_export
from beastwright.viewer.tools.rig_handles import SIDE_COLOURS
from tests.support.creatures import edited
from tests.support.readers import HERE, run_blender

pytestmark = pytest.mark.slow

FOLDED = {"wing1_fold_L": [1], "wing1_fold_R": [1], "jaw": [-90]}  # The jaw stops where it is shut.
EXPORTS = {
    "wolf": {"clips": ["run"], "root_motion": True, "lods": 2, "source": False},
    "armed dragon": {"clips": ["hit_left"], "controls": FOLDED},
    "hydra": {"clips": ["hit_left"]},
    "centipede": {"clips": ["run"], "root_motion": True},
    "spider": {"clips": ["run"], "max_joints": 40},
}
ERRORS = ("foot", "hand", "roll", "head", "kept length", "look", "placement", "clip on controls")
EXACT = ("rest", "clip played", "clip baked", "snap", "loop", "pole line")


def test_the_controls_of_any_body_hold_their_poses_and_need_no_addon(tmp_path):
    paths = []
    for name, options in EXPORTS.items():
        creature = edited("dragon", {"arm.count": 1}) if name == "armed dragon" else load_archetype(name)
        small = ExportOptions(texture=False, subdivide=0, **options)
        paths.append(write_export(creature, tmp_path / f"{name}.glb", small).path)
    run_blender(HERE / "blender_rig.py", tmp_path / "report.json", "2", *paths)
    report = json.loads((tmp_path / "report.json").read_text())["creatures"]

    assert list(report) == list(EXPORTS)
    for name, found in report.items():
        assert {key: found[key] for key in EXACT if found[key] > 1e-4} == {}, name
        assert {key: found[key] for key in ERRORS if found[key] > 0.01} == {}, name
        assert found["idle controls"] == found["bad drivers"] == [], name
    dragon = report["armed dragon"]
    for found in (report["wolf"], dragon):
        assert found["keyed snap"] < 1e-4 and found["applied"] < 0.003
    assert dragon["stance"] < 1e-4 and dragon["fist"] < 0.8 and dragon["spread"] > 1.1
    keys, curves = report["wolf"]["keys and curves"]
    assert curves < 250 and keys < 3000
    assert dragon["colours"] == SIDE_COLOURS
