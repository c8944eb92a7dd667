"""Poses, clips and painted weights stay on their limbs through edits."""

from dataclasses import replace

import numpy as np
import pytest

from beastwright.app.design import DesignSession
from beastwright.app.document import Document
from beastwright.app.grips import gene_handles_of
from beastwright.app.posing import PoseSession
from beastwright.core import Pool, load_archetype
from beastwright.core.anatomy.build import build_body
from beastwright.core.anatomy.joint_names import chain_names
from beastwright.core.animation import Animation, Clip
from beastwright.core.genetics import editing
from beastwright.core.genetics.catalogue import CREATURE
from beastwright.core.genetics.identity import with_first_identities
from beastwright.core.sculpt.bound import PackedBinding
from beastwright.rig.binding.paint import pack_paint, painted
from beastwright.rig.poses import from_pose, to_pose
from beastwright.rig.skeleton import build_skeleton
from beastwright.rig.weights import Weights
from beastwright.viewer.handles import DragKind
from tests.support.creatures import made_of, many_jointed, rng, rolled
from tests.support.rigs import rig_of

KINDS = {kind.key: kind for kind in CREATURE.walk()}
LIMBS = ("leg", "arm", "wing", "fin", "tentacle")


def unpainted(count):
    return Weights(np.zeros((count, 4), int), np.tile([1.0, 0, 0, 0], (count, 1)))


class Studio:
    """A creature with values on some controls, in every place that holds poses, and a vertex on each of some joints."""

    def __init__(self, document, creature, controls=(), joints=()):
        self.document, self.vertices = document, len(joints)
        self.numbers = {name: (index + 1) / 1000 for index, name in enumerate(controls)}
        pose = {name: (number,) for name, number in self.numbers.items()}
        document.add([replace(creature, animation=Animation(pose, {"A": pose}, {"B": Clip({0: {}, 5: pose})}))])
        self.id = document.members[0].id
        if joints:
            names, weights = build_skeleton(build_body(creature.genome)).names, unpainted(len(joints))
            weights.joints[:, 0] = [names.index(joint) for joint in joints]
            document.set_mesh(
                self.id, "Paint", PackedBinding(b"-", b"-", pack_paint(unpainted(len(joints)), weights, names))
            )
        self.design = DesignSession(document, self.id)

    @property
    def creature(self):
        return self.document.pool.with_mesh(self.id)

    def followed(self):
        """Where the controls' values and the painted vertices are now, in the order given. None is nowhere."""
        creature = self.creature
        rig, animation = rig_of(creature), creature.animation
        assert animation.pose == animation.poses["A"] == animation.clips["B"].keys[5]
        holders = {numbers[0]: name for name, numbers in animation.pose.items() if name in rig.index}
        paint, names = creature.bound.paint if creature.bound else b"", rig.skeleton.names
        joints = painted(unpainted(self.vertices), paint, names).joints[:, 0]
        return [*map(holders.get, self.numbers.values()), *(names[joint] if joint else None for joint in joints)]

    def site(self, key):
        return editing.cursor_at(self.design.stored, key)

    def set(self, key, **genes):
        self.design.commit("Change", editing.with_genes(self.site(key), genes))

    def count(self, key, count):
        site = self.site(key)
        self.design.commit("Change", editing.with_count(site, KINDS[f"{site.kind.key}.segment"], count))

    def remove(self, key):
        self.design.select(key)
        self.design.remove()


@pytest.fixture
def document():
    with Pool("work.pool", create=True) as pool:
        yield Document(pool, rng())


def test_the_names_of_chains_and_bones_are_those_that_the_body_grows():
    for creature in (many_jointed(), load_archetype("fish"), load_archetype("scorpion"), *rolled(8, wildness=1)):
        grown = {chain.name.removesuffix(chain.side): chain for chain in build_body(creature.genome).chains}
        named = list(chain_names(with_first_identities(creature.genome)))
        assert {chain.name for chain in named} == grown.keys() - {"spine", "head", "jaw"}
        for chain in named:
            assert (tuple(chain.bones.values()) or (chain.name,)) == grown[chain.name].bones


def test_legs_keep_their_work_as_a_pair_is_added_slid_past_and_removed(document):
    controls, joints = ["leg1_L", "leg2_R", "leg2_upper_L", "leg2_upper_fk_L"], ["leg1_shin_R", "leg2_upper_L"]
    studio = Studio(document, load_archetype("wolf"), controls, joints)
    first = studio.creature
    studio.design.add("", KINDS["leg"])
    assert studio.followed() == ["leg1_L", "leg3_R", "leg3_upper_L", "leg3_upper_fk_L", "leg1_shin_R", "leg3_upper_L"]
    studio.set("leg.1", place=0.3)
    assert studio.followed() == ["leg1_L", "leg2_R", "leg2_upper_L", "leg2_shin_fk_L", "leg1_shin_R", "leg2_shin_L"]
    before = studio.creature
    studio.remove("leg.0")
    after = studio.creature
    assert studio.followed() == [None, "leg1_R", "leg1_upper_L", "leg1_shin_fk_L", None, "leg1_shin_L"]
    for step, expected in ((document.undo, before), (document.redo, after)):
        step()
        assert (studio.creature, studio.creature.bound) == (expected, expected.bound)
    studio.design.revert()
    assert (studio.creature, studio.followed()) == (first, [*controls, *joints])


@pytest.mark.parametrize(
    "edit",
    [
        lambda studio: studio.design.add("", KINDS["leg"]),
        lambda studio: studio.remove("leg.0"),
        lambda studio: studio.set("leg.0", place=1),
        lambda studio: (studio.remove("leg.0"), studio.design.add("", KINDS["leg"]), studio.remove("tail")),
    ],
    ids=["added", "removed", "slid past", "replaced"],
)
def test_revert_finds_the_limbs_again_after_a_restart(document, edit):
    controls, joints = ["leg1_L", "leg2_R", "tail"], ["leg1_shin_R", "leg2_upper_L", "tail3"]
    studio = Studio(document, load_archetype("wolf"), controls, joints)
    edit(studio)
    assert studio.followed() != [*controls, *joints]
    studio.design = DesignSession(document, studio.id)
    studio.design.revert()
    assert studio.followed() == [*controls, *joints]


def test_fingers_ribs_and_segments_keep_their_work_when_one_before_them_is_removed(document):
    controls = ["arm1_finger1_L", "arm1_finger3_curl_R", "arm1_fk3of3_L", "wing1_trailing3_L"]
    joints = ["arm1_finger3_2_L", "arm1_segment3_R", "wing1_trailing3_1_L", "wing1_main3_R", "tail2", "tail5"]
    studio = Studio(document, made_of({"arm.count": 1, "arm.0.segment.count": 3, "wing.count": 1}), controls, joints)
    for key in ("arm.0.finger.0", "arm.0.segment.0", "wing.0.segment.1", "tail.segment.1"):
        studio.remove(key)
    studio.design.add("arm.0", KINDS["arm.finger"])
    assert studio.followed() == [
        *(None, "arm1_finger2_curl_R", "arm1_fk2of2_L", "wing1_trailing2_L"),
        *("arm1_finger2_2_L", "arm1_fore_R", "wing1_trailing2_1_L", "wing1_main2_R", None, "tail4"),
    ]
    studio.design.revert()
    assert studio.followed() == [*controls, *joints]


def test_a_count_or_a_style_that_is_changed_back_brings_the_work_back(document):
    controls, joints = ["wing1_trailing4_L", "leg2_cannon_fk_L"], ["tail6", "leg2_cannon_L", "leg2_foot_R"]
    studio = Studio(document, load_archetype("dragon"), controls, joints)
    first = studio.creature
    counts = {key: len(studio.site(key).part.many("segment")) for key in ("tail", "wing.0")}
    for key in counts:
        studio.count(key, 1)
    studio.set("leg.1", style=0)
    assert studio.followed() == [None, None, None, None, "leg2_foot_R"]
    for key, count in counts.items():
        studio.count(key, count)
    studio.set("leg.1", style=1)
    assert (studio.creature, studio.followed()) == (first, [*controls, *joints])


def test_a_value_for_a_limb_that_the_creature_lacks_does_not_pass_to_one_that_it_has(document):
    studio = Studio(document, load_archetype("wolf"), ["leg3_L", "leg2_R"])
    studio.design.add("", KINDS["leg"])
    assert studio.followed() == [None, "leg3_R"]


def test_a_copy_and_its_original_each_have_the_animation_on_the_right_limbs(document):
    studio = Studio(document, load_archetype("beetle"), ["leg1_L", "leg3_L"])
    first = studio.creature
    studio.remove(next(site.key for site in studio.site("").children() if site.title == "Hind legs"))
    studio.design.keep_as_copy()
    assert studio.creature == first
    studio.id = studio.design.creature
    assert studio.followed() == [None, "leg2_L"]


def test_later_keys_and_strokes_keep_a_removed_limbs_work_for_revert(document):
    studio = Studio(document, load_archetype("wolf"), ["leg1_L"], ["leg1_foot_L", "tail2"])
    studio.remove("leg.0")
    rig, bound = rig_of(studio.creature), studio.creature.bound
    posing, names = PoseSession(document, studio.id, rig), rig.skeleton.names
    for clip in (None, "B"):
        posing.open_clip(clip, 5)
        posing.commit("Open Jaw", from_pose(rig, {"jaw": (0.2,)}))
    weights = painted(unpainted(2), bound.paint, names)
    weights.joints[1, 0] = names.index("head")
    document.set_mesh(studio.id, "Paint", bound._replace(paint=pack_paint(unpainted(2), weights, names, bound.paint)))
    studio.design.revert()
    animation, names = studio.creature.animation, rig_of(studio.creature).skeleton.names
    assert animation.pose == animation.clips["B"].keys[5] == {"jaw": (0.2,), "leg1_L": (0.001,)}
    joints = painted(unpainted(2), studio.creature.bound.paint, names).joints[:, 0]
    assert [names[joint] for joint in joints] == ["leg1_foot_L", "head"]


@pytest.mark.parametrize("seed", range(2))
def test_work_stays_on_its_limb_through_random_edits(document, seed):
    """Each limb is marked by its width, and the grown body says which chain it became."""
    genes = {f"{kind}.count": 2 for kind in LIMBS}
    genes |= {f"{kind}.{i}.place": 0.9 - 0.5 * i for kind in LIMBS for i in range(2)}
    widths = [(f"{kind}.{i}", 0.9 + i / 10) for kind in LIMBS for i in range(2)]
    creature = made_of(genes | {f"{key}.width": width for key, width in widths})

    def work_of(creature):
        body, flat = build_body(creature.genome), creature.genome.genes()
        roots = [chain for chain in body.chains if chain.role in LIMBS and chain.side == "_L"]
        found = {(chain.role, flat[f"{chain.part}.width"]): chain.name[:-2] for chain in roots}
        stems = [found.get((key.partition(".")[0], width)) for key, width in widths]
        return [stem and f"{stem}_{ending}" for ending in ("turn_L", "tip_R") for stem in stems]

    marked = work_of(creature)
    studio, dice = Studio(document, creature, marked[:10], marked[10:]), rng(seed)
    for _ in range(14):
        kind, design = str(dice.choice(LIMBS)), studio.design
        sites = editing.cursors_of_type(design.stored, kind)
        site = sites[dice.integers(len(sites))] if sites else None
        action = dice.choice(["add", "add", "remove", "slide", "slide", "reroll", "undo", "revert"])
        if action == "add" and len(sites) < 3:
            design.add("", KINDS[kind])
            studio.set(design.selected, width=1.2)
        elif action == "remove" and site:
            studio.remove(site.key)
        elif action == "slide" and site:
            studio.set(site.key, place=dice.choice([0, 0.4, 0.9, 1]))
        elif action == "reroll" and site:
            design.select(site.key)
            design.reroll()
            studio.set(site.key, width=site.part["width"])
        elif action == "undo" and document.undo_label.startswith(("Remove", "Revert")):
            document.undo()
            design.reload()
        elif action == "revert":
            design.revert()
        assert studio.followed() == work_of(studio.creature), action


def test_a_grafted_limb_keeps_its_work(document):
    document.add([load_archetype("spider")])
    studio = Studio(document, load_archetype("wolf"), ["leg2_L", "leg2_upper_fk_R"], ["leg2_foot_L"])
    studio.design.select("leg.1")
    studio.design.commit("Take", studio.design.with_part_of(1))
    assert studio.followed() == ["leg2_L", "leg2_femur_fk_R", "leg2_foot_L"]


@pytest.mark.parametrize(
    ("donor", "taker", "controls", "expected"),
    [
        ("wolf", "beetle", ["leg1_L", "leg2_R", "tail"], {"leg1_L", "leg3_R"}),
        ("beetle", "wolf", ["leg2_L", "leg3_R", "jaw"], {"leg2_R", "jaw"}),
    ],
)
def test_poses_taken_from_another_creature_go_to_the_nearest_limbs(document, donor, taker, controls, expected):
    studio, taker = Studio(document, load_archetype(donor), controls), load_archetype(taker)
    document.add([taker])
    posing = PoseSession(document, document.members[0].id, rig_of(taker))
    posing.take_from(studio.id)
    for pose in (*posing.animation.poses.values(), posing.animation.clips["B"].keys[5]):
        assert to_pose(posing.rig, from_pose(posing.rig, pose)).keys() == expected


def test_all_keys_shifted_to_a_limit_and_back_are_as_they_were(document):
    wolf, keys = load_archetype("wolf"), {0: {"jaw": (0.1,)}, 9: {"jaw": (0.4,)}}
    document.add([replace(wolf, animation=Animation(clips={"Bite": Clip(keys)}))])
    posing = PoseSession(document, 1, rig_of(wolf))
    posing.open_clip("Bite")
    posing.every_key = True
    for opening in (9, 0.1):
        posing.commit("Change Jaw", from_pose(posing.rig, {"jaw": (opening,)}))
    assert posing.clip.keys == keys


def test_a_handle_on_several_genes_keeps_their_ratio_at_its_limit():
    root = made_of({"tail.width": 2, "tail.breadth": 0.5}).genome.root
    for width in (99, 2):
        root = gene_handles_of(editing.cursor_at(root, "tail"))[DragKind.THICKNESS].at(width)
    assert (root.one("tail")["width"], root.one("tail")["breadth"]) == (2, 0.5)
