"""Records what this release draws of sample creatures, for `tests/test_same_creature.py` to hold later releases to.

    python scripts/pin_looks.py tests/samples/RELEASE/looks tests/samples/RELEASE/*/*.creature

A look that is already there is never replaced.
"""

import sys
import tempfile
from pathlib import Path

sys.path.insert(0, str(Path(__file__).parents[1]))

from beastwright.core import load_creature
from beastwright.rig import ExportOptions, export_creature
from tests.support.export_views import Export
from tests.support.looks import measure, save_look


def pin(path: Path, folder: Path) -> None:
    stem = folder / f"{path.parent.name}-{path.stem}"
    if Path(f"{stem}.json").exists():
        return
    creature = load_creature(path)
    animation = creature.animation
    moments = [(name, 0.0) for name in animation.poses] + [(name, 0.5) for name in animation.clips]
    if animation.pose is not None:
        moments.append(("pose", 0.0))
    with tempfile.TemporaryDirectory() as scratch:
        done = export_creature(creature, scratch, ExportOptions(clips=[name for name, _ in moments]))
        export = Export(done.path)
    exported = [(name, seconds) for name, (_, seconds) in zip(done.clips, moments, strict=True)]
    save_look(measure(export, creature.genome.genes(), exported), stem)


if __name__ == "__main__":
    for name in sys.argv[2:]:
        pin(Path(name), Path(sys.argv[1]))
