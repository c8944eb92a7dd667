"""Reads the materials of an OBJ."""

import math
import re
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from beastwright.core.errors import quoted
from beastwright.core.mesh_asset.materials import Materials
from beastwright.core.mesh_asset.strip_paths import file_name, plain_name
from beastwright.core.vectors import Floats, Ints
from beastwright.rig.importers.material_builder import MOST_EMISSION, MOST_IOR, FileMaterial, MaterialBuilder
from beastwright.rig.importers.mtl_maps import Statement, parsed
from beastwright.rig.importers.project_files import Project
from beastwright.rig.importers.text_lines import encoding_advice, readable, same_names, statements
from beastwright.rig.importers.texture_maps import Folder

_SLOTS = {
    "colour": ("map_kd",),
    "opacity": ("map_d", "map_tr", "map_opacity"),
    "emission": ("map_ke", "map_emissive"),
    "normal": ("norm", "map_kn", "map_normal", "map_norm", "map_bump", "bump"),
    "roughness": ("map_pr", "map_ns"),
    "metal": ("map_pm", "map_refl"),
}
_OTHER_MAPS = ("bump", "disp", "decal", "refl")
_UNUSED_AMOUNTS = {"ps": "sheen", "pc": "clear coat", "aniso": "anisotropy"}
_USUAL_KS = 0.5


class _Definition(NamedTuple):
    folder: Path
    fields: dict[str, str]  # The keys are keywords in lower case.


class MaterialReader:
    """Gathers what is wrong with the files in `notes`, and what they hold that glTF has no place for in `dropped`."""

    def __init__(self, project: Project, libraries: Sequence[str], coloured: bool) -> None:
        """On a mesh that is `coloured` by its vertices, materials are white."""
        self._builder = MaterialBuilder(project)
        self.notes, self.dropped = self._builder.notes, self._builder.dropped
        self.gave_colour = False  # It is set when any material takes its colour from `Kd`.
        self._project, self._coloured = project, coloured
        self._defined: dict[str, _Definition] = {}
        for library in dict.fromkeys(libraries) if project.materials else ():
            files = _libraries(project, library)
            if not files:
                self.notes.append(project.note("material file", _before_comment(library)))
            for file in files:
                self._read_library(file)
        self._all_read = project.materials and not self.notes

    def add(self, name: str, centres: Floats) -> Ints:
        """Returns the material of each face that uses `name`, given the faces' centres (f, 2) in OBJ's UV space.

        A UDIM set gives one material for each tile. A name that no file defines gets a plain material.
        """
        folder, fields = self._definition(name)
        numbers = self._builder.add(self._surface(name, Folder(self._project, folder), fields), centres)
        if not self._coloured and "kd" in fields:
            self.gave_colour |= not all(self._builder.has_colour_map[numbers.min() :])
        self.dropped += [what for key, what in _UNUSED_AMOUNTS.items() if self._numbers(fields, key, 0)[0]]
        if len(set(self._numbers(fields, "ks", 0))) > 1:
            self.dropped.append("the tint of highlights")
        if len(set(self._numbers(fields, "tf", 1))) > 1:
            self.dropped.append("the tint of transparency")
        return numbers

    def materials(self) -> Materials:
        return self._builder.materials()

    def _read_library(self, file: Path) -> None:
        fields: dict[str, str] = {}
        try:
            for _, key, rest in statements(file):
                if key.lower() == "newmtl":
                    self._defined[rest] = _Definition(file.parent, fields := {})
                    self._defined.setdefault(_before_comment(rest), self._defined[rest])
                else:
                    fields[key.lower()] = rest
            if advice := encoding_advice(file):
                self.notes.append(f"The material file {quoted(readable(file.name))} cannot be read.{advice}")
        except OSError:
            self.notes.append(self._project.note("material file", file.name))

    def _definition(self, name: str) -> _Definition:
        for spelling in (name, _before_comment(name)):
            for known in [spelling] if spelling in self._defined else same_names(spelling, self._defined):
                return self._defined[known]
        if self._all_read and name not in ("", "(null)", "None"):  # Blender's names for no material
            self.notes.append(f"The material {quoted(readable(plain_name(name)))} is not in any material file.")
        return _Definition(self._project.mesh.parent, {})

    def _statements(self, fields: dict[str, str]) -> dict[str, Statement]:
        known = {key for keys in _SLOTS.values() for key in keys}
        given = {
            key: statement
            for key, line in fields.items()
            if key.startswith("map_") or key in known or key in _OTHER_MAPS
            if (statement := parsed(_before_comment(line))).file
        }
        wanted = {slot: given[key] for slot, keys in _SLOTS.items() for key in reversed(keys) if key in given}
        used = {statement.file for statement in wanted.values()}
        for key, statement in given.items():
            # Exporters repeat the colour map as map_Ka, and one map under several names for its slot.
            if statement.file not in used or key not in {*known, "map_ka"}:
                self.dropped.append(f"{file_name(key)} {quoted(readable(file_name(statement.file)))}")
            elif statement.numbers("mm", 0, 1) != [0, 1] or any(statement.numbers("t", 0, 0)):
                self.dropped.append(f"the -mm or -t option of {file_name(key)}")
        return wanted

    def _numbers(self, fields: dict[str, str], key: str, default: float, most: float = 1.0) -> list[float]:
        """Returns three numbers. A single number is repeated."""
        words = fields.get(key, "").partition("#")[0].replace(",", ".").replace("-halo", "").split()
        try:
            values = [float(word) for word in words]
        except ValueError:
            values = []
            self.dropped.append(f"the value {quoted(readable(file_name(fields[key])))} of {key}")
        clamped = [min(max(value, 0), most) for value in values if math.isfinite(value)]
        return ((clamped or [default]) * 3)[:3]

    def _surface(self, name: str, folder: Folder, fields: dict[str, str]) -> FileMaterial:
        """`Ns`, `Ks`, and `Ka` as metal under illumination model 3, are read as Blender reads them."""

        def number(key: str, default: float, most: float = 1.0) -> float:
            return self._numbers(fields, key, default, most)[0]

        wanted = self._statements(fields)
        opacity, emission = self._opacity(fields), self._numbers(fields, "ke", 0, MOST_EMISSION)
        factors = {"opacity": opacity, "emission": max(*emission, 1)}
        if "normal" in wanted:
            factors["normal"] = wanted["normal"].numbers("bm", 1)[0]
        return FileMaterial(
            name,
            colour=(1.0, 1.0, 1.0) if self._coloured else tuple(self._numbers(fields, "kd", 0.4)),
            opacity=opacity,
            roughness=number("pr", 1 - math.sqrt(number("ns", 90, 1000) / 1000)),
            metal=number("pm", number("ka", 0) if fields.get("illum") == "3" else 0),
            emission=tuple(emission),
            maps=tuple((slot, each.map_file(folder, factors.get(slot, 1.0))) for slot, each in wanted.items()),
            specular=sum(self._numbers(fields, "ks", _USUAL_KS)) / 3 / _USUAL_KS,
            ior=number("ni", 1, MOST_IOR),
        )

    def _opacity(self, fields: dict[str, str]) -> float:
        """Programs disagree on which end of `d` and `Tr` is solid, so either end is. Maya writes only `Tf`."""
        amounts = [self._numbers(fields, "d", 1)[0], 1 - self._numbers(fields, "tr", 0)[0]]
        if not fields.keys() & {"d", "tr"}:
            amounts = [sum(self._numbers(fields, "tf", 1)) / 3]
        return next((amount for amount in amounts if 0 < amount < 1), 1)


def _before_comment(text: str) -> str:
    """Keeps a `#` that is within a word, or that starts a number as in `Material #25`."""
    return re.split(r"\s#(?!\d)", text)[0].strip()


def _libraries(project: Project, line: str) -> list[Path]:
    """The line is one name with spaces in it, or several. A renamed pair of files still find each other."""
    for names in ([line], [line.partition("#")[0]], line.split(), [project.mesh.stem + ".mtl"]):
        if files := [file for name in names if (file := project.find(name))]:
            return files
    return []
