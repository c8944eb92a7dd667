"""Each parser of ours, with a sound sample to damage and what a command does with the result."""

import json
import traceback
import warnings
import zlib
from collections.abc import Callable
from dataclasses import replace
from functools import cache, partial
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple

import numpy as np
import trimesh

from beastwright.app.cli.inputs import Inputs
from beastwright.app.state.document import Document
from beastwright.core import BeastwrightError, Pool, generate, load_archetype, load_creature, load_ranges, save_creature
from beastwright.core.anatomy.build import build_body
from beastwright.core.genetics.named_edits import with_named_dial, with_named_gene
from beastwright.core.mesh_asset.packed_binding import PackedBinding
from beastwright.core.mesh_asset.serialisation import pack_mesh, unpack_mesh
from beastwright.core.pool import history
from beastwright.core.pool.search import Query, search
from beastwright.core.rating.campaign import Campaign
from beastwright.core.stage.stage_file import load_stage
from beastwright.rig import ExportOptions, export_creature
from beastwright.rig.binding.binding import open_bound
from beastwright.rig.exporters.export import write_export
from beastwright.rig.importers.embedded_creature import read_creature
from beastwright.rig.importers.read_mesh import read_solid
from tests.support.creatures import TESTS, stylised
from tests.support.mutations import any_of, in_archive, in_bytes, in_database, in_glb, in_json, in_text
from tests.support.sculpts import png

SAMPLES = TESTS / "samples"
_OBJ = (
    b"mtllib sample.mtl\no a\nv 0 0 0 1 0 0\nv 1 0 0 1 1 0\nv 1 1 0 0 0 1\nv 0 1 0 1 1 1\nv .5 .5 1 0 0 0\nv 0 2 0\n"
    b"vt 0 0\nvt 1 0\nvt 1 1\nvt 1.5 1\nvn 0 0 1\ng b\nusemtl hide\ns 1\nf 1/1/1 2/2/1 3/3/1 4/4/1\nusemtl horn\n"
    b"f -2/1 1/2 \\\n2/3\nf 1//1 2//1 3//1 6//1 4//1\nf 3 4 5\nl 1 2\n"
)
_MTL = (
    b"newmtl hide\nKd 0.5 0.4 0.3\nKs 0.5 0.5 0.5\nNs 200\nNi 1.45\nd 0.9\nmap_Kd -s 2 2 1 -o 1 0 -clamp on hide.png\n"
    b"map_d -imfchan r hide.png\nbump -bm 0.5 hide.png\nnewmtl horn\nKe 2 1 0\nTf 1 1 1\nPr 0.3\nPm 1\n"
    b"map_Pr hide.png\nmap_Kd hide.<UDIM>.png\n"
)
_BESIDE = {"sample.obj": _OBJ, "sample.mtl": _MTL} | {f"hide{end}.png": png("red") for end in ("", ".1001", ".1002")}
_AS_BOUND = ExportOptions(geometry="mesh", clips=[])
_BRIEF = b"huge two-headed swamp boss, six legs, no eyes, dark green with 3 red stripes, a pair of horns, #3b5a2c"


class Parser(NamedTuple):
    file_name: str
    sample: Callable[[], bytes]
    damage: Callable
    read: Callable[[Path], object] | None
    """The add-on has none, because it reads inside Blender."""
    slowness: int = 1
    """It gets so many times fewer cases than the quickest."""


def _sample(name):
    return (SAMPLES / name).read_bytes


def _ball(file_type, **options):
    ball = trimesh.creation.icosphere(0)
    ball.visual.vertex_colors = np.arange(48).reshape(12, 4) * 5
    written = ball.export(file_type=file_type, **options)
    return written.encode() if isinstance(written, str) else written


@cache
def _exported(file_format, clips=()):
    options = ExportOptions(format=file_format, subdivide=0, texture=False, max_triangles=1000, clips=list(clips))
    with TemporaryDirectory() as folder:
        return export_creature(stylised("serpent"), folder, options).path.read_bytes()


def _usda():
    from pxr import Sdf

    with TemporaryDirectory() as folder:
        Path(folder, "a.usd").write_bytes(_exported("usd"))
        return Sdf.Layer.OpenAsAnonymous(f"{folder}/a.usd").ExportToString().encode()


@cache
def _bound_creature():
    with TemporaryDirectory() as folder:
        Path(folder, "a.pool").write_bytes((SAMPLES / "0.1.0/pool/studio.pool").read_bytes())
        with Pool(Path(folder, "a.pool"), read_only=True) as pool:
            return pool.with_mesh(min(pool.meshes.ids()))


def _bound_export():
    with TemporaryDirectory() as folder:
        return export_creature(_bound_creature(), folder, _AS_BOUND).path.read_bytes()


def _current_pool():
    with TemporaryDirectory() as folder:
        (path := Path(folder, "a.pool")).write_bytes((SAMPLES / "0.1.0/pool/studio.pool").read_bytes())
        Pool(path).close()
        return path.read_bytes()


def _creature(path):
    save_creature(creature := load_creature(path), path)
    build_body(creature.genome)


def _mesh(path):
    unpack_mesh(pack_mesh(read_solid(path)))


@cache
def _bound_today():
    """The release's bound creature, bound again as this version stores it."""
    creature = _bound_creature()
    return replace(creature, bound=open_bound(creature.bound, creature.genome).packed())


def _bound_piece(piece, path):
    creature = _bound_today()
    bound = PackedBinding.from_pieces(creature.bound.pieces() | {piece: path.read_bytes()})
    binding = open_bound(bound, creature.genome, retopology=False)  # Wrapping afresh is slow, and reads nothing.
    write_export(creature, path.with_name("a.glb"), _AS_BOUND, binding, named=True)


def _pool(path):
    with Pool(path) as pool:
        Document(pool, np.random.default_rng(0))
        for entry in search(pool, Query("legs", "largest")):
            pool.with_mesh_and_mark(entry.id)
        history.family(pool), history.evidence(pool)
        for campaign in Campaign.all_in(pool):
            campaign.brief(), campaign.ratings(), list(map(campaign.creature, campaign.latest_round().candidates))


def _words(path):
    return path.read_bytes().decode(errors="surrogateescape")


def _search(path):
    with Pool(path.with_name("searched.pool"), create=True) as pool:
        if not pool.entries():
            pool.add_generation(map(load_archetype, ("wolf", "dragon")))
        search(pool, Query(_words(path)))


def _edits(path):
    root = load_archetype("wolf").genome.root
    for line in _words(path).splitlines()[:10]:
        key, _, value = line.replace(" ", ".").partition("=")
        root = (with_named_gene if "." in key else with_named_dial)(root, key, value)


def _piece(name):
    return Parser("piece", lambda: _bound_today().bound.pieces()[name], in_archive, partial(_bound_piece, name), 3)


def _either(raw, rng):
    return any_of((in_text, in_text, in_bytes), rng)(raw, rng)


PARSERS = {
    "creature 1": Parser("a.creature", _sample("v1/sample.creature"), in_json, _creature),
    "creature 2": Parser("a.creature", _sample("v2/sample.creature"), in_json, _creature),
    "creature 3": Parser("a.creature", _sample("tree/sample.creature"), in_json, _creature),
    "ranges": Parser(
        "a.ranges",
        lambda: json.dumps(load_ranges("alien").to_document()).encode(),
        in_json,
        lambda path: list(generate(np.random.default_rng(0), 1, ranges=load_ranges(path))),
    ),
    "stage": Parser("a.stage", _sample("v1/sample.stage"), in_json, load_stage),
    "weights.json": Parser("a.weights.json", _sample("0.1.0/exports/Sample.weights.json"), in_json, read_creature),
    "pool 4": Parser("a.pool", _sample("0.1.0/pool/studio.pool"), in_database, _pool, 2),
    "pool": Parser("a.pool", _current_pool, in_database, _pool, 2),
    **{f"stored {name}": _piece(name) for name in ("sculpt", "binding", "paint")},
    "OBJ": Parser("sample.obj", lambda: _OBJ, _either, _mesh),
    "MTL": Parser("sample.mtl", lambda: _MTL, _either, lambda path: _mesh(path.with_suffix(".obj"))),
    "PLY text": Parser("a.ply", partial(_ball, "ply", encoding="ascii"), _either, _mesh),
    "PLY binary": Parser("a.ply", partial(_ball, "ply"), _either, _mesh),
    "STL text": Parser("a.stl", partial(_ball, "stl_ascii"), _either, _mesh),
    "STL binary": Parser("a.stl", partial(_ball, "stl"), in_bytes, _mesh),
    "glTF": Parser("a.gltf", _sample("0.1.0/exports/Sample.gltf"), in_json, _mesh),
    "GLB": Parser("a.glb", partial(_exported, "glb"), in_glb, _mesh),
    "GLB with materials": Parser("a.glb", _sample("0.1.0/pool/bound.glb"), in_glb, _mesh),
    "GLB with weights": Parser("a.glb", _bound_export, in_glb, lambda p: [*Inputs([p], None)], 20),
    "GLB in the add-on": Parser("a.glb", partial(_exported, "glb", ("walk_loop",)), in_glb, None),
    "FBX": Parser("a.fbx", partial(_exported, "fbx"), in_bytes, _mesh, 20),
    "USD text": Parser("a.usda", _usda, in_text, _mesh, 3),
    "USDZ": Parser("a.usdz", partial(_exported, "usdz"), in_archive, _mesh, 3),
    "creature in GLB": Parser("a.glb", partial(_exported, "glb"), in_glb, read_creature),
    "creature in FBX": Parser("a.fbx", partial(_exported, "fbx"), in_bytes, read_creature),
    "creature in USD": Parser("a.usd", partial(_exported, "usd"), in_bytes, read_creature, 3),
    "brief": Parser(
        "words", lambda: _BRIEF, _either, lambda path: [*generate(np.random.default_rng(0), 1, brief=_words(path))], 3
    ),
    "search": Parser("words", lambda: b"winged, 4 legs, no tail #boss 3 stars two horns wolf", _either, _search),
    "genes and dials": Parser(
        "words", lambda: b"leg 0 length=1.4\ncoat pattern=spots\nhead horn count=2\nmenace=0.9", _either, _edits
    ),
}


def write_case(name, sample, seed, number, folder):
    """Writes the sample with one to three things damaged, and the files that go beside it. Returns its path."""
    parser, rng = PARSERS[name], np.random.default_rng([seed, zlib.crc32(name.encode()), number])
    for _ in range(any_of((1, 1, 2, 3), rng)):
        sample = parser.damage(sample, rng)
    for path in folder.glob("a*.pool*"):
        path.unlink()
    for file_name, content in (_BESIDE | {parser.file_name: sample}).items():
        (folder / file_name).write_bytes(content)
    return folder / parser.file_name


def outcome(name, path):
    """Returns "read" or "refused", or else says what went wrong and where. A warning would be printed, so it counts."""
    try:
        with warnings.catch_warnings():
            warnings.simplefilter("error", RuntimeWarning)
            PARSERS[name].read(path)
    except BeastwrightError as error:
        return "refused" if 0 < len(str(error)) < 1000 else f"a message of {len(str(error))} letters: {error!s:.150}"
    except Exception as error:
        frames = [each for each in traceback.extract_tb(error.__traceback__) if "site-packages" not in each.filename]
        ours = [each for each in frames if "/lib/python" not in each.filename][-1]
        return f"{type(error).__name__} at {Path(ours.filename).name}:{ours.lineno}, {error!s:.100}"
    return "read"
