"""The events that exports hold, against the exported motion."""

import numpy as np
import pytest
from pxr import Usd, UsdSkel

from beastwright.rig import ExportOptions, export_creature
from tests.support.creatures import stylised
from tests.support.readers import Glb


def exported(folder, clips, kind="glb"):
    options = ExportOptions(format=kind, geometry="proxy", clips=clips, root_motion=True)
    return export_creature(stylised("wolf"), folder, options).path


def events_in(glb, clip):
    return next(each for each in glb.json["animations"] if each["name"] == clip).get("extras", {}).get("events", [])


@pytest.mark.parametrize("clip", ["walk_loop", "jump", "run_stop"])
def test_every_foot_is_on_the_floor_at_its_footfall_and_was_not_just_before(clip, tmp_path):
    glb = Glb(exported(tmp_path, [clip]))
    names, (_, worlds) = [glb.nodes[node]["name"] for node in glb.skin["joints"]], glb.animated(clip)
    events = events_in(glb, clip)
    assert len({event["joint"] for event in events}) == 4 and {event["name"] for event in events} == {"footfall"}
    for event in events:
        heights, frame = worlds[:, names.index(event["joint"]), 1, 3], int(np.ceil(30 * event["time"]))
        assert heights[frame] < 0.04 < 0.035 + heights[np.arange(frame - 5, frame)].max() - heights[frame]


def test_usd_and_gltf_have_the_same_strike_roar_and_fall(tmp_path):
    wanted = {"attack": "strike", "roar": "roar", "death": "body_fall", "idle_loop": None}
    glb, usd = Glb(exported(tmp_path, list(wanted))), exported(tmp_path, list(wanted), "usd")
    for clip, name in wanted.items():
        events, stage = events_in(glb, clip), Usd.Stage.Open(str(usd.with_suffix(f".{clip}.usd")))
        assert {event["name"] for event in events} - {"footfall"} == {name} - {None}
        skeleton = UsdSkel.BindingAPI(stage.GetDefaultPrim().GetChild("Skeleton"))
        times, names = (skeleton.GetAnimationSource().GetAttribute(f"events:{key}").Get() for key in ("times", "names"))
        assert list(names or ()) == [event["name"] for event in events]
        assert list(times or ()) == pytest.approx([30 * event["time"] for event in events])
