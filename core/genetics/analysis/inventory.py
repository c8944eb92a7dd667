"""Lists what a creature has by the names that an artist uses, such as beak, antler, hoof and fur."""

from collections import Counter
from collections.abc import Callable, Iterator

from beastwright.core.anatomy.appearance import Covering
from beastwright.core.anatomy.parts.carried_torso import is_rear
from beastwright.core.anatomy.parts.hand import has_pincer
from beastwright.core.anatomy.parts.head.mouth import is_beaked
from beastwright.core.anatomy.realism import hide_of
from beastwright.core.anatomy.symmetry import copy_count
from beastwright.core.genes.gene import PartType
from beastwright.core.genes.part import Part
from beastwright.core.genetics.part_names import RAM_CURL
from beastwright.core.genetics.schema import CREATURE, GENES

_Count = Callable[[Part], float]
_CLAWS, _CLOVEN, _TEETH, _FANGS, _HOOD, _MARKED, _SHAGGY = 0.1, 0.5, 0.15, 0.4, 0.4, 0.3, 0.3


def _styles(key: str, names: dict[str, str]) -> dict[str, _Count]:
    """Each choice of a gene that is listed has a name."""

    def chosen(choice: str) -> _Count:
        return lambda part: GENES[key].chosen(part) == choice

    return {name: chosen(choice) for choice, name in names.items()}


def _all_styles(key: str, form: str) -> dict[str, _Count]:
    return _styles(key, {choice: form.format(choice) for choice in GENES[key].choices})


def _is_jointed(leg: Part) -> bool:
    return GENES["leg.style"].chosen(leg) == "arachnid"


def _toes(leg: Part) -> float:
    return 0 if _is_jointed(leg) else leg.one("foot")["toes"]


def _is_hoofed(leg: Part) -> bool:
    return not (_is_jointed(leg) or _toes(leg))


def _bite(least: float) -> _Count:
    def has(head: Part) -> bool:
        fleshy = not (is_beaked(head) or head.many("mandible"))
        return fleshy and any(jaw["fangs"] >= least for jaw in head.many("jaw"))

    return has


_NAMES: dict[str, dict[str, _Count]] = {
    "head": {
        "beak": is_beaked,
        "muzzle": lambda head: not is_beaked(head),
        "jaw": lambda head: len(head.many("jaw")),
        "tooth": _bite(_TEETH),
        "fang": _bite(_FANGS),
        "neck": lambda head: 1,
    },
    "mouth": {"tooth": lambda mouth: mouth["fangs"] >= _TEETH, "fang": lambda mouth: mouth["fangs"] >= _FANGS},
    "neck": {"hood": lambda neck: neck["hood"] > _HOOD},
    "head.eye": _styles("head.eye.pupil", {"compound": "compound eye", "slit": "slit pupil", "bar": "bar pupil"}),
    "head.ear": _all_styles("head.ear.shape", "{} ear"),
    "head.whisker": {"whisker": lambda whiskers: 1},
    "fin": _styles("fin.style", {"flipper": "flipper", "manta": "manta wing"}),
    "head.horn": {"antler": lambda horn: horn["tines"] > 0, "ram horn": lambda horn: horn["curl"] > RAM_CURL},
    "head.plume": _styles("head.plume.style", {"disc": "facial disc"}) | {"head crest": lambda plume: 1},
    "tail": {"forked tail": lambda tail: bool(tail.many("tail"))},
    "tail.tip": _all_styles("tail.tip.style", "tail {}") | {"tail tip": lambda tip: 1},
    "crest": _styles("crest.style", {"spines": "spine", "plates": "plate", "scutes": "scute"}),
    "shell": _styles("shell.style", {"cases": "wing case"}),
    "leg": {
        "insect leg": _is_jointed,
        "foot": lambda leg: 1,
        "hoof": _is_hoofed,
        "cloven hoof": lambda leg: _is_hoofed(leg) and leg.one("foot")["claws"] > _CLOVEN,
        "toe": _toes,
        "claw": lambda leg: _toes(leg) * (leg.one("foot")["claws"] >= _CLAWS),
    },
    "arm": {
        "pincer": has_pincer,
        "scythe": lambda arm: arm.one("hand")["scythe"] > 0,
        "hand": lambda arm: not has_pincer(arm),
        "finger": lambda arm: len(arm.many("finger")) * (not has_pincer(arm)),
        "claw": lambda arm: len(arm.many("finger")) * (arm["claws"] >= _CLAWS and not has_pincer(arm)),
    },
    "wing": _styles("wing.style", {"membrane": "bat wing", "feathered": "bird wing", "insect": "insect wing"}),
    "body": {
        "abdomen": lambda torso: torso["somites"] == 1 and is_rear(torso),
        "upper torso": lambda torso: torso["somites"] == 1 and not is_rear(torso),
        "segment": lambda torso: torso["somites"] * (torso["somites"] > 1),
    },
    "coat": _styles(
        "coat.pattern",
        {"stripes": "stripe", "spots": "spot", "rosettes": "rosette", "patches": "patch", "bands": "band"}
        | {"blotches": "blotch"},
    )
    | {"sock": lambda coat: coat["socks"] > _MARKED, "mask": lambda coat: coat["mask"] > _MARKED}
    | {"shag": lambda coat: coat["shag"] > _SHAGGY},
}
"""For each type of part, these say how many of each name one copy has."""
NAMES = frozenset((*(name for names in _NAMES.values() for name in names), *Covering, "scar", "glow"))


def inventory(root: Part) -> Counter[str]:
    """Count each of `NAMES` that the creature has. A covering, a pattern or a set of teeth counts as 1."""
    counts = Counter[str]()
    for kind, part, copies in _parts(root, CREATURE, 1):
        for name, count in _NAMES.get(kind.key, {}).items():
            counts[name] += copies * int(count(part))
    if hide := hide_of(root):
        counts.update({hide.body, hide.face, hide.legs, hide.back})
        counts.update({"scar": int(hide.scars > _MARKED), "glow": int(hide.glow > _MARKED)})
    return +counts


def _parts(part: Part, kind: PartType, copies: int) -> Iterator[tuple[PartType, Part, int]]:
    yield kind, part, copies
    for name, items in part.parts.items():
        inner, segments = kind.child_types[name], 1 if name in ("head", "tail") else part.values.get("somites", 1)
        if inner.attachment or inner.fleshy or name in ("torso", "coat"):
            for item in items if name != "neck" or part.many("head") else ():
                yield from _parts(item, inner, copies * int(segments) * (copy_count(item) if inner.attachment else 1))
