"""Changes the names that Godot's scene importer would misread.

Names hold import hints, in any case: `$word` anywhere, and `-word` or `_word` at the end, even before a number.
It loops a clip that is marked `loop`, `loop_mode` or `cycle` and removes the mark, so `walk_loop` becomes `walk`.
Its glTF reader also loops any clip whose name starts or ends with `loop` or `cycle`.
"""

import re
from collections.abc import Sequence

from beastwright.core.name_rules import variants
from beastwright.rig.animation.clip_library import LOOP
from beastwright.rig.motion.clip_catalogue import GENERATED

_REPLACED = re.compile(r'[$.:@/"%,\[]')  # `$` marks a hint, and Godot allows the others in no name.
_ENDS_IN_HINT = re.compile(r"(loop|loop_mode|cycle|noimp)[\d\s_]*$", re.IGNORECASE)
_STARTS_WITH_HINT = re.compile("loop|cycle", re.IGNORECASE)
_REST_CLIP = "RESET"  # Godot poses the saved scene with the clip of this name


def godot_name(name: str) -> str:
    """The caller must append an ending such as `_mesh`."""
    return _REPLACED.sub("_", name)


def godot_clip_names(names: Sequence[str]) -> dict[str, str]:
    """Maps each clip to a unique name, such that Godot loops only the loops. Generated clips keep their names."""
    written, taken = dict.fromkeys(names, ""), {_REST_CLIP}
    for name in sorted(names, key=lambda each: each not in GENERATED):
        stem = name.removesuffix(LOOP)
        ending, stem = name.removeprefix(stem), godot_name(stem)
        if _ENDS_IN_HINT.search(stem) or stem in taken:
            stem += "_clip"
        if _STARTS_WITH_HINT.match(stem) and not ending:
            stem = f"once_{stem}"
        stem = next(each for each in variants(stem) if each not in taken)
        taken.add(stem)
        written[name] = stem + ending
    return written
