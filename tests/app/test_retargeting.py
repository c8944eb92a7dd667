"""Poses, clips and painted weights stay on their limbs through edits."""

from dataclasses import replace

import numpy as np
import pytest

from beastwright.app.state.design_session import DesignSession
from beastwright.app.state.document import Document
from beastwright.app.state.gene_handles import gene_handles_of
from beastwright.app.state.pose_session import PoseSession
from beastwright.core import Pool, load_archetype
from beastwright.core.anatomy.build import build_body
from beastwright.core.anatomy.plan import chain_names
from beastwright.core.animation import Animation, Clip
from beastwright.core.genetics import editing
from beastwright.core.genetics.part_cursor import cursor_at, cursors_of_type
from beastwright.core.genetics.part_identity import with_first_identities
from beastwright.core.genetics.schema import CREATURE
from beastwright.core.mesh_asset.packed_binding import PackedBinding
from beastwright.rig.animation.poses import from_pose, to_pose
from beastwright.rig.binding.painted_weights import pack_paint, painted
from beastwright.rig.rigged_body import build_rigged_body
from beastwright.rig.skin_weights import Weights
from beastwright.viewer.tools.design_handles import DragKind
from tests.support.creatures import made_of, many_jointed, rng, stored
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
        document.adding.add([replace(creature, animation=Animation(pose, {"A": pose}, {"B": Clip({0: {}, 5: pose})}))])
        self.id = document.members[0].id
        if joints:
            names, weights = build_rigged_body(creature.genome).skeleton.names, unpainted(len(joints))
            weights.joints[:, 0] = [names.index(joint) for joint in joints]
            document.editing.set_mesh(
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

    def cursor(self, key):
        return cursor_at(self.design.stored, key)

    def set(self, key, **genes):
        self.design.commit("Change", editing.with_genes(self.cursor(key), genes))

    def count(self, key, count):
        cursor = self.cursor(key)
        self.design.commit("Change", editing.with_count(cursor, KINDS[f"{cursor.kind.key}.segment"], count))

    def remove(self, key):
        self.design.select(key)
        self.design.remove()


@pytest.fixture
def document():
    with Pool("work.pool", create=True) as pool:
        yield Document(pool, rng())


def test_the_names_of_chains_and_bones_are_those_that_the_body_grows():
    for creature in (
        many_jointed(),
        load_archetype("fish"),
        *map(load_archetype, ("scorpion", "hydra", "centaur")),
        *stored("wild"),
    ):
        grown = {chain.name.removesuffix(chain.side): chain for chain in build_body(creature.genome).chains}
        named = list(chain_names(with_first_identities(creature.genome)))
        assert {chain.name for chain in named} == grown.keys() - {"spine"}
        for chain in named:
            assert tuple(name for _, name in chain.bones) == grown[chain.name].bones


def test_legs_keep_their_work_as_a_pair_is_added_slid_past_and_removed(document):
    controls, joints = ["leg1_L", "leg2_R", "leg2_upper_L", "leg2_upper_fk_L"], ["leg1_shin_R", "leg2_upper_L"]
    context = Studio(document, load_archetype("wolf"), controls, joints)
    first = context.creature
    context.design.add("", KINDS["leg"])
    assert context.followed() == ["leg1_L", "leg3_R", "leg3_upper_L", "leg3_upper_fk_L", "leg1_shin_R", "leg3_upper_L"]
    context.set("leg.1", place=0.3)
    assert context.followed() == ["leg1_L", "leg2_R", "leg2_upper_L", "leg2_shin_fk_L", "leg1_shin_R", "leg2_shin_L"]
    before = context.creature
    context.remove("leg.0")
    after = context.creature
    assert context.followed() == [None, "leg1_R", "leg1_upper_L", "leg1_shin_fk_L", None, "leg1_shin_L"]
    for step, expected in ((document.history.undo, before), (document.history.redo, after)):
        step()
        assert (context.creature, context.creature.bound) == (expected, expected.bound)
    context.design.revert()
    assert (context.creature, context.followed()) == (first, [*controls, *joints])


@pytest.mark.parametrize(
    "edit",
    [
        lambda context: context.design.add("", KINDS["leg"]),
        lambda context: context.remove("leg.0"),
        lambda context: context.set("leg.0", place=1),
        lambda context: (context.remove("leg.0"), context.design.add("", KINDS["leg"]), context.remove("tail")),
    ],
    ids=["added", "removed", "slid past", "replaced"],
)
def test_revert_finds_the_limbs_again_after_a_restart(document, edit):
    controls, joints = ["leg1_L", "leg2_R", "tail"], ["leg1_shin_R", "leg2_upper_L", "tail3"]
    context = Studio(document, load_archetype("wolf"), controls, joints)
    edit(context)
    assert context.followed() != [*controls, *joints]
    context.design = DesignSession(document, context.id)
    context.design.revert()
    assert context.followed() == [*controls, *joints]


def test_fingers_ribs_and_segments_keep_their_work_when_one_before_them_is_removed(document):
    controls = ["arm1_finger1_L", "arm1_finger3_curl_R", "arm1_fk3of3_L", "wing1_trailing3_L"]
    joints = ["arm1_finger3_2_L", "arm1_segment3_R", "wing1_trailing3_1_L", "wing1_main3_R", "tail2", "tail5"]
    context = Studio(document, made_of({"arm.count": 1, "arm.0.segment.count": 3, "wing.count": 1}), controls, joints)
    for key in ("arm.0.finger.0", "arm.0.segment.0", "wing.0.segment.1", "tail.segment.1"):
        context.remove(key)
    context.design.add("arm.0", KINDS["arm.finger"])
    assert context.followed() == [
        *(None, "arm1_finger2_curl_R", "arm1_fk2of2_L", "wing1_trailing2_L"),
        *("arm1_finger2_2_L", "arm1_fore_R", "wing1_trailing2_1_L", "wing1_main2_R", None, "tail4"),
    ]
    context.design.revert()
    assert context.followed() == [*controls, *joints]


def test_a_count_or_a_style_that_is_changed_back_brings_the_work_back(document):
    controls, joints = ["wing1_trailing4_L", "leg2_cannon_fk_L"], ["tail6", "leg2_cannon_L", "leg2_foot_R"]
    context = Studio(document, load_archetype("dragon"), controls, joints)
    first = context.creature
    counts = {key: len(context.cursor(key).part.many("segment")) for key in ("tail", "wing.0")}
    for key in counts:
        context.count(key, 1)
    context.set("leg.1", style=0)
    assert context.followed() == [None, None, None, None, "leg2_foot_R"]
    for key, count in counts.items():
        context.count(key, count)
    context.set("leg.1", style=1)
    assert (context.creature, context.followed()) == (first, [*controls, *joints])


def test_a_value_for_a_limb_that_the_creature_lacks_does_not_pass_to_one_that_it_has(document):
    context = Studio(document, load_archetype("wolf"), ["leg3_L", "leg2_R"])
    context.design.add("", KINDS["leg"])
    assert context.followed() == [None, "leg3_R"]


def test_a_copy_and_its_original_each_have_the_animation_on_the_right_limbs(document):
    context = Studio(document, load_archetype("beetle"), ["leg1_L", "leg3_L"])
    first = context.creature
    context.remove(next(cursor.key for cursor in context.cursor("").children() if cursor.title == "Hind insect legs"))
    context.design.keep_as_copy()
    assert context.creature == first
    context.id = context.design.creature
    assert context.followed() == [None, "leg2_L"]


def test_later_keys_and_strokes_keep_a_removed_limbs_work_for_revert(document):
    context = Studio(document, load_archetype("wolf"), ["leg1_L"], ["leg1_foot_L", "tail2"])
    context.remove("leg.0")
    rig, bound = rig_of(context.creature), context.creature.bound
    pose_session, names = PoseSession(document, context.id, rig), rig.skeleton.names
    for clip in (None, "B"):
        pose_session.open_clip(clip, 5)
        pose_session.commit("Open Jaw", from_pose(rig, {"jaw": (0.2,)}))
    weights = painted(unpainted(2), bound.paint, names)
    weights.joints[1, 0] = names.index("head")
    document.editing.set_mesh(
        context.id, "Paint", bound._replace(paint=pack_paint(unpainted(2), weights, names, bound.paint))
    )
    context.design.revert()
    animation, names = context.creature.animation, rig_of(context.creature).skeleton.names
    assert animation.pose == animation.clips["B"].keys[5] == {"jaw": (0.2,), "leg1_L": (0.001,)}
    joints = painted(unpainted(2), context.creature.bound.paint, names).joints[:, 0]
    assert [names[joint] for joint in joints] == ["leg1_foot_L", "head"]


@pytest.mark.slow
@pytest.mark.parametrize("seed", range(2))
def test_work_stays_on_its_limb_through_random_edits(document, seed):
    """Each limb is marked by its width, and the grown body says which chain it became."""
    genes = {f"{kind}.count": 2 for kind in LIMBS}
    genes |= {f"{kind}.{i}.place": 0.9 - 0.5 * i for kind in LIMBS for i in range(2)}
    widths = [(f"{kind}.{i}", 0.9 + i / 10) for kind in LIMBS for i in range(2)]
    creature = made_of(genes | {f"{key}.width": width for key, width in widths})

    bodies = {}

    def work_of(creature):
        if creature.genome_digest not in bodies:
            bodies[creature.genome_digest] = build_body(creature.genome)
        body, flat = bodies[creature.genome_digest], creature.genome.genes()
        roots = [chain for chain in body.chains if chain.role in LIMBS and chain.side == "_L"]
        found = {(chain.role, flat[f"{chain.part}.width"]): chain.name[:-2] for chain in roots}
        stems = [found.get((key.partition(".")[0], width)) for key, width in widths]
        return [stem and f"{stem}_{ending}" for ending in ("turn_L", "tip_R") for stem in stems]

    marked = work_of(creature)
    context, dice = Studio(document, creature, marked[:10], marked[10:]), rng(seed)
    for _ in range(14):
        kind, design = str(dice.choice(LIMBS)), context.design
        cursors = cursors_of_type(design.stored, kind)
        cursor = cursors[dice.integers(len(cursors))] if cursors else None
        action = dice.choice(["add", "add", "remove", "slide", "slide", "reroll", "undo", "revert"])
        if action == "add" and len(cursors) < 3:
            design.add("", KINDS[kind])
            context.set(design.selected, width=1.2)
        elif action == "remove" and cursor:
            context.remove(cursor.key)
        elif action == "slide" and cursor:
            context.set(cursor.key, place=dice.choice([0, 0.4, 0.9, 1]))
        elif action == "reroll" and cursor:
            design.select(cursor.key)
            design.reroll()
            context.set(cursor.key, width=cursor.part["width"])
        elif action == "undo" and document.history.undo_label.startswith(("Remove", "Revert")):
            document.history.undo()
            design.reload()
        elif action == "revert":
            design.revert()
        assert context.followed() == work_of(context.creature), action


def test_a_grafted_limb_keeps_its_work(document):
    document.adding.add([load_archetype("spider")])
    context = Studio(document, load_archetype("wolf"), ["leg2_L", "leg2_upper_fk_R"], ["leg2_foot_L"])
    context.design.select("leg.1")
    context.design.commit("Take", context.design.with_part_of(1))
    assert context.followed() == ["leg2_L", "leg2_femur_fk_R", "leg2_foot_L"]


@pytest.mark.parametrize(
    ("donor", "taker", "controls", "expected"),
    [
        ("wolf", "beetle", ["leg1_L", "leg2_R", "tail"], {"leg1_L", "leg3_R"}),
        ("beetle", "wolf", ["leg2_L", "leg3_R", "jaw"], {"leg2_R", "jaw"}),
    ],
)
def test_poses_taken_from_another_creature_go_to_the_nearest_limbs(document, donor, taker, controls, expected):
    context, taker = Studio(document, load_archetype(donor), controls), load_archetype(taker)
    document.adding.add([taker])
    pose_session = PoseSession(document, document.members[0].id, rig_of(taker))
    pose_session.take_from(context.id)
    for pose in (*pose_session.animation.poses.values(), pose_session.animation.clips["B"].keys[5]):
        assert to_pose(pose_session.rig, from_pose(pose_session.rig, pose)).keys() == expected


def test_all_keys_shifted_to_a_limit_and_back_are_as_they_were(document):
    wolf, keys = load_archetype("wolf"), {0: {"jaw": (0.1,)}, 9: {"jaw": (0.4,)}}
    document.adding.add([replace(wolf, animation=Animation(clips={"Bite": Clip(keys)}))])
    pose_session = PoseSession(document, 1, rig_of(wolf))
    pose_session.open_clip("Bite")
    pose_session.every_key = True
    for opening in (9, 0.1):
        pose_session.commit("Change Jaw", from_pose(pose_session.rig, {"jaw": (opening,)}))
    assert pose_session.clip.keys == keys


def test_a_handle_on_several_genes_keeps_their_ratio_at_its_limit():
    root = made_of({"tail.width": 2, "tail.breadth": 0.5}).genome.root
    for width in (99, 2):
        root = gene_handles_of(cursor_at(root, "tail"))[DragKind.THICKNESS].at(width)
    assert (root.one("tail")["width"], root.one("tail")["breadth"]) == (2, 0.5)
