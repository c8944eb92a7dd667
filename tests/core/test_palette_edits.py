"""What the palette's entries and the part commands do to a genome, and what the parts are then called."""

import pytest

from beastwright.core import Genome, load_archetype
from beastwright.core.anatomy.body import ChainType
from beastwright.core.anatomy.build import build_body
from beastwright.core.anatomy.census import census
from beastwright.core.anatomy.symmetry import angles_of
from beastwright.core.errors import GeneError
from beastwright.core.genes.keys import is_within
from beastwright.core.genetics.attaching import Spot, Symmetry, split_off, with_own_colour
from beastwright.core.genetics.editing import validated
from beastwright.core.genetics.part_cursor import cursor_at
from beastwright.core.genetics.part_presets import part_presets
from beastwright.core.genetics.preset_edits import clicked, dropped
from beastwright.core.skin.build import build_cage
from beastwright.core.vectors import length, unit
from beastwright.rig.rigged_body import build_rigged_body
from beastwright.viewer.tools.chain_titles import chain_title

PRESETS = {preset.title: preset for preset in part_presets()}


def animal(name):
    return load_archetype(name).genome.root


def click(root, title, key=""):
    return clicked(PRESETS[title], cursor_at(root, key), Symmetry())


def drop(root, title, key):
    return dropped(PRESETS[title], root, Spot(key, 0.5, 1.0), Symmetry())


def body_of(root):
    return build_body(validated(root))


@pytest.mark.parametrize("title", PRESETS)
def test_a_part_has_its_entrys_name_and_goes_on_the_selected_torso(title):
    wolf = animal("wolf")
    new = click(wolf, title, "torso")
    assert title.lower() in new.title.lower()
    assert new.parent.key in ("", "torso")
    assert title not in [each.title for each in cursor_at(wolf, "torso").walk()]


def test_a_part_goes_to_the_selected_section_or_segment_and_an_eye_there_is_large():
    wolf = animal("wolf")
    hips, chest = (click(wolf, "Eye", f"torso.{name}").part for name in ("lower", "upper"))
    assert hips["place"] < 0.3 < 0.7 < chest["place"]
    assert click(wolf, "Horn", "tail.segment.0").part["place"] < 0.2
    assert min(hips["size"], drop(wolf, "Eye", "").part["size"]) > 1.5 > click(wolf, "Eye").part["size"]


@pytest.mark.parametrize("name", ["wolf", "horse", "dragon", "serpent"])
def test_a_forked_tail_is_the_creatures_own_with_two_prongs_that_keep_its_look(name):
    root = animal(name)
    tail, new = root.one("tail"), click(root, "Forked tail", "head")
    assert new.root == drop(root, "Forked tail", "tail").root
    (stem,) = new.root.many("tail")
    (prong,) = stem.many("tail")
    assert (prong["brush"], prong.many("tip"), stem.many("tip")) == (tail["brush"], tail.many("tip"), ())
    own, left, right = body_of(new.root).having(ChainType.TAIL)
    assert length(left.joints[0] - own.joints[-1]) < 0.2 * length(own.joints[0] - own.joints[-1])
    assert left.joints[-1, 0] > 0 > right.joints[-1, 0]
    assert census(click(new.root, "Forked tail").root)["tail"] == 7


@pytest.mark.parametrize("title", ["Tail", "Tentacle", "Trunk"])
def test_one_short_broad_hand_continues_a_tip(title):
    limb = click(cursor_at(animal("wolf"), "tail").replaced(), title)
    new = click(limb.root, "Hand", limb.key)
    assert new.root == drop(limb.root, "Hand", limb.key).root == click(new.root, "Hand", limb.key).root
    body = body_of(new.root)
    hand = body.having(ChainType.ARM)[0]
    carrier = body.chains[body.index[hand.parent]]
    assert len(body.on(carrier, ChainType.ARM)) == 1
    assert unit(hand.joints[-1] - hand.joints[0]) @ unit(carrier.joints[-1] - carrier.joints[-2]) > 0.7
    assert length(hand.joints[-1] - hand.joints[0]) < 6 * hand.profile.radii[-1, 0]
    assert 1.3 < hand.profile.radii[-1, 0] / carrier.profile.radii[-1].mean() < 5


@pytest.mark.parametrize("root", [click(animal("horse"), "Upper torso").root, animal("centaur")])
def test_a_centaur_has_a_waist_shoulders_and_a_level_head_above_them(root):
    body = body_of(root)
    (torso,), (head,) = body.having(ChainType.TORSO), body.having(ChainType.HEAD)
    widths = torso.profile.radii[:, 0]
    assert widths[8:].max() > 1.4 * widths[3:7].min() and widths[-1] < 0.5 * widths.max()
    assert head.joints[0, 1] > torso.joints[-1, 1] + widths[-1]
    assert abs(unit(head.joints[1] - head.joints[0])[1]) < 0.3


def test_an_extra_torsos_colour_reaches_the_neck_head_or_tail_that_it_carries():
    upper = with_own_colour(click(animal("horse"), "Upper torso"), True)
    coloured = body_of(upper).own_colours.keys()
    assert {"neck", "head", "head.muzzle"} <= coloured and not {"tail", "torso"} & coloured
    coloured = body_of(with_own_colour(click(animal("horse"), "Abdomen"), True)).own_colours.keys()
    assert "tail" in coloured and "head" not in coloured


@pytest.mark.parametrize(("name", "key"), [("hydra", "head"), ("octopus", "tentacle.0"), ("starfish", "tentacle.0")])
def test_splitting_off_a_copy_keeps_the_number_of_copies(name, key):
    root = animal(name)
    one = split_off(cursor_at(root, key))
    assert census(one.root) == census(root) and len(angles_of(one.part)) == 1
    if key != "head":
        assert min(abs(angles_of(one.part)[0] - other) for other in angles_of(cursor_at(one.root, key).part)) > 0.3
    with pytest.raises(GeneError, match="no copy to split off"):
        split_off(one)


def test_the_rig_calls_heads_and_torsos_what_the_outliner_does():
    def titles(root, role):
        rigged = build_rigged_body(validated(root))
        return {chain.name: chain_title(rigged.control_rig, chain.name) for chain in rigged.body.having(role)}

    one = split_off(cursor_at(animal("hydra"), "head"))
    heads = titles(one.root, ChainType.HEAD)
    assert heads["head"] == one.title == "Head 2"
    assert (heads["head_b_L"], heads["head_c_R"]) == ("Left head 1a", "Right head 1b")
    assert titles(one.root, ChainType.NECK)["neck"] == "Neck 2"
    for title in ("Upper torso", "Abdomen", "Segments"):
        assert list(titles(click(animal("horse"), title).root, ChainType.TORSO).values()) == [title]


@pytest.mark.slow
@pytest.mark.parametrize("title", PRESETS)
def test_every_new_part_has_vertices_that_can_be_picked(title):
    new = click(animal("sauropod"), title)
    body = build_body(Genome(new.root))
    own = {number for key, number in body.parts.items() if is_within(key, new.key)}
    assert own & set(build_cage(body, draft=True).mesh.parts.tolist())
