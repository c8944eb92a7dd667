"""Runs a command until it is killed or the disk is full, and compares what it leaves with a run that finished."""

import hashlib
import importlib
import os
import re
import shlex
import shutil
import sqlite3
import subprocess
import sys
import tempfile
import time
from contextlib import closing
from typing import NamedTuple

from beastwright.app.cli import main
from beastwright.core import BeastwrightError, Pool, load_archetype, save_creature
from beastwright.core.rating.campaign import Campaign
from tests.support.creatures import TESTS, stylised
from tests.support.pools import bound_to

_PLAIN = "--no-texture --subdivide 0 --clips walk"
_OLD_POOLS = {"v1": "v1/sample", "v2": "v2/meshes", "v3": "v3/sample", "v4": "0.1.0/pool/studio"}
COMMANDS = (
    "generate --seed 1 --count 5 --pool studio.pool",
    "generate --seed 1 --count 5 --pool new.pool",
    "generate --seed 1 --count 5 --out rolled",
    "breed Wolf.creature Serpent.creature --seed 1 --count 5 --pool studio.pool --out bred",
    "pool add studio.pool Wolf.creature Serpent.creature",
    *(f"pool add {version}.pool Wolf.creature" for version in _OLD_POOLS),
    "pool merge studio.pool v2.pool",
    "pool backup studio.pool --out first.pool",
    "pool backup studio.pool --out backup.pool",
    "pool purge studio.pool",
    "pool extract studio.pool --out extracted",
    "pool ratings studio.pool --out ratings.csv",
    "edit Wolf.creature --dial bulk=0.9 --out Serpent.creature --replace",
    "addon --out addon.zip",
    f"export Wolf.creature Serpent.creature --jobs 1 --out rigs {_PLAIN}",
    *(f"export Serpent.creature --format {each} --out rigs {_PLAIN}" for each in ("gltf", "fbx", "usd", "usdz")),
    "export Serpent.creature --format obj --texture-size 1024 --subdivide 0 --out rigs",
    "bind Wolf.creature sculpt.obj --up y --facing z --clips walk --pool studio.pool --out bound.glb",
    "fit sculpt.obj --up y --facing z --archetype wolf --jobs 1 --out fitted.creature",
    "simulate Serpent.creature --behaviour ragdoll --seconds 0.5 --out fall.glb",
    "sheet Serpent.creature --jobs 1 --out sheet.png",
    "picture Serpent.creature --size 200x200 --out picture.psd",
    "concept Serpent.creature --paper a4 --out concept.png",
    "lineup Serpent.creature --ages 2 --colourways 1 --jobs 1 --out set",
    "film Serpent.creature --width 160 --jobs 1 --out film.gif",
    "stage small.stage --jobs 1 --out stage.glb",
)
_EARLIER = (
    "pool backup studio.pool --out backup.pool",
    "generate --seed 2 --count 2 --pool studio.pool",
    "export Wolf.creature --out rigs --no-texture --subdivide 0 --clips none",
    "export Serpent.creature --format gltf --out rigs --no-texture --subdivide 0 --clips none",
    "export Serpent.creature --format obj --texture-size 1024 --out rigs",
)
"""These leave files for the commands to replace."""
_WRITING = "write,pwrite64,fsync,fdatasync,ftruncate,rename,unlink,mkdir,rmdir,chmod"
_BLOCK = 4096


class Run(NamedTuple):
    status: int
    printed: str
    complaint: str


def prepare(folder):
    """Fills a folder with an artist's work."""
    folder.mkdir()
    importlib.import_module("beastwright.rig.exporters.export")  # Each run is a fork, which need not import it again.
    for version, sample in _OLD_POOLS.items():
        shutil.copy(TESTS / "samples" / f"{sample}.pool", folder / f"{version}.pool")
    shutil.copy(TESTS / "samples/v1/sample.stage", folder / "small.stage")
    with Pool(shutil.copy(folder / "v4.pool", folder / "studio.pool")) as pool:
        pool.delete([pool.entries()[-1].id])
    save_creature(stylised("wolf"), folder / "Wolf.creature")
    save_creature(stylised("serpent"), folder / "Serpent.creature")
    bound_to(load_archetype("wolf"), folder / "sculpt.obj")
    for line in _EARLIER:
        assert not (done := run(line, folder)).status, done


def run(line, folder, *tracing):
    """Runs a command in a fork of this process, under strace if there are options for that."""
    with tempfile.TemporaryFile("w+") as printed, tempfile.TemporaryFile("w+") as complaint:
        sys.stdout.flush()
        waiting, release = os.pipe()
        if not (child := os.fork()):
            os.chdir(folder)
            os.environ["BEASTWRIGHT_HOME"] = str(folder.parent / "home")
            sys.dont_write_bytecode = True
            os.dup2(printed.fileno(), 1)
            os.dup2(complaint.fileno(), 2)
            sys.stdout.reconfigure(line_buffering=True)
            os.read(waiting, 1)
            try:
                os._exit(main(shlex.split(line)))
            finally:
                os._exit(2)
        if tracing:
            tracer = subprocess.Popen(["strace", "-p", str(child), *tracing], stderr=subprocess.PIPE)
            assert b"attached" in (said := tracer.stderr.readline()), said
        os.write(release, b".")
        status = os.waitstatus_to_exitcode(os.waitpid(child, 0)[1])
        if tracing:
            tracer.communicate()
        os.close(waiting), os.close(release), printed.seek(0), complaint.seek(0)
        return Run(status, printed.read(), complaint.read())


def contents(folder):
    """Maps each file that an artist can see to a digest, and each pool to a set of all that it holds."""
    paths = sorted(path for path in folder.rglob("[!.]*") if path.is_file() and not path.name.endswith("-journal"))
    return {
        str(path.relative_to(folder)): _held_by(path) if path.suffix == ".pool" else _digest(path.read_bytes())
        for path in paths
    }


def _held_by(path):
    """A file with nothing in it becomes a pool when it is next written to, so it counts as an empty one."""
    try:
        with closing(sqlite3.connect(path)) as database:
            if (verdict := database.execute("PRAGMA integrity_check").fetchall()) != [("ok",)]:
                return str(verdict)
        if not path.stat().st_size:
            return frozenset()
        with Pool(path, read_only=True) as pool:
            held = {("generation", each.origin, each.members) for each in map(pool.generation, pool.generation_ids())}
            for entry in (*pool.entries(), *pool.catalog.trash()):
                creature, state = pool.with_mesh_and_mark(entry.id), pool.catalog.state(entry.id)
                held.add(("creature", entry, state, _digest(creature.to_document()), creature.mark))
                held |= {("mesh", entry, each) for each in pool.meshes.digests(entry.id).items()}
            return frozenset(held | {("rating", r) for each in Campaign.all_in(pool) for r in each.ratings()})
    except (sqlite3.Error, BeastwrightError) as error:
        return str(error)


def _digest(value):
    return hashlib.sha256(value if isinstance(value, bytes) else repr(value).encode()).hexdigest()


class Rehearsal:
    """A command that has been run to its end once, on a copy of `start`. `disk` is an empty file system."""

    def __init__(self, line, start, disk):
        self.line, self._start, self._disk, self._folder = line, start, disk, disk / "work"
        self._reset()
        self._before, room, began = contents(self._folder), shutil.disk_usage(disk).free, time.perf_counter()
        with tempfile.NamedTemporaryFile("r", errors="replace") as log:
            done = run(line, self._folder, "-o", log.name, "-y", "-s", "0", "-e", f"trace={_WRITING}")
            traced = re.findall(r"^(\w+)\((.*)", log.read(), re.MULTILINE)
        assert not done.status, (line, done)
        self.seconds, self._after = time.perf_counter() - began, contents(self._folder)
        assert self._after != self._before, f"{line} changed nothing"
        names = [name for name, _ in traced]
        self.calls = [(name, names[: at + 1].count(name)) for at, name in enumerate(names)]
        """Each is a call's name, and which call of that name it is."""
        changed = [name for name, held in self._after.items() if held != self._before.get(name)]
        written = sum((self._folder / name).stat().st_size + _BLOCK for name in changed)
        self._room_needed = max(written, room - shutil.disk_usage(disk).free)

    def killed(self, rng):
        """Return how it ended, and what is wrong. Each kind of call is as likely as another, however common it is."""
        self._reset()
        name = rng.choice(sorted({name for name, _ in self.calls}))
        number = rng.choice([number for each, number in self.calls if each == name])
        inject = f"inject={name}:signal=KILL:when={number}"
        done = run(self.line, self._folder, "-o", os.devnull, "-e", f"trace={name}", "-e", inject)
        return f"at {name}" if done.status else "finished", self._losses(done) or self._second_try()

    def on_a_full_disk(self, rng):
        self._reset()
        ballast, room = self._disk / "ballast", int(rng.random() ** 2 * self._room_needed)
        with ballast.open("wb") as file:
            os.posix_fallocate(file.fileno(), 0, shutil.disk_usage(self._disk).free - room)
        done = run(self.line, self._folder)
        problems = self._losses(done)
        ballast.unlink()
        last = done.complaint.strip().rpartition("\n")[2]
        if done.status and not (done.status == 1 and "the disk is full" in last and "unexpected" not in last):
            problems.append(f"It ended with {done.status}, saying: {done.complaint}")
        problems += [f"{path.name} was left behind" for path in self._folder.rglob(".*")]
        return "refused" if done.status else "finished", problems or self._second_try()

    def _reset(self):
        shutil.rmtree(self._folder, ignore_errors=True)
        shutil.copytree(self._start, self._folder)

    def _losses(self, done):
        """Each file must be as it was or as it should become, and the latter if the command has said so."""
        now, problems, lines = contents(self._folder), [], done.printed.splitlines()
        for name in {*self._before, *self._after, *now}:
            before, after, left = (each.get(name) for each in (self._before, self._after, now))
            listed = isinstance(after, frozenset) and any(e[0] == "creature" and e[1].name in lines for e in after)
            if not done.status or name in lines or listed:
                sound = left == after
            elif isinstance(left, frozenset) and isinstance(after, frozenset):
                sound = left in (before, after) or (before or frozenset()) <= left <= after
            else:
                sound = left in (before, after)
            if not sound:
                problems.append(f"{name} is neither as it was nor finished: {str(left)[:200]}")
        return problems

    def _second_try(self):
        """A merge, or breeding from files, takes several transactions. Running it again must finish it exactly.

        Any quick command is run again too, to show that what was left does not stand in its way.
        """
        now = contents(self._folder)
        begun = [name for name, left in now.items() if left not in (self._before.get(name), self._after.get(name))]
        done = run(self.line, self._folder) if begun or self.seconds < 1 else Run(0, "", "")
        now = contents(self._folder) if begun else now
        problems = [f"A second try did not finish {name}" for name in begun if now[name] != self._after[name]]
        return [f"A second try ended with {done.status}: {done.complaint}"] if done.status else problems
