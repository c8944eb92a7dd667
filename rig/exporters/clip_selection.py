"""Resolves the names of clips, and of sets of clips, that an export has been asked for."""

from collections.abc import Iterable, Iterator

from beastwright.core.errors import BeastwrightError
from beastwright.rig.animation.clip_library import ClipLibrary
from beastwright.rig.motion.clip_catalogue import CLIP_SETS


def selected_clips(clip_library: ClipLibrary, asked: Iterable[str]) -> Iterator[str]:
    """A set gives those of its clips that the body has. An artist's clip is taken before a set of the same name."""
    for name in asked:
        try:
            yield clip_library.find(name)
        except BeastwrightError as error:
            if name not in CLIP_SETS:
                raise BeastwrightError(f"{error} The sets are {', '.join(CLIP_SETS)}.") from error
            yield from (clip for clip in CLIP_SETS[name] if clip in clip_library.clip_generator.clips)
