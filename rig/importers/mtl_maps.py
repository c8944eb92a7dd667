"""Parses the texture statements of an MTL file."""

import re
from typing import NamedTuple

from beastwright.core.mesh_asset.texture_mapping import CLAMP, REPEAT
from beastwright.rig.importers.texture_maps import Folder, MapFile, Tiling, mapping_from_below

_NUMBER = r"[-+]?(?:\d+(?:[.,]\d*)?|[.,]\d+)(?:e[-+]?\d+)?"
_WORDED = "blendu|blendv|cc|clamp|imfchan|type|texres|colorspace"
_OPTION = re.compile(
    rf"(?:^|\s)-(?:(o|s|t|mm|bm|boost)((?:\s+{_NUMBER}){{1,3}})|({_WORDED})\s+(\S+))(?=\s|$)", re.IGNORECASE
)
_BANDS = {"r": "R", "g": "G", "b": "B", "m": "A"}


class Statement(NamedTuple):
    file: str
    options: dict[str, str]

    def numbers(self, option: str, *defaults: float) -> list[float]:
        given = [min(max(float(word), -1e6), 1e6) for word in self.options.get(option, "").replace(",", ".").split()]
        return [*given, *defaults[len(given) :]][: len(defaults)]

    def map_file(self, folder: Folder, factor: float) -> MapFile:
        wrap = CLAMP if self.options.get("clamp") == "on" else REPEAT
        tiling = Tiling(mapping_from_below(self.numbers("o", 0, 0), self.numbers("s", 1, 1)), (wrap, wrap))
        band = _BANDS.get(self.options["imfchan"], "L") if "imfchan" in self.options else None
        return MapFile(folder, self.file, tiling, band, (factor, factor, factor))


def parsed(line: str) -> Statement:
    """Options may stand before or after the file's name."""
    options = {(found[1] or found[3]).lower(): (found[2] or found[4]).lower() for found in _OPTION.finditer(line)}
    return Statement(_OPTION.sub("", line).strip(), options)
