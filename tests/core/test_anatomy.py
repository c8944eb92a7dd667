import numpy as np
import pytest
import trimesh
from hypothesis import given, settings
from hypothesis import strategies as st

from beastwright.core import Genome, archetype_names, load_archetype
from beastwright.core.anatomy.body import Role
from beastwright.core.anatomy.build import build_body
from beastwright.core.genetics.catalogue import GENES
from beastwright.core.skin.proxy import build_proxy
from beastwright.core.skin.surface import build_draft, build_skin
from tests.support.creatures import HARD_LIMITS, assorted, edited, made_of, rolled

CREATURES = [*map(load_archetype, archetype_names()), *(c for group in assorted(3, seed=40).values() for c in group)]


@pytest.fixture(scope="module", params=CREATURES, ids=lambda creature: creature.name)
def skinned(request):
    body = build_body(request.param.genome)
    skin = build_skin(body)
    return request.param, body, skin, trimesh.Trimesh(skin.positions, skin.faces, process=False)


def test_the_skin_is_one_watertight_surface(skinned):
    surface = skinned[3]
    assert surface.is_watertight and surface.is_winding_consistent and surface.volume > 0
    assert surface.body_count == 1


def test_size_is_the_longest_side_in_metres(skinned):
    creature, _, _, surface = skinned
    assert surface.extents.max() == pytest.approx(creature.genome.genes()["size"], rel=0.05)


def test_it_stands_on_every_foot_or_lies_on_its_belly(skinned):
    _, body, skin, surface = skinned
    assert skin.positions[:, 1].min() == 0
    down = {body.chains[owner] for owner in skin.owners[skin.positions[:, 1] < 1e-3 * surface.extents.max()]}
    legs = set(body.having(Role.LEG))
    assert down == legs if legs else body.chains[0] in down


def test_its_weight_is_over_what_touches_the_floor(skinned):
    _, _, skin, surface = skinned
    size = surface.extents.max()
    touching = skin.positions[skin.positions[:, 1] < 1e-3 * size, 2]
    assert touching.min() < surface.center_mass[2] < touching.max()
    assert abs(surface.center_mass[0]) < 1e-3 * size


def test_every_chain_shows_on_the_skin(skinned):
    _, body, skin, _ = skinned
    hidden = {chain.role for index, chain in enumerate(body.chains) if index not in skin.owners}
    assert hidden <= {Role.NECK}  # a very short one lies between chest and skull


@settings(max_examples=25)
@given(st.integers(0, 10**6))
def test_anything_within_the_hard_limits_grows(seed):
    body = build_body(rolled(1, seed, wildness=1, ranges=HARD_LIMITS)[0].genome)
    for mesh in (build_draft(body), build_proxy(body, draft=True)):
        assert np.isfinite([mesh.positions, mesh.normals, mesh.colours]).all()


@pytest.mark.parametrize("end", [0, 1])
@pytest.mark.parametrize("legs", [0, 1, 8])
def test_every_gene_at_its_limit_at_once_grows(end, legs):
    counts = {"leg.count": legs, "arm.count": 2, "wing.count": 2, "crest.count": 1, "head.horn.count": 1}
    keys = made_of(counts).genome.genes()
    genes = {key: GENES[".".join(word for word in key.split(".") if not word.isdigit())] for key in keys}
    extreme = made_of(counts | {key: gene.limits[end] for key, gene in genes.items() if not gene.whole})
    skin = build_skin(build_body(extreme.genome))
    assert trimesh.Trimesh(skin.positions, skin.faces, process=False).is_watertight


def test_leg_styles_have_their_segments_and_shape():
    def joints(style):
        return build_body(made_of({"leg.count": 1, "leg.0.style": style}).genome).having(Role.LEG)[0].joints

    assert (len(joints("biped")), len(joints("digitigrade"))) == (2 + 2, 4 + 2)  # and a foot, and its tip
    assert (np.diff(joints("digitigrade")[:, 1]) < 0).all()
    assert (np.diff(joints("arachnid")[:, 1]) > 0).tolist() == [True, True, False, False, False]


def test_a_wing_trails_a_chain_from_each_main_segment():
    genes = {"wing.count": 1, "wing.0.segment.count": 7, "wing.0.segment.2.trailing.segment.count": 9}
    body = build_body(made_of(genes).genome)
    main = body.chains[body.index["wing1_L"]]
    ribs = [chain for chain in body.chains if chain.parent == "wing1_L"]
    assert np.allclose([rib.joints[0] for rib in ribs], main.joints[1:])
    assert [len(rib.bones) for rib in ribs] == [3, 3, 9, 3, 3, 3, 3]


def test_posture_runs_from_level_to_upright():
    def rise(posture):
        spine = build_body(edited("raptor", {"torso.posture": posture}).genome).chains[0].joints
        return np.arctan2(*(spine[-1] - spine[0])[1:])

    assert [rise(0), rise(0.7), rise(1.4)] == pytest.approx([0, 0.7, 1.4], abs=0.1)


def test_the_back_is_darker_than_the_belly():
    skin = build_draft(build_body(load_archetype("wolf").genome))
    back, belly = (skin.colours[(skin.owners == 0) & (skin.normals[:, 1] * way > 0.8)].mean() for way in (1, -1))
    assert belly > 2 * back


def test_every_gene_changes_the_creature():
    def look(genes):
        body = build_body(Genome.from_genes(genes))
        proxy = build_proxy(body, draft=True)
        return (
            proxy.positions.tobytes(),
            proxy.colours.tobytes(),
            [m.radii.tolist() for c in body.chains for m in c.masses],
        )

    base = made_of({"arm.count": 1, "wing.count": 1, "crest.count": 1, "head.horn.count": 1, "leg.1.place": 0.9})
    genes = base.genome.genes()
    before, tried, idle = look(genes), set(), []
    for key, value in genes.items():
        gene = GENES[".".join(word for word in key.split(".") if not word.isdigit())]
        if not gene.whole and gene.key not in tried:
            tried.add(gene.key)
            further = max(gene.usual, key=lambda end: abs(end - value))
            if look(genes | {key: (value + further) / 2}) == before:
                idle.append(key)
    assert idle == []
