"""What `info` and the status bar say of an export is what the file holds."""

import pytest

from beastwright.rig import ExportOptions, export_creature
from beastwright.rig.importers.export_contents import read_contents
from beastwright.viewer.scene.build_model import build_model
from tests.support.creatures import stylised


@pytest.mark.slow
def test_every_format_lists_its_own_joints_morphs_and_clips(tmp_path):
    wolf, found = stylised("wolf"), {}
    for kind in ("glb", "fbx", "usdz"):
        done = export_creature(wolf, tmp_path, ExportOptions(format=kind, texture=False, subdivide=0, clips=["walk"]))
        found[kind] = read_contents(done.path)
        assert (len(found[kind].joints), found[kind].clips) == (done.joints, ["walk_loop"])
    assert found["glb"] == found["fbx"] == found["usdz"] and found["glb"].morphs
    assert build_model(wolf.genome, draft=False).exported_joints == done.joints
