"""Turns arguments into creatures, pools and options."""

# A word may be any text, and pathlib raises on one that is too long for a file name.
# ruff: noqa: PTH112, PTH113, PTH118, PTH207

import glob
import os
from argparse import Namespace
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from beastwright.app.cli.output import say
from beastwright.app.system import user_paths
from beastwright.app.tasks import creature_import
from beastwright.core.creature import Creature
from beastwright.core.errors import BeastwrightError, FileError, quoted
from beastwright.core.genetics.breeding.defaults import MAX_COUNT
from beastwright.core.genetics.ranges import Ranges, load_ranges, preset_names
from beastwright.core.pool.pool import Pool
from beastwright.rig.export_options import CLIP_FORMATS, PRESETS, ExportOptions
from beastwright.rig.importers.embedded_creature import read_source


@dataclass(frozen=True)
class Inputs:
    """The files are read again on each pass, so that a long list takes no memory."""

    words: Sequence[str]
    pool: Pool | None
    meshes: bool = True
    """Whether to read bound meshes, which is slow."""

    def without_meshes(self) -> "Inputs":
        return replace(self, meshes=False)

    def __len__(self) -> int:
        return len(self.words)

    def __iter__(self) -> Iterator[Creature]:
        for word in self.words:
            if self.pool and not os.path.isfile(word):
                entry = self.pool.find(word)
                if entry is None:
                    raise BeastwrightError(
                        f"{quoted(word)} is neither a file nor a name in {self.pool.path}. 'pool list' shows the names."
                    )
                yield self.pool.with_mesh(entry.id) if self.meshes else self.pool.creature(entry.id)
            else:
                yield self._read(Path(word))

    def _read(self, path: Path) -> Creature:
        source = read_source(path)
        creature = source.creature()
        if not (self.meshes and source.bound):
            return creature
        if self.pool and (twin := creature_import.exported_from(self.pool, source)):
            return replace(creature, bound=self.pool.meshes.of(twin))
        creature, note = creature_import.with_recovered_mesh(source)
        if note:
            say(note)
        return creature


def checked_inputs(words: Sequence[str], pool: Pool | None) -> Inputs:
    """Read every input once, so that a bad one stops the command before it has done anything."""
    expanded = [match for word in words for match in _expanded(word, pool)]
    if len(expanded) > MAX_COUNT:
        raise BeastwrightError(f"That is over the limit of {MAX_COUNT:,} creatures a command. Split the list.")
    inputs = Inputs(expanded, pool)
    for _ in inputs.without_meshes():
        pass
    return inputs


def only_creature(creatures: Inputs | Sequence[Creature], word: str) -> Creature:
    """`word` is the argument that they were read from."""
    if len(creatures) > 1:
        raise FileError(f"{word} stands for {len(creatures)} creatures. Name one.")
    [creature] = creatures
    return creature


def read_before_creating(words: Sequence[str], path: Path | None, meshes: bool = True) -> list[Creature]:
    with optional_pool(existing_pool(path)) as pool:
        return list(replace(checked_inputs(words, pool), meshes=meshes))


def existing_pool(path: Path | None) -> Path | None:
    return path if path and path.is_file() and path.stat().st_size else None


def chosen_ranges(options: Namespace) -> Ranges:
    if options.ranges is None:
        return Ranges()
    own = {path.stem.casefold(): path for path in user_paths.presets_folder().glob("*.ranges")}
    is_other = options.ranges.lower() in preset_names() or os.path.isfile(options.ranges)
    return load_ranges(options.ranges if is_other else own.get(options.ranges.casefold(), options.ranges))


def export_options(options: Namespace, **flags: Any) -> ExportOptions:
    """Start from the preset, if there is one, and override it with every flag that was given."""
    clips = {"all": None, "none": ()}.get(options.clips, [name.strip() for name in options.clips.split(",")])
    flags |= {"max_joints": options.max_joints, "root_motion": options.root_motion, "source": options.source}
    given = {flag: value for flag, value in flags.items() if value is not None}
    preset = PRESETS[options.preset].options if getattr(options, "preset", None) else ExportOptions()
    if given.get("static") or given.get("format", preset.format) not in CLIP_FORMATS:
        preset = replace(preset, root_motion=False)
    return replace(preset, clips=clips, **given)


@contextmanager
def optional_pool(path: Path | None, create: bool = False) -> Iterator[Pool | None]:
    """The pool is opened read-only unless `create` is set."""
    if path is None:
        yield None
    else:
        with Pool(path, create=create, read_only=not create) as pool:
            yield pool


def _expanded(word: str, pool: Pool | None) -> list[str]:
    """A folder stands for its creature files. Windows shells leave wildcards to the program."""
    if os.path.isfile(word) or (pool and pool.find(word)):
        return [word]
    pattern = os.path.join(glob.escape(word), "*.creature") if os.path.isdir(word) else word
    return sorted(glob.glob(pattern)) or [word]
