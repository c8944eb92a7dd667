"""What the Bulk dial does."""

from beastwright.core.anatomy.dials.effects import (
    DialEnd,
    Down,
    Times,
    Up,
    thickness,
)

# Heads, necks and limbs are sized against the girth, so they follow it unless these tables say otherwise.
SLIGHT = DialEnd(
    {
        "torso": {"girth": Times(0.64), "muscle": Down(0.2, 0.6)},
        "torso.middle": thickness(Down(0.65, 0.5)),
        "body": thickness(Times(0.9)),
        "neck": {"length": Times(1.2), **thickness(Times(0.85))},
        "head": {"size": Times(1.3), "width": Times(0.9), "cheeks": Down(0)},
        "head.jaw": {"breadth": Times(0.8)},
        "tail": thickness(Times(0.85)),
        "leg": {"length": Times(1.15), **thickness(Times(0.85)), "taper": Up(1, 0.5)},
        "arm": {"length": Times(1.08), **thickness(Times(0.85)), "taper": Up(1, 0.5)},
        "tentacle": {"width": Times(0.85)},
        "coat": {"fat": Down(0.05), "definition": Up(0.9, 0.5)},
        "motion": {"energy": Up(0.9, 0.5), "bounce": Up(0.7, 0.5), "swagger": Down(0.1, 0.6)},
    },
    size=0.92,
)

MASSIVE = DialEnd(
    {
        "torso": {"girth": Times(1.6), "muscle": Up(1, 0.7)},
        "torso.upper": {"width": Times(1.22), "breadth": Times(1.12)},
        "torso.middle": thickness(Up(1.35, 0.6)),
        "torso.lower": {"width": Times(1.1)},
        "body": {"waist": Down(0, 0.6)},
        "neck": {"length": Times(0.8), **thickness(Up(1.5, 0.5))},
        "head": {"size": Times(0.78), "width": Times(1.12), "cheeks": Up(1)},
        "head.jaw": {"breadth": Times(1.3), "width": Times(1.08)},
        "head.horn": thickness(Times(1.25)),
        "tail": thickness(Times(1.1)),
        "leg": {"length": Times(0.92), **thickness(Up(1.6, 0.42)), "taper": Down(0.1, 0.6), "crouch": Down(0.2, 0.4)},
        "arm": {**thickness(Up(1.6, 0.42)), "taper": Down(0.1, 0.6)},
        "tentacle": {"width": Times(1.25)},
        "coat": {"fat": Up(0.65, 0.6), "sag": Up(0.6, 0.5)},
        "motion": {"energy": Down(0.1, 0.6), "bounce": Down(0.05), "swagger": Up(0.74), "stride": Up(0.8, 0.5)},
    },
    size=1.15,
)
