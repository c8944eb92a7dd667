"""Measures the topology, folds and stretch of many creatures' skins, at the default level of subdivision."""

import argparse

import numpy as np
import trimesh

from beastwright.app.tasks.process_pool import start_workers, usual_workers
from beastwright.core.skin.mesh import separate_vertices
from beastwright.core.skin.union import fuse
from beastwright.rig.skinned_mesh import build_skinned_mesh
from tests.support.creatures import surveyed
from tests.support.topology import measure, worst_stretch


def examine(creature):
    cage = build_skinned_mesh(creature.genome, level=0)
    skin = cage.subdivided(1)
    fused = separate_vertices(fuse(skin.mesh))
    solid = trimesh.Trimesh(fused.positions.astype(np.float32), fused.faces)
    found = {"stretch": worst_stretch(skin), "solid": solid.is_watertight and solid.body_count == 1}
    return measure(skin) | found | {"cage poles": measure(cage)["poles"], "cage quads": len(cage.mesh.faces) // 2}


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--count", type=int, default=300)
    parser.add_argument("--seed", type=int, default=0)
    options, rows = parser.parse_args(), []
    with start_workers(usual_workers()) as workers:
        for group, creatures in surveyed(options.count, options.seed).items():
            for index, row in enumerate(workers.map(examine, creatures)):
                rows.append(row)
                if row["folded"] or row["stretch"] > 3 or row["pieces"] > 1 or not row["solid"]:
                    print(group, index, {name: row[name] for name in ("stretch", "pieces", "folded", "solid")})
    tests = {
        "closed and manifold, with no handles": lambda row: row["manifold"] and not row["handles"],
        "every limb joined": lambda row: row["pieces"] == 1,
        "no folds": lambda row: not row["folded"],
        "no edge stretched over 3 times": lambda row: row["stretch"] <= 3,
        "one watertight solid": lambda row: row["solid"],
    }
    for title, test in tests.items():
        print(f"{title}: {sum(map(test, rows))} of {len(rows)}")
    for name in ("poles", "cage poles", "cage quads", "stretch"):
        spread = np.percentile([row[name] for row in rows], [50, 95, 100]).round(3)
        print(f"{name}: median, 95th percentile and most {spread}")


if __name__ == "__main__":
    main()
