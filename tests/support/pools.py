"""Helpers for tests of pools and of the files that pass between them."""

from dataclasses import replace
from pathlib import Path

from beastwright.core.mesh_asset.import_options import ImportOptions
from beastwright.core.pool.change_log import ChangeLog
from beastwright.core.pool.merge import merge
from beastwright.core.skin.decimate import decimate
from beastwright.core.skin.union import fuse
from beastwright.rig.binding.binding import bind
from beastwright.rig.binding.painted_weights import pack_paint
from beastwright.rig.importers.read_mesh import read_solid
from beastwright.rig.skinned_mesh import build_skinned_mesh
from tests.support.sculpts import png

_BOUND = {}


def merged(pool, path):
    log = ChangeLog()
    list(merge(pool, Path(path), log))
    return log


def everything(pool):
    """All that the artist can see of a pool."""
    creatures = {}
    for entry in (*pool.entries(), *pool.catalog.trash()):
        creature = pool.with_mesh_and_mark(entry.id)
        creatures[entry.id] = (
            creature,
            creature.mark,
            creature.bound,
            pool.catalog.state(entry.id),
            pool.parentage.ids(entry.id),
        )
    generations = [pool.generation(number) for number in pool.generation_ids()]
    return creatures, generations, pool.store.run("SELECT text FROM briefs")


def files_in(folder):
    return {
        path.relative_to(folder).as_posix(): path.read_bytes() for path in Path(folder).rglob("*") if path.is_file()
    }


def bound_to(creature, path):
    """Writes a small textured sculpt of the creature. Gives its path, and its binding with the first vertex painted."""
    positions, faces = _coarse(creature)
    path.with_suffix(".png").write_bytes(png("red"))
    path.with_suffix(".mtl").write_text(f"newmtl hide\nmap_Kd {path.stem}.png\n")
    lines = [f"mtllib {path.stem}.mtl", "usemtl hide", "vt 0.5 0.5"]
    lines += ["v {} {} {}".format(*position) for position in positions]
    lines += ["f {}/1 {}/1 {}/1".format(*face) for face in faces + 1]
    path.write_text("\n".join(lines))
    if creature.genome_digest not in _BOUND:
        binding = bind(creature.genome, read_solid(path), ImportOptions())
        weights, names = binding.skinned_mesh().weights, binding.skeleton.names
        weights.joints[0], weights.values[0] = (names.index("head"), 0, 0, 0), (1, 0, 0, 0)
        _BOUND[creature.genome_digest] = replace(binding, paint=pack_paint(binding.automatic, weights, names)).packed()
    return path, _BOUND[creature.genome_digest]


def _coarse(creature):
    mesh = fuse(build_skinned_mesh(creature.genome, draft=True).mesh)
    return decimate(mesh.positions, mesh.faces, 1500)
