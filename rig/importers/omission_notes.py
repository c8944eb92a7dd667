"""Tells the user what a file holds that its mesh is without."""

from collections.abc import Iterable

from beastwright.rig.importers.text_lines import readable

COLOURS_UNDER_TEXTURE = "the colours that lie under a texture"
SHORT_FACES = "faces with fewer than three corners"
_MOST_NAMED = 12


def left_out(things: Iterable[str]) -> tuple[str, ...]:
    names = list(dict.fromkeys(things))
    if len(names) > _MOST_NAMED:
        names[_MOST_NAMED:] = [f"{len(names) - _MOST_NAMED} more"]
    return (readable(f"Left out: {', '.join(names)}."),) if names else ()
