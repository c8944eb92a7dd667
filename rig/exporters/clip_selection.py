"""Resolves the names of clips, and of sets of clips, that an export has been asked for."""

from collections.abc import Iterable, Iterator

from beastwright.core.errors import BeastwrightError
from beastwright.rig.animation.clip_library import ClipLibrary
from beastwright.rig.motion.clip_catalogue import CLIP_SETS, OWN_SET


def selected_clips(clip_library: ClipLibrary, asked: Iterable[str]) -> Iterator[str]:
    """A set gives those of its clips that the body has. An artist's clip is taken before a set of the same name."""
    for name in asked:
        try:
            yield clip_library.find(name)
        except BeastwrightError as error:
            sets = {**CLIP_SETS, OWN_SET: tuple(clip_library.keyed)}
            if name not in sets:
                raise BeastwrightError(f"{error} The sets are {', '.join(sets)}.") from error
            yield from (clip for clip in sets[name] if clip in clip_library.names)
