"""What the Menace dial does."""

from beastwright.core.anatomy.dials.effects import (
    Above,
    DialEnd,
    Down,
    Fade,
    Ornament,
    Plus,
    Times,
    Toward,
    Up,
    coat_colours,
    thickness,
)
from beastwright.core.anatomy.parts.head.mouth import BEAKED
from beastwright.core.genes.builders import SYMMETRY

_RADIAL = SYMMETRY.choices.index("radial")
_BLUNT_MOUTH = {"fangs": Fade(), "snarl": Fade()}
_TEETH = {"fangs": Up(0.86, 0.85), "snarl": Up(1, 0.85)}

# It is a pale, soft grazer with narrow shoulders, drooping ears and a timid look.
HARMLESS = DialEnd(
    {
        "torso": {"muscle": Down(0, 0.85), "arch": Toward(-0.1, 0.5)},
        "torso.upper": thickness(Times(0.8)),
        "torso.middle": thickness(Times(1.12)),
        "torso.lower": thickness(Times(1.12)),
        "torso.hump": {"breadth": Times(0.7)},
        "neck": {"pitch": Up(1.15, 0.6), **thickness(Times(0.78)), "hood": Fade()},
        "neck.frill": {"length": Times(0.6), "scallop": Down(0)},
        "head": {"brow": Down(0, 0.85), "cheeks": Up(0.8, 0.5), "pitch": Toward(-0.1, 0.5)},
        "head.muzzle": {"length": Times(0.8), "point": Down(0.1, 0.5), "beak": Down(BEAKED, 0.8)},
        "head.jaw": {**_BLUNT_MOUTH, "breadth": Times(0.75), "smile": Toward(0.5), "bare": Fade()},
        "head.eye": {"size": Up(1.7, 0.5), "lid": Down(0.1, 0.8), "slant": Toward(-0.6, 0.8), "dilation": Up(0.7)},
        "head.ear": {"splay": Up(1.6, 0.75), "point": Down(0)},
        "head.horn": {"length": Times(0.4), "shade": Down(0)},
        "head.tusk": {"length": Times(0.4)},
        "head.mandible": {"length": Times(0.45), "width": Times(0.75)},
        "mouth": _BLUNT_MOUTH,
        "tail": {"pitch": Down(-0.8, 0.4), "blunt": Up(0.7, 0.5)},
        "tail.tip": {"length": Times(0.7)},
        "crest": {"length": Times(0.35)},
        "sail": {"length": Times(0.6), "scallop": Down(0)},
        "leg": {**thickness(Times(0.88)), "crouch": Down(0.1, 0.5)},
        "leg.foot": {"claws": Fade()},
        "arm": {**thickness(Times(0.8)), "length": Times(0.88), "claws": Fade(), "fan": Down(0.1)},
        "arm.hand": {"length": Times(0.75), **thickness(Times(0.8))},
        "wing": {"length": Times(0.8), "scallop": Down(0), "lift": Down(0.3, 0.5)},
        "tentacle": {"length": Times(0.75), "blunt": Up(0.6)},
        "coat": {"saddle": Down(0), "countershade": Up(0.8, 0.5), "scars": Fade(), "glow": Fade(), "mask": Fade()},
        **coat_colours(lightness=Up(0.88, 0.62), chroma=Down(0.04, 0.5)),
        "coat.belly": {"lightness": Up(0.95)},
        "coat.accent": {"lightness": Up(0.8, 0.6), "chroma": Down(0.04, 0.5)},
        "coat.marking": {"lightness": Up(0.75, 0.7), "chroma": Down(0.04, 0.5)},
        "coat.membrane": {"lightness": Up(0.85, 0.6), "chroma": Down(0.05, 0.5)},
        "coat.eye": {"lightness": Down(0.4), "chroma": Down(0.07)},
        "motion": {"crouch": Down(0), "swagger": Down(0.1), "stride": Down(0.2, 0.6), "tail_sway": Down(0.2, 0.5)},
    }
)

# It is dark and spiked, and hangs its head from heavy shoulders. Its teeth and its eyes are the lightest things on it.
KILLER = DialEnd(
    {
        "torso": {"muscle": Up(1, 0.85), "arch": Up(0.6, 0.55), "girth": Up(0.25, 0.4)},
        "torso.upper": {"width": Times(1.3), "breadth": Times(1.38)},
        "torso.middle": thickness(Times(0.9)),
        "torso.lower": thickness(Times(0.88)),
        "body": {"swell": Up(1, 0.3)},
        "neck": {"pitch": Toward(0.28, 0.7), **thickness(Times(1.22)), "hood": Above(0.4, Up(1))},
        "neck.frill": {"length": Times(1.3), "scallop": Up(1)},
        "head": {"size": Times(1.16), "breadth": Times(0.9), "brow": Up(1, 0.9), "pitch": Toward(-0.15, 0.6)},
        "head.muzzle": {
            "length": Up(0.9, 0.4),
            "breadth": Times(1.12),
            "width": Times(1.08),
            "beak": Above(BEAKED, Up(1)),
        },
        "head.jaw": {**_TEETH, "breadth": Up(1.6, 0.6), "smile": Toward(-1, 0.85), "bare": Up(1, 0.9), "slit": Up(0.7)},
        "head.eye": {
            "size": Toward(1.15, 0.7),
            "lid": Toward(0.35, 0.8),
            "slant": Toward(1, 0.9),
            "dilation": Toward(-1, 0.8),
            "splay": Down(0.5, 0.6),
            "bulge": Down(0.25, 0.5),
            "round": Fade(),
        },
        "head.ear": {"point": Up(1, 0.85), "width": Times(0.75), "splay": Toward(0.8, 0.5)},
        "head.horn": {"length": Up(1.9, 0.6), "width": Times(1.25), "breadth": Times(1.25), "knob": Down(0, 0.6)},
        "head.tusk": {"length": Times(1.25), "width": Times(1.2), "curl": Up(2.2, 0.5)},
        "head.mandible": {"length": Times(1.6), "width": Times(1.25)},
        "head.plume": {"length": Times(1.3), "width": Times(0.8)},
        "mouth": {**_TEETH, "width": Times(1.3), "length": Times(1.3)},
        "tail": {"length": Times(1.15), "blunt": Down(0)},
        "tail.tip": {"length": Times(1.4), "width": Times(1.15)},
        "crest": {"length": Up(3.2, 0.65), "reach": Up(1)},
        "mane": {"length": Times(1.3)},
        "sail": {"length": Times(1.25), "scallop": Up(1)},
        "leg": {"length": Up(0.9, 0.45), "crouch": Up(0.9, 0.5), "sprawl": Plus(0.12), **thickness(Times(1.08))},
        "leg.foot": {"claws": Up(1, 0.9), "width": Times(1.15), "reach": Times(1.2)},
        "arm": {**thickness(Times(1.18)), "length": Times(1.15), "claws": Up(1, 0.9), "fan": Up(0.9)},
        "arm.hand": {"length": Times(1.3), **thickness(Times(1.2))},
        "wing": {"length": Times(1.15), "scallop": Up(1, 0.8), "lift": Plus(0.15)},
        "fin": {"length": Times(1.3), "width": Times(0.85)},
        "tentacle": {"length": Times(1.25), "blunt": Down(0), "suckers": Times(1.5)},
        "coat": {
            "saddle": Up(1),
            "countershade": Down(0.1),
            "shag": Above(0.3, Up(1)),
            "definition": Up(1),
            "fat": Down(0.3, 0.5),
            "scars": Up(0.6),
            "grain": Times(1.2),
        },
        **coat_colours(lightness=Down(0.32, 0.75), chroma=Down(0.045, 0.5)),
        "coat.belly": {"lightness": Down(0.42, 0.75), "chroma": Down(0.04, 0.5)},
        "coat.accent": {"lightness": Down(0.24, 0.7), "chroma": Down(0.04, 0.6)},
        "coat.marking": {"lightness": Down(0.15, 0.7), "chroma": Down(0.06, 0.5)},
        "coat.membrane": {"lightness": Down(0.36, 0.8), "chroma": Toward(0.13), "hue": Toward(0.45, 0.8)},
        "coat.eye": {"lightness": Toward(0.8, 0.85), "chroma": Up(0.22, 0.85), "hue": Toward(1.1, 0.85)},
        "motion": {
            "crouch": Up(0.85),
            "bounce": Down(0.1, 0.5),
            "swagger": Up(0.72),
            "stride": Up(0.8, 0.5),
            "tail_sway": Up(0.8),
        },
    },
    legless={"neck": {"pitch": Plus(0.15), "length": Times(1.2), "curve": Up(0.9)}},  # It rears to strike.
    ornaments=(
        Ornament("crest", 0.2, {"length": 2.1, "width": 1.3, "breadth": 0.8, "sweep": 0.55}),
        Ornament("tentacle.crest", 0.2, {"length": 3.4, "width": 1.6, "breadth": 1.1, "place": 0.4}),
        Ornament("bladder.horn", 0.2, {"length": 1.3, "symmetry": _RADIAL, "repeat": 7, "place": 0.6, "sweep": 0}),
    ),
)
