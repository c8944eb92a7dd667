"""Part trees that no animal has, by name."""

from beastwright.core import load_archetype
from tests.support.creatures import made_of

_ON_TORSO = {"body.count": 1, "body.0.leg.count": 2, "body.0.leg.0.place": 0.2, "body.0.leg.1.place": 0.9}
ODD_BODIES = {
    "no head": ("wolf", {"head.count": 0}),
    "no eyes": ("boar", {"head.eye.count": 0}),
    "no jaw": ("wolf", {"head.jaw.count": 0}),
    "nine heads": ("hydra", {"head.symmetry": "fan", "head.repeat": 8, "head.count": 2}),
    "different heads": ("wolf", {"head.count": 2, "head.1.size": 0.8, "head.1.trunk.count": 1}),
    "mouth and ears on a torso": ("toad", {"mouth.count": 1, "ear.count": 1}),
    "long centipede": ("centipede", {"body.0.somites": 20}),
    "forked tail": ("panther", {"tail.tail.count": 1, "tail.tail.symmetry": "mirror"}),
    "fanned tails": ("wolf", {"tail.symmetry": "fan", "tail.repeat": 7}),
    "one leg": ("raptor", {"leg.0.symmetry": "single"}),
    "one hind leg": ("horse", {"leg.0.symmetry": "single"}),
    "two legs in line": ("horse", {"leg.0.symmetry": "single", "leg.1.symmetry": "single"}),
    "four radial legs": ("tripod", {"leg.0.repeat": 4}),
    "five radial legs": ("tripod", {"leg.0.repeat": 5}),
    "legs on a carried torso": ("wolf", {"leg.count": 0, "body.0.end": "rear", **_ON_TORSO}),
    "leg on a tail": ("raptor", {"tail.leg.count": 1, "tail.leg.0.symmetry": "single", "tail.leg.0.place": 0.6}),
    "legs on a head": ("serpent", {"head.leg.count": 1}),
    "arm on a tail": ("panther", {"tail.arm.count": 1, "tail.arm.0.symmetry": "single", "tail.arm.0.place": 1.0}),
    "arm on an arm": ("ogre", {"arm.0.arm.count": 1}),
    "wings on a head": ("wolf", {"head.wing.count": 1}),
    "limbs with no side": (
        "wolf",
        {
            f"{limb}.{gene}": value
            for limb in ("arm", "wing", "fin")
            for gene, value in (("count", 1), ("0.symmetry", "single"))
        },
    ),
    "trunk and sac": ("boar", {"head.trunk.count": 1, "neck.sac.count": 1}),
    "legless centipede": ("centipede", {"leg.count": 0, "body.0.leg.count": 0}),
    "two-headed serpent": ("serpent", {"head.symmetry": "mirror", "tail.symmetry": "mirror"}),
    "upright stump": ("tripod", {"leg.count": 0}),
    "winged floater": ("floater", {"wing.count": 1}),
}


def creature_named(name):
    """An odd body or an archetype. A count of 0 removes the genes of those parts."""
    archetype, changes = ODD_BODIES.get(name, (name, {}))
    gone = tuple(key.removesuffix("count") for key, value in changes.items() if key.endswith(".count") and not value)
    genes = load_archetype(archetype).genome.genes()
    return made_of({key: value for key, value in genes.items() if not key.startswith(gone)} | changes)
