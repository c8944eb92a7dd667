"""Makes the slow builds that tests repeat once in a test run, for all of the run's processes.

They are finished skins, UVs, textures, a bound mesh's place and weights, generated clips, and archetypes' drafts.
The results are kept in a temporary folder that ends with the run. A test that patches the code of one of these builds
must call the function that `inspect.unwrap` gives, or it would read and write results of the unpatched code.
Commands that run in a process of their own always build afresh.
"""

import hashlib
import io
import os
import pickle  # noqa: TID251 - only this run writes and reads the files
import sys
from functools import cache, partial, wraps
from pathlib import Path

from beastwright.core import archetype_names, load_archetype
from beastwright.core.skin import uv_layout
from beastwright.rig import skinned_mesh
from beastwright.rig.baking import export_mesh, texture_bake
from beastwright.rig.binding import align, weight_transfer
from beastwright.rig.export_options import SUBDIVISIONS
from beastwright.rig.exporters import export
from beastwright.rig.exporters.export_clips import ExportClips

FOLDER_VARIABLE = "BEASTWRIGHT_TEST_BUILDS"
SMALL_TEXTURES = "BEASTWRIGHT_TEST_SMALL_TEXTURES"
"""While this variable is set, textures are baked small, whatever size is asked for."""
_SMALL_SIDE = 256


def cached(key, build):
    """Each caller gets a copy of its own. The `repr` of the key must identify the result."""
    path = Path(os.environ[FOLDER_VARIABLE], hashlib.sha256(repr(key).encode()).hexdigest())
    if path.exists():
        return pickle.loads(path.read_bytes())
    result, unfinished = build(), path.with_suffix(f".{os.urandom(8).hex()}")
    unfinished.write_bytes(pickle.dumps(result))
    unfinished.replace(path)
    return result


def digest(*values):
    """Identifies values by their content, whichever of their parts happen to be the same object."""
    pickler = pickle.Pickler(file := io.BytesIO())
    pickler.fast = True
    pickler.dump(values)
    return hashlib.sha256(file.getbuffer()).hexdigest()


@cache
def archetypes():
    return [load_archetype(name).genome for name in archetype_names()]


def _by_content(function):
    return lambda *arguments: cached((function.__name__, digest(*arguments)), lambda: function(*arguments))


def _replace_everywhere(function, replacement):
    for name, module in list(sys.modules.items()):
        if name.startswith("beastwright.") and vars(module).get(function.__name__) is function:
            setattr(module, function.__name__, wraps(function)(replacement))


@cache
def install():
    build_skin = skinned_mesh.build_skinned_mesh
    sample_all, bake = ExportClips.sample_all, _by_content(texture_bake.bake)

    def skin(genome, geometry="skin", *, draft=False, **options):
        build = partial(build_skin, genome, geometry, draft=draft, **options)
        if draft and genome not in archetypes():
            return build()
        key = geometry == "proxy", draft, sorted(genome.genes().items())
        if draft or geometry == "proxy":
            return cached(key, build)
        return cached(key, lambda: build_skin(genome, level=0)).subdivided(options.get("level", SUBDIVISIONS))

    def clips(self):
        library = self._clip_library if self._names else None
        if library and "sample" not in vars(library):
            sample, genes = library.sample, sorted(self._creature.genome.genes().items())
            library.sample = lambda name, *more: (
                sample(name, *more)
                if name in library.keyed
                else cached((genes, name, more), lambda: sample(name, *more))
            )
        yield from sample_all(self)

    def textures(name, skin, side):
        return bake(name, skin, _SMALL_SIDE if SMALL_TEXTURES in os.environ else side)

    ExportClips.sample_all = wraps(sample_all)(clips)
    export.build_body = lambda genome, build=export.build_body: cached(
        ("body", sorted(genome.genes().items())), partial(build, genome)
    )
    export_mesh.skinned_cage = lambda rigged, geometry: cached(
        ("cage", geometry == "proxy", digest(rigged.body)), partial(skinned_mesh.skinned_cage, rigged, geometry)
    )
    for function in (align.place, weight_transfer.transfer_weights, uv_layout.lay_out):
        _replace_everywhere(function, _by_content(function))
    _replace_everywhere(texture_bake.bake, textures)
    _replace_everywhere(build_skin, skin)
