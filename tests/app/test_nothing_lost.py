"""Random sequences of every command that writes, over one folder and two pools, lose nothing that an artist made."""

import json
import random
import subprocess
import sys
from contextlib import suppress
from dataclasses import replace
from functools import cache, lru_cache, partial
from pathlib import Path

import pytest

from beastwright.app.cli import main
from beastwright.app.cli.parser import COMMANDS
from beastwright.core import BeastwrightError, Pool, load_archetype, load_creature, save_creature
from beastwright.core.marks import Mark
from beastwright.core.stage.stage import Stage, Terrain
from beastwright.core.stage.stage_file import save_stage
from beastwright.rig import read_creature, skinned_mesh
from tests.support.fits import quick_fits
from tests.support.pools import bound_to, files_in
from tests.support.raters import SMALL_FILMS

FOLDER, POOLS = Path("work"), ("a.pool", "b.pool")
HOLDERS = (".creature", ".glb", ".gltf", ".weights.json")
SCULPT = b"hide"  # the name of the sculpt's material


def made_in(creature):
    fields, mark = creature.animation.to_fields(), creature.mark
    things = [
        *(("pose", item) for item in fields["poses"].items()),
        *(("clip", item) for item in fields["clips"].items()),
    ]
    things += [*mark.tags, *mark.note.splitlines(), "genes"]
    things += ["stars"] if mark.stars else []
    things += ["mesh"] if creature.bound else []
    return {json.dumps([creature.genome.genes(), thing], sort_keys=True) for thing in things}


@cache
def made_in_file(name, content):
    """The content is there so that an unchanged file is read only once."""
    things = set()
    if name.endswith(HOLDERS) or (name.endswith(".usd") and name.count(".") == 1):
        with suppress(BeastwrightError):
            things = made_in(read_creature(FOLDER / name))
    if name.endswith((".glb", ".gltf", ".mtl")) and SCULPT in content:
        things.add("sculpt")
    return things


def made_in_pool(path, trash=True):
    return made_in_pool_file(path, Path(path).read_bytes(), trash)


@lru_cache(8)
def made_in_pool_file(path, content, trash):
    """A pool has no write-ahead log, so an unchanged file need not be read again."""
    with Pool(path, read_only=True) as pool:
        entries = [*pool.entries(), *(pool.catalog.trash() if trash else ())]
        things = set().union(*(made_in(pool.with_mesh_and_mark(entry.id)) for entry in entries))
        return things | {(entry.id, parent) for entry in pool.entries() for parent in pool.parentage.ids(entry.id)
                         if pool.entry(parent)}  # fmt: skip


class Artist:
    """A simulated artist. Each `do_` method is an action, and gives its command line if it is a command."""

    def __init__(self, seed):
        self.chance, self.count = random.Random(seed), 0
        self.by_hand = {}
        """The files that were changed with another program, and their content."""

    def one(self, *choices):
        return self.chance.choice(choices)

    def file(self, *endings):
        """Often one that has been written before, so that names collide."""
        return self.one(
            *(str(FOLDER / name) for name in sorted(files_in(FOLDER)) if name.endswith(endings)), "wolf.creature"
        )

    def named(self, ending):
        return str(FOLDER / f"{self.one('Wolf', 'Wolf-2', 'Other')}.{ending}")

    def creature(self):
        return self.one([self.file(*HOLDERS)], ["wolf.creature"], ["Wolf", "--pool", self.one(*POOLS)])

    def word(self):
        self.count += 1
        return f"word{self.count}"

    def do_generate(self):
        place = self.one(["--out", FOLDER], ["--pool", self.one(*POOLS), "--out", FOLDER])
        return ["generate", "--seed", self.one(1, 2), "--count", 1, "--archetype", "wolf", *place]

    def do_breed(self):
        return ["breed", *self.creature(), "--seed", 1, "--count", 1, "--out", FOLDER]

    def do_export(self):
        kind = self.one("glb", "glb", "gltf", "obj", "usd")
        clips = "none" if kind == "obj" else self.one("none", "idle", "idle,Mine", "Mine")
        more = self.one([], [], ["--max-joints", 30], ["--no-source"], ["--geometry", "proxy"])
        quick = "--no-texture", "--subdivide", 0
        return ["export", *self.creature(), "--format", kind, "--clips", clips, *quick, *more, "--out", FOLDER]

    def do_bind(self):
        return [
            "bind",
            *self.creature(),
            "sculpt.obj",
            "--clips",
            "none",
            "--out",
            self.named(self.one("glb", "obj", "usd")),
        ]

    def do_simulate(self):
        out = self.named(self.one("creature", "glb", "usd"))
        return ["simulate", *self.creature(), "--behaviour", "ragdoll", "--seconds", 0.1, "--out", out]

    def do_pool_add(self):
        return ["pool", "add", self.one(*POOLS), self.file(*HOLDERS)]

    def do_pool_extract(self):
        return ["pool", "extract", self.one(*POOLS), "--out", FOLDER]

    def do_pool_merge(self):
        return ["pool", "merge", *self.chance.sample(POOLS, 2)]

    def do_pool_backup(self):
        source, target = self.chance.sample([*POOLS, "safe.pool"], 2)
        return ["pool", "backup", source, "--out", target]

    def do_pool_purge(self):
        return ["pool", "purge", self.one(*POOLS)]

    def do_work_in_a_pool(self):
        with Pool(self.one(*POOLS)) as pool:
            chosen = self.one(*pool.entries()[:3]).id
            mark, animation = pool.marks.of(chosen), pool.creature(chosen).animation
            pool.marks.set(
                {chosen: Mark(self.one(1, 5), (*mark.tags, self.word()), f"{mark.note}\n{self.word()}".strip())}
            )
            if self.one(True, False):
                pool.documents.set_animation(
                    chosen, replace(animation, poses={"Mine": {"jaw": (self.count / 999,)}, **animation.poses})
                )
            if chosen > 1:
                self.one(lambda: pool.rename(chosen, self.word()), lambda: pool.delete([chosen]))()

    def do_pose_a_file(self):
        if (path := Path(self.file(".creature"))).parent == FOLDER and path.name not in self.by_hand:
            creature = load_creature(path)
            poses = {**creature.animation.poses, self.word(): {"jaw": (0.1,)}}
            save_creature(replace(creature, animation=replace(creature.animation, poses=poses)), path)

    def do_edit_in_another_program(self):
        if names := sorted(files_in(FOLDER)):
            path = FOLDER / self.one(*names)
            path.write_bytes(content := path.read_bytes() + b"\n\n\n\n")
            self.by_hand[path.relative_to(FOLDER).as_posix()] = content

    def rarely(self):
        """The slow commands, each of which writes the one file or into the folder that it is given."""
        small = ["--geometry", "proxy", "--out"]
        return {
            "sheet": ["sheet", "wolf.creature", *small, self.named("png")],
            "concept": ["concept", "wolf.creature", "--paper", "a4", *small, self.named("png")],
            "lineup": ["lineup", "wolf.creature", "--ages", 1, "--jobs", 1, "--out", FOLDER],
            "picture": ["picture", "wolf.creature", "--size", "64x64", *small, self.named("png")],
            "film": ["film", "wolf.creature", "--width", 160, *small, self.named("gif")],
            "stage": ["stage", "empty.stage", "--jobs", 1, "--out", self.named("glb")],
            "fit": [
                "fit",
                "sculpt.obj",
                "--up",
                "y",
                "--facing",
                "z",
                "--jobs=1",
                "--replace",
                "--out",
                self.named("creature"),
            ],
            "addon": ["addon", "--out", self.named("zip")],
            "serve": ["serve", "a.pool", "--brief", "A wolf", "--count", 4, "--port", 0, "--jobs", 1],
            "pool ratings": ["pool", "ratings", "a.pool", "--out", self.named("csv")],
        }


def run(words):
    if words[0] != "serve":
        return main(words)
    with subprocess.Popen([sys.executable, "-m", SMALL_FILMS, *words], stdout=subprocess.PIPE) as server:
        server.stdout.readline()
        server.terminate()
    return server.returncode


ACTIONS = [name for name in vars(Artist) if name.startswith("do_")]
SLOW = {
    1: ["sheet", "film", "stage", "addon"],
    2: ["serve", "pool ratings", "concept"],
    3: ["lineup", "fit", "picture"],
}


def test_the_artist_knows_every_command_that_writes():
    known = {name.split("_")[1] for name in ACTIONS} | {name for names in SLOW.values() for name in names}
    assert set(COMMANDS) - known == {"info"}


@pytest.mark.slow
@pytest.mark.parametrize("seed", SLOW)
@pytest.mark.usefixtures("qapp", "no_display", "small_textures")
def test_nothing_is_lost_unless_a_command_names_it(seed, monkeypatch):
    monkeypatch.setattr(
        "beastwright.rig.baking.export_mesh.skinned_cage", partial(skinned_mesh.skinned_cage, draft=True)
    )
    for module in ("binding", "recover_from_export"):
        monkeypatch.setattr(f"beastwright.rig.binding.{module}.build_skinned_mesh", drafted)
    monkeypatch.setattr("tests.support.pools._BOUND", {})  # Other tests must not get a binding to a draft.
    quick_fits(monkeypatch, "serpent")  # the quickest to fit
    play(seed, SLOW[seed])


def drafted(genome, geometry="skin", level=0):
    """The finished skin takes most of a command's time, and has no bearing on which files are written."""
    return skinned_mesh.build_skinned_mesh(genome, geometry, draft=True)


def play(seed, slow=(), rounds=3):
    artist, wolf, succeeded = Artist(seed), load_archetype("wolf"), set()
    save_creature(wolf, "wolf.creature")
    save_stage(Stage(Terrain(), seconds=3), Path("empty.stage"))
    bound_to(wolf, Path("sculpt.obj"))
    for path in POOLS:
        with Pool(path, create=True) as pool:
            pool.add_generation([wolf, load_archetype("bear")])
    deck = artist.chance.sample(actions := [*ACTIONS, "do_export", "do_export"] * rounds, len(actions))
    for action in [*deck, *slow]:
        if not (words := artist.rarely()[action] if action in slow else getattr(artist, action)()):
            continue
        words = list(map(str, words))
        out = Path(words[-1]) if words[-2] == "--out" and Path(words[-1]).parent == FOLDER else None
        purged = words[2] if words[1] == "purge" else None
        files = {name: made_in_file(name, content) for name, content in files_in(FOLDER).items()}
        pools = {path: made_in_pool(path, trash=path != purged) for path in POOLS}
        if run(words) == 0:
            succeeded.add(action)
        after = files_in(FOLDER)
        if out:  # its own untouched files go with it, but none that the artist has edited
            artist.by_hand.pop(out.name, None)
            own = (out.name, f"{out.stem}.weights.json", f"{out.stem}.mtl") if out.suffix == ".obj" else (out.name,)
            files = {name: things for name, things in files.items() if name not in own}
        assert [name for name, content in artist.by_hand.items() if after.get(name) != content] == [], words
        assert [name for name in files if not files[name] <= made_in_file(name, after.get(name, b""))] == [], words
        assert [path for path in POOLS if not pools[path] <= made_in_pool(path)] == [], words
    assert succeeded >= {*slow, "do_export", "do_bind", "do_simulate", "do_pool_add", "do_pool_merge"}
