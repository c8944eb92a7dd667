"""The genes of how a creature moves."""

from beastwright.core.anatomy.body import MotionStyle
from beastwright.core.genes.builders import amount, choice
from beastwright.core.genes.gene import PartType
from beastwright.core.genes.part import Part
from beastwright.core.records import replace

MOTION = PartType(
    "motion",
    "Motion",
    (
        amount("bounce", "Bounce", "From gliding (0) to springy. Above 0.75 it hops or bounds when it runs.", 0.4),
        amount(
            "swagger", "Swagger", "How far the hips and shoulders roll. Above 0.75 it paces and does not trot.", 0.4
        ),
        amount("stride", "Stride", "From quick, mincing steps (0) to long, slow ones.", 0.5),
        amount("crouch", "Crouch", "From standing tall (0) to prowling low.", 0.15, (0, 0.8)),
        amount("tail_sway", "Tail sway", "From a still tail (0) to a lashing one.", 0.4),
        amount("energy", "Energy", "From sluggish (0) to brisk, with the head and feet high.", 0.5),
        replace(choice("heading", "Heading", "A crab walks sideways.", ("forward", "sideways")), optional=True),
    ),
    visible=False,
)


def motion_style_of(motion: Part, tailed: bool) -> MotionStyle:
    tail_sway, sideways = motion["tail_sway"] if tailed else 0.0, MOTION.chosen(motion, "heading") == "sideways"
    return MotionStyle(
        motion["bounce"], motion["swagger"], motion["stride"], motion["crouch"], tail_sway, motion["energy"], sideways
    )
