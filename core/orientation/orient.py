"""Finds a mesh's up and forward directions from its shape alone."""

from beastwright.core.mesh_asset.import_options import ImportOptions, Orientation
from beastwright.core.orientation.square import likely_axes
from beastwright.core.vectors import Floats, Ints


def orient(positions: Floats, faces: Ints, options: ImportOptions, base_up: Floats | None = None) -> Orientation:
    """`base_up` is the upward normal of the floor or plinth that the animal stood on."""
    if options.orientation:
        return options.orientation.turned(options.turn)
    penalties = likely_axes(positions, faces, options)
    return Orientation.of(min(penalties, key=penalties.__getitem__).matrix).turned(options.turn)
