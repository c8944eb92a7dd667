"""The names of the generated clips and poses, the sets that exports offer, and the loops that each clip joins."""

from typing import NamedTuple

IDLE, WALK, RUN, FLY, SWIM = "idle_loop", "walk_loop", "run_loop", "fly_loop", "swim_loop"
FALL, SLEEP, GLIDE = "fall_loop", "sleep_loop", "glide_loop"
STOCK_POSES = (
    "stalking", "rearing", "mid-leap", "roaring", "resting", "sitting", "threatening", "striking", "sleeping",
)  # fmt: skip

WITH_WINGS = ("take_off", FLY, GLIDE, "fly_land")
CLIP_SETS = {
    "basic": (IDLE, WALK, RUN, "look_around", "attack", "roar", "jump", "lie_down", FLY, SWIM),
    "travel": (
        IDLE, WALK, "trot_loop", RUN, "sneak_loop", "walk_back_loop", "strafe_left_loop", "strafe_right_loop",
        "turn_left", "turn_right", "run_start", "run_stop", "jump", FALL, "land", *WITH_WINGS, SWIM,
    ),
    "combat": (
        IDLE, "threaten", "roar", "attack", "attack_2", "attack_3", "hit_front", "hit_left", "hit_right",
        "stunned_loop", "death",
    ),
    "life": (IDLE, "look_around", "sit", "lie_down", SLEEP, "get_up", "eat_loop", "shake"),
}  # fmt: skip
OWN_SET = "yours"
"""This names the set of the artist's own clips and poses."""
GENERATED = tuple(dict.fromkeys(name for names in CLIP_SETS.values() for name in names))
UNIVERSAL_CLIPS = tuple(name for name in GENERATED if name not in (*WITH_WINGS, SWIM))
"""The clips that any body has."""


class Joins(NamedTuple):
    """A clip starts on the first pose of one loop, and ends on that of another unless it holds its own last pose."""

    leaves: str = IDLE
    enters: str | None = IDLE


_JOINS = {
    "run_start": Joins(enters=RUN),
    "run_stop": Joins(leaves=RUN),
    "land": Joins(leaves=FALL),
    "take_off": Joins(enters=FLY),
    "fly_land": Joins(leaves=FLY),
    "lie_down": Joins(enters=SLEEP),
    "get_up": Joins(leaves=SLEEP),
    "sit": Joins(enters=None),
    "death": Joins(enters=None),
}


def joins_of(name: str) -> Joins:
    """A loop joins itself."""
    return Joins(name, name) if name.endswith("_loop") else _JOINS.get(name, Joins())


def clip_title(name: str) -> str:
    return name.removesuffix("_loop").replace("_", " ").capitalize()
