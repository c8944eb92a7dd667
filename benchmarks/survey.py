"""Builds and exports many creatures, and puts each through the checks of its mesh, its rig and its walk.

A quarter each are rolled by default, rolled from the `alien` ranges, rolled for briefs, and bred for 20 generations.
"""

import argparse
import hashlib
import subprocess
import sys
import tempfile
from collections import Counter
from functools import partial
from pathlib import Path
from unittest.mock import patch

import numpy as np
from tqdm import tqdm

from beastwright.app.tasks.process_pool import start_workers, usual_workers
from beastwright.core import load_ranges, save_creature
from beastwright.core.anatomy.body import Locomotion
from beastwright.core.skin.mesh import separate_vertices
from beastwright.rig import ExportOptions, export_creature
from beastwright.rig.motion.clip_catalogue import WALK
from beastwright.rig.skinned_mesh import SkinnedMesh
from tests.support.briefs import BRIEFS
from tests.support.clip_checks import ClipChecks
from tests.support.creatures import descendants, rolled
from tests.support.readers import broken_rules
from tests.support.soundness import layout_faults
from tests.support.topology import measure, worst_stretch

BATCH, TARGET, MOST_STRETCH = 5, 0.995, 3
UNBUILT = "failed to build"
GROUPS = {
    "default": lambda seed: rolled(BATCH, seed),
    "alien": lambda seed: rolled(BATCH, seed, ranges=load_ranges("alien")),
    "briefed": lambda seed: rolled(BATCH, seed, brief=list(BRIEFS)[seed % len(BRIEFS)]),
    "deeply bred": lambda seed: descendants(BATCH, seed),
}


def exported(creature):
    """Return the rules that its GLB breaks, watertightness among them, and the skin that the export built."""
    skins, subdivided = [], SkinnedMesh.subdivided

    def kept(*arguments):
        skins.append(subdivided(*arguments))
        return skins[-1]

    with tempfile.TemporaryDirectory() as folder, patch.object(SkinnedMesh, "subdivided", kept):
        rules = broken_rules(export_creature(creature, folder, ExportOptions(texture=False, clips=[])).path)
    (skin,) = skins
    return rules, skin


def faults_of(creature, all_clips):
    """Return {check: where it fails}, and the share of vertices that do not have four edges."""
    rules, skin = exported(creature)
    checks = ClipChecks(creature, skin=skin)
    played = checks.generator.clips if all_clips else [WALK]
    topology, stretch = measure(skin), worst_stretch(skin, poses=map(checks.pose, played))
    if skin.body.locomotion is Locomotion.DRIFT:  # It hovers, at a height that `layout_faults` checks.
        rules = [rule for rule in rules if rule != "on the floor"]
    found = layout_faults(skin.body, separate_vertices(skin.mesh)) | {
        "not manifold": not topology["manifold"] or topology["handles"],
        "limb not joined": topology["pieces"] > 1,
        "folded": topology["folded"],
        "export rule": rules,
        "stretched": stretch > MOST_STRETCH and round(stretch, 2),
        "clip": {clip: over for clip in played if (over := checks.faults(clip))},
    }
    return {check: where for check, where in found.items() if where}, topology["poles"]


def examine(options, batch):
    group, rows = list(GROUPS)[batch % len(GROUPS)], []
    for index, creature in enumerate(GROUPS[group](options.seed * 10**6 + batch // len(GROUPS))):
        try:
            faults, poles = faults_of(creature, options.all_clips)
        except Exception as error:  # any failure is a finding, and the survey goes on
            faults, poles = {UNBUILT: repr(error)}, np.nan
        name = f"{options.seed}-{BATCH * batch + index}"
        if faults and options.out:
            save_creature(creature, options.out / f"{name}.creature")
        rows.append({"name": name, "group": group, "faults": faults, "poles": poles})
    return rows


def digest_of_commands(seed, jobs):
    """Rolls, breeds and exports on the command line, and returns a digest of every file that was written."""
    with tempfile.TemporaryDirectory() as folder:

        def run(*arguments):
            command = [sys.executable, "-m", "beastwright.app", *map(str, arguments)]
            subprocess.run(command, cwd=folder, check=True, capture_output=True)

        run("generate", "--seed", seed, "--count", 4, "--out", "rolled")
        run("breed", *sorted(Path(folder, "rolled").iterdir()), "--seed", seed, "--count", 4, "--out", "bred")
        run("export", *sorted(Path(folder, "bred").iterdir()), "--jobs", jobs, "--out", "exported")
        files = sorted(path for path in Path(folder).rglob("*") if path.is_file())
        return hashlib.sha256(b"".join(path.name.encode() + path.read_bytes() for path in files)).hexdigest()


def report(title, rows):
    counts = Counter(check for row in rows for check in row["faults"])
    sound = sum(not row["faults"] for row in rows)
    print(f"{title}: {sound} of {len(rows)} pass every check ({sound / len(rows):.2%}).", dict(counts.most_common()))
    return sound / len(rows) >= TARGET and not counts[UNBUILT]


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--count", type=int, default=10_000)
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--jobs", type=int, default=usual_workers())
    parser.add_argument("--all-clips", action="store_true", help="play every clip, and not only the walk")
    parser.add_argument("--compare-jobs", type=int, nargs="*", default=[1, 2, 3], help="must all write the same bytes")
    parser.add_argument("--out", type=Path, help="keep the creatures that fail in this folder")
    options, rows = parser.parse_args(), []
    batches = range(max(-(-options.count // BATCH), len(GROUPS)))
    with start_workers(options.jobs) as workers:
        for batch in tqdm(workers.map(partial(examine, options), batches), total=len(batches), disable=None):
            rows += batch
            for row in batch:
                if row["faults"]:
                    print(row["name"], row["group"], row["faults"], flush=True)
    for group in GROUPS:
        report(group, [row for row in rows if row["group"] == group])
    sound = report("All", rows)
    median, most = np.nanpercentile([row["poles"] for row in rows], [50, 100])
    print(f"Vertices without four edges: median {median:.1%}, most {most:.1%}")
    digests = {jobs: digest_of_commands(options.seed, jobs) for jobs in options.compare_jobs}
    print("Digests by --jobs:", {jobs: digest[:12] for jobs, digest in digests.items()})
    return int(not sound or len(set(digests.values())) > 1)


if __name__ == "__main__":
    sys.exit(main())
