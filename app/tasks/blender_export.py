"""The worker task that gets a creature ready to be opened in Blender."""

import shutil
import tempfile
import time
from contextlib import suppress
from pathlib import Path

from beastwright.app.tasks.addon_zip import MODULE, addon_zip
from beastwright.core import malloc
from beastwright.core.creature import Creature
from beastwright.core.files import explained, safe_stem, write_atomically
from beastwright.rig.export_options import ExportOptions

_OPEN = f"import sys; sys.path.append(sys.argv[-2]); from {MODULE}.launch import open_sent; open_sent(sys.argv[-1])"
_STALE_SECONDS = 24 * 3600


def export_for_blender(creature: Creature, options: ExportOptions, outbox: Path) -> list[str]:
    """Write the GLB and the add-on into the outbox, and return the arguments with which Blender opens them."""
    from beastwright.rig.exporters.export import write_export

    addon = outbox / f"{MODULE}.zip"
    write_atomically(addon, addon_zip())
    _remove_stale(outbox)
    with explained(outbox, "write to"):
        path = Path(tempfile.mkdtemp(dir=outbox)) / f"{safe_stem(creature.name)}.glb"
    write_export(creature, path, options, named=True)
    malloc.release()
    return ["--python-expr", _OPEN, "--", str(addon), str(path)]


def _remove_stale(outbox: Path) -> None:
    """The add-on removes a folder once it has read it. These were cancelled, or Blender failed to start."""
    for folder in outbox.glob("tmp*"):
        with suppress(OSError):
            if folder.stat().st_mtime < time.time() - _STALE_SECONDS:
                shutil.rmtree(folder)
