"""What the Strangeness dial does."""

from beastwright.core.anatomy.dials.effects import (
    DialEnd,
    Down,
    Fade,
    IfDull,
    Ornament,
    Plus,
    Times,
    Toward,
    Up,
    coat_colours,
    thickness,
)
from beastwright.core.anatomy.parts.crest import CREST

_USUAL = Toward(1, 0.6)
_USUAL_SIZES = {"length": _USUAL, **thickness(_USUAL)}
_ORNAMENTS = ("head.horn", "head.tusk", "head.mandible", "head.antenna", "head.plume", "neck.frill", "crest", "sail")
_BROWN, _VIOLET, _CYAN, _MAGENTA = 1.15, 5.2, 3.3, 6.0

# It is a plain brown animal of middling proportions, whose oddities are small.
ORDINARY = DialEnd(
    {
        "torso": {"girth": Toward(0.19, 0.35), "arch": Toward(0.1, 0.6)},
        **dict.fromkeys(("torso.lower", "torso.middle", "torso.upper", "head.muzzle", "arm.hand"), _USUAL_SIZES),
        "torso.hump": {"breadth": Times(0.55)},
        "neck": {**_USUAL_SIZES, "curve": Toward(0.2), "hood": Times(0.5)},
        "neck.sac": {"length": Times(0.6), **thickness(Times(0.6))},
        "head": _USUAL_SIZES,
        "head.eye": {"size": Toward(1.1, 0.6), "pairs": Down(1, 0.85), "bulge": Toward(0.2), "stalk": Times(0.3)},
        "head.ear": {"length": Down(0.8, 0.6), "width": _USUAL},
        **{key: {"length": Times(0.45)} for key in _ORNAMENTS},
        "tail": {"length": Down(0.9, 0.55), "curl": Toward(0.6), "beads": Fade()},
        "tail.tip": {"length": Times(0.65), "width": Times(0.65)},
        "leg": {**_USUAL_SIZES, "asymmetry": Toward(0, 0.85)},
        "arm": {**_USUAL_SIZES, "asymmetry": Toward(0, 0.85)},
        "wing": {"length": Times(0.8)},
        "tentacle": {"length": Times(0.55), "suckers": Times(0.4)},
        "coat": {"cover": Down(0, 0.8), "glow": Fade(), "gloss": Down(0.15), "mask": Fade(), "socks": Fade()},
        **coat_colours(lightness=Toward(0.55), chroma=Toward(0.05, 0.85), hue=Toward(_BROWN, 0.9)),
        "coat.belly": {"lightness": Toward(0.74), "chroma": Toward(0.04, 0.85), "hue": Toward(_BROWN, 0.9)},
        **{
            key: {"lightness": Toward(0.48, 0.85), "chroma": Toward(0.045, 0.85), "hue": Toward(_BROWN, 0.9)}
            for key in ("coat.accent", "coat.marking", "coat.membrane")
        },
        "coat.eye": {"lightness": Toward(0.45), "chroma": Toward(0.07), "hue": Toward(_BROWN, 0.9)},
        "motion": {"bounce": Toward(0.4), "swagger": Toward(0.4), "stride": Toward(0.5), "crouch": Toward(0.15)},
    }
)

# It is drawn out and many-eyed, with feelers and a sail, in colours that no mammal has.
UNEARTHLY = DialEnd(
    {
        "torso": {"arch": Plus(0.3)},
        "torso.middle": thickness(Times(0.62)),
        "torso.upper": {"breadth": Times(1.2)},
        "body": {"waist": Up(1, 0.6)},
        "neck": {"length": Times(1.9), **thickness(Times(0.7)), "curve": Up(1)},
        "neck.frill": {"length": Times(1.5)},
        "neck.sac": {"length": Times(1.4), **thickness(Times(1.4))},
        "head": {"breadth": Times(1.22), "length": Times(1.2), "cheeks": Down(0)},
        "head.muzzle": {"breadth": Times(0.75), "point": Up(0.8, 0.5), "nose": Times(0.35)},
        "head.eye": {
            "pairs": Plus(2.4),
            "size": Up(1.5, 0.6),
            "bulge": Up(0.6, 0.5),
            "dilation": Down(-1),
            "lid": Down(0.1),
        },
        "head.ear": {"length": Times(1.6), "width": Times(0.7), "point": Up(1)},
        "head.horn": {"length": Times(1.3), "curl": Plus(2.2), **thickness(Times(0.8))},
        "head.antenna": {"length": Times(1.7), "knob": Up(1)},
        "head.plume": {"length": Times(1.6)},
        "head.mandible": {"length": Times(1.4)},
        "tail": {"length": Times(1.5), "curl": Up(3.2, 0.6), "beads": Up(1, 0.8)},
        "tail.tip": {"length": Times(1.5), "width": Times(1.4)},
        "crest": {"length": Times(1.7)},
        "sail": {"length": Times(1.5)},
        "bladder": {"breadth": Times(1.35), "ribs": Plus(4)},
        "leg": {"length": Times(1.45), **thickness(Times(0.75)), "crouch": Up(1, 0.5), "sprawl": Plus(0.2)},
        "leg.foot": {"reach": Times(1.8)},
        "arm": {"length": Times(1.4), **thickness(Times(0.75))},
        "arm.finger": {"length": Times(1.6)},
        "wing": {"chord": Times(0.75), "scallop": Up(1)},
        "fin": {"length": Times(1.6)},
        "tentacle": {"length": Times(1.45), "curl": Up(5.5, 0.6), "suckers": Up(0.8)},
        "coat": {"glow": Up(1, 0.85), "gloss": Up(0.9), "points": Up(0.8), "cover": Up(0.7, 0.5)},
        **coat_colours(lightness=Toward(0.5, 0.45), chroma=Up(0.15), hue=IfDull(0.06, Toward(_VIOLET, 0.9))),
        "coat.belly": {"chroma": Up(0.12, 0.8), "hue": Toward(_CYAN, 0.85)},
        "coat.accent": {"lightness": Toward(0.68, 0.8), "chroma": Up(0.22, 0.8), "hue": Toward(_MAGENTA, 0.85)},
        "coat.marking": {"lightness": Toward(0.85, 0.8), "chroma": Up(0.15, 0.8), "hue": Toward(_CYAN, 0.85)},
        "coat.membrane": {"lightness": Toward(0.78), "chroma": Up(0.16, 0.8), "hue": Toward(_CYAN, 0.85)},
        "coat.eye": {"lightness": Up(0.9, 0.8), "chroma": Up(0.2, 0.8), "hue": Toward(2.7, 0.85)},
        "motion": {"bounce": Down(0, 0.85), "stride": Up(1), "swagger": Up(1, 0.6), "tail_sway": Up(1)},
    },
    ornaments=(
        Ornament("head.antenna", 0.25, {"length": 1.5, "width": 1.3, "knob": 1.0, "curl": 1.5}),
        Ornament(
            "crest", 0.45, {"style": CREST.type.by_name["style"].choices.index("sail"), "length": 2.0, "sweep": 0.4}
        ),
    ),
)
