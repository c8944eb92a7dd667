"""A part's own colour, which replaces the coat's there."""

from beastwright.core.anatomy.appearance import OwnColour
from beastwright.core.anatomy.parts.torso_ends import carrying_torso
from beastwright.core.colour import from_oklch
from beastwright.core.genes.builders import amount, colour_genes, optional_count
from beastwright.core.genes.gene import PartType
from beastwright.core.genes.part import Part

COLOUR = PartType(
    "colour",
    "Own colour",
    (
        *colour_genes(0.9, 0.03, 1.5, (0.25, 0.95)),
        amount("start", "Start", "From the whole of a limb or tail (0) to only its end.", 0.0, (0, 0.6)),
        amount("pattern", "Pattern", "How much of the coat's pattern shows on it.", 0.0),
    ),
    count=optional_count("Own colours", "Whether it has a colour of its own.", 1),
    linked=True,
    visible=False,
)


def own_colours(root: Part) -> dict[str, OwnColour]:
    """Return the colour of each part of a labelled genome that has one, or is carried by a part that has."""
    found: dict[str, OwnColour] = {}
    for name in sorted(root.parts, key=lambda name: name != "body"):  # The extra torsos carry some of the others.
        for index, part in enumerate(root.many(name)):
            torso = carrying_torso(root, name, index)
            found |= _colours(part, None if torso is None else found.get(root.many("body")[torso].key))
    return found


def _colours(part: Part, inherited: OwnColour | None) -> dict[str, OwnColour]:
    for own in part.many(COLOUR.name):
        inherited = OwnColour(
            from_oklch(own["lightness"], own["chroma"], own["hue"]), own["start"], own["pattern"], part.key
        )
    found = {part.key: inherited} if inherited else {}
    for name, items in part.parts.items():
        for item in items if name != COLOUR.name else ():
            found |= _colours(item, inherited)
    return found
