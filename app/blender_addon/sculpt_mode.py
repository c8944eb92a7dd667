"""Hides the bones while a creature is sculpted, because its controls are drawn in front of it."""

from typing import Any

import bpy

from .creature_data import creature_of

_HIDDEN = "beastwright_hid_bones"  # A screen has this key, so that a file that is saved in Sculpt mode recovers too.


def follow_mode(*_: Any) -> None:
    """The artist can show the bones again under Overlays, and those that the artist had hidden stay hidden."""
    active = bpy.context.view_layer.objects.active
    sculpting = bool(active and active.mode == "SCULPT" and creature_of(active))
    for screen in (each for each in bpy.data.screens if (_HIDDEN in each) != sculpting):
        overlays = [area.spaces[0].overlay for area in screen.areas if area.type == "VIEW_3D"]
        if sculpting:
            screen[_HIDDEN] = sum(overlay.show_bones << place for place, overlay in enumerate(overlays))
        shown = 0 if sculpting else screen.pop(_HIDDEN)
        for place, overlay in enumerate(overlays):
            overlay.show_bones = not sculpting and bool(overlay.show_bones or shown >> place & 1)
