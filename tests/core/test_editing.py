import pytest

from beastwright.core import BeastwrightError, Creature, Genome, Ranges, breed, load_archetype
from beastwright.core.genetics import editing
from beastwright.core.genetics.breeding import interpolation
from beastwright.core.genetics.breeding.locks import all_but
from beastwright.core.genetics.brief.brief import Brief
from beastwright.core.genetics.part_cursor import PartCursor, cursor_at
from beastwright.core.genetics.schema import CREATURE, GENES
from beastwright.core.genetics.traits import TRAITS
from tests.support.creatures import made_of, rng, stored

KINDS = {kind.key: kind for kind in CREATURE.walk()}


def root_of(name):
    return load_archetype(name).genome.root


def changes(before, after):
    """The flat genes that are new, gone or different."""
    old, new = Genome(before).genes(), editing.validated(after).genes()
    return {key: new.get(key) for key in old.keys() | new.keys() if old.get(key) != new.get(key)}


def with_everything():
    root = made_of({}).genome.root
    for kind in list(KINDS.values())[1:]:
        parent = editing.cursors_of_type(root, kind.key.rpartition(".")[0])[0]
        root = editing.with_count(parent, kind, max(len(parent.part.many(kind.name)), 1))
    return root


def test_keys_are_the_prefixes_of_the_flat_genes():
    root = with_everything()
    genes = Genome(root).genes()
    cursors = list(PartCursor(CREATURE, root).walk())
    assert {cursor.kind.key for cursor in cursors} == set(KINDS)
    for cursor in cursors:
        assert cursor_at(root, cursor.key).part is cursor.part
        stored = (gene for gene in cursor.kind.genes if not gene.optional)
        assert all(f"{cursor.key}.{gene.name}".removeprefix(".") in genes for gene in stored)
    assert editing.nearest_cursor(root, "head.horn.3").key == "head"
    with pytest.raises(BeastwrightError, match=r"no part 'leg\.10'"):
        cursor_at(root, "leg.10")


def test_an_edit_passes_the_usual_range_and_stops_at_the_hard_limit():
    wolf, gene = root_of("wolf"), GENES["leg.foot.width"]
    foot, beyond = cursor_at(wolf, "leg.1.foot"), round(gene.usual[1] + 0.1, 2)
    assert changes(wolf, editing.with_genes(foot, {"width": beyond})) == {"leg.1.foot.width": beyond}
    assert changes(wolf, editing.with_genes(foot, {"width": 99})) == {"leg.1.foot.width": gene.limits[1]}


def test_new_legs_go_in_the_widest_gap_and_counts_stop_at_their_limits():
    root = made_of({"leg.0.place": 0.1, "leg.1.place": 0.9, "leg.0.width": 1.3}).genome.root
    grown = editing.with_count(cursor_at(root, ""), KINDS["leg"], 3)
    assert [(leg["place"], leg["width"]) for leg in grown.many("leg")] == [(0.1, 1.3), (0.9, 1), (0.5, 1.3)]
    legs = [cursor.title for cursor in cursor_at(grown, "").ranked_children() if cursor.kind.name == "leg"]
    assert legs == ["Hind legs", "Middle legs", "Front legs"] and cursor_at(grown, "leg.2").title == "Middle legs"
    assert len(editing.with_count(cursor_at(root, ""), KINDS["leg"], 50).many("leg")) == 8
    assert cursor_at(grown, "leg.1").replaced().many("leg") == (grown.many("leg")[0], grown.many("leg")[2])
    assert [cursor_at(root, key).removable for key in ("leg.0", "head", "torso", "leg.0.segment.1")] == [1, 1, 0, 0]


def test_too_many_joints_are_refused_by_name():
    root = made_of({"arm.count": 6}).genome.root
    for arm in range(6):
        root = editing.with_count(cursor_at(root, f"arm.{arm}"), KINDS["arm.segment"], 64)
    with pytest.raises(BeastwrightError, match=r"not made.*1,024 joints"):
        editing.validated(root)


def test_a_graft_takes_the_nearest_match_and_keeps_its_place():
    root = made_of({"leg.0.place": 0.1, "leg.1.place": 0.8}).genome.root
    donor = made_of({"leg.0.place": 1, "leg.0.width": 1.5, "leg.0.foot.toes": 1, "leg.1.width": 0.7}).genome.root
    assert changes(root, editing.copy_part(cursor_at(root, "leg.1"), donor)) == {
        "leg.1.width": 1.5,
        "leg.1.foot.toes": 1,
    }
    with pytest.raises(BeastwrightError, match="no tail to give"):
        editing.copy_part(cursor_at(root, "tail"), made_of({"tail.count": 0}).genome.root)


def test_a_grafted_head_keeps_its_size():
    root, donor = made_of({}).genome.root, made_of({"head.size": 1.8, "head.brow": 0.9}).genome.root
    assert changes(root, editing.copy_part(cursor_at(root, "head"), donor)) == {"head.brow": 0.9}


def test_a_taken_coat_brings_its_colours_and_pattern_and_leaves_the_covering():
    furry = {"coat.realism": 1, "coat.covering": "fur", "coat.pile": 0.9, "coat.shag": 0.8}
    taken = {"coat.pattern": "spots", "coat.cover": 0.9, "coat.main.hue": 4.0}
    root, donor = made_of(furry).genome.root, made_of(taken | {"coat.covering": "wet", "coat.gloss": 0.9}).genome.root
    assert changes(root, editing.copy_part(cursor_at(root, "coat"), donor)) == taken


def test_children_inherit_asymmetry_and_edits_beyond_the_ranges():
    beyond = GENES["leg.width"].limits[1]
    edited = editing.with_genes(cursor_at(made_of({}).genome.root, "leg.0"), {"width": beyond, "asymmetry": 0.6})
    legs = [
        child.genome.root.many("leg") for child in breed([Creature("Edited", editing.validated(edited))], rng(), 20)
    ]
    assert sum(any(leg["asymmetry"] == 0.6 and leg["width"] == beyond for leg in own) for own in legs) >= 10
    assert all(sum(leg["asymmetry"] != 0 for leg in own) <= len(own) - 1 for own in legs if len(own) > 1)


def test_any_part_rerolls_alone_even_where_the_ranges_allow_none():
    root, ranges = with_everything(), Ranges({"wing.count": (0, 0), "head.horn.count": (0, 0)})
    for kind in list(KINDS)[1:]:
        cursor = editing.cursors_of_type(root, kind)[0]
        changed = changes(root, editing.rerolled(cursor, ranges, 0.3, rng()))
        assert changed and all(key.startswith(f"{cursor.key}.") for key in changed), kind


def test_a_reroll_keeps_the_asymmetry_of_the_part_and_of_those_that_it_carries():
    root = made_of({"leg.0.asymmetry": 0.6, "head.ear.count": 1}).genome.root
    ear = editing.cursors_of_type(root, "head.ear")[0]
    root, ranges = editing.with_genes(ear, {"asymmetry": -0.4}), Ranges({"head.ear.count": (1, 1)})
    for key in ("leg.0", "head"):
        changed = changes(root, editing.rerolled(cursor_at(root, key), ranges, 0.3, rng()))
        assert changed and not changed.keys() & {"leg.0.asymmetry", f"{ear.key}.asymmetry"}


TRAIT_GENES = {
    "Stoutness": {"torso.girth", "torso.muscle", "head.size"},
    "Tallness": {"leg.length", "neck.length", "arm.length"},
    "Posture": {"torso.posture"},
    "Limb thickness": {"leg.width", "leg.breadth", "arm.width", "arm.breadth"},
    "Neck length": {"neck.length"},
    "Head size": {"head.size"},
    "Head length": {"head.muzzle.length", "head.length"},
    "Ear pointiness": {"head.ear.point", "head.ear.length"},
    "Tail length": {"tail.length"},
    "Tail thickness": {"tail.width", "tail.breadth"},
    "Fierceness": {"head.brow", "head.eye.slant", "head.eye.dilation", "leg.foot.claws", "arm.claws"}
    | {f"head.jaw.{name}" for name in ("fangs", "snarl", "bare", "smile")},
}


@pytest.mark.parametrize("trait", TRAITS, ids=lambda trait: trait.label)
def test_a_trait_reads_what_it_was_set_to_and_moves_its_genes(trait):
    root, (low, high) = with_everything(), trait.gene.usual
    value = low + 0.9 * (high - low)
    moved = trait.applied(root, value)
    assert trait.of(moved) == pytest.approx(value, abs=1e-3)
    keys = {".".join(word for word in key.split(".") if not word.isdigit()) for key in changes(root, moved)}
    assert keys == TRAIT_GENES[trait.label]


def test_a_trait_keeps_differences_between_parts_and_is_absent_with_its_part():
    tallness = next(trait for trait in TRAITS if trait.label == "Tallness")
    hind, front = tallness.applied(made_of({"leg.1.length": 1.2}).genome.root, 1.5).many("leg")
    assert hind["length"] > 1.3 and front["length"] / hind["length"] == pytest.approx(1.2, abs=1e-3)
    assert tallness.of(made_of({"leg.count": 0}).genome.root) is None


@pytest.mark.parametrize("trait", TRAITS, ids=lambda trait: trait.label)
def test_a_trait_taken_to_both_ends_and_back_restores_every_gene(trait):
    for root in (root_of("ogre"), root_of("horse"), *(each.genome.root for each in stored("wild")[:4])):
        if (start := trait.of(root)) is not None:
            moved = root
            for value in (*trait.gene.limits, start):
                moved = trait.applied(moved, value)
            assert moved == root


def test_a_trait_is_restored_after_another_that_shares_a_gene_and_respects_a_gene_set_by_hand():
    bulk, head = (next(trait for trait in TRAITS if trait.label == label) for label in ("Stoutness", "Head size"))
    root = root_of("bear")
    heavy = bulk.applied(root, bulk.gene.limits[1])
    back = head.applied(head.applied(heavy, head.gene.limits[0]), head.of(heavy))
    assert bulk.applied(back, bulk.of(root)).one("torso") == root.one("torso")
    by_hand = editing.with_genes(cursor_at(heavy, "torso"), {"muscle": 0.9})
    assert bulk.applied(by_hand, bulk.of(heavy) - 0.005).one("torso")["muscle"] == pytest.approx(0.9, abs=0.01)


def test_a_count_taken_down_and_up_brings_the_same_segments_back():
    root = made_of({"tail.segment.5.width": 2, "tail.segment.6.length": 0.5}).genome.root
    moved = root
    for count in (1, 4, 64, 7):
        moved = editing.with_count(cursor_at(moved, "tail"), KINDS["tail.segment"], count)
    assert moved == root


def test_a_reroll_keeps_what_is_locked_and_refuses_a_locked_part():
    root = root_of("bull")

    def reroll(key, locks):
        return changes(root, editing.rerolled(cursor_at(root, key), Ranges(), 0.8, rng(), locks))

    assert any(key.startswith("head.horn.") for key in reroll("head", ["leg"]))
    kept = reroll("head", ["head.horn", "head.eye"])
    assert kept and not any(key.startswith(("head.horn.", "head.eye.")) for key in kept)
    only_ears = reroll("head", all_but(["head.ear"]))
    assert only_ears and all(key.startswith("head.ear.") for key in only_ears)
    for key, lock, label in (
        ("leg.0.foot", "leg", "Legs"),
        ("head.eye", "head", "Head"),
        ("coat.main", "coat", "Coat"),
    ):
        with pytest.raises(BeastwrightError, match=f"not re-rolled. Unlock {label}"):
            reroll(key, [lock])


def test_a_grid_runs_evenly_between_its_corners():
    corners = [
        Creature(f"Corner {index}", made_of({"torso.muscle": index % 2, "head.brow": index // 2}).genome)
        for index in range(4)
    ]
    cells = list(interpolation.bilinear_grid(corners, rng()))
    assert [cells[index] for index in (0, 4, 20, 24)] == corners and len({cell.name for cell in cells}) == 25
    genes = [cell.genome.genes() for cell in cells]
    assert [(g["head.brow"], g["torso.muscle"]) for g in genes] == [(i // 5 / 4, i % 5 / 4) for i in range(25)]
    assert (cells[2].parents, len(cells[12].parents)) == (("Corner 0", "Corner 1"), 4)


def test_a_reroll_obeys_the_brief_but_never_loses_the_part_to_it():
    root, brief = root_of("dragon"), Brief.parse("antlers, no wings")
    for seed in range(3):
        rolled = editing.rerolled(cursor_at(root, "head"), Ranges(), 0.3, rng(seed), brief=brief.text)
        assert Brief.parse("antlers").conformed(rolled, rng()) is rolled
        assert all(key.startswith("head.") for key in changes(root, rolled))
    assert editing.rerolled(cursor_at(root, "wing.0"), Ranges(), 0.3, rng(), brief=brief.text).many("wing")
