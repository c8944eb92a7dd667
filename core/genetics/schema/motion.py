"""The genes of how a creature moves."""

from beastwright.core.genetics.gene import PartType
from beastwright.core.genetics.schema.builders import amount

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
    ),
)
