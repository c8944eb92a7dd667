"""Runs inside Blender: imports numbered GLBs with the add-on, and prints how each went and its processor time."""

import resource
import signal
import sys
import time
from pathlib import Path

import bpy

FOLDER, *NUMBERS = sys.argv[sys.argv.index("--") + 1 :]
FIRST, COUNT, MOST_SECONDS, MOST_BYTES = map(int, NUMBERS)
KINDS = "objects", "collections", "meshes", "curves", "armatures", "actions", "materials", "images", "node_groups"


def everything():
    return {each for kind in KINDS for each in getattr(bpy.data, kind)}


def outcome(path):
    before = everything()
    try:
        bpy.ops.import_scene.beastwright(filepath=str(path))
    except RuntimeError as error:
        if "Traceback" in str(error):
            return str(error).strip().splitlines()[-1].replace(path.name, "it")
        return "refused" if everything() == before else "refused with something left behind"
    bpy.data.batch_remove(everything() - before)
    return "read"


bpy.ops.preferences.addon_install(filepath=f"{FOLDER}/addon.zip")
bpy.ops.preferences.addon_enable(module="beastwright_blender")
used = int(Path("/proc/self/statm").read_text().split()[0]) * resource.getpagesize()
resource.setrlimit(resource.RLIMIT_AS, (used + MOST_BYTES,) * 2)
for number in range(FIRST, COUNT):
    start = time.process_time()
    signal.setitimer(signal.ITIMER_PROF, MOST_SECONDS)
    print("\noutcome", outcome(Path(FOLDER, f"{number}.glb")), time.process_time() - start, sep="\t", flush=True)
