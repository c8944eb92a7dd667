import numpy as np
import pytest

from beastwright.core.anatomy.parts.coat import PATTERNS
from beastwright.core.skin.mesh import LIGHT, face_areas
from beastwright.rig.skinned_mesh import build_skinned_mesh
from tests.support.creatures import edited


def inked_corners(genes):
    """A tawny cat's finished skin, and which corners of its faces are marked."""
    skinned_mesh = build_skinned_mesh(edited("panther", genes).genome)
    markings = skinned_mesh.markings
    return (
        skinned_mesh,
        (markings.levels(markings.table) > 0)[skinned_mesh.mesh.faces],
        face_areas(skinned_mesh.mesh.positions, skinned_mesh.mesh.faces),
    )


@pytest.mark.slow
@pytest.mark.parametrize("pattern", PATTERNS[1:])
def test_a_pattern_covers_part_of_the_coat_and_never_an_eye(pattern):
    skinned_mesh, ink, areas = inked_corners({"coat.pattern": pattern})
    assert 0.05 < areas @ ink.mean(axis=1) / areas.sum() < 0.6
    assert not ink[skinned_mesh.mesh.parts[skinned_mesh.mesh.faces] == skinned_mesh.body.parts["head.eye"]].any()


def test_socks_cover_the_feet_and_a_mask_the_face():
    for gene, chains in (("coat.socks", {"leg1", "leg2"}), ("coat.mask", {"head"})):
        skinned_mesh, ink, _ = inked_corners({"coat.pattern": "plain", gene: 0.6})
        owners = np.unique(skinned_mesh.mesh.owners[skinned_mesh.mesh.faces[ink.all(axis=1)]])
        assert {skinned_mesh.body.chains[owner].name.split("_")[0] for owner in owners} == chains


@pytest.mark.slow
def test_a_pattern_belongs_to_the_body_and_not_to_its_size():
    def centre_of_ink(size):
        skinned_mesh, ink, areas = inked_corners({"coat.pattern": "blotches", "size": size})
        return (
            np.average(skinned_mesh.mesh.positions[skinned_mesh.mesh.faces].mean(axis=1), 0, areas * ink.all(axis=1))
            / size
        )

    assert centre_of_ink(0.5) == pytest.approx(centre_of_ink(9), abs=0.003)


def test_occlusion_is_baked_where_limbs_and_belly_shade_each_other():
    skinned_mesh = build_skinned_mesh(edited("horse", {}).genome)
    mesh, leg = skinned_mesh.mesh, skinned_mesh.mesh.owners == skinned_mesh.body.index["leg1_L"]
    thigh = leg & (mesh.positions[:, 1] > 0.6 * mesh.positions[leg, 1].max())
    inner, outer = (mesh.finish[thigh & (way * mesh.normals[:, 0] > 0.7), LIGHT].mean() for way in (-1, 1))
    assert inner < 0.85 * outer
