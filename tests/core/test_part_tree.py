import json

import numpy as np
import pytest

from beastwright.core import BeastwrightError, Creature, Genome, load_archetype
from beastwright.core.anatomy.body import ChainType, Locomotion
from beastwright.core.anatomy.build import build_body
from beastwright.core.anatomy.census import census
from beastwright.core.genetics.genome import flat_genes
from beastwright.core.genetics.schema import ATTACHABLE, CARRIED_TORSO, GENES, gene_of
from beastwright.core.skin.build import build_cage
from beastwright.rig.rigged_body import RiggedBody
from tests.support.creatures import edited
from tests.support.odd_bodies import ODD_BODIES, creature_named
from tests.support.trees import nested

HOSTS = {"": "spine", "head.": "head", "neck.": "neck", "tail.": "tail", "leg.0.": "leg1_L"}


def body_of(archetype, genes):
    return build_body(edited(archetype, genes).genome)


def with_part(prefix, name, **genes):
    """Returns the genes that add one more part to a carrier of a wolf, and the new part's key."""
    kind, index = ATTACHABLE[name], load_archetype("wolf").genome.genes().get(f"{prefix}{name}.count", 0)
    index = min(index or int(name == "head" and not prefix), int(kind.count.limits[1]) - 1)
    key = prefix + kind.key_step(index)
    return {f"{prefix}{name}.count": index + 1} | {f"{key}.{gene}": value for gene, value in genes.items()}, key


@pytest.mark.parametrize("count", range(10))
def test_each_of_up_to_nine_heads_has_its_own_neck_jaw_and_eyes(count):
    body = body_of("wolf", {"head.count": count}) if count else build_body(creature_named("no head").genome)
    heads = body.having(ChainType.HEAD)
    assert len(heads) == len({head.parent for head in heads}) == len(body.having(ChainType.NECK)) == count
    assert all(len(head.eyes) == 2 and len(body.on(head, ChainType.JAW)) == 1 for head in heads)


def test_tails_number_up_to_nine_and_fork():
    assert len(body_of("wolf", {"tail.count": 9}).having(ChainType.TAIL)) == 9
    forked = build_body(creature_named("forked tail").genome)
    assert [tail.parent for tail in forked.having(ChainType.TAIL)] == ["spine", "tail", "tail"]


@pytest.mark.parametrize("copies", range(3, 9))
def test_a_ring_of_legs_stands_evenly_round_an_upright_torso(copies):
    body = body_of("tripod", {"leg.0.repeat": copies})
    feet = np.array([leg.joints[-1] - body.chains[0].joints[0] for leg in body.having(ChainType.LEG)])
    angles = np.sort(np.arctan2(feet[:, 0], feet[:, 2]))
    assert np.diff(angles) == pytest.approx([2 * np.pi / copies] * (copies - 1), abs=0.02)


@pytest.mark.parametrize(
    ("count", "genes"),
    [
        (0, {}),
        (1, {"eye.count": 1, "eye.symmetry": "single"}),
        (7, {"eye.count": 1, "eye.symmetry": "fan", "eye.repeat": 7}),
        (12, {"eye.count": 2, "eye.symmetry": "radial", "eye.repeat": 9, "eye.1.symmetry": "fan"}),
    ],
)
def test_eyes_number_up_to_twelve_on_a_torso(count, genes):
    assert len(body_of("wolf", genes).chains[0].eyes) == count


@pytest.mark.parametrize("name", ATTACHABLE)
def test_every_part_grows_on_every_sort_of_carrier(name):
    for prefix, host in HOSTS.items():
        if (name, host) == ("head", "neck"):  # All heads share the neck's genes.
            continue
        genes, key = with_part(prefix, name, symmetry="single", around=1.0)
        body = body_of("wolf", genes)
        assert any(part == key or part.startswith(f"{key}.") for part in body.parts), (key, host)


def test_a_part_moves_along_and_round_its_carrier():
    def root(place, around):
        body = body_of("horse", with_part("", "horn", symmetry="single", place=place, around=around)[0])
        (horn,) = (tube for tube in body.chains[0].tubes if tube.part.startswith("horn"))
        return horn.points.reshape(-1, 3)[0]

    back, front, left, right, belly = root(0.2, 0), root(0.8, 0), root(0.5, 1.5), root(0.5, -1.5), root(0.5, 3.1416)
    assert back[2] < belly[2] < front[2] and belly[1] < left[1] < back[1]
    assert left[0] > 0.1 and right == pytest.approx(left * (-1, 1, 1), abs=1e-4)


def shape(genes):
    body = build_body(Genome.from_genes(genes))
    with np.printoptions(override_repr=lambda array: str((array.round(4) + 0).tobytes())):
        return repr(body.chains), repr(body.own_colours)


def adds_to_a_wolf(kind, gene):
    if kind is CARRIED_TORSO:
        return {"body.count": 1}, "body.0"
    if gene.key == "head.eye.height":  # It is a place on a face.
        return {}, "head.eye"
    return with_part("", kind.name, symmetry="fan" if gene.name == "repeat" else "mirror", around=0.8)


@pytest.mark.slow
@pytest.mark.parametrize("kind", [*ATTACHABLE.values(), CARRIED_TORSO], ids=lambda kind: kind.name)
def test_each_optional_gene_and_each_gene_of_a_rare_part_changes_the_body(kind):
    idle, before = [], {}
    for gene in (gene for gene in kind.genes if gene.optional or (kind.count.optional and kind.count.default == 0)):
        added, key = adds_to_a_wolf(kind, gene)
        genes = load_archetype("wolf").genome.genes() | added
        value = genes.get(f"{key}.{gene.name}", gene.shown(gene.default))
        if gene.choices:
            other = next(choice for choice in gene.choices if choice != value)
        else:
            further = max(gene.limits, key=lambda end: abs(end - value))
            other = value + 1 if gene.whole else (value + further) / 2
        if str(added) not in before:
            before[str(added)] = shape(genes)
        if shape(genes | {f"{key}.{gene.name}": other}) == before[str(added)]:
            idle.append(gene.name)
    assert idle == []


def test_a_griffin_has_a_white_head_and_yellow_shanks_on_a_tawny_body():
    body = build_body(load_archetype("griffin").genome)
    skin = build_cage(body, draft=True).mesh

    def colour(chain, below=np.inf):
        return np.median(skin.colours[(skin.owners == body.index[chain]) & (skin.positions[:, 1] < below)], axis=0)

    shank, back = colour("leg2_L", 0.25), colour("spine")
    assert np.median(skin.colours[skin.parts == body.parts["head"]], axis=0).min() > 0.55
    assert shank[0] > shank[1] > 5 * shank[2] and shank[0] > 0.5
    assert back.max() < 0.55


@pytest.mark.parametrize(
    ("name", "locomotion"),
    [("floater", "drift"), ("octopus", "crawl"), ("starfish", "crawl"), ("tripod", "walk"), ("serpent", "slither")],
)
def test_the_body_plan_decides_how_it_travels(name, locomotion):
    assert build_body(load_archetype(name).genome).locomotion is Locomotion(locomotion)


def test_a_spiders_legs_are_on_its_thorax():
    body = build_body(load_archetype("spider").genome)
    (abdomen,), legs = body.having(ChainType.TORSO), body.having(ChainType.LEG)
    assert len(legs) == 8 and min(leg.joints[0, 2] for leg in legs) > abdomen.joints[:, 2].max()


def test_an_open_mouth_on_a_low_torso_stays_off_the_floor():
    (jaw,) = build_body(load_archetype("crab").genome).having(ChainType.JAW)
    assert jaw.bounds()[0][1] > 0


@pytest.mark.parametrize("name", ODD_BODIES)
def test_an_odd_body_has_the_joints_that_were_counted_and_survives_its_file(name):
    creature = creature_named(name)
    names = RiggedBody(build_body(creature.genome)).skeleton.names
    assert len(set(names)) == len(names) == census(creature.genome.root)["joint"]
    assert Creature.from_document(json.loads(json.dumps(creature.to_document())), name) == creature


def test_only_a_creature_that_older_releases_cannot_build_has_the_new_file_version():
    changes = {}, {"head.count": 2}, {"tail.count": 2}, {"coat.realism": 0.5}
    versions = [edited("wolf", {"coat.realism": 0} | genes).to_document()["version"] for genes in changes]
    assert versions == [1, 3, 3, 3]


@pytest.mark.parametrize(
    ("genes", "words"),
    [
        (nested("tail", 5), "at tail.tail.tail.tail.tail, parts are carried on each other more than 4 deep"),
        (nested("tail", 300), "more than 4 deep"),
        (nested("arm", 4, symmetry="radial", repeat=9), "1,024 joints"),
        (nested("tail", 3, symmetry="fan", repeat=3), "39 tails and forks, and the limit is 27"),
        ({"head.count": 2, "head.symmetry": "fan", "head.repeat": 9}, "10 heads, and the limit is 9"),
        ({"head.count": 10}, "use 0 to 9"),
        (
            {"tail.count": 5} | {f"tail.{i}.symmetry": "mirror" for i in range(1, 5)} | {"tail.symmetry": "mirror"},
            "10 tails",
        ),
        (
            {"eye.count": 2, "eye.symmetry": "radial", "eye.repeat": 9, "eye.1.symmetry": "fan", "eye.1.repeat": 4},
            "13 eyes",
        ),
        ({"body.count": 1, "body.0.somites": 21}, "use 1 to 20"),
        ({"head.horn.count": 1, "head.horn.0.arm.count": 1}, "not a gene of this creature"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_too_deep_or_too_large_a_tree_is_refused_by_name(genes, words):
    with pytest.raises(BeastwrightError, match=words):
        Genome.from_genes(genes)


def test_a_nested_key_names_the_gene_of_its_type():
    assert gene_of("tail.arm.0.finger.1.length") is GENES["arm.finger.length"]
    genome = creature_named("arm on a tail").genome
    arm = genome.root.one("tail").one("arm")
    assert flat_genes(arm, ATTACHABLE["arm"])["symmetry"] == genome.genes()["tail.arm.0.symmetry"] == "single"
