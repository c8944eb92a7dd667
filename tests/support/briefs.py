"""Briefs with what an artist would expect of each, and a judge that reads the built body and not the genes."""

import colorsys
import re
from collections import Counter

import numpy as np

from beastwright.core.anatomy.body import ChainType
from beastwright.core.colour import linear_rgb, to_srgb
from beastwright.core.skin.mesh import LIGHT, face_areas
from beastwright.rig.skinned_mesh import build_skinned_mesh

SOME = range(1, 100)
BRIEFS = {
    "huge armoured swamp ambusher, six legs, no eyes": {"leg": 6, "eye": 0, "shell": SOME},
    "two-headed ice dragon with glowing blue eyes": {"head": 2, "eye": 4, "iris": "blue"},
    "tiny pink winged cat": {"wing": 2, "colour": "pink"},
    "one-eyed purple alien with five tentacles": {"eye": 1, "tentacle": 5, "colour": "purple"},
    "hulking four-armed demon, red skin, a pair of horns": {"arm": 4, "horn": 2, "colour": "red"},
    "black with red stripes, glowing yellow eyes": {
        "colour": "black",
        "pattern": "stripes",
        "ink": "red",
        "iris": "yellow",
    },
    "menacing white wolf with blue eyes and no spikes": {"colour": "white", "iris": "blue", "crest": 0},
    "eyeless cave crawler, eight legs, scorpion tail": {"eye": 0, "leg": 8, "tail": SOME, "tip": SOME},
    "three-legged bird with a long beak": {"leg": 3, "beak": SOME},
    "cute green pet without wings or tail": {"wing": 0, "tail": 0, "colour": "green"},
    "ancient forest guardian with antlers and brown fur": {"horn": range(2, 13), "colour": "brown", "covering": "fur"},
    "orange fox with nine tails": {"tail": 9, "colour": "orange"},
    "legless blue sea monster, four fins, three eyes": {"leg": 0, "fin": 4, "eye": 3, "colour": "blue"},
    "bipedal scaly hunter with tusks and a mane": {"leg": 2, "tusk": 2, "mane": SOME, "covering": "scales"},
    "yellow spotted insect with four wings and antennae": {
        "wing": 4,
        "antenna": 2,
        "colour": "yellow",
        "pattern": "spots",
    },
    "grey desert mount with one horn and no ears": {"horn": 1, "ear": 0, "colour": "grey"},
    "five-headed boss, dark green, club tail": {"head": 5, "tip": SOME, "colour": "green"},
    "headless brute with two legs and two arms": {"head": 0, "leg": 2, "arm": 2},
    "twenty legs, mandibles, crimson": {"leg": 20, "mandible": 2, "colour": "red"},
    "six eyes, five horns, a sail, teal": {"eye": 6, "horn": 5, "sail": SOME, "colour": "teal"},
    "weird floating thing with a trunk and seven eyes": {"leg": 0, "bladder": SOME, "trunk": SOME, "eye": 7},
    "baby octopus with two horns, lavender": {"horn": 2, "tentacle": SOME, "colour": "purple"},
    "snake with six legs and feathered wings": {"leg": 6, "wing": 2},
    "#3b5a2c #d8d0a0 #1a2010 quadruped": {"leg": 4, "colour": "green"},
}
_HUES = {
    15: "red",
    42: "orange",
    68: "yellow",
    162: "green",
    192: "teal",
    252: "blue",
    300: "purple",
    340: "pink",
    361: "red",
}
_TOWARD_CAMERA = np.array([0.75, 0.3, 0.6])


def misses(genome, expected):
    """Describe each expectation that the built creature fails."""
    skinned = build_skinned_mesh(genome, draft=True)
    seen = {key: _seen(skinned, key) for key in expected}
    fits = {
        key: value in expected[key] if isinstance(expected[key], range) else value == expected[key]
        for key, value in seen.items()
    }
    return [f"{key} is {value}" for key, value in seen.items() if not fits[key]]


def _seen(skinned, key):
    body = skinned.body
    if key in ("leg", "arm", "wing", "fin", "tentacle", "tail", "head", "ear"):
        return len(body.having(ChainType(key)))
    if key in ("horn", "tusk", "antenna", "mandible"):
        named = re.compile(rf"(^|\.){key}(\.\d+)?$")
        tubes = [tube for chain in body.chains for tube in chain.tubes if named.search(str(tube.part))]
        return sum(tube.points.ndim == 2 and len(tube.points) > 4 for tube in tubes)  # Tines and teeth are shorter.
    readers = {
        "eye": lambda: sum(len(chain.eyes) for chain in body.chains),
        "beak": lambda: sum(head.face.beaked for head in body.having(ChainType.HEAD)),
        "pattern": lambda: body.coat.pattern,
        "covering": lambda: body.hide and body.hide.body.value,
        "iris": lambda: colour_name(linear_rgb(body.coat.eye)),
        "ink": lambda: colour_name(skinned.markings.ink),
        "colour": lambda: _dominant_colour(skinned),
    }
    return readers.get(key, lambda: sum(key in part.split(".")[-2:] for part in body.parts))()


def _dominant_colour(skinned):
    mesh, markings = skinned.mesh, skinned.markings
    colours = mesh.colours / mesh.finish[:, LIGHT, None]
    if markings:
        colours = np.where(markings.levels(markings.table)[:, None] > 0, markings.ink, colours)
    areas = np.bincount(mesh.faces.ravel(), np.repeat(face_areas(mesh.positions, mesh.faces), 3), len(colours))
    weights = areas * np.maximum(mesh.normals @ _TOWARD_CAMERA, 0)
    sample = np.random.default_rng(0).choice(len(colours), 300, p=weights / weights.sum())
    return Counter(map(colour_name, colours[sample])).most_common(1)[0][0]


def colour_name(linear):
    hue, saturation, value = colorsys.rgb_to_hsv(*to_srgb(np.clip(linear, 0, 1)))
    if value < 0.14 or (value < 0.3 and saturation < 0.4):
        return "black"
    if saturation < 0.17:
        return "white" if value > 0.72 else "grey"
    name = next(name for last, name in _HUES.items() if 360 * hue < last)
    if name == "orange" and value < 0.62:
        return "brown"
    return "pink" if name == "red" and saturation < 0.5 and value > 0.6 else name
