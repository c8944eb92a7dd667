"""Adds what glTF cannot say to a generated skin's materials: light under the skin, and wet eyes.

No node goes between a picture and the shader, because Blender's FBX and OBJ exporters would not find the picture.
"""

from typing import Any

import bpy

_SUBSURFACE = {"skin": 0.15, "mouth": 0.3}
_SCATTER_COLOUR, _SCATTER_DISTANCE = (1.0, 0.35, 0.2), 0.006  # The distance is a fraction of the creature's size.
_EYE_COAT_ROUGHNESS = 0.03
_LAYERS_OF_FUR = 64


def finish_material(material: Any, surface: str, size: float) -> None:
    """`surface` is the ending of the material's name, such as `skin`, and `size` is the creature's."""
    tree = material.node_tree
    inputs = next((node.inputs for node in tree.nodes if node.type == "BSDF_PRINCIPLED"), None)
    if inputs is None:  # The artist has made it unlit.
        return
    if surface in _SUBSURFACE:
        _scatter(material, inputs, _SUBSURFACE[surface], _SCATTER_DISTANCE * size)
    if surface == "eyes":
        coat, roughness = ("Clearcoat", "Clearcoat Roughness") if _old_shader() else ("Coat Weight", "Coat Roughness")
        inputs[coat].default_value, inputs[roughness].default_value = 1, _EYE_COAT_ROUGHNESS


def allow_for_fur(scene: Any) -> None:
    """Cycles draws black where a ray has passed through more cards than this setting allows."""
    if cycles := getattr(scene, "cycles", None):
        cycles.transparent_max_bounces = max(cycles.transparent_max_bounces, _LAYERS_OF_FUR)


def _old_shader() -> bool:
    return bool(bpy.app.version < (4, 0))


def _scatter(material: Any, inputs: Any, weight: float, distance: float) -> None:
    colour = inputs["Base Color"]
    colour.node.subsurface_method = "BURLEY"  # A random walk is darkened by the shells that lie inside the skin.
    if _old_shader():  # Its weight also scales the distance.
        inputs["Subsurface"].default_value = weight
        inputs["Subsurface Radius"].default_value = [each * distance for each in _SCATTER_COLOUR]
        inputs["Subsurface Color"].default_value = colour.default_value
        for link in colour.links:
            material.node_tree.links.new(link.from_socket, inputs["Subsurface Color"])
    else:
        inputs["Subsurface Weight"].default_value, inputs["Subsurface Scale"].default_value = weight, distance
        inputs["Subsurface Radius"].default_value = _SCATTER_COLOUR
