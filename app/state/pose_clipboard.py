"""A pose as text for the clipboard, so that it reaches other creatures, pools and windows."""

import json

from beastwright.core.animation import Animation, Pose
from beastwright.core.errors import BeastwrightError
from beastwright.core.files import parse_json, versioned
from beastwright.core.genes.gene import ATTACHMENT
from beastwright.core.genetics.genome import Genome
from beastwright.core.genetics.schema import gene_of
from beastwright.rig.animation.retargeting import transferred


def pose_text(pose: Pose, genome: Genome) -> str:
    plan = {key: value for key, value in genome.genes().items() if _names_controls(key)}
    return json.dumps({"format": "beastwright.pose", "version": 1, "pose": pose, "body_plan": plan})


def pose_in(text: str, genome: Genome) -> Pose | None:
    """Returns the pose for a creature of this genome, or None if the text holds none."""
    try:
        fields = versioned(parse_json(text.encode(errors="replace"), ""), "pose", 1, "")
        copied = Animation.from_fields(fields)
        if isinstance(plan := fields.get("body_plan"), dict):
            copied = transferred(copied, Genome.from_genes(plan), genome)
    except BeastwrightError:
        return None
    return copied.pose


def _names_controls(key: str) -> bool:
    """Tells whether a gene may decide which controls there are, and what they are called."""
    gene = gene_of(key)
    return gene.whole or gene.name in ATTACHMENT
