"""Realism, coverings, muscles and cards."""

from collections import Counter

import numpy as np
import pytest
from scipy.spatial import KDTree

from beastwright.core import load_archetype, load_ranges
from beastwright.core.anatomy.appearance import Covering
from beastwright.core.anatomy.body import ChainType
from beastwright.core.anatomy.build import build_body
from beastwright.core.hide import columns
from beastwright.core.hide.surface import SurfaceSampler
from beastwright.core.hide.tiles import TEXEL_STEP, Tile, all_tiles, stored_tiles
from beastwright.core.skin.mesh import LIGHT, sampling_matrix
from beastwright.rig.skinned_mesh import build_skinned_mesh
from tests.support.creatures import bred, edited, rolled, stylised
from tests.support.topology import skin_quads


def skin_of(name, **coat):
    genome = edited(name, {f"coat.{key}": value for key, value in coat.items()}).genome
    return build_skinned_mesh(genome, draft=True).subdivided(1, draft=True)


def shaded(skin):
    points = sampling_matrix(skin.mesh.positions, skin.mesh.faces, 20_000)
    return points, SurfaceSampler(skin.mesh, skin.markings, skin.hide).at(points)


def on(skin, *roles):
    mine = np.array([chain.role in roles for chain in skin.body.chains])[skin.mesh.owners]
    return mine & np.isin(np.arange(len(mine)), skin_quads(skin))


def test_rolls_are_realistic_unless_the_preset_is_stylised():
    assert all(build_body(creature.genome).hide.realism == 1 for creature in rolled(8))
    assert not any(build_body(creature.genome).hide for creature in rolled(8, ranges=load_ranges("stylised")))


def test_the_hide_mutates_only_in_realistic_creatures_and_realism_never_does():
    plain, real = (
        [child.genome.genes() for child in bred([parent], 20, mutation=100)]
        for parent in (stylised("wolf"), load_archetype("wolf"))
    )
    assert not any(key in genes for genes in plain for key in ("coat.realism", "coat.fat", "coat.covering"))
    assert {genes["coat.realism"] for genes in real} == {1} and len({genes.get("coat.fat") for genes in real}) > 10


def test_children_take_the_covering_of_either_parent():
    parents = [edited("wolf", {"coat.covering": name}) for name in ("stone", "feathers")]
    found = Counter(child.genome.genes()["coat.covering"] for child in bred(parents, 20, mutation=0))
    assert found.keys() == {"stone", "feathers"}


@pytest.mark.parametrize(
    ("name", "covering"),
    [("wolf", "fur"), ("crocodile", "scales"), ("bird", "feathers"), ("spider", "chitin"), ("frog", "wet")],
)
def test_auto_chooses_the_covering_that_suits_the_anatomy(name, covering):
    assert build_body(edited(name, {"coat.covering": "auto", "coat.gloss": 0.7}).genome).hide.body == covering


def test_each_region_has_its_own_covering():
    skin = skin_of("horse", covering="scales", face="skin", legs="stone", back="fur")
    tiles, heights = skin.hide.tiles, skin.mesh.positions[:, 1]

    def commonest(vertices):
        return Counter(tiles[vertices].tolist()).most_common(1)[0][0]

    torso, upward = on(skin, ChainType.SPINE), skin.mesh.normals[:, 1]
    assert commonest(on(skin, ChainType.HEAD)) == Tile.SKIN
    assert commonest(on(skin, ChainType.LEG) & (heights < 0.2 * heights.max())) == Tile.STONE
    sides = upward > 0.9, np.abs(upward) < 0.2, upward < -0.9
    assert [commonest(torso & side) for side in sides] == [Tile.FUR, Tile.SCALES, Tile.SCUTES]


def test_scales_are_smaller_on_thinner_parts_and_their_rows_run_toward_the_tail():
    skin = skin_of("crocodile")
    table, torso = skin.hide.table, on(skin, ChainType.SPINE)
    assert np.median(table[on(skin, ChainType.LEG), columns.SCALE]) < 0.75 * np.median(table[torso, columns.SCALE])
    assert np.corrcoef(table[torso, columns.ALONG], skin.mesh.positions[torso, 2])[0, 1] < -0.95


@pytest.mark.parametrize("covering", [each.value for each in Covering])
def test_a_covering_has_relief_and_keeps_the_colour_of_the_coat(covering):
    skin = skin_of("bull", covering=covering)
    points, surface = shaded(skin)
    coat = (points @ (skin.mesh.colours / skin.mesh.finish[:, LIGHT, None])).mean(axis=0)
    colour = np.mean(surface.colour, axis=1)
    assert 0.55 < colour.sum() / coat.sum() < 1.05 and np.abs(colour / colour.sum() - coat / coat.sum()).max() < 0.06
    assert 1e-4 < surface.height.std() < 0.02 and 0 < surface.roughness.min() <= surface.roughness.max() < 1
    assert not np.any(surface.emission)


def test_glow_and_scars_show_from_their_thresholds():
    faint, bright = (shaded(skin_of("ogre", glow=amount, scars=amount))[1] for amount in (0.25, 1))
    assert np.array_equal(faint.height, shaded(skin_of("ogre", glow=0, scars=0))[1].height)
    assert not np.any(faint.emission) and 0.01 < (np.max(bright.emission, axis=0) > 0.1).mean() < 0.4
    assert 0.005 < (bright.height != faint.height).mean() < 0.15


def test_muscles_move_the_skin_by_their_definition_and_leave_the_eyes_and_teeth():
    smooth, some, most = (skin_of("ogre", definition=amount) for amount in (0, 0.5, 1))
    moves = [np.linalg.norm(each.mesh.positions - smooth.mesh.positions, axis=1) for each in (some, most)]
    limbs, girth = on(most, ChainType.LEG, ChainType.ARM), most.body.having(ChainType.LEG)[0].profile.radii.max()
    assert moves[1][limbs].mean() == pytest.approx(2 * moves[0][limbs].mean(), rel=0.02)
    assert 0.05 * girth < moves[1][limbs].max() < 0.3 * girth
    assert not moves[1][most.hide.table[:, columns.OWN_TILE] > 0].any()


def test_fat_adds_weight_and_hides_the_ribs():
    starved, obese = (skin_of("wolf", fat=amount) for amount in (0, 1))
    assert obese.body.chains[0].weight()[0] > 1.8 * starved.body.chains[0].weight()[0]
    assert starved.hide.table[:, columns.RIBS].max() > 0.5 and not obese.hide.table[:, columns.RIBS].any()


def test_fur_lies_back_from_roots_in_the_skin_and_keeps_off_the_eyes():
    skin = skin_of("wolf")
    cards = skin.cards(2000)
    roots, tips = cards.roots @ skin.mesh.positions, cards.positions[:, 4:].mean(axis=1)
    torso = on(skin, ChainType.SPINE)[cards.roots.indices[::3]]
    assert len(roots) == 2000 and ((tips - roots)[torso, 2] < 0).mean() > 0.9
    eyes = skin.mesh.positions[skin.hide.tiles == Tile.IRIS]
    assert KDTree(eyes).query(roots)[0].min() > 0.3 * np.ptp(eyes[eyes[:, 0] > 0], axis=0).max()


def test_only_long_fur_feathers_and_manes_are_cards():
    assert skin_of("panther", pile=0).cards(3000) is None and skin_of("crocodile").cards(3000) is None
    assert skin_of("bird").cards(3000).feathered.mean() > 0.9
    maned = skin_of("horse", covering="scales")
    assert (maned.hide.tiles[maned.cards(3000).roots.indices] == Tile.FUR).all()


def test_the_bake_reads_the_same_tiles_as_the_viewport():
    assert np.abs(stored_tiles() * np.float32(TEXEL_STEP) - all_tiles()).max() < TEXEL_STEP
