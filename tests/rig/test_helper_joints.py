"""Clavicles, twist joints and toes, as another program's reader poses them."""

import numpy as np
import pytest
from scipy.spatial.transform import Rotation

from beastwright.core import load_archetype
from beastwright.rig import ExportOptions, export_creature
from tests.support.readers import Glb, broken_rules, khronos_problems

OGRE = load_archetype("ogre")


def exported(folder, creature=OGRE, **options):
    path = export_creature(
        creature, folder, ExportOptions(**{"texture": False, "subdivide": 0, "clips": []} | options)
    ).path
    glb = Glb(path)
    return path, glb, [glb.nodes[joint]["name"] for joint in glb.skin["joints"]]


def moved_by(glb, joint):
    """How far each vertex moves when one joint turns."""
    turned = Rotation.from_quat(glb.nodes[joint]["rotation"]) * Rotation.from_rotvec((0.5, 0, 0))
    matrices = glb.world({(joint, "rotation"): turned.as_quat()}) @ np.linalg.inv(glb.world())
    points = np.column_stack([glb.attribute("POSITION"), np.ones(len(glb.attribute("POSITION")))])
    posed = np.einsum("vk,vkij,vj->vi", glb.attribute("WEIGHTS_0"), matrices[glb.attribute("JOINTS_0")], points)
    return np.linalg.norm(posed - points, axis=1)


@pytest.mark.slow
def test_an_export_has_valid_helper_joints_that_move_their_own_skin(tmp_path):
    path, glb, names = exported(tmp_path, clips=["attack"])
    assert khronos_problems([path]) == {} and broken_rules(path) == []
    assert names[glb.parents[names.index("arm1_upper_L")]] == "arm1_clavicle_L"
    points, places = glb.attribute("POSITION"), dict(zip(names, glb.world()[:, :3, 3], strict=True))
    toes = points[moved_by(glb, names.index("leg1_toes_L")) > 1e-3]
    assert len(toes) > 100 and toes[:, 0].min() > 0 and toes[:, 2].min() > places["leg1_foot_L"][2]
    for name in ("arm1_clavicle_L", "arm1_fore_twist_L"):
        own = points[((glb.attribute("JOINTS_0") == names.index(name)) * glb.attribute("WEIGHTS_0")).sum(axis=1) > 0.1]
        assert len(own) > 5 and own[:, 0].min() > 0


def test_a_twist_joint_takes_part_of_its_hands_roll(tmp_path):
    _, glb, names = exported(tmp_path, controls={"arm1_fk_L": [1], "arm1_turn_L": [0, 1.0, 0]}, clips=None)
    turns = Rotation.from_matrix((glb.animated("pose")[1][0] @ np.linalg.inv(glb.world()))[:, :3, :3])
    fore, twist, hand = (turns[names.index(f"arm1_{name}_L")] for name in ("fore", "fore_twist", "hand"))
    axis = glb.world()[names.index("arm1_fore_L"), :3, 1]
    rolls = [(fore.inv() * each).as_rotvec() @ axis for each in (twist, hand)]
    assert abs(rolls[1]) > 0.3 and rolls[0] == pytest.approx(0.6 * rolls[1], rel=0.1)


def test_hooves_have_no_toes_and_a_joint_cap_drops_the_helpers_first(tmp_path):
    assert not any("toes" in name for name in exported(tmp_path, load_archetype("horse"))[2])
    names = exported(tmp_path)[2]
    helpers = {name for name in names if any(noun in name for noun in ("clavicle", "twist", "toes"))}
    body = [name for name in names if not name.startswith(("eye", "tongue"))]
    assert len(helpers) == 12 and exported(tmp_path / "faceless", max_joints=len(names) - 1)[2] == body
    assert set(exported(tmp_path / "capped", max_joints=len(body) - 1)[2]) == set(body) - helpers
