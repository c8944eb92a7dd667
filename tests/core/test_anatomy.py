from itertools import combinations

import numpy as np
import pytest
import trimesh

from beastwright.core import Genome, archetype_names, load_archetype
from beastwright.core.anatomy.body import ChainType, Locomotion
from beastwright.core.anatomy.build import build_body
from beastwright.core.anatomy.layout import limb_clearance
from beastwright.core.genetics.schema import GENES, gene_of
from beastwright.core.skin.build import build_cage
from beastwright.core.skin.markings import mark
from beastwright.core.skin.union import fuse
from beastwright.rig.skinned_mesh import build_skinned_mesh
from tests.support.creatures import BODY_PLANS, edited, made_of, stored


@pytest.fixture(
    scope="module", params=[*map(load_archetype, archetype_names()), *stored("assorted")], ids=lambda c: c.name
)
def skinned(request):
    """An archetype that shares its plan with another is checked as a draft."""
    creature = request.param
    built = build_skinned_mesh(creature.genome, draft=creature.name.lower() in {*archetype_names()} - {*BODY_PLANS})
    return creature, built.body, built.mesh, trimesh.Trimesh(built.mesh.positions, built.mesh.faces, process=False)


def test_every_piece_is_watertight_and_they_fuse_into_one(skinned):
    solid = fuse(skinned[2])
    solid = trimesh.Trimesh(solid.positions, solid.faces, process=False)
    for surface in (skinned[3], solid):
        assert surface.is_watertight and surface.is_winding_consistent and surface.volume > 0
    assert solid.body_count == 1 and solid.extents == pytest.approx(skinned[3].extents, rel=0.01)


def test_size_is_the_longest_side_in_metres(skinned):
    creature, _, _, surface = skinned
    assert surface.extents.max() == pytest.approx(creature.genome.genes()["size"], rel=0.05)


def test_it_stands_on_every_foot_lies_on_its_belly_or_hovers(skinned):
    _, body, skin, surface = skinned
    if body.locomotion is Locomotion.DRIFT:
        assert 0.05 < skin.positions[:, 1].min() / surface.extents.max() < 0.1
        return
    assert 0 <= skin.positions[:, 1].min() < 1e-4 * surface.extents.max()
    down = {body.chains[owner] for owner in skin.owners[skin.positions[:, 1] < 1e-3 * surface.extents.max()]}
    legs = set(body.having(ChainType.LEG))
    assert down == legs if legs else body.chains[0] in down


def test_its_weight_is_over_what_touches_the_floor_or_under_its_bladder(skinned):
    _, body, skin, surface = skinned
    size, bearing = surface.extents.max(), skin.positions[:, 1] < 1e-3 * surface.extents.max()
    if body.locomotion is Locomotion.DRIFT:
        bearing = skin.owners == body.index["bladder1"]
    assert skin.positions[bearing, 2].min() < surface.center_mass[2] < skin.positions[bearing, 2].max()
    assert abs(surface.center_mass[0]) < 1e-3 * size


def test_every_chain_shows_on_the_skin(skinned):
    _, body, skin, _ = skinned
    hidden = {chain.role for index, chain in enumerate(body.chains) if index not in skin.owners}
    assert hidden <= {ChainType.NECK, ChainType.JAW}  # A short neck lies inside, and a jaw's skin is its head's.


def test_every_vertex_lies_by_the_chain_that_owns_it(skinned):
    _, body, skin, surface = skinned
    low, high = np.array([chain.bounds() for chain in body.chains])[skin.owners].swapaxes(0, 1)
    thin = np.array([not chain.blend and chain.role is not ChainType.TRAILING for chain in body.chains])[skin.owners]
    assert np.maximum(low - skin.positions, skin.positions - high)[thin].max(initial=0) < 0.03 * surface.extents.max()


@pytest.mark.slow
@pytest.mark.parametrize(("legs", "end"), [(0, 1), (1, 0), (8, 0), (8, 1)])
def test_every_gene_at_its_limit_at_once_grows(end, legs):
    counts = {"leg.count": legs, "arm.count": 2, "wing.count": 2, "crest.count": 1, "head.horn.count": 1}
    keys = made_of(counts).genome.genes()
    genes = {key: gene_of(key) for key in keys}
    extreme = made_of(counts | {key: gene.limits[end] for key, gene in genes.items() if not gene.whole})
    skin = build_cage(build_body(extreme.genome)).mesh
    assert trimesh.Trimesh(skin.positions, skin.faces, process=False).is_watertight


def test_leg_styles_have_their_segments_and_shape():
    def joints(style):
        return build_body(made_of({"leg.count": 1, "leg.0.style": style}).genome).having(ChainType.LEG)[0].joints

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
    skin = build_cage(build_body(load_archetype("wolf").genome), draft=True).mesh
    back, belly = (skin.colours[(skin.owners == 0) & (skin.normals[:, 1] * way > 0.8)].mean() for way in (1, -1))
    assert belly > 2 * back


EVERYTHING = {
    **dict.fromkeys(
        (f"{kind}.count" for kind in ("arm", "wing", "fin", "tentacle", "crest", "mane", "tail.tip", "torso.hump")), 1
    ),
    **dict.fromkeys((f"head.{kind}.count" for kind in ("horn", "tusk", "antenna", "plume", "whisker")), 1),
    "leg.1.place": 0.9,
    "neck.length": 3,
    "coat.pattern": "spots",
    "coat.shag": 0.5,
    "head.jaw.fangs": 0.5,
}


def look(genes):
    body = build_body(Genome.from_genes(genes))
    marks = mark(body, mesh := build_cage(body, draft=True).mesh)
    return mesh.positions, mesh.colours, mesh.finish, *((marks.table, marks.ink) if marks else ())


def with_only(part, genes):
    """The torso with one of its parts, which is much quicker to build than the whole creature."""
    gone = {"head", "tail", "leg", "arm", "wing", "fin", "tentacle", "crest", "mane"} - {part}
    gone -= {"head"} if part in ("neck", "mane", "coat") else set()
    kept = {key: value for key, value in genes.items() if key.partition(".")[0] not in gone}
    return kept | {f"{name}.count": 0 for name in gone}


def alike(first, second):
    """No vertex is a millimetre from where it was, and no colour differs by a thousandth."""
    return len(first) == len(second) and all(
        a.shape == b.shape and np.allclose(a, b, rtol=0, atol=1e-3) for a, b in zip(first, second, strict=True)
    )


@pytest.mark.slow
def test_every_gene_and_every_choice_changes_the_creature(monkeypatch):
    monkeypatch.setattr(limb_clearance.ClearanceSolver, "evaluate", lambda *_: (object(), 0.0))

    def shows(gene):
        """The tests of motion try its genes, and those of the part tree try the optional ones and the rare parts."""
        rare = gene.group in ("Extra torso", "Sail", "Gas bladder", "Mouth") or any(
            word in gene.key.split(".") for word in ("trunk", "frill", "sac", "colour")
        )
        return gene.name != "count" and gene.group != "Motion" and not gene.optional and not rare

    def changes(genes, key, before):
        gene, value = gene_of(key), genes[key]
        further = max(gene.limits, key=lambda end: 0 if gene.choices else abs(end - value))
        others = [choice for choice in gene.choices if choice != value]
        changed = [
            look(genes | {key: other}) for other in others or [further if gene.whole else (value + 2 * further) / 3]
        ]
        return not any(alike(*pair) for pair in combinations([before, *changed], 2))

    idle, tried = [], set()
    for more in ({}, {"shell.count": 1, "head.mandible.count": 1}):  # these two hide other parts
        genes = made_of(EVERYTHING | more).genome.genes()
        before, bare = look(genes), {}
        for key in genes:
            gene = gene_of(key)
            if gene.key in tried or not shows(gene):
                continue
            tried.add(gene.key)
            if (part := key.partition(".")[0]) not in bare:
                bare[part] = (fewer := with_only(part, genes)), look(fewer)
            if not (changes(bare[part][0], key, bare[part][1]) or changes(genes, key, before)):
                idle.append(key)
    assert idle == []
    assert tried == {key for key, gene in GENES.items() if shows(gene)}


def test_every_part_that_has_a_shape_shows_on_the_skin():
    genome = made_of(EVERYTHING | {"shell.count": 1, "shell.length": 0.8, "torso.hump.0.breadth": 2.4}).genome
    skinned_mesh = build_skinned_mesh(genome)
    shown = {list(skinned_mesh.body.parts)[part] for part in np.unique(skinned_mesh.mesh.parts)}
    assert shown >= {
        *("crest", "mane", "shell", "tail.tip", "fin.0", "tentacle.0", "wing.0", "arm.0.hand", "leg.0.foot"),
        *(f"head.{name}" for name in ("horn.0", "tusk", "antenna", "plume", "ear", "eye", "jaw", "muzzle")),
    }


@pytest.mark.slow
@pytest.mark.parametrize("lean", [-1, 1])
def test_asymmetry_enlarges_one_of_a_pair_and_keeps_the_skin_whole(lean):
    body = build_body(edited("scorpion", {"arm.0.asymmetry": lean}).genome)
    skin = build_cage(body).mesh
    left, right = ((skin.owners == body.index[f"arm1_finger1{side}"]) for side in ("_L", "_R"))
    left, right = (np.linalg.norm(np.ptp(skin.positions[claw], axis=0)) for claw in (left, right))
    assert (left / right) ** lean > 1.5
    assert trimesh.Trimesh(skin.positions, skin.faces, process=False).is_watertight
    assert np.allclose(*(body.chains[body.index[f"leg1{side}"]].joints[:, 1:] for side in ("_L", "_R")))


def test_an_uneven_pair_leaves_the_other_limbs_even():
    genes = {"arm.count": 2, "wing.count": 1, "arm.0.asymmetry": 1, "arm.0.hand.pincer": 1, "arm.1.width": 1.7}
    body = build_body(edited("serpent", genes).genome)
    left, right = (body.chains[body.index[f"wing1{side}"]].joints for side in ("_L", "_R"))
    assert left * (-1, 1, 1) == pytest.approx(right)
